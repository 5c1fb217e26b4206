"""Takes a PyTorch optimiser from its settings to a rate, a run on a model, and tests of its code.

Run it with `pytest examples`. It is skipped without PyTorch.
"""

import itertools

import pytest

import ratecert

torch = pytest.importorskip("torch")


def sgd(**settings):
    return ratecert.from_torch(lambda params: torch.optim.SGD(params, **settings))


MINE = sgd(lr=0.2, momentum=0.5, weight_decay=0.01)


def test_the_settings_are_stable_and_larger_ones_are_not():
    result = ratecert.certify(MINE, mu=0.5, L=3)
    assert result.verdict == "proved"
    assert result.rate < 0.8
    assert ratecert.certify(sgd(lr=2, momentum=0.5), mu=0.5, L=3).verdict == "refuted"


def test_a_model_trains_as_its_estimated_constants_promise(assert_obeys):
    torch.manual_seed(0)
    model, features = torch.nn.Linear(3, 1), torch.randn(200, 3)
    target = features @ torch.tensor([[1.0], [-2.0], [0.5]]) + 0.1 * torch.randn(200, 1)

    def loss(parameters):
        return torch.nn.functional.mse_loss(torch.func.functional_call(model, parameters, features), target)

    problem = ratecert.Objective.from_loss(loss, x0=dict(model.named_parameters()))
    assert ratecert.check_problem(problem).verdict == "held"
    run = ratecert.run(MINE, problem=problem, iterations=50)
    assert (run.verdict, list(run.estimated)) == ("held", ["mu", "L", "solution"])
    with pytest.warns(UserWarning, match="not certified for your problem"):
        assert_obeys(MINE, run)


def test_nesterov_is_the_textbook_method_on_its_look_ahead_point(assert_obeys):
    certificate = ratecert.certify("nesterov", mu=0.1, L=1, tau=1, beta=0.5)
    report = assert_obeys(sgd(lr=1, momentum=0.5, nesterov=True), certificate)
    assert report.smallest_error < 1e-4


def test_a_scheduler_that_was_left_on_is_found(assert_obeys):
    scheduled = ratecert.from_torch(lambda params: torch.optim.lr_scheduler.StepLR(torch.optim.SGD(params, lr=1), 300))
    with pytest.raises(ratecert.Disobeyed, match=r"from step 300 the step is 0\.1 times the certified one"):
        assert_obeys(scheduled, ratecert.certify("gd", mu=0.1, L=1, tau=1))


def test_adam_has_no_rate_but_follows_its_formulas(assert_obeys):
    def reference(f, x):
        m = v = 0
        for k in itertools.count(1):
            g = f.grad(x)
            m, v = 0.9 * m + 0.1 * g, 0.999 * v + 0.001 * g**2
            yield (x := x - 0.001 * m / (1 - 0.9**k) / ((v / (1 - 0.999**k)) ** 0.5 + 1e-8))

    adam = ratecert.from_torch(torch.optim.Adam)
    assert "not linear" in ratecert.certify(adam, mu=0.1, L=1).reason
    assert_obeys(adam, reference)
