"""Each part of a valid certificate is altered. What the checker still accepts must be true.

Truth is judged without the checker's code: by 2 x 2 matrices, on every extreme quadratic of the claimed class.
"""

import json
from fractions import Fraction as F
from itertools import product

import pytest
import sympy
from documents import accepted, factors, read
from hypothesis import given, settings
from hypothesis import strategies as st

from ratecert.certificates.checker import loads, verify
from ratecert.certificates.core.errors import Rejected

RATES = ["agda-sdp", "agda-lemma", "agda-blocks", "gda-strongly-convex-concave"]


def ranges(claim):
    def constant(block):
        return F(claim["parameters"].get(block) or claim["parameters"][block.split("_")[0]])

    coupling = constant("L_xy")
    return (constant("mu_x"), constant("L_xx")), (-coupling, 0, coupling), (constant("mu_y"), constant("L_yy"))


def step(claim, p, c, q, x, y):
    new_x = x - F(claim["parameters"]["tau1"]) * (p * x + c * y)
    return new_x, y + F(claim["parameters"]["tau2"]) * (c * (new_x if claim["method"] == "agda" else x) - q * y)


def terms(p, c, q, x, y):
    found = {"a": (p + c * c / q) * x * x / 2, "b": (c * x - q * y) ** 2 / (2 * q)}
    for name, z, slope in ("x", x, p * x + c * y), ("y", y, c * x - q * y):
        found |= {f"|{name} - {name}*|^2": z * z, f"<{name} - {name}*, grad_{name} f>": z * slope}
        found[f"|grad_{name} f|^2"] = slope * slope
    return found | {"gap": found["a"], "distance": x * x + y * y}


def nonnegative(form):
    xx, yy = form(F(1), F(0)), form(F(0), F(1))
    return xx >= 0 and yy >= 0 and (form(F(1), F(1)) - xx - yy) ** 2 <= 4 * xx * yy


def bound_is_true_on(claim, *f):
    def V(x, y):
        return sum(F(weight) * terms(*f, x, y)[term] for term, weight in claim["lyapunov"].items())

    contracts = nonnegative(lambda x, y: F(claim["rate"]) * V(x, y) - V(*step(claim, *f, x, y)))
    return contracts and nonnegative(lambda x, y: V(x, y) - terms(*f, x, y)[claim["metric"]])


def witness_is_true(claim, witness):
    f = [F(witness["coefficients"][name]) for name in "pcq"]
    if not all(allowed[0] <= value <= allowed[-1] for value, allowed in zip(f, ranges(claim), strict=True)):
        return False
    start = [F(witness["start"][name][0]) for name in "xy"]
    matrix = sympy.Matrix([step(claim, *f, F(1), F(0)), step(claim, *f, F(0), F(1))])
    radius = max(abs(value) for value in matrix.eigenvals())
    return F(claim["limit"]) == 0 or (any(start) and bool(radius**2 >= F(claim["limit"])))


def is_true(document):
    claim = document["claim"]
    bound = "rate" not in claim or all(bound_is_true_on(claim, *f) for f in product(*ranges(claim)))
    return bound and witness_is_true(claim, document["evidence"]["witness"])


def numbers(node):
    """Every (container, key) below this node that holds a number."""
    for key, value in node.items() if isinstance(node, dict) else enumerate(node):
        if isinstance(value, dict | list):
            yield from numbers(value)
        elif value[-1].isdigit():
            yield node, key


def scale(data, node):
    container, key = data.draw(st.sampled_from(list(numbers(node))))
    before = F(container[key])
    container[key] = str(before * data.draw(factors) or data.draw(st.sampled_from([0, 1])))
    return F(container[key]) != before


@pytest.mark.parametrize("name", [*RATES, "agda-diverges", "agda-slower"])
def test_the_originals_are_accepted_and_true(stored, name):
    assert accepted(read(stored, name))
    assert is_true(read(stored, name))


