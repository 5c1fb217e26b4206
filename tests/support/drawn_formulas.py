"""Random statements, each part as text and as a Python function. They share no code with the product."""

import math
import operator
import re
from dataclasses import dataclass, field
from fractions import Fraction as F
from functools import partial
from random import Random

import sympy

SIGNS = {"<=": operator.le, "<": operator.lt, "=": operator.eq, ">=": operator.ge, ">": operator.gt}
NUMBERS = ["0", "1", "1", "2", "2", "3", "4", "1/2", "1/4", "3/2", "1.999", "2.001", "10"]
VALUES = [F(text) for text in str.split("0 0 1 1 -1 2 -2 1/2 -1/2 3 1/4 4 3/2 9/4 1/1000 999/1000 1000 -1000 -1/1000")]
DIGITS = 10**80


@dataclass
class Point:
    """`G` has a vector for each outcome. Once a root has been `rounded`, a near tie decides nothing."""

    values: dict
    odds: list
    function: object
    rounded: bool = False

    def root(self, x):
        if x < 0:
            raise ZeroDivisionError
        whole = math.isqrt(x.numerator * x.denominator * DIGITS**2)
        self.rounded |= (root := F(whole, x.denominator * DIGITS)) ** 2 != x
        return root


@dataclass
class Term:
    text: str
    at: object  # (point, outcome) -> a Fraction or a list of them


def apply(pattern, function, *terms):
    return Term(pattern.format(*(t.text for t in terms)), lambda p, k: function(*(t.at(p, k) for t in terms)))


def inner(u, v):
    return sum(a * b for a, b in zip(u, v, strict=True))


plus, minus = partial(apply, "({} + {})", operator.add), partial(apply, "({} - {})", operator.sub)
times, over = partial(apply, "({}*{})", operator.mul), partial(apply, "({}/{})", operator.truediv)
square, absolute = partial(apply, "({}^2)", lambda x: x * x), partial(apply, "abs({})", abs)
least, most = partial(apply, "min({}, {})", min), partial(apply, "max({}, {})", max)
dot, length2 = partial(apply, "dot({}, {})", inner), partial(apply, "(norm({})^2)", lambda u: inner(u, u))
moved = partial(apply, "({} + {}*{})", lambda u, c, v: [a + c * b for a, b in zip(u, v, strict=True)])


def constant(text):
    return Term(f"({text})", lambda p, k: F(text))


def name(text):
    return Term(text, lambda p, k: p.values[text][k] if text == "G" else p.values[text])


def root(x):
    return Term(f"sqrt({x.text})", lambda p, k: p.root(x.at(p, k)))


def length(u):
    return Term(f"norm({u.text})", lambda p, k: p.root(length2(u).at(p, k)))


def mean(x):
    def at(p, _):
        samples = [x.at(p, k) for k in range(len(p.odds))]
        return (
            [inner(p.odds, c) for c in zip(*samples, strict=True)]
            if isinstance(samples[0], list)
            else inner(p.odds, samples)
        )

    return Term(f"E[{x.text}]", at)


def call(x):
    return Term(f"f({x.text})", lambda p, k: p.function(x.at(p, k)))


@dataclass
class Relation:
    left: Term
    sign: str
    right: Term

    def __str__(self):
        return f"{self.left.text} {self.sign} {self.right.text}"

    def holds(self, point):
        """False if it is undefined, and None if rounding hides the answer."""
        try:
            pairs = [(self.left.at(point, k), self.right.at(point, k)) for k in range(len(point.odds))]
        except ZeroDivisionError:
            return None if point.rounded else False
        if point.rounded and any(isinstance(a, F) and abs(a - b) < F(1, 10**15) for a, b in pairs):
            return None
        return all(SIGNS[self.sign](a, b) for a, b in pairs)


