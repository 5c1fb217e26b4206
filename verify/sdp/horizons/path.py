"""Follows the central path on the inequalities that matter, taking in others as the worst case breaks them."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import NamedTuple

import numpy as np

from ratecert.solvers.arrays.floats import Floats, Indices
from ratecert.solvers.arrays.progress import Progress
from ratecert.verify.sdp.horizons.columns import Columns
from ratecert.verify.sdp.horizons.newton import Iterate, Newton

STEPS, STALL = 1200, 12
# The search resumes from where the duality gap was this many times the worst case.
EARLY = 100
# The weight of an equation, and if need be that of an inequality, is drawn to within this share of its first size.
LEASH = 0.1
# The equations of noise leave the worst case room, and their weights grow with the horizon.
LONG_LEASH = 1e4
# A worst case this many times its natural size, and its start's, is taken to be unbounded.
UNBOUNDED = 1e14
# The path ends at this relative duality gap, if so many more steps reach it.
END, FURTHER_STEPS = 1e-8, 10
# Further from the path than this, steps grow short and what vanishes is blurred.
CENTRAL = 0.05
# Near the end, rounding errors would move the weights freely along a degenerate optimum.
DAMPING = 1e-11
# The middle of the path has this relative gap, and the early end has this many times the gap of the late one.
MIDDLE, APART = 0.03, 300
# An inequality stays broken if it keeps this share of its breach while the duality gap falls by this factor.
LASTING, FALL = 0.4, 20
# That is judged from this relative gap on, and only of a breach above this share of the inequality's terms.
LATE, ROUGH, SLIGHT = 2e-3, 0.03, 1e-3
# An inequality is idle if its slack is this many times its weight, each as a share.
IDLE = 10


@dataclass
class Findings:
    """Findings hold the iterates that make a proof, with their costs, and the best feasible one, with its value."""

    proofs: list[tuple[float, Iterate]] = field(default_factory=list)
    worst: tuple[float, Iterate] | None = None
    unbounded: bool = False
    # The limit on the columns kept out some that are broken.
    is_cut_short: bool = False
    # The path was lost while the best proof was still far from the worst case.
    is_stalled: bool = False
    # These are the iterates since columns were last added.
    history: list[Iterate] = field(default_factory=list)

    @property
    def cost(self) -> float:
        return min((cost for cost, _ in self.proofs), default=np.inf)


@dataclass(frozen=True)
class Scales:
    """Scales are the sizes expected of the values and of the measure, and how far beyond them a search starts."""

    value: float | Floats
    measure: float
    margin: float
    # A cost and a gap below this end the search, since no relative tolerance can reach an optimum of 0.
    negligible: float = 0
    # Inequalities that together force an equation would drive their weights up without end, unless they are leashed.
    leashed: bool = False
    leash: float = LEASH
    # A strict search goes on until its worst case obeys every inequality. No search adds to so many active columns.
    is_strict: bool = True
    most_columns: float = np.inf


class Ending(NamedTuple):
    """An ending has three iterates, and the late one's worst case in the coordinates of those of the other two."""

    middle: Iterate
    early: Iterate
    late: Iterate
    from_middle: Floats
    from_early: Floats


def _start(columns: Columns, scales: Scales, active: Indices) -> Iterate:
    root, size = np.sqrt(scales.measure), len(columns.start.recent)
    frame = columns.moved(columns.start, np.eye(size) / np.sqrt(root))
    counted = np.array([value not in columns.program.totals and " along " not in value for value in columns.values])
    z = columns.squares(columns.start, active).norms + scales.value * counted @ abs(columns.equations[:, active])
    z = scales.margin * (z + np.abs(columns.costs[active]))
    z[z == 0] = scales.margin * scales.measure
    y, signed = scales.margin**2 * scales.measure / z, ~columns.free[active]
    leash = (~signed | scales.leashed) / (scales.leash * y) ** 2
    spectrum = np.full(size, scales.margin * root)
    return Iterate(frame, spectrum, np.zeros(len(counted)), active, y * signed, z * signed, leash)


