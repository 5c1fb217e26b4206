"""The steps of a rate are chosen by a few solves, and the gap is as large as a fine search gives."""

from fractions import Fraction as F
from types import SimpleNamespace

import numpy as np
import pytest

import ratecert
from ratecert.verify.sdp.search import RateSearch
from ratecert.verify.tuning.stencils import by_stencil
from ratecert.verify.tuning.trust_region import climb


@pytest.mark.parametrize(
    ("method", "question", "gap"),
    [
        ("gd", {"class_": "strongly-convex", "mu": 0.1, "L": 1}, "0.3305"),
        ("gd", {"class_": "pl", "mu": 0.1, "L": 1}, "0.1455"),
        ("agda", {"mu": 0.1, "L": 1}, "0.00152"),
        ("agda", {"mu": 1e-6, "L": 1}, "1.536e-18"),
        ("heavy-ball", {"mu": 0.1, "L": 1}, "0.4717"),
        ("nesterov", {"mu": 0.01, "L": 1}, "0.1628"),
        ("douglas-rachford", {"mu": 0.1, "L": 1}, "0.422"),
        ("proximal-point", {"class_": "strongly-convex", "mu": 0.1}, "0.9999"),
    ],
)
def test_the_gap_is_near_the_best(method, question, gap):
    assert ratecert.certify(method, **question).gap >= F(gap)


@pytest.mark.slow
def test_a_large_pencil_is_built_only_a_few_times(monkeypatch):
    built, build = [], RateSearch.__init__
    monkeypatch.setattr(RateSearch, "__init__", lambda *given, **named: built.append(build(*given, **named)))
    assert ratecert.certify("agda", class_="strongly-convex-concave", mu=0.1, L=1).gap >= F("0.0765")
    assert len(built) <= 8


@pytest.mark.parametrize(
    "merit", [lambda x: -np.abs(x - [2, -1]).sum(), lambda x: -((x[0] - 2) ** 2) - (x.sum() - 1) ** 2]
)
def test_a_climb_by_stencils_finds_a_kink_and_a_smooth_peak(merit):
    def solve(point, _=None):
        here = SimpleNamespace(point=point, merit=merit(point))
        here.move = lambda reach: by_stencil(lambda move: merit(point + move) - here.merit, reach)
        return here

    assert np.abs(climb(solve(np.zeros(2)), solve, 0.5, 1e-4, 60).point - [2, -1]).max() < 0.05
