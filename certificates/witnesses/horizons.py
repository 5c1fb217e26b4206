"""Replays a witness over a finite horizon."""

from fractions import Fraction

from ratecert.certificates.axioms.classes.base import Unknown
from ratecert.certificates.axioms.quantities import Measure
from ratecert.certificates.core.errors import Rejected
from ratecert.certificates.settings.setting import Setting
from ratecert.certificates.settings.unroll import Measured, measured, unknown_run
from ratecert.certificates.witnesses.families import (
    Interpolated,
    Quadratic,
    Witness,
)
from ratecert.certificates.witnesses.members import exact_state, member_of
from ratecert.certificates.witnesses.samples import interpolating


def attained(
    setting: Setting, measure: Measure, witness: Witness, traced: tuple[Unknown, Measured] | None = None
) -> Fraction:
    """Return the measure on the witness, for each unit of the initial quantity. The setting's run may be `traced`."""
    if isinstance(witness, Quadratic):
        member = member_of(setting.function_class, witness.coefficients)
        spaces = set(setting.recurrence.spaces.values())
        run = measured(member, setting, measure, exact_state(member, {space: space for space in spaces}, witness.start))
        initial, metrics = run.initial, list(run.metrics.values())
    elif isinstance(witness, Interpolated) and witness.period is None:
        unknown, run = traced if traced and setting.narrowed == setting else unknown_run(setting.narrowed, measure)
        value = interpolating(unknown, witness)
        initial, metrics = value(run.initial), list(map(value, run.metrics.values()))
    else:
        raise Rejected("a witness of a finite horizon has no period")
    if not setting.function_class.homogeneous:
        initial = max(initial, measure.size(setting.parameters))
        if initial > measure.size(setting.parameters):
            raise Rejected("the witness starts further away than the stated size")
    if initial <= 0:
        raise Rejected("the witness starts at the solution")
    return Fraction(measure.of(metrics) / initial)
