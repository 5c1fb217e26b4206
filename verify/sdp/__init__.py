"""The search for V and the multipliers by semidefinite programming, made exact."""
