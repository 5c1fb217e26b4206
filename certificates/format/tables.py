"""A table names its entries by where they are defined, so that a command loads only those that it uses."""

from collections.abc import Iterator, Mapping
from functools import cache
from pkgutil import resolve_name
from typing import TypeVar

Entry = TypeVar("Entry")


class Table(Mapping[str, Entry]):
    """Each of the `places` is "module:name". They are fixed in the source, and never come from a file."""

    def __init__(self, places: dict[str, str]) -> None:
        self.places = places

    def __getitem__(self, key: str) -> Entry:
        entry: Entry = _resolved(self.places[key])
        return entry

    def __contains__(self, key: object) -> bool:
        return key in self.places

    def __iter__(self) -> Iterator[str]:
        return iter(self.places)

    def __len__(self) -> int:
        return len(self.places)


_resolved = cache(resolve_name)
