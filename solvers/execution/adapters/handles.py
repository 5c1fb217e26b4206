"""Defines what an optimiser under test is handed for each term. It answers on plain vectors, and notes the draws."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ratecert.certificates.axioms.oracles import ORACLES
from ratecert.certificates.core.errors import InputError, suggestion
from ratecert.certificates.methods.handles import APPLY, Signature, by_attribute, term_groups
from ratecert.certificates.methods.recurrence import MAPS
from ratecert.solvers.arrays.backends import Array
from ratecert.solvers.arrays.draws import Draws
from ratecert.solvers.arrays.floats import Floats, Indices
from ratecert.solvers.arrays.libraries import as_array

# A source takes the oracle, the term, the points as columns, a prox's step, and some rows, ALL, or None for any.
Source = Callable[[str, int, Sequence[Array], float | None, Indices | str | None], Array]
ALL, VALUE = "all", "value"


def shaped(what: str, value: Any, shape: tuple[int, ...]) -> Floats:
    """Copy the value to an array, which keeps the type of its floats."""
    try:
        array = as_array(value)
        array = array if array.dtype.kind == "f" else array.astype(np.float64)
    except (TypeError, ValueError):
        raise InputError(f"{what} must be a vector of numbers, not {type(value).__name__}") from None
    if value is None or (array.shape != shape and not (shape == (1,) and array.size == 1)):
        found = "None" if value is None else f"the shape {array.shape}"
        raise InputError(f"{what} must have the shape {shape}, not {found}")
    return array.reshape(shape)


def column(what: str, value: Any, size: int) -> Floats:
    return shaped(what, value, (size,)).astype(np.float64, copy=False)[:, None]


class Use(NamedTuple):
    """A gradient was asked of these `rows`, at a point that the `place` tells from others."""

    place: bytes
    rows: list[int]


@dataclass
class Log:
    """A log has what one copy of an optimiser drew and used in its last move, and the terms that it has ever asked."""

    drawn: list[int] = field(default_factory=list)
    uses: list[Use] = field(default_factory=list)
    # Each toss has its probability, and says whether it fell heads.
    tosses: list[tuple[float, bool]] = field(default_factory=list)
    asked: set[int] = field(default_factory=set)

    @property
    def used(self) -> list[int]:
        return [row for use in self.uses for row in use.rows]

    def begin_move(self) -> None:
        self.drawn, self.uses, self.tosses = [], [], []


class Coin(NamedTuple):
    is_heads: bool

    def __bool__(self) -> bool:
        return self.is_heads

    def pick(self, heads: Any, tails: Any) -> Any:
        return heads if self.is_heads else tails


class _Zero:
    """The zero function stands for a term that the optimiser takes and a finite sum lacks."""

    def prox(self, x: Any, step: float) -> Any:
        return x


@dataclass(frozen=True)
class Setup:
    """A setup is what the runs of one ensemble are given. `source(run, draws)` answers that run's calls.

    Each gradient, and the step of each prox, is multiplied by the `gain`, which plants an error in the step.
    """

    source: Callable[[int, Draws], Source]
    sizes: Mapping[str, int]
    terms: int
    n: int
    seed: int
    is_map: bool = False
    has_map: bool = False
    takes_zeros: bool = False
    gain: float = 1.0

    def handles(self, name: str, count: int, run: int, log: Log) -> list[Any]:
        """Return what an optimiser that takes so many terms is given. The last is the sum of those that are left."""
        if self.has_map and count != self.terms + 1:
            raise InputError(f"{name} must take each of the {self.terms} terms, and then the map K")
        if (count := count - self.has_map) > self.terms and not self.takes_zeros:
            raise InputError(f"{name} takes {count} terms, and the certificate's class has {self.terms}")
        draws = Draws(self.seed, range(run, run + 1))
        source, groups = self.source(run, draws), term_groups(min(count, self.terms), self.terms)
        handles = [Handle(self, source, draws, group, log) for group in groups]
        return [*handles, *(_Zero() for _ in range(self.terms, count)), *([_Map(handles[-1])] if self.has_map else [])]


class Handle:
    """A handle is a term, or a sum of terms, as an optimiser sees it."""

    def __init__(self, setup: Setup, source: Source, draws: Draws, terms: Sequence[int], log: Log) -> None:
        self.n, self._setup, self._source, self._draws, self._terms = setup.n, setup, source, draws, terms
        self._log = log

    def sample(self, size: int | None = None) -> Any:
        """Draw one index below n, or an array of `size` of them, uniformly with replacement."""
        indices = self._draws.indices(1 if size is None else size, self.n)[:, 0]
        self._log.drawn += indices.tolist()
        return int(indices[0]) if size is None else indices

    def coin(self, probability: float) -> Coin:
        self._log.tosses.append((float(probability), bool(self._draws.uniforms(1)[0, 0] < probability)))
        return Coin(self._log.tosses[-1][1])

    def value(self, *points: Any) -> float:
        return float(self._ask(VALUE, points, None, ALL)[0])

    def _ask(self, oracle: str, points: Sequence[Any], step: float | None, rows: Indices | str | None) -> Floats:
        if len(points) != len(self._setup.sizes):
            raise InputError(f"{oracle} takes {' and '.join(self._setup.sizes)}, and then perhaps some rows")
        columns = [
            column(f"the {space} that is given to {oracle}", point, size)
            for point, (space, size) in zip(points, self._setup.sizes.items(), strict=True)
        ]
        if isinstance(rows, np.ndarray):
            self._log.uses.append(Use(b"".join(each[:16].tobytes() for each in columns), rows[:, 0].tolist()))
        self._log.asked.update(() if oracle == VALUE else self._terms)
        return np.array(sum(self._source(oracle, term, columns, step, rows) for term in self._terms))[..., 0].ravel()

    def _gradient(self, oracle: str, *arguments: Any, rows: Any = None) -> Floats:
        if len(arguments) == len(self._setup.sizes) + 1:
            arguments, rows = arguments[:-1], arguments[-1]
        if rows is not None:
            rows = np.asarray(rows).reshape(-1, 1)
            if not rows.size or rows.dtype.kind not in "iu" or rows.min() < 0 or rows.max() >= self.n:
                raise InputError(
                    f"the rows that are given to {oracle} must be one whole number or more, below {self.n}"
                )
        return self._setup.gain * self._ask(oracle, arguments, None, rows)

    def _full_gradient(self, oracle: str, *points: Any) -> Floats:
        return self._setup.gain * self._ask(oracle, points, None, ALL)

    def _point(self, oracle: Signature, x: Any, step: float | None = None) -> Floats:
        if oracle.takes_step == (step is None):
            raise TypeError(f"{oracle.name} takes a point{' and a step' if oracle.takes_step else ' alone'}")
        return self._ask(oracle.name, [x], None if step is None else self._setup.gain * float(step), None)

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
            offered = [*gradients, *(f"full_{each}" for each in gradients), "value", "sample", "coin", "n", *landing]
            raise AttributeError(f"the problem has no {name!r}{suggestion(name, offered)}")
        # An optimiser looks the oracle up in every step.
        vars(self)[name] = function
        return function

    def __call__(self, x: Any) -> Floats:
        """Return an operator's value, or a function's gradient."""
        value = self._gradient(APPLY, x)
        return np.asarray(x) - value if self._setup.is_map else value


class _Map:
    """This is the linear map, for K(x) and K.T(y), or for K @ x and K.T @ y."""

    def __init__(self, term: Handle, *, is_adjoint: bool = False) -> None:
        self._term, self._is_adjoint = term, is_adjoint

    def __call__(self, x: Any) -> Floats:
        return np.asarray(getattr(self._term, MAPS[self._is_adjoint])(x))

    __matmul__ = __call__

    @property
    def T(self) -> "_Map":
        return _Map(self._term, is_adjoint=not self._is_adjoint)
