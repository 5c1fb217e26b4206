"""Builds the quadratic member of a class that has given coefficients."""

from collections.abc import Callable, Mapping

from ratecert.certificates.axioms.classes.base import ExactMember, FunctionClass
from ratecert.certificates.core.errors import Rejected
from ratecert.certificates.core.forms import Vector
from ratecert.certificates.format.rationals import Weights
from ratecert.certificates.format.tables import Table
from ratecert.certificates.methods.recurrence import State
from ratecert.certificates.witnesses.families import Coordinates

# The builders are listed by the spaces of the class, but for that of the finite sums.
MEMBERS = Table[Callable[[FunctionClass, Weights], ExactMember]](
    {
        "x": "ratecert.certificates.witnesses.linear:LinearSum",
        "xy": "ratecert.certificates.witnesses.saddle_quadratic:SaddleQuadratic",
        "finite": "ratecert.certificates.witnesses.groups:TwoGroups",
    }
)


def member_of(members: FunctionClass, coefficients: Weights) -> ExactMember:
    """Build the member, and reject coefficients that lie outside the class."""
    return MEMBERS["finite" if members.is_finite_sum else members.spaces](members, coefficients)


def exact_state(member: ExactMember, spaces: Mapping[str, str], start: Coordinates) -> State:
    sizes = {name: member.dimensions[space] for name, space in spaces.items()}
    if {name: len(coordinates) for name, coordinates in start.items()} != sizes:
        raise Rejected("the witness's start does not fit the method and the function")
    return {name: Vector.of(space, start[name]) for name, space in spaces.items()}
