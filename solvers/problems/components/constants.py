"""Finds the constants with which a problem lies in a class of finite sums."""

from fractions import Fraction

from ratecert.certificates.axioms.classes import terms_of
from ratecert.certificates.axioms.classes.blocks import BLOCKS
from ratecert.certificates.axioms.classes.parts import spelt_constants
from ratecert.certificates.core.errors import InputError
from ratecert.certificates.format.rationals import Weights
from ratecert.solvers.problems.sampling import AnyProblem, Sampling
from ratecert.solvers.problems.sums import SumProblem


def finite_constants(problem: AnyProblem, class_name: str, of_mean: Weights) -> dict[str, Fraction]:
    """Take the constants `of_mean`, with which the whole problem lies in the class, to those of its components."""
    components = Sampling(problem).components
    found = {**of_mean, "n": Fraction(components.n)}
    if not isinstance(problem, SumProblem):
        return found | components.smoothness(of_mean) | {f"{block}_mean": of_mean[block] for block in BLOCKS["L"]}
    mean, terms = problem.terms[0], terms_of(class_name)
    assert mean.L is not None
    spelt, smoothness = spelt_constants(terms)[0], components.smoothness({"L": mean.L})
    found |= {spelt.get("L", "L"): smoothness["L"], "L_rms": smoothness["L_rms"], "L_mean": mean.L}
    if any(kind.endswith("strongly-convex") for kind in terms[0]):
        if not components.ridge:
            raise InputError("its components are not known to be strongly convex, but only convex")
        found[spelt["mu"]] = components.ridge
    if "pl" not in terms[0]:
        if not mean.mu:
            raise InputError("its mean is not known to be strongly convex")
        found["mu_mean"] = max(mean.mu, components.ridge)
    return found
