"""Families of short arguments. Each is true for all its parameters, unless it says that it may not be."""

from fractions import Fraction as F

from argument_trees import (
    RUNNING,
    SCALAR,
    Argument,
    Display,
    Hypothesis,
    Name,
    Term,
    chain,
    equal,
    index,
    lifted,
    smallest,
    total,
)
from vector_families import VECTOR_FAMILIES


class Draft:
    """Draws the letters of one argument, and collects its hypotheses and displays."""

    def __init__(self, random):
        self.random, self.choice, self.hypotheses, self.displays, self.is_true = random, random.choice, [], [], True
        self.k, self.K = index(random.choice(RUNNING)), index(random.choice("KKNTn"))
        self.sequences = random.sample(["a", "b", "d", "r", "s", "V"], 3)
        self.constants = random.sample(["c", "C", "D", r"\beta", r"\delta"], 2)
        self.rank = 0

    def name(self, text, sort=SCALAR, delay=None):
        self.rank += 1
        return Name(text, sort, self.rank, delay)

    def plain(self, text, sort=SCALAR):
        return Term("name", (), sort, self.name(text, sort))

    def sequence(self, delay=None):
        return self.name(self.sequences.pop(), delay=delay)

    def number(self):
        return self.choice([1, 1, 2, 3, 4, F(1, 2), F(3, 2)])

    def positive(self, text, kept=False):
        self.assume((name := self.plain(text)) > 0, kept=kept)
        return name

    def size(self):
        """Draw a number or a constant that is at least 0."""
        if self.choice([True, False]):
            return lifted(self.number())
        self.assume((name := self.plain(self.constants.pop())) >= 0)
        return name

    def ratio(self):
        """Draw a number or a constant strictly between 0 and 1."""
        if self.choice([True, False]):
            return lifted(self.choice([F(1, 2), F(1, 3), F(2, 3), F(3, 4)]))
        self.assume((name := self.positive(self.choice([r"\rho", "q", r"\gamma"]))) < 1)
        return name

    def assume(self, *claims, kept=False):
        self.hypotheses += [Hypothesis(claim, kept=kept) for claim in claims]

    def always(self, *claims, start=0, **options):
        self.hypotheses += [Hypothesis(claim, self.k.data[0], start, **options) for claim in claims]

    def cite(self, fact, *args, kept=False):
        self.hypotheses.append(Hypothesis(Term("cite", args, data=fact), kept=kept, word="cite"))

    def show(self, claim, *givens, since=None):
        self.displays.append(Display(claim, tuple(map(Hypothesis, givens)), since))

    def show_some(self, *claims):
        for place in sorted(self.random.sample(range(len(claims)), self.choice([1, 2]))):
            self.show(claims[place])

    def argument(self, name=""):
        return Argument(tuple(self.hypotheses), tuple(self.displays), self.is_true, name)


def ranges(d, k, K):
    c, a, start, ahead = d.size(), d.sequence(), d.choice([0, 1, 2]), d.choice([0, 1])
    d.always(a[k + ahead] <= c, start=start)
    first = start + ahead
    d.show_some(
        a[first + d.choice([0, 1])] <= c,
        a[k + first] + a[k + first + 1] <= 2 * c,
        total(k, first, K + first, a[k]) <= (K + 1) * c,
        smallest(k, 0, K + first, a[k]) <= c,
    )


def monotone(d, k, K):
    a, back = d.sequence(), d.choice([0, 1])
    start = d.choice([0, 0, 1])
    d.always(a[k + 1 - back] <= a[k - back], start=start + back)
    d.show_some(
        a[k + start + 2] <= a[k + start],
        a[K + start] <= a[start],
        (K + 1) * a[K + start] <= total(k, start, K + start, a[k]),
        equal(smallest(k, start, K + start, a[k]), a[K + start]),
    )


def reuse(d, k, K):
    """The first link is true, and the second repeats it where its hypothesis may not reach."""
    c, a, d.is_true = d.size(), d.sequence(), False
    small, bound = d.choice([(a[k] <= c, lambda at: 2 * a[at] <= a[at] + c), (a[k] >= c, lambda at: a[at] >= 0)])
    d.show(bound(k), small, since=d.choice([None, small]))
    later = d.choice([bound(k), bound(k + 1), bound(0), bound(K)])
    if d.choice([True, False, False]):
        step = bound(k)
        later = chain(total(k, 0, K, step.args[0]), step.data[0], total(k, 0, K, step.args[1]))
        d.show(later, *d.choice([[], [chain(a[K], small.data[0], c)]]))
    else:
        d.show(later, *d.choice([[], [small]]))


