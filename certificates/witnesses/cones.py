"""Replays a witness with two curvatures on a cone of states."""

from fractions import Fraction

from ratecert.certificates.core.errors import Rejected
from ratecert.certificates.methods.equations import solve
from ratecert.certificates.settings.setting import Setting
from ratecert.certificates.witnesses.families import (
    MAX_PERIOD,
    Piecewise,
)
from ratecert.certificates.witnesses.members import exact_state, member_of


def growth(setting: Setting, witness: Piecewise) -> Fraction:
    """Return a factor by which a period at least multiplies the sum of a state's weights on the rays.

    All rays meet the same curvatures, so the period is linear on their cone. The iterate has one strict sign there,
    so it is at least a fixed multiple of that sum.
    """
    names, images, patterns = list(setting.recurrence.successor), [], set()
    if not (0 < len(witness.rays) <= len(names) and 0 < witness.period <= MAX_PERIOD):
        raise Rejected(f"a cone has a ray or more, at most one for each variable, and a period up to {MAX_PERIOD}")
    for ray in witness.rays:
        member = member_of(setting.function_class, witness.coefficients)
        if member.affine:
            raise Rejected("a cone of states is for a witness with two curvatures")
        state = exact_state(member, setting.recurrence.spaces, {name: [value] for name, value in ray.items()})
        for _ in range(witness.period):
            state = member.advance(setting.recurrence, state)
        patterns.add(tuple(side < 0 for side in [ray[names[0]], *member.sides]))
        # A later ray that lacks a variable is rejected in its own turn.
        rows = ([*(each.get(name, Fraction(0)) for each in witness.rays), state[name].coordinate(0)] for name in names)
        images.append(solve(rows, len(witness.rays)))
    weights = [image for image in images if image is not None and min(image) >= 0]
    if len(patterns) > 1 or len(weights) < len(images) or not all(ray[names[0]] for ray in witness.rays):
        raise Rejected("the period does not take the witness's cone into itself")
    return min(sum(image, Fraction(0)) for image in weights)
