"""Stationarity bounds ALSET's mean squared gradient, by one derivation from the axioms of its class and its run."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property, partial
from typing import Self

from ratecert.certificates.axioms.nested.facts import Proposal, by_theorem, traced_step
from ratecert.certificates.axioms.nested.run import Run, k
from ratecert.certificates.axioms.nested.setting import ALSET, Nesting, nesting_document, read_nesting
from ratecert.certificates.axioms.nested.theorem import Descent
from ratecert.certificates.axioms.writing import for_all
from ratecert.certificates.claims.base import Claim, Json, Obligation, Summary, by_combination, require_names
from ratecert.certificates.claims.derivations.nested.descent import stationarity
from ratecert.certificates.claims.following import Follows, long_numbers
from ratecert.certificates.claims.guarantees import Descending, Guarantee
from ratecert.certificates.core.combinations import Combination
from ratecert.certificates.core.errors import Rejected, quoted
from ratecert.certificates.core.statements import Fact, Statement
from ratecert.certificates.format.fields import Field, require_common_denominator, spelt
from ratecert.certificates.format.rationals import DOWN, UP, Weights, exact_text, rounded

SHOWN_DIGITS = 12


def nesting_summary(p: Nesting) -> Summary:
    about = Summary(method=ALSET, class_=p.class_name, parameters=p.parameters)
    return about | Summary(estimator=p.estimator, metric="gradient", over="mean")


def _shortened(values: Weights, side: str) -> Weights:
    return {n: x if x.denominator < 10**SHOWN_DIGITS else rounded(x, SHOWN_DIGITS, side) for n, x in values.items()}


@dataclass(frozen=True)
class Stationarity(Claim):
    """From a start within gap0 and dist0, the mean of E|grad F(x_k)|^2 over k < K is at most `bound`.

    Without a `lyapunov` function and its `multipliers`, it takes those of the theorem, which have a closed form.
    """

    kind = "stationarity"
    nesting: Nesting
    bound: Fraction
    lyapunov: Weights | None = None
    multipliers: Weights = field(default_factory=dict)

    @classmethod
    def read(cls, stated: Field, evidence: Field) -> Self:
        nesting, bound = read_nesting(stated, "bound", "lyapunov"), stated["bound"].number()
        if "lyapunov" not in stated:
            evidence.only("theorem")["theorem"].choice([ALSET])
            return cls(nesting, bound)
        lyapunov, multipliers = stated["lyapunov"].weights(), evidence.only("multipliers")["multipliers"].weights()
        require_common_denominator([*lyapunov.values(), *multipliers.values()])
        return cls(nesting, bound, lyapunov, multipliers)

    def write(self) -> tuple[Json, Json]:
        stated = nesting_document(self.nesting) | {"bound": exact_text(self.bound)}
        if self.lyapunov is None:
            return stated, {"theorem": ALSET}
        stated["lyapunov"] = spelt(self.lyapunov, exact_text)
        return stated, {"multipliers": spelt(self.multipliers, exact_text)}

    @cached_property
    def proposal(self) -> Proposal:
        if self.lyapunov is None:
            return by_theorem(self.nesting)
        return Proposal(traced_step(self.nesting), self.lyapunov, self.multipliers)

    def descent(self) -> Descent:
        """Return what one step gives, provided that the obligations are discharged."""
        return self.proposal.descent

    def one_step(self) -> Obligation:
        """Test the weights alone. That is quick, and says what is wrong with them."""
        step, lyapunov = self.proposal.step, self.proposal.lyapunov
        # The sum over K steps drops V_K, which must not be negative.
        for term, weight in lyapunov.items():
            if weight < 0:
                raise Rejected(f"in V, the multiplier of {quoted(term)} is negative")
        require_names(lyapunov, step.falls, "term")
        facts = {name: Fact.of(form) for name, form in step.facts.items()}
        statement = Statement(facts, [Fact.of(self.proposal.goal)])
        return by_combination("the descent", statement, Combination(self.proposal.multipliers))

    @long_numbers()
    def from_the_axioms(self) -> Follows:
        """State the descent that runs are held to, and the bound. This obligation alone establishes both."""
        run = Run(self.nesting)
        statements = [for_all(k, run.descent(self.descent())), run.stationarity(self.bound)]
        return Follows(run.axioms(), statements, partial(stationarity, run, self.proposal, self.bound))

    def terms(self) -> dict[str, Fraction]:
        return self.descent().terms(self.nesting["gap0"], self.nesting["dist0"], self.nesting["K"])

    def obligations(self) -> Iterator[Obligation]:
        yield self.one_step()
        if sum(self.terms().values()) > self.bound:
            raise Rejected("the bound is below the sum of its terms")
        yield self.from_the_axioms()

    def guarantees(self) -> list[Guarantee]:
        return [Descending(self.nesting, self.descent())]

    def summary(self) -> Summary:
        descent, K = self.descent(), int(self.nesting["K"])
        return nesting_summary(self.nesting) | Summary(
            evidence="certificate",
            terms=_shortened(self.terms(), DOWN),
            bound=self.bound,
            floor=rounded(descent.floor, SHOWN_DIGITS, UP),
            lyapunov=self.lyapunov or _shortened({"gap": descent.gap, "distance": descent.distance}, UP),
            iterations=K,
            samples=K * self.nesting.samples,
        )

    def subject(self) -> Nesting:
        return self.nesting
