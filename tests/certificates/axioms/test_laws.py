from decimal import Context
from fractions import Fraction as F
from itertools import product

import pytest
from shorthand import term

from ratecert.certificates.axioms import optimality
from ratecert.certificates.axioms.laws import law, laws
from ratecert.certificates.core.canonical import ZERO
from ratecert.certificates.core.errors import InputError
from ratecert.certificates.core.sorts import ALL, EXP, IMPLIES, INVERSE, LOG, POW
from ratecert.certificates.core.terms import build, implication, minus, named
from ratecert.certificates.witnesses.models import Model
from ratecert.certificates.witnesses.points import Entry, Point
from ratecert.certificates.witnesses.surds import sign


def exact(*rows):
    return [tuple(map(F, row)) for row in rows]


# Some matrices are not symmetric, and those with a row or a column of zeros stand for rectangular ones.
MATRICES = exact(
    *((0, 0, 0, 0), (1, 0, 0, 1), (2, 1, 1, 1), (1, -1, -1, 2), (1, 0, 0, -2), (1, 3, -3, 1), (0, -1, 1, 0)),
    *((0, 1, -1, 0), (1, 2, 0, 0), (1, 0, 2, 0), (1, 1, 1, 1), ("1/2", 0, 0, "1/2"), (-1, 2, -2, -1)),
)
VALUES = {
    "scalar": exact([-2], ["-1/2"], [0], ["1/2"], [1], [2], [4]),
    "index": exact([-1], [0], [1], [2], [3]),
    "vector": exact((0, 0), (1, 0), (-1, 2), (3, "1/2")),
    "matrix": MATRICES,
}
DIGITS, MARGIN = Context(prec=60), F(1, 10**45)


def rounded(function, *values):
    return F(function(*(DIGITS.divide(value.numerator, value.denominator) for value in values)))


class Plane(Model):
    """Values are exact, but for exp, log, real powers and operator norms. A relation on those gets a margin."""

    def __init__(self, values, functions=None, point=None):
        super().__init__(point or Point(2))
        self.bound, self.functions, self.is_rounded = values, functions or {}, False

    def _compute(self, node, outcome):
        if node.name in self.functions:
            return self.functions[node.name](*(self.value(arg, outcome) for arg in node.args))
        if node.op not in (EXP, LOG, POW, INVERSE) and not (node.op == "norm" and node.args[0].matrix):
            return super()._compute(node, outcome)
        first, last = self.value(node.args[0]), self.value(node.args[-1])
        if node.op == POW and last[0].denominator == 1:
            return (first[0] ** last[0] if first[0] or last[0] >= 0 else F(0),)
        if node.op == INVERSE:
            a, b, c, d = first
            return tuple(entry / (a * d - b * c) if a * d != b * c else F(0) for entry in (d, -b, -c, a))
        self.is_rounded = True
        if node.op == "norm":
            a, b, c, d = first
            trace, determinant = a * a + b * b + c * c + d * d, (a * d - b * c) ** 2
            return (rounded(DIGITS.sqrt, (trace + rounded(DIGITS.sqrt, trace**2 - 4 * determinant)) / 2),)
        if node.op == POW:
            return (rounded(DIGITS.power, first[0], last[0]),)
        return (rounded(DIGITS.exp if node.op == EXP else DIGITS.ln, first[0]),)

    def _at(self, name, value):
        return Plane(self.bound | {name: value}, self.functions)

    def _for_all_vectors(self, name, body):
        """The body is linear or quadratic in the vector, so if it fails anywhere then it does at one of these."""
        relation, vectors = body.args[1] if body.op == IMPLIES else body, exact((1, 0), (0, 1), (1, 1), (1, -1))
        if not relation.vector:
            a, c, both = (self._at(name, z).value(minus(*relation.args))[0] for z in vectors[:3])
            vectors += [(a + c - both, 2 * a), (2 * c, a + c - both)]
        return all(self._at(name, z).holds_at(body, 0) for z in vectors)

    def holds_at(self, relation, outcome):
        if relation.op == ALL:
            return self._for_all_vectors(relation.args[0].name, relation.args[1])
        if relation.op == IMPLIES:
            return not self.holds_at(relation.args[0], outcome) or self.holds_at(relation.args[1], outcome)
        if relation.matrix and relation.op != "=":
            z = named("direction", "vector")
            forms = build(relation.op, *(build("dot", z, build("*", side, z)) for side in relation.args))
            return self._for_all_vectors(z.name, implication(build(">", build("dot", z, z), term("0")), forms))
        if super().holds_at(relation, outcome):
            return True
        return self.is_rounded and "=" in relation.op and abs(self.value(minus(*relation.args))[0]) < MARGIN


def verdicts(formula, functions=None, **fixed):
    """Yield whether the conclusion holds, at each choice of values that meets the conditions."""
    variables, conditions = [], []
    while formula.op in (ALL, IMPLIES):
        (variables if formula.op == ALL else conditions).append(formula.args[0])
        formula = formula.args[1]
    for values in product(*(VALUES[variable.kind] for variable in variables)):
        at = Plane(fixed | {each.name: value for each, value in zip(variables, values, strict=True)}, functions)
        if all(at.holds_at(condition, 0) for condition in conditions):
            yield at.holds_at(formula, 0)


def holds(formula, functions=None, **fixed):
    return set(verdicts(formula, functions, **fixed)) == {True}


@pytest.mark.parametrize("name", laws().values())
def test_a_law_holds_and_has_no_free_name(name):
    assert holds(law(name))
    assert not law(name).symbols


