"""Pairs a method with a class, and unrolls its run."""
