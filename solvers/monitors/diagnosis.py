"""Looks for points at which a problem breaks a stated constant, to say why a bound may have failed."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from math import inf

import numpy as np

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
from ratecert.solvers.problems.base import SaddleProblem
from ratecert.solvers.problems.sampling import Sampling
from ratecert.solvers.problems.sums import SumProblem

POINTS, TURNS, DRAWS = 16, 200, 400
# A constant counts as broken beyond this factor, and a variance, which is only estimated, beyond the second.
CLEARLY, BEYOND_CHANCE = 1.001, 1.3
Field = Callable[[Floats], Floats]
# Points are keyed by space, with a column for each point.
Points = Mapping[str, Floats]


@dataclass(frozen=True)
class Suspect:
    """A suspect is a constant, `name`, that is off by that `factor`, as these `points` show."""

    name: str
    factor: float
    text: str
    points: tuple[Floats, ...]


def _shown(point: Floats) -> str:
    return f"({', '.join(f'{entry:.6g}' for entry in point[:4])}{', ...' if len(point) > 4 else ''})"


def _lengths(vectors: Floats) -> Floats:
    return np.asarray(np.linalg.norm(vectors, axis=0))


def _worst(name: str, stated: Fraction, found: Floats, words: str, *points: Floats, least: bool = False) -> Suspect:
    """Find the worst column of `found`, a quantity that the stated constant bounds, from below if `least`."""
    factors = np.nan_to_num(float(stated) / np.maximum(found, 1e-300) if least else found / max(float(stated), 1e-300))
    worst = int(factors.argmax())
    pair = tuple(point[:, worst % point.shape[1]] for point in points)
    place = f"between {' and '.join(map(_shown, pair))}" if len(pair) > 1 else f"at {_shown(pair[0])}"
    return Suspect(
        name, float(factors[worst]), f"{name} = {exact_text(stated)}: {place}, {words} is {found[worst]:.6g}", pair
    )


def _probed(
    field: Field, points: Floats, turn: Callable[[Floats, Floats], Floats], turns: int = 20
) -> tuple[Floats, Floats, Floats]:
    """Return nearby points, the steps to them and the field's changes, by power iteration on `turn(step, change)`."""
    step, here = np.random.default_rng(0).standard_normal(points.shape), field(points)
    reach = 1e-3 * np.maximum(_lengths(points), np.median(_lengths(points)) or 1)
    for _ in range(turns):
        taken = step * (reach / _lengths(step))
        change = field(points + taken) - here
        turned = turn(taken, change)
        step = np.where(_lengths(turned) > 0, turned, taken)
    return points + taken, taken, change


def _steepest(
    name: str, stated: Fraction, field: Field, points: Floats, what: str, back: Field | None = None
) -> Suspect:
    """Test a Lipschitz constant. `back` takes a change in the field to the space of the points, if the two differ."""
    others, step, change = _probed(field, points, lambda _, change: back(change) if back else change)
    return _worst(name, stated, _lengths(change) / _lengths(step), f"the slope of {what}", points, others)


def _flattest(name: str, stated: Fraction, field: Field, points: Floats) -> Suspect:
    _, step, change = _probed(field, points, lambda _, change: change)
    top = 1.01 * _lengths(change) / _lengths(step)
    others, step, change = _probed(field, points, lambda step, change: top * step - change, TURNS)
    return _worst(
        name, stated, (step * change).sum(axis=0) / _lengths(step) ** 2, "the curvature", points, others, least=True
    )


