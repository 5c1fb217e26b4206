"""Every notation is read into one kind of tree, in which each term has a sort."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from math import comb, prod
from typing import TypeVar

from ratecert.certificates.core import sorts
from ratecert.certificates.core.errors import ROOM, InputError, counted
from ratecert.certificates.core.sorts import ALL, ARITY, BASIC, BINDERS, IMPLIES, PAST, RELATIONS, SCALAR, Sort

MAX_DEPTH, MAX_DEGREE, MAX_TERMS, MAX_BITS, MAX_SPELLING = 100, 100, 100_000, 3400, 200_000
Folded = TypeVar("Folded")


@dataclass(frozen=True, eq=False)
class Term:
    """`op` is "number", "name", "call" or a key of ARITY. Terms are equal if their `spelling`, in prefix form, is."""

    op: str
    args: tuple[Term, ...]
    spelling: str
    sort: Sort
    value: Fraction = Fraction(0)
    name: str = ""
    kind: str = SCALAR
    # The polynomial rules can read a basic term as it is.
    basic: bool = True
    # A term knows the free names and the functions below it, and estimates what expanding it would cost.
    symbols: frozenset[str] = frozenset()
    depth: int = 0
    degree: int = 0
    bits: int = 0
    terms: int = 1

    def __post_init__(self) -> None:
        room = ROOM.get()
        for size, limit, fault in (
            (self.depth, MAX_DEPTH, "is nested past the limit of {:,} levels"),
            (self.degree, MAX_DEGREE, "has a degree past the limit of {:,}"),
            (self.bits, MAX_BITS * room, "gives a number past the limit of 1000 digits"),
            (self.terms, MAX_TERMS, "would expand past the limit of {:,} terms"),
            (
                len(self.spelling),
                MAX_SPELLING * room,
                "is, written out in full, past the limit of {:,} characters",
            ),
        ):
            if size > limit:
                raise InputError(f"the formula {fault.format(limit)}")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Term) and self.spelling == other.spelling

    def __hash__(self) -> int:
        return hash(self.spelling)

    @property
    def vector(self) -> bool:
        return self.sort.shape == sorts.VECTOR

    @property
    def matrix(self) -> bool:
        return self.sort.shape == sorts.MATRIX

    @property
    def is_formula(self) -> bool:
        return self.op in (*RELATIONS, ALL, IMPLIES)

    @property
    def subscripts(self) -> tuple[Term, ...]:
        """Return the first arguments of a sequence, one for each # in its name, as in x_{#}."""
        return self.args[: self.name.count("#")]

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
        """Put terms for free names. A bound variable is renamed where it would capture one."""
        if self.symbols.isdisjoint(names):
            return self
        if self.op in BINDERS:
            variable, *limits, body = self.args
            inner = {name: names[name] for name in names.keys() & body.symbols - {variable.name}}
            taken = frozenset[str]().union(*(value.symbols for value in inner.values()))
            new = fresh(variable, taken | body.symbols) if variable.name in taken else variable
            limits = [limit.replaced(names) for limit in limits]
            return build(self.op, new, *limits, body.replaced(inner | {variable.name: new}))
        return names[self.name] if self.op == "name" else self.rebuilt(arg.replaced(names) for arg in self.args)


def number(value: Fraction | int) -> Term:
    bits = max(value.numerator.bit_length(), value.denominator.bit_length())
    sort = Sort(whole=value.denominator == 1)
    spelling = str(value) if bits <= MAX_BITS else f"{value.numerator:#x}/{value.denominator:#x}"
    return Term("number", (), spelling, sort, Fraction(value), bits=bits)


def named(name: str, kind: str, *args: Term) -> Term:
    """Return a name or, with arguments, an unknown function at a point. A function of anything random is random."""
    head, (sort, timing) = name if kind == SCALAR else f"{kind}:{name}", sorts.declared(kind)
    if (args and name in ARITY) or any(arg.is_formula or arg.op == PAST for arg in args):
        raise InputError(f"{name} cannot be an unknown function of these arguments")
    if not (timing.slot if timing else -1) < name.count("#") <= len(args):
        raise InputError(f"{name} lacks a subscript")
    if timing and not timing.starts_random and (step := args[timing.slot]).op == "number":
        sort = sort._replace(random=step.value + timing.lag > 0)
    return Term(
        "call" if args else "name",
        args,
        f"({head} {' '.join(arg.spelling for arg in args)})" if args else head,
        sort._replace(random=True) if any(arg.random for arg in args) else sort,
        name=name,
        kind=kind,
        basic=kind in BASIC and "#" not in name and all(arg.basic for arg in args),
        symbols=frozenset([name]).union(*(arg.symbols for arg in args)),
        depth=1 + max((arg.depth for arg in args), default=-1),
        degree=1,
    )


def fresh(variable: Term, taken: frozenset[str] | set[str]) -> Term:
    """Return the variable with as many primes as make its name a new one."""
    while variable.name in taken:
        variable = named(f"{variable.name}'", variable.kind)
    return variable


