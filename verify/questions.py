"""A question about a rate, validated before any solver is loaded."""

from dataclasses import dataclass
from fractions import Fraction

from ratecert.certificates.claims import Weights, require_given
from ratecert.certificates.errors import InputError, require_known
from ratecert.certificates.methods import METHODS
from ratecert.certificates.rationals import exact_text
from ratecert.verify.lemmas import agda

ENGINES = ("sdp", "lemma")


@dataclass(frozen=True)
class Question:
    """`given` holds the constants and any of the steps. Without a `rate`, the best one is sought."""

    method: str
    class_name: str
    given: Weights
    engine: str | None = None
    lemma: str | None = None
    rate: Fraction | None = None
    solver: str = "clarabel"

    def __post_init__(self) -> None:
        require_given(self.method, self.class_name, self.given)
        if self.engine is not None:
            require_known("engine", self.engine, ENGINES)
        if self.lemma is not None:
            require_known("lemma", self.lemma, agda.LEMMAS)
            if self.engine == "sdp":
                raise InputError(f"the lemma {self.lemma} cannot be used with the engine sdp")
        if not (self.by_sdp or self.lemmas):
            raise InputError(
                f"the lemmas are about {agda.METHOD} on {agda.CLASS}, not {self.method} on {self.class_name}"
            )
        if self.rate is not None and not 0 <= self.rate < 1:
            raise InputError(f"the rate must be at least 0 and below 1, not {exact_text(self.rate)}")

    @property
    def by_sdp(self) -> bool:
        return self.engine != "lemma" and self.lemma is None

    @property
    def lemmas(self) -> list[str]:
        if self.engine == "sdp" or (self.method, self.class_name) != (agda.METHOD, agda.CLASS):
            return []
        return [self.lemma] if self.lemma else list(agda.LEMMAS)

    @property
    def left_out(self) -> list[str]:
        return [name for name in METHODS[self.method].steps if name not in self.given]
