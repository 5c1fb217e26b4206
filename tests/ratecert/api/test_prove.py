import json
from fractions import Fraction as F

import numpy as np
import pytest

import ratecert

K1 = "1 - mu*tau1*(1 - (1 - mu*tau2)*(3 + 2*tau1*L)/10) <= 1 - mu*tau1/2"
K2 = "1 - mu*tau2 + L^2*tau1/mu*(10 + (1 - mu*tau2)*(5 + 2*tau1*L)) <= 1 - mu*tau2/2"
STEPS = "0 < mu <= L, 0 < tau2 <= 1/L, 0 < tau1 <= mu^2*tau2/({}*L^2)"
NOISE = "E[G] = u, E[norm(G - u)^2] <= s"


def prove(claim, given=None, **options):
    return ratecert.prove(claim, given=given or (), vector="u, v, w", random="G, H", **options)


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        (K1, STEPS.format(34)),
        (K2, STEPS.format(34)),
        (K2, STEPS.format(30)),
        ("x + 1/x >= 2", "x > 0"),
        ("x + 1/x <= -2", "x < 0"),
        ("0 <= x*(1 - x) <= 1/4", "0 <= x <= 1"),
        ("sqrt(x*y) <= (x + y)/2", "x, y >= 0"),
        ("x^4*y^2 + x^2*y^4 + 1 >= 3*x^2*y^2", None),
        ("x + y <= 2", "x^2 + y^2 <= 2"),
        ("abs(x + y) <= abs(x) + abs(y)", None),
        ("min(x, y) + max(x, y) = x + y", None),
        ("(1 - 2/T)/T <= 1/(T + 1)", "T >= 1"),
        ("2*dot(u, v) <= c*norm(u)^2 + norm(v)^2/c", "c > 0"),
        ("abs(dot(u, v)) <= norm(u)*norm(v)", None),
        ("norm(u + v) <= norm(u) + norm(v)", None),
        ("norm(u + v + w)^2 <= 3*(norm(u)^2 + norm(v)^2 + norm(w)^2)", None),
        ("norm(u - t*v)^2 = norm(u)^2 - 2*t*dot(u, v) + t^2*norm(v)^2", None),
        (
            "f(w) <= f(u) - t/2*norm(v)^2",
            "L > 0, 0 < t <= 1/L, w = u - t*v, f(w) <= f(u) + dot(v, w - u) + L/2*norm(w - u)^2",
        ),
        ("E[norm(G)^2] = norm(E[G])^2 + E[norm(G - E[G])^2]", None),
        ("E[norm(v - t*G)^2] <= norm(v - t*u)^2 + t^2*s", NOISE),
        ("E[dot(v, G)] = dot(v, u)", NOISE),
    ],
)
def test_a_true_claim_gets_a_certificate_that_check_accepts(tmp_path, claim, given):
    proof = prove(claim, given, out=tmp_path / "c.json")
    assert (proof.verdict, proof.evidence, proof.reason) == ("proved", "certificate", None)
    assert ratecert.check(tmp_path / "c.json").claims == [proof]


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        (K2, STEPS.format("29.999999999")),
        ("x*(1 - x) < 1/4", None),
        ("1/x <= 1/y", "y <= x, y^2 > 0, x^2 > 0"),
        ("sqrt(x^2) = x", None),
        ("x < 1.414", "x^2 = 2"),
        ("f(x) <= f(y)", "x <= y"),
        ("f(x + y) = f(x) + f(y)", None),
        ("dot(u, v)^2 = norm(u)^2*norm(v)^2", None),
        ("dot(u, v)*dot(v, w)*dot(w, u) >= 0", None),
        ("u = v", "norm(u) = norm(v)"),
        ("E[norm(G)^2] <= norm(u)^2", NOISE),
        ("E[dot(G, H)] = dot(E[G], E[H])", None),
        ("norm(G - u)^2 <= s", NOISE),
        ("E[f(G)^2] = E[f(G)]^2", None),
    ],
)
def test_a_false_claim_gets_a_counterexample_that_check_accepts(tmp_path, claim, given):
    proof = prove(claim, given, out=tmp_path / "c.json")
    (replayed,) = ratecert.check(tmp_path / "c.json").claims
    assert (proof.verdict, replayed.counterexample) == ("refuted", proof.counterexample)


def test_a_counterexample_at_a_corner_is_short_and_shows_both_sides():
    found = prove(K2, STEPS.format("29.999")).counterexample
    mu, tau2, big, tau1 = (F(found["values"][name]) for name in ("mu", "tau2", "L", "tau1"))
    left = 1 - mu * tau2 + big**2 * tau1 / mu * (10 + (1 - mu * tau2) * (5 + 2 * tau1 * big))
    assert F(found["left"]) == left > F(found["right"]) == 1 - mu * tau2 / 2
    assert max(map(len, found["values"].values())) <= 12


