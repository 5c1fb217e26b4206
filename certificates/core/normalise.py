"""Relations as signs of polynomials. Nothing that divides or takes a root may be used until its guards are proved."""

from collections import Counter
from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import NamedTuple

from ratecert.certificates.core.atoms import Atom, Atoms
from ratecert.certificates.core.polynomials import ONE, Polynomial, product, total
from ratecert.certificates.core.terms import Node, Statement

POSITIVE, NONNEGATIVE, ZERO = ">", ">=", "="


class Ratio(NamedTuple):
    """The value is numerator / product of divisors, provided that the guards of these numbers hold."""

    numerator: Polynomial
    divisors: Counter[Polynomial]
    guards: frozenset[int]

    def times(self, other: "Ratio") -> "Ratio":
        return Ratio(self.numerator * other.numerator, self.divisors + other.divisors, self.guards | other.guards)

    def negative(self) -> "Ratio":
        return self._replace(numerator=-self.numerator)

    @property
    def key(self) -> object:
        return self.numerator, frozenset(self.divisors.items())


def whole(polynomial: Polynomial, guards: frozenset[int] = frozenset()) -> Ratio:
    return Ratio(polynomial, Counter(), guards)


def added(*parts: Ratio) -> Ratio:
    common: Counter[Polynomial] = Counter()
    for part in parts:
        common |= part.divisors
    numerator = total(product([part.numerator, *(common - part.divisors).elements()]) for part in parts)
    return Ratio(numerator, common, frozenset[int]().union(*(part.guards for part in parts)))


class Condition(NamedTuple):
    """ratio > 0, >= 0 or = 0."""

    ratio: Ratio
    sign: str

    def cleared(self, orientations: Mapping[Polynomial, Polynomial]) -> Polynomial:
        """A polynomial of the same sign, given for each divisor a factor that makes it positive."""
        odd = [divisor for divisor, power in self.ratio.divisors.items() if power % 2 and self.sign != ZERO]
        return product([self.ratio.numerator, *(orientations[divisor] for divisor in odd)])


class Guard(NamedTuple):
    """A divisor must not be zero, and a radicand must not be negative. `node` is where it was met."""

    divides: bool
    ratio: Ratio
    node: Node


class Theory:
    """Stored certificates cite the facts, guards and atoms by the names and numbers that they are given here."""

    def __init__(self) -> None:
        self.atoms = Atoms()
        self.guards: list[Guard] = []
        self.facts: dict[str, Condition] = {}
        self.goals: list[Condition] = []
        # The arguments of each atom that has any. An extreme equals one of its own.
        self.arguments: dict[str, tuple[Ratio, ...]] = {}
        self._labels: dict[object, str] = {}
        self._guard_numbers: dict[object, int] = {}
        self._ratios: dict[Node, Ratio] = {}

    @classmethod
    def of(cls, statement: Statement) -> "Theory":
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
                theory.facts[f"given:{index}"] = condition
                continue
            for label in vectors:
                projection = theory._dot(condition.ratio, whole(Polynomial.monomial(label)))
                theory.facts[f"given:{index}:{label}"] = Condition(projection, ZERO)
        return theory

    def condition(self, relation: Node) -> Condition:
        small, large = map(self.ratio, relation.args if "<" in relation.op else relation.args[::-1])
        return Condition(added(large, small.negative()), relation.op.replace("<", ">"))

    def ratio(self, node: Node) -> Ratio:
        if node not in self._ratios:
            self._ratios[node] = self._translate(node)
        return self._ratios[node]

    def _translate(self, node: Node) -> Ratio:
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
                return _multiplied(parts)
            case "/":
                return self._reciprocal(parts[0], node.args[0])
            case "dot":
                return self._dot(*parts)
            case "E":
                return self._mean(parts[0])
            case "call":
                return self._atom(node.name, Atom("call", node.vector, node.random, node=node), parts)[1]
        return self._extreme(node, [parts[0], parts[0].negative()] if node.op == "abs" else parts)

    def _atom(self, function: str, atom: Atom, arguments: list[Ratio]) -> tuple[str, Ratio]:
        """The same function of the same arguments is the same atom."""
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

    def _reciprocal(self, ratio: Ratio, node: Node) -> Ratio:
        """The divisors are the variables common to all terms, and what is left of the polynomial."""
        terms = ratio.numerator.terms
        common = Counter(min(terms, default=()))
        for monomial in terms:
            common &= Counter(monomial)
        scale = 1 / Fraction(terms[max(terms)] if terms else 1)
        rest = Polynomial((tuple(sorted((Counter(m) - common).elements())), c * scale) for m, c in terms.items())
        divisors = Counter([*map(Polynomial.monomial, sorted(common.elements())), *([] if rest == ONE else [rest])])
        guards = ratio.guards.union(*(self._guard(Guard(True, whole(divisor), node)) for divisor in divisors))
        return Ratio(product(ratio.divisors.elements()) * scale, divisors, guards)

    def _radicand(self, node: Node) -> Ratio:
        inside = self.ratio(node.args[0])
        if node.op == "norm":
            return self._dot(inside, inside)
        return inside._replace(guards=inside.guards | self._guard(Guard(False, inside, node.args[0])))

    def _power(self, base: Node, exponent: int) -> Ratio:
        squared = base.op in ("sqrt", "norm") and exponent % 2 == 0
        ratio, count = (self._radicand(base), abs(exponent) // 2) if squared else (self.ratio(base), abs(exponent))
        ratio = self._reciprocal(ratio, base) if exponent < 0 else ratio
        return _multiplied([whole(ONE, ratio.guards), *[ratio] * count])

    def _root(self, node: Node) -> Ratio:
        radicand = self._radicand(node)
        label, root = self._atom("sqrt", Atom("root", False, node.random, node=node), [radicand])
        self.facts.setdefault(f"{label}:sign", Condition(root, NONNEGATIVE))
        self.facts.setdefault(f"{label}:square", Condition(added(root.times(root), radicand.negative()), ZERO))
        return root

    def _extreme(self, node: Node, parts: list[Ratio]) -> Ratio:
        least = node.op == "min"
        label, extreme = self._atom("min" if least else "max", Atom("extreme", False, node.random, node=node), parts)
        for index, part in enumerate(parts):
            excess = added(extreme, part.negative())
            self.facts.setdefault(f"{label}:{index}", Condition(excess.negative() if least else excess, NONNEGATIVE))
        return extreme

    def _mean(self, ratio: Ratio) -> Ratio:
        """A random divisor cannot move out of the expectation, so its reciprocal becomes an atom."""
        numerator, fixed = ratio.numerator, Counter[Polynomial]()
        for divisor in ratio.divisors.elements():
            if not self.atoms.is_random(divisor):
                fixed[divisor] += 1
                continue
            label, reciprocal = self._atom("/", Atom("reciprocal", False, True), [whole(divisor)])
            inverts = whole(reciprocal.numerator * divisor - 1, ratio.guards)
            self.facts.setdefault(f"{label}:inverse", Condition(inverts, ZERO))
            numerator *= reciprocal.numerator
        return Ratio(self.atoms.mean(numerator), fixed, ratio.guards)


def _multiplied(parts: Iterable[Ratio]) -> Ratio:
    result, *others = parts
    for other in others:
        result = result.times(other)
    return result
