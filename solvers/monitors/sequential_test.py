"""Gathers evidence against "the mean of this nonnegative ratio is at most 1", whatever the ratio's tails.

Staking a share w of one's wealth on a ratio r multiplies it by 1 + w (r - 1), whose mean is then at most 1. By Ville's
inequality, the chance that the wealth ever reaches 1/p is at most p.
"""

import math
from collections.abc import Collection

import numpy as np

from ratecert.solvers.arrays.floats import Floats

STAKES = np.array([1, 0.9, *2.0 ** -np.arange(1, 11)])[:, None]


class Bet:
    """A bet splits a unit of wealth evenly over the stakes, and over the `rounds` at which it may join the game.

    If `chained`, each round's ratios have that mean given all earlier rounds, and winnings are staked again.
    Otherwise they need only be independent of one another, and each round's winnings are set aside.
    """

    def __init__(self, rounds: int, *, chained: bool) -> None:
        self._share, self._chained = -math.log(rounds * len(STAKES)), chained
        self._logs, self._greatest = np.full(len(STAKES), -np.inf), 0.0

    def play(self, ratios: Floats) -> None:
        with np.errstate(divide="ignore"):
            gains = np.log1p(STAKES * (np.clip(ratios, 0, 1e300) - 1)).sum(axis=1)
        kept = self._logs + gains if self._chained else self._logs
        self._logs = np.logaddexp(kept, self._share + gains)
        self._greatest = max(self._greatest, float(np.logaddexp.reduce(self._logs)))

    @property
    def chance(self) -> float:
        """Return the p-value. If the claim is true, it falls to p or below with a probability of at most p."""
        return math.exp(-self._greatest)


def shared_chance(bets: Collection[Bet]) -> float:
    """Give several bets equal shares of one false-alarm probability."""
    return min(1.0, len(bets) * min(bet.chance for bet in bets))
