"""Draws members of a class, and runs a method on them exactly, with every outcome of a coin for its noise."""

from fractions import Fraction as F
from itertools import count, product
from math import inf, isqrt

from members import bumpy
from terms import Bent, Interval, Separable, Turn, dot, vector

from ratecert.certificates.axioms.classes.base import Member
from ratecert.certificates.axioms.classes.sampled import SumMember
from ratecert.certificates.core.forms import Vector
from ratecert.certificates.methods.recurrence import iterate

ORIGIN = vector(0, 0)


def between(random, low, high):
    """The ends are drawn often, since a bound is tight there."""
    high = low + 40 if high == inf else high
    return low + (high - low) * random.choice([F(0), F(1), F(1, 50), F(random.randint(0, 12), 12)])


def drawn_term(random, part, tilt):
    def curvature():
        return between(random, max(part.lo, 0), part.hi)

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


class DrawnSum(SumMember):
    """The solution is 0. Two functions are tilted against each other, so that neither is least there."""

    def __init__(self, random, members):
        super().__init__(members.parts)
        is_tilted = len(self.parts) > 1 and not any(part.operator or part.indicator for part in self.parts)
        tilts = [(1, 2), (-1, -2), (0, 0)] if is_tilted else [(0, 0)] * 3
        self.drawn = [drawn_term(random, part, tilt) for part, tilt in zip(self.parts, tilts, strict=False)]
        self.slopes = [vector(*tilt) for tilt in tilts]

    def solution(self):
        return {"x*": ORIGIN} | {f"{part.name}*": x for part, x in zip(self.parts, self.slopes, strict=False)}

    def gradient(self, term, point):
        return self.drawn[term].gradient(point)

    def prox(self, term, point, step):
        return self.drawn[term].prox(point, step)

    def excess(self, term, point):
        return self.drawn[term].value(point) - self.drawn[term].value(ORIGIN) - dot(self.slopes[term], point)

    def dot(self, left, right):
        return dot(left, right)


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
    return (DrawnSum if members.spaces == "x" else DrawnSaddle)(random, members)


def drawn_point(random, space):
    scale = random.choice([F(1, 30), F(1), F(1), F(20)])
    return Vector.of(space, [scale * random.randint(-6, 6) for _ in range(2)])


def tosses(setting, steps):
    """List the outcomes of the coins that so many steps take."""
    return list(product((1, -1), repeat=steps * len(setting.recurrence.calls) if setting.noise else 0))


def noisy(member, setting, outcome):
    """Return a function that takes a step, with errors of nearly the greatest constant variance."""
    tossed = count()

    def answer(call, *points):
        found = member.call(call, *points)
        if not outcome:
            return found
        variance = setting.noise[found.space].constant if found.space in setting.noise else 0
        return found + Vector.of(found.space, [outcome[next(tossed)] * F(isqrt(int(variance * 10**6)), 1000)])

    def advance(_, step, state):
        member.begin(step)
        return step.advance(answer, state)

    return advance
