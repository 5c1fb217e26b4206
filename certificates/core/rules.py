"""Defines the rules by which one sign follows from others. Every proof is a list of their uses.

A Bernstein expansion, a weighted product of hypotheses and a sum of squares are all identities, and need no rule of
their own. With random quantities, a line holds at almost every outcome at which its assumptions do.
"""

from dataclasses import dataclass
from typing import Any

from ratecert.certificates.core.combinations import Combination, require_nonnegative, require_squares
from ratecert.certificates.core.errors import Rejected, quoted
from ratecert.certificates.core.forms import Form
from ratecert.certificates.core.polynomials import ONE, Polynomial, product, total
from ratecert.certificates.core.statements import NONNEGATIVE, POSITIVE, ZERO, Condition, Fact, Statement

Assumption = tuple[Polynomial, str]


@dataclass(frozen=True, eq=False)
class Line:
    """A line says polynomial > 0, >= 0 or = 0 under the assumptions, by that rule from those arguments."""

    polynomial: Polynomial
    sign: str
    assumptions: frozenset[Assumption]
    rule: str
    arguments: tuple["Line | Polynomial | str", ...]


def _require(holds: object, rule: str) -> None:
    if not holds:
        raise Rejected(f"the rule {rule} does not apply")


def _line(rule: str, polynomial: Polynomial, sign: str, *arguments: Line | Polynomial | str) -> Line:
    inherited = (argument.assumptions for argument in arguments if isinstance(argument, Line))
    return Line(polynomial, sign, frozenset[Assumption]().union(*inherited), rule, arguments)


def _by_cases(rule: str, subject: Polynomial | str, cases: list[tuple[Assumption, Line]]) -> Line:
    lines = [line for _, line in cases]
    _require(all(line.polynomial == lines[0].polynomial for line in lines), rule)
    sign = lines[0].sign if all(line.sign == lines[0].sign for line in lines) else NONNEGATIVE
    still_open = frozenset[Assumption]().union(*(line.assumptions - {case} for case, line in cases))
    return Line(lines[0].polynomial, sign, still_open, rule, (subject, *lines))


# Each letter is an argument: a Line, a Polynomial, Text or a Combination. A star is any number of lines.
SIGNATURES = {
    "fact": "T",
    "assume": "PT",
    "constant": "P",
    "square": "P",
    "cauchy": "PP",
    "add": "L*",
    "multiply": "L*",
    "scale": "LP",
    "divide": "LLP",
    "both": "LL",
    "absurd": "LPT",
    "root": "LPL",
    "expect": "L",
    "split": "PLL",
    "choose": "T*",
    "define": "TL",
    "conclude": "TL",
    "combine": "TC",
}


