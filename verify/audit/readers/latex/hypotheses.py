"""Keeps the hypotheses that are in force, and says for which steps each of them holds."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from fractions import Fraction
from functools import lru_cache
from math import floor

from ratecert.certificates.axioms.optimality import for_all
from ratecert.certificates.core.canonical import body_at, constant, expanded
from ratecert.certificates.core.sorts import BINDERS, GREATEST, INDEX, LEAST, RELATIONS, SCALAR
from ratecert.certificates.core.terms import Term, build, fresh, implication, minus, named, number
from ratecert.verify.audit.readers.chains import Premise
from ratecert.verify.audit.readers.latex.counters import COUNTERS, HORIZONS
from ratecert.verify.audit.readers.latex.names import Names
from ratecert.verify.audit.readers.latex.ranges import (
    counters_of,
    first_value,
    is_chosen,
    is_recurrence,
    is_singled_out,
    is_some_iterate,
    offsets,
    owns_its_noise,
    updated,
)
from ratecert.verify.audit.readers.latex.symbols import is_letter


class Reach(IntEnum):
    """A reach says for which steps a hypothesis holds when no quantifier says so.

    It is of THIS step alone; or of all if it is a RECURRENCE; or also unless a link is about the NEXT step, where it
    may be an induction's hypothesis; or of EVERY step.
    """

    THIS, RECURRENCE, NEXT, EVERY = range(4)


@dataclass(frozen=True)
class Scope:
    """A scope is what a relation is stated under: for all `variables`, if the `conditions` hold.

    The author may also have meant all values of the `loose` variables, and that the `unsure` conditions are facts.
    The `whole` variables run over whole numbers. The `trailed` conditions stand before a quantifier that may be theirs.
    """

    variables: tuple[Term, ...] = ()
    conditions: tuple[Term, ...] = ()
    loose: tuple[Term, ...] = ()
    unsure: tuple[Term, ...] = ()
    whole: tuple[Term, ...] = ()
    trailed: tuple[Term, ...] = ()

    def __add__(self, other: "Scope") -> "Scope":
        return Scope(
            *(tuple(dict.fromkeys(a + b)) for a, b in zip(vars(self).values(), vars(other).values(), strict=True))
        )


@dataclass(frozen=True, eq=False)
class Held:
    """A held hypothesis is a premise's formula under a scope. `head` is the name that it gives a value, if any.

    It may pin down names that have no index, and these are `picked`. It was `written` with some families of names,
    of which the abbreviations are gone from its formula. It bounds or sets the scalars that are its `subjects`.
    """

    premise: Premise
    scope: Scope
    reach: Reach
    head: Term | None = None
    in_a_row: bool = False
    picked: frozenset[str] = frozenset()
    written: frozenset[str] = frozenset()
    subjects: frozenset[str] = frozenset()

    @property
    def symbols(self) -> frozenset[str]:
        return implication(*self.scope.conditions, self.premise.formula).symbols

    def limits(self, letter: Term) -> bool:
        """Say whether this is a plain statement about the letter itself, such as k >= 1."""
        formula = self.premise.formula
        is_plain = formula.op in RELATIONS and self.scope == Scope() and letter.name in formula.symbols
        return is_plain and not any(
            letter.name in step.symbols
            for node in formula.walk()
            for step in (*node.subscripts, *(node.args[1:3] if len(node.args) == 4 and not node.basic else ()))
        )


def _is_lower_bound(condition: Term, letter: Term) -> bool:
    if condition.op not in RELATIONS:
        return False
    left, right = condition.args
    return (left == letter and condition.op[0] in ">=") or (right == letter and condition.op[0] in "<=")


def lower_bounds(conditions: Iterable[Term], letter: Term) -> list[Fraction]:
    """List the numbers that the conditions say the letter is at least."""
    sides = (side for condition in conditions if _is_lower_bound(condition, letter) for side in condition.args)
    return [value for side in sides if (value := constant(side)) is not None]


def may_start_below_zero(conditions: Iterable[Term], letter: Term, *, is_an_index: bool) -> bool:
    """Say whether a stated start is negative, as -1 and -n are. So may a value such as k - K be, unless of an index."""
    for condition in (each for each in conditions if _is_lower_bound(each, letter)):
        terms = expanded(next((side for side in condition.args if side != letter), letter))
        factors = [c for monomial, c in terms.items() if monomial] or [*terms.values()]
        if min(factors, default=0) < 0 and (max(factors) < 0 or not is_an_index):
            return True
    return False


def _subscript_letters(formula: Term) -> list[Term]:
    steps = [step for node in formula.walk() for step in node.subscripts]
    return [letter for letter in counters_of([formula]) if any(letter.name in step.symbols for step in steps)]


def _looks_ahead(claims: Sequence[Term], formula: Term, letter: Term) -> bool:
    """Say whether the claims are of a later step than the formula, which may then be an induction's hypothesis."""
    own = min(0, max((offset for _, offset in offsets([formula], letter)), default=0))
    ends = [body_at(n, n.args[2]) for claim in claims for n in claim.walk() if n.op in BINDERS and n.args[2:]]
    steps = (step for claim in (*claims, *ends) for node in claim.walk() for step in node.subscripts)
    is_multiple = any(expanded(step).get((letter,), 0) > 1 for step in steps)
    is_later = any(offset > own for _, offset in offsets([*claims, *ends], letter))
    return letter in counters_of(claims) and (is_later or is_multiple)


