"""Draws an argument from a seed, and often mutates it. Only the oracle knows whether a mutant is true."""

from collections import defaultdict
from dataclasses import replace
from fractions import Fraction as F
from random import Random

from argument_families import FAMILIES, Draft
from argument_trees import MATRIX, REVERSED, SCALAR, Link, Writer, free_letters, index, mean, renamed
from brute_models import is_explicit


class Ambiguous(Exception):
    """The document would have no meaning, or more than one."""


def require(condition):
    if not condition:
        raise Ambiguous


def demands(term, limits, floor=None):
    """Yield each letter with a value from which on a subscript is not negative, or a divisor not zero."""
    if term.op == "index" and floor is not None:
        letter, offset = term.data
        require(floor == 0 or offset >= 0)
        if letter in limits:
            letter, offset = limits[letter][0], limits[letter][1] + offset
        require(letter or offset >= floor)
        yield letter, floor - offset
    for place, arg in enumerate(term.args):
        if term.op == "name" or (term.op, place) == ("mean", 1):
            yield from demands(arg, limits, 0)
        elif (term.op, place) == ("/", 1):
            yield from demands(arg, limits, 1)
        elif (term.op, place) == ("power", 1):
            require(arg.op != "index" or arg.data[1] >= 0)
        elif term.op in ("sum", "min") and place == 2:
            yield from demands(arg, limits | {term.data: term.args[0].data}, floor)
        else:
            yield from demands(arg, limits, floor)


def least_values(*claims):
    least = dict.fromkeys(sorted(set().union(*map(free_letters, claims))), 0)
    for letter, value in (demand for claim in claims for demand in demands(claim, {}) if demand[0]):
        least[letter] = max(least[letter], value)
    return least


def links(argument):
    found = []
    for display in argument.displays:
        local = [given.claim for given in display.givens if not given.letter]
        ordinary = [hypothesis.claim for hypothesis in argument.hypotheses if not hypothesis.letter]
        least = least_values(display.chain, *display.remarks(), *local, *ordinary)
        hypotheses = argument.hypotheses + display.givens
        found += [Link((link, *display.remarks()), hypotheses, least) for link in display.chain.links()]
    return found


def counted_letters(claim):
    """Find the letters that stand as a subscript or a limit, for only those are whole numbers."""
    places = {"name": slice(None), "mean": slice(1, None), "sum": slice(2), "min": slice(2)}
    return {at.data[0] for part in claim.parts() if part.op in places for at in part.args[places[part.op]]}


def offsets(claim):
    found = defaultdict(set)
    for part in claim.parts():
        if part.op == "name" and part.args and part.args[0].data[0]:
            found[part.data].add(part.args[0].data[1])
    return [each for each in found.values() if len(each) > 1]


def has_bare_iterate(term):
    return term.op != "mean" and ((term.op == "name" and bool(term.args)) or any(map(has_bare_iterate, term.args)))


def check_hypothesis(hypothesis):
    claim = hypothesis.claim
    subscripts = [part.args[0].data for part in claim.parts() if part.op == "name" and part.args]
    require(all(letter or offset == 0 for letter, offset in subscripts))
    least = least_values(claim)
    if hypothesis.letter:
        require(list(least) == [hypothesis.letter] and least[hypothesis.letter] <= hypothesis.start)
        require(is_explicit(hypothesis))


def check_display(display, least):
    bound = {part.data for part in display.chain.parts() if part.op in ("sum", "min")}
    require(not bound & set(least))
    for link in display.chain.links():
        # A chain and its remark leave no doubt about the value at which a link starts.
        require(all(least[letter] == value for letter, value in least_values(link).items()))
        require(free_letters(link) <= counted_letters(link))
    for given in display.givens:
        check_hypothesis(given)
        require(offsets(given.claim) == ([{0, 1}] if given.letter else []) and given.start == 0)
    for claim in [*display.remarks(), *(given.claim for given in display.givens if not given.letter)]:
        require(all(least[letter] == 0 for letter in free_letters(claim) - free_letters(display.chain)))
        require(free_letters(claim) <= counted_letters(claim) | counted_letters(display.chain))


def check(argument):
    """Raise `Ambiguous` unless the argument stays within the documented semantics."""
    parts = argument.parts()
    for hypothesis in argument.hypotheses:
        check_hypothesis(hypothesis)
    for display in argument.displays:
        local = [given.claim for given in display.givens if not given.letter]
        check_display(display, least_values(display.chain, *display.remarks(), *local))
    means = [part for part in parts if part.op == "mean"]
    if not any(len(part.args) == 2 for part in means):
        averaged = [claim for claim in argument.claims() if any(part.op == "mean" for part in claim.parts())]
        require(not any(map(has_bare_iterate, averaged)))
    bases = [part.args[0] for part in parts if part.op == "power" and part.args[0].op == "name"]
    raised = [part.args[0] for part in parts if part.op in ("power", "square")]
    require(all(parts.count(base) > raised.count(base) for base in bases))
    cited = {part.data for part in parts if part.op == "cite"}
    require(cited & {"smooth", "convex"} or not any(part.op == "gradient" for part in parts))
    require("pl" in cited or not any(part.op == "least" for part in parts))


