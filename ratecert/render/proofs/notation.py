"""Gives short names to the symbols of a traced run, and says what each of them means."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction

from ratecert.certificates.axioms.classes.base import NOISE, Unknown
from ratecert.certificates.axioms.classes.finite.unknown import SPARE, UnknownMean
from ratecert.certificates.axioms.classes.unknown_sum import UnknownSum
from ratecert.certificates.axioms.model import Model
from ratecert.certificates.core.forms import Form, Vector
from ratecert.certificates.methods.draws import INDICES
from ratecert.render.proofs import tex
from ratecert.render.proofs.squares import Product, factored

SADDLE = {
    "grad_x": ("u", r"\nabla_x f({0})"),
    "grad_y": ("v", r"\nabla_y f({0})"),
    "grad_g": ("w", r"\nabla g({0})"),
    "a": ("a", r"g({0}) - g_\star"),
    "f": ("f", r"f({0}) - f(x_\star, y_\star)"),
    "b": ("b", "g({1}) - f({0})"),
}


def symbols_of(forms: Iterable[Form]) -> tuple[set[str], set[str]]:
    """Return the names of the vectors, and those of the values, that the forms use."""
    listed = list(forms)
    vectors = {name for form in listed for _, *pair in form.products for name in pair}
    return vectors, {name for form in listed for name in form.values} - {"1"}


@dataclass
class Notation:
    """A notation's `order` has the latest gradient first and points last. `points` are named, but are in no form."""

    names: dict[str, str] = field(default_factory=dict)
    meanings: dict[str, str] = field(default_factory=dict)
    definitions: Mapping[str, Vector] = field(default_factory=dict)
    points: dict[str, Vector] = field(default_factory=dict)
    # Each symbol is taken at these points.
    places: dict[str, list[str]] = field(default_factory=dict)
    accent: str = ""

    def letter(self, letter: str, index: str) -> str:
        base = rf"\{self.accent}{{{letter}}}" if self.accent else letter
        index = index.replace("*", r"\star")
        return f"{base}_{index}" if len(index) == 1 else f"{base}_{{{index}}}"

    def add(self, symbol: str, letter: str, index: str, meaning: str) -> None:
        self.names[symbol], self.meanings[symbol] = self.letter(letter, index), meaning

    @property
    def order(self) -> list[str]:
        return list(reversed(self.names))

    def symbols_for(self, name: str) -> list[str]:
        """Return the name, or the symbol that it merely stands for."""
        return [*self.definitions[name].coefficients] if name in self.definitions.keys() - self.names.keys() else [name]

    def short(self, form: Form) -> Form:
        """Rewrite a form without the names that stand for a single symbol."""
        aliases = {name: v for name, v in self.definitions.items() if name not in self.names}
        return form.substitute({name: aliases[name] for name in symbols_of([form])[0] if name in aliases})

    def vector(self, vector: Vector) -> str:
        return tex.total((vector.coefficients[s], name) for s, name in self.names.items() if s in vector.coefficients)

    def _leading(self, vector: Vector) -> str:
        return tex.total((x, self.names[symbol]) for symbol, x in vector.coefficients.items())

    def products(self, products: Iterable[Product]) -> list[tuple[Fraction, str]]:
        return [(x, tex.inner(self._leading(left), self._leading(right))) for x, left, right in products]

    def values(self, form: Form) -> list[tuple[Fraction, str]]:
        return [(x, "" if name == "1" else self.names[name]) for name, x in form.values.items()]

    def expanded(self, form: Form) -> str:
        products = ((x, tex.inner(self.names[a], self.names[b])) for (_, a, b), x in form.products.items())
        return tex.total([*self.values(form), *products])

    def factored(self, form: Form) -> str:
        terms = [*self.values(form), *self.products(factored(form, self.order))]
        return tex.total(sorted(terms, key=lambda term: term[0] < 0))


def _of_sum(notation: Notation, member: UnknownSum, loose: Iterable[str]) -> None:
    notation.definitions = member.definitions
    for symbol in loose:
        if re.fullmatch(r"x\d+|x offset", symbol):
            notation.add(symbol, "z", symbol[1:].replace(" offset", "s"), "")
    samples = [(part, s) for part, listed in zip(member.parts, member.samples, strict=True) for s in listed[1:]]
    numbered = sorted(((part, s) for part, s in samples if s.label.isdigit()), key=lambda pair: int(pair[1].label))
    labels = {name: s.label for _, s in reversed(numbered) for name in s.point.coefficients}
    for name, vector in member.definitions.items():
        if list(vector.coefficients.values()) != [1]:
            notation.add(name, "p" if name in labels else "q", labels.get(name, name[1:]), "")
    for part in member.parts:
        what = "value" if part.operator else "subgradient" if part.set_valued else "gradient"
        notation.add(f"{part.name}*", "s", part.name, rf"the {what} of ${part.name}$ at $x_\star$")
    for index, (symbol, meaning) in enumerate(member.oracle_symbols.items(), 1):
        notation.add(symbol, "e", str(index), meaning)
        notation.places[symbol] = [name for at in re.findall("<(.*?)>", meaning) for name in notation.symbols_for(at)]
    for part, sample in samples:
        if not sample.label.isdigit():
            notation.add(f"least {part.name}", "m", part.name, rf"$\min {part.name} - {part.name}(x_\star)$")
            (point,) = sample.point.coefficients
            notation.meanings[point] = rf"a minimiser of ${part.name}$ alone, less $x_\star$"
            notation.add(f"r{sample.label}", "r", part.name, "the vector of the quadratic's spectrum at that minimiser")
    for part, sample in (pair for pair in numbered if pair[1].label not in member.placed):
        n, f = sample.label, part.name
        alias = [symbol for name in sample.point.coefficients for symbol in notation.symbols_for(name)]
        offset = [f"<{symbol}>" for symbol in alias] if len(alias) < 2 else [f"({notation.vector(sample.point)})"]
        at = " + ".join([r"K x_\star" if part.norm else r"x_\star", *offset])
        kind = "value" if part.operator else "subgradient" if part.set_valued else "gradient"
        found = ", as its prox found it" if n in member.landed and part.set_valued else ""
        less = r", less that at $x_\star$" if len(member.parts) > 1 else ""
        notation.add(f"D{n}", "D", n, rf"the height of ${f}$ at ${at}$ above its tangent at $x_\star$")
        notation.add(f"g{n}", "g", n, f"the {kind} of ${f}$ at ${at}${found}{less}")
        root = rf"$((H - \mu)(L - H))^{{1/2}}$ times the offset of ${at}$ from $x_\star$, for the Hessian $H$ of ${f}$"
        notation.add(f"r{n}", "r", n, root)
        if part.is_relative:
            notation.add(f"H{n}", "H", n, rf"$h({at}) - h(x_\star)$")
        notation.places |= {letter + n: alias for letter in "DgrH"}
    for index, (name, (a, b)) in enumerate(getattr(member, "pairings", {}).items(), 1):
        notation.add(name, "c", str(index), rf"$\langle <{a}>, <{b}> \rangle$")
        notation.places[name] = [a, b]


