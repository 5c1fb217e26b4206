"""Derives, by induction, that a quantity which never rises stays below what it started below."""

from collections.abc import Collection

from ratecert.certificates.core.canonical import ONE, ZERO
from ratecert.certificates.core.logic import Logic
from ratecert.certificates.core.sorts import ALL, INDEX, SCALAR
from ratecert.certificates.core.terms import Term, build, implication, named

_K, _LAST = named("k", INDEX), named("last", INDEX)
_METRIC, _BOUND, _SINCE = named("metric", SCALAR), named("bound", SCALAR), build(">=", _K, ZERO)


def _potential(k: Term) -> Term:
    return named("U", SCALAR, k)


def _always(relation: Term) -> Term:
    return build(ALL, _K, implication(_SINCE, relation))


STARTS = build("<=", _potential(ZERO), _BOUND)
FALLS = _always(build("<=", _potential(build("+", _K, ONE)), _potential(_K)))
ENDS = build("<=", _METRIC, _potential(_LAST))


def conclude(shown: Collection[Term]) -> None:
    """Return only if what was `shown` gives metric <= bound, whichever whole number `last` >= 0 is."""
    derive, below, counted = Logic().derive, build("<=", _potential(_K), _BOUND), build(">=", _LAST, ZERO)
    falls = derive("apply", derive("instantiate", derive("assume", FALLS), _K), derive("assume", _SINCE))
    step = derive("discharge", _SINCE, derive("discharge", below, derive("transitive", falls, derive("assume", below))))
    based = derive("apply", derive("induction", _always(below)), derive("assume", STARTS))
    always = derive("apply", based, derive("generalise", build(ALL, _K, step.formula), _K, step))
    at_last = derive("apply", derive("instantiate", always, _LAST), derive("assume", counted))
    derive("transitive", derive("assume", ENDS), at_last).require([*shown, counted], build("<=", _METRIC, _BOUND))
