"""Looks for points at which a problem is not as it was stated: in its constants, its oracles or its solution."""
