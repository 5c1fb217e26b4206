"""States what is assumed of ALSET's nested classes and runs, and proposes the constants and weights of its proof."""
