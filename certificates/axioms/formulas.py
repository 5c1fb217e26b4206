"""Gives a user's formula in points, gradients and values its meaning, on symbols, fractions and arrays alike."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import reduce
from operator import add, mul
from typing import Any

from ratecert.certificates.axioms.classes.base import FunctionClass, Member
from ratecert.certificates.axioms.quantities import Quantity
from ratecert.certificates.core.errors import InputError, Rejected, quoted, suggestion
from ratecert.certificates.core.forms import ONE, ZERO, Form, Symbolic, Vector
from ratecert.certificates.core.regions import evaluated
from ratecert.certificates.core.terms import Term
from ratecert.certificates.format.rationals import Weights
from ratecert.certificates.format.vectors import GRADIENTS, OF, in_vectors
from ratecert.certificates.methods.recurrence import Call, Recurrence, State

_UNFIT = "a formula adds up multiples of values f(u), of dot(u, v) and of norm(u)^2"


def bare(term: Term) -> str:
    """Return the name that the term is. A call has a name too, but to go by that would drop its arguments."""
    return "" if term.args else term.name


class Meaning:
    """A meaning evaluates a scalar as a form in places that hold its products and values, so that those can cancel."""

    def __init__(self, numbers: Weights, vectors: Mapping[str, Any], dot: Callable[[Any, Any], Any]) -> None:
        self._numbers, self._dot = numbers, dot
        self.known, self._held = dict(vectors), dict[str, Any]()

    def held(self, scalar: Any) -> Form:
        self._held[place := f"#{len(self._held)}"] = scalar
        return Form.value(place)

    def call(self, name: str, *args: Term) -> Any:
        raise InputError(f"{quoted(name)} cannot be called in this way here")

    def _number(self, term: Term) -> Fraction:
        try:
            found: Any = evaluated(term, self._numbers)
        except Rejected as fault:
            raise InputError(str(fault)) from None
        if isinstance(found, Symbolic) and not any(isinstance(x, Symbolic) for x in self._numbers.values()):
            raise InputError("a number in the formula is irrational at these values: round it")
        number: Fraction = found
        return number

    def value(self, term: Term) -> Any:
        if term.symbols <= self._numbers.keys() and term.op != "call":
            return self._number(term)
        if term.op == "name":
            if term.name not in self.known:
                raise InputError(
                    f"unknown name {quoted(term.name)}{suggestion(term.name, [*self.known, *self._numbers])}"
                )
            return self.known[term.name]
        if term.op == "call":
            return self.call(term.name, *term.args)
        if term.op == "^" and term.args[0].op == "norm" and term.args[1].value == 2:
            return self.held(self._dot(vector := self.value(term.args[0].args[0]), vector))
        args = list(map(self.value, term.args))
        if term.op == "dot":
            return self.held(self._dot(*args))
        if term.op == "+":
            return reduce(add, args if term.vector else (x if isinstance(x, Form) else x * ONE for x in args))
        if term.op == "-" or (term.op == "*" and sum(not isinstance(x, Fraction | Symbolic) for x in args) == 1):
            return (
                -args[0]
                if term.op == "-"
                else reduce(mul, sorted(args, key=lambda x: isinstance(x, Fraction | Symbolic)))
            )
        raise InputError(_UNFIT)

    def scalar(self, term: Term, one: Form | None = None) -> Any:
        """Return the formula's value. It may have a constant term only if that has `one` to stand for it."""
        if term.vector:
            raise InputError(f"this is a vector, and {_UNFIT}")
        form = found if isinstance(found := self.value(term), Form) else found * ONE
        held: dict[str, Any] = self._held | ({} if one is None else {"1": one})
        if "1" in form.values.keys() - held.keys() or not (form.values or one):
            raise InputError("the formula must vanish at the solution, and not everywhere")
        if loose := form.values.keys() - held.keys():
            raise InputError(
                f"the values of {min(loose)[:-1]} must come as differences, as from {min(loose)[:-1]}_star"
            )
        is_exact = all(isinstance(each, Form | Fraction) for each in held.values())
        parts = (held[at] * (x if is_exact else float(x)) for at, x in form.values.items())
        return reduce(add, parts) if one is None else sum(parts, ZERO)


