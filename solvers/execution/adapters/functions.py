"""Runs anyone's optimiser on plain vectors, with one copy of it for each run of an ensemble."""

import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ratecert.certificates.axioms.oracles import ORACLES
from ratecert.certificates.core.errors import InputError, suggestion
from ratecert.certificates.methods.base import COUNTERS, Method
from ratecert.certificates.methods.handles import APPLY, Signature, by_attribute, term_groups
from ratecert.certificates.methods.recurrence import State, iterates
from ratecert.certificates.methods.tracing import as_state
from ratecert.solvers.arrays.backends import Array
from ratecert.solvers.arrays.batches import Batch
from ratecert.solvers.arrays.draws import Draws
from ratecert.solvers.arrays.floats import Floats, Indices

# A source takes the oracle, the term, the points as columns, a prox's step, and some rows, ALL, or None for any.
Source = Callable[[str, int, Sequence[Array], float | None, Indices | str | None], Array]
ALL = "all"


def _vector(what: str, value: Any, size: int) -> Floats:
    try:
        array = np.array(value.detach().numpy() if hasattr(value, "detach") else value)
        vector = array.astype(np.float64)
    except (TypeError, ValueError):
        raise InputError(f"{what} must be a vector of numbers, not {type(value).__name__}") from None
    if value is None or (vector.shape != (size,) and not size == vector.size == 1):
        found = "None" if value is None else f"the shape {vector.shape}"
        raise InputError(f"{what} must have the shape ({size},), not {found}")
    return array.reshape(size) if array.dtype.kind == "f" else vector.reshape(size)


@dataclass(frozen=True)
class Setup:
    """A setup is what the runs of one ensemble are given. `source(run, draws)` answers that run's calls."""

    source: Callable[[int, Draws], Source]
    sizes: Mapping[str, int]
    terms: int
    n: int
    seed: int
    is_map: bool = False


class Handle:
    """A handle is a term, or a sum of terms, as an optimiser sees it. It notes the rows drawn and the rows used."""

    def __init__(self, setup: Setup, source: Source, draws: Draws, terms: Sequence[int]) -> None:
        self.n, self._setup, self._source, self._draws, self._terms = setup.n, setup, source, draws, terms
        self.drawn: list[int] = []
        self.used: list[int] = []

    def sample(self, size: int | None = None) -> Any:
        """Draw one index below n, or an array of `size` of them, uniformly with replacement."""
        indices = self._draws.indices(1 if size is None else size, self.n)[:, 0]
        self.drawn += indices.tolist()
        return int(indices[0]) if size is None else indices

    def _ask(self, oracle: str, points: Sequence[Any], step: float | None, rows: Indices | str | None) -> Floats:
        if len(points) != len(self._setup.sizes):
            raise InputError(f"{oracle} takes {' and '.join(self._setup.sizes)}, and then perhaps some rows")
        columns = [
            _vector(f"the {space} that is given to {oracle}", point, size).astype(np.float64)[:, None]
            for point, (space, size) in zip(points, self._setup.sizes.items(), strict=True)
        ]
        return np.array(sum(self._source(oracle, term, columns, step, rows) for term in self._terms))[:, 0]

    def _gradient(self, oracle: str, *arguments: Any, rows: Any = None) -> Floats:
        if len(arguments) == len(self._setup.sizes) + 1:
            arguments, rows = arguments[:-1], arguments[-1]
        if rows is not None:
            rows = np.asarray(rows).reshape(-1, 1)
            if not rows.size or rows.dtype.kind not in "iu" or rows.min() < 0 or rows.max() >= self.n:
                raise InputError(
                    f"the rows that are given to {oracle} must be one whole number or more, below {self.n}"
                )
            self.used += rows[:, 0].tolist()
        return self._ask(oracle, arguments, None, rows)

    def _point(self, oracle: Signature, x: Any, step: float | None = None) -> Floats:
        if oracle.takes_step == (step is None):
            raise TypeError(f"{oracle.name} takes a point{' and a step' if oracle.takes_step else ' alone'}")
        return self._ask(oracle.name, [x], None if step is None else float(step), None)

    def __getattr__(self, name: str) -> Callable[..., Floats]:
        known = by_attribute(oracle.signature for oracle in ORACLES.values())
        landing = [each for each, oracle in known.items() if ORACLES[oracle.name].lands]
        players = len(self._setup.sizes)
        gradients = [each for each, oracle in known.items() if each not in landing and len(oracle.arguments) == players]
        function: Callable[..., Floats]
        if name in landing:
            function = partial(self._point, known[name])
        elif name in gradients:
            function = partial(self._gradient, name)
        elif name.removeprefix("full_") in gradients:
            function = partial(self._full_gradient, name.removeprefix("full_"))
        else:
            offered = [*gradients, *(f"full_{oracle}" for oracle in gradients), "sample", "n", *landing]
            raise AttributeError(f"the problem has no {name!r}{suggestion(name, offered)}")
        # An optimiser looks the oracle up in every step.
        vars(self)[name] = function
        return function

    def _full_gradient(self, oracle: str, *points: Any) -> Floats:
        return self._ask(oracle, points, None, ALL)

    def __call__(self, x: Any) -> Floats:
        """Return an operator's value, or a function's gradient."""
        value = self._gradient(APPLY, x)
        return np.asarray(x) - value if self._setup.is_map else value


