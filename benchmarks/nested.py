"""ALSET: how its bound falls with K, how far it lies above real runs, and how a run's cost grows."""

from timing import measure, peak, ratecert, report

from ratecert import certify, run

BILEVEL = {"mu_g": 1, "l_g1": 2, "l_g2": 1, "l_f0": 1, "l_f1": 1, "sigma2": 0.01, "sigma2_g2": 0.01}
PROBLEMS = ("ridge-prior", "logistic-prior", "robust-least-squares", "mean-variance")


def alset_rate(_):
    for power in 4, 8, 12, 16, 20:
        for engine in "lemma", "sdp":
            found = certify("alset", BILEVEL, K=10**power, gap0=1, dist0=1, engine=engine)
            name = f"K = 1e{power}, {engine}: N = {found.parameters['N']}, bound times sqrt(K)"
            yield report(name, float(found.bound) * 10 ** (power / 2), "")


def alset_slack(_):
    for problem in PROBLEMS:
        for batch in None, 16:
            for engine in "lemma", "sdp":
                found = run(
                    "alset", problem=problem, standardize=problem != "mean-variance", batch=batch, engine=engine
                )
                yield report(f"{problem}, batch {batch}, {engine}: slack", found.slack, "x")


def alset_growth(_):
    """Less the time of a run of one step, which has the same imports and the same search."""

    def command(K, T, N):
        line = "run alset --problem ridge-prior --standardize --seeds 32 --engine lemma --backend numpy"
        return ratecert(f"{line} T={T} N={N} --iterations {K}")

    fixed = min(measure(command(1, 50, 50)) for _ in range(3))
    usual, longer = command(2000, 50, 50), command(20_000, 50, 50)
    yield report("alset, K = 2000, T = N = 50", seconds := measure(usual) - fixed, "s")
    yield report("  ten times K, over that", (measure(longer) - fixed) / seconds, "x", 12)
    yield report("  ten times T and N, over that", (measure(command(2000, 500, 500)) - fixed) / seconds, "x", 12)
    yield report("  peak memory at ten times K, over that", peak(longer) / peak(usual), "x", 1.05)
