"""Poses a claim under all that is in force, with what more its author may have meant."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from ratecert.certificates.core.sorts import RELATIONS
from ratecert.certificates.core.terms import Term, build, number
from ratecert.verify.audit.readers.chains import RANGE, Claim, Premise
from ratecert.verify.audit.readers.latex import ranges
from ratecert.verify.audit.readers.latex.doubts import doubts
from ratecert.verify.audit.readers.latex.hypotheses import Force, lower_bounds
from ratecert.verify.audit.readers.latex.ledger import Ledger


def free_names(ledger: Ledger, local: Force) -> frozenset[str]:
    premises = ledger.reading.premises(ledger.lasting.held, local.held, [])
    return frozenset[str]().union(*(premise.formula.symbols for premise in premises))


def _defined(ledger: Ledger, name: str, formula: Term) -> Premise:
    premise = ledger.defined.setdefault(formula, ledger.premise("cite", name, ledger.token, formula))
    ledger.listed[premise] = formula
    return premise


def posed(ledger: Ledger, formula: Term, around: Sequence[Term], local: Force) -> Claim:
    """Pose a claim. Each counter runs from where it and the formulas `around` it in its chain make sense."""
    stated = list(ledger.reading.premises(ledger.lasting.held, local.held, [formula, *around]))
    held = [*ledger.facts.premises(ledger.meaning, partial(_defined, ledger)), *stated]
    own = [each.premise.formula for each in local.held if not each.scope.variables]
    own = [each for each in own if each.op in RELATIONS]
    possible = (*ledger.lasting.held, *local.held, *local.meant)
    meant = [each for one in possible for each in ledger.reading.meant(one, formula)]
    for letter in ranges.counters_of([formula, *(premise.formula for premise in stated)]):
        start = build(">=", letter, number(ranges.first_value(ledger.names, [formula, *around, *own], letter)))
        starts_early = any(bound < 0 for bound in lower_bounds((premise.formula for premise in stated), letter))
        if lower_bounds(own, letter) or starts_early:
            meant += [] if starts_early else [start]
        else:
            held.append(Premise(RANGE, "", 0, start))
    meant += ranges.wholeness(ledger.names, [formula, *(premise.formula for premise in stated)])
    meant += ranges.nonempty(formula)
    if min(ledger.names.usage.counters.numbers, default=0) > 0:
        meant += (build(">=", k, number(1)) for k in ranges.counters_of([formula]))
    known = {premise.formula for premise in held}
    found = doubts(formula, [premise.formula for premise in held], ledger.meaning, ledger.facts)
    doubt = next(iter([*local.lost, *ledger.lasting.lost, *ledger.names.unread]), None) or next(found, None)
    return Claim(
        formula,
        tuple(held),
        "",
        tuple(dict.fromkeys(m for m in meant if m not in known)),
        tuple(ledger.facts.members),
        doubt,
    )
