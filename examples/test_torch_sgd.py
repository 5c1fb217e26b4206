"""PyTorch's SGD, held to certificates. Run it with `pytest examples`; it is skipped without PyTorch."""

from functools import partial

import pytest

import ratecert

torch = pytest.importorskip("torch")


def torch_sgd(f, x, *, dtype=torch.float32, **settings):
    weights = torch.tensor(x, dtype=dtype)
    optimiser = torch.optim.SGD([weights], **settings)
    while True:
        weights.grad = torch.tensor(f.grad(weights), dtype=dtype)
        optimiser.step()
        yield weights


def test_plain(assert_obeys):
    certificate = ratecert.certify("sgd", mu=0.1, L=1, tau=0.5, sigma2=1)
    assert_obeys(partial(torch_sgd, lr=0.5), certificate)


def test_with_momentum_it_is_the_heavy_ball(assert_obeys):
    certificate = ratecert.certify("heavy-ball", mu=0.1, L=1, tau=0.5, beta=0.5, sigma2=1)
    assert_obeys(partial(torch_sgd, lr=0.5, momentum=0.5), certificate)


def test_dampening_makes_it_another_method(assert_obeys):
    certificate = ratecert.certify("heavy-ball", mu=0.1, L=1, tau=0.5, beta=0.5, sigma2=1)
    with pytest.raises(ratecert.Disobeyed, match="recurrence"):
        assert_obeys(partial(torch_sgd, lr=0.5, momentum=0.5, dampening=0.5), certificate)
