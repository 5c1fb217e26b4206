"""Defines a question about a rate or a finite horizon, as the searches take it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction

from ratecert.certificates.axioms.quantities import SIZES, Measure, size_name
from ratecert.certificates.core.errors import InputError
from ratecert.certificates.format.rationals import Weights, exact_text
from ratecert.certificates.methods.base import Method
from ratecert.certificates.settings.setting import Setting, require_given, step_names
from ratecert.verify.measures import Asked, fitted
from ratecert.verify.targets import Target

# This value stands in for each step that is left out, to see what the method calls.
TRIAL_STEP = Fraction(3, 7)


def require_rate(rate: Fraction | None) -> Fraction | None:
    if rate is not None and not 0 <= rate < 1:
        raise InputError(f"the rate must be at least 0 and below 1, not {exact_text(rate)}")
    return rate


@dataclass(frozen=True)
class Question:
    """A question asks for the best rate, unless it has a `rate` or a `measure`. `given` holds constants and steps."""

    method: Method
    class_name: str
    given: Weights
    by_sdp: bool = True
    lemmas: Sequence[str] = ()
    rate: Fraction | None = None
    solver: str = "clarabel"
    asked: Asked = Asked()  # noqa: RUF009 - it is frozen
    target: Target | None = None
    # A user's formula for V fixes it but for a factor.
    lyapunov: str | None = None
    # These steps have a value for each step of the horizon. In a free schedule, so have those that are left out.
    lists: Mapping[str, Sequence[Fraction]] = field(default_factory=dict)
    is_free: bool = False
    trial: Setting = field(init=False)
    measure: Measure | None = field(init=False)

    def __post_init__(self) -> None:
        members = require_given(self.method, self.class_name, self.given)
        object.__setattr__(self, "measure", self.asked.measure(members))
        for size in SIZES.values():
            used = self.measure.initial if self.measure else members.metric_name if self.target else None
            if size in self.given and (used is None or size_name(used) != size) and size not in self.method.numbers:
                advice = (
                    f"here the size of the start is {size_name(used)}"
                    if used
                    else "it is the size of the start, for --iterations, --accuracy or --horizon"
                )
                raise InputError(f"{size} has no effect: {advice}")
        object.__setattr__(self, "trial", self.setting(dict.fromkeys(self.left_out, TRIAL_STEP)))
        if self.measure and (usual := self.asked.measure(members, is_governed=self.trial.is_governed)):
            object.__setattr__(self, "measure", fitted(usual, self.trial))

    @property
    def horizon(self) -> int | None:
        return self.measure.horizon if self.measure else None

    def setting(self, steps: Weights, lists: Mapping[str, Sequence[Fraction]] | None = None) -> Setting:
        listed = {**self.lists, **(lists or {})}
        changes = tuple(dict(zip(listed, values, strict=True)) for values in zip(*listed.values(), strict=True))
        return Setting.traced(self.method, self.class_name, {**self.given, **steps}, self.horizon, changes)

    @property
    def left_out(self) -> list[str]:
        return [name for name in step_names(self.method, self.class_name) if name not in {*self.given, *self.lists}]
