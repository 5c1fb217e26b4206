"""Reads and writes JSON of a bounded size."""
