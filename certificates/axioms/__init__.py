"""States what is assumed: classes, oracles, quantities, and the runs of methods with a proof of their own."""
