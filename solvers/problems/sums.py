"""Defines a problem that is a sum of terms, and finds the constants with which it lies in a class."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction

import numpy as np

from ratecert.certificates.axioms.classes import terms_of
from ratecert.certificates.axioms.classes.parts import spelt_constants
from ratecert.certificates.axioms.kinds import KINDS
from ratecert.certificates.axioms.oracles import ORACLES
from ratecert.certificates.core.errors import InputError
from ratecert.solvers.arrays.backends import Array, Backend
from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.problems.components.base import Components
from ratecert.solvers.problems.terms.base import Term
from ratecert.solvers.problems.terms.simple import Box, Displacement


@dataclass(frozen=True)
class SumProblem:
    """The terms' slopes at the `solution`, a column, sum to zero but for `residual`. `allowed` moves a start inside."""

    backend: Backend
    terms: Sequence[Term]
    solution: Floats
    residual: float = 0.0
    allowed: Callable[[Floats], Floats] = np.asarray
    warnings: tuple[str, ...] = ()
    rows: int = 0
    # This builds the first term as a mean of components, if it is one.
    split: Callable[[], Components] | None = None
    # A user may give a stochastic gradient of that term, bounds on its variance, and starts of their own.
    sample: Callable[[Array, Sequence[np.random.Generator]], Array] | None = None
    variances: Mapping[str, Fraction] = field(default_factory=dict)
    begin: Callable[[np.random.Generator, int], Floats] | None = None
    # This builds the first term as one that is taken at K x, if it can be written so.
    composed: Callable[[], Term] | None = None
    # The gradient at a numerical solution has this length.
    tilt: float = 0.0

    def start(self, random: np.random.Generator, run: int) -> tuple[Floats]:
        """Start the first run at zero unless that is the solution, and the others at random points of its scale."""
        if self.begin:
            return (self.begin(random, run),)
        spread = (np.abs(self.solution).max() if run else 0.0) if self.solution.any() else 1.0
        return (self.allowed(spread * random.standard_normal(len(self.solution))),)

    def answer(self, oracle: str, term: int, points: Sequence[Array], step: float | None) -> Array:
        """Call the function that the term has for this oracle."""
        function = getattr(self.terms[term], ORACLES[oracle].function, None)
        if function is None:
            raise InputError(f"the method needs the oracle {oracle}, which this problem does not answer")
        return function(*points) if step is None else function(*points, step)

    def value(self, term: int, x: Array) -> Array:
        solution = self.terms[term].map(self.backend.to_device(self.solution))
        return self.terms[term].value(x, solution, self.backend.xp)

    def within(self, class_name: str) -> tuple["SumProblem", dict[str, Fraction]]:
        """Return the problem, with the zero function for each term of the class that it lacks, and its constants."""
        kinds, terms = terms_of(class_name), list(self.terms)
        constants: dict[str, Fraction] = {}
        if has_map := kinds[-1] == ["linear-map"]:
            if self.composed is None:
                raise InputError("it has no term that is taken at K x")
            kinds, terms = kinds[:-1], [*terms[1:], self.composed()]
            constants["L_K"] = terms[-1].norm or Fraction(0)
        if len(terms) > len(kinds):
            raise InputError(f"it is a sum of {len(terms)} terms, and {class_name} has {len(kinds)}")
        if kinds == [["nonexpansive"]] and terms[0].L:
            return replace(self, terms=[Displacement(terms[0], terms[0].L)], split=None, sample=None), {}
        zeros = [Box(self.backend, self.solution, 0 * self.solution, None, None)] * (len(kinds) - len(terms))
        terms = [*zeros, *terms] if has_map else [*terms, *zeros]
        for number, (term, names, spelt) in enumerate(zip(terms, kinds, spelt_constants(kinds), strict=True), 1):
            for name in names:
                if (known := term.constants(name)) is None and (subclass := KINDS[name].subclass):
                    known = term.constants(subclass)
                if known is None:
                    raise InputError(f"{f'its term {number}' if len(terms) > 1 else 'it'} is not known to be {name}")
                constants |= {spelt[constant]: value for constant, value in known.items()}
        return replace(self, terms=terms, split=None if has_map else self.split), constants
