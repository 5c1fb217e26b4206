"""Holds anyone's optimiser to a certificate."""
