"""Gathers the facts that a statement offers so far, with those that follow from them at once."""

from collections.abc import Iterator
from itertools import combinations

from ratecert.certificates.core.polynomials import Polynomial
from ratecert.certificates.core.rules import Line
from ratecert.certificates.core.statements import ZERO
from ratecert.certificates.core.terms import WrittenStatement
from ratecert.verify.formulas.algebra import by_power
from ratecert.verify.formulas.deduction import Deduction

MAX_NORMS = 6


def _cauchy_schwarz(rules: Deduction) -> Iterator[Line]:
    """Yield |<u, v>| <= norm(u) norm(v), which is linear in the inner product, for the norms that appear."""
    theory, norms = rules.theory, []
    for label, atom in theory.atoms.items():
        if atom.kind == "root" and atom.node and atom.node.op == "norm":
            vector = theory.ratio(atom.node.args[0])
            if not vector.guards and vector.numerator:
                norms.append((vector.numerator, rules.fact(f"{label}:sign"), rules.fact(f"{label}:square")))
    for (u, s, s_squared), (v, t, t_squared) in combinations(norms[:MAX_NORMS], 2):
        squares = rules.add(
            rules.cauchy(u, v), rules.scale(s_squared, t.polynomial**2), rules.scale(t_squared, theory.atoms.dot(u, u))
        )
        for direction in (1, -1):
            yield rules.root(rules.multiply(s, t), theory.atoms.dot(u, v) * direction, squares)


def _squared_cauchy_schwarz(rules: Deduction, statement: WrittenStatement) -> Iterator[Line]:
    """Yield the squared inequality for each inner product that appears, if inner products are multiplied anywhere."""
    theory = rules.theory
    monomials = (m for c in (*theory.goals, *theory.hypotheses.values()) for m in c.ratio.numerator.terms)
    if any(sum(theory.atoms[label].kind == "dot" for label in monomial) > 1 for monomial in monomials):
        products = dict.fromkeys(
            node for relation in statement.relations for node in relation.walk() if node.op == "dot"
        )
        for node in list(products)[:MAX_NORMS]:
            yield rules.cauchy(*(theory.ratio(vector).numerator for vector in node.args))


def known_lines(rules: Deduction, statement: WrittenStatement) -> list[Line]:
    """Return the usable facts as lines. Later hypotheses come first: in a proof they are the nearer to the goal."""
    theory = rules.theory
    lines = [
        rules.fact(name) for name, fact in reversed(theory.hypotheses.items()) if fact.ratio.guards <= rules.defined
    ]
    lines += [*_cauchy_schwarz(rules), *_squared_cauchy_schwarz(rules, statement)]
    return lines + [rules.expect(line) for line in lines if theory.atoms.is_random(line.polynomial)]


def conjugate(rules: Deduction, line: Line) -> Polynomial | None:
    """Return P + N for a fact P - N >= 0 with a root in it, since their product compares the squares."""
    p, atoms = line.polynomial, rules.theory.atoms
    if line.sign == ZERO or len(p.terms) < 2 or not any(atoms[label].kind == "root" for label in p.variables):
        return None
    return Polynomial((monomial, max(coefficient, -coefficient)) for monomial, coefficient in p.terms.items())


def solved_for(rules: Deduction, statement: WrittenStatement) -> set[str]:
    """Return what each equation should eliminate: the scalar that it defines, or a vector, if possible a random one."""
    defined = (h.args[0] for h in statement.hypotheses if h.op == "=" and not h.vector)
    theory, chosen = rules.theory, {side.name for side in defined if side.op == "name"}
    for hypothesis in (h for h in statement.hypotheses if h.vector):
        p = theory.condition(hypothesis).ratio.numerator
        vectors = [label for label in sorted(p.variables) if theory.atoms[label].vector and label not in chosen]
        vectors.sort(
            key=lambda v: (not theory.atoms[v].random, len(by_power(p, v)[1].variables), theory.atoms[v].kind != "mean")
        )
        chosen.update(vectors[:1])
    return chosen
