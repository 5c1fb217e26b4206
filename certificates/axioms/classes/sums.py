"""Defines problems that are a sum of terms, written as in `strongly-convex+indicator` or `monotone&cocoercive`."""

from fractions import Fraction

from ratecert.certificates.axioms.classes.base import FunctionClass
from ratecert.certificates.axioms.classes.parts import Part, is_whole, spelt_constants
from ratecert.certificates.axioms.classes.unknown_sum import UnknownSum
from ratecert.certificates.axioms.kinds import KINDS
from ratecert.certificates.axioms.oracles import ORACLES
from ratecert.certificates.core.errors import InputError, quoted
from ratecert.certificates.format.rationals import Weights, sum_text
from ratecert.certificates.methods.handles import APPLY, Signature
from ratecert.certificates.methods.recurrence import Recurrence, at_rest, fixed_point

_ONE_MINIMISER = ("smooth-strongly-convex", "strongly-convex", "rsi-eb", "quadratic-growth")


def _phrase(oracle: str) -> str:
    return (oracle in ORACLES and ORACLES[oracle].phrase) or oracle


class Sum(FunctionClass):
    """A sum has a solution x* where gradients of its terms add up to zero. For functions x* is also a minimiser."""

    spaces, max_horizon, max_calls = "x", 200, 400

    def __init__(self, name: str, terms: list[list[str]], constants: Weights) -> None:
        self.name, self.parts = name, []
        for index, (names, spelt) in enumerate(zip(terms, spelt_constants(terms), strict=True)):
            values = {constant: constants[known] for constant, known in spelt.items() if known in constants}
            self.parts.append(Part(index, names, values, spelt))
        self.term_names = [part.name for part in self.parts]
        self.of_functions = not any(part.operator for part in self.parts)
        self.homogeneous = all(kind.homogeneous and not part.delta for part in self.parts for kind in part.kinds)
        if any(part.blocks for part in self.parts) and (len(self.parts) > 1 or len(self.parts[0].access) > 1):
            raise InputError("blockwise is for a problem of one term, which is reached exactly")
        self.first_iterate = int(any(part.set_valued and not part.M for part in self.parts))
        kinds = self.parts[0].kinds if len(self.parts) == 1 else []
        is_unique = any(kind.name in _ONE_MINIMISER for kind in kinds)
        self.metric_name = "gap" if any(kind.rate_by_gap for kind in kinds) and not is_unique else "distance"
        self._total = total = " + ".join(self.term_names)
        whole = total if len(self.parts) == 1 else f"({total})"
        self.initial_gap_words = f"{whole}(x) - {whole}(x*)"
        self.gap_words = self.initial_gap_words if self.of_functions else None
        self.gradient_words = f"|grad {whole}(x)|^2" if self.of_functions else f"|{whole}(x)|^2"
        if any(part.set_valued for part in self.parts):
            self.gradient_words += (
                " (from a term with many, the one that its prox found if x came from there, or else any)"
            )
        # A term that is not convex may lie below its tangent at x*, unless it is the whole problem.
        self.noise_gaps = ("gap",) if is_whole(self.parts) or all(part.monotone for part in self.parts) else ()

    def signature(self, oracle: str, term: int) -> Signature:
        if not 0 <= term < len(self.parts):
            raise InputError(f"{self.name} has only {len(self.parts)} of the terms that the method takes")
        part = self.parts[term]
        if oracle == APPLY and not part.operator:
            raise InputError(
                f"the class {part.written} lacks the oracle 'call F(x)', which the method uses: its members are "
                "functions, and a step may use their gradients and proxes but not their values"
            )
        if oracle in part.oracles and not ORACLES[oracle].is_linear and (self.is_paired or self.has_map):
            raise InputError(f"the oracle {quoted(oracle)} is not supported beside a linear map, or between two runs")
        if oracle not in part.oracles:
            offered = ", ".join(sorted(map(_phrase, part.oracles)))
            smoothed = (
                part.set_valued and "L" in part.spelt and oracle in ((APPLY,) if part.operator else ("grad", "partial"))
            )
            raise InputError(
                f"the class {part.written} lacks the oracle {quoted(_phrase(oracle))}, which the "
                f"method uses; it offers {offered}"
                + (f", and the rest once you give {part.spelt['L']}" if smoothed else "")
            )
        return ORACLES[oracle].signature

    def is_map(self, term: int) -> bool:
        return self.parts[term].is_map

    def is_operator(self, term: int) -> bool:
        return self.parts[term].operator

    @property
    def narrowed_name(self) -> str:
        terms = ([KINDS[name].subclass or name for name in part.written.split("&")] for part in self.parts)
        return "+".join(map("&".join, terms))

    def unknown(self) -> UnknownSum:
        if any("lmo" in part.oracles for part in self.parts):
            from ratecert.certificates.axioms.classes.bounded import UnknownWithSet

            return UnknownWithSet(self.parts)
        return UnknownSum(self.parts)

    def in_words(self, *, by_name: bool = False) -> str:
        solution = "minimiser" if self.of_functions else "zero"
        qualified = ", at which gradients of the terms sum to zero" if self.of_functions and len(self.parts) > 1 else ""
        terms = "; ".join(part.in_words(by_name=by_name) for part in self.parts)
        return f"{self._total}, in any dimension, with each {solution} x*{qualified}, where {terms}"

    def term_words(self, step: Recurrence, lookahead: int) -> str:
        rest, start = fixed_point([step], self.term_names), at_rest([step])
        first, *others = rest
        place = "its fixed point" if len(rest[first].coefficients) > 1 else "x*"
        meanings = [f"{first} stands for {first} - {place}"]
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
