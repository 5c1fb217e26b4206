"""Defines methods that minimise one function by its gradients."""

from fractions import Fraction
from typing import Any

from ratecert.certificates.methods.tunings import quotient, silver_ratio, theta


def gd(f: Any, x: Any, *, tau: Any) -> Any:
    """Gradient descent."""
    return x - tau * f.grad(x)


def sgd(f: Any, x: Any, *, tau: Any) -> Any:
    """Stochastic gradient descent: the step of gd, on gradients of variance sigma2."""
    return x - tau * f.grad(x)


def heavy_ball(f: Any, x: Any, x_prev: Any, *, tau: Any, beta: Any) -> Any:
    """Polyak's momentum."""
    return x + beta * (x - x_prev) - tau * f.grad(x), x


def nesterov(f: Any, x: Any, x_prev: Any, *, tau: Any, beta: Any) -> Any:
    """Nesterov's method with a constant momentum."""
    y = x + beta * (x - x_prev)
    return y - tau * f.grad(y), x


def triple_momentum(f: Any, x: Any, x_prev: Any, *, tau: Any, beta: Any, gamma: Any) -> Any:
    """The triple momentum method of Van Scoy, Freeman and Lynch."""
    return x + beta * (x - x_prev) - tau * f.grad(x + gamma * (x - x_prev)), x


def accelerated_gradient(f: Any, x: Any, y: Any, *, k: int, tau: Any) -> Any:
    """Nesterov's method with the momentum k/(k + 3)."""
    x_next = y - tau * f.grad(y)
    return x_next, x_next + k * (Fraction(1) / (k + 3)) * (x_next - x)


def ogm(f: Any, x: Any, y: Any, *, k: int, N: int, tau: Any) -> Any:
    """The optimized gradient method of Kim and Fessler."""
    now, then = theta(k), theta(k + 1, 8 if k == N - 1 else 4)
    y_next = x - tau * f.grad(x)
    return y_next + quotient(now - 1, then) * (y_next - y) + quotient(now, then) * (y_next - x), y_next


def silver(f: Any, x: Any, *, k: int, tau: Any) -> Any:
    """Gradient descent with the silver steps of Altschuler and Parrilo."""
    twos = ((k + 1) & -(k + 1)).bit_length() - 1
    return x - tau * (1 + silver_ratio(twos - 1)) * f.grad(x)


def subgradient(f: Any, x: Any, *, tau: Any) -> Any:
    """The subgradient method with a constant step."""
    return x - tau * f.subgradient(x)
