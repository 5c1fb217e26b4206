"""Claims about ALSET as JSON."""

from typing import Any

from ratecert.certificates.axioms.nested.setting import ALSET, Nesting
from ratecert.certificates.claims.stationarity import Stationarity
from ratecert.certificates.core.rationals import exact_text
from ratecert.certificates.format.fields import Field
from ratecert.certificates.settings.setting import require_modest
from ratecert.certificates.witnesses.nested_quadratic import Divergence, NestedQuadratic
from ratecert.certificates.witnesses.storage import require_common_denominator, spelt

KINDS = ("stationarity", "divergence")
_COMMON = ("kind", "method", "class", "estimator", "parameters")


def parts(stored: Stationarity | Divergence) -> tuple[dict[str, Any], dict[str, Any]]:
    """The claim and the evidence."""
    nesting = stored.nesting
    stated: dict[str, Any] = {"kind": KINDS[isinstance(stored, Divergence)], "method": ALSET}
    stated |= {"class": nesting.class_name, **({"estimator": nesting.estimator} if nesting.estimator else {})}
    stated["parameters"] = spelt(nesting.parameters)
    if isinstance(stored, Divergence):
        return stated, {"witness": spelt(stored.member._asdict())}
    stated["bound"] = exact_text(stored.bound)
    if stored.lyapunov is None:
        return stated, {"theorem": ALSET}
    stated["lyapunov"] = spelt(stored.lyapunov, exact_text)
    return stated, {"multipliers": spelt(stored.multipliers or {}, exact_text)}


def read(stated: Field, evidence: Field) -> Stationarity | Divergence:
    stated["method"].choice([ALSET])
    estimator = stated["estimator"].text() if "estimator" in stated else None
    nesting = Nesting(stated["class"].text(), estimator, stated["parameters"].weights())
    if stated["kind"].choice(KINDS) == "divergence":
        stated.only(*_COMMON)
        witness = evidence.only("witness")["witness"].only(*NestedQuadratic._fields)
        member = NestedQuadratic(*(witness[name].number() for name in NestedQuadratic._fields))
        for value in member:
            require_modest("a number in the witness", value)
        return Divergence(nesting, member)
    bound = stated.only(*_COMMON, "bound", "lyapunov")["bound"].number()
    if "lyapunov" not in stated:
        evidence.only("theorem")["theorem"].choice([ALSET])
        return Stationarity(nesting, bound)
    lyapunov, multipliers = stated["lyapunov"].weights(), evidence.only("multipliers")["multipliers"].weights()
    require_common_denominator([*lyapunov.values(), *multipliers.values()])
    return Stationarity(nesting, bound, lyapunov, multipliers)
