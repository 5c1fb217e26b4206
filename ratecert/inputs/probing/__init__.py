"""Finds the linear recurrence that an optimiser of a library really performs, by feeding it gradients."""
