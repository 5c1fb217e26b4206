"""Puts into words what a step on a finite sum draws, and how its run starts."""

from collections.abc import Callable, Sequence
from fractions import Fraction

from ratecert.certificates.format.rationals import Weights, sum_text
from ratecert.certificates.methods.draws import gradient_shares, is_pick, parted
from ratecert.certificates.methods.recurrence import Call, Recurrence, at_rest


def _call_text(call: Call, points: Sequence[str], spell: Callable[[Weights], str]) -> str:
    name, draw = parted(call.oracle)
    step = (spell({"": call.step}).strip() or "1") if call.step else ""
    if is_pick(call):
        return f"{points[0]} if the coin {draw} falls heads, or else {points[1]}"
    if name in ("row", "mean"):
        return f"{points[0]}[{draw}]" if draw else f"the mean of the rows of {points[0]}"
    if name == "write":
        return f"{points[0]} with {points[1]} in the row {draw}"
    return f"prox of {step} f_{draw} at {points[0]}" if name == "prox" else f"{name} f_{draw}({', '.join(points)})"


def drawn_call(step: Recurrence, call: Call, points: Sequence[str], spell: Callable[[Weights], str]) -> str:
    """Describe a call that uses an index, a coin or a table. The first to use an index or a coin says what that is."""
    text, draw = _call_text(call, points, spell), parted(call.oracle)[1]
    if not draw or call is not next(each for each in step.calls if parted(each.oracle)[1] == draw):
        return text
    if call.step and is_pick(call):
        return f"{text}, for a fresh coin with the probability {spell({'': call.step}).strip() or 1} of heads"
    return f"{text}, for a fresh index {draw} that is uniform from 1 to n"


def table_starts(step: Recurrence) -> str:
    """Say what the tables hold at rest, in a clause that follows "at rest"."""
    start, rows = at_rest([step]), []
    for name, share in gradient_shares(step).items():
        weights: dict[str, Fraction] = {"x_0": start[name], "grad f_i(x_0)": share}
        rows.append(
            f"{name}[i] = {sum_text({key: x for key, x in weights.items() if x}) if any(weights.values()) else 0}"
        )
    return f", with {' and '.join(rows)} for every i" if rows else ""
