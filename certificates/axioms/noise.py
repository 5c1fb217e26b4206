"""Adds to each gradient a fresh error, of mean zero given the past, whose variance may grow with a gap.

A fact about noise holds in expectation. So does every other fact, and a sum of squares stays nonnegative.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import partial

from ratecert.certificates.axioms.classes import spaces_of
from ratecert.certificates.axioms.classes.base import NOISE, FunctionClass, Member, Unknown
from ratecert.certificates.axioms.oracles import ORACLES
from ratecert.certificates.core.errors import InputError
from ratecert.certificates.core.forms import ONE, Form, Vector
from ratecert.certificates.core.statements import Fact
from ratecert.certificates.format.rationals import exact_text, sum_text
from ratecert.certificates.methods.recurrence import Call, Recurrence, State

NOISE_BLOCKS = {
    "sigma2": ("sigma2_x", "sigma2_y"),
    "sigma2_gap": ("sigma2_xa", "sigma2_xb", "sigma2_ya", "sigma2_yb"),
}
# These variances are there even at the solution.
VARIANCES = ("sigma2", *NOISE_BLOCKS["sigma2"])


def noise_names(class_name: str) -> tuple[str, ...]:
    blocks = (block for part in NOISE_BLOCKS.values() for block in part)
    return (*NOISE_BLOCKS, *(blocks if len(spaces_of(class_name)) > 1 else ()))


@dataclass(frozen=True)
class Variance:
    """A variance is at most `constant` plus each weight in `growth` times that gap, at the point of the call."""

    constant: Fraction
    growth: Mapping[str, Fraction]
    # With so many blocks, the only error is that of taking one of them for the gradient.
    blocks: Fraction = Fraction(0)

    def in_words(self) -> str:
        if self.constant and self.growth:
            return f"{exact_text(self.constant)} + {sum_text(self.growth)}"
        return sum_text(self.growth) if self.growth else exact_text(self.constant)


# Each space has a variance, unless its gradients are exact.
Noise = Mapping[str, Variance]


def read_noise(members: FunctionClass, parameters: Mapping[str, Fraction]) -> Noise:
    """Read the variances. `sigma2` and `sigma2_gap` stand for each block that is not given, and default to 0."""
    given = {name: parameters[name] for name in noise_names(members.name) if name in parameters}
    parts = getattr(members, "parts", ())
    for name, value in given.items():
        members.require_plain(f"noise such as {name}")
        if members.distance_words or any(part.eps or part.delta or part.blocks for part in parts):
            raise InputError(f"the class {members.name} takes no further noise, so leave out {name}")
        if members.is_paired:
            raise InputError(f"two runs are compared without noise, so leave out {name}")
        if value < 0:
            raise InputError(f"{name} bounds a variance, so it must be at least 0, not {exact_text(value)}")
    if parts and parts[0].blocks:
        return {"x": Variance(Fraction(0), {}, parts[0].blocks)}
    constant, slope = (given.get(name, Fraction(0)) for name in NOISE_BLOCKS)
    if not members.noise_gaps and (growing := [name for name in NOISE_BLOCKS["sigma2_gap"] if name in given]):
        raise InputError(f"the class {members.name} has no gap for {growing[0]} to multiply")
    if slope and members.gap_words is None:
        raise InputError(f"the class {members.name} has an operator, which has no gap for sigma2_gap to multiply")
    if slope and not members.noise_gaps:
        raise InputError(
            f"a term of {members.name} need not be convex, so its gap may be negative and sigma2_gap cannot multiply it"
        )
    noise = {}
    for space in members.spaces:
        growth = {gap: given.get(f"sigma2_{space}{gap}", slope) for gap in members.noise_gaps}
        noise[space] = Variance(given.get(f"sigma2_{space}", constant), {gap: x for gap, x in growth.items() if x})
    return {space: variance for space, variance in noise.items() if variance.constant or variance.growth}


@dataclass(frozen=True)
class _Draw:
    error: Vector
    variance: Form
    # These symbols, each with its space, were settled before the draw.
    past: Mapping[str, str]
    # The step in which it was drawn, and the state from which that began.
    step: int
    state: State


class NoisyOracles:
    """Noisy oracles add an error to each gradient of a member. An oracle that returns a point stays exact."""

    def __init__(self, member: Unknown, noise: Noise) -> None:
        self._member, self._noise = member, noise
        self._draws: list[_Draw] = []
        self._past: dict[str, str] = {}
        self._step, self._state = 0, dict[str, Vector]()

    def _settle(self, *vectors: Vector) -> None:
        self._past |= {symbol: vector.space for vector in vectors for symbol in vector.coefficients}

    def advance(self, step: Recurrence, state: State) -> State:
        self._settle(*state.values())
        self._step, self._state = self._step + 1, state
        return Member.advance(self._member, step, state, self.call)

    def allowed(self, call: Call, exact: Vector, *points: Vector) -> Form | None:
        """Return the bound on the variance of a call's error, or None if the call is exact."""
        if ORACLES[call.oracle].lands or exact.space not in self._noise:
            return None
        variance = self._noise[exact.space]
        gaps = self._member.gaps_at(call, *points) if variance.growth else {}
        return sum((weight * gaps[gap] for gap, weight in variance.growth.items()), variance.constant * ONE)

    def call(self, call: Call, *points: Vector) -> Vector:
        exact: Vector = self._member.call(call, *points)
        self._settle(exact)
        if (allowed := self.allowed(call, exact, *points)) is None:
            return exact
        error = Vector.basis(exact.space, f"{NOISE}{len(self._draws) + 1}")
        self._draws.append(_Draw(error, allowed, dict(self._past), self._step, self._state))
        self._settle(error)
        return exact + error

    def _facts_of(self, draw: _Draw, since: dict[str, int]) -> Iterator[tuple[str, Fact]]:
        """A function's value at a settled point is settled too, whenever a proof first looks at it."""
        (name,), space, past = draw.error.coefficients, draw.error.space, dict(draw.past)
        for symbol, where, arguments in self._member.evaluations():
            if all(other in past for point in arguments for other in point.coefficients):
                past[symbol] = where
        yield f"variance({name})", Fact.of(draw.variance - draw.error.squared())
        since[name] = draw.step
        for symbol in (symbol for symbol, where in past.items() if where == space):
            reach = 0 if symbol.endswith("*") else draw.step - since.setdefault(symbol, draw.step)
            yield f"unbiased({name},{symbol})", Fact(partial(draw.error.dot, Vector.basis(space, symbol)), True, reach)

    def facts(self) -> dict[str, Fact]:
        since: dict[str, int] = {}
        return {name: fact for draw in self._draws for name, fact in self._facts_of(draw, since)}

    def about_states(self) -> Iterator[tuple[str, Fact]]:
        """Add up the facts about the symbols of each variable, so that a long proof can cite one in place of many."""
        for draw in self._draws:
            (name,), space = draw.error.coefficients, draw.error.space
            for variable, x in draw.state.items():
                if x.space == space:
                    offset = x - x.coefficients.get(f"{space}*", 0) * Vector.basis(space, f"{space}*")
                    build = partial(self._member.dot, draw.error, offset)
                    yield f"unbiased({name},state {variable})", Fact(build, True)
