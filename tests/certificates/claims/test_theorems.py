"""A file that claims more than its evidence shows is rejected, and a malformed one is refused."""

import json
from fractions import Fraction as F

import pytest
from hypothesis import given
from hypothesis import strategies as st

import ratecert
from ratecert import InputError
from ratecert.certificates.claims.theorems.conjectures import Potential, exactly
from ratecert.certificates.claims.theorems.geometric import geometric
from ratecert.certificates.core.errors import Rejected
from ratecert.certificates.core.quotients import variable
from ratecert.certificates.format.infix import from_plain
from ratecert.inputs.conjectures import Asking, inquiry_of
from ratecert.verify.formulas.notation import Scope, read_quantity
from ratecert.verify.library import STORED
from ratecert.verify.measures import Asked

KEPT = ["theorem-rate", "theorem-bound", "theorem-geometric", "theorem-own", "theorem-exception", "theorem-instance"]


def checked(tmp_path, source, change):
    document = json.loads(source.read_text())
    change(document["claim"], document["evidence"])
    (file := tmp_path / "changed.json").write_text(json.dumps(document))
    return ratecert.check(file)


def longest_proof(evidence):
    return max((cell for cell in evidence["cells"] if cell and "identities" in cell), key=lambda cell: len(str(cell)))


@pytest.mark.parametrize(
    ("name", "fields"),
    [
        ("gd-strongly-convex", {"rate": "(1 - mu*tau)^2"}),
        ("gd-strongly-convex", {"given": ["0 < mu", "0 < L", "mu <= L", "0 < tau", "tau <= 2/L"]}),
        ("gd-strongly-convex", {"given": ["0 < mu", "0 < L", "mu <= L", "0 < tau", "tau < 2/L", "tau > 3/L"]}),
        ("gd-strongly-convex", {"class": "smooth"}),
        ("gd-strongly-convex", {"method": "heavy-ball"}),
        ("gd-strongly-convex", {"parameters": {"mu": "mu", "L": "L", "tau": "tau", "sigma2": "1"}}),
        ("gd-strongly-convex", {"lyapunov": {"D[f]": "1"}}),
        ("gd-strongly-convex", {"floor": "-1"}),
        ("agda-kappa", {"rate": "1 - 5*mu^3/(8*L^3) - 1e-40*mu^9/L^9"}),
        ("agda-large-kappa", {"given": ["0 < mu", "0 < L", "9.99*mu <= L"]}),
        ("sgd-strongly-convex", {"floor": "0"}),
        ("gd-convex", {"bound": "L/(4*N*L*tau + 2.0001)"}),
        ("gd-convex", {"bound": "L/(4*k*L*tau + 2)"}),
        ("gd-convex", {"metric": "gradient"}),
        ("gd-convex", {"initial": "gap"}),
        ("gd-convex", {"method": "silver"}),
        ("gd-convex", {"parameters": {"L": "L + k", "tau": "tau"}}),
        ("gd-convex", {"bound": "L/(4*N*L*tau + 2)*0.999999^(N - 1)"}),
        ("gd-geometric", {"bound": "L/2*(1 - mu*tau)^(2*N + 1)"}),
        ("gd-geometric", {"bound": "L/2*(1 - mu*tau)^(3*N - 1)"}),
        ("gd-geometric", {"bound": "L/2*(1 - mu*tau)^(2*N)*(-1)^(N + 1)"}),
        ("gd-geometric", {"bound": "L/2*(1 - mu*tau)^(2*N^2)"}),
        ("gd-geometric", {"bound": "L/2*(1 - mu*tau)^(2*N) - (N - 1)*0.5^N"}),
        ("gd-geometric", {"bound": "L/2*(1 - mu*tau)^(2*max(N, 2*N - 7))"}),
        ("gd-geometric", {"floor": "1 - 2^(N - 1)"}),
        ("gd-smooth", {"over": "last"}),
        ("gd-smooth", {"over": "mean"}),
        ("subgradient", {"floor": "tau*M^2/3"}),
    ],
)
def test_a_stronger_claim_is_rejected(tmp_path, name, fields):
    assert checked(tmp_path, STORED[name], lambda claim, _: claim.update(fields)).verdict == "rejected"


@given(
    formula=st.sampled_from(["a^N", "b*a^(2*N - 1)/(N + 1)", "1/(a*b^(3 - N))^2", "(a + 1/N)^(N + 2)*(-b)^N", "a + N"]),
    a=st.fractions(1, 9, max_denominator=9),
    b=st.fractions(1, 9, max_denominator=9),
    N=st.integers(1, 9),
)
def test_a_power_is_its_first_value_times_its_ratio_for_each_later_step(formula, a, b, N):
    point = {"a": a, "b": b, "N": F(N)}
    first, ratio = (exactly(part, point) for part in geometric(from_plain(formula)))
    assert first * ratio ** (N - 1) == exactly(read_quantity(formula.replace("N", str(N)), Scope()), point)


