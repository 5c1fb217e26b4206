from fractions import Fraction

import pytest
from shorthand import term

from ratecert.certificates.claims.argument import StoredLeaf
from ratecert.certificates.core.combinations import Combination
from ratecert.certificates.core.derivations import Step
from ratecert.certificates.core.errors import InputError, Rejected
from ratecert.certificates.core.grounding import Grounding
from ratecert.certificates.core.logic import SIGNATURES, Logic, Sequent

SUM, LEAST, GREATEST = (f"(@{name} i m n (a_{{#}} i))" for name in ("sum", "least", "greatest"))
IDENTITY = StoredLeaf((), ("constant, 0", "conclude, 0, @0"))
CITES_FIRST = StoredLeaf((), ("fact, given:0", "conclude, 0, @0"))
EXPECTS_FIRST = StoredLeaf((), ("fact, given:0", "expect, @0", "conclude, 0, @1"))
POINTWISE, TOTAL, AT_K = "0", "(E 0)", "(@given 0 (@past k))"


def assumed(text):
    return Logic().derive("assume", term(text))


def fact(text):
    return Sequent(term(text))


def derive(rule, *arguments):
    return Logic().derive(rule, *(term(each) if isinstance(each, str) else each for each in arguments))


DERIVED = [
    ("assume", ["(< a b)"], "(< a b)"),
    ("discharge", ["(< a b)", fact("(< c d)")], "(@implies (< a b) (< c d))"),
    ("apply", [fact("(@implies (< a b) (< c d))"), fact("(< a b)")], "(< c d)"),
    ("instantiate", [fact("(@all s (@all t (< s t)))"), "t", "s"], "(< t s)"),
    ("instantiate", [fact("(@all s (@all t (< s t)))"), "t"], "(@all t' (< t t'))"),
    ("instantiate", [fact("(@all s (@all s (< s a)))"), "1", "2"], "(< 2 a)"),
    ("instantiate", [fact("(@all s (< s a))"), "(+ k 1)"], "(< (+ k 1) a)"),
    ("instantiate", [fact("(@all s (@implies (> s 0) (> (f s) 0)))"), "X"], "(@implies (> X 0) (> (f X) 0))"),
    (
        "instantiate",
        [fact("(@all s (<= (@given (f s Y) (@past k)) s))"), "(w_{#} k)"],
        "(<= (@given (f (w_{#} k) Y) (@past k)) (w_{#} k))",
    ),
    ("generalise", ["(@all k (>= (f k) 0))", "n", fact("(>= (f n) 0)")], "(@all k (>= (f k) 0))"),
    (
        "induction",
        ["(@all n (@implies (>= n m) (> (f n) 0)))"],
        "(@implies (> (f m) 0) (@implies (@all n (@implies (>= n m) (@implies (> (f n) 0) (> (f (+ n 1)) 0))))"
        " (@all n (@implies (>= n m) (> (f n) 0)))))",
    ),
    (
        "cases",
        ["(<= a b)", "(> X 0)"],
        "(@implies (@implies (<= a b) (> X 0)) (@implies (@implies (> a b) (> X 0)) (> X 0)))",
    ),
    ("whole", ["(< m n)"], "(@implies (< m n) (<= (+ m 1) n))"),
    ("transitive", [fact("(<= a b)"), fact("(< b c)")], "(< a c)"),
    ("transitive", [fact("(>= a b)"), fact("(> b c)")], "(> a c)"),
    ("transitive", [fact("(= A B)"), fact("(>= B 0)")], "(>= A 0)"),
    ("transitive", [fact("(= u v)"), fact("(= v x)")], "(= u x)"),
    ("congruence", ["(f s s)", "s", fact("(= a b)")], "(= (f a a) (f b b))"),
    (
        "congruence",
        ["(@sum i 0 n (f i k))", "k", fact("(= i j)")],
        "(= (@sum i' 0 n (f i' i)) (@sum i 0 n (f i j)))",
    ),
    ("expect", [TOTAL, fact("(< X Y)")], "(< (E X) (E Y))"),
    ("expect", [AT_K, fact("(= G 0)")], "(= (@given G (@past k)) 0)"),
    ("tower", ["(E (@given X Y))"], "(= (E (@given X Y)) (E X))"),
    (
        "tower",
        ["(@given (@given X (@past (+ k 1))) (e_{#} k))"],
        "(= (@given (@given X (@past (+ k 1))) (e_{#} k)) (@given X (e_{#} k)))",
    ),
    ("empty", [SUM], f"(@implies (< n m) (= {SUM} 0))"),
    ("count", ["(@sum i m n 1)"], "(@implies (>= (+ (+ n (- m)) 1) 0) (= (@sum i m n 1) (+ (+ n (- m)) 1)))"),
    (
        "split",
        [SUM, "k"],
        f"(@implies (<= m (+ k 1)) (@implies (<= k n) (= {SUM}"
        " (+ (@sum i m k (a_{#} i)) (@sum i (+ k 1) n (a_{#} i))))))",
    ),
    ("shift", [SUM, "i"], f"(= {SUM} (@sum i' (+ m i) (+ n i) (a_{{#}} (+ i' (- i)))))"),
    ("reverse", [SUM, "i"], f"(= {SUM} (@sum i' (+ i (- n)) (+ i (- m)) (a_{{#}} (+ i (- i')))))"),
    (
        "compare",
        ["(@sum i 0 i 1)", "(<= (f i) 0)"],
        "(@implies (@all i' (@implies (>= i' 0) (@implies (<= i' i) (<= (f i') 0)))) (<= (@sum i 0 i (f i)) 0))",
    ),
    ("bound", [LEAST, "k"], f"(@implies (>= k m) (@implies (<= k n) (<= {LEAST} (a_{{#}} k))))"),
    ("bound", [GREATEST, "k"], f"(@implies (>= k m) (@implies (<= k n) (>= {GREATEST} (a_{{#}} k))))"),
    (
        "attained",
        [LEAST, f"(> {LEAST} i)"],
        "(@implies (<= m n) (@implies (@all i' (@implies (>= i' m) (@implies (<= i' n) (> (a_{#} i') i))))"
        f" (> {LEAST} i)))",
    ),
    ("leaf", [EXPECTS_FIRST, AT_K, "(>= (@given X (@past k)) 0)", fact("(>= X 0)")], "(>= (@given X (@past k)) 0)"),
]
REJECTED = {
    "no such rule": ("believe", "(< a b)"),
    "a quantity is no formula": ("assume", "a"),
    "another condition": ("apply", fact("(@implies (< a b) (< c d))"), fact("(<= a b)")),
    "no implication": ("apply", fact("(< a b)"), fact("(< a b)")),
    "too many values": ("instantiate", fact("(@all s (< s a))"), "1", "2"),
    "a fraction for an index": ("instantiate", fact("(@all k (>= (* k k) k))"), "1/2"),
    "a real for an index": ("instantiate", fact("(@all k (>= (* k k) k))"), "a"),
    "a quotient for an index": ("instantiate", fact("(@all k (>= (* k k) k))"), "(/ n)"),
    "a matrix for a scalar": ("instantiate", fact("(@all s (@all t (= (* s t) (* t s))))"), "A", "B"),
    "chance under a total mean": ("instantiate", fact("(@all s (<= (E s) s))"), "X"),
    "noise before its time": ("instantiate", fact("(@all s (<= (@given s (@past k)) s))"), "(e_{#} k)"),
    "chance in a condition": ("instantiate", fact("(@all s (= (@given X s) (E X)))"), "X"),
    "chance beside a sure condition": ("instantiate", fact("(@all s (@implies (>= X s) (>= (E X) s)))"), "X"),
    "chance in a general condition": (
        "instantiate",
        fact("(@all s (@implies (@all t (<= (f t) s)) (> s 0)))"),
        "X",
    ),
    "a time that is bound": ("instantiate", fact("(@all s (@all k (<= (@given s (@past k)) s)))"), "(w_{#} k)"),
    "a time that is replaced": (
        "instantiate",
        fact("(@all k (@all s (<= (@given s (@past k)) s)))"),
        "0",
        "(w_{#} k)",
    ),
    "an assumed name": ("generalise", "(@all s (> s 0))", "a", assumed("(> a 0)")),
    "a name that stays free": ("generalise", "(@all s (= s a))", "a", fact("(= a a)")),
    "from whole numbers to reals": ("generalise", "(@all s (>= (* s s) s))", "k", fact("(>= (* k k) k)")),
    "from a random name": ("generalise", "(@all s (> s 0))", "X", fact("(> X 0)")),
    "from a number": ("generalise", "(@all s (> s 0))", "1", fact("(> 1 0)")),
    "from another formula": ("generalise", "(@all s (> s 0))", "a", fact("(>= a 0)")),
    "induction on reals": ("induction", "(@all s (@implies (>= s 0) (> (f s) 0)))"),
    "induction downwards": ("induction", "(@all n (@implies (<= n 0) (> (f n) 0)))"),
    "induction with no start": ("induction", "(@all n (> (f n) 0))"),
    "induction on another name": ("induction", "(@all n (@implies (>= m 0) (> (f n) 0)))"),
    "a fractional start": ("induction", "(@all n (@implies (>= n 1/2) (> (f n) 0)))"),
    "a start that moves": ("induction", "(@all n (@implies (>= n (- n)) (> (f n) 0)))"),
    "a random start": ("induction", "(@all n (@implies (>= n index@never:N) (> (f n) 0)))"),
    "a random case": ("cases", "(<= X 0)", "(> a 0)"),
    "a case of matrices": ("cases", "(<= A B)", "(> a 0)"),
    "cases with a gap": ("cases", "(< a b)", "(> a 0)"),
    "a step between reals": ("whole", "(< m a)"),
    "a weak step": ("whole", "(<= m n)"),
    "a chain that turns": ("transitive", fact("(<= a b)"), fact("(>= b c)")),
    "a broken chain": ("transitive", fact("(<= a b)"), fact("(<= c d)")),
    "two kinds of zero": ("transitive", fact("(<= A 0)"), fact("(<= 0 a)")),
    "congruence from an inequality": ("congruence", "(f s)", "s", fact("(<= a b)")),
    "congruence across shapes": ("congruence", "(f s)", "s", fact("(= u v)")),
    "no expectation": ("expect", "(abs a)", fact("(< X Y)")),
    "the mean of an implication": ("expect", TOTAL, fact("(@implies (< X 0) (< Y 0))")),
    "a tower upside down": ("tower", "(@given (@given X (@past k)) (@past (+ k 1)))"),
    "a tower of unrelated times": ("tower", "(@given (@given X (@past k)) (@past n))"),
    "a tower on what is not yet drawn": ("tower", "(@given (@given X (@past k)) (e_{#} k))"),
    "a past that one iterate does not tell": ("tower", "(@given (@given X (w_{#} k)) (@past k))"),
    "a tower on a total mean": ("tower", "(@given (E X) Y)"),
    "a tower of one mean": ("tower", "(E X)"),
    "an empty minimum": ("empty", LEAST),
    "a count of other terms": ("count", SUM),
    "a split of a minimum": ("split", LEAST, "k"),
    "a shift of a minimum": ("shift", LEAST, "k"),
    "a reversed minimum": ("reverse", LEAST, "k"),
    "a strict sum, which may be empty": ("compare", SUM, "(< (f i) 0)"),
    "a bound by a sum": ("bound", SUM, "k"),
    "a bound between the indices": ("bound", LEAST, "a"),
    "a bound at a random index": ("bound", LEAST, "index@never:N"),
    "a sum that is attained": ("attained", SUM, f"(< {SUM} 1)"),
    "an extreme on the right": ("attained", LEAST, f"(< 1 {LEAST})"),
    "a leaf on matrices": ("leaf", IDENTITY, POINTWISE, "(= (* A B) (* B A))"),
    "a leaf from a general fact": ("leaf", CITES_FIRST, POINTWISE, "(> s 0)", fact("(@all s (> s 0))")),
    "a leaf that strengthens": ("leaf", CITES_FIRST, POINTWISE, "(> a 0)", fact("(>= a 0)")),
    "a leaf that divides by zero": ("leaf", IDENTITY, POINTWISE, "(= (* a (/ a)) 1)"),
    "a mean in another view": ("leaf", EXPECTS_FIRST, AT_K, "(>= X 0)", fact("(>= (E X) 0)")),
}


