"""Solves a program exactly, by narrowing it to its face and rounding a point inside that."""

from ratecert.verify.sdp.orthant.faces import keeps_goal, narrowed
from ratecert.verify.sdp.orthant.path import Path, Point
from ratecert.verify.sdp.orthant.peeling import peeled
from ratecert.verify.sdp.orthant.program import Program, TooLarge
from ratecert.verify.sdp.orthant.rounding import Rounding, Solution

MAX_NARROWINGS, MAX_COST = 12, 2e10


def _followed(path: Path, *, precise: bool) -> list[Point]:
    """Follow the path to its end or, where there is an interior, some way into that."""
    points: list[Point] = []
    for point in path.points(precise=precise):
        points.append(point)
        if all(each.is_feasible for each in points[-3 if precise else -1 :]) and len(points) > 2:
            break
    return points


def cost_of(program: Program) -> float:
    """Estimate the arithmetic of one step of the path, which factors the rows and multiplies the matrices."""
    return float(program.matrix.shape[0] ** 3 / 3 + sum(40 * len(block.frame) ** 4 for block in program.blocks))


def _modest(program: Program) -> Program:
    if cost_of(program) > MAX_COST:
        raise TooLarge
    return program


def is_plausible(program: Program) -> bool:
    """Say whether the program seems feasible in floating point, which serves to steer a search."""
    if not (program.has_goal and (program := peeled(program, thoroughly=False)).has_goal):
        return False
    points = _followed(Path(_modest(program)), precise=False)
    return bool(points) and keeps_goal(program, points)


def solved(program: Program) -> tuple[Solution, Rounding] | None:
    for _ in range(MAX_NARROWINGS):
        if not (program.has_goal and (program := peeled(program)).has_goal):
            break
        points = _followed(path := Path(_modest(program)), precise=True)
        if not (points and keeps_goal(program, points)):
            break
        if points[-1].is_feasible:
            rounding = Rounding(program, points[-1], path.scales)
            if solution := rounding.solution():
                return solution, rounding
        if (narrower := narrowed(program, points, path.scales)) is None:
            break
        program = narrower
    return None
