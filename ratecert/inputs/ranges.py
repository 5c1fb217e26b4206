"""Reads ranges such as `1e-4..1e-1:40:log` as exact values."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

from ratecert.certificates.core.errors import InputError, quoted
from ratecert.certificates.format.rationals import Value, rounded
from ratecert.inputs.parameters import Parameters, exact
from ratecert.verify.targets import logarithm

MAX_CELLS = 100_000
# These parameters count something.
WHOLE = ("T", "N", "K", "n", "m", "Te", "d", "components")
SCALES = ("log", "lin")
Range = str | Sequence[Value]


@dataclass(frozen=True)
class Axis:
    name: str
    values: Sequence[Fraction]
    is_log: bool


def is_range(value: object) -> bool:
    return ".." in value if isinstance(value, str) else hasattr(value, "__len__")


def _parts(name: str, text: str, points: int) -> tuple[list[str], int, str | None]:
    ends, *settings = (part.strip().lower() if index else part for index, part in enumerate(text.split(":")))
    counts, scales = [s for s in settings if s.isdecimal()], [s for s in settings if s in SCALES]
    if "..." in ends or ends.count("..") > 1 or len(settings) > len(counts[:1] + scales[:1]):
        raise InputError(f"a range is written {name}=FROM..TO[:POINTS][:log|lin], not {quoted(text)}")
    return ends.split(".."), int(counts[0][:12]) if counts else points, scales[0] if scales else None


def _spaced(name: str, low: Fraction, high: Fraction, count: int, is_log: bool) -> list[Fraction]:
    """Space values from low to high, with few digits but enough to tell neighbours apart."""
    spread = (logarithm(high / low) if is_log else float((high - low) / max(abs(low), abs(high)))) / (count - 1)
    digits, shares = 2 + max(1, math.ceil(-math.log10(max(spread, 1e-100)))), range(1, count - 1)
    if is_log:
        powers = (divmod(spread * j / math.log(10), 1) for j in shares)
        inner = [low * 10 ** int(whole) * Fraction(10**rest) for whole, rest in powers]
    else:
        inner = [low + (high - low) * j / (count - 1) for j in shares]
    values = [low, *(Fraction(round(x)) if name in WHOLE else rounded(x, digits) for x in inner), high]
    return sorted(set(values))


def axes_of(ranges: Mapping[str, Range], fixed: Mapping[str, Value], points: int) -> list[Axis]:
    """Read the ranges, whose ends may be formulas. By default, one that spans over a factor of 20 is logarithmic."""
    parts = {name: _parts(name, x, points) if isinstance(x, str) else (x, len(x), None) for name, x in ranges.items()}
    if not parts:
        raise InputError("give a range to sweep, such as tau1=1e-4..1e-1")
    if (cells := math.prod(count for _, count, _ in parts.values())) > MAX_CELLS:
        raise InputError(f"the grid has {cells:,} cells, past the limit of {MAX_CELLS:,}")
    look_up, axes = Parameters(fixed, fixed, {}).look_up, []
    for name, (given, count, scale) in parts.items():
        values = sorted({exact(name, x, look_up) for x in given})
        if len(values) < 2 or count < 2:
            raise InputError(f"the range of {name} needs two different values or more")
        is_log = scale == "log" or (scale is None and 0 < 20 * values[0] < values[-1])
        if is_log and values[0] <= 0:
            raise InputError(f"a logarithmic range of {name} needs positive ends")
        listed = not isinstance(ranges[name], str)
        axes.append(Axis(name, values if listed else _spaced(name, values[0], values[1], count, is_log), is_log))
    return axes
