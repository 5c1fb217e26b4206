"""Defines `check_problem`, which holds a user's problem to what was stated of it."""

from dataclasses import replace

from ratecert.api.run.command import MAX_SEED
from ratecert.certificates.axioms.classes import function_class
from ratecert.certificates.core.errors import InputError
from ratecert.inputs.problems import Poser
from ratecert.results.problem_check import ProblemCheck
from ratecert.runtime.limits import count
from ratecert.solvers.arrays.backends import HOST
from ratecert.solvers.arrays.progress import silent
from ratecert.solvers.execution.starts import starts
from ratecert.solvers.monitors.diagnosis.own import STARTS, Stages, examine_own, verdict_of
from ratecert.solvers.problems import Source
from ratecert.solvers.problems.stated import Bilevel, Objective, Problem

CONVEX = ["strongly-convex", "convex", "smooth"]


def _result(class_name: str, stages: Stages, warnings: tuple[str, ...]) -> ProblemCheck:
    flaw, tested = verdict_of(stages)
    if flaw is None:
        return ProblemCheck(verdict="held", class_=class_name, tested=tested, warnings=warnings)
    reason = f"the problem contradicts {flaw.text}"
    return ProblemCheck(
        verdict="violated", class_=class_name, reason=reason, tested=tested, warnings=warnings, points=flaw.points
    )


def _of_nested(poser: Poser, class_: str | None, seed: int) -> ProblemCheck:
    from ratecert.api.run.nested import own_nested
    from ratecert.solvers.monitors.diagnosis.nested import examine_nested

    problem = own_nested(poser, HOST)
    if class_ not in (None, problem.class_name):
        raise InputError(f"{poser.name} is of the class {problem.class_name}, not {class_}")
    first = starts(problem, STARTS, seed)
    return _result(problem.class_name, examine_nested(problem, problem.nesting, first), problem.warnings)


def check_problem(
    problem: Objective | Problem | Bilevel, /, *, class_: str | None = None, seed: int = 0
) -> ProblemCheck:
    """Test the problem's gradients against its values, its solution, its constants, and each nested oracle.

    An objective's mu is taken as strong convexity, and a min-max problem's as two-sided PL, unless `class_` names
    another, such as "pl" or "smooth". `run` makes the same tests for the class that it certifies.
    """
    if not isinstance(problem, Objective | Problem | Bilevel):
        raise InputError(f"check_problem takes an Objective, a Problem or a Bilevel, not {type(problem).__name__}")
    poser, seed = Poser(problem, Source()), count("seed", seed, 0, MAX_SEED) or 0
    if isinstance(problem, Bilevel):
        return _of_nested(poser, class_, seed)
    classes = [class_] if class_ else CONVEX if isinstance(problem, Objective) else ["two-sided-pl"]
    posed = poser.pose(HOST, classes, {}, silent)
    members = function_class(posed.class_name, posed.constants)
    stages = examine_own(posed.problem, members, starts(posed.problem, STARTS, seed))
    found = _result(posed.class_name, stages, posed.problem.warnings)
    weaker = {"strongly-convex": "pl", "convex": "smooth"}.get(posed.class_name)
    if found.reason and weaker and not class_ and check_problem(problem, class_=weaker, seed=seed).verdict == "held":
        return replace(found, reason=f'{found.reason}; it does hold with class_="{weaker}"')
    return found
