"""Bounds from the literature, with L = 1 unless it is given. Ours may not exceed one by more than the tolerance.

No witness may exceed one either, or it would be wrong. A root is taken to 30 digits, and a method's irrational
coefficients to 12, which `ROUNDING` allows for.
"""

from fractions import Fraction as F

import pytest

import ratecert
from ratecert.certificates.methods.tunings import root

TOLERANCE, ROUNDING = F(1, 10**4), F(1, 10**9)


def theta(n):
    value = F(1)
    for k in range(1, n + 1):
        value = (1 + root(1 + (8 if k == n else 4) * value**2)) / 2
    return value


def under_pl(mu, tau):
    """Abbaszadehpeivasti, de Klerk and Zamani, Theorem 3."""
    if tau < 1:
        return ((mu * (1 - tau) + root(4 - 2 * (1 + mu) * mu * tau * (2 - tau))) / (2 + mu)) ** 2
    if tau**2 <= 3:
        return 1 - mu * tau * (4 - tau**2) / (2 + mu * tau)
    return (tau - 1) ** 2 / ((tau - 1) ** 2 + mu * tau * (2 - tau))


def triple_momentum_output(f, x, xi, xi_prev, *, rho):
    beta, gamma, delta = rho**2 / (2 - rho), rho**2 / ((1 + rho) * (2 - rho)), rho**2 / (1 - rho**2)
    new = xi + beta * (xi - xi_prev) - (1 + rho) * f.grad(xi + gamma * (xi - xi_prev))
    return new + delta * (new - xi), new, xi


def past_extragradient(F, x, trial, *, tau):
    trial = x - tau * F(trial)
    return x - tau * F(trial), trial


def row(source, method, published, *, tight, **question):
    return pytest.param(method, question, published, tight, id=source)


HORIZONS = [
    *(
        row(f"Drori-Teboulle, {n}", "gd", 1 / (4 * n * tau + 2), tight=True, class_="convex", L=1, tau=tau, horizon=n)
        for n, tau in [(3, F(1)), (12, F(1, 2))]
    ),
    *(
        row(f"PL, {tau}", "gd", under_pl(F(1, 5), tau), tight=False, mu="1/5", L=1, tau=tau, horizon=1)
        for tau in (F(1, 2), F(1), F(3, 2), F(19, 10))
    ),
    # Published against f_0 - f_n, which is at most the initial gap.
    row("nonconvex", "gd", F(4, 15), tight=False, class_="smooth", L=1, tau=1, horizon=5, over="best"),
    row(
        "Altschuler-Parrilo",
        "silver",
        1 / (1 + root(4 * (1 + root(F(2))) ** 6 - 3)),
        tight=False,
        L=1,
        tau=1,
        horizon=7,
    ),
    row("Taylor-Hendrickx-Glineur 2017", "proximal-point", F(1, 72), tight=True, tau=3, horizon=6),
    row(
        "Ghadimi et al.",
        "heavy-ball",
        F(9, 10) ** 4,
        tight=False,
        mu="1/6",
        L=1,
        tau="3/5",
        beta="3/5",
        horizon=4,
        initial="gap",
    ),
    # Published against the initial gap plus mu R^2/2, which is at most twice that gap.
    row(
        "d'Aspremont-Scieur-Taylor",
        "nesterov",
        2 * F(4, 5) ** 8,
        tight=False,
        mu="1/25",
        L=1,
        tau=1,
        beta="2/3",
        horizon=8,
        initial="gap",
    ),
    row("simplified momentum", "accelerated-gradient", F(2, 72), tight=True, L=1, tau=1, horizon=6),
    row(
        "Van Scoy-Freeman-Lynch",
        triple_momentum_output,
        F(2, 3) ** 8 * 9 / 2,
        tight=True,
        mu="1/9",
        L=1,
        rho="2/3",
        horizon=4,
    ),
    row("Kim-Fessler", "ogm", 1 / (2 * theta(5) ** 2), tight=True, L=1, tau=1, horizon=5),
    # What their potential gives at the step 1/(3 L).
    row("Gorbunov-Taylor-Gidel", past_extragradient, F(123, 40), tight=False, L=1, tau="1/3", horizon=8),
    row("Lee-Kim", "fast-extragradient", F(4, 36), tight=False, L=1, tau=1, horizon=6),
    row("Lieder", "halpern", F(4, 64), tight=True, horizon=7),
]
RATES = [
    *(
        row(f"{method}, {tau}", method, rate, tight=True, class_="strongly-convex", mu=0.1, L=1, tau=tau)
        for method in ("gd", "prox-gradient")
        for tau, rate in [(1, F(81, 100)), (1.9, F(81, 100)), (1.95, F(361, 400))]
    ),
    *(
        row(f"Giselsson-Boyd, {tau}", "douglas-rachford", rate, tight=True, mu=0.1, L=1, tau=tau)
        for tau, rate in [(1, F(100, 121)), (9, F(81, 100))]
    ),
    row("Nesterov", "nesterov", F(4, 5), tight=False, mu="1/25", L=1, tau=1, beta="2/3"),
    row("Guille-Escuret et al.", "gd", F(99, 100), tight=True, class_="rsi-eb", mu=0.1, L=1, tau=0.1),
    row(
        "Malitsky-Tam",
        "forward-reflected-backward",
        F(8, 9),
        tight=False,
        class_="monotone+strongly-monotone",
        mu=1,
        L=1,
        tau="1/4",
    ),
]


@pytest.mark.parametrize(("method", "question", "published", "tight"), HORIZONS)
def test_a_published_bound_after_n_steps(method, question, published, tight):
    result = ratecert.certify(method, **question)
    assert 0 < result.limit <= result.bound <= published * (1 + TOLERANCE)
    assert result.limit <= published * (1 + ROUNDING)
    if tight:
        assert result.bound >= published * (1 - ROUNDING)
        assert result.limit >= published * (1 - TOLERANCE)


@pytest.mark.parametrize(("method", "question", "published", "tight"), RATES)
def test_a_published_rate(method, question, published, tight):
    result = ratecert.certify(method, **question)
    assert result.limit <= published
    assert (1 - published) * F(999, 1000) <= result.gap <= 1 - (published if tight else result.limit)
