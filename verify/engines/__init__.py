"""Answers questions, one kind to a file."""
