"""Writes out the method, the class and the measured quantities, as a statement needs them."""

from collections.abc import Mapping
from fractions import Fraction

from ratecert.certificates.axioms.classes.sums import Sum
from ratecert.certificates.axioms.oracles import ORACLES
from ratecert.certificates.axioms.quantities import is_formula
from ratecert.certificates.core.forms import Vector
from ratecert.certificates.methods.recurrence import Call, Recurrence, State, iterates
from ratecert.certificates.settings.setting import Setting
from ratecert.certificates.text.settings import setting_text
from ratecert.render.proofs import tex
from ratecert.render.proofs.document import Block, Display, Math, Name, Omission, Span, Words, quoted_words, say
from ratecert.render.proofs.draws import drawn_call, draws_blocks
from ratecert.render.proofs.notation import Notation

SHOWN_STEPS = 12


def _oracle(setting: Setting, call: Call) -> str:
    oracle, members = ORACLES[call.oracle], setting.function_class
    term, label = members.term_names[call.term], oracle.label(members.is_operator(call.term))
    return oracle.tex.format(term=term, label=label, scaled_term=tex.total([(call.step or 1, term)]))


def without_noise(setting: Setting) -> str:
    return "Without noise: " if setting.noise else ""


def _rows(setting: Setting, step: Recurrence) -> list[tuple[str, str]]:
    names = {name: tex.variable(name) for name in step.successor}
    names |= {call.result: f"d_{{{index}}}" for index, call in enumerate(step.calls, 1)}

    def text(vector: Vector) -> str:
        return tex.total((vector.coefficients.get(name, 0), shown) for name, shown in names.items())

    def asked(call: Call) -> str:
        points = list(map(text, call.points))
        return f"{_oracle(setting, call)}({', '.join(points)})" if call.oracle in ORACLES else drawn_call(call, points)

    calls = [(names[call.result], asked(call)) for call in step.calls]
    return calls + [(f"{names[name]}'", f"= {text(new)}") for name, new in step.successor.items()]


def class_blocks(setting: Setting) -> list[Block]:
    """Describe the class in the checker's words, which come after those on the method."""
    lines = setting_text(setting).splitlines()[1:]
    kept = [line.strip() for line in lines if line.startswith(("Class: ", "Noise: ", "  A call "))]
    blocks, members = quoted_words("\n".join(kept)), setting.function_class
    if members.name == "convex-concave":
        return blocks
    if not isinstance(members, Sum):
        return [*blocks, say(r"Write $g(x) = \max_y f(x, y)$, and $g_\star$ for its least value.")]
    rigid = [
        say(f"So ${part.name}$ has the curvature ${tex.number(part.rigid)}$ throughout, and its oracle is written out.")
        for part in members.parts
        if part.rigid is not None
    ]
    return [*blocks, *rigid]


def listed(values: Mapping[str, Fraction], suffix: str = "") -> list[Span]:
    spans: list[Span] = []
    for name, value in values.items():
        spans += [", " if spans else " with ", Name(name), " = ", Math(tex.number(value) + suffix)]
    return spans


def setting_blocks(setting: Setting) -> list[Block]:
    own = " The claim is about this recurrence, whatever its name and steps." if ":" in setting.method else ""
    blocks: list[Block] = [say("Method: ", Name(setting.method), *listed(setting.steps), f".{own}")]
    for k, step in enumerate(setting.schedule[:SHOWN_STEPS]):
        blocks += [say(f"Step {k} is" if setting.schedule[1:] else "Each step is"), Display(_rows(setting, step))]
    if setting.function_class.is_finite_sum:
        blocks += draws_blocks(setting.recurrence)
    if setting.schedule[SHOWN_STEPS:]:
        blocks.append(Omission(f"the steps up to {len(setting.schedule) - 1}, which the certificate holds."))
    for space, name in iterates(setting.recurrence.spaces).items():
        if name != space:
            blocks.append(say(f"In what follows, ${space}$ is the variable ", Name(name), "."))
    return blocks + class_blocks(setting)


def metric_span(setting: Setting, metric: str) -> Span:
    words = setting.words(metric)
    if " the " in words or is_formula(metric):
        return Words(words)
    for old, new in ("*", r"_\star"), ("|", r"\|"), ("grad", r"\nabla"):
        words = words.replace(old, new)
    return Math(words)


def state_rows(notation: Notation, state: State, mark: str = "") -> list[tuple[str, str]]:
    return [(tex.variable(name) + mark, f"= {notation.vector(vector)}") for name, vector in state.items()]
