"""States what a claim says of a run on a finite sum, and names what all such runs have in common.

A name that ends in `_i` belongs to a component, whose index is its last argument. Any number that is no index stands
for the first component. The steps of an epoch are thought to go on for ever with fresh indices, which changes nothing
that the run uses.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from fractions import Fraction
from functools import partial
from types import SimpleNamespace
from typing import NamedTuple

from ratecert.certificates.axioms.finite_sums.base import FiniteSum
from ratecert.certificates.axioms.inequalities import Inequality, Sample
from ratecert.certificates.axioms.writing import Axioms, Quantity, Written, applied, for_all, provided, symbol, symbols
from ratecert.certificates.core.sorts import INDEX, POW, SCALAR, VECTOR

State = tuple[Written, ...]
# These count the rounds, and the steps of an epoch.
s, j = symbols("s j", INDEX)
x, x2 = symbols("x x'", VECTOR)
i = symbol("i", SCALAR)


def f(*point: Written) -> Written:
    return symbol("f", SCALAR, *point)


def full(oracle: str, *point: Written) -> Written:
    return symbol(f"{oracle}_f", VECTOR, *point)


def sampled(oracle: str, *point_and_index: Written) -> Written:
    return symbol(f"{oracle}_f_i", VECTOR, *point_and_index)


def of_the_mean(point: Written) -> Sample:
    return Sample("", point, full("grad", point), f(point))


def stated(inequality: Inequality) -> Written:
    left, right, at_most, factor = inequality
    left, right = left if factor is None else factor * left, right if isinstance(right, Written) else 0
    return applied("<=" if at_most else ">=", left, right)


def oracles_drawing(indices: Iterable[Written]) -> SimpleNamespace:
    """Return the oracles on which an epoch is traced. They draw these indices in turn."""
    oracles = SimpleNamespace(sample=iter(indices).__next__, prox=partial(symbol, "prox", VECTOR))
    for oracle in "grad", "grad_x", "grad_y":
        vars(oracles).update({oracle: partial(sampled, oracle), f"full_{oracle}": partial(full, oracle)})
    return oracles


class Promise(NamedTuple):
    """From rest, with an initial gap of at most `size`, the mean metric is at most `accuracy` after the `rounds`."""

    size: Fraction
    rounds: int
    accuracy: Fraction


class Run(ABC):
    """A run is that of a method from any state, on an unknown member of its class."""

    def __init__(self, theorem: FiniteSum) -> None:
        self.theorem, self.mu, self.L = theorem, theorem.mu, theorem.L

    @abstractmethod
    def axioms(self) -> Axioms: ...

    @abstractmethod
    def after(self, rounds: Quantity) -> State: ...

    @abstractmethod
    def metric(self, *state: Written) -> Written: ...

    @abstractmethod
    def potential(self, *state: Written) -> Written:
        """Return V."""

    def initial_gap(self) -> Written:
        return self.metric(*self.after(0))

    def at_rest(self) -> list[Written]:
        return []

    def within_a_round(self) -> Axioms:
        """State what else a run is held to."""
        return {}

    def mean_potential(self, rounds: Quantity) -> Written:
        return self.potential(*self.after(rounds)).mean()

    def statements(self, rate: Fraction, promise: Promise | None) -> Axioms:
        V, first, rest = self.mean_potential, self.initial_gap(), self.at_rest()
        said = {
            "one round": for_all(s, V(s + 1) <= rate * V(s)),
            **self.within_a_round(),
            "every round": for_all(s, V(s) <= applied(POW, rate, s) * V(0)),
            "the metric": for_all(s, self.metric(*self.after(s)) <= self.potential(*self.after(s))),
            "the start": provided(*rest, self.potential(*self.after(0)) <= self.theorem.start * first),
        }
        if promise:
            last = self.metric(*self.after(promise.rounds)).mean()
            said["the forecast"] = provided(*rest, first.mean() <= promise.size, last <= promise.accuracy)
        return said
