"""Works out what a certificate says of E V at a later step, given V at an earlier one."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np

from ratecert.certificates.claims.guarantees import Geometric, Harmonic
from ratecert.solvers.arrays.floats import Floats


class Promise(ABC):
    # A round has this many steps, if the bound falls only from one round to the next.
    period: int = 1

    @abstractmethod
    def after(self, values: Floats, since: int, until: int) -> Floats | None:
        """Bound E V at the step `until` from its `values` at `since`, or return None if nothing is promised."""

    def carried(self, steps: int) -> float:
        """Return how many steps' rounding errors may add up."""
        return steps


class _Geometric(Promise):
    """E V falls in each round, and does not rise within one. But a restart goes back to any iterate of its round."""

    def __init__(self, bound: Geometric) -> None:
        self._log_rate, self._floor, self.period = log_rate(bound.rate), float(bound.floor), bound.period

    def after(self, values: Floats, since: int, until: int) -> Floats | None:
        rounds = until // self.period - since // self.period
        if rounds and since % self.period:
            return None
        return math.exp(rounds * self._log_rate) * values - math.expm1(rounds * self._log_rate) * self._floor

    def carried(self, steps: int) -> float:
        return min(steps, self.period / max(-math.expm1(self._log_rate / 2), 1e-300))


class _Harmonic(Promise):
    """E V falls as 1/T: 1 - c/T is at most (T/(T + 1))^c, and the noise adds no more than its sum, nor than nu/T."""

    def __init__(self, bound: Harmonic) -> None:
        self._gamma, self._speed, self._nu = float(bound.gamma), float(bound.speed), float(bound.nu)

    def after(self, values: Floats, since: int, until: int) -> Floats:
        early, late = since + self._gamma, until + self._gamma
        added = self._nu * min(1 / late, (self._speed - 1) * (until - since) / early**2)
        # The induction starts from max(T V, nu), which is the less where V is already near nu/T.
        by_induction = (early * values).clip(min=self._nu) / late
        return np.asarray(np.minimum(by_induction, (early / late) ** self._speed * values + added))


def log_rate(rate: Fraction) -> float:
    """Return log(rate) through the gap, which a double holds even where it cannot tell the rate from 1."""
    return math.log1p(-float(1 - rate)) if rate > Fraction(1, 2) else math.log(max(float(rate), 1e-300))


PROMISES: dict[str, Callable[[Any], Promise]] = {Geometric.shape: _Geometric, Harmonic.shape: _Harmonic}