def test_every_rule_is_tested():
    assert {rule for rule, _, _ in DERIVED} == set(SIGNATURES)


@pytest.mark.parametrize(("rule", "arguments", "formula"), DERIVED)
def test_a_rule_gives_its_formula(rule, arguments, formula):
    assert derive(rule, *arguments).formula.spelling == term(formula).spelling


@pytest.mark.parametrize("name", REJECTED)
def test_a_side_condition_rejects(name):
    with pytest.raises(Rejected):
        derive(*REJECTED[name])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("split", SUM, "a"), "whole numbers"),
        (("shift", SUM, "1/2"), "whole numbers"),
        (("reverse", SUM, "index@never:N"), "not random"),
        (("compare", SUM, "(<= scalar:i 0)"), "no other use"),
        (("instantiate", fact("(@all k (>= (@sum i 0 k 1) 0))"), "index@never:N"), "not random"),
        (("instantiate", fact("(@all s (>= (* s s) 0))"), "(@past k)"), "only a condition"),
        (("leaf", CITES_FIRST, POINTWISE, "(= scalar:u 0)", fact("(= u 0)")), "two different types"),
    ],
)
def test_a_rule_builds_no_ill_sorted_formula(arguments, cause):
    with pytest.raises(InputError, match=cause):
        derive(*arguments)


