"""Proves the stored theorems afresh, and writes them to verify/library/stored. Give names to prove only those."""

import os
import sys
import time
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
sys.path.insert(0, str(ROOT := Path(__file__).parent.parent))

from lemma_weights import LEMMAS, proved_lemma

import ratecert

ROOT_Q = "sqrt(mu/L)"
CONVEX = {"class_": "convex", "metric": "gap", "initial": "distance"}
RESIDUAL = {"metric": "gradient", "initial": "distance"}
GAMMA = "6*L^3/mu^3"
RECIPES = {
    "agda-kappa": ("agda", {"tau1": "mu^2/(2*L^3)", "tau2": "1/L", "rate": "1 - 5*mu^3/(8*L^3)"}),
    "agda-large-kappa": (
        "agda",
        {"tau1": "3*mu^2/(4*L^3)", "tau2": "23/(20*L)", "given": "10*mu <= L", "rate": "1 - 29*mu^3/(20*L^3)"},
    ),
    "agda-noise": (
        "agda",
        {
            "given": ["tau2 <= 1/L", "tau1 <= mu^2*tau2/(15*L^2)", "0 <= sigma2"],
            "lyapunov": "a + b/10",
            "rate": "1 - mu*tau1",
            "floor": "sigma2*(L*tau2^2 + (12*L + 11*L^2/mu)*tau1^2)/(20*mu*tau1)",
        },
    ),
    "agda-decaying": (
        "agda",
        {
            "tau1": f"2/(mu*(k + {GAMMA}))",
            "tau2": "3*L^2*tau1/mu^2",
            "given": "0 <= sigma2",
            "metric": "gap",
            "initial": "gap",
            "lyapunov": f"((k + {GAMMA} - 1)^2*(a + b) - 28*sigma2*L^5*k/mu^6)/({GAMMA} - 1)^2",
            "bound": f"({GAMMA} - 1)^2/(N + {GAMMA} - 1)^2",
            "floor": f"28*sigma2*L^5*N/(mu^6*(N + {GAMMA} - 1)^2)",
        },
    ),
    "gda-strongly-convex-concave": (
        "gda",
        {"class_": "strongly-convex-concave", "tau1": "mu/(4*L^2)", "tau2": "tau1", "rate": "1 - mu^2/(4*L^2)"},
    ),
    "gd-strongly-convex": (
        "gd",
        {"class_": "strongly-convex", "given": "tau < 2/L", "rate": "max((1 - mu*tau)^2, (1 - L*tau)^2)"},
    ),
    "gd-geometric": (
        "gd",
        {"class_": "strongly-convex", "given": "tau <= 2/(L + mu)", "metric": "gap", "bound": "L/2*(1 - mu*tau)^(2*N)"},
    ),
    "gd-convex": ("gd", {**CONVEX, "given": "tau <= 1/L", "bound": "L/(4*N*L*tau + 2)"}),
    "gd-gradient": ("gd", {**RESIDUAL, "class_": "convex", "given": "tau <= 1/L", "bound": "L^2/(N*L*tau + 1)^2"}),
    "gd-smooth": (
        "gd",
        {
            "class_": "smooth",
            "tau": "1/L",
            "metric": "gradient",
            "initial": "gap",
            "over": "best",
            "bound": "4*L/(3*N + 2)",
        },
    ),
    "sgd-strongly-convex": (
        "sgd",
        {
            "class_": "strongly-convex",
            "given": ["tau <= 2/(L + mu)", "0 <= sigma2"],
            "rate": "(1 - mu*tau)^2",
            "floor": "tau*sigma2/(mu*(2 - mu*tau))",
        },
    ),
    "sgd-decaying": (
        "sgd",
        {
            "tau": "2/(mu*k + 2*L)",
            "given": "0 <= sigma2",
            "metric": "gap",
            "initial": "gap",
            "bound": "(2*L - mu)^2/(mu*(N - 1) + 2*L)^2",
            "floor": "2*L*sigma2*N/(mu*(N - 1) + 2*L)^2",
        },
    ),
    "heavy-ball": ("heavy-ball", {"tau": "1/L", "given": "0 <= beta <= 1/2", "rate": "1 - mu/(2*L)"}),
    "nesterov": ("nesterov", {"tau": "1/L", "beta": f"(1 - {ROOT_Q})/(1 + {ROOT_Q})", "rate": f"1 - {ROOT_Q}"}),
    "triple-momentum": (
        "triple-momentum",
        {
            "tau": f"(2 - {ROOT_Q})/L",
            "beta": f"(1 - {ROOT_Q})^2/(1 + {ROOT_Q})",
            "gamma": f"(1 - {ROOT_Q})^2/((2 - {ROOT_Q})*(1 + {ROOT_Q}))",
            "rate": f"1 - 9*(2*{ROOT_Q} - mu/L)/10",
        },
    ),
    "accelerated-gradient": ("accelerated-gradient", {**CONVEX, "given": "tau <= 1/L", "bound": "2/(tau*(N + 1)^2)"}),
    "subgradient": (
        "subgradient",
        {"metric": "gap", "over": "best", "bound": "1/(2*tau*(N + 1))", "floor": "tau*M^2/2"},
    ),
    "proximal-point": ("proximal-point", {"class_": "strongly-monotone", "rate": "1/(1 + mu*tau)^2"}),
    "proximal-point-convex": ("proximal-point", {**CONVEX, "bound": "1/(4*tau*N)"}),
    "prox-gradient": ("prox-gradient", {"given": "tau <= 2/(L + mu)", "rate": "(1 - mu*tau)^2"}),
    "prox-gradient-convex": ("prox-gradient", {**CONVEX, "given": "tau <= 1/L", "bound": "1/(4*tau*N)"}),
    "projected-gradient": ("projected-gradient", {"given": "tau <= 2/(L + mu)", "rate": "(1 - mu*tau)^2"}),
    "douglas-rachford": ("douglas-rachford", {"tau": "1/L", "rate": "L^2/(L + mu)^2"}),
    "douglas-rachford-monotone": (
        "douglas-rachford",
        {"class_": "monotone", "metric": "residual", "bound": "1/(tau^2*N)"},
    ),
    "davis-yin": ("davis-yin", {"tau": "1/L", "metric": "residual", "bound": "2*L^2/N"}),
    "admm": ("admm", {"tau": "1/L", "given": "mu < L", "rate": "L^2/(L + mu)^2"}),
    "chambolle-pock": (
        "chambolle-pock",
        {"tau": "1/L_K", "sigma": "1/L_K", "metric": "residual", "over": "best", "bound": "4*L_K^2/N"},
    ),
    "frank-wolfe": ("frank-wolfe", {"metric": "gap", "bound": "0", "floor": "2*L*D^2/(N + 2)"}),
    "mirror-descent": ("mirror-descent", {"metric": "gap", "given": "tau <= 1/L", "bound": "1/(tau*N)"}),
    "coordinate-descent": (
        "coordinate-descent",
        {"class_": "pl", "tau": "1/L_block", "given": "mu <= L_block", "rate": "1 - mu/(blocks*L_block)"},
    ),
    "steepest-descent": ("steepest-descent", {"rate": "((L - mu)/(L + mu))^2"}),
    "forward": ("forward", {"given": "tau < 2*mu/L^2", "rate": "1 - 2*mu*tau + L^2*tau^2"}),
    "extragradient": ("extragradient", {"given": "tau <= 1/(4*L)", "rate": "1 - 5*mu*tau/4"}),
    "extragradient-monotone": (
        "extragradient",
        {**RESIDUAL, "class_": "monotone", "given": "tau <= 1/(2*L)", "bound": "4/(3*tau^2*(N + 1))"},
    ),
    "ogda": ("ogda", {"given": "tau <= 1/(4*L)", "rate": "1 - mu*tau"}),
    "forward-reflected-backward": ("forward-reflected-backward", {"given": "tau <= 1/(4*L)", "rate": "1 - mu*tau"}),
    "fast-extragradient": ("fast-extragradient", {**RESIDUAL, "tau": "1/L", "bound": "4*L^2/N^2"}),
    "halpern": ("halpern", {**RESIDUAL, "bound": "4/(N + 1)^2"}),
    "krasnoselskii-mann": (
        "krasnoselskii-mann",
        {**RESIDUAL, "given": "tau < 1", "bound": "1/(tau*(1 - tau)*(N + 1))"},
    ),
}


def main(names):
    failed = False
    for name in names:
        began, out = time.perf_counter(), ROOT / "verify" / "library" / "stored" / f"{name}.json"
        if name in LEMMAS:
            verdict = proved_lemma(name, out)
        else:
            result = ratecert.theorem(
                RECIPES[name][0], **RECIPES[name][1], timeout=float(os.environ.get("TIMEOUT", 900))
            )
            verdict = f"{result.verdict} {result.reason or result.parameters or ''}".strip()
            if verdict == "proved":
                result.save(out)
        failed |= verdict != "proved"
        print(f"{name}: {verdict}, {time.perf_counter() - began:.1f} s", flush=True)
    return failed


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:] or [*LEMMAS, *RECIPES]))
