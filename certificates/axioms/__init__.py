"""States what is assumed: classes, oracles, quantities and cited theorems."""