@pytest.mark.parametrize(
    "arguments",
    [
        ("discharge", "(< c d)", assumed("(< a b)")),
        ("apply", assumed("(@implies (< a b) (< c d))"), assumed("(< a b)")),
        ("instantiate", assumed("(@all s (< s a))"), "1"),
        ("generalise", "(@all s (> a 0))", "b", assumed("(> a 0)")),
        ("transitive", assumed("(<= a b)"), assumed("(< b c)")),
        ("congruence", "(f s)", "s", assumed("(= a b)")),
        ("expect", TOTAL, assumed("(< X Y)")),
    ],
)
def test_a_line_rests_on_all_that_its_premises_do(arguments):
    assert derive(*arguments).assumptions == {each.formula for each in arguments if isinstance(each, Sequent)}


def test_discharging_closes_the_assumption():
    assert derive("discharge", "(< a b)", assumed("(< a b)")).assumptions == set()


def test_a_leaf_rests_on_the_lines_that_it_cites():
    line = derive("leaf", CITES_FIRST, POINTWISE, "(< 0 a)", assumed("(> a 0)"), assumed("(> b 0)"))
    assert line.assumptions == {term("(> a 0)")}


def test_a_leaf_cannot_hide_its_lines_in_a_combination():
    def leaf(theory):
        return [Step("combine", ("0", Combination({"given:0": Fraction(1)})), "")]

    with pytest.raises(Rejected, match="combine cannot prove a leaf"):
        Logic().derive("leaf", leaf, term(POINTWISE), term("(>= a 0)"), assumed("(>= a 0)"))


