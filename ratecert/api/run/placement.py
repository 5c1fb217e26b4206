"""Chooses a run's back end, and whether its steps are fused into a kernel."""

from collections.abc import Callable
from contextlib import ExitStack
from typing import Any, TypeVar

from ratecert.api.run.job import Job
from ratecert.certificates.core.errors import InputError
from ratecert.inputs.defaults import SEEDS
from ratecert.solvers.arrays.backends import HOST, load_backend
from ratecert.solvers.arrays.draws import Draws
from ratecert.solvers.arrays.nodes import Untraceable
from ratecert.solvers.arrays.threads import threads_for
from ratecert.solvers.execution.kernels.builds import NoBuild, compiler
from ratecert.solvers.execution.kernels.devices import Cpu, Cuda, Device
from ratecert.solvers.problems import WITNESS

Result = TypeVar("Result")
# A build takes about so long. NumPy spends so long on each call of an oracle, and on each number that it gives.
BUILD_SECONDS, CALL_SECONDS, NUMBER_SECONDS, RANDOM_SECONDS = 1.0, 2e-5, 1e-8, 3e-8


class Placement(ExitStack):
    """A built-in problem is posed on the host, to be traced. Only if that fails is it posed again on `backend`."""

    def __init__(self, job: Job) -> None:
        super().__init__()
        self.name, self.backend = job.backend or "numpy", load_backend(job.backend or "numpy")
        # A user's own gradients may do anything, such as draw noise, that a trace would freeze.
        self._is_traced = isinstance(job.poser.problem, str) and job.poser.problem != WITNESS and not job.passes
        if job.poser.source.is_sparse:
            if self.name == "cuda":
                raise InputError("sparse features stay on the host: leave out --backend cuda")
            self._is_traced = False
        self._device: Device | None = (
            Cpu() if self.name == "cpu" else Cuda(self.backend.xp) if self.name == "cuda" else None
        )
        self._job, self._is_fused, self._notice, self.warnings = job, False, "", list[str]()
        if job.scheduler is not None:
            if job.backend not in (None, "cpu"):
                raise InputError(f"a cluster runs the cpu back end, not {self.name}")
            from ratecert.runtime.clusters import Cluster, connected

            self.name, self._device = "cpu", Cluster(self.enter_context(connected(job.scheduler)))
        elif self.name == "cpu":
            self._built(compiler)
        self.first_backend = HOST if self._device and self._is_traced else self.backend

    def _built(self, build: Callable[[], Result]) -> Result | None:
        try:
            return build()
        except NoBuild as fault:
            if self._job.backend or self._job.scheduler:
                raise InputError(f"{fault}: install gcc or clang, or give --backend numpy") from None
            self.name, self._device = "numpy", None
            self.warnings.append(f"{fault}, so this run used NumPy")
            return None

    def size_up(self, calls: int, numbers: int, *, is_random: bool) -> None:
        """Choose the back end for so many calls of an oracle, each of which gives so many numbers over all the runs."""
        if self._job.poser.source.data is not None:
            self.enter_context(threads_for(numbers // SEEDS))
        if self._job.backend or self._device or not self._built(compiler):
            return
        if calls * (CALL_SECONDS + numbers * (RANDOM_SECONDS if is_random else NUMBER_SECONDS)) < BUILD_SECONDS:
            self._notice = "The run is too short to repay compiling it, so it used NumPy."
        else:
            self.name, self._device = "cpu", Cpu()

    def fused(self, run: Callable[[Device], Result] | None) -> Result | None:
        """Return what `run` builds on the device, or None if the work is left to arrays."""
        if (device := self._device) is None:
            return None
        try:
            if run is None or not self._is_traced:
                raise Untraceable("this method or problem has no kernel")
            found = self._built(lambda: run(device))
        except Untraceable as cause:
            if self._job.scheduler is not None:
                raise InputError(f"only a kernel can be split over a cluster, and {cause}") from None
            self._notice = f"The run used arrays, and compiled only its random numbers: {cause}."
            return None
        self._is_fused = found is not None
        return found

    def draws(self, runs: int) -> Draws:
        seed, device = self._job.seed, self._device
        return (device and self._built(lambda: device.draws(seed, range(runs)))) or Draws(seed, range(runs))

    @property
    def facts(self) -> dict[str, Any]:
        return {"backend": self.name, "fused": self._is_fused, "notice": self._notice or None}
