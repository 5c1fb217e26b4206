"""Holds what `run` was asked for, and the parts of the work that every kind of method shares."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from ratecert.certificates.core.errors import InputError
from ratecert.certificates.format.rationals import Weights
from ratecert.inputs import constants
from ratecert.inputs.defaults import FALSE_ALARM, RANDOM_SEEDS, SEEDS
from ratecert.inputs.own_methods import MethodSpec
from ratecert.inputs.parameters import Parameters
from ratecert.inputs.problems import Poser
from ratecert.verify.engines.base import Answer
from ratecert.verify.engines.options import Options

MAX_ITERATIONS = 10**12


def require_within_limit(count: int, unit: str, subject: str = "that") -> None:
    if count > MAX_ITERATIONS:
        raise InputError(f"{subject} takes {count:.3g} {unit}, past a run's limit of {MAX_ITERATIONS:,}")


@dataclass(frozen=True, kw_only=True)
class Job:
    """A job is one request to run. Its `passes` set the iterations, and have the mean gap recorded against the cost."""

    spec: MethodSpec
    class_: str | None
    poser: Poser
    given: Mapping[str, Any]
    stored: Answer | None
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

    def usable(self, known: Weights, defaults: Weights) -> Weights:
        return {**defaults, **self.poser.defaults, **constants.for_formulas(known, self.given)}

    def stated(self, names: Collection[str], known: Weights, defaults: Weights) -> dict[str, Fraction]:
        """Evaluate the user's parameters, apart from the schedule. Their formulas may use the problem's constants."""
        single = {name: x for name, x in self.given.items() if name not in self.options.lists}
        given = Parameters(single, (*names, *self.poser.options), self.usable(known, defaults)).values(names)
        for name, value in given.items():
            if self.stored and self.stored.summary["parameters"].get(name) != value:
                raise InputError(f"{name} differs from the certificate, which fixes the constants and the steps")
        return given

    def require_stored_for(self, method: str, class_name: str | None = None) -> None:
        known = self.stored.summary if self.stored else None
        if known and (known["method"] != method or class_name not in (None, known["class_"])):
            raise InputError(f"the file is a certificate for {known['method']} on {known['class_']}")
