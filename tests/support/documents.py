"""Stored certificates as JSON, and ways to alter them."""

import json
from fractions import Fraction as F
from pathlib import Path

from hypothesis import strategies as st

from ratecert.certificates.checker import loads, verify
from ratecert.certificates.core.errors import InputError, Rejected

ROOT = Path(__file__).parents[2]
STORED = ROOT / "tests" / "stored" / "format-1"
json_values = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.text(max_size=5)
    | st.sampled_from(["0", "-1", "1/0", "x"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3), inner, max_size=2),
    max_leaves=3,
)


def places(node):
    for key, value in node.items() if isinstance(node, dict) else enumerate(node):
        yield node, key
        if isinstance(value, dict | list):
            yield from places(value)


factors = st.sampled_from([0, -1, 2, F(1, 2), 100, F(1, 100)]) | st.builds(
    lambda sign, digits: 1 + F(sign, 10**digits), st.sampled_from([-1, 1]), st.integers(1, 12)
)


def read(stored, name):
    return json.loads((stored / f"{name}.json").read_text())


def accepted(document):
    try:
        verify(loads(json.dumps(document)))
    except (Rejected, InputError):
        return False
    return True
