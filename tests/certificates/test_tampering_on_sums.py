"""A stored bound and its limit enclose the truth. Whatever is done to the evidence, neither may pass the other."""

import json
from fractions import Fraction as F

import pytest
from documents import accepted, factors, json_values, places, read
from hypothesis import given, settings
from hypothesis import strategies as st

import ratecert
from ratecert.certificates.checker import dumps, load, loads

HORIZONS = {
    "agda-horizon": "0.99604",
    "fista": "0.0761789",
    "gd-horizon": "0.0714289",
    "gd-quadratic": "0.166669",
    "halpern": "0.250004",
    "ogm": "0.0376931",
    "own-horizon": "0.0732597",
    "projected-gradient": "0.125001",
    "silver": "0.0469183",
    "subgradient-best": "0.24979",
}
RATES = {
    "douglas-rachford": "0.6945",
    "extragradient": "0.95186",
    "gd-lemma": "0.9",
    "gd-pl": "0.8572",
    "heavy-ball-lookahead": "0.96019",
    "triple-momentum": "0.4446",
}
DIVERGENT = {"heavy-ball-cone": "1.0604886", "heavy-ball-cycle": "1"}
FILES = HORIZONS | RATES | DIVERGENT
excesses = st.fractions(F(1, 10**9), F(1, 100))


@pytest.mark.parametrize("name", list(FILES))
def test_files_of_format_1_open_whole(stored, name):
    """These files are never regenerated: they stand for those that users have kept."""
    (claim,) = ratecert.check(stored / f"{name}.json").claims
    assert (claim.bound or claim.rate or claim.limit) == F(FILES[name])
    assert json.loads(dumps(load(stored / f"{name}.json"))) == read(stored, name)


def alter(data, node):
    """Scales one number, or one row of coordinates."""
    rows = [(part, key) for part, key in places(node) if isinstance(part[key], str) and part[key][-1].isdigit()]
    if rows:
        part, key = data.draw(st.sampled_from(rows))
        factor = data.draw(factors)
        part[key] = " ".join(str(F(entry) * factor) for entry in part[key].split())


@pytest.mark.parametrize("name", [*HORIZONS, *RATES])
@settings(max_examples=15)
@given(data=st.data(), excess=excesses)
def test_no_evidence_proves_less_than_the_witness_attains(stored, name, data, excess):
    document = read(stored, name)
    claim, evidence = document["claim"], document["evidence"]
    key = "bound" if name in HORIZONS else "rate"
    claim[key], claim["limit"] = str(F(claim["limit"]) * (1 - excess) - F(claim["floor"])), "0"
    del evidence["witness"]
    alter(data, {"evidence": evidence, "V": claim.get("lyapunov", {})})
    assert not accepted(document)


@pytest.mark.parametrize("name", [*HORIZONS, *RATES])
@settings(max_examples=15)
@given(data=st.data(), excess=excesses)
def test_no_witness_attains_more_than_is_proved(stored, name, data, excess):
    document = read(stored, name)
    claim = document["claim"]
    claim["limit"] = str(F(FILES[name]) * (1 + excess) + F(claim["floor"]))
    alter(data, document["evidence"]["witness"])
    assert not accepted(document)


@pytest.mark.parametrize("name", list(DIVERGENT))
@given(data=st.data())
def test_no_witness_refutes_steps_that_are_certified(stored, name, data):
    document = read(stored, name)
    claim = document["claim"]
    claim["parameters"]["mu"] = str(F(claim["parameters"]["L"]) * F(9, 10))
    alter(data, document["evidence"]["witness"])
    assert not accepted(document)


@settings(max_examples=300)
@given(name=st.sampled_from(list(FILES)), data=st.data(), value=json_values)
def test_any_json_in_any_place_gives_a_verdict_in_words_or_a_named_error(stored, tmp_path, name, data, value):
    document = read(stored, name)
    part, key = data.draw(st.sampled_from(list(places(document))))
    part[key] = value
    (tmp_path / "c.json").write_text(json.dumps(document))
    try:
        words = str(ratecert.check(tmp_path / "c.json"))
    except ratecert.InputError as error:
        words = str(error)
    assert "c.json" in words


@pytest.mark.parametrize(
    ("name", "changes", "cause"),
    [
        ("gd-horizon", {"horizon": 4}, "does not cancel"),
        ("gd-horizon", {"horizon": 10**9}, "limit of 200"),
        ("gd-horizon", {"class": "smooth"}, "no inequality"),
        ("gd-horizon", {"initial": "gap"}, "does not cancel"),
        ("gd-horizon", {"over": "best"}, "sum to 1"),
        ("subgradient-best", {"over": "last"}, "only a bound on the best"),
        ("subgradient-best", {"floor": "0.25"}, "floor does not cover"),
        ("ogm", {"method": "accelerated-gradient"}, "not that of"),
        ("own-horizon", {"method": "gd"}, "not that of"),
        ("heavy-ball-cycle", {"limit": "1.01"}, "faster than"),
        ("heavy-ball-cycle", {"class": "quadratic"}, "do not suffice"),
        ("heavy-ball-cone", {"class": "quadratic"}, "not in the class"),
        ("heavy-ball-lookahead", {"lookahead": 10**6}, "steps ahead"),
    ],
)
def test_another_claim_is_rejected_with_the_cause(stored, tmp_path, name, changes, cause):
    document = read(stored, name)
    (tmp_path / "c.json").write_text(json.dumps(document | {"claim": document["claim"] | changes}))
    checked = ratecert.check(tmp_path / "c.json")
    assert checked.verdict == "rejected"
    assert cause in checked.reason


def test_a_variable_named_x_must_be_the_one_that_is_measured(stored):
    text = json.dumps(read(stored, "triple-momentum")).replace("triple-momentum", "m.py:step")
    assert accepted(json.loads(text.replace("x_prev", "z")))
    swapped = json.loads(text)
    recurrence = (
        json.dumps(swapped["claim"]["recurrence"]).replace('"x":', '"z":').replace('"name": "x"', '"name": "z"')
    )
    swapped["claim"]["recurrence"] = json.loads(recurrence.replace("x_prev", "x"))
    with pytest.raises(ratecert.InputError, match="must come before z"):
        loads(json.dumps(swapped)).setting.verify(None)


def test_a_ray_that_lacks_a_variable_is_rejected(stored):
    document = read(stored, "heavy-ball-cone")
    document["evidence"]["witness"]["rays"][1] = {}
    assert not accepted(document)
