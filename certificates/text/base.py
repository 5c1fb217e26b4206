"""Defines what each kind of claim says of itself in words."""

from collections.abc import Sequence
from typing import NamedTuple


class Wording(NamedTuple):
    """The claim is the `text`. Besides the axioms of its class, it rests on what is `trusted`."""

    text: str
    trusted: Sequence[str] = ()
