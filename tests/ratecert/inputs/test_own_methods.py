import json
import textwrap
from fractions import Fraction as F

import pytest

import ratecert

QUASI_HYPERBOLIC = """
def step(f, x, v, *, tau, beta=0.5, nu=0.7):
    g = f.grad(x)
    v = beta * v + (1 - beta) * g
    return x - tau * ((1 - nu) * g + nu * v), v
"""


@pytest.fixture
def write(tmp_path):
    def method(source):
        (tmp_path / "m.py").write_text(textwrap.dedent(source).lstrip("\n"))
        return f"{tmp_path / 'm.py'}:step"

    return method


def test_a_file_is_certified_run_and_checked_without_the_file(cli, write, tmp_path):
    write(QUASI_HYPERBOLIC)
    certified = cli("certify m.py:step mu=0.1 L=1 tau=2 --out c.json --json").json()
    assert F(certified["gap"]) > 0.3
    assert 1 <= F(certified["room"]) <= 1.3
    assert cli("run m.py:step --problem quadratic --certificate c.json --json").json()["verdict"] == "held"
    write(QUASI_HYPERBOLIC.replace("(1 - nu)", "(1.1 - nu)"))
    assert "certify it again" in cli("run m.py:step --problem quadratic --certificate c.json").err
    (tmp_path / "m.py").unlink()
    checked = cli("check c.json")
    assert checked.status == 0
    assert "x' = x - 0.7 v - 1.3 d1, v' = 0.5 v + 0.5 d1" in checked.out


def velocity(f, x, v, *, step, keep):
    v = keep * v + f.grad(x)
    return x - step * v, v


@pytest.mark.slow
def test_steps_of_any_name_are_chosen_in_any_units():
    result = ratecert.run(velocity, problem="logistic", iterations=100)
    assert (result.verdict, result.warnings) == ("held", [])
    kappa = result.certification.parameters["L"] / result.certification.parameters["mu"]
    assert result.certification.gap > 2 * (1 - ((kappa - 1) / (kappa + 1)) ** 2)


def schedule(tmp_path, method, **question):
    ratecert.certify(method, class_="convex", L=1, horizon=2, out=tmp_path / "c.json", **question)
    steps = json.loads((tmp_path / "c.json").read_text())["claim"]["schedule"]
    return [-F(step["next"][0]["sum"]["1:grad"]) for step in steps]


@pytest.mark.parametrize(
    ("factor", "expected"),
    [
        ("(0.1 + 0.2)", [F(3, 10)]),
        ("(1 - THIRD) * 1.1", [F(11, 15)]),
        ("0.12345678901234567890123", [F("0.12345678901234567890123")]),
        ("helper(k)", [F(1, 3), F(1, 2)]),
        ("[0.7, 1.3][k]", [F("0.7"), F("1.3")]),
        ("(1 if k == N - 1 else 0.5)", [F(1, 2), F(1)]),
        ("math.sqrt(0.25)", [F(1, 2)]),
        ("np.float64(0.1)", [F(1, 10)]),
    ],
)
def test_floats_are_read_as_typed(write, tmp_path, factor, expected):
    method = write(f"""
        import math
        import numpy as np
        THIRD = 1 / 3
        def helper(k):
            return (k + 1) / (k + 3)
        def step(f, x, *, k, N):
            return x - {factor} * f.grad(x)
    """)
    assert schedule(tmp_path, method) == (expected * 2)[:2]


def overshoot(f, y, x, *, tau):
    new = x - tau * f.grad(x)
    return new, new + 3 * (new - y)


def test_the_variable_named_x_is_measured_wherever_it_stands():
    question = {"class_": "convex", "L": 1, "tau": 1, "horizon": 1}
    assert ratecert.certify(overshoot, **question).bound >= F(9, 2)
    assert 4.5 - 1e-6 <= ratecert.run(overshoot, problem="witness", **question).attained <= 4.5 + 1e-6


def test_without_an_x_the_words_name_the_variable_that_is_measured():
    assert "x is the variable w" in str(ratecert.certify(lambda f, w: w - f.grad(w), mu=0.5, L=1))


