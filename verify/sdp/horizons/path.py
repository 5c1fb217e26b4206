"""Follows the central path on the inequalities that matter, taking in others as the worst case breaks them."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.arrays.progress import Progress
from ratecert.verify.sdp.horizons.columns import Columns
from ratecert.verify.sdp.horizons.newton import Iterate, Newton
from ratecert.verify.sdp.horizons.squares import Indices

FEW_COLUMNS = 400
STEPS, STALL = 1200, 12
# The search resumes from where the duality gap was this many times the worst case.
EARLY = 100
# The weight of an equation, and if need be that of an inequality, is drawn to within this share of its first size.
LEASH = 0.1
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


@dataclass
class Findings:
    """Findings hold the iterates that make a proof, with their costs, and the best feasible one, with its value."""

    proofs: list[tuple[float, Iterate]] = field(default_factory=list)
    worst: tuple[float, Iterate] | None = None
    unbounded: bool = False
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


class Ending(NamedTuple):
    middle: Iterate
    early: Iterate
    late: Iterate


def _start(columns: Columns, scales: Scales, active: Indices) -> Iterate:
    root, size = np.sqrt(scales.measure), len(columns.start.recent)
    frame = columns.moved(columns.start, np.eye(size) / np.sqrt(root))
    counted = np.array([value not in columns.program.totals and " along " not in value for value in columns.values])
    z = columns.squares(columns.start, active).norms + scales.value * counted @ abs(columns.equations[:, active])
    z = scales.margin * (z + np.abs(columns.costs[active]))
    z[z == 0] = scales.margin * scales.measure
    y, signed = scales.margin**2 * scales.measure / z, ~columns.free[active]
    leash = np.zeros(len(columns.free))
    leash[active] = (~signed | scales.leashed) / (LEASH * y) ** 2
    spectrum = np.full(size, scales.margin * root)
    return Iterate(frame, spectrum, np.zeros(len(counted)), active, y * signed, z * signed, leash)


def _resumed(columns: Columns, history: list[Iterate], value: float) -> Iterate:
    """Return an iterate that is still far from the boundary, with the broken or nearly broken inequalities added."""
    last = history[-1]
    at = next((at for at in reversed(history) if at.gap > EARLY * value), history[0])
    nearness = np.divide(*columns.slacks(last.vectors, last.values))
    nearness[at.active] = np.inf
    count = np.clip(2 * np.count_nonzero(nearness < 0), len(at.spectrum), len(at.active))
    added = np.argsort(nearness)[: min(count, len(nearness) - len(at.active))]
    z = columns.slacks(at.vectors, at.values)[1][added]
    return replace(at, active=np.append(at.active, added), y=np.append(at.y, at.mean_gap / z), z=np.append(at.z, z))


def follow(
    columns: Columns, scales: Scales, known: tuple[float, float], tolerance: float, progress: Progress
) -> Findings:
    """Follow the path until the best proof is within the tolerance of the worst case. `known` encloses their value."""
    nearby = np.flatnonzero((columns.reach <= 2) | columns.free | (len(columns.reach) <= FEW_COLUMNS))
    at, found, history = _start(columns, scales, nearby), Findings(), []
    least, stalled, feasible = np.inf, 0.0, False
    with np.errstate(all="ignore"):
        for count in range(STEPS):
            progress("solving the SDP", count, None)
            newton, broken = Newton(columns, at), False
            history.append(at)
            if newton.proves:
                found.proofs.append((newton.cost, at))
            if newton.infeasibility < 0.5:
                feasible = True
                broken = bool((np.delete(columns.slacks(at.vectors, at.values)[0], at.active) < 0).any())
                # Leashed columns give in step with the gap, and the worst case gains by that.
                value = newton.worst_case - (at.gap if at.leash.any() else 0)
                if not broken and (found.worst is None or value > found.worst[0]):
                    found.worst = value, at
            reached = max(known[0], found.worst[0] if found.worst else -np.inf)
            if min(found.cost, known[1]) <= reached + tolerance * abs(reached):
                break
            if abs(newton.cost) < scales.negligible > at.gap or found.cost < -UNBOUNDED * scales.measure:
                break
            unbounded = newton.worst_case > UNBOUNDED * scales.margin * scales.measure and not found.proofs
            least, stalled = (at.gap, 0) if at.gap < 0.9 * least else (least, stalled + (1 if feasible else 0.1))
            done = unbounded or stalled > STALL or (newton.proves and at.gap < tolerance / 4 * abs(newton.cost))
            if broken and (done or at.gap < 0.1 * abs(newton.worst_case - (reached if reached > -np.inf else 0))):
                at = _resumed(columns, history, abs(newton.worst_case))
                history, least, stalled, feasible = [], np.inf, 0, False
                continue
            if unbounded or stalled > STALL or at.gap < 1e-4 * tolerance * abs(newton.cost):
                found.unbounded = unbounded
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
    middle, early = (
        next((at for at in reversed(history) if at.gap > gap), history[0])
        for gap in (MIDDLE * value, APART * history[-1].gap)
    )
    return Ending(middle, early, history[-1]) if early.gap < middle.gap else None
