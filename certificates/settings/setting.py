"""Defines what a claim is about: a method at given steps, on a class with given constants."""

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, partial
from itertools import chain
from typing import Any, Protocol, Self

from ratecert.certificates.axioms.classes import FINITE, PAIRED, constant_names, function_class, terms_of
from ratecert.certificates.axioms.classes.base import FunctionClass, Unknown
from ratecert.certificates.axioms.kinds import KINDS
from ratecert.certificates.axioms.noise import Noise, NoisyOracles, noise_names, read_noise
from ratecert.certificates.axioms.oracles import ORACLES
from ratecert.certificates.axioms.quantities import FIXED_POINT, SIZES, Quantity, from_fixed_point, is_formula, quantity
from ratecert.certificates.core.errors import InputError, Rejected, quoted, require_known
from ratecert.certificates.format.rationals import Weights, exact_text, require_modest
from ratecert.certificates.methods import METHODS
from ratecert.certificates.methods.base import COUNTERS, Method
from ratecert.certificates.methods.recurrence import Recurrence, has_fixed_point, rests_elsewhere
from ratecert.certificates.methods.tracing import result_space, trace

# A class that is given only in part is completed by these, where they end the default class.
_ENDINGS = [["indicator"]], [["bounded-indicator"]], [["linear-map"]]
# An error is one more vector, so a noisy horizon has half the calls.
MAX_NOISY_CALLS = 200


def built_in(name: str) -> Method:
    require_known("method", name, METHODS)
    return METHODS[name]


def completed(method: Method, class_name: str | None) -> str:
    """Name the class with a term for each that the method takes: as in its default class, or convex or monotone.

    A method that samples takes a finite sum, and a term that its default class lacks is 0.
    """
    terms = terms_of(class_name := class_name or method.classes[0])
    prefix = FINITE if method.classes[0].startswith(FINITE) or class_name.startswith(FINITE) else ""
    if class_name.startswith(PAIRED) and prefix:
        raise InputError("two runs are not compared on a finite sum")
    prefix = PAIRED if class_name.startswith(PAIRED) else prefix
    if terms[0][0] in KINDS:
        usual, filler = terms_of(method.classes[0]), "monotone" if KINDS[terms[0][0]].operator else "convex"
        terms += [
            usual[index] if usual[index:] in _ENDINGS else [filler]
            for index in range(len(terms), len(usual if method.classes[0].startswith(FINITE) else method.terms))
        ]
        if "blockwise" in usual[0] and "blockwise" not in terms[0]:
            terms[0].append("blockwise")
    return prefix + "+".join(map("&".join, terms))


def step_names(method: Method, class_name: str) -> tuple[str, ...]:
    others = (*COUNTERS, *constant_names(class_name), *noise_names(class_name))
    return tuple(name for name in method.numbers if name not in others)


def class_parameters(class_name: str) -> tuple[str, ...]:
    return (*constant_names(class_name), *noise_names(class_name), *SIZES.values())


def parameter_names(method: Method, class_name: str) -> tuple[str, ...]:
    return (*class_parameters(class_name), *step_names(method, class_name))


def _require_value(method: Method, name: str, value: Fraction) -> None:
    require_modest(name, value)
    if value <= 0 and (name in SIZES.values() or (method.name in METHODS and name.startswith("tau"))):
        raise InputError(f"{name} must be positive, not {exact_text(value)}")


def _require_changes(parameters: Weights, changes: tuple[Weights, ...], horizon: int | None) -> None:
    names = set().union(*changes)
    if changes and (len(changes) != horizon or not names.isdisjoint(parameters) or any(names != {*x} for x in changes)):
        raise InputError("a step is either one parameter, or is listed for each step of the horizon")


def require_given(method: Method, class_name: str, parameters: Weights) -> FunctionClass:
    """Refuse unknown names and values out of range. Steps may be left out."""
    known = parameter_names(method, class_name)
    for name, value in parameters.items():
        require_known("parameter", name, known)
        _require_value(method, name, value)
    members = function_class(class_name, parameters)
    read_noise(members, parameters)
    return members


