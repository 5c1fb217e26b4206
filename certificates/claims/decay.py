"""Steps that fall as 1/T, where T = k + gamma, and the bound nu/T.

One step is checked for all T >= gamma at once. The weights are polynomials in t = gamma/T, given by their Bernstein
coefficients on [0, 1]. These methods are affine in their steps, so the remainder is a polynomial of two degrees more.
Its values at enough points give its own coefficients, and each of those must be a sum of squares.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache, cached_property
from math import comb

from ratecert.certificates.axioms.classes.blocks import Blocks
from ratecert.certificates.claims.forecasts import verify_forecast
from ratecert.certificates.claims.obligations import Obligation, obligations, require_signs, require_squares
from ratecert.certificates.claims.rate import Contraction, Forecast
from ratecert.certificates.core.errors import InputError, Rejected
from ratecert.certificates.core.forms import weighted
from ratecert.certificates.core.matrices import solve
from ratecert.certificates.settings.setting import Setting, Weights, built_in, require_modest, size_of, step_names

MAX_DEGREE = 16
# By method, its class and the parameters of its schedule.
SCHEDULES = {
    "gd": ("pl", ("beta", "gamma")),
    "sgd": ("pl", ("beta", "gamma")),
    "agda": ("two-sided-pl", ("beta", "gamma", "C")),
}


@dataclass(frozen=True)
class Schedule:
    """tau = beta/T; or tau1 = 2 beta/T and tau2 = C (L/mu)^2 tau1."""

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


@dataclass(frozen=True)
class Decay:
    """E V' <= (1 - speed/T) V + (speed - 1) nu/T^2 from every state, and metric <= V. At rest, V_0 <= start x gap.

    With gamma >= speed > 1, induction gives E V_k <= max(gamma V_0, nu)/T.
    `decrease` holds the Bernstein coefficients of one step's weights, and `multipliers` those of the other obligations.
    """

    schedule: Schedule
    lyapunov: Weights
    speed: Fraction
    nu: Fraction
    start: Fraction
    decrease: Sequence[Weights]
    multipliers: Mapping[str, Weights]
    forecast: Forecast | None = None

    def contraction(self, T: Fraction) -> Contraction:
        floor = (self.speed - 1) * self.nu / (self.speed * T)
        return Contraction(self.lyapunov, 1 - self.speed / T, floor, start=self.start)

    def outlook(self, iterations: int) -> Fraction:
        gamma, size = self.schedule.gamma, size_of("gap", self.schedule.parameters)
        return max(gamma * self.start * size, self.nu) / (iterations + gamma)


def _bernstein(degree: int, t: Fraction) -> list[Fraction]:
    return [comb(degree, j) * t**j * (1 - t) ** (degree - j) for j in range(degree + 1)]


def nodes(degree: int) -> list[Fraction]:
    return [Fraction(j + 1, degree + 1) for j in range(degree + 1)]


@cache
def from_values(degree: int) -> list[list[Fraction]]:
    """Row j gives a polynomial's coefficient j as a combination of its values at the nodes."""
    basis = list(zip(*(_bernstein(degree, t) for t in nodes(degree)), strict=True))
    rows = (solve(([*row, Fraction(i == j)] for i, row in enumerate(basis)), degree + 1) for j in range(degree + 1))
    return [row or [] for row in rows]


def one_step(schedule: Schedule, T: Fraction) -> Obligation:
    """With the descent lemma too: the square that a sharper fact leaves over has coefficients of both signs."""
    owed = obligations(schedule.at(T))["decrease"]
    assert owed.member is not None
    descents = {name: form.substitute(owed.member.definitions) for name, form in owed.member.descents().items()}
    return replace(owed, facts={**owed.facts, **descents})


def verify_decay(decay: Decay) -> None:
    schedule, degree = decay.schedule, len(decay.decrease) - 1
    owed = obligations(schedule.first, start=True)
    if not (1 < decay.speed <= schedule.gamma and decay.nu >= 0 and decay.start >= 0):
        raise Rejected("the speed must be above 1 and at most gamma, and nu and start at least 0")
    if not 1 <= degree <= MAX_DEGREE or set(decay.multipliers) != {"domination", "start"}:
        raise Rejected(f"the evidence must have weights of degree 1 to {MAX_DEGREE}, a domination and a start")
    for name, multipliers in decay.multipliers.items():
        owed[name].verify(name, decay.contraction(schedule.gamma), multipliers)
    remainders = []
    for t in nodes(degree + 2):
        step, T = one_step(schedule, schedule.gamma / t), schedule.gamma / t
        parts = (step.remainder(decay.contraction(T), multipliers) for multipliers in decay.decrease)
        remainders.append(weighted(zip(_bernstein(degree, t), parts, strict=True)))
    for multipliers in decay.decrease:
        require_signs("decrease", multipliers, owed["decrease"].equalities)
    for row in from_values(degree + 2):
        require_squares("decrease", weighted(zip(row, remainders, strict=True)))
    if decay.forecast:
        verify_forecast(decay.forecast, decay.outlook)
