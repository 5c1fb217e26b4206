"""Defines what a theorem is about: a method and a class whose parameters are formulas in some open names."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, partial
from typing import Any, Self

from ratecert.certificates.core.errors import Rejected, quoted
from ratecert.certificates.core.forms import Vector
from ratecert.certificates.core.quotients import Number
from ratecert.certificates.core.regions import Cell, evaluated
from ratecert.certificates.core.terms import Term
from ratecert.certificates.format.fields import Field
from ratecert.certificates.format.infix import read_formula, read_formulas
from ratecert.certificates.format.notation import plain
from ratecert.certificates.methods.base import COUNTERS
from ratecert.certificates.methods.formulas import Formula, as_term
from ratecert.certificates.methods.recurrence import Recurrence
from ratecert.certificates.methods.tracing import trace
from ratecert.certificates.settings.setting import Setting, built_in, class_parameters, require_given
from ratecert.certificates.settings.storage import read_recurrence, recurrence_document

FIELDS = ("method", "class", "parameters", "given", "recurrence")


def formula_texts(formulas: Mapping[str, Term]) -> dict[str, str]:
    return {name: plain(formula) for name, formula in formulas.items()}


def coefficients(step: Recurrence) -> list[Any]:
    vectors = [*(point for call in step.calls for point in call.points), *step.successor.values()]
    return [*(x for v in vectors for x in v.coefficients.values()), *(call.step for call in step.calls if call.step)]


def changed(step: Recurrence, change: Any) -> Recurrence:
    """Apply the change to each coefficient."""

    def vector(old: Vector) -> Vector:
        return Vector(old.space, {name: new for name, x in old.coefficients.items() if (new := change(x))})

    calls = (
        replace(call, points=tuple(map(vector, call.points)), step=None if call.step is None else change(call.step))
        for call in step.calls
    )
    return Recurrence(tuple(calls), {name: vector(old) for name, old in step.successor.items()})


@dataclass(frozen=True, eq=False)
class Family:
    """Each of the `parameters` is a formula, which is its own name if it is left open. Steps may use k and N.

    A user's method is its `recurrence`, whose coefficients are formulas in the parameters, k and N.
    """

    method: str
    class_name: str
    parameters: Mapping[str, Term]
    given: Sequence[Term]
    recurrence: Recurrence | None = None

    @classmethod
    def read(cls, stated: Field) -> Self:
        given = [read_formula(each, relation=True) for each in stated["given"].elements()]
        is_own = ":" in (method := stated["method"].text()) or "recurrence" in stated
        own = read_recurrence(stated["recurrence"], lambda x: Formula(read_formula(x))) if is_own else None
        return cls(method, stated["class"].text(), read_formulas(stated["parameters"]), given, own)

    def write(self) -> dict[str, Any]:
        about = {"method": self.method, "class": self.class_name, "parameters": formula_texts(self.parameters)}
        own = {"recurrence": recurrence_document(self.recurrence)} if self.recurrence else {}
        return about | {"given": list(map(plain, self.given))} | own

    @cached_property
    def defined(self) -> dict[str, Term]:
        return {name: formula for name, formula in self.parameters.items() if formula.spelling != name}

    @cached_property
    def inputs(self) -> frozenset[str]:
        """Return the names that the step takes."""
        if self.recurrence is None:
            return frozenset(built_in(self.method).numbers)
        return frozenset[str]().union(*(as_term(x).symbols for x in coefficients(self.recurrence)))

    @cached_property
    def symbols(self) -> frozenset[str]:
        """Return the open names, with k and N if anything depends on them."""
        used = self.inputs.union(*(formula.symbols for formula in (*self.parameters.values(), *self.given)))
        return used.difference(self.defined)

    def written_out(self, formula: Term) -> Term:
        return formula.replaced(self.defined)

    def verify(self) -> None:
        constants = [x for name, x in self.parameters.items() if name in class_parameters(self.class_name)]
        if any("k" in self.written_out(formula).symbols for formula in (*constants, *self.given)):
            raise Rejected("only a step may depend on k, and neither a constant nor a hypothesis")
        for name, formula in self.parameters.items():
            if name in COUNTERS or not formula.symbols.isdisjoint(self.defined):
                raise Rejected(f"{quoted(name)} cannot be a parameter with this formula")
        if (":" in self.method) == (self.recurrence is None):
            raise Rejected("a user's method has a recurrence and a colon in its name, and no other method has either")

    def at(self, cell: Cell, k: Number = Fraction(0)) -> Setting:
        """Return step k as a setting, whose numbers are symbolic if those of the cell are."""
        known = {**cell, "k": k}
        values = {name: evaluated(formula, known) for name, formula in self.parameters.items()}
        known |= values
        if self.recurrence is None:
            method = built_in(self.method)
            if missing := set(method.numbers) - set(values) - set(COUNTERS):
                raise Rejected(f"{self.method} needs a formula for {min(missing)}")
            members = require_given(method, self.class_name, values)
            try:
                step = trace(method, members, {name: known[name] for name in method.numbers})
            except TypeError:
                raise Rejected(f"the coefficients of {self.method} are no formulas in k") from None
        else:
            step = changed(self.recurrence, partial(_value, known))
        if any(call.step is not None and call.step <= 0 for call in step.calls):
            raise Rejected("the step of a prox must be positive")
        setting = Setting(self.method, self.class_name, values, (step,))
        setting.require_fit(None)
        return setting


def _value(known: Cell, coefficient: Any) -> Number:
    return evaluated(as_term(coefficient), known)
