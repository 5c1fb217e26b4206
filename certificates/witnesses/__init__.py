"""Replays counterexamples in exact arithmetic."""
