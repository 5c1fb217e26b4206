"""Multiplies a term out, which is where sums, expectations and matrices are linear.

Each rewriting is an identity for all values, with 1/0 taken as 0. Two terms that come out alike are therefore equal.
"""

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from functools import lru_cache, reduce

from ratecert.certificates.core import sorts
from ratecert.certificates.core.errors import ROOM, InputError
from ratecert.certificates.core.sorts import IDENTITY, INVERSE, MEANS, PAST, SCALAR, SUM, TRANSPOSE
from ratecert.certificates.core.terms import MAX_BITS, MAX_DEGREE, Term, build, fresh, joined, minus, named, number

# A product has its scalars in order of spelling, then its matrices as they act, and then any vector.
Product = tuple[Term, ...]
Expanded = dict[Product, Fraction]
MAX_PAIRS, MAX_WRITTEN = 20_000, 12
ZERO, ONE, UNIT, _INDEX = number(0), number(1), build(IDENTITY), named("i'", sorts.INDEX)
_ZEROS = {sorts.VECTOR: build("*", ZERO, named("zero'", sorts.VECTOR)), sorts.MATRIX: build("*", ZERO, UNIT)}


def _parts(factors: Product) -> tuple[Product, Product]:
    scalars = sorted((f for f in factors if f.sort.shape == SCALAR), key=lambda factor: factor.spelling)
    word = [f for f in factors if f.sort.shape != SCALAR]
    return tuple(scalars), tuple([f for f in word if f != UNIT] or word[:1])


def _collected(terms: Iterable[tuple[Product, Fraction]]) -> Expanded:
    total: Expanded = {}
    for factors, coefficient in terms:
        product = sum(_parts(factors), ())
        total[product] = c = total.get(product, 0) + coefficient
        if len(product) > 4 * MAX_DEGREE or max(abs(c.numerator), c.denominator).bit_length() > MAX_BITS * ROOM.get():
            raise InputError("a product is past the limit of degree or digits")
    return {product: coefficient for product, coefficient in total.items() if coefficient}


def _mapped(terms: Expanded, change: Callable[[Product], Expanded]) -> Expanded:
    return _collected((new, a * b) for old, a in terms.items() for new, b in change(old).items())


def _one(*factors: Term) -> Expanded:
    return _collected([(factors, Fraction(1))])


def _times(left: Expanded, right: Expanded, join: Callable[[Product, Product], Product] = tuple.__add__) -> Expanded:
    if len(left) * len(right) > MAX_PAIRS:
        raise InputError(f"a product expands past the limit of {MAX_PAIRS:,} terms")
    return _collected((join(m, n), a * b) for m, a in left.items() for n, b in right.items())


def _dot(left: Product, right: Product) -> Product:
    (a, u), (b, v) = _parts(left), _parts(right)
    return *a, *b, build("dot", *sorted((joined("*", u), joined("*", v)), key=lambda side: side.spelling))


def product_of(factors: Product) -> Term:
    scalars, word = _parts(factors)
    return joined("*", [*scalars, joined("*", word)] if word else scalars or [ONE])


def constant(term: Term) -> Fraction | None:
    """Return the value of a term that multiplies out to a number."""
    terms = expanded(term)
    return None if any(terms) or term.sort.shape != SCALAR else terms.get((), Fraction(0))


def is_known(term: Term, conditions: Sequence[Term]) -> bool:
    """Return True only if the conditions determine the term."""
    if not term.random or term in conditions:
        return True
    if term.op == PAST:
        times = (constant(minus(known.args[0], term.args[0])) for known in conditions if known.op == PAST)
        return any(time is not None and time >= 0 for time in times)
    if term.name and (kind := sorts.declared(term.kind))[0].random:
        time = build("+", term.args[kind[1].slot], number(kind[1].lag)) if kind[1] else None
        times = (constant(minus(known.args[0], time)) for known in conditions if time and known.op == PAST)
        if not any(each is not None and each >= 0 for each in times):
            return False
    if term.op in sorts.BINDERS and any(term.args[0].name in known.symbols for known in conditions):
        return False
    return all(is_known(part, conditions) for part in (term.args[1:] if term.op in MEANS else term.args))


