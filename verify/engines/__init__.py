"""Answers questions, one kind to a file."""

from collections.abc import Callable, Collection
from typing import TYPE_CHECKING

from ratecert.certificates.axioms.finite_sums import THEOREMS
from ratecert.certificates.claims.base import Claim
from ratecert.certificates.core.errors import InputError
from ratecert.certificates.format.tables import Table
from ratecert.verify.engines.base import Engine

if TYPE_CHECKING:
    from ratecert.certificates.methods.base import Method
    from ratecert.verify.engines.options import Options

# Each kind of claim has the engine that finds it.
ENGINES = Table[type[Engine]](
    {
        "rate": "ratecert.verify.engines.rate:RateEngine",
        "counterexample": "ratecert.verify.engines.rate:RateEngine",
        "horizon": "ratecert.verify.engines.horizon:HorizonEngine",
        "decay": "ratecert.verify.engines.decay:DecayEngine",
        "theorem": "ratecert.verify.engines.theorem:TheoremEngine",
        "instance": "ratecert.verify.engines.applying:ApplyingEngine",
        "stationarity": "ratecert.verify.engines.stationarity:StationarityEngine",
        "divergence": "ratecert.verify.engines.stationarity:StationarityEngine",
    }
)
# These methods are no single linear step, so each has one kind of claim.
NAMED_METHODS = {**dict.fromkeys(THEOREMS, "theorem"), "alset": "stationarity"}
# For these kinds, `explain` can look for a certificate that is easier to read.
SIMPLIFIERS = Table[Callable[..., Claim]](
    {
        "rate": "ratecert.verify.engines.simplifying:simpler_rate",
        "horizon": "ratecert.verify.engines.simplifying:simpler_bound",
    }
)


def engine_for(method: "Method | str", class_: str | None, options: "Options", given: Collection[str]) -> Engine:
    if isinstance(method, str):
        if options.theorem:
            raise InputError(f"the file is a theorem about {options.theorem.method}, and not about {method}")
        kind = NAMED_METHODS[method]
    elif options.theorem:
        kind = "instance"
    elif options.decays(method, given):
        kind = "decay"
    else:
        kind = "rate" if options.asked.horizon is None else "horizon"
    if options.lyapunov is not None and kind != "rate":
        raise InputError("certify takes --lyapunov for a linear rate at constant steps; for a potential, use theorem")
    if options.lists and kind != "horizon":
        raise InputError("a list of steps is certified over its own horizon, with no theorem and no decaying schedule")
    if options.schedule == "free" and kind != "horizon":
        needs = "needs --horizon" if kind == "rate" else "is for a method of one step over a horizon, with no theorem"
        raise InputError(f"--schedule free {needs}")
    return ENGINES[kind](method, class_, options)
