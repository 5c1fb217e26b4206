"""Finds how small an error the checks of a bound would catch, by planting one. The recurrence measures its own."""

from collections.abc import Callable, Collection, Mapping, Sequence
from math import inf

from ratecert.certificates.methods.recurrence import State
from ratecert.solvers.arrays.batches import Batch
from ratecert.solvers.execution.stepping import Step
from ratecert.testing.obedience import Finding, Power
from ratecert.testing.trials import Trial

# After a step of 0, steps that are short by these shares are tried, on the trials of at most so many moves in all.
SHORTFALLS, CHEAP = (0.5, 0.1, 0.01), 2000


def standing_still(names: Collection[str]) -> Step:
    def step(k: int, state: Mapping[str, Batch]) -> State:
        return {name: state[name] for name in names}

    return step


def power_of_bounds(trials: Sequence[Trial], is_caught: Callable[[Trial, float], bool]) -> Power:
    """`is_caught(trial, gain)` says whether the trial fails a step that is the optimiser's times the gain."""
    ordered = sorted(trials, key=lambda trial: trial.runs * trial.moves)
    smallest = 1.0 if any(is_caught(trial, 0.0) for trial in ordered) else inf
    cheap = [trial for trial in ordered if trial.runs * trial.moves <= CHEAP]
    for shortfall in SHORTFALLS if smallest == 1 else ():
        if not any(is_caught(trial, 1 - shortfall) for trial in cheap):
            break
        smallest = shortfall
    return Power(smallest)


def powerless(problem: str) -> Finding:
    fault = (
        "the test could not have failed, since a step of 0 would pass it too: give it all the checks, more "
        "iterations, a start farther from the solution, or float64"
    )
    return Finding(check="power", problem=problem, fault=fault)
