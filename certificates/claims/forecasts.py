"""Works out what a bound on V gives after so many iterations, from a start of the stated size."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from ratecert.certificates.claims.base import Summary
from ratecert.certificates.core.errors import InputError, Rejected
from ratecert.certificates.format.fields import Field
from ratecert.certificates.format.rationals import exact_text, power_above

MAX_ITERATIONS = 10**100
# An outlook bounds the expected metric after so many iterations, and never rises.
Outlook = Callable[[int], Fraction]


@dataclass(frozen=True)
class Forecast:
    """From rest at a start within the stated size, the expected metric is at most `accuracy` after `iterations`."""

    iterations: int
    accuracy: Fraction


def geometric(rate: Fraction, first: Fraction, floor: Fraction = Fraction(0), period: int = 1) -> Outlook:
    """Return the outlook if V_0 <= `first`, and each `period` iterations multiply E V - floor by at most the rate."""
    return lambda iterations: floor + power_above(rate, iterations // period) * max(first - floor, Fraction(0))


def require_reached(forecast: Forecast, outlook: Outlook, period: int = 1) -> None:
    if not 0 <= forecast.iterations <= MAX_ITERATIONS or forecast.iterations % period:
        raise Rejected(f"the iterations must be a multiple of {period} from 0 to 1e100")
    if outlook(forecast.iterations) > forecast.accuracy:
        raise Rejected("the bound does not reach that accuracy in that many iterations")


def read_forecast(stated: Field) -> Forecast | None:
    if "forecast" not in stated:
        return None
    node = stated["forecast"].only("iterations", "accuracy")
    if (iterations := node["iterations"].number()).denominator != 1:
        raise InputError(f"{node['iterations'].where} must be a whole number")
    return Forecast(int(iterations), node["accuracy"].number())


def forecast_document(forecast: Forecast | None) -> dict[str, Any]:
    if forecast is None:
        return {}
    return {"forecast": {"iterations": str(forecast.iterations), "accuracy": exact_text(forecast.accuracy)}}


def forecast_summary(forecast: Forecast | None) -> Summary:
    return Summary(iterations=forecast.iterations, accuracy=forecast.accuracy) if forecast else Summary()
