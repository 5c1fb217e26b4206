"""The conformance suite, and then noisy AGDA beside JAX, in double precision. Exits 1 if a target is missed.

`python benchmarks/kernels.py cuda` does this on a GPU. It needs only NumPy, CuPy and JAX, and no installation.
"""

import statistics
import sys
import time
from functools import partial
from pathlib import Path

import numpy as np

sys.path.append(str(Path(__file__).parent.parent))

from conformance import CASES, conform, from_saved
from timing import report

from ratecert.solvers.arrays.backends import load_backend
from ratecert.solvers.execution.kernels.devices import THREADS_IN_BLOCK

NOISE, CHECKPOINTS, REPEATS, PEAK_SIDE = 0.01, 200, 3, 4096
# A multiprocessor of a GPU gets this many blocks, which at d = 10 is more than its registers hold at once.
CPU_RUNS, BLOCKS_EACH = 2048, 4
PROBLEMS = {
    "sine": ("agda-sine", None),
    "quadratic, d = 10": ("agda-quadratic", 10),
    "quadratic, d = 200": ("agda-quadratic", 200),
}
# Each problem has our steps and JAX's, and the least ratio of the speeds.
RACES = {
    "cpu": [(200_000, 20_000, 5), (40_000, 4000, 5), (1000, 1000, 1)],
    "cuda": [(10_000_000, 200_000, 10), (2_000_000, 40_000, 10), (4000, 4000, 10)],
}


def peer(steps, d, runs, iterations):
    """The same steps and noise, with V at as many checkpoints. It is not asked to judge them."""
    import jax
    import jax.numpy as jnp

    jax.config.update("jax_enable_x64", True)
    size, (tau1, tau2) = d or 1, (float(steps[name]) for name in ("tau1", "tau2"))
    P, C = (
        jnp.geomspace(0.1, 1, size)[:, None],
        jnp.array(np.random.default_rng(0).normal(0, 0.5 / size**0.5, (size, size))),
    )

    def grad_x(x, y):
        return P * x + C @ y if d else 2 * x + 3 * jnp.sin(2 * x) * jnp.sin(y) ** 2

    def grad_y(x, y):
        return C.T @ x - P * y if d else (3 * jnp.sin(x) ** 2 - 10) * jnp.sin(2 * y) - 8 * y

    def step(state, key):
        (x, y), errors = state, (NOISE / size) ** 0.5 * jax.random.normal(key, (2, size, runs))
        x = x - tau1 * (grad_x(x, y) + errors[0])
        return (x, y + tau2 * (grad_y(x, y) + errors[1])), None

    def stretch(state, key):
        (x, y), _ = jax.lax.scan(step, state, jax.random.split(key, iterations // CHECKPOINTS))
        return (x, y), jnp.sum(x * x + grad_y(x, y) ** 2, axis=0)

    whole = jax.jit(lambda state: jax.lax.scan(stretch, state, jax.random.split(jax.random.key(0), CHECKPOINTS)))
    return lambda: jax.block_until_ready(whole((jnp.ones((size, runs)),) * 2))


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def runs_on(backend):
    """On a GPU, a run has a thread, and there are enough of them to fill every multiprocessor."""
    if backend != "cuda":
        return CPU_RUNS
    return load_backend(backend).xp.cuda.Device().attributes["MultiProcessorCount"] * BLOCKS_EACH * THREADS_IN_BLOCK


def product_peak(backend):
    """The best speed of a large square product in double precision, in GFLOP/s."""
    on = load_backend(backend)
    square = on.to_device(np.random.default_rng(0).normal(size=(PEAK_SIDE, PEAK_SIDE)))
    least = min(seconds(lambda: on.to_host((square @ square)[:1, :1])) for _ in range(REPEATS + 1))
    return 2 * PEAK_SIDE**3 / least / 1e9


def races(backend):
    """The two take turns, after each has been compiled. Ours is the whole of `run`, with its check and its verdict."""
    runs = runs_on(backend)
    for (name, (saved, d)), (ours, theirs, target) in zip(PROBLEMS.items(), RACES[backend], strict=True):
        options = {"problem": "quadratic", "d": d} if d else {"problem": "sine"}
        run = partial(from_saved, saved, **options, noise=NOISE, seeds=runs, backend=backend)
        first = run(iterations=1)
        other = peer(first.certification.parameters, d, runs, theirs)
        other()
        rounds = [(seconds(partial(run, iterations=ours)), seconds(other)) for _ in range(REPEATS)]
        speeds = [
            runs * n / statistics.median(t) / 1e6
            for n, t in zip((ours, theirs), zip(*rounds, strict=True), strict=True)
        ]
        yield report(f"{name}, {runs:,} runs: million steps a second", speeds[0], "")
        yield report("  JAX", speeds[1], "")
        yield report("  ours over JAX's", speeds[0] / speeds[1], "x", least=target)
        if not first.fused:
            yield report("  the peak of a matrix product", best := product_peak(backend), "GFLOP/s")
            # A step has two products of 2 d^2 operations. The noise and the measures count for nothing.
            for whose, speed in zip(("our", "JAX's"), speeds, strict=True):
                yield report(f"  {whose} share of it", 100 * 4 * d * d * speed / 1e3 / best, "%")


def main(backend="cpu", *only):
    for case in CASES:
        conform(case, backend)
        print(f"{backend} agrees with numpy on {case}", flush=True)
    if "conformance" in only:
        return 0
    import jax

    print("JAX runs on", jax.devices()[0].device_kind)
    return not all(list(races(backend)))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
