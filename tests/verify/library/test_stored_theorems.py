"""Each stored theorem passes the checker, and is held to exact runs on members of its class at random parameters."""

import json
from fractions import Fraction as F
from itertools import product
from random import Random
from statistics import mean

import pytest
from runs_on_members import drawn_member, drawn_point, noisy, tosses

import ratecert
from ratecert.certificates.axioms.quantities import quantity
from ratecert.certificates.claims.theorems.conjectures import exactly
from ratecert.certificates.core.quotients import substituted, variables_in
from ratecert.certificates.methods import METHODS
from ratecert.certificates.methods.recurrence import sets_of
from ratecert.certificates.settings.unroll import measured
from ratecert.verify.library import STORED, stored

VALUES = [F(1, 1000), F(1, 9), F(1, 2), F(1), F(7, 3), F(12), F(500)]
DRAWS, STATES = 24, 3


def drawn_places(name):
    """Yield points from random cells, each with the potential that is proved there."""
    random, cells = Random(name), list(stored(name).theorem().cells())
    for _ in range(DRAWS):
        cell, proof = random.choice(cells)
        values = {
            each: F(random.randint(1, 11)) if each in ("p_N", "p_blocks") else random.choice(VALUES)
            for each in sorted(variables_in(cell.values()))
        }
        yield random, {each: substituted(x, values) for each, x in cell.items()}, proof.potential


def rate_slacks(conjecture, random, point, potential):
    setting, family = conjecture.setting(point), conjecture.family
    member, step = drawn_member(random, setting.function_class), setting.recurrence
    weights = {term: exactly(family.written_out(x), point) for term, x in potential.weights.items()}
    rate, floor = conjecture.at("rate", point), conjecture.at("floor", point)

    def V(state):
        terms = member.terms(step, state, potential.lookahead)
        return sum(weight * terms[term] for term, weight in weights.items())

    for _ in range(STATES):
        state = {name: drawn_point(random, space) for name, space in step.spaces.items()}
        after = mean(V(noisy(member, setting, outcome)(0, step, state)) for outcome in tosses(setting, 1))
        yield rate * V(state) + (1 - rate) * floor - after
        metric = quantity(setting.function_class.metric_name).at(member, state)
        yield V(state) - exactly(family.written_out(potential.share), point) * metric


def bound_slacks(conjecture, random, point, _):
    point = point | {"N": min(point["N"], 3)} if conjecture.family.at(point).noise else point
    setting, measure = conjecture.setting(point), conjecture.measure(int(point["N"]))
    member = drawn_member(random, setting.function_class)
    for _ in range(1 if setting.noise else STATES):
        starts = {space: drawn_point(random, space) for space in setting.function_class.spaces}
        for term in sets_of(setting.schedule):
            starts["x"] = member.prox(term, starts["x"], 1)
        outcomes = tosses(setting, measure.horizon)
        runs = [measured(member, setting, measure, starts, noisy(member, setting, each)) for each in outcomes]
        means = [mean(run.metrics[k] for run in runs) for k in runs[0].metrics]
        yield conjecture.at("bound", point) * runs[0].initial + conjecture.at("floor", point) - measure.of(means)


def least_slack(name, conjecture):
    slacks = rate_slacks if conjecture.is_rate else bound_slacks
    return min(slack for place in drawn_places(name) for slack in slacks(conjecture, *place))


@pytest.mark.parametrize("name", list(STORED))
def test_the_checker_accepts_it(name):
    assert ratecert.check(name).verdict == "proved"


@pytest.mark.parametrize("name", list(STORED))
def test_it_holds_on_members_of_its_class(name):
    assert least_slack(name, stored(name).conjecture) >= 0


@pytest.mark.parametrize("name", ["gd-strongly-convex", "agda-kappa", "sgd-pl", "halpern", "sgd-decaying", "forward"])
def test_those_runs_would_catch_a_false_one(name, tmp_path, monkeypatch):
    document = json.loads(STORED[name].read_text())
    for field in document["claim"].keys() & {"rate", "bound", "floor"}:
        document["claim"][field] = f"({document['claim'][field]})/4"
    (forged := tmp_path / "forged.json").write_text(json.dumps(document))
    monkeypatch.setitem(STORED, f"forged {name}", forged)
    assert least_slack(name, stored(f"forged {name}").conjecture) < 0
    assert ratecert.check(forged).verdict == "rejected"


def test_every_method_with_a_closed_form_has_a_theorem():
    on_finite_sums = {"saga", "l-svrg", "l-vr-agda"}
    assert METHODS.keys() - {stored(name).method for name in STORED} == {"ogm", "silver", "fista", *on_finite_sums}
    listed = ratecert.list_()
    assert {*listed["lemmas"], *listed["theorems"]} == set(STORED)


@pytest.mark.parametrize("kappa", [1, F(3, 2), 10, 1000, 10**9])
def test_the_agda_theorems_beat_the_classical_ones(kappa):
    mu, constants = F(1) / kappa, {"mu": F(1) / kappa, "L": F(1), "sigma2": F(1)}
    assert stored("agda-kappa").gap(constants) >= 42 * stored("agda-34").gap(stored("agda-34").completed(constants))
    for share in F(1), F(1, 100):
        steps = stored("agda-sharp").completed(constants, share)
        assert not stored("agda-noise").failures(steps)
        assert stored("agda-noise").gap(steps) == 2 * stored("agda-sharp").gap(steps)
        assert stored("agda-noise").floor(steps) <= F(51, 100) * stored("agda-sharp").floor(steps)
    # The classical bound is max(gamma V_0, nu)/(N + gamma), and V_0 is the initial gap where y starts at its best.
    gamma, nu = 62 * kappa**3, 4 / mu**2 * (F(31, 2) ** 2 * kappa**4 / 5 + F(11, 5) * (2 + kappa))
    for share, start in product((0, 1, 100, 10**6), (0, 1, nu / gamma, nu)):
        point = constants | {"N": F(share * kappa**3 // 1 + 1)}
        bound, floor = (stored("agda-decaying").conjecture.at(name, point) for name in ("bound", "floor"))
        assert bound * start + floor < max(gamma * start, nu) / (point["N"] + gamma)
