"""Defines the rules that move facts between steps: quantifiers, induction, sums and expectations.

A relation between random quantities holds surely, and an implication is between such statements. All sums are finite.
Every moment exists, and a name keeps one value throughout, so that only `generalise` can turn it into "every".
"""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from ratecert.certificates.core import sorts
from ratecert.certificates.core.canonical import ONE, ZERO, body_at, canonical, is_known
from ratecert.certificates.core.derivations import Step, check
from ratecert.certificates.core.errors import Rejected, quoted
from ratecert.certificates.core.grounding import Grounding
from ratecert.certificates.core.normalise import Theory
from ratecert.certificates.core.sorts import ALL, IMPLIES, MEANS, RELATIONS, SUM
from ratecert.certificates.core.terms import Term, WrittenStatement, build, fresh, implication, minus

# A leaf introduces its atoms to a theory, and gives the steps of the polynomial rules that prove it.
Leaf = Callable[[Theory], Iterable[Step]]
# Each letter is an argument: a Sequent, a Term or a Leaf. A star repeats the last any number of times.
SIGNATURES = dict.fromkeys(("assume", "induction", "whole", "tower", "empty", "count"), "T")
SIGNATURES |= dict.fromkeys(("cases", "split", "shift", "reverse", "compare", "bound", "attained"), "TT")
SIGNATURES |= {"discharge": "TS", "apply": "SS", "instantiate": "ST*", "generalise": "TTS", "transitive": "SS"}
SIGNATURES |= {"congruence": "TTS", "expect": "TS", "leaf": "LTTS*"}


@dataclass(frozen=True, eq=False)
class Sequent:
    """A sequent says that its formula holds wherever its assumptions do."""

    formula: Term
    assumptions: frozenset[Term] = frozenset()

    def require(self, hypotheses: Collection[Term], claim: Term) -> None:
        if self.formula != claim or not all(assumption in hypotheses for assumption in self.assumptions):
            raise Rejected("the steps do not reach the claim from its hypotheses")


def _require(holds: object, rule: str) -> None:
    if not holds:
        raise Rejected(f"the rule {rule} does not apply")


def _from(formula: Term, *premises: Sequent) -> Sequent:
    return Sequent(formula, frozenset[Term]().union(*(premise.assumptions for premise in premises)))


def _fits(variable: Term, value: Term) -> bool:
    return variable.sort.shape == value.sort.shape and value.sort.whole >= variable.sort.whole and not value.is_formula


def _conditions(formula: Term) -> Iterator[Term]:
    while formula.op in (ALL, IMPLIES):
        if formula.op == IMPLIES:
            yield formula.args[0]
        formula = formula.args[1]


def _admits_chance(formula: Term, variable: Term, chosen: dict[Term, Term]) -> bool:
    """Say whether what holds for each fixed value holds for a random one, outcome by outcome."""
    if not any(part.random or part.op in MEANS for part in formula.walk()):
        return all(condition.op in RELATIONS for condition in _conditions(formula))
    means = [part for part in formula.walk() if part.op in MEANS and variable.name in part.symbols]
    barred = [*_conditions(formula), *(condition for mean in means for condition in mean.args[1:])]
    bound = {each.name for each in (*chosen, *(p.args[0] for p in formula.walk() if p.op in sorts.BINDERS))}
    value, times = canonical(chosen[variable]), [[*map(canonical, mean.args[1:])] for mean in means]
    is_settled = all(is_known(value, time) and all(bound.isdisjoint(t.symbols) for t in time) for time in times)
    return is_settled and all(variable.name not in each.symbols for each in barred)


def _over(term: Term, low: Term, high: Term) -> Term:
    return build(term.op, term.args[0], low, high, term.args[3])


def _each(term: Term, taken: frozenset[str], relation: Callable[[Term], Term]) -> Term:
    """Say that a relation holds at each index of the term's range."""
    index, (low, high) = fresh(term.args[0], term.symbols | taken), term.args[1:3]
    return build(ALL, index, implication(build(">=", index, low), build("<=", index, high), relation(index)))


