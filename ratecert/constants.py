"""The constants that a run is certified for: the problem's, except where the user states their own."""

from collections.abc import Collection
from fractions import Fraction

from ratecert.certificates.claims import Weights
from ratecert.certificates.classes.blocks import BLOCKS, Blocks
from ratecert.certificates.rationals import exact_text


def kept(known: Weights, given: Collection[str]) -> dict[str, Fraction]:
    """The problem's blocks that the user does not replace; `mu` and `L` replace all of theirs."""
    return {
        block: known[block] for joint in BLOCKS if joint not in given for block in BLOCKS[joint] if block not in given
    }


def for_formulas(known: Weights, given: Collection[str]) -> dict[str, Fraction]:
    """What a formula may use: those blocks, and `mu` or `L` where the user has left all of its blocks alone."""
    values, blocks = kept(known, given), Blocks.read(known)
    return values | {joint: getattr(blocks, joint) for joint in BLOCKS if set(BLOCKS[joint]) <= set(values)}


def overclaims(known: Weights, parameters: Weights) -> list[str]:
    claimed = vars(Blocks.read(parameters))
    bolder = [
        f"{block} = {exact_text(value)} (known: {exact_text(known[block])})"
        for block, value in claimed.items()
        if (value > known[block] if block in BLOCKS["mu"] else value < known[block])
    ]
    return [f"the constants claim more than is known of the problem: {', '.join(bolder)}"] if bolder else []
