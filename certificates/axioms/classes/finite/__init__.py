"""Defines the classes whose first term is a mean of n components, at a cost that does not grow with n."""

from ratecert.certificates.axioms.classes.base import FunctionClass
from ratecert.certificates.axioms.classes.finite.saddles import SADDLES
from ratecert.certificates.axioms.classes.finite.sums import MeanOfFunctions
from ratecert.certificates.format.rationals import Weights


def finite_sum(name: str, terms: list[list[str]], constants: Weights) -> FunctionClass:
    kind = terms[0][0]
    return SADDLES[kind](name, constants) if kind in SADDLES else MeanOfFunctions(name, terms, constants)
