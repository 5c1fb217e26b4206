from fractions import Fraction as F
from random import Random

import pytest
from shorthand import term

from ratecert.certificates.core.canonical import canonical, constant, is_known
from ratecert.certificates.core.errors import InputError
from ratecert.certificates.core.terms import build, minus, number
from ratecert.certificates.witnesses.models import Model
from ratecert.certificates.witnesses.points import Point
from ratecert.certificates.witnesses.surds import Undefined

# A capital after % stands for a part to be drawn. The bound names are free elsewhere, and i' is the canonical one.
INDICES = ["i", "j", "i'", "n", "0", "1", "2", "(+ i 1)", "(+ n -1)", "(+ j (- i))"]
CONDITIONS = ["X", "Y", "X Y", "(* X Y)", "(@past %I)", "(@past %I) X", "(e_{#} %I)", "(w_{#} %I)", "G"]
LEAVES = {
    "S": ["a", "X", "Y", "-2", "1/3", "0", "%I", "(a_{#} %I)", "(w_{#} %I)", "(e_{#} %I)", "(r_{#} %I)"],
    "V": ["u", "G", "(vector:u_{#} %I)", "(vector@0+1:g_{#} %I)"],
    "M": ["A", "B", "(@identity)", "(matrix:A_{#} %I)", "(matrix@0+1:B_{#} %I)"],
    "I": INDICES,
    "J": ["i", "j", "i'"],
    "C": CONDITIONS,
}
LINEAR = ["(+ %. %.)", "(- %.)", "(* %S %.)", "(E %.)", "(@given %. %C)", "(@sum %J %I %I %.)", "(@sum %J 0 n %.)"]
OWN = {
    "S": [
        *("(dot %V %V)", "(dot %V %V)", "(* %S %S)", "(^ %S 2)", "(^ %S -1)", "(/ %S)", "(f %S)", "(abs %S)"),
        *("(^ (norm %V) 2)", "(^ (norm u) 3)", "(@pow %S %I)", "(@least %J 0 %I %S)", "(@greatest %J %I 2 %S)"),
    ],
    "V": ["(* %M %V)", "(* %M %M %V)", "(vector:h %V)"],
    "M": ["(* %M %M)", "(@transpose %M)", "(@transpose (* %M %M))", "(@inverse %M)", "(^ %M 2)", "(^ %M 0)"],
}


def drawn(random, shape, depth):
    is_inner = depth > 0 and shape in OWN
    forms = [form.replace("%.", f"%{shape}") for form in LINEAR] + OWN[shape] if is_inner else LEAVES[shape]
    first, *rest = random.choice(forms).split("%")
    return first + "".join(drawn(random, part[0], depth - random.choice((1, 1, 2))) + part[1:] for part in rest)


