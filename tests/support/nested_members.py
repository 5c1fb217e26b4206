"""Members of the nested classes in the plane, on which axioms are evaluated exactly and ALSET's own code is run.

The inner map is m(x) = R (x0/2 + c x0^2/2, x1/2) for a rotation R, and g = (y - m)' H (y - m)/2. The constants hold
where the POINTS lie. Each error is a fair coin.
"""

import operator
from fractions import Fraction as F
from functools import partial, reduce
from itertools import product
from types import SimpleNamespace

import numpy as np

from ratecert.certificates.methods import alset


def array(*entries):
    return np.array(entries, dtype=object) * F(1)


UNIT, R = array((1, 0), (0, 1)), array((3, -4), (4, 3)) / 5
POINTS = [array(1, 0), array(0, 0), array(F(3, 5), F(4, 5))]
ERROR, NOISE = array(F(3, 50), F(4, 50)), F(1, 100)
ALSO = {"alpha": F(1, 9), "beta": F(1, 4), "T": 2, "eta": 1, "K": 2, "gap0": 1, "dist0": 1}
LOWER = {"mu_g": 1, "l_g1": 3, "sigma2_g1": NOISE}
SERIES = {**LOWER, "l_f1": 1, "sigma2_f": 2 * NOISE, "sigma2_g2": NOISE, "N": 3}
MEMBERS = {
    "series": ("bilevel", "neumann", {**SERIES, "l_g2": F(3, 2), "l_f0": F(3, 2)}),
    "growth": ("bilevel", "neumann", {**SERIES, "l_g2": 0, "B0": 0, "B1": F(2, 5), "r": F(4, 9) + NOISE / 9}),
    "exact": ("bilevel", "exact", {**LOWER, "l_g2": 0, "l_f1": 1, "sigma2_f": 2 * NOISE}),
    "min-max": ("min-max", None, {**LOWER, "l_gxy": 3, "l_f1": 9, "l_f2": 9, "l_fx": 9, "sigma2_f": NOISE}),
    "compositional": (
        "compositional",
        None,
        {"l_m0": 1, "l_m1": F(1, 2), "l_f0": 1, "l_f1": 1}
        | dict.fromkeys(("sigma2_f", "sigma2_m0", "sigma2_m1"), NOISE),
    ),
}


def functions_of(name):
    bend = 0 if name in ("growth", "exact") else F(1, 2)
    H = UNIT if name == "compositional" else R @ array((3, 0), (0, 1)) @ R.T
    on_x, on_y = {"compositional": (0, 1), "min-max": (1, 0)}.get(name, (1, 1))

    def m(x):
        return R @ array(x[0] / 2 + bend * x[0] ** 2 / 2, x[1] / 2)

    def Dm(x):
        return R @ array((F(1, 2) + bend * x[0], 0), (0, F(1, 2)))

    return {
        "F": lambda x: (on_x * x @ x + on_y * m(x) @ m(x)) / 2,
        "grad_F": lambda x: on_x * x + on_y * Dm(x).T @ m(x),
        "y_star": m,
        "Dm": Dm,
        "J": lambda x, y: Dm(x),
        "g_y": lambda x, y: H @ (y - m(x)),
        "g_yy": lambda x, y: H,
        "g_yx": lambda x, y: -H @ Dm(x),
        "f_x": lambda x, y: x + Dm(x).T @ H @ (y - m(x)) if name == "min-max" else on_x * x,
        "f_y": lambda *point: point[-1],
    }


