"""Cuts the region of a conjecture until, in each cell, every root is rational and every comparison has one answer."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from math import isqrt, prod
from typing import Any

import sympy

from ratecert.certificates.claims.theorems.conjectures import Conjecture
from ratecert.certificates.core.errors import InputError, Rejected
from ratecert.certificates.core.polynomials import Polynomial
from ratecert.certificates.core.quotients import (
    Number,
    Undecided,
    factored,
    is_positive,
    sign,
    variable,
    variables_in,
)
from ratecert.certificates.core.regions import ROOT, ROOT_PLACES, Cell, Cut, evaluated, is_excluded, variable_of
from ratecert.certificates.core.terms import Term, build, minus, number
from ratecert.certificates.methods.formulas import as_term
from ratecert.certificates.settings.families import coefficients
from ratecert.certificates.settings.setting import class_parameters
from ratecert.verify.theorems.boundaries import beside_boundaries, by_powers, factors_of
from ratecert.verify.theorems.spelling import in_names, spelt, symbol

MAX_CELLS, MAX_DEPTH = 200, 30


class Uncut(Exception):
    """The region could not be cut as far as a proof needs."""


@dataclass(frozen=True, eq=False)
class Piece:
    """A piece is a cell, with each of its variables as an expression in the names, and why it has no proof, if so."""

    cell: Cell
    inverses: Mapping[str, Any]
    fault: str | None = None

    @property
    def variables(self) -> list[str]:
        return sorted(variables_in(self.cell.values()))

    def expression(self, value: Number) -> Any:
        roots = {name: _root_place(name) for name in variables_in([value]) if name.startswith(ROOT)}
        return in_names(value, {**self.inverses, **roots, "k": sympy.Symbol("k")})

    def formula(self, value: Number) -> Term:
        return spelt(self.expression(value))


def _root_place(name: str) -> Any:
    """Return the variable that says where an irrational root lies in its interval."""
    whole = int(name.removeprefix(ROOT))
    share = ROOT_PLACES * symbol(build("sqrt", number(whole))) - isqrt(whole * ROOT_PLACES**2)
    return share / (1 - share)


def _sign(formula: Term, cell: Cell) -> int:
    return sign(evaluated(formula, cell))


def _rank(constants: Collection[str], name: str) -> tuple[bool, ...]:
    """Put first the names against which others are usually measured: N, L, mu, and a min-max method's second step."""
    return name != "N", name not in constants, name[0] != "L", name[0] != "m", name.startswith("tau"), name == "tau1"


