"""Decaying steps and the theorems on finite sums, against their formulas and against exact expectations."""

import json
from fractions import Fraction as F
from itertools import product
from types import SimpleNamespace

import pytest
from documents import accepted, json_values, places, read
from hypothesis import given, settings
from hypothesis import strategies as st

import ratecert
from ratecert.certificates.checker import dumps, load
from ratecert.certificates.claims.decay import one_step
from ratecert.certificates.methods import finite_sums

FILES = {
    "sgd-sdp": ("floor", "2.56441"),
    "agda-noise": ("floor", "18529/1360"),
    "agda-growing-noise": ("floor", "0.0421255"),
    "momentum-forecast": ("accuracy", "0.31179"),
    "sgd-horizon": ("floor", "0.22917"),
    "sgd-decaying": ("nu", "200"),
    "agda-decaying": ("nu", "12409.6"),
    "svrg": ("rate", "0.5"),
    "vr-agda": ("rate", "1152/2305"),
    "katyusha": ("accuracy", "9.9013e-6"),
}


@pytest.mark.parametrize("name", list(FILES))
def test_files_of_format_1_open_whole(stored, name):
    """These files are never regenerated: they stand for those that users have kept."""
    (claim,), (field, value) = ratecert.check(stored / f"{name}.json").claims, FILES[name]
    assert getattr(claim, field) == F(value)
    assert json.loads(dumps(load(stored / f"{name}.json"))) == read(stored, name)


@pytest.mark.parametrize("name", list(FILES))
def test_a_stronger_claim_is_rejected(stored, name):
    claim = read(stored, name)["claim"]
    numbers = [(claim, key) for key in ("rate", "floor", "bound", "nu", "start") if F(claim.get(key, 0))]
    numbers += [(claim["forecast"], key) for key in ("iterations", "accuracy")] if "forecast" in claim else []
    assert numbers
    for part, key in numbers:
        true = part[key]
        part[key] = str(int(F(true) / 2) if key == "iterations" else F(true) * F(9, 10))
        assert not accepted(read(stored, name) | {"claim": claim}), key
        part[key] = true
    for key in (key for key in claim["parameters"] if key.startswith("sigma2")):
        more = claim["parameters"] | {key: str(4 * F(claim["parameters"][key]))}
        assert not accepted(read(stored, name) | {"claim": claim | {"parameters": more}}), key


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("sgd-decaying", {"gamma": "19"}),
        ("sgd-decaying", {"beta": "10"}),
        ("sgd-decaying", {"tau": "1"}),
        ("agda-decaying", {"C": "3"}),
        ("svrg", {"eta": "0.00501"}),
        ("svrg", {"Te": "40.5"}),
        ("vr-agda", {"tau1": "0.001"}),
        ("katyusha", {"tau": "0.3"}),
    ],
)
def test_other_parameters_are_rejected(stored, name, changes):
    document = read(stored, name)
    document["claim"]["parameters"] |= changes
    assert not accepted(document)


@pytest.mark.parametrize("name", ["sgd-decaying", "katyusha", "momentum-forecast"])
@settings(max_examples=40)
@given(data=st.data())
def test_a_damaged_file_never_crashes_the_checker(stored, name, data):
    document = read(stored, name)
    part, key = data.draw(st.sampled_from(list(places(document))))
    part[key] = data.draw(json_values)
    assert accepted(document) in (True, False)


@settings(max_examples=10)
@given(kappa=st.integers(1, 1000), speed=st.fractions(F(11, 10), 5, max_denominator=10), room=st.integers(1, 3))
def test_decaying_sgd_has_the_published_nu_and_keeps_it(kappa, speed, room):
    mu, beta = F(1, kappa), speed * kappa
    result = ratecert.certify("sgd", mu=mu, L=1, sigma2=3, beta=beta, gamma=room * beta)
    assert (result.evidence, result.nu) == ("certificate", 3 * beta**2 / (2 * (speed - 1)))
    for a in mu, F(1):
        square = F(4)
        for k in range(20):
            tau = beta / (k + room * beta)
            square = (1 - tau * a) ** 2 * square + 3 * tau**2
            assert a / 2 * square <= max(room * beta * 2 * a, result.nu) / (k + 1 + room * beta)


@pytest.mark.parametrize(("lemma", "C"), [("agda-34", F(34)), ("agda-sharp", F(31, 2))])
@pytest.mark.parametrize("kappa", [1, 10, 10**6])
def test_decaying_agda_is_within_the_published_nu(lemma, C, kappa):
    result = ratecert.certify("agda", mu=F(1, kappa), L=1, sigma2=1, schedule="decaying", lemma=lemma)
    beta = 2 * kappa
    assert (result.parameters["beta"], result.parameters["gamma"]) == (beta, 2 * C * kappa**2 * beta)
    assert beta**2 * C**2 * kappa**4 / 5 <= result.nu <= beta**2 * (C**2 * kappa**4 / 5 + F(11, 5) * (2 + kappa))


def test_decaying_steps_say_how_many_iterations_suffice():
    result = ratecert.certify("sgd", mu=0.1, L=1, sigma2=1, beta=20, gamma=20, accuracy="1e-2", gap0=50)
    assert result.iterations == 20 * 50 * 100 - 20


