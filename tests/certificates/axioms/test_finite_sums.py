"""The model of a finite sum is trusted, so each of its facts and terms is held to exact expected values."""

from fractions import Fraction as F
from functools import cache
from itertools import product

import finite_sums as concrete
import pytest
from finite_sums import DRAWS, WIDE, Saddles, each_of, functions, mean, numbers, saddles, shuffled, successors, term
from hypothesis import given, settings
from hypothesis import strategies as st

from ratecert.certificates.claims.contraction import requirements
from ratecert.certificates.claims.descents import with_descents
from ratecert.certificates.methods.draws import indices
from ratecert.certificates.settings.setting import Setting, completed
from ratecert.certificates.settings.starts import unknown_starts
from ratecert.certificates.witnesses.families import Quadratic
from ratecert.certificates.witnesses.moments import expected_metrics
from ratecert.inputs.own_methods import resolve

STEPS = {"tau": F(2, 5), "tau1": F(1, 7), "tau2": F(2, 5), "p": F(1, 3)}


STRONG = {"mu": F(1, 10), "L": F(1)}
FINE = {"L_mean": F(8, 15), "L_rms": F(17, 20), "L": F(1), "n": F(3)}
CLASSES = {
    "three": ("strongly-convex", STRONG | {"n": F(3)}, functions(each_of(3, "1/10", "1/2", "1"))),
    "one": ("strongly-convex", STRONG | {"n": F(1)}, functions(each_of(1, "1/10", "1"))),
    "rigid": ("strongly-convex", {"mu": F(1), "L": F(1), "n": F(2)}, functions(each_of(2, "1"))),
    "composite": ("strongly-convex+convex", STRONG | {"n": F(2)}, functions(each_of(2, "1/10", "1"), composite=True)),
    "convex": (
        "convex",
        {"L": F(1), "mu_mean": F(1, 2), "n": F(2)},
        functions(shuffled(("0", "1"), ("1", "1")), one_kink=True),
    ),
    "smooth": ("smooth", FINE | {"mu_mean": F(1, 10)}, functions(WIDE, one_kink=True)),
    "pl": ("pl", FINE | {"mu": F(1, 10)}, functions(WIDE, one_kink=True)),
    "saddle": ("two-sided-pl", STRONG | {"n": F(2)}, saddles()),
    "strong saddle": ("strongly-convex-concave", STRONG | {"n": F(2)}, saddles()),
}
CASES = [
    *product(("saga", "l-svrg"), ("three", "one", "rigid", "composite", "convex", "smooth", "pl")),
    *product(("point_saga",), ("three", "one", "rigid", "convex")),
    *product(("sag", "finito", "saga_apart", "batch_svrg", "extra_svrg", "page"), ("convex",)),
    ("extra_svrg", "pl"),
    ("l-vr-agda", "saddle"),
    ("l-vr-agda", "strong saddle"),
    ("one_index_agda", "saddle"),
]


def method_of(name):
    return resolve(getattr(concrete, name, name), ["mu"])


@cache
def posed(name, case):
    method, (class_name, constants, _) = method_of(name), CLASSES[case]
    steps = {number: STEPS[number] for number in method.numbers}
    setting = Setting.traced(method, completed(method, class_name), constants | steps)
    return method, setting, requirements(setting, 2, start=True)


