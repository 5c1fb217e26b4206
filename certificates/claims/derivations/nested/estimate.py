"""Derives the lag, the bias, the variance and the second moment of the estimate h, which are the facts I3 to I5."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property

from ratecert.certificates.axioms.nested.problem import differences, grad_F, y_star
from ratecert.certificates.axioms.nested.run import k
from ratecert.certificates.axioms.writing import Written, squares
from ratecert.certificates.claims.derivations.leaves import derive, linear, square
from ratecert.certificates.claims.derivations.moves import at, averaged, expected, generalised, within
from ratecert.certificates.claims.derivations.nested.series import Series, z
from ratecert.certificates.claims.derivations.nested.smoothness import Smoothness
from ratecert.certificates.claims.derivations.norms import triangle
from ratecert.certificates.core.logic import Sequent


class Estimate:
    """The estimate is a `steady` part, which has the true grad f, and a part that is linear in the errors of grad f."""

    def __init__(self, smoothness: Smoothness) -> None:
        self._smoothness, self._run, self._axiom = smoothness, smoothness.run, smoothness.axiom
        run = self._run
        self._best = run.x, y_star(run.x)
        self._gradient = run.gradient(*run.here)
        self._errors, self._steady = differences(run.samples, self._gradient), run.pulled(run.X, self._gradient)
        self._moved = differences(self._gradient, run.gradient(*self._best))

    def bound(self, part: str) -> Sequent:
        """Derive one of the run's `estimate_bounds`, unless it is given."""
        if (name := f"the given {part}") in self._smoothness.axioms:
            return self._axiom(name, k)
        run = self._run
        grounds = {"lag": self._lag, "bias": self._bias, "variance": self._variance, "second moment": self._moment}
        signs = square(grad_F(run.x)), square(run.y - y_star(run.x))
        return linear(run.estimate_bounds()[part], *grounds[part](), *signs)

    @cached_property
    def _series(self) -> Series:
        return Series(self._smoothness)

    def _of_Dm(self, vector: Written) -> list[Sequent]:
        return [self._axiom(f"the {moment} of a sample of Dm", k, vector) for moment in ("mean", "variance")]

    @cached_property
    def _gain(self) -> tuple[Fraction, Sequent]:
        """Return M, and derive E|X z|^2 <= M |z|^2 for every z, given the sample of f_y."""
        run, smoothness = self._run, self._smoothness
        if run.nesting.is_neumann:
            return self._series.second_moment()
        M, lines = smoothness.slope**2, [smoothness.pulled_back(run.here, z)]
        if run.is_composed:
            M, lines = run.given["l_m0"] ** 2 + run.nesting["sigma2_m1"], lines + self._of_Dm(z)
        return M, generalised(z, linear((run.X * z).squared().mean(*run.given_f_y) <= M * z.squared(), *lines))

    def _carried(self, blocks: Sequence[Written]) -> list[Sequent]:
        """Give the lines that bound E|a + X b|^2 by a multiple of E(|a|^2 + |b|^2), for the blocks a and b."""
        run = self._run
        if run.is_min_max:
            return []
        M, gain = self._gain
        lines = [averaged(at(gain, blocks[-1]), *run.here)]
        return lines if run.is_composed else [*lines, expected(square(M * blocks[0] - run.X * blocks[1]), *run.here)]

    @cached_property
    def _unbiased(self) -> list[Sequent]:
        run = self._run
        lines = [self._axiom(f"the mean of a sample of {block}", k) for block in run.blocks]
        return lines if run.is_min_max else [*lines[:-1], within(lambda vector: run.X * vector, lines[-1])]

    @cached_property
    def _mean(self) -> Sequent:
        run = self._run
        given_X = linear(run.pulled(run.X, run.samples).mean(*run.given_X).equals(self._steady), *self._unbiased)
        lines = averaged(given_X, *run.here), within(lambda h: h.mean(*run.here), self._axiom("the estimate", k))
        return linear(run.h_mean.equals(self._steady.mean(*run.here)), *lines)

    def _about(self, centre: Written) -> list[Sequent]:
        """Give the lines that bound E|h - centre|^2 by E|steady - centre|^2 and the variance of grad f."""
        run = self._run
        whole = (run.pulled(run.X, run.samples) - centre).squared().mean(*run.given_X)
        noise = run.pulled(run.X, self._errors).squared().mean(*run.given_X)
        return [
            within(lambda h: (h - centre).squared().mean(*run.here), self._axiom("the estimate", k)),
            averaged(linear(whole <= (self._steady - centre).squared() + noise, *self._unbiased), *run.here),
            derive("tower", noise.mean(*run.here)),
            averaged(self._axiom("the variance of a sample of grad f", k), *run.here),
            *self._carried(self._errors),
        ]

    def _bounded(self) -> list[Sequent]:
        if "grad f is bounded" not in self._smoothness.axioms:
            return []
        return [self._axiom("grad f is bounded", *self._run.here), square(self._gradient[0])]

    def _summand(self) -> list[Sequent]:
        """Give the lines that bound the square of the f_y at which the bias is measured."""
        if not self._run.has_growth:
            return self._bounded()
        return [self._axiom("f_y grows with grad F", self._run.x)]

    def _variance(self) -> list[Sequent]:
        run, f_y = self._run, self._gradient[-1]
        centre, lines = self._steady, []
        if run.is_composed:
            centre = run.J(run.x).transposed() * f_y
            lines = [averaged(self._of_Dm(f_y)[1], *run.here), *self._bounded()]
        elif run.nesting.is_neumann:
            centre, lines = self._gradient[0], [averaged(at(self._gain[1], f_y), *run.here), *self._summand()]
            if run.has_growth:
                lines += [self._axiom("grad f is Lipschitz", *self._best, *run.here), square(self._moved[0])]
                lines.append(square(f_y - 2 * run.summand))
        return [*self._about(centre), square(run.h_mean - centre), *lines]

    def _moment(self) -> list[Sequent]:
        return [*self._about(0 * self._run.x), *self._carried(self._gradient), *self._bounded()]

    def _bias(self) -> list[Sequent]:
        run = self._run
        return [at(self._series.missed(), run.summand), *self._summand()] if run.nesting.is_neumann else []

    def _lag(self) -> list[Sequent]:
        run, smoothness, moved = self._run, self._smoothness, self._moved
        lines = [self._mean, self._axiom("the hypergradient", run.x)]
        if run.is_min_max:
            return [*lines, self._axiom("f_x is Lipschitz in y", *self._best, run.y)]
        lipschitz = self._axiom("grad f is Lipschitz", *self._best, *run.here)
        if run.is_composed:
            unbiased = averaged(self._of_Dm(self._gradient[0])[0], *run.here)
            return [*lines, unbiased, smoothness.pulled_back(run.here, moved[0]), lipschitz]
        if not (run.nesting.is_neumann and run.has_growth):
            return [*lines, smoothness.bilevel_change(self._best, run.here)]
        image = (run.X * moved[1]).mean(*run.here)
        parts = at(self._series.mean_size(), moved[1]), square(smoothness.slope**2 * moved[0] - image)
        stretched = linear((moved[0] + image).squared() <= smoothness.stretch * squares(*moved), *parts)
        turned = (run.J(*run.here) - run.J(run.x)).transposed() * run.summand
        grounds = stretched, lipschitz, smoothness.turned_back(self._best, run.here, run.summand)
        first, sign = (moved[0] + image, run.given["l_f1"]), square(run.y - y_star(run.x))
        return [*lines, triangle(first, (turned, Fraction(0)), smoothness.stretch * run.D, *grounds, sign)]
