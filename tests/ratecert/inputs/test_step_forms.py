"""A step means the same whatever its counter is called, and whether its steps are listed or fixed by a partial."""

from fractions import Fraction as F
from functools import partial

import numpy as np
import pytest

import ratecert

CONVEX = {"class_": "convex", "L": 1}


def by_k(f, x, *, k, tau):
    return x - tau / (k + 1) * f.grad(x)


def by_t(f, x, *, t, tau):
    return x - tau / (t + 1) * f.grad(x)


def by_n(f, x, *, tau, n=0):
    return x - tau / (n + 1) * f.grad(x)


def by_index(f, x, *, i: int, tau):
    return x - tau * [1, 1 / 2, 1 / 3][i] * f.grad(x)


def descent(f, x, *, tau):
    return x - tau * f.grad(x)


def indexing(f, x, *, k, steps):
    return x - steps[k] * f.grad(x)


class Optimiser:
    rate = 1

    def step(self, f, x, *, k):
        return x - self.rate * f.grad(x) / (k + 1)


HARMONIC = [1, F(1, 2), F(1, 3)]


@pytest.mark.parametrize(
    ("method", "question"),
    [
        *((step, {"tau": 1, "horizon": 3}) for step in (by_k, by_t, by_n, by_index)),
        (partial(by_t, tau=1), {"horizon": 3}),
        (partial(indexing, steps=HARMONIC), {"horizon": 3}),
        (Optimiser().step, {"horizon": 3}),
        ("gd", {"tau": HARMONIC}),
        ("gd", {"tau": "1, 1/(2*L), 1/3"}),
        (descent, {"tau": "[1,1/2,1/3]", "horizon": 3}),
        (indexing, {"steps": tuple(HARMONIC)}),
    ],
)
def test_every_form_gives_the_same_bound(tmp_path, method, question):
    result = ratecert.certify(method, **CONVEX, **question, out=tmp_path / "c.json")
    assert result.bound == 1 / (4 * sum(HARMONIC) + 2)
    assert ratecert.check(tmp_path / "c.json").verdict == "proved"


def test_an_array_is_a_list():
    assert ratecert.certify("gd", **CONVEX, tau=np.array([0.5, 1.0])).bound == F(1, 8)
    assert ratecert.certify("gd", **CONVEX, tau="0.5,1").bound == F(1, 8)


def test_a_step_size_named_t_is_still_chosen():
    result = ratecert.certify(lambda f, x, *, t: x - t * f.grad(x), **CONVEX, horizon=1)
    assert abs(result.parameters["t"] - F(3, 2)) < F(1, 100)


def test_a_counter_serves_theorems_and_runs():
    assert ratecert.run(by_t, problem="quadratic", tau=1, horizon=3).verdict == "held"
    assert ratecert.run(partial(descent, tau=0.5), problem="quadratic").verdict == "held"
    stated = ratecert.theorem(by_t, class_="convex", tau="1/L", metric="distance", bound="1")
    assert stated.verdict == "proved"


@pytest.mark.parametrize(
    ("method", "question", "cause"),
    [
        (lambda f, x, *, t: x - f.grad(x) / t, {"horizon": 2}, "t counts the steps from 0"),
        ("gd", {"tau": [1, 1], "horizon": 3}, "lists 2 values"),
        ("gd", {"tau": "1,5"}, "must be a finite number"),
        ("gd", {"tau": []}, "lists 0"),
        ("gd", {"tau": 1, "sigma2": [1, 2]}, "only a step"),
        (partial(descent, rate=1), {}, "does not take"),
    ],
)
def test_bad_input_names_its_cause(method, question, cause):
    with pytest.raises(ratecert.InputError, match=cause):
        ratecert.certify(method, **CONVEX, **question)
