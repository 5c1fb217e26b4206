"""States what is known of the least point on a line. That it lies on the line cannot be stated."""

from typing import Any

from ratecert.certificates.core.forms import Vector
from ratecert.certificates.core.statements import Fact


def searched(member: Any, term: int, point: Vector, direction: Vector) -> tuple[Vector, dict[str, Fact]]:
    """Return where the search lands on an unknown sum, with its facts if they are new."""
    if (key := (term, point, direction)) in member.moves:
        return point + member.moves[key], {}
    member.moves[key] = move = member.fresh("the move that a line search makes", is_point=True)
    landing, part, number = point + move, member.parts[term], len(member.moves)
    facts = {
        f"orthogonal({number},{name})": Fact.of(member.dot(member.gradient(term, landing), vector), equality=True)
        for name, vector in (("direction", direction), ("move", move))
    }
    if not part.monotone:  # Without convexity those leave room for a point that is merely stationary.
        slope = member.solution()[f"{part.name}*"]
        fall = member.excess(term, point) - member.excess(term, landing) + member.dot(slope, point - landing)
        for name, other in ("ahead", direction / part.hi), ("behind", -direction / part.hi):
            sure = member.dot(member.gradient(term, point), other) + part.hi / 2 * member.dot(other, other)
            facts[f"lowest({number},{name})"] = Fact.of(fall + sure)
    return landing, facts
