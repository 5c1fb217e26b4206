"""Draws members of a class, and runs a method on them exactly, with every outcome of a coin for its noise."""

from fractions import Fraction as F
from itertools import count, product
from math import inf, isqrt

from members import bumpy
from structured import Exact, block_of
from terms import Bent, Interval, Separable, Turn, dot, vector

from ratecert.certificates.axioms.classes.base import Member
from ratecert.certificates.core.forms import Vector
from ratecert.certificates.methods.recurrence import iterate

ORIGIN = vector(0, 0)


def between(random, low, high):
    """The ends are drawn often, since a bound is tight there."""
    high = low + 40 if high == inf else high
    return low + (high - low) * random.choice([F(0), F(1), F(1, 50), F(random.randint(0, 12), 12)])


def drawn_term(random, part, tilt):
    def curvature():
        return between(random, max(part.lo, 0), min(part.hi, part.hi_block or inf))

    if D := part.kinds[0].D:
        return Separable(Interval(0, D * F(3, 5)), Interval(-D * F(4, 5), 0))
    if part.indicator:
        return Separable(Interval(0, 1), Interval(-1, 0))
    if part.M:
        return Separable(Bent(0, 0, part.M * F(3, 5)), Bent(0, 0, part.M * F(4, 5)))
    if part.operator:
        a, turns = curvature(), (between(random, F(0), 2 * min(part.hi, 20)) for _ in range(30))
        return Turn(a, next((b for b in turns if part.admits(a, b)), 0))
    is_wavy = part.lo < 0 or (part.written == "pl" and 7 * part.lo <= part.hi)
    first = bumpy(part.hi) if is_wavy else Bent(curvature(), curvature(), F(part.set_valued))
    return Separable(first, Bent(curvature(), curvature()), tilt=tilt)


def drawn_sum(random, members):
    """The solution is 0. Two functions are tilted against each other, so that neither is least there."""
    parts = members.parts
    is_tilted = len(parts) > 1 and not any(part.operator or part.indicator or part.norm for part in parts)
    tilts = [(1, 2), (-1, -2), (0, 0)] if is_tilted else [(0, 0)] * 3
    terms = [drawn_term(random, part, tilt) for part, tilt in zip(parts, tilts, strict=False)]
    if not parts[0].is_relative:
        return Exact(members, terms, [vector(*tilt) for tilt in tilts])
    kernel = Separable(Bent(1, 9), Bent(F(1, 7), 2))
    sides = zip(terms[0].parts, kernel.parts, strict=True)
    return Exact(members, [Separable(*(Bent(f.left * h.left, f.right * h.right) for f, h in sides))], kernel=kernel)


class DrawnSaddle(Member):
    """This is p x^2/2 + c x y - q y^2/2 in each of two coordinates."""

    spaces = "xy"

    def __init__(self, random, members):
        c = members.blocks
        self.p, self.q = between(random, c.mu_x, c.L_xx), between(random, c.mu_y, c.L_yy)
        self.c = between(random, -c.L_xy, c.L_xy) * random.choice([0, 1, 1])

    def solution(self):
        return {f"{space}*": Vector(space, {}) for space in "xy"}

    def call(self, call, x, y):
        if call.oracle == "grad_x":
            return self.p * x + self.c * Vector("x", y.coefficients)
        return self.c * Vector("y", x.coefficients) - self.q * y

    def dot(self, left, right):
        return dot(left, right)

    def gap(self, state):
        return (self.p + self.c**2 / self.q) / 2 * dot(state["x"], state["x"])

    def initial_gap(self, state):
        away = state["y"] - self.c / self.q * Vector("y", state["x"].coefficients)
        return self.gap(state) + self.q / 2 * dot(away, away)

    def gradients(self, state):
        raise NotImplementedError

    def terms(self, step, state, lookahead):
        distances = {f"|{s} - {s}*|^2": dot(iterate(state, s), iterate(state, s)) for s in "xy"}
        return {"a": self.gap(state), "b": self.initial_gap(state) - self.gap(state), **distances}


def drawn_member(random, members):
    return (drawn_sum if members.spaces == "x" else DrawnSaddle)(random, members)


def drawn_point(random, space):
    scale = random.choice([F(1, 30), F(1), F(1), F(20)])
    return Vector.of(space, [scale * random.randint(-6, 6) for _ in range(2)])


def tosses(setting, steps):
    """List the outcomes of the coins that so many steps take."""
    if setting.noise and (blocks := setting.noise["x"].blocks if "x" in setting.noise else 0):
        return list(product(range(int(blocks)), repeat=steps))
    return list(product((1, -1), repeat=steps * len(setting.recurrence.calls) if setting.noise else 0))


def noisy(member, setting, outcome):
    """Return a function that takes a step, with errors of nearly the greatest constant variance."""
    tossed = count()

    def answer(call, *points):
        found = member.call(call, *points)
        if not outcome:
            return found
        if call.oracle == "partial":
            return block_of(member.gradient(0, *points), outcome[next(tossed)], member.parts[0].blocks)
        variance = setting.noise[found.space].constant if found.space in setting.noise else 0
        return found + Vector.of(found.space, [outcome[next(tossed)] * F(isqrt(int(variance * 10**6)), 1000)])

    def advance(_, step, state):
        member.begin(step)
        return step.advance(answer, state)

    return advance
