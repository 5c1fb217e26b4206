"""Writes problems as means of n components, for mini-batches and variance reduction."""