def _resumed(columns: Columns, history: list[Iterate], value: float, most: float, *, sheds: bool) -> Iterate:
    """Return an iterate that is still far from the boundary, with the broken or nearly broken inequalities added.

    If it `sheds`, it loses those that were added before and have turned out to have much slack and no weight.
    """
    last = history[-1]
    at = next((at for at in reversed(history) if at.gap > EARLY * value), history[0])
    slack, size = columns.all_slacks(last.vectors, last.values)
    nearness = np.nan_to_num(slack / size, nan=np.inf, posinf=np.inf)
    is_idle = nearness[at.active] > np.maximum(IDLE * last.y * size[at.active] / value, LATE)
    kept = ~(sheds & is_idle & ~np.isin(at.active, columns.nearby))
    nearness[at.active] = np.inf
    count = np.clip(2 * np.count_nonzero(nearness < 0), max(len(at.spectrum), kept.sum() // 4), kept.sum())
    added = columns.built(
        columns.by_urgency(nearness)[: int(min(count, np.count_nonzero(nearness < np.inf), most - kept.sum()))]
    )
    z = columns.slacks(at.vectors, at.values)[1][added]
    active, y, leash = (
        np.append(at.active[kept], added),
        np.append(at.y[kept], at.mean_gap / z),
        np.append(at.leash[kept], 0 * z),
    )
    return replace(at, active=active, y=y, z=np.append(at.z[kept], z), leash=leash)


def _breach(columns: Columns, at: Iterate) -> tuple[Floats, Floats]:
    """Return by how much the iterate breaks each inactive inequality, and the size of its terms."""
    slack, size = columns.all_slacks(at.vectors, at.values)
    slack[at.active] = 0
    return np.maximum(-slack, 0), size


def _stays_broken(columns: Columns, history: list[Iterate], value: float) -> bool:
    """Say whether the breach outlasts the duality gap.

    An inequality that is taut at the optimum, and has no weight there, may be broken by every iterate, ever less.
    """
    last = history[-1]
    earlier = next((at for at in reversed(history) if at.gap > FALL * last.gap), history[0])
    (now, size), (before, _) = _breach(columns, last), _breach(columns, earlier)
    return bool(((now > LASTING * before) & (now > np.clip(FALL * last.gap / value, SLIGHT, ROUGH) * size)).any())


def follow(
    columns: Columns,
    scales: Scales,
    known: tuple[float, float],
    tolerance: float,
    progress: Progress,
    start: Iterate | None = None,
) -> Findings:
    """Follow the path until the best proof is within the tolerance of the worst case. `known` encloses their value."""
    found, history = Findings(), []
    least, stalled, feasible, before, late = np.inf, 0.0, False, np.inf, LATE
    with np.errstate(all="ignore"):
        at = start or _start(columns, scales, columns.nearby)
        for count in range(STEPS):
            progress("solving the SDP", count, None)
            newton, broken = Newton(columns, at), False
            history.append(at)
            if newton.proves:
                found.proofs.append((newton.cost, at))
            is_late = at.gap < late * abs(newton.worst_case)
            # Equations that give may keep every iterate from counting as feasible, and must not hide what it breaks.
            is_near_enough = is_late and not scales.is_strict and bool(at.leash.any())
            feasible = feasible or newton.infeasibility < 0.5 or is_near_enough
            if newton.infeasibility < 0.5 or (feasible and not scales.is_strict):
                broken = not (is_late or scales.is_strict or stalled) or bool(_breach(columns, at)[0].any())
            # Leashed columns give in step with the gap, and the worst case gains by that.
            value = newton.worst_case - (at.gap if at.leash.any() else 0)
            if newton.infeasibility < 0.5 and not broken and (found.worst is None or value > found.worst[0]):
                found.worst = value, at
            reached = max(known[0], found.worst[0] if found.worst else -np.inf)
            if min(found.cost, known[1]) <= reached + tolerance * abs(reached):
                break
            if abs(newton.cost) < scales.negligible > at.gap or found.cost < -UNBOUNDED * scales.measure:
                break
            unbounded = newton.worst_case > UNBOUNDED * scales.margin * scales.measure and not found.proofs
            least, stalled = (
                (at.gap, 0) if at.gap < 0.9 * least else (least, stalled + (1 if feasible or start else 0.1))
            )
            is_lost = unbounded or stalled > STALL
            done = is_lost or (newton.proves and at.gap < tolerance / 4 * abs(newton.cost))
            if scales.is_strict or is_lost:
                is_due = done or at.gap < 0.1 * abs(newton.worst_case - (reached if reached > -np.inf else 0))
            else:
                may_gain = broken and newton.worst_case > reached
                is_due = may_gain and (done or is_late) and _stays_broken(columns, history, abs(newton.cost))
            if broken and is_due and len(at.active) < scales.most_columns:
                # While the cost falls from round to round, the same inequalities cannot come and go for ever.
                sheds = not scales.is_strict and newton.worst_case < before
                # After a round that gained much, the next need not be solved closely to tell what it lacks.
                late = ROUGH if 1.5 * newton.worst_case < before < np.inf else LATE
                before = min(before, newton.worst_case - tolerance * abs(newton.cost))
                at = _resumed(columns, history, abs(newton.worst_case), scales.most_columns, sheds=sheds)
                history, least, stalled, feasible = [], np.inf, 0, False
                continue
            if (
                is_lost
                or (done and broken and newton.worst_case > reached)
                or at.gap < 1e-4 * tolerance * abs(newton.cost)
            ):
                found.unbounded, found.is_cut_short = unbounded, broken and is_due
                found.is_stalled = is_lost and at.gap + abs(found.cost - newton.worst_case) > ROUGH * found.cost
                break
            try:
                at = newton.step()
            except (np.linalg.LinAlgError, ValueError):
                break
    found.history = history
    return found


def ending(columns: Columns, found: Findings) -> Ending | None:
    """Go on along the path, and return iterates that lie far enough apart to show what vanishes at its end."""
    history = list(found.history)
    value = abs(float(columns.costs[history[-1].active] @ history[-1].y))
    while len(history) > 1 and history[-1].centrality < CENTRAL:
        history.pop()
    with np.errstate(all="ignore"), suppress(np.linalg.LinAlgError, ValueError):
        for _ in range(FURTHER_STEPS):
            if history[-1].gap < END * value:
                break
            if not (at := Newton(columns, history[-1], DAMPING).step()).centrality >= CENTRAL:
                break
            history.append(at)
    late = history[-1]
    middle, early = (
        max((index for index, at in enumerate(history) if at.gap > gap), default=0)
        for gap in (MIDDLE * value, APART * late.gap)
    )

    def seen_from(index: int) -> Floats:
        first: Floats = np.diag(history[index].spectrum ** -0.5)
        return reduce(np.matmul, (at.change for at in history[index + 1 :] if at.change is not None), first) * np.sqrt(
            late.spectrum
        )

    return (
        Ending(history[middle], history[early], late, seen_from(middle), seen_from(early)) if middle < early else None
    )
