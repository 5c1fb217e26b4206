from fractions import Fraction as F

import pytest
from hypothesis import given
from hypothesis import strategies as st

import ratecert
from ratecert.certificates.core.errors import InputError
from ratecert.verify.audit import BUNDLED

DESCENT = """\
scalars mu, L, tau, gap, gap', spare
vectors g
assume 0 < mu <= L, 0 < tau <= 1/L
assume spare > 0
cite smooth: gap' <= gap - tau*norm(g)^2 + L*tau^2/2*norm(g)^2
cite pl: norm(g)^2 >= 2*mu*gap >= 0

show step:
  gap' <= gap - tau/2*norm(g)^2  # the step is short
       <= (1 - 2*mu*tau)*gap
       <= gap
"""


@pytest.fixture
def audit(tmp_path):
    def of(text, **options):
        (tmp_path / "a.proof").write_bytes(text.encode())
        return ratecert.audit(tmp_path / "a.proof", **options)

    return of


def verdicts(result):
    return [step.verdict for step in result.steps]


def test_each_link_is_judged_alone(audit):
    result = audit(DESCENT)
    assert [(step.line, step.verdict, step.survives) for step in result.steps] == [
        (9, "proved", None),
        (10, "refuted", True),
        (11, "proved", None),
    ]
    found = result.steps[1].counterexample
    assert F(found["left"]) > F(found["right"])
    assert [entry["name"] for entry in result.cited] == ["smooth", "pl", "pl"]
    assert [entry["line"] for entry in result.assumed] == [3, 3, 3, 3, 4]
    assert "spare > 0" in [entry["text"] for entry in result.unused]
    assert "tau <= 1/L" not in [entry["text"] for entry in result.unused]
    assert "a.proof:10: refuted (step)" in str(result)


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("  ", "\t").replace("\n", " \n"),
        lambda text: text.replace("<=", "≤").replace("mu", "μ").replace("tau", "τ").replace("^2", "²"),
        lambda text: text.replace("show", "Show").replace("assume", "ASSUME").replace("mu, L, tau,", "mu L tau"),
        lambda text: text.replace("\n  gap'", "\ngap'").rstrip(),
    ],
)
def test_a_file_as_people_save_it_reads_as_a_clean_one(audit, resave):
    def answer(result):
        return [(step.line, step.verdict, step.counterexample, step.repairs) for step in result.steps], result.unused

    assert answer(audit(resave(DESCENT))) == answer(audit(DESCENT))


@pytest.mark.parametrize(
    ("text", "kind", "repaired"),
    [
        ("show s: (x + y)^2 = x^2 + 3*x*y + y^2", "constant", "(x + y)^2 = x^2 + 2*x*y + y^2"),
        ("show s: (x - y)^2 = x^2 + 2*x*y + y^2", "sign", "(x - y)^2 = x^2 - 2*x*y + y^2"),
        ("show s: (x + y + z)^2 <= 2*x^2 + 2*y^2 + 2*z^2", "constant", "(x + y + z)^2 <= 3*x^2 + 3*y^2 + 3*z^2"),
        ("show s: x*(x + y) = x^2 + 2*x*y", "constant", "x*(x + y) = x^2 + x*y"),
        ("show s: 2*x*y = x^2 + y^2", "relation", "2*x*y <= x^2 + y^2"),
        ("assume T >= 1, a <= b\nshow s: (1 - 2/T)*a <= (1 - 2/T)*b", "hypothesis", "T >= 2"),
        ("assume t, L > 0\nshow s: L*t^2 <= t", "hypothesis", "L*t <= 1"),
        ("cite c:\n given 3*t + 1 <= 7*r\n f(t) <= 0\nshow s: f(t) <= 1", "hypothesis", "3*t + 1 <= 7*r"),
        (
            "vectors u, v\nshow s: norm(u + v)^2 <= norm(u)^2 + 2*dot(u, v) + norm(v)^2/2",
            "constant",
            "norm(u + v)^2 <= norm(u)^2 + 2*dot(u, v) + 2*norm(v)^2/2",
        ),
    ],
)
def test_a_repair_is_found_and_is_true(audit, text, kind, repaired):
    (step,) = audit(text).steps
    (offered,) = [repair["text"] for repair in step.repairs if repair["kind"] == kind]
    assert offered == repaired
    for repair in step.repairs:
        before, link = text.split("show s:")
        change = f"given {repair['text']}\n {link}" if repair["kind"] == "hypothesis" else repair["text"]
        assert audit(f"{before}show s:\n {change}").verdict == "proved"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("show a: x <= 1\nshow b: x <= 2", ["refuted", "refuted"]),
        ("show a:\n given x >= 2\n x^2 >= 4\nshow b: x^2 >= 4", ["proved", "refuted"]),
        ("show a: x >= 0\nassume x >= 1\nshow b: x >= 0", ["refuted", "proved"]),
        ("show a: x <= 1 <= 2 <= x + 1", ["refuted", "proved", "refuted"]),
        (
            "cite c:\n given t <= 1\n f(t) <= 0\nshow a: f(t) <= 0\nshow b:\n given t <= 0\n f(t) <= 0",
            ["refuted", "proved"],
        ),
        ("assume y > 1, y < 0\nshow a: x^2 >= 0 >= 1", ["unknown", "unknown"]),
        ("show a:\n given x > x\n x > 0\nshow b: x > 0", ["unknown", "refuted"]),
        ("vectors u\nshow a: 0 <= u + 1 <= 2\nshow b: x^2 >= 0", ["unknown", "unknown", "proved"]),
        ("show a: x <= x + 1\n  -x^2 >= 1", ["proved", "refuted"]),
        ("show a:\n given x > > 1\n x^2 >= 0", ["unknown"]),
    ],
)
def test_a_link_draws_only_on_what_is_established(audit, text, expected):
    assert verdicts(audit(text)) == expected


