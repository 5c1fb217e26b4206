"""Holds rate lemmas in closed form, which are proved for all parameters and give certificates at concrete ones."""
