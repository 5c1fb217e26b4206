"""Answers a question about decaying steps: tests the schedule, chooses what is left out, and makes the certificate."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cache, partial
from math import comb

from ratecert.certificates.axioms.classes import function_class
from ratecert.certificates.axioms.classes.blocks import Blocks
from ratecert.certificates.axioms.noise import read_noise
from ratecert.certificates.claims.contraction import Contraction, requirements
from ratecert.certificates.claims.decay import MAX_DEGREE, Decay, one_step, schedule_summary
from ratecert.certificates.core.errors import InputError
from ratecert.certificates.format.rationals import UP, Weights, exact_text, rounded
from ratecert.certificates.methods.equations import solve
from ratecert.certificates.settings.decaying import SCHEDULES, Schedule
from ratecert.certificates.settings.setting import require_given, step_names
from ratecert.solvers.arrays.progress import Progress
from ratecert.verify.engines.base import Answer, Pending, objection
from ratecert.verify.engines.one_step import OneStepEngine
from ratecert.verify.library import LEMMAS
from ratecert.verify.library.applying import Applicable
from ratecert.verify.library.proposing import decrease_at, lemma_contraction, others_at
from ratecert.verify.targets import Target, best_share, logarithm

# These lemmas of each method have a schedule. The first is the default.
DECAYING = {"gd": ("gd-pl",), "sgd": ("sgd-pl",), "agda": ("agda-sharp", "agda-34")}
DEGREES = (3, 4, 8, MAX_DEGREE)


def _mu(method: str, given: Weights) -> Fraction:
    return Blocks.read(given).mu if method == "agda" else given["mu"]


def _least_gamma(method: str, given: Weights) -> tuple[Fraction, str]:
    """Return the least gamma for each unit of beta, and the formula of the least gamma."""
    if method != "agda":
        best_step = LEMMAS[DECAYING[method][0]].completed(given)["tau"]
        return 1 / best_step, "beta L (1 + sigma2_gap/(2 mu))" if given.get("sigma2_gap") else "beta L"
    blocks = Blocks.read(given)
    return 2 * given["C"] * blocks.L**3 / blocks.mu**2, "2 C beta L^3/mu^2"


def _schedule(method: str, given: Weights, beta: Fraction) -> Schedule:
    gamma = given.get("gamma", rounded(beta * _least_gamma(method, given)[0], 6, UP))
    return Schedule(method, SCHEDULES[method][0], {**given, "beta": beta, "gamma": gamma})


def _claim(schedule: Schedule, lemma: Applicable) -> Decay:
    """Return the claim without its evidence. A step's noise times T^2 is affine in 1/T, and greatest at 1/T = 0."""
    speed = schedule.parameters["beta"] * _mu(schedule.method, schedule.parameters)

    def at(T: Fraction) -> Contraction:
        steps = {name: x / T for name, x in schedule.steps_times_T.items()}
        return lemma_contraction(lemma, {**schedule.parameters, **steps})

    ends = {T: at(T) for T in (schedule.gamma, 2 * schedule.gamma)}
    near, far = (T**2 * (1 - step.rate) * step.floor for T, step in ends.items())
    return Decay(schedule, ends[schedule.gamma].lyapunov, speed, (2 * far - near) / (speed - 1), Fraction(1), (), {})


def _merit(decay: Decay, target: Target) -> float:
    if target.accuracy is None:
        return -logarithm(decay.outlook(target.iterations or 0))
    return -logarithm(max(decay.schedule.gamma * (decay.outlook(0) / target.accuracy - 1), Fraction(1)))


def _beta(method: str, given: Weights, lemma: Applicable, target: Target | None) -> Fraction:
    """Choose beta. The constant nu is least at beta = 2/mu, but a smaller beta allows a smaller gamma."""
    least = 1 / _mu(method, given)
    per_beta, formula = _least_gamma(method, given)
    most = min(2 * least, given["gamma"] / per_beta) if "gamma" in given else 2 * least
    if most <= least:
        raise InputError(
            f"the schedule needs gamma >= {formula} and beta mu > 1, so gamma > {exact_text(least * per_beta)}"
        )
    if target is None:
        return most

    def beta(share: Fraction) -> Fraction:
        return least + (most - least) * max(share, Fraction(1, 100))

    return beta(best_share(lambda share: _merit(_claim(_schedule(method, given, beta(share)), lemma), target)))


