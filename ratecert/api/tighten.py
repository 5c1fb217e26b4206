"""Defines `tighten`, which finds the best constant for which a claim always holds."""

from collections.abc import Sequence
from fractions import Fraction
from functools import partial

from ratecert.certificates.claims.formula_counterexample import Refutation
from ratecert.certificates.core.errors import InputError, require_known
from ratecert.certificates.core.sorts import INDEX
from ratecert.certificates.format.files import Location
from ratecert.inputs.statements import Files, Reading, Texts, listed, read_statement
from ratecert.results.proof import from_ruling, from_stored
from ratecert.results.tightening import Tightening
from ratecert.runtime.limits import limited, require_writable
from ratecert.solvers.arrays.progress import Progress


def _fractional_counter(reading: Reading, found: Refutation | None) -> str | None:
    """Return a whole name to which the counterexample gives another value, since the search takes it as real."""
    whole = {node.name for relation in reading.statement.relations for node in relation.walk() if node.kind == INDEX}
    entries = found.point.entries if found else {}
    values = ((name, x) for name in sorted(whole) for entry in entries.get(name, ()) for x in entry.value)
    return next((name for name, x in values if not (isinstance(x, Fraction) and x.denominator == 1)), None)


def _search(reading: Reading, name: str, direction: int, choices: Sequence[str], progress: Progress) -> Tightening:
    from ratecert.verify.formulas.cuts import inside_a_function
    from ratecert.verify.formulas.tightening import Search

    if (statement := reading.basic) is None or reading.doubt:
        reason = reading.doubt or "no constant is sought in a claim with sums, symbolic powers, exp, log or matrices"
        return Tightening(verdict="unknown", name=name, reason=reason)
    if inside_a_function(statement, [name, *choices]):
        raise InputError("a constant that is sought or chosen stands in the argument of an unknown function")
    best = Search(statement, name, direction, choices, progress).run()
    if best.proved is None or best.value is None or best.past is None:
        return Tightening(verdict="unknown", name=name, reason=best.proof.reason)
    if counter := _fractional_counter(reading, best.counterexample):
        reason = f"it holds at {name} = {best.value}, and the case against a better value has a fraction for {counter}"
        return Tightening(verdict="unknown", name=name, reason=reason)
    ends = best.value, best.value if best.exact else best.past
    return Tightening(
        verdict="proved",
        name=name,
        **{part: getattr(best, part) for part in ("value", "attained", "exact", "choices", "past")},
        enclosure=(min(ends), max(ends)) if best.covered else None,
        proof=from_ruling(best.proved, best.proof),
        beyond=from_stored(best.counterexample) if best.counterexample else None,
        reason="; ".join(best.remarks) or None,
    )


def tighten(
    claim: str,
    /,
    *,
    minimize: str | None = None,
    maximize: str | None = None,
    choose: Texts = (),
    given: Texts = (),
    vector: Texts = (),
    random: Texts = (),
    latex: bool = False,
    function: Texts = (),
    macros: Files = (),
    out: Location | None = None,
    timeout: float | None = None,
    progress: Progress | None = None,
) -> Tightening:
    """Find the least or the greatest value of a constant for which the claim holds for all values of the other names.

    `choose` names further constants, such as a Lyapunov weight, that are picked to make that value best.
    """
    reading = read_statement(claim, given, vector, random, latex, function, macros)
    sought = [name for text in listed(filter(None, (minimize, maximize))) for name in reading.name(text)]
    if len(sought) != 1:
        raise InputError("name one constant, with either --minimize or --maximize")
    statement = reading.basic or reading.statement
    nodes = (node for relation in statement.relations for node in relation.walk())
    scalars = sorted({node.name for node in nodes if node.op == "name" and not node.vector})
    name, *choices = constants = [*sought, *(name for text in listed(choose) for name in reading.name(text))]
    for constant in constants:
        require_known("scalar", constant, scalars)
        if constants.count(constant) > 1:
            raise InputError(f"{constant} is named twice among the constants that are sought and chosen")
    require_writable({"out": out}, {})
    work = partial(_search, reading, name, 1 if maximize is None else -1, choices)
    result = limited(work, lambda reason: Tightening(verdict="unknown", name=name, reason=reason), timeout, progress)
    if out is not None and result.proof and result._stored:
        result.proof.save(out)
    return result