class World:
    """A world gives each symbol of an unknown member its value at every choice of the indices."""

    def __init__(self, member, problem, free):
        self.member, self.problem, self._free, self._known = member, problem, free, {}
        self.names = sorted({"i", *(drawn.component for drawn in member.drawn.values())} - {""})
        self.draws = list(product(range(problem.n), repeat=len(self.names)))

    def vector(self, vector, draw):
        return sum((x * self.symbol(name, draw) for name, x in vector.coefficients.items()), F(0))

    def symbol(self, name, draw):
        if (name, draw) not in self._known:
            whole, is_part, index = name.partition("@")
            value = self._part(whole, index, draw) if is_part else self._whole(name, draw)
            self._known[name, draw] = value
        return self._known[name, draw]

    def _part(self, name, index, draw):
        def given_first(count):
            return mean(self.symbol(name, other) for other in self.draws if other[:count] == draw[:count])

        place = self.names.index(index) if index else None
        return given_first(0) if place is None else given_first(place + 1) - given_first(place)

    def _drawn(self, name, draw):
        drawn, f = self.member.drawn[name], self.problem
        points = [self.vector(point, draw) for point in drawn.points]
        if not drawn.component:
            return self._free(name)
        i = draw[self.names.index(drawn.component)]
        if "prox" in drawn.meaning:
            return f.change(self._landing(name, draw), i)

        def of(j):
            if isinstance(f, Saddles):
                return (f.grad_x if " in x " in drawn.meaning else f.grad_y)(*points, j)
            if "row" in drawn.meaning:
                return self._free((drawn.meaning, j))
            return f.change(f.centre + points[0], j) if points else f.grad(f.centre, j)

        return of(i) - mean(map(of, range(f.n))) if drawn.is_spread else of(i)

    def _landing(self, name, draw):
        drawn, f = self.member.drawn[name], self.problem
        i, point = draw[self.names.index(drawn.component)], f.centre + self.vector(drawn.points[0], draw)
        return f.prox(point + STEPS["tau"] * f.grad(f.centre, i), STEPS["tau"], i) if "prox" in drawn.meaning else point

    def _of_sum(self, name, draw):
        f, label = self.problem, name[1:]
        if name.startswith("height of "):
            symbol = name.removeprefix("height of ")
            i = draw[self.names.index(self.member.drawn[symbol].component)]
            return f.components[i].height(self._landing(symbol, draw))
        if name[0] == "x" or name == "f*":
            return {"x*": f.centre, "f*": f.grad(f.centre)}.get(name) if "*" in name else self._free(name)
        place, offset, step = next(key for key, sample in self.member._answers.items() if sample.label == label)
        part, point = f.other if place else f, f.centre + self.vector(offset, draw)
        point = (f.other if place else f.components[0]).prox(point, step) if step else point
        return part.height(point) if name[0] == "D" else part.grad(point) - part.grad(f.centre)

    def _whole(self, name, draw):
        if name in self.member.drawn:
            return self._drawn(name, draw)
        if not isinstance(self.problem, Saddles):
            return self._of_sum(name, draw)
        if name not in self.member.model.evaluations:
            return F(0) if name.endswith("*") else self._free(name)
        function, points = self.member.model.evaluations[name]
        return getattr(self.problem, function)(*(self.vector(point, draw) for point in points))

    def expected(self, form):
        def at(draw):
            values = sum(x * self.symbol(name, draw) for name, x in form.values.items())
            products = form.products.items()
            return values + sum(x * self.symbol(a, draw) * self.symbol(b, draw) for (_, a, b), x in products)

        return mean(map(at, self.draws))

    def state(self, symbolic):
        """Read a concrete state off a symbolic one. A table's rows are those at the index i."""
        rows = [(i,) + (0,) * (len(self.names) - 1) for i in range(self.problem.n)]
        return {
            name: [self.vector(held.row("i"), draw) for draw in rows]
            if held.space == "table"
            else self.vector(held, rows[0])
            for name, held in symbolic.items()
        }


def free_numbers(data):
    return cache(lambda _: data.draw(numbers))


def assert_facts_hold(world, owed):
    for name, fact in with_descents(owed).facts.items():
        slack = world.expected(fact)
        assert slack == 0 if name in owed.equalities else slack >= 0, name


