"""Each axiom about ALSET is evaluated exactly, on members and on runs of the method's own code."""

from fractions import Fraction as F
from functools import cache

import pytest
from nested_members import ALSO, MEMBERS, Member

from ratecert.certificates.axioms.nested.run import Run
from ratecert.certificates.axioms.nested.setting import Nesting

member = cache(Member)


def run_of(name, **changes):
    class_name, estimator, constants = MEMBERS[name]
    return Run(Nesting(class_name, estimator, {n: F(x) for n, x in {**constants, **ALSO, **changes}.items()}))


@pytest.mark.parametrize("name", MEMBERS)
def test_every_axiom_holds_on_a_member(name):
    assert [label for label, axiom in run_of(name).axioms().items() if not member(name).holds(axiom)] == []


@pytest.mark.parametrize(
    ("name", "constant", "value", "axiom"),
    [
        ("series", "mu_g", "1.01", "g_yy is bounded below"),
        ("series", "l_g1", "2.99", "g_yy is bounded above"),
        ("series", "l_g1", "2.99", "the curvature of g"),
        ("series", "l_g1", "2.99", "the estimate"),
        ("series", "l_gxy", "2.99", "g_yx is bounded"),
        ("series", "l_g2", "1.49", "[g_yx, g_yy] is Lipschitz"),
        ("series", "l_f1", "0.99", "grad f is Lipschitz"),
        ("series", "l_f0", "1.41", "grad f is bounded"),
        ("series", "sigma2_f", "0.0199", "the variance of a sample of grad f"),
        ("series", "sigma2_g2", "0.0099", "the variance of a sample of g_yy"),
        ("series", "sigma2_g2", "0.0099", "the variance of a sample of g_xy"),
        ("series", "N", "2", "the mean over the cutoff"),
        ("series", "N", "2", "the second moment over the cutoff"),
        ("growth", "B1", "0.39", "f_y grows with grad F"),
        ("growth", "r", "0.2", "the given r"),
        ("exact", "sigma2_g1", "0.0099", "the variance of a sample of g_y"),
        ("exact", "alpha", "0.1", "the next x"),
        ("exact", "beta", "0.1", "the inner step"),
        ("exact", "T", "1", "the next y"),
        ("exact", "gap0", "0.15", "the first gap"),
        ("exact", "dist0", "0.1", "the first distance"),
        ("min-max", "l_gxy", "1", "f_x is Lipschitz in y"),
        ("compositional", "l_m0", "0.99", "m is Lipschitz"),
        ("compositional", "l_m1", "0.49", "Dm is Lipschitz"),
        ("compositional", "sigma2_m1", "0.0099", "the variance of a sample of Dm"),
    ],
)
def test_an_axiom_fails_on_the_member_once_its_constant_is_wrong(name, constant, value, axiom):
    assert not member(name).holds(run_of(name, **{constant: value}).axioms()[axiom])


@pytest.mark.parametrize(
    ("name", "law", "least"),
    [
        ("exact", "the mean value inequality", F(1, 2)),
        ("series", "Taylor's remainder", F(1, 2)),
        ("exact", "the descent lemma", F(5, 4)),
    ],
)
def test_a_law_of_calculus_is_tight(name, law, least):
    general = run_of(name).axioms()[law]
    condition, conclusion = general.args[1].args[1].args
    for part in condition, conclusion:
        each = general.rebuilt([general.args[0], part])
        assert (member(name).holds(each, [least]), member(name).holds(each, [least * F("0.999")])) == (True, False)


@pytest.mark.parametrize(
    ("name", "constant", "part"),
    [
        *(("compositional", constant, constant) for constant in ("L_y", "L_yx", "L_F")),
        *(("compositional", *pair) for pair in (("L_f", "lag"), ("S0", "variance"), ("Ch", "second moment"))),
        ("growth", "L_f", "lag"),
        ("series", "b", "bias"),
    ],
)
def test_a_given_constant_is_an_axiom_that_the_derived_value_meets(name, constant, part):
    derived, label = run_of(name).constants._asdict(), f"the given {part}"
    assert label not in run_of(name).axioms()
    for value, holds in (derived[constant], True), (F(1, 10**6), False):
        assert member(name).holds(run_of(name, **{"Ch": 9, constant: value}).axioms()[label]) == holds


def test_the_statement_is_about_the_mean_over_the_first_K_iterates():
    concrete = member("exact")
    gradients = [concrete.true["grad_F"](seen["x_{#}", k]) for seen in concrete.outcomes for k in (0, 1)]
    mean = sum(gradient @ gradient for gradient in gradients) / len(gradients)
    assert concrete.holds(run_of("exact").stationarity(mean))
    assert not concrete.holds(run_of("exact").stationarity(mean - F(1, 10**30)))
