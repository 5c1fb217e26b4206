"""Brings the ways in which people write a step to one form: a counter named k, and a number for each step size."""

import math
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import wraps
from typing import Any

from ratecert.certificates.axioms.classes import FINITE, constant_names, function_class
from ratecert.certificates.core.errors import InputError, counted, quoted
from ratecert.certificates.format.rationals import Value, Weights
from ratecert.certificates.methods.base import Method
from ratecert.certificates.methods.recurrence import Recurrence
from ratecert.certificates.methods.tracing import trace
from ratecert.certificates.settings.setting import completed, step_names
from ratecert.inputs.parameters import Parameters, exact
from ratecert.solvers.arrays.batches import as_plain
from ratecert.verify.engines.options import Options

COUNTER_NAMES = ("t", "n", "i", "j", "it", "iter", "iteration", "count", "epoch")
_TRIAL = Fraction(3, 7)


def trial_values(names: Collection[str], class_name: str) -> dict[str, Fraction]:
    """Make up values at which a class can be built."""
    return {
        name: Fraction(1, 4) if name.startswith("mu") else Fraction(1) if name[0] == "L" else Fraction(3, 7)
        for name in names
    } | {count: Fraction(7) for count, mark in (("n", FINITE), ("blocks", "blockwise")) if mark in class_name}


def _adapted(method: Method, numbers: Sequence[str], adapt: Callable[..., dict[str, Any]], **changes: Any) -> Method:
    """Return the method with these numbers, which `adapt(numbers, exact)` turns into those that it takes."""

    def taking(step: Callable[..., Any], *, exact: bool) -> Callable[..., Any]:
        return wraps(step)(lambda *vectors, **given: step(*vectors, **adapt(given, exact)))

    changes |= {"step": taking(method.step, exact=False), "exact_step": taking(method.exact_step, exact=True)}
    return replace(method, numbers=tuple(dict.fromkeys(numbers)), **changes)


def _traced(method: Method, class_: str | None, values: Mapping[str, Any]) -> Recurrence:
    name = completed(method, class_)
    needed = {"L_K", "L_block", *(each for each in constant_names(name) if "_" not in each)}
    constants = trial_values([each for each in constant_names(name) if each in needed or each[-1].isdigit()], name)
    numbers = {**dict.fromkeys(method.numbers, _TRIAL), **constants, **method.defaults}
    return trace(method, function_class(name, constants), {**method.arguments(numbers, 0, 3), **values})


def _weights(step: Recurrence) -> dict[object, Fraction]:
    vectors = [*(point for call in step.calls for point in call.points), *step.successor.values()]
    found: dict[object, Fraction] = {(i, name): x for i, v in enumerate(vectors) for name, x in v.coefficients.items()}
    return found | {call.result: call.step for call in step.calls if call.step}


def _is_step_size(method: Method, class_: str | None, name: str) -> bool:
    """A step size enters linearly, or else the method stands still as it shrinks. A counter does neither."""
    try:
        tiny, *even = (_traced(method, class_, {name: x}) for x in (_TRIAL / 10**12, _TRIAL, 2 * _TRIAL, 3 * _TRIAL))
    except InputError:
        return False
    a, b, c = map(_weights, even)
    is_linear = all(math.isclose(a.get(key, 0) + c.get(key, 0), 2 * b.get(key, 0)) for key in a | b | c)
    results = {call.result for call in tiny.calls if not call.step}
    pulls = [x for new in tiny.successor.values() for result, x in new.coefficients.items() if result in results]
    return (is_linear and a != b) or all(abs(x) < 1e-4 for x in [*pulls, *(c.step for c in tiny.calls if c.step)])


