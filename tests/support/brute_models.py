"""Seeks a whole model in which a link fails, by drawing values and evaluating exactly. It proves nothing.

A model is drawn on demand. Hypotheses steer each value onto or near its bounds, but nothing rests on the steering:
before a model counts, `is_whole` evaluates every hypothesis in it and shows that it goes on for all k.
"""

import operator
from collections import defaultdict
from fractions import Fraction as F
from itertools import product
from random import Random

from argument_trees import MATRIX, SCALAR, VECTOR, mean, norm
from exact_values import Function, Grid, Profile, Singular, Undefined, diagonal, dot, root

# An effort counts evaluated terms, so that a search gives the same answer on every machine.
QUICK, THOROUGH = 10_000, 1_000_000
SIGNS = {"<=": operator.le, "<": operator.lt, "=": operator.eq, ">=": operator.ge, ">": operator.gt}
ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv, "inner": dot}
SMALL = [F(text) for text in str.split("0 0 1 1 1 -1 -1 2 -2 1/2 -1/2 3 1/4 3/2 5")]
WIDE = [*SMALL, *map(F, str.split("10 -10 100 -100 1/10 -1/10 1/100 9/10 11/10 -3 4"))]
SHARES = [F(text) for text in str.split("1/2 1/2 1/4 3/4 1/3 1/10 9/10 1/100 99/100")]
TURNS = [Grid(map(F, text.split())) for text in ("1 0 0 1", "0 1 1 0", "0 -1 1 0", "3/5 -4/5 4/5 3/5")]
ZEROS = {SCALAR: F(0), VECTOR: Grid((F(0), F(0))), MATRIX: diagonal(F(0), F(0))}


def target(claim):
    """Find the name that a hypothesis bounds: its left side, alone or in a mean or a norm."""
    left = claim.args[0] if claim.op == "relation" or claim.data == "unbiased" else claim
    left = left.args[0] if left.op in ("mean", "norm") else left
    return left if left.op == "name" else None


def entries(term):
    return [part for part in term.parts() if part.op == "name" and part.args and part.args[0].data[0]]


def is_explicit(hypothesis):
    """Say whether a hypothesis for all k bounds one entry by earlier ones, so that steps can be taken in turn."""
    if not (entry := target(hypothesis.claim)) or not entry.args:
        return False
    first, *others = [(each.args[0].data[1], each.data.rank) for each in entries(hypothesis.claim)]
    return all(other < first for other in others)


def is_autonomous(term):
    """Say whether k stands only in subscripts."""
    if term.op == "index":
        return term.data[0] is None
    return term.op == "name" or all(map(is_autonomous, term.args[:1] if term.op == "mean" else term.args))


def can_go_on(rules):
    """Say whether these bounds on one entry can be met whatever came before, once no more coins are tossed."""
    claims = [rule.claim for rule in rules]
    if not all(is_explicit(rule) and rule.claim.args[0].op != "norm" for rule in rules):
        return False
    if len(claims) == 1 and (claims[0].op == "cite" or claims[0].args[0].op == "name"):
        return True
    return {claim.data[0][0] for claim in claims} in (set(), {"<"}, {">"})


class Problem:
    """Holds what all the models of one link have in common."""

    def __init__(self, link):
        self.link, self.rules = link, defaultdict(list)
        self.quantified = [each for each in link.hypotheses if each.letter]
        self.ordinary = [each.claim for each in link.hypotheses if not each.letter]
        self.cited = {claim.data: claim.args for claim in self.ordinary if claim.op == "cite"}
        for hypothesis in link.hypotheses:
            if entry := target(hypothesis.claim):
                self.rules[entry.data.text].append((hypothesis, entry))
        parts = [part for claim in (*link.claims, *(h.claim for h in link.hypotheses)) for part in claim.parts()]
        self.ops = {part.op for part in parts}
        self.is_random = any(part.op == "name" and part.data.delay is not None for part in parts)
        self.settling, self.can_settle = self.sequences_to_settle()

    def sequences_to_settle(self):
        """Find the sequences that could run into a dead end, with all that their hypotheses mention."""
        mentions = [(each, {entry.data for entry in entries(each.claim)}) for each in self.quantified]
        settling = set()
        for name in set().union(*(names for _, names in mentions)):
            if not can_go_on([rule for rule, _ in self.rules[name.text] if rule.letter]):
                settling.add(name)
        binding = []
        for _ in mentions:
            binding = [(h, names) for h, names in mentions if not is_explicit(h) or target(h.claim).data in settling]
            settling = settling.union(*(names for _, names in binding))
        return sorted(settling, key=lambda name: name.rank), all(is_autonomous(h.claim) for h, _ in binding)


