"""Steps on a finite sum, and the V that is read of them, are held to plain loops over one run at a time."""

from fractions import Fraction as F

import finite_sums as concrete
import numpy as np
import pytest
from finite_sums import DRAWS, Rows, Scripted

from ratecert.certificates.claims.guarantees import Geometric
from ratecert.certificates.settings.setting import Setting
from ratecert.inputs.own_methods import resolve
from ratecert.inputs.problems import Poser
from ratecert.solvers.arrays.backends import HOST
from ratecert.solvers.arrays.draws import Draws
from ratecert.solvers.arrays.progress import silent
from ratecert.solvers.execution.drawn_steps import DrawnSteps
from ratecert.solvers.execution.starts import at_rest_with_tables, starts
from ratecert.solvers.monitors.finite_readings import finite_gauge
from ratecert.solvers.problems import Source
from ratecert.solvers.problems.sampling import Sampling

N, RUNS, STEPS, SEED, L1, W = 5, 3, 23, 7, 0.125, 3
NUMBERS = {"tau": F(1, 20), "tau1": F(1, 200), "tau2": F(1, 100), "p": F(1, 3)}
TABLE = np.random.default_rng(0).standard_normal((N, 4)).round(2)


def swapped(f, x, table, old_table, *, tau, p):
    """Two variables come to share their rows, and a coin picks between two tables."""
    i = f.sample()
    x, before = x - tau * (f.grad(x, i) - old_table[i] + old_table.mean()), table.copy()
    table[i] = f.grad(x, i)
    return x, table, f.coin(p).pick(before, old_table)


class Copied(Rows):
    def copy(self):
        return Copied(self)

    def mean(self):
        return np.mean(list(self), axis=0)


class Squares:
    """The component i is (a_i x - t_i)^2/2, and the second term is L1 |x|_1."""

    n = N

    def __init__(self, size):
        self.A, self.t = TABLE[:, :size], TABLE[:, -1]

    def grad(self, x, i=None):
        return self.A.T @ (self.A @ x - self.t) / N if i is None else self.A[i] * (self.A[i] @ x - self.t[i])

    def prox(self, v, step, i=None):
        if i is None:
            return np.sign(v) * np.maximum(abs(v) - step * L1, 0)
        return np.linalg.solve(np.eye(len(v)) + step * np.outer(self.A[i], self.A[i]), v + step * self.t[i] * self.A[i])

    def grad_x(self, x, y, i=None):
        return 2 * self.A.T @ self._rows(i, self.A @ x - y)

    def grad_y(self, x, y, i=None):
        return 2 * self._rows(i, y - self.A @ x - W * (y - self.t))

    def _rows(self, i, vector):
        return vector if i is None else N * vector * (np.arange(N) == i)


class Ensemble:
    def __init__(self, folder, name, size=3):
        self.method = method = resolve(getattr(concrete, name, swapped if name == "swapped" else name), [])
        problem, class_name, options = "least-squares", "finite-sum-convex", {}
        if "y" in method.state:
            problem, class_name = "robust-least-squares", "finite-sum-strongly-convex-concave"
        elif "g" in method.terms:
            problem, class_name, options = "lasso", "finite-sum-convex+convex", {"l1": L1}
        header = ",".join([*"abc"[:size], "t"])
        np.savetxt(folder / "rows.csv", TABLE[:, [*range(size), -1]], "%.2f", ",", header=header, comments="")
        posed = Poser(problem, Source(folder / "rows.csv", "t")).pose(HOST, [class_name], options, silent)
        self.setting = Setting.traced(method, class_name, posed.constants | {n: NUMBERS[n] for n in method.numbers})
        self.sampling, self.start = Sampling(posed.problem), starts(posed.problem, RUNS, SEED)
        self.state = at_rest_with_tables(self.sampling, self.setting, self.start)
        self.steps = DrawnSteps(method, self.setting, self.sampling, Draws(SEED, range(RUNS)), RUNS)

    def advance(self):
        for k in range(STEPS):
            self.state = self.steps(k, self.state)
        return {name: variable.array for name, variable in self.state.items()}


def draws_of(run, indices, coins):
    uniforms = Draws(SEED, range(run, run + 1)).uniforms(STEPS * (indices + coins)).reshape(STEPS, -1)
    return [([int(u * N) for u in row[:indices]], [u < 1 / 3 for u in row[indices:]]) for row in uniforms]


