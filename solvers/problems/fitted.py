"""Fits the built-in problems to the constants of a certificate. They live on the host."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cache, partial
from math import inf

import numpy as np

from ratecert.certificates.axioms.classes.blocks import BLOCKS, Blocks
from ratecert.certificates.axioms.classes.finite.saddles import MeanOfSaddles
from ratecert.certificates.axioms.classes.finite.sums import MeanOfFunctions
from ratecert.certificates.axioms.classes.parts import Part
from ratecert.certificates.axioms.classes.sums import Sum
from ratecert.certificates.axioms.classes.two_sided_pl import TwoSidedPL
from ratecert.certificates.axioms.finite_sums.base import FiniteSum
from ratecert.certificates.axioms.finite_sums.katyusha import Katyusha
from ratecert.certificates.axioms.finite_sums.restarts import VrAgda
from ratecert.certificates.core.errors import InputError
from ratecert.certificates.settings.setting import Setting
from ratecert.solvers.arrays.backends import Backend
from ratecert.solvers.arrays.progress import silent
from ratecert.solvers.problems import Source
from ratecert.solvers.problems.components.scattered import COMPONENTS, Scattered
from ratecert.solvers.problems.data import CLASSIFICATION
from ratecert.solvers.problems.data.design import Design
from ratecert.solvers.problems.data.spectrum import Spectrum
from ratecert.solvers.problems.quadratic import Quadratic
from ratecert.solvers.problems.regression import logistic
from ratecert.solvers.problems.sampling import AnyProblem
from ratecert.solvers.problems.sine import Sine
from ratecert.solvers.problems.sums import SumProblem
from ratecert.solvers.problems.terms.base import Term
from ratecert.solvers.problems.terms.simple import Box, Linear, Mapped, Moved, OneNorm

DIMENSION = 6
# This is the least curvature over the greatest, in a class that has no least.
FLATTEST = Fraction(1, 1000)
TOO_NEAR = "no built-in problem has components whose L is this near mu: give a problem"
ORIGIN = np.zeros((DIMENSION, 1))
# The solution is away from 0, so that a stray weight decay shows.
SOLUTION = np.linspace(-1, 1.5, DIMENSION)[:, None]


def _bowl(backend: Backend, lo: Fraction, hi: Fraction) -> Term:
    """Make a quadratic with its axes turned, so that a step that treats coordinates apart shows."""
    turn = np.linalg.qr(np.random.default_rng(0).standard_normal((DIMENSION, DIMENSION)))[0]
    return Linear(backend, turn * np.geomspace(float(lo), float(hi), DIMENSION) @ turn.T, ORIGIN, ORIGIN)


def _term(backend: Backend, part: Part, unit: Fraction) -> Term:
    hi = Fraction(part.hi) if part.hi < inf else part.lo + unit
    lo = part.lo if part.lo > 0 else hi * FLATTEST
    if hi > 0 and part.admits(lo) and part.admits(hi):
        return _bowl(backend, lo, hi)
    if part.M:
        return OneNorm(backend, float(part.M) / DIMENSION**0.5, ORIGIN)
    return Box(backend, ORIGIN, ORIGIN, *((-0.5, 0.5) if part.admits(inf) else (None, None)))


def _through_a_map(term: Term, norm: Fraction) -> Term:
    """Take the term at K x, for a K that is not symmetric, so that a step that confuses it with K.T shows."""
    left, right = np.linalg.qr(np.random.default_rng(1).standard_normal((2, DIMENSION, DIMENSION)))[0]
    return Mapped(term, (1 - 1e-9) * float(norm) * left * np.geomspace(1, 0.1, DIMENSION) @ right, SOLUTION)


def _curved(c: Blocks) -> Blocks:
    """Give a class that has no least curvatures some that are all but 0."""
    L_xx, L_yy = (L or c.L * FLATTEST**2 for L in (c.L_xx, c.L_yy))
    return (
        c
        if c.mu
        else Blocks(L_xx * FLATTEST if c.L_xx else L_xx, L_yy * FLATTEST if c.L_yy else L_yy, L_xx, c.L_xy, L_yy)
    )


def _moved(backend: Backend, terms: list[Term]) -> SumProblem:
    return SumProblem(backend, [Moved(term, SOLUTION) for term in terms], SOLUTION)


@cache
def _table() -> tuple[Design, Spectrum]:
    return Source(standardize=True).read(CLASSIFICATION, silent)


def _logistic(backend: Backend, lo: Fraction, hi: Fraction) -> SumProblem:
    """Make a logistic problem whose features are scaled so that the curvature lies in [lo, hi]."""
    design, spectrum = _table()
    square = (hi - lo) * 4 * len(design.target) / spectrum.greatest
    scaled = replace(design, features=design.features * float(square * (1 - FLATTEST**3)) ** 0.5)
    return logistic(backend, scaled, replace(spectrum, greatest=spectrum.greatest * square), lo)


def in_class(backend: Backend, setting: Setting, unit: Fraction) -> Iterator[tuple[str, AnyProblem]]:
    """Yield named problems that lie in the setting's class. `unit` is a typical curvature."""
    members = setting.function_class
    if not isinstance(members, Sum):
        assert isinstance(members, TwoSidedPL)
        blocks, sine = _curved(members.blocks), Sine(backend)
        yield "quadratic", Quadratic(backend, DIMENSION, blocks, COMPONENTS)
        covered = (x <= sine.constants[n] if n[0] == "m" else x >= sine.constants[n] for n, x in vars(blocks).items())
        if members.metric_name == "gap" and all(covered):
            yield "sine", sine
        return
    terms = [_term(backend, part, unit / (part.norm or 1) ** 2) for part in members.parts]
    problem = _moved(backend, terms)
    if members.has_map:
        problem = replace(problem, terms=[*problem.terms[:-1], _through_a_map(terms[-1], members.parts[-1].norm)])
    yield "quadratic", problem
    part, *others = members.parts
    if (
        not others
        and "grad" in part.oracles
        and part.lo < part.hi
        and not any(c.step for c in setting.recurrence.calls)
    ):
        with suppress(InputError):  # It is no quadratic, or its constants are out of range.
            problem = _logistic(backend, part.lo if part.lo > 0 else Fraction(part.hi) * FLATTEST, Fraction(part.hi))
            yield "logistic", problem.within(members.name)[0]


