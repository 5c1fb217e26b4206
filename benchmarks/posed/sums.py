"""Poses the methods that minimise a sum: by proxes, projections, linear minimisation or Bregman steps."""

from itertools import pairwise
from math import sqrt

from posed.common import (
    contraction,
    curved,
    gap,
    iterate,
    near,
    nesterov_momenta,
    poses,
    simple_momenta,
    with_momentum,
)


def _forward_backward(q, f, gamma, n):
    g = q.function("convex")
    solution = (f + g).minimiser()
    return (iterate(lambda x: g.prox(x - gamma * f.grad(x), gamma), near(q, solution), n) - solution) ** 2


@poses("composite/proximal_gradient")
def proximal_gradient(q, L, mu, gamma, n):
    return _forward_backward(q, curved(q, mu, L), gamma, n)


@poses("composite/proximal_gradient_quadratics")
def proximal_gradient_on_quadratics(q, L, mu, gamma, n):
    return _forward_backward(q, q.function("quadratic", mu=mu, L=L), gamma, n)


def _fista(q, mu, L, momenta):
    f, g = curved(q, mu, L), q.function("convex")
    start = near(q, (f + g).minimiser())
    return gap(f + g, with_momentum(lambda y: g.prox(y - f.grad(y) / L, 1 / L), start, momenta))


@poses("composite/accelerated_proximal_gradient")
def fista(q, mu, L, n):
    return _fista(q, mu, L, nesterov_momenta(n))


@poses("composite/accelerated_proximal_gradient_simplified")
def simple_fista(q, mu, L, n):
    return _fista(q, mu, L, simple_momenta(n))


@poses("inexact/accelerated_inexact_forward_backward")
def inexact_fista(q, L, zeta, n):
    f, g, eta, A = q.function("convex", L=L), q.function("convex"), (1 - zeta**2) / L, 0
    x = z = near(q, (f + g).minimiser())
    for _ in range(n):
        A += (gain := (eta + sqrt(eta**2 + 4 * eta * A)) / 2)
        y = x + gain / A * (z - x)
        x, dual, error = g.inexact_prox(y - f.grad(y) / L, 1 / L)
        q.assume(2 * error <= (zeta / L) ** 2 * (dual + f.grad(y)) ** 2)
        z = z - gain * (dual + f.grad(y))
    return gap(f + g, x)


def _reflected(first, second, w, alpha, smooth=None):
    """Return the two proxes of a step of Douglas-Rachford, or of Davis-Yin if there is a smooth term."""
    x = first.prox(w, alpha)
    return x, second.prox(2 * x - w - (alpha * smooth.grad(x) if smooth else 0), alpha)


def splitting(first, second, alpha, theta, smooth=None):
    def step(w):
        x, y = _reflected(first, second, w, alpha, smooth)
        return w + theta * (y - x)

    return step


@poses("composite/douglas_rachford_splitting")
def douglas_rachford(q, L, alpha, theta, n):
    f, g, start = q.function("convex", L=L), q.function("convex"), q.point()
    q.assume((f.prox(start, alpha) - (f + g).minimiser()) ** 2 <= 1)
    return gap(f + g, _reflected(f, g, iterate(splitting(f, g, alpha, theta), start, n - 1), alpha)[1])


@poses("composite/accelerated_douglas_rachford_splitting")
def accelerated_douglas_rachford(q, mu, L, alpha, n):
    f, g = curved(q, mu, L), q.function("convex")
    solution, step = (f + g).minimiser(), splitting(f, g, alpha, (1 - alpha * L) / (1 + alpha * L))
    u = w = near(q, solution + alpha * f.grad(solution))
    for k in range(n - 1):
        w, before = step(u), w
        u = w + max(k - 1, 0) / (k + 2) * (w - before)
    return gap(f + g, _reflected(f, g, u, alpha)[1])


@poses("composite/douglas_rachford_splitting_contraction")
def douglas_rachford_contraction(q, mu, L, alpha, theta, n):
    return contraction(q, splitting(q.function("convex"), curved(q, mu, L), alpha, theta), n)


@poses("composite/three_operator_splitting")
def davis_yin(q, mu1, L1, L3, alpha, theta, n):
    return contraction(q, splitting(q.function("convex"), curved(q, mu1, L1), alpha, theta, curved(q, 0, L3)), n)


@poses("inexact/partially_inexact_douglas_rachford_splitting")
def inexact_douglas_rachford(q, mu, L, n, gamma, sigma):
    f, g = curved(q, mu, L), q.function("convex")
    rest = (solution := (f + g).minimiser()) + gamma * f.grad(solution)

    def step(z):
        move = gamma * f.grad(x := q.point())
        y = g.prox(x - move, gamma)
        q.assume((x + move - z) ** 2 <= sigma**2 * (y + move - z) ** 2)
        return z + y - x

    return (iterate(step, near(q, rest), n) - rest) ** 2


@poses("composite/frank_wolfe", "low/frank_wolfe")
def frank_wolfe(q, L, D, n):
    f, C = q.function("convex", L=L), q.function("bounded-indicator", D=D)
    x, solution = C.point(), (f + C).minimiser()
    for k in range(n):
        x = x + 2 / (k + 2) * (C.lmo(f.grad(x)) - x)
    return f(x) - f(solution)


def _two_sets(q):
    A, B = q.function("indicator"), q.function("indicator")
    return A.project, B.project, near(q, (A + B).minimiser())


@poses("low/alternate_projections")
def alternating_projections(q, n):
    P, Q, start = _two_sets(q)
    x = iterate(lambda x: Q(P(x)), start, n)
    return (x - P(x)) ** 2


