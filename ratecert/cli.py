"""The command line. Each command hands its options to the function of the same name, and prints the result."""

import gc
import json
import sys
from collections.abc import Iterable
from contextlib import AbstractContextManager, redirect_stdout
from typing import Annotated, Any, NoReturn, Protocol

import typer
from typer import Argument, Option

import ratecert
from ratecert.defaults import COMPARED_SEEDS, FALSE_ALARM, ITERATIONS, LEMMA_TIMEOUT, PASSES, RANDOM_SEEDS, SEEDS
from ratecert.display import progress_display
from ratecert.parameters import assignments

STATUS = {"proved": 0, "held": 0, "refuted": 1, "violated": 1, "rejected": 1, "unknown": 3, "inconclusive": 3}
BAD_INPUT = 2

app = typer.Typer(
    help="Exact convergence-rate certificates, and solver runs held to them.\n\n"
    "Exit status: 0 proved or held, 1 refuted, violated or rejected, 2 bad input, 3 unknown or inconclusive.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

Method = Annotated[str, Argument(help="A built-in name from `ratecert list`, or FILE.py:NAME.")]
Assignments = Annotated[
    list[str] | None,
    Argument(metavar="[NAME=VALUE]...", help="Constants and steps: numbers, or formulas in one another."),
]
Class = Annotated[
    str | None, Option("--class", help="Such as convex, pl&convex or smooth+indicator; by default the method's first.")
]
Horizon = Annotated[int | None, Option(metavar="N", help="Bound a metric after N steps, in place of a rate.")]
Metric = Annotated[str | None, Option(help="With --horizon: distance, gap, gradient or residual.")]
Initial = Annotated[str | None, Option(help="With --horizon, what the bound multiplies: distance or gap.")]
Over = Annotated[str | None, Option(help="With --horizon: the last iterate (default), the best, or the mean.")]
Engine = Annotated[str | None, Option(help="sdp or lemma; by default the better answer of the two.")]
Lemma = Annotated[str | None, Option(metavar="NAME", help="Use this lemma alone.")]
Solver = Annotated[str, Option(metavar="NAME", help="The SDP solver; any but clarabel is reached through CVXPY.")]
Out = Annotated[str | None, Option(metavar="FILE", help="Save the certificate or the counterexample.")]
Timeout = Annotated[float | None, Option(metavar="SECONDS", help="A hard limit, which ends in unknown.")]
Schedule = Annotated[str | None, Option(help="constant, or decaying as 1/(k + gamma), which beta or gamma implies.")]
Estimator = Annotated[str | None, Option(help="For alset on a bilevel problem: neumann (default) or exact.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object.")]

ProblemName = Annotated[str, Option(metavar="NAME", help="A problem from `ratecert list`.")]
Data = Annotated[str | None, Option(metavar="FILE", help="A CSV file; by default a bundled table.")]
Target = Annotated[str | None, Option(metavar="COLUMN", help="The column to predict.")]
Standardize = Annotated[bool, Option("--standardize", help="Centre each feature, and scale it to norm 1.")]
DecimalMark = Annotated[str | None, Option(help="point or comma, for a file that reads both ways.")]
Seed = Annotated[int, Option(help="Selects the random starts, noise and batches.")]
FalseAlarm = Annotated[float, Option(metavar="P", help="The most that chance alone may give `violated`.")]
Backend = Annotated[str | None, Option(help="numpy, cpu or cuda; by default cpu, if the run repays compiling it.")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Split the work over this Dask cluster.")]

Claim = Annotated[str, Argument(help='Such as "2*dot(u, v) <= norm(u)^2 + norm(v)^2".')]
Given = Annotated[list[str] | None, Option(metavar="HYPOTHESIS", help="May be repeated.")]
Vectors = Annotated[list[str] | None, Option(metavar="NAME", help="Declare a vector.")]
Randoms = Annotated[list[str] | None, Option(metavar="NAME", help="Declare a random vector.")]
# A claim may begin with a minus.
FORMULAS = {"ignore_unknown_options": True}


class _Result(Protocol):
    @property
    def _stored(self) -> object: ...

    def to_json(self) -> dict[str, Any]: ...


def _users_output_aside() -> AbstractContextManager[object]:
    """What a user's method prints must not mix with the answer."""
    return redirect_stdout(sys.stderr)


def _warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        print(f"warning: {warning}", file=sys.stderr)


def _finish(document: dict[str, Any], words: object, as_json: bool) -> NoReturn:
    print(json.dumps(document, indent=2) if as_json else words)
    raise typer.Exit(STATUS[document["verdict"]])


def _report(result: _Result, out: str | None, as_json: bool) -> NoReturn:
    if out is not None and not result._stored:
        _warn([f"there is no certificate, so {out} was not written"])
    _finish(result.to_json(), result, as_json)


def _version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"ratecert {version('ratecert')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, Option("--version", callback=_version, help="Show the version.")] = False,
) -> None:
    pass


@app.command()
def certify(
    method: Method,
    parameters: Assignments = None,
    class_: Class = None,
    engine: Engine = None,
    lemma: Lemma = None,
    rate: Annotated[str | None, Option(metavar="R", help="Ask whether this rate holds.")] = None,
    horizon: Horizon = None,
    metric: Metric = None,
    initial: Initial = None,
    over: Over = None,
    schedule: Schedule = None,
    iterations: Annotated[int | None, Option(metavar="K", help="Make the bound after K iterations least.")] = None,
    accuracy: Annotated[str | None, Option(metavar="EPS", help="Reach this in the fewest iterations.")] = None,
    estimator: Estimator = None,
    solver: Solver = "clarabel",
    out: Out = None,
    timeout: Timeout = None,
    as_json: Json = False,
) -> None:
    """Certify a rate, or a bound after N steps. Steps that are left out are chosen."""
    with progress_display() as progress, _users_output_aside():
        result = ratecert.certify(
            method,
            assignments(parameters or ()),
            class_=class_,
            engine=engine,
            lemma=lemma,
            rate=rate,
            horizon=horizon,
            metric=metric,
            initial=initial,
            over=over,
            schedule=schedule,
            iterations=iterations,
            accuracy=accuracy,
            estimator=estimator,
            solver=solver,
            out=out,
            timeout=timeout,
            progress=progress,
        )
    _warn(result.warnings)
    _report(result, out, as_json)


@app.command()
def check(
    files: Annotated[list[str], Argument(metavar="FILE...", help="Certificates or counterexamples.")],
    timeout: Annotated[float | None, Option(metavar="SECONDS", help="A hard limit for each file.")] = None,
    as_json: Json = False,
) -> None:
    """Replay certificates in exact arithmetic, and print each claim in words."""
    results = [ratecert.check(file, timeout=timeout) for file in files]
    verdict = min((result.verdict for result in results), key=["rejected", "unknown", "proved"].index)
    _finish({"verdict": verdict, "files": [r.to_json() for r in results]}, "\n\n".join(map(str, results)), as_json)


@app.command()
def run(
    method: Method,
    problem: ProblemName,
    parameters: Assignments = None,
    data: Data = None,
    target: Target = None,
    standardize: Standardize = False,
    decimal: DecimalMark = None,
    class_: Class = None,
    engine: Engine = None,
    lemma: Lemma = None,
    horizon: Horizon = None,
    metric: Metric = None,
    initial: Initial = None,
    over: Over = None,
    schedule: Schedule = None,
    accuracy: Annotated[str | None, Option(metavar="EPS", help="Choose the steps and iterations for this.")] = None,
    estimator: Estimator = None,
    solver: Solver = "clarabel",
    certificate: Annotated[str | None, Option(metavar="FILE", help="Take the steps and bound from this file.")] = None,
    iterations: Annotated[
        int | None, Option(metavar="K", help=f"Steps in each run: {ITERATIONS}, or one horizon.")
    ] = None,
    seeds: Annotated[int | None, Option(metavar="S", help=f"The runs: {SEEDS}, or {RANDOM_SEEDS} if random.")] = None,
    seed: Seed = 0,
    noise: Annotated[str | None, Option(metavar="VARIANCE", help="Add Gaussian noise to each gradient.")] = None,
    batch: Annotated[int | None, Option(metavar="M", help="Take each gradient from M random components.")] = None,
    false_alarm: FalseAlarm = FALSE_ALARM,
    backend: Backend = None,
    scheduler: Scheduler = None,
    plot: Annotated[str | None, Option(metavar="FILE", help="Draw V and its bounds, as .png, .svg or .pdf.")] = None,
    out: Out = None,
    timeout: Timeout = None,
    as_json: Json = False,
) -> None:
    """Certify steps for a problem, run them, and hold every step to the bound."""
    with progress_display() as progress, _users_output_aside():
        result = ratecert.run(
            method,
            assignments(parameters or ()),
            problem=problem,
            data=data,
            target=target,
            standardize=standardize,
            decimal=decimal,
            class_=class_,
            engine=engine,
            lemma=lemma,
            horizon=horizon,
            metric=metric,
            initial=initial,
            over=over,
            schedule=schedule,
            accuracy=accuracy,
            estimator=estimator,
            solver=solver,
            certificate=certificate,
            iterations=iterations,
            seeds=seeds,
            seed=seed,
            noise=noise,
            batch=batch,
            false_alarm=false_alarm,
            backend=backend,
            scheduler=scheduler,
            plot=plot,
            out=out,
            timeout=timeout,
            progress=progress,
        )
    _warn(result.warnings)
    _report(result, out, as_json)


@app.command()
def compare(
    methods: Annotated[
        list[str],
        Argument(
            metavar="METHOD[@BATCH]... [NAME=VALUE]...", help="With the problem's options, or such as gd.tau=1/L."
        ),
    ],
    problem: ProblemName,
    data: Data = None,
    target: Target = None,
    standardize: Standardize = False,
    decimal: DecimalMark = None,
    passes: Annotated[int, Option(metavar="P", help="Each method gets P gradients of every component.")] = PASSES,
    batch: Annotated[int, Option(metavar="M", help="The batch of sgd.")] = 1,
    seeds: Annotated[int, Option(metavar="S", help="The runs of each method.")] = COMPARED_SEEDS,
    seed: Seed = 0,
    false_alarm: FalseAlarm = FALSE_ALARM,
    backend: Backend = None,
    plot: Annotated[str | None, Option(metavar="FILE", help="Draw each method's gap against its cost.")] = None,
    timeout: Timeout = None,
    as_json: Json = False,
) -> None:
    """Certify and run several methods on one problem, at the same cost in component gradients."""
    with progress_display() as progress, _users_output_aside():
        result = ratecert.compare(
            [word for word in methods if "=" not in word],
            assignments(word for word in methods if "=" in word),
            problem=problem,
            data=data,
            target=target,
            standardize=standardize,
            decimal=decimal,
            passes=passes,
            batch=batch,
            seeds=seeds,
            seed=seed,
            false_alarm=false_alarm,
            backend=backend,
            plot=plot,
            timeout=timeout,
            progress=progress,
        )
    _warn(result.warnings)
    _finish(result.to_json(), result, as_json)


@app.command(context_settings=FORMULAS)
def prove(
    claim: Claim,
    given: Given = None,
    vector: Vectors = None,
    random: Randoms = None,
    out: Out = None,
    timeout: Timeout = None,
    as_json: Json = False,
) -> None:
    """Prove or refute an inequality for all values of its names."""
    with progress_display() as progress:
        result = ratecert.prove(
            claim,
            given=given or (),
            vector=vector or (),
            random=random or (),
            out=out,
            timeout=timeout,
            progress=progress,
        )
    _report(result, out, as_json)


@app.command(context_settings=FORMULAS)
def tighten(
    claim: Claim,
    minimize: Annotated[str | None, Option(metavar="NAME", help="Find the least value of this constant.")] = None,
    maximize: Annotated[str | None, Option(metavar="NAME", help="Find the greatest.")] = None,
    choose: Annotated[list[str] | None, Option(metavar="NAME", help="A constant that is picked to help.")] = None,
    given: Given = None,
    vector: Vectors = None,
    random: Randoms = None,
    out: Out = None,
    timeout: Timeout = None,
    as_json: Json = False,
) -> None:
    """Find the best constant for which a claim always holds."""
    with progress_display() as progress:
        result = ratecert.tighten(
            claim,
            minimize=minimize,
            maximize=maximize,
            choose=choose or (),
            given=given or (),
            vector=vector or (),
            random=random or (),
            out=out,
            timeout=timeout,
            progress=progress,
        )
    _report(result, out, as_json)


@app.command()
def audit(
    file: Annotated[str, Argument(metavar="FILE|NAME", help="A proof file, or a bundled audit from `ratecert list`.")],
    out: Out = None,
    timeout: Timeout = None,
    as_json: Json = False,
) -> None:
    """Judge each link of a written proof, and look for repairs."""
    with progress_display() as progress:
        result = ratecert.audit(file, out=out, timeout=timeout, progress=progress)
    _warn(result.warnings)
    _report(result, out, as_json)


@app.command()
def lemma(
    name: Annotated[str, Argument(help="A lemma from `ratecert list`.")],
    timeout: Annotated[float, Option(metavar="SECONDS", help="A hard limit.")] = LEMMA_TIMEOUT,
    as_json: Json = False,
) -> None:
    """Prove a lemma for all parameter values, with z3."""
    with progress_display() as progress:
        result = ratecert.lemma(name, timeout=timeout, progress=progress)
    _finish(result.to_json(), result, as_json)


@app.command("list")
def list_(as_json: Json = False) -> None:
    """Show the methods, classes, problems, lemmas and bundled audits."""
    listing = ratecert.list_()
    groups = (
        f"{kind}\n" + "\n".join(f"  {name}: {line}" for name, line in part.items()) for kind, part in listing.items()
    )
    print(json.dumps({"verdict": None, **listing}, indent=2) if as_json else "\n\n".join(groups))


def main() -> None:
    gc.set_threshold(50_000)  # Proof searches make millions of small objects, and few cycles.
    try:
        app(prog_name="ratecert")
    except ratecert.InputError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(BAD_INPUT)
