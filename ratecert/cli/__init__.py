"""Parses the command line."""

from ratecert.cli.commands import main

__all__ = ["main"]
