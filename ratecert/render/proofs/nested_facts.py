"""Says how the facts of one step of ALSET follow from the axioms."""

from fractions import Fraction

from ratecert.certificates.axioms.nested.constants import inner_factor, loop_of, moment_factor
from ratecert.certificates.axioms.nested.run import Run
from ratecert.certificates.axioms.nested.setting import Nesting
from ratecert.certificates.claims.following import long_numbers
from ratecert.certificates.format.rationals import UP, decimal_text
from ratecert.render.proofs.document import Block, Heading, Words, item, say

_SLOPES = {
    "compositional": "The Jacobian J of y* is Dm, so |J| <= l_m0.",
    "other": "From g_yy J = -g_yx and |g_yy u| >= mu_g |u|, the norm of J is at most that of g_yx over mu_g.",
}
_BENDS = {
    "compositional": "The Jacobian of y* is Dm.",
    "other": "Between two points, g_yy times the change of J u is minus that of [g_yx, g_yy], applied to (u, J u).",
}
_GRADIENTS = {
    "bilevel": "A change of f_x + J' f_y is that of grad f, times at most sqrt(1 + L_y^2), plus that of J on f_y.",
    "min-max": "Here grad F is f_x at y*(x), and f_x is Lipschitz.",
    "compositional": "A change of Dm' grad f is that of grad f, times at most l_m0, plus that of Dm on grad f.",
}
_MEANS = {
    "neumann": "The mean w_n of n factors on z obeys w_(n+1) = (I - g_yy/l_g1) w_n. By induction the series "
    "telescopes, and misses J' w_N, where |w_N| <= (1 - mu_g/l_g1)^N |z|.",
    "other": "The estimate is unbiased at (x, y).",
}
_LAGS = {
    "growth": "The mean of the series is J' (z - w_N), and |z - w_N| <= |z| since g_yy is symmetric. So only the "
    "change of grad f from y*(x) to y counts.",
    "other": "The rest of the error is the change of the exact formula from y*(x) to y, which is bounded as for L_F.",
}
_MOMENTS = "Given the other samples, the error of grad f has mean 0, so the second moments add."


def _values(**values: Fraction) -> str:
    return ", ".join(f"{name} <= {decimal_text(value, UP, 6)}" for name, value in values.items())


@long_numbers()
def fact_blocks(p: Nesting) -> list[Block]:
    run = Run(p)
    c, axioms = run.constants, run.axioms()
    loop, kind = loop_of(c, p["beta"], int(p["T"])), "compositional" if run.is_composed else "other"
    moments = _MOMENTS
    if p.is_neumann:
        moments += f" Each factor of the series multiplies one by at most r, where {_values(r=moment_factor(p))}."
    facts = {
        "L_y": (_values(L_y=c.L_y), f"{_SLOPES[kind]} The mean value inequality makes y* Lipschitz."),
        "L_yx": (_values(L_yx=c.L_yx), f"{_BENDS[kind]} That bounds Taylor's remainder of y*."),
        "L_F": (_values(L_F=c.L_F), f"{_GRADIENTS[p.class_name]} That gives the descent lemma for F."),
        "bias": (_values(b=c.b, m1=c.m1), _MEANS["neumann" if p.is_neumann else "other"]),
        "lag": (_values(L_f=c.L_f), _LAGS["growth" if p.is_neumann and run.has_growth else "other"]),
        "variance": (_values(S0=c.S0, S1=c.S1, S2=c.S2), moments),
    }
    if c.L_yx:
        facts["second moment"] = _values(Ch=c.Ch), "It follows in the same way, with the bound on grad f."
    inner = (
        f"{_values(p=inner_factor(c, p['beta']))}. By the curvature of g, an inner step multiplies E D by at most p, "
        "and adds its noise. Doubling the number of steps, with each number rounded up, reaches T. Then E D is at most "
        "P times its first value, plus W times the variance at D = 0, where "
        f"{_values(P=loop.shrink, W=loop.W)}."
    )
    return [
        Heading("From the axioms to the facts of one step"),
        say("The checker derives each of these in full. The constants are shown rounded up."),
        *(
            item(Words(f"{values}. {'This is assumed.' if f'the given {name}' in axioms else why}"))
            for name, (values, why) in facts.items()
        ),
        item(Words(inner)),
    ]
