"""The installed package, used from a folder whose owner has modules named like our layers."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
LAYERS = ["ratecert", "certificates", "solvers", "verify"]
PIP = [sys.executable, "-m", "pip", "--disable-pip-version-check"]
OFFLINE = ["--no-deps", "--no-build-isolation", "--no-index"]


def shell(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def from_wheel(source):
    shell(*PIP, "wheel", *OFFLINE, "--wheel-dir", source / "dist", source)
    return next((source / "dist").glob("*.whl"))


def from_git(source):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    for arguments in ["init"], ["add", "."], ["commit", "-m", "all"]:
        shell("git", *identity, *arguments, cwd=source)
    return f"git+{source.as_uri()}"


@pytest.mark.slow
@pytest.mark.parametrize("requirement", [from_wheel, from_git])
def test_it_works_installed_beside_a_users_own_solvers(tmp_path, requirement):
    source, site, home = tmp_path / "source", tmp_path / "site", tmp_path / "home"
    for layer in LAYERS:
        shutil.copytree(ROOT / layer, source / layer, ignore=shutil.ignore_patterns("__pycache__"))
    for name in "pyproject.toml", "README.md", ".gitignore":
        shutil.copy(ROOT / name, source)
    expected = {path.relative_to(source) for layer in LAYERS for path in (source / layer).rglob("*.*")}
    shell(*PIP, "install", *OFFLINE, "--target", site, requirement(source))
    assert {path.name.split("-")[0] for path in site.iterdir()} == {"ratecert", "bin"}
    assert [path for path in expected if not (site / "ratecert" / str(path).removeprefix("ratecert/")).exists()] == []

    home.mkdir()
    for layer in LAYERS[1:]:
        (home / f"{layer}.py").write_text("raise SystemExit('the wrong module')")
    # -S leaves out the hook of an editable install, which would answer for any file that the wheel lacks.
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(site), sysconfig.get_path("purelib")])}
    line = "run agda --problem robust-least-squares --standardize tau1=0.1 tau2=0.25 --out c.json --json"
    ran = shell(sys.executable, "-S", "-m", "ratecert", *line.split(), cwd=home, env=environment)
    assert json.loads(ran)["verdict"] == "held"
    assert "proved" in shell(
        sys.executable, "-S", site / "bin" / "ratecert", "check", "c.json", cwd=home, env=environment
    )
