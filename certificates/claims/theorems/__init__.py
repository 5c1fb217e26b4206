"""Holds the claims that are made for all values of their parameters, and those that are drawn from them."""
