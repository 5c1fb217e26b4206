"""Defines the functions and operators of a question, with their oracles."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping
from fractions import Fraction
from functools import partial
from itertools import permutations
from math import perm
from typing import Any, NamedTuple, Self

from ratecert.certificates.axioms.inequalities import Sample
from ratecert.certificates.core.errors import InputError, quoted
from ratecert.certificates.core.forms import ZERO, Vector, weighted
from ratecert.certificates.format.rationals import Weights, exact_text, sum_text
from ratecert.certificates.settings.posed import MAX_FACTS, Condition
from ratecert.certificates.settings.sampled import Sampled, part_of
from ratecert.inputs.posing.expressions import Comparison, Linear, Number, Point, Scalar, condition, own, point
from ratecert.inputs.posing.sheet import ORIGIN, Sheet
from ratecert.inputs.posing.terms import Term

Rule = Callable[..., Comparison | Iterable[Comparison] | None]


class Seen(NamedTuple):
    """A function has this `gradient` and this `value` at this `point`. An operator's output is its `gradient`."""

    point: Point
    gradient: Point
    value: Scalar


class Inexact(NamedTuple):
    """An inexact prox gives a `point` and a dual `gradient`, with this duality `gap` in the prox's own problem."""

    point: Point
    gradient: Point
    gap: Scalar


