"""Fits a short product of powers to positive values, as closely as a constant factor allows."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, milp

MAX_POWER = 8
# One more factor must narrow the logarithm of the ratios by this much.
PRICE = 0.08


def powers_for(
    logs: Sequence[Sequence[float]],
    targets: Sequence[float],
    prices: Sequence[float],
    orders: Sequence[float] = (),
    order: float | None = None,
) -> tuple[list[int], float] | None:
    """Return whole powers of the features, and the spread of target/product. All are given by their logarithms.

    With an `order`, the powers times the `orders` add up to that.
    """
    features, count = np.array(logs).reshape(len(targets), len(prices)), len(prices)
    ones, zeros = np.ones((len(targets), 1)), np.zeros((len(targets), 1))
    constraints = [
        LinearConstraint(np.hstack([features, -features, ones, zeros]), -np.inf, targets),
        LinearConstraint(np.hstack([features, -features, zeros, ones]), targets, np.inf),
    ]
    if order is not None:
        constraints.append(LinearConstraint(np.r_[orders, np.negative(orders), 0, 0], order, order))
    found = milp(
        np.r_[PRICE * np.tile(prices, 2), -1, 1],
        constraints=constraints,
        integrality=np.r_[np.ones(2 * count), 0, 0],
        bounds=Bounds(
            np.r_[np.zeros(2 * count), -np.inf, -np.inf], np.r_[np.full(2 * count, MAX_POWER), np.inf, np.inf]
        ),
        options={"node_limit": 20_000},
    )
    if found.x is None:
        return None
    return [round(x) for x in found.x[:count] - found.x[count : 2 * count]], float(found.x[-1] - found.x[-2])