@pytest.mark.parametrize("demand", ["first step", "later steps", "end"])
def test_no_step_of_the_induction_may_be_left_out(tmp_path, demand):
    result = checked(tmp_path, STORED["agda-decaying"], lambda _, x: longest_proof(x)["identities"].pop(demand))
    assert (result.verdict, result.reason) == ("rejected", f"for the {demand}, it is negative, or has no proof")


def test_no_cell_may_be_left_out(tmp_path):
    def emptied(_, evidence):
        evidence["cells"][evidence["cells"].index(longest_proof(evidence))] = None

    assert "no proof" in checked(tmp_path, STORED["nesterov"], emptied).reason


@pytest.mark.parametrize(
    "scale",
    [
        "1 * (1 + 1 a + 1 b + 1 c)^399",
        "1 * (1 p_L)^999",
        "1 * (99999)^999",
        "1 * (1 + -1 p_L)^-1",
        "1 * (1 p_L^-1)",
        "x",
    ],
)
def test_a_number_past_the_limits_ends_at_once(tmp_path, scale):
    def scaled(_, evidence):
        longest_proof(evidence)["identities"]["decrease"]["scale"] = scale

    try:
        verdict = checked(tmp_path, STORED["nesterov"], scaled).verdict
    except InputError:
        verdict = "refused"
    assert verdict in ("rejected", "refused")


@pytest.mark.parametrize(
    ("old", "new"), [('(1 p_L)"', '(1 p_L)junk"'), ('(1 p_L)"', '(1 p_L"'), ('"cases": 3', '"cases": 7')]
)
def test_no_part_of_the_evidence_is_passed_over(tmp_path, stored, old, new):
    (file := tmp_path / "changed.json").write_text((stored / "theorem-rate.json").read_text().replace(old, new, 1))
    with pytest.raises(InputError):
        ratecert.check(file)


@pytest.mark.parametrize(
    "fields",
    [{"rate": "__import__('os')"}, {"rate": 1}, {"given": ["mu"]}, {"note": "true"}, {"method": "my:gd"}],
)
def test_a_malformed_claim_is_refused(tmp_path, fields):
    with pytest.raises(InputError):
        checked(tmp_path, STORED["nesterov"], lambda claim, _: claim.update(fields))


@pytest.mark.parametrize(
    "fields",
    [
        {"rate": "max((1 - mu*tau)^2, (1 - L*tau)^2)"},
        {"limit": "1"},
        {"given": ["0 < mu", "mu <= L", "0 < tau", "tau <= 1/L"]},
        {"noisy_steps": 3},
    ],
)
def test_an_exception_to_a_true_statement_is_rejected(tmp_path, stored, fields):
    result = checked(tmp_path, stored / "theorem-exception.json", lambda claim, _: claim.update(fields))
    assert result.verdict == "rejected"


def test_the_words_do_not_depend_on_the_example(tmp_path):
    usual = ratecert.check("sgd-pl").claims[0].statement
    quiet = checked(tmp_path, STORED["sgd-pl"], lambda _, x: x["example"].update(sigma2="0", sigma2_gap="0"))
    assert quiet.claims[0].statement == usual
    assert "at most sigma2 + sigma2_gap gap" in usual
    assert "E V_k <= rate^k V_0 + floor" in usual


def test_the_variable_that_a_start_is_measured_from_may_not_change_within_a_cell():
    def scaled(f, g, x, w, z, *, theta):
        y = f.prox(z + (w - theta * z) / 2, 1)
        x = g.prox(2 * y - z, 1)
        return x, theta * (z + x - y), z + x - y

    asking = Asking(
        scaled, "convex+convex", {}, ["theta > 0"], {"bound": "1"}, None, Asked(metric="residual"), None, None
    )
    conjecture = inquiry_of(asking)[0].conjecture
    assert "end" in conjecture.demands({"N": F(1), "theta": 2 + variable("p")}, Potential({}))
    with pytest.raises(Rejected):
        conjecture.demands({"N": F(1), "theta": variable("p")}, Potential({}))


@pytest.mark.parametrize("form", ["text", "markdown", "latex"])
@pytest.mark.parametrize("name", KEPT)
def test_each_kind_is_explained(stored, name, form):
    result = ratecert.explain(stored / f"{name}.json", format=form)
    assert (result.verdict, result.complete) == ("proved", name == "theorem-exception")
    assert "tatement" in result.text
