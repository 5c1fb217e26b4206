"""array-api-strict and the emulated CuPy refuse to mix devices or to hand an array to NumPy. Neither is a GPU run."""

import sys
from types import SimpleNamespace

import array_api_strict as strict
import emulated_cupy
import numpy as np
import pytest
from finite_sums import point_saga, saga_apart

import ratecert
from ratecert.solvers.arrays.backends import BACKENDS, Backend
from ratecert.solvers.execution.kernels.devices import Cuda

OTHER, HOST = strict.Device("device1"), strict.Device("CPU_DEVICE")
STRICT = Backend(strict, lambda a: strict.asarray(a, device=OTHER), lambda a: np.from_dlpack(a.to_device(HOST)))
OWN = {"x0": [1.0, 2.0], "y0": [0.0, 1.0], "constants": {"mu": 1, "L": 1}}
GRADIENTS = lambda x, y: x + y, lambda x, y: x - y
CASES = [
    {"problem": "sine", "tau1": 0.0005, "tau2": 0.03},
    {"problem": "quadratic", "tau1": 0.02, "tau2": 0.5, "class_": "strongly-convex-concave"},
    {"problem": "robust-least-squares", "standardize": True, "tau1": 0.05, "tau2": 0.25},
    {"problem": ratecert.Problem(*GRADIENTS, **OWN), "tau1": 0.05, "tau2": 0.5},
    {"problem": ratecert.Problem(*GRADIENTS, **OWN, batched=True), "tau1": 0.05, "tau2": 0.5},
]


@pytest.fixture(params=["strict", "emulated", "emulated without kernels", pytest.param("cuda", marks=pytest.mark.gpu)])
def backend(request, monkeypatch):
    monkeypatch.setitem(BACKENDS, "strict", lambda: STRICT)
    if request.param.startswith("emulated"):
        monkeypatch.setitem(sys.modules, "cupy", emulated_cupy)
    if request.param.endswith("kernels"):
        monkeypatch.setattr(Cuda, "most_held", 0)
    return "strict" if request.param == "strict" else "cuda"


@pytest.mark.slow
@pytest.mark.parametrize("method", ["agda", "gda"])
@pytest.mark.parametrize("case", CASES)
def test_another_device_gives_numpys_run(backend, method, case):
    on_host, on_device = (ratecert.run(method, backend=name, iterations=40, **case) for name in ("numpy", backend))
    assert on_device.verdict == on_host.verdict == "held"
    np.testing.assert_allclose(on_device.trace, on_host.trace, rtol=1e-9)
    for name in "xy":
        np.testing.assert_allclose(on_device.final[name], on_host.final[name], rtol=1e-9, atol=1e-12)


@pytest.mark.parametrize(
    ("method", "case"),
    [
        ("nesterov", {"problem": "logistic", "standardize": True, "tau": "1/L", "beta": 0.5}),
        ("fista", {"problem": "lasso", "standardize": True, "tau": "1/L", "horizon": 4}),
        ("davis-yin", {"problem": "nonnegative-lasso", "standardize": True, "tau": "1/L", "horizon": 2}),
        ("subgradient", {"problem": "residual-norm", "standardize": True, "tau": 10, "horizon": 4}),
        ("forward-reflected-backward", {"problem": "bilinear", "box": 1, "l2": 0.1, "tau": 0.3}),
        ("halpern", {"problem": "bilinear", "horizon": 4}),
        ("frank-wolfe", {"problem": "constrained-lasso", "standardize": True, "horizon": 4}),
        ("chambolle-pock", {"problem": "lasso", "standardize": True, "tau": 5, "sigma": 5, "horizon": 2}),
        ("mirror-descent", {"problem": "relative-entropy", "tau": 1, "horizon": 4}),
        ("coordinate-descent", {"problem": "quadratic", "tau": 1}),
        ("steepest-descent", {"problem": "quadratic"}),
        ("gd", {"problem": "quadratic", "class_": "strongly-convex&inexact", "eps": 0.1, "delta": 0.1, "tau": 1}),
    ],
)
def test_another_device_gives_numpys_run_on_a_sum(backend, method, case):
    on_host, on_device = (ratecert.run(method, backend=name, iterations=8, **case) for name in ("numpy", backend))
    assert on_device.verdict == on_host.verdict == "held"
    np.testing.assert_allclose(on_device.final["x"], on_host.final["x"], rtol=1e-9, atol=1e-12)


