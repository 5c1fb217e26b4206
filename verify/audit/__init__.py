"""Reads proofs, judges each of their links, and repairs the links that fail."""

from pathlib import Path

BUNDLED = {path.stem: path for path in sorted(Path(__file__).with_name("bundled").glob("*.proof"))}
