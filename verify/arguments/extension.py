"""Finds how a model of the first steps can go on for ever, since only then is it a model of a fact for all k.

A sequence goes on if one hypothesis gives its next term, or bounds it on one side, and no other restricts it. Any
other must stand still from the horizon on. A function goes on if it is of a cited class, or is tabulated only.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from fractions import Fraction
from graphlib import CycleError, TopologicalSorter

from ratecert.certificates.core import sorts
from ratecert.certificates.core.canonical import ZERO, canonical, constant, expanded, is_known, product_of
from ratecert.certificates.core.sorts import INDEX, MEANS
from ratecert.certificates.core.terms import Term, build, minus, number
from ratecert.certificates.format.notation import plain
from ratecert.verify.arguments.shapes import gap, is_counting, unfolded


class Endless(Exception):
    """No way was found to extend a model to all values of a quantifier. The message says for which hypothesis."""


def _offsets(term: Term, letter: Term) -> list[tuple[str, Fraction | None]]:
    nodes = (node for node in term.walk() if any(letter.name in step.symbols for step in node.subscripts))
    return [
        (node.name, constant(minus(node.subscripts[-1], letter)) if len(node.subscripts) == 1 else None)
        for node in nodes
    ]


def _stays_defined(formula: Term, letter: Term) -> bool:
    """Say whether each divisor and radicand that moves with the letter is a polynomial in it that only grows."""
    for node in (node for node in formula.walk() if letter.name in node.symbols and not node.is_formula):
        is_partial = node.op in ("/", "sqrt", sorts.INVERSE) or (node.op == "^" and node.args[1].value < 0)
        moving = (
            (term for term in expanded(node.args[0]).items() if letter.name in product_of(term[0]).symbols)
            if is_partial
            else ()
        )
        if not all(
            c > 0 and all(f == letter or (f.op == "sqrt" and letter.name in f.symbols) for f in m) for m, c in moving
        ):
            return False
    return True


def _can_equal(latest: Term, others: Sequence[Term]) -> bool:
    """Say whether the others are known as early as a term of a sequence is, or as the mean of one."""
    if latest.op in MEANS:
        given = list(latest.args[1:])
    elif timing := sorts.declared(latest.kind)[1]:
        given = [canonical(build(sorts.PAST, build("+", latest.args[timing.slot], number(timing.lag))))]
    else:
        return True
    return all(is_known(other, given) for other in others)


def _owners(formula: Term) -> list[str]:
    """List the sequences whose latest term the hypothesis can be solved for, whatever the others are."""
    variables, _, relation = unfolded(formula)
    if len(variables) != 1 or relation.matrix or any(node.op in sorts.BINDERS for node in relation.walk()):
        return []
    if not _stays_defined(formula, variables[0]):
        return []
    offsets, found = _offsets(formula, variables[0]), list[str]()
    if any(offset is None for _, offset in offsets):
        return []
    last, terms = max((offset or 0 for _, offset in offsets), default=0), expanded(gap(relation))
    for factors in (factors for factors in terms if len(factors) == 1):
        head = factors[0].args[0] if factors[0].op in MEANS else factors[0]
        if head.subscripts == head.args and head.args and _offsets(head, variables[0]) == [(head.name, last)]:
            uses = sum(node == head for others in terms for factor in others for node in factor.walk())
            rest = [factor for others in terms if others != factors for factor in others]
            can_follow = (head.random or not relation.random) and (relation.op != "=" or _can_equal(factors[0], rest))
            is_free = all(canonical(node) != head for each in unfolded(formula)[1] for node in each.walk() if node.name)
            found += [head.name] if uses == 1 and can_follow and is_free else []
    return found


def _is_a_variance(formula: Term, means: Sequence[Term]) -> bool:
    """Say whether it bounds by a constant the variance about a stated mean, which a sample without noise meets."""
    variables, _, relation = unfolded(formula)
    if (
        relation.op != "<="
        or relation.args[0].op not in MEANS
        or any(v.name in relation.args[1].symbols for v in variables)
    ):
        return False
    spread = relation.args[0].args[0]
    inside = (
        spread.args[0].args[0]
        if spread.op == "^" and spread.args[0].op == "norm" and spread.args[1].value == 2
        else None
    )
    gaps = (
        minus(mean.args[0].args[0], mean.args[1]) for mean in means if mean.args[0].op in MEANS and mean.args[1] != ZERO
    )
    return inside is not None and (
        canonical(inside) in map(canonical, gaps)
        or any(m.args[1] == ZERO and m.args[0].args[:1] == (inside,) for m in means)
    )


def _stands_still(formula: Term) -> bool:
    """Say whether its instances are all alike once the sequences stand still, as its letters are only subscripts."""
    variables, conditions, relation = unfolded(formula)
    names = {variable.name for variable in variables if variable.kind == INDEX}

    def is_alike(term: Term) -> bool:
        if term.op == sorts.PAST or names.isdisjoint(term.symbols):
            return True
        rising = all(
            constant(minus(s, v)) is not None for s in term.subscripts for v in variables if v.name in s.symbols
        )
        return term.op != "name" and rising and all(map(is_alike, term.args[len(term.subscripts) :]))

    return is_alike(relation) and all(is_counting(each) or is_alike(each) for each in conditions)


def _is_bounded(formula: Term) -> bool:
    variables, conditions, _ = unfolded(formula)
    tops = {
        each.args[0] if "<" in each.op else each.args[1]
        for each in conditions
        if each.op in sorts.RELATIONS and is_counting(each)
    }
    return all(variable in tops for variable in variables if variable.kind == INDEX)


def _require_tables(formula: Term, others: Sequence[Term]) -> None:
    """A function that copies one tabulated point everywhere else meets a fact about its values alone."""
    for variable in (each for each in unfolded(formula)[0] if each.kind != INDEX):
        parents = [node for node in formula.walk() if variable in node.args and node.op != sorts.ALL]
        has_slopes = any("grad" in name or name[-1] == "'" for each in others for name in each.symbols)
        if has_slopes or not all(node.name for node in parents):
            raise Endless(f"no function was found that meets {plain(formula)}")


def _has_circle(owned: dict[Term, str]) -> bool:
    needs = {}
    for formula, owner in owned.items():
        offsets = _offsets(formula, unfolded(formula)[0][0])
        last = max(offset or 0 for _, offset in offsets)
        needs[owner] = {name for name, offset in offsets if offset == last and name != owner}
    try:
        TopologicalSorter(needs).prepare()
    except CycleError:
        return True
    return False


def stationary(hypotheses: Sequence[Term], claim: Term, standard: Collection[Term]) -> set[str]:
    """Return the sequences that must stand still. `standard` hypotheses are those of cited classes."""
    quantified = [h for h in hypotheses if unfolded(h)[0] and h not in standard]
    for formula in quantified:
        _require_tables(formula, [claim, *hypotheses])
    endless = [h for h in quantified if not _is_bounded(h)]
    means = [unfolded(h)[2] for h in endless if unfolded(h)[2].op == "="]
    variances = [h for h in endless if _is_a_variance(h, means)]
    options = {h: _owners(h) for h in endless if h not in variances}
    while True:
        still = {node.name for h, names in options.items() if not names for node in h.walk() if node.subscripts}
        narrowed = {h: [name for name in names if name not in still] for h, names in options.items()}
        owned = {h: names[0] for h, names in narrowed.items() if names}
        shared = Counter(owned.values())
        if _has_circle(owned) and max(shared.values()) == 1:
            narrowed = {h: [] for h in narrowed}
        narrowed = {h: names[1:] if names and shared[names[0]] > 1 else names for h, names in narrowed.items()}
        if narrowed == options:
            break
        options = narrowed
    # A variance is harmless only if the sample is free to equal its mean, or else stands still with all about it.
    samples = {name for h, name in owned.items() if unfolded(h)[2].op == "=" and unfolded(h)[2].args[0].op in MEANS}
    bound = [h for h in variances if samples.isdisjoint(h.symbols)]
    for formula in (h for h in bound if not {node.name for node in h.walk() if node.subscripts} <= still):
        raise Endless(f"no sequence was found that meets {plain(formula)}")
    for formula in (h for h, names in options.items() if not names and not _stands_still(h)):
        raise Endless(f"no sequence was found that meets {plain(formula)}")
    return still
