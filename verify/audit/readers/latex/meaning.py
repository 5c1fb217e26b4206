"""Turns the tree of how a formula is written into a typed term."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from ratecert.certificates.core.errors import InputError
from ratecert.certificates.core.rationals import parse_rational
from ratecert.certificates.core.terms import (
    ARITY,
    RANDOM,
    SCALAR,
    VECTOR,
    Term,
    build,
    joined,
    named,
    number,
    require_same_use,
)
from ratecert.verify.audit.readers.latex.items import Items, written
from ratecert.verify.audit.readers.latex.opaque import CHANCE, DUMMY, Opaque, linear_of, minus, node_of, power, varies
from ratecert.verify.audit.readers.latex.symbols import Linear, Symbol, Values, linear, words_of
from ratecert.verify.audit.readers.latex.syntax import Syntax
from ratecert.verify.audit.readers.latex.tokens import Fault
from ratecert.verify.audit.readers.latex.usage import Usage, is_letter_t, with_upper
from ratecert.verify.formulas.notation import raised

MAX_UNFOLDED = 200_000


@dataclass
class Names:
    """The names are shared by all the formulas of one input. `symbols` gives each name's parts."""

    usage: Usage
    opaque: Opaque = field(default_factory=Opaque)
    symbols: dict[str, Symbol] = field(default_factory=dict)
    uses: dict[str, Term] = field(default_factory=dict)
    work: int = 0

    def node(self, symbol: Symbol, arguments: Sequence[Term], *, vector: bool) -> Term:
        """Return the symbol's term. A name with another number of arguments is another function."""
        name = f"{symbol.name}_" if symbol.name in ARITY else symbol.name
        random = self.usage.is_random(symbol, called=bool(arguments))
        kind = SCALAR if not vector else RANDOM if random else VECTOR
        arguments = [*arguments, CHANCE] if random and not vector else arguments
        if len(self.uses.get(name, named(name, kind, *arguments)).args) != len(arguments):
            name += f"_of{len(arguments)}"
        node = named(name, kind, *arguments)
        require_same_use(self.uses.setdefault(name, node), node)
        self.symbols[name] = symbol
        return node


@dataclass(frozen=True)
class Definition:
    """A definition abbreviates its body. A `general` one holds for every value of its index."""

    symbol: Symbol
    parameters: Sequence[str]
    body: Syntax
    meaning: Meaning
    general: bool


def _limits(lower: Items, upper: Items) -> tuple[str, tuple[Linear, Linear] | None]:
    """Return the sum's index, and its limits if they are of the form i = a and b."""
    words = list(words_of(lower))
    low, high = linear(words[2:]) if words[1:2] == ["="] else None, linear(list(words_of(upper)))
    return (words or ["i"])[0], (low, high) if low and high else None


