"""Reduces each kind of claim to obligations, one kind to a file."""
