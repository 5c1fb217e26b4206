"""Reads a formula in vectors, such as `f(x) - f_star + norm(grad(f, x))^2/(2*L)`."""

import re
from collections.abc import Collection

from ratecert.certificates.core.errors import InputError, quoted
from ratecert.certificates.core.sorts import SCALAR, VECTOR
from ratecert.certificates.core.terms import Term, build, named
from ratecert.certificates.format.infix import FUNCTIONS, Reader
from ratecert.certificates.format.prefix import NAME

MAX_LENGTH = 1000
# The first argument of a gradient names a term, which is a function elsewhere in the formula.
GRADIENTS, OF = ("grad", "grad_x", "grad_y"), "of_"


class _VectorReader(Reader):
    """A call with a capital is an operator's, and gives a vector."""

    def __init__(self, text: str, vectors: Collection[str]) -> None:
        super().__init__(text)
        self._vectors = vectors

    def _atom(self) -> Term:
        if not re.fullmatch(NAME, name := self._tokens[-1]) or name in FUNCTIONS:
            return super()._atom()
        self._tokens.pop()
        if not self.takes("("):
            return named(name, VECTOR if name in self._vectors else SCALAR)
        is_of_term = name in GRADIENTS and re.fullmatch(NAME, self._tokens[-1]) and self._tokens[-2] == ","
        args = [named(OF + self._tokens.pop(), SCALAR) if is_of_term else self.sum()]
        while self.takes(","):
            args.append(self.sum())
        self.expect(")")
        if name in ("norm", "dot"):
            return build(name, *args)
        return named(name, VECTOR if name in GRADIENTS or name[0].isupper() else SCALAR, *args)


def in_vectors(text: str, vectors: Collection[str], *, relation: bool = False) -> Term:
    if len(text) > MAX_LENGTH or not text.isprintable():
        raise InputError(f"a formula is one line of at most {MAX_LENGTH} characters")
    try:
        return _VectorReader(text.replace("**", "^").replace("==", "="), vectors).whole(relation=relation)
    except InputError as error:
        raise InputError(f"in {quoted(text.strip())}, {error}") from None
