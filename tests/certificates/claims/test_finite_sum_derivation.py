"""The one obligation that derives a rate on a finite sum is tested alone, without the quick tests before it."""

from dataclasses import replace
from fractions import Fraction as F

import pytest
from documents import STORED
from finite_sum_members import theorem_of
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import ratecert
from ratecert.certificates.axioms.finite_sums import THEOREMS
from ratecert.certificates.axioms.finite_sums.katyusha import Katyusha
from ratecert.certificates.axioms.finite_sums.restarts import VrAgda
from ratecert.certificates.checker import load, verify_as_stored
from ratecert.certificates.claims.forecasts import Forecast
from ratecert.certificates.claims.theorem import FiniteSumRate
from ratecert.certificates.core.errors import InputError, Rejected
from ratecert.certificates.core.terms import number
from ratecert.certificates.format.rationals import DOWN, UP, rounded
from ratecert.certificates.methods.tunings import root
from ratecert.render.proofs.theorem import finite_sum_blocks

HAIR = F(1, 10**25)


def claim_of(name, values):
    theorem = theorem_of(name, values)
    return FiniteSumRate(name, theorem.class_name, theorem.parameters, theorem.rate())


def stored(name, **changes):
    """Return the stored claim at the least rate that its theorem gives."""
    return claim_of(name, {**load(STORED / f"{name}.json").parameters, **changes})


def with_forecast(claim, rounds):
    iterations = rounds * claim.theorem.period
    return replace(claim, forecast=Forecast(iterations, claim.outlook(iterations)))


def assert_core_rejects(claim):
    with pytest.raises(Rejected, match="the rule"):
        claim.from_the_axioms().discharge()


@pytest.mark.parametrize("name", THEOREMS)
def test_stored_files_trust_nothing(name):
    (claim,) = ratecert.check(STORED / f"{name}.json").claims
    assert (claim.verdict, claim.evidence, list(claim.trusted)) == ("proved", "certificate", [])
    assert "trust" not in str(claim).lower()


@pytest.mark.parametrize(("name", "changes"), [*((name, {}) for name in THEOREMS), ("katyusha", {"tau": "0.1"})])
def test_the_core_accepts_the_theorems_rate_and_nothing_less(name, changes):
    claim = stored(name, **changes)
    claim.from_the_axioms().discharge()
    assert_core_rejects(replace(claim, rate=claim.rate - HAIR))


@pytest.mark.parametrize(
    ("name", "constant", "factor"),
    [
        ("svrg", "eta", F(3, 2)),
        ("svrg", "eta", 1000),
        ("svrg", "L", F(3, 2)),
        ("svrg", "n", 2),
        ("svrg", "mu", 1 - HAIR),
        ("svrg", "Te", F(1, 2)),
        ("vr-agda", "tau1", 8),
        ("vr-agda", "tau2", F(3, 2)),
        ("vr-agda", "tau2", F(1, 8)),
        ("vr-agda", "L", 2),
        ("vr-agda", "mu", 1 - HAIR),
        ("katyusha", "tau", 1 + HAIR),
        ("katyusha", "tau", 2),
        ("katyusha", "L", 1 + HAIR),
        ("katyusha", "mu", 1 - HAIR),
        ("katyusha", "m", F(1999, 2000)),
    ],
)
def test_the_core_rejects_the_same_rate_at_a_worse_parameter(name, constant, factor):
    claim = stored(name)
    assert_core_rejects(replace(claim, parameters={**claim.parameters, constant: claim.parameters[constant] * factor}))


def test_the_core_rejects_a_tau_past_one_half_at_any_rate():
    claim = claim_of("katyusha", {"mu": 1, "L": 1, "n": 1, "m": 5, "tau": F(1, 2) + HAIR})
    assert_core_rejects(replace(claim, rate=1 - HAIR))


@pytest.mark.parametrize("name", THEOREMS)
@pytest.mark.parametrize("rounds", [1, 37])
def test_the_core_accepts_the_outlook_and_nothing_less(name, rounds):
    claim = with_forecast(stored(name, gap0=7), rounds)
    claim.from_the_axioms().discharge()
    iterations, accuracy = claim.forecast.iterations, claim.forecast.accuracy
    assert_core_rejects(replace(claim, forecast=Forecast(iterations, accuracy * (1 - HAIR))))


