"""Records how names are declared and used: as functions or factors, and as scalars, vectors or matrices."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from ratecert.certificates.core.sorts import MATRIX, SCALAR, VECTOR
from ratecert.verify.audit.readers.latex.counters import COUNTERS, HORIZONS, Counters, expression, span_at, with_upper
from ratecert.verify.audit.readers.latex.symbols import Symbol, scripts_of
from ratecert.verify.audit.readers.latex.syntax import Syntax

FUNCTION, SHAPES = "function", (SCALAR, VECTOR, MATRIX)
# A key is a family of names, with whether it is called.
Key = tuple[str, bool]
# A pair is two quantities of one shape, or one quantity and its shape.
Pair = tuple[Syntax, Syntax | str]
CONSTANTS = frozenset(str.split("alpha beta gamma delta eta kappa lambda mu nu rho sigma tau L"))
THROUGH = ("negative", "group", "mean", "series", "frac", "transpose")
VECTOR_STEMS = ("grad", "partial_", "prox", "proj", "Proj")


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
    return not name.parts and (name.symbol.name in ("f", "F") or inside.op in ("number", "symbol"))


def _is_a_point(factor: Syntax) -> bool:
    """Say whether a factor is a bracket that holds no name, or one that points usually have."""
    stems = {name.symbol.stem.partition("_")[0] for name in names_in([factor])}
    return _bracket(factor) is not None and (not stems or not stems.isdisjoint([*"uvwxyz", "theta"]))


def is_letter_t(syntax: Syntax) -> bool:
    """Say whether the syntax is the letter T alone, which as a superscript may be a transpose."""
    return syntax.op == "symbol" and syntax.symbol.name == "T" and not syntax.parts


def is_transposed(factor: Syntax) -> bool:
    scripts = factor.parts[-1:] if factor.op in ("symbol", "power") else ()
    return factor.op == "transpose" or any(map(is_letter_t, scripts))


def base_of(factor: Syntax) -> Syntax:
    return base_of(factor.parts[0]) if factor.op in ("transpose", "power") else factor


def is_at_a_step(name: Syntax, letters: Iterable[str]) -> bool:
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
        self.speaks_of_matrices = speaks_of_matrices
        self.counters, self.declarations = Counters(), list[tuple[Syntax, str, Syntax | None]]()
        self.declared: dict[str, set[str]] = defaultdict(set)
        self._bare, self._called, self._applied, self.plain = set[str](), set[str](), set[str](), set[str]()
        self.kinds: dict[Key, str] = {}
        self.symbols: dict[Key, Symbol] = {}
        self.first_arguments: dict[tuple[str, int, int], Syntax] = {}
        self.quantities, self._has_transposes, self._iterated = set[str](), False, set[str]()
        self.guessed, self.raised, self.cited = set[str](), set[str](), list[Symbol]()
        # A relation says of each of these families that it is a matrix.
        self.said_matrices = set[str]()
        # Each of the `minimisers` is a cited function with its point.
        self.quantified, self.minimisers = set[str](), list[tuple[Syntax, Syntax]]()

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
        return any(not self.declared[kind].isdisjoint({self.family(symbol), symbol.stem}) for kind in SHAPES)

    def is_declared_function(self, symbol: Symbol) -> bool:
        return self.family(symbol) in self.declared[FUNCTION]

    def is_function_name(self, name: str) -> bool:
        return name in self._called or self.is_called(name)

    def may_be_factor(self, function: Symbol) -> bool:
        family = self.family(function)
        return family not in self._called and (family in self._bare or function.stem in {*CONSTANTS, "c", "C"})

    def is_seen_called(self, function: Symbol) -> bool:
        """Say whether more shows a name to be a function than that it never stands bare."""
        return self.family(function) in self._called | self._applied

    def function_within(self, bracket: Syntax, after: Syntax) -> Syntax | None:
        """Return a function that stands with no argument in a bracket, which may then apply to what comes after."""
        is_applied_twice = bracket.op == "call" and _bracket(after) is not None
        inner = [bracket] if bracket.op == "group" else [*bracket.parts[1:]] if is_applied_twice else []
        for node in inner:
            inner += node.parts if node.op in ("group", "sum", "negative", "product", "frac", "series") else ()
        for name in (node for node in inner if node.op == "symbol" and not (node.symbol.marks or node.parts)):
            if name.symbol.stem in CONSTANTS and not self.is_declared_function(name.symbol):
                continue
            is_usual = name.symbol.stem == "f" or name.symbol.stem.startswith("grad")
            if (self.is_seen_called(name.symbol) and self.is_function(name.symbol)) or (
                is_usual and _is_a_point(after)
            ):
                return name
        return None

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
            for other in (other for other in SHAPES if kind in SHAPES and family in self.declared[other]):
                if other != kind:
                    raise name.token.fault(f"{name.symbol.name} is declared both a {other} and a {kind}")
            self.declared[kind].add(family)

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
        self.quantified = set(quantified)
        self.counters.note(
            [*symbols, *(name.symbol for name in names_in(filter(None, given)))], ranged, self.quantified
        )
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
                    self.plain |= set() if name.parts else {family}
                elif len(followed[name].parts) == 1 and not stem.startswith(VECTOR_STEMS):
                    self._applied |= {family} if _is_argument(name, followed[name].parts[0]) else set()
                else:
                    self._called.add(family)
                    self._called |= {family.removeprefix("grad_").removeprefix("partial_")} if "_" in stem else set()

    def note_values(self, heads: Iterable[Syntax], bounded: Sequence[Syntax]) -> None:
        """Note what the hypotheses give values to. A power is given none, so its superscript is an index.

        Where some superscript is an index, so is that of a name that the hypotheses bound.
        """
        raised = {self.family(head.symbol) for head in heads if is_at_a_step(head, COUNTERS - {"T"})}
        # Nobody states a hypothesis on a power with the exponent 0.
        raised |= {self.family(n.symbol) for n in bounded if n.op == "symbol" and n.parts and n.parts[0].text == "0"}
        # A recurrence of e^t is of errors, and not of the exponential.
        stepping = (n for n in bounded if n.symbol.name == "e" and is_at_a_step(n, "t"))
        raised |= {"e" for name in stepping if with_upper(name).upper[0].label == "t+1"}
        alike = {self.family(name.symbol) for name in bounded if raised and is_at_a_step(name, COUNTERS - HORIZONS)}
        self.guessed |= alike - raised - self.raised
        self.raised |= raised | alike

    def is_function(self, symbol: Symbol) -> bool:
        family = self.family(symbol)
        is_value = family in self.declared[SCALAR] | self.declared[MATRIX]
        is_value |= family in (self._bare | self.counters.letters) - self._applied
        return family in self._called or not (is_value or symbol.stem in self.declared[MATRIX])

    def with_calls(self, syntax: Syntax) -> Syntax:
        """Turn each function before a bracket into a "call", whose first part is its name."""
        parts = [self.with_calls(part) for part in syntax.parts]
        if syntax.op != "product":
            return replace(syntax, parts=parts) if parts else syntax
        factors, joints = list[Syntax](), ""
        for factor, joint in zip(parts, syntax.text, strict=True):
            name = factors[-1] if factors and joint == " " and _bracket(factor) else None
            if name and name.op == "symbol" and self.is_function(name.symbol) and not is_transposed(name):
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
        first = self.first_arguments.get((self.family(function), 1, 0))
        return self.kind(first) if first else None

    def kind(self, syntax: Syntax) -> str | None:
        if syntax.op in ("symbol", "call"):
            declared = (kind for kind in SHAPES if self.family(syntax.symbol) in self.declared[kind])
            return self.kinds.get(self.key(syntax)) or next(declared, None)
        if syntax.op in THROUGH or (syntax.op == "power" and is_letter_t(syntax.parts[1])):
            return self.kind(syntax.parts[0])
        kinds = [self.kind(part) for part in syntax.parts]
        if syntax.op == "power":
            return MATRIX if kinds[0] == MATRIX else None if not kinds[0] and self.is_capital(syntax) else SCALAR
        if syntax.op == "sum":
            return next((kind for kind in (MATRIX, VECTOR, SCALAR) if kind in kinds), None)
        if syntax.op == "product" and MATRIX in kinds and VECTOR not in kinds:
            return MATRIX if kinds[-1] and not any(map(is_transposed, self.open_factors(syntax))) else None
        if syntax.op == "product":
            return None if None in kinds else VECTOR if kinds.count(VECTOR) % 2 else SCALAR
        return None if syntax.op == "argmin" or (syntax.op == "number" and not syntax.text.strip("0.")) else SCALAR

    def is_capital(self, factor: Syntax) -> bool:
        """Say whether a factor is written as matrices are, or is a bracket of such terms. A plain L is a constant."""
        base = base_of(factor)
        if base.op in ("group", "sum", "negative", "product"):
            ends = base.parts[-1:] if base.op == "product" else base.parts
            return all(base_of(part).op != "call" and self.is_capital(part) for part in ends)
        symbol = base.symbol
        letter = symbol.stem.partition("_")[0].removeprefix("cal")
        is_constant = letter in ("L", "Delta") or symbol.name in self.counters.letters
        return letter[:1].isupper() and (symbol.bold or not is_constant)

    def open_factors(self, product: Syntax) -> list[Syntax]:
        return [part for part in product.parts if self.kind(part) is None]

    def mentions(self, family: str) -> bool:
        return (family, False) in self.symbols

    def mentions_all(self, formulas: Sequence[Syntax]) -> bool:
        indices, names = self.counters.letters | self.counters.whole, names_in(map(self.with_calls, formulas))
        return all(self.key(name) in self.symbols or self.family(name.symbol) in indices for name in names)

    def is_called(self, family: str) -> bool:
        return (family, True) in self.symbols

    def vectors(self) -> list[Symbol]:
        return [self.symbols[key] for key, kind in self.kinds.items() if kind == VECTOR and key in self.symbols]
