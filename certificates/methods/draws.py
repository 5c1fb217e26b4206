"""Says how a recurrence records chance. The name of a call ends in the index or the coin that it uses.

`grad[i]` and `prox[i]` ask the component i. `row[i]`, `write[i]` and `mean` use a table. `pick_x[a]` is its first
point if the coin a falls heads, which has the probability `step`, and is otherwise its second.
All indices are uniform, and all indices and coins are independent.
"""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from itertools import product
from math import prod

from ratecert.certificates.core.errors import InputError
from ratecert.certificates.core.forms import Vector
from ratecert.certificates.format.rationals import exact_text
from ratecert.certificates.methods.handles import Signature
from ratecert.certificates.methods.recurrence import MOVES, TABLE, Call, Recurrence, resting

INDICES, COINS = ("i", "j", "l"), ("a", "b")
# An outcome says of each coin whether it fell heads.
Outcome = Mapping[str, bool]


def parted(oracle: str) -> tuple[str, str]:
    """Return the oracle's plain name, and its index or coin, which is empty if it has none."""
    name, _, draw = oracle.removesuffix("]").partition("[")
    return name, draw


def moves(spaces: str) -> dict[str, Signature]:
    """List the calls that ask no term. Only a class with one player has tables."""
    held = [*spaces, TABLE] if spaces == "x" else list(spaces)
    listed = [Signature(f"pick_{space}[{coin}]", (space, space), space, True) for space in held for coin in COINS]
    if TABLE in held:
        listed += [Signature("mean", (TABLE,)), *(Signature(f"row[{index}]", (TABLE,)) for index in INDICES)]
        listed += [Signature(f"write[{index}]", (TABLE, "x"), TABLE) for index in INDICES]
    return {signature.name: signature for signature in listed}


def is_pick(call: Call) -> bool:
    return call.oracle.startswith("pick")


def picked(call: Call, outcome: Outcome) -> int:
    """Return the place of the point that a pick takes."""
    return 0 if outcome[parted(call.oracle)[1]] else 1


def indices(step: Recurrence, *oracles: str) -> list[str]:
    """List the indices that the step uses, or that these oracles do."""
    used = {draw for name, draw in (parted(call.oracle) for call in step.calls) if name in oracles or not oracles}
    return [index for index in INDICES if index in used]


def chances(step: Recurrence) -> dict[str, Fraction]:
    """Return each coin's probability of heads."""
    found: dict[str, Fraction] = {}
    for call in filter(is_pick, step.calls):
        if call.step is None or found.setdefault(parted(call.oracle)[1], call.step) != call.step:
            raise InputError("a coin has one probability")
    return found


def outcomes(step: Recurrence) -> Iterator[tuple[Fraction, Outcome]]:
    """Yield each way in which the coins can fall, with its probability."""
    coins = chances(step)
    for sides in product((True, False), repeat=len(coins)):
        factors = (p if heads else 1 - p for p, heads in zip(coins.values(), sides, strict=True))
        if probability := prod(factors, start=Fraction(1)):
            yield probability, dict(zip(coins, sides, strict=True))


def gradient_shares(step: Recurrence) -> dict[str, Fraction]:
    """Say how much of its own component's gradient a row of each table holds at rest."""
    shares = resting([step], 0, {}, 1) or {}
    return {name: shares.get(name, Fraction(0)) for name, space in step.spaces.items() if space == TABLE}


def require_modelled(step: Recurrence) -> None:
    """Refuse a step whose expected values do not follow from those over one component."""
    for chance in chances(step).values():
        if not 0 < chance <= 1:
            shown = f", not {exact_text(chance)}" if isinstance(chance, Fraction) else ""
            raise InputError(f"the probability of a coin must be above 0 and at most 1{shown}")
    vectors = [*(point for call in step.calls for point in call.points), *step.successor.values()]
    if any(vector.space == TABLE and list(vector.coefficients.values()) != [1] for vector in vectors):
        raise InputError("a table cannot be added or scaled as a whole")
    if next(iter(step.spaces.values())) == TABLE:
        raise InputError("the iterate must come before any table")
    if len(indices(step, "write")) > 1:
        raise InputError("a step may write rows at only one index, since two indices can be equal")
    written: set[str] = set()
    for call in step.calls:
        (name, index), tables = parted(call.oracle), (point for point in call.points if point.space == TABLE)
        is_changed = any(not written.isdisjoint(table.coefficients) for table in tables)
        if name == "row" and is_changed and [index] != indices(step, "write"):
            raise InputError("once a row is written, no row can be read at another index, since the two can be equal")
        if name == "write" or (name == f"pick_{TABLE}" and is_changed):
            written.add(call.result)


def needed(step: Recurrence, outcome: Outcome) -> list[Call]:
    """List the calls on which the next state depends."""
    wanted, calls = {name for new in step.successor.values() for name in new.coefficients}, []
    for call in reversed(step.calls):
        if call.result in wanted:
            points = [call.points[picked(call, outcome)]] if is_pick(call) else call.points
            wanted.update(name for point in points for name in point.coefficients)
            calls.append(call)
    return calls


def kept(step: Recurrence, outcome: Outcome) -> set[str]:
    """Name the variables that the step leaves as they are."""

    def answer(call: Call, *points: Vector) -> Vector:
        space = TABLE if call.oracle.startswith("write") else "y" if call.oracle.startswith("grad_y") else "x"
        return points[picked(call, outcome)] if is_pick(call) else Vector.basis(space, call.result)

    state = {name: Vector.basis(space, name) for name, space in step.spaces.items()}
    return {name for name, new in step.advance(answer, state).items() if new == state[name]}


def costs(step: Recurrence, n: Fraction) -> tuple[Fraction, Fraction]:
    """Return the expected count of component gradients in a step, and the count that the first step takes besides.

    A gradient of the mean takes n, and is kept until its point moves. A component's prox counts as one, and so does
    each of its partial gradients.
    """
    each, held = Fraction(0), set()
    for probability, outcome in outcomes(step):
        calls = (call for call in needed(step, outcome) if not (call.term or call.oracle.startswith(MOVES)))
        asked, staying = {(call.oracle, call.points, call.step) for call in calls}, kept(step, outcome)
        for oracle, points, _ in asked:
            if parted(oracle)[1]:
                each += probability
            elif all(name in staying for point in points for name in point.coefficients):
                held.add((oracle, points))
            else:
                each += probability * n
    return each, n * len(held)
