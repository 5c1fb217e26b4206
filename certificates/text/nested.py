"""Puts a claim about ALSET into words."""

from fractions import Fraction

from ratecert.certificates.axioms.nested.constants import inner_noise
from ratecert.certificates.axioms.nested.run import Run
from ratecert.certificates.axioms.nested.setting import DERIVED, SIZES, STEPS, Nesting
from ratecert.certificates.claims.divergence import Divergence
from ratecert.certificates.claims.stationarity import Stationarity
from ratecert.certificates.format.rationals import DOWN, UP, Weights, decimal_text, exact_text, sum_text
from ratecert.certificates.witnesses.nested_quadratic import is_flattened

_PROBLEMS = {
    "bilevel": "F(x) = f(x, y*(x)), where y*(x) minimises g(x, .)",
    "min-max": "F(x) = max_y f(x, y), attained at y*(x), with g = -f",
    "compositional": "F(x) = f(m(x)), with y*(x) = m(x) and g = |y - m(x)|^2/2",
}
_ESTIMATES = {
    "neumann": "f_x - (N/l_g1) g_xy P f_y, where P is a product of N' factors I - g_yy/l_g1, for N' uniform on 0..N-1",
    "exact": "f_x - g_xy g_yy^-1 f_y, with exact second derivatives",
    "min-max": "f_x",
    "compositional": "Dm(x)' grad f(y)",
}
_MEANINGS = {
    "mu_g": "g_yy >= {}",
    "l_g1": "g_yy <= {}",
    "l_gxy": "|g_xy| <= {}",
    "l_g2": "[g_yx, g_yy] is {}-Lipschitz",
    "l_f0": "|grad f| <= {}",
    "l_fx": "|f_x| <= {}",
    "l_f1": "grad f is {}-Lipschitz",
    "l_f2": "the Hessian of f is {}-Lipschitz",
    "l_m0": "m is {}-Lipschitz",
    "l_m1": "Dm is {}-Lipschitz",
    "r": "each factor of P multiplies a second moment by at most {}",
    "sigma2_g2": "samples of g_xy and g_yy have a variance of at most {}",
    "sigma2_m1": "samples of Dm have a variance of at most {}",
}


def _multiples(terms: Weights, side: str) -> str:
    """Write a sum of multiples, each rounded to that side, and leave out the name `one`."""
    shown = [f"{decimal_text(x, side)} {name}".removesuffix(" one") for name, x in terms.items() if x]
    return " + ".join(shown) or "0"


def _up(**terms: Fraction) -> str:
    return _multiples(terms, UP)


def nesting_text(p: Nesting) -> str:
    given = p.parameters
    steps = ", ".join(f"{name} = {exact_text(given[name])}" for name in (*STEPS, SIZES[0]) if name in given)
    meant = [text.format(exact_text(given[name])) for name, text in _MEANINGS.items() if name in given]
    if p.class_name == "bilevel" and "l_g1" in given and "l_gxy" not in given:
        meant.append(_MEANINGS["l_gxy"].format(exact_text(given["l_g1"])))
    if "B0" in given and "B1" in given:
        meant.append(f"|f_y(x, y*(x))|^2 <= {exact_text(given['B0'])}^2 + {exact_text(given['B1'])}^2 G")
    for oracle, (constant, by_D, by_G) in ("grad f", [p["sigma2_f"], p["v1"], p["v2"]]), ("g_y", inner_noise(p)):
        if (variance := _multiples({"one": constant, "D": by_D, "G": by_G}, DOWN)) != "0":
            meant.append(f"samples of {oracle} have a variance of at most {variance}")
    if restated := [f"{name} = {exact_text(given[name])}" for name in DERIVED if name in given]:
        meant.append(f"the facts I2 to I5 hold with {', '.join(restated)}")
    return (
        f"Method: alset{f' with {steps}' if steps else ''}\n"
        "  T times y <- y - beta g_y(x, y), and then x' = x - alpha h. Each derivative is a fresh, unbiased sample.\n"
        f"  h = {_ESTIMATES[p.estimator or p.class_name]}\n"
        f"Class: {p.class_name}, that is, every {_PROBLEMS[p.class_name]}, in any dimensions, such that F >= F_low; "
        f"{'; '.join(meant)}. Here G = |grad F(x)|^2 and D = |y - y*(x)|^2."
    )


