"""Advances ensembles of runs."""
