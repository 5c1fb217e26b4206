from functools import partial

import numpy as np
import pytest
from planted import adam, bowl, faults

import ratecert


@pytest.mark.parametrize("dtype", [float, np.float32])
@pytest.mark.parametrize("step", [1e-6, 0.1])
def test_rounding_does_not_drive_two_copies_of_adam_apart(dtype, step):
    report = ratecert.assert_obeys(partial(adam, step=step, dtype=dtype), partial(adam, step=step), problem=bowl())
    assert (report.compared_steps, report.smallest_error < 2e-3) == (1000, True)
    wrong = partial(adam, step=step * (1 + report.smallest_error), dtype=dtype)
    assert "times as far as the reference" in faults(wrong, partial(adam, step=step))["recurrence"]


@pytest.mark.parametrize(
    "bug",
    [{"first": 2}, {"second": 0.99}, {"epsilon": 1e-7}, {"inside": 1e-16}, {"decay": 0.01}, {"keeps_top": True}],
    ids=str,
)
def test_each_variant_of_adam_is_told_from_it(bug):
    assert list(faults(partial(adam, dtype=np.float32, **bug), adam)) == ["recurrence"]


def test_a_reference_may_take_its_state_as_arguments():
    def running(f, x):
        m = 0
        while True:
            m = 0.9 * m + f.grad(x)
            yield (x := x - 0.01 * np.sign(m))

    def reference(f, x, m):
        m = 0.9 * m + f.grad(x)
        return x - 0.01 * np.sign(m), m

    assert ratecert.assert_obeys(running, reference).failures == []


def test_a_reference_that_stands_still_has_no_power():
    assert list(faults(partial(adam, step=0), partial(adam, step=0))) == ["power"]


def test_a_reference_takes_no_noise():
    with pytest.raises(ratecert.InputError, match="leave out noise"):
        ratecert.assert_obeys(adam, adam, problem="quadratic", noise=1)
