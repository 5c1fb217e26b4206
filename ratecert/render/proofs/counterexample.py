"""Writes out why a method fails on a member of its class."""

from collections.abc import Iterable, Sequence
from fractions import Fraction

from ratecert.certificates.axioms.classes.unknown_sum import UnknownSum
from ratecert.certificates.claims.counterexample import Counterexample
from ratecert.certificates.core.forms import Vector
from ratecert.certificates.methods.recurrence import State
from ratecert.certificates.settings.setting import Setting
from ratecert.certificates.text.rate import witness_text
from ratecert.certificates.witnesses.cones import growth
from ratecert.certificates.witnesses.families import Interpolated, Piecewise, Quadratic
from ratecert.certificates.witnesses.members import member_of
from ratecert.certificates.witnesses.replay import modes
from ratecert.certificates.witnesses.samples import Assignment, unknown_cycle
from ratecert.render.proofs import tex
from ratecert.render.proofs.document import Block, Display, Heading, Math, Span, Words, item, say
from ratecert.render.proofs.draws import moments_blocks
from ratecert.render.proofs.settings import metric_span, setting_blocks, without_noise


def _point(coordinates: Iterable[Fraction]) -> str:
    shown = list(map(tex.number, coordinates))
    return shown[0] if len(shown) == 1 else f"({', '.join(shown)})"


def _state(coordinates: dict[str, Sequence[Fraction]]) -> str:
    return r", \quad ".join(f"{tex.variable(name)} = {_point(point)}" for name, point in coordinates.items())


def _quadratic(setting: Setting, witness: Quadratic, metric: str, limit: Fraction) -> list[Block]:
    member, step = member_of(setting.function_class, witness.coefficients), setting.recurrence
    state: State = {name: Vector.of(space, witness.start[name]) for name, space in step.spaces.items()}
    run = []
    for k in range(3):
        shown = {name: [v.coordinate(i) for i in range(member.dimensions[v.space])] for name, v in state.items()}
        run.append(item(f"$k = {k}$: ", Math(_state(dict(shown)))))
        state = member.advance(step, state)
    polynomial = modes(setting, witness, metric)
    degree, scale = len(polynomial) - 1, polynomial[0]
    powers = ["", "z", *(f"z^{{{n}}}" for n in range(2, degree + 1))][: degree + 1]
    return [
        say("This function is in the class, and on it a step is an affine map. The run begins:"),
        *run,
        say(
            "The quantity ",
            metric_span(setting, metric),
            " is a sum of squares, so it is at least a fixed multiple of the square of its slope along any coordinate. "
            "Along the run each slope obeys a linear recurrence. The roots of the least such recurrences, squared, are "
            "the roots of",
        ),
        Display([("P(z)", f"= {tex.total((x / scale, z) for x, z in zip(polynomial, powers[::-1], strict=True))}.")]),
        say(
            f"By the Schur-Cohn test, $P$ has a root of modulus at least ${tex.number(limit)}$. "
            "Every root of a least recurrence is present in its sequence, and so the claim follows."
        ),
    ]


def _piecewise(setting: Setting, witness: Piecewise) -> list[Block]:
    factor = tex.number(growth(setting, witness))
    return [
        say("This function is in the class. Take the cone of states that these rays span:"),
        *(item(Math(_state({name: [x] for name, x in ray.items()}))) for ray in witness.rays),
        say(
            f"For {witness.period} steps every ray meets the same curvatures, so these steps are linear on the cone. "
            "They take each ray to a nonnegative combination of the rays, with weights that sum to at least"
        ),
        Display([("G", f"= {factor}.")]),
        say(
            "The iterate has one strict sign on the cone, so it is at least a fixed multiple of the weights' sum. "
            "After $n$ periods its square is thus at least a fixed multiple of $G^{2n}$, and the claim follows."
        ),
    ]


def _cycle(setting: Setting, witness: Interpolated) -> list[Block]:
    member, states = unknown_cycle(setting, witness.period or 0)
    value, rows = Assignment(member, witness), []
    if isinstance(member, UnknownSum):
        for part, samples in zip(member.parts, member.samples, strict=True):
            for sample in samples[1:]:
                (name,) = sample.point.coefficients or [""]
                point = value.coordinates(member.definitions.get(name, sample.point))
                kind, slope = "value" if part.operator else "gradient", _point(value.coordinates(sample.gradient))
                height: list[Span] = [] if part.operator else [" and the value ", Math(tex.number(value(sample.value)))]
                rows.append(
                    item("At ", Math(_point(point)), f", ${part.name}$ has the {kind} ", Math(slope), *height, ".")
                )
    first = {name: value.coordinates(vector) for name, vector in states[0].items()}
    return [
        say(r"Put $x_\star$ at the origin, with the value 0, and take these samples:"),
        *rows,
        say(
            "They obey every interpolation inequality of the class, so some member passes through them. From ",
            Math(_state(dict(first))),
            f" the method visits them in turn. The iterate moves, and after {witness.period} steps the state is the "
            "same again. So the iterates do not converge.",
        ),
    ]


def counterexample_blocks(claim: Counterexample) -> list[Block]:
    witness = claim.witness
    blocks = [Heading("Counterexample"), *setting_blocks(claim.setting)]
    blocks += [
        say(without_noise(claim.setting), Words(witness_text(claim.setting, claim.metric, claim.limit, witness))),
        Heading("Proof"),
    ]
    if isinstance(witness, Quadratic):
        shown = moments_blocks if claim.setting.function_class.is_finite_sum else _quadratic
        return blocks + shown(claim.setting, witness, claim.metric, claim.limit)
    if isinstance(witness, Piecewise):
        return blocks + _piecewise(claim.setting, witness)
    return blocks + (_cycle(claim.setting, witness) if witness else [])
