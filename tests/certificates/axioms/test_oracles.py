"""The facts about each oracle are axioms. Each is evaluated on a symbolic run with the values of an exact one."""

from collections import Counter
from fractions import Fraction as F
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from structured import ORIGIN, Exact, block_of
from terms import BENT, BUMPY, Bent, Interval, Separable, dot, vector

from ratecert.certificates.axioms.classes.base import Member
from ratecert.certificates.axioms.quantities import Measure
from ratecert.certificates.methods import METHODS
from ratecert.certificates.settings.setting import Setting
from ratecert.certificates.settings.starts import centres, unknown_starts
from ratecert.certificates.settings.unroll import measured

STEPS = 3
coordinates = st.fractions(-2, 2, max_denominator=4)
starts = st.builds(vector, coordinates, coordinates)


class Shadow:
    """A shadow gives each symbol of an unknown member the value that makes its run the exact one."""

    def __init__(self, setting, exact, start, answer=None):
        self.unknown, self.exact, self.values = setting.unknown(), exact, {"1": F(1)}
        self.vectors, self.given = dict(exact.solution()), []
        self._answer, symbolic = answer or exact.call, unknown_starts(self.unknown, setting)
        self.vectors["x offset"] = start - centres(exact, setting)["x"]
        measure = Measure(STEPS, "gap", "distance", "last")
        self.run = measured(self.unknown, setting, measure, symbolic, self._advance)
        self.expected = measured(exact, setting, measure, {"x": start}, self._replayed)
        self.facts = {name: (fact.build(), fact.equality) for name, fact in self.unknown.facts().items()}
        self._complete()

    def of(self, symbolic):
        return sum((x * self._symbol(name) for name, x in symbolic.coefficients.items()), ORIGIN)

    def _symbol(self, name):
        return self.vectors[name] if name in self.vectors else self.of(self.unknown.definitions[name])

    def _match(self, symbolic, found):
        """Give the one symbol that has no value yet the value that makes the two equal."""
        open_ = [name for name in symbolic.coefficients if name not in {*self.vectors, *self.unknown.definitions}]
        for name in open_:
            self.vectors[name] = ORIGIN
        for name in open_[-1:]:
            self.vectors[name] = (found - self.of(symbolic)) / symbolic.coefficients[name]
        assert self.of(symbolic) == found

    def _advance(self, _, step, state):
        def call(call, *points):
            result = (self.unknown.noise or self.unknown).call(call, *points)
            self.given.append(found := self._answer(call, *map(self.of, points)))
            self._know_first(call, points, found)
            self._match(result, found)
            return result

        if hasattr(self.unknown.noise, "_settle"):
            self.unknown.noise._settle(*state.values())
        return Member.advance(self.unknown, step, state, call)

    def _know_first(self, call, points, found):
        """An answer with an error has two new symbols, and the gradient among them is that of the member."""
        if self.unknown.noise:
            gradient = self.unknown._seen[-1].gradient
            self._match(gradient, self.exact.gradient(call.term, found if call.step else self.of(points[0])))

    def _replayed(self, k, step, state):
        answers = iter(self.given[k * len(step.calls) :])
        return Member.advance(self.exact, step, state, lambda *_: next(answers))

    def _complete(self):
        unknown, exact = self.unknown, self.exact
        for transposed, images in getattr(unknown, "_images", {}).items():
            for index, (point, image) in enumerate(images):
                self._match(image, exact.mapped(self.of(point), transposed=transposed))
                root = exact.slack_of_map(self.of(point), transposed=transposed)
                self.vectors[f"norm[K{'.T' if transposed else ''}]#{index}"] = root
        for term, samples in enumerate(unknown.samples):
            for sample in (each for each in samples[1:] if each.label.isdigit() and each.label not in unknown.placed):
                point, name = self.of(sample.point), f"g{sample.label}"
                self.vectors.setdefault(name, exact.gradient(term, point) - exact.slopes[term])
                self.values[f"D{sample.label}"] = exact.excess(term, point)
                if mirrored := getattr(unknown, "_mirrored", {}).get(sample.label):
                    self._match(mirrored, exact.kernel.gradient(point))
                    self.values[f"H{sample.label}"] = exact.kernel.value(point)
        for name, (a, b) in getattr(unknown, "pairings", {}).items():
            self.values[name] = dot(self.vectors[a], self.vectors[b])

    def value(self, form):
        products = (x * dot(self._symbol(a), self._symbol(b)) for (_, a, b), x in form.products.items())
        return sum(products) + sum(x * self.values[name] for name, x in form.values.items())

    def slacks(self):
        assert self.value(self.run.metrics[str(STEPS)]) == self.expected.metrics[str(STEPS)]
        assert self.value(self.run.initial) == self.expected.initial
        return {name: self.value(form) for name, (form, _) in self.facts.items()}

    def broken(self, slacks=None):
        found = (slacks or self.slacks()).items()
        return {name.split("(")[0].split("[")[0] for name, x in found if x < 0 or (x and self.facts[name][1])}


def setting_of(method, class_name, **numbers):
    return Setting.traced(METHODS[method], class_name, {name: F(x) for name, x in numbers.items()}, STEPS)


