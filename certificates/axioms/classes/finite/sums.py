"""Defines sums whose first term is a mean of smooth functions. The PL condition is asked of the mean alone."""

from fractions import Fraction

from ratecert.certificates.axioms.classes.finite.base import MeanOfComponents
from ratecert.certificates.axioms.classes.finite.constants import count_of, finer, own_constants
from ratecert.certificates.axioms.classes.finite.unknown_functions import (
    Components,
    UnknownFunctions,
)
from ratecert.certificates.axioms.classes.parts import Part
from ratecert.certificates.axioms.classes.sums import Sum
from ratecert.certificates.core.errors import InputError
from ratecert.certificates.core.forms import exact
from ratecert.certificates.format.rationals import Weights, exact_text, sum_text
from ratecert.certificates.methods.draws import gradient_shares
from ratecert.certificates.methods.recurrence import Recurrence, at_rest, fixed_point

# Each of these kinds is a range of curvatures, so a mean of its members is a member.
CURVED = ("convex", "strongly-convex", "smooth", "smooth-convex", "smooth-strongly-convex")


class MeanOfFunctions(MeanOfComponents, Sum):
    """The first of the `parts` is the mean, with the finest constants that are given, and `each` is a component."""

    def __init__(self, name: str, terms: list[list[str]], constants: Weights) -> None:
        for place, kinds in enumerate(terms):
            allowed = (*CURVED, "indicator" if place else "pl")
            if strangers := [kind for kind in kinds if kind not in allowed]:
                role = "a term beside a finite sum" if place else "a finite sum"
                raise InputError(f"{role} may be {', '.join(allowed)}, but not {strangers[0]}")
        super().__init__(name, terms, constants)
        self.n, kinds, spelt = count_of(constants), terms[0], dict(self.parts[0].spelt)
        if spelt["L"] not in constants:
            raise InputError(f"missing constant: the components of a finite sum are smooth, so give {spelt['L']}")
        values = {constant: constants[known] for constant, known in spelt.items() if known in constants}
        self.each = Part(0, ["smooth" if kind == "pl" else kind for kind in kinds], values, spelt)
        self.each.name, self.component_oracles = "each f_i", ("grad", "prox") if self.each.monotone else ("grad",)
        if "mu_mean" in constants:
            if "pl" in kinds or not 0 < constants["mu_mean"] <= values["L"]:
                raise InputError("mu_mean is the strong convexity of the mean, above 0 and at most L, and not for pl")
            if constants["mu_mean"] >= values.get("mu", 0):
                kinds, values["mu"], spelt["mu"] = [*kinds, "strongly-convex"], constants["mu_mean"], "mu_mean"
        rms, values["L"] = finer(constants, "L", values["L"], values.get("mu", Fraction(0)))
        self.components = Components(self.n, self.each.lo, exact(self.each.hi), rms)
        self._finer = {name: constants[name] for name in own_constants("x")[1:] if name in constants}
        self._stated_mean, self.parts[0] = self.parts[0], Part(0, kinds, values, spelt)

    def unknown(self) -> UnknownFunctions:
        return UnknownFunctions(self.parts, self.components, bounds_gap=self.metric_name == "gap")

    def in_words(self, *, by_name: bool = False) -> str:
        phrases = {
            "L_rms": "the root mean square of |grad f_i(u) - grad f_i(v)| is at most {} |u - v|",
            "L_mean": "grad f is Lipschitz with constant {}",
            "mu_mean": "f is strongly convex with constant {}",
        }
        clauses = [self.count_words(by_name=by_name), self.each.in_words(by_name=by_name)]
        if "pl" in self._stated_mean.written.split("&"):
            mu = self._stated_mean.named["mu"] if by_name else exact_text(self._stated_mean.lo)
            clauses.append(f"f is PL with constant {mu}")
        clauses += [phrases[name].format(name if by_name else exact_text(x)) for name, x in self._finer.items()]
        clauses += [part.in_words(by_name=by_name) for part in self.parts[1:]]
        return f"{super().in_words().partition(', where ')[0]}, where {'; '.join(clauses)}"

    def term_words(self, step: Recurrence, lookahead: int) -> str:
        rest, start, shares = fixed_point([step], self.term_names), at_rest([step]), gradient_shares(step)
        first, *others = rest
        meanings: dict[str, Weights] = {}
        for name in others:
            slopes = {f"grad {key[:-1]}(x*)": -x for key, x in rest[name].coefficients.items() if key != "x*"}
            label = f"mean({name})" if name in shares else name
            meanings[label] = {first: -start[name], **slopes}
            if name in shares:
                if len(self.parts) > 1:
                    slopes["grad f(x*)"] = slopes.get("grad f(x*)", Fraction(0)) + shares[name]
                meanings[f"{name}[i]"] = {"x*": -start[name], "grad f_i(x*)": -shares[name], **slopes}
        shifted = "".join(
            f", {label} for {sum_text({label: Fraction(1), **shift})}"
            for label, shift in meanings.items()
            if any(shift.values())
        )
        return (
            f"{first} stands for {first} - x*{shifted}; at a variable v, u[v] and u_i[v] are the gradients of f and "
            "f_i less those at x*, and D[v] is the height of f above its tangent at x*; a mean is over the components"
        )
