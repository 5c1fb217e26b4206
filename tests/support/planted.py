"""Correct optimisers, with realistic bugs that a keyword plants. As a script, it prints which check catches each."""

from functools import cache, partial
from itertools import count

import numpy as np
import pytest

import ratecert

CURVATURES = np.array([0.1, 0.5, 1.0])
SGD = {"mu": 0.1, "L": 1, "tau": 0.5, "sigma2": 1, "class_": "strongly-convex"}


@cache
def certificate(name):
    if name == "mini-batch":
        return ratecert.run("sgd", problem="logistic", standardize=True, batch=16, tau=10, iterations=10, seeds=2)
    if name == "alset":
        return ratecert.run("alset", problem="quadratic", kappa=2, alpha=0.01, beta=0.5, T=3, iterations=100)
    method, options = {
        "gd": ("gd", {"mu": 0.1, "L": 1, "tau": 1}),
        "sgd": ("sgd", SGD),
        "decaying": ("sgd", {"mu": 0.1, "L": 1, "sigma2": 1, "beta": 20, "gamma": 20}),
        "momentum": ("heavy-ball", {"mu": 0.1, "L": 1, "tau": 0.5, "beta": 0.5, "sigma2": 0.01}),
        "agda": ("agda", {"mu": 0.5, "L": 1, "tau1": 0.1, "tau2": 0.8, "sigma2": 0.01}),
        "svrg": ("svrg", {"mu": 0.1, "L": 1, "n": 27}),
        "slow": ("heavy-ball", {"mu": 0.001, "L": 1, "tau": 1e-4, "beta": 0.9}),
        "nesterov": ("nesterov", {"mu": 0.1, "L": 1, "tau": 1, "beta": 0.5}),
        "saga": ("saga", {"mu": 0.1, "L": 1, "n": 10, "tau": 0.3}),
        "primal-dual": ("chambolle-pock", {"L_K": 1, "tau": 0.5, "sigma": 0.5, "horizon": 3}),
    }[name]
    return ratecert.certify(method, **options)


def gd(f, x, *, dtype=np.float64, limit=np.inf):
    return x.astype(dtype) - f.grad(x).clip(-limit, limit).astype(dtype)


def sgd(f, x, *, factor=1, bias=0):
    return x - factor * 0.5 * (f.grad(x) + bias)


def decaying(f, x, *, k, factor=1):
    return x - factor * 20 / (k + 20) * f.grad(x)


def momentum(f, x, *, kept=True, reset_at=None):
    velocity = 0 * x
    for k in count():
        velocity = 0.5 * velocity * (kept and k != reset_at) + f.grad(x)
        yield (x := x - 0.5 * velocity)


def slow(f, x, *, step=1e-4, momentum=0.9):
    x, velocity = x.astype(np.float32), np.float32(0)
    while True:
        velocity = momentum * velocity + f.grad(x).astype(np.float32)
        yield (x := x - step * velocity)


def nesterov(f, x, *, ahead=True):
    """This stores the look-ahead point, as PyTorch and optax do."""
    velocity = 0 * x
    while True:
        velocity = 0.5 * velocity + (gradient := f.grad(x))
        yield (x := x - (gradient + 0.5 * velocity if ahead else velocity))


def agda(f, x, y, *, steps=(0.1, 0.8), sign=1, fresh=True):
    x_next = x - steps[0] * f.grad_x(x, y)
    return x_next, y + sign * steps[1] * f.grad_y(x_next if fresh else x, y)