@pytest.mark.parametrize(
    "false",
    [
        "(@all a (@all n (@implies (>= n 0) (>= (@pow a n) 0))))",
        "(@all a (@all m (@all n (= (@pow a (+ m n)) (* (@pow a m) (@pow a n))))))",
        "(@all s (> (@exp s) (+ 1 s)))",
        "(@all a (@implies (> a 0) (>= (@log a) (+ a -1))))",
        "(@all A (@all x (@all y (= (dot (* A x) y) (dot x (* A y))))))",
        "(@all A (@all B (= (norm (* A B)) (* (norm A) (norm B)))))",
        "(@all A (@implies (<= (* 0 (@identity)) A) (= (* A (@inverse A)) (@identity))))",
        "(@all A (@all B (@implies (<= A B) (@implies (<= B A) (= A B)))))",
        "(@all A (@implies (<= A (@identity)) (@implies (<= (* 0 A) A) (<= (norm A) 1))))",
    ],
)
def test_the_values_expose_a_false_law(false):
    assert False in verdicts(term(false))


def call(name, kind="scalar"):
    return lambda *args: named(name, kind, *args)


def taxicab(point):
    return (sum(map(abs, point)),)


def nonzeros(point):
    return (F(sum(entry != 0 for entry in point)),)


def shrunk(step, point):
    return tuple(sign(entry) * max(abs(entry) - step[0], F(0)) for entry in point)


def thresholded(step, point):
    return tuple(entry if entry**2 > 2 * step[0] else F(0) for entry in point)


@pytest.mark.parametrize(
    ("g", "mu", "is_true"),
    [((3, "1/2"), None, True), ((3, -1), "2", True), ((3, "1/2"), "3", False), ((3, 4), "2", False)],
)
def test_a_subgradient_obeys_its_statement(g, mu, is_true):
    """The point is named z, as the statement's own variable is."""
    functions = {"f": lambda z: (taxicab(z)[0] + z[0] ** 2 + z[1] ** 2,)}
    statement = optimality.subgradient(call("f"), term("z"), term("u"), mu and term(mu))
    assert holds(statement, functions, z=(F(1), F(0)), u=exact(g)[0]) == is_true


@pytest.mark.parametrize(
    ("h", "of", "is_convex", "is_true"),
    [
        (taxicab, shrunk, True, True),
        (taxicab, shrunk, False, True),
        (nonzeros, thresholded, False, True),
        (nonzeros, thresholded, True, False),
        (taxicab, thresholded, False, False),
    ],
)
def test_a_prox_obeys_its_statement(h, of, is_convex, is_true):
    statement = optimality.prox(call("h"), call("p", "vector"), is_convex=is_convex)
    assert holds(statement, {"h": h, "p": of}) == is_true


def box(point):
    return tuple(max(F(-1), min(F(2), entry)) for entry in point)


def axes(point):
    return (point[0], F(0)) if abs(point[0]) >= abs(point[1]) else (F(0), point[1])


def sides(point):
    return (F(3 if point[0] > 1 else -1), point[1])


@pytest.mark.parametrize(
    ("of", "is_convex", "is_true"),
    [(box, True, True), (box, False, True), (axes, False, True), (sides, False, True), (sides, True, False)],
)
def test_a_projection_obeys_its_statements(of, is_convex, is_true):
    def inside(point):
        return build("<=", named("outside", "scalar", point), term("0"))

    statements = optimality.projection(inside, call("p", "vector"), is_convex=is_convex)
    functions = {"p": of, "outside": lambda point: (F(of(point) != point),)}
    assert all(holds(statement, functions) for statement in statements) == is_true


@pytest.mark.parametrize(
    ("objective", "convex", "y", "needs", "grows"),
    [
        ("(+ (* a (h x)) (* 1/2 (^ (norm (+ x (- v))) 2)))", {"h": ZERO}, (2, 0), ["(>= (* 1 a) 0)"], True),
        ("(+ (* a (h x)) (* 1/2 (^ (norm (+ x (- v))) 2)))", None, (2, 0), [], False),
        ("(+ (g x) (* 1/2 (^ (norm (+ x (- v))) 2)))", {"h": ZERO}, (3, 0), [], False),
        ("(+ (dot x (* A x)) (* -2 (dot v x)))", [], (3, "1/2"), [], True),
        ("(^ (norm (+ x (- v))) 4)", [], (3, "1/2"), [], False),
    ],
)
def test_a_minimiser_obeys_its_statement(objective, convex, y, needs, grows):
    x, objective = term("x"), term(objective)
    conditions, rises = optimality.minimiser(objective, x, term("y"), convex)
    v, y, a, matrix = exact((3, "1/2"), y, [1], (1, 3, -3, 1))
    assert conditions == list(map(term, needs))
    assert (rises.args[1] != objective.replaced({"x": term("y")})) == grows
    assert holds(optimality.for_all([x], rises), {"h": taxicab, "g": nonzeros}, v=v, y=y, a=a, A=matrix)


def test_a_random_minimiser_is_not_averaged_by_a_mean_in_the_objective():
    """X is 1 or 3, so at each outcome the objective is 2|x|^2 + |x - G|^2, which is least at G/3."""
    objective, y = term("(+ (E (* X (dot x x))) (^ (norm (+ x (- G))) 2))"), term("(* 1/3 G)")
    try:
        _, rises = optimality.minimiser(objective, term("x"), y, [])
    except InputError:
        return
    drawn = {"X": exact([1], [3]), "G": exact((0, 0), (3, 0))}
    entries = {name: [Entry(outcome, (), value) for outcome, value in enumerate(drawn[name])] for name in drawn}
    assert not Plane({"x": (F(0), F(0))}, point=Point(2, (F(1, 2), F(1, 2)), entries)).failing_outcomes(rises)
