"""Reads formulas, and searches for their proofs and counterexamples."""
