"""A method is one function, and its signature says all that is needed to trace and to run it."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import takewhile
from typing import Any, Self

from ratecert.certificates.core.errors import InputError

# The caller supplies these numbers: the count of steps taken so far, and the horizon.
COUNTERS = ("k", "N")


def _names_a_term(name: str) -> bool:
    return name in ("f", "g", "h") or (name[0].isupper() and name not in ("N", "L", "M", "X", "Y", "Z"))


@dataclass(frozen=True)
class Method:
    """`step(*terms, *state, **numbers)` returns the next state. The first of `classes` is the default.

    `exact_step` is what is traced. It differs from `step` only for a user's function, whose floats it keeps exact.
    """

    name: str
    step: Callable[..., Any]
    exact_step: Callable[..., Any]
    terms: tuple[str, ...]
    state: tuple[str, ...]
    numbers: tuple[str, ...]
    classes: tuple[str, ...]
    defaults: Mapping[str, Fraction] = field(default_factory=dict)

    @classmethod
    def of(cls, name: str, step: Callable[..., Any], *classes: str, signature: inspect.Signature | None = None) -> Self:
        """The terms come first: one of any name, and then those named f, g, h or with a capital."""
        parameters = (signature or inspect.signature(step)).parameters.values()
        if any(p.kind in (p.VAR_POSITIONAL, p.VAR_KEYWORD) for p in parameters):
            raise InputError(f"{name} must name each of its arguments, with no *args or **kwargs")
        numbers = tuple(p.name for p in parameters if p.kind == p.KEYWORD_ONLY or p.default is not p.empty)
        positional = [p.name for p in parameters if p.name not in numbers]
        count = 1 + len(list(takewhile(_names_a_term, positional[1:])))
        terms, state = tuple(positional[:count]), tuple(positional[count:])
        if not state or set(state) & set(COUNTERS):
            raise InputError(
                f"{name} must take the function, then its vectors, then a * and its numbers, "
                "as in (f, x, x_prev, *, k, tau)"
            )
        return cls(name, step, step, terms, state, numbers, classes)

    @property
    def varies(self) -> bool:
        """Say whether the step depends on k or on the horizon."""
        return bool(set(self.numbers) & set(COUNTERS))

    def arguments(self, parameters: Mapping[str, Any], k: int, horizon: int | None) -> dict[str, Any]:
        known = {**parameters, "k": k, "N": horizon}
        return {name: known[name] for name in self.numbers}
