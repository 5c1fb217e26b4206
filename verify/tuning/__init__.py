"""Chooses the steps that a user leaves out."""
