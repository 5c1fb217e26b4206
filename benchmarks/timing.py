"""Whole-process times and peak memory."""

import os
import statistics
import subprocess
import sys
import time

REPEATS = 7
# An installed package has its bytecode.
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}


def ratecert(line, *more):
    return [sys.executable, "-m", "ratecert", *line.split(), *map(str, more)]


def importing(modules):
    return [sys.executable, "-c", f"import {modules}"]


def measure(command, worst=1):
    """In seconds. Exit status 1 is an answer too, unless the `worst` is 0."""
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, env=ENVIRONMENT)
    _, status, _ = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in (0, worst):
        raise SystemExit(f"exit status {process.returncode} from {' '.join(command)}")
    return time.perf_counter() - start


def peak(command):
    """In MiB. A process inherits its parent's peak, so a small one stands between."""
    program = "import os, sys; print(os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)[2].ru_maxrss)"
    done = subprocess.run([sys.executable, "-S", "-c", program, *command], capture_output=True, text=True, check=True)
    return int(done.stdout.split()[-1]) / 1024


def medians(commands):
    """The commands take turns, so that a busy moment slows them all."""
    rounds = [{name: measure(command) for name, command in commands.items()} for _ in range(REPEATS)]
    return {name: statistics.median(times[name] for times in rounds) for name in commands}


def report(name, figure, unit, most=None, least=None):
    """Prints a row, and returns whether it meets its target."""
    met = (most is None or figure <= most) and (least is None or figure >= least)
    limit = f"at most {most:.4g}" if most else f"at least {least:.4g}" if least else ""
    target = limit and f"{limit} {unit}: {'met' if met else 'MISSED'}"
    print(f"{name:<52}{figure:>9.3g} {unit:<4}{target}", flush=True)
    return met
