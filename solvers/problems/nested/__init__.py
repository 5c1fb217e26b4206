"""Defines the bilevel, min-max and compositional problems that ALSET runs on."""
