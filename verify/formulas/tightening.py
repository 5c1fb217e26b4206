"""Finds the best value of a constant. Counterexamples rule values out, and the simplest that are left are tried.

The search works in terms of t, which is the constant or its negative, and is minimised.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction

from ratecert.certificates.claims.formula_counterexample import Refutation
from ratecert.certificates.core.errors import InputError
from ratecert.certificates.core.sorts import SCALAR
from ratecert.certificates.core.statements import NONNEGATIVE, POSITIVE, ZERO
from ratecert.certificates.core.terms import Term, WrittenStatement, build, named, number
from ratecert.certificates.format.rationals import exact_text
from ratecert.solvers.arrays.progress import Progress
from ratecert.verify.formulas.algebra import simplest
from ratecert.verify.formulas.concrete import System, shape
from ratecert.verify.formulas.cuts import Cuts, Values, compared
from ratecert.verify.formulas.deciding import FULL, LINK, SEARCHING, Decider, Ruling
from ratecert.verify.formulas.queries import counterexample_exists
from ratecert.verify.formulas.smt import Formula, Logic, solve

PRECISION, PRECISION_WITH_CHOICES, TINY = Fraction(1, 10**12), Fraction(1, 10**8), Fraction(1, 10**30)
# The counterexample is taken this far past an exact value.
READABLE = Fraction(1, 10**4)
STRIDES = (1, 10, 100, 10**4, 10**8, 10**16, 10**32)
MAX_TRIES, SECONDS = 400, 3
# After this many bisections in which one end has not moved, it is tried as the answer.
PATIENCE = 3


class _Stuck(Exception):
    """The search cannot go on, for the reason in the message."""


@dataclass(frozen=True)
class Best:
    """The claim is proved at `value` if `attained`, and otherwise at all values just on the safe side of it.

    The claim fails at `past`. `exact` means that z3 found no better value; otherwise the best lies between the two.
    """

    proof: Ruling
    value: Fraction | None = None
    attained: bool = False
    exact: bool = False
    choices: Values = field(default_factory=dict)
    past: Fraction | None = None
    counterexample: Refutation | None = None
    remarks: Sequence[str] = ()
    proved: WrittenStatement | None = None
    # This says whether all values beyond `past` are ruled out.
    covered: bool = False


class Search:
    def __init__(
        self, statement: WrittenStatement, name: str, direction: int, choices: Sequence[str], progress: Progress
    ) -> None:
        self._statement, self._name, self._direction, self._choices = statement, name, direction, choices
        self._free, self._progress = [name, *choices], progress
        self._cuts, self._decider = Cuts(statement, self._free), Decider()
        self._tries, self._remarks = 0, list[str]()
        # This says whether every t up to `low` is known to fail, rather than only those that were tried.
        self._covered = True
        # The search turns wary once it meets a value at which the statement is ill posed.
        self._wary = False
        self._low: Fraction | None = None
        self._best: Values = {}

    @property
    def _high(self) -> Fraction:
        return self._direction * self._best[self._name]

    def _instance(self, values: Values, *more: Term) -> WrittenStatement:
        numbers = {name: number(value) for name, value in values.items()}
        hypotheses = [h for h in self._statement.hypotheses if not (h.symbols and h.symbols <= values.keys())]
        return WrittenStatement(
            *(tuple(r.replaced(numbers) for r in part) for part in ([*hypotheses, *more], self._statement.claims))
        )

    def _t(self, value: Fraction, sign: str, side: int = 1) -> Formula:
        """Return the condition that side * (t - value) has the given sign."""
        return compared(self._name, side * self._direction, side * value, sign)

    def _solution(self, *conditions: Formula) -> Values | None:
        answer = solve([*self._cuts.formulas(), *conditions], SECONDS)
        if answer.status == "unknown":
            raise _Stuck("z3 could not tell which values escape the counterexamples")
        found = (answer.values.get(name, Fraction(0)) for name in self._free)
        exact = [value if isinstance(value, Fraction) else Fraction(float(value)) for value in found]
        return dict(zip(self._free, exact, strict=True)) if answer.status == "sat" else None

    def _inhabited(self, values: Values) -> bool:
        return not self._wary or self._decider.inhabited(self._instance(values).hypotheses)

    def _candidate(self, target: Fraction) -> Values | None:
        """Return values to try, with t at the target if it can be, since that is usually the easiest place."""
        values: Values | None = {self._name: self._direction * target}
        if self._choices:
            values = self._solution(self._t(target, ZERO))
        if not (values and self._cuts.allow(values) and self._inhabited(values)):
            above = [] if self._low is None else [self._t(self._low, POSITIVE)]
            if (values := self._solution(self._t(target, POSITIVE, -1), *above)) is None:
                return None
            moved = self._cuts.settled(values, self._name, central=self._tries % 2 == 1)
            t = self._direction * moved[self._name]
            if t <= target and (self._low is None or self._low < t) and self._inhabited(moved):
                values = moved
        for name in self._choices:
            values = self._cuts.settled(values, name, central=self._tries % 3 > 0)
        return values

    def _reaches(self, target: Fraction) -> bool:
        """Return whether some t up to the target is proved, and move one end of the bracket accordingly."""
        astray = 0
        while (values := self._candidate(target)) is not None:
            self._tries += 1
            self._progress("trying values", self._tries, None)
            if self._tries > MAX_TRIES:
                raise _Stuck(f"the limit of {MAX_TRIES} tries was reached")
            if not self._cuts.within_limits(values):
                raise _Stuck("the hypotheses on the constants seem to ask for an irrational value")
            ruling = self._decider.decide(self._instance(values), SEARCHING)
            place = f"at {self._name} = {exact_text(values[self._name])}, {ruling.reason}"
            if ruling.verdict == "proved":
                self._best = values
                return True
            if ruling.refutation:
                self._cuts.add(ruling.refutation.point)
                if self._direction * values[self._name] != target:
                    astray += 1
            elif not ruling.ill_posed:
                raise _Stuck(place)
            elif not self._wary:
                self._wary = True
                self._cuts.require_consistency()
            else:
                self._covered, self._remarks = False, [place]
                break
            if astray > 10 + 40 * len(self._choices):
                self._covered = False
                break
        self._low = target
        return False

    def _targets(self) -> Iterator[Fraction]:
        """Yield targets ever further to the safe side, nearing zero slowly since a step's constant may be tiny."""
        if self._direction < 0:
            yield from (-1 / Fraction(stride) for stride in STRIDES)
        yield from map(Fraction, STRIDES)

    def _bracket(self) -> Fraction:
        if not any(map(self._reaches, self._targets())):
            if self._covered and self._solution() is None:
                raise _Stuck(f"no value of {self._name} works: z3 finds that each fails at one of the counterexamples")
            raise _Stuck("; ".join([f"no value of {self._name} that was tried works", *self._remarks]))
        for stride in STRIDES:
            if self._low is not None or not self._reaches(Fraction((math.ceil(self._high) - 1) // stride * stride)):
                break
        if self._low is None:
            value, self._best = exact_text(self._best[self._name]), {}
            raise _Stuck(f"there seems to be no best {self._name}: the claim still holds at {value}")
        return self._low

    def _open_end(self, low: Fraction) -> WrittenStatement:
        """Return the statement for all t above `low` and up to the best so far."""
        constant, ends = named(self._name, SCALAR), [number(self._direction * end) for end in (low, self._high)]
        signs = ("<", "<=") if self._direction > 0 else (">", ">=")
        choices = {name: self._best[name] for name in self._choices}
        return self._instance(choices, build(signs[0], ends[0], constant), build(signs[1], constant, ends[1]))

    def _holds_down_to(self, low: Fraction) -> bool:
        """Return whether the claim is proved for all t down to `low`, with hypotheses that can hold near that end."""
        nearest = self._best | {self._name: self._direction * (low + TINY * self._resolution())}
        if not (self._cuts.within_limits(nearest) and self._decider.inhabited(self._instance(nearest).hypotheses)):
            return False
        return self._decider.decide(self._open_end(low), SEARCHING).verdict == "proved"

    def _resolution(self, precision: Fraction | None = None) -> Fraction:
        size = Fraction(10) ** math.floor(math.log10(max(abs(self._high), TINY) if self._high else 1))
        return size * (precision or (PRECISION_WITH_CHOICES if self._choices else PRECISION))

    def _narrow(self) -> bool:
        """Narrow the bracket, and return whether the best value is its upper end rather than an open lower end."""
        low, streak, turn, tried = self._bracket(), 0, 0, set[Fraction]()
        while self._high - (low := self._low if self._low is not None else low) > self._resolution():
            high, turn = self._high, turn + 1
            target = simplest(low, high) if turn % 2 else simplest((2 * low + high) / 3, (low + 2 * high) / 3)
            resting = low if streak > 0 else high
            if abs(streak) >= PATIENCE and resting not in tried and resting.denominator**2 * (high - low) <= 1:
                tried.add(resting)
                if streak < 0:
                    target = high - self._resolution()
                elif self._holds_down_to(low):
                    return False
            streak = max(streak, 0) + 1 if self._reaches(target) else min(streak, 0) - 1
        return True

    def _nothing_better(self, low: Fraction) -> bool:
        """Return whether z3 finds a counterexample for every t that is left between the ends."""
        between = [self._t(low, NONNEGATIVE), self._t(self._high, POSITIVE, -1)]
        if solve([*self._cuts.formulas(), *between], SECONDS).status == "unsat":
            return True
        with suppress(InputError):
            system = System(self._statement.hypotheses, self._statement.claims, shape(1, 1, 1))
            others = [label for label in system.theory.atoms if label not in self._free]
            always = Logic("all", [Logic("not", [Logic("and", counterexample_exists(system))])], others)
            return solve([*self._cuts.limits, *between, always], SECONDS).status == "unsat"
        return False

    def _failure_at(self, t: Fraction) -> Refutation | None:
        values = self._best | {self._name: self._direction * t}
        if not self._cuts.within_limits(values):
            self._remarks = ["past it, a hypothesis on the constants fails"]
            return None
        return self._decider.decide(self._instance(values), LINK).refutation

    def run(self) -> Best:
        attained, stopped = True, list[str]()
        try:
            attained = self._narrow()
        except _Stuck as reason:
            if not self._best or self._low is None:
                return Best(Ruling("unknown", reason=str(reason)))
            stopped = [f"the search stopped early: {reason}"]
        low = self._low or Fraction(0)
        statement = self._instance(self._best) if attained else self._open_end(low)
        proof = self._decider.decide(statement, FULL)
        if proof.verdict != "proved":
            return Best(Ruling("unknown", reason=proof.reason))
        exact = self._covered and not stopped and (not attained or self._nothing_better(low))
        if exact and attained:
            low = self._high - self._resolution(READABLE)
        counterexample = self._failure_at(low)
        value, choices = self._direction * (self._high if attained else low), {n: self._best[n] for n in self._choices}
        remarks = [*stopped, *self._remarks]
        return Best(
            proof,
            value,
            attained,
            exact,
            choices,
            self._direction * low,
            counterexample,
            remarks,
            statement,
            self._covered,
        )
