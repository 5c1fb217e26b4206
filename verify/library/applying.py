"""Takes a theorem at concrete parameters: tests its hypotheses, chooses steps within them, and gives its numbers."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, partial

from ratecert.certificates.axioms.classes import MIN_MAX
from ratecert.certificates.axioms.classes.blocks import BLOCKS
from ratecert.certificates.axioms.noise import NOISE_BLOCKS
from ratecert.certificates.claims.theorems.conjectures import Conjecture, exactly
from ratecert.certificates.claims.theorems.theorem import Theorem
from ratecert.certificates.core.errors import InputError, Rejected
from ratecert.certificates.core.regions import evaluated
from ratecert.certificates.core.terms import Term
from ratecert.certificates.format.notation import plain
from ratecert.certificates.format.rationals import UP, Weights, decimal_text, exact_text, rounded
from ratecert.certificates.settings.families import changed
from ratecert.certificates.settings.setting import Setting, class_parameters
from ratecert.verify.library.locating import Place, concrete, located

_JOINTS = {**BLOCKS, **NOISE_BLOCKS}
_JOINT_OF = {block: joint for joint, blocks in _JOINTS.items() for block in blocks}
# The best step is sought from the vertex of a parabola, on ever finer grids of so many parts.
PARTS, ZOOMS = 8, 4


def _is_noise(name: str) -> bool:
    return _JOINT_OF.get(name, name) in NOISE_BLOCKS


def _covers(name: str, value: Fraction, other: Fraction) -> bool:
    """Say whether the class with this value of a constant holds the class with the other."""
    return value <= other if name.startswith("mu") else value >= other


@dataclass(frozen=True, eq=False)
class Applicable:
    """The `theorem` is read only when its proof is needed."""

    conjecture: Conjecture
    theorem: Callable[[], Theorem]

    @property
    def method(self) -> str:
        return self.conjecture.family.method

    @property
    def class_name(self) -> str:
        return self.conjecture.family.class_name

    @cached_property
    def steps(self) -> list[str]:
        """List the steps that are left open, each after those that its limit depends on."""
        own = [name for name in self.conjecture.family.parameters if name not in class_parameters(self.class_name)]
        steps = [name for name in own if name in self.conjecture.names]
        return sorted(steps, key=lambda step: sum(len(limit.symbols & {*steps}) for limit, _ in self._limits(step)))

    def _limits(self, step: str) -> Iterator[tuple[Term, bool]]:
        """Yield each formula that the step must stay below, and whether it may reach that."""
        for each in self.conjecture.hypotheses:
            low, high = each.args if "<" in each.op else each.args[::-1]
            if low.spelling == step and step not in high.symbols:
                yield high, "=" in each.op

    def _constant(self, name: str, given: Weights) -> Fraction | None:
        """Return a constant that covers the given class, which may be stated by blocks, or jointly."""
        by_blocks = _JOINTS.get(name, ()) if self.class_name in MIN_MAX else ()
        joint = given.get(_JOINT_OF.get(name, name), Fraction(0) if _is_noise(name) else None)
        known = [given.get(block, joint) for block in by_blocks] or [given.get(name, joint)]
        found = [value for value in known if value is not None]
        return (min if name.startswith("mu") else max)(found) if len(found) == len(known) else None

    def point(self, given: Weights) -> dict[str, Fraction]:
        """Return the values that the parameters give to the theorem's open names."""
        constants = class_parameters(self.class_name)
        values = {n: self._constant(n, given) if n in constants else given.get(n) for n in self.conjecture.names}
        return {name: value for name, value in values.items() if value is not None}

    def value(self, formula: Term, point: Weights) -> Fraction:
        return concrete(evaluated(self.conjecture.family.written_out(formula), point), {})

    def gap(self, parameters: Weights) -> Fraction:
        return 1 - self.value(self.conjecture.formulas["rate"], self.point(parameters))

    def floor(self, parameters: Weights) -> Fraction:
        return self.value(self.conjecture.formulas["floor"], self.point(parameters))

    def _best(self, step: str, given: Weights) -> Fraction:
        """Return the step of the greatest gap, or else the longest, with those after it at their best too."""
        point = self.point(given)
        limits = [(self.value(x, point), reaches) for x, reaches in self._limits(step) if x.symbols <= point.keys()]
        if not limits:
            raise InputError(f"the theorem sets no limit to {step}, so give it a value")
        top, reaches = min(limits)
        if not self.conjecture.is_rate:
            return top if reaches else top / 2

        def gap(value: Fraction) -> Fraction:
            is_allowed = 0 < value < top or (reaches and value == top)
            return self.gap(self.completed({**given, step: value})) if is_allowed else Fraction(-1)

        if gap(top) > gap(top - top / PARTS**2):
            return top
        a, b, c = (gap(top * part / 4) for part in (1, 2, 3))
        best = max(top / 2 + top * (c - a) / (8 * (2 * b - a - c)) if 2 * b > a + c else top, top / 2, key=gap)
        for zoom in range(1, 1 + ZOOMS):
            nearby = (rounded(best + top * part / PARTS**zoom, ZOOMS) for part in range(-PARTS, PARTS + 1))
            best = max([best, *nearby], key=gap)
        return best

    def completed(self, given: Weights, share: Fraction = Fraction(1)) -> Weights:
        """Give each step that is left out its best value, and the first of them that share of it."""
        for step in (step for step in self.steps if step not in given):
            return self.completed({**given, step: share * self._best(step, given)})
        return given

    def _unmet(self, hypothesis: Term, point: Weights) -> str:
        stated, (left, right) = plain(hypothesis).replace("*", " "), hypothesis.args
        value, limit = self.value(left, point), self.value(right, point)
        if "<" in hypothesis.op and value > limit > 0:
            excess = decimal_text(100 * (value / limit - 1), UP, 3)
            return f"{stated} fails: {plain(left)} = {exact_text(value)} exceeds {exact_text(limit)} by {excess}%"
        return f"{stated} fails: the two sides are {exact_text(value)} and {exact_text(limit)}"

    def _mismatches(self, parameters: Weights, point: Weights) -> Iterator[str]:
        family = self.conjecture.family
        for name, formula in family.defined.items():
            is_constant = name in class_parameters(self.class_name)
            given = self._constant(name, parameters) if is_constant else parameters.get(name)
            if given is not None and "k" in formula.symbols:
                yield f"{name} changes with k as {plain(formula)}, so it takes no value"
            elif (
                given is not None
                and (own := self.value(formula, point)) != given
                and not (is_constant and _covers(name, own, given))
            ):
                yield f"it has {name} = {plain(formula)}, which is {exact_text(own)} here and not {exact_text(given)}"
        for name in (name for name, value in parameters.items() if value and _is_noise(name)):
            blocks = _JOINTS.get(name, ()) if self.class_name in MIN_MAX else ()
            if family.parameters.keys().isdisjoint({name, _JOINT_OF.get(name)}) and not (
                blocks and set(blocks) <= family.parameters.keys()
            ):
                grows = _JOINT_OF.get(name, name) == "sigma2_gap"
                yield (
                    "it needs a bounded variance, and this one grows with the gaps"
                    if grows
                    else f"it does not allow for {name}"
                )

    def failures(self, parameters: Weights) -> list[str]:
        point, conjecture = self.point(parameters), self.conjecture
        if missing := [name for name in conjecture.names if name not in point]:
            raise InputError(f"the theorem needs a value for {' and '.join(missing)}")
        try:
            unmet = [x for x in conjecture.family.given if not exactly(conjecture.family.written_out(x), point)]
            failed = [
                *(self._unmet(each, point) for each in unmet),
                *dict.fromkeys(self._mismatches(parameters, point)),
            ]
            return failed or (
                ["its rate is not below 1 here"] if conjecture.is_rate and self.gap(parameters) <= 0 else []
            )
        except Rejected as fault:
            return [str(fault)]

    def setting(self, parameters: Weights) -> Setting:
        """Return the theorem's own setting at the parameters. A root of a constant in a step is rounded."""
        point = self.point(parameters)
        if not self.conjecture.is_rate:
            return self.conjecture.setting(point)
        exact, rounding = self.conjecture.family.at(point), partial(concrete, variables={})
        values = {name: rounding(value) for name, value in exact.parameters.items()}
        return replace(exact, parameters=values, schedule=(changed(exact.recurrence, rounding),))

    def place(self, parameters: Weights) -> Place:
        return located(self.theorem().tree, self.point(parameters))

    def widened(self, given: Weights) -> Weights:
        """Widen the class a little where that makes a root rational."""
        trial = {**dict.fromkeys(self.conjecture.names, Fraction(1)), **self.point(given)}
        if (nearby := located(self.theorem().tree, trial).nearby) is None or nearby[0] not in class_parameters(
            self.class_name
        ):
            return given
        name, (low, high) = nearby
        others = {other: x for other, x in given.items() if _JOINT_OF.get(other) != name}
        return self.widened(others | {name: low if name.startswith("mu") else high})