def require_horizon(members: FunctionClass, horizon: int) -> None:
    if not 1 <= horizon <= members.max_horizon:
        raise InputError(
            f"the horizon must be from 1 to the limit of {members.max_horizon} on {members.name}, not {horizon}"
        )


@dataclass(frozen=True)
class Setting:
    """A setting's `schedule` holds the recurrence of each step up to a horizon, or the one that serves for all.

    A method with a colon in its name is a user's. Then the schedule alone says what it is.
    """

    method: str
    class_name: str
    parameters: Weights
    schedule: tuple[Recurrence, ...]
    # Where parameters depend on k, these are their values in each step.
    changes: tuple[Weights, ...] = ()

    @classmethod
    def traced(
        cls,
        method: Method,
        class_name: str,
        parameters: Weights,
        horizon: int | None = None,
        changes: tuple[Weights, ...] = (),
    ) -> Self:
        """Validate the names and parameters, and obtain the schedule from the method's step."""
        members = require_given(method, class_name, parameters)
        _require_changes(parameters, changes, horizon)
        for name, value in (pair for step in changes for pair in step.items()):
            require_known("step", name, step_names(method, class_name))
            _require_value(method, name, value)
        if members.is_finite_sum and parameters["n"].denominator != 1:
            raise InputError(f"n counts the components, so it must be whole, not {exact_text(parameters['n'])}")
        if "blockwise" in class_name and parameters.get("blocks", 1).denominator != 1:
            raise InputError(f"blocks must be a whole number, not {exact_text(parameters['blocks'])}")
        for name in method.numbers:
            if name not in (*parameters, *COUNTERS, *(changes[0] if changes else ())):
                raise InputError(f"{method.name} needs a value for {name}")
        if horizon is not None:
            require_horizon(members, horizon)
        elif method.varies:
            members.require_plain("a step that depends on k or N")
            raise InputError(f"the step of {method.name} depends on k or N, so it has no one rate: give --horizon")
        steps = enumerate(changes or [{}] * (horizon if horizon and method.varies else 1))
        schedule = tuple(
            trace(method, members, method.arguments({**parameters, **own}, k, horizon)) for k, own in steps
        )
        setting = cls(method.name, class_name, dict(parameters), schedule, changes)
        setting._require_size(horizon)
        return setting

    def __reduce__(self) -> tuple[Any, ...]:
        """Leave the cached class behind on the way to another process, since its axioms cannot be pickled."""
        return Setting, (self.method, self.class_name, self.parameters, self.schedule, self.changes)

    def _require_size(self, horizon: int | None) -> None:
        calls = sum(len(step.calls) for step in self.steps_up_to(horizon or 1))
        members = self.function_class
        if calls > (most := min(members.max_calls, MAX_NOISY_CALLS) if self.noise else members.max_calls):
            raise InputError(f"this horizon takes {calls} oracle calls, past the limit of {most}")
        members.require_fit(self.recurrence)

    def verify(self, horizon: int | None) -> None:
        """A built-in method's name must match its recurrence, and a user's recurrence must fit the class."""
        if horizon is not None:
            self.function_class.require_plain("a horizon")
        if ":" not in self.method:
            own = self.traced(built_in(self.method), self.class_name, self.parameters, horizon, self.changes)
            if self.schedule != own.schedule:
                raise Rejected(f"the recurrence is not that of {self.method} at these steps")
            return
        _require_changes(self.parameters, self.changes, horizon)
        for name in set(class_parameters(self.class_name) + COUNTERS).intersection(chain(*self.changes)):
            raise Rejected(f"{name} is no step, so it cannot change from one step to the next")
        self.require_fit(horizon)

    def require_fit(self, horizon: int | None) -> None:
        for name, value in (pair for values in (self.parameters, *self.changes) for pair in values.items()):
            require_modest(quoted(name), value)
            if not name.isidentifier() or (name in SIZES.values() and value <= 0):
                raise Rejected(f"{quoted(name)} cannot be a parameter with this value")
        require_horizon(self.function_class, 1 if horizon is None else horizon)
        if len(self.schedule) not in (1, horizon) or not self.method.isprintable():
            raise Rejected("the method needs a printable name, and one recurrence or one for each step")
        for step in self.schedule:
            step.require_well_formed(partial(result_space, self.function_class))
            if list(step.spaces.items()) != list(self.recurrence.spaces.items()):
                raise Rejected("the steps must have the same variables")
        self._require_size(horizon)

    @property
    def recurrence(self) -> Recurrence:
        return self.schedule[0]

    @property
    def first(self) -> "Setting":
        return self

    def recurrence_at(self, k: int) -> Recurrence:
        return self.schedule[k % len(self.schedule)]

    def changing_steps(self, k: Any) -> dict[str, Any]:
        return {name: float(x) for name, x in self.changes[k % len(self.changes)].items()} if self.changes else {}

    def steps_up_to(self, horizon: int) -> tuple[Recurrence, ...]:
        return self.schedule * (horizon // len(self.schedule))

    @cached_property
    def function_class(self) -> FunctionClass:
        return function_class(self.class_name, self.parameters)

    @cached_property
    def _rests(self) -> bool:
        return has_fixed_point(self.schedule, len(self.function_class.term_names))

    @cached_property
    def is_governed(self) -> bool:
        members, names = self.function_class, self.function_class.term_names
        return (
            not (members.is_paired or members.is_finite_sum) and rests_elsewhere(self.schedule, names) and self._rests
        )

    @property
    def metric_name(self) -> str:
        """Name the quantity for which a rate is stated."""
        return FIXED_POINT if self.is_governed else self.function_class.metric_name

    def quantity(self, name: str) -> Quantity:
        """Return the quantity of that name, or the one that a formula in the method's variables defines."""
        if name == FIXED_POINT and not (self.function_class.is_paired or self._rests):
            raise InputError("the solution does not give this method a fixed point on every member: use distance")
        if not is_formula(name):
            return from_fixed_point(self.schedule) if name == FIXED_POINT else quantity(name)
        from ratecert.certificates.axioms.formulas import stated_quantity

        return stated_quantity(name, self.function_class, self.schedule, self.parameters)

    def words(self, name: str) -> str:
        return self.quantity(name).in_words(self.function_class) or name

    @cached_property
    def noise(self) -> Noise:
        return read_noise(self.function_class, self.parameters)

    @property
    def has_floor(self) -> bool:
        """Say whether there are errors even at the solution."""
        parts = getattr(self.function_class, "parts", ())
        return any(variance.constant for variance in self.noise.values()) or any(part.delta for part in parts)

    @property
    def is_linear(self) -> bool:
        """Say whether the method's run on a quadratic is a linear recurrence."""
        calls = (call for step in self.schedule for call in step.calls if call.oracle in ORACLES)
        return all(ORACLES[call.oracle].is_linear for call in calls)

    @property
    def least_variance(self) -> Fraction:
        """Return the variance that every gradient may have at every point."""
        spaces = set(self.recurrence.spaces.values())
        return min(self.noise[space].constant if space in self.noise else Fraction(0) for space in spaces)

    def unknown(self) -> Unknown:
        member = self.function_class.unknown()
        if any(part.eps or part.delta or part.blocks for part in getattr(member, "parts", ())):
            from ratecert.certificates.axioms.errors import perturbation

            member.noise = perturbation(member, self.noise)
        elif self.noise:
            member.noise = NoisyOracles(member, self.noise)
        return member

    @property
    def narrowed(self) -> "Setting":
        """Return the setting without noise, and on the subclass in which a witness may be given by its samples."""
        names = noise_names(self.class_name)
        exact = {name: x for name, x in self.parameters.items() if name not in names}
        return replace(self, class_name=self.function_class.narrowed_name, parameters=exact)

    @property
    def steps(self) -> dict[str, Fraction]:
        others = class_parameters(self.class_name)
        return {name: value for name, value in self.parameters.items() if name not in others}


class Stepwise(Protocol):
    """A method takes one linear step at a time, with constant parameters or with decaying ones."""

    @property
    def first(self) -> Setting: ...

    def recurrence_at(self, k: int) -> Recurrence: ...

    def changing_steps(self, k: Any) -> dict[str, Any]:
        """Give, in floating point, the parameters of step k that are not the same in every step."""
