"""Derives how fast y*, its Jacobian and the hypergradient can change, which gives L_y, L_yx, L_F and L_f."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property

from ratecert.certificates.axioms.nested.constants import slope
from ratecert.certificates.axioms.nested.problem import UNIT, differences, g_yy, y_star
from ratecert.certificates.axioms.nested.run import Run
from ratecert.certificates.axioms.writing import Written, squares
from ratecert.certificates.claims.derivations.leaves import derive, linear, product, square
from ratecert.certificates.claims.derivations.moves import Grounds, Instances, at, by_law, shown, within
from ratecert.certificates.claims.derivations.norms import transposed, triangle
from ratecert.certificates.core.logic import Sequent

Point = tuple[Written, Written]


class Smoothness:
    """Smoothness holds the axioms of a run, and derives from them what is true at all points."""

    def __init__(self, run: Run) -> None:
        self.run, self.axioms, self.slope = run, run.axioms(), slope(run.nesting)
        self.axiom = Instances(self.axioms)
        # The graph of y* stretches a squared distance by at most this.
        self.stretch = 1 + self.slope**2
        # Between two points, J changes by at most this times the root of their stretched squared distance.
        self._turning = (run.row_constant or 0) / run.constants.mu

    def _by_calculus(self, name: str, constant: Fraction, grounds: Grounds) -> Sequent:
        """Apply a law of calculus, where the grounds bound the derivative by the constant."""
        rule = self.axiom(name, constant)
        rule = derive("apply", rule, linear(rule.formula.args[0]))
        return derive("apply", rule, shown(rule.formula.args[0], grounds))

    def _coercive(self, point: Point, u: Written) -> Sequent:
        """Derive mu^2 |u|^2 <= |g_yy u|^2."""
        mu, H = self.run.constants.mu, g_yy(*point)
        form = by_law("form", [mu * UNIT, H, u], self.axiom("g_yy is bounded below", *point))
        return linear(mu**2 * u.squared() <= (H * u).squared(), form, square(H * u - mu * u))

    def _implicit(self, point: Point, u: Written) -> Sequent:
        return within(lambda matrix: matrix * u, self.axiom("the implicit function", *point))

    def steepness(self, point: Point, u: Written) -> Sequent:
        """Derive |J u|^2 <= L_y^2 |u|^2."""
        if "the given L_y" in self.axioms:
            return self.axiom("the given L_y", *point, u)
        if self.run.is_composed:
            return self.axiom("m is Lipschitz", point[0], u)
        image = self.run.J(*point) * u
        lines = self._coercive(point, image), self._implicit(point, u), self.axiom("g_yx is bounded", *point, u)
        return linear(image.squared() <= self.slope**2 * u.squared(), *lines)

    def pulled_back(self, point: Point, v: Written) -> Sequent:
        """Bound |J' v|^2. The constants of a composition use l_m0 for this, even where L_y is given."""
        J = self.run.J(*point)
        if self.run.is_composed:
            return transposed(J, v, self.run.given["l_m0"] ** 2, lambda u: self.axiom("m is Lipschitz", point[0], u))
        return transposed(J, v, self.slope**2, lambda u: self.steepness(point, u))

    def stretched(self, point: Point, a: Written, b: Written) -> Sequent:
        """Derive |a + J' b|^2 <= (1 + L_y^2) (|a|^2 + |b|^2)."""
        image = self.run.J(*point).transposed() * b
        lines = self.pulled_back(point, b), square(self.slope**2 * a - image)
        return linear((a + image).squared() <= self.stretch * squares(a, b), *lines)

    @cached_property
    def drift(self) -> Sequent:
        """Derive that y* is L_y-Lipschitz."""
        return self._by_calculus(
            "the mean value inequality", self.slope, lambda x, u: [self.steepness((x, y_star(x)), u)]
        )

    def _apart(self, base: Point, other: Point) -> tuple[Written, Sequent]:
        """Return the squared distance of two points, and its sign."""
        parts = differences(other, base)
        return squares(*parts), linear(squares(*parts) >= 0, *map(square, parts))

    def _turn(self, base: Point, other: Point, u: Written) -> Sequent:
        """Bound |(J(other) - J(base)) u|^2, since g_yy(other) takes that vector to a change of [g_yx, g_yy]."""
        run, (apart, sign) = self.run, self._apart(base, other)
        image, turned = run.J(*base) * u, (run.J(*other) - run.J(*base)) * u
        most = self._turning**2 * self.stretch * apart
        lines = [self._implicit(base, u), self._implicit(other, u), self._coercive(other, turned)]
        lines += [self.axiom("[g_yx, g_yy] is Lipschitz", *base, *other, u, image)]
        return linear(turned.squared() <= most * u.squared(), *lines, product(sign, self.steepness(base, u)))

    def turned_back(self, base: Point, other: Point, v: Written) -> Sequent:
        """Bound |(J(other) - J(base))' v|^2."""
        run = self.run
        change = run.J(*other) - run.J(*base)
        if run.is_composed:
            step = other[0] - base[0]
            most = run.given["l_m1"] ** 2 * step.squared()
            return transposed(
                change, v, most, lambda u: self.axiom("Dm is Lipschitz", base[0], other[0], u), square(step)
            )
        apart, sign = self._apart(base, other)
        most = self._turning**2 * self.stretch * apart
        return transposed(change, v, most, lambda u: self._turn(base, other, u), sign)

    def _bounded(self, point: Point, sign: Sequent) -> list[Sequent]:
        """Multiply the bound on grad f by a sign. Where none is given, the turn of J is zero."""
        if "grad f is bounded" not in self.axioms:
            return []
        bounded = self.axiom("grad f is bounded", *point)
        blocks = self.run.gradient(*point)
        last = linear(blocks[-1].squared() <= bounded.formula.args[1], bounded, square(blocks[0]))
        return [product(sign, last)]

    def _change(self, base: Point, other: Point) -> tuple[list[Written], Written, list[Sequent]]:
        """Split a change of f_x + J' f_y into that of grad f, and that of J, and bound the second."""
        run = self.run
        gradient = run.gradient(*other)
        lines = [self.axiom("grad f is Lipschitz", *base, *other), self.turned_back(base, other, gradient[-1])]
        turned = (run.J(*other) - run.J(*base)).transposed() * gradient[-1]
        return differences(gradient, run.gradient(*base)), turned, lines

    def bilevel_change(self, base: Point, other: Point) -> Sequent:
        """Bound the change of f_x + J' f_y between two points."""
        run, (apart, sign), (moved, turned, lines) = self.run, self._apart(base, other), self._change(base, other)
        turning = self._turning * (run.gradient_bound or 0)
        first = run.pulled(run.J(*base).transposed(), moved), run.given["l_f1"]
        lines += [sign, self.stretched(base, *moved), *self._bounded(other, sign)]
        return triangle(first, (turned, turning), self.stretch * apart, *lines)

    def _composed_change(self, base: Point, other: Point) -> Sequent:
        run, step, (moved, turned, lines) = self.run, other[0] - base[0], self._change(base, other)
        given = run.given
        drift = self._by_calculus(
            "the mean value inequality", given["l_m0"], lambda x, u: [self.axiom("m is Lipschitz", x, u)]
        )
        first = run.J(*base).transposed() * moved[0], given["l_m0"] ** 2 * given["l_f1"]
        lines += [square(step), self.pulled_back(base, moved[0]), at(drift, base[0], other[0])]
        lines += self._bounded(other, square(step))
        return triangle(first, (turned, given["l_m1"] * (run.gradient_bound or 0)), step.squared(), *lines)

    def _smooth(self, x: Written, x2: Written) -> Sequence[Sequent]:
        run, base, other = self.run, (x, y_star(x)), (x2, y_star(x2))
        if "the given L_F" in self.axioms:
            return [self.axiom("the given L_F", x, x2)]
        if run.is_min_max:
            change = self.axiom("grad f is Lipschitz", *base, *other)
        else:
            change = self._composed_change(base, other) if run.is_composed else self.bilevel_change(base, other)
        formulas = [self.axiom("the hypergradient", point) for point in (x, x2)]
        return [change, *formulas, at(self.drift, x, x2), square(x2 - x)]

    def descent(self) -> Sequent:
        """Derive the descent lemma for F, with L_F."""
        return self._by_calculus("the descent lemma", self.run.constants.L_F, self._smooth)

    def _bent(self, x: Written, x2: Written, u: Written) -> Sequence[Sequent]:
        spare = product(square(x2 - x), square(u))
        for name in "the given L_yx", "Dm is Lipschitz":
            if name in self.axioms:
                return [self.axiom(name, x, x2, u), spare]
        return [self._turn((x, y_star(x)), (x2, y_star(x2)), u), product(at(self.drift, x, x2), square(u)), spare]

    def remainder(self) -> Sequent:
        """Derive the bound on the remainder of y*'s expansion, with L_yx."""
        return self._by_calculus("Taylor's remainder", self.run.constants.L_yx, self._bent)
