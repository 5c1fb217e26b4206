"""Finds identities whose weights and squares are polynomials in positive variables."""
