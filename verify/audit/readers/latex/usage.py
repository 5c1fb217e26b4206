"""Finds from declarations and use whether names are functions or factors, vectors or scalars, random or fixed."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from ratecert.certificates.core.terms import RANDOM, SCALAR, VECTOR
from ratecert.verify.audit.readers.latex.symbols import Linear, Symbol, index_of
from ratecert.verify.audit.readers.latex.syntax import Syntax

FUNCTION = "function"
# These letters count steps. Any other does only if it is seen as in k + 1: the x of G_x is a label.
COUNTERS = frozenset("ijkntKNT")
# An induction runs over this letter, which no formula has.
STEP = "step"
# A key is a family of names, with whether it is called.
Key = tuple[str, bool]
# A pair is two quantities of one kind, or one quantity and its kind.
Pair = tuple[Syntax, Syntax | str]
_THROUGH = ("negative", "group", "mean", "series", "frac", "transpose")


def _bracket(factor: Syntax) -> Syntax | None:
    while factor.op in ("power", "transpose"):
        factor = factor.parts[0]
    return factor if factor.op == "group" and factor.text == "(" else None


def _before_brackets(syntax: Syntax) -> Iterator[tuple[Syntax, Syntax]]:
    for product in (node for node in syntax.walk() if node.op == "product"):
        for name, joint, factor in zip(product.parts, product.text[1:], product.parts[1:], strict=False):
            if name.op == "symbol" and joint == " " and (bracket := _bracket(factor)):
                yield name, bracket


def _key(syntax: Syntax) -> Key:
    return syntax.symbol.family, syntax.op == "call"


def is_letter_t(syntax: Syntax) -> bool:
    """Say whether the syntax is the letter T alone, which as a superscript may be a transpose."""
    return syntax.op == "symbol" and syntax.symbol.name == "T" and not syntax.parts


class Usage:
    def __init__(self, *, guesses_random: bool = True) -> None:
        self._guesses_random = guesses_random
        self._declared: dict[str, dict[str, Symbol]] = defaultdict(dict)
        self._bare, self._called, self._plain = set[str](), set[str](), set[str]()
        self._kinds: dict[Key, str] = {}
        self._symbols: dict[Key, Symbol] = {}
        # Averaged families stand under an expectation. Counters count steps, and counted stems have one as an index.
        self.averaged, self.counters, self.counted = set[Key](), {STEP}, set[str]()
        # The superscript of a raised scalar is an index, and a cited function is the subject of a standard fact.
        self.raised, self.cited = set[str](), set[str]()

    def declare(self, names: Syntax, kind: str) -> None:
        """Declare the kind of one name, of several side by side, or of one at its arguments."""
        factors = names.parts if names.op == "product" else [names]
        for name, after in zip(factors, [*factors[1:], None], strict=True):
            if name.op == "group" and name is not factors[0]:
                continue
            if name.op != "symbol":
                raise name.token.fault("only names can be declared")
            family = name.symbol.family
            if kind == FUNCTION or (after and after.op == "group"):
                self._called.add(family)
            if kind == SCALAR and name.parts:
                self.raised.add(family)
            if family in self._declared[{SCALAR: VECTOR, VECTOR: SCALAR}.get(kind, "")]:
                raise name.token.fault(f"{name.symbol.name} is declared both a scalar and a vector")
            self._declared[kind][family] = with_upper(name)

    def note(self, formulas: Iterable[Syntax]) -> None:
        """Note how the formulas use their names. A name before a bracket is a factor if it also appears bare."""
        indexed = list[tuple[str, Linear]]()
        for formula in formulas:
            followed = dict(_before_brackets(formula))
            for name in (node for node in formula.walk() if node.op == "symbol"):
                family, stem = name.symbol.family, name.symbol.stem
                if name not in followed or (name.parts and name.symbol.name == "e"):
                    self._bare.add(family)
                    self._plain |= set() if name.parts else {family}
                elif len(followed[name].parts) > 1 or stem.startswith("grad"):
                    self._called.add(family)
                    self._called |= {family.rpartition("_")[2]} if stem == family and "_" in stem else set()
                indexed += ((stem, index) for index in with_upper(name).indices)
        self.counters |= {
            index.letter for _, index in indexed if index.letter and (index.constant or index.letter in COUNTERS)
        }
        self.counted |= {stem for stem, index in indexed if index.letter in self.counters}

    def is_function(self, symbol: Symbol) -> bool:
        declared = symbol.family in self._declared[SCALAR] and symbol.family not in self._called
        return symbol.family in self._called or not (symbol.family in self._bare or declared)

    def with_calls(self, syntax: Syntax) -> Syntax:
        """Turn each function before a bracket into a "call", whose first part is its name."""
        parts = [self.with_calls(part) for part in syntax.parts]
        if syntax.op != "product":
            return replace(syntax, parts=parts) if parts else syntax
        factors, joints = list[Syntax](), ""
        for factor, joint in zip(parts, syntax.text, strict=True):
            name = factors[-1] if factors and joint == " " and _bracket(factor) else None
            if name and name.op == "symbol" and self.is_function(name.symbol) and not self._is_transposed(name):
                factors[-1] = _applied(name, factor)
            else:
                factors, joints = [*factors, factor], joints + joint
        return factors[0] if len(factors) == 1 else replace(syntax, parts=factors, text=joints)

    @staticmethod
    def _is_transposed(factor: Syntax) -> bool:
        scripts = factor.parts[-1:] if factor.op in ("symbol", "power") else ()
        return factor.op == "transpose" or any(map(is_letter_t, scripts))

    def is_power(self, symbol: Symbol) -> bool:
        """Say whether a letter on a scalar is an exponent. That needs the scalar to stand without one somewhere."""
        return symbol.family not in self.raised and symbol.family in self._plain

    def kind(self, syntax: Syntax) -> str | None:
        if syntax.op in ("symbol", "call"):
            return self._kinds.get(_key(syntax), VECTOR if syntax.symbol.family in self._declared[VECTOR] else None)
        if syntax.op in _THROUGH or (syntax.op == "power" and is_letter_t(syntax.parts[1])):
            return self.kind(syntax.parts[0])
        kinds = [self.kind(part) for part in syntax.parts]
        if syntax.op == "sum":
            return VECTOR if VECTOR in kinds else SCALAR if SCALAR in kinds else None
        if syntax.op == "product":
            return None if None in kinds else VECTOR if kinds.count(VECTOR) % 2 else SCALAR
        return None if syntax.op == "number" and not syntax.text.strip("0.") else SCALAR

    def _pairs(self, formula: Syntax) -> Iterator[Pair]:
        for node in formula.walk():
            parts = node.parts
            if node.op in ("norm", "inner", "transpose"):
                yield from ((part, VECTOR) for part in parts)
            elif node.op in ("sqrt", "extreme", "function", "frac", "power", "optimum"):
                last = node.op == "frac" or (node.op == "power" and is_letter_t(parts[1]))
                yield from ((part, SCALAR) for part in (parts[1:] if last else parts))
            elif node.op == "sum":
                yield from ((part, node) for part in parts)
            elif node.op == "product":
                for first, joint, second in zip(parts, node.text[1:], parts[1:], strict=False):
                    if joint == "/":
                        yield second, SCALAR
                    elif first.op == "transpose" or (self._is_transposed(first) and self.kind(first) == VECTOR):
                        after = parts[parts.index(second) :]
                        yield next((part for part in reversed(after) if self.kind(part) != SCALAR), after[-1]), VECTOR

    def _votes(self, syntax: Syntax, kind: str, *, guess: bool) -> Iterator[tuple[Key, str]]:
        """Yield the kinds that names must have. With `guess`, a product's vector is its last factor that may be one."""
        if syntax.op in ("symbol", "call"):
            yield _key(syntax), kind
        elif syntax.op == "product":
            kinds = [self.kind(part) for part in syntax.parts]
            unknown = [part for part, known in zip(syntax.parts, kinds, strict=True) if known is None]
            wanted = (kinds.count(VECTOR) + (kind == VECTOR)) % 2
            if len(unknown) == 1 or (guess and unknown and wanted):
                yield from self._votes(unknown[-1], VECTOR if wanted else SCALAR, guess=guess)
            elif not (wanted or any(map(self._is_transposed, syntax.parts)) or "." in syntax.text):
                yield from (vote for part in unknown for vote in self._votes(part, SCALAR, guess=guess))
        elif syntax.op in (*_THROUGH, "sum") or (syntax.op == "power" and is_letter_t(syntax.parts[1])):
            for part in syntax.parts if syntax.op == "sum" else syntax.parts[:1]:
                yield from self._votes(part, kind, guess=guess)

    def _settle(self, votes: Iterable[tuple[Key, str]]) -> bool:
        """Settle the open kinds by majority, since a slip may put a scalar into one norm. Say whether any was."""
        tally = Counter(vote for vote in votes if vote[0] not in self._kinds)
        for (key, kind), _ in sorted(tally.items(), key=lambda pair: (-pair[1], pair[0][1] != VECTOR)):
            self._kinds.setdefault(key, kind)
        return bool(tally)

    def _by_habit(self) -> Iterator[tuple[Key, str]]:
        stems = {(self._symbols[key].stem, key[1]) for key, kind in self._kinds.items() if kind == VECTOR}
        for key, symbol in self._symbols.items():
            is_gradient = symbol.stem.startswith("grad")
            letter = symbol.stem if is_gradient else symbol.stem.partition("_")[0]
            declared = not self._declared[VECTOR].keys().isdisjoint({symbol.stem, letter})
            if is_gradient or symbol.bold or declared or {(symbol.stem, key[1]), (letter, key[1])} & stems:
                yield key, VECTOR

    def infer(self, formulas: Sequence[Syntax], related: Iterable[Pair]) -> None:
        """Infer the kinds of the names in formulas that have their calls. Whatever is left undecided is a scalar."""
        names = [node for formula in formulas for node in formula.walk() if node.op in ("symbol", "call")]
        heads = {id(node.parts[0]) for node in names if node.op == "call"}
        names = [node for node in names if id(node) not in heads]
        self._symbols = {_key(node): node.symbol for node in sorted(names, key=lambda node: node.symbol.bold)}
        for kind in SCALAR, VECTOR:
            self._kinds |= {key: kind for key in self._symbols if key[0] in self._declared[kind]}
        slots: dict[tuple[str, int, int], Syntax] = {}
        fixed, points = list(related), list[Pair]()
        for call in (node for node in names if node.op == "call"):
            function, arguments = call.symbol.family.removeprefix("grad_"), call.parts[1:]
            for place, argument in enumerate(arguments):
                first = slots.setdefault((function, len(arguments), place), argument)
                fixed += [(argument, first), (first, argument)]
            if function != call.symbol.family or function in self.cited:
                points.append((arguments[0], VECTOR))

        def votes(more: Iterable[Pair], *, guess: bool) -> list[tuple[Key, str]]:
            pairs = [*fixed, *more, *(pair for formula in formulas for pair in self._pairs(formula))]
            kinds = ((syntax, other if isinstance(other, str) else self.kind(other)) for syntax, other in pairs)
            return [vote for syntax, kind in kinds if kind for vote in self._votes(syntax, kind, guess=guess)]

        gradients = [(key, VECTOR) for key, symbol in self._symbols.items() if symbol.stem.startswith("grad")]
        self._settle(gradients)
        self._settle((_key(side), SCALAR) for side, kind in fixed if kind == SCALAR and side.op == "symbol")
        random = [(key, VECTOR) for key in self._symbols if key[0] in self._declared[RANDOM]]
        while (
            self._settle(votes((), guess=False))
            or self._settle(votes(points, guess=False))
            or self._settle(self._by_habit())
            or self._settle(votes(points, guess=True))
            or self._settle(random)
        ):
            pass
        self._kinds = dict.fromkeys(self._symbols, SCALAR) | self._kinds
        means = (node for formula in formulas for node in formula.walk() if node.op in ("mean", "variance"))
        self.averaged = {key for mean in means for key in self._averaged(mean.parts[0])}

    def _averaged(self, syntax: Syntax) -> Iterator[Key]:
        """Yield every vector, and each scalar with an index that is the last factor of a term."""
        yield from (_key(n) for n in syntax.walk() if n.op in ("symbol", "call") and self.kind(n) == VECTOR)
        if syntax.op in ("symbol", "call") and (syntax.symbol.stem in self.counted or syntax.op == "call"):
            yield _key(syntax)
        last = syntax.parts[-1:] if syntax.op == "product" else syntax.parts if syntax.op == "sum" else syntax.parts[:1]
        yield from (_key(part) for part in syntax.parts[1:] if syntax.op == "call" and part.symbol.stem in self.counted)
        for part in last if syntax.op in (*_THROUGH, "sum", "product", "power") else ():
            yield from self._averaged(part)

    @property
    def declares_random(self) -> bool:
        return bool(self._declared[RANDOM]) or not self._guesses_random

    def is_random(self, symbol: Symbol, *, called: bool) -> bool:
        """A symbol is random from its declared index on. Where nothing is declared, all that might be random is."""
        if symbol.family.removeprefix("grad_") in self.cited:
            return False
        if not self.declares_random:
            return (
                (symbol.family, called) in self.averaged and "_star" not in symbol.marks and "_ast" not in symbol.name
            )
        declared = self._declared[RANDOM].get(symbol.family) or self._declared[RANDOM].get(symbol.stem)
        pairs = zip(symbol.indices, declared.indices if declared else (), strict=False)
        return declared is not None and all(own.constant >= least.constant for own, least in pairs if least.letters)

    def _holds_chance(self, syntax: Syntax) -> bool:
        if syntax.op in ("symbol", "call"):
            symbol = with_upper(syntax.parts[0] if syntax.op == "call" else syntax)
            if self.is_random(symbol, called=syntax.op == "call"):
                return True
        parts = syntax.parts[1:] if syntax.op == "call" else syntax.parts
        return syntax.op not in ("mean", "variance", "symbol") and any(map(self._holds_chance, parts))

    def follow(self, name: Syntax, value: Syntax) -> None:
        """Make a name random if it is set to something random."""
        if name.op == "symbol" and self._holds_chance(value) and not self._holds_chance(name):
            self.declare(name, RANDOM) if self.declares_random else self.averaged.add(_key(name))

    def may_be_random(self, symbol: Symbol) -> bool:
        families = {family for family, _ in self.averaged}
        return bool({symbol.family, f"{symbol.stem}_#"} & {*families, *self._declared[RANDOM]})

    def vectors(self) -> list[Symbol]:
        return [self._symbols[key] for key, kind in self._kinds.items() if kind == VECTOR and key in self._symbols]


def with_upper(name: Syntax) -> Symbol:
    return replace(name.symbol, upper=index_of(name.items[0])) if name.items else name.symbol


def _applied(name: Syntax, factor: Syntax) -> Syntax:
    if factor.op == "group":
        return Syntax("call", name.token, [name, *factor.parts], symbol=name.symbol)
    return replace(factor, parts=[_applied(name, factor.parts[0]), *factor.parts[1:]])
