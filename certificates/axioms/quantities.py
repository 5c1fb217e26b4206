"""Defines each quantity that a claim may bound or start from. One definition serves symbols, fractions and arrays."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from operator import add
from typing import Any

from ratecert.certificates.axioms.classes.base import FunctionClass, Member
from ratecert.certificates.core.errors import require_known
from ratecert.certificates.format.rationals import Weights
from ratecert.certificates.methods.recurrence import Recurrence, State, iterates


@dataclass(frozen=True)
class Quantity:
    """A quantity has the value `at(member, state)` at the state that the latest step gave, or at the start."""

    name: str
    at: Callable[[Member, State], Any]
    # The words are None for a class that has no such quantity.
    in_words: Callable[[FunctionClass], str | None]
    # This power of a curvature turns a squared distance into the quantity.
    curvature_power: int
    # On a quadratic the quantity is a sum of squares of affine functions of the state.
    is_squares: bool = False
    # The quantity has no value before the first step.
    needs_step: bool = False
    # A quantity that can measure a start has a value from the state at rest and its offsets from the centres.
    initially: Callable[[Member, State, list[Any]], Any] | None = None
    # This parameter bounds the quantity at the start.
    size: str | None = None
    # A formula uses these names.
    uses: frozenset[str] = frozenset()


def _squares(member: Member, vectors: list[Any]) -> Any:
    return reduce(add, map(member.dot, vectors, vectors))


def _distance(member: Member, state: State) -> Any:
    solution = member.solution()
    return reduce(add, (member.distance(x - solution[f"{space}*"]) for space, x in member.iterates(state).items()))


def _residual_words(members: FunctionClass) -> str | None:
    what = "difference between the two runs in the sum" if members.is_paired else "sum"
    return (
        f"the squared {what} of the last gradient that the step took from each term" if members.spaces == "x" else None
    )


_QUANTITIES = (
    Quantity(
        "distance",
        _distance,
        lambda members: members.distance_words.format("x") or " + ".join(f"|{x} - {x}*|^2" for x in members.spaces),
        curvature_power=0,
        is_squares=True,
        initially=lambda member, _, offsets: reduce(add, map(member.distance, offsets)),
        size="dist0",
    ),
    Quantity(
        "gap",
        lambda member, state: member.gap(state),
        lambda members: members.gap_words,
        curvature_power=1,
        is_squares=True,
        initially=lambda member, state, _: member.initial_gap(state),
        size="gap0",
    ),
    Quantity(
        "gradient",
        lambda member, state: _squares(member, member.gradients(state)),
        lambda members: members.gradient_words,
        curvature_power=2,
    ),
    Quantity(
        "residual",
        lambda member, _: _squares(member, [member.last_gradients()]),
        _residual_words,
        curvature_power=2,
        needs_step=True,
    ),
)
QUANTITIES = {quantity.name: quantity for quantity in _QUANTITIES}
FIXED_POINT = "fixed-point"
SIZES = {quantity.name: quantity.size for quantity in _QUANTITIES if quantity.size}


def quantity(name: str) -> Quantity:
    require_known("quantity", name, QUANTITIES)
    return QUANTITIES[name]


def from_fixed_point(schedule: Sequence[Recurrence]) -> Quantity:
    def at(member: Member, state: State, *_: object) -> Any:
        rest, read = member.rest(schedule), {*schedule[0].read, *iterates(schedule[0].spaces).values()}
        return _squares(member, [state[name] - rest[name] for name in state if name in read])

    def words(members: FunctionClass) -> str:
        other = "those of the other run" if members.is_paired else "their fixed point"
        return f"the squared distance of the method's variables from {other}"

    return Quantity(FIXED_POINT, at, words, curvature_power=0, is_squares=True, initially=at)


def is_formula(name: str) -> bool:
    return not name.replace("-", "").isidentifier()


def size_name(initial: str) -> str:
    return SIZES.get(initial, SIZES["distance"])


def metric_words(members: FunctionClass) -> dict[str, str]:
    """Describe each quantity that the class has."""
    return {name: words for name, each in QUANTITIES.items() if (words := each.in_words(members))}


def size_of(initial: str, parameters: Weights) -> Fraction:
    """Return the stated size of the start. By default it is 1, or the squared diameter of a set that has one."""
    usual = parameters.get("D", Fraction(1)) ** 2 if initial == "distance" else Fraction(1)
    return parameters.get(size_name(initial), usual)


@dataclass(frozen=True)
class Measure:
    """A measure is the `metric` at the `horizon`, or its least or mean `over` the iterates, per `initial` quantity."""

    horizon: int
    metric: str
    initial: str
    over: str

    def size(self, parameters: Weights) -> Fraction:
        return size_of(self.initial, parameters)

    def of(self, metrics: Collection[Fraction]) -> Fraction:
        """Return the measure of the exact metrics at the iterates that it takes in."""
        return Fraction(min(metrics) if self.over == "best" else sum(metrics) / len(metrics))
