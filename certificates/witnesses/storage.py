"""Reads and writes witnesses as JSON."""

from typing import Any

from ratecert.certificates.core.errors import InputError, require_known
from ratecert.certificates.format.fields import Field, require_common_denominator, spelt
from ratecert.certificates.format.rationals import exact_text, parse_rational, require_modest
from ratecert.certificates.witnesses.families import Interpolated, Piecewise, Quadratic, Witness

MAX_DIMENSION = 500
_FIELDS = {
    "quadratic": ("coefficients", "start"),
    "piecewise-quadratic": ("coefficients", "rays", "period"),
    "interpolated": ("vectors", "values"),
    "cycle": ("vectors", "values", "period"),
}


def witness_document(witness: Witness) -> dict[str, Any]:
    if isinstance(witness, Quadratic):
        start = {name: list(map(str, coordinates)) for name, coordinates in witness.start.items()}
        return {"family": "quadratic", "coefficients": spelt(witness.coefficients), "start": start}
    if isinstance(witness, Piecewise):
        cone = {"rays": list(map(spelt, witness.rays)), "period": witness.period}
        return {"family": "piecewise-quadratic", "coefficients": spelt(witness.coefficients), **cone}
    vectors = {name: " ".join(map(exact_text, vector)) for name, vector in witness.vectors.items()}
    family = {"family": "cycle", "period": witness.period} if witness.period else {"family": "interpolated"}
    return {**family, "vectors": vectors, "values": spelt(witness.values, exact_text)}


def _interpolated(node: Field) -> Interpolated:
    rows = {name: (part.text().split(), part.where) for name, part in node["vectors"].members().items()}
    if max([len(rows), *(len(row) for row, _ in rows.values())]) > MAX_DIMENSION:
        raise InputError(f"the witness has more than the limit of {MAX_DIMENSION} vectors or dimensions")
    vectors = {name: [parse_rational(entry, where) for entry in row] for name, (row, where) in rows.items()}
    require_common_denominator(entry for vector in vectors.values() for entry in vector)
    return Interpolated(
        vectors, node["values"].weights(), node["period"].count() if node["family"].value == "cycle" else None
    )


def read_witness(node: Field) -> Witness:
    family = node["family"].text()
    require_known("witness family", family, _FIELDS)
    if "vectors" in _FIELDS[family]:
        return _interpolated(node.only("family", *_FIELDS[family]))
    coefficients = node.only("family", *_FIELDS[family])["coefficients"].weights()
    witness: Witness
    if family == "quadratic":
        start = {name: [entry.number() for entry in part.elements()] for name, part in node["start"].members().items()}
        witness, numbers = Quadratic(coefficients, start), [entry for part in start.values() for entry in part]
    else:
        rays = [ray.weights() for ray in node["rays"].elements()]
        witness = Piecewise(coefficients, rays, node["period"].count())
        numbers = [x for ray in rays for x in ray.values()]
    for value in [*coefficients.values(), *numbers]:
        require_modest("a number in the witness", value)
    return witness


def witness_summary(witness: Witness | None, metric: str) -> dict[str, Any] | None:
    """Leave out the samples of a witness, which can fill a megabyte and are in the file."""
    if witness is None:
        return None
    shown = witness_document(witness) | {"metric": metric}
    if isinstance(witness, Interpolated):
        del shown["vectors"], shown["values"]
        shown["dimension"] = witness.dimension
    return shown
