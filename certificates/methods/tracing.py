"""Obtains a method's recurrence by running its step on symbols."""

import linecache
import traceback
from collections.abc import Callable, Mapping
from fractions import Fraction
from inspect import unwrap
from pathlib import Path
from typing import Any

from ratecert.certificates.core.errors import InputError
from ratecert.certificates.core.forms import Vector, exact
from ratecert.certificates.format.rationals import exact_text
from ratecert.certificates.methods import METHODS
from ratecert.certificates.methods.base import Method
from ratecert.certificates.methods.handles import Terms
from ratecert.certificates.methods.recurrence import MAX_CALLS, TABLE, Call, Recurrence, result_name
from ratecert.certificates.methods.symbols import Symbol, number


def result_space(members: Terms, call: Call) -> str:
    """Return the space of the call's result, and refuse a call that the class cannot answer."""
    signature = members.signature(call.oracle, call.term)
    if tuple(point.space for point in call.points) != signature.arguments:
        raise InputError(f"{call.oracle} takes vectors of the spaces {', '.join(signature.arguments)}")
    if signature.recorded_as or (call.step is None) == signature.takes_step:
        raise InputError("a prox has a step, and no other call has one")
    if isinstance(call.step, Fraction) and call.step <= 0:
        raise InputError(f"the step of a prox must be positive, not {exact_text(call.step)}")
    return signature.result


class _Recorder:
    def __init__(self, members: Terms) -> None:
        self._members = members
        self.calls: list[Call] = []

    def _projection_step(self, term: int, point: Vector) -> Fraction:
        """Choose the other terms' step, which gives the normal the size of their gradients. Any step projects alike."""
        others = [call.result for call in self.calls if call.term != term and call.step is None]
        step = sum((point.coefficients.get(name, 0) for name in others), Fraction(0))
        return exact(abs(step) or 1)

    def __call__(self, oracle: str, term: int, points: tuple[Any, ...], step: Any) -> Symbol:
        signature = self._members.signature(oracle, term)
        if not points or not all(isinstance(point, Symbol) for point in points):
            raise InputError(f"{oracle} must be called at an iterate, or a combination of iterates")
        if len(self.calls) == MAX_CALLS:
            raise InputError(f"a step may make up to {MAX_CALLS} oracle calls")
        vectors = tuple(point.vector for point in points)
        if signature.recorded_as:
            oracle, step = signature.recorded_as, self._projection_step(term, vectors[0])
        name = result_name(len(self.calls) + 1, oracle)
        self.calls.append(call := Call(name, oracle, vectors, term, None if step is None else number(step)))
        return Symbol(Vector.basis(result_space(self._members, call), name))


def located(error: BaseException, file: str) -> InputError:
    """Restate the error with the last line of that file that it passed through."""
    cause = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
    cause = " ".join(cause.split())[:400]
    lines = [frame.lineno or 0 for frame in traceback.extract_tb(error.__traceback__) if frame.filename == file]
    if not lines:
        return InputError(cause)
    source = linecache.getline(file, lines[-1]).strip()[:120]
    return InputError(
        f"{Path(file).name}, line {lines[-1]}{f' ({source})' if source.isprintable() and source else ''}: {cause}"
    )


def as_state(returned: Any) -> tuple[Any, ...]:
    return tuple(returned) if isinstance(returned, tuple | list) else (returned,)


def trace(
    method: Method, members: Terms, numbers: Mapping[str, Any], step: Callable[..., Any] | None = None
) -> Recurrence:
    """Run the step once, recording each oracle call."""
    recorder, spaces = _Recorder(members), {name: members.space_of(name) for name in method.state}
    state = [Symbol(Vector.basis(space, name)) for name, space in spaces.items()]
    arguments = members.arguments(len(method.terms), state, recorder)
    try:
        successor = as_state((step or method.exact_step)(*arguments, **numbers))
    except (Exception, SystemExit) as error:
        if method.name in METHODS:
            raise
        raise located(error, unwrap(method.step).__code__.co_filename) from None
    if [new.vector.space if isinstance(new, Symbol) else None for new in successor] != list(spaces.values()):
        raise InputError(f"{method.name} must return the new {', '.join(spaces)}, in that order")
    measured_first = sorted(
        zip(spaces, successor, strict=True), key=lambda pair: not pair[0] == spaces[pair[0]] != TABLE
    )
    recurrence = Recurrence(tuple(recorder.calls), {name: new.vector for name, new in measured_first})
    recurrence.require_well_formed(lambda call: result_space(members, call))
    return recurrence