def _pulled(factors: Product, varies: Callable[[Term], bool], operator: Callable[[Product], Expanded]) -> Expanded:
    """Apply a linear operator. What does not vary moves out of it, from within an inner product too."""
    scalars, word = _parts(factors)
    first = next((place for place, factor in enumerate(word) if varies(factor)), len(word))
    outside, inside = _one(*(f for f in scalars if not varies(f)), *word[:first]), [*filter(varies, scalars)]
    halves = [f for f in inside if f.op == "dot" and not all(map(varies, f.args))]
    if len(halves) != 1 or word[first:]:
        return _times(outside, operator((*inside, *word[first:])))
    inside.remove(halves[0])
    fixed, moving = sorted(halves[0].args, key=varies)
    vector = _pulled((*inside, *(moving.args if moving.op == "*" else [moving])), varies, operator)
    return _times(outside, _times(expanded(fixed), vector, _dot))


def _mean(term: Term) -> Expanded:
    conditions = [canonical(condition) for condition in term.args[1:]]

    def mean(factors: Product) -> Expanded:
        if [f.op for f in factors] == [SUM] and all(factors[0].args[0].name not in c.symbols for c in conditions):
            *limits, body = factors[0].args
            return expanded(build(SUM, *limits, build(term.op, body, *conditions)))
        return _one(build(term.op, product_of(factors), *conditions)) if factors else _one()

    return _mapped(expanded(term.args[0]), lambda m: _pulled(m, lambda f: not is_known(f, conditions), mean))


def body_at(term: Term, value: Term) -> Term:
    return term.args[-1].replaced({term.args[0].name: value})


def _over_a_range(term: Term) -> Expanded:
    low, high = map(canonical, term.args[1:3])
    span, nested = constant(minus(high, low)), any(part.op in sorts.BINDERS for part in term.args[3].walk())
    if span is not None and span < (1 if nested else MAX_WRITTEN) and (term.op == SUM or span >= 0):
        terms = [body_at(term, build("+", low, number(step))) for step in range(int(span) + 1)]
        return expanded(joined({SUM: "+", sorts.LEAST: "min"}.get(term.op, "max"), terms)) if terms else {}
    index = fresh(_INDEX, term.symbols)
    if term.op != SUM:
        return _one(build(term.op, index, low, high, canonical(body_at(term, index))))

    def summed(factors: Product) -> Expanded:
        total = build(SUM, index, low, high, product_of(factors))
        return _one(total) if fresh(_INDEX, total.symbols) == index else expanded(total)

    return _mapped(expanded(body_at(term, index)), lambda m: _pulled(m, lambda f: index.name in f.symbols, summed))


def _transposed(factor: Term) -> Term:
    if factor.op == INVERSE:
        return build(INVERSE, canonical(build(TRANSPOSE, factor.args[0])))
    return factor.args[0] if factor.op == TRANSPOSE else factor if factor == UNIT else build(TRANSPOSE, factor)


def _power(base: Term, exponent: int) -> Expanded:
    if base.op == "norm" and base.args[0].vector and exponent > 1:
        square = _power(build("dot", *base.args, *base.args), exponent // 2)
        return _times(square, expanded(base)) if exponent % 2 else square
    factor = expanded(build("/", base) if exponent < 0 else base)
    return reduce(_times, [factor] * abs(exponent), _one(UNIT) if base.matrix else _one())


@lru_cache(maxsize=100_000)
def expanded(term: Term) -> Expanded:
    op, args = term.op, term.args
    if op == "number":
        return _collected([((), term.value)])
    if op in ("+", "-"):
        return _collected((m, -c if op == "-" else c) for arg in args for m, c in expanded(arg).items())
    if op in ("*", "dot"):
        return reduce(_times, map(expanded, args)) if op == "*" else _times(expanded(args[0]), expanded(args[1]), _dot)
    if op in ("^", sorts.POW) and (exponent := canonical(args[1])).op == "number" and exponent.sort.whole:
        return _power(build("^", args[0], exponent).args[0], int(exponent.value))
    if op == "/" and len(expanded(args[0])) == 1:
        return _collected((tuple(build("/", f) for f in m), 1 / c) for m, c in expanded(args[0]).items())
    if op == TRANSPOSE:
        return _mapped(expanded(args[0]), lambda m: _one(*(_transposed(f) if f.matrix else f for f in reversed(m))))
    if op in (*MEANS, *sorts.BINDERS):
        return _mean(term) if op in MEANS else _over_a_range(term)
    return _one(term.rebuilt(map(canonical, args)) if args else term)


@lru_cache(maxsize=100_000)
def canonical(term: Term) -> Term:
    """Return the one spelling that all terms have which multiply out as this one does."""
    products = sorted(expanded(term).items(), key=lambda pair: (not pair[0], [f.spelling for f in pair[0]]))
    terms = [product_of(m) if c == 1 else build("*", number(c), product_of(m)) if m else number(c) for m, c in products]
    return joined("+", terms) if terms else _ZEROS.get(term.sort.shape, ZERO)
