"""Defines what an optimiser under test is handed for a nested problem."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from ratecert.certificates.core.errors import InputError
from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.execution.adapters.handles import Log, column
from ratecert.solvers.execution.nested import Oracles
from ratecert.solvers.problems.nested.base import NestedProblem


@dataclass(frozen=True)
class NestedSetup:
    problem: NestedProblem
    sizes: Mapping[str, int]
    seed: int
    batch: int | None = None
    noise: Fraction = Fraction(0)
    n = 0

    def handles(self, name: str, count: int, run: int, log: Log) -> list[Any]:
        if count != 1:
            raise InputError(f"{name} must take the problem as one argument, and then x and y")
        return [NestedHandle(self, Oracles(self.problem, self.seed, range(run, run + 1), self.batch, self.noise), log)]


class NestedHandle:
    """The oracles have the names and the arguments of a `Bilevel`. Each call takes a fresh sample."""

    def __init__(self, setup: NestedSetup, oracles: Oracles, log: Log) -> None:
        self._sizes, self._kind, self._oracles, self._log = setup.sizes, setup.problem.class_name, oracles, log

    def _ask(self, oracle: str, kinds: tuple[str, ...], x: Any, y: Any, *vectors: Any) -> Any:
        """Ask an oracle that those kinds of problem have. A point that is None plays no part."""
        if self._kind not in kinds:
            raise InputError(f"a problem of the class {self._kind} has no {oracle}")
        self._log.asked.add(0)
        columns = [
            np.zeros((size, 1)) if point is None else column(f"a vector that is given to {oracle}", point, size)
            for point, size in zip((x, y, *vectors), (self._sizes[space] for space in "xyy"), strict=False)
        ]
        return getattr(self._oracles, {"grad_x": "grad_f", "grad_y": "grad_g", "inner": "grad_g"}.get(oracle, oracle))(
            *columns
        )

    def grad_x(self, x: Any, y: Any) -> Floats:
        return np.array(self._ask("grad_x", ("min-max",), x, y)[0][:, 0])

    def grad_y(self, x: Any, y: Any) -> Floats:
        return np.array(-self._ask("grad_y", ("min-max",), x, y)[:, 0])

    def grad_f(self, *points: Any) -> Any:
        """Return the pair (f_x, f_y), or the gradient of a composition's f if it is given y alone."""
        if len(points) == 1:
            return np.array(self._ask("grad_f", ("compositional",), None, *points)[1][:, 0])
        if self._kind == "min-max":
            return self.grad_x(*points), self.grad_y(*points)
        return tuple(np.array(part[:, 0]) for part in self._ask("grad_f", (self._kind,), *points))

    def grad_g(self, x: Any, y: Any) -> Floats:
        return np.array(self._ask("grad_g", (self._kind,), x, y)[:, 0])

    def g_yy(self, x: Any, y: Any, v: Any) -> Floats:
        return np.array(self._ask("g_yy", ("bilevel",), x, y, v)[:, 0])

    def g_xy(self, x: Any, y: Any, v: Any) -> Floats:
        return np.array(self._ask("g_xy", ("bilevel",), x, y, v)[:, 0])

    def inner(self, x: Any) -> Floats:
        return np.array(-self._ask("inner", ("compositional",), x, None)[:, 0])

    def pull_back(self, x: Any, *vectors: Any) -> Floats:
        """Take (x, v), or (x, y, v)."""
        y, v = (None, *vectors)[-2:]
        return np.array(self._ask("pull_back", ("bilevel", "compositional"), x, y, v)[:, 0])

    def sample(self, N: int) -> int:
        """Draw the depth of the Neumann series, uniformly below N."""
        self._log.drawn.append(depth := int(self._oracles.depths(N)[0, 0]))
        return depth

    def cutoff(self, N: int) -> Callable[[int], float]:
        """Draw that depth as a function, which is 1 for the factors that are kept and then 0."""
        depth = self.sample(N)
        return lambda n: float(n <= depth)