def remarks(d, k, K):
    rho, c, a = d.ratio(), d.size(), d.sequence()
    d.always(a[k + 1] <= rho * a[k] + (1 - rho) * c)
    d.show(a[k + d.choice([1, 2])] <= c, a[k] <= c, since=d.choice([a[k] <= c, rho * a[k] <= rho * c, rho <= 1]))
    if d.choice([True, False]):
        d.show(a[K] <= c, a[0] <= c, since=d.choice([None, a[0] <= c]))


def contraction(d, k, K):
    rho, c, a = d.ratio(), d.size(), d.sequence()
    if d.choice([True, False]):
        d.always(a[k + 1] <= rho * a[k])
        d.show_some(a[K] <= rho**K * a[0], a[k + 2] <= rho**2 * a[k], a[K + 1] <= rho**K * a[1])
    else:
        d.always(a[k + 1] <= rho * a[k] + c)
        unrolled = rho**K * a[0] + c * total(k, 0, K - 1, rho**k)
        bound = rho**K * a[0] + c / (1 - rho)
        d.show(d.choice([a[K] <= bound, chain(a[K], "<=", unrolled, "<=", bound)]))


def decay(d, k, K):
    c, a, m = d.size(), d.sequence(), d.choice([1, 2, 3])
    d.assume(a[0] <= c / m if m > 1 else a[0] <= c)
    if d.choice([True, False]):
        d.always(a[k + 1] <= (k + m) / (k + m + 1) * a[k])
    else:
        d.always(a[k + 1] <= (k + m - 1) / (k + m + 1) * a[k] + c / ((k + m) * (k + m + 1)))
    if d.choice([True, False]):
        d.show(a[k + 1] <= c / (k + m + 1), a[k] <= c / (k + m))
    d.show(a[K] <= c / (K + m))


def growth(d, k, K):
    a, first, step = d.sequence(), d.number(), d.choice([2, 3])
    d.assume(equal(a[0], first))
    after, closed = d.choice(
        [
            (a[k] + step, first + step * K),
            (step * a[k], first * lifted(step) ** K),
            (a[k] + 2 * k + 1, first + K**2),
        ]
    )
    sign = d.choice(["=", ">="])
    d.always(chain(a[k + 1], sign, after))
    d.show_some(chain(a[K], sign, closed), a[k + 1] > a[k], a[k] >= first)


def telescoping(d, k, K):
    c, gain, V, w = d.size(), d.sequence(), d.sequence(), d.number()
    d.always(V[k + 1] <= V[k] - w * gain[k] + c, V[k] >= 0)
    gains = total(k, 0, K - 1, gain[k])
    if d.choice([True, False]):
        d.show(w * gain[k] <= V[k] - V[k + 1] + c)
    d.show(
        d.choice(
            [
                chain(w * gains, "<=", V[0] - V[K] + K * c, "<=", V[0] + K * c),
                w / K * gains <= V[0] / K + c,
                w * smallest(k, 0, K, gain[k]) <= V[0] / (K + 1) + c,
            ]
        )
    )


def sums(d, k, K):
    a, b, w, low = d.sequence(), d.sequence(), d.number(), d.choice([0, 0, 1, 2])
    d.show_some(
        equal(total(k, low, K + low, a[k + 1] - a[k]), a[K + low + 1] - a[low]),
        equal(total(k, low, K, a[k + 1]), total(k, low + 1, K + 1, a[k])),
        equal(total(k, low, K + low, a[k]), a[low] + total(k, low + 1, K + low, a[k])),
        equal(total(k, 0, K, a[k]), total(k, 0, K - 1, a[k]) + a[K]),
        equal(total(k, low, K, w * a[k] + b[k]), w * total(k, low, K, a[k]) + total(k, low, K, b[k])),
        2 * total(k, low, K, a[k] * b[k]) <= total(k, low, K, a[k] ** 2 + b[k] ** 2),
        total(k, 0, K, a[k]) ** 2 <= (K + 1) * total(k, 0, K, a[k] ** 2),
    )


