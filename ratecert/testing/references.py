"""Compares an optimiser, step by step, with a reference of the user's. Neither needs to be linear.

Both get the same gradient in each step, nearly whatever their points are, so that rounding cannot drive them apart.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import Any

import numpy as np

from ratecert.solvers.arrays.batches import Batch
from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.execution.adapters.functions import Copies, Optimiser
from ratecert.solvers.execution.adapters.handles import VALUE, Setup
from ratecert.solvers.problems.components.scattered import COMPONENTS
from ratecert.solvers.problems.fitted import DIMENSION
from ratecert.solvers.problems.sums import SumProblem
from ratecert.testing.obedience import Finding, Power
from ratecert.testing.recurrences.lockstep import FINEST, OF_MOVE, SINGLE, Mismatch
from ratecert.testing.recurrences.sizes import Compared

# Gradients have these sizes, since an adaptive method's epsilon shows only beside small ones.
SIZES, MOVES, FEWER_MOVES = (1.0, 1e-4, 1e-8, 1e6), 1000, 50
# A point may be off by so many roundings for each step that momentum remembers.
OF_POINT, REMEMBERED = 4, 100
# In these steps the gradients are smaller, which tells a running mean from a running maximum.
LULL, FAR = range(100, 600), 1e4
# A case has a start, the answers to the calls, and a number of moves.
Case = tuple[Floats, Callable[[int, Floats, Floats, bool], Any], int]


@dataclass
class _Pair:
    optimisers: Sequence[Optimiser]
    seed: int
    precision: float | None
    # Coefficients may be as coarse as this, whatever type the points have.
    coarse: float = 0.0

    def _rows(self, start: Floats, answer: Callable[[int, Floats, Floats, bool], Any]) -> Iterator[list[Floats]]:
        """Yield both points. `answer(k, the point asked about, the reference's point, is_value)` answers each call."""
        k, last = 0, start

        def source(oracle: str, term: int, points: Sequence[Floats], *_: object) -> Any:
            return answer(k, points[0], last, oracle == VALUE)

        setup = Setup(lambda *_: source, {"x": len(start)}, 1, int(COMPONENTS), self.seed)
        copies = [Copies(each, setup, 1) for each in self.optimisers]
        while True:
            points = [step(k, {"x": Batch(start)})["x"].array for step in copies]
            k, last = k + 1, points[1]
            yield points

    def compared(self, start: Floats, answer: Any, moves: int) -> tuple[Mismatch | None, Power]:
        last, size, stride, signals = [start, start], np.abs(start), 0.0, [0.0, 0.0]
        for k, points in enumerate(islice(self._rows(start, answer), moves)):
            theirs, ours = (new - old for new, old in zip(points, last, strict=True))
            if not np.abs(points[1]).max() < 1e30:
                break
            epsilon = self.precision or min(max(*(each.epsilon for each in self.optimisers), FINEST), SINGLE)
            last, size = points, np.maximum(size, np.abs(points[1]))
            stride = max(float(np.abs(ours).max()), stride * (1 - 1 / REMEMBERED))
            of_point = epsilon * OF_POINT * min(k + 1, REMEMBERED) * size
            allowed = np.maximum(of_point + max(epsilon, self.coarse) * OF_MOVE * stride, 1e-300)
            misses = np.nan_to_num(np.abs(theirs - ours) / allowed, nan=np.inf)
            if misses.flat[at := misses.argmax()] > 1:
                # Coordinates with more rounding in them would blur the account of the move.
                off, clear = np.abs(theirs - ours).flat[at], allowed <= 2 * allowed.flat[at]
                return Mismatch(k, "x", off, allowed.flat[at], theirs[clear], ours[clear]), Power()
            signal = float((np.abs(ours) / allowed).max())
            signals = [max(signals[0], signal), max(signals[1], signal if 4 * k >= 3 * (moves - 1) else 0)]
        return None, Power.of(*signals, steps=moves)


def _made_up(size: float, dimension: int, seed: int) -> Callable[[int, Floats, Floats, bool], Any]:
    def answer(k: int, x: Floats, _: Floats, is_value: bool) -> Any:
        if is_value:
            return np.array([size / (k + 1)])
        drawn = np.random.default_rng([seed, k]).standard_normal((dimension, 1)) + np.cos(np.arange(dimension))[:, None]
        # A little of the point shows where the gradient is taken.
        return size * drawn / (10 if k in LULL else 1) + min(size, 1 / size) * np.tanh(x) / 10

    return answer


def _in_doubles(pair: _Pair, start: Floats, seed: int, moves: int | None) -> Iterator[tuple[str, _Pair, Case]]:
    """A library's optimiser is compared again on doubles, and from far away, where a slight weight decay shows."""
    if any(finer := [each.in_doubles() for each in pair.optimisers]):
        pair = _Pair([new or old for new, old in zip(finer, pair.optimisers, strict=True)], seed, None, SINGLE)
        answer = _made_up(1.0, len(start), seed)
        yield "doubles", pair, (start, answer, moves or MOVES)
        yield "doubles, from far away", pair, (FAR * start, answer, min(moves or MOVES, FEWER_MOVES))


def with_reference(
    function: Callable[..., Any],
    reference: Callable[..., Any],
    problem: SumProblem | None,
    moves: int | None,
    seed: int,
    precision: float | None,
) -> Compared:
    """On a user's problem, both get its gradient at the reference's point."""
    both = [Optimiser(each, {"x": "x"}, lambda k: {"k": k}, may_count=True) for each in (function, reference)]
    pair = _Pair(both, seed, precision)
    size = DIMENSION if problem is None else len(problem.solution)
    # At 0 a short step keeps its digits, and away from 0 a weight decay shows.
    start = np.resize([0.0, 1.5, -0.75], (size, 1))
    cases = {
        f"gradients of the size {each:g}": (start, _made_up(each, size, seed), moves or (FEWER_MOVES if n else MOVES))
        for n, each in enumerate(SIZES)
    }
    if problem is not None:

        def answer(k: int, x: Floats, at: Floats, is_value: bool) -> Any:
            return problem.value(0, at) if is_value else problem.answer("grad", 0, [at], None)

        cases["the problem"] = problem.start(np.random.default_rng(seed), 0)[0][:, None], answer, moves or FEWER_MOVES
    trials, powers = ((name, pair, case) for name, case in cases.items()), []
    for name, each, case in chain(trials, _in_doubles(pair, start, seed, moves)):
        found, power = each.compared(*case)
        if found:
            return Compared([found.finding(name, None, "the reference")])
        powers.append(power)
    places = f"gradients of the sizes {min(SIZES):g} to {max(SIZES):g}{'' if problem is None else ' and the problem'}"
    late = min(power.late for power in powers if power.steps == powers[0].steps)
    return Compared([Finding(check="recurrence", problem=places)], replace(powers[0], late=late))
