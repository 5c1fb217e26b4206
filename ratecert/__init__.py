"""Exact convergence-rate certificates, and solver runs held to them."""

from pathlib import Path as _Path

# In a checkout this folder hides any installed copy, and the other three layers stand beside it.
_checkout = _Path(__file__).parent.parent
if (_checkout / "pyproject.toml").is_file() and (_checkout / "verify").is_dir():
    __path__.append(str(_checkout))
