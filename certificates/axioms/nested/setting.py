"""Defines what a claim about ALSET is about: a class of nested problems with its constants, an estimator, and steps."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from ratecert.certificates.core.errors import InputError, require_known
from ratecert.certificates.format.fields import Field, spelt
from ratecert.certificates.format.rationals import Weights, exact_text, require_modest

ALSET = "alset"
CLASSES = {
    "bilevel": ("mu_g", "l_g1", "l_g2", "l_gxy", "l_f0", "l_f1", "B0", "B1", "sigma2_g1", "sigma2_g2", "r"),
    "min-max": ("mu_g", "l_f1", "l_f2", "l_fx", "l_g1", "l_gxy", "sigma2_g1"),
    "compositional": ("l_m0", "l_m1", "l_f0", "l_f1", "sigma2_m0", "sigma2_m1"),
}
NOISES = ("sigma2_f", "v1", "v2", "w1", "w2")
# Each of these follows from the class's constants, unless it is given.
DERIVED = ("L_y", "L_yx", "L_f", "L_F", "b", "m1", "S0", "S1", "S2", "Ch")
STEPS = ("alpha", "beta", "T", "N", "eta")
SIZES = ("K", "gap0", "dist0")
ESTIMATORS = ("neumann", "exact")
WHOLE = {"T": 10**12, "N": 10**12, "K": 10**100}
POSITIVE = ("mu_g", "l_g1", "l_gxy", "l_f0", "l_f1", "l_fx", "l_m0", "L_y", "L_f", "L_F", "Ch", "alpha", "beta", "eta")


def parameter_names(class_name: str) -> tuple[str, ...]:
    require_known("class of alset", class_name, CLASSES)
    return (*CLASSES[class_name], *NOISES, *DERIVED, *STEPS, *SIZES)


@dataclass(frozen=True)
class Nesting:
    """A nesting is a nested class with the steps given so far. Only `bilevel` has a choice of `estimator`."""

    class_name: str
    estimator: str | None
    parameters: Weights

    def __post_init__(self) -> None:
        p = self.parameters
        for name, value in p.items():
            require_known("parameter", name, parameter_names(self.class_name))
            require_modest(name, value)
            if name in WHOLE and not (value.denominator == 1 and 1 <= value <= WHOLE[name]):
                most = f"{WHOLE[name]:.0e}".replace("+", "")
                raise InputError(f"{name} must be a positive whole number, at most {most}, not {exact_text(value)}")
            if value < 0 or (not value and name in POSITIVE):
                kind = "positive" if name in POSITIVE else "at least 0"
                raise InputError(f"{name} must be {kind}, not {exact_text(value)}")
        if self.class_name == "bilevel":
            require_known("estimator", self.estimator or "", ESTIMATORS)
        elif self.estimator is not None:
            raise InputError(f"the class {self.class_name} has one form of the hypergradient: leave out --estimator")
        if "N" in p and not self.is_neumann:
            raise InputError("N counts the terms of the Neumann series, which is not used here")
        for upper in ("l_g1", "l_f1") if self.class_name == "min-max" else ("l_g1",):
            if upper in p and p.get("mu_g", 0) > p[upper]:
                raise InputError(f"mu_g = {exact_text(p['mu_g'])} exceeds {upper} = {exact_text(p[upper])}")
        if p.get("l_g2") and (self.estimator == "exact" or "B0" in p or "B1" in p):
            subject = "the exact solve is" if self.estimator == "exact" else "B0 and B1 are"
            raise InputError(f"{subject} for a quadratic lower level, which has l_g2 = 0")

    @property
    def is_neumann(self) -> bool:
        return self.estimator == "neumann"

    @property
    def missing_steps(self) -> list[str]:
        needed = ("alpha", "beta", "T", "N") if self.is_neumann else ("alpha", "beta", "T")
        return [name for name in needed if name not in self.parameters]

    def __getitem__(self, name: str) -> Fraction:
        """Return the parameter of this name. A variance that is left out is 0."""
        if name in self.parameters or name.startswith("sigma2") or name in NOISES:
            return self.parameters.get(name, Fraction(0))
        advice = ""
        if name == "l_f0" and self.class_name == "bilevel" and self.parameters.get("l_g2") == 0:
            advice = "; if grad f is not bounded, give B0 and B1, or --estimator exact"
        raise InputError(f"missing constant: alset on {self.class_name} needs {name}{advice}")

    def with_(self, **values: Fraction | int) -> "Nesting":
        added = {name: Fraction(value) for name, value in values.items()}
        return Nesting(self.class_name, self.estimator, {**self.parameters, **added})

    @property
    def samples(self) -> int:
        """Return the most samples that one outer step draws."""
        others = self["N"] + 1 if self.is_neumann else 2 if self.class_name == "compositional" else 1
        return int(self["T"] + others)


def nesting_document(nesting: Nesting) -> dict[str, Any]:
    estimator = {"estimator": nesting.estimator} if nesting.estimator else {}
    return {"method": ALSET, "class": nesting.class_name, **estimator, "parameters": spelt(nesting.parameters)}


def read_nesting(stated: Field, *others: str) -> Nesting:
    """Read a claim that may have these other fields too."""
    stated["method"].choice([ALSET])
    estimator = stated["estimator"].text() if "estimator" in stated else None
    nesting = Nesting(stated["class"].text(), estimator, stated["parameters"].weights())
    stated.only("kind", "method", "class", "estimator", "parameters", *others)
    return nesting
