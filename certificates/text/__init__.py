"""Puts a checked claim into words, from the same objects that were checked."""

from collections.abc import Callable
from typing import Any

from ratecert.certificates.format.tables import Table

WORDINGS = Table[Callable[[Any], str]](
    {
        "rate": "ratecert.certificates.text.rate:rate_wording",
        "counterexample": "ratecert.certificates.text.rate:counterexample_wording",
        "horizon": "ratecert.certificates.text.horizon:bound_wording",
        "question": "ratecert.certificates.text.question:answered_wording",
        "decay": "ratecert.certificates.text.decay:decay_wording",
        "theorem": "ratecert.certificates.text.theorem:finite_sum_wording",
        "instance": "ratecert.certificates.text.theorems:instance_wording",
        "stationarity": "ratecert.certificates.text.nested:stationarity_wording",
        "divergence": "ratecert.certificates.text.nested:divergence_wording",
    }
)
