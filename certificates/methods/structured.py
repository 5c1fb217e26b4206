"""Defines methods for problems with more structure than a sum: a set, a linear map, a kernel, or coordinates."""

from fractions import Fraction
from typing import Any


def frank_wolfe(f: Any, C: Any, x: Any, *, k: int) -> Any:
    """The conditional gradient method, with the step 2/(k + 2)."""
    return x + (C.lmo(f.grad(x)) - x) * Fraction(2) / (k + 2)


def chambolle_pock(f: Any, g: Any, K: Any, x: Any, y: Any, *, tau: Any, sigma: Any) -> Any:
    """The primal-dual method of Chambolle and Pock for f(x) + g(K x), with the dual step sigma."""
    x_next = f.prox(x - tau * K.T(y), tau)
    v = y + sigma * K(2 * x_next - x)
    # By Moreau's identity, this is the prox of the conjugate of g.
    return x_next, v - sigma * g.prox(v / sigma, 1 / sigma)


def admm(f: Any, g: Any, x: Any, u: Any, *, tau: Any) -> Any:
    """The alternating direction method of multipliers for f(z) + g(x) with z = x, and the penalty 1/tau."""
    z = f.prox(x - u, tau)
    x = g.prox(z + u, tau)
    return x, u + z - x


def mirror_descent(f: Any, x: Any, *, tau: Any) -> Any:
    """Mirror descent, which is also called the Bregman gradient method, or NoLips."""
    return f.mirror(x, tau * f.grad(x))


def coordinate_descent(f: Any, x: Any, *, tau: Any) -> Any:
    """A gradient step in one block of coordinates, which is drawn uniformly."""
    return x - tau * f.partial(x)


def steepest_descent(f: Any, x: Any) -> Any:
    """Gradient descent with an exact line search."""
    return f.line_search(x, f.grad(x))
