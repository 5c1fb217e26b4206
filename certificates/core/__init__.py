"""Decides whether a derivation proves a statement. It knows nothing of methods, classes or files."""
