import platform
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import conformance
import emulated_cupy
import kernels
import numpy as np
import pytest
from cuda.bindings import nvrtc
from documents import ROOT

import ratecert
from ratecert.solvers.arrays.draws import Draws
from ratecert.solvers.execution.kernels import builds, programs
from ratecert.solvers.execution.kernels.devices import Cpu, Cuda
from ratecert.solvers.execution.kernels.fused import Fused

SINE = partial(conformance.from_saved, "agda-sine", problem="sine", noise=0.01)


@pytest.fixture
def emulated(monkeypatch):
    monkeypatch.setitem(sys.modules, "cupy", emulated_cupy)
    monkeypatch.setattr(emulated_cupy, "sources", [])
    monkeypatch.setattr(emulated_cupy, "launches", [])
    return emulated_cupy


def compiled_for_a_gpu(source):
    """Return what the assembler says of the kernel."""
    _, program = nvrtc.nvrtcCreateProgram(source.encode(), b"kernel.cu", 0, [], [])
    (status,) = nvrtc.nvrtcCompileProgram(program, 2, [b"--gpu-architecture=sm_80", b"--ptxas-options=-v"])
    nvrtc.nvrtcGetProgramLog(program, log := b" " * nvrtc.nvrtcGetProgramLogSize(program)[1])
    assert status == nvrtc.nvrtcResult.NVRTC_SUCCESS, log.decode()
    return log.decode()


@pytest.mark.parametrize("case", list(conformance.CASES))
def test_the_cpu_conforms(case):
    conformance.conform(case, "cpu")


@pytest.mark.slow
@pytest.mark.parametrize("case", list(conformance.CASES))
def test_the_cuda_branch_conforms_on_the_host_and_compiles_for_a_gpu(emulated, case):
    conformance.conform(case, "cuda")
    assert "registers" in compiled_for_a_gpu(emulated.sources[0])


def test_a_small_dense_step_needs_no_local_memory_on_a_gpu(emulated):
    conformance.from_saved("agda-quadratic", problem="quadratic", d=10, noise=0.01, backend="cuda", iterations=1)
    assert " 0 bytes stack frame, 0 bytes spill stores" in compiled_for_a_gpu(emulated.sources[0])


def test_the_race_fills_the_device(emulated):
    SINE(backend="cuda", seeds=kernels.runs_on("cuda"), iterations=1)
    assert emulated.launches == [kernels.BLOCKS_EACH * emulated.cuda.Device().attributes["MultiProcessorCount"]]


