"""Puts a method at rest at a starting point, and measures how far that is from the solution."""

from collections.abc import Mapping
from typing import Any

from ratecert.certificates.axioms.classes.base import Member, Unknown
from ratecert.certificates.core.errors import InputError
from ratecert.certificates.core.forms import Vector
from ratecert.certificates.methods.recurrence import State, anchors, fixed_point
from ratecert.certificates.settings.setting import Setting


def centres(member: Member, setting: Setting) -> dict[str, Any]:
    """Give for each space the point from which the start is measured, which is the solution but in a splitting."""
    rest = fixed_point(setting.schedule, member.term_names, governs=False)
    return {space: rest[name].substitute(member.solution()) for space, name in anchors(setting.schedule).items()}


def unknown_starts(member: Unknown, setting: Setting) -> dict[str, Vector]:
    return {
        space: centre + Vector.basis(space, f"{space} offset") for space, centre in centres(member, setting).items()
    }


def from_rest(member: Member, setting: Setting, initial: str, starts: Mapping[str, Any]) -> tuple[State, Any]:
    """Return the state and the initial quantity, given a starting point in each space."""
    state = member.started(setting.schedule, starts)
    offsets = [starts[space] - centre for space, centre in centres(member, setting).items()]
    if (measure := setting.quantity(initial).initially) is None:
        raise InputError(f"a start cannot be measured by the {initial}")
    return state, measure(member, state, offsets)