class OnMember(Meaning):
    """The names are the method's variables, the places `x_star` at which they rest, and the values such as `f_star`."""

    def __init__(self, member: Any, numbers: Weights, state: State, rest: State) -> None:
        solution = {f"{space}_star": member.solution()[f"{space}*"] for space in member.spaces}
        super().__init__(numbers, {f"{name}_star": x for name, x in rest.items()} | solution | state, member.dot)
        self._member, self._first = member, next(iter(state))
        self._parts = {part.name: (index, part) for index, part in enumerate(getattr(member, "parts", ()))}
        self.known |= {f"{name}_star": Form.value(f"{name}*") for name, (_, x) in self._parts.items() if not x.operator}

    def _gradient(self, name: str, at: Term) -> Any:
        member, (index, part) = self._member, self._parts[name]
        if bare(at) == "x_star" and part.is_relative:
            raise InputError("x_star may lie on the boundary of the kernel's domain, so it has no gradient")
        if bare(at) == "x_star":
            return member.pulled_back(index, member.solution()[f"{name}*"])
        ask = member.gradient_at_iterate if bare(at) == self._first else member.gradient
        return member.pulled_back(index, ask(index, member.seen_by(index, self.value(at))))

    def call(self, name: str, *args: Term) -> Any:
        first, *others = args
        if name in GRADIENTS[1:] and bare(first) == f"{OF}f" and self._member.spaces == "xy":
            points = list(map(self.value, others))
            if [getattr(point, "space", None) for point in points] == ["x", "y"]:
                return self._member.call(Call("", name, ()), *points)
        if (
            name == GRADIENTS[0]
            and bare(first).removeprefix(OF) in self._parts
            and [x.vector for x in others] == [True]
        ):
            return self._gradient(bare(first).removeprefix(OF), *others)
        if name not in self._parts or others or not first.vector:
            return super().call(name, *args)
        index, part = self._parts[name]
        if part.operator:
            return self.value(first) - self._gradient(name, first) if part.is_map else self._gradient(name, first)
        least, solution = Form.value(f"{name}*"), self._member.solution()
        if bare(first) == "x_star":
            return least
        point = self._member.seen_by(index, self.value(first))
        tangent = self._member.dot(solution[f"{name}*"], point - self._member.centre(index))
        return self.held(self._member.excess(index, point)) + self.held(tangent) + least


class _OnTwoRuns(Meaning):
    """Each vector of the other run is a symbol with a question mark, which a difference between the runs cancels."""

    def __init__(self, numbers: Weights, step: Recurrence) -> None:
        self._first, others = (
            next(iter(step.successor)),
            {name: Vector.basis("x", f"?{name}") for name in step.successor},
        )
        vectors = {f"{name}_star": x for name, x in others.items()} | {"x_star": others[self._first]}
        super().__init__(numbers, vectors | {n: x + Vector.basis("x", n) for n, x in others.items()}, Vector.dot)

    def call(self, name: str, *args: Term) -> Any:
        if (name not in GRADIENTS and name[0].islower()) or bare(args[-1]) not in (self._first, "x_star"):
            raise InputError(f"two runs have no function values, and gradients only at {self._first} and x_star")
        term = bare(args[0]).removeprefix(OF) if name in GRADIENTS else name
        other = Vector.basis("x", f"?of {term}")
        return other if bare(args[-1]) == "x_star" else other + Vector.basis("x", f"of {term}")


def require_differences(formula: Term, numbers: Weights, step: Recurrence) -> None:
    if any("?" in name for key in _OnTwoRuns(numbers, step).scalar(formula).products for name in key):
        raise InputError(
            "a formula about two runs may use only their differences, as in x - x_star or grad(f, x) - grad(f, x_star)"
        )


def state_formula(text: str, step: Recurrence) -> Term:
    return in_vectors(text, {"x_star", "y_star", *step.successor, *(f"{name}_star" for name in step.successor)})


def stated_quantity(text: str, members: FunctionClass, schedule: tuple[Recurrence, ...], numbers: Weights) -> Quantity:
    members.require_plain("a formula")
    formula = state_formula(text, schedule[0])
    if members.is_paired:
        require_differences(formula, numbers, schedule[0])

    def at(member: Member, state: State) -> Any:
        try:
            return OnMember(member, numbers, state, member.rest(schedule)).scalar(formula)
        except InputError as error:
            raise InputError(f"in {quoted(text)}, {error}") from None

    return Quantity(
        text,
        at,
        lambda _: f"[{text.strip()}]",
        1,
        initially=lambda member, state, _: at(member, state),
        uses=formula.symbols,
    )
