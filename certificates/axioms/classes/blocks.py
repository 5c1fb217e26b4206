"""Reads the constants of a min-max class, which are given jointly or by blocks."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Self

from ratecert.certificates.core.errors import InputError
from ratecert.certificates.format.rationals import exact_text

BLOCKS = {"mu": ("mu_x", "mu_y"), "L": ("L_xx", "L_xy", "L_yy")}


@dataclass(frozen=True)
class Blocks:
    mu_x: Fraction
    mu_y: Fraction
    L_xx: Fraction
    L_xy: Fraction
    L_yy: Fraction

    @classmethod
    def read(cls, constants: Mapping[str, Fraction]) -> Self:
        """Read the constants, where `mu` and `L` stand for each of their blocks that is not given."""
        source = {block: block if block in constants else joint for joint in BLOCKS for block in BLOCKS[joint]}
        for joint, blocks in BLOCKS.items():
            missing = [block for block in blocks if block not in constants]
            if missing and joint not in constants:
                raise InputError(f"missing constant: give {joint}, or {' and '.join(missing)}")
            if not missing and joint in constants:
                raise InputError(f"{joint} has no effect beside {' and '.join(blocks)}: leave it out")
        for name in source.values():
            if constants[name] < 0 or (constants[name] == 0 and name != "L_xy"):
                allowed = "at least 0" if name == "L_xy" else "positive"
                raise InputError(f"{name} must be {allowed}, not {exact_text(constants[name])}")
        for mu, L in (source["mu_x"], source["L_xx"]), (source["mu_y"], source["L_yy"]):
            if constants[mu] > constants[L]:
                raise InputError(f"{mu} = {exact_text(constants[mu])} exceeds {L} = {exact_text(constants[L])}")
        return cls(**{block: constants[name] for block, name in source.items()})

    @classmethod
    def read_flat(cls, constants: Mapping[str, Fraction]) -> Self:
        """Read L or its blocks, where there is no least curvature. A block may then be 0."""
        if "L" in constants and constants.keys() >= {*BLOCKS["L"]}:
            raise InputError(f"L has no effect beside {' and '.join(BLOCKS['L'])}: leave it out")
        if missing := [block for block in BLOCKS["L"] if block not in constants and "L" not in constants]:
            raise InputError(f"missing constant: give L, or {' and '.join(missing)}")
        values = [constants[block if block in constants else "L"] for block in BLOCKS["L"]]
        if any(x < 0 for x in values) or not any(values):
            raise InputError("L and its blocks must be at least 0, and not all of them 0")
        return cls(Fraction(0), Fraction(0), *values)

    @property
    def mu(self) -> Fraction:
        return min(self.mu_x, self.mu_y)

    @property
    def L(self) -> Fraction:
        return max(self.L_xx, self.L_xy, self.L_yy)

    @property
    def L_g(self) -> Fraction:
        """Return the largest curvature that g = max_y f may have."""
        return self.L_xx + self.L_xy**2 / self.mu_y
