"""Defines the functions and operators that a problem is a sum of, on arrays."""