class _Examiner:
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

    def dominated(self, name: str, mu: Fraction) -> Suspect:
        """Test the PL condition, also at points that gradient descent has moved into the flattest directions."""
        assert isinstance(self.problem, SumProblem)
        x, solution = self.points["x"], self.problem.solution
        _, step, change = _probed(lambda z: self.ask("grad", z), x, lambda _, change: change)
        moved, length = x, 1 / (_lengths(change) / _lengths(step)).max()
        for _ in range(TURNS):
            offset = moved - solution - length * self.ask("grad", moved)
            moved = solution + offset * (_lengths(x - solution) / np.maximum(_lengths(offset), 1e-300))
        x = np.hstack([x, moved])
        gaps = self.gaps(x)["gap"]
        ratios = np.where(gaps > 1e-9 * gaps.max(), _lengths(self.ask("grad", x)) ** 2 / (2 * gaps), inf)
        return _worst(name, mu, ratios, "|grad f|^2/(2 (f(x) - f(x*)))", x, solution, least=True)

    def of_sum(self, members: Sum) -> Iterator[Suspect]:
        x = self.points["x"]
        for term, part in enumerate(members.parts):
            if (
                part.is_map
                or part.is_own
                or part.is_relative
                or part.oracles.isdisjoint({"grad", "apply", "subgradient"})
            ):
                continue

            def field(z: Floats, term: int = term) -> Floats:
                return self.ask("grad", z, term=term)

            try:
                if part.hi < inf and "L" in part.spelt:
                    yield _steepest(part.spelt["L"], Fraction(part.hi), field, x, "the gradient")
                if part.M:
                    yield _worst(part.spelt["M"], part.M, _lengths(field(x)), "the length of the gradient", x)
                if part.lo > 0 and any(kind.confines for kind in part.kinds):
                    yield _flattest(part.spelt["mu"], part.lo, field, x)
                elif part.lo > 0 and members.metric_name == "gap":
                    yield self.dominated(part.spelt["mu"], part.lo)
            except InputError:  # The problem reaches this term only by its prox.
                continue

    def of_saddle(self, problem: SaddleProblem, c: Blocks) -> Iterator[Suspect]:
        x, y = self.points["x"], self.points["y"]
        yield _steepest("L_xx", c.L_xx, lambda z: self.ask("grad_x", z, y), x, "grad_x f in x")
        yield _steepest("L_yy", c.L_yy, lambda z: self.ask("grad_y", x, z), y, "grad_y f in y")

        def back(change: Floats) -> Floats:
            return self.ask("grad_y", x + change / float(c.L), y) - self.ask("grad_y", x, y)

        yield _steepest("L_xy", c.L_xy, lambda z: self.ask("grad_x", x, z), y, "grad_x f in y", back)
        ascent = y
        for _ in range(TURNS):
            ascent = ascent + self.ask("grad_y", x, ascent) / float(Blocks.read(problem.constants).L_yy)
        x, y = np.hstack([x, x]), np.hstack([y, ascent])
        to_device, both = problem.backend.to_device, np.vstack([x, y])
        a, b = problem.gaps(to_device(x), to_device(y), Blocks.read(problem.constants))
        for name, mu, gap, words in (
            ("mu_x", c.mu_x, a.low - b.high, "|grad_x f|^2/(2 (f - g*))"),
            ("mu_y", c.mu_y, b.low, "|grad_y f|^2/(2 (g - f))"),
        ):
            squares = _lengths(self.ask(f"grad_{name[-1]}", x, y)) ** 2
            ratios = np.where(gap > 1e-9 * max(gap.max(), 0), squares / (2 * gap), inf)
            yield _worst(name, mu, ratios, words, both, least=True)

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
            suspect = _worst("sigma2", stated, found / BEYOND_CHANCE - growth, words, both)
            yield (
                _worst("sigma2", stated, found - growth, words, both)
                if suspect.factor > 1
                else replace(suspect, factor=0)
            )
            bias = _lengths(errors.mean(axis=0))
            if (scores := np.nan_to_num(bias**2 * DRAWS / found)).max() > 30:
                words = f"the mean error of {DRAWS} draws of {oracle}"
                yield replace(_worst("bias", Fraction(0), bias, words, both), factor=float(scores.max()))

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

            yield _steepest(*stated[space], field, point, "the gradient of one component")

    def of_theorem(self, theorem: FiniteSum) -> Iterator[Suspect]:
        ridge = float(self.sampling.components.ridge) if isinstance(theorem, Katyusha) else 0.0
        yield from self.of_components(dict.fromkeys(self.points, ("L", theorem.L)), ridge)
        if isinstance(self.problem, SumProblem):
            yield self.dominated("mu", theorem.mu)
        else:
            blocks = Blocks.read({"mu": theorem.mu, "L": theorem.L})
            yield from (suspect for suspect in self.of_saddle(self.problem, blocks) if suspect.name.startswith("mu"))


def _likeliest(
    sampling: Sampling, visited: Sequence[Points], examine: Callable[[_Examiner], Iterable[Suspect]]
) -> Suspect | None:
    """Find the constant that is broken by the greatest factor at or near the visited points, if any is."""
    stacked = {
        space: np.hstack([points[space][:, : POINTS // len(visited)] for points in visited]) for space in visited[0]
    }
    with np.errstate(all="ignore"):
        sizes = _lengths(np.vstack(list(stacked.values())))
        examiner = _Examiner(sampling, {space: points[:, sizes < 1e100] for space, points in stacked.items()})
        suspects = [suspect for suspect in examine(examiner) if suspect.factor > CLEARLY]
    return max(suspects, key=lambda suspect: suspect.factor, default=None)


def _visited(sampling: Sampling, start: Points, final: State) -> list[Points]:
    return [start, {space: sampling.problem.backend.to_host(iterate(final, space).array) for space in start}]


def diagnose_setting(setting: Setting, sampling: Sampling, start: Points, final: State) -> Suspect | None:
    def examine(examiner: _Examiner) -> Iterator[Suspect]:
        if isinstance(members := setting.function_class, Sum):
            yield from examiner.of_sum(members)
        else:
            assert isinstance(sampling.problem, SaddleProblem)
            assert isinstance(members, TwoSidedPL)
            yield from examiner.of_saddle(sampling.problem, members.blocks)
        if sampling.is_random and not sampling.blocks:
            yield from examiner.of_noise(setting)

    return _likeliest(sampling, _visited(sampling, start, final), examine)


def diagnose_finite_sum(setting: Setting, sampling: Sampling, start: Points, final: State) -> Suspect | None:
    members, stated = setting.function_class, setting.parameters

    def of_mean(suspect: Suspect) -> Suspect:
        """The mean has the finest constant that was stated, which goes by its own name."""
        finer = (f"{name}_{suffix}" for suffix in ("mean", "rms") for name in (suspect.name, "L"))
        for name in (name for name in (suspect.name, *finer) if name in stated):
            if suspect.text.startswith(f"{suspect.name} = {exact_text(stated[name])}:"):
                return replace(suspect, name=name, text=name + suspect.text.removeprefix(suspect.name))
        return suspect

    def examine(examiner: _Examiner) -> Iterator[Suspect]:
        if isinstance(members, MeanOfFunctions):
            yield from map(of_mean, examiner.of_sum(members))
            yield from examiner.of_components({"x": (members.each.spelt["L"], members.components.hi)})
        else:
            assert isinstance(members, MeanOfSaddles)
            assert isinstance(sampling.problem, SaddleProblem)
            yield from map(of_mean, examiner.of_saddle(sampling.problem, members.blocks))
            yield from examiner.of_components({"x": ("L_xx", members.each.L_xx), "y": ("L_yy", members.each.L_yy)})

    return _likeliest(sampling, _visited(sampling, start, final), examine)


def diagnose_theorem(theorem: FiniteSum, sampling: Sampling, start: Points, final: State) -> Suspect | None:
    return _likeliest(sampling, _visited(sampling, start, final), lambda examiner: examiner.of_theorem(theorem))
