"""Uses equations as rules that remove a variable or a square. Each use is itself a few lines of proof."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction

from ratecert.certificates.core.atoms import Atoms
from ratecert.certificates.core.polynomials import Polynomial
from ratecert.certificates.core.rules import Line
from ratecert.verify.formulas.algebra import by_power, degree_in
from ratecert.verify.formulas.deduction import Deduction

# A signer returns the line that shows p or -p to be positive, if it finds one.
Signer = Callable[[Polynomial], Line | None]


@dataclass(frozen=True)
class Rewrite:
    """A rewrite is an equation whose leading coefficient in the variable is 1, or else the positive `lead`."""

    variable: str
    equation: Line
    lead: Line | None

    def divide(self, p: Polynomial) -> tuple[list[Line], Polynomial, Polynomial]:
        """Return factors, q and r such that (the product of the factors) p = q equation + r."""
        degree, leads, quotient = degree_in(self.equation.polynomial, self.variable), [], Polynomial()
        while self.variable in p.variables and len(parts := by_power(p, self.variable)) > degree:
            top = parts[-1] * Polynomial.monomial(*[self.variable] * (len(parts) - 1 - degree))
            if self.lead:
                p, quotient = p * self.lead.polynomial, quotient * self.lead.polynomial
                leads.append(self.lead)
            p, quotient = p - top * self.equation.polynomial, quotient + top
        return leads, quotient, p


def _mentions(atoms: Atoms, label: str, vectors: set[str]) -> int:
    return (label in vectors) + sum(_mentions(atoms, part, vectors) for part in atoms[label].parts)


class Rewriter:
    def __init__(self, rules: Deduction, rewrites: Sequence[Rewrite] = ()) -> None:
        self._rules, self.rewrites = rules, list(rewrites)

    def forward(self, line: Line) -> Line:
        rules = self._rules
        for rewrite in self.rewrites:
            if rewrite.variable not in line.polynomial.variables:
                continue
            leads, quotient, _ = rewrite.divide(line.polynomial)
            if quotient:
                line = rules.add(
                    rules.multiply(line, *leads) if leads else line, rules.scale(rewrite.equation, -quotient)
                )
        return line

    def backward(self, p: Polynomial) -> tuple[Polynomial, Callable[[Line], Line]]:
        """Return the normal form of p, and a function that turns a line about that form into one about p."""
        rules, undo = self._rules, []
        for rewrite in self.rewrites:
            if rewrite.variable not in p.variables:
                continue
            leads, quotient, remainder = rewrite.divide(p)
            if quotient:
                undo.append((rewrite, leads, quotient, p))
                p = remainder

        def back(line: Line) -> Line:
            for rewrite, leads, quotient, before in reversed(undo):
                line = rules.add(line, rules.scale(rewrite.equation, quotient))
                line = rules.divide(line, rules.multiply(*leads), before) if leads else line
            return line

        return p, back

    def _pivots(self, p: Polynomial, favourites: set[str]) -> Iterator[str]:
        """Yield what to solve p for. A root is squared away: solving for an inner product hides the Gram matrix."""
        atoms = self._rules.theory.atoms
        roots = [v for v in p.variables if atoms[v].kind == "root" and degree_in(p, v) == 2]
        linear = [
            v for v in p.variables if degree_in(p, v) == 1 and not (roots and atoms[v].kind not in ("name", "call"))
        ]

        def preference(variable: str) -> tuple[object, ...]:
            plain, slope = atoms[variable].kind in ("name", "call"), by_power(p, variable)[1]
            return -_mentions(atoms, variable, favourites), len(slope.variables), not plain, len(slope.terms), variable

        yield from sorted(linear, key=preference)
        yield from sorted(roots, key=lambda label: -int(label[1:]))

    def add(self, equation: Line, favourites: set[str], signer: Signer) -> Line | None:
        """Take the equation as a rule; or give it back, rewritten, if it can be solved for nothing."""
        rules, equation = self._rules, self.forward(equation)
        for variable in self._pivots(equation.polynomial, favourites):
            top = by_power(equation.polynomial, variable)[-1]
            lead = signer(top) if top.variables else None
            if lead or not top.variables:
                factor = (1 if lead.polynomial == top else -1) if lead else 1 / Fraction(top.constant)
                self.rewrites.append(Rewrite(variable, rules.scale(equation, Polynomial.of(factor)), lead))
                # Rules for squares come last, the outermost root first: they may bring in what earlier rules keep.
                self.rewrites.sort(key=self._turn)
                return None
        return equation if equation.polynomial else None

    def _turn(self, rewrite: Rewrite) -> tuple[int, int]:
        squares = degree_in(rewrite.equation.polynomial, rewrite.variable) > 1
        return (1, -int(rewrite.variable[1:])) if squares else (0, 0)

    def in_order(self, equations: Sequence[Line], favourites: set[str]) -> list[Line]:
        """Sort the equations: those that define roots last, and of a vector equation's products the solved vector's."""
        atoms = self._rules.theory.atoms

        def turn(line: Line) -> tuple[bool, int]:
            p = line.polynomial
            squares = any(atoms[v].kind == "root" and degree_in(p, v) > 1 for v in p.variables)
            return squares, max((_mentions(atoms, v, favourites) for v in p.variables), default=0)

        return sorted(equations, key=turn)
