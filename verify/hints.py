"""Tells the searches about each class beyond its inequalities. A poor hint costs time, never truth."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import product
from math import inf
from typing import Any

from ratecert.certificates.axioms.classes.base import FunctionClass
from ratecert.certificates.axioms.classes.blocks import Blocks
from ratecert.certificates.axioms.classes.composed import ROOT_SPACES
from ratecert.certificates.axioms.classes.sums import Sum
from ratecert.certificates.axioms.classes.two_sided_pl import TwoSidedPL
from ratecert.certificates.axioms.quantities import SIZES
from ratecert.certificates.format.rationals import DOWN, Weights, rounded
from ratecert.certificates.methods.draws import INDICES
from ratecert.certificates.methods.tunings import root
from ratecert.certificates.settings.setting import Setting

MAX_CALLS_AHEAD = 6


@dataclass(frozen=True)
class Hints:
    """Hints give, for each space, a typical curvature and a step that is likely to be certified.

    A prox may gain without end from a longer step, so a search stops at `boldest` times that step.
    """

    curvatures: Weights
    cautious_steps: Weights
    near_tight_on_quadratics: bool
    boldest: Fraction = Fraction(10**7)


def saddle_quadratics(c: Blocks) -> Iterator[Weights]:
    """Yield the quadratics at the corners of the class's box of constants, where a one-step method is slowest.

    A faint coupling stands in for none at all where y is the slow variable, since g(x) sees y only through it.
    """
    couplings = [Fraction(0), c.L_xy, rounded(min(c.L_xy, c.mu**2 / c.L) / 10**6, 1, DOWN)]
    for coupling, p, q in dict.fromkeys(product(couplings, (c.mu_x, c.L_xx), (c.mu_y, c.L_yy))):
        if p * q or coupling:
            yield {"p": p, "c": coupling, "q": q}


def _min_max(members: TwoSidedPL) -> Hints:
    c = members.blocks
    if not c.mu:
        return Hints(dict.fromkeys("xy", c.L), dict.fromkeys("xy", 1 / (4 * c.L)), True)
    tau2 = 1 / c.L_yy
    tau1 = c.mu_y * tau2 / (2 * c.L_xx * c.mu_y * tau2 + 4 * c.L_xy**2 / c.mu_y)
    return Hints({"x": c.L_xx + c.L_xy**2 / c.L_yy, "y": c.L_yy}, {"x": tau1, "y": tau2}, members.unique)


def _sum(members: Sum, parameters: Weights, step: Fraction | None) -> Hints:
    parts, (distance, gap) = members.parts, (parameters.get(name) for name in SIZES.values())
    steepest = (max(part.hi if part.hi < inf else 0, -part.lo) * (part.norm or 1) ** 2 for part in parts)
    curvature = sum(map(Fraction, steepest), Fraction(0))
    if slope := sum(part.M for part in parts):
        curvature += slope**2 / gap if gap else rounded(slope / root(distance or Fraction(1)), 3)
    curvature = curvature or (1 / step if step else sum(part.lo for part in parts) or Fraction(1))
    least = sum(part.lo for part in parts)
    curvatures = dict.fromkeys(["x", *(ROOT_SPACES if members.has_map else ())], curvature)
    boldest = 1000 * root(curvature / least if least > 0 else Fraction(1))
    return Hints(curvatures, {"x": 1 / curvature}, not parts[0].blocks, boldest)


def _noisy_step(mean: Fraction, rms: Fraction, chance: Fraction) -> Fraction:
    """Return a step short enough for components that need not be convex, if a snapshot moves with this chance."""
    ratio = Fraction((float(chance) ** 2 * float(mean / rms) ** 2) ** (1 / 3))
    return rounded(min(ratio / mean, root(chance) / rms) / 2, 2)


def _finite(members: Any, of_mean: Hints, parameters: Weights) -> Hints:
    from ratecert.certificates.axioms.classes.finite.unknown import SPARE, part_space

    chance = min(max(parameters.get("p", 1 / members.n), Fraction(1, 10**100)), Fraction(1))
    if members.spaces == "x":
        _, lo, hi, rms = members.components
        steps = {"x": 1 / (4 * hi) if lo >= 0 else _noisy_step(members.parts[0].hi, rms, chance)}
    else:
        c, rms = members.blocks, members.rms
        tau2 = _noisy_step(c.L_yy, rms.L_yy, chance)
        tau1 = of_mean.cautious_steps["x"] * min(Fraction(1), 2 * tau2 / of_mean.cautious_steps["y"])
        coupled = _noisy_step(c.L_g, max(c.L_g, rms.L_xx + rms.L_xy**2 / c.mu_y), chance)
        steps = {"x": rounded(min(tau1, coupled), 2), "y": tau2}
    indices = "", *INDICES, SPARE
    curvatures = {part_space(space, index): x for space, x in of_mean.curvatures.items() for index in indices}
    return Hints(curvatures, steps, False, of_mean.boldest * 1000)


def class_hints(members: FunctionClass, parameters: Weights, step: Fraction | None = None) -> Hints:
    """Return the hints for a class. Where the class has no scale, the `step` of a prox gives one."""
    if isinstance(members, TwoSidedPL):
        found = _min_max(members)
    else:
        assert isinstance(members, Sum)
        found = _sum(members, parameters, step)
    return _finite(members, found, parameters) if members.is_finite_sum else found


def hints(setting: Setting) -> Hints:
    step = next((call.step for call in setting.recurrence.calls if call.step), None)
    return class_hints(setting.function_class, setting.parameters, step)


def has_linear_rates(members: FunctionClass) -> bool:
    """Return whether a linear rate is possible, which it is not where members can be as flat as one likes."""
    if not isinstance(members, Sum):
        return not isinstance(members, TwoSidedPL) or members.blocks.mu > 0
    return sum(part.lo for part in members.parts if not part.norm) > 0 or any(part.is_own for part in members.parts)


def lookaheads(setting: Setting) -> range:
    """Return how many steps of gradients V may need: from one, up to one for each variable that is remembered."""
    step = setting.recurrence
    if setting.function_class.is_finite_sum:
        return range(1, 3)
    if not isinstance(setting.function_class, Sum):
        return range(1, 2)
    remembered = len(step.read & set(step.successor))
    return range(1, 1 + max(1, min(remembered, 3, MAX_CALLS_AHEAD // max(1, len(step.calls)))))
