"""Files hold a derivation as lines of text, such as `multiply, @3, @7`."""

import re
from collections.abc import Iterable, Iterator

from ratecert.certificates.core.atoms import Atoms
from ratecert.certificates.core.derivations import Step, argument_kinds, modest
from ratecert.certificates.core.errors import Rejected, quoted
from ratecert.certificates.core.polynomials import Polynomial
from ratecert.certificates.format.rationals import parse_rational


def _argument(kind: str, text: str) -> int | Polynomial | str:
    """Leave as text what does not fit its kind, for the core to reject."""
    if kind == "P":
        terms = (term.split(" ") for term in text.split(" + "))
        return modest(
            Polynomial((tuple(sorted(rest)), parse_rational(first, "a coefficient")) for first, *rest in terms)
        )
    return int(text[1:]) if kind == "L" and re.fullmatch("@(0|[1-9][0-9]{0,8})", text) else text


def read_steps(texts: Iterable[str]) -> Iterator[Step]:
    for index, text in enumerate(texts):
        rule, *words = text.split(", ")
        try:
            arguments = tuple(map(_argument, argument_kinds(rule, len(words)), words))
        except Rejected as fault:
            raise Rejected(f"in step {index}, {fault}") from None
        yield Step(rule, arguments, f"step {index}")


def introduce(atoms: Atoms, text: str) -> None:
    """Give a label to the inner product `dot u v` or the expectation `mean a b`, so that steps can mention it."""
    kind, *parts = text.split(" ")
    if kind == "dot" and len(parts) == 2:
        atoms.dot(*map(Polynomial.monomial, parts))
    elif kind == "mean":
        atoms.mean(Polynomial.monomial(*parts))
    else:
        raise Rejected(f"{quoted(text)} introduces no quantity")