@pytest.mark.parametrize(("name", "case"), CASES)
@settings(max_examples=8)
@given(data=st.data())
def test_facts_hold_and_terms_are_those_of_the_step_that_runs(name, case, data):
    method, setting, owed = posed(name, case)
    problem, free, decrease = data.draw(CLASSES[case][2]), free_numbers(data), owed["decrease"]
    assert_facts_hold(world := World(decrease.member, problem, free), decrease)
    # A fresh member gives the first symbols the same names.
    symbolic = (fresh := setting.unknown()).any_state(setting.recurrence)
    fresh.terms(setting.recurrence, symbolic, 2)
    for held in (held for held in symbolic.values() if held.space == "table"):
        held.row("i")
    state = World(fresh, problem, free).state(symbolic)
    following = successors(method, problem, state, setting.parameters, DRAWS[method.step.__name__])
    for label, form in decrease.with_rate.items():
        assert world.expected(form) == term(problem, state, label), label
        after = sum(chance * term(problem, new, label) for chance, new in following)
        assert -world.expected(decrease.fixed[label]) == after, label
    assert_facts_hold(World(owed["domination"].member, problem, free), owed["domination"])


@pytest.mark.parametrize(("name", "case"), [("saga", "composite"), ("finito", "convex"), ("l-svrg", "pl")])
@settings(max_examples=10)
@given(data=st.data())
def test_a_run_starts_with_the_components_at_the_starting_point(name, case, data):
    method, setting, owed = posed(name, case)
    problem, start = data.draw(CLASSES[case][2]), owed["start"]
    assert_facts_hold(world := World(start.member, problem, free_numbers(data)), start)
    x = world.vector(unknown_starts(start.member, setting)["x"], world.draws[0])
    gradients = [problem.grad(x, i) for i in range(problem.n)]
    held = {"x": x, "w": x, "table": gradients, "g_table": gradients, "x_table": [x] * problem.n}
    for label, form in start.fixed.items():
        assert -world.expected(form) == term(problem, {key: held[key] for key in method.state}, label), label


def test_a_fact_with_a_constant_that_is_too_good_is_seen_to_fail():
    method = method_of("l-svrg")
    problem = concrete.Functions([concrete.Bent(a, a, F(0), F(0), F(0)) for a in (F(1), F(-4, 5))], None, F(0))

    def least_slack(L_rms):
        constants = STRONG | {"n": F(2), "L_rms": L_rms, "tau": STEPS["tau"], "p": STEPS["p"]}
        owed = requirements(Setting.traced(method, "finite-sum-pl", constants))["decrease"]
        return min(map(World(owed.member, problem, lambda _: F(1)).expected, owed.facts.values()))

    assert least_slack(F(90, 100)) < 0 <= least_slack(F(91, 100))


def test_the_constants_in_the_mean_square_of_a_saddle_are_attained():
    method, problem = method_of("l-vr-agda"), Saddles([(F(7), F(7), F(7), 0, 0), (F(-1), F(-1), F(-1), 0, 0)])
    constants = {"mu": F(3), "L": F(7), "L_rms": F(5), "L_mean": F(3), "n": F(2)}
    steps = {name: STEPS[name] for name in method.numbers}
    owed = requirements(Setting.traced(method, "finite-sum-two-sided-pl", constants | steps))["decrease"]
    assert_facts_hold(world := World(owed.member, problem, lambda name: F(len(name))), owed)
    slacks = [world.expected(fact) for name, fact in owed.facts.items() if name.startswith("components")]
    assert slacks == [0] * 4


@pytest.mark.parametrize(("L_xy", "L_yx"), [(5, 6), (6, 5), (4, 5), (5, 4)])
def test_each_coupling_in_the_mean_square_binds_its_own_gradient(L_xy, L_yx):
    method, problem = method_of("l-vr-agda"), Saddles([(F(7), F(7), F(7), 0, 0), (F(-1), F(-1), F(-1), 0, 0)])
    constants = {"mu": F(3), "L": F(7), "L_rms": F(5), "L_xy_rms": F(L_xy), "L_yx_rms": F(L_yx), "n": F(2)}
    steps = {name: STEPS[name] for name in method.numbers}
    owed = requirements(Setting.traced(method, "finite-sum-two-sided-pl", constants | steps))["decrease"]
    world = World(owed.member, problem, lambda name: F(sum(map(ord, name))))
    for space, stated in ("x", L_xy), ("y", L_yx):
        slack = sum(world.expected(fact) for name, fact in owed.facts.items() if name.startswith(f"components-{space}"))
        assert (slack > 0, slack < 0) == (stated > 5, stated < 5)