@poses("low/averaged_projections")
def averaged_projections(q, n):
    P, Q, start = _two_sets(q)
    x = iterate(lambda x: (P(x) + Q(x)) / 2, start, n)
    return (Q(x) - P(x)) ** 2


@poses("low/dykstra")
def dykstra(q, n):
    P, Q, x = _two_sets(q)
    kept = [0, 0]
    for _ in range(n):
        for index, project in enumerate((P, Q)):
            moved = x + kept[index]
            x = project(moved)
            kept[index] = moved - x
    return (x - P(x)) ** 2


@poses("composite/bregman_proximal_point")
def bregman_proximal_point(q, gamma, n):
    f, h = q.function("convex"), q.function("convex")
    q.assume(h.bregman(f.minimiser(), start := q.point()) <= 1)
    return gap(f, iterate(lambda x: h.mirror_step(x, 0, plus=gamma * f), start, n))


def _mirror_descent(q, f, L, gamma, n):
    """Run mirror descent over a set, where f is smooth relative to h."""
    h, C, points = q.function(name="h"), q.function("indicator"), [q.point()]
    (L * h - f).require("convex")
    for _ in range(n):
        points.append(h.mirror_step(points[-1], gamma * f.grad(points[-1]), plus=C))
    f.grad(points[-1])
    return h, C, points


@poses("composite/no_lips_in_function_value")
def no_lips(q, L, gamma, n):
    h, C, points = _mirror_descent(q, f := q.function("convex"), L, gamma, n)
    q.assume(h.bregman(solution := (f + C).minimiser(), points[0]) <= 1)
    return f(points[-1]) - f(solution)


@poses("composite/no_lips_in_bregman_divergence")
def no_lips_by_divergence(q, L, gamma, n):
    h, C, points = _mirror_descent(q, f := q.function("convex"), L, gamma, n)
    q.assume(h.bregman((f + C).minimiser(), points[0]) <= 1)
    return [h.bregman(old, new) for old, new in pairwise(points)]


def _nonconvex_no_lips(q, L, gamma, n):
    h, C, points = _mirror_descent(q, f := q.function(), L, gamma, n)
    (L * h + f).require("convex")
    C.grad(points[0])
    q.assume(f(points[0]) - f(points[-1]) <= 1)
    return h, pairwise(points)


@poses("nonconvex/no_lips_1")
def nonconvex_no_lips_forwards(q, L, gamma, n):
    h, moves = _nonconvex_no_lips(q, L, gamma, n)
    return [h.bregman(new, old) for old, new in moves]


@poses("nonconvex/no_lips_2")
def nonconvex_no_lips_backwards(q, L, gamma, n):
    h, moves = _nonconvex_no_lips(q, L, gamma, n)
    return [h.bregman(old, new) for old, new in moves]


@poses("composite/improved_interior_algorithm")
def interior_gradient(q, L, mu, c, lam, n):
    f, C, h = q.function("convex", L=L), q.function("indicator"), q.function("strongly-convex", mu=mu)
    x = z = q.point()
    solution = (f + C).minimiser()
    q.assume(c * h.bregman(solution, x) + f(x) - f(solution) <= 1)
    for _ in range(n):
        share = 2 / (1 + sqrt(1 + 4 / (c * lam)))
        c *= 1 - share
        z = h.mirror_step(z, share / c * f.grad(x + share * (z - x)), plus=C)
        x = x + share * (z - x)
    C.grad(x)
    return f(x) - f(solution)


@poses("nonconvex/difference_of_convex_algorithm")
def difference_of_convex(q, mu1, mu2, L1, L2, n):
    g, h, points = curved(q, mu1, L1), curved(q, mu2, L2), [q.point()]
    for _ in range(n):
        points.append(g.with_gradient(h.grad(points[-1])))
    f = g - h
    least = f(f.zero())
    q.assume(f(points[0]) - least <= 1, *(f(x) - least >= f.grad(x) ** 2 / (2 * (L1 - mu2)) for x in points))
    return [f.grad(x) ** 2 for x in points]


def _regret(q, M, D, n, play):
    """`play(C, losses, points)` gives the next point from the losses and the points so far."""
    C, losses = q.function("bounded-indicator", D=D), [q.function("lipschitz-convex", M=M) for _ in range(n)]
    rival, points = C.point(), [C.point()]
    for k in range(1, n):
        points.append(play(C, losses[:k], points))
    return sum(loss(x) - loss(rival) for loss, x in zip(losses, points, strict=True))


@poses("online/online_gradient_descent")
def online_descent(q, M, D, n):
    return _regret(q, M, D, n, lambda C, seen, xs: C.project(xs[-1] - D / (M * sqrt(n)) * seen[-1].grad(xs[-1])))


@poses("online/online_follow_leader")
def follow_the_leader(q, M, D, n):
    return _regret(q, M, D, n, lambda C, seen, _: sum(seen, C).minimiser())


@poses("online/online_follow_regularized_leader")
def follow_the_regularised_leader(q, M, D, n):
    return _regret(q, M, D, n, lambda C, seen, xs: sum(seen, C).prox(xs[0], D / (M * sqrt(n))))


@poses("online/online_frank_wolfe")
def online_frank_wolfe(q, M, D, n, eta, sigma):
    def play(C, seen, xs):
        slope = xs[-1] - xs[0] + eta * sum(loss.grad(x) for loss, x in zip(seen, xs, strict=True))
        return xs[-1] + sigma * (C.lmo(slope) - xs[-1])

    return _regret(q, M, D, n, play)
