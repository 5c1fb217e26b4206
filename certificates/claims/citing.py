"""Defines the obligation of a claim that rests on a theorem from the closed list."""

from collections.abc import Sequence
from typing import NamedTuple

from ratecert.certificates.axioms.cited import CITED
from ratecert.certificates.core.errors import Rejected, require_known


class Cite(NamedTuple):
    """The theorem must be on the closed list, and none of its conditions may be among the `failures`."""

    theorem: str
    failures: Sequence[str]

    def discharge(self) -> None:
        require_known("theorem", self.theorem, CITED)
        if self.failures:
            raise Rejected("; ".join(self.failures))
