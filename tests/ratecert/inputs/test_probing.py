from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from itertools import count, islice
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ratecert
from ratecert.inputs.probing.fitting import shortest
from ratecert.inputs.probing.identified import identify
from ratecert.solvers.execution.adapters.wrapped import Wrapped


@dataclass(frozen=True, kw_only=True)
class Plain(Wrapped):
    """This stands for a library. `update(k, x, gradient, memory)` returns the next x and memory."""

    update: Callable
    name = "torch:Plain"

    def begin(self, x):
        held, steps = [np.array(x), 0.0], count()

        def step(f):
            held[:] = self.update(next(steps), held[0], f.grad(held[0]), held[1])
            return held[0]

        return SimpleNamespace(step=step, move_to=lambda x: held.__setitem__(0, x), is_scheduled=False)


def hyperbolic(step, momentum, share=1.0, decay=0.0):
    def update(k, x, gradient, velocity):
        velocity = momentum * velocity + (gradient := gradient + decay * x)
        return x - (step(k) if callable(step) else step) * (share * velocity + (1 - share) * gradient), velocity

    return Plain(update=update)


def decimals(low, high, places):
    return st.integers(low, high).map(lambda n: Fraction(n, 10**places))


@given(st.floats(-1e12, 1e12), st.floats(0, 1))
def test_the_shortest_number_is_within_the_error(value, error):
    assert abs(shortest(value, error) - Fraction(value)) <= error


@given(st.one_of(decimals(-9999, 9999, 7), st.fractions(-3, 3, max_denominator=30)))
def test_a_number_that_was_typed_is_found_again(typed):
    assert shortest(float(typed) * (1 + 1e-15), 1e-13 * abs(float(typed))) == typed


@settings(max_examples=15)
@given(decimals(1, 9999, 5), decimals(1, 99, 2), decimals(1, 10, 1), decimals(0, 50, 4))
def test_probing_finds_the_exact_coefficients(step, momentum, share, decay):
    found = identify(hyperbolic(*map(float, (step, momentum, share, decay))), None)
    (only,), past = found.schedule, -step * momentum * (1 - share)
    assert (only.momenta, only.steps, found.decay) == ((momentum,), (step, past)[: 1 + bool(past)], decay)


@settings(max_examples=10)
@given(st.lists(decimals(1, 99, 2), min_size=6, max_size=6), decimals(0, 9, 1), decimals(1, 10, 1))
def test_the_method_that_is_found_takes_the_steps_of_the_code(steps, momentum, share):
    code = hyperbolic(lambda k: float(steps[min(k, 5)]), float(momentum), float(share))
    f, x = SimpleNamespace(grad=np.sin), np.array([1.0, -2.0])
    method = identify(code, 6).method(is_strong=False)
    state = x, *[0 * x] * (len(method.state) - 1)
    for k, expected in enumerate(islice(code(f, x), 6)):
        state = [np.asarray(z, float) for z in method.step(f, *state, **({"k": k, "N": 6} if method.numbers else {}))]
        assert state[0] == pytest.approx(expected, abs=1e-10)


@pytest.mark.parametrize(
    ("update", "cause"),
    [
        (lambda k, x, g, m: (x - g.clip(-1e9, 1e9), m), "not linear"),
        (lambda k, x, g, m: (x - g * (np.abs(g) > 1e-12), m), "not linear"),
        (lambda k, x, g, m: (x - np.abs(g), m), "not linear"),
        (lambda k, x, g, m: (x - (g.clip(-9, 9) if k > 900 else g), m), "not linear"),
        (lambda k, x, g, m: (x - np.random.default_rng().uniform() * g, m), "other steps each time"),
        (lambda k, x, g, m: (x - (g - g.mean()), m), "coordinates differently"),
        (lambda k, x, g, m: (x - (1 if k < 1500 else 5) * g, m), "has no one rate"),
        (lambda k, x, g, m: (1.001 * x - g, m), "negative weight decay"),
    ],
)
def test_what_is_no_one_recurrence_is_unknown_with_the_reason(update, cause):
    result = ratecert.certify(Plain(update=update), mu=0.1, L=1)
    assert (result.verdict, cause in result.reason) == ("unknown", True), result.reason
