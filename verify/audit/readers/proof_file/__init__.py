"""Reads proofs that are written in the plain notation."""
