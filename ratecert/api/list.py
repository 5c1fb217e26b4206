"""Defines `list_`, which lists all that can be named."""

from ratecert.certificates.axioms.classes import FINITE, MIN_MAX, constant_names
from ratecert.certificates.axioms.classes.parts import NARROWED_BY_L
from ratecert.certificates.axioms.kinds import KINDS
from ratecert.certificates.methods import METHODS
from ratecert.certificates.methods.base import Method
from ratecert.certificates.settings.setting import completed, step_names
from ratecert.certificates.text.theorems import in_one_line
from ratecert.solvers.problems import PROBLEMS
from ratecert.verify.audit import BUNDLED
from ratecert.verify.engines import ENGINES, NAMED_METHODS
from ratecert.verify.library import LEMMAS, STORED, stored


def _method(method: Method) -> str:
    steps, classes = step_names(method, method.classes[0]), (completed(method, name) for name in method.classes)
    line = f"{method.step.__doc__} Steps: {' '.join(steps) or 'none'}. Classes: {' '.join(classes)}"
    return f"{line}. Needs --horizon" if method.varies else line


def _kind(name: str) -> str:
    kind = KINDS[name]
    optional = [*kind.optional, "L"] if name in NARROWED_BY_L else kind.optional
    constants = " ".join([*kind.required, *(f"[{constant}]" for constant in optional)])
    words = kind.words.format_map({constant: constant for constant in (*kind.required, *optional)})
    subject = "A term" if kind.is_access else "An operator" if kind.operator else "A function"
    return f"{subject} that is {f'{kind.within}, and ' if kind.within else ''}{words}. Constants: {constants or 'none'}"


def list_() -> dict[str, dict[str, str]]:
    """List the methods, classes, problems, lemmas, other theorems and bundled audits, each with a line about it."""
    methods = {name: _method(method) for name, method in METHODS.items()}
    classes = {name: _kind(name) for name in KINDS}
    classes |= {name: f"A min-max problem. Constants: {' '.join(constant_names(name))}" for name in MIN_MAX}
    classes[f"{FINITE}CLASS"] = "A mean of n components. Constants: those of CLASS, n [L_rms] [L_mean] [mu_mean]"
    for kind in dict.fromkeys(NAMED_METHODS.values()):
        own = ENGINES[kind].listing()
        methods |= own.get("methods", {})
        classes |= own.get("classes", {})
    return {
        "methods": methods,
        "classes": classes,
        "problems": {
            name: problem.summary
            + "".join(
                f"; {option}={'from the data' if value is None else value}" for option, value in problem.options.items()
            )
            for name, problem in PROBLEMS.items()
        },
        "lemmas": {name: in_one_line(lemma.conjecture) for name, lemma in LEMMAS.items()},
        "theorems": {name: in_one_line(stored(name).conjecture) for name in STORED if name not in LEMMAS},
        "audits": {name: path.read_text("utf-8").splitlines()[0].strip("# ") for name, path in BUNDLED.items()},
    }
