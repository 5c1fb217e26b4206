"""Defines methods that reach one term or more by its prox, argmin over p of g(p) + |p - x|^2/(2 tau)."""

from typing import Any

from ratecert.certificates.methods.tunings import quotient, theta


def proximal_point(f: Any, x: Any, *, tau: Any) -> Any:
    """The proximal point method."""
    return f.prox(x, tau)


def prox_gradient(f: Any, g: Any, x: Any, *, tau: Any) -> Any:
    """A gradient step on f, and then the prox of g."""
    return g.prox(x - tau * f.grad(x), tau)


def projected_gradient(f: Any, C: Any, x: Any, *, tau: Any) -> Any:
    """A gradient step on f, and then the projection on a convex set."""
    return C.project(x - tau * f.grad(x))


def fista(f: Any, g: Any, x: Any, y: Any, *, k: int, tau: Any) -> Any:
    """The accelerated proximal gradient method of Beck and Teboulle."""
    x_next = g.prox(y - tau * f.grad(y), tau)
    return x_next, x_next + quotient(theta(k) - 1, theta(k + 1)) * (x_next - x)


def douglas_rachford(f: Any, g: Any, x: Any, z: Any, *, tau: Any) -> Any:
    """Douglas-Rachford splitting, without relaxation."""
    y = f.prox(z, tau)
    x = g.prox(2 * y - z, tau)
    return x, z + x - y


def davis_yin(f: Any, g: Any, h: Any, x: Any, z: Any, *, tau: Any) -> Any:
    """Davis-Yin splitting: the gradient of f, and the proxes of g and h."""
    x = g.prox(z, tau)
    y = h.prox(2 * x - z - tau * f.grad(x), tau)
    return x, z + y - x