@pytest.mark.parametrize("name", RATES)
@pytest.mark.parametrize("part", ["parameters", "lyapunov", "multipliers", "witness", "rate", "limit"])
@settings(max_examples=25)
@given(data=st.data())
def test_no_altered_number_passes_with_a_false_claim(stored, name, part, data):
    document = read(stored, name)
    claim = document["claim"]
    if part in ("rate", "limit"):
        claim[part] = str(1 - (1 - F(claim[part])) * data.draw(factors))
    else:
        scale(data, (claim | document["evidence"])[part])
    assert not accepted(document) or is_true(document)


@pytest.mark.parametrize("name", ["agda-diverges", "agda-slower"])
@given(data=st.data())
def test_no_altered_counterexample_passes_with_a_false_claim(stored, name, data):
    document = read(stored, name)
    scale(data, {key: value for key, value in document.items() if key != "format"})
    assert not accepted(document) or is_true(document)


@pytest.mark.parametrize("name", RATES)
@given(data=st.data(), excess=st.fractions(F(1, 10**9), 1))
def test_a_rate_past_the_witness_fails_whatever_the_evidence(stored, name, data, excess):
    document = read(stored, name)
    claim = document["claim"]
    claim["rate"], claim["limit"] = str(F(claim["limit"]) * (1 - excess)), "0"
    scale(data, data.draw(st.sampled_from([claim["lyapunov"], document["evidence"]["multipliers"]])))
    assert not accepted(document)


@pytest.mark.parametrize("name", RATES)
@given(data=st.data())
def test_any_change_to_the_recurrence_is_rejected(stored, name, data):
    document = read(stored, name)
    changed = scale(data, document["claim"]["recurrence"])
    assert accepted(document) == (not changed)


@pytest.mark.parametrize("name", RATES)
@pytest.mark.parametrize(
    ("field", "options"),
    [
        ("method", ["agda", "gda", "sgd"]),
        ("class", ["two-sided-pl", "strongly-convex-concave", "convex"]),
        ("metric", ["gap", "distance", "gradient"]),
        ("kind", ["rate", "counterexample"]),
    ],
)
def test_another_name_is_rejected(stored, name, field, options):
    document = read(stored, name)
    for option in set(options) - {document["claim"][field]}:
        assert not accepted(document | {"claim": document["claim"] | {field: option}})


def test_a_rate_is_refuted_only_in_the_metric_of_its_class(stored):
    document = read(stored, "agda-slower")
    document["claim"]["metric"] = "distance"
    assert not accepted(document)


def test_a_strongly_convex_proof_does_not_pass_for_pl(stored):
    document = read(stored, "gda-strongly-convex-concave")
    document["claim"] |= {"class": "two-sided-pl", "metric": "gap", "limit": "0"}
    assert not accepted(document)


@pytest.mark.parametrize("weights", [{}, {"a": "0", "b": "0"}])
def test_a_v_that_bounds_nothing_is_rejected(stored, weights):
    document = read(stored, "agda-sdp")
    document["claim"]["lyapunov"] = weights
    document["evidence"]["multipliers"] = {"decrease": {}, "domination": {}}
    assert not accepted(document)


@pytest.mark.parametrize(
    ("requirement", "fact", "weight", "reason"),
    [
        ("decrease", "a>=0(x0)", "-1", "negative"),
        ("decrease", "my-own-inequality", "1", "no inequality"),
        ("decrease", "a>=0(x0)", "1", "does not cancel"),
        ("decrease", "cross-y[y0](x0,x1)", "1e9", "not a sum of squares"),
        ("extra", "a>=0(x0)", "1", "exactly"),
    ],
)
def test_a_rejection_names_its_cause(stored, requirement, fact, weight, reason):
    document = read(stored, "agda-sdp")
    document["evidence"]["multipliers"].setdefault(requirement, {})[fact] = weight
    with pytest.raises(Rejected, match=reason):
        verify(loads(json.dumps(document)))
