"""The trusted base: methods, class inequalities, the file format and the checker. Standard library only."""
