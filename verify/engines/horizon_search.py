"""Finds a bound over a horizon from above, and a witness from below."""

import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import islice

import numpy as np

from ratecert.certificates.axioms.quantities import Measure
from ratecert.certificates.claims.horizon import Bound
from ratecert.certificates.core.errors import InputError, Rejected
from ratecert.certificates.format.rationals import DOWN, UP, rounded
from ratecert.certificates.settings.setting import Setting
from ratecert.certificates.settings.unroll import unknown_run
from ratecert.certificates.witnesses.families import Witness
from ratecert.certificates.witnesses.horizons import attained
from ratecert.solvers.arrays.progress import Progress, silent
from ratecert.solvers.arrays.rounding import magnitude
from ratecert.verify.hints import hints
from ratecert.verify.sdp.horizons.columns import Columns
from ratecert.verify.sdp.horizons.optimum import Optimum, optima
from ratecert.verify.sdp.horizons.path import Findings, Scales, ending, follow
from ratecert.verify.sdp.horizons.program import BOUND, FLOOR, ITERATE, confined, program
from ratecert.verify.sdp.horizons.reduction import with_interior
from ratecert.verify.sdp.horizons.rounding import BOUND_DIGITS, exact_samples, exact_weights
from ratecert.verify.sdp.horizons.tight import tight_samples, tight_weights
from ratecert.verify.sdp.horizons.vertices import vertex_weights
from ratecert.verify.witnesses.quadratics import worst_over_horizon
from ratecert.verify.witnesses.slowest import disturbances

TOLERANCE = 2e-5
LIMIT_DIGITS = 8
# A witness's vector may be this many times its natural size. Far out, rounding breaks its equations.
REACHES = (30, 10**4)
MARGINS = (1e3, 1e8)
# So many roundings of a tight proof go to the checker.
TRIES = 2
# Past so many symbols, the search for rays takes too long.
MAX_WITH_RAYS = 110


@dataclass(frozen=True)
class Lower:
    limit: Fraction = Fraction(0)
    witness: Witness | None = None

    @property
    def short(self) -> Fraction:
        return rounded(self.limit, LIMIT_DIGITS, DOWN)


