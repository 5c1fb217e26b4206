"""Finds in floating point where a claim fails by most, to catch slips that need many hypotheses tight at once."""

import warnings
from collections.abc import Mapping, Sequence

import numpy as np
from scipy.optimize import minimize

from ratecert.certificates.core.polynomials import Polynomial
from ratecert.certificates.core.statements import POSITIVE, ZERO, Condition
from ratecert.solvers.arrays.floats import Floats
from ratecert.verify.formulas.algebra import height

MAX_VARIABLES, STEPS = 120, 60
# Strict inequalities keep this margin, and inputs this size, so that the answer survives rounding to short numbers.
MARGIN, REACH = 0.1, 2.0


class _Polynomials:
    def __init__(self, polynomials: Sequence[Polynomial], names: Sequence[str]) -> None:
        monomials = list(dict.fromkeys(monomial for p in polynomials for monomial in p.terms))
        places, width = {name: index for index, name in enumerate(names)}, max(map(len, monomials), default=0) + 1
        # The place after the last variable holds a 1, to pad the shorter monomials.
        self._factors = np.array([[*map(places.__getitem__, m), *[len(names)] * (width - len(m))] for m in monomials])
        self._weights = np.array([[float(p.terms.get(m, 0) / height(p)) for m in monomials] for p in polynomials])

    def values(self, x: Floats) -> Floats:
        return np.asarray(self._weights @ np.append(x, 1)[self._factors].prod(axis=1))

    def slopes(self, x: Floats) -> Floats:
        entries, slopes = np.append(x, 1)[self._factors], np.zeros((len(self._factors), len(x) + 1))
        for column, places in enumerate(self._factors.T):
            slopes[np.arange(len(places)), places] += np.delete(entries, column, axis=1).prod(axis=1)
        return np.asarray(self._weights @ slopes[:, :-1])


class Descent:
    """A descent minimises a claim's polynomial under the conditions. Divisors keep their signs from the start."""

    def __init__(self, conditions: Sequence[Condition], claim: Condition, start: Mapping[str, float]) -> None:
        self._names = sorted(start.keys() | claim.ratio.numerator.variables)
        self._start = np.array([start.get(name, 1.0) for name in self._names])
        divisors = [d for d in {d: None for c in (*conditions, claim) for d in c.ratio.divisors} if d]
        signs = np.sign(_Polynomials(divisors, self._names).values(self._start)) if divisors else np.zeros(0)
        turns = {d: Polynomial.of(int(sign) or 1) for d, sign in zip(divisors, signs, strict=True)}
        rows = [(c.cleared(turns), c.sign) for c in conditions] + [(d * turn, POSITIVE) for d, turn in turns.items()]
        self._rows = [(p, sign) for p, sign in dict.fromkeys(rows) if p.variables]
        self._goal = claim.cleared(turns)

    def _constraint(self, equations: bool) -> list[dict[str, object]]:
        rows = [(p, sign) for p, sign in self._rows if (sign == ZERO) == equations]
        if not rows:
            return []
        system = _Polynomials([p for p, _ in rows], self._names)
        margins = MARGIN * np.array([s == POSITIVE for _, s in rows])
        return [
            {"type": "eq" if equations else "ineq", "fun": lambda x: system.values(x) - margins, "jac": system.slopes}
        ]

    def lowest(self, bounded: set[str]) -> dict[str, float] | None:
        """Return a point where the claim's polynomial is negative, if one is reached. `bounded` names stay small."""
        if not self._goal.variables or len(self._names) > MAX_VARIABLES:
            return None
        goal = _Polynomials([self._goal], self._names)
        reach = np.maximum([REACH if n in bounded else 50.0 for n in self._names], np.abs(self._start))
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
            result = minimize(
                lambda x: goal.values(x)[0],
                self._start + np.random.default_rng(0).normal(0, 0.3, len(reach)),
                jac=lambda x: goal.slopes(x)[0],
                method="SLSQP",
                bounds=list(zip(-reach, reach, strict=True)),
                constraints=self._constraint(True) + self._constraint(False),
                options={"maxiter": STEPS},
            )
        return dict(zip(self._names, result.x.tolist(), strict=True)) if result.fun < -1e-7 else None
