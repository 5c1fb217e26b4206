"""Correct optimisers, with realistic bugs that a keyword plants. As a script, it prints which check catches each."""

from functools import cache, partial

import numpy as np

import ratecert

SGD = {"mu": 0.1, "L": 1, "tau": 0.5, "sigma2": 1, "class_": "strongly-convex"}


@cache
def certificate(name):
    if name == "mini-batch":
        return ratecert.run("sgd", problem="logistic", standardize=True, batch=16, tau=10, iterations=10, seeds=2)
    method, options = {
        "gd": ("gd", {"mu": 0.1, "L": 1, "tau": 1}),
        "sgd": ("sgd", SGD),
        "decaying": ("sgd", {"mu": 0.1, "L": 1, "sigma2": 1, "beta": 20, "gamma": 20}),
        "momentum": ("heavy-ball", {"mu": 0.1, "L": 1, "tau": 0.5, "beta": 0.5, "sigma2": 0.01}),
        "agda": ("agda", {"mu": 0.5, "L": 1, "tau1": 0.1, "tau2": 0.8, "sigma2": 0.01}),
        "svrg": ("svrg", {"mu": 0.1, "L": 1, "n": 27}),
    }[name]
    return ratecert.certify(method, **options)


def gd(f, x, *, dtype=np.float64):
    return x.astype(dtype) - f.grad(x).astype(dtype)


def sgd(f, x, *, factor=1, bias=0):
    return x - factor * 0.5 * (f.grad(x) + bias)


def decaying(f, x, *, k, factor=1):
    return x - factor * 20 / (k + 20) * f.grad(x)


def momentum(f, x, *, kept=True):
    velocity = 0 * x
    while True:
        velocity = 0.5 * velocity * kept + f.grad(x)
        yield (x := x - 0.5 * velocity)


def agda(f, x, y, *, steps=(0.1, 0.8), sign=1, fresh=True):
    x_next = x - steps[0] * f.grad_x(x, y)
    return x_next, y + sign * steps[1] * f.grad_y(x_next if fresh else x, y)


def mini_batch(f, x, *, combine=np.mean, fresh=True):
    rows = f.sample(16)
    while True:
        yield (x := x - 10 * combine([f.grad(x, half) for half in np.split(rows, 2)], axis=0))
        rows = f.sample(16) if fresh else rows


def svrg(f, x, *, eta, n, fresh=True):
    snapshot = x
    while True:
        snapshot = x if fresh else snapshot
        full = f.full_grad(snapshot)
        for i in f.sample(n):
            x = x - eta * (f.grad(x, i) - f.grad(snapshot, i) + full)
        yield x


CORRECT = {
    "gd": gd,
    "sgd": sgd,
    "decaying": decaying,
    "momentum": momentum,
    "agda": agda,
    "mini-batch": mini_batch,
    "svrg": svrg,
}
BUGS = {
    "A flipped sign in the y-step": ("agda", {"sign": -1}),
    "Swapped steps": ("agda", {"steps": (0.8, 0.1)}),
    "The old x in the y-step": ("agda", {"fresh": False}),
    "A step doubled": ("sgd", {"factor": 2}),
    "A step halved": ("sgd", {"factor": 0.5}),
    "A sum for a mean over the batch": ("mini-batch", {"combine": np.sum}),
    "A biased gradient": ("sgd", {"bias": 0.2}),
    "A reused sample": ("mini-batch", {"fresh": False}),
    "A stale SVRG snapshot": ("svrg", {"fresh": False}),
    "A schedule off by a factor of 2": ("decaying", {"factor": 0.5}),
    "Lost momentum": ("momentum", {"kept": False}),
    "Low precision, float16": ("gd", {"dtype": np.float16}),
}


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
