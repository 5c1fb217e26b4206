"""Reduces each kind of claim to requirements, one kind to a file."""
