"""Makes one attempt at proving a statement: its guards first, since they unlock hypotheses, and then its claims."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from time import process_time

from ratecert.certificates.claims.formula import Derivation
from ratecert.certificates.core.normalise import Theory
from ratecert.certificates.core.polynomials import Polynomial
from ratecert.certificates.core.rules import Line
from ratecert.certificates.core.statements import NONNEGATIVE, POSITIVE, ZERO, Condition, whole
from ratecert.certificates.core.terms import WrittenStatement
from ratecert.certificates.format.notation import plain
from ratecert.verify.formulas.completion import pivots
from ratecert.verify.formulas.deduction import Deduction
from ratecert.verify.formulas.elimination import Budget, Elimination, Exhausted
from ratecert.verify.formulas.knowledge import known_lines, solved_for
from ratecert.verify.formulas.pool import Pool
from ratecert.verify.formulas.products import by_products
from ratecert.verify.formulas.samples import Samples

# A way finds a line that says p >= 0, or p > 0 if asked.
Way = Callable[[Polynomial, bool], Line | None]
SETUP_WORK = 3000
# This speed, in terms visited per second, is far below what is usual.
LEAST_SPEED = 2000


class Attempt:
    def __init__(self, statement: WrittenStatement, pool: Pool) -> None:
        self.statement, self.rules = statement, Deduction(Theory.of(statement))
        self._samples, self._budget = Samples(pool, self.rules.theory.atoms), Budget()
        self._finished: list[Line] = []
        self._cached: tuple[int, list[Line], Elimination] | None = None

    def _knowledge(self) -> tuple[list[Line], Elimination]:
        """Return the known lines and their elimination, gathered afresh only when a guard has unlocked a fact."""
        rules = self.rules
        usable = sum(fact.ratio.guards <= rules.defined for fact in rules.theory.hypotheses.values())
        if self._cached is None or self._cached[0] != usable:
            lines, self._budget.work = known_lines(rules, self.statement), max(self._budget.work, SETUP_WORK)
            self._budget.deadline = process_time() + self._budget.work / LEAST_SPEED
            try:
                search = Elimination(rules, lines, solved_for(rules, self.statement), self._samples, self._budget)
            except Exhausted:
                search = Elimination(rules, [], set(), self._samples, self._budget)
            self._cached = usable, lines, search
        return self._cached[1:]

    def eliminating(self, work: int) -> Way:
        """Return a way that eliminates. Each goal gets so much `work`, and all the goals share the time for it."""
        deadline = process_time() + (work + SETUP_WORK) / LEAST_SPEED

        def way(p: Polynomial, strict: bool) -> Line | None:
            if not p.variables and not self._samples.rule_out(p, strict):
                return self.rules.constant(p)
            search, self._budget.work = self._knowledge()[1], work
            self._budget.deadline = deadline
            with suppress(Exhausted):
                return search.search(p, strict)
            return None

        return way

    def _combining(self, method: Callable[..., Line | None], p: Polynomial, strict: bool, squares: bool) -> Line | None:
        search = self._knowledge()[1]
        p, back = search.rewriter.backward(p)
        if not p.variables or self._samples.rule_out(p, False):
            return None
        facts = list(search.facts)
        if squares:
            found = (
                pivot for q in (p, *(fact.polynomial for fact in facts)) for pivot in pivots(self.rules.theory.atoms, q)
            )
            facts += [search.rewriter.forward(pivot.square(self.rules, pivot.element)) for pivot in found]
        line = method(self.rules, facts, p, strict)
        return line and back(line)

    def by_products(self, p: Polynomial, strict: bool) -> Line | None:
        return self._combining(by_products, p, strict, squares=True)

    def by_squares(self, p: Polynomial, strict: bool) -> Line | None:
        from ratecert.verify.formulas.squares import by_squares

        return self._combining(by_squares, p, strict, squares=False)

    def _unsatisfiable(self, more: Sequence[Condition], seconds: float, trim: bool) -> list[Line] | None:
        """Return lines that z3 finds cannot hold together with the `more` conditions, adding larger minors in turn."""
        from ratecert.verify.formulas.queries import atom_laws, minors
        from ratecert.verify.formulas.smt import solve

        theory, lines = self.rules.theory, self._knowledge()[0]
        laws = [*more, *atom_laws(theory, self.rules.defined)]
        labels = frozenset[str]().union(
            *(line.polynomial.variables for line in lines), *(c.ratio.numerator.variables for c in more)
        )
        if len(laws) > len(more):
            labels |= {label for label, atom in theory.atoms.items() if atom.kind == "dot"}
        tiers = [minors(theory.atoms, labels, size) for size in (1, 2, 3)]
        for size, tier in enumerate(tiers):
            laws += tier
            if tier or not size:
                formulas = [*(Condition(whole(line.polynomial), line.sign) for line in lines), *laws]
                answer = solve(formulas, seconds / max(1, sum(map(bool, tiers))), polish=trim)
                if answer.status == "unsat":
                    return [lines[index] for index in answer.needed if index < len(lines)]
        return None

    def contradictory(self, seconds: float) -> bool:
        return self._unsatisfiable([], seconds, trim=False) is not None

    def asking_z3(self, seconds: float, trim: bool) -> Way:
        """Return a way that asks z3. The checker has no rule for its lines, so a proof with one is no certificate."""

        def way(p: Polynomial, strict: bool) -> Line | None:
            if self._samples.rule_out(p, False):
                return None
            needed = self._unsatisfiable([Condition(whole(-p), NONNEGATIVE if strict else POSITIVE)], seconds, trim)
            sign = POSITIVE if strict else NONNEGATIVE
            return None if needed is None else Line(p, sign, frozenset(), "z3", tuple(needed))

        return way

    def _guard(self, index: int, way: Way) -> Line | None:
        divides, ratio, _ = self.rules.theory.guards[index]
        if not divides:
            return way(self.rules.cleared(Condition(ratio, NONNEGATIVE)), False)
        return way(ratio.numerator, True) or way(-ratio.numerator, True) or way(ratio.numerator**2, True)

    def define(self, ways: Sequence[Way]) -> bool:
        """Try to prove every guard, and return whether that worked. After each success the cheapest way leads again."""
        rules = self.rules
        while len(rules.defined) < len(rules.theory.guards):
            ready = [
                i
                for i, guard in enumerate(rules.theory.guards)
                if i not in rules.defined and guard.ratio.guards <= rules.defined
            ]
            found = next(((index, line) for way in ways for index in ready if (line := self._guard(index, way))), None)
            if found is None:
                return False
            self._finished.append(rules.define(str(found[0]), found[1]))
        return True

    def undefined(self) -> str | None:
        for index, guard in enumerate(self.rules.theory.guards):
            if index not in self.rules.defined:
                fault = "the denominator {} may be zero" if guard.divides else "the radicand {} may be negative"
                return fault.format(plain(guard.node))
        return None

    def conclude(self, ways: Sequence[Way]) -> bool:
        rules = self.rules

        def proof(p: Polynomial, strict: bool) -> Line | None:
            return next(filter(None, (way(p, strict) for way in ways)), None)

        for index, goal in enumerate(rules.theory.goals):
            if index not in rules.concluded:
                p = rules.cleared(goal)
                line = proof(p, goal.sign == POSITIVE)
                if line and goal.sign == ZERO and line.sign != ZERO:
                    opposite = proof(-p, False)
                    line = opposite and rules.both(line, opposite)
                if line is None:
                    return False
                self._finished.append(rules.conclude(str(index), line))
        return True

    def _lines(self) -> Iterator[Line]:
        """Yield the lines of the proof, each after those that it rests on."""
        seen: set[Line] = set()
        stack = [(line, False) for line in reversed(self._finished)]
        while stack:
            line, ready = stack.pop()
            if ready:
                yield line
            elif line not in seen:
                seen.add(line)
                stack += [(line, True), *((part, False) for part in reversed(line.arguments) if isinstance(part, Line))]

    def used(self) -> set[int]:
        """Return the positions of the hypotheses that the proof rests on."""
        names = (str(line.arguments[0]).split(":") for line in self._lines() if line.rule == "fact")
        return {int(parts[1]) for parts in names if parts[0] == "given"}

    def derivation(self) -> Derivation | None:
        """Return the proof as a derivation for the checker, or None if z3 vouches for a line."""
        places: dict[str, str] = {}
        names: dict[object, str] = {}
        for line in self._lines():
            if line.rule == "z3":
                return None
            step = ", ".join([line.rule, *(names[a] if isinstance(a, Line) else str(a) for a in line.arguments)])
            names[line] = places.setdefault(step, f"@{len(places)}")
        composite = [atom for atom in self.rules.theory.atoms.values() if atom.parts]
        return Derivation(self.statement, [" ".join([atom.kind, *atom.parts]) for atom in composite], list(places))
