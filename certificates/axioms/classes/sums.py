"""Problems that are a sum of terms, written as in `strongly-convex+indicator` or `monotone&cocoercive`."""

from collections.abc import Mapping, Sequence
from fractions import Fraction

from ratecert.certificates.axioms.classes.base import FunctionClass, Signature
from ratecert.certificates.axioms.classes.parts import CONSTANTS, Part, requires, takes
from ratecert.certificates.axioms.classes.unknown_sum import UnknownSum
from ratecert.certificates.core.errors import InputError, quoted
from ratecert.certificates.core.rationals import exact_text, sum_text
from ratecert.certificates.methods.recurrence import Call, Recurrence, at_rest, fixed_point
from ratecert.certificates.witnesses.linear import LinearSum

MAX_TERMS = 4
ORACLE_WORDS = {"apply": "call F(x)", "prox": "prox or resolvent"}


def split(name: str) -> list[list[str]]:
    """The kinds of each term."""
    terms = [[kind.strip() for kind in term.split("&")] for term in name[:1000].split("+")]
    if len(terms) > MAX_TERMS or len(name) > 1000:
        raise InputError(f"a class may have up to {MAX_TERMS} terms, and a name of 1000 characters")
    return terms


def constant_names(terms: Sequence[Sequence[str]]) -> list[dict[str, str]]:
    """By term. A bare name is for the first term that needs it, or else that takes it; the others' end in _2, _3..."""
    found: list[dict[str, str]] = [{} for _ in terms]
    for constant in CONSTANTS:
        takers = [index for index, names in enumerate(terms) if takes(names, constant)]
        owner = min(takers, key=lambda index: not requires(terms[index], constant), default=None)
        for index in takers:
            found[index][constant] = constant if index == owner else f"{constant}_{index + 1}"
    return found


class Sum(FunctionClass):
    """A solution x* is a point where gradients of the terms sum to zero. For functions it is also a minimiser."""

    max_horizon, max_calls = 50, 150

    def __init__(self, name: str, constants: Mapping[str, Fraction]) -> None:
        terms = split(name)
        self.name, self.parts = name, []
        for index, (names, spelt) in enumerate(zip(terms, constant_names(terms), strict=True)):
            values = {constant: constants[known] for constant, known in spelt.items() if known in constants}
            self.parts.append(Part(index, names, values, spelt))
        self.term_names = [part.name for part in self.parts]
        self.of_functions = not any(part.operator for part in self.parts)
        self.homogeneous = not any(part.M for part in self.parts)
        self.first_iterate = int(any(part.set_valued and not part.M for part in self.parts))
        alone = {kind.name for kind in self.parts[0].kinds} if len(self.parts) == 1 else set()
        self.metric_name = (
            "gap" if "pl" in alone and alone.isdisjoint({"smooth-strongly-convex", "rsi-eb"}) else "distance"
        )
        self._total = total = " + ".join(self.term_names)
        whole = total if len(self.parts) == 1 else f"({total})"
        slope = f"grad {whole}" if self.of_functions else whole
        chosen = " (from a term with many, the one that its prox found if x came from there, or else any)"
        chosen *= any(part.set_valued for part in self.parts)
        self.initial_gap_words = f"{whole}(x) - {whole}(x*)"
        self.metric_words = {
            "distance": "|x - x*|^2",
            **({"gap": self.initial_gap_words} if self.of_functions else {}),
            "gradient": f"|{slope}(x)|^2{chosen}",
            "residual": "the squared sum of the last gradient that the step took from each term",
        }

    def signature(self, oracle: str, term: int) -> Signature:
        if not 0 <= term < len(self.parts):
            raise InputError(f"{self.name} has only {len(self.parts)} of the terms that the method takes")
        part = self.parts[term]
        if oracle == "apply" and not part.operator:
            raise InputError(
                f"the class {part.written} lacks the oracle 'call F(x)', which the method uses: its members are "
                "functions, and a step may use their gradients and proxes but not their values"
            )
        if oracle not in part.oracles:
            offered = ", ".join(sorted(ORACLE_WORDS.get(name, name) for name in part.oracles))
            smoothed = part.set_valued and "L" in part.spelt and oracle == ("apply" if part.operator else "grad")
            raise InputError(
                f"the class {part.written} lacks the oracle {quoted(ORACLE_WORDS.get(oracle, oracle))}, which the "
                f"method uses; it offers {offered}"
                + (f", and the rest once you give {part.spelt['L']}" if smoothed else "")
            )
        return Signature(("x",), "x")

    def is_map(self, term: int) -> bool:
        return self.parts[term].is_map

    def unknown(self) -> UnknownSum:
        return UnknownSum(self.parts)

    def member(self, coefficients: Mapping[str, Fraction]) -> LinearSum:
        return LinearSum(self.parts, coefficients)

    def call_words(self, call: Call, points: str) -> str:
        part = self.parts[call.term]
        if call.step:
            return f"{'resolvent' if part.operator else 'prox'} of {exact_text(call.step)} {part.name} at {points}"
        return f"{call.oracle} {part.name}({points})".removeprefix("apply ")

    def in_words(self) -> str:
        solution = "minimiser" if self.of_functions else "zero"
        qualified = ", at which gradients of the terms sum to zero" if self.of_functions and len(self.parts) > 1 else ""
        terms = "; ".join(part.in_words() for part in self.parts)
        return f"{self._total}, in any dimension, with each {solution} x*{qualified}, where {terms}"

    def term_words(self, step: Recurrence, lookahead: int) -> str:
        rest, start = fixed_point([step], self.term_names), at_rest([step])
        first, *others = rest
        meanings = [f"{first} stands for {first} - x*"]
        for name in others:
            apart = rest[name] - start[name] * rest[first]
            weights = {name: Fraction(1), first: -start[name]}
            weights |= {f"grad {term[:-1]}(x*)": -share for term, share in apart.coefficients.items()}
            meanings.append(f"{name} for {sum_text(weights)}")
        steps = "step" if lookahead == 1 else f"{lookahead} steps"
        return (
            f"{', '.join(meanings)}; u[n] is the gradient that call n of the next {steps} finds, less that at x*; "
            f"D[n] is the term's height above its tangent at x* there; a term's name for n means at {first}"
        )