def of_one_step(held: Sequence[Held]) -> dict[str, set[Term]]:
    """Give each name that has no index, and yet is pinned down by one step's terms, with the letters of that step."""
    found = dict[str, set[Term]]()
    for each in [each for each in held if each.picked] * 2:
        letters = {*_subscript_letters(each.premise.formula), *(k for n in each.symbols for k in found.get(n, ()))}
        for name in each.picked if (letters := letters - set(each.scope.variables)) else ():
            found.setdefault(name, set()).update(letters)
    return found


def _picked_steps(held: Sequence[Held]) -> set[tuple[str, Term]]:
    """List the names whose hypotheses are of one step: all for a best step, and its sequence for a first one."""
    found, everything = set[tuple[str, Term]](), {name for each in held for name in each.symbols}
    equations = (each.premise.formula.args for each in held if each.premise.formula.op == "=")
    values = {a.name: b for a, b in equations if a.op == "name" and any(node.op in BINDERS for node in b.walk())}
    values = {name: value for name, value in values.items() if value.sort.shape == SCALAR}
    for each in held:
        formula, bound = each.premise.formula, each.scope.variables
        letters = [k for k in _subscript_letters(formula) if k not in bound]
        written_out = formula.replaced(values) if letters and formula.op in RELATIONS else formula
        # Every term is below a maximum, so that says nothing of a step unless it is an equation.
        may_pick = formula.op == "=" or all(node.op not in (LEAST, GREATEST) for node in written_out.walk())
        found |= {(name, k) for k in letters if may_pick and is_singled_out(written_out, k) for name in everything}
        ends = (c.args[1] for c in each.scope.conditions if c.op == "<" and c.args[0] in bound)
        found |= {(node.name, k) for k in ends if k not in bound for node in formula.walk() if node.subscripts}
    return found


def _one_sided(held: Held) -> list[Term]:
    """List the free letters of an equation that its term lacks, or that end a loop, as in x_{s,q} = x_{s+1,0}."""
    formula = held.premise.formula
    if formula.op != "=" or not (head := updated(formula)):
        return []
    value, letters = formula.args[1], [k for k in counters_of([formula]) if k not in held.scope.variables]
    hands_over = is_some_iterate(value, head) and (value.name == head.name or not value.symbols & head.symbols)
    ends = head.symbols - value.symbols - {"i", "j"} if hands_over else ()
    return [k for k in letters if k.name not in head.symbols or k.name in ends]


def _picks_a_part(held: Held) -> bool:
    """Say whether an equation gives a term its value at a letter that the term lacks, and that may change each step."""
    formula, letters = held.premise.formula, {k.name for k in _one_sided(held)} - HORIZONS
    if not (letters and (head := updated(formula)) and counters_of([head])):
        return False
    calls = (node for node in formula.walk() if node.args[len(node.subscripts) :])
    is_sampled = any(letters & step.symbols - head.symbols for call in calls for step in call.subscripts)
    is_an_iterate = bool(formula.args[1].subscripts and letters & {"k", "t"} - head.symbols)
    return bool(letters & {"i", "j"}) or is_sampled or is_an_iterate


def _general_letters(
    names: Names,
    held: Held,
    claims: Sequence[Term],
    tied: Mapping[str, set[Term]],
    picked: Collection[tuple[str, Term]] = (),
) -> list[Term]:
    """List the letters that the hypothesis surely holds for all values of, in a link with these claims."""
    formula, found = held.premise.formula, list[Term]()
    has_plus = any(node.op == "name" and node.vector and node.name.endswith("_plus") for node in formula.walk())
    if has_plus or _picks_a_part(held):
        return []
    names_one_value = formula.op == "=" and formula.args[0].op == "name"
    steps = [step for node in formula.walk() for step in node.subscripts]
    last_steps, one_sided = HORIZONS | names.usage.counters.lengths, _one_sided(held)
    for letter in _subscript_letters(formula) if held.reach else ():
        is_last = letter.name in last_steps
        recurs = is_recurrence(formula, letter) and (letter.name.islower() or not is_last)
        stands = held.reach >= (Reach.EVERY if _looks_ahead(claims, formula, letter) else Reach.NEXT)
        # A letter that only shifts another, as p does in k + p, may be a period or a delay.
        is_shift = letter.name not in COUNTERS and not any(step.symbols == {letter.name} for step in steps)
        is_particular = letter.name.endswith("'") or names_one_value or is_chosen(formula, letter)
        is_particular |= letter in one_sided
        is_particular |= not held.head and any((name, letter) in picked for name in held.symbols)
        stands &= not (is_last or is_shift or is_particular)
        is_tied = any(letter in tied.get(name, ()) for name in held.symbols)
        found += [letter] if (recurs or stands) and owns_its_noise(formula, letter) and not is_tied else []
    return found


