"""Finds points: first simple ones at which the hypotheses hold, then ones that aim at breaking a claim."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import cycle, islice, product

from ratecert.certificates.checker import verify
from ratecert.certificates.claims.formula_counterexample import Refutation
from ratecert.certificates.core.errors import InputError, Rejected
from ratecert.certificates.core.polynomials import Polynomial
from ratecert.certificates.core.statements import ZERO, Condition, whole
from ratecert.certificates.core.terms import Term, WrittenStatement
from ratecert.certificates.witnesses.points import Evaluation, Point
from ratecert.certificates.witnesses.surds import Real, Undefined, as_node
from ratecert.verify.formulas.concrete import Completed, Shape, System, shape
from ratecert.verify.formulas.sampling import Sampler, negated

# This many points of each shape are kept for a set of hypotheses.
POOL = {shape(1, 1, 1): 20, shape(2, 1, 1): 8, shape(3, 1, 1, 2): 2}
# Where the hypotheses allow no noise, chance seldom makes two outcomes agree.
NOISELESS = {shape(1, 1): 20, shape(2, 1): 8}
SHAPES = (shape(1, 1, 1), shape(2, 1, 1), shape(1, 1, 9), shape(3, 1, 1, 1, 1), shape(4, 1, 1))
AIMED_DRAWS, ENOUGH, DESCENTS = 60, 15, 4
MAX_CORNER_VARIABLES, CORNER_DIGITS = 5, 20


def truth(at: Evaluation, relations: Iterable[Term]) -> bool | None:
    """Return whether all the relations hold at the point, or None where something is undefined."""
    try:
        return not any(at.failing_outcomes(relation) for relation in relations)
    except (Undefined, InputError):
        return None


def _systems(hypotheses: Sequence[Term], claims: Sequence[Term]) -> Iterator[System]:
    """Yield the relations as a system in each shape that makes a difference to them."""
    nodes = [node for relation in (*hypotheses, *claims) for node in relation.walk()]
    vectors, random = any(node.vector for node in nodes), any(node.random for node in nodes)
    for each in dict.fromkeys(Shape(d if vectors else 1, odds if random else shape(1, 1)[1]) for d, odds in SHAPES):
        with suppress(InputError):  # Written out in coordinates, it may be past a limit.
            yield System(hypotheses, claims, each)


def points_of(hypotheses: Sequence[Term]) -> Iterator[Evaluation]:
    """Yield points at which the hypotheses hold. Each can give a value to any other name too."""
    count = 0
    for each, size in (*POOL.items(), *NOISELESS.items()):
        if count >= ENOUGH and each in NOISELESS:
            return
        with suppress(InputError):
            system = System(hypotheses, (), each)
            draws = Sampler(system.theory, system.hypotheses).draws(4 * size, 160 if size > 2 else 40)
            for values, seed in islice(draws, size):
                count += 1
                yield system.point(values, seed)


def padded(point: Point) -> Evaluation:
    """Return the point with 0 for each value that it lacks."""
    at = Completed(
        Shape(point.dimension, point.probabilities), lambda node, _: (Fraction(0),) * point.dimension**node.vector
    )
    at.point.entries = {name: list(entries) for name, entries in point.entries.items()}
    return at


def restricted(statement: WrittenStatement, at: Evaluation) -> Refutation | None:
    """Return the part of the point that the statement uses, if it replays as a counterexample."""
    random = any(node.random for relation in statement.relations for node in relation.walk())
    own = Completed(Shape(at.point.dimension, at.point.probabilities if random else shape(1, 1)[1]), at.value)
    try:
        for relation in statement.relations:
            own.failing_outcomes(relation)
        refutation = Refutation(statement, own.point)
        verify(refutation)
        length(refutation)
    except (Rejected, Undefined, InputError):
        return None
    return refutation


def bulk(value: Real) -> int:
    """Measure how hard a number is to read: 0 is the easiest, then 1, then -1, 2 and 1/2."""
    if not isinstance(value, Fraction):
        return 4 * len(as_node(value).spelling)
    return 2 * (abs(value.numerator) * value.denominator).bit_length() + (value < 0)


def length(refutation: Refutation) -> int:
    return sum(bulk(real) for entries in refutation.point.entries.values() for entry in entries for real in entry.value)


def simplest_among(statement: WrittenStatement, points: Iterable[Evaluation]) -> Refutation | None:
    failing = (restricted(statement, at) for at in points if truth(at, statement.claims) is False)
    return min(islice(filter(None, failing), 2), key=length, default=None)


def by_aiming(statement: WrittenStatement, shapes: int = 2) -> Refutation | None:
    """Look for a counterexample by drawing points with the claim's negation as one more bound."""
    for system in islice(_systems(statement.hypotheses, statement.claims), shapes):
        for claim in system.claims[:4]:
            draws = Sampler(system.theory, [*system.hypotheses, negated(claim)]).draws(AIMED_DRAWS, 120)
            if found := simplest_among(statement, (system.point(*draw) for draw in draws)):
                return found
    return None


