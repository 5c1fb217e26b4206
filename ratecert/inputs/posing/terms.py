"""Records the samples of one declared function or operator."""

from collections.abc import Iterator

from ratecert.certificates.axioms.inequalities import Sample
from ratecert.certificates.core.forms import ZERO, Form, Vector
from ratecert.certificates.format.rationals import Weights
from ratecert.certificates.settings.sampled import ANYWHERE, LEAST, Sampled, part_of
from ratecert.inputs.posing.sheet import ORIGIN, Sheet


def _index(place: Vector) -> str:
    """Return what tells a named point from the others, as 3 does x3."""
    return "".join(place.coefficients).removeprefix("x").strip("_")[:15]


class Term:
    """A term without a class is bound only by what the user requires of it."""

    def __init__(self, sheet: Sheet, name: str, class_name: str | None, constants: Weights, *, operator: bool) -> None:
        self._sheet, self.name, self.operator = sheet, name, operator
        self._class_name, self._constants = class_name, constants
        part = None if class_name is None else part_of(class_name, constants)
        self.is_map, self.indicator = bool(part and part.is_map), bool(part and part.indicator)
        self.monotone, self.single_valued = bool(part and part.monotone), bool(part and not part.set_valued)
        self._samples, self._roles = list[Sample](), list[str]()
        # Each point has the sample that a prox last found there, or else its first.
        self.known: dict[Vector, Sample] = {}
        self._anywhere: dict[Vector, Sample] = {}
        sheet.functions.append(self._closing)
        if part and any(kind.own_minimum for kind in part.kinds):
            self.least()

    @property
    def samples(self) -> list[Sample]:
        return [sample for sample, role in zip(self._samples, self._roles, strict=True) if role != ANYWHERE]

    def fresh_gradient(self, place: Vector = ORIGIN) -> Vector:
        like_place = f"g{_index(place)}"
        return self._sheet.vector(
            like_place if like_place[1:].isdigit() and like_place not in self._sheet.names else None, "g"
        )

    def record(self, place: Vector, gradient: Vector, role: str = "", *, replacing: bool = True) -> Sample:
        """Note a sample at a named point."""
        label, before = self._sheet.sample_label(), self.known.get(place)
        has_no_value = self.operator or (self.indicator and role != ANYWHERE)
        value = ZERO if has_no_value else before.value if before else self._fresh_value(place)
        sample = Sample(label, place, self._sheet.short(gradient, "g"), value)
        self._samples.append(sample)
        self._roles.append(role)
        if replacing or not before:
            (self._anywhere if role == ANYWHERE else self.known)[place] = sample
        return sample

    def _fresh_value(self, place: Vector) -> Form:
        return Form.value(self._sheet.names.unique(f"{self.name[:15]}_{_index(place) or 0}"))

    def at(self, place: Vector, *, anew: bool = False) -> Sample:
        if place in self.known and (self.single_valued or not anew):
            return self.known[place]
        return self.record(place, self.fresh_gradient(place), replacing=False)

    def value(self, place: Vector) -> Form:
        """Asking for an indicator's value does not assume that the point lies in its set."""
        if self.indicator and place not in self.known:
            found = self._anywhere.get(place) or self.record(place, self.fresh_gradient(place), ANYWHERE)
        else:
            found = self.at(place)
        value: Form = found.value
        return value

    def least(self, name: str | None = None) -> Sample:
        if LEAST not in self._roles:
            self.record(self._sheet.vector(name or "x_star", "x"), ORIGIN, LEAST)
        return self._samples[self._roles.index(LEAST)]

    def _closing(self) -> Iterator[Sampled]:
        if self._class_name:
            yield Sampled(self.name, self._class_name, self._constants, list(self._samples), list(self._roles))
