"""Estimates ALSET's bound from its steps in floating point, which serves to compare steps and proves nothing."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ratecert.certificates.axioms.nested.constants import Constants, Loop
from ratecert.certificates.axioms.nested.theorem import Theorem
from ratecert.verify.tuning.nested_limits import best_beta, largest_alphas

Values = Mapping[str, float]
TINY = 1e-300


class Outside(Exception):
    """These steps give no bound. A search meets each `stage` in falling order, and lowers the `excess` in it."""

    def __init__(self, stage: int, excess: float) -> None:
        self.penalty = 1e4 * stage + math.log(max(excess, TINY))


@dataclass(frozen=True)
class Estimate:
    """An estimate says that the mean squared gradient over K steps is at most start/K + floor."""

    steps: Values
    start: float
    floor: float


class Model:
    """A model takes the steps that are `given`, and finds each other one from a coordinate that may be any real.

    If `sharp` it stands for the SDP, whose weights it finds from the three constants of Young's inequality.
    """

    def __init__(
        self, constants: Constants, given: Values, sizes: tuple[float, float], most_T: int, *, sharp: bool
    ) -> None:
        self._c: Any = Constants._make(map(float, constants))
        self._given, self._sizes, self._most_T, self._sharp = given, sizes, most_T, sharp
        c = self._c
        self.first = {
            "alpha": 0.7,
            "beta": 0.5,
            "T": math.sqrt(math.log(min(float(c.l_g / c.mu + 1), most_T / 2))),
            "eta": 0.0,
        }
        self.first = {n: z for n, z in self.first.items() if n not in given and (n != "eta" or c.L_yx)}
        if sharp:
            self.first |= {"lag": 0.0, "drift": 1.0} | ({"bias": 0.0} if c.b or c.m1 else {})

    def at(self, z: Values) -> Estimate:
        c, given = self._c, self._given
        beta = given.get("beta") or float(best_beta(c)) * math.exp(-(z["beta"] ** 2))
        T = given.get("T") or math.exp(z["T"] ** 2)
        if "T" in z and self._most_T < T:
            raise Outside(6, T)
        eta = given.get("eta") or (math.exp(z["eta"]) * math.sqrt(c.L_f / (c.L_y * c.Ch)) if "eta" in z else 1.0)
        least = min(beta * c.mu, 2 - beta * c.l_g)
        if (gain := least * (2 - least) - beta**2 * c.w1) <= 0:
            raise Outside(5, 1 - gain)
        exponent = min(-T * math.log1p(-gain), 200) if gain < 1 else 200
        loop: Any = Loop(math.exp(-exponent), -math.expm1(-exponent) * beta**2 / gain)  # type: ignore[arg-type]
        theorem: Any = Theorem(c, loop, beta, eta)  # type: ignore[arg-type]
        room = math.expm1(exponent)
        most = min(largest_alphas(theorem, room, math.sqrt).values())
        alpha = given.get("alpha") or most * math.exp(-z["alpha"] if self._sharp else -(z["alpha"] ** 2))
        steps = {"alpha": alpha, "beta": beta, "T": T, "eta": eta}
        if self._sharp:
            return Estimate(steps, *self._by_weights(alpha, eta, loop, room, z))
        if alpha > most * (1 + 1e-12):
            raise Outside(3, alpha / most)
        if theorem.lost(alpha) >= 1:
            raise Outside(2, theorem.lost(alpha))
        descent = theorem.descent(alpha)
        return Estimate(steps, descent.gap * self._sizes[0] + descent.distance * self._sizes[1], descent.floor)

    def _by_weights(self, alpha: float, eta: float, loop: Any, room: float, z: Values) -> tuple[float, float]:
        """Return start and floor with the least weight on the distance, and a free one on |hbar - grad F|^2."""
        c, on_error = self._c, alpha * math.exp(z["lag"]) / 2
        split = math.exp(z["bias"]) if "bias" in z else 0.0
        on_lag, on_bias = on_error * (1 + split), on_error * (1 + 1 / split) if split else 0.0
        bend = c.L_y**2 + c.L_yx / (2 * eta)
        growth = alpha**2 * (eta * c.L_yx * c.Ch / 2 + bend * c.S2)
        if growth >= room:
            raise Outside(4, growth / room)
        young = 1 / (1 / (room - growth) + math.exp(-z["drift"]) * (1 / room + 1 / (alpha * c.L_f * c.L_y)))
        from_upper = on_lag * c.L_f**2 + c.L_F / 2 * alpha**2 * c.S2
        weight = from_upper / (room - growth - young)
        on_D, on_noise = from_upper + weight * (1 + young + growth), alpha**2 * (c.L_F / 2 + weight * bend)
        if on_error <= (on_H := on_noise + weight * (alpha * c.L_y) ** 2 / young):
            raise Outside(3, on_H / on_error)
        gained = (on_error * (alpha - on_H) - alpha**2 / 4) / (on_error - on_H)
        on_G = gained - on_bias * c.m1 / 2 - on_noise * c.S1 - on_D * loop.W * c.w2
        if on_G <= 0:
            raise Outside(2, 1 - on_G / alpha)
        floor = on_bias * c.b**2 + on_noise * c.S0 + on_D * loop.W * c.sigma2
        return (self._sizes[0] + weight * self._sizes[1]) / on_G, floor / on_G
