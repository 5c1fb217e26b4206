"""Counts the steps that loopless methods need on the bundled data: as certified, and as observed in one run from 0."""

import math
import os
from itertools import count
from pathlib import Path
from typing import NamedTuple

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import numpy as np

import ratecert
from ratecert.certificates.methods import METHODS

DATA = Path(__file__).resolve().parent.parent / "solvers" / "problems" / "data"
ACCURACY, CHECK_EVERY = 1e-6, 200
RIDGE, WEIGHT = 6e-5, 3


def standardized(name):
    table = np.loadtxt(DATA / f"{name}.csv", delimiter=",", skiprows=1)
    features = table[:, :-1] - table[:, :-1].mean(axis=0)
    return features / np.linalg.norm(features, axis=0), table[:, -1]


def top(matrix):
    return np.linalg.eigvalsh(matrix)[-1]


def above(**constants):
    return {name: f"{1.001 * value:.4g}" for name, value in constants.items()}


class Coin(NamedTuple):
    heads: bool

    def pick(self, heads, tails):
        return heads if self.heads else tails


class Rows:
    def __init__(self, name):
        self.A, self.t = standardized(name)
        self.n, self.squares, self.random = len(self.t), (self.A**2).sum(axis=1), np.random.default_rng(0)
        self.gram, self.fourth = self.A.T @ self.A, (self.A * self.squares[:, None]).T @ self.A

    def sample(self):
        return self.random.integers(self.n)

    def coin(self, p):
        return Coin(self.random.random() < p)

    def prox(self, x, _):
        return x


class Logistic(Rows):
    def __init__(self):
        super().__init__("breast_cancer")
        self.signed, n = self.A * (2 * self.t - 1)[:, None], self.n
        self.plain = {"mu": RIDGE, **above(L=self.squares.max() / 4 + RIDGE)}
        self.fine = above(L_mean=top(self.gram / n) / 4 + RIDGE, L_rms=math.sqrt(top(self.fourth / n)) / 4 + RIDGE)
        self.start = (x := np.zeros(len(self.gram)), x)
        for _ in range(50):
            bends = 1 / (2 + 2 * np.cosh(self.signed @ x))
            x = x - np.linalg.solve((self.A * bends[:, None]).T @ self.A / n + RIDGE * np.eye(len(x)), self.grad(x))
        self.least = self.value(x)
        self.size = self.gap(self.start[0])

    def grad(self, x, i=None):
        rows = self.signed if i is None else self.signed[i : i + 1]
        return RIDGE * x - (1 / (1 + np.exp(rows @ x))) @ rows / len(rows)

    def value(self, x):
        return np.logaddexp(0, -self.signed @ x).mean() + RIDGE / 2 * x @ x

    def gap(self, x):
        return self.value(x) - self.least


class Robust(Rows):
    """The component i is n ((a_i x - y_i)^2 - w (y_i - t_i)^2)."""

    def __init__(self):
        super().__init__("diabetes")
        n, widest, concavity = self.n, self.squares.max(), 2 * (WEIGHT - 1)
        self.plain = {"mu_x": f"{1.998 * np.linalg.eigvalsh(self.gram)[0]:.4g}", "mu_y": concavity}
        self.plain |= above(L_xx=2 * n * widest, L_xy=2 * n * widest**0.5, L_yy=n * concavity)
        self.fine = above(L_xx_mean=2 * top(self.gram), L_xy_mean=2 * top(self.gram) ** 0.5, L_yy_mean=concavity)
        self.fine |= above(L_xx_rms=2 * (n * top(self.fourth)) ** 0.5, L_xy_rms=2 * (n * top(self.gram)) ** 0.5)
        self.fine |= above(L_yy_rms=n**0.5 * concavity)
        self.start, self.solution = (np.zeros(len(self.gram)), np.zeros(n)) * 2, np.linalg.lstsq(self.A, self.t)[0]
        self.size = self.gap(self.start[0]) + (self.grad_y(*self.start[:2]) ** 2).sum() / (2 * concavity)

    def grad_x(self, x, y, i=None):
        return 2 * (self.gram @ x - y @ self.A) if i is None else 2 * self.n * self.A[i] * (self.A[i] @ x - y[i])

    def grad_y(self, x, y, i=None):
        if i is None:
            return 2 * (WEIGHT * (self.t - y) + y - self.A @ x)
        gradient = np.zeros(self.n)
        gradient[i] = 2 * self.n * (WEIGHT * (self.t[i] - y[i]) + y[i] - self.A[i] @ x)
        return gradient

    def gap(self, x):
        return WEIGHT / (WEIGHT - 1) * ((self.A @ (x - self.solution)) ** 2).sum()


def measure(name, class_, problem, constants):
    found = ratecert.certify(name, constants, class_=class_, n=problem.n, p="1/n", accuracy=ACCURACY)
    method, state = METHODS[name], problem.start
    steps = {number: float(found.parameters[number]) for number in method.numbers}
    for k in count(1):
        state = method.step(*[problem] * len(method.terms), *state, **steps)
        if not k % CHECK_EVERY and problem.gap(state[0]) <= ACCURACY * problem.size:
            print(f"{name} with {' '.join(constants)}: certified {found.iterations:,}, observed {k:,}", flush=True)
            return


if __name__ == "__main__":
    measure("l-svrg", "pl", problem := Logistic(), problem.plain)
    measure("l-svrg", "pl", problem := Logistic(), problem.plain | problem.fine)
    measure("l-vr-agda", "two-sided-pl", problem := Robust(), problem.plain | problem.fine)
