"""Poses the methods that find a fixed point, or a zero of an operator."""

from functools import partial

from posed.common import contraction, curved, iterate, near, poses
from posed.sums import splitting


def _anchored(T, start, weights):
    x = start
    for weight in weights:
        x = T(x) + weight * (start - T(x))
    return x - T(x)


@poses("fixed/halpern_iteration", "low/halpern_iteration")
def halpern(q, n):
    T = q.operator("nonexpansive")
    return _anchored(T, near(q, T.zero()), [1 / (k + 2) for k in range(n)]) ** 2


@poses("fixed/optimal_contractive_halpern_iteration")
def contractive_halpern(q, n, gamma):
    T = q.operator("nonexpansive", L=1 / gamma)
    return _anchored(T, near(q, T.zero()), [1 / sum(gamma ** (2 * j) for j in range(k + 2)) for k in range(n)]) ** 2


@poses("fixed/inconsistent_halpern_iteration")
def halpern_without_a_fixed_point(q, n):
    T, nearest = q.operator("nonexpansive"), q.point()
    least = nearest - T(nearest)
    # The gradient of a map's sample is its displacement x - T(x).
    T.require(lambda seen: (seen.gradient - least) @ least >= 0)
    return (_anchored(T, near(q, nearest), [1 / (k + 2) for k in range(n)]) - least) ** 2


def _averaged(q, shares):
    T = q.operator("nonexpansive")
    x = near(q, T.zero())
    for share in shares:
        x = x + share * (T(x) - x)
    return (x - T(x)) ** 2 / 4


@poses("fixed/krasnoselskii_mann_constant_step_sizes")
def krasnoselskii_mann(q, n, gamma):
    return _averaged(q, [gamma] * n)


@poses("fixed/krasnoselskii_mann_increasing_step_sizes")
def krasnoselskii_mann_with_rising_steps(q, n):
    return _averaged(q, [(k + 1) / (k + 2) for k in range(n)])


@poses("monotone/proximal_point", "low/proximal_point")
def resolvents(q, alpha, n):
    A = q.operator("monotone")
    x = iterate(partial(A.resolvent, step=alpha), near(q, A.zero()), n - 1)
    return (x - A.resolvent(x, alpha)) ** 2


@poses("monotone/accelerated_proximal_point")
def accelerated_resolvents(q, alpha, n):
    A = q.operator("monotone")
    y = start = near(q, A.zero())
    # The method is Halpern's iteration on the reflected resolvent.
    for k in range(n - 1):
        y = (start + (k + 1) * (2 * A.resolvent(y, alpha) - y)) / (k + 2)
    return (y - A.resolvent(y, alpha)) ** 2


@poses("monotone/optimal_strongly_monotone_proximal_point")
def optimal_resolvents(q, n, mu):
    A, gamma = q.operator("strongly-monotone", mu=mu), 1 + 2 * mu
    y = start = near(q, A.zero())
    for k in range(n - 1):
        reflected = ((1 + gamma) * A.resolvent(y) - y) / gamma
        y = reflected + (start - reflected) / sum(gamma ** (2 * j) for j in range(k + 2))
    return (y - A.resolvent(y)) ** 2


@poses("monotone/douglas_rachford_splitting")
def lipschitz_douglas_rachford(q, L, mu, alpha, theta):
    return contraction(q, splitting(q.operator("strongly-monotone", mu=mu), q.operator("monotone", L=L), alpha, theta))


@poses("monotone/douglas_rachford_splitting_2")
def cocoercive_douglas_rachford(q, beta, mu, alpha, theta):
    A, B = q.operator("strongly-monotone", mu=mu), q.operator("cocoercive", L=1 / beta)
    return contraction(q, splitting(A, B, alpha, theta))


@poses("monotone/three_operator_splitting")
def three_operators(q, L, mu, beta, alpha, theta):
    A, B = q.operator("cocoercive", L=1 / beta), q.operator("monotone")
    return contraction(q, splitting(A, B, alpha, theta, curved(q, mu, L)))


def _constrained(q, L):
    F, C = q.operator("monotone", L=L), q.function("indicator")
    return F, C.project, C.project(near(q, (F + C).zero()))


@poses("monotone/optimistic_gradient")
def optimistic_gradient(q, n, gamma, L):
    F, project, x = _constrained(q, L)
    before = x
    for _ in range(n):
        x, before = project(x - gamma * (2 * F(x) - F(before))), x
    F(x)
    return (x - before) ** 2


@poses("monotone/past_extragradient")
def past_extragradient(q, n, gamma, L):
    F, project, x = _constrained(q, L)
    ahead = before = x
    for _ in range(n):
        ahead = project(x - gamma * F(ahead))
        x, before = project(x - gamma * F(ahead)), x
    return (x - before) ** 2
