"""Defines a stand-in for an array of shape (size, runs), which records what NumPy is asked to do with it."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any, NoReturn

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from ratecert.solvers.arrays.draws import NORMALS, UNIFORMS, Draws

MAX_NODES = 4000
# These spell NumPy's elementwise functions in C. A truth value is 1 or 0.
SPELLINGS = {
    "add": "({} + {})",
    "subtract": "({} - {})",
    "multiply": "({} * {})",
    "divide": "({} / {})",
    "negative": "(-{})",
    "absolute": "absolute({})",
    "sqrt": "root({})",
    "floor": "whole({})",
    "sign": "sign_of({})",
    "maximum": "greater({}, {})",
    "minimum": "lesser({}, {})",
    "less": "below({}, {})",
    "less_equal": "at_most({}, {})",
    "greater": "below({1}, {0})",
    "greater_equal": "at_most({1}, {0})",
    "bitwise_and": "({} * {})",
    "where": "choose({}, {}, {})",
    "sin": "sine({}, range)",
    "exp": "exponential({})",
    "expm1": "exp_less_one({})",
    "log1p": "log_one_plus({})",
    "logaddexp": "log_of_sum({}, {})",
    "tanh": "hyperbolic_tangent({})",
}


class Untraceable(Exception):
    """Some work cannot be fused into a kernel, for the reason given. That work still runs on arrays."""


class Graph(Draws):
    """A graph holds each distinct node once. It also stands for a run's random numbers, and counts a step's draws.

    Every number goes into `constants`, so the source depends on the shape of the work alone.
    """

    def __init__(self) -> None:
        self.nodes: dict[Hashable, Node] = {}
        self.constants: list[np.typing.NDArray[np.float64]] = []
        self._places: dict[bytes, int] = {}
        self._views: dict[Hashable, tuple[int, object]] = {}
        self.drawn, self._length = [0, 0], 0
        self.normals, self.uniforms = (lambda n: self._draw(NORMALS, n)), (lambda n: self._draw(UNIFORMS, n))

    def node(self, op: str, size: int, *arguments: Node, place: int = 0) -> Node:
        key = op, size, place, *(argument.number for argument in arguments)
        if key not in self.nodes:
            if len(self.nodes) >= MAX_NODES:
                raise Untraceable(f"a step has over {MAX_NODES} operations")
            self.nodes[key] = Node(self, op, size, arguments, place)
        return self.nodes[key]

    def _draw(self, stream: int, count: int) -> Node:
        self.drawn[stream] += count
        return self.node(("normals", "uniforms")[stream], count, place=self.drawn[stream] - count)

    def place_of(self, values: Any) -> int:
        array = np.asarray(values, dtype=np.float64)
        # A table is met many times, and is too large to be compared each time.
        if (view := (array.ctypes.data, array.shape, array.strides)) not in self._views:
            if (key := array.tobytes()) not in self._places:
                self.constants.append(array.ravel())
                self._places[key], self._length = self._length, self._length + array.size
            self._views[view] = self._places[key], array
        return self._views[view][0]

    def of(self, value: Any) -> Node:
        """Return the node for a number, or for a column that is the same in every run."""
        if isinstance(value, Node):
            return value
        if np.ndim(value) and np.shape(value)[-1] != 1:
            raise Untraceable("a constant differs between the runs")
        return self.node("constant", np.size(value), place=self.place_of(value))


def _is_all(value: Any, number: int) -> bool:
    return not isinstance(value, Node) and bool(np.all(np.asarray(value) == number))


class Node(NDArrayOperatorsMixin):
    def __init__(self, graph: Graph, op: str, size: int, arguments: tuple[Node, ...], place: int) -> None:
        self.graph, self.op, self.size, self.arguments, self.place = graph, op, size, arguments, place
        self.number, self.shape = len(graph.nodes), (size, 1)

    def _refuse(self, *_: object, **__: object) -> NoReturn:
        raise Untraceable("the problem looks at the values of an array")

    __array__ = __bool__ = __float__ = reshape = _refuse

    def _elementwise(self, op: str, *inputs: Any) -> Node:
        arguments = [self.graph.of(value) for value in inputs]
        return self.graph.node(op, max(argument.size for argument in arguments), *arguments)

    def _times(self, matrix: Any) -> Node:
        if isinstance(matrix, Node):
            raise Untraceable("a matrix differs between the runs")
        if len(matrix) == self.size and np.count_nonzero(matrix) == np.count_nonzero(np.diagonal(matrix)):
            return self._elementwise("multiply", np.diagonal(matrix)[:, None], self)
        # A long row would make one long chain of additions.
        op, rows = ("by_rows", matrix) if 4 * len(matrix) > self.size else ("by_columns", matrix.T)
        return self.graph.node(op, len(matrix), self, place=self.graph.place_of(rows))

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        op, (first, *_, last) = ufunc.__name__, (*inputs[:1], *inputs)
        if method != "__call__" or options:
            raise Untraceable(f"the problem uses {op} in place, or along an axis")
        if op == "matmul":
            return self._times(first if last is self else self)
        if op == "power" and _is_all(last, 2):
            return self * self
        if op in ("maximum", "minimum") and first is last:
            return self
        neutral = {"add": 0, "subtract": 0, "multiply": 1, "divide": 1}.get(op)
        others = (last, first) if op in ("add", "multiply") else (last,)
        if neutral is not None and any(_is_all(other, neutral) and np.size(other) <= self.size for other in others):
            return self
        if op not in SPELLINGS:
            raise Untraceable(f"there is no kernel for {op}")
        return self._elementwise(op, *inputs)

    def __array_function__(self, function: Any, _: Any, inputs: tuple[Any, ...], options: dict[str, Any]) -> Any:
        name = function.__name__
        if name in ("sum", "mean") and options.get("axis") == 0:
            total = self if self.size == 1 else self.graph.node("sum", 1, self)
            return total if name == "sum" else total / self.size
        if name in ("zeros_like", "ones_like"):
            return self.graph.of(np.full(self.shape, float(name == "ones_like")))
        if name == "clip":
            raised = self if inputs[1] is None else np.maximum(self, inputs[1])
            return raised if inputs[2] is None else np.minimum(raised, inputs[2])
        if name == "concatenate":
            return self.graph.node("join", sum(part.size for part in inputs[0]), *inputs[0])
        if name == "where":
            return self._elementwise(name, *inputs)
        raise Untraceable(f"there is no kernel for {name}")

    def __getitem__(self, index: Any) -> Node:
        """Return the only row, or a slice of the rows of every run."""
        if index == 0 and self.size == 1:
            return self
        start, stop, _ = index[0].indices(self.size)
        return self.graph.node("part", stop - start, self, place=start)

    def astype(self, kind: type) -> Node:
        return self if kind is float else self._elementwise("floor", self)

    def picked_times(self, table: Any, v: Any) -> Node:
        """Multiply by v each row of the table that this node indexes."""
        return self.graph.node("picked_times", self.size, self, self.graph.of(v), place=self.graph.place_of(table))

    def picked_sum(self, table: Any, weights: Node) -> Node:
        return self.graph.node("picked_sum", table.shape[1], self, weights, place=self.graph.place_of(table))
