"""Each axiom about a finite sum is evaluated exactly, on members and on all outcomes of the method's own code."""

from fractions import Fraction as F
from functools import cache

import pytest
from finite_sum_members import MEMBERS, theorem_of

from ratecert.certificates.axioms.finite_sums.run import Promise
from ratecert.certificates.claims.theorem import PROOFS


@cache
def member(name):
    return MEMBERS[name]()


def run_of(name, **changes):
    found = member(name)
    return PROOFS[found.name][0](theorem_of(found.name, found.values | changes))


@pytest.mark.parametrize("name", MEMBERS)
def test_every_axiom_holds_on_a_member(name):
    assert [label for label, axiom in run_of(name).axioms().items() if not member(name).holds(axiom)] == []


@pytest.mark.parametrize(
    ("name", "constant", "value", "axiom"),
    [
        ("svrg", "L", "0.99", "grad_f_i is Lipschitz in x"),
        ("svrg", "L", "0.99", "f is smooth"),
        ("svrg", "mu", "0.251", "f is PL"),
        ("svrg", "eta", "0.31", "the step in x"),
        ("svrg", "n", "1", "the next snapshot of x"),
        ("svrg", "Te", "1", "the restart is uniform"),
        *(("coupled", "L", "0.99", f"grad_{one}_f_i is Lipschitz in {other}") for one in "xy" for other in "xy"),
        ("coupled", "L", "0.99", "g is smooth"),
        ("coupled", "mu", "0.251", "g is smooth"),
        ("coupled", "mu", "0.251", "-f is PL in y"),
        ("coupled", "mu", "0.251", "grad_x_f tracks grad_g"),
        ("coupled", "tau1", "0.001", "the step in x"),
        ("coupled", "tau2", "0.1", "the step in y"),
        ("apart", "mu", "0.251", "g is PL"),
        ("apart", "L", "0.99", "f is smooth in y"),
        ("inside", "L", "0.99", "f_i is smooth and convex"),
        ("inside", "L", "0.99", "f is smooth"),
        *(("inside", "mu", "0.101", f"the step in {name} is a prox") for name in "yz"),
        *(("inside", "mu", "0.101", f"x_star is optimal beside {name}") for name in "wy"),
        ("inside", "tau", "0.29", "the next weight"),
        *(("inside", "m", "2", f"the next epoch's {name}") for name in "wyz"),
        ("inside", "m", "2", "the inverse of the sum"),
    ],
)
def test_an_axiom_fails_on_the_member_once_its_constant_is_wrong(name, constant, value, axiom):
    assert not member(name).holds(run_of(name, **{constant: value}).axioms()[axiom])


@pytest.mark.parametrize("name", MEMBERS)
def test_what_is_claimed_holds_on_a_member_and_a_far_smaller_rate_does_not(name):
    run, holds = run_of(name), member(name).holds
    rate = run.theorem.rate()
    said = run.statements(rate, Promise(F(20), 1, 20 * run.theorem.start * rate))
    assert [label for label, statement in said.items() if not holds(statement)] == []
    assert not holds(run.statements(F(1, 1000), None)["one round"])


def test_psi_is_not_spoken_of_at_a_mixture_with_a_negative_weight():
    axioms = run_of("at rest", tau=50).axioms()
    assert member("at rest").holds(axioms["the step in y is a prox"])
    assert member("at rest").holds(axioms["psi is convex at the mixture"])
