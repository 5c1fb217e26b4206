import json
from random import Random

import pytest
from documents import accepted
from shorthand import term

import ratecert
from ratecert.certificates.checker import dumps, loads, verify
from ratecert.certificates.claims.argument import Argument, Inference, Link
from ratecert.certificates.core.errors import InputError, Rejected

PAPER = r"""
% ratecert: assume 0 \le q \le 1
% ratecert: assume a_{k+1} \le q a_k
% ratecert: assume b_k \le c_k - c_{k+1}
% ratecert: show rate
\[ a_K \le q^K a_0 \]
% ratecert: show total
\[ \sum_{k=0}^{K} b_k \le c_0 - c_{K+1} \]
% ratecert: show slip
\[ a_2 \le q^3 a_0 \]
"""
RATE, TOTAL, SLIP = range(3)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("argument")
    (folder / "paper.tex").write_text(PAPER)
    ratecert.audit(folder / "paper.tex", out=folder / "paper.json")
    return folder / "paper.json"


@pytest.fixture
def document(saved):
    return json.loads(saved.read_text())


def check(document):
    verify(loads(json.dumps(document)))


def place_of(document, text):
    (place,) = (str(n) for n, hypothesis in enumerate(document["claim"]["hypotheses"]) if text in hypothesis)
    return place


def without(places, place):
    return " ".join(word for word in places.split() if word != place)


def test_a_saved_audit_passes_the_check(saved, document):
    checked = ratecert.check(saved)
    assert (checked.verdict, [each.verdict for each in checked.claims]) == ("proved", ["proved", "proved", "refuted"])
    assert {"induction", "compare"} <= {line.partition(",")[0] for line in document["evidence"]["lines"]}
    assert not any(link["z3"] for link in document["claim"]["links"])
    assert json.loads(dumps(loads(saved.read_text()))) == document


@pytest.mark.parametrize("in_evidence_too", [False, True])
@pytest.mark.parametrize(
    ("link", "old", "new"),
    [
        (RATE, "(<= ", "(< "),
        (RATE, "(@pow q index:K)", "(@pow q (+ index:K 1))"),
        (TOTAL, "(<= ", "(= "),
        (TOTAL, "index:k 0 index:K", "index:k 1 index:K"),
        (TOTAL, "index:k 0 index:K", "index:k 0 (+ index:K 1)"),
        (SLIP, "(^ q 3)", "(^ q 2)"),
    ],
)
def test_a_changed_claim_is_rejected(document, link, old, new, in_evidence_too):
    stated = document["claim"]["links"][link]
    before, stated["claim"] = stated["claim"], stated["claim"].replace(old, new)
    if in_evidence_too:
        document["evidence"]["terms"] = [
            each.replace(before, stated["claim"]) for each in document["evidence"]["terms"]
        ]
    with pytest.raises(Rejected):
        check(document)


@pytest.mark.parametrize(
    ("link", "hypothesis"), [(RATE, "(<= 0 q)"), (RATE, "a_{#}"), (RATE, "index:K"), (TOTAL, "b_{#}")]
)
def test_a_dropped_hypothesis_is_rejected(document, link, hypothesis):
    stated = document["claim"]["links"][link]
    stated["given"] = without(stated["given"], place_of(document, hypothesis))
    with pytest.raises(Rejected, match=f"in link {link + 1}, the steps do not reach"):
        check(document)


@pytest.mark.parametrize(
    ("old", "new"),
    [("(>= index:k 0)", "(>= index:k 1)"), ("(>= index:K 0)", "(>= index:K -1)"), ("index:K", "K")],
)
@pytest.mark.parametrize("everywhere", [False, True])
def test_a_changed_range_is_not_accepted(document, old, new, everywhere):
    for part in ("claim", "evidence") if everywhere else ("claim",):
        document[part] = json.loads(json.dumps(document[part]).replace(old, new))
    assert not accepted(document)


def test_a_link_is_proved_by_no_other_line(document):
    document["claim"]["links"], (own, *_) = document["claim"]["links"][:1], document["evidence"]["links"]
    for line in range(len(document["evidence"]["lines"])):
        document["evidence"]["links"] = [str(line)]
        assert accepted(document) == (str(line) == own)


