"""Checks that an optimiser takes the certified step, by taking that step beside it for the whole run."""
