"""Reads the plain notation. Text is parsed into typed terms, and never evaluated as code."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache
from itertools import pairwise

from lark import Lark, Token, Tree, UnexpectedCharacters, UnexpectedToken

from ratecert.certificates.core.errors import InputError, quoted
from ratecert.certificates.core.sorts import ARITY, IDENTITY, INVERSE, MATRIX, POW, SCALAR, TRANSPOSE, declared
from ratecert.certificates.core.terms import Term, build, joined, named, number, require_same_use
from ratecert.certificates.format import prefix
from ratecert.certificates.format.rationals import parse_rational
from ratecert.certificates.witnesses.points import Evaluation, Point
from ratecert.certificates.witnesses.surds import Undefined

MAX_LENGTH, MAX_NESTING = 10_000, 30
RELATION_SIGNS = {"==": "=", "\u2264": "<=", "\u2a7d": "<=", "\u2265": ">=", "\u2a7e": ">="}
RELATION = "<=|>=|==|[<>=\u2264\u2265\u2a7d\u2a7e]"
MINUS = "-\u2212"
GREEK = "\u00b5\u0391-\u03a1\u03a3-\u03a9\u03b1-\u03c9\u03d5\u03f5"
NAME = rf"[A-Za-z\u2207{GREEK}](?:_\{{[^{{}}\n]*\}}|[A-Za-z0-9_'\u2032\u2080-\u2089{GREEK}])*"
# This matches one name in a list that has commas or spaces between the names.
LISTED_NAME = re.compile(r"(?:\{[^{}]*\}|[^\s,])+")
GRAMMAR = rf"""
chains: chain ("," chain)*
chain: sum (RELATION sum)*
?sum: product (ADD product)*
?product: signed (MULTIPLY signed)*
?signed: power | ADD signed
?power: atom | atom POWER signed | atom SUPERSCRIPT
?atom: NUMBER | NAME | call | "(" sum ")" | "[" sum "]"
call: NAME "(" sum ("," sum)* ")" | NAME "[" sum "]" -> indexed

