"""Reading tables, and the exact quantities that constants are derived from."""

from pathlib import Path

# The bundled tables, each with its target.
REGRESSION = Path(__file__).with_name("diabetes.csv"), "progression"
CLASSIFICATION = Path(__file__).with_name("breast_cancer.csv"), "benign"
