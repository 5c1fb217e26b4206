"""Moves lines through quantifiers, equations, expectations and inductions. An index that is free is assumed >= 0."""

from collections.abc import Callable, Iterable, Sequence

from ratecert.certificates.axioms.laws import law
from ratecert.certificates.axioms.writing import Axioms, Quantity, Written, applied, for_all, summed, symbol, written
from ratecert.certificates.claims.derivations.leaves import derive, linear
from ratecert.certificates.core.logic import Sequent
from ratecert.certificates.core.sorts import ALL, IMPLIES, INDEX
from ratecert.certificates.core.terms import Term

# Grounds take the variables of a formula "for all", and give the lines that combine to its last relation.
Grounds = Callable[..., Iterable[Sequent]]


def assumed(formula: Term) -> Sequent:
    return derive("assume", formula)


def _index_signs(term: Term) -> list[Sequent]:
    return [assumed(symbol(name, INDEX) >= 0) for name in sorted(term.symbols)]


def _counted(condition: Term) -> Sequent:
    return linear(condition, *_index_signs(condition))


def at(general: Sequent, *values: Quantity) -> Sequent:
    """Instantiate a line, and prove the range of each index. The indices come first."""
    waiting = [*map(written, values)]
    while waiting and general.formula.args[0].sort.whole:
        general = derive("instantiate", general, waiting.pop(0))
        general = derive("apply", general, _counted(general.formula.args[0]))
    return derive("instantiate", general, *waiting) if waiting else general


class Instances:
    """Called with the name of an axiom and with values, this gives the axiom at those."""

    def __init__(self, axioms: Axioms) -> None:
        self._axioms = axioms

    def __call__(self, name: str, *values: Quantity) -> Sequent:
        return at(assumed(self._axioms[name]), *values)


def met(rule: Sequent, *lines: Sequent) -> Sequent:
    """Prove each condition of the rule as a combination of the lines, and return its conclusion."""
    while rule.formula.op == IMPLIES:
        rule = derive("apply", rule, linear(rule.formula.args[0], *lines))
    return rule


def by_law(name: str, values: Sequence[Quantity], *lines: Sequent) -> Sequent:
    return met(at(assumed(law(name)), *values), *lines)


def generalised(variable: Written, line: Sequent) -> Sequent:
    line = derive("discharge", variable >= 0, line) if variable.sort.whole else line
    return derive("generalise", applied(ALL, variable, line.formula), variable, line)


def shown(goal: Term, grounds: Grounds, *variables: Written) -> Sequent:
    """Prove a formula. The grounds may assume its conditions."""
    if goal.op == ALL:
        return derive("generalise", goal, goal.args[0], shown(goal.args[1], grounds, *variables, written(goal.args[0])))
    if goal.op == IMPLIES:
        return derive("discharge", goal.args[0], shown(goal.args[1], grounds, *variables))
    return linear(goal, *grounds(*variables))


def within(context: Callable[[Written], Written], equation: Sequent) -> Sequent:
    """Derive context(a) = context(b) from a = b."""
    place = symbol("place'", equation.formula.sort.shape)
    return derive("congruence", context(place), place, equation)


def within_each(context: Callable[..., Written], equations: Sequence[Sequent]) -> list[Sequent]:
    """Derive equations that lead from the context of all the left sides to that of all the right sides."""
    left, right = ([written(equation.formula.args[side]) for equation in equations] for side in (0, 1))

    def changing(place: int) -> Sequent:
        return within(lambda value: context(*right[:place], value, *left[place + 1 :]), equations[place])

    return [changing(place) for place in range(len(equations))]


def expected(line: Sequent, *conditions: Written) -> Sequent:
    return derive("expect", written(0).mean(*conditions), line)


def averaged(line: Sequent, *conditions: Written) -> Sequent:
    """Take a coarser expectation of a line whose left side is an expectation."""
    coarse = expected(line, *conditions)
    tower = derive("tower", coarse.formula.args[0])
    return linear(applied(line.formula.op, tower.formula.args[1], coarse.formula.args[1]), coarse, tower)


def by_induction(index: Written, claim: Written, first: Grounds, later: Grounds) -> Sequent:
    """Prove the claim at every index. The grounds of a `later` one take the claim at the index before it, too."""
    rule = derive("induction", for_all(index, claim))
    rule = derive("apply", rule, shown(rule.formula.args[0], first))
    return derive("apply", rule, shown(rule.formula.args[0], lambda _, *others: later(assumed(claim), *others)))


def last_term(index: Written, count: Written, body: Written) -> Sequent:
    """Derive that the sum of count + 1 terms is that of `count` terms, and one more."""
    split = derive("split", summed(index, count + 1, body), count - 1)
    return met(split, *_index_signs(count))