def batches(f, order):
    rows = f.sample(16)
    while True:
        if order in ("fresh", "reused"):
            yield rows
            rows = f.sample(16) if order == "fresh" else rows
        else:
            visits = np.argsort(f.sample(f.n)) if order == "reshuffled" else np.arange(f.n)
            yield from visits[: f.n // 16 * 16].reshape(-1, 16)


def mini_batch(f, x, *, combine=np.mean, order="fresh"):
    for rows in batches(f, order):
        yield (x := x - 10 * combine([f.grad(x, half) for half in np.split(rows, 2)], axis=0))


def svrg(f, x, *, eta, n, fresh=True):
    snapshot = x
    while True:
        snapshot = x if fresh else snapshot
        full = f.full_grad(snapshot)
        for i in f.sample(n):
            x = x - eta * (f.grad(x, i) - f.grad(snapshot, i) + full)
        yield x


def saga(f, x, *, share=1.0, filled=True):
    table = np.array([filled * f.grad(x, i) for i in range(f.n)])
    while True:
        gradient = f.grad(x, i := f.sample())
        x, table[i] = x - 0.3 * (share * (gradient - table[i]) + table.mean(axis=0)), gradient
        yield x


def alset(f, x, y, *, alpha, beta, T, fresh=True):
    old = y
    for _ in range(T):
        y = y + beta * f.grad_y(x, y)
    return x - alpha * f.grad_x(x, y if fresh else old), y


def primal_dual(f, g, K, x, y, *, tau, sigma, transposed=True):
    x_next = f.prox(x - tau * ((K.T if transposed else K) @ y), tau)
    v = y + sigma * (K @ (2 * x_next - x))
    return x_next, v - sigma * g.prox(v / sigma, 1 / sigma)


def adam(f, x, *, step=1e-3, second=0.999, epsilon=1e-8, inside=0, first=1, decay=0, keeps_top=False, dtype=float):
    x, mean, square, top = x.astype(dtype), 0, 0, 0
    for k in count(first):
        gradient = f.grad(x).astype(dtype)
        mean, square = 0.9 * mean + 0.1 * gradient, second * square + (1 - second) * gradient**2
        top = np.maximum(top, square) if keeps_top else square
        direction = mean / (1 - 0.9**k) / (np.sqrt(top / (1 - second**k) + inside) + epsilon)
        yield (x := x - step * (direction + decay * x))


CORRECT = {
    "gd": gd,
    "sgd": sgd,
    "decaying": decaying,
    "momentum": momentum,
    "agda": agda,
    "mini-batch": mini_batch,
    "svrg": svrg,
    "slow": slow,
    "nesterov": nesterov,
    "saga": saga,
    "alset": alset,
    "primal-dual": primal_dual,
}
BUGS = {
    "A flipped sign in the y-step": ("agda", {"sign": -1}),
    "Swapped steps": ("agda", {"steps": (0.8, 0.1)}),
    "The old x in the y-step": ("agda", {"fresh": False}),
    "A step doubled": ("sgd", {"factor": 2}),
    "A step halved": ("sgd", {"factor": 0.5}),
    "A sum for a mean over the batch": ("mini-batch", {"combine": np.sum}),
    "A biased gradient": ("sgd", {"bias": 0.2}),
    "A reused sample": ("mini-batch", {"order": "reused"}),
    "A stale SVRG snapshot": ("svrg", {"fresh": False}),
    "A schedule off by a factor of 2": ("decaying", {"factor": 0.5}),
    "Lost momentum": ("momentum", {"kept": False}),
    "Low precision, float16": ("gd", {"dtype": np.float16}),
    "Momentum reset at step 500": ("momentum", {"reset_at": 500}),
    "Gradients clipped at 1000": ("gd", {"limit": 1000}),
    "A step of 0 for 1e-4, in float32": ("slow", {"step": 0}),
    "A step of 1e-4 that is 1% too long, in float32": ("slow", {"step": 1.01e-4}),
    "Plain momentum for Nesterov's": ("nesterov", {"ahead": False}),
    "Rows in cyclic order": ("mini-batch", {"order": "cyclic"}),
    "Rows reshuffled for each pass": ("mini-batch", {"order": "reshuffled"}),
    "SAG's update for SAGA's": ("saga", {"share": 0.1}),
    "The y from before the inner loop": ("alset", {"fresh": False}),
    "K for its transpose": ("primal-dual", {"transposed": False}),
}


def failure(*arguments, **options):
    with pytest.raises(ratecert.Disobeyed) as raised:
        ratecert.assert_obeys(*arguments, **options)
    return raised.value.report


def faults(*arguments, **options):
    """Return the first fault of each check that fails."""
    return {finding.check: finding.fault for finding in failure(*arguments, **options).failures[::-1]}


def bowl(curvatures=CURVATURES):
    stated = {"x0": [3.0, -2.0, 1.0], "solution": [0, 0, 0], "constants": {"mu": curvatures[0], "L": curvatures[-1]}}
    return ratecert.Objective(lambda x: x @ (curvatures * x) / 2, lambda x: curvatures * x, **stated)


def caught_by(bug):
    name, planted = BUGS[bug]
    try:
        ratecert.assert_obeys(partial(CORRECT[name], **planted), certificate(name))
    except ratecert.Disobeyed as failure:
        return list(dict.fromkeys(finding.check for finding in failure.report.failures))
    return []


def row(bug):
    checks = ", ".join(f"`{check}`" for check in caught_by(bug))
    return f"| {bug} | `{certificate(BUGS[bug][0]).to_json()['method']}` | {checks or 'None'} |"


if __name__ == "__main__":
    print(*map(row, BUGS), sep="\n")
