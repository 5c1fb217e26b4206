"""Families of true arguments about functions, expectations and matrices. Each fills in a `Draft`."""

from argument_trees import (
    IDENTITY,
    LEAST,
    MATRIX,
    VECTOR,
    ZERO_MATRIX,
    Term,
    equal,
    f,
    gradient,
    inner,
    inverse,
    mean,
    norm,
    total,
)


def jensen(d, k, K):
    x, y, z, low = d.name("x", VECTOR), d.plain("y", VECTOR), d.plain("z", VECTOR), d.choice([0, 1])
    d.cite("convex")
    if d.choice([True, False, False]):
        w = d.ratio()
        d.show_some(f(w * y + (1 - w) * z) <= w * f(y) + (1 - w) * f(z), f(z) >= f(y) + inner(gradient(y), z - y))
        return
    d.assume(K >= 1)
    average, values = (1 / K * total(k, low, K + low - 1, each) for each in (x[k], f(x[k])))
    d.show(f(average) <= values)
    if d.choice([True, False]):
        d.show(f(average) - f(y) <= 1 / K * total(k, low, K + low - 1, f(x[k]) - f(y)))


def smooth_class(d):
    L = d.positive("L", kept=True)
    d.cite("smooth", L, kept=True)
    step = d.positive(d.choice([r"\eta", r"\alpha"]))
    d.assume(step <= 1 / L)
    return L, step


def modulus(d, L, fact):
    mu = d.positive(r"\mu", kept=True)
    d.assume(mu <= L, kept=True)
    d.cite(fact, mu)
    return mu


def descent(d, k, K):
    (L, step), x = smooth_class(d), d.name("x", VECTOR)
    d.always(equal(x[k + 1], x[k] - step * gradient(x[k])), word=d.choice(["let", "assume"]))
    slope = norm(gradient(x[k])) ** 2
    decrease = f(x[k + 1]) <= f(x[k]) - step / 2 * slope
    kind = d.choice(["smooth", "pl", "convex", "strongly-convex"])
    if kind == "smooth":
        d.show(decrease, since=d.choice([None, L * step <= 1]))
        d.show(d.choice([f(x[K]) <= f(x[0]), step / 2 * total(k, 0, K - 1, slope) <= f(x[0]) - f(x[K])]))
    elif kind == "pl":
        rate = 1 - step * modulus(d, L, kind)
        d.show_some(
            decrease, f(x[k + 1]) - LEAST <= rate * (f(x[k]) - LEAST), f(x[K]) - LEAST <= rate**K * (f(x[0]) - LEAST)
        )
    else:
        d.cite("minimiser", best := d.plain("x^*", VECTOR), kept=True)
        now, then, last, first = (norm(x[at] - best) ** 2 for at in (k, k + 1, K, 0))
        if kind == "convex":
            d.cite(kind)
            d.show_some(
                then <= now,
                2 * step * (f(x[k + 1]) - f(best)) <= now - then,
                f(x[K]) - f(best) <= first / (2 * step * K),
            )
        else:
            rate = 1 - step * modulus(d, L, kind)
            d.show_some(then <= rate * now, last <= rate**K * first)


def sampled(d, k, step, drift):
    sigma, x, g = d.positive(r"\sigma", kept=True), d.name("x", VECTOR, 0), d.name("g", VECTOR, 1)
    d.always(equal(x[k + 1], x[k] - step * g[k]), kept=True, word="let")
    d.always(Term("cite", (g[k], drift(x[k]), sigma**2), data="unbiased"), word="cite")
    return sigma, x, g


def sgd(d, k, K):
    L, step = smooth_class(d)
    sigma, x, g = sampled(d, k, step, gradient)
    slope, noise = norm(gradient(x[k])) ** 2, L * step**2 * sigma**2 / 2
    d.show(mean(f(x[k + 1]), k) <= f(x[k]) - step / 2 * slope + noise)
    d.show(
        d.choice(
            [
                mean(f(x[k + 1])) <= mean(f(x[k])) - step / 2 * mean(slope) + noise,
                step / 2 * total(k, 0, K - 1, mean(slope)) <= f(x[0]) - mean(f(x[K])) + K * noise,
                mean(norm(g[k]) ** 2, k) <= slope + sigma**2,
            ]
        )
    )


def noisy_steps(d, k, K):
    step = d.ratio()
    sigma, x, g = sampled(d, k, step, lambda point: point)
    d.show_some(
        equal(mean(x[k + 1], k), (1 - step) * x[k]),
        equal(mean(inner(g[k], x[k]), k), norm(x[k]) ** 2),
        mean(norm(x[k + 1]) ** 2, k) <= (1 - step) ** 2 * norm(x[k]) ** 2 + step**2 * sigma**2,
        equal(mean(inner(g[k] - x[k], x[k])), 0),
        equal(mean(inner(g[k] - x[k], g[k + 1] - x[k + 1])), 0),
        mean(norm(g[k] - x[k]) ** 2) <= sigma**2,
    )


