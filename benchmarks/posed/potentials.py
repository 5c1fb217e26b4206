"""Poses single steps of a potential: discrete, continuous, and in expectation."""

from math import sqrt

from posed.common import curved, gap, near, poses


def _rise(q, L, gamma, potential):
    f, x = q.function("convex", L=L), q.point()
    return potential(f, x - gamma * f.grad(x), 1) - potential(f, x, 0)


@poses("potential/gradient_descent_lyapunov_1")
def first_potential(q, L, gamma, n):
    return _rise(q, L, gamma, lambda f, x, k: (n + k) * gap(f, x) + L / 2 * (x - f.minimiser()) ** 2)


@poses("potential/gradient_descent_lyapunov_2")
def second_potential(q, L, gamma, n):
    def potential(f, x, k):
        k += n
        return (2 * k + 1) * L * gap(f, x) + k * (k + 2) * f.grad(x) ** 2 + L**2 * (x - f.minimiser()) ** 2

    return _rise(q, L, gamma, potential)


@poses("continuous/gradient_flow_convex")
def flow(q, t):
    f, x = q.function("convex"), q.point()
    return gap(f, x) - f.grad(x) @ (t * f.grad(x) + x - f.minimiser())


@poses("continuous/gradient_flow_strongly_convex")
def strongly_convex_flow(q, mu):
    f, x = q.function("strongly-convex", mu=mu), q.point()
    q.assume(gap(f, x) == 1)
    return -(f.grad(x) ** 2)


@poses("continuous/accelerated_gradient_flow_convex")
def accelerated_flow(q, t):
    """The potential is t^2 gap + 2 |z|^2, for z = x - x* + t v/2, which moves by -t grad/2."""
    f, x, v = q.function("convex"), q.point(), q.point()
    return 2 * t * gap(f, x) + t**2 * f.grad(x) @ v - 2 * t * f.grad(x) @ (x - f.minimiser() + t / 2 * v)


@poses("continuous/accelerated_gradient_flow_strongly_convex")
def damped_flow(q, mu):
    f, x, v = q.function("strongly-convex", mu=mu), q.point(), q.point()
    z = sqrt(mu) * (x - f.minimiser()) + v
    q.assume(gap(f, x) + z**2 / 2 == 1)
    return f.grad(x) @ v - z @ (sqrt(mu) * v + f.grad(x))


def mean(things):
    listed = list(things)
    return sum(listed) / len(listed)


@poses("stochastic/sgd", "stochastic/sgd_overparametrized")
def sgd(q, L, mu, gamma, n, v=0, R=1):
    parts = [curved(q, mu, L) for _ in range(n)]
    solution = mean(parts).minimiser()
    q.assume(mean(f.grad(solution) ** 2 for f in parts) <= v**2)
    x = near(q, solution, R)
    return mean((x - gamma * f.grad(x) - solution) ** 2 for f in parts)


@poses("stochastic/saga")
def saga(q, L, mu, n, gamma, c):
    parts, g, x, kept = (
        [curved(q, mu, L) for _ in range(n)],
        q.function("convex"),
        q.point(),
        [q.point() for _ in range(n)],
    )
    solution = (mean(parts) + g).minimiser()

    def potential(x, kept):
        return c * (x - solution) ** 2 + mean(f.bregman(y, solution) for f, y in zip(parts, kept, strict=True))

    q.assume(potential(x, kept) <= 1)
    table = [f.grad(y) for f, y in zip(parts, kept, strict=True)]
    moved = (g.prox(x - gamma * (f.grad(x) - row + mean(table)), gamma) for f, row in zip(parts, table, strict=True))
    return mean(potential(new, [*kept[:i], x, *kept[i + 1 :]]) for i, new in enumerate(moved))


@poses("stochastic/point_saga")
def point_saga(q, L, mu, n, gamma):
    parts, x, table = [curved(q, mu, L) for _ in range(n)], q.point(), [q.point() for _ in range(n)]
    solution = mean(parts).minimiser()

    def potential(x, table):
        errors = ((row - f.grad(solution)) ** 2 for f, row in zip(parts, table, strict=True))
        return (x - solution) ** 2 + mean(errors) / (mu * L)

    q.assume(potential(x, table) <= 1)
    moved = (f.prox(x + gamma * (row - mean(table)), gamma) for f, row in zip(parts, table, strict=True))
    return mean(potential(new, [*table[:i], parts[i].grad(new), *table[i + 1 :]]) for i, new in enumerate(moved))


@poses("stochastic/randomized_coordinate_descent_smooth_convex")
def random_coordinates(q, L, gamma, d, t):
    f, x = q.function("convex", L=L), q.point()

    def potential(k, x):
        return (1 + k * gamma * L / d) * gap(f, x) + L / 2 * (x - f.minimiser()) ** 2

    q.assume(potential(t - 1, x) <= 1)
    return mean(potential(t, x - gamma * P(f.grad(x))) for P in q.blocks(d))


@poses("stochastic/randomized_coordinate_descent_smooth_strongly_convex")
def strongly_convex_random_coordinates(q, L, mu, gamma, d):
    f = curved(q, mu, L)
    x = near(q, f.minimiser())
    return mean((x - gamma * P(f.grad(x)) - f.minimiser()) ** 2 for P in q.blocks(d))
