"""Reads and writes a setting as the fields of a claim."""

from collections.abc import Callable, Sequence
from typing import Any

from ratecert.certificates.core.errors import InputError
from ratecert.certificates.core.forms import Vector
from ratecert.certificates.format.fields import Field, spelt, without_repeats
from ratecert.certificates.methods.recurrence import Call, Recurrence
from ratecert.certificates.settings.setting import Setting


def _vector_document(vector: Vector) -> dict[str, Any]:
    return {"space": vector.space, "sum": spelt(vector.coefficients)}


def _call_document(call: Call) -> dict[str, Any]:
    term, step = {"term": call.term + 1} if call.term else {}, {"step": str(call.step)} if call.step else {}
    points = list(map(_vector_document, call.points))
    return {"result": call.result, "oracle": call.oracle, **term, **step, "at": points}


def recurrence_document(recurrence: Recurrence) -> dict[str, Any]:
    return {
        "calls": list(map(_call_document, recurrence.calls)),
        "next": [{"name": name} | _vector_document(vector) for name, vector in recurrence.successor.items()],
    }


def read_recurrence(field: Field, number: Callable[[Field], Any] = Field.number) -> Recurrence:
    def vector(node: Field, *others: str) -> Vector:
        weights = {name: number(x) for name, x in node.only("space", "sum", *others)["sum"].members().items()}
        return Vector(node["space"].text(), {name: weight for name, weight in weights.items() if weight})

    def call(node: Field) -> Call:
        node.only("result", "oracle", "term", "step", "at")
        term, step = node["term"].count() - 1 if "term" in node else 0, number(node["step"]) if "step" in node else None
        return Call(node["result"].text(), node["oracle"].text(), tuple(map(vector, node["at"].elements())), term, step)

    return Recurrence(
        tuple(map(call, field.only("calls", "next")["calls"].elements())),
        without_repeats([(entry["name"].text(), vector(entry, "name")) for entry in field["next"].elements()]),
    )


def setting_document(setting: Setting) -> dict[str, Any]:
    return {"method": setting.method, "class": setting.class_name, "parameters": spelt(setting.parameters)}


def read_setting(stated: Field, recurrences: Sequence[Field]) -> Setting:
    schedule = tuple(map(read_recurrence, recurrences))
    if not schedule:
        raise InputError("claim.schedule is empty")
    return Setting(stated["method"].text(), stated["class"].text(), stated["parameters"].weights(), schedule)
