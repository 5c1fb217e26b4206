"""Loads a user's method, from FILE.py:NAME or from a Python function."""

import inspect
import math
import runpy
import sys
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial, wraps
from numbers import Real
from pathlib import Path
from types import FunctionType, MethodType
from typing import Any

from ratecert.certificates.axioms.classes import FINITE, PAIRED
from ratecert.certificates.core.errors import InputError, quoted, require_known
from ratecert.certificates.core.forms import Vector
from ratecert.certificates.format.rationals import Weights
from ratecert.certificates.methods import METHODS
from ratecert.certificates.methods.base import COUNTERS, Method
from ratecert.certificates.methods.recurrence import Recurrence
from ratecert.certificates.methods.symbols import Symbol, number
from ratecert.certificates.methods.tracing import located, trace
from ratecert.certificates.settings.setting import Setting, built_in, completed
from ratecert.inputs.exact_floats import exact_twin
from ratecert.inputs.probing.identified import Identified
from ratecert.inputs.step_forms import COUNTER_NAMES, with_counter
from ratecert.solvers.arrays.batches import as_plain
from ratecert.solvers.execution.adapters.wrapped import refuse_unwrapped
from ratecert.verify.engines import NAMED_METHODS
from ratecert.verify.engines.base import Engine, Pending

MAX_BYTES = 1_000_000
# An oracle suggests this class for a term whose gradient is not called.
ROUGH = {"lmo": "bounded-indicator", "project": "indicator", "subgradient": "lipschitz-convex"}
# A step that calls one of these is about a finite sum.
DRAWS = ("sample", "coin")
MethodSpec = str | Callable[..., Any] | Identified


def is_own(spec: MethodSpec) -> bool:
    return not isinstance(spec, str) or ":" in spec or spec.lower().endswith(".py")


def source_file(spec: MethodSpec) -> str | None:
    if not (isinstance(spec, str) and is_own(spec)):
        return None
    return spec if spec.lower().endswith(".py") else spec.rpartition(":")[0]


def _load(path: Path) -> dict[str, Any]:
    """Run the file as Python would, with its folder on the path, but not as `__main__`."""
    try:
        with path.open("rb") as stream:
            if len(stream.read(MAX_BYTES + 1)) > MAX_BYTES:
                raise InputError(f"{path} is larger than the limit of {MAX_BYTES:,} bytes")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    folder = str(path.resolve().parent)
    sys.path.insert(0, folder)
    try:
        return runpy.run_path(str(path), run_name="ratecert_method")
    except (Exception, SystemExit) as error:
        raise InputError(f"cannot load {path}: {located(error, str(path))}") from None
    finally:
        sys.path.remove(folder)


def _unbound(step: Any) -> tuple[Any, tuple[Any, ...], dict[str, Any]]:
    """Return the function within a partial or a bound method, with the arguments that are fixed."""
    if isinstance(step, partial):
        function, arguments, keywords = _unbound(step.func)
        return function, (*arguments, *step.args), keywords | step.keywords
    return (step.__func__, (step.__self__,), {}) if isinstance(step, MethodType) else (step, (), {})


def own_name(spec: MethodSpec) -> str:
    if isinstance(spec, Identified):
        return spec.name
    return spec if isinstance(spec, str) else f"python:{getattr(_unbound(spec)[0], '__name__', '')}"


def _from_file(spec: str) -> tuple[str, Any]:
    file = source_file(spec) or ""
    names, name = _load(Path(file)), spec[len(file) + 1 :]
    functions = [key for key, value in names.items() if inspect.isfunction(_unbound(value)[0])]
    if not (name and functions):
        raise InputError(
            f"write FILE.py:NAME, where NAME is a function in the file; {file} has {', '.join(functions) or 'none'}"
        )
    require_known(f"function of {file}", name, functions)
    return f"{Path(file).name}:{name}", names[name]


