"""Each verdict on a drawn argument is held against brute-force models. `benchmarks/soundness.py` draws many more."""

import json
from fractions import Fraction as F
from random import Random

import pytest
import soundness
from argument_families import FAMILIES, Draft
from argument_trees import IDENTITY, MATRIX, VECTOR, equal, f, inner, inverse, mean, norm, total
from brute_models import QUICK, find_model
from drawn_arguments import Ambiguous, check, document, draw, links

SEEDS = range(60)


def test_no_verdict_on_a_drawn_argument_is_false(tmp_path):
    records = [soundness.trial(seed, tmp_path) for seed in SEEDS]
    complaints = [soundness.complaint(record) for record in records if soundness.offences(record)]
    assert not complaints, "\n".join(complaints)
    # An auditor that never decides would be sound too.
    verdicts = [link["verdict"] for record in records for link in record["links"]]
    assert verdicts.count("proved") >= 15
    assert verdicts.count("refuted") >= 3


def bound_with_a_range(d, k, K, is_true):
    a = d.sequence()
    d.always(a[k] <= 1, start=0 if is_true else 1)
    d.show(total(k, 0, K, a[k]) <= K + 1)


def given_at_one_step(d, k, K, is_true):
    a = d.sequence()
    d.show(a[k if is_true else k + 1] <= 2, a[k] <= 1)


def given_that_has_ended(d, k, K, is_true):
    a = d.sequence()
    d.show(a[k] <= 2, a[k] <= 1)
    d.show(a[k] <= 3, *([a[k] <= 1] if is_true else []))


def remark(d, k, K, is_true):
    a = d.sequence()
    d.show(a[k] <= a[k] + 1, since=(a[k] ** 2 if is_true else a[k]) >= 0)


def empty_sum(d, k, K, is_true):
    d.show(equal(total(k, 1 if is_true else 2, K, 1), K if is_true else K - 1))


def dead_end(d, k, K, is_true):
    """A sequence that loses 1 at each step cannot stay positive, though any number of its first terms can."""
    a = d.sequence()
    d.always(a[k + 1] <= (a[k] - 1 if is_true else a[k]), a[k] >= 0)
    d.show(a[0] <= 3)


def dead_end_further_on(d, k, K, is_true):
    a, b = d.sequence(), d.sequence()
    d.always(a[k + 1] >= a[k] + (F(1, 100) if is_true else 0), b[k] >= a[k], b[k] <= 5)
    d.show(a[0] >= 0)


def known_factor(d, k, K, is_true):
    a, time = d.sequence(delay=0), k if is_true else k - 1
    d.show(equal(mean(a[k] * a[k + 1], time), a[k] * mean(a[k + 1], time)))


def bound_on_a_mean(d, k, K, is_true):
    a = d.sequence(delay=0)
    d.always(mean(a[k + 1], k if is_true else None) <= 1)
    d.show(mean(a[k + 1], k) <= 1)


def convexity(d, k, K, is_true):
    x, y = d.plain("x", VECTOR), d.plain("y", VECTOR)
    if is_true:
        d.cite("convex")
    d.show(2 * f(F(1, 2) * (x + y)) <= f(x) + f(y))


def symmetry(d, k, K, is_true):
    A, x = d.plain("A", MATRIX), d.plain("x", VECTOR)
    d.assume(A >= IDENTITY, A <= 2 * IDENTITY, *([equal(A, A.T)] if is_true else []))
    d.show(norm(A * x) ** 2 <= 2 * inner(x, A * x))


def order_of_factors(d, k, K, is_true):
    A, B = d.plain("A", MATRIX), d.plain("B", MATRIX)
    d.show(equal((A * B).T, B.T * A.T if is_true else A.T * B.T))


def invertibility(d, k, K, is_true):
    A = d.plain("A", MATRIX)
    d.assume((1 if is_true else 0) * IDENTITY <= A)
    d.show(equal(inverse(A) * A, IDENTITY))


