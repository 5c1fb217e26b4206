"""Defines the answer of `compare`."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from ratecert.certificates.axioms.quantities import SIZES
from ratecert.certificates.format.rationals import decimal_text
from ratecert.results.run import Run

RunVerdict = Literal["held", "violated", "inconclusive", "unknown"]


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """Each run's `curve` holds pairs (component gradients, the mean gap). The verdict is the worst of the runs'."""

    verdict: RunVerdict
    runs: Mapping[str, Run] = field(default_factory=dict)
    reason: str | None = None

    @property
    def warnings(self) -> list[str]:
        return [f"{name}: {warning}" for name, run in self.runs.items() for warning in run.warnings]

    def to_json(self) -> dict[str, Any]:
        """Return what `--json` prints."""
        runs = {
            name: run.to_json() | {"curve": [point for point in run.curve if point[1] < float("inf")]}
            for name, run in self.runs.items()
        }
        return {"verdict": self.verdict, "reason": self.reason, "runs": runs}

    def __str__(self) -> str:
        rows = [("method", "verdict", "component gradients", "final gap", "steps")]
        for name, run in self.runs.items():
            parameters = run.certification.parameters if run.certification else {}
            steps = {
                n: x
                for n, x in parameters.items()
                if not n.startswith(("mu", "L", "sigma2", *SIZES.values())) and n != "n"
            }
            listed = ", ".join(f"{step} = {decimal_text(value)}" for step, value in steps.items())
            rows.append((name, run.verdict, f"{run.cost or 0:,}", f"{run.curve[-1][1]:.3g}", listed))
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        table = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
        return "\n".join(table) if self.runs else f"{self.verdict}: {self.reason}"
