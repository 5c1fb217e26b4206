"""Defines a function, an operator or a linear map of a posed question, which is known by its class and its samples."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from itertools import combinations, permutations
from math import perm

from ratecert.certificates.axioms.classes import terms_of
from ratecert.certificates.axioms.classes.parts import Part, spelt_constants
from ratecert.certificates.axioms.inequalities import Sample
from ratecert.certificates.axioms.kinds import KINDS
from ratecert.certificates.axioms.linear_maps import Facts, general_map, skew_map, symmetric_map
from ratecert.certificates.core.errors import InputError, quoted, require_known
from ratecert.certificates.core.forms import ZERO
from ratecert.certificates.core.statements import Fact
from ratecert.certificates.format.rationals import Weights, exact_text, require_modest

MAPS = {
    "linear": "a linear map with a norm of at most L",
    "symmetric": "a symmetric linear map with its eigenvalues from mu to L",
    "skew": "a skew linear map with a norm of at most L",
}
# A sample may say that its point is a minimiser, that it may lie outside a set, or that the adjoint was applied.
LEAST, ANYWHERE, ADJOINT = "least", "anywhere", "adjoint"


def part_of(class_name: str, constants: Weights) -> Part:
    """Refuse a class that is not that of one function or operator, or constants that do not fit it."""
    names, *others = terms_of(class_name)
    if others or names[0] not in KINDS:
        raise InputError(
            f"{quoted(class_name)} is no class of one function or operator: declare each term, and add them"
        )
    for kind in (kind for kind in map(KINDS.__getitem__, names) if kind.is_access or kind.is_relative or kind.is_own):
        raise InputError(f"{quoted(kind.name)} is for certify and theorem: a question states that by its own means")
    known = list(spelt_constants([names])[0])
    for name, value in constants.items():
        require_known(f"constant of {class_name}", name, known)
        require_modest(name, value)
    return Part(0, names, constants, dict(zip(known, known, strict=True)))


def require_map(class_name: str, constants: Weights) -> None:
    require_known("kind of linear map", class_name, MAPS)
    wanted = ["mu", "L"] if class_name == "symmetric" else ["L"]
    if set(constants) != set(wanted):
        raise InputError(f"a {class_name} map takes {' and '.join(wanted)}")
    if constants["L"] <= (least := constants.get("mu", Fraction(0))):
        raise InputError(f"L must be above {exact_text(least)}, not {exact_text(constants['L'])}")


@dataclass(frozen=True)
class Sampled:
    """At each sample's point a member has the sample's value, and its gradient or that among its subgradients.

    An operator or a map has its own value in the gradient's place. Each sample has one of the `roles`, or none.
    """

    name: str
    class_name: str
    constants: Weights
    samples: Sequence[Sample]
    roles: Sequence[str]

    def _with(self, role: str) -> list[Sample]:
        return [sample for sample, own in zip(self.samples, self.roles, strict=True) if own == role]

    @property
    def most_facts(self) -> int:
        """Bound the number of facts before any is made."""
        if self.class_name in MAPS:
            return len(self.samples) ** 2
        axioms = [axiom for kind in part_of(self.class_name, self.constants).kinds for axiom in kind.axioms.values()]
        return sum(perm(len(self.samples), axiom.points) // (1 + axiom.symmetric) for axiom in axioms)

    @property
    def interpolable(self) -> bool:
        """Say whether any samples that obey the facts are those of a member."""
        if self.class_name in MAPS:
            return True
        kind, *others = part_of(self.class_name, self.constants).kinds
        return kind.interpolable and not others and ANYWHERE not in self.roles

    def _require_roles(self, *allowed: str) -> None:
        if set(self.roles) - {"", *allowed}:
            raise InputError(f"a sample of {self.name} has a role that the class {self.class_name} lacks")

    def _map_facts(self) -> Facts:
        require_map(self.class_name, self.constants)
        self._require_roles(*([ADJOINT] if self.class_name == "linear" else []))
        if self.class_name == "symmetric":
            return symmetric_map(self.name, self.samples, self.constants["mu"], self.constants["L"])
        if self.class_name == "skew":
            return skew_map(self.name, self.samples, self.constants["L"])
        return general_map(self.name, self._with(""), self._with(ADJOINT), self.constants["L"])

    def _class_facts(self, part: Part) -> Iterator[tuple[str, list[Sample], Fact]]:
        # A class may name further vectors after a label, and the # keeps those apart from the question's own.
        samples = [sample._replace(label=f"#{sample.label}") for sample in self.samples]
        least = [sample for sample, role in zip(samples, self.roles, strict=True) if role == LEAST]
        if least[1:] or any(sample.gradient.coefficients for sample in least):
            raise InputError(f"{self.name} may have one sample at its minimiser, with a gradient of 0")
        if not least and any(kind.own_minimum for kind in part.kinds):
            raise InputError(f"the class {self.class_name} needs a sample of {self.name} at its minimiser")
        # An indicator is 0 in its set. For any other class without a minimiser, each sample serves as the base.
        base = samples[0]._replace(value=ZERO) if part.indicator else [*least, *samples][0]
        for kind in part.kinds:
            for name, axiom in kind.axioms.items():
                eligible = [i for i, role in enumerate(self.roles) if role != ANYWHERE or not axiom.landed]
                chosen_by = combinations if axiom.symmetric else permutations
                for indices in chosen_by(eligible if least or not axiom.alone else [], axiom.points):
                    chosen = [samples[index] for index in indices]
                    reach = max(indices) - min(indices) if min(indices) else 0
                    yield name, chosen, Fact(partial(axiom.form, kind, base, *chosen), axiom.equality, reach)
        # Where all members share one curvature, the inequalities above leave out the bound on the gradient.
        for i, j in combinations(samples if part.rigid is not None else (), 2):
            yield "rigid", [i, j], Fact.of(-(i.gradient - j.gradient - part.rigid * (i.point - j.point)).squared())

    def facts(self) -> Facts:
        if self.class_name in MAPS:
            yield from self._map_facts()
            return
        part = part_of(self.class_name, self.constants)
        self._require_roles(ANYWHERE if part.indicator else "" if part.operator else LEAST)
        for name, chosen, fact in self._class_facts(part) if self.samples else ():
            yield f"{name}[{self.name}]({','.join(sample.label[1:] for sample in chosen)})", fact
