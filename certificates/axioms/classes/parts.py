"""Defines one term of a sum, which is an intersection of kinds with their constants."""

from collections.abc import Collection, Mapping, Sequence
from fractions import Fraction

from ratecert.certificates.axioms.kinds import KINDS
from ratecert.certificates.axioms.kinds.base import CONSTANTS, Limit
from ratecert.certificates.axioms.oracles import ORACLES
from ratecert.certificates.core.errors import InputError
from ratecert.certificates.core.forms import exact
from ratecert.certificates.format import fields
from ratecert.certificates.format.rationals import exact_text
from ratecert.certificates.methods.recurrence import MAPS

# Given L, these also mean that the gradient or the operator is Lipschitz.
NARROWED_BY_L = {"convex", "strongly-convex", "monotone", "strongly-monotone", "weakly-convex", "quadratic-growth"}
# Smoothness and convexity together give more than their two sets of inequalities.
WITH_SMOOTHNESS = {
    "strongly-convex": "smooth-strongly-convex",
    "convex": "smooth-convex",
    "weakly-convex": "smooth-weakly-convex",
}
IMPLIES = {
    "smooth-strongly-convex": ("smooth", "smooth-convex"),
    "smooth-convex": ("smooth",),
    "smooth-weakly-convex": ("smooth",),
}


def requires(names: Collection[str], constant: str) -> bool:
    return any(constant in KINDS[name].required for name in names)


def _uses(names: Collection[str], constant: str) -> bool:
    return requires(names, constant) or any(constant in KINDS[name].optional for name in names)


def takes(names: Collection[str], constant: str) -> bool:
    return _uses(names, constant) or (constant == "L" and not NARROWED_BY_L.isdisjoint(names))


def _strongest(names: Sequence[str], constants: Collection[str]) -> list[str]:
    names = [*filter(None, (KINDS[name].within for name in names)), *names]
    if "L" in constants and not _uses(names, "L"):
        names = [*names, "lipschitz" if KINDS[names[0]].operator else "smooth"]
    if any(KINDS[name].smooth for name in names):
        names = [WITH_SMOOTHNESS.get(name, name) for name in names]
    implied = {weaker for name in names for weaker in IMPLIES.get(name, ())}
    return [name for name in dict.fromkeys(names) if name not in implied]


class Part:
    def __init__(self, index: int, names: Sequence[str], values: Mapping[str, Fraction], spelt: Mapping[str, str]):
        """Check the term's constants, each of which the user knows by its name in `spelt`."""
        self.written = "&".join(names)
        self.access = [KINDS[name].given(values) for name in dict.fromkeys(names) if KINDS[name].is_access]
        every, names = names, [name for name in names if not KINDS[name].is_access]
        if not names:
            raise InputError(f"{self.written} says only how a term is reached: write convex&{self.written}")
        if sum(KINDS[name].is_own for name in names) > 1:
            raise InputError("a term may have one pair of braces: put all its inequalities there, with ; between them")
        if len({KINDS[name].operator for name in names}) > 1 or ("nonexpansive" in names and len(set(names)) > 1):
            raise InputError(f"{self.written} intersects classes of different things: functions, operators or maps")
        for constant, name in spelt.items():
            if constant not in values and requires(every, constant):
                raise InputError(f"missing constant: {self.written} needs {name}")
            may_vanish = not requires(every, constant) and _uses(every, constant)
            if values.get(constant, 1) < 0 or (values.get(constant) == 0 and not may_vanish):
                allowed = "at least 0" if may_vanish else "positive"
                raise InputError(f"{name} must be {allowed}, not {exact_text(values[constant])}")
        if "mu" in values and "L" in values and values["mu"] > values["L"]:
            mu, L = (f"{spelt[constant]} = {exact_text(values[constant])}" for constant in ("mu", "L"))
            raise InputError(f"{mu} exceeds {L}")
        self.is_map = "nonexpansive" in names
        if self.is_map and values.get("L", 1) > 1:
            raise InputError(f"a nonexpansive map has {spelt['L']} at most 1, not {exact_text(values['L'])}")
        self.spelt, self.kinds = spelt, [KINDS[name].given(values) for name in _strongest(names, values)]
        self.named = {constant: spelt[constant] for constant in values}
        self.operator, self.is_own = self.kinds[0].operator, any(kind.is_own for kind in self.kinds)
        for kind in *self.kinds, *self.access:
            kind.require_fit()
        reached = {name: x for kind in self.access for name, x in kind.values.items()}
        self.eps, self.delta, self.blocks, self.hi_block, self.norm = (
            reached.get(name, Fraction(0)) for name in ("eps", "delta", "blocks", "L_block", "L_K")
        )
        self.is_relative = any(kind.is_relative for kind in self.kinds)
        self.name = ("ABCD" if self.operator else "fghp")[index]
        self.oracles = {name for name, oracle in ORACLES.items() if any(map(oracle.offered_by, self.kinds))}
        self.set_valued = not any(kind.single_valued for kind in self.kinds)
        self.oracles |= {"partial"} if self.blocks and "grad" in self.oracles else set()
        self.oracles |= set(MAPS) if self.norm else set()
        self.monotone, self.indicator = any(k.monotone for k in self.kinds), any(k.indicator for k in self.kinds)
        self.M = max(kind.M for kind in self.kinds)
        # A user's kind has only a guess of its range, which must not make the term rigid or empty.
        ranged = [kind for kind in self.kinds if not kind.is_own] or self.kinds
        lows, highs = zip(*(kind.curvatures(kind) for kind in ranged), strict=True)
        self.lo, self.hi = exact(max(lows)), min(highs)
        if not (self.is_own or any(map(self.admits, (self.lo, self.hi, self.hi_block or self.lo)))):
            raise InputError(f"{self.written} has no members to speak of with these constants; write a sum with +")
        # If all members share one curvature, then the term is known but for a linear part.
        self.rigid = self.lo if self.lo == self.hi and all(kind.confines for kind in self.kinds) else None

    def admits(self, a: Limit, spin: Fraction = Fraction(0), turn: Fraction = Fraction(1)) -> bool:
        return all(kind.admits(a) for kind in self.access) and all(
            kind.admits(a) and (not spin or turn * spin**2 <= kind.spin(kind, Fraction(a))) for kind in self.kinds
        )

    def in_words(self, *, by_name: bool) -> str:
        named, kinds = self.named if by_name else {}, (*self.kinds, *self.access)
        phrases = (kind.words.format_map(fields.spelt(kind.values, exact_text) | named) for kind in kinds)
        return f"{self.name} is {', and '.join(phrases)}"


def is_whole(parts: Sequence[Part]) -> bool:
    """Say whether one term is the whole problem, so that the solution is its own minimiser."""
    return len(parts) == 1 and not parts[0].norm


def spelt_constants(terms: Sequence[Sequence[str]]) -> list[dict[str, str]]:
    """Give for each term the names by which the user knows its constants.

    A bare name is for the first term that needs it, or else that takes it. The others' end in _2, _3 and so on.
    """
    found: list[dict[str, str]] = [{} for _ in terms]
    own = (constant for names in terms for name in names for constant in (*KINDS[name].required, *KINDS[name].optional))
    for constant in dict.fromkeys([*CONSTANTS, *own]):
        takers = [index for index, names in enumerate(terms) if takes(names, constant)]
        owner = min(takers, key=lambda index: not requires(terms[index], constant), default=None)
        for index in takers:
            found[index][constant] = constant if index == owner else f"{constant}_{index + 1}"
    return found
