"""Searches for V and the multipliers by semidefinite programming, and makes them exact."""
