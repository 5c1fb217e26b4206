"""Holds ratecert to the examples that come with PEPit: through `from_pepit`, and posed natively.

`python benchmarks/questions.py [WORD]...` takes those whose names hold a word. Exits 1 if a target is missed.
"""

import inspect
import io
import pkgutil
import runpy
import sys
import time
import warnings
from contextlib import redirect_stdout, suppress
from importlib import import_module
from unittest import mock

import PEPit.examples
from posed.common import POSED
from timing import report

import ratecert

for _module in "one_function", "sums", "operators", "potentials":
    import_module(f"posed.{_module}")

SECONDS, LEAST_IMPORTED, LEAST_NATIVE = 60, 86, 80
# An example goes by the first word of its folder, and by its own name.
EXAMPLES = {
    f"{folder.name.partition('_')[0]}/{example.name}": f"PEPit.examples.{folder.name}.{example.name}"
    for folder in pkgutil.iter_modules(PEPit.examples.__path__)
    if folder.ispkg
    for example in pkgutil.iter_modules([f"{PEPit.examples.__path__[0]}/{folder.name}"])
}


class Caught(Exception):
    pass


def example(name):
    """Run an example up to where it would solve, and return its problem and its variables."""
    found = []

    def catch(problem, **_):
        found.extend([problem, dict(inspect.currentframe().f_back.f_locals)])
        raise Caught

    quiet = warnings.catch_warnings(action="ignore")
    with mock.patch.object(PEPit.PEP, "solve", catch), suppress(Caught), redirect_stdout(io.StringIO()), quiet:
        runpy.run_module(EXAMPLES[name], run_name="__main__")
    return found


def native(name, variables):
    pose, question = POSED[name], ratecert.Question()
    wanted = pose(
        question, **{key: variables[key] for key in list(inspect.signature(pose).parameters)[1:] if key in variables}
    )
    return question.bound(*(wanted if isinstance(wanted, list) else [wanted]), timeout=SECONDS)


def floating(problem):
    with warnings.catch_warnings(action="ignore"):
        return problem.solve(verbose=0, solver="CLARABEL")


def agrees(answer, value):
    return answer.verdict == "proved" and abs(answer.bound - value) <= 1e-3 * abs(value) + 1e-5


def shown(answer):
    if answer.verdict != "proved":
        return "unknown"
    witness = "none" if answer.limit is None else "optimal" if answer.optimal else f"{float(answer.limit):.7g}"
    return f"{float(answer.bound):.7g} (witness: {witness})"


def main(*words):
    imported, posed = [], []
    for name in (name for name in EXAMPLES if not words or any(word in name for word in words)):
        problem, variables = example(name)
        start = time.perf_counter()
        answer = ratecert.from_pepit(problem, timeout=SECONDS)
        seconds, value = time.perf_counter() - start, floating(problem)
        imported.append((agrees(answer, value), answer, seconds))
        line = f"{name}: PEPit {value:.7g}; from_pepit {shown(answer)}, {seconds:.1f} s"
        if name in POSED:
            posed.append(agrees(own := native(name, variables), value))
            line += f"; native {shown(own)}"
        print(line if imported[-1][0] and (name not in POSED or posed[-1]) else f"{line}  DIFFERS", flush=True)
    agreeing = [answer for agreed, answer, _ in imported if agreed]
    times = sorted(seconds for *_, seconds in imported)
    met = [
        report("examples that from_pepit proves, and that agree", len(agreeing), "", least=LEAST_IMPORTED),
        report("  with a witness", sum(answer.limit is not None for answer in agreeing), ""),
        report("  that attains the bound", sum(answer.optimal for answer in agreeing), ""),
        report("  median time", times[len(times) // 2], "s"),
        report("  longest time", times[-1], "s"),
        report("examples posed natively and proved, that agree", sum(posed), "", least=LEAST_NATIVE),
    ]
    return not (words or all(met))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
