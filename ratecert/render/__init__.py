"""Draws documents and plots from plain data."""