def with_counter(method: Method, class_: str | None, given: Collection[str], whole: Collection[str]) -> Method:
    """Take a number that is left out for the count of steps if it has such a name, and is `whole` or is used as one."""
    fixed = {*given, *constant_names(completed(method, class_))}
    for name in (name for name in method.numbers if name in COUNTER_NAMES and name not in fixed):
        if "k" in method.numbers or method.defaults.get(name):
            continue
        if name not in whole and _is_step_size(method, class_, name):
            continue

        def renamed(numbers: dict[str, Any], _: bool, name: str = name) -> dict[str, Any]:
            return {name if key == "k" else key: x for key, x in numbers.items()}

        defaults = {key: x for key, x in method.defaults.items() if key != name}
        counting = _adapted(method, ["k" if key == name else key for key in method.numbers], renamed, defaults=defaults)
        try:
            _traced(counting, class_, {})
        except InputError as fault:
            if "ZeroDivision" in str(fault):
                raise InputError(f"{name} counts the steps from 0, unless you give it a value; but {fault}") from None
        return counting
    return method


def _entries(value: object) -> list[Value] | None:
    """Return the entries of a list of steps, which on a command line has commas, or None for a single value."""
    if isinstance(value, str):
        text = value.strip()
        entries = text.removeprefix("[").removesuffix("]").removesuffix(",")
        # Digits with one comma between them may be a decimal, or have thousands.
        is_list = text.startswith("[") or ("," in text and not re.fullmatch(r"-?\d+,\d+", text))
        return list(entries.split(",")) if is_list else None
    return list(value) if isinstance(value, Collection) and getattr(value, "ndim", 1) == 1 else None


class _OwnEntry:
    """This stands in for a list of steps that is not known yet, of which step k may read only the entry k."""

    def __init__(self, entry: Any, k: int) -> None:
        self._entry, self._k = entry, k

    def __getitem__(self, index: int) -> Any:
        if index != self._k:
            raise InputError("in a free schedule, step k may use only the entry k of a list")
        return self._entry


def indexing(method: Method, class_: str | None, lists: Mapping[str, Sequence[Fraction] | None]) -> Method:
    """Adapt a step that indexes lists itself, so that it gets the whole of them. None is for one yet to be chosen."""

    def taking(whole: Collection[str]) -> Method:
        def entries(numbers: dict[str, Any], exact: bool) -> dict[str, Any]:
            found = dict(numbers)
            for name in whole:
                listed = [x if exact else as_plain(x) for x in lists[name] or ()]
                found[name] = listed or _OwnEntry(numbers[name], numbers["k"])
            return {name: found[name] for name in method.numbers}

        return _adapted(method, [*method.numbers, "k"], entries) if whole else method

    for whole in ([], *([name] for name in lists), list(lists)) if ":" in method.name else ():
        with suppress(InputError):
            _traced(adapted := taking(whole), class_, {})
            return adapted
    return method


def lists_among(values: Mapping[str, object]) -> dict[str, list[Value]]:
    return {name: entries for name, value in values.items() if (entries := _entries(value)) is not None}


def scheduled(
    method: Method, class_: str | None, values: Mapping[str, Any], known: Weights, options: Options
) -> tuple[Method, Options]:
    """Put the lists among the values into the options, and adapt the method to them or to a free schedule.

    An entry may be a formula in the other values, and in the `known` ones.
    """
    lists, steps, length = lists_among(values), step_names(method, completed(method, class_)), options.asked.horizon
    for name, entries in lists.items():
        if name not in steps:
            raise InputError(f"only a step of {method.name} may be a list, and {quoted(name)} is none")
        if not entries or len(entries) != (length := len(entries) if length is None else length):
            raise InputError(
                f"{name} lists {counted(len(entries), 'value')}, and needs one for each of {length or 'its'} steps"
            )
    single = {name: x for name, x in values.items() if name not in lists}
    look_up = Parameters(single, single, known).look_up
    read = {name: [exact(name, x, look_up) for x in entries] for name, entries in lists.items()}
    free = dict.fromkeys(name for name in steps if name not in values and options.schedule == "free")
    adapted = indexing(method, class_, {**free, **read}) if free or read else method
    return adapted, replace(options, asked=replace(options.asked, horizon=length), lists=read)
