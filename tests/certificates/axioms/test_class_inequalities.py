"""The axioms: each inequality holds exactly on concrete members, and each is an equality on some member."""

from fractions import Fraction as F
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st
from members import FLAT, Member, bumpy, kinked

from ratecert.certificates.axioms.classes.blocks import Blocks
from ratecert.certificates.checker import load
from ratecert.certificates.claims.contraction import requirements
from ratecert.certificates.methods import METHODS
from ratecert.certificates.settings.setting import Setting

PL, SCSC = "two-sided-pl", "strongly-convex-concave"
positive = st.fractions(F(1, 8), 4, max_denominator=8)
points = st.lists(st.fractions(-3, 3, max_denominator=4), min_size=2, max_size=2)


@st.composite
def constants(draw):
    mu_x, mu_y = draw(positive), draw(positive)
    ratios = st.sampled_from([1, 2, 7, 30])
    L_xy = draw(st.just(F(0)) | positive)
    return {"mu_x": mu_x, "mu_y": mu_y, "L_xx": mu_x * draw(ratios), "L_xy": L_xy, "L_yy": mu_y * draw(ratios)}


@st.composite
def members(draw, class_name, c):
    """Two coordinates each. Under PL the second may be flat, so that no optimum is unique, or not convex."""

    def curve(mu, L):
        curvatures = st.sampled_from([mu, L, (mu + L) / 2])
        return kinked(draw(curvatures), draw(curvatures))

    phi, psi = [curve(c.mu_x, c.L_xx) for _ in "12"], [curve(c.mu_y, c.L_yy) for _ in "12"]
    strength = c.L_xy * draw(st.sampled_from([-1, 0, F(1, 2), 1]))
    if class_name == SCSC or draw(st.booleans()):
        cos, sin = draw(st.sampled_from([(1, 0), (0, 1), (F(3, 5), F(4, 5))]))
        return Member(phi, [[strength * cos, -strength * sin], [strength * sin, strength * cos]], psi)
    for curves, mu, L in (phi, c.mu_x, c.L_xx), (psi, c.mu_y, c.L_yy):
        curves[1] = bumpy(L) if 7 * mu <= L and draw(st.booleans()) else FLAT
    return Member(phi, [[strength, 0], [0, 0]], psi)


@pytest.mark.parametrize("method", ["agda", "gda"])
@pytest.mark.parametrize("class_name", [PL, SCSC])
@given(data=st.data(), given=constants(), tau1=positive, tau2=positive, x=points, y=points)
def test_every_inequality_holds_on_members(method, class_name, data, given, tau1, tau2, x, y):
    setting = Setting.traced(METHODS[method], class_name, given | {"tau1": tau1, "tau2": tau2})
    member = data.draw(members(class_name, Blocks.read(given)))
    for requirement in requirements(setting).values():
        evaluate = member.evaluator(requirement.member.model, x, y)
        assert [name for name, fact in requirement.facts.items() if evaluate(fact) < 0] == []


@pytest.mark.parametrize("class_name", [PL, SCSC])
def test_every_kind_of_inequality_is_tight_on_some_member(class_name):
    given = {
        "mu_x": F(1, 3),
        "mu_y": F(1, 2),
        "L_xx": F(2),
        "L_xy": F(3),
        "L_yy": F(5),
        "tau1": F(1, 7),
        "tau2": F(1, 9),
    }
    decrease = requirements(Setting.traced(METHODS["agda"], class_name, given))["decrease"]
    tight = set()
    for p, c, q, x, y in product([F(1, 3), 2], [0, 3], [F(1, 2), 5], [0, 1], [0, 2]):
        evaluate = Member([kinked(p, p)], [[c]], [kinked(q, q)]).evaluator(decrease.member.model, [F(x)], [F(y)])
        for name, fact in decrease.facts.items():
            # An equality counts only where its two sides are not both 0.
            products = type(fact)({}, dict(list(fact.products.items())[:1]))
            if evaluate(fact) == 0 and (evaluate(products) != 0 or not fact.products):
                tight.add(name.split("(")[0].split("[")[0])
    assert tight == {name.split("(")[0].split("[")[0] for name in decrease.facts}


def test_the_least_curvature_under_pl_is_attained():
    given = {"mu": F(1, 7), "L": F(1), "tau1": F(1, 4), "tau2": F(1, 4)}
    decrease = requirements(Setting.traced(METHODS["agda"], PL, given))["decrease"]
    evaluate = Member([bumpy(1)], [[0]], [bumpy(1)]).evaluator(decrease.member.model, [F(3, 2)], [F(3, 2)])
    for name in "curvature-g(x0,x1)", "curvature-x[y0](x0,x1)", "curvature-y[x1](y0,y1)", "pl-g(x0)", "pl-y(x0,y0)":
        assert evaluate(decrease.facts[name]) == 0


@pytest.mark.parametrize("name", ["agda-sdp", "agda-lemma", "agda-blocks", "gda-strongly-convex-concave"])
@given(data=st.data(), x=points, y=points)
def test_a_certified_v_contracts_on_members(stored, name, data, x, y):
    claim = load(stored / f"{name}.json")
    member = data.draw(members(claim.setting.class_name, Blocks.read(claim.setting.parameters)))
    for requirement in requirements(claim.setting).values():
        assert member.evaluator(requirement.member.model, x, y)(requirement.goal(claim.contraction)) >= 0