TILT = vector(1, -2)
TILTED = Separable(*BENT.parts, tilt=(1, -2))
BOX = Separable(Interval(0, 3), Interval(-4, 0))


def frank_wolfe(start, D=5):
    setting = setting_of("frank-wolfe", "convex+bounded-indicator", L=5, D=D)
    return Shadow(setting, Exact(setting.function_class, [TILTED, BOX], [TILT, -TILT]), BOX.prox(start, 1))


def chambolle_pock(start, L_K=2):
    numbers = {"L_2": 5, "tau": F(1, 3), "sigma": F(1, 2)}
    setting, actual = (setting_of("chambolle-pock", "convex+convex+linear-map", L_K=x, **numbers) for x in (L_K, 2))
    pull = -Exact(actual.function_class, []).mapped(TILT, transposed=True)
    first = Separable(Bent(0, 1, 1), Bent(2, 0), tilt=(pull.coordinate(0), pull.coordinate(1)))
    return Shadow(setting, Exact(actual.function_class, [first, TILTED], [pull, TILT]), start)


def mirror_descent(start, mu=F(1, 4), L=2):
    setting = setting_of("mirror-descent", "relatively-smooth", mu=mu, L=L, tau=F(7, 10))
    kernel, function = Separable(Bent(1, 40), Bent(8, 3)), Separable(Bent(2, 10), Bent(5, 6))
    return Shadow(setting, Exact(setting.function_class, [function], kernel=kernel), start)


def steepest_descent(start, class_name="strongly-convex", L=5):
    setting = setting_of("steepest-descent", class_name, mu=1, L=L)
    return Shadow(setting, Exact(setting.function_class, [BENT]), start)


def inexact_gradient(start, eps=F(3, 5), delta=0):
    """The error is at right angles to the gradient, and 3/5 as long."""
    setting = setting_of("gd", "smooth&inexact", L=7, eps=eps, delta=delta, tau=F(1, 9))
    exact = Exact(setting.function_class, [BUMPY])

    def answer(call, point):
        g = exact.call(call, point)
        return g + F(3, 5) * vector(-g.coordinate(1), g.coordinate(0))

    return Shadow(setting, exact, start, answer)


def inexact_prox(start, eps=F(1, 2)):
    """A prox with twice the step has the error (p - v)/2."""
    setting = setting_of("proximal-point", "convex&inexact", eps=eps, tau=F(1, 3))
    exact = Exact(setting.function_class, [BENT])
    return Shadow(setting, exact, start, lambda call, point: exact.prox(0, point, 2 * call.step))


RUNS = [frank_wolfe, chambolle_pock, mirror_descent, steepest_descent, inexact_gradient, inexact_prox]


@pytest.mark.parametrize("run", [*RUNS, lambda start: steepest_descent(start, "pl")])
@settings(max_examples=12)
@given(start=starts)
def test_every_fact_holds_on_an_exact_run(run, start):
    shadow = run(start)
    assert shadow.facts
    assert not shadow.broken()


@pytest.mark.parametrize(
    ("run", "bolder", "family"),
    [
        (frank_wolfe, {"D": F(49, 10)}, "diameter"),
        (chambolle_pock, {"L_K": F(199, 100)}, "norm"),
        (mirror_descent, {"L": F(199, 100)}, "relative-smoothness"),
        (mirror_descent, {"mu": F(26, 100)}, "relative-convexity"),
        (inexact_gradient, {"eps": F(59, 100)}, "error"),
        (inexact_gradient, {"eps": 0, "delta": F(1, 100)}, "error"),
        (inexact_prox, {"eps": F(49, 100)}, "error"),
    ],
)
def test_a_bolder_constant_is_broken_by_some_run(run, bolder, family):
    points = [vector(*point) for point in ((3, -4), (1, 0), (0, 1), (-1, -1))]
    assert any(family in run(start, **bolder).broken() for start in points)


def mean_slacks(start, blocks, L_block):
    """Average each fact over all the blocks that the steps may draw."""
    setting = setting_of("coordinate-descent", "convex&blockwise", L=6, L_block=L_block, blocks=blocks, tau=F(1, 5))
    exact, totals = Exact(setting.function_class, [BENT]), Counter()
    for drawn in product(range(blocks), repeat=STEPS):
        indices = iter(drawn)
        shadow = Shadow(setting, exact, start, lambda _, x, i=indices: block_of(exact.gradient(0, x), next(i), blocks))
        totals.update(shadow.slacks())
    return shadow, dict(totals)


@pytest.mark.parametrize("blocks", [2, 3])
@settings(max_examples=4)
@given(start=starts)
def test_the_facts_about_random_blocks_hold_in_the_mean(blocks, start):
    shadow, slacks = mean_slacks(start, blocks, 5)
    assert not shadow.broken(slacks)
    assert not any(x for name, x in slacks.items() if name.startswith("variance"))
    assert any(name.startswith("block") for name in slacks)


def test_a_smaller_curvature_along_blocks_is_broken():
    shadow, slacks = mean_slacks(vector(2, -2), 2, F(49, 10))
    assert shadow.broken(slacks) == {"block"}
