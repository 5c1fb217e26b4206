"""Strict mypy on the source, copied to the layout in which it is installed.

mypy cannot follow the package mapping of pyproject.toml: in the checkout it reports success having read little.
"""

import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def main() -> int:
    configuration = ROOT / "pyproject.toml"
    mapping = tomllib.loads(configuration.read_text())["tool"]["setuptools"]["package-dir"]
    with tempfile.TemporaryDirectory() as scratch:
        for package, folder in mapping.items():
            shutil.copytree(ROOT / folder, Path(scratch, *package.split(".")))
        options = ["--config-file", str(configuration), "--cache-dir", str(ROOT / ".mypy_cache")]
        return subprocess.run([sys.executable, "-m", "mypy", *options, "ratecert"], cwd=scratch, check=False).returncode


if __name__ == "__main__":
    sys.exit(main())
