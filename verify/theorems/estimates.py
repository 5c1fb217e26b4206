"""Estimates the best rate, floor or bound at a point, by the searches that `certify` makes."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from typing import Any

from ratecert.certificates.axioms.quantities import Measure
from ratecert.certificates.core.errors import InputError, Rejected
from ratecert.certificates.format.rationals import Weights, decimal_text, rate_text, rounded
from ratecert.certificates.settings.setting import Setting
from ratecert.certificates.witnesses.surds import nearly
from ratecert.solvers.arrays.progress import Progress
from ratecert.verify.hints import has_linear_rates, hints, lookaheads
from ratecert.verify.sdp import tradeoffs
from ratecert.verify.sdp.backends import Solver, SolverFailure
from ratecert.verify.sdp.horizons.horizon import Horizon
from ratecert.verify.sdp.search import RateSearch
from ratecert.verify.witnesses.slowest import disturbances, slowest

TOLERANCE = 1e-5
# An estimate may fall this far short of a statement that is true.
SLACK = 1e-4
# An estimate of a bound cannot tell this share of its unit from 0.
RESOLUTION = 1e-8


def unit(setting: Setting, above: str, below: str) -> float:
    """Return the power of the curvature that has the units of one quantity over another."""
    return float(
        hints(setting).curvatures["x"]
        ** (setting.quantity(above).curvature_power - setting.quantity(below).curvature_power)
    )


def _searches(setting: Setting) -> Iterator[RateSearch]:
    ceiling = 1 - slowest(setting, setting.metric_name).limit
    if ceiling > 0 and has_linear_rates(setting.function_class) and not disturbances(setting):
        yield from (RateSearch(setting, ceiling, Solver("clarabel"), ahead) for ahead in lookaheads(setting))


def _gap(setting: Setting) -> Fraction:
    return max((search.estimate(TOLERANCE) for search in _searches(setting)), default=Fraction(0))


def _floor(setting: Setting, rate: Fraction) -> float:
    """A rate that is tight is eased a little, so that the search has room."""
    eased = 1 - rounded((1 - rate) * Fraction(1 - SLACK), 6)
    proofs = (tradeoffs.best(search, None, eased, ()) for search in _searches(setting))
    return min((float(proof[0].floor) for proof in proofs if proof), default=math.inf) if setting.has_floor else 0


def _measure(setting: Setting, measure: Measure) -> float:
    return Horizon(setting, measure).estimate(TOLERANCE)


def _best_is(what: str, estimate: float) -> str:
    return (
        f"the SDP finds no {what}"
        if estimate == math.inf
        else f"the SDP's best {what} is about {decimal_text(Fraction(estimate))}"
    )


class Estimates:
    """Each estimate is made once, since a search for a constant asks again at the same settings."""

    def __init__(self, progress: Progress) -> None:
        self._progress, self._known = progress, dict[str, Any]()

    def _kept(self, estimate: Callable[..., Any], failed: float, setting: Setting, *others: Any) -> Any:
        if (key := repr((estimate.__name__, setting.parameters, setting.schedule, others))) not in self._known:
            self._progress("estimating at points", len(self._known), None)
            self._known[key] = failed
            with suppress(SolverFailure, ArithmeticError, Rejected, InputError):
                self._known[key] = estimate(setting, *others)
        return self._known[key]

    def gap(self, setting: Setting) -> Fraction:
        return Fraction(self._kept(_gap, 0, setting))

    def floor(self, setting: Setting, rate: Fraction) -> float:
        return float(self._kept(_floor, math.inf, setting, rate))

    def measure(self, conjecture: Any, setting: Setting, horizon: int) -> float:
        """Estimate the worst measure, for each unit of the start's size."""
        return float(self._kept(_measure, math.inf, setting, conjecture.measure(horizon)))

    def shortfall(self, conjecture: Any, point: Weights) -> str | None:
        """Say what is best at the point, if that falls short of the formulas that the conjecture has."""
        setting = conjecture.setting(point)
        stated = {name: nearly(conjecture.at(name, point)) for name in conjecture.formulas}
        if negative := [name for name, value in stated.items() if value < 0]:
            return f"the {negative[0]} is negative"
        if not conjecture.is_rate:
            allowed = sum(stated.values()) if len(stated) > 1 else math.inf
            best = self.measure(conjecture, setting, int(point["N"]))
            blur = SLACK * min(best, allowed) + RESOLUTION * unit(setting, conjecture.metric, conjecture.initial)
            return None if best <= allowed + blur else _best_is("bound", best)
        if (rate := stated.get("rate")) is not None and rate >= 1:
            return None
        if not (gap := self.gap(setting)):
            return "the SDP finds no rate"
        if rate is not None and gap * Fraction(1 + SLACK) < 1 - rate:
            return f"the SDP's best rate is about {rate_text(1 - rounded(gap, 4))}"
        floor = 0 if rate is None or "floor" not in stated else self.floor(setting, rate)
        return _best_is("floor", floor) if floor * (1 - 2 * SLACK) > stated.get("floor", 0) else None