class _Listener:
    """A listener stands in for a term, and notes which of its oracles a step calls. It also serves as a coin."""

    def __init__(self) -> None:
        self.heard: set[str] = set()

    def __getattr__(self, oracle: str) -> Callable[..., Any]:
        self.heard.add(oracle.removeprefix("full_"))
        return lambda x=None, *_, **__: self if oracle in DRAWS else x.copy()

    def __call__(self, x: Symbol) -> Symbol:
        self.heard.add("apply")
        return x.copy()


class _Anything(Symbol):
    """This stands in for a vector or a table alike."""

    def mean(self, *_: object) -> Symbol:
        return self.copy()

    __getitem__ = __setitem__ = mean


def _usual_class(method: Method, strong: bool) -> str:
    """Return the class that the method's oracles suggest."""
    terms = [_Listener() for _ in method.terms]
    numbers = dict.fromkeys(method.numbers, Fraction(3, 7)) | dict(method.defaults)
    # A number may turn out to be a counter or a list.
    counters = {name: 1 for name in COUNTER_NAMES if name in numbers}
    guesses: list[dict[str, Any]] = [{}, counters, *({**counters, name: [x] * 3} for name, x in numbers.items())]
    for others in guesses:
        with suppress(Exception, SystemExit):  # Tracing will say what is wrong.
            state = (_Anything(Vector.basis("x", name)) for name in method.state)
            method.exact_step(*terms, *state, **method.arguments(numbers | others, 1, 3))
            break
    kinds, prefix = [], "" if terms[0].heard.isdisjoint(DRAWS) else FINITE
    for index, (name, term) in enumerate(zip(method.terms, terms, strict=True)):
        strongly = "strongly-" if strong and not index else ""
        if not term.heard.isdisjoint({"grad_x", "grad_y"}):
            return f"{prefix}two-sided-pl"
        if "T" in term.heard:
            kinds.append("linear-map")
        elif "mirror" in term.heard:
            kinds.append("relatively-smooth")
        elif "partial" in term.heard:
            kinds.append(f"{strongly}convex&blockwise")
        elif not term.heard.isdisjoint({"apply", "resolvent"}) and name != "f":
            kinds.append("nonexpansive" if name == "T" else f"{strongly}monotone")
        elif "grad" not in term.heard and (rough := [kind for call, kind in ROUGH.items() if call in term.heard]):
            kinds.append(rough[0])
        else:
            kinds.append(f"{strongly}convex")
    return prefix + "+".join(kinds)


def _own_method(name: str, step: Any) -> tuple[Method, list[str]]:
    """Return the method, and its numbers that are annotated as whole."""
    function, arguments, keywords = _unbound(step)
    if not isinstance(function, FunctionType):
        refuse_unwrapped(function)
        raise InputError(f"a method is a built-in name, FILE.py:NAME or a Python function, not {quoted(step)}")
    try:
        parameters = inspect.signature(step).parameters
    except ValueError:
        raise InputError(f"{name} fixes arguments that its function does not take") from None
    method = Method.of("".join(letter if letter.isprintable() else "?" for letter in name), step)
    values = {name: parameters[name].default for name in method.numbers}
    numeric = {name: x for name, x in values.items() if isinstance(x, Real) and not isinstance(x, bool)}
    numbers = tuple(name for name, x in values.items() if name in numeric or x is None or x is inspect.Parameter.empty)
    defaults = {name: number(x) for name, x in numeric.items() if name not in COUNTERS}
    twin = exact_twin(function)
    if arguments or keywords:
        twin = partial(twin, *arguments, **keywords)
        step = wraps(function)(partial(step))
    method = replace(method, step=step, exact_step=twin, numbers=numbers, defaults=defaults)
    return method, [name for name in numbers if parameters[name].annotation in (int, "int")]


