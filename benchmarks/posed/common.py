"""Holds the openings and the tunings that many questions share."""

from math import sqrt

from ratecert import Question

POSED = {}


def poses(*names):
    """Register a function that takes a new question and an example's parameters, and returns the quantities."""

    def register(function):
        POSED.update(dict.fromkeys(names, function))
        return function

    return register


def curved(q: Question, mu, L):
    return q.function("strongly-convex", mu=mu, L=L) if mu else q.function("convex", L=L)


def near(q: Question, centre, radius=1):
    x = q.point()
    q.assume((x - centre) ** 2 <= radius**2)
    return x


def gap(f, x):
    return f(x) - f(f.minimiser())


def low(q: Question, f, weight=0):
    """Return a start whose gap, plus the weight times its squared distance, is at most 1."""
    x = q.point()
    q.assume(gap(f, x) + weight * (x - f.minimiser()) ** 2 <= 1)
    return x


def iterate(step, x, n):
    for _ in range(n):
        x = step(x)
    return x


def descend(f, x, steps):
    for size in steps:
        x = x - size * f.grad(x)
    return x


def contraction(q: Question, step, n=1):
    first = q.point()
    return (iterate(step, first, n) - iterate(step, near(q, first), n)) ** 2


def thetas(n, last=4):
    """Return Nesterov's numbers from 1 on. The optimised method has 8 under the last root."""
    found = [1]
    for k in range(n):
        found.append((1 + sqrt(1 + (last if k == n - 1 else 4) * found[-1] ** 2)) / 2)
    return found


def with_momentum(step, x, momenta):
    y = x
    for beta in momenta:
        x, before = step(y), x
        y = x + beta * (x - before)
    return x


def nesterov_momenta(n):
    t = thetas(n)
    return [(t[k] - 1) / t[k + 1] for k in range(n)]


def simple_momenta(n):
    return [k / (k + 3) for k in range(n)]
