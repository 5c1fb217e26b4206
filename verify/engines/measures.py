"""Chooses what is measured over a finite horizon, where the user has not said."""

from dataclasses import dataclass
from numbers import Integral

from ratecert.certificates.axioms.classes.base import FunctionClass
from ratecert.certificates.axioms.classes.sums import Sum
from ratecert.certificates.axioms.quantities import Measure
from ratecert.certificates.core.errors import InputError, quoted
from ratecert.verify.hints import has_linear_rates


def _usual(members: FunctionClass) -> tuple[str, str]:
    """Return the metric and the initial quantity that are usual for the class."""
    if not isinstance(members, Sum) or members.metric_name == "gap":
        return members.metric_name, members.metric_name
    if members.of_functions and any(part.lo < 0 for part in members.parts):
        return "gradient", "gap"
    # An iterate lies in the domain of at most one term that is reached by its prox.
    if sum(part.set_valued and not part.M for part in members.parts) > 1:
        return "distance" if has_linear_rates(members) else "residual", "distance"
    return "gap" if members.of_functions else "distance" if has_linear_rates(members) else "gradient", "distance"


@dataclass(frozen=True)
class Asked:
    horizon: int | None = None
    metric: str | None = None
    initial: str | None = None
    over: str | None = None

    def measure(self, members: FunctionClass) -> Measure | None:
        if self.horizon is None:
            for option, value in vars(self).items():
                if value is not None:
                    raise InputError(f"--{option} needs --horizon")
            return None
        if not isinstance(self.horizon, Integral) or isinstance(self.horizon, bool):
            raise InputError(f"the horizon must be a whole number, not {quoted(self.horizon)}")
        metric, initial = _usual(members)
        return Measure(int(self.horizon), self.metric or metric, self.initial or initial, self.over or "last")
