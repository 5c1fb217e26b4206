"""Makes each name as late as the hypotheses need, lest one of them say that noise is known early."""

from collections.abc import Sequence
from fractions import Fraction
from math import ceil

from ratecert.certificates.core.sorts import SCALAR
from ratecert.verify.audit.readers.latex.chance import ITERATES, Chance, Sides, Source, means_in, unaveraged
from ratecert.verify.audit.readers.latex.counters import span_at
from ratecert.verify.audit.readers.latex.symbols import Script
from ratecert.verify.audit.readers.latex.syntax import Syntax
from ratecert.verify.audit.readers.latex.usage import CONSTANTS, names_in

MAX_ROUNDS = 8


class Dependence:
    """With `is_adaptive`, the text speaks of a line search."""

    def __init__(
        self, chance: Chance, formulas: Sequence[Syntax], equations: Sequence[Sides], *, is_adaptive: bool
    ) -> None:
        self._chance, self._equations, self._is_adaptive = chance, equations, is_adaptive
        heads = [head for head, _ in equations if head.op == "symbol"]
        self._updated = {chance.source(n) for n in names_in(formulas) if n in heads or n.symbol.stem in ("x", "theta")}
        # These sequences are random only by what bounds them.
        self._bounded = set[Source]()

    def _looks_ahead(self, head: Syntax, value: Syntax) -> bool:
        """Say whether a value may hold noise of any later step: by a sum that runs on, or by its own next term."""
        if not (step := self._chance.step(head)) or not step[0]:
            return False
        spans = (span_at(node) for node in value.walk() if node.op in ("series", "optimum"))
        past = {s.letter for s in spans if s and (end := Script.of(s.high).step) and end[0] == step[0] and end <= step}
        past |= {"i", "j"} - {s.letter for node in value.walk() if node.op == "series" and (s := span_at(node))}
        for name in (name for name in unaveraged(value) if self._chance.source(name) in self._chance.lags):
            other = self._chance.step(name) or ("", Fraction(0))
            is_backward = (
                self._chance.source(name) == self._chance.source(head)
                and other > step
                and head.symbol.stem not in ITERATES
            )
            if is_backward or other[0] not in ("", step[0], *past):
                return True
        return False

    def _bounded_by_noise(self, sides: Sides) -> list[Syntax]:
        """List the sequences without an update that an inequality may pin down, such as a clipped step."""
        names = [name for side in sides for name in unaveraged(side)]
        sequences = [name for name in names if name.op == "symbol" and self._chance.is_sequence(name)]
        is_scalar = {name: self._chance.usage.kind(name) == SCALAR for name in sequences}
        is_sure = not any(map(means_in, sides))
        has_iterates = any(not is_scalar[name] and self._chance.source(name) in self._updated for name in sequences)
        tried = (n for call in names if call.op == "call" for part in call.parts[1:] for n in unaveraged(part))
        is_searched = any((self._chance.time(n) or 0) > 0 for n in tried) and all(n.symbol.stem != "L" for n in names)
        is_pinned = self._is_adaptive or (is_sure and (is_searched or not has_iterates))
        free = [name for name in sequences if self._chance.source(name) not in self._chance.lags.keys() - self._bounded]
        drawn = is_sure and any(
            self._chance.lags.get(self._chance.source(name))
            for name in sequences
            if self._chance.source(name) in self._chance.declared
        )
        return [
            *(name for name in free if is_scalar[name] and (is_pinned or name in sides)),
            *(
                n
                for n in sequences
                if drawn and not is_scalar[n] and self._chance.source(n) not in self._updated | self._chance.declared
            ),
        ]

    def _follow(self, sides: Sides, *, is_equation: bool) -> bool:
        """Follow one hypothesis, and say whether it made any name later."""
        names = [name for side in sides for name in unaveraged(side)]
        times = [(self._chance.source(name), time) for name in names if (time := self._chance.time(name)) is not None]
        times += [(("", 0), Fraction(0)) for side in sides for mean in means_in(side) if any(mean.items)]
        heads = [side for side in sides if side.op in ("symbol", "call") and self._chance.may_vary(side)][:1]
        if is_equation and heads == [sides[0]] and self._looks_ahead(*sides):
            self._chance.guessed.add(source := self._chance.source(heads[0]))
            is_new, self._chance.lags[source] = self._chance.lags.get(source, 0) is not None, None
            return is_new
        if not is_equation:
            heads = self._bounded_by_noise(sides)
            self._bounded |= set(map(self._chance.source, heads)) if times else set()
            self._chance.guessed |= self._bounded
        elif heads and heads[0] is not sides[0] and not means_in(sides[0]):
            # Such an equation may be solved for any of its names.
            is_solved = heads[0].op == "symbol" and self._chance.source(heads[0]) not in self._chance.lags
            heads = heads if is_solved else []
        if not times or not (is_equation or heads):
            return False
        last = max(time for _, time in times)
        latest = {source for source, time in times if time == last}
        is_matched = len(latest) > 1 or any(map(means_in, sides))
        if (
            is_equation
            and is_matched
            and heads
            and not latest.isdisjoint(map(self._chance.source, unaveraged(heads[0])))
        ):
            return False
        if heads and not latest.issuperset(map(self._chance.source, heads)):
            late = heads
        elif (
            not is_equation
            or len(latest) > 1
            or (heads and self._chance.lags[self._chance.source(heads[0])] == 0 and len(times) > 1)
        ):
            return False
        else:
            others = [name for name in names if self._chance.may_vary(name) and self._chance.source(name) not in latest]
            leaves = [
                n for n in others if n.op == "symbol" or not any(map(self._chance.may_vary, names_in(n.parts[1:])))
            ]
            late = [name for name in leaves if name.symbol.stem not in CONSTANTS or self._chance.is_sequence(name)]
            late = [] if any(map(means_in, sides)) else late or leaves or others
        before = dict(self._chance.lags), self._chance.starts_random
        for name in (name for name in late if self._chance.source(name) not in latest):
            step, lag = self._chance.step(name), self._chance.lags.get(self._chance.source(name), 0)
            self._chance.lags[self._chance.source(name)] = (
                max(ceil(last - step[1]), lag) if step and lag is not None else None
            )
            self._chance.starts_random |= bool(step and not step[0])
            if name not in heads:
                self._chance.guessed.add(self._chance.source(name))
        return before != (self._chance.lags, self._chance.starts_random)

    def settle(self, hypotheses: Sequence[Sides]) -> None:
        """If the hypotheses go on making names later, none is ever known."""
        for _ in range(MAX_ROUNDS):
            moved = [self._follow(sides, is_equation=sides in self._equations) for sides in hypotheses]
            if not any(moved):
                return
        self._chance.lags = dict.fromkeys(self._chance.lags)
