"""What the checker needs from a function class."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import ClassVar, Protocol

from ratecert.certificates.algebra import Form, Vector
from ratecert.certificates.model import Model
from ratecert.certificates.recurrence import Signature, State

Facts = Iterator[tuple[str, Form]]


class LinearMember(Protocol):
    """A concrete member whose oracles are linear and whose metrics are quadratic forms.

    Its vectors have the orthonormal basis "0", "1", ..., and its one solution is the origin.
    """

    dimensions: Mapping[str, int]

    def call(self, oracle: str, *points: Vector) -> Vector: ...

    def metrics(self, state: State) -> Mapping[str, Fraction]: ...

    def in_words(self) -> str: ...


class FunctionClass(ABC):
    name: ClassVar[str]
    constant_names: ClassVar[tuple[str, ...]]
    oracles: ClassVar[Mapping[str, Signature]]
    metric_name: ClassVar[str]
    metric_words: ClassVar[Mapping[str, str]]

    @abstractmethod
    def __init__(self, constants: Mapping[str, Fraction]) -> None:
        """Refuse constants that are missing, unused or out of range."""

    @abstractmethod
    def call(self, model: Model, oracle: str, *points: Vector) -> Vector:
        """Evaluate an oracle of the unknown member."""

    @abstractmethod
    def terms(self, model: Model, state: State) -> dict[str, Form]:
        """The named functions of the state from which V may be built."""

    @abstractmethod
    def metric(self, model: Model, state: State) -> Form:
        """The nonnegative quantity that V must bound."""

    @abstractmethod
    def inequalities(self, model: Model) -> Facts:
        """Named forms that are nonnegative for every member, at all the points that the model has seen."""

    @abstractmethod
    def member(self, coefficients: Mapping[str, Fraction]) -> LinearMember:
        """The quadratic with these coefficients. Rejects one that lies outside the class."""

    @abstractmethod
    def in_words(self) -> str:
        """The members, as a phrase that follows "every"."""

    @abstractmethod
    def term_words(self) -> str:
        """What the names in V mean."""
