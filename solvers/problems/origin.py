"""Records which parts of an objective were estimated from a loss."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Origin:
    """An objective was made of a loss in this `library`, of the precision `epsilon`, with these `estimates` by name."""

    library: str
    epsilon: float
    estimates: Mapping[str, Any]
    is_convex: bool