class Rules:
    def __init__(self, statement: Statement) -> None:
        self.statement = statement
        self.defined: set[int] = set()
        self.concluded: set[int] = set()
        self._orientations: dict[Polynomial, Polynomial] = {}

    def cleared(self, condition: Condition | Fact) -> Polynomial:
        """Return a polynomial that has the relation's sign."""
        if isinstance(condition, Fact):
            raise Rejected("only the rule combine applies to a form")
        if not condition.ratio.guards <= self.defined:
            raise Rejected("a division or a root is used before it is shown to be defined")
        return condition.cleared(self._orientations)

    def _form(self, relation: Condition | Fact) -> Form[Any]:
        return relation.build() if isinstance(relation, Fact) else self.statement.atoms.form_of(self.cleared(relation))

    def _hypothesis(self, name: str) -> Condition | Fact:
        if name not in self.statement.hypotheses:
            raise Rejected(f"the claim gives no fact {quoted(name)}")
        return self.statement.hypotheses[name]

    def fact(self, name: str) -> Line:
        """Cite a hypothesis, or what defines a root, an extreme or a reciprocal."""
        hypothesis = self._hypothesis(name)
        return _line("fact", self.cleared(hypothesis), hypothesis.sign, name)

    def assume(self, p: Polynomial, sign: str) -> Line:
        _require(sign in (POSITIVE, NONNEGATIVE, ZERO), "assume")
        return Line(p, sign, frozenset([(p, sign)]), "assume", (p, sign))

    def constant(self, p: Polynomial) -> Line:
        _require(not p.variables and p.constant >= 0, "constant")
        return _line("constant", p, POSITIVE if p else ZERO, p)

    def square(self, p: Polynomial) -> Line:
        """State that the square of a scalar, or of a vector's norm, is nonnegative."""
        atoms = self.statement.atoms
        return _line("square", atoms.dot(p, p) if atoms.is_vector(p) else p * p, NONNEGATIVE, p)

    def cauchy(self, u: Polynomial, v: Polynomial) -> Line:
        dot = self.statement.atoms.dot
        return _line("cauchy", dot(u, u) * dot(v, v) - dot(u, v) ** 2, NONNEGATIVE, u, v)

    def add(self, *lines: Line) -> Line:
        signs = {line.sign for line in lines}
        sign = POSITIVE if POSITIVE in signs else NONNEGATIVE if NONNEGATIVE in signs else ZERO
        return _line("add", total(line.polynomial for line in lines), sign, *lines)

    def multiply(self, *lines: Line) -> Line:
        signs = {line.sign for line in lines}
        sign = ZERO if ZERO in signs else NONNEGATIVE if NONNEGATIVE in signs else POSITIVE
        return _line("multiply", product(line.polynomial for line in lines), sign, *lines)

    def scale(self, equation: Line, factor: Polynomial) -> Line:
        """Anything times zero is zero."""
        _require(equation.sign == ZERO, "scale")
        return _line("scale", equation.polynomial * factor, ZERO, equation, factor)

    def divide(self, line: Line, positive: Line, quotient: Polynomial) -> Line:
        _require(positive.sign == POSITIVE and quotient * positive.polynomial == line.polynomial, "divide")
        return _line("divide", quotient, line.sign, line, positive, quotient)

    def both(self, above: Line, below: Line) -> Line:
        """Derive p = 0 from p >= 0 and -p >= 0."""
        _require(not above.polynomial + below.polynomial, "both")
        return _line("both", above.polynomial, ZERO, above, below)

    def absurd(self, line: Line, p: Polynomial, sign: str) -> Line:
        """Anything follows from a false statement about a number."""
        value = line.polynomial.constant
        false = value < 0 or (value == 0 and line.sign == POSITIVE) or (value > 0 and line.sign == ZERO)
        _require(false and not line.polynomial.variables and sign in (POSITIVE, NONNEGATIVE, ZERO), "absurd")
        return _line("absurd", p, sign, line, p, sign)

    def root(self, a: Line, b: Polynomial, squares: Line) -> Line:
        """Derive a + b >= 0 from a >= 0 and a^2 - b^2 >= 0, strictly if the squares differ."""
        _require(squares.polynomial == a.polynomial**2 - b**2, "root")
        return _line("root", a.polynomial + b, POSITIVE if squares.sign == POSITIVE else NONNEGATIVE, a, b, squares)

    def expect(self, line: Line) -> Line:
        """Take the expectation of a line, but not under a random assumption, which holds at some outcomes only."""
        atoms = self.statement.atoms
        _require(not any(atoms.is_random(p) for p, _ in line.assumptions), "expect")
        return _line("expect", atoms.mean(line.polynomial), line.sign, line)

    def split(self, p: Polynomial, if_positive: Line, otherwise: Line) -> Line:
        return _by_cases("split", p, [((p, POSITIVE), if_positive), ((-p, NONNEGATIVE), otherwise)])

    def alternatives(self, label: str) -> list[Polynomial]:
        """List polynomials of which one is zero, since an extreme equals one of its arguments."""
        _require(self.statement.atoms[label].kind == "extreme", "choose")
        return [self.fact(f"{label}:{index}").polynomial for index in range(len(self.statement.arguments[label]))]

    def choose(self, label: str, *lines: Line) -> Line:
        cases = [(p, ZERO) for p in self.alternatives(label)]
        _require(len(cases) == len(lines), "choose")
        return _by_cases("choose", label, list(zip(cases, lines, strict=True)))

    def define(self, index: str, line: Line) -> Line:
        """Discharge a guard: a radicand is nonnegative, or a divisor d is not zero since d, -d or d^2 is positive."""
        _require(index in map(str, range(len(self.statement.guards))) and not line.assumptions, "define")
        divides, ratio, _ = self.statement.guards[int(index)]
        if divides:
            d = ratio.numerator
            factors = [factor for factor in (ONE, -ONE, d) if factor * d == line.polynomial]
            _require(factors and line.sign == POSITIVE, "define")
            self._orientations.setdefault(d, factors[0])
        else:
            _require(line.polynomial == self.cleared(Condition(ratio, NONNEGATIVE)), "define")
        self.defined.add(int(index))
        return _line("define", line.polynomial, line.sign, index, line)

    def conclude(self, index: str, line: Line) -> Line:
        _require(index in map(str, range(len(self.statement.goals))) and not line.assumptions, "conclude")
        goal = self.statement.goals[int(index)]
        _require(line.polynomial == self.cleared(goal) and goal.sign in (line.sign, NONNEGATIVE), "conclude")
        self.concluded.add(int(index))
        return _line("conclude", line.polynomial, line.sign, index, line)

    def remainders(self, goal: Condition | Fact, combination: Combination) -> list[Form]:
        cited = {name: self._form(self._hypothesis(name)) for name in combination.weights}
        return [form.substitute(self.statement.definitions) for form in combination.remainders(self._form(goal), cited)]

    def combine(self, index: str, combination: Combination) -> Line:
        """Conclude a goal that exceeds a nonnegative combination of hypotheses by a sum of squares."""
        _require(index in map(str, range(len(self.statement.goals))), "combine")
        goal = self.statement.goals[int(index)]
        _require(goal.sign == NONNEGATIVE, "combine")
        for name, weight in combination.weights.items():
            if self._hypothesis(name).sign != ZERO:
                require_nonnegative(name, weight, combination.degrees[0])
        for remainder in self.remainders(goal, combination):
            require_squares(remainder)
        self.concluded.add(int(index))
        return _line("combine", Polynomial() if isinstance(goal, Fact) else self.cleared(goal), NONNEGATIVE, index)
