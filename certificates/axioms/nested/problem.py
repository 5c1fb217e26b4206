"""States what a nested class assumes of its functions, at all points. An axiom whose constant is not given is left out.

The logic has one sort of vector, so the shorter of x and y is padded with zeros. Nothing depends on the new
coordinates, except that g has its greatest curvature along those of y.
"""

from collections.abc import Sequence
from fractions import Fraction

from ratecert.certificates.axioms.nested.constants import constants_of, coupling, curvatures
from ratecert.certificates.axioms.nested.setting import Nesting
from ratecert.certificates.axioms.writing import Axioms, Written, applied, for_all, provided, squares, symbol, symbols
from ratecert.certificates.core.sorts import IDENTITY, MATRIX, SCALAR, VECTOR

x, y, x2, y2, u, v = symbols("x y x' y' u v", VECTOR)
F_low, L = symbols("F_low L", SCALAR)
UNIT = applied(IDENTITY)


def F(x: Written) -> Written:
    return symbol("F", SCALAR, x)


def grad_F(x: Written) -> Written:
    return symbol("grad_F", VECTOR, x)


def y_star(x: Written) -> Written:
    return symbol("y_star", VECTOR, x)


def g_y(x: Written, y: Written) -> Written:
    return symbol("g_y", VECTOR, x, y)


def g_yy(x: Written, y: Written) -> Written:
    return symbol("g_yy", MATRIX, x, y)


def g_yx(x: Written, y: Written) -> Written:
    return symbol("g_yx", MATRIX, x, y)


def differences(first: Sequence[Written], second: Sequence[Written]) -> list[Written]:
    return [a - b for a, b in zip(first, second, strict=True)]


