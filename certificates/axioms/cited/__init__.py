"""Lists the only theorems that are taken on trust. Their hypotheses and bounds are checked exactly."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ratecert.certificates.format.tables import Table

if TYPE_CHECKING:
    from ratecert.certificates.axioms.cited.base import FiniteSum

THEOREMS: Table[type[FiniteSum]] = Table(
    {
        "svrg": "ratecert.certificates.axioms.cited.restarts:Svrg",
        "vr-agda": "ratecert.certificates.axioms.cited.restarts:VrAgda",
        "katyusha": "ratecert.certificates.axioms.cited.katyusha:Katyusha",
    }
)
CITED = (*THEOREMS, "alset")
