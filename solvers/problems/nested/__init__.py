"""Bilevel, min-max and compositional problems, and runs of ALSET on them."""