class Optimiser:
    """An optimiser returns the next state, or is called once to give a generator or a function of no arguments.

    It takes and gives either all of the certificate's variables, or only the iterate of each player.
    `numbers(k)` gives the values of the arguments that it may ask for by name.
    """

    def __init__(
        self, function: Callable[..., Any], spaces: Mapping[str, str], numbers: Callable[[int], Mapping[str, Any]]
    ) -> None:
        self.name = getattr(getattr(function, "func", function), "__name__", type(function).__name__)
        self._function, self.spaces, self._numbers = function, spaces, numbers
        try:
            signature = inspect.signature(function)
        except ValueError:
            raise InputError(f"{self.name} has no signature: wrap it in a function such as step(f, x)") from None
        parameters = {n: p for n, p in signature.parameters.items() if p.kind != p.VAR_KEYWORD}
        method = Method.of(self.name, function, signature=signature.replace(parameters=list(parameters.values())))
        self._asked = [n for n in method.numbers if n in COUNTERS or parameters[n].default is inspect.Parameter.empty]
        for name in set(self._asked) - set(numbers(0)):
            raise InputError(f"{self.name} needs {name}, which the certificate lacks{suggestion(name, numbers(0))}")
        self._terms, self._iterates = len(method.terms), [iterates(spaces)[space] for space in sorted(iterates(spaces))]
        self.takes = list(method.state) if set(method.state) == set(spaces) else self._iterates
        if len(self.takes) != len(method.state):
            raise InputError(
                f"{self.name} takes the vectors {', '.join(method.state)}, and the certificate has "
                f"{', '.join(spaces)}: use those names, or write a generator that keeps its state and yields x"
            )
        # This is the precision of the coarsest vector that the optimiser has returned.
        self.epsilon = 0.0

    def _read(self, returned: Any, sizes: Mapping[str, int]) -> dict[str, Floats]:
        several = isinstance(returned, tuple) or len(self.takes) > 1
        parts = as_state(returned) if several else (returned,)
        names = next((names for names in (self.takes, list(self.spaces)) if len(names) == len(parts)), None)
        if names is None:
            raise InputError(f"{self.name} must give the new {', '.join(self.takes)}, not {len(parts)} values")
        vectors = {
            n: _vector(f"the {n} that {self.name} gives", x, sizes[self.spaces[n]])
            for n, x in zip(names, parts, strict=True)
        }
        self.epsilon = max(self.epsilon, *(float(np.finfo(x.dtype).eps) for x in vectors.values()))
        return {name: vectors[name].astype(np.float64) for name in self.spaces if name in vectors}

    def steps(
        self, handles: Sequence[Handle], state: Mapping[str, Floats], sizes: Mapping[str, int]
    ) -> Iterator[dict[str, Floats]]:
        """Yield the states of one run, step by step."""
        for k in range(10**12):
            numbers = self._numbers(k)
            returned = self._function(
                *handles, *(state[name].copy() for name in self.takes), **{n: numbers[n] for n in self._asked}
            )
            if k == 0 and (isinstance(returned, Iterator) or callable(returned)):
                stream = returned if isinstance(returned, Iterator) else (returned() for _ in range(10**12))
                yield from (self._read(each, sizes) for each in stream)
                raise InputError(f"{self.name} stopped too soon: let it yield for ever, or ask for fewer iterations")
            yield (state := self._read(returned, sizes))

    def handles(self, setup: Setup, run: int) -> list[Handle]:
        """Return a handle for each term that the optimiser takes. The last is the sum of the terms that are left."""
        if self._terms > setup.terms:
            raise InputError(f"{self.name} takes {self._terms} terms, and the certificate's class has {setup.terms}")
        draws = Draws(setup.seed, range(run, run + 1))
        groups = term_groups(self._terms, setup.terms)
        source = setup.source(run, draws)
        return [Handle(setup, source, draws, group) for group in groups]


class Copies:
    """Copies of an optimiser step an ensemble. At k = 0 each starts from the given state, and later from its own."""

    def __init__(self, optimiser: Optimiser, setup: Setup, runs: int) -> None:
        self._optimiser, self._sizes = optimiser, setup.sizes
        self.handles = [optimiser.handles(setup, run) for run in range(runs)]
        self._runs: list[Iterator[dict[str, Floats]]] = []

    def __call__(self, k: int, state: Mapping[str, Batch]) -> State:
        if k == 0:
            self._runs = [
                self._optimiser.steps(handles, {name: x.array[:, run] for name, x in state.items()}, self._sizes)
                for run, handles in enumerate(self.handles)
            ]
        for first, *_ in self.handles:
            first.drawn, first.used = [], []
        found = [next(run) for run in self._runs]
        return {
            name: Batch(np.column_stack([each[name] for each in found]), self._optimiser.spaces[name])
            for name in found[0]
        }
