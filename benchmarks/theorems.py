"""Times stated theorems against `certify` at a point of the same region, and `check` on their files."""

import shlex

from timing import measure, medians, ratecert, report

MOST_TIMES, CHECK_SECONDS = 20, 3
AGDA_AT = "agda mu=0.1 L=1 tau1=1/300 tau2=1"
CASES = {
    "gd, short steps": (
        "gd --class strongly-convex --given 'tau <= 2/(L + mu)' --rate '(1 - mu*tau)^2'",
        "gd --class strongly-convex mu=0.1 L=1 tau=1",
    ),
    "sgd, rate and floor": (
        "sgd --given 'tau <= 1/L' --given 'sigma2 >= 0' --rate '1 - mu*tau' --floor 'L*tau*sigma2/(2*mu)'",
        "sgd mu=0.1 L=1 tau=0.5 sigma2=1",
    ),
    "nesterov": (
        "nesterov tau=1/L 'beta=(1 - sqrt(mu/L))/(1 + sqrt(mu/L))' --rate '1 - sqrt(mu/L)'",
        "nesterov mu=0.01 L=1 tau=1 beta=9/11",
    ),
    "agda, every kappa": ("agda 'tau1=mu^2/(2*L^3)' tau2=1/L --rate '1 - 4*mu^3/(7*L^3)'", AGDA_AT),
    "agda, a region of steps": (
        "agda --given 'tau2 <= 1/L' --given 'tau1 <= mu^2*tau2/(3*L^2)' --rate '1 - mu*tau1'",
        AGDA_AT,
    ),
    "gd, every N and step": (
        "gd --class convex --given 'tau <= 1/L' --bound 'L/(4*N*L*tau + 2)'",
        "gd --class convex L=1 tau=1 --horizon 10",
    ),
    "accelerated-gradient, every N": (
        "accelerated-gradient tau=1/L --bound '9*L/(4*(N + 1)^2)'",
        "accelerated-gradient L=1 tau=1 --horizon 10",
    ),
    "accelerated-gradient, every N and step": (
        "accelerated-gradient --given 'tau <= 1/L' --bound '2/(tau*(N + 1)^2)'",
        "accelerated-gradient L=1 tau=1 --horizon 10",
    ),
    "fast-extragradient, every N and step": (
        "fast-extragradient --given 'tau <= 1/L' --metric gradient --bound '4/(tau^2*N^2)'",
        "fast-extragradient L=1 tau=1 --metric gradient --horizon 10",
    ),
    "gd, a geometric bound": (
        "gd --class strongly-convex --given 'tau <= 2/(L + mu)' --metric gap --bound 'L/2*(1 - mu*tau)^(2*N)'",
        "gd --class strongly-convex mu=0.1 L=1 tau=1 --metric gap --horizon 10",
    ),
}


def theorems(folder):
    saved = folder / "theorem.json"
    for name, (stated, point) in CASES.items():
        seconds = measure(ratecert("theorem", *shlex.split(stated), "--out", saved))
        times = medians({"certify": ratecert(f"certify {point}"), "check": ratecert("check", saved)})
        yield report(f"theorem {name}", seconds, "s")
        yield report("  over certify at a point", seconds / times["certify"], "x", MOST_TIMES)
        yield report("  check", times["check"], "s", CHECK_SECONDS)
    yield report("check agda-3, the largest stored theorem", measure(ratecert("check agda-3")), "s", CHECK_SECONDS)
