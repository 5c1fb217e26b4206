"""Adds the descent lemma beside each sharper fact, since those leave squares whose signs vary with the steps."""

from collections.abc import Collection
from dataclasses import replace

from ratecert.certificates.axioms.classes.base import Unknown
from ratecert.certificates.claims.contraction import Requirement
from ratecert.certificates.core.forms import Form


def descents(member: Unknown, facts: Collection[str]) -> dict[str, Form]:
    listed = member.descents().items()
    return {name: form.substitute(member.definitions) for name, form in listed if name.partition("-")[2] in facts}


def with_descents(owed: Requirement) -> Requirement:
    assert owed.member is not None
    return replace(owed, facts={**owed.facts, **descents(owed.member, owed.facts)})