def optimistic(f, x, y, gx, gy, *, tau):
    u, v = f.grad_x(x, y), f.grad_y(x, y)
    return x - tau * (2 * u - gx), y + tau * (2 * v - gy), u, v


def look_ahead(f, x, y, *, tau):
    a, b = x - tau * f.grad_x(x, y), y + tau * f.grad_y(x, y)
    return x - tau * f.grad_x(a, b), y + tau * f.grad_y(a, b)


@pytest.mark.slow
@pytest.mark.parametrize("method", [optimistic, look_ahead])
def test_min_max_methods_with_memory_or_several_calls(method):
    result = ratecert.run(method, problem="quadratic", class_="strongly-convex-concave", tau=0.1, iterations=100)
    assert result.verdict == "held"
    assert 1 <= result.certification.room <= 1.01


def test_six_variables_of_memory():
    def step(F, x, a, b, c, d, e, *, tau):
        return x - tau * F(x) + 0.1 * (x - a) + 0.03 * (a - b) + 0.01 * (b - c) + 0.001 * (c - e), x, a, b, c, d

    assert 1 <= ratecert.certify(step, mu=0.1, L=1, tau=0.05).room <= 1.01


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        ("x = x if x > 0 else -x", "a branch on a value"),
        ("x = x * f.grad(x)", "a product or a quotient of iterates"),
        ("x = x @ x", "a product of iterates"),
        ("x = x / np.linalg.norm(x)", "the NumPy call norm"),
        ("x = np.maximum(x, 0)", "the NumPy call maximum"),
        ("x = x + 1", "added only to another"),
        ("x[0] = 0", "coordinates"),
        ("x = x.clip(0)", "the array attribute .clip"),
        ("x = f.gradient(x)", "did you mean 'grad'"),
        ("x = f(x) * x", "not their values"),
        ("x = f.project(x)", "lacks the oracle 'project'"),
        ("x = f.prox(x, -1)", "must be positive"),
        ("x = float('nan') * x", "finite number"),
        ("x = x / 0", "ZeroDivisionError"),
        ("x = undefined", "NameError"),
    ],
)
def test_what_cannot_be_traced_is_refused_with_its_line(cli, write, statement, cause):
    write(f"import numpy as np\n\ndef step(f, x, *, tau):\n    {statement}\n    return x - tau * f.grad(x)\n")
    done = cli("certify m.py:step mu=0.1 L=1 tau=1")
    assert (done.status, done.out, done.err.count("\n")) == (2, "", 1)
    assert f"m.py, line 4 ({statement})" in done.err
    assert cause in done.err


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("def step(f, x, v): return x", "must return the new x, v"),
        ("def step(f, x, tau): return x - tau * f.grad(x)", "put it after a *"),
        ("def step(f, *xs): return xs", "no *args"),
        ("def stpe(f, x): return x", "did you mean 'stpe'"),
        ("def step(f, x) return x", "SyntaxError"),
        ("import missing_module", "line 1"),
        ("import random\ndef step(f, x): return x - random.random() * f.grad(x)", "same step each time"),
        ("def step(f, x):\n    for _ in range(13): x = x - f.grad(x)\n    return x", "up to 12 oracle calls"),
    ],
)
def test_a_file_that_is_no_method_is_refused(cli, write, source, cause):
    write(source)
    done = cli("certify m.py:step mu=0.1 L=1")
    assert (done.status, done.out) == (2, "")
    assert cause in done.err


def test_what_a_file_prints_stays_out_of_the_answer_and_its_main_block_is_not_run(cli, write):
    write("print('hello')\ndef step(f, x): return x - f.grad(x)\nif __name__ == '__main__': raise SystemExit(9)")
    assert cli("certify m.py:step mu=0.5 L=1 --json").json()["verdict"] == "proved"


def test_a_file_that_never_ends_meets_the_time_limit(write):
    assert "time limit" in ratecert.certify(write("while True: pass"), mu=0.5, L=1, timeout=0.5).reason
