"""The inequalities of each class are axioms. Here they are evaluated exactly on members, alone and in sums."""

from fractions import Fraction as F
from math import isqrt

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from terms import BENT, BUMPY, CORNERED, MEMBERS, Bent, Interval, Separable, Turn, bowl, dot, pair, vector

import ratecert
from ratecert.certificates.axioms.classes import function_class
from ratecert.certificates.axioms.kinds import KINDS
from ratecert.certificates.core.forms import Vector

ORIGIN = vector(0, 0)
coordinates = st.fractions(-3, 3, max_denominator=4)
points = st.lists(st.builds(vector, coordinates, coordinates), min_size=1, max_size=3)


def roots(constants, term, offset):
    """sqrt((A - mu)(L - A)) times the offset, for curvatures that make it rational."""
    factors = (isqrt((part.right - constants["mu"]) * (constants["L"] - part.right)) for part in term.parts)
    return vector(*(factor * z for factor, z in zip(factors, pair(offset), strict=True)))


def slacks(name, constants, terms, queries, slopes=(ORIGIN,), least=()):
    """Each fact's value, once every oracle of every term has been asked at these points. The solution is 0."""
    members = function_class(name, {key: F(value) for key, value in constants.items()})
    unknown, values = members.unknown(), {"1": F(1)}
    vectors = {f"{term}*": slope for term, slope in zip(members.term_names, slopes, strict=True)}
    vectors |= {f"x{index}": point for index, point in enumerate(least)}
    for index, (part, term, slope) in enumerate(zip(members.parts, terms, slopes, strict=True)):
        samples = unknown.samples[index]
        if len(samples) > 1:
            values[f"least {part.name}"] = term.value(least[0]) - term.value(ORIGIN)
        for number, point in enumerate(queries):
            vectors[f"q{number}"] = point
            asked = unknown.solution()["x*"] + Vector.basis("x", f"q{number}")
            for step in [F(1, 2)] * (part.monotone) + [None] * bool(part.oracles - {"prox", "project", "lmo"}):
                unknown.prox(index, asked, step) if step else unknown.gradient(index, asked)
                landing, label = term.prox(point, step) if step else point, samples[-1].label
                vectors[f"g{label}"] = ((point - landing) / step if step else term.gradient(point)) - slope
                values[f"D{label}"] = term.value(landing) - term.value(ORIGIN) - dot(slope, landing)
                if any(kind.affine for kind in part.kinds):
                    vectors[f"r{label}"] = roots(constants, term, landing)

    def evaluated(form):
        form = form.substitute(unknown.definitions)
        products = sum(weight * dot(vectors[a], vectors[b]) for (_, a, b), weight in form.products.items())
        return products + sum(weight * values[value] for value, weight in form.values.items())

    return {fact: (evaluated(rule.build()), rule.equality) for fact, rule in unknown.facts().items()}


def broken(found):
    assert found
    return {fact.partition("[")[0] for fact, (slack, equality) in found.items() if slack < 0 or (equality and slack)}


def test_every_class_has_members_here():
    by_oracles = {name for name, kind in KINDS.items() if kind.is_access or kind.is_relative}
    assert set(MEMBERS) == KINDS.keys() - by_oracles


@pytest.mark.parametrize("name", list(MEMBERS))
@settings(max_examples=20)
@given(queries=points)
def test_the_inequalities_hold_on_members(name, queries):
    constants, members = MEMBERS[name]
    for member in members:
        assert not broken(slacks(name, constants, [member], queries))


GRID = [vector(*point) for point in [(1, 0), (F(3, 2), 0), (0, 1), (-2, 0), (0, -1), (2, 3), (3, 3)]]


@pytest.mark.parametrize("name", list(MEMBERS))
def test_some_member_makes_each_inequality_tight(name):
    constants, members = MEMBERS[name]
    found = [item for member in members for item in slacks(name, constants, [member], GRID).items()]
    rules = {fact.partition("[")[0] for fact, _ in found}
    assert {fact.partition("[")[0] for fact, (slack, _) in found if not slack} == rules


@pytest.mark.parametrize(
    ("name", "constant"),
    [(name, constant) for name, (constants, _) in MEMBERS.items() for constant in constants if name != "quadratic"],
)
def test_a_bolder_constant_is_broken_by_a_member(name, constant):
    constants, members = MEMBERS[name]
    bolder = constants | {constant: constants[constant] * (F(101, 100) if constant == "mu" else F(99, 100))}
    assert any(broken(slacks(name, bolder, [member], GRID)) for member in members)


def test_a_function_that_bends_is_no_quadratic():
    assert {"spectrum"} <= broken(slacks("quadratic", {"mu": 1, "L": 6}, [Separable(Bent(1, 6), Bent(2, 2))], GRID))