def empty_sums(d, k, K):
    c, a, low = d.size(), d.sequence(), d.choice([1, 2, 3])
    d.always(a[k] >= c)
    d.show_some(
        total(k, low, K, a[k]) >= (K + 1 - low) * c,
        total(k, low, K, a[k]) >= 0,
        equal(total(k, K + 1, K, a[k]), 0),
        equal(total(k, low, low - 1, a[k]), 0),
        equal(total(k, low, K + low - 1, c), K * c),
        total(k, low, K, a[k]) <= total(k, low - 1, K + 1, a[k]),
    )


def weighted_sums(d, k, K):
    c, a = d.size(), d.sequence()
    if d.choice([True, False]):
        d.always(a[k + 1] <= ((k + 1) * a[k] + c) / (k + 2))
        d.show((K + 1) * a[K] <= a[0] + K * c)
        return
    d.always(a[k] <= c)
    d.show_some(
        total(k, d.choice([0, 1]), K, k * a[k]) <= c * K * (K + 1) / 2,
        equal(total(k, 0, K - 1, (k + 1) * a[k + 1] - k * a[k]), K * a[K]),
        total(k, 1, K, a[k] / (k * (k + 1))) <= c,
        equal(total(k, 0, K, 2 * k + 1), (K + 1) ** 2),
    )


def geometric_sums(d, k, K):
    rho, c, a = d.ratio(), d.size(), d.sequence()
    d.always(a[k] <= c)
    d.show_some(
        equal((1 - rho) * total(k, 0, K - 1, rho**k), 1 - rho**K),
        total(k, 0, K, rho**k) < 1 / (1 - rho),
        total(k, 1, K, rho**k * a[k]) <= c * rho / (1 - rho),
        total(k, 0, K, rho ** (K - k) * a[k]) <= c / (1 - rho),
    )


def minima(d, k, K):
    a, low = d.sequence(), d.choice([0, 1])
    best = smallest(k, low, K + low, a[k])
    d.show_some(
        best <= 1 / (K + 1) * total(k, low, K + low, a[k]),
        best <= a[d.choice([low, K + low])],
        smallest(k, low, K + low + 1, a[k]) <= best,
        smallest(k, 0, K, a[k] ** 2) >= 0,
    )


def arbitrary(d, k, K):
    """Both the hypotheses and the link are drawn blindly."""
    a, b, d.is_true = d.sequence(), d.sequence(), False

    def combination(atoms):
        first, second = (d.choice([1, 1, 1, 2, F(1, 2)]) * d.choice(atoms) for _ in range(2))
        return d.choice([first, first, first + second, first - second, first + d.number(), lifted(d.choice([0, 1]))])

    for target, atoms in d.random.sample([(a[k + 1], [a[k]]), (b[k], [a[k], a[k] ** 2])], d.choice([1, 2])):
        d.always(chain(target, d.choice(["<=", ">=", "="]), combination(atoms)), start=d.choice([0, 0, 1]))
    if d.choice([True, False]):
        # A blind link is nearly always false, so half are a hypothesis with a blind margin.
        [sign], (left, right) = d.hypotheses[-1].claim.data, d.hypotheses[-1].claim.args
        margin = combination([a[k] ** 2, b[k + 1] ** 2, lifted(1)])
        d.show(left >= right - margin if sign == ">=" else left <= right + margin)
        return
    single = [a[k], a[k + 1], a[k + 2], b[k], b[k + 1], a[0], a[k] ** 2]
    summed = [a[K], a[0], *(total(k, d.choice([0, 1]), K - d.choice([0, 1]), each) for each in (a[k], b[k], a[k] ** 2))]
    atoms = d.choice([single, summed])
    d.show(chain(d.choice(atoms), d.choice(["<=", ">=", "<"]), combination(atoms)))


SEQUENCE_FAMILIES = (
    ranges,
    monotone,
    reuse,
    remarks,
    contraction,
    decay,
    growth,
    telescoping,
    sums,
    empty_sums,
    weighted_sums,
    geometric_sums,
    minima,
    arbitrary,
)
FAMILIES = {family.__name__: family for family in (*SEQUENCE_FAMILIES, *VECTOR_FAMILIES)}
