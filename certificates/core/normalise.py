"""Turns relations into signs of polynomials. No division or root may be used until its guards are proved."""

from collections import Counter
from fractions import Fraction
from functools import reduce

from ratecert.certificates.core.atoms import Atom
from ratecert.certificates.core.errors import Rejected
from ratecert.certificates.core.polynomials import ONE, Polynomial, product, total
from ratecert.certificates.core.sorts import RELATIONS
from ratecert.certificates.core.statements import NONNEGATIVE, ZERO, Condition, Guard, Ratio, Statement, whole
from ratecert.certificates.core.terms import Term, WrittenStatement


def added(*parts: Ratio) -> Ratio:
    common: Counter[Polynomial] = Counter()
    for part in parts:
        common |= part.divisors
    numerator = total(product([part.numerator, *(common - part.divisors).elements()]) for part in parts)
    return Ratio(numerator, common, frozenset[int]().union(*(part.guards for part in parts)))


class Theory(Statement):
    """A theory is the statement that some terms make, which grows as more of them are translated.

    Stored certificates cite its hypotheses, guards and atoms by the names and numbers that they are given here. So the
    order in which terms are visited never changes, and an even power of a norm must not visit the norm.
    """

    hypotheses: dict[str, Condition]
    goals: list[Condition]

    def __init__(self) -> None:
        super().__init__({}, [])
        self._labels: dict[object, str] = {}
        self._guard_numbers: dict[object, int] = {}
        self._ratios: dict[Term, Ratio] = {}

    @classmethod
    def of(cls, statement: WrittenStatement) -> "Theory":
        theory = cls()
        hypotheses = [theory.condition(hypothesis) for hypothesis in statement.hypotheses]
        for claim in statement.claims:
            ratio, sign = theory.condition(claim)
            theory.goals.append(Condition(theory._dot(ratio, ratio) if claim.vector else ratio, sign))
        for label in [label for label, atom in theory.atoms.items() if atom.vector and atom.random]:
            theory.atoms.mean(Polynomial.monomial(label))
        vectors = [label for label, atom in theory.atoms.items() if atom.vector]
        for index, (hypothesis, condition) in enumerate(zip(statement.hypotheses, hypotheses, strict=True)):
            if not hypothesis.vector:
                theory.hypotheses[f"given:{index}"] = condition
                continue
            for label in vectors:
                projection = theory._dot(condition.ratio, whole(Polynomial.monomial(label)))
                theory.hypotheses[f"given:{index}:{label}"] = Condition(projection, ZERO)
        return theory

    def condition(self, relation: Term) -> Condition:
        if relation.op not in RELATIONS:
            raise Rejected("the polynomial rules apply to relations alone")
        small, large = map(self.ratio, relation.args if "<" in relation.op else relation.args[::-1])
        return Condition(added(large, small.negative()), relation.op.replace("<", ">"))

    def ratio(self, node: Term) -> Ratio:
        if node not in self._ratios:
            self._ratios[node] = self._translate(node)
        return self._ratios[node]

    def _translate(self, node: Term) -> Ratio:
        if not node.basic:
            raise Rejected("the polynomial rules know nothing of indices, sums, conditions or matrices")
        if node.op == "number":
            return whole(Polynomial.of(node.value))
        if node.op == "name":
            self.atoms.setdefault(node.name, Atom("name", node.vector, node.random, node=node))
            return whole(Polynomial.monomial(node.name))
        if node.op == "^":
            return self._power(node.args[0], int(node.args[1].value))
        if node.op in ("sqrt", "norm"):
            return self._root(node)
        parts = [self.ratio(argument) for argument in node.args]
        match node.op:
            case "+":
                return added(*parts)
            case "-":
                return parts[0].negative()
            case "*":
                return reduce(Ratio.times, parts)
            case "/":
                return self._reciprocal(parts[0], node.args[0])
            case "dot":
                return self._dot(*parts)
            case "E":
                return self._mean(parts[0])
            case "call":
                return self._atom(node.name, Atom("call", node.vector, node.random, node=node), parts)[1]
            case "abs":
                return self._extreme(node, [parts[0], parts[0].negative()])
            case "min" | "max":
                return self._extreme(node, parts)
        raise Rejected(f"{node.op} has no meaning as a quantity")

    def _atom(self, function: str, atom: Atom, arguments: list[Ratio]) -> tuple[str, Ratio]:
        """Return the label and the value of an atom. The same function of the same arguments is the same atom."""
        key = function, atom.random, *(argument.key for argument in arguments)
        label = self._labels.setdefault(key, f"#{len(self._labels)}")
        self.atoms.setdefault(label, atom)
        self.arguments.setdefault(label, tuple(arguments))
        return label, whole(Polynomial.monomial(label), frozenset[int]().union(*(part.guards for part in arguments)))

    def _guard(self, guard: Guard) -> frozenset[int]:
        index = self._guard_numbers.setdefault((guard.divides, guard.ratio.key), len(self.guards))
        if index == len(self.guards):
            self.guards.append(guard)
        return frozenset([index])

    def _dot(self, left: Ratio, right: Ratio) -> Ratio:
        numerator = self.atoms.dot(left.numerator, right.numerator)
        return Ratio(numerator, left.divisors + right.divisors, left.guards | right.guards)

    def _reciprocal(self, ratio: Ratio, node: Term) -> Ratio:
        """Invert a ratio. The divisors are the variables common to all its terms, and the polynomial that is left."""
        terms = ratio.numerator.terms
        common = Counter(min(terms, default=()))
        for monomial in terms:
            common &= Counter(monomial)
        scale = 1 / Fraction(terms[max(terms)] if terms else 1)
        rest = Polynomial((tuple(sorted((Counter(m) - common).elements())), c * scale) for m, c in terms.items())
        divisors = Counter([*map(Polynomial.monomial, sorted(common.elements())), *([] if rest == ONE else [rest])])
        guards = ratio.guards.union(*(self._guard(Guard(True, whole(divisor), node)) for divisor in divisors))
        return Ratio(product(ratio.divisors.elements()) * scale, divisors, guards)

    def _radicand(self, node: Term) -> Ratio:
        inside = self.ratio(node.args[0])
        if node.op == "norm":
            return self._dot(inside, inside)
        return inside._replace(guards=inside.guards | self._guard(Guard(False, inside, node.args[0])))

    def _power(self, base: Term, exponent: int) -> Ratio:
        squared = base.op in ("sqrt", "norm") and exponent % 2 == 0
        ratio, count = (self._radicand(base), abs(exponent) // 2) if squared else (self.ratio(base), abs(exponent))
        ratio = self._reciprocal(ratio, base) if exponent < 0 else ratio
        return reduce(Ratio.times, [whole(ONE, ratio.guards), *[ratio] * count])

    def _root(self, node: Term) -> Ratio:
        radicand = self._radicand(node)
        label, root = self._atom("sqrt", Atom("root", False, node.random, node=node), [radicand])
        self.hypotheses.setdefault(f"{label}:sign", Condition(root, NONNEGATIVE))
        self.hypotheses.setdefault(f"{label}:square", Condition(added(root.times(root), radicand.negative()), ZERO))
        return root

    def _extreme(self, node: Term, parts: list[Ratio]) -> Ratio:
        least = node.op == "min"
        label, extreme = self._atom("min" if least else "max", Atom("extreme", False, node.random, node=node), parts)
        for index, part in enumerate(parts):
            excess = added(extreme, part.negative())
            self.hypotheses.setdefault(
                f"{label}:{index}", Condition(excess.negative() if least else excess, NONNEGATIVE)
            )
        return extreme

    def _mean(self, ratio: Ratio) -> Ratio:
        """Return the expectation. A random divisor cannot move out of it, so its reciprocal becomes an atom."""
        numerator, fixed = ratio.numerator, Counter[Polynomial]()
        for divisor in ratio.divisors.elements():
            if not self.atoms.is_random(divisor):
                fixed[divisor] += 1
                continue
            label, reciprocal = self._atom("/", Atom("reciprocal", False, True), [whole(divisor)])
            inverts = whole(reciprocal.numerator * divisor - 1, ratio.guards)
            self.hypotheses.setdefault(f"{label}:inverse", Condition(inverts, ZERO))
            numerator *= reciprocal.numerator
        return Ratio(self.atoms.mean(numerator), fixed, ratio.guards)
