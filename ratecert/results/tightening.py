"""Defines the answer of `tighten`."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Literal

from ratecert.certificates.claims.base import Claim
from ratecert.certificates.format.fields import spelt
from ratecert.certificates.format.rationals import DOWN, UP, decimal_text, exact_text
from ratecert.certificates.text.formula import counterexample_text
from ratecert.results.proof import Proof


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
    def _stored(self) -> Claim | None:
        return self.proof._stored if self.proof else None

    def to_json(self) -> dict[str, Any]:
        """Return what `--json` prints."""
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
