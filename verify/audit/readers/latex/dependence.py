"""Makes each name as late as the hypotheses need, lest one of them say that noise is known early."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from math import ceil

from ratecert.certificates.core.sorts import SCALAR, VECTOR
from ratecert.verify.audit.readers.latex.chance import ITERATES, Chance, Sides, Source, means_in, unaveraged
from ratecert.verify.audit.readers.latex.counters import span_at, with_upper
from ratecert.verify.audit.readers.latex.symbols import Script, is_letter
from ratecert.verify.audit.readers.latex.syntax import Syntax
from ratecert.verify.audit.readers.latex.usage import CONSTANTS, names_in

MAX_ROUNDS = 8
# These letters name the data of a problem rather than a point that a method finds.
_DATA = CONSTANTS | {"a", "b", "c"}


def _is_first(name: Syntax) -> bool:
    return any(script.label in ("0", "1") for _, script in with_upper(name).scripts)


class Dependence:
    """With `is_adaptive`, the text speaks of a line search."""

    def __init__(
        self, chance: Chance, formulas: Sequence[Syntax], equations: Sequence[Sides], *, is_adaptive: bool
    ) -> None:
        self._chance, self._equations, self._is_adaptive = chance, equations, is_adaptive
        heads = [head for head, _ in equations if head.op == "symbol"]
        self._updated = {chance.source(n) for n in names_in(formulas) if n in heads or n.symbol.stem in ("x", "theta")}
        self._starred = [name for name in names_in(formulas) if name.op == "symbol" and name.symbol.is_starred]
        # These sequences are random only by what bounds them.
        self._bounded = set[Source]()
        averaged = (side for sides in equations if any(map(means_in, sides)) for side in sides)
        explicit = (*heads, *(name for side in averaged for name in unaveraged(side)))
        # Something else says when each of these is known: an update, a mean that it gives, or a declaration.
        self._timed = {*map(chance.source, (*explicit, *(point for _, point in chance.usage.minimisers)))}
        self._timed |= chance.declared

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
        return [name for name in free if is_scalar[name] and (is_pinned or name in sides)]

    def _is_implicit(self, name: Syntax) -> bool:
        """Say whether the name may be a point that only the relations which it satisfies define."""
        chance, symbol = self._chance, name.symbol
        if name.op != "symbol" or chance.usage.kind(name) == SCALAR or chance.source(name) in self._timed:
            return False
        is_bound = symbol.name in chance.usage.quantified and is_letter(symbol.name)
        if symbol.is_starred or is_bound or not chance.may_vary(name):
            return False
        if chance.is_sequence(name):
            is_iterate = symbol.stem in ("x", "theta") and not symbol.marks
            return not is_iterate and (chance.step(name) or "k")[0] not in ("", "i", "j")
        return chance.usage.kind(name) == VECTOR and symbol.stem not in _DATA and not _is_first(name)

    def _delay(self, name: Syntax, time: Fraction) -> None:
        step, lag = self._chance.step(name), self._chance.lags.get(self._chance.source(name), 0)
        self._chance.lags[self._chance.source(name)] = (
            max(ceil(time - step[1]), lag) if step and lag is not None else None
        )
        self._chance.starts_random |= bool(step and not step[0])

    def _follow_implicit(self, sides: Sides) -> None:
        """Make each point that a sure relation may define as late as the rest of that relation."""
        chance, names = self._chance, [name for side in sides for name in unaveraged(side)]
        times = [(name, time) for name in names if (time := chance.time(name)) is not None]
        last = max((time for _, time in times), default=None)
        if last is None or any(map(means_in, sides)):
            return
        # An update whose value is as late as its head needs nothing more to explain it.
        if (
            sides in self._equations
            and sides[0].op == "symbol"
            and any(n is not sides[0] for n, t in times if t == last)
        ):
            return
        latest = {chance.source(name) for name, time in times if time == last}
        for name in (name for name in names if self._is_implicit(name) and chance.source(name) not in latest):
            # A plain letter beside an iterate is a point of comparison, as u is in |x_k - u| <= D.
            if last > 0 or name.symbol.marks or name.symbol.scripts:
                self._delay(name, last)
                chance.guessed.add(chance.source(name))

    def _follow_distances(self, sides: Sides) -> None:
        """Make a point as late as the next iterate, if a hypothesis bounds the mean distance between them."""
        norms = (node for side in sides for mean in means_in(side) for node in mean.walk() if node.op == "norm")
        for gap in (norm.parts[0] for norm in norms if norm.parts[0].op == "sum"):
            ends = [part.parts[0] if part.op == "negative" else part for part in gap.parts]
            steps = (self._chance.step(end) for end in ends if end.op == "symbol")
            if (
                len(ends) == 2
                and all(end.op == "symbol" for end in ends)
                and any(s and s[0] and s[1] > 0 for s in steps)
            ):
                self._follow_implicit((ends[0], ends[1]))

    def _values_of(self, name: Syntax) -> list[Syntax]:
        """List the names in the values that equations give to a sequence or a function."""
        source = self._chance.source(name)
        defining = (
            pair for pair in self._equations if pair[0].op == name.op and self._chance.source(pair[0]) == source
        )
        return [each for _, value in defining for each in unaveraged(value)]

    def _follow_minimisers(self) -> None:
        """Make the minimiser and the least value of a function as late as the noise in it."""
        starred = [(replace(n, symbol=replace(n.symbol, marks="")), n) for n in self._starred]
        for function, point in (*self._chance.usage.minimisers, *starred):
            call = Syntax("call", function.token, [function, point], symbol=function.symbol)
            inner = [*self._values_of(call), *([] if (function, point) in starred else [call])]
            if times := [time for name in inner if (time := self._chance.time(name)) is not None]:
                self._delay(point, max(times))

    def _follow_steps(self, sides: Sides) -> None:
        """Make random a step size that an equation pins down through an update, or that beats every other one."""
        chance, names = self._chance, [name for side in sides for name in unaveraged(side)]
        tried = (n for n in names if n.op == "symbol" and n.symbol.name in chance.usage.quantified)
        is_search = any(n.symbol.stem in CONSTANTS for n in tried)
        if not (is_search or sides in self._equations) or sides[0].op == "symbol" or any(map(means_in, sides)):
            return
        settled = {*self._timed, *map(chance.source, names)}
        for name in (name for name in names if name.op == "symbol" and (chance.time(name) or 0) > 0):
            scalars = (n for n in self._values_of(name) if n.op == "symbol" and chance.usage.kind(n) == SCALAR)
            for step in (n for n in scalars if chance.is_sequence(n) and chance.source(n) not in settled):
                self._delay(step, Fraction(1))
                chance.guessed.add(chance.source(step))

    def _follow(self, sides: Sides, *, is_equation: bool) -> None:
        """Make later what one hypothesis sets or bounds."""
        names = [name for side in sides for name in unaveraged(side)]
        times = [(self._chance.source(name), time) for name in names if (time := self._chance.time(name)) is not None]
        times += [(("", 0), Fraction(0)) for side in sides for mean in means_in(side) if any(mean.items)]
        heads = [side for side in sides if side.op in ("symbol", "call") and self._chance.may_vary(side)][:1]
        if is_equation and heads == [sides[0]] and self._looks_ahead(*sides):
            self._chance.guessed.add(source := self._chance.source(heads[0]))
            self._chance.lags[source] = None
            return
        if not is_equation:
            heads = self._bounded_by_noise(sides)
            self._bounded |= set(map(self._chance.source, heads)) if times else set()
            self._chance.guessed |= self._bounded
        elif heads and heads[0] is not sides[0] and not means_in(sides[0]):
            # Such an equation may be solved for any of its names.
            is_solved = heads[0].op == "symbol" and self._chance.source(heads[0]) not in self._chance.lags
            heads = heads if is_solved else []
        if not times or not (is_equation or heads):
            return
        last = max(time for _, time in times)
        latest = {source for source, time in times if time == last}
        is_matched = len(latest) > 1 or any(map(means_in, sides))
        if (
            is_equation
            and is_matched
            and heads
            and not latest.isdisjoint(map(self._chance.source, unaveraged(heads[0])))
        ):
            return
        if heads and not latest.issuperset(map(self._chance.source, heads)):
            late = heads
        elif (
            not is_equation
            or len(latest) > 1
            or (heads and self._chance.lags[self._chance.source(heads[0])] == 0 and len(times) > 1)
        ):
            return
        else:
            others = [name for name in names if self._chance.may_vary(name) and self._chance.source(name) not in latest]
            leaves = [
                n for n in others if n.op == "symbol" or not any(map(self._chance.may_vary, names_in(n.parts[1:])))
            ]
            late = [name for name in leaves if name.symbol.stem not in CONSTANTS or self._chance.is_sequence(name)]
            late = [] if any(map(means_in, sides)) else late or leaves or others
        for name in (name for name in late if self._chance.source(name) not in latest):
            self._delay(name, last)
            if name not in heads or (name.op == "call" and name.symbol.stem.startswith("grad_")):
                self._chance.guessed.add(self._chance.source(name))

    def settle(self, hypotheses: Sequence[Sides]) -> None:
        """If the hypotheses go on making names later, none is ever known."""
        for _ in range(MAX_ROUNDS):
            before = dict(self._chance.lags), self._chance.starts_random
            for sides in hypotheses:
                self._follow_implicit(sides)
                self._follow_distances(sides)
                self._follow_steps(sides)
                self._follow(sides, is_equation=sides in self._equations)
            self._follow_minimisers()
            if before == (self._chance.lags, self._chance.starts_random):
                return
        self._chance.lags = dict.fromkeys(self._chance.lags)
