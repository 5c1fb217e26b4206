"""Defines min-max problems that are a mean of smooth components. Only the mean is PL, or convex and concave."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from itertools import combinations
from typing import Any

from ratecert.certificates.axioms.classes.base import Facts, FunctionClass, Unknown, memory, products
from ratecert.certificates.axioms.classes.blocks import BLOCKS
from ratecert.certificates.axioms.classes.finite.base import MeanOfComponents
from ratecert.certificates.axioms.classes.finite.constants import SUFFIXES, TURNED, count_of, finer
from ratecert.certificates.axioms.classes.finite.unknown import Drawn, UnknownMean
from ratecert.certificates.axioms.classes.strongly_convex_concave import StronglyConvexConcave
from ratecert.certificates.axioms.classes.two_sided_pl import TwoSidedPL, UnknownSaddle
from ratecert.certificates.axioms.inequalities import Sample, lipschitz
from ratecert.certificates.axioms.model import Model
from ratecert.certificates.core.errors import InputError
from ratecert.certificates.core.forms import Form, Vector
from ratecert.certificates.format.rationals import Weights, exact_text
from ratecert.certificates.methods.draws import parted
from ratecert.certificates.methods.recurrence import Call, Recurrence, State

Pair = tuple[Vector, Vector]


class _Sparse(Model):
    """The mean's inequalities compare only the points on which V depends, and so as a rule not a snapshot."""

    def __init__(self) -> None:
        super().__init__()
        self._needed: set[Vector] = set()

    def need(self, symbol: str) -> None:
        for point in self.evaluations[symbol][1] if symbol in self.evaluations else ():
            if point not in self._needed:
                self._needed.add(point)
                for other in point.coefficients:
                    self.need(other)

    def points(self, space: str) -> dict[Vector, str]:
        return {point: name for point, name in super().points(space).items() if point in self._needed or "*" in name}


class UnknownSaddles(UnknownMean, UnknownSaddle):
    model: _Sparse

    def __init__(self, members: "MeanOfSaddles") -> None:
        super().__init__(members)
        self.begin_draws(members.n)
        self.model, self._class = _Sparse(), members
        self._asked: dict[tuple[str, str], dict[Pair, Vector]] = {}
        self._iterate: tuple[Vector, ...] = ()

    def any_state(self, step: Recurrence) -> State:
        state = super().any_state(step)
        self._iterate = tuple(self.iterates(state).values())
        return state

    def _partial(self, index: str, space: str, x: Vector, y: Vector) -> Vector:
        known, meaning = self._asked.setdefault((index, space), {}), f"the gradient in {space} at"
        if (x, y) not in known:
            if self.n == 1 or index not in (others := self.indices_of(x, y)):
                known[x, y] = self.gradient(f"grad_{space}", space, x, y) + self.spread(meaning, space, index, x, y)
            else:
                known[x, y] = self.symbol("c", space, Drawn(meaning, (x, y), others, index))
                # Only a point that is free of the index ties this gradient to the mean's.
                if self._iterate:
                    self._partial(index, space, *self._iterate)
        return known[x, y]

    def component(self, call: Call, index: str, *points: Any) -> Any:
        return self._partial(index, parted(call.oracle)[0][-1], *points)

    def component_facts(self) -> Facts:
        """State that a component's gradient is Lipschitz in each variable. A corner joins points that differ in both.

        Between points that are free of the index, the constants in the mean square serve.
        """
        for (index, space), known in self._asked.items() if self.n != 1 else ():
            for (x, _), (_, y) in list(combinations(known, 2)):
                self._partial(index, space, x, y)
            for ((x, y), g), ((u, v), h) in combinations(known.items(), 2):
                if x == u or y == v:
                    blocks = self._class.each if index in self.indices_of(x, y, u, v) else self._class.rms_of[space]
                    moved, (a, b) = ("y", (y, v)) if x == u else ("x", (x, u))
                    L = getattr(blocks, f"L_{space}{space}") if moved == space else blocks.L_xy
                    name = f"components-{space}[{index}]({','.join(map(self.model.label, (x, y, u, v)))})"
                    yield name, lipschitz(Sample("", a, g, None), Sample("", b, h, None), L).slack()

    def terms(self, step: Recurrence, state: State, lookahead: int) -> dict[str, Form]:
        """V may use a, b, the offsets of the variables and, past a `lookahead` of 1, the gradients at the iterate."""
        x, y = self.iterates(state).values()
        terms = {"a": self.height("a", x), "b": self.height("b", x, y)}
        for space, point in ("x", x), ("y", y):
            vectors = {f"{space} - {space}*": point - self.solution()[f"{space}*"]} if self._class.unique else {}
            if lookahead > 1:
                vectors[f"grad_{space} f"] = self.gradient(f"grad_{space}", space, x, y)
            terms |= products(vectors | memory(step, state, space), self.dot)
        for form in terms.values():
            for symbol in (*form.values, *(name for _, *pair in form.products for name in pair)):
                self.model.need(symbol)
        return {name: self.expected(form) for name, form in terms.items()}


