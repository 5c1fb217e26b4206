"""A claim is what a certificate says, with its evidence. Each kind reduces itself to obligations."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple, Protocol, Self, TypedDict

from ratecert.certificates.core.combinations import Combination
from ratecert.certificates.core.derivations import Step, check
from ratecert.certificates.core.errors import Rejected, quoted
from ratecert.certificates.core.forms import Form, weighted
from ratecert.certificates.core.statements import Statement
from ratecert.certificates.format.fields import Field
from ratecert.certificates.format.rationals import Weights

if TYPE_CHECKING:
    from ratecert.certificates.claims.guarantees import Guarantee
    from ratecert.certificates.witnesses.families import Witness

Json = dict[str, Any]


class Prove(NamedTuple):
    """The core must find that the steps prove the statement."""

    statement: Statement
    steps: Iterable[Step]

    def discharge(self) -> None:
        check(self.statement, self.steps)


class Replay(NamedTuple):
    """A replay runs a witness in exact arithmetic, and is rejected with `fault` unless it behaves as claimed."""

    behaves: Callable[[], object]
    fault: str

    def discharge(self) -> None:
        if not self.behaves():
            raise Rejected(self.fault)


class Obligation(Protocol):
    def discharge(self) -> None:
        """Return only if the obligation is met. Otherwise raise `Rejected`."""


def require_names(names: Collection[str], known: Collection[str], kind: str) -> None:
    for name in names:
        if name not in known:
            raise Rejected(f"the class has no {kind} named {quoted(name)} here")


def weighted_sum(weights: Weights, forms: Mapping[str, Form], kind: str) -> Form:
    require_names(weights, forms, kind)
    return weighted((weight, forms[name]) for name, weight in weights.items())


def by_combination(place: str, statement: Statement, combination: Combination) -> Prove:
    """Read stored multipliers as the one step that proves the statement's goal."""
    require_names(combination.weights, statement.hypotheses, "inequality")
    return Prove(statement, [Step("combine", ("0", combination), place)])


class Summary(TypedDict, total=False):
    """A summary holds the fields of a `Certification` that a claim about a method may fill."""

    method: str
    class_: str
    parameters: Weights
    evidence: str
    rate: Fraction
    floor: Fraction
    lyapunov: Weights
    per: str
    nu: Fraction
    start: Fraction | None
    iterations: int
    accuracy: Fraction
    cost: int
    bound: Fraction
    horizon: int
    schedule: Sequence[Weights] | None
    metric: str
    initial: str
    over: str
    limit: Fraction
    optimal: bool
    witness: Mapping[str, Any] | None
    estimator: str | None
    samples: int
    terms: Weights


class Claim(ABC):
    """A claim is true once all its obligations are discharged. Reading one checks its shape and size only."""

    kind: ClassVar[str]
    # The verdict is "refuted" for a claim that is a counterexample to another.
    verdict: ClassVar[Literal["proved", "refuted"]] = "proved"
    # A claim about a method has a summary, and one about formulas has none.
    about_method: ClassVar[bool] = True
    # A claim for all parameters, or against one, has a conjecture in place of a summary.
    for_all: ClassVar[bool] = False

    @classmethod
    @abstractmethod
    def read(cls, stated: Field, evidence: Field) -> Self: ...

    @abstractmethod
    def write(self) -> tuple[Json, Json]:
        """Return the fields of the claim, but for its kind, and those of the evidence."""

    @abstractmethod
    def obligations(self) -> Iterator[Obligation]:
        """Rebuild from the claim alone all that must be shown, and reject a number that is out of range."""

    def guarantees(self) -> Sequence[Guarantee]:
        """Say what a run of the method can be held to."""
        return ()

    def summary(self) -> Summary:
        return Summary()

    def subject(self) -> Any:
        """Return the method at its steps with its class, in the type that this kind has for them."""
        return None

    def worst_member(self) -> Witness | None:
        return None

    def parts(self) -> Sequence[Claim]:
        """List the claims that are reported one by one."""
        return [self]
