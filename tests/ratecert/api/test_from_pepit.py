"""Scripts of our own in PEPit, and then the benchmark that takes all of its examples."""

import subprocess
import sys
from fractions import Fraction as F

import pytest
import questions
from PEPit import PEP, Expression
from PEPit.functions import ConvexFunction, SmoothConvexFunction, SmoothStronglyConvexFunction
from PEPit.primitive_steps import proximal_step

import ratecert

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def descent(steps, kind=SmoothConvexFunction, **constants):
    problem = PEP()
    f = problem.declare_function(kind, **constants)
    solution, x = f.stationary_point(name="x*"), problem.set_initial_point(name="x_0")
    problem.set_initial_condition((x - solution) ** 2 <= 1)
    for step in steps:
        x = x - step * f.gradient(x)
    problem.set_performance_metric(f(x) - f(solution))
    return problem


def test_the_bound_is_exact_and_the_problem_is_left_as_it_was(tmp_path):
    problem = descent([1 / 3] * 2, L=3)
    answer = ratecert.from_pepit(problem, out=tmp_path / "c.json")
    assert (answer.bound, answer.optimal, answer.method) == (F(3, 10), True, "PEPit")
    assert "came from PEPit" in str(checked := ratecert.check(tmp_path / "c.json"))
    assert checked.verdict == "proved"
    assert abs(problem.solve(verbose=0, solver="CLARABEL") - 0.3) < 1e-6
    assert ratecert.from_pepit(problem).bound == F(3, 10)
    assert ratecert.explain(answer).complete


def test_a_badly_scaled_problem_gets_its_bound():
    problem, L = PEP(), 10**6
    f = problem.declare_function(SmoothStronglyConvexFunction, mu=1, L=L)
    solution, x = f.stationary_point(), problem.set_initial_point()
    problem.set_initial_condition((x - solution) ** 2 <= 1)
    problem.set_performance_metric((x - 2.5 / L * f.gradient(x) - solution) ** 2)
    assert F(9, 4) <= ratecert.from_pepit(problem).bound <= F(9, 4) + F(1, 10**5)


@pytest.mark.parametrize("small", [1e-15, 2**0.5 * 1e-15, 2.0**-60])
def test_a_tiny_coefficient_counts(small):
    problem = PEP()
    x, y = problem.set_initial_point(), problem.set_initial_point()
    problem.add_constraint(x**2 <= 1)
    problem.set_performance_metric(x**2 + small * y**2)
    assert ratecert.from_pepit(problem).verdict == "unknown"
    problem.add_constraint(y**2 <= 1 / small)
    assert F(199_999, 10**5) <= ratecert.from_pepit(problem).bound <= F(200_001, 10**5)


def test_an_inequality_that_is_switched_off_is_not_used():
    problem = descent([1], L=1)
    problem.solve(verbose=0, solver="CLARABEL")
    problem.list_of_constraints[0].deactivate()
    assert ratecert.from_pepit(problem).verdict == "unknown"


def test_a_matrix_and_a_sum():
    problem = PEP()
    f, g = problem.declare_function(SmoothStronglyConvexFunction, mu=0.5, L=1), problem.declare_function(ConvexFunction)
    solution, x, length = (f + g).stationary_point(), problem.set_initial_point(), Expression()
    problem.set_initial_condition((x - solution) ** 2 <= 1)
    problem.add_psd_matrix([[(proximal_step(x - f.gradient(x), g, 1)[0] - solution) ** 2, length], [length, 1]])
    problem.set_performance_metric(length)
    assert F(1, 2) <= ratecert.from_pepit(problem).bound <= F(500_001, 10**6)


def test_what_is_no_live_problem_is_refused():
    first = descent([1], L=1)
    for problem, cause in (first, "forgets"), (PEP(), "no performance metric"), ("gd", "takes a posed"):
        with pytest.raises(ratecert.InputError, match=cause):
            ratecert.from_pepit(problem)


def test_pepit_is_not_needed_for_anything_else():
    program = "import sys; sys.modules['PEPit'] = None; import ratecert; ratecert.from_pepit; ratecert.Question()"
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0


# Floating point misses the first of these, and the second is so tight that rounding its steps leaves no proof.
UNLIKE = {"fixed/inconsistent_halpern_iteration", "composite/improved_interior_algorithm"}


def test_most_examples_are_posed_natively():
    assert len(questions.POSED.keys() - UNLIKE) >= 80
    assert questions.POSED.keys() <= questions.EXAMPLES.keys()


@pytest.mark.slow
@pytest.mark.parametrize("name", sorted(questions.POSED.keys() - UNLIKE))
def test_a_native_question_agrees_with_pepit(name):
    problem, variables = questions.example(name)
    assert questions.agrees(questions.native(name, variables), questions.floating(problem))
