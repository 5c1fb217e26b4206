"""Derives all that a claim on a finite sum says, from what one round does."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from ratecert.certificates.axioms.finite_sums.run import Promise, Run, s
from ratecert.certificates.axioms.writing import applied
from ratecert.certificates.claims.derivations.leaves import linear
from ratecert.certificates.claims.derivations.moves import (
    assumed,
    at,
    by_induction,
    by_law,
    expected,
    generalised,
    met,
    shown,
    within,
)
from ratecert.certificates.claims.derivations.recurrences import powered
from ratecert.certificates.core.logic import Sequent
from ratecert.certificates.core.sorts import POW


class Round(NamedTuple):
    """Round s has its `contraction`, and the other lines combine to the rest of what is claimed.

    The `signs` give 0 <= metric <= V after s rounds, the `start` bounds V at rest, and `within` is about its epochs.
    """

    contraction: Sequent
    signs: Sequence[Sequent] = ()
    start: Sequence[Sequent] = ()
    within: Sequence[Sequent] = ()


OneRound = Callable[[Any, Fraction], Round]


def all_rounds(run: Run, one_round: OneRound, rate: Fraction, promise: Promise | None) -> list[Sequent]:
    """Derive the run's statements, in their order."""
    said, found, V = run.statements(rate, promise), one_round(run, rate), run.mean_potential
    power = within(lambda factor: factor * V(0), by_law("power-whole-sum", [rate, s, 1], assumed(s >= 0)))
    bound = V(s) <= applied(POW, rate, s) * V(0)
    lines = {
        "one round": generalised(s, found.contraction),
        **{name: shown(said[name], lambda *_: found.within) for name in run.within_a_round()},
        "every round": by_induction(s, bound, tuple, lambda before: [before, found.contraction, power]),
        "the metric": shown(said["the metric"], lambda _: found.signs),
        "the start": shown(said["the start"], lambda: found.start),
    }
    if promise:
        signs = generalised(s, expected(linear(run.potential(*run.after(s)) >= 0, *found.signs)))
        grounds = [
            powered(s, V, rate, promise.rounds, found.contraction, signs),
            expected(at(lines["the metric"], promise.rounds)),
            expected(met(lines["the start"], *map(assumed, run.at_rest()))),
            assumed(run.initial_gap().mean() <= promise.size),
        ]
        lines["the forecast"] = shown(said["the forecast"], lambda: grounds)
    return [lines[name] for name in said]