def _possible_letters(held: Held, claim: Term) -> list[Term]:
    """List the letters that it may be meant for all values of. One that the claim lacks can hardly mean one step."""
    summed = {name for node in claim.walk() if node.op in BINDERS for name in node.symbols}
    formula, found = held.premise.formula, list[Term]()
    names_one_value = formula.op == "=" and formula.args[0].op == "name"
    for letter in _subscript_letters(formula):
        is_summed = not summed.isdisjoint(name for name, _ in offsets([formula], letter))
        stands = (held.reach >= Reach.NEXT or is_summed or letter.name not in claim.symbols) and not names_one_value
        is_defined = (
            formula.op == "=" and letter in formula.args[0].subscripts and letter.name in formula.args[1].symbols
        )
        stands &= letter.name.islower() or letter.name not in HORIZONS or is_defined
        stands |= letter.name in ("m", "n") and held.head is not None and letter in held.head.subscripts
        found += [letter] if (stands or is_recurrence(formula, letter)) and owns_its_noise(formula, letter) else []
    return found


def _scoped(names: Names, formula: Term, scope: Scope, more: Sequence[Term], conditions: Sequence[Term]) -> Term:
    """Quantify a formula over its scope's variables and `more`, with the whole ones as indices."""
    taken = implication(*conditions, formula).symbols
    whole = {each.name: fresh(named(each.name, INDEX), taken) for each in scope.whole}
    variables = [each.replaced(whole) for each in (*scope.variables, *more)]
    return _closed(names, formula.replaced(whole), variables, [each.replaced(whole) for each in conditions])


def _closed(names: Names, formula: Term, variables: Iterable[Term], conditions: Sequence[Term]) -> Term:
    """Quantify a formula. A counter with no stated start runs from its first value."""
    used = implication(*conditions, formula).symbols
    variables = [each for each in dict.fromkeys(variables) if each.name in used]
    unbounded = (k for k in variables if k.kind == INDEX and not any(_is_lower_bound(c, k) for c in conditions))
    starts = [build(">=", k, number(first_value(names, [formula], k))) for k in unbounded]
    counters, others = [k for k in variables if k.kind == INDEX], [x for x in variables if x.kind != INDEX]
    inner = [c for c in conditions if any(x.name in c.symbols for x in others)]
    body = for_all(others, implication(*inner, formula))
    return for_all(counters, implication(*starts, *(c for c in conditions if c not in inner), body))


def _is_same_value(old: Held, other: Term) -> bool:
    """Say whether a head sets the same terms of a sequence, as x_k and x_{t+1} do, and x_0 and x_k do not."""
    formula = old.premise.formula
    one = old.head or (formula.args[0] if formula.op == "=" else formula)
    points = [each.args[len(each.subscripts) :] for each in (one, other)]
    is_general = any(all(point.op == "name" and is_letter(point.name) for point in each) for each in points)
    if one.name != other.name or not (is_general or points[0] == points[1]):
        return False
    for steps in zip(one.subscripts, other.subscripts, strict=True):
        letters = [counters_of([step]) for step in steps]
        gaps = [constant(minus(step, own[0])) if own else None for step, own in zip(steps, letters, strict=True)]
        is_whole_run = (
            old.reach and gaps[0] is not None and gaps[1] is not None and (gaps[0] - gaps[1]).denominator == 1
        )
        if not is_whole_run and constant(minus(*steps)) != 0:
            return False
    return True


def _may_restate(old: Held, head: Term, new: Held) -> bool:
    """Say whether an equation on a sequence may add to the old one, as one at k + 1 or in a row's remark may."""
    first = old.head or old.premise.formula.args[0]
    counters = counters_of([first, head])
    alike = {k.name: named("k", INDEX) for k in counters if k.name not in HORIZONS}
    is_same = first.replaced(alike) == head.replaced(alike)
    is_solved = new.premise.formula.op != "=" or new.premise.formula.args[0] == head
    return bool(head.subscripts) and (new.in_a_row or not (is_same and is_solved))


def _is_a_case(setting: Term) -> bool:
    letter, value = setting.args
    return letter.name in COUNTERS - HORIZONS or constant(value) in (0, 1)


