"""Finds proofs and counterexamples. Nothing here is trusted: the checker judges all that it proposes."""
