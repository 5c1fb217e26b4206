"""The constants that a run is certified for: the problem's, except where the user states their own."""

from collections.abc import Collection
from fractions import Fraction

from ratecert.certificates.classes.blocks import BLOCKS, Blocks
from ratecert.certificates.rationals import exact_text
from ratecert.certificates.settings import Weights


def _by_blocks(known: Weights) -> bool:
    return "L_xy" in known


def kept(known: Weights, given: Collection[str]) -> dict[str, Fraction]:
    """The problem's constants that the user does not replace; `mu` and `L` replace all their blocks."""
    replaced = {*given, *(block for joint in BLOCKS if joint in given for block in BLOCKS[joint])}
    return {name: value for name, value in known.items() if name not in replaced}


def for_formulas(known: Weights, given: Collection[str]) -> dict[str, Fraction]:
    """What a formula may use: those, and `mu` or `L` where the user has left all of its blocks alone."""
    values = kept(known, given)
    return values | {joint: getattr(Blocks.read(known), joint) for joint in BLOCKS if set(BLOCKS[joint]) <= set(values)}


def overclaims(known: Weights, parameters: Weights, constants: Collection[str]) -> list[str]:
    claimed = (
        vars(Blocks.read(parameters)) if _by_blocks(known) else {n: x for n, x in parameters.items() if n in constants}
    )
    bolder = [
        f"{name} = {exact_text(value)} (known: {exact_text(known[name]) if name in known else 'none'})"
        for name, value in claimed.items()
        if name not in known or (value > known[name] if name.startswith("mu") else value < known[name])
    ]
    return [f"the constants claim more than is known of the problem: {', '.join(bolder)}"] if bolder else []