def tower(d, k, K):
    rho, c, a = d.ratio(), d.size(), d.sequence(delay=0)
    d.always(mean(a[k + 1], k) <= rho * a[k] + c)
    d.show_some(
        mean(a[k + 1]) <= rho * mean(a[k]) + c,
        mean(a[k + 2], k) <= rho**2 * a[k] + rho * c + c,
        mean(a[K]) <= rho**K * a[0] + c / (1 - rho),
        mean(a[k] ** 2 * a[k + 1], k) <= a[k] ** 2 * (rho * a[k] + c),
    )


def supermartingale(d, k, K):
    gain, V = d.sequence(delay=0), d.sequence(delay=0)
    d.always(mean(V[k + 1], k) <= V[k] - gain[k], V[k] >= 0)
    d.show_some(
        mean(gain[k]) <= mean(V[k]) - mean(V[k + 1]), gain[k] <= V[k], total(k, 0, K - 1, mean(gain[k])) <= V[0]
    )


def variances(d, k, K):
    a, g, time = d.sequence(delay=0), d.name("g", VECTOR, 1), d.choice([k, k, None])
    centre = mean(g[k], time)
    spread = mean(norm(g[k] - centre) ** 2, time)
    d.show_some(
        equal(spread, mean(norm(g[k]) ** 2, time) - norm(centre) ** 2),
        mean(a[k + 1], time) ** 2 <= mean(a[k + 1] ** 2, time),
        equal(mean(mean(a[k + 2], k + 1), time), mean(a[k + 2], time)),
        equal(mean(a[k] * a[k + 1], k), a[k] * mean(a[k + 1], k)),
        mean(norm(g[k] - mean(g[k], k)) ** 2) <= mean(norm(g[k] - mean(g[k])) ** 2),
        equal(mean(g[k], k + 1), g[k]),
    )


def linear_algebra(d):
    matrices = [d.plain(text, MATRIX) for text in d.random.sample("ABHM", 2)]
    return *matrices, *(d.plain(text, VECTOR) for text in d.random.sample("xyuv", 2))


def transposes(d, k, K):
    A, B, x, y = linear_algebra(d)
    if d.choice([True, False, False]):
        d.assume(equal(A, A.T))
        d.show_some(
            equal(inner(x, A * y), inner(y, A * x)),
            equal((B.T * A * B).T, B.T * A * B),
            equal(norm(A * x) ** 2, inner(x, A * A * x)),
        )
        return
    d.show_some(
        equal((A * B).T, B.T * A.T),
        equal(inner(A * B * x, y), inner(B * x, A.T * y)),
        equal((A + B) * (A - B), A * A - A * B + B * A - B * B),
        equal((IDENTITY - (w := d.number()) * A) * x, x - w * A * x),
        A.T * A >= ZERO_MATRIX,
        equal(inner(x, A * x), inner(x, A.T * x)),
    )


def matrix_order(d, k, K):
    mu, L = d.positive(r"\mu"), d.plain("L")
    A, B, x, y = linear_algebra(d)
    d.assume(mu <= L, equal(A, A.T), mu * IDENTITY <= A, A <= L * IDENTITY)
    d.show_some(
        inner(x, A * x) <= L * norm(x) ** 2,
        inner(x - y, A * x - A * y) >= mu * norm(x - y) ** 2,
        B.T * A * B <= L * B.T * B,
        norm(A * x) ** 2 <= L * inner(x, A * x),
        2 * inner(x, A * y) <= inner(x, A * x) + inner(y, A * y),
        norm(A) <= L,
    )


def operator_norms(d, k, K):
    c = d.size()
    A, B, x, _ = linear_algebra(d)
    d.assume(norm(A) <= c)
    if d.choice([True, False, False]):
        z = d.name("z", VECTOR)
        d.always(equal(z[k + 1], A * z[k]))
        d.show_some(norm(z[k + 1]) ** 2 <= c**2 * norm(z[k]) ** 2, norm(z[K]) ** 2 <= (c**2) ** K * norm(z[0]) ** 2)
        return
    d.show_some(
        norm(A * x) <= c * norm(x),
        norm(A * B * x) ** 2 <= c**2 * norm(B * x) ** 2,
        inner(x, A * x) <= c * norm(x) ** 2,
        norm(A * B) <= c * norm(B),
    )


def inverses(d, k, K):
    mu = d.positive(r"\mu")
    A, B, x, _ = linear_algebra(d)
    d.assume(equal(A, A.T), mu * IDENTITY <= A)
    d.show_some(
        equal(inverse(A) * A * x, x),
        equal(A * inverse(A) * B, B),
        inner(x, inverse(A) * x) <= norm(x) ** 2 / mu,
        equal(inverse(A).T, inverse(A)),
        inner(x, inverse(A) * x) >= 0,
    )


VECTOR_FAMILIES = (
    jensen,
    descent,
    sgd,
    noisy_steps,
    tower,
    supermartingale,
    variances,
    transposes,
    matrix_order,
    operator_norms,
    inverses,
)
