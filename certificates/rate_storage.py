"""Rate certificates and their counterexamples as JSON."""

from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from math import lcm
from typing import Any

from ratecert.certificates.algebra import Vector
from ratecert.certificates.claims import Certificate, Claim, Contraction, Setting, Weights, Witness, require_modest
from ratecert.certificates.documents import Field, without_repeats
from ratecert.certificates.errors import InputError, require_known
from ratecert.certificates.rationals import MAX_DIGITS, exact_text
from ratecert.certificates.recurrence import Call, Recurrence

_COMMON = ("kind", "method", "class", "parameters", "metric", "limit", "recurrence")
_CLAIM_FIELDS = {"rate": (*_COMMON, "lyapunov", "rate", "floor"), "counterexample": _COMMON}
KINDS = tuple(_CLAIM_FIELDS)
_EVIDENCE_FIELDS = {"rate": ("witness", "multipliers"), "counterexample": ("witness",)}


def spelt(weights: Weights, spell: Callable[[Fraction], str] = str) -> dict[str, str]:
    return {name: spell(value) for name, value in weights.items()}


def witness_document(witness: Witness) -> dict[str, Any]:
    start = {name: list(map(str, coordinates)) for name, coordinates in witness.start.items()}
    return {"family": "quadratic", "coefficients": spelt(witness.coefficients), "start": start}


def _vector_document(vector: Vector) -> dict[str, Any]:
    return {"space": vector.space, "sum": spelt(vector.coefficients)}


def parts(certificate: Certificate) -> tuple[dict[str, Any], dict[str, Any]]:
    """The claim and the evidence."""
    claim, setting, contraction = certificate.claim, certificate.claim.setting, certificate.claim.contraction
    stated: dict[str, Any] = {
        "kind": "rate" if contraction else "counterexample",
        "method": setting.method,
        "class": setting.class_name,
        "parameters": spelt(setting.parameters),
        "metric": claim.metric,
    }
    evidence = {"witness": witness_document(certificate.witness)}
    if contraction:
        stated["lyapunov"] = spelt(contraction.lyapunov, exact_text)
        stated |= spelt({"rate": contraction.rate, "floor": contraction.floor})
        evidence["multipliers"] = {name: spelt(part, exact_text) for name, part in certificate.multipliers.items()}
    stated["limit"] = str(claim.limit)
    stated["recurrence"] = {
        "calls": [
            {"result": call.result, "oracle": call.oracle, "at": list(map(_vector_document, call.points))}
            for call in setting.recurrence.calls
        ],
        "next": [{"name": name} | _vector_document(vector) for name, vector in setting.recurrence.successor.items()],
    }
    return stated, evidence


def _vector(node: Field, *others: str) -> Vector:
    return Vector(node.only("space", "sum", *others)["space"].text(), node["sum"].weights())


def _recurrence(node: Field) -> Recurrence:
    calls = [call.only("result", "oracle", "at") for call in node.only("calls", "next")["calls"].elements()]
    return Recurrence(
        tuple(
            Call(c["result"].text(), c["oracle"].text(), tuple(_vector(p) for p in c["at"].elements())) for c in calls
        ),
        without_repeats([(entry["name"].text(), _vector(entry, "name")) for entry in node["next"].elements()]),
    )


def _witness(node: Field) -> Witness:
    require_known("witness family", node.only("family", "coefficients", "start")["family"].text(), ["quadratic"])
    start = {name: [entry.number() for entry in part.elements()] for name, part in node["start"].members().items()}
    witness = Witness(node["coefficients"].weights(), start)
    for value in [*witness.coefficients.values(), *(entry for part in start.values() for entry in part)]:
        require_modest("a number in the witness", value)
    return witness


def _require_common_denominator(parts: Iterable[Weights]) -> None:
    """Many unrelated denominators would make an exact sum too long to work with."""
    common, limit = 1, 10**MAX_DIGITS
    for value in (value for part in parts for value in part.values()):
        common = lcm(common, value.denominator)
        if common >= limit:
            raise InputError(f"the weights' common denominator is past the limit of {MAX_DIGITS} digits")


def read(stated: Field, evidence: Field) -> Certificate:
    kind = stated["kind"].choice(KINDS)
    stated.only(*_CLAIM_FIELDS[kind])
    evidence.only(*_EVIDENCE_FIELDS[kind])
    names = stated["method"].text(), stated["class"].text()
    setting = Setting(*names, stated["parameters"].weights(), _recurrence(stated["recurrence"]))
    contraction = None
    multipliers: Mapping[str, Weights] = {}
    if kind == "rate":
        contraction = Contraction(stated["lyapunov"].weights(), stated["rate"].number(), stated["floor"].number())
        multipliers = {name: part.weights() for name, part in evidence["multipliers"].members().items()}
        _require_common_denominator([contraction.lyapunov, *multipliers.values()])
    claim = Claim(setting, stated["metric"].text(), stated["limit"].number(), contraction)
    return Certificate(claim, _witness(evidence["witness"]), multipliers)
