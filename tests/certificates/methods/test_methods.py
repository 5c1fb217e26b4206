from fractions import Fraction as F
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from members import Member, bumpy, kinked

import ratecert
from ratecert.certificates.core.forms import Vector
from ratecert.certificates.methods import METHODS
from ratecert.certificates.methods.base import Method
from ratecert.certificates.settings.setting import Setting

exact = st.fractions(F(1, 10), 3, max_denominator=10)


@pytest.mark.parametrize("method", ["agda", "gda"])
@given(x=exact, y=exact, tau1=exact, tau2=exact)
def test_the_traced_recurrence_is_the_step_that_runs_on_arrays(method, x, y, tau1, tau2):
    member = Member([bumpy(2)], [[F(3)]], [kinked(1, 5)])
    oracles = SimpleNamespace(
        grad_x=lambda x, y: np.array(member.grad_x(x, y)), grad_y=lambda x, y: np.array(member.grad_y(x, y))
    )
    on_arrays = METHODS[method].step(oracles, np.array([x]), np.array([y]), tau1=tau1, tau2=tau2)

    def call(asked, x, y):
        return Vector.of(asked.oracle[-1], getattr(member, asked.oracle)([x.coordinate(0)], [y.coordinate(0)]))

    setting = Setting.traced(METHODS[method], "two-sided-pl", {"mu": F(1), "L": F(5), "tau1": tau1, "tau2": tau2})
    traced = setting.recurrence.advance(call, {"x": Vector.of("x", [x]), "y": Vector.of("y", [y])})
    assert [vector.coordinate(0) for vector in traced.values()] == [array[0] for array in on_arrays]


def test_a_new_method_needs_no_edit_to_any_engine(monkeypatch, tmp_path):
    def ascend_twice(f, x, y, *, down, up):
        y = y + up * f.grad_y(x, y)
        y = y + up * f.grad_y(x, y)
        return x - down * f.grad_x(x, y), y

    method = Method.of("twice", ascend_twice, "two-sided-pl")
    monkeypatch.setitem(METHODS.places, "twice", "")
    monkeypatch.setattr("ratecert.certificates.methods._method", lambda *_: method)
    result = ratecert.certify("twice", mu=0.1, L=1, down=0.001, up=1, out=tmp_path / "c.json")
    assert F("1.98e-4") <= result.gap <= 1 - (1 - F("1e-4")) ** 2
    assert ratecert.check(tmp_path / "c.json").claims[0].rate == result.rate
    assert ratecert.certify("twice", mu=0.1, L=1, down=0.001, up=2.1).verdict == "refuted"
    assert ratecert.run("twice", problem="quadratic", certificate=tmp_path / "c.json").verdict == "held"
