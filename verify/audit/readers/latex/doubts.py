"""Says when a counterexample would refute only our reading of a link, since the author may have meant another."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ratecert.certificates.core import sorts
from ratecert.certificates.core.canonical import expanded
from ratecert.certificates.core.terms import Term, free_uses
from ratecert.verify.arguments.shapes import groups, unfolded
from ratecert.verify.audit.readers.latex.chance import ITERATES
from ratecert.verify.audit.readers.latex.counters import COUNTERS
from ratecert.verify.audit.readers.latex.facts import Facts
from ratecert.verify.audit.readers.latex.labels import doubtful_labels
from ratecert.verify.audit.readers.latex.meaning import Meaning
from ratecert.verify.audit.readers.latex.names import Names
from ratecert.verify.audit.readers.latex.ranges import counters_of, lagged, may_be_conditional
from ratecert.verify.audit.readers.latex.symbols import is_letter

_OF_MATRICES = "symmetric|definite|frobenius|orthogonal|orthonormal|diagonal|commut\\w+|stochastic matri\\w+|projection"
_OF_MATRICES += r"|\bp?sp?d\b|hessian|covariance|mathbb\W*s\b"
_OF_LAWS = r"independen|i\.i\.d|\biid|uncorrelated|gaussian|bernoulli|rademacher|zero[- ]mean|\\sim\W*(?:\\math|n\b)"
_OF_LAWS += "|martingale"
_OF_DISTANCES = r"\b(?:bregman|divergence|metric|wasserstein|prox[- ]function)"


def _bare(name: str) -> str:
    return re.sub(r"_\{[^}]*#[^}]*\}|_of\d", "", name)


def _look_alikes(claim: Term, hypotheses: Sequence[Term], names: Names) -> Iterator[str]:
    """Yield a doubt for each two spellings that may mean one thing, such as x_s and x_k."""
    seen = dict[str, str]()
    for name in sorted(claim.symbols.union(*(each.symbols for each in hypotheses))):
        scripts = names.symbols[name].scripts if name in names.symbols else []
        is_lettered = len(scripts) == 1 and is_letter(label := scripts[0][1].label) and label not in names.uses
        sequence = names.symbols[name].spelt(lambda *_: True) if is_lettered else ""
        key = sequence if sequence in names.uses else name
        other = seen.setdefault(re.sub(r"^var|_sf|_tt|_up|_of\d|[{,}]", "", key).replace("_ast", "_star"), name)
        pair = {name, other}
        is_related = ("#" in name) == ("#" in other) and any(pair <= each.symbols for each in hypotheses)
        if other != name and pair & claim.symbols and not is_related:
            yield f"{other} and {name} are read as different, and may be meant as one".replace("{#}", "k")


def _instances(claim: Term, hypotheses: Sequence[Term], meaning: Meaning) -> Iterator[str]:
    """Yield a doubt for each name that no hypothesis has, and that may be one term or one part of another."""
    symbols, counters = meaning.names.symbols, meaning.names.usage.counters
    stated = [each.symbols for each in hypotheses]
    stated += [each.body.symbols | {each.name} for each in meaning.definitions.values()]
    for name in sorted(claim.symbols & symbols.keys()):
        own, with_it = symbols[name], [each for each in stated if name in each]
        scripts = [script for place, script in own.scripts if not counters.is_slot(place, script)]
        is_term = bool(scripts) and not with_it and all(not s.is_word or s.letters <= COUNTERS for s in scripts)
        is_part = any(script.label in ("i", "j") for script in counters.slots(own))
        is_number = all(script.label.isdecimal() for script in scripts)
        is_unit = own.stem == "e" and is_part
        has_meaning = {own.marks, *(script.label for script in scripts)} & {
            "_plus",
            "_minus",
            "_dagger",
            "+",
            "-",
            "min",
            "max",
        }
        if not with_it and (is_unit or (has_meaning and not meaning.names.uses[name].vector)):
            yield f"{own.name} is read as a name of its own: state what it is"
        if not with_it and own.stem.endswith("_bar") and any(own.stem == f"{s.stem}_bar" for s in symbols.values()):
            yield f"{own.name} is read as a name of its own: if it is an average, define it with let"
        if not with_it and (own.stem, len(own.scripts)) in meaning.names.labels:
            yield f"a label on a brace is not read: if it defines {own.name}, say so with let"
        for other, symbol in symbols.items():
            is_defined = any(each.name == other for each in meaning.definitions.values())
            is_respelt = is_defined and symbol.marks == own.marks and len(symbol.scripts) == len(own.scripts) > 0
            is_adjoint = own.is_starred and meaning.names.uses[other].matrix
            if symbol.stem == own.stem and other != name and not with_it and (is_respelt or is_adjoint):
                yield f"{own.name} is read as having nothing to do with {symbol.name}"
            if (symbol.stem, symbol.marks) != (own.stem, own.marks) or other == name:
                continue
            if counters.slots(symbol) and any(each.is_word and len(each.items) == 2 for each in scripts):
                yield f"{own.name} is read as a name of its own: write an index that is a product with \\cdot"
            letters = frozenset[str]().union(*(script.letters for _, script in symbol.scripts))
            is_general = bool(letters) and any(
                other in each and (is_number or letters <= COUNTERS | each) for each in stated
            )
            is_whole = any(other in each for each in (claim.symbols, *stated)) and len(symbol.scripts) < len(
                own.scripts
            )
            if (is_term and is_general) or (is_part and is_whole and not any(other in each for each in with_it)):
                yield f"{own.name} is read as having nothing to do with {symbol.name}"


def _of_labels(claim: Term, hypotheses: Sequence[Term], meaning: Meaning) -> Iterator[str]:
    """Yield a doubt if a name such as x_m bears on the claim, and something would be known of it as a term."""
    stated = frozenset[str]().union(*(each.symbols for each in hypotheses))
    linked = claim.symbols.union(*(h.symbols for h in groups(hypotheses, lambda h: h.symbols, claim.symbols)[0]))
    known = claim.symbols.union(stated, (each.name for each in meaning.definitions.values()))
    for label in doubtful_labels(claim.symbols | stated, meaning.names):
        if linked & (pair := {label.name, label.other}) and (stated & pair or known & label.letters):
            yield label.doubt


def _of_half_steps(claim: Term, hypotheses: Sequence[Term]) -> Iterator[str]:
    """Yield a doubt if the claim has a sequence between two steps, and a bound on it is stated only at whole ones."""

    def halved(formula: Term) -> set[str]:
        return {n.name for n in formula.walk() for step in n.subscripts if not step.sort.whole}

    for each in (each for each in hypotheses if unfolded(each)[2].op != "=" and not halved(each)):
        for name in sorted(halved(claim) & each.symbols):
            yield f"a hypothesis on {_bare(name)} is read at whole steps, and may be meant between them too"


def _of_delays(hypotheses: Sequence[Term]) -> Iterator[str]:
    """Yield a doubt if one hypothesis may reach back before the first term that another speaks of."""
    for each in hypotheses:
        for name, _ in lagged(each):
            if any(name in other.symbols for other in hypotheses if other != each):
                yield f"a hypothesis may reach {_bare(name)} at a negative step, of which nothing is assumed"


def _of_fixed_indices(claim: Term, hypotheses: Sequence[Term]) -> Iterator[str]:
    """Yield a doubt if a hypothesis is at an index such as tau, and the claim has that sequence somewhere else."""
    for each in hypotheses:
        counters = {letter.name for letter in counters_of([each])}
        own = [node for node in each.walk() if node.subscripts]
        if any(node.name == other.name and node not in own for node in claim.walk() for other in own) or any(
            node.op in sorts.BINDERS and node.args[0].name in each.symbols for node in claim.walk()
        ):
            steps = (step for node in own for step in node.subscripts if len(step.symbols) == 1)
            for name in sorted({name for step in steps for name in step.symbols & each.symbols} - counters):
                if is_letter(name):
                    yield f"a hypothesis is read at {name} alone: if it is meant for all, end it with \\forall"


def _of_points(claim: Term, hypotheses: Sequence[Term]) -> Iterator[str]:
    """Yield a doubt for each hypothesis at a plain letter whose function the claim has somewhere else."""
    calls = [node for node in claim.walk() if node.op == "call"]
    for hypothesis in hypotheses:
        uses = list(free_uses(hypothesis))
        elsewhere = claim.symbols.union(*(each.symbols for each in hypotheses if each != hypothesis))
        lone = [node.name for node in uses if node.vector and is_letter(node.name) and node.name not in elsewhere]
        has_others = any(node.matrix or (node.vector and node not in uses) for node in free_uses(claim))
        if lone and has_others and hypothesis.op != "=" and claim.symbols & hypothesis.symbols:
            yield f"a hypothesis is read at {lone[0]} alone: if it is meant for all, end it with \\forall"
        own = [node for node in uses if node.op == "call"]
        for call in own:
            points = (each.name for each in call.args[len(call.subscripts) :] if each.op == "name")
            letters = [name for name in points if is_letter(name) and name in hypothesis.symbols]
            if letters and any(other.name == call.name and other not in own for other in calls):
                yield f"a hypothesis is read at {letters[0]} alone: if it is meant for all, end it with \\forall"


def _customary(call: Term, stem: str, prose: str) -> str | None:
    """Say what a letter stands for by custom, when it is called in this way."""
    arguments = call.args[len(call.subscripts) :]
    if len(arguments) == 2 and (
        stem in ("d", "D") or (stem in ("B", "V", "W", "rho") and re.search(_OF_DISTANCES, prose))
    ):
        return "a distance"
    if stem == "P" and any(name.removeprefix("cal")[0].isupper() for each in arguments for name in each.symbols):
        return "a probability"
    return "the gamma function" if stem == "Gamma" and not any(each.vector for each in arguments) else None


def _of_a_call(call: Term, claim: Term, meaning: Meaning, facts: Facts) -> Iterator[str]:
    usage, symbol, cited = meaning.names.usage, meaning.names.symbols[call.name], {f.function for f in facts.cited}
    function = replace(symbol, stem=symbol.stem.removeprefix("grad_"), marks=symbol.marks.rstrip("'"), along=())
    if symbol != function and any(usage.family(function) == each.name for each in meaning.definitions.values()):
        yield f"{function.name} is defined, but its derivative is not worked out: state it as a hypothesis"
    is_cited = usage.family(function) in map(usage.family, cited)
    is_first_derivative = not symbol.along and symbol.marks.count("'") <= (
        usage.argument_kind(function) == sorts.SCALAR
    )
    is_covered = is_cited and is_first_derivative and len(call.args) == len(call.subscripts) + 1
    is_fixed = not sorts.declared(call.kind)[0].random
    if call.name in claim.symbols and is_fixed and not is_covered and any(function.stem == f.stem for f in cited):
        yield f"a standard fact holds only of the function that it names, and not of {symbol.name}"
    if symbol.along and len(call.args) == len(call.subscripts) + 1 and symbol.stem in claim.symbols:
        yield f"{symbol.name} is read as having nothing to do with {symbol.stem}"
    word = function.stem.partition("_")[0]
    if not (is_letter(word) or word.startswith("cal") or word == "partial" or usage.is_declared_function(function)):
        yield f"{symbol.name} is read as an arbitrary function: state what is needed of it, and declare it"
    if symbol.upper and any(not s.upper and s.stem == symbol.stem for s in meaning.names.symbols.values()):
        yield f"the superscript of {symbol.name} is read as an index, and not as a repeated map or a power"
    meant = _customary(call, symbol.stem, meaning.names.prose)
    if meant and not (is_cited or usage.is_declared_function(symbol)):
        yield f"{symbol.name} is read as any function, and not as {meant}: state what is needed of it, and declare it"
    if symbol.name == "E" and not usage.is_declared_function(symbol):
        yield r"E is read as an arbitrary function: write an expectation as \mathbb E"
    if symbol == function and usage.may_be_factor(symbol):
        yield f"{symbol.name} is read as a function before a bracket: if it is a factor, declare it a scalar"
    if any(arg.matrix for arg in call.args):
        yield f"nothing is known of {symbol.name} of a matrix: state what is needed of it as a hypothesis"


def _of_optima(
    claim: Term, hypotheses: Sequence[Term], uses: Sequence[Term], facts: Facts, meaning: Meaning
) -> Iterator[str]:
    names, cited = meaning.names, {fact.function.name: fact.function for fact in facts.cited}
    has_star = any(re.search("_star|_ast|_opt", node.name) for node in free_uses(claim) if node.vector)
    updates = (each.symbols for each in hypotheses if unfolded(each)[2].vector and each.symbols & claim.symbols)
    reached = claim.symbols.union(*updates)
    for name, function in cited.items():
        is_called = any(_bare(each).removeprefix("grad_") == name for each in reached)
        if has_star and is_called and not facts.of(function, "minimiser"):
            yield f"if the starred point is a minimiser, write % ratecert: cite minimiser({name}, x^*)"
        if "kappa" in claim.symbols and all("kappa" not in each.symbols for each in hypotheses):
            yield "kappa is read as an arbitrary number: define it with let"
        if facts.of(function, "lipschitz") and facts.of(function, "pl", "strongly-convex"):
            yield f"no function on the whole space has all that is cited of {name}"
    starred = {node.name.rpartition("_")[0] for node in uses if re.fullmatch(r"\w+_(star|ast)", node.name)}
    functions = {node.name for node in uses if node.args} | {each.name for each in meaning.definitions.values()}
    for name in sorted(starred & functions):
        if name not in cited:
            yield f"{name}^* is the least value only of a function that a standard fact is cited of"
        elif not names.stars_least(cited[name]) and not facts.of(cited[name], "pl", "minimiser"):
            yield f"{name}^* may be no least value on the whole space: state what it is, or cite a minimiser"


def _of_chance(claim: Term, nodes: Sequence[Term], names: Names) -> Iterator[str]:
    times = [node.args[0] for node in nodes if node.op == sorts.PAST]
    if any(node.op in sorts.MEANS for node in claim.walk()) and not names.chance.declared:
        yield "nothing is declared random, so all that stands under E was taken to be: write % ratecert: random G"
    if any(node.op in sorts.MEANS for node in claim.walk()) and re.search(_OF_LAWS, names.prose):
        yield "independence and distributions are not read: state as a hypothesis what they give"
    if may_be_conditional(names, claim):
        yield r"E is read as conditional on nothing: write \mathbb E_k if the iterate beside it is given"
    if any(expanded(time).get((), 0) < 0 for time in times):
        yield "an iterate x_k is read as known at time k and not before, which may not be the author's count"
    for node, timing in ((node, sorts.declared(node.kind)[1]) for node in nodes if node.random):
        if timing and node.args[timing.slot].op == "number" and min(names.usage.counters.numbers, default=0) > 0:
            yield "the steps may count from 1, and only a term at 0 is read as not random"
        if timing and expanded(node.args[timing.slot]).get((), 0) % 1:
            yield "only whole steps have a time, so it is not known what a half step may depend on"
        if timing and timing.lag and times and (name := _bare(node.name)) in ITERATES:
            yield f"{name}_k is read as drawn in step k: for an iterate, write % ratecert: random {name}_{{k+1}}"


def _of_a_name(node: Term, names: Names) -> Iterator[str]:
    symbol, name = names.symbols[node.name], _bare(node.name).removesuffix("_up")
    if names.usage.family(symbol) in names.usage.guessed and node.matrix:
        yield f"{name} may be a scalar or a matrix: declare it, as in % ratecert: scalars {name}"
    elif names.usage.family(symbol) in names.usage.guessed:
        yield f"the superscript of {name} is read as an index, since {name} never stands without one"
    if node.random and names.chance.is_guessed(symbol, len(node.args) - len(node.subscripts)):
        yield f"{name} is not declared random, and was taken to be drawn anew: declare it, or state its update"
    if symbol.stem in ("Pi", "proj", "Proj") and node.vector and node.args:
        yield f"{symbol.name} is read as an arbitrary map: write the name of its set below it"
    gradient = names.uses.get(symbol.stem) if symbol.along else None
    if gradient and len(gradient.args) == len(node.args):
        yield f"{symbol.name} is read as a function of its own, and not as a part of {symbol.stem}"
    if not node.args and not {f"grad_{node.name}", f"{node.name}_of1"}.isdisjoint(names.uses):
        yield f"{name} with no argument is read as a number: state a fact on a function at a point, for all points"
    kin = [other for other in names.symbols.values() if other.stem == symbol.stem]
    if any(s.label.isdecimal() for s in symbol.along) and any(s.label.isalpha() for o in kin for s in o.along):
        yield f"{symbol.name} is read as another function than a gradient along a letter"
    is_pair = len(symbol.lower) == 1 and re.fullmatch(r"\d\d", symbol.lower[0].label)
    if is_pair and any(len(other.lower) == 2 for other in kin):
        yield f"{symbol.name} is read as a name of its own: put a comma between its indices"
    whole = names.uses.get(symbol.stem)
    if (
        any(script.label != symbol.stem and names.usage.is_function_name(script.label) for script in symbol.lower)
        and node.args
    ):
        yield f"{symbol.name} is read as an arbitrary function: define it with let"
    if (
        symbol.lower
        and (node.sort.shape == sorts.SCALAR or symbol.stem.startswith("grad"))
        and whole
        and (whole.args or whole.sort.shape != sorts.SCALAR)
        and not node.args[len(node.subscripts) :]
        and not symbol.is_starred
    ):
        yield f"{symbol.name} is read as a name of its own, which has nothing to do with {symbol.stem}"
    if node.matrix and any(
        (script.is_word and script.letters <= COUNTERS) or (script.label.isdecimal() and len(script.label) == 2)
        for script in symbol.lower
    ):
        yield f"{symbol.name} is read as a matrix of its own, and not as an entry"
    if node.matrix and (said := re.search(_OF_MATRICES, names.prose)):
        yield f"the text has the word {said[0]}, which is not read: state what it says as a hypothesis"
    if re.fullmatch("(lambda|sigma)_(max|min|1|n|d)|kappa", node.name) and any(
        use.matrix for use in names.uses.values()
    ):
        yield f"{node.name} is read as an arbitrary number"
    if re.search("_d?dot$", symbol.stem):
        yield f"{symbol.name} is read as a name of its own, and not as a derivative"
    if node.name in ("H", "D") and (said := re.search(r"\b[lr]hs\b" if node.name == "H" else r"\bdf\(", names.prose)):
        yield f"the letters of {said[0].strip('(')} are read as factors"
    if node.matrix and symbol.marks.endswith("'"):
        yield rf"{symbol.name} is read as a matrix of its own: write a transpose as ^\top"
    if not names.usage.counters.reals.isdisjoint(letter for step in node.subscripts for letter in step.symbols):
        yield f"the index of {name} may be a real number, and no model is sought for one"
    if (node.name in ("pi", "e", "E", "LHS", "RHS") or symbol.stem.startswith("bb")) and not (
        node.args or node.vector or names.usage.is_declared(symbol)
    ):
        yield f"{node.name} is read as an arbitrary number"


def doubts(claim: Term, hypotheses: Sequence[Term], meaning: Meaning, facts: Facts) -> Iterator[str]:
    names, formulas = meaning.names, [claim, *hypotheses]
    uses = list(dict.fromkeys(node for formula in formulas for node in free_uses(formula)))
    yield from (names.doubts[node.name] for node in uses if node.name in names.doubts)
    yield from filter(None, map(names.fraction_doubt, uses))
    yield from _of_chance(claim, [node for formula in formulas for node in formula.walk()], names)
    yield from _look_alikes(claim, hypotheses, names)
    yield from _instances(claim, hypotheses, meaning)
    yield from _of_labels(claim, hypotheses, meaning)
    yield from _of_points(claim, hypotheses)
    yield from _of_fixed_indices(claim, hypotheses)
    yield from _of_half_steps(claim, hypotheses)
    yield from _of_delays(hypotheses)
    for node in (node for node in uses if node.name in names.symbols):
        yield from _of_a_name(node, names)
        yield from _of_a_call(node, claim, meaning, facts) if node.args[len(node.subscripts) :] else ()
    yield from _of_optima(claim, hypotheses, uses, facts, meaning)
    yield from facts.doubts
    for equation in (each for each in hypotheses if each.op == "=" and each.args[0].args):
        function, value = equation.args
        if (
            f"grad_{function.name}" in claim.symbols
            and function.args[-1].op == "name"
            and function.args[-1].name in value.symbols
        ):
            yield f"the derivative of {function.name} is not worked out: state it as a hypothesis"
