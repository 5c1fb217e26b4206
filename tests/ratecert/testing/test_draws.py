from functools import cache, partial

import numpy as np
import planted
import pytest
from planted import certificate, faults

import ratecert

certified = cache(ratecert.certify)
RANDOM = np.random.default_rng(0)


@cache
def on_rows(n, batch):
    random = np.random.default_rng(n)
    data = random.normal(size=(n, 2)).round(2), random.normal(size=n).round(2)
    return ratecert.run("sgd", problem="least-squares", data=data, l2=0.1, batch=batch, tau=0.05, iterations=2, seeds=2)


def taking(rows):
    return lambda f, x, *, k: x - 0.05 * f.grad(x, rows(f, k))


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        (lambda f, k: (8 * k + np.arange(8)) % f.n, "cyclic"),
        (lambda f, k: np.random.default_rng(k // 5).permutation(40)[k % 5 * 8 :][:8], "reshuffling"),
        (lambda f, k: f.sample(8) % (f.n - 4), "some rows never were"),
        (lambda f, k: f.sample(2), "fewer distinct rows"),
        (lambda f, k: np.full(8, f.sample()), "fewer distinct rows"),
    ],
)
def test_rows_that_are_not_a_fresh_batch_are_named(rows, words):
    assert words in faults(taking(rows), on_rows(40, 8), checks="problems", seeds=4)["samples"]


@pytest.mark.parametrize(("n", "batch"), [(2, 1), (2, 4), (3, 2), (5, 12), (40, 8), (40, 39)])
def test_fresh_rows_pass_with_or_without_replacement(n, batch):
    for replace in {True, batch >= n}:
        step = taking(lambda f, k, replace=replace: RANDOM.choice(f.n, batch, replace))
        found = ratecert.assert_obeys(step, on_rows(n, batch), checks=["problems", "recurrence"], seeds=4).findings
        assert all(each.p_value > 1e-3 for each in found if each.check == "samples")


def test_an_epoch_that_is_a_permutation_is_not_svrg():
    def svrg(f, x, *, eta, n):
        snapshot, full = x, f.full_grad(x)
        for i in RANDOM.permutation(n):
            x = x - eta * (f.grad(x, i) - f.grad(snapshot, i) + full)
        return x

    assert "reshuffling" in faults(svrg, certificate("svrg"))["samples"]


def test_saga_may_start_with_an_empty_table():
    assert ratecert.assert_obeys(partial(planted.saga, filled=False), certificate("saga")).smallest_error < 1e-6


def test_saga_takes_the_rows_and_the_prox_of_a_run():
    def saga(f, g, x, *, tau, weight=1):
        table = np.array([f.grad(x, i) for i in range(f.n)])
        while True:
            gradient = f.grad(x, i := f.sample())
            x, table[i] = g.prox(x - tau * (gradient - table[i] + table.mean(axis=0)), weight * tau), gradient
            yield x

    data = RANDOM.normal(size=(12, 3)).round(2), RANDOM.normal(size=12).round(2)
    run = ratecert.run("saga", problem="lasso", data=data, tau=0.01, iterations=20, seeds=2)
    assert ratecert.assert_obeys(saga, run, iterations=100).compared_steps == 100
    assert "recurrence" in faults(partial(saga, weight=2), run, iterations=100)


def loopless(f, x, *, chance=0.1, late=False):
    snapshot = x
    while True:
        i, old = RANDOM.integers(f.n), x
        x = x - 0.15 * (f.grad(x, i) - f.grad(snapshot, i) + f.full_grad(snapshot))
        snapshot = (x if late else old) if RANDOM.random() < chance else snapshot
        yield x


def test_a_coin_of_its_own_is_read_off_the_moves():
    proved = certified("l-svrg", mu=0.1, L=1, n=10, tau=0.15, p=0.1)
    assert ratecert.assert_obeys(loopless, proved).failures == []
    assert "recurrence" in faults(partial(loopless, late=True), proved)
    for chance in 0, 0.5:
        assert "the coin fell heads" in faults(partial(loopless, chance=chance), proved)["samples"]
