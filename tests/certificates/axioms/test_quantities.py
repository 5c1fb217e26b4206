from fractions import Fraction as F

import pytest

from ratecert.certificates.axioms.quantities import QUANTITIES, quantity
from ratecert.certificates.checker import load
from ratecert.certificates.core.errors import InputError, Rejected
from ratecert.certificates.core.forms import Vector
from ratecert.certificates.methods import METHODS
from ratecert.certificates.settings.setting import Setting
from ratecert.certificates.witnesses.members import member_of
from ratecert.certificates.witnesses.replay import is_as_slow


@pytest.mark.parametrize("name", list(QUANTITIES))
def test_a_quantity_grows_with_the_curvature_as_it_says(name):
    def after_a_step(L):
        setting = Setting.traced(METHODS["gd"], "convex", {"L": L, "tau": 1 / (2 * L)})
        member = member_of(setting.function_class, {"f": L})
        return quantity(name).at(member, member.advance(setting.recurrence, {"x": Vector.of("x", [F(3)])}))

    assert after_a_step(F(5)) == 5 ** quantity(name).curvature_power * after_a_step(F(1)) > 0


def test_an_unknown_name_is_an_error():
    with pytest.raises(InputError, match="unknown quantity 'residue'"):
        quantity("residue")


def test_a_rate_is_replayed_only_for_a_sum_of_squares(stored):
    rate = load(stored / "gd-pl.json")
    assert is_as_slow(rate.setting, rate.witness, "gap", rate.limit)
    with pytest.raises(Rejected, match="sum of squares"):
        is_as_slow(rate.setting, rate.witness, "residual", rate.limit)
