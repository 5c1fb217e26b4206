"""Defines what each kind of claim says of itself in words."""

from typing import NamedTuple


class Wording(NamedTuple):
    text: str