class Cutter:
    """`require(cell)` raises `Undecided` for whatever else a proof will have to compare."""

    def __init__(self, conjecture: Conjecture, require: Callable[[Cell], object]) -> None:
        family, self._require, self._count = conjecture.family, require, 0
        self._hypotheses = conjecture.hypotheses
        own = map(as_term, coefficients(family.recurrence)) if family.recurrence else ()
        whole = [*map(family.written_out, [*family.parameters.values(), *own, *conjecture.formulas.values()])]
        self._roots = [part for each in (*whole, *self._hypotheses) for part in each.walk() if part.op == "sqrt"]
        self._names = sorted(conjecture.names, key=partial(_rank, class_parameters(family.class_name)))

    def _candidates(self, factor: Polynomial) -> list[str]:
        names = [name for name in reversed(self._names) if variable_of(name) in factor.variables]
        return [] if "k" in factor.variables else names

    def _split(self, factor: Polynomial, cell: Cell) -> Cut | None:
        """Cut where a factor that is linear in some variable changes its sign, or else where that becomes possible."""
        for part, _ in factors_of(factor)[1]:
            others = list[Cut | None]()
            for name in () if is_positive(part) else self._candidates(part):
                powers = by_powers(part, variable_of(name))
                try:
                    if set(powers) == {0, 1} and (value := -powers[0] / powers[1]) > 0:
                        return Cut(name, value)
                    # At an irrational boundary, one side of a cut just past it lies wholly outside the region.
                    cuts = (Cut(name, value) for value in beside_boundaries(part, variable_of(name)))
                    others += [cut for cut in cuts if is_excluded(self._hypotheses, cut.cases(cell)[1])]
                except Undecided as other:
                    others.append(self._split(other.factor, cell))
            if cut := next(filter(None, others), None):
                return cut
        return None

    def _change(self, radicand: Polynomial, piece: Piece) -> tuple[Cut, Any] | None:
        """Change a variable so that the factors that hold it make a square. Return the new one in the names too."""
        for name in self._candidates(radicand):
            own, (constant, factors) = variable_of(name), factors_of(radicand)
            p, old = variable(own), piece.inverses[own]
            odd = [factor for factor, power in factors if power % 2]
            holders = [by_powers(factor, own) for factor in odd if own in factor.variables]
            shapes = sorted(map(tuple, holders))
            if shapes not in ([(1,)], [(0, 1)], [(0, 1), (1,)]):
                continue
            if shapes == [(1,)]:
                rest = prod((factored(factor) for factor in odd if own not in factor.variables), start=constant)
                unit = self._unit(own, piece.cell) or rest
                return Cut(name, unit * p**2), self._root(old / piece.expression(unit))
            (linear,) = (powers for powers in holders if 0 in powers)
            unit = linear[0] / linear[1]
            ratio = old / piece.expression(unit)
            if shapes == [(0, 1)]:
                return Cut(name, unit * p * (p + 2)), self._root(1 + ratio) - 1
            share = self._root(ratio / (1 + ratio))
            return Cut(name, unit * p**2 / (1 + 2 * p)), share / (1 - share)
        return None

    def _unit(self, own: str, cell: Cell) -> Number | None:
        """Return what the variable is measured against in a radicand, so that the root becomes the new variable."""
        for each in self._roots:
            with suppress(Rejected):
                radicand, p = evaluated(each.args[0], cell), variable(own)
                for unit in p / radicand, p * radicand:
                    if own not in variables_in([unit]):
                        return unit
        return None

    @staticmethod
    def _root(square: Any) -> Any:
        return symbol(build("sqrt", spelt(square)))

    def _needs(self, cell: Cell) -> Iterator[tuple[bool, Callable[[], object]]]:
        """Yield whether a proof can do without it, and what is to be decided. Roots come while they are simple."""
        yield from ((True, partial(evaluated, each, cell)) for each in self._roots if "k" not in each.symbols)
        yield from ((True, partial(_sign, minus(*each.args), cell)) for each in self._hypotheses)
        yield False, partial(self._require, cell)

    def _next(self, piece: Piece) -> tuple[Cut, Sequence[Any]] | str | None:
        """Return the next cut with the new variable in each case, or else why there can be no proof, or None."""
        if name := next((name for name in self._names if name not in piece.cell), None):
            return Cut(name, None), (-sympy.Symbol(name), None, sympy.Symbol(name))
        for is_optional, need in self._needs(piece.cell):
            try:
                need()
            except Undecided as fault:
                if fault.under_root and (changed := self._change(fault.factor, piece)):
                    return changed[0], changed[1:]
                if not fault.under_root and (cut := self._split(fault.factor, piece.cell)):
                    old, value = piece.inverses[variable_of(cut.name)], piece.expression(cut.value)
                    return cut, (old / (value - old), None, old / value - 1)
                if not is_optional:
                    return f"{fault}, and no cut was found that makes it so"
            except (Rejected, InputError) as fault:
                if not is_optional:
                    return str(fault)
        return None

    def tree(self, piece: Piece | None = None, depth: int = 0) -> Any:
        """Return the cuts, with a piece in each cell that the hypotheses do not exclude."""
        piece = piece or Piece({}, {})
        if is_excluded(self._hypotheses, piece.cell):
            return None
        if not isinstance(step := self._next(piece), tuple):
            self._count += 1
            return Piece(piece.cell, piece.inverses, step)
        if self._count > MAX_CELLS or depth > MAX_DEPTH:
            raise Uncut(f"the region falls into more than {MAX_CELLS} cells: state the signs of the open names")
        (cut, news), own = step, variable_of(step[0].name)
        pieces = (
            Piece(cell, {**piece.inverses, own: sympy.cancel(new)} if new is not None else piece.inverses)
            for cell, new in zip(cut.cases(piece.cell), news, strict=True)
        )
        return cut._replace(parts=[self.tree(each, depth + 1) for each in pieces])


def pieces_of(tree: Any) -> Iterator[Piece]:
    if isinstance(tree, Cut):
        for part in tree.parts:
            yield from pieces_of(part)
    elif tree is not None:
        yield tree


def filled(tree: Any, proofs: Mapping[Piece, Any]) -> Any:
    if isinstance(tree, Cut):
        return tree._replace(parts=[filled(part, proofs) for part in tree.parts])
    return None if tree is None else proofs[tree]
