"""Defines `theorem`, which proves, refutes or finds a rate or a bound for all parameters and every horizon."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from threadpoolctl import threadpool_limits

from ratecert.certificates.format.files import Location
from ratecert.certificates.format.rationals import Value
from ratecert.inputs.conjectures import Asking, NoClosedForm, inquiry_of, require_faithful, trial_setting
from ratecert.inputs.own_methods import MethodSpec, own_name, source_file
from ratecert.inputs.parameters import merged
from ratecert.inputs.probing.identified import identify
from ratecert.inputs.probing.responses import Unidentified
from ratecert.inputs.statements import Texts, listed
from ratecert.results.theorem_proof import TheoremProof, theorem_proof
from ratecert.runtime.limits import Interim, best_so_far, require_writable
from ratecert.solvers.arrays.progress import Progress
from ratecert.solvers.execution.adapters.wrapped import Wrapped
from ratecert.verify.measures import Asked
from ratecert.verify.theorems.answering import answered
from ratecert.verify.theorems.deciding import Decision


def _unknown(asking: Asking, reason: str) -> TheoremProof:
    return TheoremProof(verdict="unknown", method=own_name(asking.method), class_=asking.class_ or "", reason=reason)


def _answer(asking: Asking, progress: Progress) -> TheoremProof:
    try:
        inquiry, method = inquiry_of(asking)
    except NoClosedForm as fault:
        return _unknown(asking, str(fault))

    def reported(decision: Decision) -> TheoremProof:
        require_faithful(method, decision)
        example = trial_setting(method, decision.conjecture.family)
        return theorem_proof(decision.conjecture, decision.claim, example, reason=decision.reason, value=decision.value)

    def keep(decision: Decision) -> None:
        progress(Interim("seeking a better constant", reported(decision)), 0, None)

    # The matrices are small, and threads of BLAS that wait for a busy core make the search ten times as slow.
    with threadpool_limits(1):
        return reported(answered(inquiry, progress, keep))


def _probed(asking: Asking, wrapped: Wrapped) -> tuple[Asking, list[str]]:
    found = identify(wrapped, None)
    given, formulas = (
        list(map(found.reworded, asking.given)),
        {n: found.reworded(x) for n, x in asking.formulas.items()},
    )
    if found.decay and not asking.is_bound and "mu" not in asking.values:
        given.append(f"mu > {found.decay}")
    values = found.shifted(asking.values, asking.class_)
    return replace(asking, method=found, values=values, given=given, formulas=formulas), list(found.notes)


def theorem(
    method: MethodSpec,
    parameters: Mapping[str, Value] | None = None,
    /,
    *,
    class_: str | None = None,
    given: Texts = (),
    rate: Value | None = None,
    floor: Value | None = None,
    lyapunov: str | None = None,
    contraction: bool = False,
    metric: str | None = None,
    initial: str | None = None,
    over: str | None = None,
    bound: Value | None = None,
    maximize: str | None = None,
    minimize: str | None = None,
    out: Location | None = None,
    timeout: float | None = None,
    progress: Progress | None = None,
    **named: Value,
) -> TheoremProof:
    """Prove a claim for all values of the names left open, as in `theorem("gd", tau="1/L", rate="1 - mu/L")`.

    Parameters, the hypotheses in `given`, the `rate`, the `floor` and the `bound` are formulas in the plain notation.
    With a `metric` or a `bound`, the claim is for every horizon N >= 1, and a step may depend on k and N.
    The `metric` and the `initial` quantity may be formulas. With `contraction`, two runs are compared.
    A rate, a bound or a floor that is left out is found. `maximize` or `minimize` names a constant whose best value is
    sought. At a `timeout`, the answer is the best theorem so far, if there is one.
    """
    values = merged((parameters or {}).items(), named.items())
    formulas = {name: x for name, x in (("rate", rate), ("bound", bound), ("floor", floor)) if x is not None}
    measure = Asked(None, metric, initial, over)
    asking = Asking(method, class_, values, listed(given), formulas, lyapunov, measure, maximize, minimize, contraction)
    notes = list[str]()
    if isinstance(method, Wrapped):
        try:
            asking, notes = _probed(asking, method)
        except Unidentified as reason:
            return TheoremProof(verdict="unknown", method=reason.name, class_=class_ or "", reason=str(reason))
    require_writable({"out": out}, {"method": source_file(method)})
    result = best_so_far(partial(_answer, asking), partial(_unknown, asking), timeout, progress)
    if out is not None and result._stored:
        result.save(out)
    return replace(result, warnings=notes)
