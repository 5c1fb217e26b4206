from fractions import Fraction as F

import pytest
import sympy
from drawn_formulas import draw_statement
from hypothesis import given, settings
from hypothesis import strategies as st

import ratecert
from ratecert.certificates.core.errors import InputError
from ratecert.certificates.core.normalise import Theory
from ratecert.certificates.format.notation import plain
from ratecert.certificates.format.prefix import from_prefix
from ratecert.certificates.witnesses.points import Evaluation, Point
from ratecert.inputs.statements import read_statement
from ratecert.verify.formulas.notation import NotationError, Scope, read_quantity, read_relations

PIECES = [*"xyuvGEf_'{}()[]+-*/^<>=,.|!\\ 012e\n\x00≤μτ²", "sqrt(", "norm(", "dot(", "min(", "abs(", "E[", "1e999"]


def scope():
    return Scope({"u": "vector", "v": "vector", "G": "random"})


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("-2^2", -4),
        ("2^3^2", 512),
        ("2^-1", F(1, 2)),
        ("1 - 2 - 3", -4),
        ("8/4/2", 1),
        ("1/2*4", 2),
        ("-1*-2", 2),
        ("0.1 + 0.2", F(3, 10)),
        ("1e-30", F(1, 10**30)),
        ("4^(3/2)", 8),
        ("2**3 - [1 + 1]", 6),
        ("min(3, 1, 2) + max(-1, -2) + abs(-5)", 5),
    ],
)
def test_arithmetic_reads_as_on_paper(text, value):
    assert Evaluation(Point()).value(read_quantity(text, scope())) == (value,)


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        ("0 < μ ≤ L", "0 < mu, mu <= L"),
        ("τ₁·λ ≥ x² \u2212 1", "tau1*lambda >= x^2 - 1"),
        ("\u00b5 == x_{k}", "mu = x_k"),
        ("mu, L > 0", "mu > 0, L > 0"),
        ("E(G) = u", "E[G] = u"),
        ("x\u00a0<\ty", "x < y"),
    ],
)
def test_other_spellings_give_the_same_tree(typed, clean):
    assert read_relations(typed, scope()) == read_relations(clean, scope())


@pytest.mark.parametrize(
    ("text", "column", "cause"),
    [
        ("2 x <= 1", 3, "write * between"),
        ("x + * y <= 1", 5, "not expected"),
        ("(x + 1 <= 2", 8, "not expected"),
        ("x <= (1", 8, "not closed"),
        ("|x| <= 1", 1, "abs(x)"),
        ("x + 1", 1, "relation"),
        ("0 <= x + u", 8, "scalar is added to a vector"),
        ("0 <= u*v", 7, "dot(u, v)"),
        ("u <= v", 3, "ordered"),
        ("1 <= norm(x)", 6, "declare"),
        ("x^y >= 0", 2, "exponent"),
        ("L(x + 1) <= L", 13, "L*(...)"),
        ("0 <= x, y <= 1", 9, "both bounds"),
        ("0 < x, y, z < 1", 11, "both bounds"),
        ("0,5 <= x", 2, "decimal"),
        ("x* - x <= 0", 2, "x_star"),
        ("x_{} > 0", 1, "'x_{}' is not a name"),
        ("u = G", 3, "random"),
        ("__import__('os') > 0", 1, "__import__"),
        ("(" * 31 + "x" + ")" * 31 + " > 0", 31, "limit of 30"),
        ("x^101 >= 0", 2, "degree"),
        ("10^10^10 > 0", 3, "1000 digits"),
        ("x + " * 3000 + "1 > 0", 10_001, "10,000 characters"),
    ],
)
def test_a_fault_points_at_its_column(text, column, cause):
    with pytest.raises(NotationError) as fault:
        read_relations(text, scope())
    assert str(fault.value).startswith(f"column {column}: ")
    assert cause in fault.value.cause


@pytest.mark.parametrize("text", ["-" * 5000 + "x > 0", "x" + "^1" * 3000 + " > 0", "(a+b+c+d+e+f+g+h)^90 > 0"])
def test_what_would_not_end_is_refused(text):
    with pytest.raises(InputError, match="limit"):
        ratecert.prove(text)


@settings(max_examples=1500)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join) | st.text(max_size=12), st.booleans())
def test_any_text_gives_relations_or_a_place_in_it(text, completed):
    text += " <= 1" * completed
    try:
        relations = read_relations(text, scope())
    except NotationError as fault:
        assert 0 <= fault.offset <= len(text)  # noqa: PT017
    else:
        assert [from_prefix(relation.spelling) for relation in relations] == relations != []


@pytest.mark.parametrize("seed", range(0, 400, 100))
def test_a_printed_formula_means_what_was_read(seed):
    for _, claim in map(draw_statement, range(seed, seed + 100)):
        (first,), theory = read_relations(str(claim), scope()), Theory()
        (second,) = read_relations(plain(first), scope())
        assert theory.condition(first).ratio.key == theory.condition(second).ratio.key


def test_sympy_gets_plain_symbols_for_the_names_it_reserves():
    hypotheses, (claim,) = ratecert.prove("lambda*beta + S*N*I^2 >= gamma", given="gamma < 0").to_sympy()
    lam, beta, gamma, s, n, i = (sympy.Symbol(name, real=True) for name in ("lambda", "beta", "gamma", "S", "N", "I"))
    assert (hypotheses[0].lhs, claim.lhs - claim.rhs) == (gamma, lam * beta + s * n * i**2 - gamma)


def test_a_function_of_a_random_vector_is_random():
    (claim,) = read_statement("f(G) <= E[f(G)] + f(u)", (), "u", "G").statement.claims
    assert [side.random for side in claim.args] == [True, False]