def as_a_mean(backend: Backend, setting: Setting) -> AnyProblem:
    """Make a quadratic in a class of finite sums. Its components have up to 3/2 of its curvature beyond the ridge."""
    members, n = setting.function_class, setting.parameters["n"]
    if isinstance(members, MeanOfSaddles):
        c, finer = members.blocks, (members.each, members.rms)
        most = {name: min(getattr(c, name), *(2 * getattr(each, name) / 3 for each in finer)) for name in BLOCKS["L"]}
        if c.mu_x > most["L_xx"] or c.mu_y > most["L_yy"]:
            raise InputError(TOO_NEAR)
        return Quadratic(backend, DIMENSION, replace(c, **most), n)
    assert isinstance(members, MeanOfFunctions)
    (mean, *others), (_, _, hi, rms) = members.parts, members.components
    mu, L = mean.lo, min(Fraction(mean.hi), (2 * min(hi, rms) + mean.lo) / 3)
    whole = _moved(backend, [_bowl(backend, mu, L), *(_term(backend, part, L) for part in others)])
    return replace(whole, split=partial(Scattered, backend, whole.answer, {"x": DIMENSION}, {"mu": mu, "L": L}, n))


def for_theorem(backend: Backend, theorem: FiniteSum) -> AnyProblem:
    """Make a quadratic whose components have up to 3/2 of its curvature beyond the ridge, within the theorem's L."""
    mu, n = theorem.mu, Fraction(theorem.n)
    L = 2 * theorem.L / 3 + (0 if isinstance(theorem, VrAgda) else mu if isinstance(theorem, Katyusha) else mu / 3)
    if mu > L:
        raise InputError(TOO_NEAR)
    if isinstance(theorem, VrAgda):
        return Quadratic(backend, DIMENSION, Blocks.read({"mu": mu, "L": L}), n)
    whole = _moved(backend, [_bowl(backend, mu, L)])
    return replace(whole, split=partial(Scattered, backend, whole.answer, {"x": DIMENSION}, {"mu": mu, "L": L}, n))