class Model:
    """A path lists the outcome of each coin. The coin of step m is known at time m + 1."""

    def __init__(self, problem, random, is_wide):
        self.problem, self.random, self.choice = problem, random, random.choice
        self.pool = WIDE if is_wide else SMALL
        self.tightness = random.choice([0.3, 0.7, 0.95])
        reach = random.choice([2, 3, 5, 8, 16] if is_wide else [1, 2, 3, 3, 5])
        self.letters = {letter: least + random.randrange(reach) for letter, least in problem.link.least.items()}
        steps = range(max(self.letters.values(), default=0) + 3)
        near = steps[-4:] if random.random() < 0.7 else steps
        self.coins = sorted(random.sample(near, random.choice([1, 1, 2, 2, 3]))) if problem.is_random else []
        # A coin of skew r pays r with chance 1/(1 + r^2), and otherwise -1/r. Its mean is 0 and its variance 1.
        skews = [random.choice([F(1), F(1), F(2), F(1, 2)]) for _ in self.coins]
        self.payoffs = [(r, -1 / r) for r in skews]
        self.chances = [(1 / (1 + r * r), r * r / (1 + r * r)) for r in skews]
        self.paths = list(product((0, 1), repeat=len(self.coins)))
        self.values, self.tails, self.means = {}, {}, {}
        self.function, self.work = None, 10

    def known(self, time):
        return sum(step < time for step in self.coins)

    def at(self, index, letters):
        return letters[index.data[0]] + index.data[1] if index.data[0] else index.data[1]

    def value(self, term, letters, path):
        self.work += 1
        op, args = term.op, term.args
        if op == "name":
            return self.entry(term.data, self.at(args[0], letters) if args else None, path)
        if op in ARITHMETIC:
            return ARITHMETIC[op](self.value(args[0], letters, path), self.value(args[1], letters, path))
        match op:
            case "number":
                return term.data
            case "index":
                return F(self.at(term, letters))
            case "sum" | "min":
                steps = range(self.at(args[0], letters), self.at(args[1], letters) + 1)
                terms = [self.value(args[2], letters | {term.data: step}, path) for step in steps]
                if op == "min" and not terms:
                    raise Undefined
                return min(terms) if op == "min" else sum(terms, ZEROS[term.sort])
            case "mean":
                return self.expectation(term, letters, path)
            case "square" if args[0].op == "norm":
                return self.value(args[0].args[0], letters, path).squared_norm()
            case "identity" | "zero":
                return TURNS[0] if op == "identity" else ZEROS[MATRIX]
            case "least":
                return self.f().least()
        operand = self.value(args[0], letters, path)
        match op:
            case "square":
                return operand * operand
            case "power":
                return operand ** int(self.value(args[1], letters, path))
            case "norm":
                return root(operand.squared_norm())
            case "transpose" | "inverse":
                return operand.transposed() if op == "transpose" else operand.inverse()
        self.work += 10
        return self.f().value(operand) if op == "f" else self.f().gradient(operand)

    def seen_by(self, expectation, letters):
        return self.known(self.at(expectation.args[1], letters)) if len(expectation.args) == 2 else 0

    def expectation(self, term, letters, path):
        seen = self.seen_by(term, letters)
        # The entry keeps the term alive, so that its identity is never another's.
        key = id(term), tuple(letters.values()), tuple(letters), path[:seen]
        if key not in self.means:
            result = ZEROS[term.sort]
            for other in (other for other in self.paths if other[:seen] == path[:seen]):
                chance = F(1)
                for coin in range(seen, len(other)):
                    chance *= self.chances[coin][other[coin]]
                result += chance * self.value(term.args[0], letters, other)
            self.means[key] = result, term
        return self.means[key][0]

    def holds(self, claim, letters):
        if claim.data == "unbiased":
            sample, centre, variance = claim.args
            time = sample.args[0]
            spread = mean(norm(sample - centre) ** 2, time)
            return all(
                self.value(mean(sample, time), letters, path) == self.value(centre, letters, path)
                and self.value(spread, letters, path) <= self.value(variance, letters, path)
                for path in self.paths
            )
        if claim.op == "cite":
            return self.f().is_member(claim.data, *(self.value(arg, letters, self.paths[0]) for arg in claim.args))
        [sign] = claim.data
        for path in self.paths:
            left, right = (self.value(side, letters, path) for side in claim.args)
            if claim.args[0].sort == MATRIX and sign != "=":
                if not (right - left if sign == "<=" else left - right).is_semidefinite():
                    return False
            elif not SIGNS[sign](left, right):
                return False
        return True

    def entry(self, name, step, path):
        if step is not None and step < 0:
            raise Undefined
        last, is_zero = self.tails.get(name.text, (step, False))
        if step != last and step > last:
            return ZEROS[name.sort] if is_zero else self.entry(name, last, path)
        key = name.text, step, () if name.delay is None else path[: self.known(step + name.delay)]
        if key not in self.values:
            self.values[key] = self.drawn(name, step, path, len(key[2]))
        return self.values[key]

    def bounds(self, name, step, path):
        """Yield each hypothesis that bounds this entry, with its letters and the value of its right side."""
        for rule, entry in self.problem.rules[name.text]:
            letters = self.letters | {rule.letter: step - entry.args[0].data[1]} if rule.letter else self.letters
            if rule.letter and letters[rule.letter] < rule.start:
                continue
            if entry.args and self.at(entry.args[0], letters) != step:
                continue
            right = rule.claim.args[1]
            is_circular = not rule.letter and any(
                part.op == "name" and part.data.rank >= name.rank for part in right.parts()
            )
            yield rule.claim, letters, None if is_circular else self.value(right, letters, path)

    def drawn(self, name, step, path, seen):
        self.work += 3
        if name.text == "x^*" and "minimiser" in self.problem.cited:
            return self.f().centre
        bounds = list(self.bounds(name, step, path))
        if name.sort == MATRIX:
            return self.matrix(bounds)
        if name.sort == VECTOR:
            return self.vector(bounds, step, path)
        limits = [(claim.data[0], value) for claim, _, value in bounds if value is not None]
        averaged = [(claim.args[0], letters) for claim, letters, _ in bounds if claim.args[0].op == "mean"]
        if not averaged:
            return self.between(limits)
        first = min(seen, self.seen_by(*averaged[0]))
        result = self.values.setdefault(("mean", name.text, step, path[:first]), self.between(limits))
        floors = [value for claim, _, value in bounds if claim.args[0].op == "name" and claim.data[0][0] == ">"]
        for coin in range(first, seen):
            size = (result - floors[0]) * self.choice([0, F(1, 2), F(-1, 2)]) if floors else self.choice(self.pool)
            size = self.values.setdefault(("noise", name.text, step, path[:coin]), size)
            result += size * self.payoffs[coin][path[coin]]
        return result

    def between(self, limits):
        low = max((value for sign, value in limits if sign[0] in ">="), default=None)
        high = min((value for sign, value in limits if sign[0] in "<="), default=None)
        if low is None and high is None:
            return self.choice(self.pool)
        ends = [end for end in (low, high) if end is not None and ("<", end) not in limits and (">", end) not in limits]
        # A bound of 0 is met less often, since zeros make most links hold.
        if ends and self.random.random() < (self.tightness if (end := self.choice(ends)) else 0.2):
            return end
        if low is not None and high is not None:
            return low + self.choice(SHARES) * (high - low)
        gap = abs(self.choice(self.pool)) or F(1, 8)
        return high - gap if low is None else low + gap

    def vector(self, bounds, step, path):
        for claim, letters, value in bounds:
            if claim.op == "relation" and claim.data == ("=",) and value is not None:
                return value
            if claim.op == "cite" and step not in self.coins:
                return value
            if claim.op == "cite":
                coin = self.coins.index(step)
                size = root(self.value(claim.args[2], letters, path)) * self.choice([1, 1, -1, F(1, 2)])
                noise = self.values.setdefault(("noise", step, path[:coin]), size * Grid(self.choice(TURNS)[:2]))
                return value + self.payoffs[coin][path[coin]] * noise
        if self.random.random() < 0.5:
            return self.choice(self.pool) * Grid(self.choice(TURNS)[:2])
        return Grid((self.choice(self.pool), self.choice(self.pool)))

    def matrix(self, bounds):
        self.work += 20
        limits, is_symmetric, is_normed = [], False, False
        for claim, _, value in bounds:
            if value is None:
                is_symmetric |= claim.args[1].op == "transpose"
            elif claim.args[0].op == "norm":
                limits += [(claim.data[0], value), *([(">=", -value)] if claim.data[0][0] == "<" else [])]
                is_normed = True
            else:
                limits.append((claim.data[0], value[0]))
        if not bounds and self.random.random() < 0.4:
            return Grid([self.choice(self.pool) for _ in range(4)])
        turn, middle = self.choice(TURNS), diagonal(self.between(limits), self.between(limits))
        if not is_symmetric and (is_normed or not limits):
            return turn * middle * self.choice(TURNS)
        skew = 0 if is_symmetric else self.choice(self.pool)
        return turn * middle * turn.transposed() + skew * TURNS[2]

    def f(self):
        if not self.function:
            cited = self.problem.cited
            limits = [(">=", F(0))] if "convex" in cited else []
            for fact in ("smooth", "pl", "strongly-convex"):
                for constant in (self.value(arg, self.letters, self.paths[0]) for arg in cited.get(fact, ())):
                    limits += [("<=", constant), (">=", -constant)] if fact == "smooth" else [(">=", constant)]
            profiles = self.profile(limits), self.profile(limits)
            self.function = Function(self.vector([], None, ()), self.choice(self.pool), profiles)
        return self.function

    def profile(self, limits):
        curvatures = [self.between(limits) for _ in range(3)]
        if self.random.random() < 0.5:
            curvatures = curvatures[:1] * 3
        if "least" in self.problem.ops or "minimiser" in self.problem.cited:
            first, second, third = curvatures
            curvatures = abs(first), max(second, -abs(first)), abs(third)
        is_kinked = "gradient" not in self.problem.ops and "smooth" not in self.problem.cited
        return Profile(
            F(self.choice([0, 1]) if is_kinked else 0), self.choice([F(1), F(1, 4), F(3)]), tuple(curvatures)
        )

    def is_whole(self):
        """Say whether the values drawn so far extend to a model of the hypotheses for all k.

        A sequence with bounds on one side only can always take another step. Every other is made constant from some
        step on. Its hypotheses have k only in subscripts, so all their later instances repeat the last one evaluated.
        """
        if not self.problem.can_settle:
            return False
        drawn, reached = self.values, defaultdict(int)
        for text, step, *_ in drawn:
            if isinstance(step, int):
                reached[text] = max(reached[text], step)
        horizon = max([0, *reached.values(), *self.coins, *(each.start for each in self.problem.quantified)]) + 3
        lag = max([0, *(-p.data[1] for h in self.problem.quantified for p in h.claim.parts() if p.op == "index")])
        for _ in range(6 if self.problem.settling else 1):
            self.values, self.means = dict(drawn), {}
            self.tails = {
                name.text: (reached[name.text] + self.choice([0, 0, 1, 2]), self.choice([True, False]))
                for name in self.problem.settling
            }
            instances = ((h, step) for step in range(horizon + lag + 1) for h in self.problem.quantified)
            if all(step < h.start or self.holds(h.claim, self.letters | {h.letter: step}) for h, step in instances):
                return True
        return False

    def meets_link(self):
        try:
            return all(self.holds(claim, self.letters) for claim in self.problem.link.claims)
        except Singular:
            return False

    def breaks_link(self):
        try:
            is_admitted = all(self.holds(claim, self.letters) for claim in self.problem.ordinary)
            return is_admitted and not self.meets_link() and self.is_whole()
        except (Undefined, ZeroDivisionError):
            return False

    def description(self):
        def shown(value):
            return f"({', '.join(map(str, value))})" if isinstance(value, Grid) else str(value)

        found = [f"{letter} = {value}" for letter, value in self.letters.items()]
        last = max([1, *self.letters.values()]) + 2
        for (text, step, *path), value in self.values.items():
            if text not in ("mean", "noise") and (step or 0) <= last:
                outcomes = f" after {path[0]}" if path[0] else ""
                found.append(f"{text}{'' if step is None else f'_{step}'}{outcomes} = {shown(value)}")
        found += [
            f"the coin of step {m} is 0 with chance {p}" for m, (p, _) in zip(self.coins, self.chances, strict=True)
        ]
        return "; ".join([*found, *([repr(self.function)] if self.function else [])])


def find_model(link, seed, effort=QUICK):
    """Describe a whole model of the hypotheses in which the link fails, or return None."""
    problem, random, spent = Problem(link), Random(seed), 0
    while spent < effort:
        model = Model(problem, random, is_wide=random.random() < (0.2 if spent < QUICK else 0.6))
        if model.breaks_link():
            return model.description()
        spent += model.work
    return None
