"""Defines steps that fall as 1/T, where T = k + gamma."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

from ratecert.certificates.axioms.classes.blocks import Blocks
from ratecert.certificates.core.errors import InputError
from ratecert.certificates.format.rationals import Weights, require_modest
from ratecert.certificates.methods.recurrence import Recurrence
from ratecert.certificates.settings.setting import Setting, built_in, step_names

# Each method has one class, and these parameters in its schedule.
SCHEDULES = {
    "gd": ("pl", ("beta", "gamma")),
    "sgd": ("pl", ("beta", "gamma")),
    "agda": ("two-sided-pl", ("beta", "gamma", "C")),
}


@dataclass(frozen=True)
class Schedule:
    """A schedule sets tau = beta/T or, for agda, tau1 = 2 beta/T and tau2 = C (L/mu)^2 tau1."""

    method: str
    class_name: str
    parameters: Weights

    @property
    def gamma(self) -> Fraction:
        return self.parameters["gamma"]

    @cached_property
    def steps_times_T(self) -> Weights:
        beta = self.parameters["beta"]
        if self.method != "agda":
            return {"tau": beta}
        blocks = Blocks.read(self.parameters)
        return {"tau1": 2 * beta, "tau2": 2 * beta * self.parameters["C"] * (blocks.L / blocks.mu) ** 2}

    def at(self, T: Fraction) -> Setting:
        class_name, names = SCHEDULES.get(self.method, ("", ()))
        method = built_in(self.method)
        if self.class_name != class_name or not self.parameters.keys().isdisjoint(step_names(method, class_name)):
            raise InputError("decaying steps are for sgd on pl and agda on two-sided-pl, and replace the usual steps")
        constants = {name: value for name, value in self.parameters.items() if name not in names}
        return Setting.traced(method, class_name, constants | {name: x / T for name, x in self.steps_times_T.items()})

    @cached_property
    def first(self) -> Setting:
        for name in SCHEDULES.get(self.method, ("", ("gamma",)))[1]:
            if self.parameters.get(name, 0) <= 0:
                raise InputError(f"decaying steps need a positive {name}")
            require_modest(name, self.parameters[name])
        return self.at(self.gamma)

    def recurrence_at(self, k: int) -> Recurrence:
        return self.at(k + self.gamma).recurrence

    @cached_property
    def _in_doubles(self) -> tuple[float, dict[str, float]]:
        return float(self.gamma), {name: float(x) for name, x in self.steps_times_T.items()}

    def changing_steps(self, k: Any) -> dict[str, Any]:
        gamma, steps = self._in_doubles
        return {name: x / (k + gamma) for name, x in steps.items()}
