"""From what the user gave to a question about ALSET, and from its answer to a `Certification`."""

from collections.abc import Collection
from dataclasses import replace
from fractions import Fraction
from functools import partial

from ratecert.api.questions import Options, Pending
from ratecert.certificates.axioms.nested.setting import ALSET, CLASSES, WHOLE, Nesting, parameter_names
from ratecert.certificates.core.errors import InputError, require_known
from ratecert.certificates.core.rationals import exact_text
from ratecert.certificates.settings.setting import Weights
from ratecert.certificates.text.nested import setting_text
from ratecert.inputs.measures import Asked
from ratecert.results.certification import Certification, about_nesting, from_certificate
from ratecert.solvers.arrays.progress import Progress
from ratecert.verify.engines.stationarity import Question, answer
from ratecert.verify.tuning.nested_limits import limits, limits_text


def names_for(class_name: str, given: Collection[str] = ()) -> tuple[str, ...]:
    """Those that a user may give. Constants of another class alone are refused with its name."""
    names = (*parameter_names(class_name), "sigma2", "mu_g")
    for other in CLASSES:
        if (extra := set(given) - set(names)) and set(given) <= {*parameter_names(other), "sigma2"}:
            raise InputError(f"the class {class_name} has no {' and '.join(sorted(extra))}: give --class {other}")
    return tuple(dict.fromkeys(names))


def variance_names(class_name: str) -> tuple[str, str]:
    """Those that `sigma2` stands for."""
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


def _answered(question: Question, warnings: list[str], progress: Progress) -> Certification:
    found = answer(question, progress)
    p, warnings = found.nesting, [*warnings, *question.warnings]
    if found.stored:
        result = from_certificate(found.stored, engine=found.engine, warnings=warnings)
    else:
        unknown = {"reason": found.reason, "engine": found.engine, "warnings": warnings, "_words": setting_text(p)}
        result = about_nesting(p, verdict="unknown", **unknown)
    if result.verdict != "proved" and not (question.has_steps and result.verdict == "unknown" and "K" in p.parameters):
        return result
    limited_by = limits(p if "eta" in p.parameters else p.with_(eta=1))
    return replace(result, limited_by=limited_by, _words=f"{result._words}\n{limits_text(p, limited_by)}")


def question(options: Options, class_name: str, given: Weights, most_T: int = WHOLE["T"]) -> Pending:
    require_known("class of alset", class_name, CLASSES)
    if options.lemma not in (None, ALSET) or options.schedule == "decaying" or options.asked != Asked():
        raise InputError(
            "alset has one theorem, on the mean squared gradient over K constant steps: leave out --lemma, "
            "--schedule, and --horizon with its options"
        )
    nesting, warnings = nesting_of(options, class_name, given)
    asked = Question(nesting, "lemma" if options.lemma else options.engine, options.solver, options.accuracy, most_T)
    return Pending(class_name, nesting.parameters, partial(_answered, asked, warnings))
