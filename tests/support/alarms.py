"""Simulates SGD where its bound is attained. As a script, it prints how often that is called violated."""

from functools import cache

import numpy as np

import ratecert
from ratecert.certificates.claims.guarantees import Geometric
from ratecert.solvers.monitors.expectations import ExpectationMonitor
from ratecert.solvers.monitors.readings import Reading

# Each has mean 0 and variance 1.
NOISES = {
    "Gaussian": lambda random, size: random.standard_normal(size),
    "Student's t, 2.2 degrees of freedom": lambda random, size: random.standard_t(2.2, size) / 11**0.5,
    "A spike in 1 step of 100": lambda random, size: random.choice([-10.0, 0, 10], size, p=[0.005, 0.99, 0.005]),
}


@cache
def certificate():
    """On f = x^2/20, E x'^2 is 0.9025 x^2 + 0.25, which this rate and floor match to four digits."""
    return ratecert.certify("sgd", mu=0.1, L=1, tau=0.5, sigma2=1, class_="strongly-convex")


def p_values(noise, ensembles, steps, variance=1.0, runs=16):
    random, promise, found = np.random.default_rng(0), Geometric(certificate().rate, certificate().floor), []
    for _ in range(ensembles):
        x = np.full(runs, 2.0)
        monitor = ExpectationMonitor(Reading(x**2, x**2, 0 * x), promise, steps, 1e-6)
        for k, error in enumerate(variance**0.5 * NOISES[noise](random, (steps, runs)), 1):
            x = x - 0.5 * (0.1 * x + error)
            monitor.observe(range(k, k + 1), Reading(x**2, x**2, 0 * x))
        found.append(monitor.finding().chance)
    return np.array(found)


if __name__ == "__main__":
    for noise, variance in [*((name, 1) for name in NOISES), ("Gaussian", 1.2), ("Gaussian", 1.5)]:
        chances = p_values(noise, 1000, 200, variance)
        print("|", noise, "|", variance, *(f"| {(chances <= level).mean():.2%}" for level in (0.5, 0.1, 1e-6)), "|")
