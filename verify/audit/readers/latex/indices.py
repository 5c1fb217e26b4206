"""Writes a formula at other values of its indices, and finds what holds between sums over neighbouring ranges."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

from ratecert.certificates.core.errors import InputError
from ratecert.certificates.core.terms import RANDOM, SCALAR, VECTOR, Term, build, named
from ratecert.verify.audit.readers.latex.meaning import Names
from ratecert.verify.audit.readers.latex.opaque import (
    CHANCE,
    DUMMY,
    MAX_WRITTEN,
    ONE,
    ZERO,
    Law,
    linear_of,
    minus,
    node_of,
    power,
    varies,
)
from ratecert.verify.audit.readers.latex.symbols import Linear, Symbol, Values
from ratecert.verify.formulas.deciding import STANDARD

MAX_SUMS, HORIZONS = 12, "KNTn"


def _is_zero(node: Term) -> bool:
    factors = node.args if node.op in ("*", "sqrt") else node.args[:1] if node.op == "^" else ()
    return node == ZERO or any(map(_is_zero, factors))


class Sum(NamedTuple):
    node: Term
    core: Term
    low: Linear
    high: Linear


@dataclass(frozen=True)
class Indices:
    """Indices find and shift the indices of terms.

    If `averaged`, what they build has no chance in it: each term stands for its own mean, as `is_linear` allows.
    """

    names: Names
    averaged: bool = False

    def symbols(self, node: Term) -> list[Symbol]:
        """List the symbols of the term, with those within its opaque terms."""
        meanings = self.names.opaque.meanings
        own = [self.names.symbols[name] for name in sorted(node.symbols) if name in self.names.symbols]
        return own + [s for name in sorted(node.symbols & meanings.keys()) for s in self.symbols(meanings[name][1])]

    def of(self, node: Term) -> set[Linear]:
        """Return the indices of the term's names that are counted."""
        counters = self.names.usage.counters
        counted = (symbol for symbol in self.symbols(node) if symbol.stem in self.names.usage.counted)
        return {index for symbol in counted for index in symbol.indices if dict(index.letters).keys() <= counters}

    def among(self, nodes: Iterable[Term]) -> set[Linear]:
        return {index for node in nodes for index in self.of(node)}

    def letters(self, node: Term) -> list[str]:
        return sorted({letter for index in self.of(node) for letter, _ in index.letters})

    def is_recurrence(self, node: Term) -> bool:
        lettered = {(s.stem, index) for s in self.symbols(node) for index in s.indices if index.letter}
        return any((stem, index.plus(1)) in lettered for stem, index in lettered)

    def owns_its_noise(self, node: Term) -> bool:
        """Say whether each random name has an index, without which it cannot be that of every step."""
        return all(self.letters(part) for part in node.walk() if part.kind == RANDOM and part != CHANCE)

    def is_of_any_step(self, node: Term) -> bool:
        """Say whether the relation may be of any step: not of the last, as with x_K, nor setting an unindexed name."""
        named_alone = node.op == "=" and node.args[0].op == "name" and not self.letters(node.args[0])
        return not named_alone and self.owns_its_noise(node) and set(self.letters(node)).isdisjoint(HORIZONS)

    def mixes_steps(self, node: Term) -> bool:
        """Say whether noise is averaged beside an iterate that may come later."""
        for mean in (part.args[0] for part in node.walk() if part.op == "E" and part.args[0].random):
            iterates = (s for s in self.symbols(mean) if s.indices and self.names.usage.may_be_random(s))
            steps = {i.letters for s in iterates for i in s.indices if i in self.of(mean) and i != Linear()}
            if len(steps) > 1:
                return True
        return False

    def sums(self, node: Term) -> list[Sum]:
        found = []
        for call in dict.fromkeys(part for part in node.walk() if part.name in self.names.opaque.meanings):
            label, core = self.names.opaque.meanings[call.name]
            if not label and (low := linear_of(call.args[0])) and (high := linear_of(call.args[1])):
                found.append(Sum(call, core, low, high))
        return found

    def _opaque(self, node: Term, values: Values) -> Term:
        opaque, (label, core) = self.names.opaque, self.names.opaque.meanings[node.name]
        outer = {letter: value for letter, value in values.items() if letter != DUMMY or node.name[:3] != "sum"}
        if any(letter in label.removeprefix("over ") for letter in outer):
            raise InputError("the range of this term cannot be counted on")
        if label:
            return opaque.term(re.sub(r"\d", "", node.name), label, self.at(core, outer))
        low, high = self.sums(node)[0][2:]
        return opaque.series(lambda index: self.at(core, {**outer, DUMMY: index}), (low.at(outer), high.at(outer)))

    def at(self, node: Term, values: Values) -> Term:
        if node.op == "name" and node.name in values:
            return node_of(values[node.name])
        if node.name in self.names.opaque.meanings:
            return self._opaque(node, values)
        args = [self.at(arg, values) for arg in node.args if arg != CHANCE]
        if symbol := self.names.symbols.get(node.name):
            if not self.averaged:
                return self.names.node(symbol.at(values), args, vector=node.vector)
            name = symbol.at(values).name + node.name.removeprefix(symbol.name)
            self.names.symbols.setdefault(name, symbol.at(values))
            return named(name, VECTOR if node.vector else SCALAR, *args)
        if node.name == "pow" and len(args) == 2 and (exponent := linear_of(args[1])):
            return power(args[0], exponent)
        return args[0] if node.op == "E" and self.averaged else node.rebuilt(args) if args else node

    def shown(self, node: Term) -> Term:
        """Rewrite the term for a reader, with what each opaque term stands for."""
        if node.name not in self.names.opaque.meanings:
            return node.rebuilt(map(self.shown, node.args)) if node.args else node
        (label, core), word = self.names.opaque.meanings[node.name], node.name[:3]
        letter = next((each for each in "ijlmnpqr" if each not in {*self.letters(core), *core.symbols}), DUMMY)
        with suppress(InputError):
            core = self.at(core, {DUMMY: Linear.of(letter)}) if word == "sum" else core
        bound = named(re.sub(r"[^A-Za-z0-9]", "", label.removeprefix("over")).lstrip("0123456789") or letter, SCALAR)
        name = {"min": "minimum", "max": "maximum"}.get(word, word)
        return named(name, node.kind, self.shown(core), bound, *(() if label else node.args[:2]))

    def may_be_random(self, node: Term) -> bool:
        """Say whether the term may be random. An iterate may be, though it is fixed within its own step."""
        usage, opaque = self.names.usage, self.names.opaque.meanings
        for part in node.walk():
            symbol = self.names.symbols.get(part.name)
            lettered = symbol is not None and any(index.letters for index in symbol.indices)
            later = lettered or (symbol is not None and any(index.constant > 0 for index in symbol.indices))
            if part.random or (symbol and ((lettered and part.vector) or (later and usage.may_be_random(symbol)))):
                return True
            if part.name in opaque and self.may_be_random(opaque[part.name][1]):
                return True
        return False

    def has_total_mean(self, node: Term) -> bool:
        """Say whether the term has an expectation of earlier iterates alone, which is not conditional on them."""
        means = (part.args[0] for part in node.walk() if part.op == "E")
        return any(not mean.random and self.may_be_random(mean) for mean in means)

    def is_defined_at(self, node: Term, letter: str, value: int) -> bool:
        """Return True unless the term plainly divides by zero at that value of the letter."""
        below = (part.args[0] for part in node.walk() if part.op == "/")
        return not any(_is_zero(part.replaced({letter: node_of(Linear((), value))})) for part in below)

    def is_linear(self, node: Term, *, bare: bool = True) -> bool:
        """Say whether the means of its scalars and inner products obey it too. Unless `bare`, all must be under E."""
        chancy = [arg for arg in node.args if self.may_be_random(arg)]
        if not self.may_be_random(node):
            return True
        if node.op == "E":
            return not node.vector and self.is_linear(node.args[0])
        if node.op == "*" and (len(chancy) > 1 or chancy[0].vector != node.vector):
            return False
        if node.op in ("+", "-", "*", "<", "<=", "=", ">=", ">") or (bare and node.op == "dot"):
            return all(self.is_linear(arg, bare=bare) for arg in chancy)
        if node.op == "^" and node.args[0].op == "norm" and node.args[1].value == 2:
            return bare and self.is_linear(node.args[0].args[0])
        if node.name in self.names.opaque.meanings and node.name.startswith("sum"):
            return self.is_linear(self.names.opaque.meanings[node.name][1], bare=bare)
        return bare and bool(node.name) and not STANDARD.fullmatch(node.name)

    def _neighbours(self, one: Sum, other: Sum) -> Iterator[Term]:
        """Yield the equations between two sums, in which the terms by which they differ are written out."""
        for shift in 0, 1, -1:
            ends = (other.low.plus(shift), one.low), (one.high.plus(1), other.high.plus(shift + 1))
            near = all(a.letters == b.letters and abs(a.constant - b.constant) < MAX_WRITTEN for a, b in ends)
            if near and self.at(one.core, {DUMMY: Linear.of(DUMMY, shift)}) == other.core:
                left, right = other.node, one.node
                for start, stop in ends:
                    for step in range(stop.constant - start.constant):
                        right = build("+", right, self.at(one.core, {DUMMY: start.plus(step)}))
                    for step in range(start.constant - stop.constant):
                        left = build("+", left, self.at(one.core, {DUMMY: stop.plus(step)}))
                yield build("=", left, right)

    def laws(self, relations: Iterable[Term]) -> list[Law]:
        relations = list(relations)
        sums = list(dict.fromkeys(each for relation in relations for each in self.sums(relation)))
        found = [build(">=", node_of(each.high.plus(1)), node_of(each.low)) for each in sums]
        for each in (each for each in sums if each.core.name == "pow" and each.core.args[1].name == DUMMY):
            if not varies(ratio := each.core.args[0]):
                ends = minus(power(ratio, each.low), power(ratio, each.high.plus(1)))
                found.append(build("=", build("*", minus(ONE, ratio), each.node), ends))
        for pair in combinations(sums[:MAX_SUMS], 2):
            with suppress(InputError):
                found += self._neighbours(*pair)
        return [*(((), law) for law in dict.fromkeys(found)), *self.names.opaque.laws([*relations, *found])]
