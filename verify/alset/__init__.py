"""Searches for ALSET: its steps, the weights of a descent, and quadratics on which it diverges."""
