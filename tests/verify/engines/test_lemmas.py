from fractions import Fraction as F

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ratecert
from ratecert.verify.library import LEMMAS, STORED

shares = st.just(F(1)) | st.fractions(F(1, 1000), 1, max_denominator=1000)


@pytest.mark.parametrize("name", list(LEMMAS))
def test_each_lemma_is_checked_for_all_parameter_values(name):
    proof = ratecert.lemma(name)
    assert (proof.verdict, proof.to_json()["evidence"]) == ("proved", "certificate")
    assert set(proof.signs.values()) == {"proved"}


def test_a_lemma_made_too_strong_is_not_proved(monkeypatch, tmp_path):
    forged = tmp_path / "forged.json"
    forged.write_text(STORED["agda-3"].read_text().replace("tau2/(3*L^2)", "tau2/(2.999*L^2)"))
    monkeypatch.setitem(STORED, "forged", forged)
    proof = ratecert.lemma("forged")
    assert (proof.verdict, proof.reason) == ("unknown", "the hypotheses allow values for which there is no proof")


@pytest.mark.parametrize(
    ("name", "C", "share"), [("agda-34", 34, F(1, 2)), ("agda-sharp", F(31, 2), F(1, 2)), ("agda-3", 3, 1)]
)
@settings(max_examples=25)
@given(s=st.lists(shares, min_size=7, max_size=7), scale=st.sampled_from([1, F(1, 10**9), 10**9]))
def test_a_lemma_gives_a_certificate_throughout_its_region(name, C, share, s, scale):
    L_xx, L_xy, L_yy = (scale * part for part in s[:3])
    mu, L = min(L_xx * s[3], L_yy * s[4]), max(L_xx, L_xy, L_yy)
    tau2 = s[5] / L
    tau1 = s[6] * mu**2 * tau2 / (C * L**2)
    blocks = {"mu_x": L_xx * s[3], "mu_y": L_yy * s[4], "L_xx": L_xx, "L_xy": L_xy, "L_yy": L_yy}
    result = ratecert.certify("agda", blocks, tau1=tau1, tau2=tau2, lemma=name)
    assert (result.verdict, result.engine, result.evidence) == ("proved", "lemma", "certificate")
    assert result.gap == share * mu * tau1


@pytest.mark.parametrize(
    ("choice", "gap"),
    [({"lemma": "agda-34"}, F(1, 68000)), ({"lemma": "agda-sharp"}, F(1, 31000)), ({"engine": "lemma"}, F(1, 3000))],
)
def test_steps_left_out_are_the_lemmas_largest(choice, gap):
    assert ratecert.certify("agda", mu=0.1, L=1, **choice).gap == gap


@pytest.mark.parametrize(
    ("steps", "reason"),
    [
        ({"tau1": "1/3399", "tau2": 1}, "tau1 <= mu^2 tau2/(34 L^2) fails: tau1 = 1/3399 exceeds 1/3400 by 0.0295%"),
        ({"tau1": 1e-5, "tau2": 1.5}, "tau2 <= 1/L fails: tau2 = 1.5 exceeds 1 by 50%"),
    ],
)
def test_outside_a_lemma_the_failing_hypothesis_is_named(steps, reason):
    result = ratecert.certify("agda", steps, mu=0.1, L=1, lemma="agda-34")
    assert (result.verdict, result.reason) == ("unknown", f"outside agda-34: {reason}")


@pytest.mark.parametrize(("rate", "verdict"), [(0.99999, "proved"), (0.99997, "unknown"), (0.9999, "refuted")])
def test_asking_a_lemma_for_a_rate(rate, verdict):
    assert ratecert.certify("agda", mu=0.1, L=1, tau1="1/3400", tau2=1, lemma="agda-34", rate=rate).verdict == verdict
