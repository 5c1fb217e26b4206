"""Defines each oracle that a step may call: its arguments, which kinds offer it, and what it returns."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

from ratecert.certificates.axioms.kinds.base import Kind
from ratecert.certificates.core.statements import Fact
from ratecert.certificates.format.rationals import exact_text
from ratecert.certificates.methods.handles import APPLY, Signature
from ratecert.certificates.methods.recurrence import MAPS, Call


class Answered(NamedTuple):
    """A call gave the `result`, and may have shown that the term has this `gradient` at this `point`."""

    result: Any
    point: Any = None
    gradient: Any = None


@dataclass(frozen=True)
class Oracle:
    """A plain oracle returns a gradient. Subclasses override how they `answer`, and how they are traced.

    A problem answers it on arrays with its `function` of that name.
    """

    signature: Signature
    offered_by: Callable[[Kind], bool]
    function: str = "gradient"
    # An oracle that lands returns a point, which is never noisy.
    lands: bool = False
    # An inexact term gives this answer with an error.
    may_err: bool = True
    # On a quadratic the answer is an affine function of the arguments.
    is_linear: bool = True
    # Its facts do not suffice to show that some member gives these answers.
    is_relaxed: bool = False
    # A message calls the oracle by this phrase, and a written proof shows it in this TeX.
    phrase: str = ""
    tex: str = r"= \nabla {term}"

    @property
    def name(self) -> str:
        return self.signature.name

    def answer(self, member: Any, call: Call, *points: Any) -> Answered:
        """Answer on any member of a sum, whether its vectors are symbols, exact, or arrays."""
        gradient = member.gradient(call.term, *points)
        return Answered(gradient, points[0], gradient)

    def trace(self, member: Any, call: Call, *points: Any) -> tuple[Answered, Mapping[str, Fact]]:
        """Answer on an unknown member, with any facts about the result besides the axioms of the class."""
        return self.answer(member, call, *points), {}

    def label(self, operator: bool) -> str:
        return self.name

    def in_words(self, call: Call, term: str, points: str, *, operator: bool) -> str:
        return f"{self.name} {term}({points})".removeprefix("apply ")


class Prox(Oracle):
    def answer(self, member: Any, call: Call, *points: Any) -> Answered:
        landing = member.prox(call.term, *points, call.step)
        return Answered(landing, landing, (points[0] - landing) / call.step)

    def label(self, operator: bool) -> str:
        return "resolvent" if operator else "prox"

    def in_words(self, call: Call, term: str, points: str, *, operator: bool) -> str:
        return f"{self.label(operator)} of {exact_text(call.step or Fraction(0))} {term} at {points}"


class Lmo(Oracle):
    def answer(self, member: Any, call: Call, *points: Any) -> Answered:
        vertex = member.lmo(call.term, *points)
        return Answered(vertex, vertex, -points[0])


class LineSearch(Oracle):
    def answer(self, member: Any, call: Call, *points: Any) -> Answered:
        landing = member.line_search(call.term, *points)
        return Answered(landing, landing, member.gradient(call.term, landing))

    def trace(self, member: Any, call: Call, *points: Any) -> tuple[Answered, Mapping[str, Fact]]:
        from ratecert.certificates.axioms.line_search import searched

        landing, facts = searched(member, call.term, *points)
        return Answered(landing, landing, member.gradient(call.term, landing)), facts


class Mirror(Oracle):
    def answer(self, member: Any, call: Call, *points: Any) -> Answered:
        return Answered(member.mirror(call.term, *points))


class Partial(Oracle):
    """The answer is the mean over the blocks. A method's own calls get the rest as noise."""

    def answer(self, member: Any, call: Call, *points: Any) -> Answered:
        gradient = member.gradient(call.term, *points)
        return Answered(gradient / member.parts[call.term].blocks, points[0], gradient)


class Map(Oracle):
    def answer(self, member: Any, call: Call, *points: Any) -> Answered:
        return Answered(member.mapped(*points, transposed=self.name == MAPS[1]))

    def in_words(self, call: Call, term: str, points: str, *, operator: bool) -> str:
        return f"{self.phrase} ({points})"


def _landing(kind: type[Oracle], name: str, count: int, offered_by: Callable[[Kind], bool], **others: Any) -> Oracle:
    others = {"tex": rf"= \operatorname{{{{{name.replace('_', '')}}}}}_{{{{{{term}}}}}}", **others}
    return kind(Signature(name, ("x",) * count, additive=False), offered_by, name, True, may_err=False, **others)


_ORACLES = (
    Oracle(Signature("grad"), lambda kind: kind.single_valued and not kind.operator),
    Oracle(
        Signature("subgradient"),
        lambda kind: not (kind.operator or kind.indicator or kind.within),
        tex=r"\in \partial {term}",
    ),
    # The two partial gradients belong to the min-max classes, and to no kind.
    Oracle(Signature("grad_x", ("x", "y"), "x"), lambda _: False, "grad_x", tex=r"= \nabla_x {term}"),
    Oracle(Signature("grad_y", ("x", "y"), "y"), lambda _: False, "grad_y", tex=r"= \nabla_y {term}"),
    Prox(
        Signature("prox", takes_step=True, additive=False, alias="resolvent"),
        lambda kind: kind.monotone or kind.has_prox,
        "prox",
        lands=True,
        phrase="prox or resolvent",
        tex=r"= \operatorname{{{label}}}_{{{scaled_term}}}",
    ),
    Prox(Signature("project", additive=False, recorded_as="prox"), lambda kind: kind.indicator, "project", lands=True),
    Oracle(Signature(APPLY), lambda kind: kind.single_valued and kind.operator, phrase="call F(x)", tex="= {term}"),
    _landing(Lmo, "lmo", 1, lambda kind: bool(kind.D), is_linear=False),
    _landing(LineSearch, "line_search", 2, lambda kind: kind.smooth, is_linear=False, is_relaxed=True),
    _landing(Mirror, "mirror", 2, lambda kind: kind.is_relative),
    # A term has these last ones by the way in which it is reached.
    _landing(Map, MAPS[0], 1, lambda _: False, phrase="K", tex="= K"),
    _landing(Map, MAPS[1], 1, lambda _: False, phrase="K'", tex="= K'"),
    Partial(Signature("partial"), lambda _: False, is_linear=False, is_relaxed=True, tex=r"= \nabla_i {term}"),
)
ORACLES = {oracle.name: oracle for oracle in _ORACLES}
