"""Finds by SDP the weights that make ALSET's bound least at given steps."""

from fractions import Fraction

from ratecert.certificates.axioms.nested.constants import constants_of, inner_factor, loop_of, root_above
from ratecert.certificates.axioms.nested.facts import traced_step
from ratecert.certificates.axioms.nested.setting import Nesting
from ratecert.certificates.claims.contraction import Requirement
from ratecert.certificates.claims.stationarity import Stationarity
from ratecert.certificates.core.errors import Rejected
from ratecert.certificates.core.forms import ONE, ZERO
from ratecert.certificates.format.rationals import rounded
from ratecert.solvers.arrays.exact import rational_matrix
from ratecert.verify.sdp.backends import Solver
from ratecert.verify.sdp.centres import Path
from ratecert.verify.sdp.pencil import Pencil
from ratecert.verify.sdp.ratios import least_ratio
from ratecert.verify.sdp.refine import find_interior

DESCENT, TOLERANCE = "descent", 1e-5


def _reaches(nesting: Nesting, shrink: Fraction) -> dict[str, Fraction]:
    """Return the reciprocal of each vector's usual size, where a step lowers F by about 1."""
    c, unit = constants_of(nesting), root_above(nesting["alpha"])
    of_gradients = dict.fromkeys(("grad F", "lag", "bias", "noise"), unit)
    return (
        of_gradients
        | dict.fromkeys(("J step", "J noise", "R"), 1 / (unit * c.L_y))
        | {"d": unit * c.L_f / root_above(1 - shrink)}
    )


def best_weights(nesting: Nesting, solver: Solver) -> Stationarity | None:
    """Return a claim whose descent is established and whose bound is left at 0, or None if none is found."""
    c, zero = constants_of(nesting), Fraction(0)
    if inner_factor(c, nesting["beta"]) >= 1 or (shrink := loop_of(c, nesting["beta"], int(nesting["T"])).shrink) >= 1:
        return None
    step = traced_step(nesting)
    # The constants are paid for by the floor, and each fact's weight on a value is one of V's.
    prices = {
        name: fact.values.get("1", zero)
        + (fact.values.get("gap", zero) * nesting["gap0"] + fact.values.get("distance", zero) * nesting["dist0"])
        / nesting["K"]
        for name, fact in step.facts.items()
    }
    prices = prices if any(prices.values()) else {"I2-smooth-F": Fraction(1)}
    facts = {name: fact - fact.values.get("1", zero) * ONE for name, fact in step.facts.items()}
    owed = Requirement(step.falls, dict.fromkeys(step.falls, ZERO), step.G, facts, frozenset())
    pencil = Pencil({DESCENT: owed}, dict.fromkeys("xy", Fraction(1)), _reaches(nesting, shrink))
    local = find_interior(pencil, zero, min(nesting["alpha"] * c.L_F, 1 - shrink) / 2**40, solver)
    if local is None or (centre := Path(local).centre_at(zero)) is None:
        return None
    cost, scale = pencil.cost({(DESCENT, name): x for name, x in prices.items()}, zero), [0] * len(pencil.sizes)
    rows = (local.row(row)[0] for row in (cost, rational_matrix([[*scale[1:], 1]])))
    point = local.exact(least_ratio(local, centre, next(rows), next(rows), TOLERANCE))
    for digits in 7, 10, 14, 20, 40, 80, 160:
        found, weights = pencil.proof([rounded(entry / point[-1], digits) for entry in point], zero)
        claim = Stationarity(nesting, zero, found.lyapunov, weights[DESCENT])
        try:
            claim.one_step().discharge()
        except Rejected:
            continue
        return claim
    return None
