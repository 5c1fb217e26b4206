"""Chooses the steps that are left out: for the least bound after K steps, or the fewest samples for an accuracy."""

import math
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from ratecert.certificates.axioms.nested.constants import constants_of, curvatures
from ratecert.certificates.axioms.nested.setting import STEPS, WHOLE, Nesting
from ratecert.certificates.core.errors import InputError
from ratecert.certificates.format.rationals import DOWN, rounded
from ratecert.solvers.arrays.progress import Progress
from ratecert.verify.tuning.nested_estimates import TINY, Estimate, Model, Outside, Values
from ratecert.verify.tuning.nested_limits import best_beta

# With K given, more samples always help a little. Twice as many in each step must lower the bound by 5%.
THRIFT = math.log(1.05) / math.log(2)
DIGITS, OUT_OF_REACH, HOPELESS = 4, 5e3, 1e6


class _Best(NamedTuple):
    cost: float
    z: Values
    estimate: Estimate | None


class Chooser:
    def __init__(self, accuracy: Fraction | None, most_T: int, progress: Progress, *, sharp: bool) -> None:
        self._most_T = most_T
        self._accuracy, self._progress, self._sharp, self._tried = accuracy, progress, sharp, 0

    def _cost(self, nesting: Nesting, others: int, found: Estimate) -> float:
        samples = math.log(found.steps["T"] + others)
        if self._accuracy is None:
            return math.log(max(found.start / float(nesting["K"]) + found.floor, TINY)) + THRIFT * samples
        if found.floor >= (accuracy := float(self._accuracy)):
            return OUT_OF_REACH + math.log(found.floor / accuracy) + THRIFT * samples
        return math.log(1 + found.start / (accuracy - found.floor)) + samples

    def _afresh(self, nesting: Nesting, near: Values) -> _Best:
        """Search for steps, if `sharp` from the theorem's best, which are easier to find and suit the SDP too."""
        if not self._sharp:
            return self._descend(nesting, near)
        z = self._descend(nesting, by_theorem=True).z
        return self._descend(nesting, near, {**z, "alpha": z.get("alpha", 0.0) ** 2})

    def _descend(self, nesting: Nesting, *near: Values, by_theorem: bool = False) -> _Best:
        """Minimise the cost over the steps that are left out, with N fixed."""
        self._tried += 1
        self._progress("choosing steps", self._tried, None)
        given = {name: float(nesting[name]) for name in STEPS if name in nesting.parameters}
        # A start at the solution would leave the steps without an aim.
        sizes = float(nesting["gap0"]) or 1e-100, float(nesting["dist0"])
        model = Model(constants_of(nesting), given, sizes, self._most_T, sharp=self._sharp and not by_theorem)
        names, others = list(model.first), nesting.with_(T=1).samples - 1

        def tried(point: np.typing.NDArray[np.float64]) -> _Best:
            z = dict(zip(names, point.tolist(), strict=True))
            try:
                return _Best(self._cost(nesting, others, found := model.at(z)), z, found)
            except Outside as outside:
                return _Best(outside.penalty, z, None)
            except (ArithmeticError, ValueError):
                return _Best(HOPELESS, z, None)

        def cost(point: np.typing.NDArray[np.float64]) -> float:
            return min(HOPELESS, tried(point).cost)

        point = min((np.array([{**model.first, **z}[name] for name in names]) for z in ({}, *near)), key=cost)
        for _ in range(6 if names else 0):
            before, simplex = cost(point), point + np.vstack([0 * point, 0.6 * np.eye(len(names))])
            options = {"initial_simplex": simplex, "xatol": 1e-2, "fatol": 1e-5, "adaptive": len(names) > 2}
            point = minimize(cost, point, method="Nelder-Mead", options=options).x
            if before - cost(point) < 1e-3:
                break
        return tried(point)

    def _with_N(self, nesting: Nesting) -> tuple[Nesting, _Best]:
        """Choose N and the steps. The bias hardly falls until N nears kappa, so the search goes at least that far."""
        mu, top = curvatures(nesting)
        kappa, found = float(top / mu), {1: self._afresh(nesting.with_(N=1), {})}

        def best() -> int:
            return min(found, key=lambda N: found[N].cost)

        def attempt(N: int) -> None:
            try:
                found[N] = found.get(N) or self._afresh(nesting.with_(N=N), found[best()].z)
            except (InputError, OverflowError):  # With r > 1 the second moment leaves every range.
                found[N] = _Best(HOPELESS, {}, None)

        for power in range(-1, 9):
            attempt(N := min(math.ceil(kappa * 2**power), WHOLE["N"]))
            if power > 1 and best() < N and found[N].cost > found[max(n for n in found if n < N)].cost:
                break
        for _ in range(4):
            order = sorted(found)
            place = order.index(centre := best())
            for neighbour in order[max(place - 1, 0) : place + 2]:
                attempt(round(math.sqrt(centre * neighbour)))
        return nesting.with_(N=best()), found[best()]

    def completed(self, nesting: Nesting) -> tuple[Nesting, Estimate] | None:
        """Fill in the steps that are left out. Each is rounded in turn, and the later ones are chosen again."""
        free = nesting.is_neumann and "N" not in nesting.parameters
        nesting, best = self._with_N(nesting) if free else (nesting, self._afresh(nesting, {}))
        if best.estimate and "T" not in nesting.parameters:
            wholes = sorted({math.floor(T := best.estimate.steps["T"]), math.ceil(T)})
            tried = [(other, self._descend(other, best.z)) for other in (nesting.with_(T=whole) for whole in wholes)]
            nesting, best = min(tried, key=lambda pair: pair[1].cost)
        c = constants_of(nesting)
        for name in "eta", "beta", "alpha":
            if best.estimate and name not in nesting.parameters and (name != "eta" or c.L_yx):
                value, top = Fraction(best.estimate.steps[name]), best_beta(c)
                if name == "beta" and value > 0.999 * top:
                    value = top if top.denominator < 10**DIGITS else rounded(top, DIGITS + 2, DOWN)
                else:
                    value = rounded(value * Fraction(1 - 1e-9), DIGITS, DOWN)
                best = self._descend(nesting := nesting.with_(**{name: value}), best.z)
        return (nesting, best.estimate) if best.estimate else None
