"""Members of the min-max classes whose values, gradients and maxima are all exact."""

from dataclasses import dataclass
from fractions import Fraction as F
from itertools import pairwise

from ratecert.certificates.core.forms import Vector


@dataclass
class Piecewise:
    """A function that is 0 and flat at 0, with one curvature to the left and pairs (from, curvature) to the right."""

    left: F
    right: list

    def at(self, z):
        """The value and the slope."""
        if z <= 0:
            return self.left * z * z / 2, self.left * z
        value = slope = F(0)
        for (start, curvature), (end, _) in pairwise([*self.right, (z, None)]):
            length = max(min(end, z) - start, 0)
            value, slope = value + slope * length + curvature * length**2 / 2, slope + curvature * length
        return value, slope

    def where_slope_is(self, slope):
        return slope and slope / (self.left if slope < 0 else self.right[0][1])


def kinked(left, right):
    return Piecewise(F(left), [(0, F(right))])


def bumpy(L):
    """Not convex: the curvature is -L on [1, 3/2]. It is PL with the constant L/7, which is attained at 3/2."""
    return Piecewise(F(L), [(0, F(L)), (1, -F(L)), (F(3, 2), F(L))])


FLAT = kinked(0, 0)


@dataclass
class Member:
    """f = sum phi_i(x_i) + x' C y - sum psi_j(y_j). A coupled psi_j must be `kinked`."""

    phi: list
    coupling: list
    psi: list

    def _pull(self, x):
        return [sum(row[j] * xi for row, xi in zip(self.coupling, x, strict=True)) for j in range(len(self.psi))]

    def f(self, x, y):
        own = sum(phi.at(xi)[0] for phi, xi in zip(self.phi, x, strict=True))
        return own + sum(pull * yj - psi.at(yj)[0] for pull, psi, yj in zip(self._pull(x), self.psi, y, strict=True))

    def grad_x(self, x, y):
        pulls = [sum(c * yj for c, yj in zip(row, y, strict=True)) for row in self.coupling]
        return [phi.at(xi)[1] + pull for phi, xi, pull in zip(self.phi, x, pulls, strict=True)]

    def grad_y(self, x, y):
        return [pull - psi.at(yj)[1] for pull, psi, yj in zip(self._pull(x), self.psi, y, strict=True)]

    def maximiser(self, x):
        return [psi.where_slope_is(pull) for psi, pull in zip(self.psi, self._pull(x), strict=True)]

    def grad_g(self, x):
        return self.grad_x(x, self.maximiser(x))

    def a(self, x):
        return self.f(x, self.maximiser(x))

    def b(self, x, y):
        return self.a(x) - self.f(x, y)

    def evaluator(self, model, x, y, errors=()):
        """Gives any form of the model its value on this member, from the state (x, y)."""
        sizes = {"x": len(x), "y": len(y)}
        vectors = {"x offset": Vector.of("x", x), "y offset": Vector.of("y", y)}
        vectors |= {"x*": Vector("x", {}), "y*": Vector("y", {}), **dict(errors)}
        values = {}
        for symbol, (function, points) in model.evaluations.items():
            at = [[point.substitute(vectors).coordinate(i) for i in range(sizes[point.space])] for point in points]
            result = getattr(self, function)(*at)
            if function in ("a", "b"):
                values[symbol] = result
            else:
                vectors[symbol] = Vector.of("y" if function == "grad_y" else "x", map(F, result))

        def evaluate(form):
            products = (
                weight * vectors[left].coordinate(i) * vectors[right].coordinate(i)
                for (space, left, right), weight in form.products.items()
                for i in range(sizes[space])
            )
            return sum(weight * values[name] for name, weight in form.values.items()) + sum(products)

        return evaluate
