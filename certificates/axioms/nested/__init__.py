"""States what is assumed of ALSET on nested problems: its setting, its constants, its facts and its theorem."""
