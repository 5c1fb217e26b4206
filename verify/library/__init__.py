"""Holds the theorems that ship with ratecert, and takes any theorem at concrete values."""

import json
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from ratecert.certificates.format.fields import Field

if TYPE_CHECKING:
    from ratecert.verify.library.applying import Applicable

STORED = {path.stem: path for path in sorted((Path(__file__).parent / "stored").glob("*.json"))}
# `certify` tries these by itself, on the method and the class that each is about.
SUBJECTS = dict.fromkeys(("agda-34", "agda-sharp", "agda-3"), ("agda", "two-sided-pl"))
SUBJECTS |= {f"{method}-pl": (method, "pl") for method in ("gd", "sgd")}


@cache
def stored(name: str) -> "Applicable":
    """Read a stored theorem without checking it. Whatever is drawn from it goes through the checker."""
    from ratecert.certificates.claims.theorems.theorem import Theorem, read_conjecture
    from ratecert.verify.library.applying import Applicable

    whole = Field(json.loads(STORED[name].read_text("utf-8")), "")
    conjecture = read_conjecture(whole["claim"])
    return Applicable(conjecture, cache(lambda: Theorem.proved(conjecture, whole["evidence"])))


class _Lemmas(Mapping[str, "Applicable"]):
    def __getitem__(self, name: str) -> "Applicable":
        return stored(name)

    def __contains__(self, name: object) -> bool:
        return name in SUBJECTS

    def __iter__(self) -> Iterator[str]:
        return iter(SUBJECTS)

    def __len__(self) -> int:
        return len(SUBJECTS)


LEMMAS = _Lemmas()


def lemmas_about(method: str, class_name: str) -> list[str]:
    return [name for name, subject in SUBJECTS.items() if subject == (method, class_name)]
