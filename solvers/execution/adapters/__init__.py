"""Lets other people's optimisers take the steps of a run."""
