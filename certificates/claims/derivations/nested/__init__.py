"""Derives a bound on ALSET from the axioms of its class and its run."""
