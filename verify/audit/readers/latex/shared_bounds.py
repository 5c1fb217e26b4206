"""Reads `0 < a, b < 1`, which may bound both names on both sides, or each name on one."""

from itertools import groupby, pairwise

from ratecert.verify.audit.readers.latex.marks import Item, Items, enclosed, unread, walk, written
from ratecert.verify.audit.readers.latex.spellings import ARROWS, CLOSINGS, GAP, OPENINGS, ROW, SIGNS, WORDS

_WAYS = {"<": 1, r"\le": 1, ">": -1, r"\ge": -1}
_BREAKS = (",", ";", ":", GAP, ROW, WORDS, r"\forall", r"\wedge", r"\land", *ARROWS)
_GREEK = r"\alpha \beta \gamma \delta \epsilon"
_ALPHABETS = ("a b c d", "f g h", "i j k l", "m n", "p q r s t", "u v w", "x y z", _GREEK)


def _bare(side: Items) -> list[str]:
    return [str(item) for item in side if item.text not in ("_", "^", "'")]


def _is_name(side: Items) -> bool:
    return len(bare := _bare(side)) == 1 and bare[0].lstrip("\\").isalpha()


def _are_alike(one: Items, other: Items) -> bool:
    """Say whether two sides differ only in their scripts, or in letters that are neighbours."""
    if len(_bare(one)) != len(_bare(other)):
        return False
    pairs = [pair for pair in zip(_bare(one), _bare(other), strict=True) if pair[0] != pair[1]]
    return all(any(pair in pairwise(letters.split()) for letters in _ALPHABETS) for pair in pairs)


def _mentions(items: Items, name: Items) -> bool:
    texts = [str(item) for item in items]
    return any(texts[start : start + len(name)] == list(map(str, name)) for start in range(len(texts)))


def _clause(items: Items, start: int, step: int) -> list[Item]:
    """Return the items from this place to the next break or unmatched bracket, in either direction."""
    found, depth = list[Item](), 0
    for item in items[start::step] if start >= 0 else ():
        depth += step * ((item.text in OPENINGS) - (item.text in CLOSINGS))
        if depth < 0 or (not depth and item.text in _BREAKS):
            break
        found.append(item)
    return found[::step]


def _sides(clause: Items) -> tuple[list[Items], list[Item]]:
    inside = enclosed(clause)
    signs = [item for index, item in enumerate(clause) if item.text in SIGNS and index not in inside]
    parts = groupby((item for item in clause if item.text != "&"), lambda item: item in signs)
    return [list(side) for is_sign, side in parts if not is_sign], signs


def _spread(items: Items, comma: int) -> tuple[int, int, list[Item]] | None:
    """Return where the form begins and ends, and what takes its place, if it has this comma as its first."""
    sides, signs = _sides(first := _clause(items, comma - 1, -1))
    if len(sides) != 2 or len(signs) != 1 or signs[0].text not in _WAYS:
        return None
    (low, *middles), end, last_signs = sides, comma, list[Item]()
    while not last_signs and end < len(items) and items[end].text == "," and (clause := _clause(items, end + 1, 1)):
        (sides, last_signs), end = _sides(clause), end + 1 + len(clause)
        middles += sides[:1]
    if len(sides) != 2 or len(last_signs) != 1 or _WAYS.get(last_signs[0].text) != _WAYS[signs[0].text]:
        return None
    high, start = sides[1], comma - len(first)
    if any(_mentions(other, middles[0]) for other in (*middles[1:], high)):
        return None
    is_number = all(item.text in "0123456789./-" or item.text == r"\frac" for item in walk(low))
    is_range = start > 0 and (items[start - 1].text == r"\forall" or "for" in items[start - 1].words)
    if (is_number or is_range) and all(_are_alike(*pair) for pair in pairwise(middles)):
        chains = [[items[comma], *low, *signs, *middle, *last_signs, *high] for middle in middles]
        return start, end, [item for chain in chains for item in chain][1:]
    are_siblings = _bare(middles[0]) == _bare(middles[1]) != _bare(low)
    if all(map(_is_name, middles)) and (is_number or is_range or are_siblings):
        cause = rf"{written(items[start:end])} may bound each name on one side or on both: write it out, or use \quad"
        return comma, comma + 1, [unread(items[comma].token, cause)]
    return None


def with_shared_bounds(items: list[Item]) -> list[Item]:
    """Give both bounds to names that are alike. Where the names are not, the comma is not read."""
    found, index = list(items), 0
    while index < len(found):
        if found[index].text == "," and (spread := _spread(found, index)):
            found[spread[0] : spread[1]], index = spread[2], spread[0] + len(spread[2]) - 1
        index += 1
    return found
