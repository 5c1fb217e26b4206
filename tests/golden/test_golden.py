"""Behaviour is held to recorded answers: exactly, but for what comes from floating point."""

import json
import re
from functools import cache

import pytest
from recordings import HERE, RECORDINGS, interface

# Runs differ by rounding between processors, and searches stop within a share of the best answer.
TOLERANCES = {"runs": 1e-5, "obedience": 1e-6, "searches": 5e-3}
DECIMAL = re.compile(r"(\d+\.\d+(?:e[-+]?\d+)?)")


@cache
def golden(group):
    return json.loads((HERE / f"{group}.json").read_text("utf-8"))


def approximately(value, tolerance):
    if isinstance(value, dict):
        return {key: approximately(part, tolerance) for key, part in value.items()}
    if isinstance(value, list):
        return [approximately(part, tolerance) for part in value]
    return pytest.approx(value, rel=tolerance, abs=1e-25, nan_ok=True) if isinstance(value, float) else value


def with_numbers_apart(value):
    if isinstance(value, dict):
        return {key: with_numbers_apart(part) for key, part in value.items()}
    if isinstance(value, list):
        return list(map(with_numbers_apart, value))
    if isinstance(value, str):
        return [float(part) if index % 2 else part for index, part in enumerate(DECIMAL.split(value))]
    return value


@pytest.mark.parametrize(
    ("group", "name"),
    [pytest.param(*key, marks=[pytest.mark.slow] if key[0] == "audits" else []) for key in RECORDINGS],
)
def test_the_answer_is_the_recorded_one(group, name):
    found, expected = json.loads(json.dumps(RECORDINGS[group, name]())), golden(group)[name]
    if group in TOLERANCES:
        found, expected = with_numbers_apart(found), approximately(with_numbers_apart(expected), TOLERANCES[group])
    assert found == expected


def test_every_released_name_argument_and_flag_is_still_there():
    found = interface()
    for name, released in golden("interface").items():
        assert released.items() <= found[name].items(), name
