"""Single formulas in LaTeX: each is read into the tree of its plain spelling, or refused with the cause."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import ratecert
from ratecert.certificates.format.notation import plain
from ratecert.inputs.statements import read_statement
from ratecert.verify.audit.readers.latex.printing import latex


def read(text, vector=(), **options):
    return plain(read_statement(text, (), vector, options.pop("random", ()), latex=True, **options).statement.claims[0])


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        (r"\frac12 a \leqslant \tfrac{b}{2c}", "1/2*a <= b/(2*c)"),
        (r"2mL \overset{(a)}{\geq} \eta(1-2L\eta)", "2*m*L >= eta*(1 - 2*L*eta)"),
        (
            r"\|x^{k+1}\|_2^2 \le \rho^k \Vert x^0 \Vert^2 + \rho",
            "norm(x_up_{k+1})^2 <= rho^k*norm(x_up_0)^2 + rho",
        ),
        (r"\|a\|\|b\| \ge \left< a, b \right>", "norm(a)*norm(b) >= dot(a, b)"),
        (r"||a||^2 = a^\top a", "norm(a)^2 = dot(a, a)"),
        (r"\nabla f(x)^T (y - x) \le T", "dot(grad_f(x), y - x) <= T"),
        (r"f(x_{t + 1}) - f^\star ≤ η_t^2", "f(x_{t+1}) - f_star <= eta_t^2"),
        (r"\underbrace{a + b}_{=: c} \le \textcolor{red}{\widetilde a} \tag{1}", "a + b <= a_tilde"),
        (r"\max\{a, b\} \le \sqrt{a^2 + b^2}", "max(a, b) <= sqrt(a^2 + b^2)"),
        (r"x_{n_{k+1}} \le x_{n_k + 1}", "x_{n_{k+1}} <= x_{n_k+1}"),
        (r"x^\top A^\top A x \ge \|x\|", "dot(x, transpose(A)*A*x) >= norm(x)"),
        (r"\sum_{1 \le i \le n} a_i \ge \min_{i \in [n]} a_i", "sum(a_i for i = 1 to n) >= min(a_i for i = 1 to n)"),
        (r"e^{-t}(a + b) \le 1/(2L)", "exp(-t)*(a + b) <= 1/(2*L)"),
    ],
)
def test_readings(typed, meant):
    assert read(typed) == meant


def test_an_expectation_without_brackets_takes_one_term():
    assert read(r"\mathbb E\|g\|^2 - s \le 0", random="g") == "E[norm(g)^2] - s <= 0"


def test_a_declared_function_is_called_though_it_stands_bare():
    assert read("G(a + b) > G") == "G*(a + b) > G"
    assert read("G(a + b) > G", function="G").startswith("G(a + b) > G")


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        (r"\|x\|_1 \le 1", "only the Euclidean norm"),
        (r"a/bc \le 1", "put brackets in"),
        (r"\sum_{k=0}^\infty a_k \le 1", "infinite sum"),
        (r"\mathbb E(X - c)^2 \le 1", "how far this E reaches"),
        (r"\sum_{k=0}^K a_k + b_k \le 1", "whether the range of k reaches"),
        (r"\foo{a} \le 1", "--macros"),
        (r"(a + b] \le 1", "is closed by ]"),
        (r"a \lesssim b", "not supported"),
        (r"T = O(n)", "no constant to check"),
        ("{" * 200 + "a" + "}" * 200 + r"\le 1", "past the limit"),
        ("(" * 200 + "a" + ")" * 200 + r"\le 1", "past the limit"),
    ],
)
def test_refusals(typed, cause):
    with pytest.raises(ratecert.InputError, match=re.escape(cause)):
        read(typed)


TOKENS = r"x y 2 + - ^ _ { } ( ) [ ] | / , = & ' . \| \le \frac \sqrt \sum \nabla \langle \rangle \text \left \right"
TOKENS += r" \bar \mathbb E \min \\ \in \top"


@given(st.lists(st.sampled_from(TOKENS.split()), max_size=12))
def test_any_tokens_are_read_or_refused(tokens):
    try:
        assert read(" ".join(tokens) + r" \le 1")
    except ratecert.InputError as error:
        assert str(error)  # noqa: PT017


SCALARS = st.recursive(
    st.sampled_from(["a", "mu", "L_1", "3", "norm(u - v)^2", "dot(u, v)"]),
    lambda inner: st.tuples(st.sampled_from(["({} + {})", "({} - {})", "({}*{})", "max({}, {})"]), inner, inner).map(
        lambda parts: parts[0].format(*parts[1:])
    ),
    max_leaves=5,
)


@given(SCALARS)
def test_what_is_typeset_reads_back_as_the_same_quantity(quantity):
    printed = latex(read_statement(f"{quantity} = a*mu*L_1", (), "u, v", ()).statement.claims[0])
    again = read(printed.partition("=")[0] + "= a + \\mu + L_1", vector="u, v").partition(" = ")[0]
    assert ratecert.prove(f"{again} = {quantity}", vector="u, v").verdict == "proved"


@pytest.mark.parametrize(
    ("claim", "hypotheses", "verdict"),
    [
        (r"1 - t \le e^{-t}", [], "proved"),
        (r"(1 - t)^K \le \exp(-tK)", [r"0 \le t \le 1", r"K \ge 0"], "proved"),
        (r"\log(1 + t) \le t", ["t > -1"], "proved"),
        (r"\log t \le t - 2", ["t > 0"], "unknown"),
        (r"e^t \le 1 + t + t^2", [r"0 \le t \le 1"], "unknown"),
        (r"\sum_{i=0}^{n} a_i = a_n + \sum_{i=0}^{n-1} a_i", [], "proved"),
        (r"\sum_{i=0}^{n} a_i = \sum_{i=0}^{n-1} a_i", [], "refuted"),
        (r"\|u + v\|^2 \le \|u\|^2 + \|v\|^2", [], "refuted"),
    ],
)
def test_sums_powers_exp_and_log_obey_their_laws(claim, hypotheses, verdict):
    assert ratecert.prove(claim, given=hypotheses, latex=True).verdict == verdict


def test_tighten_with_macros(cli, tmp_path):
    (tmp_path / "m.tex").write_text(r"\newcommand{\sq}[1]{\lVert #1\rVert^2}")
    done = cli(
        "tighten --latex --json --macros m.tex --minimize", r"\gamma", r"\sq{u+v} \le \gamma \sq u + \gamma \sq v"
    )
    assert done.json()["value"] == "2"


def test_jupyter_shows_mathematics():
    shown = ratecert.prove("x^2 + 1 >= 2*x")._repr_markdown_()
    assert r"$$x^{2} + 1 \ge 2 x$$" in shown
    assert (
        r"$$V_k \le \left(1 - 0.5\right)^k V_0$$"
        in ratecert.certify("gd", mu=0.5, L=1, tau=1, rate=0.5)._repr_markdown_()
    )


def test_a_statement_about_one_step_has_plain_names():
    given = [r"x_{k+1} = x_k - g_k", r"\mathbb E[g_k] = x_k"]
    result = ratecert.prove(r"\|\mathbb E[x_{k+1}]\| \le 0", given=given, random="g_k", latex=True)
    assert (result.verdict, result.to_json()["given"][0]) == ("proved", "x_{k+1} = x_k - g_k")
    claim, given = r"\|x_{k-1} + x_k\|^2 \le c_k", [r"\|x_{k-1}\| \le 1", r"\|x_k\| \le 1"]
    assert ratecert.tighten(claim, given=given, minimize="c_k", latex=True).value == 4


def test_equal_indices_name_one_term():
    assert ratecert.prove("a_j = a_k", given="j = k", latex=True).verdict == "proved"


def test_sums_and_matrices_go_to_sympy():
    hypotheses, (claim,) = ratecert.prove(r"\sum_{i=1}^n a_i^2 \ge 0", latex=True).to_sympy()
    assert (str(hypotheses), str(claim)) == ("[n >= 0]", "Sum(a(i)**2, (i, 1, n)) >= 0")
    assert "A.T*A" in str(ratecert.prove("A^T*A >= 0", matrix="A").to_sympy()[1])
