"""Takes steps with the very function that was traced for the proof."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import Any

from ratecert.certificates.claims.decay import Schedule
from ratecert.certificates.methods.base import Method
from ratecert.certificates.methods.handles import Answer, oracles
from ratecert.certificates.methods.recurrence import Recurrence, at_rest
from ratecert.certificates.methods.tracing import as_state
from ratecert.certificates.settings.setting import Setting
from ratecert.solvers.arrays.backends import Array, Backend
from ratecert.solvers.arrays.batches import Batch, as_plain

# Roundings allowed in a step and in measuring it, for each unit of 8 + sqrt(dimension).
ROUNDINGS = 8
Step = Callable[[int, Mapping[str, Batch]], dict[str, Batch]]


def relative_error(backend: Backend, dimension: int) -> float:
    return float(backend.epsilon * ROUNDINGS * (8 + dimension**0.5))


def units(step: Recurrence, curvatures: Mapping[str, float]) -> dict[str, float]:
    """The size of each variable and result where points have size 1. A velocity has the size of what feeds it."""
    sizes = dict.fromkeys([*step.successor, *(call.result for call in step.calls)], 1.0)
    sizes |= {call.result: max(curvatures.values()) for call in step.calls if call.step is None}
    sizes |= {call.result: curvatures[call.oracle[-1]] for call in step.calls if call.oracle in ("grad_x", "grad_y")}
    for name in (name for name, share in at_rest([step]).items() if not share):
        feeds = step.successor[name].coefficients
        sizes[name] = sum(abs(float(feeds[other])) * sizes[other] for other in feeds if other != name) or 1.0
    return sizes


def amplification(step: Recurrence, curvatures: Mapping[str, float]) -> float:
    """How large the terms are that a step adds up, for a state of size 1."""
    sizes = units(step, curvatures)
    sums = [*((call.result, call.points[0]) for call in step.calls if call.step), *step.successor.items()]
    return 1 + sum(
        abs(float(weight)) * sizes[name] / sizes[target]
        for target, vector in sums
        for name, weight in vector.coefficients.items()
    )


def on_batches(answer: Callable[[str, int, Sequence[Array], float | None], Array]) -> Answer:
    def wrapped(oracle: str, term: int, points: tuple[Batch, ...], step: Fraction | float | None) -> Batch:
        return Batch(answer(oracle, term, [point.array for point in points], None if step is None else float(step)))

    return wrapped


def stepper(
    method: Method, setting: Setting, horizon: int | None, answer: Answer, schedule: Schedule | None = None
) -> Step:
    terms, spaces = oracles(setting.function_class, len(method.terms), answer), setting.recurrence.spaces
    numbers: dict[str, Any] = {name: as_plain(value) for name, value in setting.parameters.items()}
    decaying = {name: float(x) for name, x in schedule.steps_times_T.items()} if schedule else {}
    gamma = float(schedule.gamma) if schedule else 0.0

    def step(k: int, state: Mapping[str, Batch]) -> dict[str, Batch]:
        numbers.update({name: x / (k + gamma) for name, x in decaying.items()})
        vectors = (Batch(state[name].array) for name in method.state)
        returned = as_state(method.step(*terms, *vectors, **method.arguments(numbers, k, horizon)))
        new = dict(zip(method.state, returned, strict=True))
        return {name: Batch(new[name].array, space) for name, space in spaces.items()}

    return step
