"""Defines how long work reports where it stands."""

from collections.abc import Callable

# A report gives the stage, how much of it is done, and how much there is in all, if that is known.
Progress = Callable[[str, int, int | None], None]


def silent(stage: str, done: int, total: int | None) -> None:
    """Report nothing."""
