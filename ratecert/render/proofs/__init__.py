"""Writes a checked claim out as a proof, one kind to a file."""

from collections.abc import Callable
from typing import Any

from ratecert.certificates.format.tables import Table
from ratecert.render.proofs.document import Block

_FORMULAS = ("formula", "formula-counterexample", "links")
EXPLANATIONS = Table[Callable[[Any], list[Block]]](
    {
        "rate": "ratecert.render.proofs.rate:rate_blocks",
        "counterexample": "ratecert.render.proofs.counterexample:counterexample_blocks",
        "horizon": "ratecert.render.proofs.horizon:horizon_blocks",
        "question": "ratecert.render.proofs.question:question_blocks",
        "decay": "ratecert.render.proofs.decay:decay_blocks",
        "theorem": "ratecert.render.proofs.theorem:finite_sum_blocks",
        "stationarity": "ratecert.render.proofs.nested:stationarity_blocks",
        "divergence": "ratecert.render.proofs.nested:divergence_blocks",
        "for-all": "ratecert.render.proofs.theorems:theorem_blocks",
        "exception": "ratecert.render.proofs.theorems:exception_blocks",
        "instance": "ratecert.render.proofs.theorems:instance_blocks",
        "argument": "ratecert.render.proofs.argument:typeset_blocks",
        **dict.fromkeys(_FORMULAS, "ratecert.render.proofs.formula:typeset_blocks"),
    }
)
# These kinds are spelt differently in plain text.
PLAIN_EXPLANATIONS = Table[Callable[[Any], list[Block]]](
    dict.fromkeys(_FORMULAS, "ratecert.render.proofs.formula:plain_blocks")
    | {"argument": "ratecert.render.proofs.argument:plain_blocks"}
)
