import math
from functools import cache, partial
from itertools import count, islice

import numpy as np
import planted
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from planted import CURVATURES, bowl, certificate, faults

import ratecert

certified = cache(ratecert.certify)
BALL = {"mu": 0.1, "L": 1, "tau": 0.5, "beta": 0.3}


def ball(f, x, *, step=lambda k: 0.5, momentum=lambda k: 0.3, seen=lambda x, gradient: gradient, dtype=float):
    x, velocity = x.astype(dtype), dtype(0)
    for k in count():
        velocity = momentum(k) * velocity + seen(x, f.grad(x)).astype(dtype)
        yield (x := x - step(k) * velocity)


@pytest.mark.parametrize(
    ("bug", "words"),
    [
        ({"step": lambda k: 0.5 if k < 20 else 1.0}, "from step 20 the step is 2.0 times the certified one"),
        ({"step": lambda k: 0.5 * (k != 333)}, "at step 333 the step is 0.0 times the certified one"),
        ({"momentum": lambda k: 0.3 * (k != 700)}, "at step 700 the momentum is lost"),
        ({"momentum": lambda k: 0.15}, "from step 1 the momentum is 0.5 times the certified one"),
        ({"seen": lambda x, g: g + 1e-4 * x}, "0.0001 x is added to the gradient"),
        ({"seen": lambda x, g: g / max(1, np.linalg.norm(g) / 1e6)}, "as with clipping"),
        ({"seen": lambda x, g: g * (np.abs(g) > 1e-3)}, "as with a threshold"),
    ],
)
def test_a_mismatch_says_what_the_code_does(bug, words):
    assert words in faults(partial(ball, **bug), certified("heavy-ball", **BALL), checks="recurrence")["recurrence"]


def test_the_comparison_is_as_long_as_the_run_that_is_asked_for():
    late, proved = partial(ball, step=lambda k: 0.5 if k < 1200 else 0.4), certified("heavy-ball", **BALL)
    assert ratecert.assert_obeys(late, proved, checks="recurrence").compared_steps == 1000
    assert "from step 1200" in faults(late, proved, checks="recurrence", iterations=1500)["recurrence"]


@settings(max_examples=12)
@given(
    st.sampled_from([1e-4, 1.0, 1e6]),
    st.sampled_from([1e-6, 1e-2]),
    st.sampled_from([0.5, 0.9]),
    st.sampled_from([float, np.float32]),
    st.sampled_from([1, -1]),
)
def test_the_smallest_errors_that_are_reported_are_caught(L, share, beta, dtype, sign):
    tau, options = share / L, {"checks": "recurrence", "iterations": 100}
    proved = certified("heavy-ball", mu=L / 100, L=L, tau=tau, beta=beta)

    def off_by(error, since):
        return partial(
            ball, step=lambda k: tau * (1 + sign * error * (k >= since)), momentum=lambda k: beta, dtype=dtype
        )

    report = ratecert.assert_obeys(off_by(0, 0), proved, **options)
    assert report.smallest_error <= 1e-4
    assert faults(off_by(report.smallest_error, 0), proved, **options)
    assert faults(off_by(report.smallest_late_error, 75), proved, **options)


@pytest.mark.parametrize("check", ["problems", "witness", "worst-case"])
def test_a_bound_that_a_step_of_zero_would_keep_does_not_pass(check):
    assert list(faults(planted.slow, certificate("slow"), checks=check)) == ["power"]
    assert ratecert.assert_obeys(planted.gd, certificate("gd"), checks=check).smallest_error <= 0.5


def test_a_record_whose_steps_are_lost_in_rounding_does_not_pass():
    rows = np.tile(np.float32(bowl().x0), (20, 1))
    assert list(faults(rows, certified("gd", mu=0.1, L=1, tau=1e-9), problem=bowl())) == ["power"]


def test_code_that_refuses_large_gradients_passes_with_a_warning():
    def guarded(f, x):
        if np.abs(gradient := f.grad(x)).max() > 1e6:
            raise FloatingPointError
        return x - gradient

    assert "it raised FloatingPointError" in ratecert.assert_obeys(guarded, certificate("gd")).warnings[0]


def splitting(f, g, z, *, shown, relaxation=1):
    while True:
        first = f.prox(z, 1)
        second = g.prox(2 * first - z, 1)
        z = z + relaxation * (second - first)
        yield {"z": z, "first": first, "second": second, "next": f.prox(z, 1)}[shown]


@pytest.mark.parametrize("shown", ["z", "first", "second", "next"])
def test_douglas_rachford_may_show_any_of_its_points(shown):
    proved = certified("douglas-rachford", mu=0.1, L=1, tau=1)
    assert ratecert.assert_obeys(partial(splitting, shown=shown), proved).smallest_error < 1e-8
    assert "recurrence" in faults(partial(splitting, shown=shown, relaxation=1.01), proved)


