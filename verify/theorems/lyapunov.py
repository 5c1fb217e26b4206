"""Writes a user's formula for V in the terms of the class, with weights that are formulas."""

from ratecert.certificates.claims.theorems.bounds import CONSTANT, RECORD
from ratecert.certificates.core.forms import ONE, Form
from ratecert.certificates.core.quotients import variable
from ratecert.certificates.core.terms import Term
from ratecert.certificates.settings.families import Family
from ratecert.verify.sdp.shapes import shape_of
from ratecert.verify.theorems.regions import Piece


def weights_of(formula: Term, family: Family, piece: Piece, *, is_rate: bool) -> dict[str, Term]:
    cell = piece.cell if is_rate else {**piece.cell, "k": variable("k")}
    further = None if is_rate else {CONSTANT: ONE, RECORD: Form.value(RECORD)}
    weights, _ = shape_of(family.written_out(formula), family.at(piece.cell, variable("k")), cell, further)
    return {name: piece.formula(weight) for name, weight in weights.items()}
