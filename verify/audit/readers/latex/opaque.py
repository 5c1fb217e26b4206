"""Makes opaque terms of sums, symbolic powers, exp and log, and gives the standard inequalities of each."""

from collections.abc import Callable, Iterable, Iterator
from itertools import combinations_with_replacement, permutations

from ratecert.certificates.core.terms import RANDOM, SCALAR, VECTOR, Term, build, joined, named, number
from ratecert.verify.audit.readers.latex.printing import OUTCOME
from ratecert.verify.audit.readers.latex.symbols import Linear

# Every sum has this index while its terms are told apart.
DUMMY = "index"
MAX_WRITTEN, MAX_PAIRED = 12, 3
ZERO, ONE, CHANCE = number(0), number(1), named(OUTCOME, RANDOM)
# A law is its conditions, with what then holds.
Law = tuple[tuple[Term, ...], Term]


def minus(left: Term, right: Term) -> Term:
    return build("+", left, build("-", right))


def node_of(index: Linear) -> Term:
    terms = [named(n, SCALAR) if x == 1 else build("*", number(x), named(n, SCALAR)) for n, x in index.letters]
    constant = build("-", number(-index.constant)) if index.constant < 0 else number(index.constant)
    return joined("+", [*terms, constant] if index.constant or not terms else terms)


def linear_of(node: Term) -> Linear | None:
    if node.op == "number":
        return Linear((), int(node.value)) if node.value.denominator == 1 else None
    if node.op == "name":
        return Linear.of(node.name)
    parts = [part for arg in node.args if (part := linear_of(arg))]
    if len(parts) < len(node.args) or not (node.op in ("+", "-") or (node.op == "*" and len(parts) == 2)):
        return None
    if node.op == "*" and parts[0].letters:
        return None
    times = {"+": 1, "-": -1}.get(node.op) or parts.pop(0).constant
    letters = tuple((letter, times * count) for part in parts for letter, count in part.letters)
    return Linear(letters, times * sum(part.constant for part in parts)).at({})


def varies(node: Term) -> bool:
    return any(DUMMY in name for name in node.symbols)


def power(base: Term, exponent: Linear) -> Term:
    """Return base^exponent, with the constant part of the exponent taken out."""
    whole = [build("^", base, number(exponent.constant))] if exponent.constant else []
    opaque = [named("pow", SCALAR, base, node_of(Linear(exponent.letters)))] if exponent.letters else []
    return joined("*", [*whole, *opaque] or [ONE])


def _terms(node: Term) -> Iterator[tuple[list[Term], Term | None, bool]]:
    """Yield for each term its factors without the index, the rest of it, and whether that is under an expectation."""
    varying = [arg for arg in node.args if varies(arg)]
    if not varies(node):
        yield [node], None, False
    elif node.op == "+":
        yield from (term for arg in node.args for term in _terms(arg))
    elif node.op == "E" and not any(f.random for fixed, _, _ in _terms(node.args[0]) for f in fixed):
        yield from ((fixed, core, True) for fixed, core, _ in _terms(node.args[0]))
    elif node.op in ("-", "*") and len(varying) == 1:
        others = [number(-1)] if node.op == "-" else [arg for arg in node.args if arg is not varying[0]]
        yield from (([*others, *fixed], core, mean) for fixed, core, mean in _terms(varying[0]))
    else:
        fixed = [arg for arg in node.args if arg not in varying] if node.op == "*" else []
        yield fixed, joined("*", sorted(varying, key=lambda arg: arg.spelling)) if node.op == "*" else node, False


def _is_square(node: Term) -> bool:
    return node.op in ("norm", "abs") or (node.op == "^" and (node.args[1].value % 2 == 0 or _is_square(node.args[0])))


