"""Members of the classes of finite sums on a line, with every outcome of a short run of the method's own code."""

from collections import defaultdict
from fractions import Fraction as F
from itertools import product
from math import prod
from types import SimpleNamespace

from ratecert.certificates.axioms.finite_sums import THEOREMS
from ratecert.certificates.core import sorts

POINTS = (F(-1), F(0), F(3, 2))
SHIFTS = (F(1, 3), F(-1, 3))


def theorem_of(name, values):
    return THEOREMS[name]({key: F(value) for key, value in values.items()})


class Member:
    """A member has two components. Each outcome is equally likely, and gives the sequences their values."""

    def __init__(self, name, values, functions, ranges):
        self.name, self.values, self.ranges, self._cache = name, values, {"i": range(2), **ranges}, {}
        self.theorem, self.functions = theorem_of(name, values), dict(functions)
        for key in [key for key in functions if key.endswith("_i")]:
            self.functions[key[:-2]] = lambda *point, key=key: sum(functions[key](*point, i) for i in range(2)) / 2
        self.outcomes = list(self.runs())

    def oracles(self, indices):
        oracles = {"sample": iter(indices).__next__, "prox": self.functions.get("prox")}
        for oracle in "grad", "grad_x", "grad_y":
            oracles[oracle] = self.functions.get(f"{oracle}_f_i")
            oracles[f"full_{oracle}"] = self.functions.get(f"{oracle}_f")
        return SimpleNamespace(**oracles)

    def column(self, term, bound):
        """Return the term's value at each outcome, or one value if it is fixed."""
        key = term, tuple(sorted((name, x) for name, x in bound.items() if name in term.symbols))
        if key not in self._cache:
            self._cache[key] = self._column(term, bound)
        return self._cache[key]

    def _rows(self, terms, bound, size=1):
        columns = [self.column(term, bound) for term in terms]
        size = max([size, *map(len, columns)])
        return [tuple(column[place % len(column)] for column in columns) for place in range(size)]

    def _column(self, term, bound):
        if term.op == "number" or (term.op == "name" and term.name in bound):
            return [bound.get(term.name, term.value)]
        if term.op == sorts.SUM:
            ((low, high),) = self._rows(term.args[1:3], bound)
            each = ({**bound, term.args[0].name: index} for index in range(int(low), int(high) + 1))
            return [sum(self.column(term.args[3], inner)[0] for inner in each)]
        rows = self._rows(term.args, bound)
        if term.op in sorts.MEANS:
            groups = defaultdict(list)
            for value, *known in rows:
                groups[tuple(known)].append(value)
            means = {known: F(sum(values)) / len(values) for known, values in groups.items()}
            return [means[row[1:]] for row in rows] if term.random else [means[()]]
        if term.subscripts and term.random:
            return [outcome[term.name.partition("_")[0], *rows[0]] for outcome in self.outcomes]
        operations = {"+": sum, "*": prod, "dot": prod, "-": lambda row: -row[0], "norm": lambda row: abs(row[0])}
        operations |= dict.fromkeys(("^", sorts.POW), lambda row: row[0] ** int(row[1]))
        found = {row: self.functions[term.name](*row) if term.name else operations[term.op](row) for row in set(rows)}
        return [found[row] for row in rows]

    def holds(self, formula, bound=None):
        bound = bound or {}
        if formula.op == sorts.ALL:
            name = formula.args[0].name
            return all(self.holds(formula.args[1], {**bound, name: x}) for x in self.ranges.get(name, POINTS))
        if formula.op == sorts.IMPLIES:
            return not self.holds(formula.args[0], bound) or self.holds(formula.args[1], bound)
        return all((a > b) - (a < b) in sorts.SIGNS[formula.op] for a, b in set(self._rows(formula.args, bound)))


class Restarted(Member):
    def __init__(self, name, values, functions):
        super().__init__(name, values, functions, {"s": [0], "e": range(values["Te"]), "j": range(2)})

    def runs(self):
        names, epochs = list(self.theorem.spaces), self.values["Te"]
        draws = [(f"i{name}", 0, e, j) for e in range(epochs) for j in range(2) for name in names]
        for indices in product(range(2), repeat=len(draws)):
            oracles, state, states = self.oracles(indices), (F(-1), F(2))[: len(names)], {}
            for e in range(epochs):
                steps = [state, *self.theorem.epoch(oracles, *state, **{**self.theorem.arguments, "n": 2})]
                states |= {(0, e, j): each for j, each in enumerate(steps)} | {(0, e + 1, 0): (state := steps[-1])}
            for e, j in product(range(epochs), range(2)):
                listed = (states | {(1, 0, 0): states[0, e, j]}).items()
                outcome = {(name, *when): x for when, each in listed for name, x in zip(names, each, strict=True)}
                yield outcome | dict(zip(draws, indices, strict=True))


