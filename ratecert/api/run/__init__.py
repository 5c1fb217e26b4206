"""Poses a problem, certifies steps for it, and holds runs to the certificate."""
