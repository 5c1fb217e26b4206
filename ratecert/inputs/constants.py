"""Finds the constants that a run is certified for: the problem's, except where the user states their own."""

from collections.abc import Collection
from fractions import Fraction

from ratecert.certificates.axioms.classes.blocks import BLOCKS, Blocks
from ratecert.certificates.axioms.noise import NOISE_BLOCKS
from ratecert.certificates.format.rationals import Weights, exact_text

_FINER = {"L_rms": ("L_xx_rms", "L_xy_rms", "L_yx_rms", "L_yy_rms"), "L_mean": ("L_xx_mean", "L_xy_mean", "L_yy_mean")}
_JOINTS = {**BLOCKS, **NOISE_BLOCKS, **_FINER}
# Any value of these holds of a convex problem with exact oracles.
_GRANTED = ("eps", "delta", "rho")


def _by_blocks(known: Weights) -> bool:
    return "L_xy" in known


def kept(known: Weights, given: Collection[str]) -> dict[str, Fraction]:
    """Return the problem's constants that the user does not replace. A joint one, such as `mu`, replaces its blocks."""
    replaced = {*given, *(block for joint in _JOINTS if joint in given for block in _JOINTS[joint])}
    return {name: value for name, value in known.items() if name not in replaced}


def for_formulas(known: Weights, given: Collection[str]) -> dict[str, Fraction]:
    """Return what a formula may use: the kept constants, and `mu` or `L` where all of its blocks are kept."""
    values = kept(known, given)
    joints = (joint for joint in BLOCKS if set(BLOCKS[joint]) <= set(values))
    return values | {joint: (min if joint == "mu" else max)(map(values.__getitem__, BLOCKS[joint])) for joint in joints}


def _variances(constants: Weights, by_blocks: bool) -> dict[str, Fraction]:
    return {
        name: constants.get(name, constants.get(joint, Fraction(0)))
        for joint, blocks in NOISE_BLOCKS.items()
        for name in (blocks if by_blocks else [joint])
    }


def _finer(constants: Weights) -> dict[str, Fraction]:
    """Return the blocks that are stated of a finite sum's mean, or in the mean square."""
    stated = ((block, block if block in constants else joint) for joint in _FINER for block in _FINER[joint])
    found = {block: constants[name] for block, name in stated if name in constants}
    if "L_xy_rms" in constants and "L_yx_rms" not in constants:
        found["L_yx_rms"] = constants["L_xy_rms"]
    return found


def overclaims(known: Weights, parameters: Weights, constants: Collection[str]) -> list[str]:
    blocks = _by_blocks(known)
    claimed = {name: x for name, x in parameters.items() if name in constants and not name.startswith(_GRANTED)}
    if blocks:
        stated = vars((Blocks.read if "mu_x" in known else Blocks.read_flat)(parameters))
        claimed = {name: x for name, x in stated.items() if name in known}
        claimed, known = claimed | _finer(parameters), {**known, **_finer(known)}
    claimed, known = claimed | _variances(parameters, blocks), {**known, **_variances(known, blocks)}
    bolder = [
        f"{name} = {exact_text(value)} (known: {exact_text(known[name]) if name in known else 'none'})"
        for name, value in claimed.items()
        if name not in known or (value > known[name] if name.startswith("mu") else value < known[name])
    ]
    return [f"the constants claim more than is known of the problem: {', '.join(bolder)}"] if bolder else []
