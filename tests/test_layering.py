import ast
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
SOLVERS = {"ratecert.certificates", "ratecert.solvers", "numpy", "cupy", "flint", "platformdirs"}
VERIFY = SOLVERS - {"cupy"} | {"ratecert.verify", "scipy", "sympy", "z3", "clarabel", "cvxpy", "lark", "pylatexenc"}
ALLOWED = {"certificates": {"ratecert.certificates"}, "solvers": SOLVERS, "verify": VERIFY}


def imports(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ("." * node.level + f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("layer", list(ALLOWED))
def test_imports_point_down(layer):
    found = {name for path in (ROOT / layer).rglob("*.py") for name in imports(path)}
    packages = {".".join(name.split(".")[: 2 if name.startswith("ratecert") else 1]) for name in found}
    assert f"ratecert.{layer}" in packages
    assert packages - sys.stdlib_module_names <= ALLOWED[layer]


def loaded_by(*arguments):
    command = [sys.executable, "-X", "importtime", "-m", "ratecert", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    return {line.rpartition("|")[2].strip().split(".")[0] for line in done.stderr.splitlines()}


def test_each_command_loads_only_what_it_needs(stored):
    searches, certificate = {"sympy", "z3", "clarabel", "cvxpy", "scipy"}, stored / "agda-sdp.json"
    assert not loaded_by("check", certificate) & {*searches, "numpy", "flint", "matplotlib"}
    assert not loaded_by("run", "agda", "--problem", "quadratic", "--certificate", certificate) & searches
    assert loaded_by("certify", "agda", "mu=0.1", "L=1", "tau1=1/3400", "tau2=1") & searches == {"clarabel", "scipy"}


def test_the_checker_runs_with_no_package_installed(stored):
    program = "import ratecert, sys; print(ratecert.check(sys.argv[1]).verdict)"
    command = [sys.executable, "-S", "-c", program, stored / "agda-sdp.json"]
    assert subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stdout == "proved\n"
