"""Proposes the constants of the facts I1 to I5 from those of a class. Every root and long number is rounded up.

The core derives each fact at these values. Stored weights fit them, so the formulas and the digits never change.
"""

from collections.abc import Callable
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal
from fractions import Fraction
from typing import NamedTuple

from ratecert.certificates.axioms.nested.setting import DERIVED, Nesting
from ratecert.certificates.core.errors import InputError
from ratecert.certificates.format.rationals import UP, bits, rounded
from ratecert.certificates.methods.tunings import root

DIGITS, EXACT_BITS = 20, 400
SMALLEST, LARGEST = Decimal("1e-100"), Decimal("1e400")
ZERO = Fraction(0)
Formulas = dict[str, Callable[[], Fraction]]


class Constants(NamedTuple):
    """The constants bind d = y - y*(x), D = |d|^2, G = |grad F(x)|^2 and the estimate h at (x, y), of mean hbar.

    I1. mu <= g_yy <= l_g, and a sample of g_y is unbiased with a variance of at most sigma2 + w1 D + w2 G.
    I2. y* is L_y-Lipschitz, its Jacobian L_yx-Lipschitz, grad F is L_F-Lipschitz, and F >= F_low.
    I3. |hbar - grad F(x)| <= L_f |d| + sqrt(b^2 + m1 G/2).
    I4. E|h - hbar|^2 <= S0 + S1 G + S2 D.
    I5. E|h|^2 <= Ch, unless L_yx = 0.
    """

    mu: Fraction
    l_g: Fraction
    sigma2: Fraction
    w1: Fraction
    w2: Fraction
    L_y: Fraction
    L_yx: Fraction
    L_f: Fraction
    L_F: Fraction
    b: Fraction
    m1: Fraction
    S0: Fraction
    S1: Fraction
    S2: Fraction
    Ch: Fraction


def _short(value: Fraction) -> Fraction:
    return value if bits(value) <= EXACT_BITS else rounded(value, DIGITS, UP)


def root_above(value: Fraction) -> Fraction:
    near = root(value)
    return near if near**2 == value else rounded(near * (1 + Fraction(1, 10**25)), 12, UP)


