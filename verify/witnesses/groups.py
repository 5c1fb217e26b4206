"""Screens finite sums of two groups of quadratics in floating point, for those worth replaying exactly."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import product
from math import inf
from typing import Any

import numpy as np

from ratecert.certificates.core.errors import Rejected
from ratecert.certificates.format.rationals import DOWN, Weights, rounded
from ratecert.certificates.methods.tunings import root
from ratecert.certificates.settings.setting import Setting
from ratecert.certificates.witnesses.groups import APART, TwoGroups
from ratecert.certificates.witnesses.moments import transition
from ratecert.verify.hints import saddle_quadratics

KEPT, DIGITS = 2, 4
# A curvature stands in for 0 at this share of L, and doubles cannot tell a gap below this one.
FAINT, BLUR = Fraction(1, 10**9), 1e-9


def _apart(n: Fraction, count: int, mean: Fraction, lo: Fraction, hi: Fraction, rms: Fraction) -> Fraction:
    """Return how far above the mean so many components can lie."""
    others = (n - count) / count
    return min(hi - mean, (mean - lo) * others, rounded(root((rms**2 - mean**2) * others), DIGITS, DOWN))


def _functions(members: Any) -> Iterator[Weights]:
    (first, *others), (n, lo, hi, rms) = members.parts, members.components
    least = first.lo if first.lo + sum(part.lo for part in others) > 0 else FAINT * first.hi
    ends = ([{part.name: a} for a in dict.fromkeys([part.lo, part.hi]) if a < inf] for part in others)
    between = (rounded(least + share * (first.hi - least), DIGITS, DOWN) for share in (1 / n, Fraction(1, 2)))
    for mean, *rest in product(dict.fromkeys([least, first.hi, *(max(a, least) for a in between)]), *ends):
        member = {"f": mean, **{name: a for each in rest for name, a in each.items()}}
        yield member
        for count in dict.fromkeys([1, int(n * (mean - lo) / (hi - lo))] if lo < hi else []):
            if 0 < count < n and (apart := _apart(n, count, mean, lo, hi, rms)):
                yield member | {"count": Fraction(count), f"{APART}f": apart}


def _saddles(members: Any) -> Iterator[Weights]:
    n, count = members.n, int(members.n // 2)
    for member in saddle_quadratics(members.blocks):
        yield member
        if count and member["q"] == members.blocks.mu_y:
            bounds = {"p": "L_xx", "c": "L_xy", "q": "L_yy"}
            each, rms = ({k: getattr(c, name) for k, name in bounds.items()} for c in (members.each, members.rms))
            apart = {APART + k: _apart(n, count, member[k], -each[k], each[k], rms[k]) for k in bounds}
            yield {**member, "count": Fraction(count), **{key: x for key, x in apart.items() if x}}


def _gaps(setting: Setting) -> list[tuple[float, Weights]]:
    """List each candidate with the gap of its second moments, the slowest first."""
    members, found = setting.function_class, []
    for member in (_functions if members.spaces == "x" else _saddles)(members):
        with suppress(Rejected, OverflowError, np.linalg.LinAlgError):
            rows = transition(setting, TwoGroups(members, member), members.metric_name)[1]
            changes = np.linalg.eigvals([[float(row.get(b, 0) - (a == b)) for b in rows] for a, row in rows.items()])
            with np.errstate(all="ignore"):
                gaps = -(2 * changes.real + abs(changes) ** 2) / (1 + abs(1 + changes))
            found.append((float(np.nan_to_num(gaps, nan=-inf).min()), member))
    return sorted(found, key=lambda pair: pair[0])


def slowest_rate(setting: Setting) -> float:
    return 1 - next((gap for gap, _ in _gaps(setting)), 1)


def slow_members(setting: Setting) -> list[Weights]:
    """Return the slowest few, and those with equal components if doubles cannot tell them apart."""
    listed = enumerate(_gaps(setting))
    return [member for place, (gap, member) in listed if place < KEPT or (abs(gap) < BLUR and "count" not in member)]