def resolve(
    spec: MethodSpec, given: Collection[str], class_: str | None = None, *, mu_is_known: bool = False
) -> Method:
    """Find the method. If mu is known or `given`, a user's method defaults to a strongly convex or monotone class."""
    if isinstance(spec, str) and not is_own(spec):
        require_known("method", spec, [*METHODS, *NAMED_METHODS])
        return built_in(spec)
    if isinstance(spec, Identified):
        return spec.method(is_strong=mu_is_known or "mu" in given)
    method, whole = _own_method(*(_from_file(spec) if isinstance(spec, str) else (own_name(spec), spec)))
    for variable in set(given) & set(method.state):
        raise InputError(
            f"{variable} is a vector of {method.name}; to make it a number, put it after a * in the signature"
        )
    usual = tuple(_usual_class(method, strong) for strong in (mu_is_known or "mu" in given, False))
    return with_counter(replace(method, classes=usual), class_, given, whole)


def paired(method: Method | str, class_: str | None) -> str:
    """Name the class on which two runs of the method are compared."""
    if isinstance(method, str):
        raise InputError(f"{method} is no single linear step, so two of its runs cannot be compared")
    name = completed(method, class_)
    if name.startswith(FINITE):
        raise InputError("two runs are not compared on a finite sum")
    if class_ is None and name == "pl":  # The PL inequality says nothing of two points.
        name = "strongly-convex"
    return PAIRED + name.removeprefix(PAIRED)


def _coefficients(step: Recurrence) -> list[dict[str, Fraction]]:
    vectors = [*(point for call in step.calls for point in call.points), *step.successor.values()]
    return [
        *(dict(vector.coefficients) for vector in vectors),
        *({call.result: call.step or Fraction(0)} for call in step.calls),
    ]


def require_same_step(method: Method, setting: Setting, exact: Recurrence, k: int, horizon: int | None) -> None:
    """Require that the function as it runs, on floats, gives the recurrence that was traced."""
    values = {**setting.parameters, **(setting.changes[k] if setting.changes else {})}
    numbers = {name: as_plain(x) for name, x in method.arguments(values, k, horizon).items()}
    rough, expected = map(_coefficients, (trace(method, setting.function_class, numbers, method.step), exact))
    if len(rough) != len(expected) or not all(
        math.isclose(
            a.get(name, 0),
            b.get(name, 0),
            rel_tol=1e-6,
            abs_tol=1e-12 * max((abs(float(x)) for x in b.values()), default=0),
        )
        for a, b in zip(rough, expected, strict=True)
        for name in a | b
    ):
        raise InputError(
            f"{method.name} does not take the same step each time: it must not draw random numbers, "
            "or keep anything between calls but the variables that it returns"
        )


def require_repeatable(method: Method, setting: Setting, horizon: int | None) -> None:
    for k, exact in [*enumerate(setting.schedule), (0, setting.recurrence)]:
        require_same_step(method, setting, exact, k, horizon)


def require_certified_steps(method: Method, setting: Setting, horizon: int | None) -> None:
    """Require that the method takes the steps that a theorem gave."""
    try:
        for k, exact in enumerate(setting.schedule):
            require_same_step(method, setting, exact, k, horizon)
    except (InputError, KeyError):
        raise InputError(f"{method.name} does not take the steps of the theorem's recurrence") from None


def is_named(spec: MethodSpec) -> bool:
    """Say whether the method is one that an engine knows by its name alone."""
    return isinstance(spec, str) and spec in NAMED_METHODS


def pose_checked(engine: Engine, given: Weights, rate: Fraction | None = None) -> Pending:
    """Pose a question, and hold a user's function to the recurrence that was traced from it."""
    pending = engine.pose(given, rate)
    if pending.trial and engine.options.theorem:
        require_certified_steps(engine.method, pending.trial, engine.options.asked.horizon)
    elif pending.trial and is_own(pending.trial.method):
        require_repeatable(engine.method, pending.trial, engine.options.asked.horizon)
    return pending
