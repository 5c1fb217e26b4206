"""Compiles C for this processor, and keeps the builds in the user's cache folder."""

import ctypes
import hashlib
import os
import shlex
import subprocess
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

# Nothing here may change a result by more than a rounding: no -ffast-math.
FLAGS = ("-O3", "-fPIC", "-shared", "-fno-math-errno", "-ffp-contract=fast")
TUNINGS: tuple[list[str], ...] = (["-march=native"], ["-mcpu=native"], [])
SIGNATURE: list[Any] = [*[ctypes.c_void_p] * 2, *[ctypes.c_int64] * 3, ctypes.c_uint64, *[ctypes.c_int64] * 3]


class NoBuild(Exception):
    """A kernel cannot be built, since there is no working compiler."""


def _run(command: list[str], source: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, input=source, capture_output=True, text=True, errors="replace", check=False)


@cache
def _probed(setting: str, _path: str | None) -> tuple[list[str], str]:
    for name in [setting] if setting else ["cc", "gcc", "clang"]:
        for tuning in TUNINGS:
            with suppress(OSError, ValueError):
                command = shlex.split(name) + ([] if "-march" in name else tuning)
                if (macros := _run([*command, "-E", "-dM", "-x", "c", "-"], "").stdout).count("__GNUC__"):
                    return command, macros
    raise NoBuild(f"CC={setting} is no working C compiler" if setting else "no C compiler was found")


def compiler() -> tuple[list[str], str]:
    """Return the compiler's command and its predefined macros, which tell its version and what the processor can do."""
    return _probed(os.environ.get("CC", ""), os.environ.get("PATH"))


def _build(command: list[str], source: str, target: Path) -> None:
    """Compile under another name at first, so that a process that looks for the target finds all of it or nothing."""
    with TemporaryDirectory(dir=target.parent) as folder:
        done = _run([*command, *FLAGS, "-x", "c", "-", "-o", f"{folder}/kernel.so", "-lm"], source)
        if done.returncode:
            faults = [line for line in done.stderr.splitlines() if "error" in line] or [f"status {done.returncode}"]
            raise NoBuild(f"the C compiler failed ({faults[0][:200]})")
        Path(folder, "kernel.so").replace(target)


def _loaded(command: list[str], source: str, target: Path) -> ctypes.CDLL:
    target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with suppress(OSError):
        return ctypes.CDLL(str(target))
    _build(command, source, target)
    return ctypes.CDLL(str(target))


def built(source: str) -> Callable[..., None]:
    """Compile the source, or load its cached build, and return its function `launch`."""
    from platformdirs import user_cache_path

    command, macros = compiler()
    name = hashlib.sha256("\0".join([source, macros, *command, *FLAGS]).encode()).hexdigest()[:40] + ".so"
    try:
        library = _loaded(command, source, user_cache_path("ratecert") / name)
    except OSError:  # The cache folder may be read-only.
        with TemporaryDirectory() as folder:
            try:
                library = _loaded(command, source, Path(folder, name))
            except OSError as error:
                raise NoBuild(f"the kernel cannot be loaded ({error})") from None
    library.launch.argtypes, library.launch.restype = SIGNATURE, None
    return library.launch
