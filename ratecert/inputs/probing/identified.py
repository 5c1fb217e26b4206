"""Makes a method of the recurrence that an optimiser performs, and says how the two are related."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial, update_wrapper
from typing import Any

from ratecert.certificates.core.errors import InputError
from ratecert.certificates.format.rationals import exact_text
from ratecert.certificates.methods.base import COUNTERS, Method
from ratecert.inputs.parameters import exact
from ratecert.inputs.probing.fitting import LAGS, SETTLED, Coefficients, Fitter, decay_of
from ratecert.inputs.probing.responses import PRECISIONS, Unidentified, response_of
from ratecert.solvers.execution.adapters.wrapped import Wrapped

LIBRARIES, DECAY, PRIMED = ("torch:", "optax:"), "weight_decay", "after its first step"
# A ridge adds its weight to the constants of these classes.
SHIFTABLE = (None, "strongly-convex", "convex", "smooth", "quadratic")


def _step(schedule: Sequence[Coefficients], f: Any, x: Any, *held: Any, k: int = 0, N: int = 0, **_: Any) -> Any:
    """Take a step. The variable v_i holds what the past adds to the move that comes i - 1 steps from now."""

    def at(lag: int) -> Coefficients:
        return schedule[0] if not N else schedule[k + lag] if k + lag < min(N, len(schedule)) else Coefficients()

    def entry(numbers: Sequence[Fraction], place: int) -> Fraction:
        return numbers[place] if place < len(numbers) else Fraction(0)

    gradient, held = f.grad(x), (*held, 0 * x)
    move = held[0] - gradient * entry(at(0).steps, 0)
    return x + move, *(
        held[lag] + move * entry(at(lag).momenta, lag - 1) - gradient * entry(at(lag).steps, lag)
        for lag in range(1, len(held))
    )


@dataclass(frozen=True)
class Identified:
    """The `schedule` has the coefficients of each step if it `varies`, and else those of all.

    Its gradient is that of the loss plus (decay/2)|x|^2. `notes` say what a claim about it does not cover.
    """

    name: str
    schedule: Sequence[Coefficients]
    varies: bool
    decay: Fraction
    notes: Sequence[str]

    def method(self, *, is_strong: bool) -> Method:
        order, step = max(each.order for each in self.schedule), update_wrapper(partial(_step, self.schedule), _step)
        state = ("x", *(["v"] if order == 1 else [f"v{lag}" for lag in range(1, order + 1)]))
        classes = (*(["strongly-convex"] if is_strong else []), "convex", "smooth")
        defaults = {DECAY: self.decay} if self.decay else {}
        numbers = (*(COUNTERS if self.varies else ()), *defaults)
        return Method(self.name, step, step, ("f",), state, numbers, classes, defaults)

    def reworded(self, formula: Any) -> Any:
        """Take a formula in the constants of the loss to one in those of the loss with its ridge."""
        is_formula = self.decay and isinstance(formula, str)
        return re.sub(r"\b(mu|L)\b", rf"(\1 - {self.decay})", formula) if is_formula else formula

    def shifted(self, values: Mapping[str, Any], class_: str | None, implied: Collection[str] = ()) -> dict[str, Any]:
        """Add the ridge to the constants of the loss. Those that are `implied` are 0 unless they are given."""
        if DECAY in values:
            raise InputError(f"the optimiser's own settings fix {DECAY}: leave it out")
        if self.decay and class_ not in SHIFTABLE:
            raise InputError(f"a weight decay does not keep a loss in the class {class_}: use {SHIFTABLE[1]}")
        found = {name: self.reworded(x) for name, x in values.items()}
        for name in {"mu", "L"} & {*values, *implied} if self.decay else ():
            x = found.get(name, 0)
            found[name] = f"({x}) + {self.decay}" if isinstance(x, str) else exact(name, x, Fraction) + self.decay
        return found


def _steady(fitter: Fitter) -> tuple[Coefficients | None, list[int]]:
    """Return the coefficients of an early step, and the steps that differ from it."""
    fit = fitter.fit(min(SETTLED, fitter.count - 1))
    return (fit.exact, fitter.misses(fit)) if fit else (None, [SETTLED])


def _stepwise(fitter: Fitter, horizon: int, decay: Fraction) -> list[Coefficients]:
    schedule = []
    for k in range(horizon):
        if k >= fitter.count or not (fit := fitter.fit(k)):
            others = ", or its weight decay is not in step with its gradients" if decay else ""
            raise Unidentified(
                f"is linear, but step {k + 1} is no recurrence of up to {LAGS} past moves and gradients: it remembers "
                f"more, or treats its coordinates differently{others}"
            )
        schedule.append(fit.exact)
    return schedule


def _change(fitter: Fitter, misses: list[int]) -> str:
    """Say where a schedule changes the steps, and what it ends in if it settles."""
    first, last = next(k for k in misses if k > 0), fitter.fit(fitter.count - 1)
    text = f"has no one rate, since its steps change within the first {max(first, SETTLED) + 1}"
    if last and (since := max(fitter.misses(last), default=0) + 1) < fitter.count // 2:
        tail = last.exact
        if len(tail.steps) == 1 and tail.steps[0] and len(tail.momenta) <= 1:
            beta = "".join(f" and beta = {exact_text(x)}" for x in tail.momenta)
            method = f"{'heavy-ball' if beta else 'gd'} with tau = {exact_text(tail.steps[0])}{beta}"
            text += f"; from step {since + 1} to {fitter.count:,} it is {method}"
    return f"{text}. Give certify or run a horizon"


def _identified(wrapped: Wrapped, horizon: int | None, *, is_exact: bool) -> Identified:
    response = response_of(wrapped)
    if (decay := decay_of(response)) < 0:
        raise Unidentified("pushes the parameters away from 0, as a negative weight decay does")
    fitter, labels = Fitter(response, decay), [wrapped.name]
    notes = [f"the claim is about the recurrence that probing found in {wrapped.name}, and not about its code"]
    steady, misses = _steady(fitter)
    late = [k for k in misses if k > 0]
    varies = bool(late or (misses and is_exact and fitter.fit(0)))
    if varies and horizon is None:
        # Where no recurrence fits at all, that is the better reason.
        _stepwise(fitter, min(SETTLED + 1, fitter.count), decay)
        raise Unidentified(_change(fitter, misses))
    schedule = _stepwise(fitter, horizon or 0, decay) if varies or steady is None else [steady]
    if misses and not varies:
        labels.append(PRIMED)
        notes.append("the code's first step differs, so the recurrence holds from the state after that step")
    if not varies and not is_exact:
        labels += [f"within its first {fitter.count:,} steps"] if response.is_scheduled else []
        notes.append(f"probing followed {fitter.count:,} steps, and cannot see a change that comes later")
    if decay:
        labels.append(f"on f = the loss + ({DECAY}/2)|x|^2")
        notes.append(f"f includes the weight decay, so its mu and L are {exact_text(decay)} more than the loss's")
    if response.epsilon > PRECISIONS[0]:
        notes.append("the code works partly in float32, so its coefficients are known to about five digits")
    return Identified(", ".join(labels), schedule, varies, decay, notes)


def identify(wrapped: Wrapped, horizon: int | None, otherwise: int | None = None) -> Identified:
    """Take each step of a `horizon` as it is. Without one, follow steps that change for `otherwise`."""
    try:
        return _identified(wrapped, horizon or otherwise, is_exact=horizon is not None)
    except Unidentified as reason:
        reason.name, reason.args = wrapped.name, (f"{wrapped.name} {reason}",)
        raise
