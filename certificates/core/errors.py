"""Defines the two ways in which input fails, and the wording of an unknown name."""

from collections.abc import Collection
from contextvars import ContextVar
from difflib import get_close_matches

# The limits on the length of numbers are multiplied by this. It is 1 but in a derivation that the checker builds.
ROOM = ContextVar("room", default=1)


class InputError(ValueError):
    """The input cannot be used. The message names the cause."""


class Rejected(Exception):
    """A certificate is well formed, but its evidence does not establish its claim."""


def quoted(text: object) -> str:
    """Show a user's text on one short line, with control characters escaped."""
    shown = repr(text)
    return shown if len(shown) <= 60 else f"{shown[:45]}...{shown[-12:]}"


def require_known(kind: str, name: str, known: Collection[str]) -> None:
    """Refuse a name outside `known`, suggesting the nearest one."""
    if name not in known:
        raise InputError(f"unknown {kind} {quoted(name)}{suggestion(name, known)}")


def suggestion(name: str, known: Collection[str]) -> str:
    folded = {option.casefold(): option for option in known}
    typed = str(name)[:100].casefold()
    nearest = [x for x in folded if sorted(x) == sorted(typed)] or get_close_matches(typed, folded, n=1, cutoff=0.55)
    guess = f"; did you mean {quoted(folded[nearest[0]])}?" if nearest else "."
    options = [option if option.isprintable() else quoted(option) for option in known]
    return f"{guess} Choose from: {', '.join(options[:30])}{', ...' if len(options) > 30 else ''}"


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}s" if count > 1 else f"{count} {noun}"
