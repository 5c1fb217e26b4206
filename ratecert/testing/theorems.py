"""Takes a theorem at the values for which an optimiser is to be tested."""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction
from typing import TYPE_CHECKING

from ratecert.certificates.core.errors import InputError
from ratecert.certificates.format.rationals import Value
from ratecert.inputs import constants
from ratecert.inputs.parameters import Parameters
from ratecert.inputs.problems import Poser
from ratecert.results.certification import Certification, certification_of
from ratecert.solvers.arrays.backends import load_backend
from ratecert.solvers.arrays.progress import silent
from ratecert.solvers.problems.sampling import Sampling

if TYPE_CHECKING:
    from ratecert.verify.library.applying import Applicable

HORIZON = 50


def at_values(
    theorem: Applicable,
    options: Mapping[str, Value],
    poser: Poser | None,
    noise: Fraction | None,
    batch: int | None,
    horizon: int | None,
) -> tuple[Certification, dict[str, Value]]:
    """Return the certificate, and those options that are the problem's. With no values at all, take the example's."""
    from ratecert.verify.engines.applying import applied, names_for

    own = {name: value for name, value in options.items() if poser and name in poser.options}
    stated = {name: value for name, value in options.items() if name not in own}
    known = {"sigma2": noise} if noise else {}
    if poser:
        posed = poser.pose(load_backend("numpy"), [theorem.class_name], own, silent)
        known = {**posed.constants, **Sampling(posed.problem, noise or Fraction(0), batch).variances}
    elif not stated:
        known = {name: value for name, value in theorem.theorem().example.items() if name != "N"} | known
    given = Parameters(stated, names := names_for(theorem), constants.for_formulas(known, stated)).values(names)
    answer = applied(
        theorem, constants.kept(known, given) | given, None if theorem.conjecture.is_rate else horizon or HORIZON
    )
    if answer.claim is None:
        raise InputError(answer.reason)
    return certification_of(answer), own
