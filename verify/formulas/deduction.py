"""Lets a search apply the core's rules to a statement whose terms it can go on translating."""

from ratecert.certificates.core.normalise import Theory
from ratecert.certificates.core.rules import Rules


class Deduction(Rules):
    def __init__(self, theory: Theory) -> None:
        super().__init__(theory)
        self.theory = theory
