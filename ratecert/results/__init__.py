"""Defines the public result types."""
