from dataclasses import dataclass, field

from ratecert.solvers.execution.driver import drive
from ratecert.solvers.monitors.base import Finding, Monitor


@dataclass
class Counting:
    state: dict = field(default_factory=dict)

    def readings(self):
        for k in range(1, 10):
            self.state["k"] = k
            yield range(k, k + 1), k


class OverflowingAt(Monitor):
    def __init__(self, step):
        self.step, self.found = step, Finding()

    def observe(self, steps, reading):
        self.found.steps = steps[-1]
        self.found.overflow = reading if reading == self.step else None


def test_a_run_ends_when_its_last_monitor_has_finished():
    findings = drive(stepper := Counting(), [OverflowingAt(2), OverflowingAt(5)])
    assert ([(found.steps, found.overflow) for found in findings], stepper.state) == ([(2, 2), (5, 5)], {"k": 5})


def test_a_run_that_no_monitor_ends_goes_to_its_last_step():
    (found,) = drive(Counting(), [OverflowingAt(None)])
    assert (found.steps, found.overflow) == (9, None)
