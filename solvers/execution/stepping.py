"""Takes steps with the very function that was traced for the proof."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import Any

from ratecert.certificates.methods.base import Method
from ratecert.certificates.methods.handles import Answer, handles
from ratecert.certificates.methods.tracing import as_state
from ratecert.certificates.settings.setting import Stepwise
from ratecert.solvers.arrays.backends import Array
from ratecert.solvers.arrays.batches import Batch, as_plain

Step = Callable[[int, Mapping[str, Batch]], dict[str, Batch]]


def on_batches(answer: Callable[[str, int, Sequence[Array], float | None], Array]) -> Answer:
    def wrapped(oracle: str, term: int, points: tuple[Batch, ...], step: Fraction | float | None) -> Batch:
        return Batch(answer(oracle, term, [point.array for point in points], None if step is None else float(step)))

    return wrapped


def step_of(method: Method, subject: Stepwise, horizon: int | None, answer: Answer) -> Step:
    setting = subject.first
    terms, spaces = handles(setting.function_class, len(method.terms), answer), setting.recurrence.spaces
    numbers: dict[str, Any] = {name: as_plain(value) for name, value in setting.parameters.items()}

    def step(k: int, state: Mapping[str, Batch]) -> dict[str, Batch]:
        numbers.update(subject.changing_steps(k))
        vectors = (Batch(state[name].array) for name in method.state)
        returned = as_state(method.step(*terms, *vectors, **method.arguments(numbers, k, horizon)))
        new = dict(zip(method.state, returned, strict=True))
        return {name: Batch(new[name].array, space) for name, space in spaces.items()}

    return step