class Accelerated(Member):
    def __init__(self, values, functions, start):
        theta = theorem_of("katyusha", values).theta
        self.start, self.m, self.weight = start, values["m"], lambda j: theta ** int(j)
        self.W = lambda j: sum(map(self.weight, range(int(j))))
        sums = {"weight_{#}": self.weight, "W_{#}": self.W, "W_inverse": lambda: 1 / self.W(self.m)}
        super().__init__("katyusha", values, functions | sums, {"s": range(2), "j": range(self.m)})

    def runs(self):
        draws = [("i", s, j) for s in range(2) for j in range(self.m)]
        for indices in product(range(2), repeat=len(draws)):
            oracles, state, outcome = self.oracles(indices), self.start, dict(zip(draws, indices, strict=True))
            for s in range(2):
                steps = [state, *self.theorem.epoch(oracles, *state, **{**self.theorem.arguments, "m": self.m})]
                for j, (_, y, z) in enumerate(steps):
                    total = sum(self.weight(k) * steps[k + 1][1] for k in range(j))
                    outcome |= {("y", s, j): y, ("z", s, j): z, ("average", s, j): total / self.W(j) if j else state[0]}
                outcome["w", s], state = state[0], steps[-1]
            yield outcome | dict(zip([("w", 2), ("y", 2, 0), ("z", 2, 0)], state, strict=True))


def kinked(left):
    """Each component has the curvature 1 to the right of 0, and one of its own to the left."""

    def curvature(x, i):
        return 1 if x > 0 else left[i]

    return {
        "f_i": lambda x, i: curvature(x, i) * x**2 / 2 + SHIFTS[i] * x,
        "grad_f_i": lambda x, i: curvature(x, i) * x + SHIFTS[i],
    }


def svrg():
    values = {"mu": F(1, 4), "L": 1, "n": 2, "eta": F(3, 10), "Te": 2}
    return Restarted("svrg", values, kinked((1, F(-1, 2))) | {"f_star": lambda: F(0)})


def vr_agda(a, c, d):
    curvature = F(sum(a)) / 2 + F(sum(c)) ** 2 / (2 * sum(d))
    functions = {
        "f_i": lambda x, y, i: a[i] * x**2 / 2 + c[i] * x * y - d[i] * y**2 / 2 + SHIFTS[i] * (x + y),
        "grad_x_f_i": lambda x, y, i: a[i] * x + c[i] * y + SHIFTS[i],
        "grad_y_f_i": lambda x, y, i: c[i] * x - d[i] * y + SHIFTS[i],
        "g": lambda x: curvature * x**2 / 2,
        "grad_g": lambda x: curvature * x,
        "g_star": lambda: F(0),
    }
    values = {"mu": F(1, 4), "L": 1, "n": 2, "tau1": F(1, 4000), "tau2": F(3, 20), "Te": 1}
    return Restarted("vr-agda", values, functions)


def katyusha(low, start):
    """The term psi is a parabola from `low` on. To ask for its value below that is an error."""
    mu = F(1, 10)

    def psi(x):
        assert x >= low
        return mu * x**2 / 2

    functions = {"psi": psi, "prox": lambda v, a: max(v / (1 + a * mu), low), "x_star": lambda: max(low, F(0))}
    return Accelerated({"mu": mu, "L": 1, "n": 2, "tau": F(3, 10), "m": 3}, kinked((1, 0)) | functions, start)


MEMBERS = {
    "svrg": svrg,
    "coupled": lambda: vr_agda((1, 1), (1, 1), (1, F(-1, 2))),
    "apart": lambda: vr_agda((1, F(-1, 2)), (1, -1), (1, 1)),
    "inside": lambda: katyusha(F(-2), (F(-1), F(2), F(-3))),
    "at rest": lambda: katyusha(F(1, 2), (F(1), F(1), F(1))),
}
