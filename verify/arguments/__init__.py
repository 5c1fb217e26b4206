"""Finds derivations in the logic of the core, and whole models that break a claim. It concludes nothing itself."""
