"""Gives a method's own calls the errors that a class allows: bounded ones, or those of a random block."""

from collections.abc import Iterator
from itertools import permutations

from ratecert.certificates.axioms.classes.base import Member, Perturbation, Unknown
from ratecert.certificates.axioms.classes.unknown_sum import UnknownSum
from ratecert.certificates.axioms.inequalities import below_parabola
from ratecert.certificates.axioms.noise import Noise, NoisyOracles
from ratecert.certificates.axioms.oracles import ORACLES
from ratecert.certificates.core.forms import ONE, Form, Vector
from ratecert.certificates.core.statements import Fact
from ratecert.certificates.methods.recurrence import Call, Recurrence, State


class InexactOracles:
    """Nothing is known of these errors but their length, so an adversary may choose them."""

    def __init__(self, member: UnknownSum) -> None:
        self._member, self._facts = member, dict[str, Fact]()

    def advance(self, step: Recurrence, state: State) -> State:
        return Member.advance(self._member, step, state, self.call)

    def call(self, call: Call, *points: Vector) -> Vector:
        member, part = self._member, self._member.parts[call.term]
        if not ((part.eps or part.delta) and ORACLES[call.oracle].may_err):
            exact: Vector = member.call(call, *points)
            return exact
        error = member.fresh(f"the error in inexact call {len(self._facts) + 1}", is_point=bool(call.step))
        if call.step:
            result: Vector = member.call(call, points[0] + error)
            size = result - points[0]
        else:
            size = member.call(call, *points)
            result = size + error
        allowed = part.eps**2 * member.dot(size, size) + part.delta**2 * ONE
        self._facts[f"error({len(self._facts) + 1})"] = Fact.of(allowed - error.squared())
        return result

    def facts(self) -> dict[str, Fact]:
        return dict(self._facts)


class RandomBlocks(NoisyOracles):
    """One of d blocks of a gradient g, drawn uniformly, has the mean g/d and the mean square |g|^2/d."""

    _member: UnknownSum

    def __init__(self, member: UnknownSum, noise: Noise) -> None:
        super().__init__(member, noise)
        self._blocks: list[tuple[str, Vector]] = []

    def allowed(self, call: Call, exact: Vector, *points: Vector) -> Form | None:
        return (self._noise["x"].blocks - 1) * exact.squared() if call.oracle == "partial" else None

    def call(self, call: Call, *points: Vector) -> Vector:
        found = super().call(call, *points)
        if call.oracle == "partial":
            self._blocks += [(symbol, found) for symbol in self._draws[-1].error.coefficients]
        return found

    def _along_blocks(self) -> Iterator[tuple[str, Fact]]:
        """State the descent lemma between any two points that differ by a multiple of one block."""
        member = self._member
        places = [
            (sample, sample.point.substitute(member.definitions) if sample.point.coefficients else sample.point)
            for sample in member.samples[0]
        ]
        widest = max((len(block.coefficients) for _, block in self._blocks), default=0)
        for (i, here), (j, there) in permutations(places, 2):
            # A move has at least as many symbols as one of its ends has more than the other.
            if abs(len(here.coefficients) - len(there.coefficients)) > widest:
                continue
            move = here - there
            if any(move == move.coefficients[s] * block for s, block in self._blocks if s in move.coefficients):
                yield f"block({i.label},{j.label})", Fact.of(below_parabola(i, j, member.parts[0].hi_block).slack())

    def facts(self) -> dict[str, Fact]:
        return super().facts() | dict(self._along_blocks())


def perturbation(member: Unknown, noise: Noise) -> Perturbation:
    assert isinstance(member, UnknownSum)
    return RandomBlocks(member, noise) if noise else InexactOracles(member)