def at_corners(statement: WrittenStatement) -> Refutation | None:
    """Search the region's corners and far out, often the only places where a constant just past the sharp one fails."""
    for system in islice(_systems(statement.hypotheses, statement.claims), 1):
        sampler = Sampler(system.theory, system.hypotheses)

        def failing(sides: Sequence[int], digits: int, s: Sampler = sampler, of: System = system) -> Evaluation | None:
            at = None if (values := s.corner(sides, digits)) is None else of.point(values, 0)
            return at if at and truth(at, statement.claims) is False else None

        corners = product(range(3), repeat=sampler.freedom) if sampler.freedom <= MAX_CORNER_VARIABLES else ()
        for sides in sorted(corners, key=sum):
            if failing(sides, CORNER_DIGITS):
                points = filter(None, (failing(sides, digits) for digits in range(1, CORNER_DIGITS + 1)))
                return restricted(statement, next(points))
    return None


def _descents(system: System) -> Iterator[dict[str, Real]]:
    from ratecert.verify.formulas.descent import Descent

    theory = system.theory
    sampler, conditions = Sampler(theory, system.hypotheses), [*system.hypotheses, *theory.hypotheses.values()]
    inputs = {label for label, atom in theory.atoms.items() if atom.kind == "name"}
    for (start, _), claim in zip(islice(sampler.draws(40, 20), DESCENTS), cycle(system.claims)):
        with suppress(OverflowError):
            floats = dict.fromkeys(theory.atoms, 1.0) | {name: float(value) for name, value in start.items()}
            if target := Descent(conditions, claim, floats).lowest(inputs):
                yield from (
                    {name: Fraction(round(4 * x), 4) for name, x in target.items()} | v for v in sampler.near(target)
                )


def by_descent(statement: WrittenStatement) -> Refutation | None:
    points = (
        s.point(values, 0)
        for s in islice(_systems(statement.hypotheses, statement.claims), 1)
        for values in _descents(s)
    )
    return next(filter(None, (restricted(statement, at) for at in points)), None)


def _pinned(system: System, hypotheses: Sequence[Term], at: Evaluation) -> list[Condition]:
    """Pin the constants of a proof, the names in hypotheses without vectors or functions, to their values `at`."""
    plain = [h for h in hypotheses if not any(node.vector or node.op == "call" for node in h.walk())]
    names = {node for h in plain for node in h.walk() if node.op == "name"}
    return [
        Condition(whole(Polynomial.monomial(node.name) - value.value), ZERO)
        for node in sorted(names, key=lambda node: node.name)
        if (value := as_node(at.value(node)[0])).op == "number"
    ]


def by_z3(
    statement: WrittenStatement, pool: Sequence[Evaluation], seconds: float, *, polish: bool
) -> Refutation | None:
    from ratecert.verify.formulas.queries import counterexample_exists
    from ratecert.verify.formulas.smt import solve

    patience = 2
    for system in _systems(statement.hypotheses, statement.claims):
        formulas = counterexample_exists(system)
        answer = solve(formulas, seconds / 2, polish=polish)
        if answer.status == "unknown":
            pins = (_pinned(system, statement.hypotheses, at) for at in pool[:20:4])
            answers = (solve([*formulas, *pin], seconds / 10, polish=polish) for pin in pins if pin)
            answer = next((other for other in answers if other.status == "sat"), answer)
            patience -= 1
        if answer.status == "sat" and (found := restricted(statement, system.point(answer.values, 0))):
            return found
        if not patience:
            break
    return None


def point_by_z3(hypotheses: Sequence[Term], seconds: float) -> list[Evaluation]:
    from ratecert.verify.formulas.queries import hypotheses_hold
    from ratecert.verify.formulas.smt import solve

    for system in islice(_systems(hypotheses, ()), 2):
        answer = solve(hypotheses_hold(system), seconds / 2)
        if answer.status == "sat" and truth(at := system.point(answer.values, 0), hypotheses):
            return [at]
    return []