@pytest.mark.parametrize(
    ("body", "given", "links"),
    [
        ("  given a >= b\n  -a\n    <= -b", ["a >= b"], ["-a <= -b"]),
        ("  given a >= b\n     -a\n     + 1\n  <= 1 - b", ["a >= b"], ["-a + 1 <= 1 - b"]),
        ("  given a >= b\n     -a <= -b", ["a >= b"], ["-a <= -b"]),
        ("  given a >= b\n     - 1\n  -a <= 1 - b", ["a >= b - 1"], ["-a <= 1 - b"]),
        ("  let c = a\n     - b\n  -c\n   = b - a", [], ["-c = b - a"]),
        ("  a <= a\n  -b\n    <= 1 - b", [], ["a <= a", "-b <= 1 - b"]),
        ("  a - b <= a\n       -b\n    <= a - b", [], ["a - b <= a -b", "a -b <= a - b"]),
        ("a\n- b\n<= a\n- b", [], ["a - b <= a - b"]),
    ],
)
def test_a_leading_minus_never_turns_a_chain_into_a_hypothesis(audit, body, given, links):
    result = audit(f"show s:\n{body}")
    assert ([entry["text"] for entry in result.assumed], [step.text for step in result.steps]) == (given, links)
    assert result.verdict == "proved"


def test_a_hypothesis_that_contradicts_a_citation_is_no_repair(audit):
    (step,) = audit("assume y > 0\ncite c:\n given x >= 0\n y <= 0\nshow s: x*y >= 0").steps
    assert (step.verdict, step.repairs) == ("refuted", [])


def test_an_expectation_of_something_fixed_is_pointed_out(audit):
    assert audit("show s: E[x^2] = E[x]^2").warnings == ["nothing in E[x^2] is declared random, so it is read as x^2"]
    assert "declared random" in str(ratecert.prove("E[x^2] = E[x]^2")).splitlines()[0]


def test_a_chain_whose_ends_fail_does_not_survive(audit):
    assert audit("assume x > 0\nshow a: x <= 2*x <= x/2").steps[1].survives is False


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "shows nothing"),
        ("asume x > 0\nshow a: x > 0", "a.proof:1:1: 'asume' begins no statement"),
        ("assume x > 0,\n  y > > 1\nshow a: x > 0", "a.proof:2:7"),
        ("show x > 0", "show NAME:"),
        ("given x > 0", "write assume"),
        ("cite c: x^2 <= x\n  given 0 <= x <= 1\nshow a: x <= 1", "a.proof:2:9: given must stand before"),
        ("show a: \u03c6 = \u03d5", "rename one"),
        ("show a: x\u2081 = x_1", "x1, and not as x_1"),
        ("show a: tau_{12} = \u03c4\u2081\u2082", "tau12, and not as tau_12"),
        ("show a:\n given x >= 1\n   - x <= 0\n x >= 0", "a.proof:3:4: this minus may continue the given"),
        ("show a: 0 <= x" + "\n + x" * 20_000, "limit of 20,000 lines"),
        ("vectors x\nrandom x", "another meaning"),
        ("let a = a + 1", "already in use"),
        ("#" * 1_000_001, "limit of 1,000,000 bytes"),
        ("show a: 0" + " <= 0" * 5001, "limit of 5,000 links"),
        ("let a0 = x + y\n" + "".join(f"let a{i + 1} = a{i} + a{i}\n" for i in range(60)), "limit"),
    ],
    ids=range(16),
)
def test_a_faulty_file_is_refused_with_its_place(cli, tmp_path, text, cause):
    (tmp_path / "a.proof").write_text(text)
    done = cli("audit a.proof")
    assert (done.status, done.out) == (2, "")
    assert cause in done.err


