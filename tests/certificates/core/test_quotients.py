"""Symbolic numbers, cuts and identities are held to plain fractions at points."""

from contextlib import suppress
from fractions import Fraction as F
from operator import add, mul, sub, truediv

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ratecert.certificates.core import chains
from ratecert.certificates.core.errors import InputError, Rejected
from ratecert.certificates.core.forms import ONE, Vector
from ratecert.certificates.core.identities import Gram, Identity
from ratecert.certificates.core.polynomials import Polynomial
from ratecert.certificates.core.quotients import Undecided, sign, substituted, variable
from ratecert.certificates.core.regions import Cut, cells, evaluated
from ratecert.certificates.core.statements import Fact
from ratecert.certificates.format.fields import Field
from ratecert.certificates.format.infix import from_plain
from ratecert.certificates.format.notation import plain
from ratecert.certificates.format.regions import read_tree, tree_document
from ratecert.verify.formulas.notation import Scope, read_quantity
from ratecert.verify.library.locating import located

P, Q = variable("p"), variable("q")
positives = st.fractions(F(1, 50), 50, max_denominator=50)
leaves = st.sampled_from(["p", "q"]) | st.fractions(-3, 3, max_denominator=3)
trees = st.recursive(
    leaves, lambda part: st.tuples(st.sampled_from([add, sub, mul, truediv]), part, part), max_leaves=9
)
atoms = st.sampled_from(["p", "q", "2", "0.25", "1e-3", "lambda"])
patterns = [
    "{} + {}",
    "{} - {}",
    "{}*{}",
    "{}/{}",
    "({} - {})",
    "-{}*{}",
    "({} + {})^2",
    "({})^(-1)/({})",
    "max({}, -{})",
]
texts = st.recursive(atoms, lambda part: st.builds(str.format, st.sampled_from(patterns), part, part), max_leaves=7)


def value(tree, names):
    if isinstance(tree, tuple):
        return tree[0](value(tree[1], names), value(tree[2], names))
    return names.get(tree, tree)


@given(tree=trees, p=positives, q=positives)
def test_a_quotient_has_the_value_and_the_sign_of_each_point(tree, p, q):
    try:
        whole = value(tree, {"p": P, "q": Q})
    except (Undecided, ZeroDivisionError):
        return
    at_point = value(tree, {"p": p, "q": q})
    assert substituted(whole, {"p": p, "q": q}) == at_point
    with suppress(Undecided):
        assert sign(whole) == sign(at_point)


def test_equal_numbers_are_equal_however_they_were_made():
    assert (P**2 - Q**2) / (P + Q) == P - Q
    assert len({(P + 2) * (P + 3), P**2 + 5 * P + 6}) == 1
    assert (P**2 + 5 * P + 6) / (P + 2) / (P + 3) == 1 != P


@pytest.mark.parametrize("number", [P - 1, P - Q, (P - 1) ** 2, P**2 - 2 * P + 1, P**2 - 2 * P + F(999, 1000)])
def test_what_can_vanish_has_no_sign_and_is_no_divisor(number):
    for question in sign, lambda x: 1 / x, abs, lambda x: x >= 0:
        with pytest.raises(Undecided):
            question(number)


def test_a_positive_number_may_have_negative_coefficients():
    assert P**2 - P + 1 > 0


def test_a_root_is_the_positive_one_or_is_undecided():
    cell = {"a": -P, "b": P**2 + 2 * P * Q + Q**2}
    assert (evaluated(from_plain("sqrt(4*a^2)"), cell), evaluated(from_plain("sqrt(1/b)"), cell)) == (
        2 * P,
        1 / (P + Q),
    )
    assert F("1.414") < evaluated(from_plain("sqrt(2)"), {}) < F("1.415")
    for text in "sqrt(a)", "sqrt(-a)", "sqrt(b + 1)", "sqrt((a + 1)^2)", "1/(a - a)", "c":
        with pytest.raises(Rejected):
            evaluated(from_plain(text), cell)


@given(text=texts, p=positives, q=positives)
def test_a_stored_formula_means_what_was_typed(text, p, q):
    typed, point = read_quantity(text, Scope()), {"p": p, "q": q, "lambda": F(3, 7)}
    try:
        expected = evaluated(typed, point)
    except Rejected:
        return
    assert evaluated(from_plain(plain(typed)), point) == expected


