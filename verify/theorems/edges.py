"""Finds an edge of the region whose potential is likely to serve for all of it, and is much cheaper to find."""

from dataclasses import replace

import sympy

from ratecert.certificates.claims.theorems.conjectures import Conjecture
from ratecert.certificates.core.terms import minus
from ratecert.certificates.settings.setting import class_parameters
from ratecert.verify.theorems.spelling import expression, spelt


def widest_class(conjecture: Conjecture) -> Conjecture | None:
    """Make a constant such as L as large as a limit on the steps allows, if it stands in no formula and no step."""
    family, constants = conjecture.family, class_parameters(conjecture.family.class_name)
    formulas = [*conjecture.formulas.values(), *family.defined.values()]
    used = family.inputs.union(*(formula.symbols for formula in formulas))
    for name in (name for name in conjecture.names if name in constants and name[0] == "L" and name not in used):
        limits = [each for each in family.given if name in each.symbols and each.symbols.difference(constants)]
        if len(limits) != 1 or limits[0].op not in ("<=", ">="):
            continue
        slack = sympy.fraction(sympy.together(expression(family.written_out(minus(*limits[0].args)))))[0]
        if sympy.degree(slack, sympy.Symbol(name)) == 1:
            value = spelt(sympy.solve(slack, sympy.Symbol(name))[0])
            if name not in value.symbols:
                given = [each for each in family.given if each != limits[0]]
                return replace(
                    conjecture, family=replace(family, parameters={**family.parameters, name: value}, given=given)
                )
    return None