@dataclass
class Drawing:
    """Most claims are a known inequality with drawn parts and constants, so that many are true or nearly so."""

    random: Random
    family: str
    hypotheses: list = field(default_factory=list)

    def number(self):
        return constant(self.random.choice(NUMBERS))

    def vector(self):
        pick = lambda: name(self.random.choice("uvGG" if self.family == "random" else "uv"))  # noqa: E731
        return (
            pick()
            if self.random.random() < 0.6
            else moved(pick(), self.random.choice([self.number(), constant("-1"), name("x")]), pick())
        )

    def scalar(self, depth):
        choice, part = self.random.choice, lambda: self.scalar(depth - 1)
        if depth <= 0:
            return self.number() if self.random.random() < 0.3 else name(choice("xxyyz"))
        ways = [lambda op=op: op(part(), part()) for op in (plus, minus, times, times, over)] + [part, part]
        ways += {
            "kinks": [lambda: absolute(part()), lambda: least(part(), part()), lambda: most(part(), part())],
            "roots": [lambda: root(part()), lambda: root(plus(square(part()), self.number()))],
            "calls": [lambda: call(part())] * 3,
            "vectors": [lambda: dot(self.vector(), self.vector()), lambda: length(self.vector())] * 2,
            "random": [lambda: mean(length2(self.vector())), lambda: mean(dot(self.vector(), self.vector()))] * 2,
        }.get(self.family, [lambda: square(part())])
        return choice(ways)()

    def hypothesis(self):
        choice, x = self.random.choice, name(self.random.choice("xyz"))
        ways = [
            lambda: Relation(x, choice([">", ">="]), constant("0")),
            lambda: Relation(x, choice([">", ">="]), constant("0")),
            lambda: Relation(x, choice(list(SIGNS)), self.number()),
            lambda: Relation(x, choice(list(SIGNS)), self.scalar(1)),
            lambda: Relation(self.scalar(1), choice(list(SIGNS)), self.scalar(1)),
        ]
        if self.family == "random":
            noise = mean(length2(moved(name("G"), constant("-1"), name("u"))))
            ways += [lambda: Relation(mean(name("G")), "=", name("u")), lambda: Relation(noise, "<=", name("z"))] * 2
        return choice(ways)()

    def sides(self):
        a, b, c, k = self.scalar(1), self.scalar(1), self.scalar(self.random.randint(0, 2)), self.number()
        u, v = self.vector(), self.vector()
        ways = [
            (self.scalar(2), self.scalar(2)),
            (times(k, times(a, b)), plus(square(a), square(b))),
            (square(plus(a, b)), times(k, plus(square(a), square(b)))),
            (times(a, plus(b, c)), plus(times(a, b), times(c, a))),
            (a, plus(a, c)),
        ]
        for h in (h for h in self.hypotheses if h.left.text != "E[G]"):
            small, large = (h.left, h.right) if "<" in h.sign else (h.right, h.left)
            ways += [(op(small, c), op(large, c)) for op in (times, self.random.choice([plus, over]))]
            ways += [(call(small), call(large))] * (self.family == "calls")
        special = {
            "kinks": [(absolute(plus(a, b)), plus(absolute(a), absolute(b))), (times(k, least(a, b)), plus(a, b))],
            "roots": [(times(k, root(times(a, b))), plus(a, b)), (root(square(a)), a), (square(root(a)), a)],
            "vectors": [
                (times(k, dot(u, v)), plus(length2(u), length2(v))),
                (square(dot(u, v)), times(length2(u), length2(v))),
                (length(moved(u, k, v)), plus(length(u), times(self.number(), length(v)))),
            ],
            "random": [
                (length2(mean(u)), times(k, mean(length2(u)))),
                (mean(length2(u)), plus(length2(mean(u)), times(k, name("z")))),
                (mean(dot(u, v)), dot(mean(u), mean(v))),
                (square(mean(dot(u, v))), mean(square(dot(u, v)))),
                (length2(u), mean(length2(u))),
            ],
        }.get(self.family)
        return self.random.choice(special if special and self.random.random() < 0.5 else ways)


def draw_statement(seed):
    random = Random(seed)
    drawing = Drawing(random, random.choice(["plain", "plain", "kinks", "roots", "calls", "vectors", "random"]))
    drawing.hypotheses += [drawing.hypothesis() for _ in range(random.randint(0, 4))]
    left, right = drawing.sides()
    return drawing.hypotheses, Relation(left, random.choice(["<="] * 6 + list(SIGNS)), right)


def draw_point(random, hypotheses):
    """Names are moved onto their bounds, since chance seldom meets an equation."""
    dimension, odds = random.randint(1, 3), random.choice([[F(1)], [F(1, 2)] * 2, [F(1, 10), F(3, 10), F(3, 5)]])
    vector, table = lambda: random.choices(VALUES, k=dimension), {}
    values = {"u": vector(), "v": vector(), "G": [vector() for _ in odds]} | {x: random.choice(VALUES) for x in "xyz"}
    point = Point(values, odds, lambda x: table.setdefault(round(x, 40), random.choice(VALUES)))
    for h in hypotheses:
        named, other = (h.left, h.right) if h.left.text in values else (h.right, h.left)
        if named.text in values and (h.sign == "=" or random.random() < 0.4):
            try:
                values[named.text] = other.at(point, 0)
            except ZeroDivisionError:
                continue
    return point


def printed_point(counterexample):
    """From the text that a user sees."""
    point = Point({}, list(map(F, counterexample.get("probabilities", ["1"]))), None)

    def read(shown):
        if isinstance(shown, list):
            return list(map(read, shown))
        point.rounded |= "sqrt" in shown
        return F(str(sympy.sympify(shown).evalf(80))) if "sqrt" in shown else F(shown)

    table = {}
    for label, shown in counterexample["values"].items():
        argument = re.fullmatch(r"f\((.*)\)", label)
        (table if argument else point.values)[read(argument[1]) if argument else label] = read(shown)
    point.function = lambda x: next(value for at, value in table.items() if abs(at - x) < F(1, 10**30))
    return point
