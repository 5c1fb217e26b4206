"""Screens the quadratics of a class in floating point, for those worth replaying exactly."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import product
from math import inf
from typing import Any, NamedTuple

import numpy as np

from ratecert.certificates.axioms.classes.parts import Part
from ratecert.certificates.axioms.classes.sums import Sum
from ratecert.certificates.axioms.classes.two_sided_pl import TwoSidedPL
from ratecert.certificates.axioms.quantities import Measure
from ratecert.certificates.format.rationals import DOWN, Weights, rounded
from ratecert.certificates.methods.recurrence import IMAGE
from ratecert.certificates.methods.tunings import root
from ratecert.certificates.settings.setting import Setting
from ratecert.certificates.settings.unroll import measured
from ratecert.certificates.witnesses.families import Quadratic
from ratecert.certificates.witnesses.linear import Erring
from ratecert.solvers.arrays.batches import Batch
from ratecert.solvers.arrays.floats import Floats
from ratecert.verify.hints import hints, saddle_quadratics
from ratecert.verify.sdp.recognition import recognised

# A curvature stands in for 0, or for infinity, at this factor from the class's own.
FAINT = Fraction(1, 10**9)
GRIDS = {1: 60, 2: 8, 3: 3, 4: 2}
ZOOMS, ZOOM_POINTS = 4, 21
# Doubles place a maximum to about this share, which takes so many zooms.
CLOSELY, CLOSE_ZOOMS = Fraction(1, 10**7), 8


class Curvature(NamedTuple):
    """A curvature is the complex number a + i spin. Without an `a`, it stands for the indicator of a point."""

    a: Fraction | None
    spin: Fraction = Fraction(0)


class Candidates(Erring):
    """Candidates are many members on the complex plane. `right` and `left` hold the terms' curvatures by side of 0."""

    def __init__(self, parts: Sequence[Part], right: Any, left: Any = None) -> None:
        super().__init__(parts)
        self._right, self._left = right, left
        self.sides: list[Any] = []

    def _curvature(self, term: int, point: Batch) -> Any:
        if self._left is None:
            return self._right[term]
        self.sides.append(point.array < 0)
        return np.where(self.sides[-1], self._left[term], self._right[term])

    def solution(self) -> dict[str, Batch]:
        return {f"{name}*": Batch(0 * self._right[0]) for name in ("x", IMAGE[:-1], *self.term_names)}

    def mapped(self, point: Batch, *, transposed: bool = False) -> Batch:
        return point * self.parts[-1].norm

    def gradient(self, term: int, point: Batch) -> Batch:
        return Batch(self._curvature(term, point) * point.array)

    def prox(self, term: int, point: Batch, step: Fraction) -> Batch:
        return Batch(point.array / (1 + float(step) * self._curvature(term, point)))

    def excess(self, term: int, point: Batch) -> Any:
        return self.dot(self.gradient(term, point), point) / 2

    def dot(self, left: Batch, right: Batch) -> Any:
        return (left.array * np.conj(right.array)).real


def _with_spins(part: Part, a: Fraction, spins: Iterable[Fraction]) -> Iterator[Curvature]:
    """Yield the curvatures at `a` that the part allows: with no spin, with the most, and with each of `spins`."""
    if part.admits(a):
        most = min(kind.spin(kind, a) for kind in part.kinds)
        edge = [rounded(root(Fraction(most)), 20, DOWN)] if most < inf else []
        yield from (Curvature(a, spin) for spin in dict.fromkeys([Fraction(0), *edge, *spins]) if spin**2 <= most)


