"""Looks for points at which a problem breaks a stated constant, to say why a bound may have failed."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import pairwise
from math import inf

import numpy as np

from ratecert.certificates.axioms.classes.base import FunctionClass
from ratecert.certificates.axioms.classes.blocks import Blocks
from ratecert.certificates.axioms.classes.finite.saddles import MeanOfSaddles
from ratecert.certificates.axioms.classes.finite.sums import MeanOfFunctions
from ratecert.certificates.axioms.classes.sums import Sum
from ratecert.certificates.axioms.classes.two_sided_pl import TwoSidedPL
from ratecert.certificates.axioms.finite_sums.base import FiniteSum
from ratecert.certificates.axioms.finite_sums.katyusha import Katyusha
from ratecert.certificates.core.errors import InputError
from ratecert.certificates.format.rationals import exact_text
from ratecert.certificates.methods.recurrence import State, iterate
from ratecert.certificates.settings.setting import Setting
from ratecert.solvers.arrays.backends import Array
from ratecert.solvers.arrays.draws import Draws
from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.arrays.krylov import Field, Surroundings, lengths
from ratecert.solvers.monitors.diagnosis.suspects import Suspect, flattest, likeliest, steepest, worst
from ratecert.solvers.problems.base import SaddleProblem
from ratecert.solvers.problems.sampling import Sampling
from ratecert.solvers.problems.sums import SumProblem

POINTS, TURNS, DRAWS = 16, 60, 400
# A variance is only estimated, so it counts as broken beyond this factor.
BEYOND_CHANCE = 1.3
# Points are keyed by space, with a column for each point.
Points = Mapping[str, Floats]


class Examiner:
    def __init__(self, sampling: Sampling, points: Points) -> None:
        self.sampling, self.problem, self.points = sampling, sampling.problem, points

    def on_device(self, *points: Floats) -> list[Array]:
        return [self.problem.backend.to_device(point) for point in points]

    def ask(self, oracle: str, *points: Floats, term: int = 0) -> Floats:
        return self.problem.backend.to_host(self.problem.answer(oracle, term, self.on_device(*points), None))

    def gaps(self, *points: Floats) -> dict[str, Floats]:
        """Return the upper end of each gap at these points, by name."""
        if isinstance(self.problem, SumProblem):
            return {"gap": self.problem.backend.to_host(self.problem.terms[0].excess(*self.on_device(*points)))}
        x, y = self.on_device(*points)
        return {
            name: ends.high
            for name, ends in zip("ab", self.problem.gaps(x, y, Blocks.read(self.problem.constants)), strict=True)
        }

    def value(self, *points: Floats) -> Floats:
        return self.problem.backend.to_host(self.problem.value(0, *self.on_device(*points)))

    def near(self, field: Field, points: Floats, back: Field | None = None) -> Surroundings:
        return Surroundings(field, points, self.problem.backend.epsilon, back)

    def dominated(self, name: str, mu: Fraction) -> Suspect:
        """Test the PL condition, also along the principal directions at the solution, one of which is the flattest."""
        problem = self.problem
        assert isinstance(problem, SumProblem)
        x, solution, gradient = self.points["x"], problem.solution, partial(self.ask, "grad")
        (axes,), distance = self.near(gradient, solution).axes, float(np.median(lengths(x - solution)))
        x = np.hstack([x, *(solution + share * distance * axes[:, : POINTS // 2] for share in (1, -0.1))])
        # The value at a numerical solution is above the least, so this falls short of the gap.
        tilt, L = gradient(solution) - problem.backend.to_host(problem.terms[0].slope), float(problem.terms[0].L or 1)
        gaps = self.gaps(x)["gap"] + (tilt * (x - solution)).sum(axis=0) - problem.residual**2 / L
        gaps -= 16 * problem.backend.epsilon * L * lengths(x - solution) ** 2
        ratios = np.where(gaps > 1e-9 * np.nanmax(gaps, initial=0), lengths(gradient(x)) ** 2 / (2 * gaps), inf)
        return worst(name, mu, ratios, "|grad f|^2/(2 (f(x) - f(x*)))", x, solution, least=True)

    def of_sum(self, members: Sum) -> Iterator[Suspect]:
        x = self.points["x"]
        for term, part in enumerate(members.parts):
            if (
                part.is_map
                or part.is_own
                or part.is_relative
                or part.norm
                or part.oracles.isdisjoint({"grad", "apply", "subgradient"})
            ):
                continue
            near = self.near(partial(self.ask, "grad", term=term), x)
            try:
                if part.hi < inf and "L" in part.spelt:
                    yield steepest(part.spelt["L"], Fraction(part.hi), near, "the gradient")
                if part.M:
                    yield worst(part.spelt["M"], part.M, lengths(near.field(x)), "the length of the gradient", x)
                if part.lo >= 0 and any(kind.confines and kind.monotone for kind in part.kinds):
                    yield flattest(part.spelt["mu"] if part.lo else "convexity", part.lo, near)
                elif part.lo > 0 and members.metric_name == "gap":
                    yield self.dominated(part.spelt["mu"], part.lo)
            except InputError:  # The problem reaches this term only by its prox.
                continue

    def _descended(self, name: str, mu: Fraction, L: Fraction, field: Field, start: Floats) -> Suspect:
        """Test PL without values, on what a descent is sure to gain from its start and from its middle."""
        path, slopes = [start], [field(start)]
        for _ in range(TURNS):
            path.append(path[-1] - slopes[-1] / float(2 * L))
            slopes.append(field(path[-1]))
        # The trapezoid rule is off by at most L/4 times the square of a step.
        gains = [(g * (3 * g + 4 * h)).sum(axis=0) / float(16 * L) for g, h in pairwise(slopes)]
        gaps, here = (np.hstack([part(0), part(TURNS // 3)]) for part in (lambda k: sum(gains[k:]), slopes.__getitem__))
        ratios = np.where(gaps > 1e-9 * np.nanmax(gaps, initial=0), lengths(here) ** 2 / (2 * gaps), inf)
        words = f"|grad_{name[-1]} f|^2 over twice the fall of a descent"
        return worst(name, mu, ratios, words, np.hstack([start, path[TURNS // 3]]), least=True)

    def of_saddle(self, problem: SaddleProblem, c: Blocks, *, is_convex: bool = False) -> Iterator[Suspect]:
        x, y = self.points["x"], self.points["y"]

        def back(change: Floats) -> Floats:
            return self.ask("grad_y", x + change / float(c.L), y) - self.ask("grad_y", x, y)

        in_x, in_y = self.near(lambda z: self.ask("grad_x", z, y), x), self.near(lambda z: -self.ask("grad_y", x, z), y)
        slopes = [steepest("L_xx", c.L_xx, in_x, "grad_x f in x"), steepest("L_yy", c.L_yy, in_y, "grad_y f in y")]
        yield from slopes
        yield steepest("L_xy", c.L_xy, self.near(lambda z: self.ask("grad_x", x, z), y, back), "grad_x f in y")
        if is_convex:
            yield flattest("mu_x" if c.mu_x else "convexity in x", c.mu_x, in_x)
            yield flattest("mu_y" if c.mu_y else "concavity in y", c.mu_y, in_y)
            return
        if not likeliest(slopes):
            yield self._descended("mu_x", c.mu_x, c.L_xx, in_x.field, x)
            yield self._descended("mu_y", c.mu_y, c.L_yy, in_y.field, y)
        ascent = y
        for _ in range(TURNS):
            ascent = ascent + self.ask("grad_y", x, ascent) / float(Blocks.read(problem.constants).L_yy)
        x, y = np.hstack([x, x, x]), np.hstack([y, ascent, ascent + in_y.axes[..., 0].T * (1 + lengths(y))])
        to_device, both = problem.backend.to_device, np.vstack([x, y])
        a, b = problem.gaps(to_device(x), to_device(y), Blocks.read(problem.constants))
        for name, mu, gap, words in (
            ("mu_x", c.mu_x, a.low - b.high, "|grad_x f|^2/(2 (f - g*))"),
            ("mu_y", c.mu_y, b.low, "|grad_y f|^2/(2 (g - f))"),
        ):
            squares = lengths(self.ask(f"grad_{name[-1]}", x, y)) ** 2
            ratios = np.where(gap > 1e-9 * max(gap.max(), 0), squares / (2 * gap), inf)
            yield worst(name, mu, ratios, words, both, least=True)

    def of_class(self, members: FunctionClass) -> Iterator[Suspect]:
        if isinstance(members, Sum):
            return self.of_sum(members)
        assert isinstance(self.problem, SaddleProblem)
        assert isinstance(members, TwoSidedPL)
        return self.of_saddle(self.problem, members.blocks, is_convex=members.unique)

    def of_noise(self, setting: Setting) -> Iterator[Suspect]:
        points: Sequence[Floats] = list(self.points.values())
        answer, both = self.sampling.answer(0, range(points[0].shape[1])), np.vstack(points)
        for space in self.points:
            oracle, variance = f"grad_{space}" if len(points) > 1 else "grad", setting.noise.get(space)
            exact, placed = self.ask(oracle, *points), self.on_device(*points)
            errors = np.array(
                [self.problem.backend.to_host(answer(oracle, 0, placed, None)) - exact for _ in range(DRAWS)]
            )
            found = (errors**2).sum(axis=1).mean(axis=0)
            growth = sum(float(w) * self.gaps(*points)[gap] for gap, w in variance.growth.items()) if variance else 0
            words = f"the mean square error of {DRAWS} draws of {oracle}"
            if np.any(growth):
                words += " less its allowed growth"
            stated = variance.constant if variance else Fraction(0)
            suspect = worst("sigma2", stated, found / BEYOND_CHANCE - growth, words, both)
            yield (
                worst("sigma2", stated, found - growth, words, both)
                if suspect.factor > 1
                else replace(suspect, factor=0)
            )
            bias = lengths(errors.mean(axis=0))
            if (scores := np.nan_to_num(bias**2 * DRAWS / found)).max() > 30:
                words = f"the mean error of {DRAWS} draws of {oracle}"
                yield replace(worst("bias", Fraction(0), bias, words, both), factor=float(scores.max()))

    def of_components(self, stated: Mapping[str, tuple[str, Fraction]], ridge: float = 0.0) -> Iterator[Suspect]:
        """Test each space's named constant on single components, less the ridge."""
        components, points = self.sampling.components, self.points
        rows = Draws(0, range(DRAWS)).indices(1, components.n)
        many = {space: np.resize(point.T, (rows.size, len(point))).T for space, point in points.items()}
        for space, point in many.items():

            def field(z: Floats, space: str = space) -> Floats:
                oracle = f"grad_{space}" if len(many) > 1 else "grad"
                placed = self.on_device(*(many | {space: z}).values())
                return self.problem.backend.to_host(components.gradient(oracle, placed, rows)) - ridge * z

            yield steepest(*stated[space], self.near(field, point), "the gradient of one component")

    def of_theorem(self, theorem: FiniteSum) -> Iterator[Suspect]:
        ridge = float(self.sampling.components.ridge) if isinstance(theorem, Katyusha) else 0.0
        yield from self.of_components(dict.fromkeys(self.points, ("L", theorem.L)), ridge)
        if isinstance(self.problem, SumProblem):
            yield self.dominated("mu", theorem.mu)
        else:
            blocks = Blocks.read({"mu": theorem.mu, "L": theorem.L})
            yield from (suspect for suspect in self.of_saddle(self.problem, blocks) if suspect.name.startswith("mu"))