def test_a_line_that_points_elsewhere_is_rejected(document):
    lines = document["evidence"]["lines"]
    for number, line in enumerate(list(lines)):
        if line.startswith(("apply", "generalise", "instantiate")):
            words = line.split(", ")
            lines[number] = ", ".join(f"@{int(word[1:]) - 1}" if word[0] == "@" else word for word in words)
            assert not accepted(document), line
            lines[number] = line


def test_a_claim_cannot_be_assumed(document):
    evidence = document["evidence"]
    evidence["links"][RATE] = str(len(evidence["lines"]))
    evidence["lines"].append(f"assume, ${len(evidence['terms'])}")
    evidence["terms"].append(document["claim"]["links"][RATE]["claim"])
    with pytest.raises(Rejected, match="in link 1, the steps do not reach"):
        check(document)


def test_a_link_with_an_inverse_needs_a_line_that_it_exists(tmp_path):
    lines = ["matrices H", "assume H > 0", "show s: (H^-1)^T = (H^T)^-1"]
    (tmp_path / "a.proof").write_text("\n".join(lines))
    assert ratecert.audit(tmp_path / "a.proof", out=tmp_path / "a.json").verdict == "proved"
    argument = loads((tmp_path / "a.json").read_text())
    verify(argument)
    claim = argument.links[0].claim
    with pytest.raises(Rejected, match="no line shows that an inverse exists"):
        verify(Argument([Link((claim,), claim, line=0)], [Inference("assume", (claim,))]))


def test_a_law_is_assumed_only_as_it_is_spelt():
    def assumes(text):
        formula = term(text).spelling
        link = {"verdict": "proved", "given": "", "z3": "", "claim": formula}
        evidence = {"terms": [formula], "leaves": [], "lines": ["assume, $0"], "points": [], "links": ["0"]}
        return {"format": 1, "claim": {"kind": "argument", "hypotheses": [], "links": [link]}, "evidence": evidence}

    assert accepted(assumes("(@all s (> (@exp s) 0))"))
    assert not accepted(assumes("(@all s (> (@exp s) 1))"))


@pytest.mark.parametrize(
    ("name", "at", "value", "cause"),
    [
        ("q", [], ["2"], "hypothesis . fails"),
        ("q", [], ["1"], "holds at the point"),
        ("a_{#}", [["1"]], ["1000"], "hypothesis . fails"),
        ("a_{#}", [["2"]], ["-1000"], "holds at the point"),
        ("a_{#}", [["1"]], ["1", "1"], "wrong size"),
    ],
)
def test_a_changed_value_is_rejected(document, name, at, value, cause):
    values = document["evidence"]["points"][0]["point"]["values"]
    (row,) = (row for row in values if (row["name"], row["at"]) == (name, at))
    row["value"] = value
    with pytest.raises(Rejected, match=cause):
        check(document)


@pytest.mark.parametrize(
    ("field", "value", "cause"),
    [("horizon", "1", "past the horizon"), ("probabilities", ["1/2"], "sum 1"), ("values", [], "gives no value")],
)
def test_a_changed_model_is_rejected(document, field, value, cause):
    document["evidence"]["points"][0]["point"][field] = value
    with pytest.raises(Rejected, match=cause):
        check(document)


@pytest.mark.parametrize(("is_moved", "cause"), [(False, "exactly the hypotheses"), (True, "share a name")])
def test_a_model_answers_for_each_hypothesis_on_its_names(document, is_moved, cause):
    (own, other), place = document["evidence"]["points"], place_of(document, "a_{#}")
    own["of"] = without(own["of"], place)
    if is_moved:
        other["of"] += f" {place}"
    with pytest.raises(Rejected, match=cause):
        check(document)


@pytest.mark.parametrize(
    "line",
    [
        *("", "assume", "believe, $0", "assume, @0", "assume, $0, $0", "assume,$0", "assume, $", "assume, $0 1"),
        *("assume, $-1", "assume, $99999", "assume, $0x", "apply, @0, @1", "apply, @0, @2", "leaf, #999, $0, $0"),
    ],
)
def test_a_malformed_line_is_refused(document, line):
    document["evidence"]["lines"][1] = line
    with pytest.raises(InputError, match="line 1"):
        check(document)


