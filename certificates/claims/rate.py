"""What a certificate says, and what it offers in evidence."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

from ratecert.certificates.settings.setting import Setting, Weights, size_of

MAX_LOOKAHEAD, MAX_PERIOD = 4, 50
Coordinates = Mapping[str, Sequence[Fraction]]


@dataclass(frozen=True)
class Quadratic:
    """A witness: a quadratic or a linear operator, and the state from which the method is replayed on it."""

    coefficients: Weights
    start: Coordinates


@dataclass(frozen=True)
class Piecewise:
    """A witness with two curvatures, and a cone of states that `period` steps take into itself."""

    coefficients: Weights
    rays: Sequence[Weights]
    period: int


@dataclass(frozen=True)
class Interpolated:
    """A witness known by its samples: a vector or a value for each symbol of a run, which may be a cycle."""

    vectors: Coordinates
    values: Weights
    period: int | None = None

    @property
    def dimension(self) -> int:
        return max(map(len, self.vectors.values()), default=0)


Witness = Quadratic | Piecewise | Interpolated


@dataclass(frozen=True)
class Contraction:
    """E V_k <= rate^k V_0 + floor and V >= the metric, where V is the weighted sum of the class's terms.

    The terms may use the exact oracle calls of the next `lookahead` steps.
    At rest, V_0 <= `start` x the initial quantity of the metric's kind, if there is a `start`.
    """

    lyapunov: Weights
    rate: Fraction
    floor: Fraction = Fraction(0)
    lookahead: int = 1
    start: Fraction | None = None


@dataclass(frozen=True)
class Forecast:
    """From rest at a start within the stated size, the expected metric is at most `accuracy` after `iterations`."""

    iterations: int
    accuracy: Fraction


# A contraction, with the weight of each named inequality in each obligation.
Proof = tuple[Contraction, Mapping[str, Weights]]


@dataclass(frozen=True)
class Claim:
    """On some member, metric_k / limit^k does not tend to 0, so no rate below `limit` holds; 0 claims nothing.

    With a contraction, its bound also holds on every member. Without one the claim is a counterexample.
    """

    setting: Setting
    metric: str
    limit: Fraction
    contraction: Contraction | None
    forecast: Forecast | None = None


@dataclass(frozen=True)
class Certificate:
    """`multipliers` holds the weight of each named inequality in each obligation."""

    claim: Claim
    witness: Witness | None
    multipliers: Mapping[str, Weights]


@dataclass(frozen=True)
class Measure:
    """The `metric` after `horizon` steps, or its least or mean `over` the iterates, against an `initial` quantity."""

    horizon: int
    metric: str
    initial: str
    over: str

    def size(self, setting: Setting) -> Fraction:
        return size_of(self.initial, setting.parameters)


@dataclass(frozen=True)
class Bound:
    """On every member, the measure <= bound x the initial quantity + floor. On one, it is at least limit x that.

    Where the class is not homogeneous, that one starts within the size, and the limit multiplies the size.
    `iterates` holds the weights of an average of the metric, which is never below its least.
    """

    setting: Setting
    measure: Measure
    bound: Fraction
    floor: Fraction
    limit: Fraction
    witness: Witness | None
    multipliers: Weights
    iterates: Weights

    @property
    def at_size(self) -> Fraction:
        """The bound and the floor as one factor on a start of the stated size."""
        return self.bound + self.floor / self.measure.size(self.setting)
