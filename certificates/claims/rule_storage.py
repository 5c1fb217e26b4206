"""Certificates of decaying steps, and citations of theorems, as JSON."""

from typing import Any

from ratecert.certificates.axioms.cited import Citation
from ratecert.certificates.claims.decay import Decay, Schedule
from ratecert.certificates.claims.rate_storage import forecast_document, read_forecast
from ratecert.certificates.core.errors import InputError
from ratecert.certificates.core.rationals import exact_text
from ratecert.certificates.format.fields import Field
from ratecert.certificates.witnesses.storage import require_common_denominator, spelt

KINDS = ("decay", "theorem")
_COMMON = ("kind", "method", "class", "parameters", "forecast")
_NUMBERS = ("speed", "nu", "start")


def parts(stored: Decay | Citation) -> tuple[dict[str, Any], dict[str, Any]]:
    """The claim and the evidence."""
    kind, about = ("decay", stored.schedule) if isinstance(stored, Decay) else ("theorem", stored)
    stated = {"kind": kind, "method": about.method, "class": about.class_name, "parameters": spelt(about.parameters)}
    forecast = forecast_document(stored.forecast)
    if isinstance(stored, Citation):
        return stated | {"rate": str(stored.rate)} | forecast, {"theorem": stored.method}
    stated |= {"lyapunov": spelt(stored.lyapunov, exact_text), **spelt({n: getattr(stored, n) for n in _NUMBERS})}
    return stated | forecast, {
        "decrease": [spelt(part, exact_text) for part in stored.decrease],
        "multipliers": {name: spelt(part, exact_text) for name, part in stored.multipliers.items()},
    }


def read(stated: Field, evidence: Field) -> Decay | Citation:
    about = stated["method"].text(), stated["class"].text(), stated["parameters"].weights()
    if stated["kind"].choice(KINDS) == "theorem":
        if evidence.only("theorem")["theorem"].text() != stated.only(*_COMMON, "rate")["method"].text():
            raise InputError("evidence.theorem must name the claim's method")
        return Citation(*about, stated["rate"].number(), read_forecast(stated))
    lyapunov = stated.only(*_COMMON, "lyapunov", *_NUMBERS)["lyapunov"].weights()
    decrease = [part.weights() for part in evidence.only("decrease", "multipliers")["decrease"].elements()]
    multipliers = {name: part.weights() for name, part in evidence["multipliers"].members().items()}
    require_common_denominator(x for part in [lyapunov, *decrease, *multipliers.values()] for x in part.values())
    speed, nu, start = (stated[name].number() for name in _NUMBERS)
    return Decay(Schedule(*about), lyapunov, speed, nu, start, decrease, multipliers, read_forecast(stated))