def test_each_counter_of_a_draw_has_a_thread(emulated):
    drawn = Cuda(emulated).draws(7, range(3, 67)).normals(400)
    np.testing.assert_allclose(emulated.asnumpy(drawn), Draws(7, range(3, 67)).normals(400), 0, 1e-14)
    assert emulated.launches == [64 * 100 // 128]


ALONE = """
import runpy, sys, emulated_cupy
sys.modules |= dict.fromkeys("flint scipy sympy z3 clarabel cvxpy lark click rich matplotlib platformdirs".split())
sys.modules |= dict.fromkeys(["pyarrow", "threadpoolctl"])
sys.modules["cupy"], sys.argv = emulated_cupy, ["kernels.py", "cuda", "conformance"]
sys.path.insert(0, "../../benchmarks")
runpy.run_path("../../benchmarks/kernels.py", run_name="__main__")
"""


@pytest.mark.slow
def test_the_gpu_command_needs_only_numpy_and_cupy():
    done = subprocess.run(
        [sys.executable, "-c", ALONE], cwd=ROOT / "tests" / "support", capture_output=True, text=True, check=False
    )
    assert (done.returncode, done.stdout.count("agrees")) == (0, len(conformance.CASES)), done.stderr


def my_secret_name(f, x, hidden_velocity, *, tau, beta=0.123456789):
    hidden_velocity = beta * hidden_velocity + f.grad(x)
    return x - tau * hidden_velocity, hidden_velocity


@pytest.mark.slow
@pytest.mark.parametrize(
    ("method", "case"),
    [
        ("agda", {"problem": "robust-least-squares", "tau1": 0.1, "tau2": 0.25}),
        ("sgd", {"problem": "logistic", "tau": 1, "batch": 4, "noise": 1e-4, "seeds": 5}),
        ("davis-yin", {"problem": "nonnegative-lasso", "tau": "1/L", "horizon": 2}),
        ("subgradient", {"problem": "residual-norm", "tau": 10, "horizon": 4, "over": "best"}),
        ("gd", {"problem": "least-squares", "tau": 1e9}),
        ("alset", {"problem": "logistic-prior", "batch": 4, "T": 2, "N": 3, "seeds": 2, "engine": "lemma"}),
        ("alset", {"problem": "mean-variance", "standardize": False, "noise": 1e-4, "T": 2, "seeds": 2}),
        (my_secret_name, {"problem": "least-squares", "tau": "1/L", "noise": 1}),
    ],
)
def test_data_and_a_users_method_are_fused_and_nothing_of_theirs_reaches_the_source(monkeypatch, method, case):
    sources, source_of = [], programs.source_of
    monkeypatch.setattr(programs, "source_of", lambda *parts: sources.append(source_of(*parts)) or sources[-1])
    options = {"standardize": True, "iterations": 60, **case}
    ours, theirs = (ratecert.run(method, backend=name, **options) for name in ("numpy", "cpu"))
    if case.get("tau") == 1e9:
        assert (theirs.reason, theirs.iterations, "overflowed" in theirs.reason) == (ours.reason, ours.iterations, True)
    else:
        conformance.require_agreement(ours, theirs)
    assert theirs.fused
    assert not any(word in sources[0] for word in ("secret", "hidden", "123456789"))


FUNCTIONS = {
    np.sin: np.concatenate([np.linspace(-10, 10, 999), np.geomspace(1e-9, 9e5, 999), np.geomspace(1e6, 1e300, 99)]),
    np.exp: np.linspace(-700, 700, 999),
    np.expm1: np.geomspace(1e-20, 50, 999) * np.resize([1, -1], 999),
    np.log1p: np.concatenate([np.geomspace(1e-20, 1e300, 999), -np.geomspace(1e-20, 0.99, 99)]),
    np.tanh: np.geomspace(1e-20, 900, 999) * np.resize([1, -1], 999),
    np.sign: np.array([-2, 0, 3, np.nan]),
    partial(np.maximum, 0.5): np.array([-1, 1, np.nan, np.inf]),
    partial(np.logaddexp, 0): np.linspace(-700, 900, 999),
}


@pytest.mark.parametrize("compiler", ["cc", *["cc -march=x86-64"] * (platform.machine() == "x86_64")])
def test_each_function_of_the_kernel_is_right_to_a_few_roundings(monkeypatch, compiler):
    monkeypatch.setenv("CC", compiler)
    points = [np.resize(x, (1, 2097)) for x in FUNCTIONS.values()]
    fused = Fused(Cpu(), points, lambda x, *_: x, lambda x: [f(z) for f, z in zip(FUNCTIONS, x, strict=True)], 0)
    for function, x, found in zip(FUNCTIONS, points, fused.advance(0), strict=True):
        np.testing.assert_allclose(found, function(x[0]), 1e-15, 4e-16 * (function is np.sin), err_msg=str(function))


def test_random_numbers_are_the_same_under_any_split():
    whole, plain = Cpu(3).draws(2**64 - 1, range(70)), Draws(2**64 - 1, range(70))
    part = Cpu(1).draws(2**64 - 1, range(33, 70))
    for count in 1, 6, 3001:
        normals, uniforms = whole.normals(count), whole.uniforms(count)
        np.testing.assert_allclose(normals, plain.normals(count), 0, 1e-14)
        np.testing.assert_array_equal(uniforms, plain.uniforms(count))
        np.testing.assert_array_equal(normals[:, 33:], part.normals(count))


def test_a_run_is_the_same_under_any_split_of_its_steps_and_threads(monkeypatch):
    whole = SINE(backend="cpu", seeds=100, iterations=4001)
    monkeypatch.setattr(Cpu, "most_work", 10**5)
    monkeypatch.setattr("ratecert.solvers.execution.kernels.devices.SHARED_FROM", 1)
    monkeypatch.setattr("ratecert.solvers.execution.kernels.devices.cores", lambda: 5)
    split = SINE(backend="cpu", seeds=100, iterations=4001)
    assert (split.trace, split.final["x"].tolist()) == (whole.trace, whole.final["x"].tolist())


def test_the_default_is_the_cpu_where_that_repays():
    short, long = SINE(iterations=100), SINE(iterations=30_000)
    assert (short.backend, "too short" in short.notice, short.notice in str(short)) == ("numpy", True, True)
    assert (long.backend, long.fused, long.notice) == ("cpu", True, None)


@pytest.mark.parametrize("broken", ["no-such-compiler", "cc -Dlaunch=1"])
def test_without_a_compiler_the_default_is_numpy(monkeypatch, broken):
    monkeypatch.setenv("CC", broken)
    monkeypatch.setattr("ratecert.api.run.placement.BUILD_SECONDS", 0)
    found = SINE(iterations=200)
    assert (found.verdict, found.backend, "this run used NumPy" in found.warnings[0]) == ("held", "numpy", True)
    with pytest.raises(ratecert.InputError, match="--backend numpy"):
        SINE(iterations=1, backend="cpu")


def test_builds_are_shared_between_values_and_survive_races_and_damage(monkeypatch, tmp_path):
    monkeypatch.setattr("platformdirs.user_cache_path", lambda _: tmp_path / "first")
    with ThreadPoolExecutor(3) as pool:
        assert len(list(pool.map(builds.built, ["void launch(void) {}"] * 3))) == 3
    (build,) = (tmp_path / "first").iterdir()
    monkeypatch.setattr("platformdirs.user_cache_path", lambda _: tmp_path)
    (tmp_path / build.name).write_bytes(b"damaged")
    builds.built("void launch(void) {}")
    assert (tmp_path / build.name).read_bytes() == build.read_bytes()
    for tau in 0.3, 0.7:
        ratecert.run("gd", problem="quadratic", tau=tau, engine="lemma", backend="cpu", iterations=1)
    assert len(list(tmp_path.glob("*.so"))) == 2
    monkeypatch.setattr("platformdirs.user_cache_path", lambda _: build / "no folder")
    assert builds.built("void launch(void) {}")


def test_a_users_own_gradient_is_called_and_never_traced():
    calls = []
    bowl = ratecert.Objective(
        lambda x: x @ x / 2, lambda x: calls.append(x) or x, x0=[1.0], solution=[0], constants={"mu": 1, "L": 1}
    )
    found = ratecert.run("gd", problem=bowl, tau=0.5, backend="cpu", iterations=20, seeds=1, engine="lemma")
    assert (found.verdict, found.fused, len(calls) >= 20) == ("held", False, True)
