"""Holds what all classes of finite sums share: the calls that a step may make, and the words for them."""

from collections.abc import Sequence
from fractions import Fraction
from math import ceil
from typing import Any

from ratecert.certificates.axioms.classes.base import FunctionClass
from ratecert.certificates.core.errors import InputError, quoted
from ratecert.certificates.format.rationals import exact_text
from ratecert.certificates.methods.draws import INDICES, costs, gradient_shares, moves, parted, require_modelled
from ratecert.certificates.methods.handles import Answer, Signature
from ratecert.certificates.methods.recurrence import TABLE, Recurrence
from ratecert.certificates.methods.sampling import names_a_table, stand_ins


class MeanOfComponents(FunctionClass):
    """This is mixed into the class of the mean, whose constants, metric and inequalities it keeps."""

    is_finite_sum = True
    n: Fraction
    # A component offers these oracles.
    component_oracles: Sequence[str]

    def signature(self, oracle: str, term: int) -> Signature:
        (name, index), known = parted(oracle), moves(self.spaces)
        if oracle in known and not term:
            return known[oracle]
        if oracle in (f"{each}[{index}]" for each in self.component_oracles) and index in INDICES and not term:
            return self.plain_signature(name, 0)._replace(name=oracle)
        if name != oracle:
            raise InputError(
                f"a component of {self.name} offers {', '.join(self.component_oracles)}, not {quoted(name)}"
            )
        if name == "subgradient" or (name == "prox" and not term):
            raise InputError("a finite sum offers no subgradient, and no prox of its mean")
        if name not in ("grad", "grad_x", "grad_y", "prox", "project"):
            raise InputError(f"a finite sum offers gradients and proxes, and not the oracle {quoted(name)}")
        return self.plain_signature(oracle, term)

    def plain_signature(self, oracle: str, term: int) -> Signature:
        return super().signature(oracle, term)  # type: ignore[safe-super]

    @property
    def narrowed_name(self) -> str:
        """Samples of the mean alone give no member, so there is no subclass for them."""
        return self.name

    def space_of(self, variable: str) -> str:
        if names_a_table(variable) and self.spaces != "x":
            raise InputError("a method on a min-max problem may keep a snapshot, but no table")
        return TABLE if names_a_table(variable) else super().space_of(variable)

    def arguments(self, terms: int, state: Sequence[Any], answer: Answer) -> list[Any]:
        return stand_ins(self, terms, state, answer)

    def require_fit(self, step: Recurrence) -> None:
        require_modelled(step)
        vectors = {name: new for name, new in step.successor.items() if new.space != TABLE or self.spaces != "x"}
        super().require_fit(Recurrence((), vectors))

    def cost(self, step: Recurrence, iterations: int) -> int:
        """Count the component gradients that so many steps from rest are expected to take."""
        each, first = costs(step, self.n)
        return ceil(iterations * each + first + (self.n if any(gradient_shares(step).values()) else 0))

    def count_words(self, *, by_name: bool) -> str:
        return f"f is the mean of {'n' if by_name else f'n = {exact_text(self.n)}'} components f_i"
