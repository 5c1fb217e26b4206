"""Defines `compare`, which runs several methods on one problem, each with the same number of component gradients."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from ratecert.api.run.charts import cost_chart
from ratecert.api.run.command import MAX_BATCH, MAX_SEED, MAX_SEEDS, carry_out
from ratecert.api.run.job import Job
from ratecert.certificates.core.errors import InputError
from ratecert.certificates.format.files import Location, write_atomically
from ratecert.certificates.format.rationals import Value
from ratecert.inputs.defaults import COMPARED_SEEDS, FALSE_ALARM, PASSES
from ratecert.inputs.parameters import merged
from ratecert.inputs.problems import Poser
from ratecert.render.plots import draw, picture_format
from ratecert.results.comparison import Comparison, RunVerdict
from ratecert.runtime.limits import count, limited, probability, require_writable
from ratecert.solvers.arrays.progress import Progress
from ratecert.solvers.problems import Data, Source
from ratecert.verify.engines.options import Options
from ratecert.verify.measures import Asked

MAX_PASSES = 10**6


def _work(jobs: Mapping[str, Job], picture: str | None, progress: Progress) -> tuple[Comparison, bytes | None]:
    def named(name: str, stage: str, done: int, total: int | None) -> None:
        progress(f"{name}: {stage}", done, total)

    runs = {name: carry_out(job, partial(named, name)) for name, job in jobs.items()}
    order: list[RunVerdict] = ["violated", "inconclusive", "held"]
    verdict = min((run.verdict for run in runs.values()), key=order.index)
    return Comparison(verdict=verdict, runs=runs), draw(cost_chart(runs), picture) if picture else None


def compare(
    methods: Sequence[str],
    parameters: Mapping[str, Value] | None = None,
    /,
    *,
    problem: str,
    data: Data = None,
    target: str | None = None,
    standardize: bool = False,
    decimal: str | None = None,
    passes: int = PASSES,
    batch: int = 1,
    seeds: int = COMPARED_SEEDS,
    seed: int = 0,
    false_alarm: float = FALSE_ALARM,
    backend: str | None = None,
    plot: Location | None = None,
    timeout: float | None = None,
    progress: Progress | None = None,
    **named: Value,
) -> Comparison:
    """Certify and run each method for so many `passes` over the problem's components, from the same starts.

    `sgd` takes a `batch` of components, as does any method written "NAME@BATCH". Parameters are the problem's options,
    or belong to one method if written "METHOD.NAME".
    """
    if isinstance(methods, str) or not methods or len(set(methods)) < len(methods):
        raise InputError("name one method or more, each once")
    poser = Poser(problem, Source(data, target, standardize, decimal))
    values = merged((parameters or {}).items(), named.items())
    for name in values:
        if name not in poser.options and name.rpartition(".")[0] not in methods:
            example = f"{methods[0]}.{name.rpartition('.')[2]}"
            raise InputError(f"{name} is no option of {poser.name}; write a method's parameter as {example}")
    common = Job(
        spec="",
        class_=None,
        poser=poser,
        given={name: value for name, value in values.items() if name in poser.options},
        stored=None,
        options=Options(None, None, "clarabel", Asked()),
        backend=backend,
        iterations=None,
        seeds=count("seeds", seeds, 1, MAX_SEEDS),
        seed=count("seed", seed, 0, MAX_SEED) or 0,
        false_alarm=probability(false_alarm) / len(methods),
        passes=count("passes", passes, 1, MAX_PASSES),
    )
    jobs = {}
    for name in methods:
        spec, at, size = name.rpartition("@") if name.rpartition("@")[2].isdecimal() else (name, "", "")
        own = {key.removeprefix(f"{name}."): x for key, x in values.items() if key.rpartition(".")[0] == name}
        drawn = count("batch", int(size[:20]) if at else batch, 1, MAX_BATCH)
        jobs[name] = replace(
            common, spec=spec, given={**common.given, **own}, batch=drawn if at or spec == "sgd" else None
        )
    picture_kind = None if plot is None else picture_format(plot)
    require_writable({"plot": plot}, {"data": poser.source.file})
    result, picture = limited(
        partial(_work, jobs, picture_kind),
        lambda reason: (Comparison(verdict="unknown", reason=reason), None),
        timeout,
        progress,
    )
    if plot is not None and picture:
        write_atomically(plot, picture)
    return result
