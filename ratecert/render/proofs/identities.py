"""Writes out the heart of a proof: large - small = weighted inequalities + squares >= 0."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import count

from ratecert.certificates.core.combinations import require_nonnegative, require_squares
from ratecert.certificates.core.forms import Form, Vector, weighted
from ratecert.certificates.core.statements import Fact
from ratecert.certificates.format.rationals import Weights
from ratecert.render.proofs import tex
from ratecert.render.proofs.document import Block, Directive, Display, Math, Name, Omission, defined, item, say
from ratecert.render.proofs.families import family, meaning
from ratecert.render.proofs.notation import Notation, symbols_of
from ratecert.render.proofs.squares import sum_of_squares

# Past these a proof is for a machine to read.
MAX_INEQUALITIES, MAX_VECTORS, SHOWN = 400, 24, 12
MAX_POINTS, MAX_CHARACTERS = 160, 150_000
Cited = tuple[Mapping[str, Form], Sequence[str]]
IN_MEAN = (
    r"Because of the noise, read each $\langle u, v \rangle$ and $\|u\|^2$ below as its expected value, and likewise "
    "each function value. That is again an inner product, so the algebra is the same."
)


def chain(small: str, cited: str, large: str, rest: str) -> list[Block]:
    """Write large - small = cited + rest >= 0. No vector stands in the last link, so an audit has nothing to search."""
    parts = [part for part in (cited, rest) if part != "0"]
    rows = [f"= {' + '.join(parts) or 0}", *(rf"\ge {part}" for part in [*parts[:-1], "0"] if parts)]
    return [
        Display([("" if index else f"{large} - {small}", row) for index, row in enumerate(rows)]),
        say("So ", Math(rf"{small} \le {large}"), "."),
    ]


class Argument:
    """An argument collects the blocks of one proof, and explains each name once."""

    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self._known: dict[str, str] = {}
        self._declared: set[str] = set()
        self._cited: dict[tuple[str, bool], str] = {}
        self._remainders = count(1)

    def _senses(self, notation: Notation, symbols: Iterable[str]) -> dict[str, str]:
        """Return the definition or the meaning of these symbols, and of all that those mention, in order of use."""
        vectors = {**notation.definitions, **notation.points}
        needed, waiting = set(), list(symbols)
        while waiting:
            if (symbol := waiting.pop()) not in needed:
                needed.add(symbol)
                waiting += [*notation.places.get(symbol, ()), *vectors.get(symbol, Vector("", {})).coefficients]
        return {
            symbol: notation.vector(vectors[symbol]) if symbol in vectors else notation.meanings.get(symbol, "")
            for symbol in (*notation.names, *notation.points)
            if symbol in needed
        }

    def clashes(self, notation: Notation) -> bool:
        senses = self._senses(notation, notation.names)
        return any(self._known.get(notation.names.get(s, s), sense) != sense for s, sense in senses.items())

    def declare(self, kind: str, names: Iterable[str]) -> None:
        if new := [name for name in names if name not in self._declared]:
            self._declared.update(new)
            self.blocks.append(Directive(f"{kind} {', '.join(new)}"))

    def introduce(
        self,
        notation: Notation,
        forms: Iterable[Form],
        also: Iterable[Vector] = (),
        moving: Mapping[str, str] | None = None,
    ) -> None:
        """Explain the new symbols. `moving` replaces the definitions of points that depend on the step's number."""
        (vectors, values), moving = symbols_of(forms), moving or {}
        senses = self._senses(notation, {*vectors, *values, *(symbol for v in also for symbol in v.coefficients)})
        senses = {s: sense for s, sense in senses.items() if notation.names.get(s, s) not in self._known}
        self._known |= {notation.names.get(symbol, symbol): sense for symbol, sense in senses.items()}
        free = [symbol for symbol in senses if symbol in notation.names and symbol not in notation.definitions]
        self.declare("vectors", (notation.names[symbol] for symbol in free if symbol not in values))
        self.declare("scalars", (notation.names[symbol] for symbol in free if symbol in values))
        told = [item(Math(notation.names[symbol]), f" is {senses[symbol]}.") for symbol in free if senses[symbol]]
        lets = [(notation.names[s], moving.get(s, senses[s])) for s in senses if s in notation.definitions]
        points = [(s, f"= {moving.get(s, senses[s])}") for s in senses if s in notation.points]
        long = len(lets) + len(points) > MAX_POINTS or sum(len(value) for _, value in lets) > MAX_CHARACTERS
        if long:
            told, lets, points = told[:SHOWN], lets[: SHOWN // 4], points[: SHOWN // 4]
        self.blocks += [say("Here:"), *told] if told else []
        if lets or points:
            self.blocks += [say("By the method's update,"), *defined(lets), *([Display(points)] if points else [])]
        if long:
            self.blocks.append(Omission("the later points and their symbols, which go on in the same way."))

    def cite(self, name: str, formula: str, weight: str, *, equality: bool) -> str:
        """Cite an inequality, and return the symbol of its slack."""
        called = meaning(name)
        opening = Name(name), f" ({called})" if called else "", ", with weight ", Math(weight)
        if (key := (formula, equality)) in self._cited:
            self.blocks.append(say(*opening, ", is ", Math(self._cited[key]), " above."))
            return self._cited[key]
        number = len(self._cited) + 1
        slack = self._cited[key] = f"S_{{{number}}}"
        relation = "=" if equality else r"\le"
        self.blocks.append(say(*opening, ":"))
        self.declare("scalars", [slack])
        label = re.sub(r"[^A-Za-z0-9]+", "-", family(name).replace(">=0", "-sign"))
        self.blocks += [Directive(f"cite {label}-{number}"), Display([(f"0 {relation} {slack}", f"= {formula}")])]
        return slack

    def squares(self, notation: Notation, remainder: Form) -> tuple[str, str] | None:
        """Return a name for the remainder and its sum of squares, or None if that sum is too long."""
        require_squares(remainder)
        # On a finite sum, the parts for each index make squares of their own.
        vectors = {(space.partition("@")[2], name) for space, *pair in remainder.products for name in pair}
        size = max(Counter(index for index, _ in vectors).values(), default=0)
        found = sum_of_squares(remainder, notation.order) if size <= MAX_VECTORS else None
        if found is None:
            return None
        return f"R_{{{next(self._remainders)}}}", tex.total([*notation.products(found), *notation.values(remainder)])

    def shown(self, label: str) -> list[Block]:
        """Ask an audit to check a chain, unless something is omitted: without its definitions it would be refuted."""
        return [] if any(isinstance(block, Omission) for block in self.blocks) else [Directive(f"show {label}")]

    def _abridged(
        self, notation: Notation, facts: Mapping[str, Form], weights: Weights, equal: Collection[str]
    ) -> None:
        heaviest = sorted(weights, key=lambda name: -abs(weights[name]))
        for kind in dict.fromkeys(map(family, weights)):
            names = [name for name in heaviest if family(name) == kind]
            self.blocks.append(say(f"Of {len(names):,} of the kind ", Name(kind), ", these have the greatest weights."))
            for name in names[:3]:
                formula = notation.factored(facts[name])
                self.cite(name, formula, tex.number(weights[name]), equality=name in equal)
        self.blocks.append(Omission("the other inequalities. The certificate gives the name and the weight of each."))

    def show(
        self,
        label: str,
        notation: Notation,
        sides: tuple[str, str],
        goal: Form,
        cited: Cited,
        weights: Weights,
        obeyed_by: str = "every member of the class",
    ) -> None:
        """Prove that `goal`, which is the second of the `sides` less the first, is nonnegative."""
        (small, large), (facts, equalities) = sides, cited
        for name in facts.keys() - equalities:
            require_nonnegative(name, weights[name])
        used = weighted((weights[name], form) for name, form in facts.items())
        remainder = (goal - used).substitute(notation.definitions)
        whole = len(facts) <= MAX_INEQUALITIES
        self.introduce(notation, [remainder] if whole else [])
        squares = self.squares(notation, remainder) if whole else None
        if squares is None:
            size = len(symbols_of([remainder])[0])
            self.blocks.append(
                Omission(
                    f"the remainder $R$, a quadratic form in {size} vectors. The checker has shown in exact arithmetic "
                    "that it is a sum of squares."
                )
            )
        elif squares[1] != "0":
            # The squares come first, or an audit would rewrite them by the inequalities in force.
            self.blocks += [say("What will remain is this sum of squares:"), Directive("let {} = {}".format(*squares))]
            self.blocks += [*self.shown(f"{label}-squares"), Display([(rf"0 \le {squares[0]}", f"= {squares[1]}")])]
        if facts:
            how_many = f"these {len(facts):,} relations" if len(facts) > 1 else "this relation"
            self.blocks.append(say(f"We use {how_many}, which {obeyed_by} obeys."))
        if whole:
            slacks = [
                (x, self.cite(name, notation.factored(facts[name]), tex.number(x), equality=name in equalities))
                for name, x in weights.items()
                if name in facts
            ]
        else:
            self._abridged(notation, facts, {name: weights[name] for name in facts}, equalities)
            slacks = [(Fraction(1), r"\sum_i \lambda_i S_i")]
        rest = "R" if squares is None else "0" if squares[1] == "0" else squares[0]
        self.blocks.append(say("Multiplying out both sides confirms the equality in"))
        self.blocks += self.shown(label)
        self.blocks += chain(small, tex.total(slacks), large, rest)


def cited(notation: Notation, facts: Mapping[str, Fact], weights: Weights) -> Cited:
    """Return the facts that carry weight and say something, and the names of those that are equations."""
    forms = {name: notation.short(facts[name].build()) for name, weight in weights.items() if weight}
    forms = {name: form for name, form in forms.items() if form.values or form.products}
    return forms, [name for name in forms if facts[name].equality]
