"""Defines a name with its accents and scripts, and its one spelling in the plain notation."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from ratecert.certificates.core.errors import InputError
from ratecert.verify.audit.readers.latex.items import WORDS, Items

_LOWER = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi chi psi"
GREEK = frozenset(
    f"{_LOWER} omega ell varepsilon vartheta varrho varsigma varphi varkappa "
    "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega".split()
)
_SIGNS = {"/": "over", "(": "of", ")": "", ":": "to", "'": "p", "_": "", "^": "up", "|": "at"}


class Linear(NamedTuple):
    """A linear index, such as k + 1, is a sum of whole multiples of letters and a constant."""

    letters: tuple[tuple[str, int], ...] = ()
    constant: int = 0

    @classmethod
    def of(cls, letter: str, constant: int = 0) -> Linear:
        return cls(((letter, 1),), constant)

    @property
    def letter(self) -> str | None:
        """Return the letter if the index is one letter plus a constant, and otherwise None."""
        return self.letters[0][0] if [times for _, times in self.letters] == [1] else None

    def plus(self, constant: int) -> Linear:
        return self._replace(constant=self.constant + constant)

    def at(self, values: Values) -> Linear:
        letters, constant = Counter[str](), self.constant
        for letter, times in self.letters:
            value = values.get(letter, Linear.of(letter))
            letters.update({other: times * count for other, count in value.letters})
            constant += times * value.constant
        return Linear(tuple(sorted(((n, x) for n, x in letters.items() if x), key=lambda p: (p[1] < 0, p))), constant)

    def __str__(self) -> str:
        text = "".join({1: "+", -1: "-"}.get(times, f"{times:+}") + letter for letter, times in self.letters)
        return (f"{text}{self.constant:+}" if self.constant or not text else text).removeprefix("+")


# Values say what stands for some letters of the indices.
Values = Mapping[str, Linear]
# The parts of an index stand between commas. One that is not linear is kept as its words.
Index = tuple[Linear | tuple[str, ...], ...]


def words_of(items: Items) -> Iterator[str]:
    for item in items:
        if item.text == WORDS or (item.text == r"\mathrm" and item.arguments):
            yield re.sub(r"[^A-Za-z0-9]", "", item.words or "".join(words_of(item.arguments[0])))
            continue
        if item.text not in (r"\bm", r"\mathcal", r"\mathbb"):
            yield item.text.lstrip("\\")
        for argument in item.arguments:
            yield from words_of(argument)


def linear(words: list[str]) -> Linear | None:
    found, text = Linear(), "".join(f"<{word}>" if word.isalpha() else word for word in words)
    terms = re.findall(r"(^|[-+])(\d{0,9})(?:<(\w+)>)?", text)
    if not re.fullmatch(r"[-+]?(\d{0,9}<\w+>|\d{1,9})([-+](\d{0,9}<\w+>|\d{1,9}))*", text):
        return None
    for sign, digits, letter in (term for term in terms if term[1] or term[2]):
        times = int(sign + (digits or "1"))
        found = Linear((*found.letters, (letter, times)), found.constant) if letter else found.plus(times)
    return found.at({})


def index_of(items: Items) -> Index:
    parts: list[list[str]] = [[]]
    for word in words_of(items):
        parts.append([]) if word == "," else parts[-1].append(word)
    return tuple(linear(part) or tuple(part) for part in parts)


def _index_at(index: Index, values: Values) -> Index:
    for part in index:
        if not isinstance(part, Linear) and not values.keys().isdisjoint(part):
            raise InputError(f"the index {''.join(part)} is not linear, so it cannot be counted on")
    return tuple(part.at(values) if isinstance(part, Linear) else part for part in index)


def index_text(index: Index) -> str:
    parts = (str(part) if isinstance(part, Linear) else "".join(_SIGNS.get(w, w) for w in part) for part in index)
    text = re.sub(r"[^A-Za-z0-9+*,-]", "", ",".join(parts)) or "blank"
    return "_ast" if text == "*" else f"_{text}" if text.isalnum() else f"_{{{text}}}"


@dataclass(frozen=True)
class Symbol:
    """A symbol's `stem` holds its letter, its accents and any gradient sign. `marks` holds stars and primes."""

    stem: str
    lower: Index = ()
    upper: Index = ()
    marks: str = ""
    bold: bool = False

    @property
    def name(self) -> str:
        lower = index_text(self.lower) if self.lower else ""
        upper = f"_up{index_text(self.upper)}" if self.upper else ""
        return self.stem + lower + upper + self.marks

    @property
    def family(self) -> str:
        """Return a name that is the same for every value of a lettered index, and for any upper index."""
        lettered = any(isinstance(part, Linear) and part.letters for part in self.lower)
        return self.stem + ("_#" if lettered else index_text(self.lower) if self.lower else "") + self.marks

    @property
    def indices(self) -> list[Linear]:
        return [part for part in (*self.lower, *self.upper) if isinstance(part, Linear)]

    def at(self, values: Values) -> Symbol:
        return (
            replace(self, lower=_index_at(self.lower, values), upper=_index_at(self.upper, values)) if values else self
        )

    def matched(self, other: Symbol) -> dict[str, Linear] | None:
        """Return the value of one letter that turns this symbol into the other, if there is one."""
        for mine, theirs in zip(self.indices, other.indices, strict=False):
            values = {mine.letter: theirs.plus(-mine.constant)} if mine.letter else {}
            if values and (self.stem, self.marks) == (other.stem, other.marks):
                if not all(isinstance(part, Linear) for part in (*self.lower, *self.upper)):
                    return None
                if self.at(values).name == other.name:
                    return values
        return None
