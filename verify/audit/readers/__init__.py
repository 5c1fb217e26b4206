"""Translates a document into a script of premises and chains."""
