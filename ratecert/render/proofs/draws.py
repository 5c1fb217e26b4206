"""Writes out what is random in a step on a finite sum: its calls, the parts of its symbols, and a witness's moments."""

from collections.abc import Sequence
from fractions import Fraction

from ratecert.certificates.methods.draws import INDICES, chances, indices, is_pick, parted
from ratecert.certificates.methods.recurrence import TABLE, Call, Recurrence, State
from ratecert.certificates.settings.setting import Setting
from ratecert.certificates.witnesses.families import Quadratic
from ratecert.certificates.witnesses.moments import expected_metrics
from ratecert.certificates.witnesses.sequences import minimal_polynomial
from ratecert.render.proofs import tex
from ratecert.render.proofs.document import Block, Display, Math, item, say

IN_PARTS = (
    "Everything below is an expected value over the indices, given the state. Reveal the indices one by one. A vector "
    "that depends on them is its expected value plus the change that each index makes to it, and these parts are "
    "orthogonal. So an expected inner product is written as the sum of those between like parts."
)


def drawn_call(call: Call, points: Sequence[str]) -> str:
    """Write the right side of a call that uses an index, a coin or a table."""
    name, draw = parted(call.oracle)
    listed = ", ".join(points)
    if is_pick(call) or name in ("row", "write", "mean"):
        return rf"= \operatorname{{{name.partition('_')[0]}}}{f'_{draw}' if draw else ''}({listed})"
    if name == "prox":
        return rf"= \operatorname{{prox}}_{{{tex.total([(call.step or 1, f'f_{draw}')])}}}({listed})"
    return rf"= \nabla{name.removeprefix('grad')} f_{draw}({listed})"


def draws_blocks(step: Recurrence) -> list[Block]:
    lines = [f"The index ${index}$ is uniform from 1 to $n$." for index in indices(step)]
    lines += [
        rf"With probability ${tex.number(chance)}$ the coin ${coin}$ falls heads, and then "
        rf"$\operatorname{{pick}}_{coin}$ is its first argument, or else its second."
        for coin, chance in chances(step).items()
    ]
    if TABLE in step.spaces.values():
        lines.append("A table has a row for each component. A step may read one, write one, or take the mean of all.")
    return [say(" ".join([*lines, "Each step draws afresh, and all draws are independent."]))]


def visible(step: Recurrence, state: State) -> State:
    """Show each table by its row at the index that the step writes."""
    index = (indices(step, "write") or INDICES)[0]
    return {name: held.row(index) if held.space == TABLE else held for name, held in state.items()}


def moments_blocks(setting: Setting, witness: Quadratic, metric: str, limit: Fraction) -> list[Block]:
    polynomial = minimal_polynomial(values := expected_metrics(setting, witness, metric))
    powers = ["", "z", *(f"z^{{{n}}}" for n in range(2, len(polynomial)))][: len(polynomial)]
    return [
        say(
            "These components are in the class, and on them each outcome of a step is an affine map. So the second "
            "moments of the state obey a linear recurrence. Up to a positive factor, the expected metric begins:"
        ),
        *(item(f"$k = {k}$: ", Math(tex.number(value))) for k, value in enumerate(values[:3])),
        say("The least recurrence of this sequence has the polynomial"),
        Display([("P(z)", f"= {tex.total(zip(polynomial, powers[::-1], strict=True))}.")]),
        say(
            f"By the Schur-Cohn test, $P$ has a root of modulus at least ${tex.number(limit)}$. "
            "Every root of a least recurrence is present in its sequence, and so the claim follows."
        ),
    ]
