"""Answers a question about ALSET."""

from collections.abc import Collection
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any

from ratecert.certificates.axioms.nested.setting import ALSET, CLASSES, STEPS, WHOLE, Nesting, parameter_names
from ratecert.certificates.claims.stationarity import nesting_summary
from ratecert.certificates.core.errors import InputError
from ratecert.certificates.format.rationals import Weights, exact_text
from ratecert.certificates.text.nested import nesting_text
from ratecert.solvers.arrays.progress import Progress
from ratecert.verify.engines.base import Answer, Engine, Pending
from ratecert.verify.engines.options import Options
from ratecert.verify.engines.stationarity_search import NestedQuestion, search
from ratecert.verify.measures import Asked
from ratecert.verify.tuning.nested_limits import failures_text, limits, limits_text


def variance_names(class_name: str) -> tuple[str, str]:
    """Name the variances that `sigma2` stands for."""
    return "sigma2_f", "sigma2_m0" if class_name == "compositional" else "sigma2_g1"


def nesting_of(options: Options, class_name: str, given: Weights) -> tuple[Nesting, list[str]]:
    values, warnings = dict(given), []
    if "sigma2" in values:
        values = dict.fromkeys(variance_names(class_name), values.pop("sigma2")) | values
    if class_name == "compositional" and (mu := values.pop("mu_g", Fraction(1))) != 1:
        raise InputError(f"a composition has g = |y - m(x)|^2/2, so mu_g is 1 and not {exact_text(mu)}")
    if options.iterations and values.setdefault("K", Fraction(options.iterations)) != options.iterations:
        raise InputError("K and --iterations both count the outer steps, and they differ")
    if options.accuracy and "K" in values:
        raise InputError("give K or --accuracy, and the answer states the other")
    estimator = options.estimator or ("neumann" if class_name == "bilevel" else None)
    if "N" in values and estimator != "neumann":
        Nesting("bilevel", "neumann", {"N": values.pop("N")})
        warnings.append("N has no effect, since no Neumann series is used here")
    return Nesting(class_name, estimator, values), warnings


def unproved(p: Nesting, reason: str | None, words: str = "", **origin: Any) -> Answer:
    return Answer("stationarity", p, nesting_summary(p), words, reason=reason, **origin)


def _with_eta(p: Nesting) -> Nesting:
    return p if "eta" in p.parameters else p.with_(eta=1)


def _answer(question: NestedQuestion, warnings: list[str], progress: Progress) -> Answer:
    found = search(question, progress)
    p, claim, warnings = found.nesting, found.bound or found.divergence, [*warnings, *question.warnings]
    if claim:
        lemma = ALSET if found.engine == "lemma" else None
        answer = Answer.of(claim, engine=found.engine, lemma=lemma, warnings=warnings)
    else:
        answer = unproved(p, found.reason, nesting_text(p), engine=found.engine, warnings=warnings)
    if not (found.bound or (question.has_steps and not claim and "K" in p.parameters)):
        return answer
    limited_by = limits(_with_eta(p))
    wording = f"{answer.wording}\n{limits_text(p, limited_by)}"
    return replace(answer, limited_by=limited_by, wording=wording)


class StationarityEngine(Engine):
    def names(self, given: Collection[str]) -> tuple[str, ...]:
        """Where the class is left out, refuse the constants of another class with its name."""
        class_name = self.class_ or "bilevel"
        names = (*parameter_names(class_name), "sigma2", "mu_g")
        for other in () if self.class_ else CLASSES:
            if (extra := set(given) - set(names)) and set(given) <= {*parameter_names(other), "sigma2"}:
                raise InputError(f"the class {class_name} has no {' and '.join(sorted(extra))}: give --class {other}")
        return tuple(dict.fromkeys(names))

    def pose(self, given: Weights, rate: Fraction | None = None) -> Pending:
        class_name, options = self.class_ or "bilevel", self.options
        if rate is not None:
            raise InputError("alset has a bound on the mean squared gradient, and no linear rate: leave out --rate")
        if options.lemma not in (None, ALSET) or options.schedule == "decaying" or options.asked != Asked():
            raise InputError(
                "alset has one theorem, on the mean squared gradient over K constant steps: leave out --lemma, "
                "--schedule, and --horizon with its options"
            )
        nesting, warnings = nesting_of(options, class_name, given)
        tried, most_T = "lemma" if options.lemma else options.engine, options.most_inner_steps or WHOLE["T"]
        question = NestedQuestion(nesting, tried, options.solver, options.accuracy, most_T)
        return Pending(class_name, nesting.parameters, partial(_answer, question, warnings))

    @staticmethod
    def listing() -> dict[str, dict[str, str]]:
        line = f"Alternating steps for nested problems. Steps: {' '.join(STEPS)}. Classes: {' '.join(CLASSES)}"
        classes = {name: f"For alset. Constants: {' '.join(names)} sigma2_f" for name, names in CLASSES.items()}
        return {"methods": {ALSET: line}, "classes": classes}

    @staticmethod
    def lemmas_that_apply(answer: Answer) -> list[str]:
        return ["theorem"] if answer.limited_by and not failures_text(_with_eta(answer.subject)) else []
