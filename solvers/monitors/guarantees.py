"""What a certificate says of E V at a later step, given V at an earlier one."""

import math
from abc import ABC, abstractmethod
from fractions import Fraction

import numpy as np

from ratecert.certificates.claims.decay import Decay
from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.monitors.contraction import log_rate


class Promise(ABC):
    # The steps in a round, if the bound falls only from one round to the next.
    period: int = 1

    @abstractmethod
    def after(self, values: Floats, since: int, until: int) -> Floats | None:
        """None if nothing is said of these two steps."""

    def carried(self, steps: int) -> float:
        """How many steps' rounding errors may add up."""
        return steps


class Geometric(Promise):
    """Within a round, E V does not rise. But a restart goes back to any iterate of its round."""

    def __init__(self, rate: Fraction, floor: Fraction = Fraction(0), period: int = 1) -> None:
        self._log_rate, self._floor, self.period = log_rate(rate), float(floor), period

    def after(self, values: Floats, since: int, until: int) -> Floats | None:
        rounds = until // self.period - since // self.period
        if rounds and since % self.period:
            return None
        return math.exp(rounds * self._log_rate) * values - math.expm1(rounds * self._log_rate) * self._floor

    def carried(self, steps: int) -> float:
        return min(steps, self.period / max(-math.expm1(self._log_rate / 2), 1e-300))


class Harmonic(Promise):
    """1 - c/T is at most (T/(T + 1))^c, and the noise adds no more than its sum, nor than nu/T."""

    def __init__(self, decay: Decay) -> None:
        self._gamma, self._speed, self._nu = float(decay.schedule.gamma), float(decay.speed), float(decay.nu)

    def after(self, values: Floats, since: int, until: int) -> Floats:
        early, late = since + self._gamma, until + self._gamma
        added = self._nu * min(1 / late, (self._speed - 1) * (until - since) / early**2)
        # The induction starts from max(T V, nu), which is the less where V is already near nu/T.
        by_induction = (early * values).clip(min=self._nu) / late
        return np.asarray(np.minimum(by_induction, (early / late) ** self._speed * values + added))
