"""Limits time, shows progress and shares out work."""
