"""Finds the least ratio of two linear functions over the cone at one gap, by a barrier method from the centre."""

import numpy as np

from ratecert.solvers.arrays.floats import Floats
from ratecert.verify.sdp.centres import NEWTON_STEPS, Centre, solve_with_root
from ratecert.verify.sdp.refine import Local

GROWTH = 30


def least_ratio(local: Local, start: Centre, top: Floats, bottom: Floats, tolerance: float) -> Floats:
    """Minimise t log(top/bottom) + the centres' own barrier, for a growing t. Both rows are positive at the start."""
    cone, y, data = local.cone, start.y, local.data + start.shift * local.slope
    if not top.any():  # Noise costs nothing where every call is a prox.
        return y
    order, trace = cone.identity.sum(), local.trace(start.shift)
    for t in np.geomspace(order, order / tolerance, 1 + int(np.ceil(-np.log(tolerance) / np.log(GROWTH)))):
        for _ in range(NEWTON_STEPS):
            white, gain = cone.whiten(cone.whitening(data @ y), data), bottom / (bottom @ y)
            # The logarithms of the two costs lie below their tangents.
            cost = trace * (order / (trace @ y)) + top * (t / (top @ y))
            root = np.linalg.qr(np.vstack([white * cone.isometry[:, None], np.sqrt(t) * gain]), mode="r")
            descent = cone.identity @ white + t * gain - cost
            step = solve_with_root(np.asarray(root), descent)
            if not descent @ step > 0.1:
                break
            change = np.append(cone.eigenvalues(white @ step), gain @ step)
            lengths = min(4, 0.95 / max(-change.min(), 1e-9)) * 0.8 ** np.arange(40)
            logs = np.log1p(np.outer(lengths, change))
            better = y + lengths[(logs.sum(axis=1) + (t - 1) * logs[:, -1] - lengths * (cost @ step)).argmax()] * step
            if not (cone.contains(data @ better) and top @ better > 0):
                return y
            y = better
    return y