class HorizonSearch:
    def __init__(self, setting: Setting, measure: Measure) -> None:
        self._setting, self._measure = setting, measure
        self._member, self._run = unknown_run(setting, measure)
        self._whole = program(setting, measure, self._member, self._run)
        self._program = with_interior(self._whole)
        self._size, self._curvatures = measure.size(setting.parameters), hints(setting).curvatures
        self._value = self._size / magnitude(setting, measure.initial, self._curvatures["x"])
        self._has_room = False

    def _lower(self, witness: Witness) -> Lower:
        try:
            limit = attained(self._setting, self._measure, witness)
        except (Rejected, InputError):
            return Lower()
        return Lower(limit, witness)

    @cached_property
    def on_quadratics(self) -> Lower:
        candidates = map(self._lower, worst_over_horizon(self._setting, self._measure))
        return max(candidates, key=lambda lower: lower.limit, default=Lower())

    @cached_property
    def _sizes(self) -> dict[str, Fraction]:
        """Return the length that is expected of each symbol."""
        sizes = {}
        for symbol, space in self._whole.symbols.items():
            curvature = self._curvatures.get(space, self._curvatures["x"])
            point = space in self._curvatures and self._member.is_point(symbol)
            sizes[symbol] = Fraction(math.sqrt(self._value / curvature if point else self._value * curvature))
        return sizes

    def _follow(self, columns: Columns, tolerance: float, progress: Progress, ceiling: float = math.inf) -> Findings:
        natural = float(self._value * magnitude(self._setting, self._measure.metric, self._curvatures["x"]))
        known = float(self.on_quadratics.limit * self._size)
        for margin in MARGINS:
            scales = Scales(float(self._value), natural, margin * max(1, known / natural))
            found = follow(columns, scales, (known, ceiling), tolerance, progress)
            if found.proofs or found.unbounded or (found.worst and ceiling < math.inf):
                break
        return found

    def estimate(self, tolerance: float) -> float:
        """Estimate the bound at the stated size in floating point. That serves to compare steps, and proves nothing."""
        if self._program.is_hopeless:
            return math.inf
        if not self._program.symbols:
            weights = vertex_weights(self._program)
            return math.inf if weights is None else float(weights.get(BOUND, 0) + weights.get(FLOOR, 0) / self._size)
        cost = self._follow(Columns(self._program, self._sizes), tolerance, silent).cost / float(self._size)
        return self.estimate(tolerance) if cost == math.inf and self._made_room(silent) else cost

    def _made_room(self, progress: Progress) -> bool:
        """Take out the rays that leave no proof strictly feasible, and say whether there were any."""
        if self._has_room or len(self._program.symbols) > MAX_WITH_RAYS:
            return False
        from ratecert.verify.sdp.horizons.rays import with_room

        before, self._has_room = self._program, True
        self._program = with_room(before, progress)
        return (len(before.columns), len(before.symbols)) != (len(self._program.columns), len(self._program.symbols))

    def _proved(self, weights: dict[str, Fraction], *, tight: bool = False) -> Bound | None:
        bound, floor = (weights.pop(name, Fraction(0)) for name in (BOUND, FLOOR))
        shares = {name.removeprefix(ITERATE): weights.pop(name) for name in list(weights) if name.startswith(ITERATE)}
        iterates = shares if self._measure.over == "best" else {}
        floor = floor if tight else rounded(floor, BOUND_DIGITS, UP)
        proposed = Bound(self._setting, self._measure, bound, floor, Fraction(0), None, weights, iterates)
        try:
            proposed.upper_bound(self._member, self._run).discharge()
        except Rejected:
            return None
        return proposed

    def _optima(self, columns: Columns, found: Findings) -> Iterator[Optimum]:
        if columns.symbols and (ends := ending(columns, found)):
            with suppress(ValueError, ArithmeticError):  # Newton's method may break down on a face that was misread.
                yield from optima(columns, ends, np.array([float(self._sizes[name]) for name in columns.symbols]))

    def _tight(self, columns: Columns, found: Findings) -> tuple[Bound, Optimum] | None:
        """Return the SDP's own optimum as the bound, if it is found to be a fraction."""
        for optimum in self._optima(columns, found):
            for weights in islice(tight_weights(columns, optimum), TRIES):
                if proved := self._proved(weights, tight=True):
                    return proved, optimum
        return None

    def _at_vertex(self) -> Bound | None:
        weights, lower = vertex_weights(self._program), self.on_quadratics
        if proved := weights and self._proved(weights, tight=True):
            limit = lower.limit if lower.limit == proved.at_size else lower.short
            return replace(proved, limit=limit, witness=lower.witness)
        return None

    def _worst_cases(
        self, columns: Columns, found: Findings, optimum: Optimum | None, progress: Progress
    ) -> Iterator[Lower]:
        def sampled(columns: Columns, found: Findings, tight: Iterable[Optimum]) -> Iterator[Lower]:
            for each in tight:
                yield from map(self._lower, tight_samples(columns, each, scalable=homogeneous))
            if found.worst:
                yield self._lower(exact_samples(columns, found.worst[1], self._member))

        homogeneous = self._setting.function_class.homogeneous
        yield self.on_quadratics
        if (narrowed := self._setting.narrowed) != self._setting:
            if not isinstance(within := HorizonSearch(narrowed, self._measure).best(progress), str):
                yield Lower(within.limit, within.witness)
        elif self._member.interpolable and self._program == self._whole:
            yield from sampled(columns, found, [optimum] if optimum else [])
        elif self._member.interpolable:  # What the proof has no use for still binds a witness.
            loose = sorted(self._sizes.keys() - self._program.symbols.keys())
            for reach in REACHES:
                radii = {name: reach * self._sizes[name] for name in loose}
                columns = Columns(confined(self._whole, radii), self._sizes)
                worst = self._follow(columns, TOLERANCE, progress, found.cost)
                yield from sampled(columns, worst, self._optima(columns, worst) if optimum else [])
        if optimum:
            yield from map(self._lower, worst_over_horizon(self._setting, self._measure, exactly=True))

    def best(self, progress: Progress) -> Bound | str:
        """Return the best bound that is found, or the reason why there is none."""
        unbounded = "the inequalities of the class leave this metric unbounded from this initial quantity"
        if disturbances(self._setting):
            unbounded += ", since the solution is not a fixed point of this method on every member"
        if self._program.is_hopeless:
            return unbounded
        if not self.on_quadratics.limit and (exact := self._proved({f"{ITERATE}{self._measure.horizon}": Fraction(1)})):
            return exact  # No relative tolerance can reach a bound of 0.
        if not self._program.symbols and (exact := self._at_vertex()):
            return exact
        columns = Columns(self._program, self._sizes)
        found = self._follow(columns, TOLERANCE, progress)
        progress("checking the proof", 0, None)
        proved, optimum = (self._tight(columns, found) if found.proofs else None) or (None, None)
        proved = proved or next(filter(None, map(self._proved, exact_weights(self._program, found.proofs))), None)
        if proved is None and self._made_room(progress):
            return self.best(progress)
        if proved is None:
            return (
                f"as far as the search can tell, {unbounded}"
                if found.unbounded
                else "the search found no weights that pass the exact test"
            )
        lower = Lower()
        for other in self._worst_cases(columns, found, optimum, progress):
            lower = max(other, lower, key=lambda either: either.limit)
            if proved.at_size <= lower.limit * (1 if optimum else Fraction(1 + 2 * TOLERANCE)):
                break
        limit = lower.limit if lower.limit == proved.at_size else lower.short
        return replace(proved, limit=limit, witness=lower.witness)
