"""Builds a problem, and finds the class and the constants with which a method takes it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING, TypeVar

from ratecert.certificates.axioms.classes import FINITE, constant_names, spaces_of
from ratecert.certificates.axioms.classes.blocks import BLOCKS, Blocks
from ratecert.certificates.axioms.classes.strongly_convex_concave import StronglyConvexConcave
from ratecert.certificates.axioms.noise import NOISE_BLOCKS
from ratecert.certificates.core.errors import InputError, require_known
from ratecert.certificates.format.rationals import Value, Weights
from ratecert.inputs.parameters import Parameters
from ratecert.solvers.arrays.progress import Progress
from ratecert.solvers.problems import PROBLEMS, Source
from ratecert.solvers.problems.stated import Bilevel, Objective, Problem

if TYPE_CHECKING:
    from ratecert.solvers.arrays.backends import Backend
    from ratecert.solvers.problems.base import SaddleProblem
    from ratecert.solvers.problems.sampling import AnyProblem
    from ratecert.solvers.problems.sums import SumProblem

ProblemSpec = str | Problem | Objective | Bilevel
Built = TypeVar("Built")


@dataclass(frozen=True)
class Posed:
    problem: AnyProblem
    class_name: str
    constants: Weights


def _posed(problem: AnyProblem, class_name: str, constants: Weights) -> Posed:
    if class_name.startswith(FINITE):
        from ratecert.solvers.problems.components.constants import finite_constants

        constants = finite_constants(problem, class_name, constants)
    return Posed(problem, class_name, constants)


@dataclass(frozen=True)
class Poser:
    problem: ProblemSpec
    source: Source
    # An optimiser with this weight decay minimises the problem plus a ridge.
    decay: Fraction = Fraction(0)

    def __post_init__(self) -> None:
        if not isinstance(self.problem, Problem | Objective | Bilevel):
            require_known("problem", str(self.problem), PROBLEMS)

    @property
    def name(self) -> str:
        return self.problem if isinstance(self.problem, str) else "your problem"

    @property
    def is_own(self) -> bool:
        return not isinstance(self.problem, str)

    @property
    def estimated(self) -> list[str]:
        return self.problem._estimated if isinstance(self.problem, Objective) else []

    @property
    def options(self) -> Mapping[str, Fraction | None]:
        return PROBLEMS[self.problem].options if isinstance(self.problem, str) else {}

    @property
    def defaults(self) -> dict[str, Fraction]:
        return {name: value for name, value in self.options.items() if value is not None}

    def require_not_nested(self) -> None:
        entry = PROBLEMS[self.problem] if isinstance(self.problem, str) else None
        if isinstance(self.problem, Bilevel) or (entry and entry.nested and not (entry.saddle or entry.plain)):
            raise InputError(f"{self.name} is a nested problem, which only alset runs")

    def _built(self, backend: Backend, min_max: bool, given: Mapping[str, Value], progress: Progress) -> AnyProblem:
        from ratecert.solvers.problems.own import OwnProblem, own_objective

        entry = PROBLEMS[self.problem] if isinstance(self.problem, str) else None
        build = None if entry is None else entry.saddle if min_max else entry.plain
        self.require_not_nested()
        if not (build if entry else min_max == isinstance(self.problem, Problem)):
            fitting = ", ".join(name for name, other in PROBLEMS.items() if (other.saddle if min_max else other.plain))
            kinds = "is not a min-max problem, unlike" if min_max else "is a min-max problem, unlike"
            raise InputError(f"{self.name} {kinds} those of the method's class. Choose from: {fitting}")
        if not entry:
            self.source.require_unused(self.name)
        if isinstance(self.problem, Problem):
            names = constant_names(StronglyConvexConcave.name)
            return OwnProblem(backend, self.problem, Parameters(self.problem.constants, names, {}).values(names))
        if isinstance(self.problem, Objective):
            stated = Parameters(self.problem.constants, known := ("mu", "L", *NOISE_BLOCKS), {})
            return own_objective(backend, self.problem, stated.values(known))
        assert build is not None
        built: Callable[..., AnyProblem] = build
        return self.built_by(built, backend, given, progress)

    def built_by(
        self, build: Callable[..., Built], backend: Backend, given: Mapping[str, Value], progress: Progress
    ) -> Built:
        """Build a built-in problem on its data."""
        entry, source = PROBLEMS[self.name], self.source
        options = self.defaults | Parameters(given, given, self.defaults).values(self.options)
        if entry.of_returns:
            return build(backend, source.returns(progress), **options)
        if not entry.table:
            source.require_unused(self.name)
        return build(backend, *(source.read(entry.table, progress) if entry.table else ()), **options)

    def _saddle(self, problem: SaddleProblem, class_name: str) -> Posed:
        if class_name.removeprefix(FINITE) != "two-sided-pl" and problem.solution is None:
            raise InputError(f"{self.name} is not known to be {class_name} with one saddle point, its solution")
        if class_name == "convex-concave":
            blocks = Blocks.read(problem.constants)
            return Posed(problem, class_name, {name: getattr(blocks, name) for name in BLOCKS["L"]})
        return _posed(problem, class_name, problem.constants)

    def _sum(self, problem: SumProblem, classes: list[str]) -> Posed:
        faults = []
        for class_name in classes:
            try:
                fitted, constants = problem.within(class_name)
                return _posed(fitted, class_name, constants)
            except InputError as fault:
                faults.append(fault)
        raise InputError(f"{self.name} is not a problem of the class {classes[0]}: {faults[0]}; see `ratecert list`")

    def pose(self, backend: Backend, classes: list[str], given: Mapping[str, Value], progress: Progress) -> Posed:
        """Pose the problem in the first of the classes that it is known to lie in."""
        from ratecert.solvers.problems.sums import SumProblem

        problem = self._built(backend, spaces_of(classes[0]) == "xy", given, progress)
        if self.decay and isinstance(problem, SumProblem):
            from ratecert.solvers.problems.decayed import with_decay

            problem = with_decay(problem, self.decay)
        return self._sum(problem, classes) if isinstance(problem, SumProblem) else self._saddle(problem, classes[0])