@pytest.mark.parametrize(("rule", "name", "value"), [(Katyusha, "start", F(2)), (VrAgda, "start", F(99, 100))])
def test_the_core_rejects_a_start_that_is_understated(monkeypatch, rule, name, value):
    monkeypatch.setattr(rule, name, value)
    assert_core_rejects(stored(rule.name))


@pytest.mark.parametrize("name", THEOREMS)
def test_a_derivation_for_another_class_or_rate_is_not_accepted(name):
    claim = stored(name)
    wider, faster = stored(name, L=2).from_the_axioms(), replace(claim, rate=claim.rate / 2).from_the_axioms()
    for change in {"axioms": wider.axioms}, {"statements": faster.statements}:
        with pytest.raises(Rejected, match="do not reach the claim"):
            claim.from_the_axioms()._replace(**change).discharge()


@pytest.mark.parametrize("name", THEOREMS)
def test_every_axiom_is_used_and_explained(name):
    owed, text = stored(name).from_the_axioms(), " ".join(ratecert.explain(STORED / f"{name}.json").text.split())
    used = {axiom for line in owed.derivation() for axiom in line.assumptions}
    assert [label for label, axiom in owed.axioms.items() if axiom not in used or f"- {label}: " not in text] == []
    assert ("One step" in text, "trust" in text.lower()) == (True, False)


def largest_steps(name, mu, L, n):
    """Return steps within a part in 1e11 of the conditions, where n stands for m too."""
    scale = rounded(F(n ** (-2 / 3)) * (1 - F(1, 10**13)), 12, DOWN) if n > 1 else F(1)
    if name == "svrg":
        return {"eta": scale / (2 * L)}
    if name == "vr-agda":
        return {"tau1": mu**2 * scale / (144 * L**3), "tau2": scale / (4 * L)}
    return {"tau": min(rounded(root(n * mu / (3 * L)) * (1 - F(1, 10**13)), 12, DOWN), F(1, 2))}


@settings(max_examples=12)
@given(
    name=st.sampled_from(list(THEOREMS)),
    L=st.sampled_from([F(1), F(3, 7000), F(10**9)]),
    kappa=st.sampled_from([1, F(3, 2), 10**6]),
    n=st.sampled_from([1, 2, 3, 4, 12, 13, 1000, 10**12 + 1]),
    shorter=st.sampled_from([1, 1, F(1, 1000)]),
    rounds=st.sampled_from([0, 5, 10**6]),
)
def test_the_derivation_is_found_wherever_the_conditions_hold(name, L, kappa, n, shorter, rounds):
    values = {"mu": L / kappa, "L": L, "n": n}
    values |= {step: shorter * size for step, size in largest_steps(name, L / kappa, L, n).items()}
    values |= {"m": n} if name == "katyusha" else {"Te": claim_of(name, values | {"Te": 1}).rate // 1 + 1}
    claim = claim_of(name, values)
    assume(claim.rate < 1)
    claim = with_forecast(claim, rounds)
    verify_as_stored(claim)
    assert claim.summary()["evidence"] == "certificate"


@pytest.mark.parametrize("name", THEOREMS)
def test_the_longest_numbers_that_a_file_may_hold_are_derived(name):
    values = dict(stored(name).parameters)
    for place, key in enumerate(key for key in values if key not in ("n", "m", "Te", "gap0")):
        whole = 3**415 + 2 * place
        values[key] = F(values[key] * F(999, 1000) ** (10 * (key == "tau1") + (key != "mu")) * whole // 1, whole)
    claim = claim_of(name, values)
    claim = with_forecast(replace(claim, rate=rounded(claim.rate, 990, UP) + F(1, 10**990)), 3)
    verify_as_stored(claim)
    assert "Axioms" in str(finite_sum_blocks(claim))
    with pytest.raises(InputError, match="1000 digits"):
        number(10**1100)