def _after_the_start(names: Names, held: Held, letter: Term, others: Sequence[Held]) -> Iterator[Term]:
    """Yield that an update does not reach back to a first term that has a value of its own, as in x_1 = x_0."""
    formula = held.premise.formula
    head = held.head or (updated(formula) if formula.op == "=" else None)
    if head and len(head.args) == 1 and (head.vector or is_recurrence(formula, letter)):
        sides = [side for other in others if other.premise.formula.op == "=" for side in other.premise.formula.args]
        given = [step for step in (0, 1) if head.rebuilt([number(step)]) in sides]
        for _, offset in offsets([head], letter) if given else ():
            if (start := floor(max(given) - offset) + 1) > first_value(names, [formula], letter):
                yield build(">=", letter, number(start))


@dataclass
class Force:
    """The `held` hypotheses are in force, and the `meant` ones may be. `lost` says what else may have been meant."""

    held: list[Held] = field(default_factory=list)
    lost: list[str] = field(default_factory=list)
    meant: list[Held] = field(default_factory=list)

    def end_cases(self) -> None:
        """End what a row has set a counter to, as in a base case. It may still be meant."""
        settings = (held for held in self.held if held.in_a_row and held.head and held.head.kind == INDEX)
        cases = [held for held in settings if _is_a_case(held.premise.formula)]
        self.held, self.meant = [held for held in self.held if held not in cases], cases or self.meant

    def end(self, gone: Sequence[Held]) -> None:
        """End hypotheses. One on a counter has narrowed the range of others, which does not widen again."""

        def narrowed(held: Held) -> Held:
            letters = counters_of([held.premise.formula])
            limits = tuple(other.premise.formula for other in gone if any(map(other.limits, letters)))
            return replace(held, scope=held.scope + Scope(unsure=limits)) if limits else held

        self.held = [narrowed(held) for held in self.held if held not in gone]

    def give_value(self, head: Term, new: Sequence[Held]) -> bool:
        """Let a name's new value take the place of its last, and end all that rested on that. Say if it had one.

        What is defined from a sequence stays, since it holds whatever the sequence is.
        """
        replaced = [old for old in self.held if _is_same_value(old, head)]
        about = [old for old in self.held if replaced and head.name in old.symbols and old not in replaced]
        ended = [
            *(old for old in about if old.premise.name != "unbiased" and not (old.head and head.subscripts)),
            *(old for old in replaced if old.scope.conditions or not old.head),
        ]
        if missed := [*ended, *(old for old in replaced if any(_may_restate(old, head, each) for each in new))]:
            name = head.name.partition("_{#")[0]
            self.lost.append(f"line {missed[0].premise.line} ended when {name} got a new value: state it again")
        kept = [old for old in self.held if old not in replaced and old not in ended]
        self.held = [*kept, *(replace(held, head=head) for held in new)]
        return bool(replaced)


class Reading:
    """A reading turns held hypotheses into the premises of a link, the same ones whenever nothing has changed."""

    def __init__(self, names: Names) -> None:
        self._names = names
        self._premise = lru_cache(maxsize=None)(self._closed)

    def _closed(self, held: Held, letters: tuple[Term, ...], limits: tuple[Term, ...]) -> Premise:
        formula, scope = held.premise.formula, held.scope
        closed = _scoped(self._names, formula, scope, letters, [*scope.conditions, *scope.unsure, *limits])
        return replace(held.premise, formula=closed, sources=held.premise.sources or (held.premise,))

    def stated(self, held: Held) -> Term:
        """Return the formula as a report lists it."""
        return self._premise(held, tuple(_general_letters(self._names, held, [], of_one_step([held]))), ()).formula

    def premises(self, lasting: Sequence[Held], local: Sequence[Held], claims: Sequence[Term]) -> Iterator[Premise]:
        """A statement about a counter itself limits the hypotheses that last as long as it does."""
        tied, picked = of_one_step([*lasting, *local]), _picked_steps([*lasting, *local])
        for held, around in [*((each, lasting) for each in lasting), *((each, [*lasting, *local]) for each in local)]:
            letters = tuple(_general_letters(self._names, held, claims, tied, picked))
            bound = [k for k in (*held.scope.variables, *letters) if k.kind == INDEX]
            limits = (other.premise.formula for other in around if any(map(other.limits, bound)) and other is not held)
            starts = (start for k in letters for start in _after_the_start(self._names, held, k, lasting))
            yield self._premise(held, letters, (*limits, *starts))

    def meant(self, held: Held, claim: Term) -> list[Term]:
        """Return the strongest that the author may have meant."""
        formula, scope = held.premise.formula, held.scope
        more = [*scope.loose, *_possible_letters(held, claim)]
        return [_scoped(self._names, each, scope, more, scope.conditions) for each in (formula, *scope.unsure)]
