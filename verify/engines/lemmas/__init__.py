"""Rate lemmas in closed form: proved for all parameter values, and turned into certificates at concrete ones."""
