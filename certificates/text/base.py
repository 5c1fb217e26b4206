"""Defines what each kind of claim says of itself in words."""

from collections.abc import Sequence
from typing import NamedTuple


class Wording(NamedTuple):
    """A wording has the claim's `text`, and what is `trusted` besides the axioms of its class."""

    text: str
    trusted: Sequence[str] = ()
