"""Defines methods that find a zero of an operator, or a fixed point of a map."""

from fractions import Fraction
from typing import Any


def forward(F: Any, x: Any, *, tau: Any) -> Any:
    """The forward step, which on a game is simultaneous gradient descent ascent."""
    return x - tau * F(x)


def extragradient(F: Any, x: Any, *, tau: Any) -> Any:
    """Korpelevich's extragradient method."""
    return x - tau * F(x - tau * F(x))


def ogda(F: Any, x: Any, x_prev: Any, *, tau: Any) -> Any:
    """Optimistic gradient descent ascent."""
    return x - tau * (2 * F(x) - F(x_prev)), x


def forward_reflected_backward(F: Any, B: Any, x: Any, x_prev: Any, *, tau: Any) -> Any:
    """The splitting method of Malitsky and Tam, which reaches B by its resolvent."""
    return B.resolvent(x - tau * (2 * F(x) - F(x_prev)), tau), x


def fast_extragradient(F: Any, x: Any, x0: Any, *, k: int, tau: Any) -> Any:
    """The anchored extragradient method of Lee and Kim."""
    anchored = x + (x0 - x) / (k + 1)
    return anchored - tau * F(anchored - k * (Fraction(1) / (k + 1)) * tau * F(x)), x0


def halpern(T: Any, x: Any, x0: Any, *, k: int) -> Any:
    """Halpern's iteration, with the weight 1/(k + 2) on the start."""
    return (x0 + (k + 1) * T(x)) / (k + 2), x0


def krasnoselskii_mann(T: Any, x: Any, *, tau: Any) -> Any:
    """The averaged fixed-point iteration."""
    return x + tau * (T(x) - x)