def test_the_restart_theorems_halve_at_their_published_lengths():
    svrg, vr_agda = (ratecert.certify(name, mu=0.01, L=1, n=1000) for name in ("svrg", "vr-agda"))
    assert (svrg.evidence, svrg.per, svrg.rate, svrg.parameters["Te"]) == ("certificate", "restart", F(1, 2), 40)
    assert 576 * 10**5 <= vr_agda.parameters["Te"] <= 577 * 10**5
    assert vr_agda.rate <= F(1, 2)
    assert list(svrg.trusted) == []


def test_outside_a_theorem_the_answer_is_unknown():
    too_long, too_short = (
        ratecert.certify("svrg", steps, mu=0.01, L=1, n=1000) for steps in ({"eta": 0.006}, {"Te": 20})
    )
    assert (too_long.verdict, "(2 L eta)^3 n^2 <= 1 fails" in too_long.reason) == ("unknown", True)
    assert (too_short.verdict, "raise Te" in too_short.reason) == ("unknown", True)


def on_components(curvatures, indices, ridge=0):
    mean = sum(curvatures) / F(len(curvatures))
    return SimpleNamespace(
        sample=iter(indices).__next__,
        grad=lambda x, i: curvatures[i] * x,
        full_grad=lambda x: mean * x,
        prox=lambda v, step: v / (1 + step * ridge),
    )


@pytest.mark.parametrize("curvatures", [(1, F(-1, 2), 1), (1, 0, 0), (1, 1, 1)])
def test_an_epoch_of_svrg_gains_what_its_proof_says(curvatures):
    mu = sum(curvatures) / F(3)
    eta = ratecert.certify("svrg", mu=mu, L=1, n=3).parameters["eta"]
    runs = [
        [1, *(x for (x,) in finite_sums.svrg(on_components(curvatures, i), F(1), n=3, eta=eta))]
        for i in product(range(3), repeat=3)
    ]
    assert sum(run[-1] ** 2 + mu * eta * sum(x**2 for x in run[:-1]) for run in runs) / len(runs) <= 1


@settings(max_examples=15)
@given(state=st.tuples(*[st.fractions(-2, 2, max_denominator=3)] * 3), mu=st.sampled_from([F(1, 100), F(1, 5), 3]))
def test_an_epoch_of_katyusha_contracts_its_v(state, mu):
    result = ratecert.certify("katyusha", sigma=mu, L=1, n=2)
    tau, curvatures = result.parameters["tau"], (1, F(1, 100))
    W = sum((1 + mu / (3 * tau)) ** j for j in range(4))

    def V(w, y, z):
        return (F(101, 200) + mu) / 2 * (w**2 + (1 - 2 * tau) * y**2 / W) + 3 * tau**2 * z**2 / W

    ends = [
        list(finite_sums.katyusha(on_components(curvatures, indices, mu), *state, m=4, tau=tau, mu=mu, L=1))[-1]
        for indices in product(range(2), repeat=4)
    ]
    assert sum(V(*end) for end in ends) / 16 <= result.rate * V(*state)
    assert result.rate <= 1 / (1 + tau) + F(1, 10**5)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["svrg", "vr-agda", "katyusha"])
def test_the_scalar_steps_of_each_theorem_are_proved(name):
    steps = ratecert.audit(name).steps
    assert (len(steps) >= 17, {step.verdict for step in steps}) == (True, {"proved"})


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("certify sgd mu=0.1 L=1 sigma2=1 beta=10", "beta mu > 1"),
        ("certify sgd mu=0.1 L=1 sigma2=1 beta=20 gamma=19", "gamma >= beta L = 20"),
        ("certify sgd mu=0.1 L=1 sigma2=1 gamma=5", "gamma > 10"),
        ("certify sgd mu=0.1 L=1 beta=20 tau=1", "leave out tau"),
        ("certify sgd mu=0.1 L=1 beta=20 --class strongly-convex", "class pl"),
        ("certify agda mu=0.5 L=1 sigma2=1 beta=4 gamma=400", "gamma >= 2 C beta L^3/mu^2 = 496"),
        ("certify agda mu=0.5 L=1 sigma2=1 C=10", "C >= 15.5"),
        ("certify nesterov mu=0.5 L=1 --schedule decaying", "sgd and agda"),
        ("certify svrg mu=0.1 L=1", "needs n"),
        ("certify svrg mu=0.1 L=1 n=2.5", "whole number"),
        ("certify svrg mu=2 L=1 n=10", "exceeds"),
        ("certify katyusha mu=0.1 L=1 n=10 --engine sdp", "not found by SDP"),
        ("run katyusha --problem least-squares", "l2"),
        ("run svrg --problem logistic n=5", "569 components"),
        ("run svrg --problem logistic --batch 4", "--batch"),
    ],
)
def test_refusals_name_the_cause(cli, line, cause):
    done = cli(line)
    assert (done.status, cause in done.err) == (2, True), done.err


@pytest.mark.parametrize("name", ["sgd-decaying", "agda-decaying"])
@pytest.mark.parametrize("t", [F(1, 1000), F(5, 7)])
def test_the_statement_for_every_step_is_that_of_each_step(stored, name, t):
    """Its forms are interpolated from three values of t, which is right only if they are quadratics."""
    decay = load(stored / f"{name}.json")
    statement, T = decay.every_step()[0], decay.schedule.gamma / t
    step = one_step(decay.schedule, T)

    def at_t(fact):
        return fact.build().mapped(lambda p: sum(x * t ** len(power) for power, x in p.terms.items()))

    assert at_t(statement.goals[0]) == step.goal(decay.contraction(T))
    assert {fact: at_t(each) for fact, each in statement.hypotheses.items()} == step.facts
