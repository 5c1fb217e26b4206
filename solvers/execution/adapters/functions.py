"""Runs anyone's optimiser on plain vectors, with one copy of it for each run of an ensemble."""

import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, Protocol

import numpy as np

from ratecert.certificates.core.errors import InputError, suggestion
from ratecert.certificates.methods.base import COUNTERS, Method
from ratecert.certificates.methods.recurrence import TABLE, State, iterates
from ratecert.certificates.methods.tracing import as_state
from ratecert.solvers.arrays.backends import EPSILON
from ratecert.solvers.arrays.batches import Batch
from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.execution.adapters.handles import Log, shaped
from ratecert.solvers.execution.adapters.resting import MAX_OWN, can_rest, flat, resting_shares
from ratecert.solvers.execution.adapters.wrapped import Wrapped


class Given(Protocol):
    """The runs of one ensemble are given vectors of these `sizes`, tables of `n` rows, and handles."""

    @property
    def sizes(self) -> Mapping[str, int]: ...

    @property
    def n(self) -> int: ...

    def handles(self, name: str, count: int, run: int, log: Log) -> list[Any]: ...


class _Table(np.ndarray[Any, Any]):
    """A table's mean is over its rows, as in a step that is traced."""

    def mean(self, axis: Any = 0, *others: Any, **options: Any) -> Any:
        return np.asarray(self).mean(axis, *others, **options)

    def __getitem__(self, index: Any) -> Any:
        return np.asarray(self)[index]


def signature_of(function: Callable[..., Any]) -> tuple[str, inspect.Signature]:
    name = getattr(getattr(function, "func", function), "__name__", type(function).__name__)
    name = function.name if isinstance(function, Wrapped) else name
    try:
        signature = inspect.signature(function)
    except ValueError:
        raise InputError(f"{name} has no signature: wrap it in a function such as step(f, x)") from None
    return name, signature.replace(parameters=[p for p in signature.parameters.values() if p.kind != p.VAR_KEYWORD])


