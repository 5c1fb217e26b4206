"""Examines a user's nested problem: each oracle against what it is the derivative of, and then the constants."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from ratecert.certificates.axioms.nested.constants import coupling, curvatures
from ratecert.certificates.axioms.nested.setting import Nesting
from ratecert.certificates.core.errors import InputError
from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.arrays.krylov import Field, Surroundings, lengths
from ratecert.solvers.monitors.diagnosis.constants import Points
from ratecert.solvers.monitors.diagnosis.own import Stages, dots, jittered
from ratecert.solvers.monitors.diagnosis.suspects import Suspect, cleared, derivative, flattest, steepest, worst
from ratecert.solvers.problems.nested.own import OwnNested


class _Examiner:
    def __init__(self, problem: OwnNested, stated: Nesting, starts: Points) -> None:
        self._problem, self._stated, self._epsilon = problem, stated, problem.backend.epsilon
        self._x, self._y = (jittered(np.hstack([z, z / 4, 0 * z[:, :1]])) for z in (starts["x"], starts["y"]))
        v = np.random.default_rng(3).standard_normal(self._y.shape)
        self._v = v / lengths(v)

    def _ask(self, oracle: str, *points: Floats) -> Any:
        backend = self._problem.backend
        found = getattr(self._problem, oracle)(*map(backend.to_device, points), None)
        return list(map(backend.to_host, found)) if oracle == "grad_f" else backend.to_host(found)

    def _value(self, x: Floats, y: Floats) -> Floats:
        return self._problem.value(*map(self._problem.backend.to_device, (x, y)))

    def _near(self, field: Field, points: Floats, back: Field | None = None) -> Surroundings:
        return Surroundings(field, points, self._epsilon, back)

    def oracles(self) -> Iterator[Suspect]:
        x, y, v, ask, kind = self._x, self._y, self._v, self._ask, self._problem.class_name
        test, (f_x, f_y) = partial(derivative, epsilon=self._epsilon), ask("grad_f", x, y)
        if kind != "compositional":
            yield test("grad_f in x", "f", lambda z: self._value(z, y), partial(dots, f_x), x)
        yield test("grad_f in y", "f", lambda z: self._value(x, z), partial(dots, f_y), y)

        def along_v(z: Floats) -> Floats:
            return dots(v, ask("grad_g", z, y))

        if kind == "bilevel":
            yield test("g_yy", "grad_g", partial(ask, "grad_g", x), partial(ask, "g_yy", x, y), y)
            yield test("g_xy", "grad_g", along_v, partial(dots, ask("g_xy", x, y, v)), x)
        elif kind == "compositional":
            yield test("pull_back", "inner", lambda z: -along_v(z), partial(dots, ask("pull_back", x, y, v)), x)

    def constants(self) -> Iterator[Suspect]:
        x, y, ask, p, cut = self._x, self._y, self._ask, self._stated, [len(self._x)]
        given, both, kind = p.parameters, np.vstack([x, y]), p.class_name
        in_x = partial(self._near, lambda z: ask("grad_g", z, y), x)

        def gradient(z: Floats) -> Floats:
            return np.vstack(ask("grad_f", *np.split(z, cut)))

        if kind == "compositional":
            if "l_m0" in given:
                yield steepest("l_m0", p["l_m0"], in_x(partial(ask, "pull_back", x, y)), "inner")
            if "l_m1" in given:
                bending = self._near(lambda z: ask("pull_back", z, y, self._v), x)
                yield steepest("l_m1", p["l_m1"], bending, "pull_back at a unit vector")
        else:
            (mu, top), in_y = curvatures(p), self._near(partial(ask, "grad_g", x), y)
            yield flattest("mu_g", mu, in_y)
            yield steepest("l_g1" if "l_g1" in given else "l_f1", top, in_y, "the lower level's gradient in y")
            name = next(name for name in ("l_gxy", "l_g1" if kind == "bilevel" else "l_f1") if name in given)
            f_x = ask("grad_f", x, y)[0]
            back = partial(ask, "g_xy", x, y) if kind == "bilevel" else lambda v: ask("grad_f", x, y + v)[0] - f_x
            yield steepest(name, coupling(p), in_x(back), "the lower level's gradient in x")
        if "l_g2" in given:

            def row(z: Floats) -> Floats:
                return np.vstack([ask(oracle, *np.split(z, cut), self._v) for oracle in ("g_xy", "g_yy")])

            yield steepest("l_g2", p["l_g2"], self._near(row, both), "g_xy and g_yy at a unit vector")
        if "l_f1" in given:
            yield steepest("l_f1", p["l_f1"], self._near(gradient, both), "grad_f")
        for name, part, words in ("l_f0", gradient(both), "grad_f"), ("l_fx", gradient(both)[: len(x)], "f_x"):
            if name in given:
                yield worst(name, p[name], lengths(part), f"the length of {words}", both)

    def solutions(self) -> Iterator[Suspect]:
        """Test what needs y*(x), which is found only where the constants hold."""
        problem, backend, x = self._problem, self._problem.backend, self._x

        def response(z: Floats) -> Floats:
            return backend.to_host(problem.truth(backend.to_device(z), backend.to_device(self._y)).response)

        try:
            y = response(x)
        except InputError as fault:
            name = "F_low" if "F_low" in str(fault) else "mu_g or l_g1"
            yield Suspect(name, np.inf, f"{name}: {str(fault).removesuffix(' of the run')}", ())
            return
        yield cleared("F_low")
        if problem.class_name == "bilevel" and problem.has_pull_back:
            # With v = g_yy w, the transposed Jacobian of y* gives -g_xy w.
            given = self._ask("pull_back", x, y, self._ask("g_yy", x, y, self._v))
            true = -self._ask("g_xy", x, y, self._v)
            miss = lengths(given - true) / max(float(lengths(true).max()), float(coupling(self._stated)) * 1e-3)
            text = f"pull_back: it differs from -g_xy g_yy^-1 v at y* by up to {miss.max():.3g} of that"
            yield (
                Suspect("pull_back", np.inf, text, (x[:, miss.argmax()],))
                if miss.max() > 1e-3
                else cleared("pull_back")
            )


def examine_nested(problem: OwnNested, stated: Nesting, starts: Points) -> Stages:
    examiner = _Examiner(problem, stated, starts)
    return (list(stage()) for stage in (examiner.oracles, examiner.constants, examiner.solutions))
