"""States the laws of powers, exp, log and matrices, which any argument may assume. Stored files cite them as spelt.

A power of a negative base obeys only the laws for whole exponents, and 0^0 is 1. The inverse of a singular matrix is 0.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache

from ratecert.certificates.core.canonical import UNIT
from ratecert.certificates.core.sorts import ALL, INDEX, INVERSE, MATRIX, RELATIONS, SCALAR, VECTOR
from ratecert.certificates.core.terms import Term, build, implication, named
from ratecert.certificates.format.prefix import from_prefix

_KINDS = dict.fromkeys("abst", SCALAR) | dict.fromkeys("mn", INDEX) | dict.fromkeys("AB", MATRIX)
_KINDS |= dict.fromkeys("xyz", VECTOR)
_UNIT, _inverts = "(@identity)", "(= (* {0} (@inverse {0})) (@identity))".format
_INVERTIBLE = _inverts("A")
_SYMMETRIC = "(= A (@transpose A))"
# Each law lists its variables, its conditions and what follows.
_LAWS = {
    "power-positive": ("a s", "(> a 0)", "(> (@pow a s) 0)"),
    "power-nonnegative": ("a n", "(>= a 0)", "(>= n 0)", "(>= (@pow a n) 0)"),
    "power-small": ("a s", "(> a 0)", "(<= a 1)", "(>= s 0)", "(<= (@pow a s) 1)"),
    "power-large": ("a s", "(>= a 1)", "(>= s 0)", "(>= (@pow a s) 1)"),
    "power-sum": ("a s t", "(> a 0)", "(= (@pow a (+ s t)) (* (@pow a s) (@pow a t)))"),
    "power-whole-sum": ("a m n", "(>= m 0)", "(>= n 0)", "(= (@pow a (+ m n)) (* (@pow a m) (@pow a n)))"),
    "power-order": ("a b n", "(>= a 0)", "(<= a b)", "(>= n 0)", "(<= (@pow a n) (@pow b n))"),
    "power-real-order": ("a b s", "(> a 0)", "(<= a b)", "(>= s 0)", "(<= (@pow a s) (@pow b s))"),
    "power-falls": ("a s t", "(> a 0)", "(<= a 1)", "(<= s t)", "(<= (@pow a t) (@pow a s))"),
    "power-exp": ("a s t", "(>= a 0)", "(>= s 0)", "(<= (* s (+ a -1)) t)", "(<= (@pow a s) (@exp t))"),
    "exp-positive": ("s", "(> (@exp s) 0)"),
    "exp-tangent": ("s", "(>= (@exp s) (+ 1 s))"),
    "exp-reciprocal": ("s", "(<= (* (@exp s) (+ 1 (- s))) 1)"),
    "exp-order": ("s t", "(<= s t)", "(<= (@exp s) (@exp t))"),
    "exp-sum": ("s t a", "(= (+ s t) a)", "(= (* (@exp s) (@exp t)) (@exp a))"),
    "exp-opposite": ("s t", "(= (+ s t) 0)", "(= (* (@exp s) (@exp t)) 1)"),
    "log-tangent": ("a", "(> a 0)", "(<= (@log a) (+ a -1))"),
    "log-reciprocal": ("a", "(> a 0)", "(>= (* a (@log a)) (+ a -1))"),
    "log-order": ("a b", "(> a 0)", "(<= a b)", "(<= (@log a) (@log b))"),
    "log-product": ("a b s", "(> a 0)", "(> b 0)", "(= (* a b) s)", "(= (+ (@log a) (@log b)) (@log s))"),
    "log-opposite": ("a b", "(> a 0)", "(= (* a b) 1)", "(= (+ (@log a) (@log b)) 0)"),
    "exp-log": ("s a", "(> a 0)", "(<= s (@log a))", "(<= (@exp s) a)"),
    "exp-minus-log": ("s a", "(> a 0)", "(<= s (- (@log a)))", "(<= (* (@exp s) a) 1)"),
    "adjoint": ("A x y", "(= (dot (* A x) y) (dot x (* (@transpose A) y)))"),
    "norm-sign": ("A", "(>= (norm A) 0)"),
    "norm-transpose": ("A", "(= (norm (@transpose A)) (norm A))"),
    "norm-bound": ("A x", "(<= (^ (norm (* A x)) 2) (* (^ (norm A) 2) (^ (norm x) 2)))"),
    "norm-least": (
        "A s",
        "(>= s 0)",
        "(@all z (<= (^ (norm (* A z)) 2) (* (^ s 2) (^ (norm z) 2))))",
        "(<= (norm A) s)",
    ),
    "norm-sum": ("A B", "(<= (norm (+ A B)) (+ (norm A) (norm B)))"),
    "norm-product": ("A B", "(<= (norm (* A B)) (* (norm A) (norm B)))"),
    "norm-scaled": ("A s", "(= (norm (* s A)) (* (abs s) (norm A)))"),
    "norm-identity": ("", f"(= (norm {_UNIT}) 1)"),
    "equal": ("A B", "(@all z (= (* A z) (* B z)))", "(= A B)"),
    "order": ("A B", "(@all z (<= (dot z (* A z)) (dot z (* B z))))", "(<= A B)"),
    "strict-order": ("A B", "(@all z (@implies (> (dot z z) 0) (< (dot z (* A z)) (dot z (* B z)))))", "(< A B)"),
    "form": ("A B x", "(<= A B)", "(<= (dot x (* A x)) (dot x (* B x)))"),
    "weak-form": ("A B x", "(< A B)", "(<= (dot x (* A x)) (dot x (* B x)))"),
    "strict-form": ("A B x", "(< A B)", "(> (dot x x) 0)", "(< (dot x (* A x)) (dot x (* B x)))"),
    "from>=": ("A B", "(>= B A)", "(<= A B)"),
    "from>": ("A B", "(> B A)", "(< A B)"),
    "to>=": ("A B", "(<= A B)", "(>= B A)"),
    "to>": ("A B", "(< A B)", "(> B A)"),
    "spectrum": (
        "A s t x",
        _SYMMETRIC,
        f"(<= (* s {_UNIT}) A)",
        f"(<= A (* t {_UNIT}))",
        "(>= (dot (+ (* A x) (- (* s x))) (+ (* t x) (- (* A x)))) 0)",
    ),
    "definite": ("A", f"(< (* 0 {_UNIT}) A)", _INVERTIBLE),
    "negative": ("A", f"(< A (* 0 {_UNIT}))", _INVERTIBLE),
    "inverse-product": ("A B", _INVERTIBLE, _inverts("B"), _inverts("(* A B)")),
    "inverse-scaled": ("A s", _INVERTIBLE, "(> (* s s) 0)", _inverts("(* s A)")),
    "inverse-twice": ("A", _INVERTIBLE, _inverts("(@inverse A)")),
    "inverse-transposed": ("A", _INVERTIBLE, _inverts("(@transpose A)")),
    "inverse-left": ("A", _INVERTIBLE, f"(= (* (@inverse A) A) {_UNIT})"),
    "inverse-unique": ("A B", f"(= (* A B) {_UNIT})", f"(= (* B A) {_UNIT})", "(= (@inverse A) B)"),
}


@cache
def law(name: str) -> Term:
    variables, *parts = _LAWS[name]
    typed = (re.sub(r"(?<= )[A-Za-z](?=[ )])", lambda match: f"{_KINDS[match[0]]}:{match[0]}", part) for part in parts)
    formula = implication(*map(from_prefix, typed))
    for letter in reversed(variables.split()):
        formula = build(ALL, named(letter, _KINDS[letter]), formula)
    return formula


@cache
def laws() -> dict[Term, str]:
    return {law(name): name for name in _LAWS}


def invertibility(matrix: Term) -> Term:
    return build("=", build("*", matrix, build(INVERSE, matrix)), UNIT)


def presupposed(terms: Iterable[Term]) -> Iterator[Term]:
    """Yield what relations or values say by their notation alone: that the inverses in them exist."""
    for term in (term for term in terms if term.op in RELATIONS or not term.is_formula):
        inverted = (node.args[0] for node in term.walk() if node.op == INVERSE and node.symbols <= term.symbols)
        yield from (formula for formula in map(invertibility, dict.fromkeys(inverted)) if formula != term)
