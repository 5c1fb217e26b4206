"""Holds one stated constant or derivative to what a field does at some points."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise

import numpy as np

from ratecert.certificates.format.rationals import exact_text
from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.arrays.krylov import Field, Surroundings, lengths, scales

# A constant counts as broken beyond this factor.
CLEARLY = 1.001
# Differences are taken over these shares of a point's size, those that serve most often first.
SHARES = 4.0 ** -np.array([7, 4, 9, 5, 8, 6, 3, 2, 10, 11])


@dataclass(frozen=True)
class Suspect:
    """A suspect is a constant or an oracle, `name`, that is off by that `factor`, as these `points` show."""

    name: str
    factor: float
    text: str
    points: tuple[Floats, ...]

    @property
    def is_broken(self) -> bool:
        return self.factor > CLEARLY


def likeliest(suspects: Iterable[Suspect]) -> Suspect | None:
    return max((suspect for suspect in suspects if suspect.is_broken), key=lambda each: each.factor, default=None)


def cleared(name: str) -> Suspect:
    return Suspect(name, 0.0, "", ())


def shown(point: Floats) -> str:
    point = np.where(np.abs(point) <= 1e-7 * np.abs(point).max(), 0.0, point)
    return f"({', '.join(f'{entry:.6g}' for entry in point[:4])}{', ...' if len(point) > 4 else ''})"


def worst(
    name: str,
    stated: Fraction,
    found: Floats,
    words: str,
    *points: Floats,
    least: bool = False,
    error: Floats | float = 0.0,
) -> Suspect:
    """Find the worst column of `found`, a quantity that the stated constant bounds, from below if `least`."""
    if not least:
        factors = (found - error) / max(float(stated), 1e-300)
    else:
        factors = float(stated) / np.maximum(found + error, 1e-300) if stated else 1 - (found + error) / np.abs(found)
    # On a quadratic many points tie, and rounding must not choose among them.
    factors = np.nan_to_num(factors)
    at = int((factors >= factors.max() - 1e-6 * abs(factors.max())).argmax())
    pair = tuple(point[:, at % point.shape[1]] for point in points)
    place = f"between {' and '.join(map(shown, pair))}" if len(pair) > 1 else f"at {shown(pair[0])}"
    claim = name if least and not stated else f"{name} = {exact_text(stated)}"
    return Suspect(name, float(factors[at]), f"{claim}: {place}, {words} is {found[at]:.6g}", pair)


def steepest(name: str, stated: Fraction, near: Surroundings, what: str) -> Suspect:
    """Test a Lipschitz constant."""
    found = near.steepest
    return worst(name, stated, found.slopes, f"the slope of {what}", near.points, found.others, error=found.error)


def flattest(name: str, stated: Fraction, near: Surroundings) -> Suspect:
    """Test a least curvature, which may be 0."""
    found = near.flattest
    points = near.points, found.others
    return worst(name, stated, found.curvatures, "the curvature", *points, least=True, error=found.error)


def derivative(
    name: str, of: str, function: Field, stated: Callable[[Floats], Floats], points: Floats, epsilon: float
) -> Suspect:
    """Test `stated(directions)`, the function's derivatives at the points, against central differences.

    It is wrong only where no length of step agrees with it, while two neighbouring lengths agree with each other.
    """
    directions = np.random.default_rng(1).standard_normal(points.shape)
    directions, sizes = directions / lengths(directions), scales(points)
    claimed, tolerance = np.atleast_2d(stated(directions)), max(1e-4, 10 * epsilon**0.5)
    is_open, differences = np.isfinite(claimed).all(axis=0), {}
    for share in SHARES:
        ahead, behind = (np.atleast_2d(function(points + way * share * sizes * directions)) for way in (1, -1))
        found = (ahead - behind) / (2 * share * sizes)
        differences[share] = found, epsilon * ((lengths(ahead) + lengths(behind)) / sizes + lengths(found)) / share
        size = np.maximum(lengths(claimed), np.nanmedian(np.append(lengths(claimed), 0)))
        if not (is_open := is_open & ~(lengths(found - claimed) <= tolerance * size)).any():
            return cleared(name)
    for (found, rounding), (longer, _) in pairwise(differences[share] for share in sorted(SHARES)):
        miss = lengths(found - claimed)
        for at in np.flatnonzero(is_open & (miss > 20 * (lengths(found - longer) + rounding)))[:1]:
            given, true = (f"{x[0, at]:.6g}" if len(x) == 1 else shown(x[:, at]) for x in (claimed, found))
            text = f"{name}: at {shown(points[:, at])}, it gives {given} along a direction where {of} gives {true}"
            return Suspect(name, np.inf, text, (points[:, at], directions[:, at]))
    return cleared(name)
