"""Poses the methods that minimise one function."""

from functools import partial
from math import sqrt

from posed.common import (
    contraction,
    curved,
    descend,
    gap,
    iterate,
    low,
    near,
    nesterov_momenta,
    poses,
    simple_momenta,
    thetas,
    with_momentum,
)


def _gap_after(q, f, steps):
    return gap(f, descend(f, near(q, f.minimiser()), steps))


def _distance_after(q, f, steps):
    return (descend(f, near(q, f.minimiser()), steps) - f.minimiser()) ** 2


@poses("unconstrained/gradient_descent")
def descent(q, L, gamma, n):
    return _gap_after(q, q.function("convex", L=L), [gamma] * n)


@poses("unconstrained/gradient_descent_quadratics")
def descent_on_quadratics(q, mu, L, gamma, n):
    return _gap_after(q, q.function("quadratic", mu=mu, L=L), [gamma] * n)


@poses("unconstrained/gradient_descent_qg_convex")
def descent_under_a_parabola(q, L, gamma, n):
    return _gap_after(q, q.function("quadratically-bounded", L=L), [gamma] * n)


@poses("unconstrained/gradient_descent_qg_convex_decreasing")
def falling_steps_under_a_parabola(q, L, n):
    divisors = [iterate(lambda u: (u + sqrt(u**2 + 8)) / 2, 1, k + 1) for k in range(n)]
    return _gap_after(q, q.function("quadratically-bounded", L=L), [1 / (L * u) for u in divisors])


@poses("unconstrained/gradient_descent_silver_stepsize_convex")
def silver(q, L, h):
    return _gap_after(q, q.function("convex", L=L), [size / L for size in h])


@poses("unconstrained/gradient_descent_silver_stepsize_strongly_convex")
def silver_strongly_convex(q, L, mu, h):
    return _distance_after(q, curved(q, mu, L), [size / L for size in h])


@poses("unconstrained/subgradient_method_rsi_eb")
def restricted_secant(q, mu, L, gamma, n):
    return _distance_after(q, q.function("rsi-eb", mu=mu, L=L), [gamma] * n)


@poses("tutorials/gradient_descent_contraction")
def two_descents(q, L, mu, gamma, n):
    return contraction(q, partial(descend, curved(q, mu, L), steps=[gamma]), n)


@poses("unconstrained/gradient_descent_lc")
def descent_through_a_map(q, mug, Lg, LM, gamma, n):
    g, K, solution = curved(q, mug, Lg), q.linear_map(L=LM), q.point()
    q.assume(K.T(g.grad(K(solution))) ** 2 <= 0)
    x = iterate(lambda x: x - gamma * K.T(g.grad(K(x))), near(q, solution), n)
    return g(K(x)) - g(K(solution))


@poses("nonconvex/gradient_descent", "low/gradient_descent")
def least_gradient(q, L, gamma, n):
    f, start = q.function("smooth", L=L), q.point()
    points = [descend(f, start, [gamma] * k) for k in range(n + 1)]
    q.assume(f(start) - f(points[-1]) <= 1)
    return [f.grad(x) ** 2 for x in points]


@poses("nonconvex/gradient_descent_quadratic_lojasiewicz_naive")
def descent_under_pl(q, L, mu, gamma, n):
    f = q.function("pl", mu=mu, L=L)
    return gap(f, descend(f, low(q, f), [gamma] * n))


@poses("unconstrained/subgradient_method")
def subgradients(q, M, n, gamma):
    f = q.function("lipschitz-convex", M=M)
    start = near(q, f.minimiser())
    return [gap(f, descend(f, start, [gamma] * k)) for k in range(n + 1)]


@poses("unconstrained/epsilon_subgradient_method")
def epsilon_subgradients(q, M, n, gamma, eps, R):
    f = q.function("convex")
    points = [near(q, f.minimiser(), R)]
    for _ in range(n):
        direction, error = f.inexact_subgradient(points[-1])
        q.assume(error <= eps, direction**2 <= M**2)
        points.append(points[-1] - gamma * direction)
    q.assume(f.grad(points[-1]) ** 2 <= M**2)
    return [gap(f, x) for x in points]


