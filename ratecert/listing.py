"""`list`: all that can be named."""

from ratecert.certificates.classes import CLASSES
from ratecert.certificates.methods import METHODS
from ratecert.solvers.problems import PROBLEMS
from ratecert.verify.audits import BUNDLED
from ratecert.verify.lemmas.agda import LEMMAS


def list_() -> dict[str, dict[str, str]]:
    """The methods, classes, problems, lemmas and bundled audits, each with a line about it."""
    return {
        "methods": {
            name: f"{method.step.__doc__} Steps: {' '.join(method.steps)}. Classes: {' '.join(method.classes)}"
            for name, method in METHODS.items()
        },
        "classes": {
            name: f"V bounds {kind.metric_words[kind.metric_name]}. Constants: {' '.join(kind.constant_names)}"
            for name, kind in CLASSES.items()
        },
        "problems": {
            name: problem.summary + "".join(f"; {option}={value}" for option, value in problem.options.items())
            for name, problem in PROBLEMS.items()
        },
        "lemmas": {name: lemma.in_words() for name, lemma in LEMMAS.items()},
        "audits": {name: path.read_text("utf-8").splitlines()[0].strip("# ") for name, path in BUNDLED.items()},
    }
