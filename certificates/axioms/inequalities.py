"""States the inequalities from which every class is built, each of them once.

They are plain arithmetic on samples, so they give forms for a rate and terms for an audit. Throughout, a sample i has
the point x_i, the gradient g_i and the value f_i, and d = x_i - x_j.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache, partial
from itertools import permutations
from typing import Any, NamedTuple

from ratecert.certificates.core.forms import ONE, ZERO, Form


class Sample(NamedTuple):
    label: str
    point: Any
    gradient: Any
    value: Any


@dataclass(slots=True)
class Applied:
    """This is a rule applied to some samples. Calling it gives the form, and many instances share their rule."""

    rule: Callable[..., Form]
    samples: tuple[Sample, ...]

    def __call__(self) -> Form:
        return self.rule(*self.samples)


class Inequality(NamedTuple):
    """An inequality says factor x left >= right, or <= if `at_most`. The factor is positive."""

    left: Any
    right: Any
    at_most: bool = False
    factor: Any = None

    def slack(self) -> Form:
        """Return the form that the inequality says is nonnegative, divided by the factor."""
        right = self.right if self.factor is None else self.right / self.factor
        slack: Form = right - self.left if self.at_most else self.left - right
        return slack


def _height(i: Sample, j: Sample) -> Any:
    return i.value - j.value - j.gradient.dot(i.point - j.point)


def above_parabola(i: Sample, j: Sample, lo: Any) -> Inequality:
    """State f_i - f_j - <g_j, d> >= (lo/2)|d|^2."""
    return Inequality(_height(i, j), lo / 2 * (i.point - j.point).squared() if lo else ZERO)


def below_parabola(i: Sample, j: Sample, hi: Any) -> Inequality:
    """State f_i - f_j - <g_j, d> <= (hi/2)|d|^2, which is the descent lemma."""
    return above_parabola(i, j, hi)._replace(at_most=True)


def interpolation(i: Sample, j: Sample, lo: Any, hi: Any) -> Inequality:
    """State 2 (hi - lo) (f_i - f_j - <g_j, d> - (lo/2)|d|^2) >= |g_i - g_j - lo d|^2, for curvature in [lo, hi].

    It is the cocoercivity of the convex function f - (lo/2)|x|^2 (Taylor, Hendrickx and Glineur, 2017).
    """
    height, change = _height(i, j), i.gradient - j.gradient
    if not lo:
        return Inequality(height, change.squared(), factor=2 * hi)
    d = i.point - j.point
    return Inequality(height - lo / 2 * d.squared(), (change - lo * d).squared(), factor=2 * (hi - lo))


def lipschitz(i: Sample, j: Sample, L: Any) -> Inequality:
    """State |g_i - g_j|^2 <= L^2 |d|^2."""
    return Inequality((i.gradient - j.gradient).squared(), L**2 * (i.point - j.point).squared(), at_most=True)


def monotone(i: Sample, j: Sample, mu: Any) -> Inequality:
    """State <g_i - g_j, d> >= mu |d|^2."""
    d = i.point - j.point
    return Inequality((i.gradient - j.gradient).dot(d), mu * d.squared() if mu else ZERO)


def bounded(gradient: Any, M: Any) -> Inequality:
    """State |g|^2 <= M^2."""
    return Inequality(gradient.squared(), M**2 * ONE, at_most=True)


def dominated(gradient: Any, gap: Any, mu: Any) -> Inequality:
    """State |g|^2 >= 2 mu (f - f*), which is the Polyak-Lojasiewicz condition."""
    return Inequality(gradient.squared(), 2 * mu * gap)


def descends(gradient: Any, gap: Any, L: Any) -> Inequality:
    """State |g|^2 <= 2 L (f - f*), since a step of 1/L cannot go below the least value."""
    return dominated(gradient, gap, L)._replace(at_most=True)


@lru_cache(maxsize=8192)  # A search and its check ask for the same ones, several times.
def curved(i: Sample, j: Sample, lo: Fraction, hi: Fraction) -> Form:
    """Return the slack of `interpolation`. If lo = hi, its right side is zero and its factor is left out."""
    return (interpolation(i, j, lo, hi) if lo < hi else above_parabola(i, j, lo)).slack()


def curvature(name: str, samples: list[Sample], lo: Fraction, hi: Fraction) -> Iterator[tuple[str, Applied]]:
    """Interpolate between all pairs. The fact `name(j,i)` implies the descent lemma from i to j."""
    rules: dict[str, Callable[..., Form]] = {name: partial(curved, lo=lo, hi=hi)}
    if lo == hi:
        rules[f"{name}-constant"] = lambda i, j: -interpolation(i, j, lo, hi).right
    for j, i in permutations(samples, 2):
        for each, rule in rules.items():
            yield f"{each}({j.label},{i.label})", Applied(rule, (i, j))


def descents(name: str, samples: list[Sample], lo: Fraction, hi: Fraction) -> Iterator[tuple[str, Applied]]:
    """Give what `name(j,i)` implies: f_j is `under` a parabola that touches at i, and f_i is `over` one at j."""
    for j, i in permutations(samples, 2):
        yield f"under-{name}({j.label},{i.label})", Applied(lambda j, i: below_parabola(j, i, hi).slack(), (j, i))
        yield f"over-{name}({j.label},{i.label})", Applied(lambda i, j: above_parabola(i, j, lo).slack(), (i, j))
