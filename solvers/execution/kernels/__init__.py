"""Traces a run's array code into one C source, and runs that on the CPU or with CUDA."""
