"""Says what each kind of inequality is called in words. One that is missing here is shown by its name alone."""

import re

from ratecert.certificates.axioms.kinds import KINDS

# These belong to no kind. A kind says what its own axioms mean.
MEANINGS = {
    "curvature-g": "the bounds on the curvature of $g$",
    "curvature-x": "the bounds on the curvature in $x$",
    "curvature-y": "the bounds on the curvature in $y$",
    "minimal": r"$x_\star$ is a minimiser",
    "pl-g": "$g$ is PL",
    "pl-x": "the PL condition in $x$",
    "pl-y": "the PL condition in $y$",
    "smooth-g": "$g$ is smooth",
    "smooth-y": "smoothness in $y$",
    "a>=0": r"$g_\star$ is the least value of $g$",
    "b>=0": "$g$ is a maximum over $y$",
    "tracking": r"$\nabla_x f$ is near $\nabla g$ where $y$ is near a maximiser",
    "cross-x": r"$\nabla_x f$ is Lipschitz in $y$",
    "cross-y": r"$\nabla_y f$ is Lipschitz in $x$",
    "components": "the bounds on the curvature of each component, averaged",
    "components-x": r"each $\nabla_x f_i$ is Lipschitz",
    "components-y": r"each $\nabla_y f_i$ is Lipschitz",
    "mean-square": "the components are smooth in the mean square",
    "alike": "all indices have the same law",
    "relative-smoothness": "$L h - f$ is convex",
    "relative-convexity": r"$f - \mu h$ is convex",
    "kernel": "$h$ is convex",
    "norm": "the bound on the norm of the map",
    "adjoint": "the definition of the adjoint",
    "orthogonal": "the gradient is orthogonal to the line where a search ends",
    "lowest": "a line search does as well as a step of $1/L$",
    "error": "the bound on the error",
    "block": "the descent lemma along a block",
    "variance": "the bound on the variance",
    "unbiased": "the error has mean 0 given the past",
}


def family(name: str) -> str:
    return re.split(r"[\[(]", name)[0]


def meaning(name: str) -> str:
    if name.startswith(("under-", "over-")):
        return "the descent lemma"
    if re.fullmatch(r"own\d", family(name)):
        return "your inequality"
    of_kinds = {each: axiom.meaning for kind in KINDS.values() for each, axiom in kind.axioms.items()}
    return (of_kinds | MEANINGS).get(family(name), "")
