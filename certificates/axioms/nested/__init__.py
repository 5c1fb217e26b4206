"""ALSET on nested problems: its constants, its theorem, a sharper descent from weights, and its counterexamples."""
