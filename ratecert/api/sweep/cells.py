"""Answers one cell of a sweep, in a process of its own."""

import math
from collections.abc import Mapping
from contextlib import redirect_stdout
from dataclasses import dataclass
from importlib import import_module
from io import StringIO
from typing import Any, NamedTuple

from ratecert.api.certify import certify
from ratecert.api.run.command import run
from ratecert.certificates.checker import dumps
from ratecert.certificates.core.errors import InputError
from ratecert.certificates.format.rationals import Value
from ratecert.inputs.own_methods import MethodSpec
from ratecert.results.certification import Certification
from ratecert.results.run import Run
from ratecert.solvers.arrays.progress import Progress
from ratecert.verify.engines import ENGINES

FIELDS = ("verdict", "rate", "gap", "floor", "bound", "limit", "engine", "evidence", "reason")
# Below this share of its start, V is mostly rounding.
RESOLVED = 1e-20
SEARCHES = (
    "engines.rate_search",
    "engines.horizon_search",
    "engines.stationarity_sdp",
    "witnesses.cycles",
    "tuning.steps",
    "tuning.horizons",
    "tuning.nested_steps",
    "sdp.tradeoffs",
)


class Answer(NamedTuple):
    """An answer is a cell's row and certificate. The cell is `refused` if its input is bad."""

    row: dict[str, Any]
    certificate: str | None = None
    refused: bool = False


def unknown(reason: str, *, refused: bool = False) -> Answer:
    return Answer({"verdict": "unknown", "reason": reason}, refused=refused)


def preload() -> None:
    """Import the searches once, so that each cell's process need not."""
    for name in SEARCHES:
        import_module(f"ratecert.verify.{name}")


def _lemmas(found: Certification) -> list[str]:
    return ENGINES[found._answer.kind].lemmas_that_apply(found._answer) if found._answer else []


def _observed_rate(result: Run) -> float | None:
    """Return the rate seen over the later half of the steps in which V stood clear of rounding."""
    seen = [(k, value) for k, value in result.trace if RESOLVED < value < math.inf]
    if len(seen) < 2 or result.descent or (result.certification and result.certification.horizon):
        return None
    (early, before), (late, after) = seen[(len(seen) - 1) // 2], seen[-1]
    return math.exp((math.log(after) - math.log(before)) / (late - early))


@dataclass(frozen=True)
class Cell:
    """A cell is one question to certify. With a problem among the options, it is run too."""

    method: MethodSpec
    parameters: Mapping[str, Value]
    options: Mapping[str, Any]

    def _answer(self) -> Answer:
        if "problem" in self.options:
            result = run(self.method, self.parameters, backend="numpy", **self.options)
            found, seen = result.certification, {"run": result.verdict, "observed_rate": _observed_rate(result)}
        else:
            found, seen = certify(self.method, self.parameters, **self.options), {}
        assert found is not None
        document = found.to_json()
        row = {name: document[name] for name in (*FIELDS, "parameters")} | {"lemmas": _lemmas(found), **seen}
        row |= {"schedule": document["schedule"]} if found.schedule else {}
        return Answer(row, dumps(found._stored) if found._stored else None)

    def __call__(self, _: Progress) -> Answer:
        try:
            with redirect_stdout(StringIO()):
                return self._answer()
        except InputError as error:
            return unknown(str(error), refused=True)
        except Exception as error:
            return unknown(f"the search crashed ({type(error).__name__}: {str(error)[:200]})")