class Logic:
    def derive(self, rule: str, *arguments: Any) -> Sequent:
        if rule not in SIGNATURES:
            raise Rejected(f"there is no rule {quoted(rule)}")
        derived: Sequent = getattr(self, f"_{rule}")(*arguments)
        _require(derived.formula.is_formula, rule)
        return derived

    def _assume(self, formula: Term) -> Sequent:
        return Sequent(formula, frozenset([formula]))

    def _discharge(self, condition: Term, given: Sequent) -> Sequent:
        return Sequent(implication(condition, given.formula), given.assumptions - {condition})

    def _apply(self, rule: Sequent, condition: Sequent) -> Sequent:
        _require(rule.formula.op == IMPLIES and rule.formula.args[0] == condition.formula, "apply")
        return _from(rule.formula.args[1], rule, condition)

    def _instantiate(self, general: Sequent, *values: Term) -> Sequent:
        body, chosen = general.formula, dict[Term, Term]()
        for value in values:
            _require(body.op == ALL and _fits(body.args[0], value), "instantiate")
            chosen[body.args[0]], body = value, body.args[1]
        _require(all(_admits_chance(body, name, chosen) for name in chosen if chosen[name].random), "instantiate")
        return _from(body.replaced({variable.name: value for variable, value in chosen.items()}), general)

    def _generalise(self, general: Term, name: Term, instance: Sequent) -> Sequent:
        _require(general.op == ALL and name.op == "name" and name.kind == general.args[0].kind, "generalise")
        is_arbitrary = all(name.name not in formula.symbols for formula in (general, *instance.assumptions))
        _require(is_arbitrary and body_at(general, name) == instance.formula, "generalise")
        return _from(general, instance)

    def _induction(self, general: Term) -> Sequent:
        """For a formula "for all n >= m, P", state that it follows from P at m and from the step."""
        _require(general.op == ALL and general.args[1].op == IMPLIES, "induction")
        n, (since, claim) = general.args[0], general.args[1].args
        _require(since.op == ">=" and since.args[0] == n and n.sort.whole, "induction")
        _require(_fits(n, start := since.args[1]) and not start.random and n.name not in start.symbols, "induction")
        step = build(ALL, n, implication(since, claim, claim.replaced({n.name: build("+", n, ONE)})))
        return Sequent(implication(claim.replaced({n.name: start}), step, general))

    def _cases(self, case: Term, claim: Term) -> Sequent:
        _require(case.op == "<=" and not (case.random or case.matrix), "cases")
        return Sequent(implication(implication(case, claim), implication(build(">", *case.args), claim), claim))

    def _whole(self, less: Term) -> Sequent:
        _require(less.op == "<" and all(side.sort.whole for side in less.args), "whole")
        return Sequent(implication(less, build("<=", build("+", less.args[0], ONE), less.args[1])))

    def _transitive(self, first: Sequent, second: Sequent) -> Sequent:
        one, other = first.formula, second.formula
        signs = sorted({one.op, other.op} - {"="}) or ["="]
        _require({one.op, other.op} <= set(RELATIONS) and signs[0][0] == signs[-1][0], "transitive")
        _require(one.args[1] == other.args[0] and one.sort.shape == other.sort.shape, "transitive")
        return _from(build(signs[0], one.args[0], other.args[1]), first, second)

    def _congruence(self, term: Term, place: Term, equation: Sequent) -> Sequent:
        """From a = b, derive that the term is the same with a as with b in the place of a name."""
        sides = equation.formula.args
        _require(
            equation.formula.op == "=" and place.op == "name" and all(_fits(place, s) for s in sides), "congruence"
        )
        return _from(build("=", *(term.replaced({place.name: side}) for side in sides)), equation)

    def _expect(self, view: Term, sure: Sequent) -> Sequent:
        _require(view.op in MEANS and sure.formula.op in RELATIONS, "expect")
        sides = (side if side == ZERO else build(view.op, side, *view.args[1:]) for side in sure.formula.args)
        return _from(build(sure.formula.op, *sides), sure)

    def _tower(self, outer: Term) -> Sequent:
        _require(outer.op in MEANS and (inner := outer.args[0]).op in MEANS, "tower")
        _require(all(is_known(canonical(c), [*map(canonical, inner.args[1:])]) for c in outer.args[1:]), "tower")
        return Sequent(build("=", outer, build(outer.op, inner.args[0], *outer.args[1:])))

    def _empty(self, total: Term) -> Sequent:
        _require(total.op == SUM, "empty")
        return Sequent(implication(build("<", total.args[2], total.args[1]), build("=", total, ZERO)))

    def _count(self, total: Term) -> Sequent:
        _require(total.op == SUM and total.args[3] == ONE, "count")
        count = build("+", minus(total.args[2], total.args[1]), ONE)
        return Sequent(implication(build(">=", count, ZERO), build("=", total, count)))

    def _split(self, total: Term, last: Term) -> Sequent:
        _require(total.op == SUM, "split")
        (low, high), after = total.args[1:3], build("+", last, ONE)
        parts = build("+", _over(total, low, last), _over(total, after, high))
        return Sequent(implication(build("<=", low, after), build("<=", last, high), build("=", total, parts)))

    def _shift(self, total: Term, by: Term) -> Sequent:
        _require(total.op == SUM, "shift")
        index, limits = fresh(total.args[0], total.symbols | by.symbols), (build("+", e, by) for e in total.args[1:3])
        return Sequent(build("=", total, build(SUM, index, *limits, body_at(total, minus(index, by)))))

    def _reverse(self, total: Term, end: Term) -> Sequent:
        _require(total.op == SUM, "reverse")
        index, limits = fresh(total.args[0], total.symbols | end.symbols), (minus(end, e) for e in total.args[2:0:-1])
        return Sequent(build("=", total, build(SUM, index, *limits, body_at(total, minus(end, index)))))

    def _compare(self, total: Term, relation: Term) -> Sequent:
        """Sum a weak relation, which speaks of the sum's own index, over that sum's range."""
        _require(total.op == SUM and relation.op in ("<=", "=", ">="), "compare")
        sums = [side if side == ZERO else build(SUM, *total.args[:3], side) for side in relation.args]
        taken = relation.symbols - total.args[0].symbols
        each = _each(total, taken, lambda index: relation.replaced({total.args[0].name: index}))
        return Sequent(implication(each, build(relation.op, *sums)))

    def _bound(self, extreme: Term, index: Term) -> Sequent:
        _require(extreme.op in (sorts.LEAST, sorts.GREATEST) and index.sort.whole and not index.random, "bound")
        bound = build("<=" if extreme.op == sorts.LEAST else ">=", extreme, body_at(extreme, index))
        return Sequent(implication(build(">=", index, extreme.args[1]), build("<=", index, extreme.args[2]), bound))

    def _attained(self, extreme: Term, relation: Term) -> Sequent:
        """An extreme is one of its terms, so it obeys a relation with it on the left if they all do."""
        is_extreme = extreme.op in (sorts.LEAST, sorts.GREATEST)
        _require(is_extreme and relation.op in RELATIONS and relation.args[0] == extreme, "attained")
        each = _each(extreme, relation.symbols, lambda i: build(relation.op, body_at(extreme, i), relation.args[1]))
        return Sequent(implication(build("<=", *extreme.args[1:3]), each, relation))

    def _leaf(self, leaf: Leaf, view: Term, claim: Term, *given: Sequent) -> Sequent:
        """Prove a relation by the polynomial rules. It rests only on the given sequents that their steps cite."""
        ground = Grounding(view).relation
        theory = Theory.of(WrittenStatement(tuple(ground(each.formula) for each in given), (ground(claim),)))
        lines = check(theory, leaf(theory))
        if any(line.rule == "combine" for line in lines):  # Its line does not say which hypotheses it used.
            raise Rejected("the rule combine cannot prove a leaf")
        facts = (str(line.arguments[0]).split(":") for line in lines if line.rule == "fact")
        return _from(claim, *(given[int(fact[1])] for fact in facts if fact[0] == "given"))
