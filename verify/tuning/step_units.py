"""Tells a step size from a momentum, by how each must change when the function is scaled."""

from fractions import Fraction
from itertools import product

import numpy as np

from ratecert.certificates.axioms.classes import constant_names, function_class
from ratecert.certificates.axioms.classes.base import FunctionClass
from ratecert.certificates.axioms.classes.sums import Sum
from ratecert.certificates.core.errors import InputError
from ratecert.certificates.core.forms import Vector
from ratecert.certificates.format.rationals import Weights, rounded
from ratecert.certificates.methods.draws import chances
from ratecert.certificates.methods.recurrence import LANDINGS, MAPS, MOVES, TABLE, Call, Recurrence, at_rest, iterates
from ratecert.certificates.methods.tracing import result_space, trace
from ratecert.certificates.methods.tunings import root
from ratecert.certificates.settings.setting import step_names
from ratecert.verify.hints import class_hints, has_linear_rates
from ratecert.verify.questions import TRIAL_STEP, Question

SCALE, MOST_STEPS, TUNING_DIGITS = 4, 6, 16
# These constants stay as they are when the function is scaled.
PURE = ("n", "blocks", "eps", "L_K", "D")


def _iterates(members: FunctionClass, step: Recurrence, curvature: int) -> list[float]:
    """Return the method's iterates after three steps on a quadratic."""

    def answer(call: Call, *points: Vector) -> Vector:
        total, a = sum(point.coordinate(0) for point in points), curvature * (call.term + 1)
        if call.oracle in LANDINGS:
            return points[0] - points[-1] if call.oracle == "mirror" else 0 * points[0]
        if call.oracle.startswith((*MOVES, *MAPS)):
            return Vector.of(result_space(members, call), [Fraction(total, len(points))])
        return Vector.of(
            result_space(members, call), [Fraction(total / (1 + call.step * a) if call.step else a * total)]
        )

    state = {name: Vector.of(step.spaces[name], [share]) for name, share in at_rest([step]).items()}
    for _ in range(3):
        state = step.advance(answer, state)
    return [float(state[name].coordinate(0)) for name in iterates(step.spaces).values()]


def dimensions(question: Question, members: FunctionClass) -> dict[str, tuple[int, str]]:
    """Return, for each step that is left out, the power of a curvature that it is and the space that it acts in."""
    method, names = question.method, step_names(question.method, question.class_name)
    plain = {**dict.fromkeys(names, TRIAL_STEP), **question.given}

    def traced(changes: Weights) -> Recurrence:
        return trace(method, members, method.arguments({**plain, **changes}, 1, 3))

    def is_scaling(powers: tuple[int, ...]) -> bool:
        scaled = {name: plain[name] * Fraction(SCALE) ** power for name, power in zip(names, powers, strict=True)}
        scaled |= {
            name: SCALE * plain[name]
            for name in constant_names(question.class_name)
            if name in plain and name not in PURE
        }
        try:
            pairs = zip(_iterates(members, traced(scaled), SCALE), usual, strict=True)
            return all(abs(new - old) <= 1e-9 * abs(old) for new, old in pairs)
        except (InputError, OverflowError):
            return False

    def space(name: str) -> str:
        moved = traced({name: TRIAL_STEP / 2}).successor
        return next(
            (new.space for new, old in zip(moved.values(), step.successor.values(), strict=True) if new != old), "x"
        ).replace(TABLE, "x")

    step = traced({})
    usual = _iterates(members, step, 1)
    options = (
        sorted(product((0, -1, 1), repeat=len(names)), key=lambda p: p.count(1)) if len(names) <= MOST_STEPS else []
    )
    # A step with a size written into it has no scaling. Then all that is left out is taken for a pure number.
    powers = next(filter(is_scaling, options), (0,) * len(names))
    return {name: (power, space(name)) for name, power in zip(names, powers, strict=True) if name in question.left_out}


def probabilities(question: Question) -> set[str]:
    """Name the steps that are left out, and on which the probability of a coin depends."""
    if not question.trial.function_class.is_finite_sum:
        return set()
    trial, usual = dict.fromkeys(question.left_out, TRIAL_STEP), chances(question.trial.recurrence)
    return {name for name in trial if chances(question.setting(trial | {name: TRIAL_STEP / 2}).recurrence) != usual}


def own_tuning(question: Question, members: FunctionClass) -> Weights | None:
    """Return the steps of a method that is defined by its tuning, which is triple momentum."""
    if question.method.name != "triple-momentum" or not (isinstance(members, Sum) and has_linear_rates(members)):
        return None
    mu, L = sum(part.lo for part in members.parts), Fraction(sum(part.hi for part in members.parts))
    rho = 1 - root(mu / L)
    tuning = {"tau": (1 + rho) / L, "beta": rho**2 / (2 - rho), "gamma": rho**2 / ((1 + rho) * (2 - rho))}
    short = {name: x if x.denominator < 10**TUNING_DIGITS else rounded(x, TUNING_DIGITS) for name, x in tuning.items()}
    return {name: short[name] for name in question.left_out}


class Units:
    """Units give each step that is left out a `cautious` value, and say which are `pure` numbers or a `chance`."""

    def __init__(self, question: Question) -> None:
        self.members = function_class(question.class_name, question.given)
        self.hints = class_hints(self.members, question.given)
        found, coins = dimensions(question, self.members), probabilities(question)
        self.cautious = {name: self.hints.cautious_steps[space] ** -power for name, (power, space) in found.items()}
        self.cautious |= {name: 1 / max(question.given["n"], Fraction(2)) for name in coins}
        self.chance = np.array([name in coins for name in found])
        self.pure = np.array([power == 0 for power, _ in found.values()]) & ~self.chance

    @property
    def flatness(self) -> Fraction:
        """Return the least curvature over the typical one."""
        least = sum(part.lo for part in getattr(self.members, "parts", ()))
        return min(max(Fraction(least) / self.hints.curvatures["x"], Fraction(0)), Fraction(1))
