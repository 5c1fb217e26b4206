"""`tighten`: the best constant for which a claim always holds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial
from typing import Any, Literal

from ratecert.api.prove import Files, Proof, Reading, Texts, from_ruling, from_stored, listed, read_statement
from ratecert.certificates.claims.formula import Verdict
from ratecert.certificates.core.errors import InputError, require_known
from ratecert.certificates.core.rationals import DOWN, UP, decimal_text, exact_text
from ratecert.certificates.format.files import Location
from ratecert.certificates.text.formula import counterexample_text
from ratecert.certificates.witnesses.storage import spelt
from ratecert.runtime.limits import limited, require_writable
from ratecert.solvers.arrays.progress import Progress


@dataclass(frozen=True, kw_only=True)
class Tightening:
    """The `proof` is at `value` if it is `attained`, and otherwise for all values just on its safe side.

    The claim fails at `past`, as `beyond` shows. The best value lies in the `enclosure`, which is a
    point if the value is `exact`, and None if some values beyond `past` could not be ruled out.
    """

    verdict: Literal["proved", "unknown"]
    name: str
    value: Fraction | None = None
    attained: bool | None = None
    exact: bool | None = None
    choices: Mapping[str, Fraction] = field(default_factory=dict)
    past: Fraction | None = None
    enclosure: tuple[Fraction, Fraction] | None = None
    proof: Proof | None = None
    beyond: Proof | None = None
    reason: str | None = None

    @property
    def _stored(self) -> Verdict | None:
        return self.proof._stored if self.proof else None

    def to_json(self) -> dict[str, Any]:
        """What `--json` prints."""
        numbers = {name: None if (x := getattr(self, name)) is None else str(x) for name in ("value", "past")}
        return {
            **{name: getattr(self, name) for name in ("verdict", "name", "attained", "exact")},
            **numbers,
            "enclosure": self.enclosure and list(map(str, self.enclosure)),
            "choices": spelt(self.choices),
            "evidence": self.proof and self.proof.evidence,
            "counterexample": self.beyond and self.beyond.counterexample,
            "reason": self.reason,
        }

    def _repr_markdown_(self) -> str:
        from ratecert.render.markdown import statement_markdown

        return statement_markdown(str(self).partition("\n")[0], self.proof._statement if self.proof else None)

    def __str__(self) -> str:
        if self.value is None or self.past is None:
            return f"{self.verdict}: {self.reason}"
        chosen = "".join(f", with {name} = {exact_text(value)}" for name, value in self.choices.items())
        best = "z3 finds no better value" if self.exact else "no better value was found, but not all are ruled out"
        if self.enclosure and not self.exact:
            low, high = decimal_text(self.enclosure[0], DOWN, 14), decimal_text(self.enclosure[1], UP, 14)
            best = f"the best value lies in [{low}, {high}], on z3's word"
        reached = "" if self.attained else " is approached but not attained"
        lines = [f"proved: {self.name} = {exact_text(self.value)}{reached}{chosen}; {best}"]
        if self.beyond and self.beyond.counterexample:
            failure = counterexample_text(self.beyond.counterexample)
            lines.append(f"With {self.name} = {exact_text(self.past)} it fails: {failure}")
        return "\n".join([*lines, *([f"Note: {self.reason}"] if self.reason else []), f"The claim is {self.proof}"])


def _search(reading: Reading, name: str, direction: int, choices: Sequence[str], progress: Progress) -> Tightening:
    from ratecert.verify.formulas.cuts import inside_a_function
    from ratecert.verify.formulas.tightening import Search

    statement = reading.completed()
    if inside_a_function(statement, [name, *choices]):
        raise InputError("a constant that is sought or chosen stands in the argument of an unknown function")
    best = Search(statement, name, direction, choices, progress).run()
    if best.proved is None or best.value is None or best.past is None:
        return Tightening(verdict="unknown", name=name, reason=best.proof.reason)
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
    statement = reading.statement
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
