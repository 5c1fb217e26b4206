"""States what it means to be a subgradient, a prox, a projection or a minimiser. An audit lists each as assumed."""

from collections.abc import Callable, Collection, Mapping

from ratecert.certificates.core.canonical import ZERO, canonical, expanded, is_known, product_of
from ratecert.certificates.core.errors import InputError
from ratecert.certificates.core.sorts import ALL, MEANS, SCALAR, VECTOR
from ratecert.certificates.core.terms import Term, build, fresh, implication, joined, minus, named, number

Function = Callable[[Term], Term]
_T, _V, _Z = named("t", SCALAR), named("v", VECTOR), named("z", VECTOR)


def for_all(variables: Collection[Term], formula: Term) -> Term:
    for variable in reversed(list(variables)):
        formula = build(ALL, variable, formula)
    return formula


def evaluated(term: Term, values: Mapping[str, Term]) -> Term:
    """Put values for a function's variables, unless a mean in its definition would average them too."""
    for mean in (part for part in term.walk() if part.op in MEANS):
        given = [*map(canonical, mean.args[1:])]
        if not all(is_known(canonical(values[name]), given) for name in mean.symbols & values.keys()):
            raise InputError("a function that takes an expectation is applied to a random point")
    return term.replaced(values)


def _squared(vector: Term) -> Term:
    return build("^", build("norm", vector), number(2))


def subgradient(f: Function, x: Term, g: Term, mu: Term | None = None) -> Term:
    """State f(z) >= f(x) + <g, z - x> + (mu/2)|z - x|^2 for all z, where f is mu-strongly convex."""
    z = fresh(_Z, f(x).symbols | g.symbols | (mu or ZERO).symbols)
    curved = [build("*", mu, build("/", number(2)), _squared(minus(z, x)))] if mu else []
    return for_all([z], build(">=", f(z), build("+", f(x), build("dot", g, minus(z, x)), *curved)))


def prox(h: Function, of: Callable[[Term, Term], Term], *, is_convex: bool) -> Term:
    """State that p = of(t, v) minimises t h(z) + |z - v|^2/2. For a convex h, t h(z) >= t h(p) + <v - p, z - p>."""
    t, v, z = (fresh(name, h(named("~", VECTOR)).symbols) for name in (_T, _V, _Z))
    p = of(t, v)
    nearer = build("*", minus(_squared(minus(p, v)), _squared(minus(z, v))), build("/", number(2)))
    gain = build("dot", minus(v, p), minus(z, p)) if is_convex else nearer
    rises = build(">=", build("*", t, h(z)), build("+", build("*", t, h(p)), gain))
    return for_all([t, v, z], implication(build(">", t, ZERO), rises))


def projection(holds: Function, of: Function, *, is_convex: bool) -> list[Term]:
    """State that p = of(v) lies in the set and is nearest to v. In a convex set, <v - p, z - p> <= 0 for all its z."""
    p = of(_V)
    obtuse = build("<=", build("dot", minus(_V, p), minus(_Z, p)), ZERO)
    nearest = obtuse if is_convex else build("<=", _squared(minus(p, _V)), _squared(minus(_Z, _V)))
    return [for_all([_V], holds(p)), for_all([_V, _Z], implication(holds(_Z), nearest))]


def _degree(factor: Term, x: Term) -> int:
    """Return the degree of a factor in x, or 3 if it is no polynomial."""
    if x.name not in factor.symbols or factor == x:
        return int(factor == x)
    return sum(_degree(arg, x) for arg in factor.args) if factor.op in ("dot", "*") else 3


def minimiser(objective: Term, x: Term, y: Term, convex: Mapping[str, Term] | None) -> tuple[list[Term], Term]:
    """Return conditions, and what they give at any feasible x if y minimises the objective over a set.

    Let the set be convex, and the objective a quadratic with the leading part q plus nonnegative multiples of `convex`
    functions of x, whose constants of strong convexity go into q. Then objective(x) >= objective(y) + q(x - y), by
    letting a point move from x towards y. Otherwise, or if `convex` is None because the set may not be, the same holds
    without q.
    """
    least, conditions, leading = (
        evaluated(canonical(objective) if y.random else objective, {x.name: y}),
        list[Term](),
        list[Term](),
    )
    for factors, coefficient in expanded(objective).items():
        moving = [factor for factor in factors if x.name in factor.symbols]
        degree = sum(_degree(factor, x) for factor in moving)
        weight = build("*", number(coefficient), product_of(tuple(f for f in factors if f not in moving)))
        if convex is not None and degree <= 2:
            leading += [build("*", weight, *moving)] if degree == 2 else []
        elif convex and len(moving) == 1 and moving[0].name in convex and moving[0].args == (x,):
            conditions.append(build(">=", weight, ZERO))
            mu = convex[moving[0].name]
            leading += [build("*", weight, mu, build("/", number(2)), _squared(x))] if mu != ZERO else []
        else:
            return [], build(">=", objective, least)
    return conditions, build(
        ">=", objective, joined("+", [least, *(q.replaced({x.name: minus(x, y)}) for q in leading)])
    )