@dataclass(frozen=True)
class Meaning:
    """A meaning makes terms of syntax. `values` stand for index letters, `arguments` for a definition's parameters."""

    names: Names
    definitions: tuple[Definition, ...] = ()
    values: Values = field(default_factory=dict)
    arguments: Mapping[str, Term] = field(default_factory=dict)

    def at(self, values: Values) -> Meaning:
        return replace(self, values={**self.values, **values})

    def defining(self, head: Syntax, body: Syntax) -> Meaning:
        parameters = head.parts[1:] if head.op == "call" else []
        if head.op not in ("symbol", "call") or any(part.op != "symbol" or part.parts for part in parameters):
            raise head.token.fault("a definition is written NAME = QUANTITY, or f(x) = QUANTITY")
        symbol = with_upper(head.parts[0] if head.op == "call" else head)
        inside = [with_upper(node) for node in body.walk() if node.op == "symbol"]
        letters = {letter for other in inside for index in other.indices for letter, _ in index.letters}
        letters |= {other.name for other in inside} | {
            w for n in body.walk() for part in n.items for w in words_of(part)
        }
        general = any(index.letter in letters & self.names.usage.counters for index in symbol.indices)
        definition = Definition(symbol, [part.symbol.name for part in parameters], body, self, general)
        return replace(self, definitions=(definition, *self.definitions))

    @cached_property
    def abbreviations(self) -> dict[str, Term]:
        """Return the value of each definition without parameters, so that a report can fold it back."""
        plain = (each for each in reversed(self.definitions) if not each.parameters)
        return {each.symbol.name: each.meaning.read(each.body) for each in plain}

    def _defined(self, symbol: Symbol, arguments: Sequence[Term]) -> Term | None:
        for definition in (each for each in self.definitions if len(each.parameters) == len(arguments)):
            values: Values | None = {} if definition.symbol.name == symbol.name else None
            values = definition.symbol.matched(symbol) if values is None and definition.general else values
            if values is not None:
                given = dict(zip(definition.parameters, arguments, strict=True))
                return replace(definition.meaning, values=values, arguments=given).node(definition.body)
        return None

    def _require_free(self, words: Iterable[str]) -> None:
        if not self.arguments.keys().isdisjoint(words):
            raise InputError("a parameter of a definition cannot be an index or a limit: write it as a subscript")

    def _optimum(self, syntax: Syntax, core: Term) -> Term:
        """Make an optimum opaque. Its range is only a label, so nothing in it may be substituted or captured."""
        words = list(words_of(syntax.items[0]))
        self._require_free(words)
        passed = [name for value in self.arguments.values() for name in value.symbols]
        passed += [letter for value in self.values.values() for letter, _ in value.letters]
        if not {*self.values, *passed}.isdisjoint(words):
            raise InputError(f"the range of this {syntax.text} depends on an index or an argument")
        return self.names.opaque.term(syntax.text, f"over {''.join(words)}", core)

    def _named(self, syntax: Syntax, symbol: Symbol, arguments: Sequence[Term]) -> Term:
        usage = self.names.usage
        if not arguments and symbol.name in self.arguments:
            return self.arguments[symbol.name]
        if not arguments and symbol.name in self.values:
            return node_of(self.values[symbol.name])
        self._require_free(
            letter for index in symbol.indices for letter, _ in index.letters if letter in usage.counters
        )
        symbol = symbol.at(self.values)
        if defined := self._defined(symbol, arguments):
            return defined
        if symbol.stem in ("O", "calO", "O_tilde", "calO_tilde", "Theta", "Omega") and arguments:
            raise InputError("a statement of order has no constant to check")
        return self.names.node(symbol, arguments, vector=usage.kind(syntax) == VECTOR)

    def _raised(self, base: Term, exponent: Syntax) -> Term:
        above = self.node(exponent)
        if base.name == "e" and not base.args and above.symbols:
            return named("exp", SCALAR, above)
        if not (above.symbols or self.values) or base.vector or above.vector:
            return raised(base, above)
        if counted := linear_of(above):
            return power(base, counted)
        return named("pow", SCALAR, base, above) if above.symbols else raised(base, above)

    def _symbol(self, syntax: Syntax, name: Syntax, arguments: Sequence[Term]) -> Term:
        """Read a name, whose superscript is an exponent or an index. On a vector it is an index."""
        usage = self.names.usage
        lettered = any(node.op == "symbol" for part in name.parts for node in part.walk())
        is_index = usage.kind(syntax) == VECTOR or name.symbol.family in usage.raised
        is_index |= lettered and not (usage.is_power(name.symbol) or name.symbol.name == "e")
        if not name.parts or is_index:
            return self._named(syntax, with_upper(name), arguments)
        if arguments and written(name.items[0]) == "-1":
            raise InputError("an inverse function is not read")
        return self._raised(self._named(syntax, name.symbol, arguments), name.parts[0])

    def _untransposed(self, factor: Syntax, *, is_last: bool) -> Syntax | None:
        """Return the factor without its transpose, if it has one. A T is one on a vector that something follows."""
        if factor.op == "transpose":
            return factor.parts[0]
        lettered = factor.op in ("symbol", "power") and factor.parts and is_letter_t(factor.parts[-1])
        if is_last or not lettered or self.names.usage.kind(factor) != VECTOR:
            return None
        return factor.parts[0] if factor.op == "power" else replace(factor, parts=(), items=())

    def _product(self, syntax: Syntax) -> Term:
        factors, row, parts = list[Term](), None, syntax.parts
        for index, (factor, joint) in enumerate(zip(parts, syntax.text, strict=True)):
            if joint == " " and syntax.text[:index].endswith("/"):
                raise factor.token.fault("a/bc could divide by b or by bc: put brackets in")
            turned = self._untransposed(factor, is_last=index == len(parts) - 1)
            node = self.node(turned or factor)
            if turned and (row or not node.vector):
                raise factor.token.fault("this transpose is of no vector, and matrices are not read")
            like_a_matrix = (factor.symbol.stem.isupper() or factor.symbol.bold) and factor.symbol.stem != "L"
            if row and not node.vector and like_a_matrix:
                raise factor.token.fault(
                    f"{factor.symbol.name} may be a matrix, which is not read; a scalar goes in front"
                )
            earlier = row or (node.vector and not turned and next((f for f in factors if f.vector), None))
            if earlier and node.vector and not row and joint == " " and factor.op == "group":
                raise factor.token.fault("two vectors stand side by side: write a transpose, or declare a function")
            if earlier and node.vector:
                factors, row = [*(f for f in factors if f is not earlier), build("dot", earlier, node)], None
            elif turned:
                row = node
            else:
                factors.append(build("/", node) if joint == "/" else node)
        if row:
            raise syntax.token.fault("a transposed vector needs a vector after it")
        return joined("*", factors)

    def _series(self, syntax: Syntax) -> Term:
        letter, limits = _limits(*syntax.items)
        words = list(words_of([*syntax.items[0][1:], *syntax.items[1]]))
        if limits is None and not self.values.keys().isdisjoint(words):
            raise InputError("the limits of this sum cannot be counted on")
        shifted = (limits[0].at(self.values), limits[1].at(self.values)) if limits else f"over {''.join(words)}"
        self.names.usage.counters |= {letter for limit in limits or () for letter, _ in limit.letters}
        self._require_free(word for limit in syntax.items for word in words_of(limit))
        within = any(DUMMY in dict(value.letters) for value in self.values.values()) or any(
            map(varies, self.arguments.values())
        )
        if within or any(inner.op == "series" for inner in syntax.parts[0].walk()):
            raise InputError("a sum within a sum is not supported")
        return self.names.opaque.series(lambda index: self.at({letter: index}).node(syntax.parts[0]), shifted)

    def _node(self, syntax: Syntax) -> Term:
        op, parts = syntax.op, syntax.parts
        if op == "number":
            return number(parse_rational(syntax.text, "a number"))
        if op in ("symbol", "call"):
            called = op == "call"
            return self._symbol(syntax, parts[0] if called else syntax, [self.node(part) for part in parts[1:]])
        if op in ("product", "series"):
            return self._product(syntax) if op == "product" else self._series(syntax)
        if op == "power":
            return self._raised(self.node(parts[0]), parts[1])
        first, *others = nodes = [self.node(part) for part in parts]
        if op == "transpose" or (op == "group" and others):
            raise InputError(
                "a transposed vector needs a vector after it" if op == "transpose" else "a list is no quantity"
            )
        if op == "optimum":
            return self._optimum(syntax, first)
        if op == "variance":
            spread = minus(first, build("E", first))
            return build("E", build("^", build("norm", spread) if first.vector else spread, number(2)))
        if op == "frac":
            return build("*", *(first.args if first.op == "*" else [first]), build("/", others[0]))
        if op in ("group", "function"):
            return first if op == "group" else named(syntax.text, SCALAR, build("abs", first).args[0])
        names = {"sum": "+", "negative": "-", "inner": "dot", "mean": "E", "extreme": syntax.text}
        return build("norm" if op == "abs" and first.vector else names.get(op, op), *nodes)

    def node(self, syntax: Syntax) -> Term:
        self.names.work += 1
        try:
            if self.names.work > MAX_UNFOLDED:
                raise InputError(f"the definitions unfold past the limit of {MAX_UNFOLDED:,} terms")
            return self._node(syntax)
        except Fault:
            raise
        except InputError as error:
            raise syntax.token.fault(str(error)) from None
        except RecursionError:
            raise syntax.token.fault("the definitions are nested too deeply") from None

    def read(self, syntax: Syntax) -> Term:
        self.names.work = 0
        return self.node(syntax)
