"""Defines an unknown sum of terms, and the inequalities between the points at which it has been evaluated."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import combinations, permutations
from math import lcm
from typing import Any

from ratecert.certificates.axioms.classes.base import Unknown
from ratecert.certificates.axioms.classes.parts import Part, is_whole
from ratecert.certificates.axioms.classes.sampled import SumMember
from ratecert.certificates.axioms.inequalities import Applied, Sample, descents
from ratecert.certificates.axioms.oracles import ORACLES, Answered
from ratecert.certificates.core.errors import InputError
from ratecert.certificates.core.forms import ZERO, Form, Vector
from ratecert.certificates.core.statements import Fact
from ratecert.certificates.format.rationals import bits
from ratecert.certificates.methods.recurrence import Call, Recurrence, State, at_rest

# This limit is on each coefficient, and on their common denominator.
MAX_DIGITS = 10_000
ORIGIN = Vector("x", {})


class UnknownSum(SumMember, Unknown):
    """Samples are numbered in order of use, and stored certificates cite inequalities by these numbers.

    Sample n has the offset `pn` from the solution, the gradient `gn` plus that at the solution, and the height `Dn`
    above the tangent there. Every class is the same from any origin, so its axioms may be given offsets for points.
    """

    def __init__(self, parts: Sequence[Part]) -> None:
        super().__init__(parts)
        self.definitions: dict[str, Vector] = {}
        self._names: dict[Vector, Vector] = {}
        self._common = 1
        self._points = self._count = self._fresh = 0
        self._gaps: list[Form] = []
        self.oracle_symbols: dict[str, str] = {}
        self._oracle_facts: dict[str, Fact] = {}
        # The gradient that is left out is one that nothing bounds, where there is one.
        dependent = max(parts, key=lambda part: (not part.M, parts.index(part)))
        self._slopes = [ORIGIN if part is dependent else Vector.basis("x", f"{part.name}*") for part in parts]
        self._slopes[parts.index(dependent)] = -sum(self._slopes, ORIGIN)
        self.samples = [[Sample("*", ORIGIN, slope, ZERO)] for slope in self._slopes]
        # A prox gave the samples that have landed. Those that were placed have no symbols of their own.
        self.landed, self.placed = {"*"}, set[str]()
        self._is_relaxed = False
        self._answers: dict[tuple[int, Vector, Fraction | None], Sample] = {}
        # A line search on this term, from this point and along this direction, made this move.
        self.moves: dict[tuple[int, Vector, Vector], Vector] = {}
        self._at: dict[tuple[int, Vector], Sample] = {}
        self._least = [self._own_minimum(term) for term in range(len(parts))]

    def _own_minimum(self, term: int) -> Sample:
        part = self.parts[term]
        if not is_whole(self.parts) and any(kind.own_minimum for kind in part.kinds):
            least = Form.value(f"least {part.name}")
            self.samples[term].append(Sample(f"least-{part.name}", self._free_point(), ORIGIN, least))
        return self.samples[term][-1]

    def solution(self) -> dict[str, Vector]:
        slopes = {f"{part.name}*": slope for part, slope in zip(self.parts, self._slopes, strict=True)}
        return {"x*": Vector.basis("x", "x*"), **slopes}

    def _free_point(self) -> Vector:
        self._points += 1
        return Vector.basis("x", f"x{self._points - 1}")

    def any_state(self, step: Recurrence) -> State:
        """The first symbol moves the method at rest, and each of the others moves one variable."""
        shift, start = self._free_point(), at_rest([step])
        rest = enumerate(self.rest([step]).items())
        return {
            name: place + (self._free_point() + start[name] * shift if index else shift)
            for index, (name, place) in rest
        }

    def is_point(self, symbol: str) -> bool:
        return symbol.startswith("x")

    def named(self, vector: Vector) -> Vector:
        """Give a combination of symbols a name, which keeps each inequality short."""
        if not vector.coefficients:
            return vector
        if vector not in self._names:
            self._common = lcm(self._common, *{x.denominator for x in vector.coefficients.values() if bits(x)})
            if max(bits(self._common), *map(bits, vector.coefficients.values())) > MAX_DIGITS * 10 // 3:
                raise InputError(f"the iterates' coefficients pass the limit of {MAX_DIGITS} digits: round the steps")
            self._names[vector] = Vector.basis("x", name := f"p{len(self._names)}")
            self.definitions[name] = vector
        return self._names[vector]

    def dot(self, left: Vector, right: Vector) -> Form:
        return self.named(left).dot(self.named(right))

    def _sample(self, term: int, offset: Vector, step: Fraction | None) -> Sample:
        """Sample the term at the offset or, with a step, where the prox takes it. An oracle repeats its answers."""
        if (term, offset, step) not in self._answers:
            self._count += 1
            label, slope = str(self._count), self._slopes[term]
            gradient = slope + Vector.basis("x", f"g{label}")
            place = offset - step * gradient if step else offset
            point = self.named(place)
            sample = Sample(label, point, gradient, Form.value(f"D{label}") + slope.dot(point))
            self.samples[term].append(sample)
            self._answers[term, offset, step] = self._at[term, place] = sample
            if step:
                self.landed.add(label)
                if not self.parts[term].set_valued:
                    self._answers.setdefault((term, place, None), sample)
        return self._answers[term, offset, step]

    def gradient(self, term: int, point: Vector) -> Vector:
        offset: Vector = point - self.centre(term)
        if (rigid := self.parts[term].rigid) is None:
            gradient: Vector = self._sample(term, offset, None).gradient
            return gradient
        return self._slopes[term] + rigid * offset

    def prox(self, term: int, point: Vector, step: Fraction) -> Vector:
        solution: Vector = self.centre(term)
        if (rigid := self.parts[term].rigid) is None:
            gradient: Vector = self._sample(term, point - solution, step).gradient
            return point - step * gradient
        return solution + (point - solution - step * self._slopes[term]) / (1 + step * rigid)

    def excess(self, term: int, point: Vector) -> Form:
        offset, rigid = point - self.centre(term), self.parts[term].rigid
        if rigid is not None:
            return rigid / 2 * self.dot(offset, offset)
        return Form((self._at.get((term, offset)) or self._sample(term, offset, None)).value.values, {})

    def fresh(self, meaning: str, *, is_point: bool = False) -> Vector:
        """Give an oracle a new symbol, which only its own facts bind."""
        self._fresh += 1
        self.oracle_symbols[name := f"{'xe' if is_point else 'e'}{self._fresh}"] = meaning
        return Vector.basis("x", name)

    def answer(self, call: Call, *points: Any) -> Answered:
        answered, facts = ORACLES[call.oracle].trace(self, call, *points)
        self._oracle_facts |= facts
        self._is_relaxed |= ORACLES[call.oracle].is_relaxed
        return answered

    def gap(self, state: State) -> Form:
        self._gaps.append(super().gap(state))
        return self._gaps[-1]

    def bound_from_below(self) -> None:
        if len(self.parts) == 1 or any(part.operator for part in self.parts) or all(p.monotone for p in self.parts):
            return
        for offset in dict.fromkeys(place for _, place in list(self._at)):
            if all((term, offset) in self._at or not part.set_valued for term, part in enumerate(self.parts)):
                point, terms = offset + self.solution()["x*"], range(len(self.parts))
                gap = sum((self.excess(term, point) for term in terms), ZERO)
                if all(any(kind.smooth for kind in part.kinds) for part in self.parts):
                    # A gradient step on the whole sum cannot go below its least value either.
                    slope = sum((self.gradient(term, point) for term in terms), ORIGIN)
                    gap -= self.dot(slope, slope) / (2 * sum(part.hi for part in self.parts))
                if gap not in self._gaps:
                    self._gaps.append(gap)

    def _facts_of(self, term: int) -> Iterator[tuple[str, Fact]]:
        part, samples = self.parts[term], self.samples[term]
        for kind in part.kinds if part.rigid is None else ():
            base = self._least[term] if kind.own_minimum else samples[0]
            for name, axiom in kind.axioms.items():
                if axiom.alone and not is_whole(self.parts):
                    continue
                eligible = [index for index, s in enumerate(samples) if s.label in self.landed or not axiom.landed]
                rule, prefix = partial(axiom.form, kind), f"{name}[{part.name}]"
                for indices in (combinations if axiom.symmetric else permutations)(eligible, axiom.points):
                    chosen = [samples[index] for index in indices]
                    reach = abs(indices[0] - indices[-1]) if all(indices) else 0
                    fact = Fact(Applied(rule, (base, *chosen)), axiom.equality, reach)
                    yield f"{prefix}({','.join([sample.label for sample in chosen])})", fact

    def axioms(self) -> dict[str, Fact]:
        found = {name: fact for term in range(len(self.parts)) for name, fact in self._facts_of(term)}
        if any(not part.monotone for part in self.parts):  # Convexity would imply these.
            found |= {f"minimal({index})": Fact.of(gap) for index, gap in enumerate(self._gaps)}
        return found | self._oracle_facts

    def descents(self) -> dict[str, Form]:
        return {
            name: build()
            for part, samples in zip(self.parts, self.samples, strict=True)
            for kind in part.kinds
            if kind.smooth
            for name, build in descents(f"smooth[{part.name}]", samples, -kind.L, kind.L)
        }

    def evaluations(self) -> Iterator[tuple[str, str, tuple[Vector, ...]]]:
        for (term, offset, step), sample in self._answers.items():
            if step or not self.parts[term].set_valued:
                yield f"g{sample.label}", "x", (offset,)

    def gaps_at(self, call: Call, *points: Vector) -> dict[str, Form]:
        return {"gap": self.excess(call.term, *points)}

    @property
    def interpolable(self) -> bool:
        """Say no for a sum with a term that is not convex, which might be less somewhere else than at x*."""
        if self._is_relaxed or (self.noise and not any(part.eps or part.delta for part in self.parts)):
            return False
        # With so long a step, a point that meets the facts of a prox may be merely stationary.
        if any(step and 1 + step * self.parts[term].lo <= 0 for term, _, step in self._answers):
            return False
        for part, samples in zip(self.parts, self.samples, strict=True):
            kind, *others = part.kinds
            if part.blocks or (part.rigid is None and (others or not kind.interpolable)):
                return False
            if part.indicator and any(sample.label not in self.landed for sample in samples):
                return False
        return len(self.parts) == 1 or all(part.operator or part.monotone for part in self.parts)
