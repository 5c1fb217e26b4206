"""Proves, refutes and finds statements for all parameters and every horizon."""
