"""Tells z3 about the atoms: what defines them, and which values they can take together."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, permutations

from ratecert.certificates.core.atoms import Atoms
from ratecert.certificates.core.normalise import Theory, added
from ratecert.certificates.core.polynomials import Polynomial, product, total
from ratecert.certificates.core.statements import NONNEGATIVE, ZERO, Condition, Ratio, whole
from ratecert.verify.formulas.concrete import System
from ratecert.verify.formulas.sampling import definedness
from ratecert.verify.formulas.smt import Formula, Logic

MAX_MINORS = 60


def _equal(theory: Theory, left: Ratio, right: Ratio) -> Condition:
    difference = added(left, right.negative()).numerator
    return Condition(
        whole(theory.atoms.dot(difference, difference) if theory.atoms.is_vector(difference) else difference), ZERO
    )


def where_defined(theory: Theory, guards: Iterable[int], formula: Formula) -> Formula:
    conditions = definedness(theory)
    needed = [conditions[index] for index in sorted(guards)]
    return Logic("or", [Logic("not", [Logic("and", needed)]), formula]) if needed else formula


def atom_laws(theory: Theory, defined: set[int]) -> Iterator[Formula]:
    """Yield the laws that an extreme is one of its arguments, and a function has equal values at equal arguments."""
    arguments, calls = theory.arguments, dict[str, list[str]]()

    def law(labels: Sequence[str], *cases: Formula) -> Formula:
        guards = frozenset[int]().union(*(part.guards for label in labels for part in arguments[label]))
        return where_defined(theory, guards - defined, Logic("or", cases))

    for label, parts in arguments.items():
        atom = theory.atoms[label]
        if atom.kind == "extreme":
            yield law([label], *(_equal(theory, whole(Polynomial.monomial(label)), part) for part in parts))
        if atom.kind == "call" and atom.node:
            calls.setdefault(atom.node.name, []).append(label)
    for pair in (pair for labels in calls.values() for pair in combinations(labels, 2)):
        same = [_equal(theory, *parts) for parts in zip(*(arguments[label] for label in pair), strict=True)]
        values = _equal(theory, *(whole(Polynomial.monomial(label)) for label in pair))
        yield law(pair, Logic("not", [Logic("and", same)]), values)


def _determinant(rows: Sequence[Sequence[Polynomial]]) -> Polynomial:
    return total(
        (-1) ** sum(a > b for a, b in combinations(order, 2))
        * product(row[j] for row, j in zip(rows, order, strict=True))
        for order in permutations(range(len(rows)))
    )


def minors(atoms: Atoms, labels: Iterable[str], size: int) -> list[Condition]:
    """Require the principal minors of that size to be nonnegative, in these atoms' Gram and covariance matrices."""
    moments = {part for label in labels if atoms[label].kind == "mean" for part in atoms[label].parts}
    pairs = [atoms[label].parts for label in {*labels, *moments} if atoms[label].kind == "dot"]
    vectors = [Polynomial.monomial(label) for label in sorted({part for pair in pairs for part in pair})]
    scalars = [Polynomial.monomial(label) for label in sorted(moments) if not atoms[label].vector]
    families = [
        (vectors, atoms.dot),
        ([v for v in vectors if atoms.is_random(v)], lambda u, v: atoms.mean(atoms.dot(u, v))),
        ([v - atoms.mean(v) for v in vectors if atoms.is_random(v)], lambda u, v: atoms.mean(atoms.dot(u, v))),
        (
            [s - atoms.mean(s) for s in scalars if any(atoms[label].parts.count(*s.variables) > 1 for label in labels)],
            lambda s, t: atoms.mean(s * t),
        ),
    ]
    chosen = [(subset, entry) for members, entry in families for subset in combinations(members, size)][:MAX_MINORS]
    determinants = (_determinant([[entry(u, v) for v in subset] for u in subset]) for subset, entry in chosen)
    return [Condition(whole(determinant), NONNEGATIVE) for determinant in determinants]


def hypotheses_hold(system: System) -> list[Formula]:
    """Return formulas that say that the hypotheses hold and every division and root is defined, the claims' too."""
    theory = system.theory
    laws = atom_laws(theory, set(range(len(theory.guards))))
    return [*system.hypotheses, *definedness(theory), *theory.hypotheses.values(), *laws]


def counterexample_exists(system: System) -> list[Formula]:
    return [*hypotheses_hold(system), Logic("not", [Logic("and", system.claims)])]
