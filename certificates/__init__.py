"""Holds the trusted base: methods, class inequalities, the file format and the checker, on the standard library."""