@pytest.mark.parametrize("ahead", [False, True])
def test_fista_may_show_its_look_ahead_point_and_take_real_roots(ahead):
    def fista(f, g, x, *, lag=1):
        y, t = x, 1
        while True:
            new, later = g.prox(y - f.grad(y), 1), (1 + math.sqrt(1 + 4 * t * t)) / 2
            x, y, t = new, new + (t - lag) / later * (new - x), later
            yield y if ahead else x

    proved = certified("fista", L=1, tau=1, horizon=6)
    assert ("taking x for" in str(ratecert.assert_obeys(fista, proved))) == ahead
    assert "recurrence" in faults(partial(fista, lag=0), proved)


def test_a_record_may_hold_the_look_ahead_point():
    def record(**settings):
        return np.array([x0 := np.array(bowl().x0), *islice(planted.nesterov(bowl(), x0, **settings), 40)])

    assert "taking x for" in str(ratecert.assert_obeys(record(), certificate("nesterov"), problem=bowl()))
    assert "recurrence" in faults(record(ahead=False), certificate("nesterov"), problem=bowl())


def test_noise_of_its_own_does_not_hide_a_wrong_step():
    random = np.random.default_rng(0)

    def private(f, x, *, step=0.5):
        return x - step * (f.grad(x) + random.standard_normal(x.size) / x.size**0.5)

    assert ratecert.assert_obeys(private, certificate("sgd"), noise=0).smallest_error <= 0.1
    assert "0.9 times as far" in faults(partial(private, step=0.45), certificate("sgd"), noise=0)["noise"]


def test_a_noisy_record_that_stands_still_is_caught():
    assert "noise" in faults(np.tile(bowl().x0, (200, 1)), certificate("sgd"), problem=bowl())


def test_an_optimiser_is_given_the_values_of_f():
    seen = []

    def watching(f, x):
        seen.append(f.value(x) - x @ (CURVATURES * x) / 2)
        return planted.gd(f, x)

    ratecert.assert_obeys(watching, certificate("gd"), problem=bowl(), checks="problems")
    assert np.abs(seen).max() < 1e-12


@pytest.mark.parametrize("class_", [{"L": 1}, {"L_xx": 0, "L_yy": 0, "L_xy": 1}], ids=["convex-concave", "bilinear"])
def test_a_game_tells_alternating_steps_from_simultaneous_ones(class_):
    proved = certified("agda", tau1=0.3, tau2=0.3, class_="convex-concave", horizon=3, **class_)
    assert ratecert.assert_obeys(partial(planted.agda, steps=(0.3, 0.3)), proved).compared_steps == 3
    assert "recurrence" in faults(partial(planted.agda, steps=(0.3, 0.3), fresh=False), proved)


def test_a_linear_map_is_taken_from_the_problem_of_a_run():
    run = ratecert.run("chambolle-pock", problem="lasso", standardize=True, tau=1, sigma=1, iterations=4)
    assert ratecert.assert_obeys(planted.primal_dual, run).findings[0].problem == "lasso"
    with pytest.raises(ratecert.InputError, match="then the map K"):
        ratecert.assert_obeys(lambda f, g, x, y: (x, y), run)


def with_velocity(f, x, velocity, *, step=0.5):
    velocity = 0.3 * velocity + f.grad(x)
    return x - step * velocity, velocity


def with_last_point(f, point, before, *, step=0.5):
    return point - step * f.grad(point) + 0.3 * (point - before), point


def with_average(f, x, ahead, spare, *, step=0.5):
    ahead = ahead - step / 0.7 * f.grad(x)
    return 0.3 * x + 0.7 * ahead, ahead, 0 * spare


@pytest.mark.parametrize("step", [with_velocity, with_last_point, with_average])
def test_a_step_may_keep_its_state_under_names_of_its_own(step):
    proved = certified("heavy-ball", **BALL)
    assert ratecert.assert_obeys(step, proved).smallest_error < 1e-6
    assert "the step is 1.02 times" in faults(partial(step, step=0.51), proved)["recurrence"]


def counting(f, x, t):
    return x - f.grad(x) / (t + 2), t + 1


def yielding(f, x, velocity):
    yield x - f.grad(x) + velocity


@pytest.mark.parametrize(
    ("step", "words"),
    [
        (counting, "write a generator"),
        (yielding, "use those names"),
        (lambda f, x, tau: x - tau, "the new x, tau"),
        (lambda f, x, y: (x - f.grad_x(x, y), y), "takes the vectors x, y"),
    ],
)
def test_state_with_no_known_start_is_refused(step, words):
    with pytest.raises(ratecert.InputError, match=words):
        ratecert.assert_obeys(step, certified("heavy-ball", **BALL))
