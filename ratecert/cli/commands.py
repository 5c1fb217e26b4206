"""Defines the commands. Each hands its options to the function of the same name, and prints the result."""

import atexit
import gc
import json
import os
import sys
from collections.abc import Callable, Iterable
from contextlib import redirect_stdout
from typing import Any, NoReturn

import click

import ratecert
from ratecert.cli import options as on
from ratecert.inputs.defaults import (
    CELL_TIMEOUT,
    COMPARED_SEEDS,
    GARBAGE_THRESHOLD,
    ITERATIONS,
    LEMMA_TIMEOUT,
    PASSES,
    POINTS,
    RANDOM_SEEDS,
    SEEDS,
)
from ratecert.inputs.parameters import assignments
from ratecert.runtime.progress_bar import progress_display

STATUS = {
    "proved": 0,
    "held": 0,
    "done": 0,
    "refuted": 1,
    "violated": 1,
    "rejected": 1,
    "unknown": 3,
    "inconclusive": 3,
}
BAD_INPUT, INTERRUPTED = 2, 130
# A claim may begin with a minus.
FORMULAS = {"ignore_unknown_options": True}
# Up to this horizon the matrices are too small to repay starting the threads of BLAS.
ONE_THREAD_UP_TO = 100


def _warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        shown = "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in warning)
        print(f"warning: {shown}", file=sys.stderr)


def _finish(document: dict[str, Any], words: object, as_json: bool) -> NoReturn:
    print(json.dumps(document, indent=2) if as_json else words)
    sys.exit(STATUS[document["verdict"]])


def _answer(
    function: Callable[..., Any], /, *arguments: Any, as_json: bool, spec: str = "", **options: Any
) -> NoReturn:
    """Call the function, print its result and exit. What a user's method prints goes to standard error."""
    with progress_display() as progress, redirect_stdout(sys.stderr):
        result = function(*arguments, progress=progress, **options)
    _warn(getattr(result, "warnings", ()))
    if options.get("out") is not None and not getattr(result, "_stored", True):
        _warn([f"there is no certificate, so {options['out']} was not written"])
    _finish(result.to_json(), format(result, spec) if spec else result, as_json)


def _use_one_thread() -> None:
    if "numpy" not in sys.modules:
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


@click.group(context_settings={"max_content_width": 120})
@click.version_option(package_name="ratecert", message="ratecert %(version)s")
def app() -> None:
    """Exact convergence-rate certificates, and solver runs held to them.

    Exit status: 0 proved or held, 1 refuted, violated or rejected, 2 bad input, 3 unknown or inconclusive.
    """


@app.command()
@on.together(on.METHOD, on.QUESTION, on.RATE, on.CONTRACTION)
@on.text("--lyapunov", "FORMULA", "The V that is to contract, such as 'f(x) - f_star'.")
@on.whole("--iterations", "K", "Make the bound after K iterations least.")
@on.text("--certificate", "FILE|NAME", "Take the answer from this theorem, with no search.")
@on.text("--plot", "FILE", "Draw the steps of the horizon, as .png, .svg or .pdf.")
@on.ANSWER
def certify(method: str, parameters: Iterable[str], **options: Any) -> None:
    """Certify a rate, or a bound after N steps.

    METHOD is a name from `ratecert list`, or FILE.py:NAME. Constants and steps are numbers, or formulas in one another.
    Steps that are left out are chosen.
    """
    if (options["horizon"] or 0) <= ONE_THREAD_UP_TO:
        _use_one_thread()
    _answer(ratecert.certify, method, assignments(parameters), **options)


@app.command()
@on.together(on.STATEMENT, on.OUT, on.timeout("A hard limit, which keeps the best theorem so far."), on.JSON)
def theorem(method: str, parameters: Iterable[str], **options: Any) -> None:
    """Prove a rate or a bound for all parameters and every N.

    The names that are left open range over all that the class and the hypotheses allow.
    """
    _use_one_thread()
    _answer(ratecert.theorem, method, assignments(parameters), **options)


@app.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@on.together(on.timeout("A hard limit for each file."), on.JSON)
def check(files: Iterable[str], timeout: float | None, as_json: bool) -> None:
    """Replay certificates in exact arithmetic, and print each claim in words."""
    results = [ratecert.check(file, timeout=timeout) for file in files]
    verdict = min((result.verdict for result in results), key=["rejected", "unknown", "proved"].index)
    _finish({"verdict": verdict, "files": [r.to_json() for r in results]}, "\n\n".join(map(str, results)), as_json)


@app.command()
@click.argument("file")
@on.text("--format", "NAME", "text, markdown or latex; by default as the suffix of --out says.")
@on.text("--sliver", "SHARE", "Give up at most this share of the gap or the bound, such as 0.01, for a shorter proof.")
@on.together(on.text("--out", "FILE", "Write the proof to this file too."), on.timeout(), on.JSON)
def explain(file: str, **options: Any) -> None:
    """Write a certificate out as a proof."""
    _use_one_thread()
    _answer(ratecert.explain, file, **options)


@app.command()
@on.together(on.METHOD, on.PROBLEM, on.QUESTION)
@on.text("--certificate", "FILE|NAME", "Take the steps and the bound from this certificate or theorem.")
@on.whole("--iterations", "K", f"Steps in each run: {ITERATIONS}, or one horizon.")
@on.whole("--seeds", "S", f"The runs: {SEEDS}, or {RANDOM_SEEDS} if random.")
@on.together(on.NOISE, on.RUNS, on.SCHEDULER)
@on.text("--plot", "FILE", "Draw V and its bounds, as .png, .svg or .pdf.")
@on.ANSWER
def run(method: str, parameters: Iterable[str], **options: Any) -> None:
    """Certify steps for a problem, run them, and hold every step to the bound."""
    _answer(ratecert.run, method, assignments(parameters), **options)


