"""States what a run of ALSET is, what is assumed of its samples, and what a claim says of it.

The inner iterates of step k are y_(k,t), and the next step starts from y_(k,T). The inner loop and the series are
thought to go on for ever with fresh samples, which changes nothing that the run uses. A name with `hat` is a sample.
"""

from fractions import Fraction
from types import SimpleNamespace

from ratecert.certificates.axioms.nested.problem import (
    UNIT,
    F,
    F_low,
    Problem,
    differences,
    g_y,
    g_yx,
    g_yy,
    grad_F,
    u,
    y_star,
)
from ratecert.certificates.axioms.nested.setting import Nesting
from ratecert.certificates.axioms.nested.theorem import Descent
from ratecert.certificates.axioms.writing import Axioms, Quantity, Written, for_all, squares, summed, symbol, symbols
from ratecert.certificates.core.sorts import INDEX, RANDOM, VECTOR
from ratecert.certificates.methods.alset import inner_loop, outer_step

RANDOM_MATRIX = "matrix@never"
k, t, n = symbols("k t n", INDEX)


def x_at(k: Quantity) -> Written:
    return symbol("x_{#}", RANDOM, k)


def y_at(k: Quantity, t: Quantity) -> Written:
    return symbol("y_{#,#}", RANDOM, k, t)


def product_at(n: Quantity) -> Written:
    """Return the product of the first n factors of the series in step k."""
    return symbol("P_{#,#}", RANDOM_MATRIX, k, n)


def gap_at(x: Written) -> Written:
    return F(x) - F_low


def distance_at(x: Written, y: Written) -> Written:
    return (y - y_star(x)).squared()


def potential(descent: Descent, x: Written, y: Written, best: Written | None = None) -> Written:
    """Return V. Its distance is from `best`, which is y*(x) by default."""
    return descent.gap * gap_at(x) + descent.distance * (y - (best or y_star(x))).squared()


