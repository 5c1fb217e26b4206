"""A question about a rate or a finite horizon, validated before any solver is loaded."""

from dataclasses import dataclass, field
from fractions import Fraction

from ratecert.certificates.claims.rate import Measure
from ratecert.certificates.core.errors import InputError, require_known
from ratecert.certificates.core.rationals import exact_text
from ratecert.certificates.methods.base import Method
from ratecert.certificates.settings.setting import SIZES, Setting, Weights, require_given, step_names
from ratecert.certificates.settings.unroll import require_measure
from ratecert.verify.engines.lemmas.library import LEMMAS
from ratecert.verify.targets import Target

ENGINES = ("sdp", "lemma")
# Stands in for each step that is left out, to see what the method calls.
TRIAL_STEP = Fraction(3, 7)


def require_rate(rate: Fraction | None) -> Fraction | None:
    if rate is not None and not 0 <= rate < 1:
        raise InputError(f"the rate must be at least 0 and below 1, not {exact_text(rate)}")
    return rate


@dataclass(frozen=True)
class Question:
    """`given` holds the constants and any of the steps. Without a `rate` or a `measure`, the best rate is sought."""

    method: Method
    class_name: str
    given: Weights
    engine: str | None = None
    lemma: str | None = None
    rate: Fraction | None = None
    solver: str = "clarabel"
    measure: Measure | None = None
    target: Target | None = None
    trial: Setting = field(init=False)

    def __post_init__(self) -> None:
        members = require_given(self.method, self.class_name, self.given)
        if self.lemma is not None:
            require_known("lemma", self.lemma, LEMMAS)
            if self.engine == "sdp":
                raise InputError(f"the lemma {self.lemma} cannot be used with the engine sdp")
        if self.measure and (self.rate is not None or not self.by_sdp):
            raise InputError("--horizon cannot be used with --rate or a lemma, which are about linear rates")
        if self.measure and self.target:
            raise InputError("--horizon cannot be used with --iterations or --accuracy, which are about linear rates")
        if not (self.by_sdp or self.lemmas):
            lemmas = [LEMMAS[self.lemma]] if self.lemma else LEMMAS.values()
            covered = " and ".join(dict.fromkeys(f"{lemma.method} on {lemma.class_name}" for lemma in lemmas))
            subject = f"{self.lemma} is" if self.lemma else "the lemmas are"
            raise InputError(f"{subject} about {covered}, not {self.method.name} on {self.class_name}")
        require_rate(self.rate)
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
    def by_sdp(self) -> bool:
        return self.engine != "lemma" and self.lemma is None

    @property
    def lemmas(self) -> list[str]:
        subject = self.method.name, self.class_name
        allowed = [] if self.engine == "sdp" else [self.lemma] if self.lemma else LEMMAS
        return [name for name in allowed if (LEMMAS[name].method, LEMMAS[name].class_name) == subject]

    @property
    def left_out(self) -> list[str]:
        return [name for name in step_names(self.method, self.class_name) if name not in self.given]
