"""What `run` was asked for, and the parts of the work that every kind of method shares."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from ratecert.api.questions import Options
from ratecert.certificates.core.errors import InputError
from ratecert.certificates.core.rationals import Value
from ratecert.certificates.settings.setting import Weights
from ratecert.inputs import constants
from ratecert.inputs.defaults import FALSE_ALARM, RANDOM_SEEDS, SEEDS
from ratecert.inputs.own_methods import MethodSpec
from ratecert.inputs.parameters import Parameters
from ratecert.inputs.problems import Poser
from ratecert.results.certification import Certification

if TYPE_CHECKING:
    from ratecert.certificates.methods.recurrence import State
    from ratecert.solvers.arrays.floats import Floats
    from ratecert.solvers.problems.nested.base import NestedProblem
    from ratecert.solvers.problems.sampling import AnyProblem

MAX_ITERATIONS = 10**12


@dataclass(frozen=True, kw_only=True)
class Job:
    """`passes` over the components set the iterations, and have the run record the mean gap against its cost."""

    spec: MethodSpec
    class_: str | None
    poser: Poser
    given: Mapping[str, Value]
    stored: Certification | None
    options: Options
    backend: str | None
    iterations: int | None
    seeds: int | None
    seed: int
    noise: Fraction | None = None
    batch: int | None = None
    false_alarm: float = FALSE_ALARM
    passes: int | None = None
    scheduler: str | None = None

    def runs(self, is_random: bool) -> int:
        return self.seeds or (RANDOM_SEEDS if is_random else SEEDS)

    def stated(self, names: Collection[str], known: Weights, defaults: Weights) -> dict[str, Fraction]:
        """The user's parameters, whose formulas may use the problem's constants."""
        usable = {**defaults, **self.poser.defaults, **constants.for_formulas(known, self.given)}
        given = Parameters(self.given, (*names, *self.poser.options), usable).values(names)
        for name, value in given.items() if self.stored else ():
            if self.stored and self.stored.parameters.get(name) != value:
                raise InputError(f"{name} differs from the certificate, which fixes the constants and the steps")
        return given

    def facts(self, problem: AnyProblem | NestedProblem, final: State) -> dict[str, Any]:
        """The fields of a `Run` that say what was run."""
        arrays = on_host(problem, final)
        return {
            "problem": self.poser.name,
            "seeds": next(iter(arrays.values())).shape[1],
            "seed": self.seed,
            "noise": self.noise,
            "batch": self.batch,
            "final": arrays,
        }


def on_host(problem: AnyProblem | NestedProblem, state: State) -> dict[str, Floats]:
    return {name: problem.backend.to_host(variable.array) for name, variable in state.items()}
