"""Certifies each cell of a grid of steps or constants."""
