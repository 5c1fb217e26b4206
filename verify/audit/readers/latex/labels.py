"""Finds the names whose script was read as a label, and may be an index of a sequence that stands elsewhere."""

from collections.abc import Iterable, Iterator
from itertools import permutations
from typing import NamedTuple

from ratecert.verify.audit.readers.latex.counters import SIZES
from ratecert.verify.audit.readers.latex.names import Names
from ratecert.verify.audit.readers.latex.symbols import Script

# Below a constant, these letters say which variable or function it belongs to.
_OWNERS = frozenset("fghuvwxyzFG")


class Label(NamedTuple):
    """The name has a label of these `letters` where the `other` name has something else."""

    name: str
    other: str
    letters: frozenset[str]
    doubt: str


def _may_be_index(script: Script, names: Names) -> bool:
    usual = {*SIZES, *names.usage.counters.letters, "D"}
    if script.is_word:
        return len(script.items) == 2 and script.letters <= usual
    return script.label.isdecimal() or bool(
        script.letters and script.letters <= usual | names.usage.quantities - _OWNERS
    )


def doubtful_labels(used: Iterable[str], names: Names) -> Iterator[Label]:
    """Yield each two of the names that would be one sequence if their labels were indices."""
    kin, is_slot = dict[object, list[str]](), names.usage.counters.is_slot
    for name in sorted(names.symbols.keys() & {*used}):
        symbol = names.symbols[name]
        kin.setdefault((symbol.stem, symbol.marks, *(place for place, _ in symbol.scripts)), []).append(name)
    for name, other in (pair for each in kin.values() for pair in permutations(each, 2)):
        own, theirs, letters = names.symbols[name], names.symbols[other], frozenset[str]()
        for (place, one), (_, two) in zip(own.scripts, theirs.scripts, strict=True):
            if one == two or (is_slot(place, one) and is_slot(place, two)):
                continue
            if not all(is_slot(place, each) or _may_be_index(each, names) for each in (one, two)):
                break
            letters |= frozenset() if is_slot(place, one) else one.letters
        else:
            advice = r"call an index k or K, or write m \in \mathbb N for m or a capital"
            doubt = f"{own.name} is read as a name of its own, and not as a term beside {theirs.name}: {advice}"
            yield from [Label(name, other, letters, doubt)] if letters else []