class Problem:
    """A problem is an unknown member of the class."""

    def __init__(self, nesting: Nesting) -> None:
        self.nesting, self.given, self.constants = nesting, nesting.parameters, constants_of(nesting)
        self.is_composed, self.is_min_max = (nesting.class_name == name for name in ("compositional", "min-max"))
        # These are the blocks of grad f that the hypergradient uses.
        self.blocks = ["f_y"] if self.is_composed else ["f_x"] if self.is_min_max else ["f_x", "f_y"]
        self.gradient_bound = self.given.get("l_fx" if self.is_min_max else "l_f0")
        self.row_constant = self.given.get("l_f2" if self.is_min_max else "l_g2")

    def gradient(self, x: Written, y: Written) -> list[Written]:
        return [symbol(block, VECTOR, *([y] if self.is_composed else [x, y])) for block in self.blocks]

    def J(self, x: Written, y: Written | None = None) -> Written:
        """Return Dm(x), or else -g_yy^-1 g_yx. At y = y*(x), which is the default, that is the Jacobian of y*."""
        return symbol("Dm", MATRIX, x) if self.is_composed else symbol("J", MATRIX, x, y or y_star(x))

    def pulled(self, matrix: Written, blocks: Sequence[Written]) -> Written:
        """Return f_x + matrix f_y, for these blocks in the place of grad f."""
        if self.is_min_max:
            return blocks[0]
        return matrix * blocks[0] if self.is_composed else blocks[0] + matrix * blocks[1]

    def steep(self, most: Written | Fraction, y: Written | None = None) -> Written:
        return (self.J(x, y) * u).squared() <= _square(most) * u.squared()

    def bent(self, most: Written | Fraction) -> Written:
        turned = (self.J(x2) - self.J(x)) * u
        return for_all(x, x2, u, turned.squared() <= _square(most) * (x2 - x).squared() * u.squared())

    def smooth(self, most: Written | Fraction) -> Written:
        return for_all(x, x2, (grad_F(x2) - grad_F(x)).squared() <= _square(most) * (x2 - x).squared())

    def axioms(self) -> Axioms:
        (mu, top), d = curvatures(self.nesting), y - y_star(x)
        hypergradient = self.pulled(self.J(x).transposed(), self.gradient(x, y_star(x)))
        return {
            "F is bounded below": for_all(x, F(x) >= F_low),
            "the curvature of g": for_all(x, y, (g_y(x, y) - mu * d).dot(top * d - g_y(x, y)) >= 0),
            "the hypergradient": for_all(x, grad_F(x).equals(hypergradient)),
            **(self._of_the_inner_map() if self.is_composed else self._of_the_lower_level()),
            **self._of_the_upper_level(),
            **self._restated(),
            **self._calculus(),
        }

    def _of_the_inner_map(self) -> Axioms:
        axioms = {"m is Lipschitz": for_all(x, u, self.steep(self.given["l_m0"]))}
        if "l_m1" in self.given:
            axioms["Dm is Lipschitz"] = self.bent(self.given["l_m1"])
        return axioms

    def _of_the_lower_level(self) -> Axioms:
        (mu, top), H = curvatures(self.nesting), g_yy(x, y)
        axioms = {
            "g_yy is symmetric": for_all(x, y, H.equals(H.transposed())),
            "g_yy is bounded below": for_all(x, y, mu * UNIT <= g_yy(x, y)),
            "g_yy is bounded above": for_all(x, y, g_yy(x, y) <= top * UNIT),
            "the implicit function": for_all(x, y, g_yx(x, y).equals(-(H * self.J(x, y)))),
        }
        if not self.is_min_max or "l_gxy" in self.given or "l_f1" in self.given:
            most = coupling(self.nesting) ** 2
            axioms["g_yx is bounded"] = for_all(x, y, u, (g_yx(x, y) * u).squared() <= most * u.squared())
            if self.is_min_max:
                moved = squares(*differences(self.gradient(x, y2), self.gradient(x, y)))
                axioms["f_x is Lipschitz in y"] = for_all(x, y, y2, moved <= most * (y2 - y).squared())
        if self.row_constant is not None:
            moved = (g_yx(x2, y2) - g_yx(x, y)) * u + (g_yy(x2, y2) - H) * v
            allowed = self.row_constant**2 * squares(x2 - x, y2 - y) * squares(u, v)
            axioms["[g_yx, g_yy] is Lipschitz"] = for_all(x, y, x2, y2, u, v, moved.squared() <= allowed)
        return axioms

    def _of_the_upper_level(self) -> Axioms:
        given, axioms = self.given, Axioms()
        if "l_f1" in given:
            apart = (y2 - y).squared() if self.is_composed else squares(x2 - x, y2 - y)
            moved = squares(*differences(self.gradient(x2, y2), self.gradient(x, y)))
            axioms["grad f is Lipschitz"] = for_all(x, y, x2, y2, moved <= given["l_f1"] ** 2 * apart)
        if self.gradient_bound:
            axioms["grad f is bounded"] = for_all(x, y, squares(*self.gradient(x, y)) <= self.gradient_bound**2)
        if "B0" in given and "B1" in given:
            allowed = given["B0"] ** 2 + given["B1"] ** 2 * grad_F(x).squared()
            axioms["f_y grows with grad F"] = for_all(x, self.gradient(x, y_star(x))[-1].squared() <= allowed)
        return axioms

    def _restated(self) -> Axioms:
        """A constant that is given, and not derived, is one more assumption."""
        given, axioms = self.given, Axioms()
        if "L_y" in given:
            at = y if self.nesting.class_name == "bilevel" else None
            axioms["the given L_y"] = for_all(x, y, u, self.steep(given["L_y"], at))
        if "L_yx" in given:
            axioms["the given L_yx"] = self.bent(given["L_yx"])
        if "L_F" in given:
            axioms["the given L_F"] = self.smooth(given["L_F"])
        return axioms

    def _calculus(self) -> Axioms:
        """These three laws integrate a bound on a derivative along a segment. They hold no constant of the class."""
        step, drift = x2 - x, y_star(x2) - y_star(x)
        lipschitz = drift.squared() <= L.squared() * step.squared()
        taylor = 4 * (drift - self.J(x) * step).squared() <= L.squared() * step.squared().squared()
        descent = F(x2) <= F(x) + grad_F(x).dot(step) + Fraction(1, 2) * L * step.squared()
        laws = {
            "the mean value inequality": (for_all(x, u, self.steep(L)), lipschitz),
            "Taylor's remainder": (self.bent(L), taylor),
            "the descent lemma": (self.smooth(L), descent),
        }
        return {name: for_all(L, provided(L >= 0, bound, for_all(x, x2, law))) for name, (bound, law) in laws.items()}


def _square(value: Written | Fraction) -> Written | Fraction:
    return value.squared() if isinstance(value, Written) else value**2