def test_a_leaf_rests_on_the_line_that_defines_a_division():
    leaf = StoredLeaf((), ("fact, given:0", "define, 0, @0", "constant, 0", "conclude, 0, @2"))
    assert derive("leaf", leaf, POINTWISE, "(= (* a (/ a)) 1)", assumed("(> a 0)")).assumptions == {term("(> a 0)")}


def test_a_sequent_reaches_only_its_own_formula_from_its_own_assumptions():
    line, claim, other = assumed("(> a 0)"), term("(> a 0)"), term("(> a 1)")
    line.require([claim, other], claim)
    for hypotheses, wanted in (([other], claim), ([claim], other)):
        with pytest.raises(Rejected):
            line.require(hypotheses, wanted)


@pytest.mark.parametrize("view", [POINTWISE, TOTAL, AT_K])
@pytest.mark.parametrize(
    ("left", "right", "is_identity"),
    [
        ("(@given (* (w_{#} k) X) (@past k))", "(* (w_{#} k) (@given X (@past k)))", True),
        ("(@given (* (e_{#} k) X) (@past k))", "(* (e_{#} k) (@given X (@past k)))", False),
        ("(E (w_{#} 0))", "(w_{#} 0)", True),
        ("(E (r_{#} 0))", "(r_{#} 0)", False),
        ("(E (w_{#} k))", "(w_{#} k)", False),
        ("(E (* X Y))", "(* (E X) (E Y))", False),
        ("(E (f X))", "(f (E X))", False),
        ("(@given X (@past k))", "(E X)", False),
        ("(a_{#} (+ k 1))", "(a_{#} (+ 1 k))", True),
        ("(a_{#} k)", "(a_{#} n)", False),
        ("(scalar@0+1:w_{#} k)", "(w_{#} k)", False),
        ("(@exp a)", "(@log a)", False),
        ("(@pow a s)", "(@pow s a)", False),
        ("(@sum i 0 n (f i))", "(@sum j 0 n (f j))", True),
        ("(@sum i 0 n (f i j))", "(@sum j 0 n (f j j))", False),
        ("(@least i 0 n (f i))", "(@greatest i 0 n (f i))", False),
        ("(dot u (* A B v))", "(dot u (* B A v))", False),
        ("(dot u (* A v))", "(dot v (* A u))", False),
    ],
)
def test_a_leaf_takes_terms_as_one_only_if_they_are(view, left, right, is_identity):
    try:
        derive("leaf", IDENTITY, view, f"(= {left} {right})")
    except Rejected:
        assert not is_identity
    else:
        assert is_identity


def test_grounding_rejects_a_name_that_is_taken():
    grounding, relation = Grounding(term(POINTWISE)), term("(> (a_{#} k) 0)")
    grounding.meanings[grounding.relation(relation).args[0].name] = term("(a_{#} n)")
    with pytest.raises(Rejected, match="one name"):
        grounding.relation(relation)
