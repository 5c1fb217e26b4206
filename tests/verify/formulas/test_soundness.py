"""Verdicts against an independent evaluation. As a script, with the arguments COUNT [FIRST], it runs many more."""

import sys
from collections import Counter
from random import Random

import pytest
from drawn_formulas import draw_point, draw_statement, printed_point

import ratecert

POINTS = 300


def checked_verdict(seed, timeout=None):
    hypotheses, claim = draw_statement(seed)
    given = list(map(str, hypotheses))
    proof = ratecert.prove(str(claim), given=given, vector="u v", random="G", timeout=timeout)
    if proof.verdict == "refuted":
        point = printed_point(proof.counterexample)
        assert False not in [hypothesis.holds(point) for hypothesis in hypotheses], proof
        assert claim.holds(point) is not True, proof
    if proof.verdict == "proved":
        random = Random(seed)
        for point in (draw_point(random, hypotheses) for _ in range(POINTS)):
            assert not all(h.holds(point) for h in hypotheses) or claim.holds(point) is not False, (proof, point)
    if proof.verdict == "unknown":
        causes = ("contradictory", "may be zero", "may be negative")
        return "ill posed" if any(cause in proof.reason for cause in causes) else "unknown"
    return f"proved by {proof.evidence}" if proof.evidence else proof.verdict


@pytest.mark.slow
@pytest.mark.parametrize("first", range(0, 160, 40))
def test_no_verdict_is_contradicted_at_a_point(first):
    counts = Counter(checked_verdict(seed, timeout=5) for seed in range(first, first + 40))
    assert min(counts["proved by certificate"], counts["refuted"]) >= 5


if __name__ == "__main__":
    count, first = int(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 0
    tally = Counter()
    ratecert.prove("f(a) = f(b)", given="a = b")  # Each worker would otherwise import the searches afresh.
    for seed in range(first, first + count):
        print(f"\rseed {seed}: {dict(tally)}", end="", file=sys.stderr)
        tally[checked_verdict(seed, timeout=30)] += 1
    print(f"\nNo false verdict among {count}: {dict(tally)}")
