"""Takes steps with the very function that was traced for the proof."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import Any

from ratecert.certificates.methods.base import Method
from ratecert.certificates.oracles import Answer, oracles
from ratecert.certificates.recurrence import Recurrence
from ratecert.certificates.settings import Setting
from ratecert.certificates.tracing import as_state
from ratecert.solvers.backends import Array
from ratecert.solvers.batches import Batch, as_plain

EPSILON = 2.0**-52
# Roundings allowed in a step and in measuring it, for each unit of 8 + sqrt(dimension).
ROUNDINGS = 8
Step = Callable[[int, Mapping[str, Batch]], dict[str, Batch]]


def relative_error(dimension: int) -> float:
    return float(EPSILON * ROUNDINGS * (8 + dimension**0.5))


def amplification(step: Recurrence, curvatures: Mapping[str, float]) -> float:
    """How large the terms are that a step adds up, for a state of size 1."""
    gradients = {call.result for call in step.calls if call.step is None}
    vectors = [*(call.points[0] for call in step.calls if call.step), *step.successor.values()]
    sizes = (
        abs(float(weight)) * (curvatures[vector.space] if name in gradients else 1)
        for vector in vectors
        for name, weight in vector.coefficients.items()
    )
    return 1 + sum(sizes)


def on_batches(answer: Callable[[str, int, Sequence[Array], float | None], Array]) -> Answer:
    def wrapped(oracle: str, term: int, points: tuple[Batch, ...], step: Fraction | float | None) -> Batch:
        return Batch(answer(oracle, term, [point.array for point in points], None if step is None else float(step)))

    return wrapped


def stepper(method: Method, setting: Setting, horizon: int | None, answer: Answer) -> Step:
    terms, spaces = oracles(setting.function_class, len(method.terms), answer), setting.recurrence.spaces
    numbers: dict[str, Any] = {name: as_plain(value) for name, value in setting.parameters.items()}

    def step(k: int, state: Mapping[str, Batch]) -> dict[str, Batch]:
        new = as_state(
            method.step(*terms, *(Batch(v.array) for v in state.values()), **method.arguments(numbers, k, horizon))
        )
        return {name: Batch(vector.array, space) for (name, space), vector in zip(spaces.items(), new, strict=True)}

    return step
