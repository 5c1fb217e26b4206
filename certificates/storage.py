"""Certificates as JSON. Reading checks shape and size only; whether the claim is true is for the checker."""

import json
import re
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from math import lcm
from pathlib import Path
from typing import Any

from ratecert.certificates.algebra import Vector
from ratecert.certificates.claims import Certificate, Claim, Contraction, Setting, Weights, Witness, require_modest
from ratecert.certificates.errors import InputError, quoted, require_known
from ratecert.certificates.files import Location, write_atomically
from ratecert.certificates.rationals import MAX_DIGITS, exact_text, parse_rational
from ratecert.certificates.recurrence import Call, Recurrence

FORMAT = 1
MAX_BYTES = 4_000_000
MAX_DEPTH = 32
MAX_ENTRIES = 20_000

_COMMON = ("kind", "method", "class", "parameters", "metric", "limit", "recurrence")
_CLAIM_FIELDS = {"rate": (*_COMMON, "lyapunov", "rate", "floor"), "counterexample": _COMMON}
_EVIDENCE_FIELDS = {"rate": ("witness", "multipliers"), "counterexample": ("witness",)}


def spelt(weights: Weights, spell: Callable[[Fraction], str] = str) -> dict[str, str]:
    return {name: spell(value) for name, value in weights.items()}


def witness_document(witness: Witness) -> dict[str, Any]:
    start = {name: list(map(str, coordinates)) for name, coordinates in witness.start.items()}
    return {"family": "quadratic", "coefficients": spelt(witness.coefficients), "start": start}


def _vector_document(vector: Vector) -> dict[str, Any]:
    return {"space": vector.space, "sum": spelt(vector.coefficients)}


def dumps(certificate: Certificate) -> str:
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
    return json.dumps({"format": FORMAT, "claim": stated, "evidence": evidence}, indent=2) + "\n"


def save(certificate: Certificate, path: Location) -> None:
    write_atomically(path, dumps(certificate).encode())


class _Node:
    """A JSON value that knows where it stands, so that an error can say so."""

    def __init__(self, value: object, where: str) -> None:
        self.value, self.where = value, where

    def members(self) -> dict[str, "_Node"]:
        if not isinstance(self.value, dict):
            raise InputError(f"{self.where or 'a certificate'} must be a JSON object")
        return {
            key: _Node(value, f"{self.where}.{key if key.isidentifier() else quoted(key)}"[:200].lstrip("."))
            for key, value in self.value.items()
        }

    def __getitem__(self, key: str) -> "_Node":
        members = self.members()
        if key not in members:
            raise InputError(f"{self.where or 'the certificate'} lacks the field {key!r}")
        return members[key]

    def only(self, *fields: str) -> "_Node":
        """A field that the checker would skip could mislead a reader of the file."""
        for key in self.members():
            require_known(f"field of {self.where or 'a certificate'}", key, fields)
        return self

    def elements(self) -> list["_Node"]:
        if not isinstance(self.value, list):
            raise InputError(f"{self.where} must be a JSON list")
        return [_Node(value, f"{self.where}[{index}]") for index, value in enumerate(self.value)]

    def text(self) -> str:
        if not isinstance(self.value, str):
            raise InputError(f"{self.where} must be a string; exact numbers too are written in quotes")
        return self.value

    def number(self) -> Fraction:
        return parse_rational(self.text(), self.where)

    def weights(self) -> dict[str, Fraction]:
        return {name: node.number() for name, node in self.members().items()}

    def vector(self, *others: str) -> Vector:
        return Vector(self.only("space", "sum", *others)["space"].text(), self["sum"].weights())


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise InputError(f"{quoted(key)} stands twice in one place")
        found[key] = value
    return found


def _parse(text: str) -> _Node:
    depth = entries = 0
    for token in re.finditer(r'"(?:[^"\\]|\\.)*+"?|[\[\]{},]', text):
        entries += token[0] in "[{,"
        if entries > MAX_ENTRIES:
            raise InputError(f"it has more than the limit of {MAX_ENTRIES:,} entries")
        depth += (token[0] in "[{") - (token[0] in "]}")
        if depth > MAX_DEPTH:
            raise InputError(f"it is nested past the limit of {MAX_DEPTH} levels")
    try:
        return _Node(json.loads(text, object_pairs_hook=_without_repeats, parse_int=lambda n: int(n[:20])), "")
    except json.JSONDecodeError as error:
        raise InputError(f"it is truncated or not JSON ({error.msg}: line {error.lineno})") from None


def _recurrence(node: _Node) -> Recurrence:
    calls = [call.only("result", "oracle", "at") for call in node.only("calls", "next")["calls"].elements()]
    return Recurrence(
        tuple(
            Call(c["result"].text(), c["oracle"].text(), tuple(p.vector() for p in c["at"].elements())) for c in calls
        ),
        _without_repeats([(entry["name"].text(), entry.vector("name")) for entry in node["next"].elements()]),
    )


def _witness(node: _Node) -> Witness:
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


def loads(text: str) -> Certificate:
    root = _parse(text)
    version = root["format"].value
    if type(version) is not int or version != FORMAT:
        raise InputError(f"its format is {quoted(version)}, and this version of ratecert reads format {FORMAT}")
    kind = root.only("format", "claim", "evidence")["claim"]["kind"].text()
    require_known("kind of claim", kind, _CLAIM_FIELDS)
    stated, evidence = root["claim"].only(*_CLAIM_FIELDS[kind]), root["evidence"].only(*_EVIDENCE_FIELDS[kind])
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


def load(path: Location) -> Certificate:
    try:
        with Path(path).open("rb") as stream:
            content = stream.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise InputError(f"it is larger than the limit of {MAX_BYTES:,} bytes")
        return loads(content.decode("utf-8-sig"))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"cannot read the certificate {path}: it is not UTF-8 text") from None
    except InputError as error:
        raise InputError(f"cannot read the certificate {path}: {error}") from None