def one_step(name, true, coins, cutoff):
    """Run the method on one outcome, and record each sample under the name that the axioms have for it."""
    x, y = POINTS[2] / 2, POINTS[0] / 2
    seen, inner, factors = {("x_{#}", 0): x}, iter(range(2)), iter(range(2))

    def grad_g(x, y):
        t = next(inner)
        seen["y_{#,#}", 0, t] = y
        return seen.setdefault(("g_y_hat_{#,#}", 0, t), true["g_y"](x, y) + coins[t] * ERROR)

    def grad_f(x, y):
        seen["y_{#,#}", 0, 2] = y
        f_x = true["f_x"](x, y) + (0 if name == "compositional" else coins[2] * ERROR)
        return seen.setdefault(("f_x_hat_{#}", 0), f_x), seen.setdefault(("f_y_hat_{#}", 0), y - coins[2] * ERROR)

    def g_yy(x, y, v):
        n = next(factors)
        sample = seen["g_yy_hat_{#,#}", 0, n] = true["g_yy"](x, y) + coins[4 + n] * UNIT / 10
        seen["P_{#,#}", 0, n + 1] = (UNIT - sample / 3) @ seen.setdefault(("P_{#,#}", 0, n), UNIT)
        return sample @ v

    def g_xy(x, y, v):
        seen["P_{#}", 0] = seen["P_{#,#}", 0, cutoff]
        return seen.setdefault(("g_xy_hat_{#}", 0), true["g_yx"](x, y).T + coins[3] * R / 10) @ v

    def pull_back(x, y, v):
        return seen.setdefault(("Dm_hat_{#}", 0), true["Dm"](x) + (0 if name == "exact" else coins[3] * R / 10)).T @ v

    f = SimpleNamespace(grad_g=grad_g, grad_f=grad_f, g_yy=g_yy, g_xy=g_xy, pull_back=pull_back)
    f.cutoff = lambda N: lambda n: int(n <= cutoff)
    series = partial(alset.neumann, N=3, l_g1=F(3))
    estimator = {"series": series, "growth": series, "min-max": alset.partial_gradient}.get(name, alset.exact)
    seen["x_{#}", 1], seen["y_{#,#}", 1, 0] = alset.outer_step(
        partial(alset.inner_loop, f, beta=ALSO["beta"], T=2),
        lambda x, y: seen.setdefault(("h_{#}", 0), estimator(f, x, y)),
        x,
        y,
        alpha=ALSO["alpha"],
    )
    return seen


def times(a, b):
    return a @ b if isinstance(a, np.ndarray) and isinstance(b, np.ndarray) else a * b


def is_nonnegative(value):
    if not isinstance(value, np.ndarray):
        return value >= 0
    return min(value[0, 0], value[1, 1]) >= 0 and 4 * value[0, 0] * value[1, 1] >= (value[0, 1] + value[1, 0]) ** 2


OPERATIONS = {
    "+": lambda *parts: sum(parts),
    "-": operator.neg,
    "*": lambda *parts: reduce(times, parts),
    "^": lambda base, _: times(base, base),
    "norm": lambda vector: vector,  # A norm is only ever squared.
    "dot": times,
    "@transpose": np.transpose,
    "@identity": lambda: UNIT,
    "=": lambda a, b: bool(np.all(a == b)),
    "<=": lambda a, b: is_nonnegative(b - a),
    ">=": lambda a, b: is_nonnegative(a - b),
}


class Member:
    def __init__(self, name):
        self.true, has_series = functions_of(name), name in ("series", "growth")
        draws = product(product((-1, 1), repeat=6 if has_series else 4), range(3 if has_series else 1))
        self.outcomes = [one_step(name, self.true, coins, cutoff) for coins, cutoff in draws]

    def holds(self, formula, scalars=(0, 100)):
        self._scalars = scalars
        return all(self.values(formula, {"F_low": 0}))

    def values(self, term, bound):
        """Return the value at each outcome, or just one if chance has no part in it."""
        op, args = term.op, term.args
        if op in ("number", "name"):
            return [term.value if op == "number" else bound[term.name]]
        if op == "@all":
            name = args[0].name
            tried = POINTS if args[0].vector else self._scalars if name == "L" else [0] if name == "k" else [0, 1]
            tried = tried if name in args[1].symbols else tried[:1]
            return [all(all(self.values(args[1], bound | {name: each})) for each in tried)]
        if op == "@implies":
            return [not all(self.values(args[0], bound)) or all(self.values(args[1], bound))]
        if op == "@sum":
            indices = range(int(self.values(args[2], bound)[0]) + 1)
            return self._applied(OPERATIONS["+"], [self.values(args[3], bound | {args[0].name: n}) for n in indices])
        parts = [self.values(arg, bound) for arg in args]
        if op in ("E", "@given"):
            return self._mean(*(part * (len(self.outcomes) // len(part)) for part in parts))
        if term.subscripts:
            return [seen[term.name, *(part[0] for part in parts)] for seen in self.outcomes]
        return self._applied(self.true[term.name] if op == "call" else OPERATIONS[op], parts)

    @staticmethod
    def _applied(function, parts):
        count = max(map(len, parts), default=1)
        return [function(*(part[place % len(part)] for part in parts)) for place in range(count)]

    @staticmethod
    def _mean(values, *conditions):
        keys, groups = [tuple(x for each in conditions for x in each[n].flat) for n in range(len(values))], {}
        for key, value in zip(keys, values, strict=True):
            groups.setdefault(key, []).append(value)
        means = {key: sum(group) / len(group) for key, group in groups.items()}
        return [means[key] for key in keys]
