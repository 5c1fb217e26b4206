"""A divergence shows, on one nested quadratic, that ALSET does not converge at given steps."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Self

from ratecert.certificates.axioms.nested.setting import Nesting, nesting_document, read_nesting
from ratecert.certificates.claims.base import Claim, Json, Obligation, Replay, Summary
from ratecert.certificates.claims.stationarity import nesting_summary
from ratecert.certificates.format.fields import Field, spelt
from ratecert.certificates.format.rationals import require_modest
from ratecert.certificates.witnesses.nested_quadratic import NestedQuadratic, diverges


@dataclass(frozen=True)
class Divergence(Claim):
    """On the `member`, from x != 0 and y = y*(x), E|grad F(x_k)|^2 does not tend to 0.

    Where the class bounds a gradient, f is that quadratic only near 0, and the iterates stay there.
    """

    kind, verdict = "divergence", "refuted"
    nesting: Nesting
    member: NestedQuadratic

    @classmethod
    def read(cls, stated: Field, evidence: Field) -> Self:
        nesting, witness = read_nesting(stated), evidence.only("witness")["witness"].only(*NestedQuadratic._fields)
        member = NestedQuadratic(*(witness[name].number() for name in NestedQuadratic._fields))
        for value in member:
            require_modest("a number in the witness", value)
        return cls(nesting, member)

    def write(self) -> tuple[Json, Json]:
        return nesting_document(self.nesting), {"witness": spelt(self.member._asdict())}

    def obligations(self) -> Iterator[Obligation]:
        yield Replay(partial(diverges, self.nesting, self.member), "on the quadratic, the mean of x tends to 0")

    def summary(self) -> Summary:
        witness = {"family": "quadratic", "coefficients": spelt(self.member._asdict())}
        return nesting_summary(self.nesting) | Summary(evidence="certificate", witness=witness)

    def subject(self) -> Nesting:
        return self.nesting
