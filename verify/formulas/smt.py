"""Asks z3 questions about polynomials, each in a worker, since z3 has ignored its own time limit."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial, reduce
from typing import Any, NamedTuple

import z3

from ratecert.certificates.core.polynomials import Polynomial
from ratecert.certificates.core.statements import ZERO, Condition
from ratecert.certificates.format.rationals import ratio_text
from ratecert.certificates.witnesses.surds import Real, square_root
from ratecert.solvers.arrays.progress import Progress, silent
from ratecert.verify.formulas.concrete import SIMPLE
from ratecert.verify.formulas.sampling import COMPARISONS, NONZERO
from ratecert.verify.worker import Unfinished, within

POLISH_SECONDS, GRACE_SECONDS = 0.6, 1.0


class Logic(NamedTuple):
    """A logic node is the `and`, `or` or `not` of formulas, or says that one holds for `all` values of `bound`."""

    op: str
    parts: Sequence["Condition | Logic"]
    bound: Sequence[str] = ()


Formula = Condition | Logic
# The triple (a, b, c) stands for a + b sqrt(c).
_Number = tuple[Fraction, Fraction, Fraction]


@dataclass(frozen=True)
class Answer:
    """An answer is what z3 found. `needed` holds the positions of formulas that suffice for `unsat`."""

    status: str
    numbers: Mapping[str, _Number] = field(default_factory=dict)
    needed: Sequence[int] = ()

    @property
    def values(self) -> dict[str, Real]:
        return {name: a + b * square_root(c) for name, (a, b, c) in self.numbers.items()}


class _Problem:
    def __init__(self, formulas: Sequence[Formula]) -> None:
        self.variables: dict[str, Any] = {}
        self.assertions = [self._formula(formula) for formula in formulas]

    def _variable(self, name: str) -> Any:
        if name not in self.variables:
            self.variables[name] = z3.Real(f"v{len(self.variables)}")
        return self.variables[name]

    def _polynomial(self, p: Polynomial) -> Any:
        terms = [z3.Product(_rational(Fraction(c)), *map(self._variable, m)) for m, c in sorted(p.terms.items())]
        return z3.Sum(terms) if terms else z3.RealVal(0)

    def _formula(self, formula: Formula) -> Any:
        if isinstance(formula, Logic):
            parts = [self._formula(part) for part in formula.parts]
            if formula.op == "all":
                return z3.ForAll(list(map(self._variable, formula.bound)), *parts) if formula.bound else parts[0]
            return {"and": z3.And, "or": z3.Or, "not": z3.Not}[formula.op](*parts)
        # z3 never sees a division: each negative divisor turns the inequality round.
        numerator, compare = self._polynomial(formula.ratio.numerator), COMPARISONS[formula.sign]
        flips = [self._polynomial(divisor) < 0 for divisor, power in formula.ratio.divisors.items() if power % 2]
        if not flips or formula.sign in (ZERO, NONZERO):
            return compare(numerator, 0)
        return z3.If(reduce(z3.Xor, flips), compare(-numerator, 0), compare(numerator, 0))


def _rational(value: Fraction) -> Any:
    return z3.RealVal(ratio_text(value))


def _check(assertions: Sequence[Any], seconds: float, make: Callable[[], Any]) -> tuple[str, Any]:
    solver = make()
    solver.set(timeout=max(1, int(1000 * seconds)))
    solver.add(*assertions)
    status = str(solver.check())
    return status, solver.model() if status == "sat" else None


def _number(value: Any) -> _Number:
    """Convert z3's number, exactly up to degree 2. Beyond that it is only near, and the replay decides on it."""
    if z3.is_rational_value(value):
        return value.as_fraction(), Fraction(0), Fraction(0)
    near, coefficients = value.approx(30).as_fraction(), [c.as_fraction() for c in value.poly()]
    if len(coefficients) != 3:
        return near, Fraction(0), Fraction(0)
    centre = -coefficients[1] / (2 * coefficients[2])
    return centre, Fraction(1 if near > centre else -1), centre**2 - coefficients[0] / coefficients[2]


def _polished(problem: _Problem, model: Any, make: Callable[[], Any]) -> Any:
    """Simplify a model by fixing one variable after another at the simplest value that leaves a solution."""
    fixed, deadline = list(problem.assertions), time.monotonic() + POLISH_SECONDS
    for variable in problem.variables.values():
        a, b, c = _number(model.eval(variable, model_completion=True))
        near = a + b * Fraction(float(c) ** 0.5) if b else a
        rounded = [Fraction(f"{float(near):.{digits}e}") for digits in range(4)] if abs(near) < 10**300 else []
        for value in dict.fromkeys([*SIMPLE[:5], near.limit_denominator(12), *rounded]):
            if time.monotonic() > deadline:
                return model
            status, better = (
                ("sat", model) if not b and value == a else _check([*fixed, variable == _rational(value)], 0.05, make)
            )
            if status == "sat":
                model = better
                fixed.append(variable == _rational(value))
                break
    return model


def _needed(assertions: list[Any], make: Callable[[], Any]) -> list[int]:
    kept, deadline = dict(enumerate(assertions)), time.monotonic() + POLISH_SECONDS
    for index in list(kept):
        others = [assertion for other, assertion in kept.items() if other != index]
        if time.monotonic() < deadline and _check(others, 0.1, make)[0] == "unsat":
            del kept[index]
    return list(kept)


def _ask(formulas: Sequence[Formula], seconds: float, polish: bool, progress: Progress) -> Answer:
    problem, nlsat = _Problem(formulas), partial(z3.SolverFor, "QF_NRA")
    quantified = any(isinstance(formula, Logic) and formula.op == "all" for formula in formulas)
    # The two procedures are slow on different problems.
    turns = (
        [(partial(z3.SolverFor, "NRA"), 1.0)] if quantified else [(nlsat, 0.1), (z3.SimpleSolver, 0.3), (nlsat, 0.6)]
    )
    for make, share in turns:
        status, model = _check(problem.assertions, share * seconds, make)
        if status == "unsat":
            return Answer(status, needed=_needed(problem.assertions, make) if polish else range(len(formulas)))
        if status == "sat":
            model = _polished(problem, model, make) if polish else model
            found = {name: model.eval(variable, model_completion=True) for name, variable in problem.variables.items()}
            return Answer(status, {name: _number(value) for name, value in found.items()})
    return Answer("unknown")


def solve(formulas: Sequence[Formula], seconds: float, *, polish: bool = False) -> Answer:
    """Ask whether all the formulas can hold. `polish` spends a little more on a simple solution or fewer needs."""
    try:
        return within(seconds + POLISH_SECONDS + GRACE_SECONDS, partial(_ask, formulas, seconds, polish), silent)
    except (Unfinished, z3.Z3Exception):
        return Answer("unknown")
