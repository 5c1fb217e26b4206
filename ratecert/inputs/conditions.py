"""Says which constants a theorem has, and what its class and its steps ask of them."""

from collections.abc import Collection, Iterator
from itertools import chain

from ratecert.certificates.axioms.classes import FINITE, MIN_MAX, constant_names, spaces_of, terms_of
from ratecert.certificates.axioms.classes.blocks import BLOCKS
from ratecert.certificates.axioms.classes.finite.constants import own_constants
from ratecert.certificates.axioms.classes.parts import requires, spelt_constants
from ratecert.certificates.axioms.kinds import KINDS
from ratecert.certificates.axioms.noise import noise_names
from ratecert.certificates.core.errors import InputError
from ratecert.certificates.core.sorts import SCALAR
from ratecert.certificates.core.terms import Term, build, named, number
from ratecert.certificates.methods.base import Method
from ratecert.certificates.settings.families import Family
from ratecert.certificates.settings.setting import Setting, step_names
from ratecert.inputs.step_forms import trial_values

_ZERO = number(0)


def constants_for(method: Method, class_name: str, mentioned: Collection[str]) -> list[str]:
    """List the constants that the class needs or the user mentions, and any L that an oracle needs."""
    added = own_constants(spaces_of(class_name)) if class_name.startswith(FINITE) else ()
    finite = [name for name in added if name == "n" or name in mentioned]
    if class_name.removeprefix(FINITE) in MIN_MAX:
        own = {joint: blocks for joint, blocks in BLOCKS.items() if joint in constant_names(class_name)}
        needed = [joint for joint, blocks in own.items() if not set(blocks) <= set(mentioned)]
        return [*needed, *(block for blocks in own.values() for block in blocks if block in mentioned), *finite]
    terms = terms_of(class_name)
    spelt = [
        (name, requires(kinds, c))
        for kinds, own in zip(terms, spelt_constants(terms), strict=True)
        for c, name in own.items()
    ]
    chosen = [name for name, is_required in spelt if is_required or name in mentioned or name in method.numbers]
    smooth, faults = [name for name, _ in spelt if name[0] == "L" and name not in chosen], []
    for more in [], *([name] for name in smooth), smooth:
        names = [*chosen, *more, *finite]
        values = trial_values([*names, *step_names(method, class_name)], class_name) | dict(method.defaults)
        try:
            Setting.traced(method, class_name, values, 2)
            return names
        except InputError as fault:
            faults.append(fault)
    raise faults[-1]


def _finite_conditions(own: Collection[str], constants: Collection[str]) -> Iterator[tuple[str, str, str]]:
    """Put each finer constant between the modulus that it must reach and the constant that it refines."""

    def first(*names: str) -> list[str]:
        return [name for name in names if name in constants][:1]

    yield "1", "<=", "n"
    for name in (name for name in own if name in constants and name != "n"):
        block, _, suffix = name.rpartition("_")
        lows = {"L": [*first("mu_mean", "mu"), *first("mu_x"), *first("mu_y")], "mu": first("mu")}
        lows |= {"L_xx": first("mu_x", "mu"), "L_yy": first("mu_y", "mu")}
        highs = first(*([f"{block}_rms"] if suffix == "mean" else []), block if block != "mu" else "L", "L")
        yield "0", "<=" if block == "L_xy" else "<", name
        yield from ((low, "<=", name) for low in lows.get(block, ()))
        yield from ((name, "<=", high) for high in highs)


def _class_conditions(class_name: str, constants: Collection[str]) -> Iterator[tuple[str, str, str]]:
    if class_name.startswith(FINITE):
        added = own_constants(spaces_of(class_name))
        yield from _class_conditions(class_name.removeprefix(FINITE), [name for name in constants if name not in added])
        yield from _finite_conditions(added, constants)
        return
    if class_name in MIN_MAX:
        source = {block: block if block in constants else joint for joint in BLOCKS for block in BLOCKS[joint]}
        yield from (("0", "<=" if name == "L_xy" else "<", name) for name in constants)
        pairs = ((source[mu], source[L]) for mu, L in (("mu_x", "L_xx"), ("mu_y", "L_yy")))
        yield from ((mu, "<=", L) for mu, L in pairs if mu in constants)
        return
    terms = terms_of(class_name)
    for kinds, spelt in zip(terms, spelt_constants(terms), strict=True):
        own = {constant: name for constant, name in spelt.items() if name in constants}
        for constant, name in own.items():
            may_vanish = not requires(kinds, constant) and any(constant in KINDS[kind].optional for kind in kinds)
            yield "0", "<=" if may_vanish else "<", name
        lows = ["mu", *(["rho"] if any(kind.endswith("weakly-convex") for kind in kinds) else [])]
        yield from ((own[low], "<=", own["L"]) for low in lows if {low, "L"} <= own.keys())
        if "inexact" in kinds and "eps" in own:
            yield own["eps"], "<", "1"
        if "blockwise" in kinds:
            yield "1", "<=", own["blocks"]
        if "nonexpansive" in kinds and "L" in own:
            yield own["L"], "<=", "1"


def _is_positive(term: Term, positive: Collection[str]) -> bool:
    if term.op in ("+", "*", "/", "sqrt", "^"):
        return all(_is_positive(arg, positive) for arg in term.args[: 1 if term.op == "^" else None])
    return term.value > 0 or term.name in positive


def implied_conditions(
    family: Family, constants: Collection[str], steps: Collection[Term], chances: Collection[Term] = ()
) -> list[Term]:
    """State what the class and the steps ask for, but for what the formulas or the user's hypotheses plainly say."""

    def side(text: str) -> Term:
        return number(int(text)) if text.isdigit() else named(text, SCALAR)

    noise = (("0", "<=", name) for name in noise_names(family.class_name) if name in family.parameters)
    listed = [
        build(sign, side(a), side(b)) for a, sign, b in chain(_class_conditions(family.class_name, constants), noise)
    ]
    listed += [build("<", _ZERO, step) for step in steps if "k" not in family.written_out(step).symbols]
    listed += [build("<=", chance, number(1)) for chance in chances]
    above_zero = (each.args[1].name for each in listed if each.op == "<" or each.args[0].value > 0)
    positive = {"N", *above_zero} - family.defined.keys() - {""}
    turned = [build({">": "<", ">=": "<="}[x.op], *x.args[::-1]) for x in family.given if x.op in (">", ">=")]

    def is_plain(condition: Term) -> bool:
        low, high = map(family.written_out, condition.args)
        if low.op == high.op == "number":
            return low.value < high.value or (low.value == high.value and condition.op == "<=")
        return condition in (*family.given, *turned) or (
            low == _ZERO and high.op != "name" and _is_positive(high, positive)
        )

    return [condition for condition in dict.fromkeys(listed) if not is_plain(condition)]
