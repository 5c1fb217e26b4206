"""Every notation is read into one kind of tree, in which each term has a sort."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from math import comb, prod
from typing import NamedTuple, TypeVar

from ratecert.certificates.core.errors import InputError, counted

RELATIONS = ("<", "<=", "=", ">=", ">")
# Each operation has a least and a most number of arguments. "-" and "/" are the negative and the reciprocal.
ARITY = {"+": (2, None), "*": (2, None), "min": (2, None), "max": (2, None), "^": (2, 2), "dot": (2, 2)}
ARITY |= dict.fromkeys(("-", "/", "sqrt", "abs", "norm", "E"), (1, 1)) | dict.fromkeys(RELATIONS, (2, 2))
SCALAR, VECTOR, RANDOM = "scalar", "vector", "random"

MAX_DEPTH, MAX_DEGREE, MAX_TERMS, MAX_BITS, MAX_SPELLING = 100, 100, 100_000, 3400, 200_000


Folded = TypeVar("Folded")


class Sort(NamedTuple):
    """A term has the shape SCALAR or VECTOR, and is fixed or random."""

    shape: str = SCALAR
    random: bool = False


FIXED_SCALAR = Sort()


@dataclass(frozen=True, eq=False)
class Term:
    """`op` is "number", "name", "call" or a key of ARITY. Terms are equal if their `spelling`, in prefix form, is."""

    op: str
    args: tuple[Term, ...]
    spelling: str
    sort: Sort = FIXED_SCALAR
    value: Fraction = Fraction(0)
    name: str = ""
    # A name is declared SCALAR, VECTOR or RANDOM.
    kind: str = SCALAR
    # A term knows the names and the functions below it, and estimates what expanding it would cost.
    symbols: frozenset[str] = frozenset()
    depth: int = 0
    degree: int = 0
    bits: int = 0
    terms: int = 1

    def __post_init__(self) -> None:
        for size, limit, fault in (
            (self.depth, MAX_DEPTH, "is nested past the limit of {:,} levels"),
            (self.degree, MAX_DEGREE, "has a degree past the limit of {:,}"),
            (self.bits, MAX_BITS, "gives a number past the limit of 1000 digits"),
            (self.terms, MAX_TERMS, "would expand past the limit of {:,} terms"),
            (len(self.spelling), MAX_SPELLING, "is, written out in full, past the limit of {:,} characters"),
        ):
            if size > limit:
                raise InputError(f"the formula {fault.format(limit)}")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Term) and self.spelling == other.spelling

    def __hash__(self) -> int:
        return hash(self.spelling)

    @property
    def vector(self) -> bool:
        return self.sort.shape == VECTOR

    @property
    def random(self) -> bool:
        return self.sort.random

    def fold(self, algebra: Callable[[Term, list[Folded]], Folded]) -> Folded:
        """Interpret the term from its leaves up. The algebra gets each term with the meanings of its arguments."""
        return algebra(self, [argument.fold(algebra) for argument in self.args])

    def walk(self) -> Iterator[Term]:
        yield self
        for argument in self.args:
            yield from argument.walk()

    def rebuilt(self, args: Iterable[Term]) -> Term:
        return named(self.name, self.kind, *args) if self.op == "call" else build(self.op, *args)

    def replaced(self, names: Mapping[str, Term]) -> Term:
        if self.symbols.isdisjoint(names):
            return self
        return names[self.name] if self.op == "name" else self.rebuilt(arg.replaced(names) for arg in self.args)


def number(value: Fraction | int) -> Term:
    bits = max(value.numerator.bit_length(), value.denominator.bit_length())
    return Term("number", (), str(value) if bits <= MAX_BITS else "", value=Fraction(value), bits=bits)


def named(name: str, kind: str, *args: Term) -> Term:
    """Return a name or, with arguments, an unknown function at a point. A function of anything random is random."""
    head = name if kind == SCALAR else f"{kind}:{name}"
    if args and (name in ARITY or any(arg.op in RELATIONS for arg in args)):
        raise InputError(f"{name} cannot be an unknown function of these arguments")
    return Term(
        "call" if args else "name",
        args,
        f"({head} {' '.join(arg.spelling for arg in args)})" if args else head,
        Sort(SCALAR if kind == SCALAR else VECTOR, kind == RANDOM or any(arg.random for arg in args)),
        name=name,
        kind=kind,
        symbols=frozenset([name]).union(*(arg.symbols for arg in args)),
        depth=1 + max((arg.depth for arg in args), default=-1),
        degree=1,
    )


def _sort_of(op: str, args: tuple[Term, ...]) -> Sort:
    vectors = sum(arg.vector for arg in args)
    if op == "*" and vectors > 1:
        raise InputError("two vectors are multiplied: write dot(u, v)")
    if op == "+" and 0 < vectors < len(args):
        raise InputError("a scalar is added to a vector")
    if op == "=" and vectors == 1 and number(0) not in args:
        raise InputError("a vector is equated with a scalar")
    if op in ("dot", "norm") and vectors < len(args):
        raise InputError(f"{op} takes vectors, and is given a scalar: declare the name as a vector")
    if vectors and op not in ("+", "-", "*", "E", "=", "dot", "norm"):
        use = {"/": "be a divisor", "^": "be raised to a power"}.get(op, f"be the argument of {op}")
        raise InputError(f"a vector cannot {'be ordered' if op in RELATIONS else use}: take its norm")
    random = op != "E" and any(arg.random for arg in args)
    if op == "=" and random and any(arg.op == "name" and not arg.random for arg in args):
        raise InputError("a fixed name is equated with a random quantity: declare it random, or take E[...]")
    return Sort(VECTOR if vectors and op not in ("dot", "norm") else SCALAR, random)


def build(op: str, *args: Term) -> Term:
    """Apply the operation to the arguments, and refuse a term that is ill-typed or past a limit."""
    least, most = ARITY[op]
    if not least <= len(args) <= (most or len(args)):
        raise InputError(f"{op} takes {'' if most else 'at least '}{counted(least, 'argument')}")
    if any(arg.op in RELATIONS for arg in args):
        raise InputError("a relation is used as a quantity")
    sort = _sort_of(op, args)
    total = sum if op in ("*", "dot") else max
    degree, bits = total(arg.degree for arg in args), total(arg.bits for arg in args)
    terms = (prod if op in ("*", "dot") else sum)(arg.terms for arg in args)
    if op == "^":
        if args[1].op != "number" or args[1].value.denominator != 1:
            raise InputError("an exponent must be a whole number")
        times = min(abs(args[1].value.numerator), MAX_BITS + 1)
        degree, bits = args[0].degree * times, max(args[0].bits, 1) * times
        terms = comb(args[0].terms + times - 1, times)
    symbols = frozenset[str]().union(*(arg.symbols for arg in args))
    atoms = sum(arg.terms for arg in args) if sort.shape == VECTOR or op == "dot" else 0
    return Term(
        op,
        args,
        f"({op} {' '.join(arg.spelling for arg in args)})",
        sort,
        symbols=symbols,
        depth=1 + max(arg.depth for arg in args),
        degree=degree,
        bits=bits,
        terms=min(terms, comb(max(len(symbols), atoms) + min(degree, MAX_DEGREE), min(degree, MAX_DEGREE))),
    )


def joined(op: str, args: Iterable[Term]) -> Term:
    """Return the sum or the product of one argument or more."""
    first, *others = args
    return build(op, first, *others) if others else first


@dataclass(frozen=True)
class WrittenStatement:
    """Wherever the hypotheses hold, every division and root is defined and the claims hold.

    That is for all reals, all vectors of any dimension, all functions, and all random vectors with finite moments.
    A relation between random quantities holds with probability 1.
    """

    hypotheses: tuple[Term, ...]
    claims: tuple[Term, ...]

    def __post_init__(self) -> None:
        if not self.claims or any(relation.op not in RELATIONS for relation in self.relations):
            raise InputError("a statement needs a claim, and each claim and hypothesis must be a relation")
        uses: dict[str, Term] = {}
        for node in (node for relation in self.relations for node in relation.walk() if node.name):
            require_same_use(uses.setdefault(node.name, node), node)

    @property
    def relations(self) -> tuple[Term, ...]:
        return self.hypotheses + self.claims


def require_same_use(first: Term, second: Term) -> None:
    if first.op != second.op:
        raise InputError(f"{first.name} is used both alone and as a function: for a product, write {first.name}*(...)")
    if (first.kind, [arg.vector for arg in first.args]) != (second.kind, [arg.vector for arg in second.args]):
        raise InputError(f"{first.name} is used with two different types, or kinds or numbers of arguments")