@pytest.mark.parametrize("name", ["L_xy_rms", "L_yx_rms"])
def test_either_coupling_in_the_mean_square_is_one_of_the_mean(name):
    method, problem = method_of("l-vr-agda"), Saddles([(F(7), F(2), F(7), 0, 0), (F(-1), F(2), F(-1), 0, 0)])
    constants = {"mu": F(3), "L": F(7), "L_xy_rms": F(7), "L_yx_rms": F(7), name: F(2), "n": F(2)}
    steps = {number: STEPS[number] for number in method.numbers}
    owed = requirements(Setting.traced(method, "finite-sum-two-sided-pl", constants | steps))["decrease"]
    assert_facts_hold(world := World(owed.member, problem, lambda name: F(sum(map(ord, name)))), owed)
    assert {world.expected(fact) for name, fact in owed.facts.items() if name.startswith("cross")} == {0}


def test_the_size_of_the_model_does_not_grow_with_n():
    method = method_of("saga")
    settings = (Setting.traced(method, method.classes[0], STRONG | {"n": F(n), "tau": F(1, 3)}) for n in (2, 10**50))
    few, many = (requirements(setting)["decrease"] for setting in settings)
    assert (few.facts, few.with_rate) == (many.facts, many.with_rate)


@pytest.mark.parametrize("name", ["saga", "l-svrg", "sgd", "point_saga", "finito", "saga_apart", "page", "l-vr-agda"])
def test_the_moments_of_a_witness_are_those_of_all_its_runs(name):
    method, setting, _ = posed(name, {"l-vr-agda": "strong saddle", "saga": "composite"}.get(name, "three"))
    n = int(setting.parameters["n"])
    shares = [F(1)] + [F(-1, n - 1)] * (n - 1)
    coefficients = {"count": F(1), "apart slope": F(2)}
    if name == "l-vr-agda":
        coefficients |= {"p": F(1, 2), "c": F(1, 4), "q": F(1, 5), "apart p": F(1, 3), "apart c": F(-1, 2)}
        problem, centre = Saddles([(F(1, 2) + s / 3, F(1, 4) - s / 2, F(1, 5), 2 * s, 2 * s) for s in shares]), 0
    else:
        tilt, centre = F(name == "saga"), F(3)
        coefficients |= {"f": F(1, 2), "apart f": F(1, 3), "centre": centre}
        coefficients |= {"g": tilt, "f slope": tilt, "g slope": -tilt} if tilt else {}
        parts = [concrete.Bent(a := F(1, 2) + s / 3, a, F(0), centre, tilt + 2 * s) for s in shares]
        problem = concrete.Functions(parts, concrete.Bent(tilt, tilt, F(0), centre, -tilt), centre)
    start = {variable: F(place + 1) for place, variable in enumerate(method.state)}
    replayed = expected_metrics(setting, Quadratic(coefficients, {v: [x] for v, x in start.items()}), "distance")
    runs = [(F(1), {variable: [x] * n if "table" in variable else x for variable, x in start.items()})]
    for k in range(3 if len(indices(setting.recurrence)) > 1 else 5):
        runs = (
            runs
            if not k
            else [
                (before * chance, new)
                for before, state in runs
                for chance, new in successors(method, problem, state, setting.parameters, DRAWS[method.step.__name__])
            ]
        )
        assert replayed[k] == sum(chance * ((s["x"] - centre) ** 2 + s.get("y", 0) ** 2) for chance, s in runs)
