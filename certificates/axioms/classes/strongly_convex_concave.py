"""Defines smooth min-max problems that are strongly convex in x and strongly concave in y.

Strong convexity implies PL with the same constant, so all the two-sided PL inequalities hold. Here the least
curvatures are mu_x and mu_y, and the one saddle point (x*, y*) joins the points that are compared.
"""

from fractions import Fraction

from ratecert.certificates.axioms.classes.two_sided_pl import TwoSidedPL
from ratecert.certificates.methods.recurrence import Recurrence


class StronglyConvexConcave(TwoSidedPL):
    name = "strongly-convex-concave"
    metric_name = "distance"
    unique = True
    convexity = "f(., y) is strongly convex with constant {}, f(x, .) is strongly concave with constant {}"

    def least_curvatures(self) -> tuple[Fraction, Fraction]:
        return self.blocks.mu_x, self.blocks.mu_y

    def term_words(self, step: Recurrence, lookahead: int) -> str:
        return f"(x*, y*) is the saddle point, {super().term_words(step, lookahead)}"
