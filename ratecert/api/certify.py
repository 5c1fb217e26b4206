"""Defines `certify`, which finds a method's rate, or its bound over a horizon, at given or chosen steps."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from ratecert.api.check import as_file, stored_bound
from ratecert.certificates.claims.forecasts import MAX_ITERATIONS
from ratecert.certificates.core.errors import InputError
from ratecert.certificates.format.files import Location, write_atomically
from ratecert.certificates.format.rationals import Value, rate_text
from ratecert.certificates.methods.base import Method
from ratecert.inputs.own_methods import (
    MethodSpec,
    is_named,
    is_own,
    own_name,
    paired,
    pose_checked,
    resolve,
    source_file,
)
from ratecert.inputs.parameters import Parameters, exact, merged, with_mu
from ratecert.inputs.probing.identified import identify
from ratecert.inputs.probing.responses import STEPS, Unidentified
from ratecert.inputs.step_forms import lists_among, scheduled
from ratecert.render.plots import picture_format
from ratecert.results.certification import Certification, certification_of
from ratecert.runtime.limits import count, limited, positive, require_writable
from ratecert.solvers.arrays.progress import Progress
from ratecert.solvers.execution.adapters.wrapped import Wrapped
from ratecert.verify.engines import engine_for
from ratecert.verify.engines.base import Pending
from ratecert.verify.engines.options import Options
from ratecert.verify.measures import Asked

if TYPE_CHECKING:
    from ratecert.results.theorem_proof import TheoremProof


def _question(
    spec: MethodSpec, class_: str | None, values: Mapping[str, Any], rate: Value | None, options: Options, is_pair: bool
) -> Pending:
    method: Method | str
    if is_named(spec):
        method, values = str(spec), with_mu(str(spec), values)
    else:
        method = resolve(spec, values, class_)
    class_ = paired(method, class_) if is_pair else class_
    if isinstance(method, Method):
        method, options = scheduled(method, class_, values, method.defaults, options)
        values = {name: x for name, x in values.items() if name not in options.lists}
    engine = engine_for(method, class_, options, values)
    given = Parameters(values, names := engine.names(values), engine.defaults)
    return pose_checked(engine, given.values(names), None if rate is None else exact("the rate", rate, given.look_up))


def certify(
    method: MethodSpec,
    parameters: Mapping[str, Value | Sequence[Value]] | None = None,
    /,
    *,
    class_: str | None = None,
    engine: str | None = None,
    lemma: str | None = None,
    rate: Value | None = None,
    horizon: int | None = None,
    metric: str | None = None,
    initial: str | None = None,
    over: str | None = None,
    lyapunov: str | None = None,
    contraction: bool = False,
    schedule: str | None = None,
    iterations: int | None = None,
    accuracy: Value | None = None,
    estimator: str | None = None,
    solver: str = "clarabel",
    certificate: "Location | TheoremProof | None" = None,
    plot: Location | None = None,
    out: Location | None = None,
    timeout: float | None = None,
    progress: Progress | None = None,
    **named: Value | Sequence[Value],
) -> Certification:
    """Certify a rate for `method` on a class, as in `certify("gd", mu=0.1, L=1, tau="1/L")`.

    The method is a built-in name, "FILE.py:NAME", a step function, or an optimiser from `from_torch` or `from_optax`.
    Constants and steps come as keywords or in a mapping.
    Steps left out are chosen to make the answer best. With `rate`, the question is whether that rate holds.
    With `horizon`, the answer bounds the `metric` after that many steps, or its best or mean `over` the iterates, by a
    multiple of the `initial` quantity. With `iterations` or `accuracy`, the answer is best for that and states the
    other. `schedule` is "constant", "decaying", or "free" to give each step of the horizon values of its own, which
    `plot` draws. For alset on a bilevel problem, `estimator` is "neumann" or "exact".
    A step may be a list, with an entry for each step of a horizon. `metric`, `initial` and `lyapunov`, the V that is to
    contract, may be formulas. With `contraction`, two runs are compared with each other, and not one with the solution.
    A `certificate` is a theorem, its file or its name in the library, and gives the answer with no search.
    `progress(stage, done, total)` is called during long work.
    """
    values = merged((parameters or {}).items(), named.items())
    aims = count("iterations", iterations, 1, MAX_ITERATIONS), positive("the accuracy", accuracy)
    if isinstance(theorem := None if certificate is None else stored_bound(certificate), Certification):
        raise InputError("that certificate fixes its parameters already: give one that `theorem` made, or use check")
    asked = Asked(horizon, metric, initial, over)
    options = Options(engine, lemma, solver, asked, schedule, *aims, estimator, theorem=theorem, lyapunov=lyapunov)
    notes: Sequence[str] = ()
    if isinstance(method, Wrapped):
        try:
            method = identify(method, count("the horizon", horizon, 1, STEPS))
        except Unidentified as reason:
            return Certification(
                verdict="unknown", method=reason.name, class_=class_ or "", parameters={}, reason=str(reason)
            )
        # With its ridge, a convex loss is strongly convex.
        implied = ["mu"] if class_ in (None, "strongly-convex") else []
        values, rate, notes = method.shifted(values, class_, implied), method.reworded(rate), method.notes
    ask = partial(_question, method, class_, values, rate, options, contraction)
    # A user's code runs within the time limit.
    question = None if is_own(method) else ask()
    picture = None if plot is None else picture_format(plot)
    if picture and horizon is None and not lists_among(values):
        raise InputError("--plot draws the steps of a horizon: give --horizon, or a list of steps")
    require_writable({"out": out, "plot": plot}, {"method": source_file(method), "certificate": as_file(certificate)})

    def unfinished(reason: str) -> Certification:
        name = own_name(method)
        class_name, given = (question.class_name, question.given) if question else (class_ or "", {})
        return Certification(verdict="unknown", method=name, class_=class_name, parameters=given, reason=reason)

    result = limited(partial(_answer, question or ask), unfinished, timeout, progress)
    if out is not None and result.evidence:
        result.save(out)
    if plot is not None and picture and result.horizon:
        from ratecert.render.schedules import draw_schedule

        assert result._answer is not None
        write_atomically(plot, draw_schedule(result._answer.subject, result.horizon, result.bound, picture))
    if not notes:
        return result
    lead = "" if rate is not None or lyapunov or horizon or contraction else _stability(result)
    return replace(result, warnings=[*notes, *result.warnings], _lead=lead)


def _stability(result: Certification) -> str:
    """Say in one line whether a library's optimiser is stable, and how fast it is."""
    from ratecert.solvers.monitors.guarantees import log_rate

    subject = f"The recurrence found in {result.method.partition(',')[0]}"
    if result.verdict == "refuted":
        return f"{subject} is not stable: it fails to converge on a member of the class."
    if result.verdict != "proved" or result.rate is None:
        return ""
    steps, floor = math.ceil(math.log(10) / -log_rate(result.rate)), ", down to a floor" if result.floor else ""
    return f"{subject} is stable: rate {rate_text(result.rate)}, so the bound falls tenfold in {steps:,} steps{floor}."


def _answer(question: Pending | partial[Pending], progress: Progress) -> Certification:
    return certification_of((question if isinstance(question, Pending) else question()).answer(progress))