class Run(Problem):
    """A run names what step k does. Its estimate `h` is taken at (`x`, `y`), as f_x + `X` f_y for samples of these."""

    def __init__(self, nesting: Nesting) -> None:
        super().__init__(nesting)
        self.x, self.y, self.h = x_at(k), y_at(k, nesting["T"]), symbol("h_{#}", RANDOM, k)
        self.here, self.G, self.D = (self.x, self.y), grad_F(self.x).squared(), distance_at(self.x, self.y)
        self.x_next, self.y_next = outer_step(
            lambda *_: self.y, lambda *_: self.h, self.x, y_at(k, 0), alpha=nesting["alpha"]
        )
        self.g_y_hat = symbol("g_y_hat_{#,#}", RANDOM, k, t)
        self.samples = [symbol(f"{block}_hat_{{#}}", RANDOM, k) for block in self.blocks]
        self.g_yy_hat, self.P = symbol("g_yy_hat_{#,#}", RANDOM_MATRIX, k, n), symbol("P_{#}", RANDOM_MATRIX, k)
        self.g_xy_hat, self.Dm_hat = (symbol(f"{name}_hat_{{#}}", RANDOM_MATRIX, k) for name in ("g_xy", "Dm"))
        self.X, drawn = self.J(*self.here).transposed(), []
        if nesting.is_neumann:
            self.X, drawn = -nesting["N"] / nesting["l_g1"] * self.g_xy_hat * self.P, [self.g_xy_hat, self.P]
        elif self.is_composed:
            self.X, drawn = self.Dm_hat.transposed(), [self.Dm_hat]
        # The samples of grad f and those in X are independent, so each kind is unbiased given the other.
        self.given_X, self.given_f_y = (*self.here, *drawn), (*self.here, self.samples[-1])
        self.h_mean, self.has_growth = self.h.mean(*self.here), "B0" in self.given or "B1" in self.given
        # If L_f and a bias are both given, any split of the error of h into lag and bias will do.
        self.has_free_bias = "L_f" in self.given and ("b" in self.given or "m1" in self.given)

    @property
    def summand(self) -> Written:
        """Return the f_y at which the bias of the series is measured. B0 and B1 bound it at y* only."""
        return self.gradient(self.x, y_star(self.x) if self.has_growth else self.y)[-1]

    @property
    def bias(self) -> Written:
        """Return what the series misses."""
        if self.has_free_bias:
            return symbol("bias", VECTOR, *self.here, k)
        if not self.nesting.is_neumann:
            return 0 * self.h_mean
        return (self.X * self.summand).mean(*self.here) - self.J(*self.here).transposed() * self.summand

    @property
    def lag(self) -> Written:
        return self.h_mean - grad_F(self.x) - self.bias

    def estimate_bounds(self) -> Axioms:
        """State I3 in its two parts, I4 and I5, at the constants of the claim."""
        c = self.constants
        return {
            "lag": self.lag.squared() <= c.L_f**2 * self.D,
            "bias": self.bias.squared() <= c.b**2 + c.m1 / 2 * self.G,
            "variance": (self.h - self.h_mean).squared().mean(*self.here) <= c.S0 + c.S1 * self.G + c.S2 * self.D,
            "second moment": self.h.squared().mean(*self.here) <= c.Ch,
        }

    def axioms(self) -> Axioms:
        x, y, p = x_at(0), y_at(0, 0), self.nesting
        each_step = self._of_the_steps() | self._of_the_gradient_samples() | self._of_the_estimate()
        if p.is_neumann:
            each_step |= self._of_the_series()
        elif self.is_composed:
            each_step |= self._sampled("Dm", self.X, self.J(self.x).transposed(), p["sigma2_m1"], self.given_f_y)
        return {
            **super().axioms(),
            **{name: for_all(k, axiom) for name, axiom in each_step.items()},
            "the first gap": gap_at(x).mean() <= p["gap0"],
            "the first distance": distance_at(x, y).mean() <= p["dist0"],
        }

    def descent(self, descent: Descent) -> Written:
        """State that E V_(k+1) + E G <= E V_k + floor."""
        before, after = (potential(descent, x_at(step), y_at(step, 0)).mean() for step in (k, k + 1))
        return after + self.G.mean() <= before + descent.floor

    def stationarity(self, bound: Fraction) -> Written:
        """State that the mean of E|grad F(x_k)|^2 over k < K is at most the bound."""
        return 1 / self.nesting["K"] * summed(k, self.nesting["K"], self.G.mean()) <= bound

    def _of_the_steps(self) -> Axioms:
        c, before, sample = self.constants, (self.x, y_at(k, t)), self.g_y_hat
        stepped = inner_loop(SimpleNamespace(grad_g=lambda *_: sample), *before, beta=self.nesting["beta"], T=1)
        allowed = c.sigma2 + c.w1 * distance_at(*before) + c.w2 * self.G
        return {
            "the inner step": for_all(t, y_at(k, t + 1).equals(stepped)),
            "the mean of a sample of g_y": for_all(t, sample.mean(*before).equals(g_y(*before))),
            "the variance of a sample of g_y": for_all(t, (sample - g_y(*before)).squared().mean(*before) <= allowed),
            "the estimate": self.h.equals(self.pulled(self.X, self.samples)),
            "the next x": x_at(k + 1).equals(self.x_next),
            "the next y": y_at(k + 1, 0).equals(self.y_next),
        }

    def _of_the_gradient_samples(self) -> Axioms:
        p, exact = self.nesting, self.gradient(*self.here)
        allowed = p["sigma2_f"] + p["v1"] * self.D + p["v2"] * self.G
        variance = squares(*differences(self.samples, exact)).mean(*self.given_X) <= allowed
        return {
            f"the mean of a sample of {block}": sample.mean(*self.given_X).equals(value)
            for block, sample, value in zip(self.blocks, self.samples, exact, strict=True)
        } | {"the variance of a sample of grad f": variance}

    def _of_the_estimate(self) -> Axioms:
        """A constant that is given, and not derived, makes its bound one more assumption."""
        names = {"lag": ["L_f"], "bias": ["b", "m1"], "variance": ["S0", "S1", "S2"]}
        names["second moment"] = ["Ch"] if self.constants.L_yx else []
        bounds = self.estimate_bounds()
        return {f"the given {part}": bounds[part] for part in bounds if any(each in self.given for each in names[part])}

    def _sampled(
        self, name: str, sample: Written, exact: Written, most: Fraction, known: tuple[Written, ...]
    ) -> Axioms:
        error = (sample * u - exact * u).squared().mean(*known)
        return {
            f"the mean of a sample of {name}": for_all(u, (sample * u).mean(*known).equals(exact * u)),
            f"the variance of a sample of {name}": for_all(u, error <= most * u.squared()),
        }

    def _of_the_series(self) -> Axioms:
        """P is the product of the first N' factors, where N' is uniform on 0 to N - 1 and independent of all else."""
        p, before = self.nesting, (*self.given_f_y, product_at(n))
        factor, N, cut, whole = UNIT - 1 / p["l_g1"] * self.g_yy_hat, p["N"], self.P * u, product_at(n) * u
        each_factor = self._sampled("g_yy", self.g_yy_hat, g_yy(*self.here), p["sigma2_g2"], before)
        each_factor["the next product"] = product_at(n + 1).equals(factor * product_at(n))
        if "r" in self.given:
            each_factor["the given r"] = for_all(u, (factor * u).squared().mean(*before) <= p["r"] * u.squared())
        mean = cut.mean(*self.here).equals(1 / N * summed(n, N, whole.mean(*self.here)))
        moment = cut.squared().mean(*self.given_f_y).equals(1 / N * summed(n, N, whole.squared().mean(*self.given_f_y)))
        g_xy = g_yx(*self.here).transposed()
        return {
            "the empty product": product_at(0).equals(UNIT),
            **{name: for_all(n, axiom) for name, axiom in each_factor.items()},
            "the mean over the cutoff": for_all(u, mean),
            "the second moment over the cutoff": for_all(u, moment),
            **self._sampled("g_xy", self.g_xy_hat, g_xy, p["sigma2_g2"], (*self.given_f_y, self.P)),
        }
