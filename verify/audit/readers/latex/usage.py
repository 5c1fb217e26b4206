"""Finds from declarations and use whether names are functions or factors, and scalars, vectors or matrices."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from ratecert.certificates.core.sorts import MATRIX, RANDOM, SCALAR, VECTOR
from ratecert.verify.audit.readers.latex.counters import COUNTERS, HORIZONS, Counters, expression, span_at, with_upper
from ratecert.verify.audit.readers.latex.symbols import Symbol, scripts_of
from ratecert.verify.audit.readers.latex.syntax import Syntax

FUNCTION, SHAPES = "function", (SCALAR, VECTOR, MATRIX)
# A key is a family of names, with whether it is called.
Key = tuple[str, bool]
# A pair is two quantities of one shape, or one quantity and its shape.
Pair = tuple[Syntax, Syntax | str]
CONSTANTS = frozenset(str.split("alpha beta gamma delta eta kappa lambda mu nu rho sigma tau L"))
_THROUGH = ("negative", "group", "mean", "series", "frac", "transpose")
_VECTOR_STEMS = ("grad", "partial_", "prox", "proj", "Proj")


def _bracket(factor: Syntax) -> Syntax | None:
    while factor.op in ("power", "transpose"):
        factor = factor.parts[0]
    return factor if factor.op == "group" and factor.text in "([" else None


def _before_brackets(syntax: Syntax) -> Iterator[tuple[Syntax, Syntax]]:
    for product in (node for node in syntax.walk() if node.op == "product"):
        for name, joint, factor in zip(product.parts, product.text[1:], product.parts[1:], strict=False):
            if name.op == "symbol" and joint == " " and (bracket := _bracket(factor)):
                yield name, bracket


def _is_argument(name: Syntax, inside: Syntax) -> bool:
    """Say whether a bracket is a call's: it follows an f, or holds one name, which as a factor would need none."""
    return not name.parts and (
        name.symbol.name in ("f", "F") or inside.op == "number" or (inside.op == "symbol" and not inside.parts)
    )


def is_letter_t(syntax: Syntax) -> bool:
    """Say whether the syntax is the letter T alone, which as a superscript may be a transpose."""
    return syntax.op == "symbol" and syntax.symbol.name == "T" and not syntax.parts


def _is_transposed(factor: Syntax) -> bool:
    scripts = factor.parts[-1:] if factor.op in ("symbol", "power") else ()
    return factor.op == "transpose" or any(map(is_letter_t, scripts))


def _bare(factor: Syntax) -> Syntax:
    return _bare(factor.parts[0]) if factor.op in ("transpose", "power") else factor


def _is_at_a_step(name: Syntax, letters: Iterable[str]) -> bool:
    """Say whether the superscript is one of the letters plus a constant."""
    steps = [script.step for script in with_upper(name).upper] if name.op == "symbol" and name.parts else []
    return any(step and step[0] in {*letters} for step in steps)


def _quantities(formula: Syntax) -> Iterator[str]:
    """Yield the names that stand as quantities: in no superscript, and not as a Delta before a name."""
    yield from [formula.symbol.name] if formula.op == "symbol" else []
    parts = formula.parts[:1] if formula.op == "power" else () if formula.op == "symbol" else formula.parts
    for part, after in zip(parts, [*parts[1:], None], strict=False):
        yield from () if formula.op == "product" and after and _is_increment(part, after) else _quantities(part)


def _is_increment(first: Syntax, second: Syntax) -> bool:
    is_delta = first.op == "symbol" and first.symbol.name == "Delta" and not first.parts
    return is_delta and second.op in ("symbol", "call") and second.symbol.stem not in ("L", "sigma")


def is_identity(symbol: Symbol) -> bool:
    return bool(re.fullmatch("(I|Id|bbI)(_[dmnp])?", symbol.name))


def _applied(name: Syntax, factor: Syntax) -> Syntax:
    if factor.op == "group":
        return Syntax("call", name.token, [name, *factor.parts], symbol=name.symbol)
    return replace(factor, parts=[_applied(name, factor.parts[0]), *factor.parts[1:]])


def names_in(formulas: Iterable[Syntax]) -> list[Syntax]:
    """List the names and the calls, without the name at the head of a call."""
    names = [node for formula in formulas for node in formula.walk() if node.op in ("symbol", "call")]
    heads = {id(node.parts[0]) for node in names if node.op == "call"}
    return [node for node in names if id(node) not in heads]


