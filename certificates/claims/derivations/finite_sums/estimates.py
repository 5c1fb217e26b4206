"""Derives the mean and the variance of a variance-reduced gradient, and takes the mean of a step along it."""

from collections.abc import Callable

from ratecert.certificates.axioms.finite_sums.run import State, full, sampled
from ratecert.certificates.axioms.writing import Written, written
from ratecert.certificates.claims.derivations.leaves import linear, square
from ratecert.certificates.claims.derivations.moves import averaged, expected
from ratecert.certificates.core.logic import Sequent


class Estimate:
    """The estimate is the gradient of a component at the point, less that at the snapshot, plus the mean's there.

    It exceeds the `exact` gradient by its `error`. The index is drawn once all that is `known` is settled.
    """

    def __init__(self, oracle: str, point: State, snapshot: State, index: Written, known: State) -> None:
        self._ends, self.known, self.exact = (point, snapshot), known, full(oracle, *point)
        self.change = sampled(oracle, *point, index) - sampled(oracle, *snapshot, index)
        self._mean_change = self.exact - full(oracle, *snapshot)
        self.error = self.change - self._mean_change

    def moments(self, uniform: Callable[..., Sequent], most: Written, *lines: Sequent) -> list[Sequent]:
        """Derive that the error has the mean 0 and a mean square of at most `most`. The lines say that of the change.

        At any point, `uniform` says that the mean of the component's gradient is the full one.
        """
        means = [uniform(*end) for end in self._ends]
        variance = self.error.squared().mean(*self.known) <= most
        return [*means, linear(variance, *means, square(self._mean_change), *lines)]

    def in_the_mean(self, sure: Sequent, most: Written, *moments: Sequent) -> Sequent:
        """Derive E left <= E most from left <= right, where the moments bound the mean of the right over the index."""
        left = written(sure.formula.args[0]).mean(*self.known)
        return averaged(linear(left <= most, expected(sure, *self.known), *moments))