def _of_saddle(notation: Notation, model: Model, loose: Iterable[str]) -> None:
    notation.names["y*"] = r"y_\star"
    for symbol in loose:
        if symbol.endswith(" offset"):
            notation.add(symbol, "z", symbol[0], "")
        elif symbol.endswith("'"):
            notation.add(symbol, "z", str(len(notation.names)), "")
    spelt = {f"{space}*": rf"{space}_\star" for space in "xy"}
    for space in "xy":
        for point, label in Model.points(model, space).items():
            if label not in spelt:
                spelt[label] = notation.letter(space, label[1:])
                notation.points[spelt[label]] = point
    # A gradient at a later point comes later, so that it leads its square.
    for symbol, (function, _) in sorted(model.evaluations.items(), key=lambda pair: pair[0].partition("(")[::-1]):
        labels, (letter, meaning) = symbol[:-1].partition("(")[2].split(","), SADDLE[function]
        at = notation.places[symbol] = [spelt[label] for label in labels]
        notation.add(
            symbol, letter, ",".join(label[1:] for label in labels), f"${meaning.format(', '.join(at), at[0])}$"
        )


def _of_components(notation: Notation, member: UnknownMean) -> None:
    """Name the symbols of the components, and then the parts of each vector that depends on an index."""
    for symbol, drawn in member.drawn.items():
        notation.add(symbol, "e" if drawn.is_spread else symbol[0], symbol[1:], "")
    for symbol, drawn in member.drawn.items():
        points = f" ${', '.join(map(notation.vector, drawn.points))}$" if drawn.points else ""
        whose = f", for the component ${drawn.component}$" if drawn.component else ""
        less = ", less the mean over the components" if drawn.is_spread else ""
        notation.meanings[symbol] = f"{drawn.meaning}{points}{whose}{less}"
        notation.places[symbol] = [name for point in drawn.points for name in point.coefficients]
        if drawn.component and not drawn.is_spread:
            height = (
                f"that component's height above its tangent at the solution, where ${notation.names[symbol]}$ is taken"
            )
            notation.add(f"height of {symbol}", "H", symbol[1:], height)
            notation.places[f"height of {symbol}"] = [symbol]
    for symbol in dict.fromkeys([*(name for name, _, _ in member.evaluations()), *member.drawn]):
        letter, _, subscript = (whole := notation.names[symbol]).partition("_")
        for index, part in member.parts_of(symbol).items():
            if part != symbol:
                notation.names[part] = f"{letter}_{{{subscript.strip('{}')},{('', *INDICES, SPARE).index(index)}}}"
                role = f"the change that ${index}$ makes to" if index else "the expected value of"
                notation.meanings[part], notation.places[part] = f"{role} ${whole}$", [symbol]


def notation_of(member: Unknown, vectors: Iterable[Vector], accent: str = "") -> Notation:
    """Name a run's symbols, given the first state's `vectors`. An accent keeps them apart from another run's."""
    notation = Notation({"x*": r"x_\star"}, accent=accent)
    # Stating a fact may bring further symbols.
    facts = member.facts()
    for fact in facts.values() if hasattr(member, "pairings") else ():
        fact.build()
    loose = {symbol for vector in vectors for symbol in vector.coefficients}
    if isinstance(member, UnknownSum):
        loose |= {symbol for samples in member.samples for s in samples for symbol in s.point.coefficients}
        loose |= {symbol for vector in member.definitions.values() for symbol in vector.coefficients}
    errors = [name[len("variance(") : -1] for name in facts if name.startswith("variance(")]
    for error in errors:
        count = error.removeprefix(NOISE)
        notation.add(error, r"\xi", count, f"the error in noisy call {count}")
    if isinstance(member, UnknownSum):
        _of_sum(notation, member, sorted(loose))
    else:
        _of_saddle(notation, vars(member)["model"], sorted(loose))
    if isinstance(member, UnknownMean):
        _of_components(notation, member)
    for symbol, meaning in notation.meanings.items():  # A point may be a symbol that was named after it.
        notation.meanings[symbol] = re.sub(
            "<(.*?)>", lambda at: notation.names[notation.symbols_for(at[1])[0]], meaning
        )
    # Errors come after the points that they move, and before the gradients.
    first = [symbol for symbol in notation.names if not notation.meanings.get(symbol)]
    notation.names = {symbol: notation.names[symbol] for symbol in first} | notation.names
    return notation