class Function(Linear):
    """A function is a combination of declared functions, or of operators too. Calling it gives its value or output.

    Any oracle but the value of an indicator assumes that it can be answered: that a subgradient or a minimiser exists.
    """

    def __init__(self, sheet: Sheet, terms: Mapping[Term, Fraction]) -> None:
        super().__init__(sheet)
        self._terms = {term: weight for term, weight in terms.items() if weight}
        if any(term.indicator and weight < 0 for term, weight in self._terms.items()):
            raise InputError("an indicator cannot be subtracted")
        self._answers: dict[object, Point] = sheet.answers.setdefault(frozenset(self._terms.items()), {})

    def _plus(self, other: Any) -> Self:
        added: Mapping[Term, Fraction] = own(self._sheet, other, Function)._terms
        return self._combined(
            {term: self._terms.get(term, 0) + added.get(term, Fraction(0)) for term in {**self._terms, **added}}
        )

    def _times(self, factor: Fraction) -> Self:
        return self._combined({term: factor * weight for term, weight in self._terms.items()})

    def __sub__(self, other: Any) -> Self:
        return self.__add__(-1 * other)

    def _combined(self, terms: Mapping[Term, Fraction]) -> Self:
        if any(term.is_map for term in terms):
            raise InputError("a nonexpansive map stands alone: combine its outputs, as in (x + T(x))/2")
        return type(self)(self._sheet, terms)

    def __repr__(self) -> str:
        return sum_text({term.name: weight for term, weight in self._terms.items()})

    @property
    def _is_operator(self) -> bool:
        return any(term.operator for term in self._terms)

    @property
    def _is_monotone(self) -> bool:
        return all(term.monotone and weight > 0 for term, weight in self._terms.items())

    def _place(self, x: Point) -> Vector:
        return point(self._sheet, x)._short()

    def _sum(self, gradient: Callable[[Term], Vector]) -> Point:
        return Point(self._sheet, sum((weight * gradient(term) for term, weight in self._terms.items()), ORIGIN))

    def _require_values(self, oracle: str) -> None:
        if self._is_operator:
            raise InputError(f"{self} is an operator, which has no values, so it lacks {oracle}")

    def _value(self, x: Point) -> Scalar:
        return Scalar(self._sheet, weighted((w, term.value(self._place(x))) for term, w in self._terms.items()))

    def __call__(self, x: Point) -> Any:
        if not self._is_operator:
            return self._value(x)
        return x - self.grad(x) if any(term.is_map for term in self._terms) else self.grad(x)

    def grad(self, x: Point) -> Point:
        """Return the gradient. Of many, it is the one that a prox found there, or else any, but always the same."""
        return self._sum(lambda term: term.at(self._place(x)).gradient)

    def subgradient(self, x: Point) -> Point:
        """Return any subgradient, which may be another at each call."""
        return self._sum(lambda term: term.at(self._place(x), anew=True).gradient)

    def with_gradient(self, gradient: Point, name: str | None = None) -> Point:
        """Return any point at which this is a subgradient. A convex function less <gradient, x> is least there."""
        if not self._terms:
            raise InputError("this function is 0")
        place, rest = self._sheet.vector(name, "x"), point(self._sheet, gradient)._vector
        *others, last = sorted(self._terms, key=lambda term: not term.single_valued)
        for term in others:
            rest -= self._terms[term] * term.at(place).gradient
        last.record(place, rest / self._terms[last])
        return Point(self._sheet, place)

    def zero(self, name: str | None = None) -> Point:
        """Return any zero of an operator, stationary point of a function, or fixed point of a nonexpansive map."""
        return self.with_gradient(Point(self._sheet, ORIGIN), name or "x_star")

    def minimiser(self, name: str | None = None) -> Point:
        """Return a minimiser, the same each time. For a sum, subgradients of the terms add up to 0 there."""
        self._require_values("a minimiser: use zero")
        if "minimiser" not in self._answers:
            (term, weight), *others = self._terms.items() or [(None, 0)]
            if term and weight > 0 and not (others or term.indicator):
                self._answers["minimiser"] = Point(self._sheet, term.least(name).point)
            else:
                self._answers["minimiser"] = least = self.zero(name)
                if not self._is_monotone:  # Convexity would imply this.
                    self._add_rule("minimal", lambda seen: seen.value >= self._value(least))
        return self._answers["minimiser"]

    def point(self, name: str | None = None) -> Point:
        """Return any point at which there is a subgradient, such as any point of a set."""
        found = Point(self._sheet, self._sheet.vector(name, "x"))
        self.grad(found)
        return found

    def prox(self, x: Point, step: Number = 1) -> Point:
        """Return the point p with (x - p)/step as a subgradient: the prox, the resolvent, or the projection."""
        if (size := self._number(step)) <= 0:
            raise InputError(f"the step of a prox must be positive, not {exact_text(size)}")
        key = self._sheet.whole(point(self._sheet, x)._vector), size
        if key not in self._answers or not self._is_monotone:
            gradients = {term: term.fresh_gradient() for term in self._terms}
            self._answers[key] = landing = x - size * self._sum(gradients.__getitem__)
            for term, gradient in gradients.items():
                term.record(self._place(landing), gradient)
        return self._answers[key]

    resolvent = project = prox

    def lmo(self, direction: Point) -> Point:
        """Return any minimiser of <direction, x> plus the function. For an indicator, that is over its set."""
        return self.with_gradient(-point(self._sheet, direction))

    def line_search(self, x: Point, *directions: Point) -> Point:
        """Return a minimiser over x plus the span of the directions, which its gradient is orthogonal to."""
        self._require_values("a line search")
        gradient = self.grad(found := self.point())
        for direction in found - x, *directions:
            self._sheet.assume("line-search", condition(self._sheet, gradient @ direction == 0))
        return found

    def inexact_grad(self, x: Point, *, relative: Number = 0, absolute: Number = 0) -> Point:
        """Return the gradient g plus any error whose square is at most relative^2 |g|^2 + absolute^2."""
        gradient, error = self.grad(x), Point(self._sheet, self._sheet.vector(None, "e"))
        allowed = self._number(relative) ** 2 * gradient**2 + self._number(absolute) ** 2
        if allowed._form == ZERO:
            return gradient
        self._sheet.assume("error", condition(self._sheet, error**2 <= allowed))
        return gradient + error

    def inexact_subgradient(self, x: Point) -> tuple[Point, Scalar]:
        """Return a subgradient from any other point, and the least epsilon for which it is one here."""
        return self.grad(other := self.point()), self.bregman(x, other)

    def inexact_prox(self, x: Point, step: Number) -> Inexact:
        """Return any point p and dual vector v, with the gap |p - x + step v|^2/2 + step (f(p) + f*(v) - <v, p>)."""
        gradient, epsilon = self.inexact_subgradient(found := self.point())
        return Inexact(found, gradient, (found - x + step * gradient) ** 2 / 2 + step * epsilon)

    def bregman(self, x: Point, centre: Point) -> Scalar:
        """Return the height of the function at x above its tangent at the centre."""
        self._require_values("a Bregman divergence")
        linear = self.grad(centre) @ (point(self._sheet, x) - centre)
        return self._value(x) - self._value(centre) - linear

    def mirror_step(self, x: Point, direction: Point, plus: Function | None = None) -> Point:
        """Return the u that minimises <direction, u> + bregman(u, x), with the function `plus` added if given."""
        return (self if plus is None else self + plus).with_gradient(self.grad(x) - direction)

    def _seen(self) -> list[Sample]:
        """List the samples at each point that every term knows, or can be asked about without assuming anything."""
        if len(self._terms) == 1:
            ((term, weight),) = self._terms.items()
            return [s._replace(gradient=weight * s.gradient, value=weight * s.value) for s in term.samples]
        places = dict.fromkeys(place for term in self._terms for place in term.known)
        shared = [x for x in places if all(x in term.known or term.single_valued for term in self._terms)]
        return [
            Sample(str(count), x._vector, self.grad(x)._short("g"), ZERO if self._is_operator else self._value(x)._form)
            for count, x in enumerate((Point(self._sheet, place) for place in shared), 1)
        ]

    def _obeyed(self, label: str, rule: Rule, arity: int) -> Iterator[tuple[str, Condition]]:
        sheet, samples = self._sheet, self._seen()
        if perm(len(samples), arity) > MAX_FACTS:
            raise InputError(f"the question has more than the limit of {MAX_FACTS:,} inequalities")
        for chosen in permutations(samples, arity):
            said = rule(
                *(Seen(Point(sheet, s.point), Point(sheet, s.gradient), Scalar(sheet, s.value)) for s in chosen)
            )
            listed = [] if said is None else said if isinstance(said, Iterable) else [said]
            for count, each in enumerate(listed, 1):
                name = f"{label}{f'.{count}' if count > 1 else ''}({','.join(s.label for s in chosen)})"
                yield name, condition(sheet, each)

    def _add_rule(self, label: str, rule: Rule) -> None:
        arity = sum(p.default is p.empty for p in inspect.signature(rule).parameters.values())
        if not 1 <= arity <= 3:
            raise InputError(f"a rule takes 1 to 3 samples, not {arity}")
        self._sheet.rules.append(partial(self._obeyed, self._sheet.labels.unique(label), rule, arity))

    def _member(self, name: str, class_name: str, constants: Weights) -> Iterator[Sampled]:
        samples = [sample._replace(label=self._sheet.sample_label()) for sample in self._seen()]
        yield Sampled(name, class_name, constants, samples, [""] * len(samples))

    def require(self, rule: Rule | str, **constants: Number) -> None:
        """Require a class by its name, as in `(L*h - f).require("convex")`, or a rule at all samples, later ones too.

        A rule takes 1 to 3 distinct samples, each with a `point`, a `gradient` and a `value`, and returns conditions.
        """
        if isinstance(rule, str):
            exact = {name: self._number(x) for name, x in constants.items()}
            part = part_of(rule, exact)
            if part.is_map or part.indicator or any(kind.own_minimum for kind in part.kinds):
                raise InputError(f"{rule} can only be declared, and not required of a combination")
            if not part.operator:
                self._require_values(f"the class {rule}")
            self._sheet.rules.append(partial(self._member, self._sheet.name(None, "combination"), rule, exact))
        elif callable(rule) and not constants:
            name = getattr(rule, "__name__", "")
            self._add_rule(name[:100] if name.isidentifier() else "rule", rule)
        else:
            raise InputError(f"require takes a class with its constants, or a function of samples, not {quoted(rule)}")
