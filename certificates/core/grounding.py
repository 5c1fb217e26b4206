"""Turns relations into ones that the polynomial rules can read, by giving a name of its own to all that they cannot."""

from hashlib import sha256

from ratecert.certificates.core import sorts
from ratecert.certificates.core.canonical import canonical, is_known
from ratecert.certificates.core.errors import Rejected
from ratecert.certificates.core.sorts import BASIC, MEANS, RELATIONS, SCALAR, VECTOR
from ratecert.certificates.core.terms import Term, build, minus, named, number


class Grounding:
    """A grounding argues under one expectation, which becomes E. `view` is any term that takes that expectation.

    This is sound because, given its conditions, all that they determine is a constant. If the view is no expectation,
    the argument is about a single outcome. `meanings` says what each new name stands for.
    """

    def __init__(self, view: Term) -> None:
        self._view, self._is_total = view, view.op == "E"
        self._conditions = tuple(map(canonical, view.args[1:])) if view.op in MEANS else None
        self.meanings: dict[str, Term] = {}

    def relation(self, relation: Term) -> Term:
        if relation.op not in RELATIONS or relation.matrix:
            raise Rejected("the polynomial rules apply only to relations between scalars or vectors")
        left, right = (self._term(side, is_canonical=False) for side in relation.args)
        if relation.op == "=" and left.random != right.random and "name" in (left.op, right.op):
            fixed = right if left.random else left
            return build("=", minus(left, right), number(0)) if fixed.op == "name" else build("=", left, right)
        return build(relation.op, left, right)

    def _named(self, meaning: Term, *args: Term) -> Term:
        """No name of a user's holds a tilde. The digest keeps a name the same from one argument to the next."""
        name = f"{meaning.name.partition('_{')[0] or 'of'}~{sha256(meaning.spelling.encode()).hexdigest()[:8]}"
        if self.meanings.setdefault(name, meaning) != meaning:
            raise Rejected("two quantities would have one name")
        if self._conditions is None or is_known(meaning, self._conditions):
            return named(name, VECTOR if meaning.vector else SCALAR, *args)
        return named(name, sorts.RANDOM if meaning.vector else sorts.RANDOM_SCALAR, *args)

    def _term(self, term: Term, *, is_canonical: bool) -> Term:
        if term.op == "number" or (term.basic and self._is_total):
            return term
        is_opaque = any(arg.matrix for arg in term.args) or term.op in (*MEANS, *sorts.BINDERS)
        if not is_canonical and (is_opaque or term.subscripts or term.op == sorts.POW):
            return self._term(canonical(term), is_canonical=True)
        if term.op in MEANS and term.args[1:] == self._conditions:
            return build("E", self._term(term.args[0], is_canonical=True))
        if is_opaque:
            return self._named(term)
        args = [self._term(arg, is_canonical=is_canonical) for arg in term.args[len(term.subscripts) :]]
        if not term.name:
            return build(term.op, *args) if term.op in BASIC else self._named(named(f"{term.op}_", SCALAR), *args)
        if term.kind in (SCALAR, VECTOR) and not term.subscripts:
            return named(term.name, term.kind, *args)
        return self._named(named(term.name, term.kind, *term.subscripts), *args)
