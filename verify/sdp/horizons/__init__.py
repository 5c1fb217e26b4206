"""Finds bounds after a finite number of steps, by a semidefinite program that is made exact on both sides."""
