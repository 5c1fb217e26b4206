"""Decides a statement: simple points, then a certificate, then z3. Only the checker's word makes an answer final."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from ratecert.certificates.checker import verify_as_stored
from ratecert.certificates.errors import InputError, Rejected
from ratecert.certificates.formulas.derivations import Derivation
from ratecert.certificates.formulas.points import Refutation
from ratecert.certificates.formulas.tree import Node, Statement
from ratecert.solvers.progress import Progress, silent
from ratecert.verify.formulas import counterexamples
from ratecert.verify.formulas.proving import Attempt, Way
from ratecert.verify.formulas.samples import Pool

# A reader means the real function by these names, so values chosen freely for them would refute nothing.
STANDARD = re.compile(
    r"exp(m1|2)?|log\w*|ln|lg|(a|arc)?(sin|cos|tan|cot|sec|csc)h?|floor|ceil|round|si?gn|pow|cbrt|erf|sigmoid|relu"
    r"|var|cov|tr(ace)?|det|sum|prod|factorial|binom|sqrt|abs|min|max|norm|dot|inner",
    re.IGNORECASE,
)
CONTRADICTORY = "the hypotheses are contradictory, so anything would follow from them"


@dataclass(frozen=True)
class Effort:
    """`work` bounds the elimination, in terms visited, and `seconds` each question to z3. 0 leaves z3 out.

    A `thorough` search goes on looking for a certificate after z3's word, and for the simplest counterexample.
    """

    work: int
    seconds: float
    thorough: bool


FULL, LINK, SEARCHING, GLANCE = (
    Effort(60_000, 10, True),
    Effort(25_000, 3, True),
    Effort(2500, 4, False),
    Effort(2500, 0, False),
)


@dataclass(frozen=True)
class Ruling:
    """`used` holds the hypotheses and lemmas that a proof rests on."""

    verdict: Literal["proved", "refuted", "unknown"]
    stored: Derivation | Refutation | None = None
    reason: str | None = None
    used: frozenset[Node] = field(default_factory=frozenset)
    # The hypotheses are contradictory, or a division or a root may be undefined.
    ill_posed: bool = False

    @property
    def evidence(self) -> str | None:
        return "certificate" if self.stored else "z3" if self.verdict == "proved" else None


def _standard_functions(statement: Statement) -> list[str]:
    calls = {node.name for relation in statement.relations for node in relation.walk() if node.op == "call"}
    return sorted(name for name in calls if STANDARD.fullmatch(name))


def _proved(attempt: Attempt) -> Ruling:
    derivation = attempt.derivation()
    if derivation:
        verify_as_stored(derivation)
    return Ruling("proved", derivation, used=frozenset(attempt.statement.hypotheses[index] for index in attempt.used()))


def _refuted(refutation: Refutation | None, shorten: bool = False) -> Ruling | None:
    if refutation is None:
        return None
    refutation = counterexamples.shortened(refutation) if shorten else refutation
    verify_as_stored(refutation)
    return Ruling("refuted", refutation)


class Decider:
    """Keeps the points of each set of hypotheses, so a name must have one type in all that it is asked."""

    def __init__(self, progress: Progress = silent) -> None:
        self._progress = progress
        self._pools: dict[tuple[Node, ...], Pool] = {}
        self._contradictory: dict[tuple[Node, ...], bool] = {}

    def pool(self, hypotheses: tuple[Node, ...]) -> Pool:
        if hypotheses not in self._pools:
            found = counterexamples.pool_of(hypotheses) or counterexamples.point_by_z3(hypotheses, LINK.seconds)
            self._pools[hypotheses] = Pool(found)
        return self._pools[hypotheses]

    def narrow(self, hypotheses: tuple[Node, ...], further: Node) -> None:
        """Spares the sampler: the points for one more hypothesis are those already found that meet it."""
        points = [at for at in self.pool(hypotheses).points if counterexamples.truth(at, [further])]
        self._pools.setdefault((*hypotheses, further), Pool(points))

    def contradictory(self, hypotheses: tuple[Node, ...]) -> bool:
        """Whether z3 shows that they cannot hold. That is asked only if no point is found."""
        if hypotheses not in self._contradictory:
            self._contradictory[hypotheses] = False
            if not self.pool(hypotheses).points:
                attempt = Attempt(Statement(hypotheses, hypotheses[:1]), Pool([]))
                attempt.define([attempt.eliminating(GLANCE.work), attempt.asking_z3(LINK.seconds, trim=False)])
                self._contradictory[hypotheses] = attempt.contradictory(LINK.seconds)
        return self._contradictory[hypotheses]

    def _stages(
        self, statement: Statement, target: Statement, lemmas: Sequence[Node], effort: Effort
    ) -> Iterator[Ruling | None]:
        pool, refutable = self.pool(target.hypotheses), not _standard_functions(target)
        if refutable:
            yield _refuted(counterexamples.simplest_among(target, pool.points), effort.thorough)
        if self.contradictory(statement.hypotheses):
            yield Ruling("unknown", reason=CONTRADICTORY, ill_posed=True)
        helped = Statement((*statement.hypotheses, *lemmas), statement.claims)

        def trying(attempt: Attempt, *ways: Way) -> Ruling | None:
            return _proved(attempt) if attempt.define(ways) and attempt.conclude(ways) else None

        attempt = Attempt(helped, pool)
        yield trying(attempt, attempt.eliminating(min(effort.work, GLANCE.work)))
        if refutable:
            yield _refuted(counterexamples.by_aiming(target), effort.thorough)
        if not effort.seconds:
            yield Ruling("unknown", reason="no short proof was found")
        if effort.thorough:
            yield trying(attempt, attempt.eliminating(effort.work), attempt.by_products)
            if lemmas:
                alone = Attempt(statement, pool)
                yield trying(alone, alone.eliminating(effort.work))
        vouched = Attempt(helped, pool)
        by_z3 = trying(vouched, vouched.eliminating(GLANCE.work), vouched.asking_z3(effort.seconds, effort.thorough))
        if refutable and not by_z3:
            yield _refuted(counterexamples.by_z3(target, pool.points, effort.seconds, polish=effort.thorough))
        if effort.thorough or not by_z3:
            yield trying(attempt, attempt.eliminating(GLANCE.work), attempt.by_squares)
        yield by_z3
        standard = ", ".join(_standard_functions(target))
        unknown_functions = f"nothing is known of {standard} here: state what is needed of it as a hypothesis"
        neither = f"no certificate or counterexample was found, and z3 did not prove it in {effort.seconds:g} s"
        undefined = vouched.undefined()
        yield Ruling(
            "unknown", reason=undefined or (unknown_functions if standard else neither), ill_posed=bool(undefined)
        )

    def decide(
        self, statement: Statement, effort: Effort, lemmas: Sequence[Node] = (), restrictions: Sequence[Node] = ()
    ) -> Ruling:
        """`lemmas` follow from the hypotheses, and help a proof. A counterexample must also meet `restrictions`."""
        target = Statement((*statement.hypotheses, *restrictions), statement.claims)
        try:
            stages, tried = self._stages(statement, target, lemmas, effort), 0
            while (ruling := next(stages)) is None:
                self._progress("searching for a proof or a counterexample", tried := tried + 1, None)
        except (InputError, Rejected) as fault:
            return Ruling("unknown", reason=f"the search was stopped: {fault}")
        if ruling.verdict == "proved" and not self.pool(target.hypotheses).points:
            caveat = "no point was found at which the hypotheses hold, nor were they shown to be contradictory"
            return Ruling("proved", ruling.stored, caveat, ruling.used)
        return ruling
