"""Certificates of rates and of finite horizons, and counterexamples, as JSON."""

from collections.abc import Mapping
from typing import Any

from ratecert.certificates.claims.rate import Bound, Certificate, Claim, Contraction, Forecast, Measure
from ratecert.certificates.core.errors import InputError
from ratecert.certificates.core.forms import Vector
from ratecert.certificates.core.rationals import exact_text
from ratecert.certificates.format.fields import Field, without_repeats
from ratecert.certificates.methods.recurrence import Call, Recurrence
from ratecert.certificates.settings.setting import Setting, Weights
from ratecert.certificates.witnesses.storage import read_witness, require_common_denominator, spelt, witness_document

_COMMON = ("kind", "method", "class", "parameters", "metric", "limit")
_CLAIM_FIELDS = {
    "rate": (*_COMMON, "recurrence", "lyapunov", "lookahead", "rate", "floor", "start", "forecast"),
    "counterexample": (*_COMMON, "recurrence"),
    "horizon": (*_COMMON, "schedule", "horizon", "initial", "over", "bound", "floor"),
}
KINDS = tuple(_CLAIM_FIELDS)
_EVIDENCE_FIELDS = {
    "rate": ("witness", "multipliers"),
    "counterexample": ("witness",),
    "horizon": ("witness", "multipliers", "iterates"),
}


def _vector_document(vector: Vector) -> dict[str, Any]:
    return {"space": vector.space, "sum": spelt(vector.coefficients)}


def _call_document(call: Call) -> dict[str, Any]:
    term, step = {"term": call.term + 1} if call.term else {}, {"step": str(call.step)} if call.step else {}
    return {
        "result": call.result,
        "oracle": call.oracle,
        **term,
        **step,
        "at": list(map(_vector_document, call.points)),
    }


def _recurrence_document(recurrence: Recurrence) -> dict[str, Any]:
    return {
        "calls": list(map(_call_document, recurrence.calls)),
        "next": [{"name": name} | _vector_document(vector) for name, vector in recurrence.successor.items()],
    }


def forecast_document(forecast: Forecast | None) -> dict[str, Any]:
    return (
        {"forecast": {"iterations": str(forecast.iterations), "accuracy": exact_text(forecast.accuracy)}}
        if forecast
        else {}
    )


def read_forecast(stated: Field) -> Forecast | None:
    if "forecast" not in stated:
        return None
    node = stated["forecast"].only("iterations", "accuracy")
    if (iterations := node["iterations"].number()).denominator != 1:
        raise InputError(f"{node['iterations'].where} must be a whole number")
    return Forecast(int(iterations), node["accuracy"].number())


def _opening(kind: str, setting: Setting) -> dict[str, Any]:
    return {
        "kind": kind,
        "method": setting.method,
        "class": setting.class_name,
        "parameters": spelt(setting.parameters),
    }


def parts(stored: Certificate | Bound) -> tuple[dict[str, Any], dict[str, Any]]:
    """The claim and the evidence."""
    evidence = {"witness": witness_document(stored.witness)} if stored.witness else {}
    if isinstance(stored, Bound):
        stated = _opening("horizon", stored.setting) | vars(stored.measure)
        stated |= spelt({"bound": stored.bound, "floor": stored.floor, "limit": stored.limit})
        stated["schedule"] = list(map(_recurrence_document, stored.setting.schedule))
        weights = {"multipliers": stored.multipliers, "iterates": stored.iterates}
        return stated, {name: spelt(part, exact_text) for name, part in weights.items()} | evidence
    claim, contraction = stored.claim, stored.claim.contraction
    stated = _opening("rate" if contraction else "counterexample", claim.setting) | {"metric": claim.metric}
    if contraction:
        stated["lyapunov"] = spelt(contraction.lyapunov, exact_text)
        stated |= {"lookahead": contraction.lookahead} if contraction.lookahead > 1 else {}
        stated |= spelt({"rate": contraction.rate, "floor": contraction.floor})
        stated |= ({} if contraction.start is None else {"start": str(contraction.start)}) | forecast_document(
            claim.forecast
        )
        evidence["multipliers"] = {name: spelt(part, exact_text) for name, part in stored.multipliers.items()}
    return stated | {"limit": str(claim.limit), "recurrence": _recurrence_document(claim.setting.recurrence)}, evidence


def _vector(node: Field, *others: str) -> Vector:
    weights = node.only("space", "sum", *others)["sum"].weights()
    return Vector(node["space"].text(), {name: weight for name, weight in weights.items() if weight})


def _call(node: Field) -> Call:
    node.only("result", "oracle", "term", "step", "at")
    term, step = node["term"].count() - 1 if "term" in node else 0, node["step"].number() if "step" in node else None
    return Call(node["result"].text(), node["oracle"].text(), tuple(map(_vector, node["at"].elements())), term, step)


def _recurrence(node: Field) -> Recurrence:
    return Recurrence(
        tuple(map(_call, node.only("calls", "next")["calls"].elements())),
        without_repeats([(entry["name"].text(), _vector(entry, "name")) for entry in node["next"].elements()]),
    )


def read(stated: Field, evidence: Field) -> Certificate | Bound:
    kind = stated["kind"].choice(KINDS)
    stated.only(*_CLAIM_FIELDS[kind])
    evidence.only(*_EVIDENCE_FIELDS[kind])
    schedule = tuple(map(_recurrence, stated["schedule"].elements() if kind == "horizon" else [stated["recurrence"]]))
    if not schedule:
        raise InputError("claim.schedule is empty")
    setting = Setting(stated["method"].text(), stated["class"].text(), stated["parameters"].weights(), schedule)
    metric, limit = stated["metric"].text(), stated["limit"].number()
    witness = read_witness(evidence["witness"]) if limit or "witness" in evidence else None
    if kind == "horizon":
        measure = Measure(stated["horizon"].count(), metric, stated["initial"].text(), stated["over"].text())
        weights, iterates = evidence["multipliers"].weights(), evidence["iterates"].weights()
        require_common_denominator([*weights.values(), *iterates.values()])
        return Bound(
            setting, measure, stated["bound"].number(), stated["floor"].number(), limit, witness, weights, iterates
        )
    contraction = None
    multipliers: Mapping[str, Weights] = {}
    if kind == "rate":
        lookahead = stated["lookahead"].count() if "lookahead" in stated else 1
        start = stated["start"].number() if "start" in stated else None
        contraction = Contraction(
            stated["lyapunov"].weights(), stated["rate"].number(), stated["floor"].number(), lookahead, start
        )
        multipliers = {name: part.weights() for name, part in evidence["multipliers"].members().items()}
        require_common_denominator(x for part in [contraction.lyapunov, *multipliers.values()] for x in part.values())
    return Certificate(Claim(setting, metric, limit, contraction, read_forecast(stated)), witness, multipliers)
