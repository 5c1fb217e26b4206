"""Records how an optimiser responds to made-up gradients, and requires that it does so linearly.

Each coordinate has a start and gradients of its own, so one run of the optimiser makes many experiments.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.arrays.libraries import cause
from ratecert.solvers.execution.adapters.wrapped import Wrapped

STEPS, FEW_STEPS, SHAPE = 2000, 24, (4, 8)
# Scaling by a power of two changes no digit, and these stay within float32.
SCALE, FAR, LARGEST = 2.0**60, 1e6, 1e200
PRECISIONS, ROUNDINGS = (2.0**-52, 2.0**-23), 32


class Unidentified(Exception):
    """The optimiser is no recurrence that can be certified, for the reason given."""

    name = ""


@dataclass(frozen=True)
class Response:
    """Row k + 1 of the `points` came after row k of the `gradients`, in arithmetic of the precision `epsilon`."""

    points: Floats
    gradients: Floats
    epsilon: float
    is_scheduled: bool

    @property
    def sizes(self) -> Floats:
        """Return the largest that each coordinate has been, up to the end of each step."""
        return np.asarray(np.maximum.accumulate(np.abs(self.points))[1:])


class _Feeder:
    def __init__(self, gradients: Floats, loss: Callable[[int], float]) -> None:
        self._gradients, self._loss, self.k, self.calls = gradients, loss, 0, 0

    def grad(self, x: Floats) -> Floats:
        self.calls += 1
        return np.array(self._gradients[self.k].reshape(np.shape(x)))

    def value(self, x: Floats) -> float:
        return self._loss(self.k)


def _points(wrapped: Wrapped, inputs: Floats, *, shape: tuple[int, ...] = (-1,), plateau: bool = False) -> Floats:
    """Run from the first row of the inputs, on the others as gradients, and stop before any overflow."""
    f, points = _Feeder(inputs[1:], lambda k: 1.0 if plateau else 1 / (k + 1)), [inputs[0]]
    stepping = wrapped.begin(inputs[0].reshape(shape))
    for k in range(len(inputs) - 1):
        f.k = k
        try:
            point = np.asarray(stepping.step(f), float).ravel()
        except Exception as error:
            # Some schedules refuse to go past their end.
            if k >= FEW_STEPS:
                break
            raise Unidentified(
                f"is not known to be linear, since it failed on given gradients ({cause(error)})"
            ) from None
        if f.calls > k + 1:
            raise Unidentified("asks for gradients at several points in a step, so it is not known to be linear")
        if not np.abs(point).max() < LARGEST:
            break
        points.append(point)
    return np.array(points)


def _parting(ours: Floats, theirs: Floats, sizes: Floats, epsilon: float) -> int | None:
    """Return the first step, counted from 1, after which two runs differ by more than rounding."""
    count = min(len(ours), len(theirs), len(sizes))
    allowed = ROUNDINGS * epsilon * np.arange(count)[:, None] * np.maximum.accumulate(sizes[:count])
    return next(iter(np.flatnonzero((np.abs(ours[:count] - theirs[:count]) > allowed).any(axis=1)).tolist()), None)


def _require_homogeneous(wrapped: Wrapped, inputs: Floats, points: Floats, scale: float) -> None:
    scaled = _points(wrapped, scale * inputs, plateau=True) / scale
    if min(len(points), len(scaled)) <= FEW_STEPS // 2:
        raise Unidentified("is not known to be linear, since it gives NaN or overflows at once")
    if k := _parting(points, scaled, np.abs(points), PRECISIONS[-1]):
        raise Unidentified(
            f"is not linear: step {k} does not grow in proportion to the gradients and the parameters, as happens "
            "with adaptive steps, clipping, and steps that depend on the loss"
        )


def response_of(wrapped: Wrapped) -> Response:
    wrapped, random = wrapped.in_precision("float64"), np.random.default_rng(0)
    inputs, others = random.standard_normal((2, STEPS + 1, SHAPE[0] * SHAPE[1]))
    # Near 0, rounding cannot hide a short step, and far away it cannot hide a weight decay.
    inputs[0] *= np.where(np.arange(inputs.shape[1]) < SHAPE[1], FAR, 0)
    few, others = inputs[: FEW_STEPS + 1], others[: FEW_STEPS + 1]
    with np.errstate(all="ignore"):
        first = _points(wrapped, few)
        if _parting(first, _points(wrapped, few), np.abs(first), PRECISIONS[-1]):
            raise Unidentified("is no linear recurrence, since it takes other steps each time on the same gradients")
        for scale in SCALE, 1 / SCALE:
            _require_homogeneous(wrapped, few, first, scale)
        # The parts of a sum are taken near 0 too.
        others[0] *= np.abs(few[0]) / FAR
        second, both = _points(wrapped, others), _points(wrapped, few - others)
        first, second, both = (each[: min(map(len, (first, second, both)))] for each in (first, second, both))
        sizes = np.abs(first) + np.abs(second)
        epsilon = next((each for each in PRECISIONS if not _parting(first - second, both, sizes, each)), None)
        if epsilon is None:
            raise Unidentified("is not linear: its response to a sum of gradients is not the sum of its responses")
        if _parting(first, _points(wrapped, few, shape=SHAPE), np.abs(first), epsilon):
            raise Unidentified("treats a matrix differently from a vector, so it is not one linear recurrence")
        points = _points(wrapped, inputs)
        _require_homogeneous(wrapped, inputs, points, SCALE)
    return Response(points, inputs[1 : len(points)], epsilon, wrapped.begin(inputs[0]).is_scheduled)