@pytest.mark.parametrize(
    ("method", "case"),
    [
        ("sgd", {"problem": "logistic", "standardize": True, "batch": 4, "noise": 1e-4, "tau": 1}),
        ("agda", {"problem": "robust-least-squares", "standardize": True, "batch": 64, "tau1": 1e-5, "tau2": 0.01}),
        ("svrg", {"problem": "quadratic", "kappa": 1, "components": 4}),
        ("vr-agda", {"problem": "quadratic", "components": 10}),
        ("katyusha", {"problem": "least-squares", "standardize": True, "l2": 0.01, "m": 10}),
        ("saga", {"problem": "lasso", "standardize": True, "tau": 2}),
        ("l-svrg", {"problem": "logistic", "standardize": True, "tau": 0.5, "p": 0.2}),
        (point_saga, {"problem": "logistic", "standardize": True, "tau": 5}),
        (point_saga, {"problem": "quadratic", "components": 4, "tau": 1}),
        (saga_apart, {"problem": "quadratic", "components": 4, "tau": 0.05, "p": 0.5}),
        pytest.param(
            "l-vr-agda",
            {"problem": "robust-least-squares", "standardize": True, "tau1": 5e-5, "tau2": 1e-4, "p": 0.1},
            marks=pytest.mark.slow,
        ),
    ],
)
def test_another_device_gives_numpys_random_run(backend, method, case):
    on_host, on_device = (
        ratecert.run(method, backend=name, iterations=40, seeds=3, **case) for name in ("numpy", backend)
    )
    assert on_device.verdict == on_host.verdict == "held"
    for name, final in on_host.final.items():
        np.testing.assert_allclose(on_device.final[name], final, rtol=1e-9, atol=1e-12)


WIDE = np.random.default_rng(0).normal(size=(6, 40)), np.arange(6) % 2


@pytest.mark.parametrize(
    ("method", "case"),
    [
        ("gd", {"problem": "logistic", "tau": "1/L"}),
        ("douglas-rachford", {"problem": "lasso", "tau": "1/L", "horizon": 2}),
        ("chambolle-pock", {"problem": "lasso", "tau": 0.1, "sigma": 0.1, "horizon": 2}),
        ("agda", {"problem": "robust-least-squares", "tau1": "0.5/L_xx", "tau2": "1/L_yy"}),
    ],
)
def test_another_device_gives_numpys_run_on_a_wide_table(backend, method, case):
    on_host, on_device = (
        ratecert.run(method, backend=name, data=WIDE, iterations=8, **case) for name in ("numpy", backend)
    )
    assert on_device.verdict == on_host.verdict == "held"
    np.testing.assert_allclose(on_device.final["x"], on_host.final["x"], rtol=1e-9, atol=1e-12)


def run_own(gradient):
    bowl = ratecert.Objective(
        lambda x: x @ x / 2, gradient, x0=[1.0, 2.0], solution=[0, 0], constants={"mu": 1, "L": 1}
    )
    return ratecert.run("gd", problem=bowl, tau=0.5, backend="cuda", iterations=5, engine="lemma")


def test_a_users_problem_is_handed_cupy_arrays(monkeypatch):
    monkeypatch.setitem(sys.modules, "cupy", emulated_cupy)
    kinds = set()
    assert run_own(lambda x: kinds.add(type(x)) or x).verdict == "held"
    assert kinds == {emulated_cupy.ndarray}
    assert run_own(lambda x: 3 * x).verdict == "violated"
    with pytest.raises(ratecert.InputError, match="grad returned float32"):
        run_own(lambda x: x.astype(np.float32))


def test_the_emulation_refuses_what_cupy_does():
    assert not any(hasattr(emulated_cupy, name) for name in ("vecdot", "isdtype", "permute_dims"))
    ours = emulated_cupy.zeros(2)
    for mistake in np.asarray, np.ones(2).__add__, lambda x: np.vecdot(x, x), lambda x: emulated_cupy.clip(x, max=1):
        with pytest.raises(TypeError):
            mistake(ours)


def no_driver(size):
    raise RuntimeError("cudaErrorInsufficientDriver:\nCUDA driver version is insufficient")


@pytest.mark.parametrize(("cupy", "cause"), [(None, "needs CuPy"), (SimpleNamespace(zeros=no_driver), "no usable GPU")])
def test_cuda_without_it_gives_one_message(cli, monkeypatch, cupy, cause):
    monkeypatch.setitem(sys.modules, "cupy", cupy)
    done = cli("run agda --problem sine --backend cuda")
    assert (done.status, done.out, done.err.count("\n")) == (2, "", 1)
    assert cause in done.err


@pytest.mark.parametrize(
    "case",
    [
        {"problem": "ridge-prior", "standardize": True, "batch": 8, "noise": 0.1, "N": 4},
        {"problem": "logistic-prior", "standardize": True, "N": 3},
        {"problem": "ridge-weight", "standardize": True},
        {"problem": "mean-variance", "batch": 8},
        {"problem": "robust-least-squares", "standardize": True, "batch": 64},
    ],
)
def test_another_device_gives_numpys_alset(backend, case):
    on_host, on_device = (
        ratecert.run("alset", backend=name, iterations=10, seeds=3, T=2, engine="lemma", **case)
        for name in ("numpy", backend)
    )
    assert on_device.verdict == on_host.verdict != "violated"
    for name, final in on_host.final.items():
        np.testing.assert_allclose(on_device.final[name], final, rtol=1e-9, atol=1e-12)