TILT = vector(1, -2)
TILTED = Separable(*BENT.parts, tilt=(1, -2))
ORTHANT = Separable(Interval(0, 9), Interval(-9, 0))


@pytest.mark.parametrize(
    ("name", "constants", "terms", "slopes", "least"),
    [
        ("strongly-convex+convex", {"mu": 1, "L": 5}, [TILTED, CORNERED], [TILT, -TILT], []),
        ("smooth-convex+indicator", {"L": 5}, [TILTED, ORTHANT], [TILT, -TILT], []),
        ("lipschitz-convex+smooth", {"M": 5, "L": 5}, [CORNERED, TILTED], [-TILT, TILT], []),
        ("pl+convex", {"mu": 1, "L": 5}, [TILTED, CORNERED], [TILT, -TILT], [vector(-1, 1)]),
        ("rsi-eb+indicator", {"mu": 1, "L": 5}, [bowl(1, 2, tilt=(1, -2)), ORTHANT], [TILT, -TILT], [vector(-1, 1)]),
        ("quadratic+convex", {"mu": 1, "L": 6}, [bowl(2, 5, tilt=(1, -2)), CORNERED], [TILT, -TILT], []),
        ("convex+convex+indicator", {"L": 5}, [TILTED, CORNERED, ORTHANT], [TILT, -TILT / 2, -TILT / 2], []),
        ("monotone+convex", {"L": 5}, [Turn(0, 5), CORNERED], [ORIGIN, ORIGIN], []),
        ("pl&convex", {"mu": 1, "L": 7}, [bowl(0, 7)], [ORIGIN], []),
        ("pl&rsi-eb", {"mu": 1, "L": 7}, [BUMPY], [ORIGIN], []),
        ("cocoercive&strongly-monotone", {"mu": 1, "L": 5}, [Turn(1, 2)], [ORIGIN], []),
    ],
)
@settings(max_examples=10)
@given(queries=points)
def test_the_inequalities_hold_on_sums_and_intersections(name, constants, terms, slopes, least, queries):
    assert not broken(slacks(name, constants, terms, queries, slopes, least))


def test_two_terms_share_no_symbol_at_their_own_minimisers():
    constants = {"mu": F(1), "L": F(2), "mu_2": F(1), "L_2": F(3)}
    facts = function_class("quadratic&pl+quadratic&pl", constants).unknown().facts()
    f, g = (
        {
            root
            for name, fact in facts.items()
            for space, root, _ in fact.build().products
            if f"[{term}]" in name and space != "x"
        }
        for term in "fg"
    )
    assert f
    assert not f & g


def test_an_intersection_gives_more_than_either_class():
    both, *either = (
        ratecert.certify("forward", class_=name, mu=0.1, L=1, tau=0.15).gap
        for name in ("strongly-monotone&cocoercive", "strongly-monotone")
    )
    assert max(either) <= F("0.0075") < F("0.02772") <= both <= F("0.02775")


OWN = "{f(y) >= f(x) + dot(grad(f,x), y - x) + mu/2*norm(y - x)^2; norm(grad(f,x))^2 <= L^2*norm(x - x_star)^2}"


def test_a_class_of_ones_own_states_what_was_written():
    assert not broken(slacks(OWN, {"mu": 1, "L": 5}, [BENT], GRID))
    assert broken(slacks(OWN, {"mu": F(101, 100), "L": 5}, [BENT], GRID)) == {"own1"}
    assert broken(slacks(OWN, {"mu": 1, "L": F(499, 100)}, [BENT], GRID)) == {"own2"}


@pytest.mark.parametrize("name", ["strongly-convex", "smooth", "monotone", "cocoercive", "lipschitz", "pl"])
@settings(max_examples=10)
@given(here=points, there=points)
def test_the_inequalities_between_two_runs_hold_wherever_those_are(name, here, there):
    constants, members = MEMBERS[name]
    for member, x, y in zip(members, here, there, strict=False):
        unknown = function_class(f"paired-{name}", {key: F(value) for key, value in constants.items()}).unknown()
        unknown.gradient(0, Vector.basis("x", "d"))
        vectors = {"d": x - y, "g1": member.gradient(x) - member.gradient(y)}
        height = member.value(x) - member.value(y) - dot(member.gradient(y), x - y)
        forms = [fact.build().substitute(unknown.definitions) for fact in unknown.facts().values()]
        products = (sum(w * dot(vectors[a], vectors[b]) for (_, a, b), w in form.products.items()) for form in forms)
        assert min(x + form.values.get("D1", 0) * height for x, form in zip(products, forms, strict=True)) >= 0
