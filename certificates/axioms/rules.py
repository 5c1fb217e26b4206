"""Expands a rule once for all its instances, since a horizon has one for each pair of samples."""

from collections.abc import Mapping
from typing import NamedTuple

from ratecert.certificates.axioms.inequalities import Applied
from ratecert.certificates.core.forms import Form, Vector
from ratecert.certificates.core.statements import Fact

POINT, GRADIENT, VALUE = "point", "gradient", "value"


class _Slot(NamedTuple):
    """A slot stands for any sample. It has no label, so a rule that tells samples apart fails on it."""

    point: Vector
    gradient: Vector
    value: Form


def by_rule(facts: Mapping[str, Fact]) -> tuple[list[dict[str, Applied]], dict[str, Fact]]:
    """Return the inequalities that share a rule together, and then all other facts."""
    families, others = dict[object, dict[str, Applied]](), {}
    for name, fact in facts.items():
        if isinstance(fact.build, Applied) and not fact.equality:
            families.setdefault(fact.build.rule, {})[name] = fact.build
        else:
            others[name] = fact
    return list(families.values()), others


def generic(instance: Applied) -> Form:
    """Return the rule's form in the parts of its samples, which have names such as "point 0"."""
    return instance.rule(
        *(
            _Slot(
                Vector.basis(sample.point.space, f"{POINT} {index}"),
                Vector.basis(sample.gradient.space, f"{GRADIENT} {index}"),
                Form.value(f"{VALUE} {index}"),
            )
            for index, sample in enumerate(instance.samples)
        )
    )


def slot(name: str) -> tuple[str, int]:
    """Return the part and the sample's position that a name in a generic form stands for."""
    part, index = name.split()
    return part, int(index)
