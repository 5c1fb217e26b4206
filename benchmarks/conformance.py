"""Holds a back end to NumPy within rounding. It runs from saved certificates, so it needs no solver."""

from pathlib import Path

import numpy as np

import ratecert

SAVED = Path(__file__).with_name("certificates")
# The certificate, the options of the run, and whether it is fused.
CASES = {
    "exact steps": ("agda-sine-exact", {"problem": "sine", "seeds": 5}, True),
    "noise": ("agda-sine", {"problem": "sine", "noise": 0.01, "seeds": 131}, True),
    "a matrix": ("agda-quadratic", {"problem": "quadratic", "d": 7, "noise": 0.01, "seeds": 37}, True),
    "a large matrix": ("agda-quadratic", {"problem": "quadratic", "d": 41, "noise": 0.01, "seeds": 9}, False),
    "a schedule": ("agda-decaying", {"problem": "quadratic", "d": 2, "noise": 1, "seeds": 3}, True),
    "batches": ("sgd-batch", {"problem": "quadratic", "batch": 3, "noise": 0.1, "seeds": 6}, True),
    "a projection": ("frb-box", {"problem": "bilinear", "d": 3, "box": 1, "l2": 0.1}, True),
    "a horizon": ("fista", {"problem": "quadratic"}, True),
    "a violation": ("gd-bold", {"problem": "quadratic"}, True),
    "epochs": ("svrg", {"problem": "quadratic", "components": 4, "kappa": 1, "seeds": 3}, False),
}


def from_saved(name, **options):
    path = SAVED / f"{name}.json"
    return ratecert.run(ratecert.check(path).claims[0].method, certificate=path, **options)


def require_agreement(ours, theirs):
    for field in "verdict", "iterations", "violation", "slack_step":
        np.testing.assert_equal(getattr(theirs, field), getattr(ours, field), field)
    for field in "slack", "slowest_step", "attained", "p_value", "trace":
        np.testing.assert_allclose(*(getattr(run, field) or 0 for run in (theirs, ours)), 1e-6, 1e-20, err_msg=field)
    for name, final in ours.final.items():
        np.testing.assert_allclose(theirs.final[name], final, 0, 1e-11 * (1 + np.abs(final).max()), err_msg=name)


def conform(case, backend):
    name, options, fused = CASES[case]
    ours, theirs = (
        from_saved(name, backend=each, iterations=210, seed=2**40 + 7, **options) for each in ("numpy", backend)
    )
    require_agreement(ours, theirs)
    np.testing.assert_equal((theirs.backend, theirs.fused), (backend, fused))
