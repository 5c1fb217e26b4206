"""Hides where numbers live: on the host, on a GPU, or in a kernel that is being traced."""