class MeanOfSaddles(MeanOfComponents, TwoSidedPL):
    """The `blocks` are those of the mean, `each` those of every component, and `rms_of` each gradient's mean squares.

    `rms` has the lesser of the two couplings. That is a coupling of the mean in both directions, since either one
    bounds |f(x, y) - f(u, y) - f(x, v) + f(u, v)| by its product with |x - u| |y - v|.
    """

    component_oracles = ("grad_x", "grad_y")

    def __init__(self, name: str, constants: Weights) -> None:
        super().__init__(constants)
        self.name, self.n, self.each = name, count_of(constants), self.blocks
        least = {"L_xx": self.each.mu_x, "L_xy": Fraction(0), "L_yy": self.each.mu_y}
        found = {block: finer(constants, block, getattr(self.each, block), least[block]) for block in least}
        self.rms, self.blocks = (replace(self.each, **{b: pair[at] for b, pair in found.items()}) for at in (0, 1))
        self._constants, self.rms_of = constants, dict.fromkeys("xy", self.rms)
        if TURNED in constants:
            if (turned := constants[TURNED]) < 0:
                raise InputError(f"{TURNED} must be at least 0, not {exact_text(turned)}")
            self.rms_of["y"] = replace(self.rms, L_xy=min(turned, self.each.L_xy))
            self.rms, self.blocks = (replace(c, L_xy=min(turned, c.L_xy)) for c in (self.rms, self.blocks))

    def unknown(self) -> Unknown:
        return UnknownSaddles(self)

    def in_words(self, *, by_name: bool = False) -> str:
        def shown(name: str) -> str:
            return name if by_name else exact_text(self._constants[name])

        mu_x, mu_y, L_xx, L_xy, L_yy = map(shown, self._names)
        text = (
            f"f(x, y), in any dimensions, such that {self.count_words(by_name=by_name)}, "
            f"{self.convexity.format(mu_x, mu_y)}, each grad_x f_i is Lipschitz in x with constant {L_xx}, each "
            f"grad_y f_i in y with {L_yy}, and each in the other variable with {L_xy}"
        )
        for suffix, where in zip(SUFFIXES, ("in the root mean square over i", "for f itself"), strict=True):
            given = {
                b: [key for key in (f"{b}_{suffix}", f"L_{suffix}") if key in self._constants] for b in BLOCKS["L"]
            }
            if listed := ", ".join(f"{block} is {shown(keys[0])}" for block, keys in given.items() if keys):
                text += f"; {where}, {listed}"
        if TURNED in self._constants:
            text += f"; but for grad_y f_i in x, the constant in the root mean square is {shown(TURNED)}"
        return text


class MeanOfStrongSaddles(MeanOfSaddles, StronglyConvexConcave):
    """The mean is strongly convex and strongly concave."""


SADDLES: dict[str, Callable[[str, Weights], FunctionClass]] = {
    TwoSidedPL.name: MeanOfSaddles,
    StronglyConvexConcave.name: MeanOfStrongSaddles,
}
