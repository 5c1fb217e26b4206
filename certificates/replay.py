"""Runs a recurrence on a witness in exact arithmetic."""

from ratecert.certificates.algebra import Vector
from ratecert.certificates.claims import Setting, Witness
from ratecert.certificates.errors import Rejected, quoted
from ratecert.certificates.sequences import Polynomial, minimal_polynomial


def modes(setting: Setting, witness: Witness, metric: str) -> Polynomial:
    """The least linear recurrence of the metric along the run: metric_k is a sum of powers of its roots.

    The state, of n numbers, moves linearly, and the metric is linear in their n (n + 1)/2 products.
    Twice that many steps therefore determine the whole sequence.
    """
    member = setting.function_class.member(witness.coefficients)
    spaces = {name: vector.space for name, vector in setting.recurrence.successor.items()}
    sizes = {name: member.dimensions[space] for name, space in spaces.items()}
    if {name: len(coordinates) for name, coordinates in witness.start.items()} != sizes:
        raise Rejected("the witness's start does not fit the method and the function")
    state = {name: Vector.of(space, witness.start[name]) for name, space in spaces.items()}
    if metric not in member.metrics(state):
        raise Rejected(f"the witness has no metric {quoted(metric)}")
    n = sum(sizes.values())
    terms = []
    for _ in range(n * (n + 1)):
        terms.append(member.metrics(state)[metric])
        state = setting.recurrence.advance(member.call, state)
    return minimal_polynomial(terms)
