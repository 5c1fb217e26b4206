"""LaTeX and Markdown as authors write them, read into the same trees as the plain notation."""
