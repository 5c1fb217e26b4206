"""Carries relations from one expectation to a coarser one, by the tower rule."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from ratecert.certificates.core import sorts
from ratecert.certificates.core.canonical import ZERO, canonical, expanded, is_known, product_of
from ratecert.certificates.core.errors import InputError, Rejected
from ratecert.certificates.core.sorts import GIVEN, MEANS
from ratecert.certificates.core.terms import Term, build, joined, number
from ratecert.verify.arguments.knowing import Knowledge
from ratecert.verify.arguments.leaves import view_of
from ratecert.verify.arguments.lines import Line
from ratecert.verify.arguments.shapes import parts

MAX_PROJECTIONS = 4


def under(view: Term, term: Term) -> Term:
    return build(view.op, term, *view.args[1:])


def is_finer(inner: Term, outer: Term) -> bool:
    return inner != outer and all(is_known(condition, inner.args[1:]) for condition in outer.args[1:])


def finer_views(formulas: Sequence[Term], view: Term) -> list[Term]:
    return [each for each in dict.fromkeys(map(view_of, parts(formulas, GIVEN))) if is_finer(each, view)]


def _stripped(term: Term, inner: Term) -> Term:
    """Leave out an expectation that stands as a factor, or as a side of an inner product."""
    if term.op == GIVEN and view_of(term) == inner:
        return term.args[0]
    return term.rebuilt(_stripped(arg, inner) for arg in term.args) if term.op in ("*", "dot") else term


def _tower(known: Knowledge, view: Term, inner: Term, term: Term) -> Line:
    return known.derive("tower", under(view, under(inner, term)))


def averaged(known: Knowledge, line: Line, view: Term) -> Line | None:
    """Take the view's expectation of a relation, and drop each finer one in which the relation is linear."""
    with suppress(InputError, Rejected):
        found, sides = [known.derive("expect", view, line)], list[Term]()
        for side in line.formula.args:
            terms = list[Term]()
            for factors, coefficient in expanded(side).items():
                term = product_of(factors)
                for inner in finer_views([term], view):
                    if canonical(under(inner, bare := _stripped(term, inner))) == canonical(term):
                        found.append(_tower(known, view, inner, term := bare))
                terms.append(build("*", number(coefficient), term))
            sides.append(under(view, joined("+", terms)) if terms else ZERO)
        return known.glued(build(line.formula.op, *sides), *found) if found[1:] else found[0]
    return None


def _projections(known: Knowledge, line: Line, vectors: Sequence[Term], view: Term) -> Iterator[Line]:
    """Multiply an equation for a conditional mean by each vector that is known by then."""
    place = known.new_name(sorts.VECTOR, *vectors)
    for inner in finer_views([line.formula], view) if all(side.vector for side in line.formula.args) else ():
        settled = [vector for vector in vectors if vector.random and is_known(vector, inner.args[1:])]
        yield from (known.derive("congruence", build("dot", v, place), place, line) for v in settled[:MAX_PROJECTIONS])


def coarsened(known: Knowledge, goal: Term, lines: Sequence[Line], view: Term) -> list[Line]:
    """Return the lines as the view's expectation sees them. One with a finer expectation gives way to its mean."""
    found, formulas = list[Line](), [goal, *(line.formula for line in lines)]
    vectors = [part for part in parts(formulas, "name", "call") if part.vector]
    own = finer_views([goal], view)
    for line in (line for line in lines if not line.formula.matrix):
        is_conditional = bool(finer_views([line.formula], view))
        found += [line] if own or not is_conditional else []
        if is_conditional or (line.formula.random and parts([line.formula], sorts.SUM)):
            products = _projections(known, line, vectors, view) if line.formula.vector else []
            found += filter(None, (averaged(known, each, view) for each in (line, *products)))
    for mean in (mean for mean in parts([goal], *MEANS) if view_of(mean) == view):
        for inner in own:
            with suppress(InputError, Rejected):
                found += [
                    _tower(known, view, inner, term) for term in {mean.args[0]: 0, _stripped(mean.args[0], inner): 0}
                ]
    return found


def refined(term: Term, view: Term, inner: Term) -> Term:
    """Put the finer expectation for each outermost one of the view."""
    if term.op in MEANS:
        return under(inner, term.args[0]) if canonical_view(term) == view else term
    return (
        term.rebuilt(refined(arg, view, inner) for arg in term.args)
        if term.args and term.op not in sorts.BINDERS
        else term
    )


def canonical_view(mean: Term) -> Term:
    return build(mean.op, ZERO, *map(canonical, mean.args[1:]))