def power_stages(base: Fraction, count: int) -> list[tuple[int, Fraction, Fraction]]:
    """List the counts that lead to this one by doubling, each with what `powers` returns for it."""
    counts = [count >> shift for shift in reversed(range(count.bit_length()))]
    if base in (0, 1):
        return [(each, base, Fraction(each if base else 1)) for each in counts]
    if bits(base) * count <= EXACT_BITS:
        return [(each, base**each, (1 - base**each) / (1 - base)) for each in counts]
    # Near 1, the digits that tell the power from 1 come late.
    digits = DIGITS + 15 + max(0, int(1 / abs(1 - base)).bit_length() // 3)
    up, stages = Context(prec=digits, rounding=UP, Emin=MIN_EMIN, Emax=MAX_EMAX), []
    factor, power, total = up.divide(Decimal(base.numerator), Decimal(base.denominator)), Decimal(1), Decimal(0)
    for each in counts:
        power, total = up.multiply(power, power), up.multiply(total, up.add(power, 1))
        if each % 2:
            power, total = up.multiply(power, factor), up.add(total, power)
        if max(power := max(power, SMALLEST), total) > LARGEST:
            raise InputError("a second moment grows past 1e400 over the T inner steps or the N terms of the series")
        stages.append((each, Fraction(power), Fraction(total)))
    return stages


def powers(base: Fraction, count: int) -> tuple[Fraction, Fraction]:
    """Return upper bounds on base^count and on the sum of the `count` lower powers."""
    return power_stages(base, count)[-1][1:]


def _times(factor: Fraction, other: Callable[[], Fraction]) -> Fraction:
    """Multiply lazily, so that a constant which is multiplied by 0 need not be given."""
    return factor and factor * other()


def curvatures(p: Nesting) -> tuple[Fraction, Fraction]:
    """Return the least and the greatest eigenvalue that g_yy may have."""
    if p.class_name == "compositional":
        return Fraction(1), Fraction(1)
    return p["mu_g"], p["l_f1" if p.class_name == "min-max" and "l_g1" not in p.parameters else "l_g1"]


def coupling(p: Nesting) -> Fraction:
    """Return the bound on |g_xy|."""
    return p.parameters.get("l_gxy") or p["l_g1" if p.class_name == "bilevel" else "l_f1"]


def inner_noise(p: Nesting) -> list[Fraction]:
    """Return sigma2, w1 and w2, which bound the variance of a sample of g_y."""
    inner = {"sigma2_m0" if p.class_name == "compositional" else "sigma2_g1": "sigma2_f", "w1": "v1", "w2": "v2"}
    # In a min-max problem the inner step samples grad f too.
    return [p[outer if p.class_name == "min-max" and own not in p.parameters else own] for own, outer in inner.items()]


def moment_factor(p: Nesting) -> Fraction:
    """Return r, the most by which each factor of the Neumann series multiplies a second moment."""
    mu, top = curvatures(p)
    return p.parameters.get("r", (1 - mu / top) ** 2 + p["sigma2_g2"] / top**2)


def slope(p: Nesting) -> Fraction:
    """Return L_y before it is rounded."""
    return p.parameters.get("L_y") or (p["l_m0"] if p.class_name == "compositional" else coupling(p) / p["mu_g"])


def _passed_on(p: Nesting, gain: Fraction) -> Formulas:
    """Give S0, S1 and S2 for the noise in grad f, whose variance the estimate multiplies by at most the gain."""
    return {"S0": lambda: gain * p["sigma2_f"], "S1": lambda: gain * p["v2"], "S2": lambda: gain * p["v1"]}


def _neumann(p: Nesting) -> Formulas:
    (mu, top), N = curvatures(p), int(p["N"])
    M = (coupling(p) ** 2 + p["sigma2_g2"]) / top**2 * N * powers(moment_factor(p), N)[1]
    missed, noise = slope(p) * powers(1 - mu / top, N)[0], _passed_on(p, 1 + M)
    if "B0" in p.parameters or "B1" in p.parameters:
        return {
            "b": lambda: missed * p["B0"],
            "m1": lambda: 2 * (missed * p["B1"]) ** 2,
            "S0": lambda: noise["S0"]() + 2 * M * p["B0"] ** 2,
            "S1": lambda: noise["S1"]() + 2 * M * p["B1"] ** 2,
            "S2": lambda: noise["S2"]() + 2 * M * p["l_f1"] ** 2,
        }
    return noise | {
        "b": lambda: missed * p["l_f0"],
        "S0": lambda: noise["S0"]() + M * p["l_f0"] ** 2,
        "Ch": lambda: (1 + M) * (p["l_f0"] ** 2 + p["sigma2_f"]),
    }


def _bilevel(p: Nesting) -> Formulas:
    s2 = 1 + slope(p) ** 2

    def curvature() -> Fraction:
        return p["l_f1"] + _times(p["l_g2"] / p["mu_g"], lambda: p["l_f0"])

    return (_neumann(p) if p.is_neumann else _passed_on(p, s2)) | {
        "L_yx": lambda: s2 * p["l_g2"] / p["mu_g"],
        "L_f": lambda: root_above(s2) * curvature(),
        "L_F": lambda: s2 * curvature(),
    }


def _min_max(p: Nesting) -> Formulas:
    s2 = 1 + slope(p) ** 2
    return _passed_on(p, Fraction(1)) | {
        "L_yx": lambda: s2 * p["l_f2"] / p["mu_g"],
        "L_f": lambda: coupling(p),
        "L_F": lambda: root_above(s2) * p["l_f1"],
        "Ch": lambda: p["l_fx"] ** 2 + p["sigma2_f"],
    }


def _compositional(p: Nesting) -> Formulas:
    gain = p["l_m0"] ** 2 + p["sigma2_m1"]
    return _passed_on(p, gain) | {
        "L_yx": lambda: p["l_m1"],
        "L_f": lambda: p["l_m0"] * p["l_f1"],
        "L_F": lambda: p["l_m0"] ** 2 * p["l_f1"] + _times(p["l_m1"], lambda: p["l_f0"]),
        "S0": lambda: gain * p["sigma2_f"] + _times(p["sigma2_m1"], lambda: p["l_f0"] ** 2),
        "Ch": lambda: gain * (p["l_f0"] ** 2 + p["sigma2_f"]),
    }


def constants_of(p: Nesting) -> Constants:
    """Derive the constants of I1 to I5, which depend on N but on no other step."""
    mu, top = curvatures(p)
    formulas = {"bilevel": _bilevel, "min-max": _min_max, "compositional": _compositional}[p.class_name](p)
    formulas["L_y"] = lambda: slope(p)

    def value(name: str) -> Fraction:
        return p.parameters[name] if name in p.parameters else _short(formulas.get(name, Fraction)())

    found = {name: value(name) for name in DERIVED if name != "Ch"}
    # The formula for Ch knows nothing of noise or bias that is stated in these other ways.
    by_formula = "Ch" in formulas and not any(p.parameters.get(n) for n in ("b", "m1", "S0", "S1", "S2", "v1", "v2"))
    found["Ch"] = ZERO if not found["L_yx"] else value("Ch") if by_formula else p["Ch"]
    return Constants._make([mu, top, *inner_noise(p), *(found[name] for name in DERIVED)])


class Loop(NamedTuple):
    """After the T inner steps, E D <= shrink |y_k - y*(x_k)|^2 + W (sigma2 + w2 G)."""

    shrink: Fraction
    W: Fraction


def inner_factor(c: Constants, beta: Fraction) -> Fraction:
    """Return p, the factor on E D of one inner step, which multiplies d by I - beta H for an average H of g_yy."""
    return max(1 - beta * c.mu, beta * c.l_g - 1) ** 2 + beta**2 * c.w1


def loop_of(c: Constants, beta: Fraction, T: int) -> Loop:
    shrink, total = powers(inner_factor(c, beta), T)
    return Loop(shrink, _short(beta**2 * total))
