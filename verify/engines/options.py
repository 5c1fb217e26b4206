"""Holds the options of a question, and refuses those that contradict one another."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import TYPE_CHECKING

from ratecert.certificates.axioms.quantities import size_of
from ratecert.certificates.core.errors import InputError, require_known
from ratecert.certificates.format.rationals import Weights
from ratecert.certificates.methods.base import Method
from ratecert.certificates.settings.decaying import SCHEDULES
from ratecert.verify.measures import Asked
from ratecert.verify.targets import Target

if TYPE_CHECKING:
    from ratecert.verify.library.applying import Applicable

SEARCHES, STEP_RULES = ("sdp", "lemma"), ("constant", "decaying", "free")


@dataclass(frozen=True)
class Options:
    """The options are all that a question holds besides the method, the class and the parameters."""

    engine: str | None
    lemma: str | None
    solver: str
    asked: Asked
    schedule: str | None = None
    iterations: int | None = None
    accuracy: Fraction | None = None
    estimator: str | None = None
    # A run must take the inner steps that are chosen for it, so it sets a limit to them.
    most_inner_steps: int | None = None
    theorem: "Applicable | None" = None
    lyapunov: str | None = None
    # These steps were given with a value for each step of the horizon.
    lists: Mapping[str, Sequence[Fraction]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for kind, name, known in ("engine", self.engine, SEARCHES), ("schedule", self.schedule, STEP_RULES):
            if name is not None:
                require_known(kind, name, known)
        if self.iterations is not None and self.accuracy is not None:
            raise InputError("give --iterations or --accuracy, and the answer states the other")

    def require_no_estimator(self) -> None:
        if self.estimator is not None:
            raise InputError("--estimator is for alset on the class bilevel")

    def target(self, initial: str, given: Weights) -> Target | None:
        if self.iterations is None and self.accuracy is None:
            return None
        return Target(self.iterations, self.accuracy, size_of(initial, given))

    def decays(self, method: Method, given: Collection[str]) -> bool:
        """Say whether decaying steps are asked for, by name or by a parameter of the schedule."""
        if self.schedule == "decaying" and method.name not in SCHEDULES:
            raise InputError("decaying steps are for sgd and agda; steps of your own that depend on k need --horizon")
        implied = self.schedule is None and not set(given).isdisjoint(SCHEDULES.get(method.name, ("", ()))[1])
        return self.schedule == "decaying" or implied

    def require_plain(self, subject: str, class_name: str, own_class: str) -> None:
        if class_name != own_class:
            raise InputError(f"{subject} about the class {own_class}, not {class_name}: leave out --class")
        if self.engine == "sdp" or self.asked != Asked():
            raise InputError(f"{subject} not found by SDP: leave out --engine sdp, and --horizon with its options")

    def target_by_gap(self, given: Weights) -> Target | None:
        target = self.target("gap", given)
        if "dist0" in given or ("gap0" in given and not target):
            raise InputError(
                "here the size of the start is gap0, and it has an effect only with --iterations or --accuracy"
            )
        return target
