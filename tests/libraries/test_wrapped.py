from fractions import Fraction
from functools import cache, partial

import numpy as np
import pytest
from planted import CURVATURES, adam, bowl, certificate, faults

import ratecert

torch, optax = pytest.importorskip("torch"), pytest.importorskip("optax")
schedulers, certified = torch.optim.lr_scheduler, cache(ratecert.certify)


def sgd(**settings):
    return ratecert.from_torch(lambda params: torch.optim.SGD(params, **settings))


def chained(*parts):
    return ratecert.from_optax(optax.chain(*parts))


LINEAR = {
    "plain": (sgd(lr=0.5), "gd", {"tau": 0.5}),
    "momentum": (chained(optax.sgd(0.5, 0.3)), "heavy-ball", {"tau": 0.5, "beta": 0.3}),
    "dampening": (sgd(lr=0.5, momentum=0.3, dampening=0.4), "heavy-ball", {"tau": 0.3, "beta": 0.3}),
    "average": (chained(optax.ema(0.5, debias=False), optax.scale(-0.6)), "heavy-ball", {"tau": 0.3, "beta": 0.5}),
    "nesterov": (sgd(lr=1, momentum=0.5, nesterov=True), "nesterov", {"tau": 1, "beta": 0.5}),
    "decay": (sgd(lr=0.5, weight_decay=0.05), "gd", {"tau": 0.5, "mu": 0.15, "L": 1.05}),
}


@pytest.mark.parametrize("name", list(LINEAR))
def test_an_optimiser_gets_the_rate_of_its_method_and_obeys_the_stored_certificate(tmp_path, name):
    wrapped, method, same = LINEAR[name]
    result = ratecert.certify(wrapped, mu=0.1, L=1, out=tmp_path / "mine.json")
    built_in = certified(method, **{"mu": 0.1, "L": 1} | same)
    assert built_in.limit <= result.rate <= built_in.rate + built_in.gap / 100
    assert "recurrence that probing found" in result.warnings[0]
    assert ratecert.check(tmp_path / "mine.json").verdict == "proved"
    assert ratecert.assert_obeys(wrapped, tmp_path / "mine.json").smallest_late_error < 0.01
    assert "recurrence" in faults(sgd(lr=0.49, momentum=0.3), result)


def test_the_first_line_says_whether_it_is_stable_and_how_fast():
    stable, unstable = (str(ratecert.certify(sgd(lr=lr), mu=0.1, L=1)).splitlines()[0] for lr in (1, 2.5))
    assert stable.endswith("torch:SGD is stable: rate 0.81, so the bound falls tenfold in 11 steps.")
    assert "is not stable" in unstable
    assert "stable" not in str(ratecert.certify(sgd(lr=1), mu=0.1, L=1, rate=0.5))


@pytest.mark.parametrize(
    "wrapped",
    [
        ratecert.from_torch(torch.optim.Adam),
        ratecert.from_torch(torch.optim.LBFGS),
        ratecert.from_torch(lambda params: schedulers.ReduceLROnPlateau(torch.optim.SGD(params, lr=0.1))),
        chained(optax.clip_by_global_norm(1e6), optax.sgd(0.1)),
        chained(optax.lion(0.1)),
    ],
    ids=["adam", "l-bfgs", "plateau", "clipping", "lion"],
)
def test_a_nonlinear_optimiser_is_unknown_everywhere(wrapped):
    for result in (
        ratecert.certify(wrapped, mu=0.1, L=1),
        ratecert.theorem(wrapped),
        ratecert.run(wrapped, problem=bowl()),
    ):
        assert (result.verdict, "linear" in result.reason) == ("unknown", True)


def test_a_schedule_is_certified_step_by_step_over_a_horizon():
    halving = ratecert.from_torch(lambda params: schedulers.StepLR(torch.optim.SGD(params, lr=1), 2, 0.5))
    assert "horizon" in ratecert.certify(halving, mu=0.1, L=1).reason
    result = ratecert.certify(halving, L=1, horizon=4)
    listed = ratecert.certify("gd", L=1, tau=[1, 1, 0.5, 0.5], class_="convex")
    assert listed.limit <= result.bound <= listed.bound * Fraction(1001, 1000)
    assert ratecert.assert_obeys(halving, listed).compared_steps == 4
    assert "from step 2 the step is 2.0 times" in faults(sgd(lr=1), result)["recurrence"]