def _sort_of(op: str, args: tuple[Term, ...]) -> Sort:
    for place, arg in enumerate(args):
        if arg.is_formula != (op == IMPLIES or (op, place) == (ALL, 1)):
            raise InputError("a relation is used as a quantity" if arg.is_formula else "a relation is needed")
        if arg.op == PAST and (op != sorts.GIVEN or not place):
            raise InputError("the past is only a condition of an expectation")
    if op in BINDERS:
        others = (node for node in args[-1].walk() if node.name == args[0].name and node != args[0])
        if args[0].op != "name" or args[0].random or any(others):
            raise InputError("a bound variable must be a name that is not random, and has no other use")
    # The number 0 stands for a vector or a matrix too, as a side of a relation.
    sides = [arg for arg in args if arg.spelling != "0"] if op in RELATIONS else args
    sort = sorts.sort_of(op, [arg.sort for arg in sides])
    if op == "=" and sort.random and any(arg.op == "name" and not arg.random for arg in args):
        raise InputError("a fixed name is equated with a random quantity: declare it random, or take E[...]")
    return sort


@lru_cache(maxsize=20_000)  # A search builds the same terms many times over.
def build(op: str, *args: Term) -> Term:
    """Apply the operation to the arguments, and refuse a term that is ill-typed or past a limit."""
    least, most = ARITY[op]
    if not least <= len(args) <= (len(args) if most is None else most):
        raise InputError(f"{op} takes {'at least ' if most is None else ''}{counted(least, 'argument')}")
    sort, spelling = _sort_of(op, args), f"({' '.join([op, *(arg.spelling for arg in args)])})"
    symbols, depth = frozenset[str]().union(*(a.symbols for a in args)), 1 + max((a.depth for a in args), default=0)
    if op in BINDERS:
        symbols = (args[-1].symbols - args[0].symbols).union(*(limit.symbols for limit in args[1:-1]))
    if op not in BASIC:
        return Term(op, args, spelling, sort, basic=False, symbols=symbols, depth=depth, degree=1)
    total = sum if op in ("*", "dot") else max
    degree, bits = total(arg.degree for arg in args), total(arg.bits for arg in args)
    terms = (prod if op in ("*", "dot") else sum)(arg.terms for arg in args)
    if op == "^":
        if args[1].op != "number" or not args[1].sort.whole or (args[0].matrix and args[1].value < 0):
            raise InputError("an exponent must be a whole number, and on a matrix not a negative one")
        times = min(abs(args[1].value.numerator), MAX_BITS * ROOM.get() + 1)
        degree, bits = args[0].degree * times, max(args[0].bits, 1) * times
        terms = comb(args[0].terms + times - 1, times)
    basic, power = all(arg.basic for arg in args), min(degree, MAX_DEGREE)
    atoms = sum(arg.terms for arg in args) if sort.shape != SCALAR or op == "dot" else 0
    terms = min(terms, comb(max(len(symbols), atoms) + power, power))
    return Term(
        op, args, spelling, sort, basic=basic, symbols=symbols, depth=depth, degree=degree, bits=bits, terms=terms
    )


def joined(op: str, args: Iterable[Term]) -> Term:
    """Return the sum or the product of one argument or more."""
    first, *others = args
    return build(op, first, *others) if others else first


def minus(left: Term, right: Term) -> Term:
    return build("+", left, build("-", right))


def implication(*formulas: Term) -> Term:
    """Say that the last formula holds if all before it do."""
    return build(IMPLIES, formulas[0], implication(*formulas[1:])) if formulas[1:] else formulas[0]


def free_uses(term: Term) -> Iterator[Term]:
    """Yield the names and the calls of a term, but for its bound variables."""
    return (node for node in term.walk() if node.name in term.symbols)


@dataclass(frozen=True)
class WrittenStatement:
    """Wherever the hypotheses hold, every division and root is defined and the claims hold.

    That is for all reals, all vectors of any dimension, all functions, and all random vectors with finite moments.
    A relation between random quantities holds with probability 1.
    """

    hypotheses: tuple[Term, ...]
    claims: tuple[Term, ...]

    def __post_init__(self) -> None:
        if not self.claims or not all(relation.is_formula for relation in self.relations):
            raise InputError("a statement needs a claim, and each claim and hypothesis must be a relation")
        uses: dict[str, Term] = {}
        for node in (node for relation in self.relations for node in free_uses(relation)):
            require_same_use(uses.setdefault(node.name, node), node)

    @property
    def relations(self) -> tuple[Term, ...]:
        return self.hypotheses + self.claims

    @property
    def basic(self) -> bool:
        return all(relation.basic for relation in self.relations)


def require_same_use(first: Term, second: Term) -> None:
    if first.op != second.op:
        raise InputError(f"{first.name} is used both alone and as a function: for a product, write {first.name}*(...)")
    if (first.kind, [a.sort.shape for a in first.args]) != (second.kind, [a.sort.shape for a in second.args]):
        raise InputError(f"{first.name} is used with two different types, or kinds or numbers of arguments")
