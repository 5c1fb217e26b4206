"""What a bound on V gives after so many iterations, from a start of the stated size."""

from collections.abc import Callable
from fractions import Fraction

from ratecert.certificates.claims.rate import Contraction, Forecast
from ratecert.certificates.core.errors import Rejected
from ratecert.certificates.core.rationals import power_above
from ratecert.certificates.settings.setting import Setting, size_of

MAX_ITERATIONS = 10**100
# An upper bound on the expected metric after so many iterations. It never rises.
Outlook = Callable[[int], Fraction]


def geometric(rate: Fraction, first: Fraction, floor: Fraction = Fraction(0), period: int = 1) -> Outlook:
    """`first` bounds V_0. Each `period` iterations multiply E V - floor by at most the rate."""
    return lambda iterations: floor + power_above(rate, iterations // period) * max(first - floor, Fraction(0))


def contraction_outlook(setting: Setting, contraction: Contraction) -> Outlook:
    if contraction.start is None:
        raise Rejected("a forecast needs a bound on V at the start")
    size = size_of(setting.function_class.metric_name, setting.parameters)
    return geometric(contraction.rate, contraction.start * size, contraction.floor)


def verify_forecast(forecast: Forecast, outlook: Outlook, period: int = 1) -> None:
    if not 0 <= forecast.iterations <= MAX_ITERATIONS or forecast.iterations % period:
        raise Rejected(f"the iterations must be a multiple of {period} from 0 to 1e100")
    if outlook(forecast.iterations) > forecast.accuracy:
        raise Rejected("the bound does not reach that accuracy in that many iterations")
