"""Proof files: reading them, judging each link, and repairing those that fail."""

from pathlib import Path

BUNDLED = {path.stem: path for path in sorted(Path(__file__).with_name("bundled").glob("*.proof"))}
