"""Finds the members on which a method does worst over a horizon: quadratics, and samples from the SDP's solution."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import product

from ratecert.certificates.axioms.classes.unknown_sum import UnknownSum
from ratecert.certificates.core.errors import InputError, Rejected
from ratecert.certificates.format.rationals import DOWN, rounded
from ratecert.certificates.witnesses.families import Witness
from ratecert.certificates.witnesses.horizons import attained
from ratecert.solvers.arrays.progress import Progress
from ratecert.verify.sdp.horizons.horizon import Horizon
from ratecert.verify.sdp.horizons.optimum import Optimum
from ratecert.verify.sdp.horizons.solved import Solved
from ratecert.verify.sdp.horizons.tight import tight_samples
from ratecert.verify.witnesses.quadratics import worst_over_horizon

TOLERANCE = 2e-5
LIMIT_DIGITS = 8
# A witness's vector may be this many times its natural size. Far out, rounding breaks its equations.
REACHES = (30, 10**4)


@dataclass(frozen=True)
class Lower:
    limit: Fraction = Fraction(0)
    witness: Witness | None = None

    @property
    def short(self) -> Fraction:
        return rounded(self.limit, LIMIT_DIGITS, DOWN)


class WorstCases:
    def __init__(self, horizon: Horizon) -> None:
        self._horizon = horizon

    def replayed(self, witness: Witness) -> Lower:
        horizon = self._horizon
        try:
            return Lower(attained(horizon.setting, horizon.measure, witness, (horizon.member, horizon.run)), witness)
        except (Rejected, InputError):
            return Lower()

    @cached_property
    def on_quadratics(self) -> Lower:
        candidates = map(self.replayed, worst_over_horizon(self._horizon.setting, self._horizon.measure))
        return max(candidates, key=lambda lower: lower.limit, default=Lower())

    @property
    def least_cost(self) -> float:
        return float(self.on_quadratics.limit * self._horizon.size)

    def _sampled(self, solved: Solved, optima: Iterable[Optimum], tight: Callable[[Witness], Lower]) -> Iterator[Lower]:
        horizon, is_scalable = self._horizon, self._horizon.setting.function_class.homogeneous
        assert isinstance(horizon.member, UnknownSum)
        for optimum in optima:
            yield from map(tight, tight_samples(solved.columns, optimum, scalable=is_scalable))
        yield from map(self.replayed, solved.samples(horizon.member, horizon.curvatures["x"]))

    def candidates(
        self, solved: Solved, optimum: Optimum | None, tight: Callable[[Witness], Lower], progress: Progress
    ) -> Iterator[Lower]:
        """Yield witnesses, the cheapest first. `tight` gives the limit of samples that were made to be optimal."""
        horizon = self._horizon
        if horizon.setting.narrowed == horizon.setting and horizon.member.interpolable:
            if horizon.program == horizon.whole:
                yield from self._sampled(solved, [optimum] if optimum else [], tight)
            else:  # What the proof has no use for still binds a witness.
                known = self.least_cost, solved.found.cost
                for reach, is_strict in product(REACHES, (False, True)):
                    worst = horizon.solved(horizon.columns(reach), TOLERANCE, progress, known, is_strict=is_strict)
                    yield from self._sampled(worst, worst.optima() if optimum else [], tight)
        if optimum:
            yield from map(self.replayed, worst_over_horizon(horizon.setting, horizon.measure, exactly=True))
