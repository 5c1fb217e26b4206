"""Builds a posed question, from plain notation or from PEPit."""