def test_a_claim_that_holds_on_a_line_is_refuted_by_vectors_in_the_plane():
    values = prove("dot(u, v)^2 = norm(u)^2*norm(v)^2").counterexample["values"]
    (a, b), (c, d) = (map(F, values[name]) for name in "uv")
    assert a * d != b * c


@pytest.mark.parametrize(
    ("claim", "given", "reason"),
    [
        ("x > 5", "x > 1, x < 0", "contradictory"),
        ("1 < 0", "dot(u, v) > norm(u)*norm(v)", "contradictory"),
        ("1 < 0", NOISE + ", s < 0", "contradictory"),
        ("t*L = 1", "t = 1/L", "denominator L may be zero"),
        ("x/x = 1", None, "denominator x may be zero"),
        ("0*(1/x) = 0", None, "denominator x may be zero"),
        ("x + sqrt(x) >= 0", None, "radicand x may be negative"),
        ("sqrt(x)^2 = x", None, "radicand x may be negative"),
        ("exp(x) > 0", None, "nothing is known of exp"),
    ],
)
def test_what_is_ill_posed_is_unknown_with_the_reason(claim, given, reason):
    proof = prove(claim, given)
    assert proof.verdict == "unknown"
    assert reason in proof.reason


def test_a_call_in_the_claim_leaves_those_of_the_hypotheses_their_values():
    assert prove("f(f(x)) = f(z)", "z = f(x)").verdict == "proved"


def test_the_word_of_z3_is_labelled_and_saves_nothing(cli, tmp_path):
    done = cli("prove f(a)=f(b) --given a=b --out c.json --json")
    assert (done.status, done.json()["evidence"], list(tmp_path.iterdir())) == (0, "z3", [])


@pytest.mark.parametrize(
    ("line", "status", "start"),
    [
        ("prove -x^2<=0", 0, "proved by a certificate"),
        ("prove x^2>0", 1, "refuted: at x = 0, the left side is 0"),
        ("prove 1/x^2>0", 3, "unknown"),
        ("tighten x*(1-x)<=C --minimize C", 0, "proved: C = 0.25"),
        ("tighten x<=C --minimize C", 3, "unknown"),
    ],
)
def test_the_verdict_sets_the_status(cli, line, status, start):
    done = cli(line)
    assert (done.status, done.out[: len(start)]) == (status, start)
    assert start.startswith(cli(f"{line} --json").json()["verdict"])


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("prove x>0 --given x>", "in hypothesis 1, column 3"),
        ("prove x=G --vector x --random G", "random"),
        ("prove x=0 --vector x --random x", "another meaning"),
        ("prove x>0 --out missing/c.json", "missing"),
        ("tighten x<=C", "--minimize or --maximize"),
        ("tighten x<=C --minimize C --maximize x", "--minimize or --maximize"),
        ("tighten x<=Cee --minimize Ce", "Cee"),
        ("tighten x<=C --minimize C --choose C", "twice"),
        ("tighten f(C)<=C --minimize C", "argument"),
    ],
)
def test_bad_input_names_its_cause(cli, line, cause):
    done = cli(line)
    assert (done.status, done.out) == (2, "")
    assert cause in done.err


@pytest.mark.parametrize(
    ("claim", "given", "verdict"),
    [
        ("(A*B)^T = B^T*A^T", [], "proved"),
        ("norm(A*x) <= norm(A)*norm(x)", [], "proved"),
        ("dot(x, A*x) <= L*norm(x)^2", ["A <= L*I"], "proved"),
        ("inverse(A)*A = I", ["A > 0"], "proved"),
        ("norm(A)^2 >= 0, transpose(A)*A >= 0", [], "proved"),
        ("inverse(A)*A = I", [], "unknown"),
        ("A*B = B*A", [], "refuted"),
        ("norm(A*B) = norm(A)*norm(B)", [], "refuted"),
        ("A^2 <= B^2", ["0 <= A <= B"], "refuted"),
    ],
)
def test_matrices(tmp_path, claim, given, verdict):
    result = ratecert.prove(claim, given=given, matrix="A, B", vector="x", out=tmp_path / "c.json")
    assert result.verdict == verdict
    if verdict != "unknown":
        assert {each.verdict for each in ratecert.check(tmp_path / "c.json").claims} == {verdict}


def test_a_counterexample_is_of_small_matrices(cli):
    values = cli("prove --json --matrix A --matrix B", "A*B = B*A").json()["counterexample"]["values"]
    a, b = (np.array(json.loads(values[name])) for name in "AB")
    assert set(a.flat) | set(b.flat) <= {0, 1}
    assert (a @ b != b @ a).any()
