"""`list`: all that can be named."""

from ratecert.certificates.axioms.cited import THEOREMS
from ratecert.certificates.axioms.classes import MIN_MAX
from ratecert.certificates.axioms.classes.parts import CONSTANTS, NARROWED_BY_L
from ratecert.certificates.axioms.kinds import KINDS
from ratecert.certificates.axioms.nested.setting import ALSET, CLASSES, STEPS
from ratecert.certificates.methods import METHODS
from ratecert.certificates.methods.base import Method
from ratecert.certificates.settings.setting import completed, step_names
from ratecert.solvers.problems import PROBLEMS
from ratecert.verify.audit import BUNDLED
from ratecert.verify.engines.lemmas.library import LEMMAS


def _method(method: Method) -> str:
    steps, classes = step_names(method, method.classes[0]), (completed(method, name) for name in method.classes)
    return (
        f"{method.step.__doc__} Steps: {' '.join(steps) or 'none'}. Classes: {' '.join(classes)}"
        + ". Needs --horizon" * method.varies
    )


def _kind(name: str) -> str:
    kind = KINDS[name]
    optional = [*kind.optional, *["L"] * (name in NARROWED_BY_L)]
    constants = " ".join([*kind.required, *(f"[{constant}]" for constant in optional)])
    words = kind.words.format_map({constant: constant for constant in CONSTANTS})
    return f"{'An operator' if kind.operator else 'A function'} that is {words}. Constants: {constants or 'none'}"


def list_() -> dict[str, dict[str, str]]:
    """The methods, classes, problems, lemmas and bundled audits, each with a line about it."""
    min_max = {name: f"A min-max problem. Constants: {' '.join(kind.constant_names)}" for name, kind in MIN_MAX.items()}
    return {
        "methods": {name: _method(method) for name, method in METHODS.items()}
        | {
            name: f"{rule.summary} Steps: {' '.join(rule.steps)}. Constants: {' '.join(rule.constants)}. By a theorem"
            for name, rule in THEOREMS.items()
        }
        | {ALSET: f"Alternating steps for nested problems. Steps: {' '.join(STEPS)}. Classes: {' '.join(CLASSES)}"},
        "classes": {name: _kind(name) for name in KINDS}
        | min_max
        | {name: f"For alset. Constants: {' '.join(names)} sigma2_f" for name, names in CLASSES.items()},
        "problems": {
            name: problem.summary
            + "".join(
                f"; {option}={'from the data' if value is None else value}" for option, value in problem.options.items()
            )
            for name, problem in PROBLEMS.items()
        },
        "lemmas": {name: lemma.in_words() for name, lemma in LEMMAS.items()},
        "audits": {name: path.read_text("utf-8").splitlines()[0].strip("# ") for name, path in BUNDLED.items()},
    }
