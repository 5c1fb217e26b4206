"""Takes an optax chain from its schedule to a bound, a run on a JAX loss, and tests of its code.

Run it with `pytest examples`. It is skipped without optax.
"""

import numpy as np
import pytest

import ratecert

optax, jnp = pytest.importorskip("optax"), pytest.importorskip("jax.numpy")

MINE = ratecert.from_optax(optax.sgd(1.0, momentum=0.5, nesterov=True))


def test_a_schedule_is_bounded_over_its_horizon(assert_obeys):
    scheduled = ratecert.from_optax(optax.sgd(optax.cosine_decay_schedule(1.0, 8), momentum=0.5))
    result = ratecert.certify(scheduled, L=1, horizon=8)
    assert result.verdict == "proved"
    assert result.bound < 0.06
    assert_obeys(scheduled, result)


def test_logistic_regression_trains_as_certified(assert_obeys):
    random = np.random.default_rng(0)
    features = random.normal(size=(100, 4))
    labels = features @ [1, -1, 2, 0] + random.normal(size=100) > 0

    def loss(w):
        return optax.sigmoid_binary_cross_entropy(features @ w, labels).mean() + 0.05 * w @ w / 2

    # The ridge gives mu, and the logistic loss has a second derivative of at most 1/4.
    constants = {"mu": 0.05, "L": 0.051 + np.linalg.norm(features, 2) ** 2 / 400}
    problem = ratecert.Objective.from_loss(loss, x0=jnp.zeros(4), constants=constants)
    run = ratecert.run(MINE, problem=problem, iterations=50)
    assert (run.verdict, list(run.estimated)) == ("held", ["solution"])
    with pytest.warns(UserWarning, match="not certified for your problem"):
        assert_obeys(MINE, run)

    too_flat = ratecert.Objective.from_loss(loss, x0=jnp.zeros(4), constants={"mu": 0.05, "L": 0.2})
    assert "L = 0.2" in ratecert.check_problem(too_flat).reason


def test_clipping_in_a_chain_is_found(assert_obeys):
    clipped = ratecert.from_optax(optax.chain(optax.clip_by_global_norm(100), optax.sgd(1.0, 0.5, nesterov=True)))
    with pytest.raises(ratecert.Disobeyed, match="clipping"):
        assert_obeys(clipped, ratecert.certify(MINE, mu=0.1, L=1))


def test_adamw_without_a_decay_is_adam_but_its_default_is_not(assert_obeys):
    adam = ratecert.from_optax(optax.adam(1e-3))
    assert_obeys(ratecert.from_optax(optax.adamw(1e-3, weight_decay=0)), adam)
    with pytest.raises(ratecert.Disobeyed):
        assert_obeys(ratecert.from_optax(optax.adamw(1e-3)), adam)
