"""Validates what the user gave."""