@app.command()
@click.argument("methods", metavar="METHOD[@BATCH]... [NAME=VALUE]...", nargs=-1, required=True)
@on.PROBLEM
@on.whole("--passes", "P", "Each method gets P gradients of every component.", PASSES)
@on.whole("--batch", "M", "The batch of sgd.", 1)
@on.whole("--seeds", "S", "The runs of each method.", COMPARED_SEEDS)
@on.together(on.RUNS, on.text("--plot", "FILE", "Draw each method's gap against its cost."), on.timeout(), on.JSON)
def compare(methods: Iterable[str], **options: Any) -> None:
    """Certify and run several methods on one problem, at the same cost.

    The cost is in component gradients. Parameters are the problem's options, or such as gd.tau=1/L.
    """
    parameters = assignments(word for word in methods if "=" in word)
    _answer(ratecert.compare, [word for word in methods if "=" not in word], parameters, **options)


@app.command()
@on.together(on.METHOD, on.whole("--points", "N", "In each range that gives no count of its own.", POINTS))
@on.together(on.QUESTION, on.RATE, on.whole("--iterations", "K", "As in certify or, with --problem, in run."))
@on.together(on.text("--problem", "NAME", "Take the constants from this problem, and show the observed rate."), on.DATA)
@on.together(on.whole("--workers", "N", "Cells at a time on this machine; by default its cores."), on.SCHEDULER)
@on.text("--out", "FOLDER", "For the tables, the map and the certificates. The same command resumes from it.")
@on.text("--plot", "FILE", "Draw the map here, as .png, .svg or .pdf.")
@on.together(on.timeout("A hard limit for each cell, which ends in unknown.", CELL_TIMEOUT), on.JSON)
def sweep(method: str, parameters: Iterable[str], **options: Any) -> None:
    """Certify every cell of a grid, and draw a map.

    A range is NAME=FROM..TO[:POINTS][:log|lin], such as tau1=1e-4..1e-1.
    """
    _use_one_thread()
    _answer(ratecert.sweep, method, assignments(parameters), **options)


@app.command(context_settings=FORMULAS)
@on.together(on.FORMULA, on.text("--matrix", "NAME", "Declare a matrix.", multiple=True), on.ANSWER)
def prove(claim: str, **options: Any) -> None:
    """Prove or refute an inequality for all values of its names.

    CLAIM is such as "2*dot(u, v) <= norm(u)^2 + norm(v)^2".
    """
    _answer(ratecert.prove, claim, **options)


@app.command(context_settings=FORMULAS)
@on.FORMULA
@on.text("--minimize", "NAME", "Find the least value of this constant.")
@on.text("--maximize", "NAME", "Find the greatest.")
@on.text("--choose", "NAME", "A constant that is picked to help.", multiple=True)
@on.ANSWER
def tighten(claim: str, **options: Any) -> None:
    """Find the best constant for which a claim always holds."""
    _answer(ratecert.tighten, claim, **options)


@app.command()
@click.argument("file", metavar="FILE|NAME")
@on.together(on.MACROS, on.text("--html", "FILE", "Write a report as one page that works offline."))
@on.text("--suggest", "FILE", "Where a paper without comments gets its copy with suggested ones.")
@on.whole("--workers", "N", "Links at a time; by default the cores of this machine.")
@click.option("--cache/--no-cache", default=True, help="Judge again only the links that have changed.")
@click.option("--all", "lists_all", is_flag=True, help="List every step, with what it used.")
@on.ANSWER
def audit(file: str, lists_all: bool, **options: Any) -> None:
    """Judge each link of a written proof, and look for repairs.

    It is a proof file, a paper in LaTeX or Markdown, a folder or an archive that holds a paper, or a bundled audit
    from `ratecert list`.
    """
    _answer(ratecert.audit, file, spec="all" if lists_all else "", **options)


@app.command()
@click.argument("name")
@on.together(on.timeout("A hard limit.", LEMMA_TIMEOUT), on.JSON)
def lemma(name: str, **options: Any) -> None:
    """Check a lemma or a theorem from `ratecert list` for all parameter values."""
    _answer(ratecert.lemma, name, **options)


@app.command("list")
@on.JSON
def list_(as_json: bool) -> None:
    """Show the methods, classes, problems, lemmas, theorems and bundled audits."""
    listing = ratecert.list_()
    groups = (
        f"{kind}\n" + "\n".join(f"  {name}: {line}" for name, line in part.items()) for kind, part in listing.items()
    )
    print(json.dumps({"verdict": None, **listing}, indent=2) if as_json else "\n\n".join(groups))


def main() -> None:
    gc.set_threshold(GARBAGE_THRESHOLD)
    try:
        sys.exit(app(prog_name="ratecert", standalone_mode=False) or 0)
    except click.ClickException as error:
        error.show()
    except ratecert.InputError as error:
        print(f"error: {error}", file=sys.stderr)
    except click.Abort:
        sys.exit(INTERRUPTED)
    finally:
        atexit.register(gc.freeze)  # This spares a short command the time of a last collection.
    sys.exit(BAD_INPUT)