def edits(term, random, is_shown):
    """Yield the name and the result of each small change at the root of a term."""
    args = term.args
    match term.op:
        case "index":
            yield "shift", term + random.choice([-1, 1])
        case "number":
            others = {term.data + 1, term.data - 1, term.data * 2, term.data / 2, term.data * F(9, 10)} - {term.data}
            yield "constant", replace(term, data=random.choice(sorted(others)))
        case "+" | "-":
            yield "sign", replace(term, op="+" if term.op == "-" else "-")
            yield "lose a term", args[0]
        case "*" if args[0].sort == args[1].sort == MATRIX:
            yield "swap factors", args[1] * args[0]
        case "name" if term.sort == MATRIX and is_shown:
            yield "transpose", term.T
        case "name" if term.sort == SCALAR and is_shown:
            yield "constant", random.choice([2, F(1, 2)]) * term
        case "transpose":
            yield "transpose", args[0]
        case "mean":
            letters = sorted(free_letters(term))
            if len(args) == 2 or letters:
                yield "condition", mean(args[0], None if len(args) == 2 else index(letters[0]))
            if is_shown:
                yield "condition", args[0]
        case "relation":
            place = random.randrange(len(term.data))
            sign, is_scalar = term.data[place], args[0].sort == SCALAR
            changes = [("direction", REVERSED[sign]), ("strictness", {"<": "<=", ">": ">="}.get(sign, sign))]
            if is_shown and is_scalar:
                changes += [("strictness", {"<=": "<", ">=": ">", "=": "<"}.get(sign, sign))]
            for name, new in changes:
                if new != sign:
                    yield name, replace(term, data=(*term.data[:place], new, *term.data[place + 1 :]))


def spliced(items, place, *new):
    return (*items[:place], *new, *items[place + 1 :])


def term_mutants(term, random, is_shown):
    yield from edits(term, random, is_shown)
    for place, arg in enumerate(term.args):
        for name, new in term_mutants(arg, random, is_shown):
            # A divisor stays a product, so that it is plain where it is zero.
            if (term.op, place) != ("/", 1) or name in ("shift", "constant"):
                yield name, replace(term, args=spliced(term.args, place, new))


def hypothesis_mutants(hypotheses, random):
    for place, hypothesis in enumerate(hypotheses):
        if hypothesis.kept:
            continue
        yield "drop", spliced(hypotheses, place)
        if hypothesis.word == "assume" and hypothesis.letter and hypothesis.start < 2:
            yield "narrow", spliced(hypotheses, place, replace(hypothesis, start=hypothesis.start + 1))
        if hypothesis.word == "assume":
            for name, claim in term_mutants(hypothesis.claim, random, is_shown=False):
                yield name, spliced(hypotheses, place, replace(hypothesis, claim=claim))


def confined(argument, random):
    """Yield the arguments in which an assumption has become a `given` of one display."""
    for place, hypothesis in enumerate(argument.hypotheses):
        if hypothesis.kept or hypothesis.word != "assume":
            continue
        at = random.choice([0, random.randrange(len(argument.displays))])
        display = argument.displays[at]
        if hypothesis.letter and not offsets(hypothesis.claim):
            letter = min(free_letters(display.chain), default=hypothesis.letter)
            hypothesis = replace(hypothesis, claim=renamed(hypothesis.claim, hypothesis.letter, letter), letter=None)
        displays = spliced(argument.displays, at, replace(display, givens=(*display.givens, hypothesis)))
        yield "confine", replace(argument, hypotheses=spliced(argument.hypotheses, place), displays=displays)


def mutants(argument, random):
    yield from confined(argument, random)
    for name, hypotheses in hypothesis_mutants(argument.hypotheses, random):
        yield name, replace(argument, hypotheses=hypotheses)
    for place, display in enumerate(argument.displays):
        changed = [(name, replace(display, chain=new)) for name, new in term_mutants(display.chain, random, True)]
        changed += [(name, replace(display, givens=new)) for name, new in hypothesis_mutants(display.givens, random)]
        for since in display.remarks():
            changed += [(name, replace(display, since=new)) for name, new in term_mutants(since, random, True)]
        for name, new in changed:
            yield name, replace(argument, displays=spliced(argument.displays, place, new))


def mutated(argument, random):
    kinds = defaultdict(list)
    for name, mutant in mutants(argument, random):
        kinds[name].append(mutant)
    # Slips of scope are the ones that a prover of single steps cannot see.
    weights = [3 if name in ("shift", "narrow", "confine", "condition", "swap factors") else 1 for name in kinds]
    [name] = random.choices(list(kinds), weights)
    return replace(random.choice(kinds[name]), is_true=False, mutations=(*argument.mutations, name))


def draw(seed):
    random = Random(seed)
    name = list(FAMILIES)[seed % len(FAMILIES)]
    count = random.choice([0, 0, 1, 1, 1, 1, 2])
    while True:
        draft = Draft(random)
        FAMILIES[name](draft, draft.k, draft.K)
        argument = draft.argument(name)
        for _ in range(count):
            argument = mutated(argument, random)
        try:
            check(argument)
        except Ambiguous:
            continue
        return argument


def document(argument, seed):
    return Writer(seed).document(argument)
