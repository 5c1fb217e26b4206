"""Finds the members of a class on which a method does worst."""
