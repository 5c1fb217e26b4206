"""Estimates how far rounding may move a run in one step."""

from collections.abc import Mapping
from fractions import Fraction

from ratecert.certificates.axioms.oracles import ORACLES
from ratecert.certificates.axioms.quantities import is_formula
from ratecert.certificates.core.forms import Vector
from ratecert.certificates.methods.draws import parted
from ratecert.certificates.methods.recurrence import MOVES, Recurrence, at_rest
from ratecert.certificates.settings.setting import Setting
from ratecert.solvers.arrays.backends import Backend

# So many roundings are allowed in a step and in measuring it, for each unit of 8 + sqrt(dimension).
ROUNDINGS = 8


def relative_error(backend: Backend, dimension: int) -> float:
    return float(backend.epsilon * ROUNDINGS * (8 + dimension**0.5))


def _units_with_draws(step: Recurrence, curvatures: Mapping[str, float]) -> dict[str, float]:
    """A row or a pick has the size of what it holds, which may have passed through each variable in turn."""
    start = at_rest([step])
    sizes = {name: float(bool(share)) for name, share in start.items()}

    def size(*vectors: Vector) -> float:
        return max((abs(float(x)) * sizes[name] for v in vectors for name, x in v.coefficients.items()), default=0.0)

    for _ in start:
        for call in step.calls:
            if call.oracle.startswith(MOVES):
                sizes[call.result] = size(*call.points)
            else:
                oracle = ORACLES[parted(call.oracle)[0]]
                sizes[call.result] = 1.0 if oracle.lands else curvatures[oracle.signature.result]
        sizes |= {name: size(step.successor[name]) for name, share in start.items() if not share}
    return {name: found or 1.0 for name, found in sizes.items()}


def units(step: Recurrence, curvatures: Mapping[str, float]) -> dict[str, float]:
    """Return the size of each variable and result where points have size 1. A velocity has that of what feeds it."""
    if any(call.oracle == "mean" or parted(call.oracle)[1] for call in step.calls):
        return _units_with_draws(step, curvatures)
    sizes = dict.fromkeys([*step.successor, *(call.result for call in step.calls)], 1.0)
    for call in step.calls:
        if not (oracle := ORACLES[call.oracle]).lands:
            sizes[call.result] = curvatures[oracle.signature.result]
    for name in (name for name, share in at_rest([step]).items() if not share):
        feeds = step.successor[name].coefficients
        sizes[name] = sum(abs(float(feeds[other])) * sizes[other] for other in feeds if other != name) or 1.0
    return sizes


def amplification(step: Recurrence, curvatures: Mapping[str, float]) -> float:
    """Return how large the terms are that a step adds up, for a state of size 1."""
    sizes = units(step, curvatures)
    sums = [*((call.result, call.points[0]) for call in step.calls if call.step), *step.successor.items()]
    return 1 + sum(
        abs(float(weight)) * sizes[name] / sizes[target]
        for target, vector in sums
        for name, weight in vector.coefficients.items()
    )


def magnitude(setting: Setting, quantity: str, curvature: Fraction) -> Fraction:
    """Return about how large a quantity is where function values are near 1."""
    if not is_formula(quantity):
        return curvature ** (setting.quantity(quantity).curvature_power - 1)
    member = setting.unknown()
    form = setting.quantity(quantity).at(member, member.any_state(setting.recurrence)).substitute(member.definitions)
    sizes = [abs(x) * curvature ** (1 - sum(map(member.is_point, pair))) for (_, *pair), x in form.products.items()]
    return Fraction(max([*sizes, *map(abs, form.values.values())], default=1))
