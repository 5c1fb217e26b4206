"""Defines `prove`, which decides an inequality for all values of its names."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from ratecert.certificates.format.files import Location
from ratecert.inputs.statements import Files, Reading, Texts, read_statement
from ratecert.results.proof import Proof, from_ruling, from_stored
from ratecert.runtime.limits import limited, require_writable
from ratecert.solvers.arrays.progress import Progress


def _decide(reading: Reading, progress: Progress) -> Proof:
    from ratecert.verify.formulas.deciding import FULL, Decider

    if (statement := reading.statement).basic and not reading.doubt:
        return from_ruling(statement, Decider(progress).decide(statement, FULL))
    from ratecert.verify.audit.statements import decided

    finding, argument = decided(statement, reading.doubt)
    if argument and not argument.vouched:
        return replace(from_stored(argument, finding.reason), _statement=statement)
    return Proof(
        verdict=finding.verdict, evidence="z3" if argument else None, reason=finding.reason, _statement=statement
    )


def prove(
    claim: str,
    /,
    *,
    given: Texts = (),
    vector: Texts = (),
    random: Texts = (),
    matrix: Texts = (),
    latex: bool = False,
    function: Texts = (),
    macros: Files = (),
    out: Location | None = None,
    timeout: float | None = None,
    progress: Progress | None = None,
) -> Proof:
    """Prove or refute the claim for all values that meet the hypotheses, as in `prove("x + 1/x >= 2", given="x > 0")`.

    `vector`, `random` and `matrix` name the vectors, random vectors and matrices. Other names are real scalars.
    With `latex`, all is LaTeX. Then `function` names what is called though it also stands bare, and `macros` are files.
    """
    reading = read_statement(claim, given, vector, random, latex, function, macros, matrix)
    require_writable({"out": out}, {})

    def unfinished(reason: str) -> Proof:
        return Proof(verdict="unknown", reason=reason, _statement=reading.statement)

    result = limited(partial(_decide, reading), unfinished, timeout, progress)
    if out is not None and result._stored:
        result.save(out)
    return result