def _scheduled(method: str, given: Weights, lemma_name: str | None, target: Target | None) -> tuple[Schedule, str]:
    """Return the completed schedule and the name of its lemma. Refuse a schedule outside the lemma's conditions."""
    name, class_name = lemma_name or DECAYING[method][0], SCHEDULES[method][0]
    if name not in DECAYING[method]:
        raise InputError(f"the decaying steps of {method} rest on {' or '.join(DECAYING[method])}, not on {name}")
    noise = read_noise(function_class(class_name, given), given)
    if method == "agda":
        least = 1 / LEMMAS[name].completed(dict.fromkeys(("mu", "L", "tau2"), Fraction(1)))["tau1"]
        given = {"C": least, **given}
        if given["C"] < least:
            raise InputError(f"the schedule needs C >= {exact_text(least)}, and C is {exact_text(given['C'])}")
        if any(variance.growth for variance in noise.values()):
            raise InputError("the schedule of agda needs a bounded variance, and this one grows with the gaps")
    beta = given["beta"] if "beta" in given else _beta(method, given, LEMMAS[name], target)
    if (speed := beta * _mu(method, given)) <= 1:
        raise InputError(f"the schedule needs beta mu > 1, and beta mu is {exact_text(speed)}: raise beta")
    schedule, (per_beta, formula) = _schedule(method, given, beta), _least_gamma(method, given)
    if schedule.gamma < beta * per_beta:
        least_gamma, gamma = exact_text(beta * per_beta), exact_text(schedule.gamma)
        raise InputError(f"the schedule needs gamma >= {formula} = {least_gamma}, and gamma is {gamma}")
    return schedule, name


def _bernstein(degree: int, t: Fraction) -> list[Fraction]:
    return [comb(degree, j) * t**j * (1 - t) ** (degree - j) for j in range(degree + 1)]


def nodes(degree: int) -> list[Fraction]:
    return [Fraction(j + 1, degree + 1) for j in range(degree + 1)]


@cache
def from_values(degree: int) -> list[list[Fraction]]:
    """Return the rows that give a polynomial's Bernstein coefficients from its values at the nodes."""
    basis = list(zip(*(_bernstein(degree, t) for t in nodes(degree)), strict=True))
    rows = (solve(([*row, Fraction(i == j)] for i, row in enumerate(basis)), degree + 1) for j in range(degree + 1))
    return [row or [] for row in rows]


def _coefficients(values: Sequence[Weights]) -> list[Weights]:
    names = dict.fromkeys(name for weights in values for name in weights)
    return [
        {
            name: total
            for name in names
            if (total := sum(x * at.get(name, Fraction(0)) for x, at in zip(row, values, strict=True)))
        }
        for row in from_values(len(values) - 1)
    ]


def _answer(schedule: Schedule, lemma_name: str, target: Target | None, _: Progress) -> Answer:
    lemma = LEMMAS[lemma_name]
    decay = _claim(schedule, lemma)
    others = others_at(
        lemma, schedule.first.parameters, requirements(schedule.first, start=True), decay.contraction(schedule.gamma)
    )
    forecast = target.forecast(decay.outlook) if target else None
    reason: str | None = "the accuracy would take more than 1e100 iterations"
    for degree in () if target and not forecast else DEGREES:
        values = [
            decrease_at(lemma, schedule.at(T).parameters, one_step(schedule, T), decay.contraction(T))
            for T in (schedule.gamma / t for t in nodes(degree))
        ]
        proposed = replace(decay, decrease=_coefficients(values), multipliers=others, forecast=forecast)
        if not (reason := objection(proposed, "what the lemma proposed")):
            return Answer.of(proposed, engine="lemma", lemma=lemma_name)
    return Answer("decay", schedule, schedule_summary(schedule), "", engine="lemma", lemma=lemma_name, reason=reason)


class DecayEngine(OneStepEngine):
    def _names(self, given: Collection[str]) -> tuple[str, ...]:
        steps = step_names(self.method, self.class_name)
        if clashes := [step for step in steps if step in given]:
            raise InputError(f"decaying steps are set by beta and gamma, so leave out {' and '.join(clashes)}")
        return (*(name for name in super()._names(given) if name not in steps), *SCHEDULES[self.method.name][1])

    def pose(self, given: Weights, rate: Fraction | None = None) -> Pending:
        method, options, (own_class, names) = self.method, self.options, SCHEDULES[self.method.name]
        options.require_no_estimator()
        options.require_plain("the bound for decaying steps is", self.class_name, own_class)
        if rate is not None:
            raise InputError("decaying steps have a bound nu/T and no linear rate: leave out --rate")
        require_given(method, own_class, {name: x for name, x in given.items() if name not in names})
        target = options.target_by_gap(given)
        schedule, lemma = _scheduled(method.name, given, options.lemma, target)
        return Pending(own_class, schedule.parameters, partial(_answer, schedule, lemma, target))
