"""Reads LaTeX and Markdown, as authors write them, into the same trees as the plain notation."""
