"""Reading tables, and the exact quantities that constants are derived from."""

from pathlib import Path

BUNDLED = Path(__file__).with_name("diabetes.csv")
BUNDLED_TARGET = "progression"
