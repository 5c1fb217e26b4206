"""Defines a question about a rate or a finite horizon, as the searches take it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction

from ratecert.certificates.axioms.quantities import SIZES, Measure
from ratecert.certificates.core.errors import InputError
from ratecert.certificates.format.rationals import Weights, exact_text
from ratecert.certificates.methods.base import Method
from ratecert.certificates.settings.setting import Setting, require_given, step_names
from ratecert.certificates.settings.unroll import require_measure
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
    measure: Measure | None = None
    target: Target | None = None
    trial: Setting = field(init=False)

    def __post_init__(self) -> None:
        members = require_given(self.method, self.class_name, self.given)
        for initial, size in SIZES.items():
            used = self.measure.initial if self.measure else members.metric_name if self.target else None
            if size in self.given and used != initial and size not in self.method.numbers:
                advice = (
                    f"here the size of the start is {SIZES[used]}"
                    if used in SIZES
                    else "it is the size of the start, for --iterations, --accuracy or --horizon"
                )
                raise InputError(f"{size} has no effect: {advice}")
        object.__setattr__(self, "trial", self.setting(dict.fromkeys(self.left_out, TRIAL_STEP)))
        if self.measure:
            require_measure(self.trial.function_class, self.measure)

    @property
    def horizon(self) -> int | None:
        return self.measure.horizon if self.measure else None

    def setting(self, steps: Weights) -> Setting:
        return Setting.traced(self.method, self.class_name, {**self.given, **steps}, self.horizon)

    @property
    def left_out(self) -> list[str]:
        return [name for name in step_names(self.method, self.class_name) if name not in self.given]
