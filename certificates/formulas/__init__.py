"""Inequalities for all values of their names: the typed tree, its meaning, and the rules that prove it."""
