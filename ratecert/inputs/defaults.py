"""Holds the values that the command line shows in its help, without loading the work that uses them."""

ITERATIONS, FALSE_ALARM, PASSES = 1000, 1e-6, 100
# An ensemble has so many runs if its gradients are exact, if it is judged by statistics, and in a comparison.
SEEDS, RANDOM_SEEDS, COMPARED_SEEDS = 4, 64, 16
# A run of no more iterations than this is one horizon.
FEW_ITERATIONS = 20
LEMMA_TIMEOUT = 120.0
POINTS, CELL_TIMEOUT = 20, 60.0
# Garbage is collected seldom, since proof searches make millions of small objects and few cycles.
GARBAGE_THRESHOLD = 50_000
MAX_WORKERS = 1024
