"""Lists the theorems on finite sums. Each proposes a rate, which the core then derives from the axioms of a run."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ratecert.certificates.format.tables import Table

if TYPE_CHECKING:
    from ratecert.certificates.axioms.finite_sums.base import FiniteSum

THEOREMS: Table[type[FiniteSum]] = Table(
    {
        "svrg": "ratecert.certificates.axioms.finite_sums.restarts:Svrg",
        "vr-agda": "ratecert.certificates.axioms.finite_sums.restarts:VrAgda",
        "katyusha": "ratecert.certificates.axioms.finite_sums.katyusha:Katyusha",
    }
)