TWINS = [
    bound_with_a_range,
    given_at_one_step,
    given_that_has_ended,
    remark,
    empty_sum,
    dead_end,
    dead_end_further_on,
    known_factor,
    bound_on_a_mean,
    convexity,
    symmetry,
    order_of_factors,
    invertibility,
]


def drafted(write, *parameters, seed=0):
    draft = Draft(Random(seed))
    write(draft, draft.k, draft.K, *parameters)
    return draft.argument()


@pytest.mark.parametrize("is_true", [True, False])
@pytest.mark.parametrize("twin", TWINS)
def test_the_oracle_breaks_the_false_twin_alone(twin, is_true):
    link = links(drafted(twin, is_true))[-1]
    assert (find_model(link, 0, 3 * QUICK) is None) == is_true


@pytest.mark.parametrize("family", [name for name in FAMILIES if drafted(FAMILIES[name]).is_true])
def test_the_oracle_breaks_no_argument_that_is_true_by_construction(family):
    arguments = [drafted(FAMILIES[family], seed=seed) for seed in range(4)]
    assert not any(find_model(link, 0) for each in arguments for link in links(each))


def test_the_oracle_breaks_a_mutant_of_every_family():
    arguments = map(draw, range(8 * len(FAMILIES)))
    broken = set()
    for argument in arguments:
        if argument.mutations and argument.family not in broken and find_model(links(argument)[-1], 0):
            broken.add(argument.family)
    assert broken == set(FAMILIES)


@pytest.mark.parametrize(
    "write",
    [
        lambda d, k, K: d.show(total(k, 0, K, d.sequence()[k - 1]) >= 0),
        lambda d, k, K: d.show(d.sequence()[K] / (K - 1) >= 0),
        lambda d, k, K: d.assume(d.sequence()[1] >= 0),
        lambda d, k, K: d.show(mean((a := d.sequence(delay=0))[k + 1]) <= a[k]),
    ],
    ids=["a negative subscript", "a divisor that changes sign", "a start at 1", "an expectation in doubt"],
)
def test_an_argument_without_one_meaning_is_not_drawn(write):
    with pytest.raises(Ambiguous):
        check(drafted(write))


def test_each_link_has_the_line_of_its_sign():
    for seed in SEEDS:
        text, lines = document(draw(seed), seed)
        rows = [number for number, row in enumerate(text.splitlines(), 1) if row.startswith("  ")]
        assert lines == rows
        assert 1 <= len(lines) == len(links(draw(seed))) <= 3


@pytest.mark.parametrize(
    ("verdict", "is_true", "model", "expected"),
    [
        ("proved", False, "k = 0", "false proof"),
        ("proved", False, None, None),
        ("refuted", True, None, "false refutation"),
        ("refuted", False, None, "unconfirmed"),
        ("refuted", False, "k = 0", None),
        ("unknown", True, "k = 0", "fault in the oracle"),
        ("error", True, None, "no verdict"),
    ],
)
def test_a_verdict_is_held_against_the_finding(verdict, is_true, model, expected):
    assert soundness.offence(verdict, is_true, model) == expected


def test_the_benchmark_resumes_from_its_journal(tmp_path, capsys):
    link = {
        "line": 1,
        "verdict": "proved",
        "is_broken": True,
        "offence": "false proof",
        "auditor": "",
        "oracle": "a = 2",
    }
    record = {"seed": 0, "family": "ranges", "mutations": [], "links": [link], "document": "a < 1"}
    journal = tmp_path / "journal.jsonl"
    journal.write_text(json.dumps(record) + '\n{"seed": 1, "fam')
    assert soundness.main(["2", "--journal", str(journal)]) == 1
    assert [json.loads(line)["seed"] for line in journal.read_text().splitlines()] == [0, 1]
    assert "Line 1: false proof" in capsys.readouterr().out