def test_saga_is_the_textbooks_loop(tmp_path):
    ensemble, f = Ensemble(tmp_path, "saga"), Squares(3)
    final = ensemble.advance()
    for run in range(RUNS):
        x = ensemble.start["x"][:, run]
        table = np.array([f.grad(x, i) for i in range(N)])
        for (i,), _ in draws_of(run, 1, 0):
            estimate, table[i] = f.grad(x, i) - table[i] + table.mean(axis=0), f.grad(x, i)
            x = f.prox(x - estimate / 20, 1 / 20)
        np.testing.assert_allclose(final["x"][:, run], x, atol=1e-13)
        np.testing.assert_allclose(final["table"][:, :, run], table, atol=1e-13)
    assert ensemble.steps.cost == STEPS


def test_l_svrg_is_the_textbooks_loop_and_pays_for_each_snapshot_once(tmp_path):
    ensemble, f, cost = Ensemble(tmp_path, "l-svrg"), Squares(3), 0
    final = ensemble.advance()
    for run in range(RUNS):
        x, w, full = ensemble.start["x"][:, run], ensemble.start["x"][:, run], None
        for (i,), (heads,) in draws_of(run, 1, 1):
            if full is None:
                full, cost = f.grad(w), cost + N
            x_next, cost = f.prox(x - (f.grad(x, i) - f.grad(w, i) + full) / 20, 1 / 20), cost + 2
            x, w, full = (x_next, x, None) if heads else (x_next, w, full)
        np.testing.assert_allclose([final["x"][:, run], final["w"][:, run]], [x, w], atol=1e-13)
    assert ensemble.steps.cost == np.ceil(cost / RUNS)


def test_a_gradient_that_a_coin_discards_is_not_paid_for(tmp_path):
    (ensemble := Ensemble(tmp_path, "page")).advance()
    costs = [N if heads else 2 for run in range(RUNS) for _, (heads,) in draws_of(run, 1, 1)]
    assert ensemble.steps.cost == np.ceil(sum(costs) / RUNS)


OWN = ["sag", "point_saga", "finito", "saga_apart", "batch_svrg", "extra_svrg", "page", "swapped"]


@pytest.mark.parametrize("name", [*OWN, "l-vr-agda", "one_index_agda"])
def test_an_ensemble_is_the_step_on_plain_lists(tmp_path, name):
    ensemble = Ensemble(tmp_path, name)
    method, first = ensemble.method, {name: variable.array.copy() for name, variable in ensemble.state.items()}
    final, numbers = ensemble.advance(), {name: float(NUMBERS[name]) for name in method.numbers}
    for run in range(RUNS):
        state = [first[name][..., run] for name in method.state]
        for indices, sides in draws_of(run, *DRAWS.get(name.replace("-", "_"), (1, 1))):
            held = (Copied(x) if "table" in name else x for name, x in zip(method.state, state, strict=True))
            state = method.step(Scripted(Squares(3), indices, sides), *held, **numbers)
        for variable, expected in zip(method.state, state, strict=True):
            np.testing.assert_allclose(final[variable][..., run], expected, atol=1e-12)


def test_a_table_is_written_in_place(tmp_path):
    ensemble = Ensemble(tmp_path, "saga")
    stored = ensemble.state["table"].stored
    ensemble.advance()
    assert ensemble.state["table"].stored is stored


class OnTheLine(Squares):
    def __init__(self, centre):
        super().__init__(1)
        self.centre = centre

    def grad(self, x, i=None):
        return super().grad(np.array([x]), i)[0]

    def change(self, x, i=None):
        return self.grad(x, i) - self.grad(self.centre, i)

    def height(self, x):
        return self.change(x) * (x - self.centre) / 2


@pytest.mark.parametrize("name", ["saga", "l-svrg", "point_saga", "finito", "page", "batch_svrg"])
def test_each_term_that_a_proof_may_use_is_read_as_its_words_say(tmp_path, name):
    ensemble = Ensemble(tmp_path, name, size=1)
    final, setting = ensemble.advance(), ensemble.setting
    line, member = OnTheLine(ensemble.sampling.problem.solution[0, 0]), setting.unknown()
    for term in member.terms(setting.recurrence, member.any_state(setting.recurrence), 2):
        expected = concrete.term(line, {name: x[..., 0, 1].tolist() for name, x in final.items()}, term)
        guarantee = Geometric(F(1, 2), lyapunov={term: F(1 if expected > 0 else -1)}, lookahead=2)
        low, high, _ = finite_gauge(ensemble.sampling, setting, guarantee)(ensemble.state)
        assert low[1] <= abs(expected) <= high[1] <= low[1] + 1e-8, term
