"""Finds what the arrows of a display make each of its runs depend on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, takewhile

from ratecert.verify.audit.readers.latex.runs import Run

IMPLIES, IFF, FOLLOWS = r"\implies", r"\iff", r"\impliedby"


@dataclass(frozen=True)
class Implication:
    """A run holds if its `tail` does, and perhaps only if the `earlier` runs do too.

    One that `may_be_premise` is a row that is judged, but may be meant only as what a later arrow supposes.
    """

    run: Run
    tail: Run | None = None
    earlier: Sequence[Run] = ()
    may_be_premise: bool = False


def loose_arrow(runs: Sequence[Run]) -> str | None:
    """Say why it is not plain what an arrow joins, if it is not."""
    if runs and runs[0].arrow:
        return "this arrow has no tail"
    is_mixed = len({bool(run.arrow) for run in runs[1:]}) > 1
    are_pairs = all(one.leads_on for one, other in pairwise(runs) if other.arrow and not one.arrow)
    are_pairs &= all(run.arrow or run.leads_on for run in runs)
    return "it is not plain which rows an arrow joins" if is_mixed and not are_pairs else None


def _joined(runs: Sequence[Run], place: int) -> list[Run]:
    """List the other runs that an unbroken line of arrows leads from to this one."""
    before = takewhile(lambda n: runs[n + 1].arrow in (IMPLIES, IFF), range(place - 1, -1, -1))
    after = takewhile(lambda n: runs[n].arrow in (FOLLOWS, IFF), range(place + 1, len(runs)))
    return [runs[n] for n in (*before, *after)]


def _tails(runs: Sequence[Run], place: int) -> Iterator[tuple[int, bool]]:
    """Yield the place of each run with an arrow to this one, and whether that arrow points one way."""
    if place and runs[place].arrow in (IMPLIES, IFF):
        yield place - 1, runs[place].arrow == IMPLIES
    if place + 1 < len(runs) and runs[place + 1].arrow in (FOLLOWS, IFF):
        yield place + 1, runs[place + 1].arrow == FOLLOWS


def _is_tail(runs: Sequence[Run], place: int) -> bool:
    return runs[place].arrow == FOLLOWS or (place + 1 < len(runs) and runs[place + 1].arrow == IMPLIES)


def assumed(runs: Sequence[Run]) -> Iterator[Implication]:
    """Yield what a hypothesis says: each run once for each arrow to it, or alone if it has no arrow."""
    for place, run in enumerate(runs):
        for other, is_one_way in (tails := list(_tails(runs, place))):
            yield Implication(run, runs[other], _joined(runs, other) if is_one_way else ())
        if not (tails or _is_tail(runs, place)):
            yield Implication(run)


def shown(runs: Sequence[Run]) -> Iterator[Implication]:
    """Yield what there is to judge. A tail is only supposed if it shares its arrow's row, or is a lone first link."""
    first_arrow = next((place for place, run in enumerate(runs) if run.arrow), len(runs))
    for place, run in enumerate(runs):
        earlier = runs[:place] if place >= first_arrow else ()
        for other, is_one_way in (tails := list(_tails(runs, place))):
            further = [*earlier, *_joined(runs, other)] if is_one_way else runs[: first_arrow - 1]
            yield Implication(run, runs[other], [each for each in further if each is not runs[other]])
        is_supposed = run.arrow == FOLLOWS or run.leads_on or (not place and len(run.signs) == 1)
        if not (tails or (_is_tail(runs, place) and is_supposed)):
            may_be_premise = place < first_arrow < len(runs) and len(run.remarks) < 2
            yield Implication(run, None, earlier, may_be_premise)
