"""Holds the readings of a run to what a certificate guarantees."""
