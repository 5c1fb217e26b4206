"""What a step function is handed for each term: the same in a trace and in a run."""

from collections.abc import Callable, Sequence
from functools import partial, reduce
from operator import add
from typing import Any

from ratecert.certificates.axioms.classes.base import FunctionClass
from ratecert.certificates.core.errors import InputError, suggestion

# The oracle, the term, the points, and the step of a prox.
Answer = Callable[[str, int, tuple[Any, ...], Any], Any]
GRADIENTS = ("grad", "subgradient", "grad_x", "grad_y")


class Oracles:
    """One term or, as the last argument of a method that takes fewer than the class has, the sum of the rest."""

    def __init__(self, members: FunctionClass, terms: Sequence[int], answer: Answer) -> None:
        self._members, self._terms, self._answer = members, terms, answer

    def _ask(self, oracle: str, *points: Any, step: Any = None) -> Any:
        return reduce(add, (self._answer(oracle, term, points, step) for term in self._terms))

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name.startswith("_"):
            raise AttributeError(name)
        if name not in GRADIENTS:
            known = [*GRADIENTS, "prox", "resolvent", "project"]
            raise InputError(f"no class has the oracle {name!r}{suggestion(name.removesuffix('ient'), known)}")
        return partial(self._ask, name)

    def __call__(self, x: Any) -> Any:
        value = self._ask("apply", x)
        return x - value if len(self._terms) == 1 and self._members.is_map(self._terms[0]) else value

    def _require_one_term(self) -> None:
        if len(self._terms) > 1:
            raise InputError(f"the class {self._members.name} lacks a prox of its sum, which the method uses")

    def prox(self, x: Any, step: Any) -> Any:
        self._require_one_term()
        return self._ask("prox", x, step=step)

    resolvent = prox

    def project(self, x: Any) -> Any:
        self._require_one_term()
        return self._ask("project", x)


def oracles(members: FunctionClass, arguments: int, answer: Answer) -> list[Oracles]:
    last = range(arguments - 1, max(arguments, len(members.term_names)))
    return [Oracles(members, terms, answer) for terms in (*([term] for term in range(arguments - 1)), last)]
