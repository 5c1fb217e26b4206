"""Smooth min-max problems that are strongly convex in x and strongly concave in y.

Strong convexity implies PL with the same constant, so all the two-sided PL inequalities hold. Here the least
curvatures are mu_x and mu_y, and the one saddle point (x*, y*) joins the points that are compared.
"""

from fractions import Fraction

from ratecert.certificates.algebra import Form
from ratecert.certificates.classes.two_sided_pl import TwoSidedPL
from ratecert.certificates.model import Model
from ratecert.certificates.rationals import exact_text
from ratecert.certificates.recurrence import State, iterate


class StronglyConvexConcave(TwoSidedPL):
    name = "strongly-convex-concave"
    metric_name = "distance"

    def least_curvatures(self) -> tuple[Fraction, Fraction]:
        return self.blocks.mu_x, self.blocks.mu_y

    def terms(self, model: Model, state: State) -> dict[str, Form]:
        terms = super().terms(model, state)
        for space in "xy":
            offset = iterate(state, space) - model.solution(space)
            gradient = self.call(model, f"grad_{space}", iterate(state, "x"), iterate(state, "y"))
            terms[f"|{space} - {space}*|^2"] = offset.squared()
            terms[f"<{space} - {space}*, grad_{space} f>"] = offset.dot(gradient)
            terms[f"|grad_{space} f|^2"] = gradient.squared()
        return terms

    def metric(self, model: Model, state: State) -> Form:
        terms = self.terms(model, state)
        return terms["|x - x*|^2"] + terms["|y - y*|^2"]

    def convexity_words(self) -> str:
        mu_x, mu_y = exact_text(self.blocks.mu_x), exact_text(self.blocks.mu_y)
        return f"f(., y) is strongly convex with constant {mu_x}, f(x, .) is strongly concave with constant {mu_y}"

    def term_words(self) -> str:
        return f"(x*, y*) is the saddle point, {super().term_words()}"
