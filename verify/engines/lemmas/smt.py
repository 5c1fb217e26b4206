"""Has z3 decide signs of rational functions of positive variables. Call it in a worker: z3 may not come back."""

from typing import Any

import sympy
import z3


def _polynomial(expression: Any, variables: dict[Any, Any]) -> Any:
    terms = sympy.Poly(expression, *variables, domain="QQ").terms()
    return z3.Sum(
        [
            z3.Product(
                z3.Q(coefficient.p, coefficient.q),
                *(x for x, power in zip(variables.values(), powers, strict=True) for _ in range(power)),
            )
            for powers, coefficient in terms
        ]
    )


def _status(*constraints: Any) -> str:
    solver = z3.SolverFor("QF_NRA")
    solver.add(*constraints)
    return str(solver.check())


def why_unproved(claim: Any, given: list[Any]) -> str | None:
    """Return None if z3 proves claim >= 0 wherever all variables are positive and each of `given` is >= 0.

    Denominators are cleared once they are proved positive: z3 is far faster without them, and gives x/0 a value.
    """
    expressions = [sympy.sympify(expression, strict=True) for expression in (claim, *given)]
    symbols = sorted(set().union(*(expression.free_symbols for expression in expressions)), key=str)
    variables = {symbol: z3.Real(symbol.name) for symbol in symbols}
    positive = [variable > 0 for variable in variables.values()]
    numerators = []
    for expression in expressions:
        numerator, denominator = expression.as_numer_denom()
        if _status(*positive, _polynomial(denominator, variables) <= 0) != "unsat":
            return f"the denominator {denominator} is not proved positive"
        numerators.append(_polynomial(numerator, variables))
    hypotheses = [*positive, *(numerator >= 0 for numerator in numerators[1:])]
    if _status(*hypotheses) != "sat":
        return "z3 finds no point at which the hypotheses hold"
    status = _status(*hypotheses, numerators[0] < 0)
    return None if status == "unsat" else f"z3 answers {status} for its negation"