def _given(run: Run) -> list[str]:
    """Say what is assumed because a constant was given. Numbers are rounded down, which only assumes more."""
    c, p = run.constants, run.nesting

    def most(**terms: Fraction) -> str:
        return _multiples(terms, DOWN)

    slope = "|Dm|" if run.is_composed else f"|g_yy^-1 g_yx|{' at y*(x)' if run.is_min_max else ''}"
    meanings = {
        "L_y": f"{slope} <= {most(one=c.L_y)}",
        "L_yx": f"the Jacobian of y* is {most(one=c.L_yx)}-Lipschitz",
        "L_F": f"grad F is {most(one=c.L_F)}-Lipschitz",
        "lag": f"|E h - grad F(x) - e|^2 <= {most(D=c.L_f**2)}",
        "bias": f"|e|^2 <= {most(one=c.b**2, G=c.m1 / 2)}",
        "variance": f"E|h - E h|^2 <= {most(one=c.S0, G=c.S1, D=c.S2)}",
        "second moment": f"E|h|^2 <= {most(one=c.Ch)}",
    }
    axioms = run.axioms()
    assumed = [text for name, text in meanings.items() if f"the given {name}" in axioms]
    if not assumed:
        return []
    at = "y*(x)" if run.has_growth else "y"
    missed = f"what the series at (x, y) misses of -g_xy g_yy^-1 f_y(x, {at})" if p.is_neumann else "0"
    bias = f" Here e is {'some vector' if run.has_free_bias else missed}."
    has_bias = "the given lag" in axioms or "the given bias" in axioms
    return [f"  The constants that were given assume: {'; '.join(assumed)}.{bias if has_bias else ''}"]


def stationarity_wording(claim: Stationarity) -> str:
    p, descent = claim.nesting, claim.descent()
    terms = ", ".join(f"{name.replace('_', ' ')} {_up(one=x)}" for name, x in claim.terms().items())
    V = _up(**{"(F(x) - F_low)": descent.gap, "D": descent.distance})
    lines = [
        nesting_text(p),
        *_given(Run(p)),
        f"Bound: if F(x_0) - F_low <= {exact_text(p['gap0'])} and D <= {exact_text(p['dist0'])} at the start, then the "
        f"mean of E G over the first K iterates is at most {exact_text(claim.bound)}.",
        f"  Its terms: {terms}",
        f"  Each step gives E V' + G <= V + {_up(one=descent.floor)}, for about V = {V}",
        f"  That takes at most {int(p['K']) * p.samples:,} samples.",
        "Derived from the class, with the implicit function theorem, the mean value inequality, Taylor's remainder and "
        "the descent lemma as axioms.",
    ]
    return "\n".join(lines)


def divergence_wording(claim: Divergence) -> str:
    p, m = claim.nesting, claim.member
    f = sum_text({"x^2/2": m.f_xx, "x y": m.f_xy, "y^2/2": m.f_yy})
    lower = {
        "bilevel": f" and g = {sum_text({'y^2/2': m.g_yy, 'x y': -m.g_yy * m.J, 'x^2/2': -m.g_yy})}",
        "compositional": f" and m = {sum_text({'x': m.J})}",
    }
    flat = " near 0, with a bounded slope further out," if is_flattened(p) else ""
    start = "any small enough" if flat else "any"
    return (
        f"{nesting_text(p)}\nWitness, without noise: On f = {f}{flat}{lower.get(p.class_name, '')}, which give "
        f"F = {sum_text({'x^2/2': m.curvature})}, from {start} x != 0 with y = y*(x), E G does not tend to 0."
    )
