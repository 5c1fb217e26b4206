"""Reads what may be known of a finite sum beyond the constants of each component.

`L_mean` is the mean's own constant. `L_rms` bounds the root mean square, over the components, of the change of a
gradient for each unit of distance. By Jensen's inequality it is a constant of the mean too.
By blocks, `L_yx_rms` takes the place of `L_xy_rms` for grad_y f_i in x, since those two mean squares may differ.
"""

from fractions import Fraction

from ratecert.certificates.axioms.classes.blocks import BLOCKS
from ratecert.certificates.core.errors import InputError
from ratecert.certificates.format.rationals import Weights, exact_text

SUFFIXES, TURNED = ("rms", "mean"), "L_yx_rms"


def own_constants(spaces: str) -> tuple[str, ...]:
    names = ("L",) if spaces == "x" else ("L", *BLOCKS["L"])
    finer = (f"{name}_{suffix}" for suffix in SUFFIXES for name in names)
    return ("n", *finer, "mu_mean" if spaces == "x" else TURNED)


def count_of(constants: Weights) -> Fraction:
    """Return n. No inequality needs it to be whole, so a theorem may take it as a real number."""
    if "n" not in constants:
        raise InputError("missing constant: a finite sum needs n, the number of its components")
    if constants["n"] < 1:
        raise InputError(f"n counts the components, so it must be at least 1, not {exact_text(constants['n'])}")
    return constants["n"]


def finer(constants: Weights, name: str, each: Fraction, least: Fraction) -> tuple[Fraction, Fraction]:
    """Return the constants in the root mean square and of the mean. None that is given may lie below `least`."""
    found = [each]
    for suffix in SUFFIXES:
        given = next((key for key in (f"{name}_{suffix}", f"L_{suffix}") if key in constants), None)
        if given and (constants[given] < least or (constants[given] <= 0 and name != "L_xy")):
            allowed = f"at least {exact_text(least)}" if least or name == "L_xy" else "positive"
            raise InputError(f"{given} must be {allowed} with these constants, not {exact_text(constants[given])}")
        found.append(min(found[-1], constants[given]) if given else found[-1])
    return found[1], found[2]
