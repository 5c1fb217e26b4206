import json
from dataclasses import replace
from fractions import Fraction as F

import pytest
from documents import json_values, places
from hypothesis import given
from hypothesis import strategies as st

import ratecert
from ratecert.certificates.checker import dumps, load, loads, verify
from ratecert.certificates.claims.formula import Derivation
from ratecert.certificates.claims.formula_counterexample import Refutation
from ratecert.certificates.core.errors import InputError, Rejected
from ratecert.certificates.witnesses.points import Entry, Point
from ratecert.certificates.witnesses.surds import reciprocal, sign, square_root
from ratecert.inputs.statements import read_statement

rationals = st.fractions(-20, 20, max_denominator=6)


def statement(claim, given=()):
    return read_statement(claim, given, "u v", "G").statement


@pytest.mark.parametrize(
    ("name", "verdicts"),
    [
        ("formula-k2", ["proved"]),
        ("formula-counterexample", ["refuted"]),
        ("links", ["proved"] * 7 + ["refuted"] * 2),
    ],
)
def test_files_of_format_1_open_whole(stored, name, verdicts):
    path = stored / f"{name}.json"
    assert [claim.verdict for claim in ratecert.check(path).claims] == verdicts
    assert json.loads(dumps(load(path))) == json.loads(path.read_text())


def test_a_stored_proof_file_keeps_its_verdicts(stored):
    assert [step.verdict for step in ratecert.audit(stored / "links.proof").steps] == ["proved"] * 7 + ["refuted"] * 2


@pytest.mark.parametrize(
    ("claim", "given", "steps", "cause"),
    [
        ("x >= 0", (), "assume, 1 x, >=; conclude, 0, @0", "conclude"),
        ("x^2 > 0", (), "square, 1 x; conclude, 0, @0", "conclude"),
        ("x = 0", "x <= 0", "fact, given:0; conclude, 0, @0", "conclude"),
        ("1 <= 0", (), "constant, -1; conclude, 0, @0", "constant"),
        ("x <= 0", "x >= 0", "fact, given:0; scale, @0, -1; conclude, 0, @1", "scale"),
        ("y >= 0", "x*y >= 0, x >= 0", "fact, given:0; fact, given:1; divide, @0, @1, 1 y; conclude, 0, @2", "divide"),
        ("x*y > 0", "x > 0, y >= 0", "fact, given:0; fact, given:1; multiply, @0, @1; conclude, 0, @2", "conclude"),
        ("x >= 0", (), "constant, 0; absurd, @0, 1 x, >=; conclude, 0, @1", "absurd"),
        ("x >= 0", (), "assume, 1 x, >; split, 1 x, @0, @0; conclude, 0, @1", "conclude"),
        ("x >= 0", "x >= 0", "fact, given:0", "do not reach"),
        ("x >= 0", (), "conclude, 0, @0", "do not fit"),
        ("x >= 0", (), "cleared, 1 x", "no rule"),
        ("x + sqrt(x) >= 0", (), "fact, #0:sign", "before it is shown to be defined"),
        ("0 <= 1", "y = 1/x", "constant, 1; conclude, 0, @0", "not shown to be defined"),
        ("x/x = 1", (), "square, 1 x; define, 0, @0", "define"),
        ("dot(u, v) >= 0", (), "assume, 1 u, >=", "vector has no sign"),
        ("E[f(G)] >= 0", (), "assume, 1 #0, >; expect, @0", "expect"),
        ("x >= 0", (), "square, 1 x" + "".join(f"; multiply, @{i}, @{i}" for i in range(40)), "limit"),
    ],
)
def test_a_step_that_does_not_follow_is_rejected(claim, given, steps, cause):
    with pytest.raises(Rejected, match=cause):
        verify(Derivation(statement(claim, given), [], steps.split("; ")))


def test_the_same_steps_prove_the_true_claim():
    derivation = Derivation(statement("x^2 >= 0"), [], ["square, 1 x", "conclude, 0, @0"])
    assert verify(derivation) is None


@pytest.mark.parametrize(("old", "new"), [("(* 30 ", "(* 29 "), ("(+ 10 ", "(+ 11 "), ("(<= mu L)", "(<= L mu)")])
def test_a_certificate_does_not_carry_over_to_another_claim(cli, stored, tmp_path, old, new):
    text = (stored / "formula-k2.json").read_text()
    assert old in text
    (tmp_path / "c.json").write_text(text.replace(old, new))
    assert cli("check c.json").status == 1


def point(odds=(1,), **values):
    return Point(1, tuple(map(F, odds)), {name: [Entry(None, (), (F(x),))] for name, x in values.items()})


def test_a_point_must_meet_the_hypotheses_and_break_the_claim():
    assert verify(Refutation(statement("x > 1", "x > 0"), point(x=1))) is None
    twice = replace(
        point(x=1, y=1), entries=point(x=1, y=1).entries | {"f": [Entry(None, ((F(1),),), (F(v),)) for v in (0, 1)]}
    )
    for claim, given_, at, cause in [
        ("x > 1", "x > 0", point(x=0), "hypothesis 1 fails"),
        ("x > 1", "x > 0", point(x=2), "claim holds"),
        ("1/x > 1", (), point(x=0), "divisor is zero"),
        ("sqrt(x) > 1", (), point(x=-1), "radicand is negative"),
        ("x > y", (), point(x=0), "no value to y"),
        ("E[x] = x", (), point(odds=(1, 1), x=1), "probabilities"),
        ("f(x) = f(y)", "x = y", twice, "two values"),
    ]:
        with pytest.raises(Rejected, match=cause):
            verify(Refutation(statement(claim, given_), at))


@given(
    data=st.data(), value=json_values | st.sampled_from(["(", "()", "(+ x)", "square, 1 y", "dot x x", "mean", "99"])
)
def test_any_json_in_any_place_gives_a_named_error_or_the_same_claims(stored, data, value):
    document = json.loads((stored / "links.json").read_text())
    container, key = data.draw(st.sampled_from(list(places(document))))
    container[key] = value
    try:
        verify(links := loads(json.dumps(document)))
    except (InputError, Rejected):
        return
    assert [link.statement.claims for link in links] == [link.statement.claims for link in load(stored / "links.json")]


@given(a=rationals, b=rationals, c=rationals, m=st.integers(0, 12), n=st.integers(0, 12))
def test_sums_of_roots_have_exact_signs_and_reciprocals(a, b, c, m, n):
    x, near = a + b * square_root(F(m)) + c * square_root(F(n)), a + b * m**0.5 + c * n**0.5
    assert sign(x) == (near > 1e-9) - (near < -1e-9)
    assert square_root(x * x) == x * sign(x)
    assert sign(x) == 0 or x * reciprocal(x) == 1
