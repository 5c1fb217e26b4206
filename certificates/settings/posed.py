"""Defines a posed question: vectors and values, what is known of them, and quantities whose least is to be bounded."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, Self

from ratecert.certificates.axioms.classes.unknown_sum import MAX_DIGITS
from ratecert.certificates.axioms.inequalities import Sample
from ratecert.certificates.axioms.linear_maps import semidefinite
from ratecert.certificates.core.errors import InputError, quoted
from ratecert.certificates.core.forms import ZERO, Form, Vector
from ratecert.certificates.core.statements import Fact
from ratecert.certificates.format.fields import Field, spelt
from ratecert.certificates.format.forms import (
    SPACE,
    form_text,
    is_name,
    named_lines,
    read_form,
    read_vector,
    vector_text,
)
from ratecert.certificates.format.rationals import bits, exact_text
from ratecert.certificates.settings.sampled import ADJOINT, ANYWHERE, LEAST, Sampled

FIELDS = ("source", "definitions", "functions", "conditions", "matrices", "quantities")
SOURCES = ("ratecert", "PEPit")
MAX_VECTORS, MAX_DEFINITIONS, MAX_FACTS, MAX_LABEL = 200, 3000, 12_000, 200
Rows = Sequence[Sequence[Form]]


class Condition(NamedTuple):
    """A condition says that a form is at least 0, or is 0."""

    form: Form
    equality: bool = False

    def __str__(self) -> str:
        return f"{form_text(self.form)} {'=' if self.equality else '>='} 0"


def written_out(vector: Vector, known: Mapping[str, Vector]) -> Vector:
    parts = (x * known.get(name, Vector.basis(SPACE, name)) for name, x in vector.coefficients.items())
    whole = sum(parts, Vector(SPACE, {}))
    if max(map(bits, whole.coefficients.values()), default=0) > MAX_DIGITS * 10 // 3:
        raise InputError(f"the points' coefficients pass the limit of {MAX_DIGITS} digits: round the steps")
    return whole


def require_label(name: str) -> str:
    if not (isinstance(name, str) and name.isprintable() and "#" not in name and 0 < len(name) <= MAX_LABEL):
        raise InputError(f"a hypothesis is named by up to {MAX_LABEL} printable characters but #, not {quoted(name)}")
    return name


def _condition(node: Field) -> Condition:
    for ending in " >= 0", " = 0":
        if node.text().endswith(ending):
            return Condition(read_form(Field(node.text().removesuffix(ending), node.where)), ending == " = 0")
    raise InputError(f"{node.where} must end in '>= 0' or '= 0'")


def _sampled(name: str, node: Field) -> Sampled:
    samples, roles = [], []
    for sample in node.only("class", "constants", "samples")["samples"].elements():
        label = str(sample["number"].count())
        value = (
            read_form(sample["value"]) if "value" in sample.only("number", "at", "gradient", "value", "role") else ZERO
        )
        samples.append(Sample(label, read_vector(sample["at"]), read_vector(sample["gradient"]), value))
        roles.append(sample["role"].choice((LEAST, ANYWHERE, ADJOINT)) if "role" in sample else "")
    return Sampled(name, node["class"].text(), node["constants"].weights(), samples, roles)


def _sampled_document(sampled: Sampled) -> dict[str, Any]:
    samples = [
        {"number": int(sample.label), "at": vector_text(sample.point), "gradient": vector_text(sample.gradient)}
        | ({"value": form_text(sample.value)} if sample.value != ZERO else {})
        | ({"role": role} if role else {})
        for sample, role in zip(sampled.samples, sampled.roles, strict=True)
    ]
    return {"class": sampled.class_name, "constants": spelt(sampled.constants, exact_text), "samples": samples}


@dataclass(frozen=True)
class Posed:
    """Each of the `definitions` writes a vector in terms of earlier ones. All other vectors and values are unknown.

    The inequalities of the `functions` are rebuilt from their classes. The `conditions` and the `matrices`, which are
    symmetric and semidefinite, are hypotheses.
    """

    quantities: Sequence[Form]
    definitions: Mapping[str, Vector] = field(default_factory=dict)
    functions: Sequence[Sampled] = ()
    conditions: Mapping[str, Condition] = field(default_factory=dict)
    matrices: Mapping[str, Rows] = field(default_factory=dict)
    source: str = SOURCES[0]

    @classmethod
    def read(cls, stated: Field) -> Self:
        def rows(node: Field) -> Rows:
            return [list(map(read_form, row.elements())) for row in node.elements()]

        return cls(
            list(map(read_form, stated["quantities"].elements())),
            {name: read_vector(node) for name, node in named_lines(stated["definitions"], " = ").items()},
            [_sampled(name, node) for name, node in stated["functions"].members().items()],
            {name: _condition(node) for name, node in stated["conditions"].members().items()},
            {name: rows(node) for name, node in stated["matrices"].members().items()},
            stated["source"].choice(SOURCES),
        )

    def write(self) -> dict[str, Any]:
        return {
            "source": self.source,
            "definitions": [f"{name} = {vector_text(vector)}" for name, vector in self.definitions.items()],
            "functions": {sampled.name: _sampled_document(sampled) for sampled in self.functions},
            "conditions": {name: str(condition) for name, condition in self.conditions.items()},
            "matrices": {name: [list(map(form_text, row)) for row in rows] for name, rows in self.matrices.items()},
            "quantities": list(map(form_text, self.quantities)),
        }

    def __reduce__(self) -> tuple[Any, ...]:
        """Leave the cached facts behind on the way to another process, since axioms cannot be pickled."""
        return Posed, (self.quantities, self.definitions, self.functions, self.conditions, self.matrices, self.source)

    @cached_property
    def written(self) -> dict[str, Vector]:
        """Return each defined vector in terms of the unknown ones."""
        if len(self.definitions) > MAX_DEFINITIONS:
            raise InputError(f"the question has more than the limit of {MAX_DEFINITIONS:,} points")
        if len(self.unknowns) > MAX_VECTORS:
            raise InputError(f"the question has {len(self.unknowns)} unknown vectors, past the limit of {MAX_VECTORS}")
        known: dict[str, Vector] = {}
        for name, vector in self.definitions.items():
            if not is_name(name) or any(used in self.definitions and used not in known for used in vector.coefficients):
                raise InputError(f"{quoted(name)} must be a name, and be defined by earlier vectors")
            known[name] = written_out(vector, known)
        return known

    @property
    def forms(self) -> Iterator[Form]:
        """Yield the forms that the question states itself."""
        yield from self.quantities
        yield from (sample.value for sampled in self.functions for sample in sampled.samples)
        yield from (condition.form for condition in self.conditions.values())
        yield from (entry for rows in self.matrices.values() for row in rows for entry in row)

    @cached_property
    def unknowns(self) -> list[str]:
        """List the vectors that have no definition."""
        samples = [sample for sampled in self.functions for sample in sampled.samples]
        vectors = [*self.definitions.values(), *(v for sample in samples for v in (sample.point, sample.gradient))]
        names = [name for vector in vectors for name in vector.coefficients]
        names += [name for form in self.forms for _, *pair in form.products for name in pair]
        return [name for name in dict.fromkeys(names) if name not in self.definitions]

    def require_shape(self) -> None:
        count = len(self.conditions) + sum(len(rows) ** 2 for rows in self.matrices.values())
        if count + sum(sampled.most_facts for sampled in self.functions) > MAX_FACTS:
            raise InputError(f"the question has more than the limit of {MAX_FACTS:,} inequalities")
        if not self.quantities or any(len(row) != len(rows) for rows in self.matrices.values() for row in rows):
            raise InputError("a question needs a quantity to bound, and its matrices must be square")
        # Some classes name further vectors after their samples, which must be told apart.
        labels = [sample.label for sampled in self.functions for sample in sampled.samples]
        if len(set(labels)) < len(labels) or not all(label.isascii() and label.isdigit() for label in labels):
            raise InputError("each sample needs a number of its own")
        for name in *self.conditions, *self.matrices:
            require_label(name)
        if not all(is_name(sampled.name) for sampled in self.functions):
            raise InputError("the name of a function is a letter, and then up to 39 letters, digits or underscores")

    def _named_facts(self) -> Iterable[tuple[str, Fact]]:
        for sampled in self.functions:
            yield from sampled.facts()
        yield from ((name, Fact.of(form, equality=equal)) for name, (form, equal) in self.conditions.items())
        for name, rows in self.matrices.items():
            yield from semidefinite(f"semidefinite[{name}]", rows, [str(i + 1) for i in range(len(rows))])

    @cached_property
    def facts(self) -> dict[str, Fact]:
        self.require_shape()
        found: dict[str, Fact] = {}
        for name, fact in self._named_facts():
            if found.setdefault(name, fact) is not fact:
                raise InputError(f"two hypotheses have the name {quoted(name)}")
        return found
