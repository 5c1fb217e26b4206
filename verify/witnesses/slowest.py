"""Finds the quadratic on which a method is slowest, in exact arithmetic so that gaps of 1e-40 are no harder."""

from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction

from flint import fmpq, fmpq_poly

from ratecert.certificates.core.errors import InputError, Rejected
from ratecert.certificates.format.rationals import DOWN, UP, Weights, require_modest, rounded
from ratecert.certificates.methods.recurrence import at_rest, resting, sets_of
from ratecert.certificates.settings.setting import Setting
from ratecert.certificates.witnesses.families import Quadratic, Witness
from ratecert.certificates.witnesses.members import member_of
from ratecert.certificates.witnesses.replay import is_as_slow, modes
from ratecert.certificates.witnesses.sequences import Polynomial, has_root_outside
from ratecert.solvers.arrays.exact import to_fmpq
from ratecert.verify.sdp.recognition import recognised
from ratecert.verify.witnesses.quadratics import slow_members

DIGITS = 6
# A rate is followed this near to 1, as a power of ten: from below, and from above, where it refutes in any case.
EXPONENTS, GROWTH_EXPONENTS = 900, 60
# A witness whose coefficients are rounded has the rate of the true one to within this share of the gap.
# Its own rate is then a fraction with over twice as many digits.
ROUNDING = Fraction(1, 10**17)


@dataclass(frozen=True)
class Slowest:
    """The slowest witness found comes with `limit`, a short rational at or just below the metric's rate on it."""

    witness: Witness | None
    metric: str
    limit: Fraction


def _spectral_radius(polynomial: Polynomial, digits: int) -> Fraction:
    """Return a lower bound on the largest modulus of a root, with that many digits in its distance from 1."""
    sign = 1 if has_root_outside(polynomial, Fraction(1)) else -1

    def beyond(distance: Fraction) -> bool:
        """Return whether the radius lies further from 1 than this distance."""
        radius = 1 + sign * distance
        return radius > 0 and has_root_outside(polynomial, radius) == (sign > 0)

    least = -GROWTH_EXPONENTS if sign > 0 else -EXPONENTS
    low, high = least, EXPONENTS
    while high - low > 1:
        # Walk out from 10^0 first: the usual answer is near it, and long powers are slow.
        middle = max(low + 1, min(high - 1, 2 * high - 1 if high <= 0 else 2 * low + 1 if low >= 0 else 0))
        middle = middle if low == least or high == EXPONENTS else (low + high) // 2
        low, high = (middle, high) if beyond(Fraction(10) ** middle) else (low, middle)
    if low == least:
        return Fraction(1) if sign > 0 else 1 - Fraction(10) ** high
    unit = Fraction(10) ** (high - digits)
    low, high = 10 ** (digits - 1), 10**digits
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if beyond(middle * unit) else (low, middle)
    return Fraction(1 + low * unit if sign > 0 else 1 - high * unit)


def needs_interpolation(setting: Setting) -> bool:
    """Say whether a method on a finite sum can rest only if all components have the same gradient at the solution."""
    members = setting.function_class
    return members.is_finite_sum and setting.parameters["n"] > 1 and not resting(setting.schedule, 0, {}, 1)


def disturbances(setting: Setting) -> list[Weights]:
    """Return linear parts for a witness, at which the solution is no fixed point of the method."""
    *names, last = (members := setting.function_class).term_names
    if members.is_paired or sets_of(setting.schedule):
        return []
    found: list[Weights] = [] if resting(setting.schedule, 1, {}) else [{"centre": Fraction(1)}]
    # At a point that lies in all of the sets, 0 is a normal of each.
    for index, name in enumerate([] if all(part.indicator for part in getattr(members, "parts", ())) else names):
        if not resting(setting.schedule, 0, {index: 1, len(names): -1}, governs=setting.is_governed):
            found.append({f"{name} slope": Fraction(1), f"{last} slope": Fraction(-1)})
    if needs_interpolation(setting):
        found.append({"count": Fraction(1), "apart slope": Fraction(1)})
    return found


def _candidates(setting: Setting) -> list[Quadratic]:
    """Return each quadratic from rest, and from a start that excites every other mode unless by a coincidence."""
    witnesses, spaces, extras = [], setting.recurrence.spaces, [{}, *disturbances(setting)]
    starts = [at_rest(setting.schedule), {name: Fraction(index > 0) for index, name in enumerate(spaces)}]
    for coefficients in ({**extra, **member} for member in slow_members(setting) for extra in extras):
        try:
            for value in coefficients.values():
                require_modest("a coefficient", value)
            sizes = member_of(setting.function_class, coefficients).dimensions
        except (InputError, Rejected):
            continue
        for start in starts:
            witnesses.append(Quadratic(coefficients, {name: [x] * sizes[spaces[name]] for name, x in start.items()}))
    return witnesses


def slowest(setting: Setting, metric: str, digits: int = DIGITS) -> Slowest:
    best = Slowest(None, metric, Fraction(0))
    for witness in _candidates(setting):
        try:
            polynomial = modes(setting, witness, metric)
        except Rejected:
            continue
        best = best if best.witness else Slowest(witness, metric, Fraction(0))
        if len(polynomial) > 1 and (best.limit == 0 or has_root_outside(polynomial, best.limit)):
            limit = _spectral_radius(polynomial, digits)
            if limit > best.limit:
                best = Slowest(witness, metric, limit)
    return best


def exact_rate(setting: Setting, known: Slowest) -> Fraction | None:
    """Guess the fraction that the limit was rounded from. It is the modulus of every root of a rational factor."""
    if not isinstance(known.witness, Quadratic):
        return None
    rates = [Fraction(0)]
    polynomial = fmpq_poly([to_fmpq(x) for x in modes(setting, known.witness, known.metric)[::-1]])
    for factor, _ in polynomial.factor()[1]:
        degree = factor.degree()
        power = abs(factor[0] / factor[degree])
        if (modulus := fmpq(power.p.root(degree), power.q.root(degree))) ** degree == power:
            rates.append(Fraction(int(modulus.p), int(modulus.q)))
    if not known.limit <= (rate := max(rates)) < 1:
        return None
    shorter = recognised(rate, ROUNDING * (1 - rate)) if rate.denominator > ROUNDING**-2 else None
    return shorter or rate


def attaining(setting: Setting, known: Slowest, rate: Fraction) -> Slowest:
    """Return a witness whose limit is exactly the rate, if there is one, or else `known`."""
    if known.witness and 0 < rate - known.limit <= (1 - rate) / 10 ** (DIGITS - 1):
        for witness in known.witness, *_candidates(setting):
            with suppress(Rejected):
                if is_as_slow(setting, witness, known.metric, rate):
                    return Slowest(witness, known.metric, rate)
    return known


def slower_than(setting: Setting, metric: str, rate: Fraction) -> Slowest | None:
    """Return a witness against the rate, if one is found, with as many digits as it takes to tell them apart."""
    spelt = len(str(rate.numerator)) + len(str(rate.denominator))
    for digits in (DIGITS, min(2 * spelt + 20, 100)):
        found = slowest(setting, metric, digits)
        if found.limit > rate:
            return found
        if rounded(1 - found.limit, DIGITS - 1, DOWN) > rounded(1 - rate, DIGITS - 1, UP):
            break
    return None
