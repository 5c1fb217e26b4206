"""Proves the five lemmas from multipliers in closed form, so that only their squares are searched for.

Decaying steps need multipliers that are polynomials in the steps, and constants by blocks need the same few
inequalities at every point. A search promises neither.
"""

from fractions import Fraction

from ratecert.certificates.checker import save, verify_as_stored
from ratecert.certificates.claims.theorems.conjectures import Potential
from ratecert.certificates.claims.theorems.theorem import CellProof, Theorem
from ratecert.certificates.core.forms import weighted
from ratecert.inputs.conjectures import Asking, inquiry_of
from ratecert.verify.measures import Asked
from ratecert.verify.sdp.orthant.identities import identity_for
from ratecert.verify.sdp.orthant.search import Guide
from ratecert.verify.theorems.points import Region
from ratecert.verify.theorems.regions import filled

SIGNS = ("a>=0", "b>=0", "descent")


def gd_weights(mu, L, tau, **_):
    """The descent lemma gives E f' <= f - tau (1 - L tau/2)|g|^2 + (L tau^2/2) x the variance, and PL does the rest."""
    noisy = {"variance(noise#1)": L * tau**2 / 2, "unbiased(noise#1,g1)": tau - L * tau**2}
    return {"under-smooth[f](2,1)": Fraction(1), "pl[f](1)": tau * (1 - L * tau / 2), **noisy}


def agda_weights(weight, by_young, mu, L, tau1, tau2, sigma2_x, sigma2_y):
    """Add up three descent steps and two PL conditions, and bound |u - h|^2 by b, for h = grad g and u = grad_x f.

    The classical proof bounds |u|^2 by 2|h|^2 + 2|u - h|^2 on the way, which is Young's inequality.
    """
    kept, L_g = weight * (1 - mu * tau2), L + L**2 / mu
    pl_g = (1 - kept * (3 + 2 * tau1 * L)) * tau1 / 2 if by_young else tau1 / 2
    tracking = (1 + kept * (5 + 2 * tau1 * L)) * tau1 / 2 if by_young else weight * mu**2 * (tau2 - tau1) / (2 * L**2)
    weights = {
        "under-curvature-g(x1,x0)": 1 + kept,
        "over-curvature-x[y0](x0,x1)": kept,
        "under-curvature-y[x1](y1,y0)": weight,
        "pl-y(x1,y0)": weight * tau2 / 2,
        "pl-g(x0)": pl_g,
        "tracking(x0,y0)": tracking / mu,
    }
    on_x, on_y = (L_g + kept * (L + L_g)) * tau1**2 / 2, weight * L * tau2**2 / 2
    of_x = on_x, {"grad_g(x0)": (1 + kept) * tau1, "grad_x(x0,y0)": -kept * tau1 - 2 * on_x}
    of_y = on_y, {"grad_y(x1,y0)": weight * tau2 - 2 * on_y}
    for number, (square, products) in enumerate([of_x] * bool(sigma2_x) + [of_y] * bool(sigma2_y), 1):
        weights[f"variance(noise#{number})"] = square
        weights |= {f"unbiased(noise#{number},{gradient})": x for gradient, x in products.items()}
    return weights


def gd(method):
    gap = "mu*tau*(2 - L*tau) - sigma2_gap*L*tau^2/2"
    formulas = {"rate": f"1 - ({gap})", "floor": "L*tau*sigma2/(2*mu*(2 - L*tau) - sigma2_gap*L*tau)"}
    return method, ["tau < 4*mu/(L*(2*mu + sigma2_gap))"], formulas, "f(x) - f_star", gd_weights


def agda(C, weight, gap, by_young):
    share = "" if weight == 1 else f"/{1 / weight}"
    on_x = f"(L + L^2/mu + (1 - mu*tau2)*(2*L + L^2/mu){share})*tau1^2"
    formulas = {
        "rate": f"1 - {gap}",
        "floor": f"(sigma2_x*{on_x} + sigma2_y*L*tau2^2{share})/({'' if by_young else '2*'}mu*tau1)",
    }
    given = ["tau2 <= 1/L", f"tau1 <= mu^2*tau2/({C}*L^2)"]
    return "agda", given, formulas, f"a + b{share}", lambda **cell: agda_weights(weight, by_young, **cell)


LEMMAS = {
    "agda-34": agda("34", Fraction(1, 10), "mu*tau1/2", True),
    "agda-sharp": agda("15.5", Fraction(1, 10), "mu*tau1/2", True),
    "agda-3": agda("3", Fraction(1), "mu*tau1", False),
    "gd-pl": gd("gd"),
    "sgd-pl": gd("sgd"),
}


def proof_in(conjecture, cell, weights):
    potential, identities = Potential(conjecture.lyapunov), {}
    for name, demand in conjecture.demands(cell, potential).items():
        known = {fact: x for fact, x in weights(**cell).items() if name == "decrease" and fact in demand.facts and x}
        left = conjecture.goal(demand, cell, potential) - weighted(
            (x, demand.facts[n].build()) for n, x in known.items()
        )
        signs = {fact: demand.facts[fact] for fact in demand.facts if fact.startswith(SIGNS)}
        if (found := identity_for(name, left, signs, Guide(lambda: None))) is None:
            return None
        identities[name] = found._replace(weights={fact: x * found.scale for fact, x in known.items()} | found.weights)
    return CellProof(potential, identities)


def proved_lemma(name, out):
    method, given, formulas, lyapunov, weights = LEMMAS[name]
    conjecture = inquiry_of(Asking(method, None, {}, given, formulas, lyapunov, Asked(), None, None))[0].at()
    region = Region(conjecture)
    proofs = {piece: proof_in(conjecture, piece.cell, weights) for piece in region.pieces}
    if None in proofs.values():
        return f"unknown in {sum(proof is None for proof in proofs.values())} of {len(proofs)} cells"
    verify_as_stored(theorem := Theorem(conjecture, region.example, filled(region.tree, proofs)))
    save(theorem, out)
    return "proved"
