import ast
import re
import subprocess
import sys
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

from ratecert.certificates.checker import CLAIMS

ROOT = Path(__file__).parent.parent
SOLVERS = {"ratecert.certificates", "ratecert.solvers", "numpy", "scipy", "flint", "platformdirs"}
# A user who hands over an object of one of these has it installed.
OPTIONAL = {"cupy", "torch", "jax", "optax"}
VERIFY = SOLVERS | {"ratecert.verify", "sympy", "z3", "clarabel", "cvxpy", "lark", "pylatexenc"}
ALLOWED = {
    "certificates": {"ratecert.certificates"},
    "solvers": SOLVERS | OPTIONAL | {"pyarrow", "threadpoolctl"},
    "verify": VERIFY,
}


# A module may import only from its own folder, or from one that stands before it here.
ORDER = [
    *(f"certificates.{name}" for name in ("core", "format", "methods", "axioms", "settings", "witnesses", "claims")),
    *("certificates.text", "certificates"),
    *("solvers.arrays", "solvers.problems", "solvers.monitors", "solvers.execution"),
    *(
        "verify",
        "verify.sdp",
        "verify.formulas",
        "verify.arguments",
        "verify.witnesses",
        "verify.tuning",
        "verify.library",
        "verify.engines",
        "verify.theorems",
    ),
    *("verify.audit.readers", "verify.audit"),
    *("inputs", "runtime", "render", "results", "api", "testing", "", "cli", "__main__"),
]
SOURCES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts)
    .removeprefix("ratecert.")
    .removesuffix("__init__")
    .strip("."): path
    for layer in (*ALLOWED, "ratecert")
    for path in (ROOT / layer).rglob("*.py")
}


def imports(path):
    """Late imports and those for type checkers count too, and so does a module that a table names in a string."""
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ("." * node.level + f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Constant) and (named := re.fullmatch(r"(ratecert\.[\w.]+):\w+", str(node.value))):
            yield named[1]


def innermost(name, known):
    while name not in known:
        name = name.rpartition(".")[0]
    return name


@cache
def dependencies(module):
    own = (name.partition(".")[2] for name in imports(SOURCES[module]) if name.split(".")[0] == "ratecert")
    return {innermost(name, SOURCES) for name in own} - {module}


def test_every_folder_imports_only_from_those_before_it():
    def rank(module):
        return ORDER.index(innermost(module, ORDER))

    upwards = [f"{user} -> {used}" for user in SOURCES for used in dependencies(user) if rank(used) > rank(user)]
    assert sorted(upwards) == []


def test_no_imports_form_a_circle():
    ordered = TopologicalSorter({module: dependencies(module) for module in SOURCES}).static_order()
    assert set(ordered) == set(SOURCES)


def test_every_file_has_a_place_in_the_order():
    loose = {module for module in SOURCES if innermost(module, ORDER) in ("", "certificates", "verify")}
    shared = {f"verify.{name}" for name in ("crew", "hints", "measures", "questions", "targets", "worker")}
    assert loose == {"", "pytest_plugin", "certificates", "certificates.checker", "solvers", "verify", *shared}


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


def lines_of(paths):
    return sum(len(Path(path).read_text("utf-8").splitlines()) for path in paths)


def test_the_core_is_small_enough_to_read():
    assert lines_of((ROOT / "certificates" / "core").glob("*.py")) <= 2450


@pytest.mark.parametrize("name", ["agda-growing-noise", "douglas-rachford", "momentum-forecast"])
def test_checking_a_rate_loads_little_of_the_trusted_base(stored, name):
    program = (
        "import ratecert, sys; assert ratecert.check(sys.argv[1]).verdict == 'proved'; "
        "print(*(m.__file__ for n, m in sys.modules.items() if n.startswith('ratecert.certificates')), sep='\\n')"
    )
    command = [sys.executable, "-c", program, stored / f"{name}.json"]
    loaded = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stdout.splitlines()
    assert 0 < lines_of(loaded) <= 5600


def test_no_code_asks_of_which_type_a_claim_is():
    subjects = {"Schedule", "FiniteSum", "Nesting", "Setting"}
    kinds = {kind.__name__ for kind in CLAIMS.values()} | subjects
    asked = [
        f"{module}:{node.lineno}"
        for module, path in SOURCES.items()
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.Call) and ast.unparse(node.func) == "isinstance"
        if not kinds.isdisjoint(re.findall(r"\w+", ast.unparse(node.args[1])))
    ]
    assert asked == []