@pytest.mark.parametrize(
    "damage",
    [
        lambda claim, evidence: evidence["links"].pop(),
        lambda claim, evidence: (claim["links"].clear(), evidence["links"].clear()),
        lambda claim, evidence: evidence.update(links=["", "0", "0"]),
        lambda claim, evidence: evidence.update(links=["0 1", "0", "0"]),
        lambda claim, evidence: claim["links"][RATE].update(verdict="refuted"),
        lambda claim, evidence: claim["links"][RATE].update(verdict="unknown"),
        lambda claim, evidence: claim["links"][RATE].update(given="99"),
        lambda claim, evidence: claim["links"][RATE].update(claim="q"),
        lambda claim, evidence: claim["links"][RATE].update(claim="(>= (* index:q index:q) index:q)"),
        lambda claim, evidence: claim["links"][RATE].update(note="trust me"),
        lambda claim, evidence: claim["links"][SLIP].update(z3="0"),
    ],
)
def test_a_malformed_link_is_refused(document, damage):
    damage(document["claim"], document["evidence"])
    with pytest.raises(InputError):
        check(document)


def test_no_change_to_the_lines_proves_the_refuted_link(document):
    random, evidence = Random(0), document["evidence"]
    slip = document["claim"]["links"][SLIP] | {"verdict": "proved"}
    document["claim"]["links"], lines = [slip], evidence["lines"]
    evidence["terms"].append(slip["claim"])
    for _ in range(60):
        number = random.randrange(1, len(lines))
        sizes = {"@": number, "$": len(evidence["terms"]), "#": len(evidence["leaves"])}
        rule, *words = lines[number].split(", ")
        changed = ", ".join([rule, *(f"{word[0]}{random.randrange(sizes[word[0]])}" for word in words)])
        evidence.update(lines=[*lines[:number], changed], links=[str(number)])
        assert not accepted(document), changed


def refutation(hypothesis, claim, values, **shape):
    rows = [{"name": name, "at": at, "value": [str(value)]} for name, at, value in values]
    point = {"dimension": "1", "probabilities": ["1"], "values": rows, **shape}
    link = {"verdict": "refuted", "given": "0", "z3": "", "claim": term(claim).spelling}
    return {
        "format": 1,
        "claim": {"kind": "argument", "hypotheses": [term(hypothesis).spelling], "links": [link]},
        "evidence": {"terms": [], "leaves": [], "lines": [], "points": [{"of": "0", "point": point}], "links": ["0"]},
    }


@pytest.mark.parametrize(
    ("hypothesis", "name", "step"),
    [
        ("(@all k (>= (a_{#} k) 0))", "a_{#}", 2),
        ("(@all s (>= (f s) 0))", "f", 9),
        ("(@all k (>= (a_{#} k) 0))", "a_{#}", -4),
        ("(@all k (@implies (>= k 4) (>= (a_{#} (+ k -4)) 0)))", "a_{#}", 2),
        ("(@all k (>= (f k) 0))", "f", 9),
    ],
)
def test_an_instance_of_a_hypothesis_is_not_refuted(hypothesis, name, step):
    values = [(name, [[str(each)]], -1 if each == step else 1) for each in range(-9, 10)]
    assert not accepted(refutation(hypothesis, f"(>= ({name} {step}) 0)", values, horizon="2"))


@pytest.mark.parametrize("at", [[[]], [["1", "2"]]])
def test_a_function_at_a_point_of_the_wrong_size_is_not_accepted(at):
    assert not accepted(refutation("(@all s (>= (f s) (+ s 1)))", "(>= c 0)", [("c", [], -1), ("f", at, 5)]))


def test_many_primed_names_do_not_exhaust_the_stack(document):
    total = "(@sum index:j 1 index:n (f index:j " + " ".join("i" + "'" * count for count in range(1, 601)) + "))"
    evidence = document["evidence"]
    evidence["lines"].append(f"leaf, #0, $0, ${len(evidence['terms'])}")
    evidence["terms"].append(f"(= (@sum index:j 0 0 {'(@exp ' * 90}{total}{')' * 90}) 0)")
    assert not accepted(document)


def test_an_argument_is_not_averaged_by_a_mean_in_the_definition(tmp_path):
    """F is at least the variance everywhere, so it need not be 0 at a random point."""
    (tmp_path / "paper.tex").write_text(
        r"""
% ratecert: vectors x, \xi
% ratecert: random \xi
% ratecert: let F(x) = \mathbb{E}[\|x - \xi\|^2]
% ratecert: show wrong
\[ F(\xi) = 0 \]
"""
    )
    assert ratecert.audit(tmp_path / "paper.tex").verdict != "proved"