def _diagnosed(
    sampling: Sampling, visited: Sequence[Points], examine: Callable[[Examiner], Iterable[Suspect]]
) -> Suspect | None:
    """Find the constant that is broken by the greatest factor at or near the visited points, if any is."""
    stacked = {
        space: np.hstack([points[space][:, : POINTS // len(visited)] for points in visited]) for space in visited[0]
    }
    with np.errstate(all="ignore"):
        sizes = lengths(np.vstack(list(stacked.values())))
        examiner = Examiner(sampling, {space: points[:, sizes < 1e100] for space, points in stacked.items()})
        return likeliest(examine(examiner))


def _visited(sampling: Sampling, start: Points, final: State) -> list[Points]:
    return [start, {space: sampling.problem.backend.to_host(iterate(final, space).array) for space in start}]


def diagnose_setting(setting: Setting, sampling: Sampling, start: Points, final: State) -> Suspect | None:
    def examine(examiner: Examiner) -> Iterator[Suspect]:
        yield from examiner.of_class(setting.function_class)
        if sampling.is_random and not sampling.blocks:
            yield from examiner.of_noise(setting)

    return _diagnosed(sampling, _visited(sampling, start, final), examine)


def diagnose_finite_sum(setting: Setting, sampling: Sampling, start: Points, final: State) -> Suspect | None:
    members, stated = setting.function_class, setting.parameters

    def of_mean(suspect: Suspect) -> Suspect:
        """The mean has the finest constant that was stated, which goes by its own name."""
        finer = (f"{name}_{suffix}" for suffix in ("mean", "rms") for name in (suspect.name, "L"))
        for name in (name for name in (suspect.name, *finer) if name in stated):
            if suspect.text.startswith(f"{suspect.name} = {exact_text(stated[name])}:"):
                return replace(suspect, name=name, text=name + suspect.text.removeprefix(suspect.name))
        return suspect

    def examine(examiner: Examiner) -> Iterator[Suspect]:
        if isinstance(members, MeanOfFunctions):
            yield from map(of_mean, examiner.of_sum(members))
            yield from examiner.of_components({"x": (members.each.spelt["L"], members.components.hi)})
        else:
            assert isinstance(members, MeanOfSaddles)
            assert isinstance(sampling.problem, SaddleProblem)
            yield from map(of_mean, examiner.of_saddle(sampling.problem, members.blocks))
            yield from examiner.of_components({"x": ("L_xx", members.each.L_xx), "y": ("L_yy", members.each.L_yy)})

    return _diagnosed(sampling, _visited(sampling, start, final), examine)


def diagnose_theorem(theorem: FiniteSum, sampling: Sampling, start: Points, final: State) -> Suspect | None:
    return _diagnosed(sampling, _visited(sampling, start, final), lambda examiner: examiner.of_theorem(theorem))