def _accelerated(q, mu, L, momenta):
    f = curved(q, mu, L)
    return gap(f, with_momentum(lambda y: y - f.grad(y) / L, near(q, f.minimiser()), momenta))


@poses("unconstrained/accelerated_gradient_convex")
def nesterov(q, mu, L, n):
    return _accelerated(q, mu, L, nesterov_momenta(n))


@poses("unconstrained/accelerated_gradient_convex_simplified")
def simple_nesterov(q, mu, L, n):
    return _accelerated(q, mu, L, simple_momenta(n))


@poses("unconstrained/accelerated_gradient_strongly_convex")
def constant_momentum(q, mu, L, n):
    f, beta = curved(q, mu, L), (sqrt(L) - sqrt(mu)) / (sqrt(L) + sqrt(mu))
    return gap(f, with_momentum(lambda y: y - f.grad(y) / L, low(q, f, mu / 2), [beta] * n))


@poses("unconstrained/inexact_accelerated_gradient")
def inexact_nesterov(q, L, epsilon, n):
    f = q.function("convex", L=L)
    start = near(q, f.minimiser())
    return gap(f, with_momentum(lambda y: y - f.inexact_grad(y, relative=epsilon) / L, start, simple_momenta(n)))


def _optimised(f, L, x, weights):
    y = x
    for momentum, correction in weights:
        y, before = x - f.grad(x) / L, y
        x = y + momentum * (y - before) + correction * (y - x)
    return x


@poses("unconstrained/optimized_gradient", "low/optimized_gradient")
def ogm(q, L, n):
    f, t = q.function("convex", L=L), thetas(n, last=8)
    weights = [((t[k] - 1) / t[k + 1], t[k] / t[k + 1]) for k in range(n)]
    return gap(f, _optimised(f, L, near(q, f.minimiser()), weights))


@poses("unconstrained/optimized_gradient_for_gradient")
def ogm_g(q, L, n):
    f, t = q.function("convex", L=L), thetas(n, last=8)[::-1]
    ratios = [(2 * t[k + 1] - 1) / (2 * t[k] - 1) for k in range(n)]
    return f.grad(_optimised(f, L, low(q, f), [((1 - 1 / t[k]) * r, r) for k, r in enumerate(ratios)])) ** 2


def _heavy_ball(f, x, weights):
    velocity = 0
    for step, momentum in weights:
        velocity = momentum * velocity - step * f.grad(x)
        x = x + velocity
    return gap(f, x)


@poses("unconstrained/heavy_ball_momentum")
def heavy_ball(q, mu, L, alpha, beta, n):
    f = curved(q, mu, L)
    return _heavy_ball(f, low(q, f), [(alpha, beta)] * n)


@poses("unconstrained/heavy_ball_momentum_qg_convex")
def heavy_ball_under_a_parabola(q, L, n):
    f = q.function("quadratically-bounded", L=L)
    return _heavy_ball(f, near(q, f.minimiser()), [(1 / (L * (k + 2)), k / (k + 2)) for k in range(n)])


@poses("unconstrained/triple_momentum")
def triple_momentum(q, mu, L, n):
    f, rho, velocity = curved(q, mu, L), 1 - sqrt(mu / L), 0
    x, beta = near(q, f.minimiser()), rho**2 / (2 - rho)
    for _ in range(n):
        velocity = beta * velocity - (1 + rho) / L * f.grad(x + beta / (1 + rho) * velocity)
        x = x + velocity
    return gap(f, x + rho**2 / (1 - rho**2) * velocity)


@poses("unconstrained/information_theoretic_exact_method")
def item(q, mu, L, n):
    f, ratio, A = curved(q, mu, L), mu / L, 0
    x = z = near(q, f.minimiser())
    for _ in range(n):
        A, before = ((1 + ratio) * A + 2 + 2 * sqrt((1 + A) * (1 + ratio * A))) / (1 - ratio) ** 2, A
        y = z + before / ((1 - ratio) * A) * (x - z)
        length = ((1 - ratio) ** 2 * A - (1 + ratio) * before) / (2 + 2 * ratio * (1 + before))
        x, z = y - f.grad(y) / L, z + length * (ratio * (y - z) - f.grad(y) / L)
    return (z - f.minimiser()) ** 2


