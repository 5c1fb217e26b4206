"""Decaying steps: the lemmas' conditions on the schedule, the choice of what is left out, and the certificate."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from ratecert.certificates.axioms.classes import function_class
from ratecert.certificates.axioms.classes.blocks import Blocks
from ratecert.certificates.axioms.noise import read_noise
from ratecert.certificates.checker import verify_as_stored
from ratecert.certificates.claims.decay import MAX_DEGREE, SCHEDULES, Decay, Schedule, from_values, nodes, one_step
from ratecert.certificates.claims.obligations import obligations
from ratecert.certificates.core.errors import InputError, Rejected
from ratecert.certificates.core.rationals import UP, exact_text, rounded
from ratecert.certificates.settings.setting import Weights
from ratecert.verify.engines.lemmas import agda
from ratecert.verify.engines.lemmas.base import ConcreteLemma
from ratecert.verify.engines.lemmas.gd import best_step
from ratecert.verify.engines.lemmas.library import LEMMAS
from ratecert.verify.targets import Target, best_share, logarithm

# By method, the lemmas that have a schedule. The first is the default.
DECAYING = {"gd": ("gd-pl",), "sgd": ("sgd-pl",), "agda": ("agda-sharp", "agda-34")}
DEGREES = (3, 4, 8, MAX_DEGREE)


def _mu(method: str, given: Weights) -> Fraction:
    return Blocks.read(given).mu if method == "agda" else given["mu"]


def _least_gamma(method: str, given: Weights) -> tuple[Fraction, str]:
    """For each unit of beta."""
    if method != "agda":
        return 1 / best_step(given), "beta L (1 + sigma2_gap/(2 mu))" if given.get("sigma2_gap") else "beta L"
    blocks = Blocks.read(given)
    return 2 * given["C"] * blocks.L**3 / blocks.mu**2, "2 C beta L^3/mu^2"


def _schedule(method: str, given: Weights, beta: Fraction) -> Schedule:
    gamma = given.get("gamma", rounded(beta * _least_gamma(method, given)[0], 6, UP))
    return Schedule(method, SCHEDULES[method][0], {**given, "beta": beta, "gamma": gamma})


def _claim(schedule: Schedule, lemma: ConcreteLemma) -> Decay:
    """Without its evidence. The noise of a step times T^2 is affine in 1/T, and greatest where that is 0."""
    parameters, steps = schedule.parameters, schedule.steps_times_T
    speed = parameters["beta"] * _mu(schedule.method, parameters)
    near, nearer = (T**2 * lemma.noise({**parameters, **{n: x / T for n, x in steps.items()}}) for T in (1, 2))
    nu = (2 * nearer - near) / (speed - 1)
    return Decay(schedule, lemma.lyapunov(), speed, nu, Fraction(1), (), {})


def _merit(decay: Decay, target: Target) -> float:
    if target.accuracy is None:
        return -logarithm(decay.outlook(target.iterations or 0))
    return -logarithm(max(decay.schedule.gamma * (decay.outlook(0) / target.accuracy - 1), Fraction(1)))


def _beta(method: str, given: Weights, lemma: ConcreteLemma, target: Target | None) -> Fraction:
    """nu is least at 2/mu, but a smaller beta allows a smaller gamma."""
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


def scheduled(method: str, given: Weights, lemma_name: str | None, target: Target | None) -> tuple[Schedule, str]:
    """With what is left out chosen, and the name of its lemma. Refuses a schedule outside the lemma's conditions."""
    name, class_name = lemma_name or DECAYING[method][0], SCHEDULES[method][0]
    if name not in DECAYING[method]:
        raise InputError(f"the decaying steps of {method} rest on {' or '.join(DECAYING[method])}, not on {name}")
    noise = read_noise(function_class(class_name, given), given)
    if method == "agda":
        least = agda.LEMMAS[name].C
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


def answer(schedule: Schedule, lemma_name: str, target: Target | None) -> Decay | str:
    """A certificate that has passed the checker, as it will be stored; or the reason why there is none."""
    lemma = LEMMAS[lemma_name]
    decay = _claim(schedule, lemma)
    others = lemma.others(obligations(schedule.first, start=True), decay.contraction(schedule.gamma))
    forecast = target.forecast(decay.outlook) if target else None
    if target and not forecast:
        return "the accuracy would take more than 1e100 iterations"
    for degree in DEGREES:
        values = [
            lemma.decrease(one_step(schedule, T), schedule.at(T).parameters, decay.contraction(T), plain=True)
            for T in (schedule.gamma / t for t in nodes(degree))
        ]
        proposed = replace(decay, decrease=_coefficients(values), multipliers=others, forecast=forecast)
        try:
            verify_as_stored(proposed)
        except (Rejected, InputError) as error:
            reason = f"the checker turned down what the lemma proposed: {error}"
        else:
            return proposed
    return reason