class DrawnModel(Model):
    """Values are drawn when they are first asked for. X and Y each tell half of the four outcomes."""

    def __init__(self, random):
        super().__init__(Point(2, (F(1, 10), F(2, 10), F(3, 10), F(4, 10)), time=random.randint(0, 2)))
        self.random = random

    def missing(self, node, outcome):
        if node.name in ("X", "Y"):
            return (F(1 + outcome % 2 if node.name == "X" else 2 - 3 * (outcome // 2)),)
        choices = (-1, 0, 1, 2, 3) if node.sort.whole else (-3, -2, -1, 1, 2, 5)
        return tuple(F(self.random.choice(choices)) for _ in range(2 ** (node.vector + 2 * node.matrix)))

    def values(self, node):
        return [self.value(node, outcome) for outcome in range(4)]


@pytest.mark.parametrize("shape", "SVM")
def test_a_term_has_the_value_of_its_canonical_form(shape):
    compared = 0
    for seed in range(400):
        random = Random(f"{shape}{seed}")
        written, model = term(drawn(random, shape, 4)), DrawnModel(random)
        try:
            model.values(written)
            gap = build("=", minus(written, canonical(written)), number(0))
            assert not model.failing_outcomes(gap), written.spelling
        except Undefined:
            continue
        compared += 1
    assert compared > 300


def test_what_is_known_is_its_own_conditional_mean():
    known = 0
    for seed in range(1200):
        random = Random(seed)
        mean, model = term(f"(@given {drawn(random, 'S', 2)} {drawn(random, 'C', 0)})"), DrawnModel(random)
        if mean.args[0].random and is_known(mean.args[0], mean.args[1:]):
            try:
                assert not model.failing_outcomes(build("=", mean, mean.args[0])), mean.spelling
            except Undefined:
                continue
            known += 1
    assert known > 30


def test_substituting_a_term_is_giving_the_name_its_value():
    compared = 0
    for seed in range(400):
        random = Random(seed)
        written, value, model = term(drawn(random, "S", 3)), term(random.choice(INDICES)), DrawnModel(random)
        name = random.choice(["i", "j", "n"])
        try:
            expected = model.values(written.replaced({name: number(model.value(value)[0])}))
            assert model.values(written.replaced({name: value})) == expected, written.spelling
        except Undefined:
            continue
        compared += name in written.symbols
    assert compared > 80


@pytest.mark.parametrize(
    ("written", "names", "expected"),
    [
        ("(@sum i 0 n (f i k))", {"k": "i"}, "(@sum i' 0 n (f i' i))"),
        ("(@sum i 0 n (f i i' k))", {"k": "i"}, "(@sum i'' 0 n (f i'' i' i))"),
        ("(@sum i 0 i (f i))", {"i": "n"}, "(@sum i 0 n (f i))"),
        ("(@sum i 0 n (f i))", {"n": "i"}, "(@sum i 0 i (f i))"),
        ("(@all s (< s t))", {"t": "(f s)", "s": "1"}, "(@all s' (< s' (f s)))"),
        ("(@all s (< s t))", {"t": "(s 1)"}, "(@all s' (< s' (s 1)))"),
        ("(f s t)", {"s": "t", "t": "s"}, "(f t s)"),
    ],
)
def test_substitution_captures_no_name(written, names, expected):
    assert term(written).replaced({name: term(value) for name, value in names.items()}) == term(expected)


@pytest.mark.parametrize(
    ("left", "right"),
    [
        ("(@sum i 3 1 (f i))", "0"),
        ("(@sum i n (+ n 1) (f i))", "(+ (f (+ 1 n)) (f n))"),
        ("(@sum i 0 n (* a (+ (f i) (g i))))", "(+ (* a (@sum j 0 n (f j))) (* (@sum k 0 n (g k)) a))"),
        ("(@sum i 0 n (dot u (* A (vector:h i))))", "(dot (* A (@sum j 0 n (vector:h j))) u)"),
        ("(E (@sum i 0 n (e_{#} i)))", "(@sum i 0 n (E (e_{#} i)))"),
        ("(@given (dot (* X u) G) X)", "(* X (dot u (@given G X)))"),
        ("(@transpose (* A (@inverse B)))", "(* (@inverse (@transpose B)) (@transpose A))"),
        ("(@pow (+ a 1) (+ 1 1))", "(+ (* a a) (* 2 a) 1)"),
    ],
)
def test_linear_identities_come_out_alike(left, right):
    assert canonical(term(left)) == canonical(term(right))


@pytest.mark.parametrize(
    ("left", "right"),
    [
        ("(* a (/ a))", "1"),
        ("(^ (sqrt a) 2)", "a"),
        ("(* A (@inverse A))", "(@identity)"),
        ("(@sum i 0 n 1)", "(+ n 1)"),
        ("(@least i 1 0 a)", "0"),
        ("(@given (@sum i 0 n (w_{#} i)) (@past i))", "(@sum i 0 n (w_{#} i))"),
        ("(@given (@least i 0 n (w_{#} i)) (@past i'))", "(@least i 0 n (w_{#} i))"),
    ],
)
def test_what_needs_a_condition_is_not_rewritten(left, right):
    assert canonical(term(left)) != canonical(term(right))


@pytest.mark.parametrize(("written", "value"), [("(+ k 2 (- k))", 2), ("(+ k 2)", None), ("(+ u (- u))", None)])
def test_only_a_scalar_with_no_name_left_is_a_constant(written, value):
    assert constant(term(written)) == value


def test_a_long_product_is_refused():
    wide = f"(@pow (+ {' '.join(f'c{place}' for place in range(20))}) 2)"
    with pytest.raises(InputError, match="past the limit"):
        canonical(term(f"(* {wide} {wide})"))


@pytest.mark.parametrize("base", ["2", "a"])
def test_a_tower_of_powers_is_refused_as_it_is_multiplied_out(base):
    """With two more levels, a file of 400 bytes would fill the memory."""
    tower = f"(@pow (@pow (@pow {base} 100) 100) 3)"
    with pytest.raises(InputError, match="past the limit"):
        constant(term(tower))