@poses("unconstrained/inexact_gradient_descent", "low/inexact_gradient")
def inexact_descent(q, L, mu, epsilon, n):
    f, step = curved(q, mu, L), 2 / (L + mu + epsilon * (L - mu))
    return gap(f, iterate(lambda x: x - step * f.inexact_grad(x, relative=epsilon), low(q, f), n))


@poses("unconstrained/gradient_exact_line_search", "unconstrained/inexact_gradient_exact_line_search")
def line_search(q, L, mu, n, epsilon=0):
    f = curved(q, mu, L)
    return gap(f, iterate(lambda x: f.line_search(x, f.inexact_grad(x, relative=epsilon)), low(q, f), n))


def _conjugate(q, f, n):
    points = [near(q, f.minimiser())]
    for _ in range(n):
        points.append(f.line_search(points[-1], *map(f.grad, points), *(x - points[0] for x in points[1:])))
    return gap(f, points[-1])


@poses("unconstrained/conjugate_gradient")
def conjugate_gradients(q, L, n):
    return _conjugate(q, q.function("convex", L=L), n)


@poses("unconstrained/conjugate_gradient_qg_convex")
def conjugate_gradients_under_a_parabola(q, L, n):
    return _conjugate(q, q.function("quadratically-bounded", L=L), n)


@poses("adaptive/polyak_steps_in_distance_to_optimum")
def polyak_by_distance(q, L, mu, gamma):
    f = curved(q, mu, L)
    x = near(q, f.minimiser())
    q.assume(2 * gap(f, x) == gamma * f.grad(x) ** 2)
    return (descend(f, x, [gamma]) - f.minimiser()) ** 2


@poses("adaptive/polyak_steps_in_function_value")
def polyak_by_gap(q, L, mu, gamma):
    f = curved(q, mu, L)
    x = low(q, f)
    q.assume(2 * L * (2 - L * gamma) * gap(f, x) == f.grad(x) ** 2)
    return gap(f, descend(f, x, [gamma]))


@poses("unconstrained/proximal_point")
def proximal_point(q, gamma, n):
    f = q.function("convex")
    return gap(f, iterate(partial(f.prox, step=gamma), near(q, f.minimiser()), n))


@poses("unconstrained/accelerated_proximal_point")
def accelerated_proximal_point(q, A0, gammas, n):
    f, A = q.function("convex"), A0
    x = z = low(q, f, A / 2)
    for step in gammas[:n]:
        share = 2 / (1 + sqrt(1 + 4 / (A * step)))
        x = f.prox(y := x + share * (z - x), step)
        z, A = z + (x - y) / share, (1 - share) * A
    return gap(f, x)


@poses("inexact/relatively_inexact_proximal_point_algorithm")
def inexact_proximal_point(q, n, gamma, sigma):
    f = q.function("convex")

    def step(x):
        new = f.point()
        q.assume((new - x + gamma * f.grad(new)) ** 2 <= sigma**2 * (new - x) ** 2)
        return new

    return gap(f, iterate(step, near(q, f.minimiser()), n))


@poses("unconstrained/cyclic_coordinate_descent")
def cyclic_coordinates(q, L, n):
    f, blocks = q.function(), q.blocks(len(L))

    def smooth_by_blocks(i, j):
        height = i.value - j.value - j.gradient @ (i.point - j.point)
        return [height >= P(i.gradient - j.gradient) ** 2 / (2 * c) for P, c in zip(blocks, L, strict=True)]

    f.require(smooth_by_blocks)
    x = near(q, f.minimiser())
    for k in range(n):
        x = x - blocks[k % len(L)](f.grad(x)) / L[k % len(L)]
    return gap(f, x)