@pytest.mark.parametrize("text", ["", "2 x", "x +", "(x", "f(x)", "x^y", "x^2^3", "x <= 1", "(" * 200 + "x", "1;2"])
def test_what_is_no_formula_is_refused(text):
    with pytest.raises(InputError):
        from_plain(text)


X, Y = variable("p_x"), variable("p_y")
INNER = Cut("y", X / (1 + X), ["below", "at", Cut("y", Y * (Y + 2), ["above"])])
TREE = Cut("x", None, ["left", "zero", Cut("y", None, ["under", "flat", INNER])])


@given(x=positives, root=positives, side=st.sampled_from([0, 1, 2]))
def test_every_point_lies_in_the_cell_that_it_is_sent_to(x, root, side):
    point = {"x": x, "y": x / (1 + x) * [root / (1 + root), 1, (1 + root) ** 2][side]}
    place = located(TREE, point)
    excluding = [from_plain("x > 0", relation=True)]
    found = {proof: cell for cell, proof in cells(TREE, "xy", excluding, {})}
    assert place.proof == ["below", "at", "above"][side]
    assert {name: substituted(each, place.variables) for name, each in found[place.proof].items()} == point


def test_a_tree_is_stored_whole():
    again = read_tree(Field(tree_document(TREE, lambda proof: {"proof": proof}), "cells"), lambda x: x["proof"].text())
    assert again == TREE


@pytest.mark.parametrize(
    "cut",
    [
        Cut("x", 2 * X / (1 + X), ["proof"]),
        Cut("x", X + 1, ["proof"]),
        Cut("x", F(-1), ["proof"] * 3),
        Cut("x", F(1), ["proof", None, "proof"]),
        Cut("x", F(1), ["proof"] * 2),
        Cut("x", variable("k"), ["proof"] * 3),
        Cut("x", None, ["proof"] * 3),
        Cut("k", None, ["proof"] * 3),
        None,
    ],
)
def test_a_tree_that_leaves_values_out_is_rejected(cut):
    with pytest.raises(Rejected):
        list(cells(Cut("x", None, [None, None, cut]), ["x"], [from_plain("x > 0", relation=True)], {}))


U, V = Vector.basis("x", "u"), Vector.basis("x", "v")
SQUARE = Gram("x", F(1), [{"u": Polynomial.monomial("p"), "v": Polynomial.of(-1)}], [[F(1)]])
YOUNG, FACTS = U.squared() * P + V.squared() / P - 2 * U.dot(V), {"small": Fact.of(ONE - U.squared())}


def test_an_identity_proves_its_goal_for_all_positive_values():
    Identity(P, {}, [SQUARE]).require(YOUNG, {})
    Identity(P, {"small": P * Q}, [SQUARE]).require(YOUNG + FACTS["small"].build() * Q, FACTS)
    with pytest.raises(Rejected, match="do not add up"):
        Identity(P, {}, [SQUARE]).require(YOUNG - U.squared() / 10**30, {})


@pytest.mark.parametrize(
    ("identity", "goal"),
    [
        (Identity(-P, {}, [SQUARE]), -YOUNG),
        (Identity(F(0), {}), -YOUNG),
        (Identity(P - 1, {}), 0 * YOUNG),
        (Identity(P, {}, [SQUARE._replace(weight=F(-1))]), -YOUNG),
        (Identity(P, {}, [SQUARE._replace(matrix=[[F(-1)]])]), -YOUNG),
        (Identity(F(1), {"small": P - 1}), FACTS["small"].build() * (P - 1)),
        (Identity(F(1), {"unknown": F(1)}), ONE),
        (
            Identity(
                F(1),
                {},
                [Gram("x", F(1), [{"u": Polynomial.of(1)}, {"v": Polynomial.of(1)}], [[F(1), F(9)], [F(0), F(1)]])],
            ),
            U.squared() + V.squared() + 9 * U.dot(V),
        ),
        (Identity(F(1), {}, [Gram("1", F(1), [{"u": Polynomial.of(1)}], [[F(1)]])]), ONE),
    ],
)
def test_an_identity_with_a_wrong_sign_or_shape_is_rejected(identity, goal):
    with pytest.raises(Rejected):
        identity.require(goal, FACTS)


def test_the_induction_needs_each_of_its_premises():
    premises = {chains.STARTS, chains.FALLS, chains.ENDS}
    chains.conclude(premises)
    for premise in premises:
        with pytest.raises(Rejected):
            chains.conclude(premises - {premise})
