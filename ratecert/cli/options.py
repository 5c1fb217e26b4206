"""Defines the options of the command line. Each has the name of the argument that it is handed on as."""

from collections.abc import Callable, Iterable
from typing import Any

from click import argument, option

from ratecert.certificates.axioms.quantities import FIXED_POINT, QUANTITIES, SIZES
from ratecert.inputs.defaults import FALSE_ALARM

Command = Callable[..., Any]
Decorator = Callable[[Command], Command]


def together(*decorators: Decorator) -> Decorator:
    def decorated(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorated


def text(name: str, metavar: str, words: str, **settings: Any) -> Decorator:
    return option(name, metavar=metavar, help=words, **settings)


def whole(name: str, metavar: str, words: str, default: int | None = None) -> Decorator:
    return option(name, metavar=metavar, help=words, type=int, default=default, show_default=default is not None)


def timeout(words: str = "A hard limit, which ends in unknown.", default: float | None = None) -> Decorator:
    return option("--timeout", metavar="SECONDS", help=words, type=float, default=default, show_default=bool(default))


def _either(names: Iterable[str]) -> str:
    *others, last = names
    return f"{', '.join(others)} or {last}"


_OTHERS = FIXED_POINT, "a formula"
JSON = option("--json", "as_json", is_flag=True, help="Print one JSON object.")
OUT = text("--out", "FILE", "Save the certificate or the counterexample.")
ANSWER = together(OUT, timeout(), JSON)
METHOD = together(argument("method"), argument("parameters", metavar="[NAME=VALUE]...", nargs=-1))
CLASS = option("--class", "class_", metavar="CLASS", help="Such as convex, pl&convex or smooth+indicator.")
QUESTION = together(
    CLASS,
    text("--engine", "NAME", "sdp or lemma; by default the better answer of the two."),
    text("--lemma", "NAME", "Use this lemma alone."),
    whole("--horizon", "N", "Bound a metric after N steps, in place of a rate."),
    text("--metric", "NAME", f"With --horizon: {_either([*QUANTITIES, *_OTHERS])}."),
    text("--initial", "NAME", f"With --horizon, what the bound multiplies: {_either([*SIZES, *_OTHERS])}."),
    text("--over", "NAME", "With --horizon: the last iterate (default), the best, or the mean."),
    text("--schedule", "NAME", "constant; decaying as 1/(k + gamma); or free, each step of a horizon its own."),
    text("--accuracy", "EPS", "Reach this in the fewest iterations."),
    text("--estimator", "NAME", "For alset on a bilevel problem: neumann (default) or exact."),
    text("--solver", "NAME", "The SDP solver; any but clarabel is reached through CVXPY.", default="clarabel"),
)
CONTRACTION = option("--contraction", is_flag=True, help="Compare two runs with each other, from any two starts.")
RATE = text("--rate", "R", "Ask whether this rate holds.")
DATA = together(
    text("--data", "FILE", "A CSV file; by default a bundled table."),
    text("--target", "COLUMN", "The column to predict."),
    option("--standardize", is_flag=True, help="Centre each feature, and scale it to norm 1."),
    text("--decimal", "MARK", "point or comma, for a file that reads both ways."),
)
PROBLEM = together(text("--problem", "NAME", "A problem from `ratecert list`.", required=True), DATA)
NOISE = together(
    text("--noise", "VARIANCE", "Add Gaussian noise to each gradient."),
    whole("--batch", "M", "Take each gradient from M random components."),
)
RUNS = together(
    whole("--seed", "N", "Selects the random starts, noise and batches.", 0),
    text("--false-alarm", "P", "The most that chance alone may give `violated`.", type=float, default=FALSE_ALARM),
    text("--backend", "NAME", "numpy, cpu or cuda; by default cpu, if the run repays compiling it."),
)
SCHEDULER = text("--scheduler", "ADDRESS", "Split the work over this Dask cluster.")
MACROS = text("--macros", "FILE", "Read the definitions of LaTeX macros from this file.", multiple=True)
GIVEN = text("--given", "HYPOTHESIS", "May be repeated.", multiple=True)
STATEMENT = together(
    argument("method"),
    argument("parameters", metavar="[NAME=FORMULA]...", nargs=-1),
    CLASS,
    GIVEN,
    text("--rate", "FORMULA", "The rate to prove; by default one is found."),
    text("--floor", "FORMULA", "What noise adds; by default one is found."),
    text("--lyapunov", "FORMULA", "The V that is to contract, such as 'f(x) - f_star', or a potential to try."),
    CONTRACTION,
    text("--metric", "NAME", f"Bound this at every horizon N: {_either([*QUANTITIES, *_OTHERS])}."),
    text("--initial", "NAME", f"What the bound multiplies: {_either([*SIZES, *_OTHERS])}."),
    text("--over", "NAME", "The last iterate (default), the best, or the mean."),
    text("--bound", "FORMULA", "The bound to prove, in N; by default one is found."),
    text("--maximize", "NAME", "Find the greatest value of this constant in the statement."),
    text("--minimize", "NAME", "Find the least."),
)
FORMULA = together(
    argument("claim"),
    GIVEN,
    text("--vector", "NAME", "Declare a vector.", multiple=True),
    text("--random", "NAME", "Declare a random vector.", multiple=True),
    option("--latex", is_flag=True, help="Read the formulas and names as LaTeX."),
    text("--function", "NAME", "With --latex: a bracket after this name holds its arguments.", multiple=True),
    MACROS,
)