def test_a_theorem_is_in_the_constants_of_the_loss():
    decayed = sgd(lr=0.5, weight_decay=0.1)
    assert ratecert.theorem(decayed, given="L <= 1", rate="1 - (mu + 0.1)/2").verdict == "proved"
    assert ratecert.theorem(decayed, given="L <= 3.95", rate="1 - mu/100").verdict == "refuted"


def test_a_run_takes_the_steps_of_the_code_and_minimises_its_ridge_too():
    centre, settings = np.array([1.0, -2.0, 3.0]), {"lr": 0.5, "momentum": 0.3, "weight_decay": 0.2}
    problem = ratecert.Objective(
        lambda x: CURVATURES @ (x - centre) ** 2 / 2,
        lambda x: CURVATURES * (x - centre),
        x0=[0, 0, 0],
        solution=centre,
        constants={"mu": 0.1, "L": 1},
    )
    result, x = ratecert.run(sgd(**settings), problem=problem, iterations=7), torch.zeros(3, dtype=torch.float64)
    real = torch.optim.SGD([x], **settings)
    for _ in range(7):
        x.grad = torch.tensor(problem.grad(x.numpy()))
        real.step()
    assert (result.verdict, result.certification.parameters["mu"]) == ("held", Fraction(3, 10))
    assert result.final["x"][:, 0] == pytest.approx(x.numpy(), abs=1e-12)
    assert ratecert.assert_obeys(sgd(**settings), result).failures == []


def test_a_weight_decay_that_float32_would_lose_is_named():
    slight = sgd(lr=1e-4, momentum=0.9, weight_decay=1e-5)
    assert "1e-05 x is added to the gradient" in faults(slight, certificate("slow"), checks="recurrence")["recurrence"]


def test_coefficients_in_float32_are_no_error():
    injected = ratecert.from_optax(optax.inject_hyperparams(optax.sgd, hyperparam_dtype=np.float32)(1e-4, 0.9))
    for wrapped in injected, sgd(lr=torch.tensor(1e-4), momentum=0.9):
        assert ratecert.assert_obeys(wrapped, certificate("slow"), checks="recurrence").smallest_late_error < 0.01


def test_adam_is_compared_with_a_reference_or_with_the_other_library():
    in_torch = ratecert.from_torch(torch.optim.Adam)
    for reference in adam, chained(optax.adam(1e-3)):
        assert ratecert.assert_obeys(in_torch, reference).smallest_error < 2e-3
    for reference in chained(optax.adamw(1e-3)), partial(adam, inside=1e-8):
        assert list(faults(in_torch, reference)) == ["recurrence"]


@pytest.mark.parametrize(
    ("attempt", "cause"),
    [
        (lambda: ratecert.from_torch(torch.optim.SGD([torch.zeros(1)])), "a function that builds one"),
        (lambda: ratecert.from_optax(optax.sgd), "such as optax.sgd"),
        (lambda: ratecert.certify(optax.sgd(0.1), mu=0.1, L=1), "from_optax"),
        (lambda: ratecert.assert_obeys(torch.optim.SGD, certificate("gd")), "from_torch"),
        (lambda: ratecert.assert_obeys(sgd(lr=1), certificate("agda")), "torch:SGD takes the vectors x"),
        (lambda: ratecert.certify(ratecert.from_torch(lambda _: torch.optim.SGD([torch.zeros(1)]))), "it is given"),
        (lambda: ratecert.certify(sgd(lr=1), mu=0.1, L=1, weight_decay=1), "own settings fix"),
        (lambda: ratecert.certify(sgd(lr=1, weight_decay=0.1), mu=0.1, L=1, class_="pl"), "does not keep"),
        (lambda: ratecert.sweep(sgd(lr=1), mu="0.1:1", L=1), "cannot be swept"),
    ],
)
def test_refusals_name_the_cause(attempt, cause):
    with pytest.raises(ratecert.InputError, match=cause):
        attempt()


def test_a_reference_with_a_counter_and_a_weight_decay_starts_at_zero():
    def adam(f, x, m, v, t):
        g, t = f.grad(x) + 0.1 * x, t + 1
        m, v = 0.9 * m + 0.1 * g, 0.999 * v + 0.001 * g**2
        return x - 0.01 * m / (1 - 0.9**t) / ((v / (1 - 0.999**t)) ** 0.5 + 1e-8), m, v, t

    def built(kind):
        return ratecert.from_torch(lambda params: kind(params, lr=0.01, weight_decay=0.1))

    assert ratecert.assert_obeys(built(torch.optim.Adam), adam, iterations=100).smallest_error < 0.01
    with pytest.raises(ratecert.Disobeyed):
        ratecert.assert_obeys(built(torch.optim.AdamW), adam, iterations=100)