@given(start=st.integers(0, len(DESCENT)), length=st.integers(0, 9), text=st.text("\n\t :#=<(,xé0", max_size=3))
def test_any_damage_gives_a_script_or_a_clear_error(tmp_path, start, length, text):
    from ratecert.verify.audit.readers.proof_file.passages import Source
    from ratecert.verify.audit.readers.proof_file.script import Reader

    (tmp_path / "a.proof").write_text(DESCENT[:start] + text + DESCENT[start + length :])
    try:
        chains = Reader(Source(tmp_path / "a.proof", "a.proof")).chains()
    except InputError as error:
        assert str(error).startswith("a.proof")  # noqa: PT017
    else:
        assert all(link.relation or link.fault for chain in chains for link in chain.links)


def test_the_output_never_replaces_the_proof(audit, tmp_path):
    with pytest.raises(InputError):
        audit(DESCENT, out=tmp_path / "a.proof")
    assert (tmp_path / "a.proof").read_text() == DESCENT


@pytest.mark.slow
def test_the_note_fails_at_its_slips_and_nowhere_else():
    result = ratecert.audit("agda-note")
    lines = {
        verdict: [step.line for step in result.steps if step.verdict == verdict] for verdict in ("refuted", "unknown")
    }
    slips = [30, 35, 39, 41, 45, 46, 50, 54, 87, 93, 100, 122, 137, 142, 151, 166, 186, 191, 196, 205, 210, 214]
    assert lines == {"refuted": slips, "unknown": []}
    assert [step.line for step in result.steps if step.survives] == [45, 46, 93, 100, 142, 166, 196]


def test_the_corrected_proof_is_certified_link_by_link(tmp_path):
    result = ratecert.audit("agda-corrected", out=tmp_path / "c.json")
    assert {(step.verdict, step.evidence, step.reason) for step in result.steps} == {("proved", "certificate", None)}
    assert len(ratecert.check(tmp_path / "c.json").claims) == len(result.steps)


def test_the_corrected_proof_fails_past_the_sharp_constant(audit):
    text = BUNDLED["agda-corrected"].read_text()
    assert audit(text.replace("34", "29")).verdict == "refuted"


# That equal arguments give equal values has no certificate.
CONGRUENCE = "scalars a, b\nassume a = b\nassume f(a) > 0\nshow same:\n  f(a) = f(b)\n"


def test_the_summary_counts_the_links_that_rest_on_z3(audit):
    result = audit(CONGRUENCE + "show later:\n  f(b) > 0\nshow plain:\n  a^2 >= 0\n")
    assert [step.evidence for step in result.steps] == ["z3", "z3", "certificate"]
    assert str(result).endswith("3 proved, 0 refuted, 0 unknown; 2 proved on the word of z3")
    assert "z3" not in str(audit(DESCENT))


def test_a_repair_that_uses_the_word_of_z3_says_so(audit):
    step = audit(CONGRUENCE + "show slip:\n  3*f(a) = 2*f(b)\n").steps[-1]
    assert {repair["evidence"] for repair in step.repairs} == {"z3"}
    assert str(step).count("Repair, proved on the word of z3:") == len(step.repairs)


def test_a_conclusion_that_survives_on_the_word_of_z3_says_so(audit):
    step = audit(CONGRUENCE + "show slip:\n  f(a) <= f(a) - 1\n  <= f(b)\n").steps[1]
    assert (step.survives, step.survival_evidence) == (True, "z3")
    assert "The chain's conclusion survives on the word of z3." in str(step)
    assert audit(DESCENT).steps[1].survival_evidence == "certificate"


def test_a_proof_file_has_matrices(audit):
    text = "matrices A, B\nvectors x\nassume 0 < A\nshow s:\n  A^-1*A*x = x\n  (A*B)^T = B^T*A^T\n  A*B = B*A"
    assert verdicts(audit(text)) == ["proved", "proved", "refuted"]


def test_what_rests_on_z3_is_saved_as_a_hypothesis(audit, tmp_path):
    audit(CONGRUENCE, out=tmp_path / "c.json")
    (claim,) = ratecert.check(tmp_path / "c.json").claims
    assert "came from z3" in claim.reason
    assert claim.to_json()["given"][-1] == "f(a) = f(b), if a = b"


def test_a_counterexample_has_small_numbers(audit):
    (step,) = audit("assume F >= F_star, 0 < t <= 1/L, L > 0\nshow s: (1 - t)*(F - F_star) <= (F - F_star)/2").steps
    assert set(step.counterexample["values"].values()) <= {"0", "1", "-1", "2", "1/2", "1/3"}
