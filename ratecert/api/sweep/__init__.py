"""Certificates over a grid of steps or constants."""
