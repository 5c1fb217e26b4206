"""Takes steps on a finite sum with the very function that was traced, with indices and coins for each run."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import ceil
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ratecert.certificates.core.errors import InputError
from ratecert.certificates.methods.base import Method
from ratecert.certificates.methods.draws import COINS, INDICES, chances, indices, kept, needed, parted
from ratecert.certificates.methods.handles import Answer, Handle, Terms
from ratecert.certificates.methods.recurrence import MOVES, TABLE, Call, Recurrence, State
from ratecert.certificates.methods.sampling import Mean, Zero
from ratecert.certificates.methods.tracing import as_state
from ratecert.certificates.settings.setting import Setting
from ratecert.solvers.arrays.backends import Array, Backend
from ratecert.solvers.arrays.batches import Batch, as_plain
from ratecert.solvers.arrays.draws import Draws
from ratecert.solvers.arrays.floats import Indices
from ratecert.solvers.arrays.tables import DrawnIndex, Table, settled
from ratecert.solvers.problems.sampling import Sampling

Mask = NDArray[np.bool_]


class _Coin:
    def __init__(self, backend: Backend, heads: Mask | None) -> None:
        self._backend, self._heads = backend, heads

    def pick(self, heads: Any, tails: Any) -> Any:
        assert self._heads is not None
        if not (count := np.count_nonzero(self._heads)) or count == len(self._heads):
            return (heads if count else tails).copy()
        mask = self._backend.to_device(self._heads)
        if isinstance(heads, Table):
            return heads.where(mask, tails)
        return Batch(self._backend.xp.where(mask, heads.array, tails.array))


class _RunningMean(Mean):
    """This handle gives out what was drawn for the step, under the names that the trace gave."""

    def __init__(self, members: Terms, answer: Answer, backend: Backend) -> None:
        super().__init__(members, answer)
        self._backend = backend

    def begin(self, places: Mapping[str, Array], heads: Mapping[str, Mask]) -> None:
        self._places, self._heads, self._indices, self._coins = places, heads, list(INDICES), list(COINS)

    def sample(self) -> DrawnIndex:
        name = super().sample().name
        return DrawnIndex(name, self._places.get(name))

    def coin(self, probability: object) -> Any:
        return _Coin(self._backend, self._heads.get(self._coins.pop(0)))

    def __getattr__(self, name: str) -> Callable[..., Any]:
        vars(self)[name] = ask = super().__getattr__(name)
        return ask


@dataclass
class _Asking:
    """This is a call to the mean or a component. For each outcome of the coins, the step may need it or move its point.

    The last `answer` is out of date in the `stale` runs.
    """

    oracle: str
    index: str
    is_needed: Mask
    is_moved: Mask
    stale: Mask
    answer: Array = None


def _askings(step: Recurrence, runs: int) -> list[tuple[Call, _Asking]]:
    """Pair each call to the first term with its record, which equal calls share. An outcome has a bit for each coin."""
    coins = list(chances(step))
    sides = [{coin: bool(number >> bit & 1) for bit, coin in enumerate(coins)} for number in range(2 ** len(coins))]
    wanted = [{(call.oracle, call.points, call.step) for call in needed(step, outcome)} for outcome in sides]
    staying, found, listed = [kept(step, outcome) for outcome in sides], dict[object, _Asking](), []
    for call in (call for call in step.calls if not (call.term or call.oracle.startswith(MOVES))):
        key, read = (call.oracle, call.points, call.step), {name for at in call.points for name in at.coefficients}
        is_needed, is_moved = np.array([key in calls for calls in wanted]), np.array([not read <= s for s in staying])
        listed.append(
            (call, found.setdefault(key, _Asking(*parted(call.oracle), is_needed, is_moved, np.ones(runs, bool))))
        )
    return listed


class DrawnSteps:
    """Each step draws its indices and then its coins, before the function is called.

    A gradient of the mean is found only in the runs whose step uses it, and is kept until its point moves.
    """

    def __init__(self, method: Method, setting: Setting, sampling: Sampling, draws: Draws, runs: int) -> None:
        members, step = setting.function_class, setting.recurrence
        self._method, self._problem, self._components = method, sampling.problem, sampling.components
        self._backend, self._draws, self._columns = sampling.problem.backend, draws, np.arange(runs)
        self._spaces, self._indices, self._askings = step.spaces, indices(step), _askings(step, runs)
        self._tables = [name for name, space in step.spaces.items() if space == TABLE]
        self._chances = {coin: float(chance) for coin, chance in chances(step).items()}
        self._numbers = method.arguments({name: as_plain(x) for name, x in setting.parameters.items()}, 0, None)
        self._mean, count = _RunningMean(members, self._answer, self._backend), len(members.term_names)
        self._others = [
            Handle(members, [term], self._answer) if term < count else Zero() for term in range(1, len(method.terms))
        ]
        distinct = list({id(asking): asking for _, asking in self._askings}.values())
        self._of_mean = [asking for asking in distinct if not asking.index]
        self._of_components = [asking for asking in distinct if asking.index]
        # These count the steps of all runs by their outcomes, and the gradients of the mean that were found.
        self._outcomes, self._full_gradients = np.zeros(2 ** len(self._chances), int), 0
        self._calls: Iterator[tuple[Call, _Asking]] = iter(())
        self._rows: dict[str, Indices] = {}
        self._outcome: Any = None

    @property
    def cost(self) -> int:
        """Return the component gradients that the steps so far have taken, as a mean over the runs."""
        single = sum(int(self._outcomes[asking.is_needed].sum()) for asking in self._of_components)
        return ceil((single + self._full_gradients * self._components.n) / len(self._columns))

    def _full_gradient(self, asking: _Asking, points: Sequence[Array]) -> Array:
        backend, runs = self._backend, len(self._columns)
        is_due = asking.stale & asking.is_needed[self._outcome]
        (due,) = is_due.nonzero()
        if asking.answer is None:
            asking.answer = backend.xp.zeros_like(points[-1] if asking.oracle == "grad_y" else points[0])
        if len(due) == runs:
            asking.answer = self._problem.answer(asking.oracle, 0, points, None)
        elif len(due):
            xp, columns, sources = backend.xp, backend.to_device(due), np.maximum(np.cumsum(is_due) - 1, 0)
            fresh = self._problem.answer(asking.oracle, 0, [xp.take(at, columns, axis=1) for at in points], None)
            spread = xp.take(fresh, backend.to_device(sources), axis=1)
            asking.answer = xp.where(backend.to_device(is_due), spread, asking.answer)
        asking.stale[due], self._full_gradients = False, self._full_gradients + len(due)
        return asking.answer

    def _answer(self, oracle: str, term: int, points: tuple[Batch, ...], step: Any) -> Batch:
        arrays = [point.array for point in points]
        if term:
            return Batch(self._problem.answer(oracle, term, arrays, None if step is None else float(step)))
        call, asking = next(self._calls, (None, None))
        if call is None or asking is None or call.oracle != oracle:
            raise InputError(f"{self._method.name} does not make the same calls in each step")
        if not asking.index:
            return Batch(self._full_gradient(asking, arrays))
        if asking.answer is None:
            rows = self._rows[asking.index]
            asking.answer = (
                self._components.gradient(asking.oracle, arrays, rows)
                if step is None
                else self._components.prox(arrays[0], float(step), rows)
            )
        return Batch(asking.answer)

    def _draw(self) -> None:
        count, runs = len(self._indices), len(self._columns)
        uniforms = self._draws.uniforms(count + len(self._chances))
        uniforms = uniforms if isinstance(uniforms, np.ndarray) else self._backend.to_host(uniforms)
        rows = (uniforms[:count] * self._components.n).astype(np.int64)
        self._rows = {index: rows[at : at + 1] for at, index in enumerate(self._indices)}
        heads = {coin: uniforms[at] < chance for at, (coin, chance) in enumerate(self._chances.items(), count)}
        self._outcome = sum((side * 2**bit for bit, side in enumerate(heads.values())), np.zeros(runs, int))
        self._outcomes += np.bincount(self._outcome, minlength=len(self._outcomes))
        stored = self._rows.items() if self._tables else ()
        self._mean.begin({i: self._backend.to_device(row[0] * runs + self._columns) for i, row in stored}, heads)

    def __call__(self, _: int, state: Mapping[str, Any]) -> State:
        """Take a step. It writes into the stored rows of the state's tables, so the old state is spent."""
        self._draw()
        self._calls, method = iter(self._askings), self._method
        variables = (state[name].copy() for name in method.state)
        returned = as_state(method.step(self._mean, *self._others, *variables, **self._numbers))
        for asking in self._of_mean:
            asking.stale |= asking.is_moved[self._outcome]
        for asking in self._of_components:
            asking.answer = None
        new = dict(zip(method.state, returned, strict=True))
        tables = settled({name: new[name] for name in self._tables})
        return {name: tables.get(name) or Batch(new[name].array, space) for name, space in self._spaces.items()}
