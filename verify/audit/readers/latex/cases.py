"""Compares two conditions of a display, to tell whether they may be two cases and not two parts of one hypothesis."""

from collections.abc import Iterator
from itertools import pairwise

from ratecert.verify.audit.readers.latex.heads import names_of
from ratecert.verify.audit.readers.latex.marks import Item, Items, enclosed, written
from ratecert.verify.audit.readers.latex.remarks import PUNCTUATION, Remark
from ratecert.verify.audit.readers.latex.spellings import DEFINES, SIGNS
from ratecert.verify.audit.readers.latex.words import ASSUMED, EVERY, LOCAL

_RISING, _FALLING = ("<", r"\le", r"\prec", r"\preceq"), (">", r"\ge", r"\succ", r"\succeq")


def may_restrict(remark: Remark) -> bool:
    """Say whether the remark has a relation that is no definition, and no membership but of an interval."""
    pairs = pairwise([*(item.text for item in remark.items), ""])
    return any(
        sign in SIGNS and sign not in DEFINES and (sign != r"\in" or after in ("[", "(")) for sign, after in pairs
    )


def _names(items: Items) -> set[str]:
    """Return the names outside scripts, since two conditions on terms of step k are not thereby about k."""
    inner = (_names(argument) for item in items if item.text not in "_^" for argument in item.arguments)
    return set(names_of(items)).union(*inner)


def _clauses(remark: Remark) -> Iterator[tuple[list[list[Item]], list[str]]]:
    """Yield the sides and the signs of each relation in the remark."""
    sides, signs, inside = [list[Item]()], list[str](), enclosed(remark.items)
    for index, item in enumerate(remark.items):
        if index not in inside and item.text in SIGNS:
            sides, signs = [*sides, []], [*signs, item.text]
        elif index not in inside and item.text in PUNCTUATION and item.text not in ".&":
            yield sides, signs
            sides, signs = [[]], []
        else:
            sides[-1].append(item)
    yield sides, signs


def _subjects(remark: Remark) -> set[str]:
    """Return the names that the remark is about: those that are a whole side, and those of a first side."""
    found = set[str]()
    for sides, _ in _clauses(remark):
        named = [side for side in sides if _names(side)]
        lone = [side for side in named if all(item.text in "_^'" for item in side[1:]) and names_of(side)]
        found.update(*map(_names, [*named[:1], *lone]))
    return found


def _comparisons(remark: Remark) -> set[tuple[str, str, bool]]:
    """Return each two neighbouring sides as text, and whether their sign is an order, with the lesser side first."""
    found = set[tuple[str, str, bool]]()
    for sides, signs in _clauses(remark):
        for (left, right), sign in zip(pairwise(map(written, sides)), signs, strict=True):
            found.add((right, left, True) if sign in _FALLING else (left, right, sign in _RISING))
    return found


def overlap(one: Remark, other: Remark) -> bool:
    """Say whether the two remarks are about the same thing."""
    return bool(_subjects(one) & _subjects(other)) or _names(one.items) == _names(other.items) != set()


def are_opposed(one: Remark, other: Remark) -> bool:
    """Say whether the remarks plainly are two cases, as a >= 0 and a < 0 are, or k = 0 and k >= 1."""
    return any(
        (low, high) == pair[1::-1] if is_order and pair[2] else bool({low, high} & {*pair[:2]} & _subjects(one))
        for low, high, is_order in _comparisons(one)
        for pair in _comparisons(other)
    )


def _is_condition(remark: Remark) -> bool:
    is_bound = remark.kind == ASSUMED and any(is_order for _, _, is_order in _comparisons(remark))
    return is_bound or (remark.kind in (LOCAL, EVERY) and may_restrict(remark))


def may_share_a_side(earlier: Remark, later: Remark) -> bool:
    """Say whether the rows with these remarks may be two cases of one left side, and not two steps of a chain.

    Two bounds in the same direction on one thing, as when a step size is made smaller, are taken for steps.
    """
    if not (_is_condition(earlier) and _is_condition(later) and overlap(earlier, later)):
        return False
    old, new = _comparisons(earlier), _comparisons(later)
    if old == new:
        return written(earlier.items) != written(later.items) and not all(is_order for _, _, is_order in old)
    if len(old - new) != 1 or len(new - old) != 1:
        return not (old < new or new < old)
    (one,), (other,), subjects = old - new, new - old, tuple(_subjects(earlier) & _subjects(later))
    shared = (side for side, second in zip(one[:2], other[:2], strict=True) if side == second)
    return not (one[2] and other[2] and any(side.startswith(subjects) for side in shared))
