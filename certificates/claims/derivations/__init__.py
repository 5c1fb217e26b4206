"""Builds derivations in the core's logic, at a claim's own numbers and with no solver.

Nothing here can make a false claim pass. The core derives every line, and the claim compares the last one with a
statement and axioms that it has rebuilt itself.
"""