class Optimiser:
    """An optimiser returns the next state, or is called once to give a generator or a function of no arguments.

    It takes and gives either all of the certificate's variables, or only the iterate of each player. A single
    player's iterate may be followed by vectors of its own, which start at rest. If it `may_count`, one that
    never rests starts at 0. `numbers(k)` gives the values of the arguments that it may ask for by name.
    """

    def __init__(
        self,
        function: Callable[..., Any],
        spaces: Mapping[str, str],
        numbers: Callable[[int], Mapping[str, Any]],
        *,
        may_count: bool = False,
    ) -> None:
        self.name, signature = signature_of(function)
        self._function, self.spaces, self._numbers, self._may_count = function, spaces, numbers, may_count
        parameters, method = signature.parameters, Method.of(self.name, function, signature=signature)
        self._asked = [n for n in method.numbers if n in COUNTERS or parameters[n].default is inspect.Parameter.empty]
        for name in set(self._asked) - set(numbers(0)):
            raise InputError(f"{self.name} needs {name}, which the certificate lacks{suggestion(name, numbers(0))}")
        self.terms, self._iterates = len(method.terms), [iterates(spaces)[space] for space in sorted(iterates(spaces))]
        self.takes = list(method.state) if set(method.state) == set(spaces) else self._iterates
        self._vectors, self._own = method.state, len(method.state) - len(self.takes)
        if self._own and not (set(spaces.values()) == {"x"} and 0 < self._own <= MAX_OWN):
            raise self._other_names()
        self._shares: tuple[int, ...] | None = None if self._own else ()
        # This is the precision of the coarsest vector that the optimiser has returned.
        self.epsilon = 0.0

    def _other_names(self) -> InputError:
        return InputError(
            f"{self.name} takes the vectors {', '.join(self._vectors)}, and the certificate has "
            f"{', '.join(self.spaces)}: use those names, or write a generator that keeps its state and yields x"
        )

    def _with_own(self, returned: Any, size: int) -> list[Floats]:
        if isinstance(returned, Iterator) or callable(returned):
            raise self._other_names()
        if len(parts := as_state(returned)) != len(self._vectors):
            raise InputError(f"{self.name} must give the new {', '.join(self._vectors)}, not {len(parts)} values")
        named = zip(self._vectors, parts, strict=True)
        return [shaped(f"the {name} that {self.name} gives", x, (size,)) for name, x in named]

    def _own_at_rest(self, x: Floats, n: int) -> list[Floats]:
        if self._shares is None:
            handles = flat(len(x), self.terms, n).handles(self.name, self.terms, 0, Log())
            numbers = {name: self._numbers(0)[name] for name in self._asked}

            def step(vectors: Sequence[Floats]) -> list[Floats]:
                return self._with_own(self._function(*handles, *vectors, **numbers), len(x))

            try:
                has_start = self._may_count or can_rest(step, self._own, len(x))
            except AttributeError as error:
                # A second player's step asks for oracles that one player lacks.
                raise self._other_names() from error
            if not has_start:
                raise self._other_names()
            self._shares = resting_shares(step, self._vectors[1:], len(x))
        return [share * x for share in self._shares]

    def in_doubles(self) -> "Optimiser | None":
        """Return the same optimiser on doubles, if it is a library's and was left to work in a coarser type."""
        if isinstance(self._function, Wrapped) and not self._function.precision and self.epsilon > EPSILON:
            return Optimiser(self._function.in_precision("float64"), self.spaces, self._numbers)
        return None

    def _read(self, returned: Any, shapes: Mapping[str, tuple[int, ...]]) -> dict[str, Floats]:
        several = isinstance(returned, tuple) or len(self.takes) > 1
        parts = as_state(returned) if several else (returned,)
        names = next((names for names in (self.takes, list(self.spaces)) if len(names) == len(parts)), None)
        if names is None:
            raise InputError(f"{self.name} must give the new {', '.join(self.takes)}, not {len(parts)} values")
        vectors = {
            n: shaped(f"the {n} that {self.name} gives", x, shapes[self.spaces[n]])
            for n, x in zip(names, parts, strict=True)
        }
        self.epsilon = max(self.epsilon, *(float(np.finfo(x.dtype).eps) for x in vectors.values()))
        return {name: vectors[name].astype(np.float64) for name in self.spaces if name in vectors}

    def steps(self, handles: Sequence[Any], state: Mapping[str, Floats], given: Given) -> Iterator[dict[str, Floats]]:
        """Yield the states of one run, step by step."""
        shapes = {TABLE: (given.n, given.sizes["x"]), **{space: (size,) for space, size in given.sizes.items()}}
        own = self._own_at_rest(state[self.takes[0]], given.n)
        for k in range(10**12):
            numbers = self._numbers(k) if self._asked else {}
            vectors = (state[n].copy().view(_Table) if self.spaces[n] == TABLE else state[n].copy() for n in self.takes)
            returned = self._function(*handles, *vectors, *own, **{n: numbers[n] for n in self._asked})
            if own:
                returned, *own = self._with_own(returned, given.sizes["x"])
            if k == 0 and (isinstance(returned, Iterator) or callable(returned)):
                stream = returned if isinstance(returned, Iterator) else (returned() for _ in range(10**12))
                yield from (self._read(each, shapes) for each in stream)
                raise InputError(f"{self.name} stopped too soon: let it yield for ever, or ask for fewer iterations")
            yield (state := self._read(returned, shapes))


class Copies:
    """Copies of an optimiser step an ensemble. At k = 0 each starts from the given state, and later from its own."""

    def __init__(self, optimiser: Optimiser, given: Given, runs: int) -> None:
        self._optimiser, self._given, self.logs = optimiser, given, [Log() for _ in range(runs)]
        self._handles = [given.handles(optimiser.name, optimiser.terms, run, log) for run, log in enumerate(self.logs)]
        self._runs: list[Iterator[dict[str, Floats]]] = []

    def __call__(self, k: int, state: Mapping[str, Batch]) -> State:
        if k == 0:
            self._runs = [
                self._optimiser.steps(handles, {name: x.array[..., run] for name, x in state.items()}, self._given)
                for run, handles in enumerate(self._handles)
            ]
        for log in self.logs:
            log.begin_move()
        found = [next(run) for run in self._runs]
        return {
            name: Batch(np.stack([each[name] for each in found], axis=-1), self._optimiser.spaces[name])
            for name in found[0]
        }