def _grid(part: Part, unit: Fraction, count: int) -> list[Curvature]:
    """Return a grid on the boundary of what is allowed, where a polynomial is greatest. The ends lead, to win a tie."""
    top = Fraction(part.hi) if part.hi < inf else part.lo + unit / FAINT
    top = min(top, part.hi_block or top)
    lo = part.lo or (unit * FAINT if part.admits(unit * FAINT) else part.lo)
    spread = np.append(np.linspace(0, 1, count + 1)[1:-1], np.geomspace(1e-4, 1, count // 2 + 1)[:-1])
    offsets = [(top - lo) * Fraction(x) if part.hi < inf else unit * Fraction(x / (1 - x)) for x in spread]
    spins = [sign * rounded(offset, 3) for offset in offsets for sign in (1, -1)] if part.operator else []
    real = dict.fromkeys([part.lo, lo, top, *(rounded(lo + offset, 3) for offset in offsets)])
    pinned = [Curvature(None)] if part.admits(inf) and not part.admits(top) else []
    return [*(c for a in real for c in _with_spins(part, a, spins if a == part.lo else ())), *pinned]


def _entries(members: Sequence[Sequence[Curvature]], unit: Fraction) -> Any:
    huge = float(unit) * 1e30
    return np.array([[complex(huge if a is None else a, spin) for a, spin in member] for member in members]).T


def _coefficients(parts: Sequence[Part], member: Sequence[Curvature]) -> Weights:
    found: dict[str, Fraction] = {}
    for part, (a, spin) in zip(parts, member, strict=True):
        found |= {f"{part.name} pinned": Fraction(1)} if a is None else {part.name: a}
        found |= {f"{part.name} spin": spin} if spin else {}
    return found | ({"K": parts[-1].norm} if parts[-1].norm else {})


def _with_exact_turn(parts: Sequence[Part], member: Weights) -> Weights:
    """Put the root itself for a spin that is a rounded root at the edge of the class."""
    spins = [(part, spin) for part in parts if (spin := member.get(f"{part.name} spin"))]
    if len({abs(spin) for _, spin in spins}) != 1:
        return member
    most = min(kind.spin(kind, member[part.name]) for part, _ in spins for kind in part.kinds)
    if not 0 < 1 - spins[0][1] ** 2 / most < FAINT:
        return member
    return {**member, "turn": Fraction(most), **{f"{part.name} spin": x / abs(x) for part, x in spins}}


def _best(setting: Setting, score: Callable[[Candidates], Floats], zooms: int) -> tuple[list[Weights], float]:
    """Return the best members, with the errors that suit them best, and the best score."""
    members = setting.function_class
    assert isinstance(members, Sum)
    unit = hints(setting).curvatures["x"]
    if not setting.is_linear or not all(
        _grid(part, unit, GRIDS[len(members.parts)]) for part in members.parts if part.is_own
    ):
        return [], 0.0
    errors = product(*(dict.fromkeys([-part.eps, part.eps]) for part in members.parts))
    return max((_best_with(setting, score, zooms, each) for each in errors), key=lambda found: found[1])


def _best_with(
    setting: Setting, score: Callable[[Candidates], Floats], zooms: int, errors: Sequence[Fraction]
) -> tuple[list[Weights], float]:
    """Return the best member on a grid that closes in, then the ends of the first term's range; and the best score."""
    members, unit = setting.function_class, hints(setting).curvatures["x"]
    assert isinstance(members, Sum)
    parts, count = members.parts, GRIDS[len(members.parts)]

    def top(candidates: list[tuple[Curvature, ...]]) -> tuple[tuple[Curvature, ...], float]:
        entries = _entries(candidates, unit)
        total = entries.sum(axis=0)
        many = Candidates(parts, entries)
        many.errors = errors
        with np.errstate(all="ignore"):
            scores = np.nan_to_num(score(many), nan=-1)
        scores[total.real <= 0 if members.of_functions else total == 0] = -1
        return candidates[int(scores.argmax())], float(scores.max())

    best, value = top(list(product(*(_grid(part, unit, count) for part in parts))))
    for zoom in range(zooms if value >= 0 else 0):
        factors = [Fraction(1 + shift) for shift in np.linspace(-0.5, 0.5, ZOOM_POINTS) / 8**zoom]
        for index, (part, (a, spin)) in enumerate(zip(parts, best, strict=True)):
            if a is None:
                continue
            reals, spins = ([rounded(x * factor, 4 + zoom) for factor in factors] for x in (a, spin))
            near = [*_with_spins(part, a, spins), *(c for x in reals for c in _with_spins(part, x, ()))]
            changed = [(*best[:index], curvature, *best[index + 1 :]) for curvature in near]
            best, value = top([best, *changed])
    ends = [
        (end, *best[1:])
        for a in (parts[0].lo, Fraction(min(parts[0].hi, unit / FAINT)))
        for end in _with_spins(parts[0], a, ())
    ]
    rounded_members = (_coefficients(parts, member) for member in dict.fromkeys([best, *ends]))
    erring = {f"{part.name} error": error for part, error in zip(parts, errors, strict=True) if error}
    return [{**_with_exact_turn(parts, member), **erring} for member in rounded_members], value


def _radii(setting: Setting) -> Callable[[Candidates], Floats]:
    def radii(candidates: Candidates) -> Floats:
        step, one = setting.recurrence, candidates.solution()["x*"].array + 1
        starts = [
            {name: Batch(one * (1 if name == moved else 0)) for name in step.successor} for moved in step.successor
        ]
        matrices = np.array([[new.array for new in candidates.advance(step, start).values()] for start in starts])
        squares: Floats = np.abs(np.linalg.eigvals(np.nan_to_num(matrices.T))).max(axis=1) ** 2
        return squares

    return radii


def slowest_rate(setting: Setting) -> float:
    """Return the slowest rate on the quadratics of a sum of terms, by floating point."""
    if setting.function_class.is_finite_sum:
        from ratecert.verify.witnesses import groups

        return groups.slowest_rate(setting)
    return _best(setting, _radii(setting), 0)[1]


def slow_members(setting: Setting) -> list[Weights]:
    members = setting.function_class
    if members.is_finite_sum:
        from ratecert.verify.witnesses import groups

        return groups.slow_members(setting)
    if isinstance(members, TwoSidedPL):
        return list(saddle_quadratics(members.blocks))
    return _best(setting, _radii(setting), ZOOMS)[0]


def _measures(setting: Setting, measure: Measure) -> Callable[[Candidates], Floats]:
    def ratios(candidates: Candidates) -> Floats:
        run = measured(candidates, setting, measure, {"x": Batch(candidates.solution()["x*"].array + 1)})
        metrics = np.array(list(run.metrics.values()))
        found: Floats = (metrics.min(axis=0) if measure.over == "best" else metrics.mean(axis=0)) / run.initial
        return found

    return ratios


def worst_measure(setting: Setting, measure: Measure) -> float:
    """Return the worst value of the measure on the quadratics of a sum of terms, by floating point."""
    return _best(setting, _measures(setting, measure), 0)[1]


def worst_over_horizon(setting: Setting, measure: Measure, *, exactly: bool = False) -> list[Quadratic]:
    """Return the worst quadratics. With `exactly`, look closely enough to guess the fraction that a curvature is."""
    members = setting.function_class
    if isinstance(members, TwoSidedPL):
        starts = [{"x": [Fraction(x)], "y": [Fraction(y)]} for x, y in ((1, 0), (0, 1), (1, 1), (1, -1))]
        return [Quadratic(member, start) for member in saddle_quadratics(members.blocks) for start in starts]
    found = _best(setting, _measures(setting, measure), CLOSE_ZOOMS if exactly else ZOOMS)[0]
    if not found:
        return []
    unit = hints(setting).curvatures["x"]

    def as_fraction(x: Fraction) -> Fraction:
        return unit * (x and (recognised(x / unit, CLOSELY * abs(x) / unit) or x / unit))

    def started(member: Weights) -> Quadratic:
        turns = any(name.endswith("spin") for name in member)
        return Quadratic(member, {"x": [Fraction(1), Fraction(0)] if turns else [Fraction(1)]})

    # In doubles, an end of the range can lose a tie that it wins exactly.
    near = {
        name: x if "turn" in found[0] or name.endswith(("K", "error")) else as_fraction(x)
        for name, x in found[0].items()
    }
    guessed = [near, *found[1:]] if exactly else found[:1]
    return list(map(started, guessed))