RELATION: /{RELATION}/
ADD: /[{MINUS}+]/
POWER.2: "^" | "**"
MULTIPLY: /[*\/\u00b7\u00d7\u22c5]/
SUPERSCRIPT: /\u207b?[\u2070\u00b9\u00b2\u00b3\u2074-\u2079]+/
NUMBER: /([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?/
NAME: /{NAME}/
%ignore /\s+/
"""
# These names have a meaning of their own once any matrix is declared.
OF_MATRICES = {"I": IDENTITY, "transpose": TRANSPOSE, "inverse": INVERSE}
HINTS = {
    "|": "write abs(x) or norm(u)",
    "\u2016": "write norm(u)",
    "!": "write abs(x - y) > 0",
    "\\": "this is no LaTeX",
}


class NotationError(InputError):
    """A notation error is a fault at an offset in the text."""

    def __init__(self, cause: str, text: str, offset: int) -> None:
        super().__init__(cause, text, offset)
        self.cause, self.text, self.offset = cause, text, offset

    def __str__(self) -> str:
        return f"column {self.offset + 1}: {self.cause}\n{pointer(self.text, self.offset)}"


def pointer(text: str, offset: int) -> str:
    start = max(0, offset - 60)
    shown = "".join(character if character.isprintable() else " " for character in text[start : offset + 40])
    return f"  {shown}\n  {' ' * (offset - start)}^"


def spelt_name(written: str) -> str:
    """Return the one spelling of a name, with Greek letters by their names and x_{k} as x_k."""
    if re.search(rf"[{GREEK}][A-Za-z{GREEK}]|[A-Za-z][{GREEK}]", written):
        raise InputError(f"{quoted(written)} could be a product or one name: write * between factors")

    def letter(match: re.Match[str]) -> str:
        word = unicodedata.name(match[0]).split()[-1].lower().replace("lamda", "lambda")
        return word.capitalize() if match[0].isupper() else word

    name = unicodedata.normalize("NFKC", written).replace("\u2032", "'").replace("\u2212", "-")
    name = re.sub(f"[{GREEK}]", letter, "".join(name.replace("\u2207", "grad_").replace("grad__", "grad_").split()))
    name = re.sub(r"_\{(\w+)\}", r"_\1", name)
    if not re.fullmatch(prefix.NAME, name) or not re.fullmatch(NAME, written):
        raise InputError(f"{quoted(written)} is not a name")
    return name


def require_clear_names(text: str) -> None:
    """Refuse two shapes of one Greek letter, which would be one name, and two of a subscript, which would be two."""
    for first, second in "\u03c6\u03d5", "\u03b5\u03f5", "\u03c3\u03c2":
        if first in text and second in text:
            raise InputError(f"{first} and {second} would both be read as {spelt_name(first)}: rename one of them")
    spellings = dict[str, tuple[str, str]]()
    for written in dict.fromkeys(re.findall(NAME, text)):
        with suppress(InputError):
            spellings[written] = spelt_name(written), spelt_name(re.sub("_?([\u2080-\u2089]+)", r"_\1", written))
    names = {name for name, _ in spellings.values()}
    for written, (name, other) in spellings.items():
        if other != name and other in names:
            raise InputError(f"{written} is read as {name}, and not as {other}: write one name in one way")


@dataclass
class Scope:
    """A scope says what names mean. Any other name is a real scalar, or a scalar function where it is called."""

    kinds: dict[str, str] = field(default_factory=dict)
    definitions: dict[str, Term] = field(default_factory=dict)
    uses: dict[str, Term] = field(default_factory=dict)
    # This name may stand in an exponent.
    horizon: str | None = None

    def _new_name(self, written: str) -> str:
        name = spelt_name(written.strip())
        if name in ARITY and name != "E":
            raise InputError(f"{name} is a built-in function, not a name")
        return name

    def declare(self, written: str, kind: str) -> None:
        name = self._new_name(written)
        before = self.uses[name].kind if name in self.uses else self.kinds.get(name, kind)
        if before != kind or name in self.definitions:
            raise InputError(f"{name} is declared {kind}, but already has another meaning")
        self.kinds[name] = kind

    def define(self, written: str, value: Term) -> None:
        name = self._new_name(written)
        if name in self.uses or name in value.symbols:
            raise InputError(f"{name} is already in use as a name of its own: state the equation with assume")
        kind = self.kinds.get(name)
        if kind and (value.sort.shape != declared(kind)[0].shape or (value.random and kind != "random")):
            raise InputError(f"{name} is declared {kind}, but this {'random ' if value.random else ''}quantity is not")
        self.definitions[name] = value


@cache
def _parser() -> Lark:
    return Lark(GRAMMAR, parser="lalr", lexer="basic", start="chains", propagate_positions=True)


def _syntax_tree(text: str) -> Tree[Token]:
    if len(text) > MAX_LENGTH:
        raise NotationError(f"the formula is longer than the limit of {MAX_LENGTH:,} characters", text, MAX_LENGTH)
    depth = 0
    for bracket in re.finditer(r"[][()]", text):
        depth += 1 if bracket[0] in "([" else -1
        if depth > MAX_NESTING:
            raise NotationError(f"brackets are nested past the limit of {MAX_NESTING}", text, bracket.start())
    if star := re.search(rf"(?<=[\w'])\*\s+[{MINUS}+]", text):
        raise NotationError("this could be a starred name or a product: write x_star, or x*(-y)", text, star.start())
    try:
        return _parser().parse(text)
    except UnexpectedCharacters as error:
        offset = error.pos_in_stream or 0
        word = re.compile(r"\w+|.", re.DOTALL).match(text, offset)
        hint = f": {HINTS[error.char]}" if error.char in HINTS else ""
        raise NotationError(f"{quoted(word and word[0])} is no part of the notation{hint}", text, offset) from None
    except UnexpectedToken as error:
        token = error.token
        if token.type == "$END":
            fault = "a bracket is not closed" if depth > 0 else "the formula ends too soon"
            raise NotationError(fault, text, len(text.rstrip())) from None
        hint = ": write * between factors" if token.type in ("NAME", "NUMBER", "LPAR", "LSQB") else ""
        raise NotationError(f"{quoted(token.value)} is not expected here{hint}", text, token.start_pos) from None


Syntax = Tree[Token] | Token


def _offset(syntax: Syntax) -> int:
    return (syntax.start_pos if isinstance(syntax, Token) else syntax.meta.start_pos) or 0


def _is_name(syntax: Syntax) -> bool:
    return isinstance(syntax, Token) and syntax.type == "NAME"


def raised(base: Term, exponent: Term) -> Term:
    try:
        value = None if exponent.symbols or not exponent.basic else Evaluation(Point()).value(exponent)[0]
    except Undefined:
        value = None
    if not isinstance(value, Fraction) or value.denominator > 2:
        raise InputError("an exponent must be a whole number, or half of one")
    if base.matrix and value < 0:
        return raised(build(INVERSE, base), number(-value)) if value != -1 else build(INVERSE, base)
    if value.denominator == 1:
        return build("^", base, number(value))
    return build("sqrt", base) if value.numerator == 1 else build("^", build("sqrt", base), number(value.numerator))


def related(sign: str, left: Term, right: Term) -> Term:
    """Relate two sides. Beside a matrix, 0 is the zero matrix."""
    if left.matrix or right.matrix:
        left, right = (build("*", side, build(IDENTITY)) if side == number(0) else side for side in (left, right))
    return build(sign, left, right)


class _Reader:
    def __init__(self, text: str, scope: Scope) -> None:
        self._text, self._scope, self._depth = text, scope, 0
        self.uses: dict[str, Term] = {}

    @contextmanager
    def _at(self, syntax: Syntax) -> Iterator[None]:
        try:
            yield
        except NotationError:
            raise
        except InputError as error:
            raise NotationError(str(error), self._text, _offset(syntax)) from None

    def _named(self, written: str, args: list[Term]) -> Term:
        name = spelt_name(written)
        if name in ARITY and (args or name != "E"):
            return build(name, *args)
        is_free = MATRIX in self._scope.kinds.values() and name not in {*self._scope.kinds, *self._scope.definitions}
        if is_free and name in OF_MATRICES and (args or name == "I"):
            return build(OF_MATRICES[name], *args)
        if name in self._scope.definitions:
            if args:
                raise InputError(f"{name} is no function: for a product, write {name}*(...)")
            return self._scope.definitions[name]
        node = named(name, self._scope.kinds.get(name, SCALAR), *args)
        require_same_use(self._scope.uses.get(name) or self.uses.setdefault(name, node), node)
        return node

    def _series(self, op: str, children: list[Syntax]) -> Term:
        operands = [self.quantity(children[0])]
        for sign, child in zip(children[1::2], children[2::2], strict=True):
            with self._at(sign):
                operand = self.quantity(child)
                inverse = "/" if sign == "/" else "-" if str(sign) in MINUS else None
                operands.append(build(inverse, operand) if inverse else operand)
                # Types are tried pairwise, so that a fault points at its own operator.
                build(op, max(operands[:-1], key=lambda earlier: (earlier.vector, earlier.matrix)), operands[-1])
        if op == "*" and operands[0].op == "-":
            return build("-", build(op, operands[0].args[0], *operands[1:]))
        return joined(op, operands)

    def _composite(self, rule: str, children: list[Syntax]) -> Term:
        if rule in ("sum", "product"):
            return self._series("+" if rule == "sum" else "*", children)
        if rule == "signed":
            return self.quantity(children[1]) if children[0] == "+" else build("-", self.quantity(children[1]))
        if rule == "power":
            with self._at(children[1]):
                base = self.quantity(children[0])
                if base.matrix and children[-1] == "T":
                    return build(TRANSPOSE, base)
                exponent = self.quantity(children[-1])
                return build(POW, base, exponent) if self._scope.horizon in exponent.symbols else raised(base, exponent)
        if rule == "indexed" and children[0] != "E":
            raise InputError("only E takes square brackets: write x_k for an index, or * for a product")
        return self._named(str(children[0]), [self.quantity(child) for child in children[1:]])

    def quantity(self, syntax: Syntax) -> Term:
        with self._at(syntax):
            if _is_name(syntax):
                return self._named(str(syntax), [])
            if isinstance(syntax, Token):
                return number(parse_rational(unicodedata.normalize("NFKC", syntax).replace("\u2212", "-"), "a number"))
            self._depth += 1
            if self._depth > 3 * MAX_NESTING:
                raise InputError(f"the formula is nested past the limit of {3 * MAX_NESTING} levels")
            node = self._composite(syntax.data, syntax.children)
            self._depth -= 1
            return node

    def _require_plain_commas(self, chains: list[Tree[Token]]) -> None:
        """Refuse a comma that may not be meant to part two relations, as in `0 <= x, y <= 1` and in `0,5 <= x`."""
        for chain in chains[1:]:
            if re.fullmatch(r"\d,\d", self._text[max(_offset(chain) - 2, 0) : _offset(chain) + 1]):
                cause = "write a decimal with a point, or put a space after the comma"
                raise NotationError(cause, self._text, _offset(chain) - 1)
        for one, other in pairwise(chain.children for chain in chains if len(chain.children) > 1):
            if len(one) == len(other) == 3 and _is_name(one[2]) and _is_name(other[0]) and one[2] != other[0]:
                ways = {RELATION_SIGNS.get(str(sign), str(sign))[0] for sign in (one[1], other[1])}
                if ways in ({"<"}, {">"}) and not self.quantity(one[0]).symbols:
                    cause = f"it is unclear whether both bounds are on {one[2]} and {other[0]}: give each name its own"
                    raise NotationError(f"{cause}, as in 0 <= x <= 1 or x >= 0", self._text, _offset(other[0]))

    def relations(self, chains: list[Tree[Token]]) -> list[Term]:
        """Return the relations that the chains state. `mu, L > 0` states one for each of the two names."""
        self._require_plain_commas(chains)
        found: list[Term] = []
        bare: list[Syntax] = []
        for chain in chains:
            first, *rest = chain.children
            bare.append(first)
            if len(bare) > 1 and len(rest) > 2:
                break
            for subject in bare if rest else ():
                sides = map(self.quantity, [subject, *rest[1::2]])
                for sign, pair in zip(rest[::2], pairwise(sides), strict=True):
                    with self._at(sign):
                        found.append(related(RELATION_SIGNS.get(str(sign), str(sign)), *pair))
            bare = [] if rest else bare
        if bare:
            raise NotationError(
                "this is a quantity, where a relation such as <= is needed", self._text, _offset(bare[0])
            )
        return found


def _chains(text: str) -> list[Tree[Token]]:
    return [chain for chain in _syntax_tree(text).children if isinstance(chain, Tree)]


def read_relations(text: str, scope: Scope) -> list[Term]:
    """Read chains of relations, with commas between them."""
    reader = _Reader(text, scope)
    relations = reader.relations(_chains(text))
    scope.uses |= reader.uses
    return relations


def read_quantity(text: str, scope: Scope) -> Term:
    reader, (chain, *others) = _Reader(text, scope), _chains(text)
    if others or len(chain.children) > 1:
        raise NotationError("one quantity is expected here", text, _offset([*chain.children[1:], *others][0]))
    quantity = reader.quantity(chain.children[0])
    scope.uses |= reader.uses
    return quantity