class Opaque:
    """Sums and optima are opaque terms with numbered names, and `meanings` says what each of them stands for."""

    def __init__(self) -> None:
        self._names: dict[tuple[str, Term], str] = {}
        self.meanings: dict[str, tuple[str, Term]] = {}
        self._nonnegative = set[str]()

    def term(self, word: str, range_: str, core: Term, *limits: Term) -> Term:
        name = self._names.setdefault((word + range_, core), f"{word}{len(self._names) + 1}")
        self.meanings[name] = range_, core
        self._nonnegative |= {name} if _is_square(core) else set()
        # A sum must see that a minimum in it depends on its index.
        arguments = limits or [named(DUMMY, SCALAR) if word != "sum" and varies(core) else ZERO]
        return named(name, VECTOR if core.vector else SCALAR, *arguments, *([CHANCE] if core.random else []))

    def series(self, term: Callable[[Linear], Term], limits: tuple[Linear, Linear] | str) -> Term:
        """Return the sum of the term, with constant factors taken out. Limits that are not linear are only a label."""
        label, ends = (limits, []) if isinstance(limits, str) else ("", list(map(node_of, limits)))
        if not isinstance(limits, str) and limits[0].letters == limits[1].letters:
            low, count = limits[0], limits[1].constant + 1 - limits[0].constant
            if count <= MAX_WRITTEN:
                empty = [build("*", ZERO, term(low))] if term(Linear.of(DUMMY)).vector else [ZERO]
                return joined("+", [term(low.plus(step)) for step in range(count)] or empty)
        parts = []
        for fixed, core, mean in _terms(term(Linear.of(DUMMY))):
            counted = core is None and ends
            whole = build("+", minus(ends[1], ends[0]), ONE) if counted else self.term("sum", label, core or ONE, *ends)
            parts.append(joined("*", [*fixed, build("E", whole) if mean else whole]))
        return joined("+", parts)

    def laws(self, relations: Iterable[Term]) -> Iterator[Law]:
        calls = list(dict.fromkeys(node for relation in relations for node in relation.walk() if node.op == "call"))
        powers, exps, logs = ([call for call in calls if call.name == name] for name in ("pow", "exp", "log"))
        yield from (((), build(">=", call, ZERO)) for call in calls if call.name in self._nonnegative)
        for call in powers:
            base, exponent = call.args
            signs = build(">=", base, ZERO), build(">=", exponent, ZERO)
            yield (build(">", base, ZERO),), build(">", call, ZERO)
            yield signs, build(">=", call, ZERO)
            yield (*signs, build("<=", base, ONE)), build("<=", call, ONE)
            yield (signs[1], build(">=", base, ONE)), build(">=", call, ONE)
            for other in exps[:MAX_PAIRED]:
                yield (
                    (*signs, build("<=", build("*", exponent, minus(base, ONE)), other.args[0])),
                    build("<=", call, other),
                )
        for one, other in permutations(powers[:MAX_PAIRED], 2):
            if one.args[1] == other.args[1]:
                order = build("<=", ZERO, one.args[0]), build("<=", one.args[0], other.args[0])
                yield (*order, build(">=", one.args[1], ZERO)), build("<=", one, other)
        for call in exps:
            yield from (((), build(">", call, ZERO)), ((), build(">=", call, build("+", ONE, call.args[0]))))
            yield (), build("<=", build("*", call, minus(ONE, call.args[0])), ONE)
        for call in logs:
            yield (positive := build(">", call.args[0], ZERO),), build("<=", call, minus(call.args[0], ONE))
            yield (positive,), build(">=", build("*", call.args[0], call), minus(call.args[0], ONE))
        yield from _between(exps[:MAX_PAIRED], logs[:MAX_PAIRED])


def _between(exps: list[Term], logs: list[Term]) -> Iterator[Law]:
    for group in exps, logs:
        signs = tuple(build(">", call.args[0], ZERO) for call in group if group is logs)
        for one, other in permutations(group, 2):
            yield (*signs, build("<=", one.args[0], other.args[0])), build("<=", one, other)
        inner, outer = ("+", "*") if group is exps else ("*", "+")
        for one, other in combinations_with_replacement(group, 2) if len(group) > 1 else ():
            results = [(third.args[0], third) for third in group if third not in (one, other)]
            for argument, value in [*results, (ZERO, ONE) if group is exps else (ONE, ZERO)]:
                equal = build("=", build(inner, one.args[0], other.args[0]), argument)
                yield (*signs, equal), build("=", build(outer, one, other), value)
    for exp, log in ((exp, log) for exp in exps for log in logs):
        positive = build(">", log.args[0], ZERO)
        yield (positive, build("<=", exp.args[0], log)), build("<=", exp, log.args[0])
        yield (positive, build("<=", exp.args[0], build("-", log))), build("<=", build("*", exp, log.args[0]), ONE)
