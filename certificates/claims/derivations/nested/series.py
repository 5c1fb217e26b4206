"""Derives the mean and the second moment of the Neumann series, applied to any vector z."""

from fractions import Fraction
from functools import cached_property

from ratecert.certificates.axioms.nested.constants import coupling, moment_factor, power_stages
from ratecert.certificates.axioms.nested.problem import UNIT, g_yx, g_yy
from ratecert.certificates.axioms.nested.run import k, n, product_at
from ratecert.certificates.axioms.writing import Quantity, Written, for_all, summed, symbol, symbols, written
from ratecert.certificates.claims.derivations.leaves import linear, square
from ratecert.certificates.claims.derivations.moves import (
    at,
    averaged,
    by_induction,
    by_law,
    expected,
    generalised,
    last_term,
    within,
)
from ratecert.certificates.claims.derivations.nested.smoothness import Smoothness
from ratecert.certificates.claims.derivations.norms import gradient_step, transposed
from ratecert.certificates.claims.derivations.recurrences import COUNT, geometric_sum, iterated
from ratecert.certificates.core.logic import Sequent
from ratecert.certificates.core.sorts import INDEX, VECTOR

z = symbol("z", VECTOR)
i, j = symbols("i j", INDEX)


class Series:
    """The mean of X z is J' (z - w_N), where w_n is the mean of the first n factors applied to z."""

    def __init__(self, smoothness: Smoothness) -> None:
        self._smoothness, self._run, self._axiom = smoothness, smoothness.run, smoothness.axiom
        run = self._run
        self._N, self._top, self._H = int(run.nesting["N"]), run.constants.l_g, g_yy(*run.here)
        self._symmetric = self._axiom("g_yy is symmetric", *run.here)

    def _w(self, index: Quantity) -> Written:
        return (product_at(index) * z).mean(*self._run.here)

    def _spectrum(self, u: Written) -> Sequent:
        bounds = (self._axiom(f"g_yy is bounded {side}", *self._run.here) for side in ("below", "above"))
        return by_law("spectrum", [self._H, self._run.constants.mu, self._top, u], self._symmetric, *bounds)

    def _contracted(self, u: Written) -> Sequent:
        return gradient_step(u, self._H * u, 1 / self._top, (self._run.constants.mu, self._top), self._spectrum(u))

    def second_moment(self) -> tuple[Fraction, Sequent]:
        """Return M, and derive E|X z|^2 <= M |z|^2 given the sample of f_y."""
        run, axiom, p = self._run, self._axiom, self._run.nesting
        known, term, r = run.given_f_y, product_at(n) * z, moment_factor(p)
        if "r" in run.given:
            lines = [axiom("the given r", k, n, term)]
        else:
            lines = [axiom(f"the {moment} of a sample of g_yy", k, n, term) for moment in ("mean", "variance")]
            lines.append(self._contracted(term))
        stepped = (term - 1 / self._top * run.g_yy_hat * term).squared().mean(*known, product_at(n))
        factor = averaged(linear(stepped <= r * term.squared(), *lines), *known)

        def size(matrix: Written) -> Written:
            return (matrix * z).squared().mean(*known)

        step = linear(
            size(product_at(n + 1)) <= r * size(product_at(n)), factor, within(size, axiom("the next product", k, n))
        )
        stages = power_stages(r, self._N)
        total = geometric_sum(n, size(product_at(n)), r, stages, step, expected(square(term), *known))
        cut, cross = run.P * z, coupling(p) ** 2
        lines = [axiom(f"the {moment} of a sample of g_xy", k, cut) for moment in ("mean", "variance")]
        lines.append(transposed(g_yx(*run.here), cut, cross, lambda u: axiom("g_yx is bounded", *run.here, u)))
        last = linear(
            (run.g_xy_hat * cut).squared().mean(*known, run.P) <= (cross + p["sigma2_g2"]) * cut.squared(), *lines
        )
        M = (cross + p["sigma2_g2"]) / self._top**2 * self._N * stages[-1][2]
        lines = [averaged(last, *known), axiom("the second moment over the cutoff", k, z), total]
        return M, generalised(
            z, linear(size(run.X) <= M * z.squared(), *lines, within(size, axiom("the empty product", k)))
        )

    @cached_property
    def _first(self) -> Sequent:
        return within(lambda matrix: (matrix * z).mean(*self._run.here), self._axiom("the empty product", k))

    @cached_property
    def _recurrence(self) -> Sequent:
        here, w = self._run.here, self._w(n)
        unbiased = averaged(self._axiom("the mean of a sample of g_yy", k, n, product_at(n) * z), *here)
        stepped = within(lambda matrix: (matrix * z).mean(*here), self._axiom("the next product", k, n))
        return generalised(n, linear(self._w(n + 1).equals(w - 1 / self._top * self._H * w), unbiased, stepped))

    @cached_property
    def _shrinking(self) -> Sequent:
        q = 1 - self._run.constants.mu / self._top
        lines = self._contracted(self._w(n)), at(self._recurrence, n)
        return linear(self._w(n + 1).squared() <= q**2 * self._w(n).squared(), *lines)

    @cached_property
    def _mean(self) -> Sequent:
        run, H, w, J = self._run, self._H, self._w, self._run.J(*self._run.here).transposed()
        lines = [within(lambda total: H * total, last_term(n, COUNT, w(n))), at(self._recurrence, COUNT)]
        claim = (1 / self._top * H * summed(n, COUNT, w(n))).equals(z - w(COUNT))
        sums = by_induction(COUNT, claim, lambda: [self._first], lambda before: [before, *lines])
        cut = (run.P * z).mean(*run.here)
        lines = [
            averaged(self._axiom("the mean of a sample of g_xy", k, run.P * z), *run.here),
            within(lambda matrix: matrix.transposed() * cut, self._axiom("the implicit function", *run.here)),
            within(lambda matrix: J * matrix * cut, self._symmetric),
            within(lambda vector: J * H * vector, self._axiom("the mean over the cutoff", k, z)),
            within(lambda vector: J * vector, at(sums, self._N)),
        ]
        return linear((run.X * z).mean(*run.here).equals(J * (z - w(self._N))), *lines)

    def missed(self) -> Sequent:
        """Derive |E X z - J' z|^2 <= (L_y q^N)^2 |z|^2."""
        run, w, smoothness = self._run, self._w, self._smoothness
        stages = power_stages(1 - run.constants.mu / self._top, self._N)
        squared = [(count, power**2, Fraction(0)) for count, power, _ in stages]
        left = iterated(n, w(n).squared(), written(0), squared, self._shrinking, square(w(n)))
        error = (run.X * z).mean(*run.here) - run.J(*run.here).transposed() * z
        lines = self._mean, smoothness.pulled_back(run.here, w(self._N)), left, self._first
        return generalised(z, linear(error.squared() <= smoothness.slope**2 * squared[-1][1] * z.squared(), *lines))

    def _kept_short(self) -> Sequent:
        """Derive |w_N|^2 <= <w_0, w_N>. By symmetry, two steps more between the ends are one step on from each."""
        w, H, odd = self._w, self._H, self._N % 2
        above, shrinking = self._axiom("g_yy is bounded above", *self._run.here), generalised(n, self._shrinking)

        def first(j: Written) -> list[Sequent]:
            return [at(self._recurrence, j), self._spectrum(w(j)), by_law("form", [H, self._top * UNIT, w(j)], above)]

        def later(before: Sequent, j: Written) -> list[Sequent]:
            m = j + 2 * i + odd + 1
            swapped = by_law("adjoint", [H, w(j), w(m)]), within(lambda A: w(j).dot(A * w(m)), self._symmetric)
            steps = at(self._recurrence, j), at(self._recurrence, m)
            return [at(before, j + 1), *steps, *swapped, at(shrinking, m), square(w(m))]

        end = w(j + 2 * i + odd)
        return at(by_induction(i, for_all(j, end.squared() <= w(j).dot(end)), first, later), self._N // 2, 0)

    def mean_size(self) -> Sequent:
        """Derive |E X z|^2 <= L_y^2 |z|^2."""
        run, last = self._run, self._w(self._N)
        kept = linear((z - last).squared() <= z.squared(), self._kept_short(), self._first, square(last))
        lines = self._mean, self._smoothness.pulled_back(run.here, z - last), kept
        goal = (run.X * z).mean(*run.here).squared() <= self._smoothness.slope**2 * z.squared()
        return generalised(z, linear(goal, *lines))
