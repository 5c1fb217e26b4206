"""Reads a user's class, as in `{f(y) >= f(x) + dot(grad(f, x), y - x); norm(grad(f, x))^2 <= M^2}`.

The inequalities are assumed at all points x and y. No samples are ever taken to have a member, so the only
witnesses are the quadratics on the line that are tested here.
"""

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache, partial
from typing import Any

from ratecert.certificates.axioms.formulas import Meaning, bare
from ratecert.certificates.axioms.inequalities import Sample
from ratecert.certificates.axioms.kinds.base import Axiom, Kind, Limit
from ratecert.certificates.core.errors import InputError, quoted
from ratecert.certificates.core.forms import ONE, ZERO, Form, Symbolic, Vector
from ratecert.certificates.core.matrices import is_semidefinite
from ratecert.certificates.core.terms import Term, minus
from ratecert.certificates.format.notation import plain
from ratecert.certificates.format.rationals import Weights
from ratecert.certificates.format.vectors import OF, in_vectors

POINTS, SOLUTION, MAX_INEQUALITIES = ("x", "y"), "x_star", 8
_WORDS = {*POINTS, SOLUTION, "f", "F", "grad", f"{OF}f", "f_star"}


class _OnSamples(Meaning):
    def __init__(self, kind: Kind, samples: dict[str, Sample]) -> None:
        super().__init__(kind.values, {name: sample.point for name, sample in samples.items()}, Vector.dot)
        self._samples, self.known["f_star"] = samples, self.held(samples[SOLUTION].value)

    def call(self, name: str, *args: Term) -> Any:
        shape = name, *map(bare, args[:-1])
        if shape not in (("f",), ("F",), ("grad", f"{OF}f")) or bare(args[-1]) not in self._samples:
            raise InputError(f"an inequality may use f(x), grad(f, x) or F(x) at x, y and {SOLUTION}, and nowhere else")
        sample = self._samples[bare(args[-1])]
        return self.held(sample.value) if name == "f" else sample.gradient


def _slack(relation: Term, kind: Kind, base: Sample, *samples: Sample) -> Form:
    named = dict(zip([name for name in POINTS if name in relation.symbols], samples, strict=True))
    large, small = relation.args[::-1] if relation.op == "<=" else relation.args
    slack: Form = _OnSamples(kind, {SOLUTION: base, **named}).scalar(minus(large, small), ONE)
    return slack


def _forms(kind: Kind, sample: Any) -> list[tuple[Form, bool]]:
    """Return each axiom's form, where `sample(name)` gives the sample at that point."""
    return [
        (axiom.form(kind, sample(SOLUTION), *map(sample, POINTS[: axiom.points])), axiom.equality)
        for axiom in kind.axioms.values()
    ]


def _on_quadratic(a: Fraction, name: str) -> Sample:
    point = Vector("x", {} if name == SOLUTION else {name: Fraction(1)})
    return Sample(name, point, a * point, a / 2 * point.squared())


def _anywhere(shift: Vector, lift: Form, name: str) -> Sample:
    return Sample(name, Vector.basis("x", name) + shift, Vector.basis("x", f"g {name}"), Form.value(name) + lift)


@dataclass(frozen=True, kw_only=True)
class OwnKind(Kind):
    def require_fit(self) -> None:
        """A proof takes points as offsets from x* and values as heights above it, which must change no inequality."""
        moved = _forms(self, partial(_anywhere, Vector.basis("x", "shift"), Form.value("lift")))
        if moved != _forms(self, partial(_anywhere, Vector("x", {}), ZERO)):
            raise InputError(
                "points and values may come in an inequality only as differences, such as x - y or f(x) - f_star"
            )
        for form, is_equation in _forms(self, lambda name: _on_quadratic(Fraction(0), SOLUTION)):
            if (constant := form.values.get("1", 0)) < 0 or (is_equation and constant):
                raise InputError("an inequality of the class fails at x_star itself, where the gradient is 0")

    def given(self, constants: Weights) -> Kind:
        kind = super().given(constants)
        forms = _forms(kind, partial(_anywhere, Vector("x", {}), ZERO))
        return replace(kind, homogeneous=all("1" not in form.values for form, _ in forms))

    def admits(self, a: Limit) -> bool:
        """Say whether a x^2/2 is a member. With open constants no witness is sought, so the answer does not matter."""
        if any(isinstance(x, Symbolic) for x in self.values.values()):
            return True
        return isinstance(a, Fraction) and all(
            form.values.get("1", 0) >= 0 and is_semidefinite(form.matrix("x")) and not (equal and form != ZERO)
            for form, equal in _forms(self, partial(_on_quadratic, a))
        )


def _curvatures(kind: Kind) -> tuple[Limit, Limit]:
    """Guess the range from the constants. A search starts from it, and a witness is tested on its own."""
    numbers = [x for x in kind.values.values() if isinstance(x, Fraction)]
    guesses = (sign * x**power for x in (Fraction(1), *numbers) for sign in (1, -1) for power in (1, -1))
    admitted = list(filter(kind.admits, [Fraction(0), *guesses])) if len(numbers) == len(kind.values) else []
    return min(admitted, default=Fraction(0)), max(admitted, default=Fraction(0))


@lru_cache(maxsize=64)
def own_kind(name: str) -> Kind:
    texts = [text for text in name.removeprefix("{").removesuffix("}").split(";") if text.strip()]
    if not name.endswith("}") or not 0 < len(texts) <= MAX_INEQUALITIES:
        raise InputError(f"a class of your own is 1 to {MAX_INEQUALITIES} inequalities in braces, with ; between them")
    relations = [in_vectors(text, (*POINTS, SOLUTION), relation=True) for text in texts]
    symbols = frozenset[str]().union(*(relation.symbols for relation in relations))
    if "F" in symbols and not symbols.isdisjoint({"f", "grad", "f_star"}):
        raise InputError("a class is about a function f or about an operator F, and not both")
    if any(relation.op in ("<", ">") for relation in relations):
        raise InputError("a strict inequality fails at x_star itself: write <= or >=")
    if any(relation.symbols.isdisjoint(POINTS) for relation in relations):
        raise InputError("each inequality of a class is about a point x, or two points x and y")
    constants = tuple(sorted(symbols - _WORDS))
    for constant in (each for each in constants if each in ("k", "N", "n") or not each.isidentifier()):
        raise InputError(f"{quoted(constant)} cannot be a constant of a class")
    shown = " and ".join(plain(relation).replace(f"({OF}f", "(f") for relation in relations)
    letter = "F" if "F" in symbols else "f"
    kind = OwnKind(
        name=name,
        words=f"assumed, as {letter}, to obey {shown} at all x and y, with one gradient or value at each point, "
        "which is also the one that a prox finds there, and at x* the one that makes x* a solution"
        + "".join(f", with {each} = {{{each}}}" for each in constants),
        axioms={
            f"own{count}": Axiom(
                partial(_slack, x), "your inequality", len(x.symbols & {*POINTS}), equality=x.op == "="
            )
            for count, x in enumerate(relations, 1)
        },
        curvatures=_curvatures,
        spin=lambda *_: 0,
        required=constants,
        operator="F" in symbols,
        single_valued=True,
        has_prox=True,
        is_own=True,
        tilts=False,
        bends=False,
    )
    # These values only choose the metric.
    trial = kind.given(
        {each: Fraction(31 + index, 1009 if each == "mu" else 29) for index, each in enumerate(constants)}
    )
    is_flat = "F" not in symbols and trial.admits(Fraction(0))
    return replace(kind, rate_by_gap=is_flat)
