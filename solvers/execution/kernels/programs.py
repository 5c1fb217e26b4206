"""Turns traced work into C. Only fixed words and whole numbers reach the source: no name does, and no value."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np

from ratecert.solvers.arrays.draws import WIDTHS
from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.arrays.nodes import SPELLINGS, Graph, Node

LEAVES = {"state": "s", "normals": "normals", "uniforms": "uniforms"}
PRODUCTS = ("by_rows", "by_columns", "picked_times", "picked_sum")
# A tile has this many vectors of runs, if there are enough runs and it still fits the processor's nearest caches.
TILE, TILED_FROM, TILED_UP_TO = 4, 32, 600
# The arrays of the state, the step's number and its random numbers give the next arrays.
Step = Callable[[list[Node], Node, Graph], Sequence[Any]]
Measure = Callable[[list[Node]], Sequence[Any]]


def source_of(numbers: Mapping[str, int], functions: str, kernel: str) -> str:
    *first, last = (Path(__file__).with_name(name).read_text("ascii") for name in ("numbers.h", "draws.h", kernel))
    return "".join([*(f"#define {name} {value:d}\n" for name, value in numbers.items()), *first, functions, last])


@dataclass(frozen=True)
class Program:
    """A program's state has arrays of these `sizes`, and then the `readings`. A step takes about `work` operations.

    One run holds `held` numbers at a time. `side` is the shorter side of the largest dense matrix.
    """

    source: str
    constants: Floats
    sizes: Sequence[int]
    readings: int
    work: int
    held: int
    side: int
    tile: int


def _reached(results: Sequence[Node]) -> list[Node]:
    found, waiting = dict[int, Node](), list(results)
    while waiting:
        if (node := waiting.pop()).number not in found:
            found[node.number] = node
            waiting += node.arguments
    return [found[number] for number in sorted(found)]


class _Body:
    """A body is the C of some nodes. An elementwise node used once is inlined, unless it is slow or would repeat."""

    def __init__(self, results: Sequence[Node]) -> None:
        self._results, self.nodes = results, _reached(results)
        uses = Counter(argument.number for node in self.nodes for argument in node.arguments)
        read_whole = {a.number for node in self.nodes if node.op in PRODUCTS for a in node.arguments}
        read_whole |= {node.number for node in results}

        spread = {a.number for node in self.nodes for a in node.arguments if a.size < node.size}

        def is_stored(node: Node) -> bool:
            if node.op in (*LEAVES, "constant", "k", "part"):
                return node.number in read_whole
            return (
                node.op not in SPELLINGS
                or node.number in read_whole
                or uses[node.number] > 1
                or node.op == "sin"
                or node.number in spread
            )

        self.stored = {node.number: node for node in self.nodes if is_stored(node)}

    def _at(self, node: Node, index: str = "i") -> str:
        index = index if node.size > 1 else "0"
        return f"t{node.number}[{index}][t]" if node.number in self.stored else self._value(node, index)

    def _value(self, node: Node, index: str) -> str:
        if node.op in LEAVES:
            return f"{LEAVES[node.op]}[{node.place} + {index}][t]"
        if node.op == "part":
            return self._at(node.arguments[0], f"{node.place} + {index}")
        if node.op in ("constant", "k"):
            return "k" if node.op == "k" else f"splat(p[{node.place} + {index}])"
        return SPELLINGS[node.op].format(*(self._at(argument, index) for argument in node.arguments))

    def _statements(self, node: Node) -> Iterator[str]:
        name, parts = f"t{node.number}", node.arguments
        yield f"Row {name}[{node.size}];"
        if node.op in PRODUCTS:
            arrays = ", ".join(f"t{part.number}" for part in parts)
            yield f"{node.op}({name}, {node.size}, p + {node.place}, {arrays}, {parts[-1].size});"
        elif node.op == "sum":
            yield f"EACH(1) {name}[0][t] = splat(0); EACH({parts[0].size}) {name}[0][t] += {self._at(parts[0])};"
        elif node.op == "join":
            for start, part in zip(accumulate((part.size for part in parts), initial=0), parts, strict=False):
                yield f"EACH({part.size}) {name}[{start} + i][t] = {self._at(part)};"
        else:
            yield f"EACH({node.size}) {name}[i][t] = {self._value(node, 'i')};"

    def text(self, target: str, sizes: Sequence[int]) -> str:
        lines = [line for node in self.stored.values() for line in self._statements(node)]
        for start, size, node in zip(accumulate(sizes, initial=0), sizes, self._results, strict=False):
            lines.append(f"EACH({size}) {target}[{start} + i][t] = {self._at(node)};")
        return "".join(f"    {line}\n" for line in lines)


def _work(node: Node) -> int:
    return node.size * (node.arguments[-1].size if node.op in PRODUCTS else 1)


def compiled(sizes: Sequence[int], runs: int, step: Step, measure: Measure) -> Program:
    """Trace a step and its measure into a program. Raise `Untraceable` for work that has no kernel."""
    graph = Graph()
    state = [graph.node("state", size, place=at) for at, size in zip(accumulate(sizes, initial=0), sizes, strict=False)]
    after, readings = ([graph.of(x) for x in part] for part in (step(state, graph.node("k", 1), graph), measure(state)))
    stepping, measuring = _Body(after), _Body(readings)
    # So many steps use up whole counters.
    group = math.lcm(*(width // math.gcd(count, width) for count, width in zip(graph.drawn, WIDTHS, strict=True)))
    dense = [node for node in [*stepping.nodes, *measuring.nodes] if node.op in PRODUCTS[:2]]
    held = max(sum(node.size for node in body.stored.values()) for body in (stepping, measuring))
    held += sum(sizes) + group * sum(graph.drawn)
    numbers = {"STATE": sum(sizes), "READINGS": len(readings), "NORMALS": graph.drawn[0], "UNIFORMS": graph.drawn[1]}
    numbers |= {"GROUP": group, "TILE": TILE if runs >= TILED_FROM and held <= TILED_UP_TO else 1}
    functions = (
        "INLINE void step(Row *s, const double *p, real k, Row *normals, Row *uniforms, Range *range) {\n"
        f"{stepping.text('s', sizes)}}}\n"
        "INLINE void measure(Row *s, const double *p, Row *readings, Range *range) {\n"
        f"{measuring.text('readings', [1] * len(readings))}}}\n"
    )
    return Program(
        source_of(numbers, functions, "advance.h"),
        np.concatenate([*graph.constants, [0.0]]),
        sizes,
        len(readings),
        work=sum(map(_work, stepping.nodes)) + 40 * sum(graph.drawn) + 10,
        held=held,
        side=max((min(node.size, node.arguments[0].size) for node in dense), default=0),
        tile=numbers["TILE"],
    )
