"""Reads tables, and finds the exact quantities that constants are derived from."""

from pathlib import Path

# Each bundled table comes with its target.
REGRESSION = Path(__file__).with_name("diabetes.csv"), "progression"
CLASSIFICATION = Path(__file__).with_name("breast_cancer.csv"), "benign"
