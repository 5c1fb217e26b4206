"""Puts a checked claim into words, from the same objects that were checked."""
