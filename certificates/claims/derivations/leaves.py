"""Proves one relation from others by the polynomial rules. Each leaf is about a single outcome."""

from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Any

from ratecert.certificates.axioms.writing import Written, written
from ratecert.certificates.claims.derivations.weights import weights_for
from ratecert.certificates.core.derivations import Step
from ratecert.certificates.core.grounding import Grounding
from ratecert.certificates.core.logic import Logic, Sequent
from ratecert.certificates.core.normalise import Theory
from ratecert.certificates.core.polynomials import ONE, Polynomial, total
from ratecert.certificates.core.statements import ZERO
from ratecert.certificates.core.terms import Term, number

derive, POINTWISE = Logic().derive, number(0)


class _Steps(list[Step]):
    def then(self, rule: str, *arguments: Any) -> int:
        self.append(Step(rule, arguments, f"step {len(self)}"))
        return len(self) - 1

    def concluding(self, line: int) -> list[Step]:
        self.then("conclude", "0", line)
        return self

    def reaching(self, target: Polynomial, theory: Theory, fixed: dict[str, Fraction]) -> int:
        """Add up multiples of the hypotheses and a constant. Where they miss the target, the core will say so."""
        facts = theory.hypotheses
        names = [name for name in facts if name not in fixed]
        rest = target - total(facts[name].ratio.numerator * weight for name, weight in fixed.items())
        equations = {place for place, name in enumerate(names) if facts[name].sign == ZERO}
        found = weights_for(rest, [*(facts[name].ratio.numerator for name in names), ONE], equations)
        lines = [self.then("constant", Polynomial.of(found.pop(len(names), 0)))]
        for name, weight in (fixed | {names[place]: weight for place, weight in found.items()}).items():
            fact, factor = self.then("fact", name), Polynomial.of(weight)
            if facts[name].sign == ZERO:
                lines.append(self.then("scale", fact, factor))
            else:
                lines.append(self.then("multiply", fact, self.then("constant", factor)))
        return self.then("add", *lines)


def _polynomial(theory: Theory, term: Written) -> Polynomial:
    return theory.ratio(Grounding(POINTWISE).relation(term.equals(term)).args[0]).numerator


def slack(line: Sequent) -> Written:
    """Return the larger side of an inequality, less the smaller."""
    left, right = map(written, line.formula.args)
    return right - left if line.formula.op == "<=" else left - right


def linear(goal: Term, *lines: Sequent, weighted: Sequence[tuple[Fraction, Sequent]] = ()) -> Sequent:
    """Prove the goal as a combination of the lines. Those that are `weighted` come with their weights."""
    if same := next((line for line in lines if line.formula == goal), None):
        return same

    def leaf(theory: Theory) -> list[Step]:
        steps, (ratio, sign) = _Steps(), theory.goals[0]
        fixed = {f"given:{place}": weight for place, (weight, _) in enumerate(weighted)}
        line = steps.reaching(ratio.numerator, theory, fixed)
        if sign == ZERO:
            line = steps.then("both", line, steps.reaching(-ratio.numerator, theory, fixed))
        return steps.concluding(line)

    return derive("leaf", leaf, POINTWISE, goal, *(line for _, line in weighted), *lines)


def semidefinite(form: Written, vectors: Sequence[Written]) -> Sequent:
    """Prove that a quadratic form in the vectors is nonnegative, by completing a square in each of them in turn."""

    def leaf(theory: Theory) -> list[Step]:
        steps, rest, dot = _Steps(), theory.goals[0].ratio.numerator, theory.atoms.dot
        bases = [_polynomial(theory, vector) for vector in vectors]
        lines = [steps.then("constant", Polynomial())]
        for place, base in enumerate(bases):
            pivot, *row = (Fraction(rest.terms.get(min(dot(base, other).terms), 0)) for other in bases[place:])
            if pivot > 0:
                root = base + total(other * (x / (2 * pivot)) for x, other in zip(row, bases[place + 1 :], strict=True))
                rest -= dot(root, root) * pivot
                factor = steps.then("constant", Polynomial.of(pivot))
                lines.append(steps.then("multiply", steps.then("square", root), factor))
        return steps.concluding(steps.then("add", *lines))

    return derive("leaf", leaf, POINTWISE, form >= 0)


@lru_cache(maxsize=256)
def square(base: Written) -> Sequent:
    def leaf(theory: Theory) -> list[Step]:
        steps = _Steps()
        return steps.concluding(steps.then("square", _polynomial(theory, base)))

    return derive("leaf", leaf, POINTWISE, base.squared() >= 0)


def product(first: Sequent, second: Sequent) -> Sequent:
    def leaf(_: Theory) -> list[Step]:
        steps = _Steps()
        return steps.concluding(steps.then("multiply", steps.then("fact", "given:0"), steps.then("fact", "given:1")))

    return derive("leaf", leaf, POINTWISE, slack(first) * slack(second) >= 0, first, second)


def cauchy(u: Written, v: Written) -> Sequent:
    def leaf(theory: Theory) -> list[Step]:
        steps = _Steps()
        return steps.concluding(steps.then("cauchy", _polynomial(theory, u), _polynomial(theory, v)))

    return derive("leaf", leaf, POINTWISE, u.dot(v).squared() <= u.squared() * v.squared())


def by_squares(small: Written, large: Written, *lines: Sequent) -> Sequent:
    """Prove small <= large, where the lines combine to large >= 0 and to small^2 <= large^2."""

    def leaf(theory: Theory) -> list[Step]:
        steps, a, b = _Steps(), _polynomial(theory, large), -_polynomial(theory, small)
        sign, squares = steps.reaching(a, theory, {}), steps.reaching(a**2 - b**2, theory, {})
        return steps.concluding(steps.then("root", sign, b, squares))

    return derive("leaf", leaf, POINTWISE, small <= large, *lines)
