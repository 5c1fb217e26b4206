"""Finds which names are random, and when each is known. Where that is in doubt, a name is random and known late."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from math import ceil

from ratecert.certificates.core.sorts import RANDOM, SCALAR
from ratecert.verify.audit.readers.latex.counters import expression, span_at, with_upper
from ratecert.verify.audit.readers.latex.symbols import Script, Symbol
from ratecert.verify.audit.readers.latex.syntax import Syntax
from ratecert.verify.audit.readers.latex.usage import CONSTANTS, Usage, names_in

# A source of chance is a family with its number of arguments. A function and its gradient are one source.
Source = tuple[str, int]
Sides = tuple[Syntax, Syntax]
_MEANS, _ROUNDS = ("mean", "variance"), 8
ITERATES, _VARIATES = ("x", "y", "theta"), ("X", "Y", "Z", "xi", "zeta")


def _means(formula: Syntax) -> list[Syntax]:
    return [node for node in formula.walk() if node.op in _MEANS]


def _outside(syntax: Syntax) -> Iterator[Syntax]:
    """Yield the names and the calls that stand under no expectation."""
    if syntax.op in ("symbol", "call"):
        yield syntax
    if syntax.op not in _MEANS:
        yield from (name for part in syntax.parts[syntax.op == "call" :] for name in _outside(part))


def _terms(syntax: Syntax) -> Iterator[list[Syntax]]:
    """Yield the names of each term, as if sums within brackets were multiplied out, each term without the others."""
    if syntax.op in ("sum", "negative", "group", "series", "frac", "power", "abs", "extreme", "sqrt"):
        inner = syntax.parts[:1] if syntax.op in ("frac", "power") else syntax.parts
        yield from (term for part in inner for term in _terms(part))
    elif syntax.op == "product" and (brackets := [part for part in syntax.parts if part.op == "group"]):
        yield from _terms(brackets[-1])
    else:
        yield list(_outside(syntax))


class Chance:
    """A sequence with a lag is known at its step plus that lag. A lag of None is of a name that is never known."""

    def __init__(self, usage: Usage, *, guesses: bool = True) -> None:
        self._usage, self._guesses = usage, guesses
        self._lags: dict[Source, int | None] = {}
        self._starts_random = False
        # These sequences of scalars are random only by what bounds them, or are fixed since they equal a plain mean.
        self._bounded, self._fixed = set[Source](), set[Source]()
        # An equation gives these their values, or they are called x or theta.
        self._updated = set[Source]()
        # This is the place among a sequence's indices of the one that counts time, or None if two may.
        self._clocks: dict[Source, int | None] = {}
        # Nothing but their place under an expectation made the `guessed` names random, or known late.
        self.declared, self.guessed = set[Source](), set[Source]()
        # The author conditions no E, and sets one beside an unaveraged iterate: anywhere, or in a hypothesis.
        self.conditions_tacitly = self.assumes_tacitly = False

    def _source(self, symbol: Symbol, arguments: int) -> Source:
        return self._usage.family(replace(symbol, stem=symbol.stem.removeprefix("grad_"), along=())), arguments

    def source(self, name: Syntax) -> Source:
        return self._source(name.symbol, len(name.parts) - 1 if name.op == "call" else 0)

    def _step(self, name: Syntax) -> tuple[str, Fraction] | None:
        slots, clock = self._usage.counters.slots(self._usage.indexed(name)), self._clocks.get(self.source(name), 0)
        return slots[clock].step if clock is not None and clock < len(slots) else None

    def _find_clocks(self, formulas: Sequence[Syntax]) -> None:
        """Of several indices, the time is the one that conditions name, or else the one that is no i or j."""
        conditions = (items for formula in formulas for mean in _means(formula) for items in mean.items)
        written = frozenset[str]().union(*(Script.of(items).letters for items in conditions)) - {"i", "j"}
        places = defaultdict[Source, list[tuple[int, str]]](list)
        for name in names_in(formulas):
            if len(slots := self._usage.counters.slots(self._usage.indexed(name))) > 1:
                places[self.source(name)] += [(n, letter) for n, slot in enumerate(slots) for letter in slot.letters]
        for source, found in places.items():
            clocks = {n for n, letter in found if letter in written} or {n for n, letter in found if letter not in "ij"}
            self._clocks[source] = clocks.pop() if len(clocks) == 1 else None
            self.guessed |= {source} if self._clocks[source] is None else set()

    def _is_sequence(self, name: Syntax) -> bool:
        return bool(self._usage.counters.slots(self._usage.indexed(name)))

    def _may_vary(self, name: Syntax) -> bool:
        cited = self.source(name) in {self._source(f, 1) for f in self._usage.cited} or "partial_" in name.symbol.stem
        is_fixed = (cited or (name.symbol.is_starred and name.op == "symbol")) and not self._is_sequence(name)
        is_fixed |= self.source(name) in self._fixed
        return not (is_fixed or name.symbol.name in self._usage.counters.letters)

    def _indices(self, names: Sequence[Syntax]) -> list[Syntax]:
        """List the indices that are sequences themselves, such as i_k."""
        scripts = (script for name in names for script in self._usage.counters.slots(self._usage.indexed(name)))
        return [index for index in names_in(filter(None, map(expression, scripts))) if index.symbol.scripts]

    def _holds_chance(self, names: Sequence[Syntax]) -> bool:
        later = (
            name
            for name in (*names, *self._indices(names))
            if self._step(name) != ("", Fraction(0)) or self._lags.get(self.source(name))
        )
        return any(self.source(name) in self._lags for name in later)

    def _declare(self, names: Sequence[Syntax]) -> None:
        for name, _, arguments in (each for each in self._usage.declarations if each[1] == RANDOM):
            slots, own = self._usage.counters.slots(with_upper(name)), self._usage.family(name.symbol)
            clock = self._clocks.get(self._source(name.symbol, 0)) or 0
            letter, offset = (slots[clock].step if clock < len(slots) else None) or ("", 0)
            alike = [n for n in names if own in (n.symbol.stem, self._usage.family(n.symbol)) and self._may_vary(n)]
            sources = {self._source(name.symbol, len(arguments.parts) if arguments else 0): bool(slots)}
            sources |= {} if arguments else {self.source(other): self._is_sequence(other) for other in alike}
            for source, is_sequence in sources.items():
                lag = max(1 - ceil(offset) if letter else 1, self._lags.get(source) or 0, 0)
                self._lags[source] = lag if is_sequence else None
            self.declared |= sources.keys()

    def _take_samples(self, names: Sequence[Syntax]) -> None:
        """Make random what has a random letter as its tag, as the f of a sample xi has."""
        drawn = {"xi", "zeta", *(family for family, _ in self.declared)}
        for name in names:
            if any(script.label in drawn for _, script in name.symbol.scripts):
                self._lags[self.source(name)] = None
                self.guessed.add(self.source(name))

    def _take_means(self, equations: Sequence[Sides], adapted: Collection[Source]) -> None:
        """A name for a plain mean is fixed, unless it is a vector of one step, beside which E may be conditional."""
        for one, other in (pair for sides in equations for pair in (sides, sides[::-1])):
            is_mean = _means(other) and not any(any(mean.items) for mean in _means(other)) and not any(_outside(other))
            if is_mean and one.op == "symbol" and self.source(one) not in (*self._lags, *adapted):
                is_of_a_step = self._usage.kind(one) != SCALAR and (self._step(one) or "i")[0] not in ("i", "j")
                self._fixed |= set() if is_of_a_step else {self.source(one)}

    def _iterates(self, formulas: Sequence[Syntax], hypotheses: Sequence[Sides]) -> set[Source]:
        found = {self.source(name) for name in names_in(formulas) if name.symbol.stem.split("_")[0] in ITERATES}
        for sides in hypotheses:
            steps = {(self.source(name), step) for name in names_in(sides) if (step := self._step(name)) and step[0]}
            found |= {source for source, (letter, offset) in steps if (source, (letter, offset + 1)) in steps}
        return found

    def _adapted(self, formulas: Sequence[Syntax], hypotheses: Sequence[Sides]) -> set[Source]:
        """Return the sequences that are known at their own step: iterates, and what bounds a mean."""
        bare = (name for sides in hypotheses if any(map(_means, sides)) for side in sides for name in _outside(side))
        known = {self.source(name) for name in bare if (step := self._step(name)) and step[1] <= 0}
        return known | self._iterates(formulas, hypotheses)

    def _add(self, names: Iterable[Syntax], adapted: Collection[Source] = ()) -> None:
        for name in (name for name in names if self._may_vary(name) and self.source(name) not in self._lags):
            lag = int(self.source(name) not in adapted) if self._is_sequence(name) else None
            self._lags[self.source(name)] = lag
            self.guessed |= set() if lag == 0 else {self.source(name)}

    def _guess(self, formulas: Sequence[Syntax], hypotheses: Sequence[Sides]) -> None:
        """Make random the sequences of vectors, and what no expectation would be taken of if it were fixed."""
        usage, adapted = self._usage, self._adapted(formulas, hypotheses)
        means = [mean.parts[0] for formula in formulas for mean in _means(formula)]
        averaged = [name for mean in means for name in _outside(mean)]
        outside = {self.source(name) for formula in formulas for name in _outside(formula)}

        def is_constant(name: Syntax) -> bool:
            is_scalar = usage.kind(name) == SCALAR and name.op == "symbol"
            return is_scalar and name.symbol.stem in CONSTANTS and self.source(name) in outside

        symbols = [name for name in names_in(formulas) if name.op == "symbol"]
        self._add((name for name in symbols if usage.kind(name) != SCALAR and self._is_sequence(name)), adapted)
        self._add(self._indices(averaged))
        # A point such as x_out or x_R is one of the iterates, or is made from them.
        stems = {name.symbol.stem for name in symbols if self.source(name) in self._lags}
        self._add(name for name in averaged if name.op == "symbol" and name.symbol.lower and name.symbol.stem in stems)
        unsure = (name for name in averaged if name.op == "symbol" and not is_constant(name))
        self._add((name for name in unsure if not self.declared or name.symbol.stem in _VARIATES), adapted)
        for term in (term for mean in means for term in _terms(mean) if not self._holds_chance(term)):
            next_terms = (name for name in term if (step := self._step(name)) and step[0] and step[1] > 0)
            self._add([*next_terms, *(n for n in term if self._is_sequence(n) and not is_constant(n))], adapted)
        for names in (names for mean in means if not self._holds_chance(names := list(_outside(mean)))):
            plain = [name for name in names if name.op == "symbol" and self._may_vary(name) and not is_constant(name)]
            self._add(plain or names, adapted)

    def _find_noise(self, relations: Sequence[Sides], hypotheses: Sequence[Sides]) -> None:
        """Find the noise in a mean given step k that would otherwise be of what is known by then."""
        stated = {
            self.source(name) for sides in hypotheses if any(map(_means, sides)) for s in sides for name in _outside(s)
        }
        for sides in relations:
            is_tacit = sides in hypotheses and self._is_beside_an_iterate(sides)
            for mean in (mean for side in sides for mean in _means(side) if is_tacit or any(mean.items)):
                names = list(_outside(mean.parts[0]))
                bare = (self._time(name) or 0 for side in sides if is_tacit for name in _outside(side))
                now = max([Fraction(0), *bare])
                if any((self._time(name) or 0) > now for name in names):
                    continue
                unsure = [name for name in names if self._may_vary(name) and self.source(name) not in stated]
                calls = [name for name in unsure if name.op == "call"]
                sequences = [name for name in unsure if self.source(name) in self._lags and sides in hypotheses]
                for name in calls or sequences:
                    is_drawn = self._is_sequence(name) and (self._step(name) or "i")[0] not in ("i", "j")
                    self._lags[self.source(name)] = 1 if is_drawn else None
                    self.guessed.add(self.source(name))

    def _time(self, name: Syntax) -> Fraction | None:
        """Return when a random name is known, counted from the step of its equation."""
        if (source := self.source(name)) not in self._lags:
            return Fraction(1) if self._holds_chance([name]) else None
        step, lag = self._step(name), self._lags[source]
        return step[1] + lag if step and lag is not None else Fraction(1)

    def _looks_ahead(self, head: Syntax, value: Syntax) -> bool:
        """Say whether a value may hold noise of any later step: by a sum that runs on, or by its own next term."""
        if not (step := self._step(head)) or not step[0]:
            return False
        spans = (span_at(node) for node in value.walk() if node.op in ("series", "optimum"))
        past = {s.letter for s in spans if s and (end := Script.of(s.high).step) and end[0] == step[0] and end <= step}
        past |= {"i", "j"} - {s.letter for node in value.walk() if node.op == "series" and (s := span_at(node))}
        for name in (name for name in _outside(value) if self.source(name) in self._lags):
            other = self._step(name) or ("", Fraction(0))
            is_backward = self.source(name) == self.source(head) and other > step and head.symbol.stem not in ITERATES
            if is_backward or other[0] not in ("", step[0], *past):
                return True
        return False

    def _bounded_by_noise(self, sides: Sides, *, is_adaptive: bool) -> list[Syntax]:
        """List the sequences without an update that an inequality may pin down, such as a clipped step."""
        names = [name for side in sides for name in _outside(side)]
        sequences = [name for name in names if name.op == "symbol" and self._is_sequence(name)]
        is_scalar = {name: self._usage.kind(name) == SCALAR for name in sequences}
        is_sure = not any(map(_means, sides))
        has_iterates = any(not is_scalar[name] and self.source(name) in self._updated for name in sequences)
        tried = (n for call in names if call.op == "call" for part in call.parts[1:] for n in _outside(part))
        is_searched = any((self._time(n) or 0) > 0 for n in tried) and all(n.symbol.stem != "L" for n in names)
        is_pinned = is_adaptive or (is_sure and (is_searched or not has_iterates))
        free = [name for name in sequences if self.source(name) not in self._lags.keys() - self._bounded]
        drawn = is_sure and any(
            self._lags.get(self.source(name)) for name in sequences if self.source(name) in self.declared
        )
        return [
            *(name for name in free if is_scalar[name] and (is_pinned or name in sides)),
            *(
                n
                for n in sequences
                if drawn and not is_scalar[n] and self.source(n) not in self._updated | self.declared
            ),
        ]

    def _follow(self, sides: Sides, *, is_equation: bool, is_adaptive: bool) -> bool:
        """Make names as late as a hypothesis needs, lest it say that noise is known early. Say whether any was."""
        names = [name for side in sides for name in _outside(side)]
        times = [(self.source(name), time) for name in names if (time := self._time(name)) is not None]
        times += [(("", 0), Fraction(0)) for side in sides for mean in _means(side) if any(mean.items)]
        heads = [side for side in sides if side.op in ("symbol", "call") and self._may_vary(side)][:1]
        if is_equation and heads == [sides[0]] and self._looks_ahead(*sides):
            self.guessed.add(source := self.source(heads[0]))
            is_new, self._lags[source] = self._lags.get(source, 0) is not None, None
            return is_new
        if not is_equation:
            heads = self._bounded_by_noise(sides, is_adaptive=is_adaptive)
            self._bounded |= set(map(self.source, heads)) if times else set()
            self.guessed |= self._bounded
        elif heads and heads[0] is not sides[0] and not _means(sides[0]):
            # Such an equation may be solved for any of its names.
            is_solved = heads[0].op == "symbol" and self.source(heads[0]) not in self._lags
            heads = heads if is_solved else []
        if not times or not (is_equation or heads):
            return False
        last = max(time for _, time in times)
        latest = {source for source, time in times if time == last}
        is_matched = len(latest) > 1 or any(map(_means, sides))
        if is_equation and is_matched and heads and not latest.isdisjoint(map(self.source, _outside(heads[0]))):
            return False
        if heads and not latest.issuperset(map(self.source, heads)):
            late = heads
        elif (
            not is_equation or len(latest) > 1 or (heads and self._lags[self.source(heads[0])] == 0 and len(times) > 1)
        ):
            return False
        else:
            others = [name for name in names if self._may_vary(name) and self.source(name) not in latest]
            leaves = [n for n in others if n.op == "symbol" or not any(map(self._may_vary, names_in(n.parts[1:])))]
            late = [name for name in leaves if name.symbol.stem not in CONSTANTS or self._is_sequence(name)]
            late = [] if any(map(_means, sides)) else late or leaves or others
        before = dict(self._lags), self._starts_random
        for name in (name for name in late if self.source(name) not in latest):
            step, lag = self._step(name), self._lags.get(self.source(name), 0)
            self._lags[self.source(name)] = max(ceil(last - step[1]), lag) if step and lag is not None else None
            self._starts_random |= bool(step and not step[0])
            if name not in heads:
                self.guessed.add(self.source(name))
        return before != (self._lags, self._starts_random)

    def _take_iterates(self, equations: Sequence[Sides]) -> None:
        """An iterate that is declared random is known at its own step all the same, if other noise updates it."""
        for head, value in equations:
            others = {self.source(name) for name in _outside(value)}
            source = self.source(head) if head.op == "symbol" else None
            if source and self._lags.get(source) == 1 and source in others and (others - {source}) & self.declared:
                self._lags[source], self._starts_random = 0, True

    def _is_beside_an_iterate(self, sides: Sides) -> bool:
        bare = (name for side in sides for name in _outside(side) if any(map(_means, sides)))
        return any(
            self.source(name) in self._lags and (self._step(name) or [""])[0] not in ("", "i", "j") for name in bare
        )

    def infer(
        self, links: Sequence[Sides], hypotheses: Sequence[Sides], equations: Sequence[Sides], *, is_adaptive: bool
    ) -> None:
        """Infer from the links and the hypotheses, of which some are `equations`. A line search `is_adaptive`."""
        relations = [*hypotheses, *links]
        formulas = [side for sides in relations for side in sides]
        self._find_clocks(formulas)
        self._declare(names_in(formulas))
        means = [mean for formula in formulas for mean in _means(formula)]
        if not (means or self.declared):
            return
        self._take_samples(names_in(formulas))
        self._take_iterates(equations)
        updated = [head for head, _ in equations if head.op == "symbol"]
        self._updated = {self.source(n) for n in names_in(formulas) if n in updated or n.symbol.stem in ("x", "theta")}
        self._take_means(equations, self._iterates(formulas, hypotheses))
        is_conditioned = any(any(mean.items) for mean in means)
        if self._guesses or is_conditioned or any(self._lags.values()):
            self._guess(formulas, hypotheses)
            self._find_noise(hypotheses if self.declared else relations, hypotheses)
        for _ in range(_ROUNDS):
            moved = [
                self._follow(sides, is_equation=sides in equations, is_adaptive=is_adaptive) for sides in hypotheses
            ]
            if not any(moved):
                break
        else:
            self._lags = dict.fromkeys(self._lags)
        self.conditions_tacitly = not is_conditioned and any(map(self._is_beside_an_iterate, relations))
        self.assumes_tacitly = not is_conditioned and any(map(self._is_beside_an_iterate, hypotheses))

    def is_guessed(self, symbol: Symbol, arguments: int) -> bool:
        return self._source(symbol, arguments) in self.guessed

    def timing(self, symbol: Symbol, arguments: int) -> str:
        """Return what a random name's kind has after its shape, and nothing for a fixed one."""
        if (source := self._source(symbol, arguments)) not in self._lags:
            return ""
        slots, lag = self._usage.counters.slots(symbol), self._lags[source]
        if lag is None or not slots or (clock := self._clocks.get(source, len(slots) - 1)) is None:
            return "@never"
        return f"@{clock}{lag:+}{'!' if self._starts_random or len(slots) > 1 else ''}"

    @property
    def is_present(self) -> bool:
        return bool(self._lags)

    def has_declared(self, letters: Collection[str]) -> bool:
        return any(family.partition("_")[0] in letters for family, _ in self.declared)

    def is_all_noise(self, name: Syntax) -> bool:
        """Say whether the name is all that is drawn at a step, but for functions."""
        variates = {source for source in self._lags if source[0].partition("_")[0] in _VARIATES}
        noise = {source for source in self.declared | variates if not source[1] and source in self._lags}
        return bool(self.declared) and noise == {self.source(name)} and len(with_upper(name).scripts) <= 1