class Usage:
    """The shapes of `guessed` families, and that the superscripts of `raised` ones are indices, may be misreadings."""

    def __init__(self, *, speaks_of_matrices: bool = False) -> None:
        self._speaks_of_matrices = speaks_of_matrices
        self.counters, self.declarations = Counters(), list[tuple[Syntax, str, Syntax | None]]()
        self._declared: dict[str, set[str]] = defaultdict(set)
        self._bare, self._called, self._applied, self._plain = set[str](), set[str](), set[str](), set[str]()
        self._kinds: dict[Key, str] = {}
        self._symbols: dict[Key, Symbol] = {}
        self._first_arguments: dict[tuple[str, int, int], Syntax] = {}
        self.quantities, self._has_transposes, self._iterated = set[str](), False, set[str]()
        self.guessed, self.raised, self.cited = set[str](), set[str](), list[Symbol]()

    def family(self, symbol: Symbol) -> str:
        return self.counters.family(symbol)

    def key(self, syntax: Syntax) -> Key:
        return self.family(syntax.symbol), syntax.op == "call"

    def declare(self, names: Syntax, kind: str) -> None:
        """Declare the kind of one name, of several side by side, or of one at its arguments."""
        factors = names.parts if names.op == "product" else [names]
        for name, after in zip(factors, [*factors[1:], None], strict=True):
            if name.op == "group" and name is not factors[0]:
                continue
            if name.op != "symbol":
                raise name.token.fault("only names can be declared")
            self.declarations.append((name, kind, after if after and after.op == "group" else None))

    def is_declared(self, symbol: Symbol) -> bool:
        return any(not self._declared[kind].isdisjoint({self.family(symbol), symbol.stem}) for kind in SHAPES)

    def is_declared_function(self, symbol: Symbol) -> bool:
        return self.family(symbol) in self._declared[FUNCTION]

    def may_be_factor(self, function: Symbol) -> bool:
        family = self.family(function)
        return family not in self._called and (family in self._bare or function.name in CONSTANTS)

    def may_be_increment(self, first: Syntax, second: Syntax) -> bool:
        return _is_increment(first, second) and "Delta" not in self.quantities and not self.is_declared(first.symbol)

    def may_raise_to_t(self, matrix: str) -> bool:
        """Say whether T is a number here, and as a superscript of this matrix may be no transpose."""
        is_number = "T" in self.quantities or "T" in self.counters.letters
        return is_number and (self._has_transposes or matrix == "I" or matrix in self._iterated)

    def note_updates(self, equations: Iterable[tuple[Syntax, Syntax]]) -> None:
        """Note each name that takes a sequence to its next term, as A does in x_{t+1} = A x_t."""
        for head, value in equations:
            if value.op == "product" and self.family(value.parts[-1].symbol) == self.family(head.symbol):
                self._iterated.add(value.parts[0].symbol.name)

    def _take_declarations(self) -> None:
        for name, kind, arguments in self.declarations:
            family = self.family(name.symbol)
            if kind == FUNCTION or arguments:
                self._called.add(family)
            if kind in (SCALAR, MATRIX) and name.parts:
                self.raised.add(family)
            for other in (other for other in SHAPES if kind in SHAPES and family in self._declared[other]):
                if other != kind:
                    raise name.token.fault(f"{name.symbol.name} is declared both a {other} and a {kind}")
            self._declared[kind].add(family)

    def note(self, formulas: Sequence[Syntax], quantified: Iterable[str]) -> None:
        """Note how the formulas use their names. A name before a bracket is a factor if it also appears bare."""
        nodes = [node for formula in (*formulas, *(each[0] for each in self.declarations)) for node in formula.walk()]
        spans = [span_at(node) for node in nodes if node.op in ("series", "optimum")]
        ranged = (span for span in spans if span and (span.low or span.letter in COUNTERS))
        conditions = [items for node in nodes if node.op in ("mean", "variance") for items in node.items if items]
        symbols = [
            *(node.symbol for node in nodes if node.op == "symbol"),
            *(Symbol("E", scripts_of(c)) for c in conditions if len(c) < 4 and not any(i.arguments for i in c)),
        ]
        given = (expression(script) for items in conditions for script in scripts_of(items))
        self.counters.note([*symbols, *(name.symbol for name in names_in(filter(None, given)))], ranged, quantified)
        self._take_declarations()
        self._has_transposes = any(node.op == "transpose" for node in nodes)
        self.quantities = {name for formula in formulas for name in _quantities(formula)}
        self.quantities |= {name.symbol.name for name, kind, _ in self.declarations if kind == SCALAR}
        for formula in formulas:
            followed = dict(_before_brackets(formula))
            for name in (node for node in formula.walk() if node.op == "symbol"):
                family, stem = self.family(name.symbol), name.symbol.stem
                if name not in followed or (name.parts and name.symbol.name == "e"):
                    self._bare.add(family)
                    self._plain |= set() if name.parts else {family}
                elif len(followed[name].parts) == 1 and not stem.startswith(_VECTOR_STEMS):
                    self._applied |= {family} if _is_argument(name, followed[name].parts[0]) else set()
                else:
                    self._called.add(family)
                    self._called |= {family.removeprefix("grad_").removeprefix("partial_")} if "_" in stem else set()

    def note_values(self, heads: Iterable[Syntax], bounded: Iterable[Syntax]) -> None:
        """Note what the hypotheses give values to. A power is given none, so its superscript is an index.

        Where some superscript is an index, so is that of a name that the hypotheses bound.
        """
        raised = {self.family(head.symbol) for head in heads if _is_at_a_step(head, COUNTERS - {"T"})}
        alike = {self.family(name.symbol) for name in bounded if raised and _is_at_a_step(name, COUNTERS - HORIZONS)}
        self.guessed |= alike - raised - self.raised
        self.raised |= raised | alike

    def is_function(self, symbol: Symbol) -> bool:
        family = self.family(symbol)
        is_value = family in self._declared[SCALAR] | self._declared[MATRIX] | self.counters.letters
        is_value |= family in self._bare - self._applied
        return family in self._called or not (is_value or symbol.stem in self._declared[MATRIX])

    def with_calls(self, syntax: Syntax) -> Syntax:
        """Turn each function before a bracket into a "call", whose first part is its name."""
        parts = [self.with_calls(part) for part in syntax.parts]
        if syntax.op != "product":
            return replace(syntax, parts=parts) if parts else syntax
        factors, joints = list[Syntax](), ""
        for factor, joint in zip(parts, syntax.text, strict=True):
            name = factors[-1] if factors and joint == " " and _bracket(factor) else None
            if name and name.op == "symbol" and self.is_function(name.symbol) and not _is_transposed(name):
                factors[-1] = _applied(name, factor)
            else:
                factors, joints = [*factors, factor], joints + joint
        return factors[0] if len(factors) == 1 else replace(syntax, parts=factors, text=joints)

    def indexed(self, syntax: Syntax) -> Symbol:
        """Return the symbol of a name or a call, with its superscript if that is an index and no exponent."""
        name = syntax.parts[0] if syntax.op == "call" else syntax
        is_index = self.kind(syntax) == VECTOR or self.family(name.symbol) in self.raised
        return with_upper(name) if is_index else name.symbol

    def argument_kind(self, function: Symbol) -> str | None:
        first = self._first_arguments.get((self.family(function), 1, 0))
        return self.kind(first) if first else None

    def kind(self, syntax: Syntax) -> str | None:
        if syntax.op in ("symbol", "call"):
            declared = (kind for kind in SHAPES if self.family(syntax.symbol) in self._declared[kind])
            return self._kinds.get(self.key(syntax)) or next(declared, None)
        if syntax.op in _THROUGH or (syntax.op == "power" and is_letter_t(syntax.parts[1])):
            return self.kind(syntax.parts[0])
        kinds = [self.kind(part) for part in syntax.parts]
        if syntax.op == "power":
            return MATRIX if kinds[0] == MATRIX else None if not kinds[0] and self._is_capital(syntax) else SCALAR
        if syntax.op == "sum":
            return next((kind for kind in (MATRIX, VECTOR, SCALAR) if kind in kinds), None)
        if syntax.op == "product" and MATRIX in kinds and VECTOR not in kinds:
            return MATRIX if kinds[-1] and not any(map(_is_transposed, self._open(syntax))) else None
        if syntax.op == "product":
            return None if None in kinds else VECTOR if kinds.count(VECTOR) % 2 else SCALAR
        return None if syntax.op == "argmin" or (syntax.op == "number" and not syntax.text.strip("0.")) else SCALAR

    def _is_capital(self, factor: Syntax) -> bool:
        """Say whether a factor is written as matrices are. A plain L is a constant of smoothness."""
        symbol = _bare(factor).symbol
        letter = symbol.stem.partition("_")[0].removeprefix("cal")
        is_constant = letter in ("L", "Delta") or symbol.name in self.counters.letters
        return letter[:1].isupper() and (symbol.bold or not is_constant)

    def _may_be_matrix(self, part: Syntax) -> bool:
        """Say whether a part holds nothing but open capitals, in a document whose prose has matrices."""
        names = names_in([part])
        is_open = all(name.op == "symbol" and self._is_capital(name) and not self.kind(name) for name in names)
        return self._speaks_of_matrices and bool(names) and is_open

    def _open(self, product: Syntax) -> list[Syntax]:
        return [part for part in product.parts if self.kind(part) is None]

    def _pairs(self, formula: Syntax) -> Iterator[Pair]:
        for node in formula.walk():
            parts = node.parts
            if node.op in ("norm", "function") and self._may_be_matrix(parts[0]):
                continue
            if node.op == "norm" and node.text == "op":
                yield parts[0], MATRIX
            elif node.op in ("norm", "inner") or (node.op == "transpose" and not self._is_capital(node)):
                yield from (
                    (part, VECTOR)
                    for part in parts
                    if self.kind(part) != MATRIX and not self._holds_capitals(part, node)
                )
            elif node.op == "power" and self.kind(node) != SCALAR:
                yield parts[1], SCALAR
            elif node.op in ("sqrt", "extreme", "function", "frac", "power", "optimum", "argmin"):
                last = node.op == "frac" or (node.op == "power" and is_letter_t(parts[1]))
                yield from ((part, SCALAR) for part in (parts[1:] if last else parts))
            elif node.op == "sum":
                yield from ((part, node) for part in parts)
            elif node.op == "product":
                for first, joint, second in zip(parts, node.text[1:], parts[1:], strict=False):
                    if joint == "/":
                        yield second, SCALAR
                    elif _is_transposed(first) and self.kind(first) == VECTOR:
                        after = parts[parts.index(second) :]
                        if VECTOR not in map(self.kind, after):
                            yield next((part for part in reversed(after) if not self.kind(part)), after[-1]), VECTOR

    def _holds_capitals(self, part: Syntax, node: Syntax) -> bool:
        """Say whether a transposed bracket holds nothing but capitals, as (AB)^T does."""
        return node.op == "transpose" and all(map(self._is_capital, names_in([part])))

    def _factor_votes(self, product: Syntax, kind: str, *, guess: bool) -> Iterator[tuple[Syntax, str]]:
        """A capital before a vector gets no vote, since it may be a scalar or a matrix."""
        parts, kinds, unknown = product.parts, [self.kind(part) for part in product.parts], self._open(product)
        if kind == MATRIX:
            is_needed = MATRIX not in kinds and unknown
            yield from (
                (p, MATRIX if self._is_capital(p) else SCALAR) for p in unknown if not is_needed or p is not unknown[-1]
            )
            yield from [(unknown[-1], MATRIX)] if is_needed else []
            return
        wanted = (kinds.count(VECTOR) + (kind == VECTOR)) % 2
        if MATRIX in kinds:
            after = [part for part in parts[len(kinds) - kinds[::-1].index(MATRIX) :] if part in unknown]
            yield from [(after[-1], VECTOR)] if wanted and after else []
        elif wanted and unknown and (len(unknown) == 1 or guess):
            yield unknown[-1], VECTOR
        elif not wanted and (len(unknown) == 1 or not (any(map(_is_transposed, parts)) or "." in product.text)):
            later = {id(part): kinds[place:] for place, part in enumerate(parts)}
            yield from ((p, SCALAR) for p in unknown if not (self._is_capital(p) and VECTOR in later[id(p)]))

    def _votes(self, syntax: Syntax, kind: str, *, guess: bool) -> Iterator[tuple[Key, str]]:
        """Yield the shapes that names must have. With `guess`, a product's vector is its last factor that may be."""
        if syntax.op in ("symbol", "call"):
            yield self.key(syntax), kind
        elif syntax.op == "product":
            for part, its in self._factor_votes(syntax, kind, guess=guess):
                yield from self._votes(part, its, guess=guess)
        elif syntax.op in (*_THROUGH, "sum") or (syntax.op == "power" and self.kind(syntax) is None):
            for part in syntax.parts if syntax.op == "sum" else syntax.parts[:1]:
                yield from self._votes(part, kind, guess=guess)

    def _settle(self, votes: Iterable[tuple[Key, str]]) -> bool:
        """Settle the open shapes by majority, since a slip may put a scalar into one norm. Say whether any was."""
        tally = Counter(vote for vote in votes if vote[0] not in self._kinds)
        for (key, kind), _ in sorted(tally.items(), key=lambda pair: (-pair[1], pair[0][1] != VECTOR)):
            symbol = self._symbols.get(key)
            # A bold capital is no scalar unless it is declared one.
            if kind == SCALAR and symbol and symbol.bold and symbol.stem[0].isupper() and not self.is_declared(symbol):
                self.guessed |= set() if key in self._kinds or key[1] else {key[0]}
                self._kinds.setdefault(key, kind if key[1] else MATRIX)
            self._kinds.setdefault(key, kind)
        return bool(tally)

    def _by_habit(self) -> Iterator[tuple[Key, str]]:
        stems = {(self._symbols[key].stem, key[1]) for key, kind in self._kinds.items() if kind == VECTOR}
        for key, symbol in self._symbols.items():
            letter = symbol.stem.partition("_")[0]
            declared = not self._declared[VECTOR].isdisjoint({symbol.stem, letter})
            is_bold = symbol.bold and not letter[0].isupper()
            if is_bold or declared or {(symbol.stem, key[1]), (letter, key[1])} & stems:
                yield key, VECTOR

    def _acted_on(self, formulas: Sequence[Syntax]) -> Iterator[tuple[Key, str]]:
        """Take as a vector an open name that ends a product with a matrix."""
        for node in (node for formula in formulas for node in formula.walk() if node.op == "product"):
            last, kinds = node.parts[-1], [self.kind(part) for part in node.parts]
            if MATRIX in kinds and not kinds[-1] and node.text[-1] != "/" and not self._is_capital(last):
                yield from self._votes(last, VECTOR, guess=True)

    def _coefficients(self, formulas: Sequence[Syntax]) -> Iterator[tuple[Key, str]]:
        """Take as scalars the open names in a product with one vector."""
        for node in (node for formula in formulas for node in formula.walk() if node.op == "product"):
            if [self.kind(part) for part in node.parts].count(VECTOR) == 1:
                yield from ((self.key(part), SCALAR) for part in self._open(node) if part.op == "symbol")

    def _in_doubt(self, formulas: Sequence[Syntax]) -> bool:
        """Take as matrices the open capitals that multiply a vector or one another: a scalar obeys all that they do."""
        found, doubtful = list[Syntax](), set[Key]()
        for node in (node for formula in formulas for node in formula.walk()):
            if node.op == "transpose" or (node.op == "symbol" and _is_transposed(node)):
                found += names_in([node])[:1] if node.op == "symbol" else names_in([node])
            elif node.op == "symbol" and self._may_be_matrix(node):
                found.append(node)
            elif node.op == "product":
                others = [part for part in node.parts if self.kind(part) != SCALAR]
                if any(map(self._is_capital, others)) and all(_bare(part).symbol.stem[:1].isupper() for part in others):
                    doubtful |= {self.key(name) for name in names_in(others) if len(others) > 1}
                acting = others[:-1] if others and not all(map(self._is_capital, names_in(others[-1:]))) else others
                found += names_in(acting) if len(others) > 1 else []
        keys = (doubtful | {self.key(name) for name in found if self._is_capital(name)}) - self._kinds.keys()
        self.guessed |= {family for family, _ in keys}
        return self._settle((key, MATRIX) for key in keys)

    def _start(self, names: Sequence[Syntax], related: Sequence[Pair]) -> None:
        """Settle what is declared, and what the notation leaves no doubt of."""
        self._symbols = {self.key(node): node.symbol for node in sorted(names, key=lambda node: node.symbol.bold)}
        for kind in SHAPES:
            self._settle((key, kind) for key in self._symbols if key[0] in self._declared[kind])
        self._settle(
            (key, MATRIX)
            for key, symbol in self._symbols.items()
            if symbol.stem in self._declared[MATRIX] and symbol.lower
        )
        counted = self.counters.letters | self.counters.whole
        self._settle((key, SCALAR) for key in self._symbols if key[0] in counted and not key[1])
        self._settle((key, VECTOR) for key, symbol in self._symbols.items() if symbol.stem.startswith(_VECTOR_STEMS))
        self._settle((self.key(side), kind) for side, kind in related if isinstance(kind, str) and side.op == "symbol")
        self._settle((key, MATRIX) for key, symbol in self._symbols.items() if is_identity(symbol) and not key[1])

    def _finish(self, names: Sequence[Syntax], formulas: Sequence[Syntax]) -> None:
        """Make scalars of what is left, and find the superscripts that are indices."""
        self._kinds = dict.fromkeys(self._symbols, SCALAR) | self._kinds
        for node in names:
            name, family = node.parts[0] if node.op == "call" else node, self.family(node.symbol)
            lettered = any(part.op == "symbol" for above in name.parts for part in above.walk())
            is_power = family in self._plain or (family == "e" and not _is_at_a_step(name, "ijkn"))
            is_kept = is_power or family in self.raised or (_is_transposed(name) and self.kind(node) != SCALAR)
            if lettered and not is_kept and self.kind(node) != VECTOR:
                self.raised.add(family)
                self.guessed.add(family)
        indices = [self.indexed(n) for n in names if not (self.kind(n) != SCALAR and _is_transposed(n))]
        # A letter that is only an exponent counts steps too, but for t, which is as often a real number.
        powers = (
            node for formula in formulas for node in formula.walk() if node.op in ("symbol", "power") and node.parts
        )
        exponents = [node.parts[-1] for node in powers if node.symbol.name != "e" and self.kind(node) == SCALAR]
        above = (name.symbol.name for name in names_in(exponents) if self.kind(name) == SCALAR)
        self.counters.letters |= (COUNTERS - {"t"}).intersection(above)
        self.counters.note(indices, (), ())

    def infer(self, formulas: Sequence[Syntax], related: Iterable[Pair]) -> None:
        """Infer the shapes of the names in formulas that have their calls."""
        names, fixed, points = names_in(formulas), list(related), list[Pair]()
        self._start(names, fixed)
        cited = set(map(self.family, self.cited))
        for call in (node for node in names if node.op == "call"):
            function, arguments = (
                self.family(call.symbol).removeprefix("grad_").removeprefix("partial_"),
                call.parts[1:],
            )
            for place, argument in enumerate(arguments):
                first = self._first_arguments.setdefault((function, len(arguments), place), argument)
                fixed += [(argument, first), (first, argument)]
            if call.symbol.stem.startswith(_VECTOR_STEMS) or function in cited:
                points.append((arguments[0], VECTOR))

        def votes(more: Iterable[Pair], *, guess: bool) -> list[tuple[Key, str]]:
            pairs = [*fixed, *more, *(pair for formula in formulas for pair in self._pairs(formula))]
            kinds = ((syntax, other if isinstance(other, str) else self.kind(other)) for syntax, other in pairs)
            return [vote for syntax, kind in kinds if kind for vote in self._votes(syntax, kind, guess=guess)]

        random = [(key, VECTOR) for key in self._symbols if key[0] in self._declared[RANDOM]]
        while (
            self._settle(votes((), guess=False))
            or self._settle(votes(points, guess=False))
            or self._settle(self._by_habit())
            or self._settle(votes(points, guess=True))
            or self._settle(random)
            or self._settle(self._acted_on(formulas))
            or self._in_doubt(formulas)
            or self._settle(self._coefficients(formulas))
        ):
            pass
        self._finish(names, formulas)

    def mentions(self, family: str) -> bool:
        return (family, False) in self._symbols

    def is_called(self, family: str) -> bool:
        return (family, True) in self._symbols

    def vectors(self) -> list[Symbol]:
        return [self._symbols[key] for key, kind in self._kinds.items() if kind == VECTOR and key in self._symbols]
