"""Poses natively the worst cases that PEPit's examples are about, under their names and with their parameters."""
