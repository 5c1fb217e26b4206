import re
import shlex
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import pytest

import ratecert

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLES = [code for page in PAGES for code in re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL)]


@pytest.mark.slow
@pytest.mark.parametrize("code", EXAMPLES, ids=range(len(EXAMPLES)))
def test_the_python_examples_run(tmp_path, code):
    """An example that is a test is run as one, or nothing in it would be called."""
    (tmp_path / "test_example.py").write_text(code)
    command = [sys.executable, *(["-m", "pytest"] if "def test_" in code else []), "test_example.py"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr) == (0, ""), done.stdout


def commands(page):
    """A synopsis has its options in square brackets."""
    blocks = [block for block in re.findall(r"```sh\n(.*?)```", page.read_text(), re.DOTALL) if "[--" not in block]
    return [shlex.split(line, comments=True) for block in blocks for line in block.splitlines()]


# What each command must print, by its page and its first two words.
ANSWERS = {
    ("README", "run", "agda"): r"^held: V contracted .* 5000 steps on robust-least-squares",
    ("README", "certify", "gd"): r"^proved by SDP.*Method: gd with tau = .*Class: pl",
    ("README", "explain", "steps.json"): r"^\\documentclass.*V falls in one step.*\\end\{document\}",
    ("README", "theorem", "agda"): r"^proved for all values.*0 < mu, 0 < L, mu <= L",
    ("README", "theorem", "gd"): r"^proved for all values.*every N >= 1.*bound = L/\(4\*N \+ 2\)",
    ("README", "audit", "svrg"): r"proved: of \d+ links, \d+ proved, 0 refuted, 0 unknown",
    ("README", "tighten", "--latex"): r"^proved.*C = 3\b",
    ("bilevel", "run", "alset"): r"^held: the mean squared gradient kept its bound",
    ("bilevel", "certify", "alset"): r"^proved.*first K iterates is at most 0\.0(1\.|0)",
    ("certify", "certify", "ogm"): r"^proved.*after 10 steps.*bound = 0\.00628",
    ("certify", "certify", "gd"): r"^proved.*(rate = 0\.81 |bound = 1/14 ).*is optimal",
    ("finite-sums", "certify", "saga"): r"^proved by SDP.*f is the mean of n = .*E V_k <= rate\^k V_0",
    ("finite-sums", "certify", "l-svrg"): r"^proved by SDP.*That takes [\d,]+ component gradients",
    ("finite-sums", "certify", "l-vr-agda"): r"^proved by SDP.*rate = 1 - 1\.99\de-5",
    ("finite-sums", "certify", "sums.py:point_saga"): r"^proved by SDP.*prox of .* f_i.*rate = 1 - 0\.008",
    ("finite-sums", "run", "saga"): r"^held: the bound on E V was kept.*The certificate promises that in",
    ("finite-sums", "compare", "prox-gradient"): r"\nprox-gradient +held.*\nsaga +held",
    ("finite-sums", "theorem", "saga"): r"^proved for all values.*1 <= n.*rate = 1 - mu\*tau",
    ("finite-sums", "theorem", "l-svrg"): r"^proved for all values.*p <= 1",
    ("internals", "certify", "gd"): r"^proved.*Method: gd with tau = 1\n.*Class: pl",
    ("internals", "check", "gd.json"): r"^gd.json: proved.*Class: pl",
    ("internals", "run", "gd"): r"^held: V contracted",
    ("latex", "prove", "--latex"): r"^proved by a certificate.*Given: c > 0",
    (
        "schedules",
        "certify",
        "gd",
    ): r"^proved.*tau = 1\.414\d*, 2, 1\.414\d*, 3\.55\d*, 1\.5, step by.*0\.02407",
    ("schedules", "run", "gd"): r"^held.*started again after each 5.*step by step",
    ("oracles", "certify", "frank-wolfe"): r"^proved.*starts in that set.*bound = 0\n  floor = 0\.0782",
    ("oracles", "certify", "chambolle-pock"): r"^proved.*rate = 100/121",
    ("oracles", "certify", "mirror-descent"): r"^proved.*bound = 0\.1\n",
    ("oracles", "certify", "coordinate-descent"): r"^proved.*draws a block.*rate = 1 - 0\.018",
    ("oracles", "certify", "steepest-descent"): r"^proved.*rate = 81/121",
    ("oracles", "certify", "gd"): r"^proved.*rate = 0\.8281 .*optimal",
    ("oracles", "run", "frank-wolfe"): r"^held: the bound was kept",
    ("stating", "certify", "gd"): r"^proved.*(bound = 0\.13148|rate = 0\.75 )",
    ("stating", "certify", "heavy-ball"): r"^proved.*rate = 0\.833",
    ("stating", "certify", "douglas-rachford"): r"^proved.*Two runs.*rate = 100/169",
    ("own-method", "certify", "qhm.py:quasi_hyperbolic"): r"^proved.*Method: qhm.py:quasi_hyperbolic.*rate = ",
    ("own-method", "check", "qhm.json"): r"^qhm.json: proved.*Method: qhm.py:quasi_hyperbolic",
    ("own-method", "run", "qhm.py:quasi_hyperbolic"): r"^held: V contracted",
    ("stochastic", "certify", "sgd"): r"^proved.*Forecast: .* is at most 0\.0(1\.|0)",
    ("stochastic", "certify", "agda"): r"^proved.*E V_k <= max\(gamma V_0, nu\)/T",
    ("stochastic", "run", "sgd"): r"^held: the bound on E V was kept.*Test: p = ",
    ("stochastic", "compare", "gd"): r"\ngd +held.*\nsgd +held.*\nsvrg +held.*\nkatyusha +held",
    ("sweep", "sweep", "agda"): r"9 cells.* [1-9] proved",
    ("theorems", "theorem", "nesterov"): r"^proved for all values.*rate = 1 - sqrt\(mu/L\)",
    ("theorems", "theorem", "halpern"): r"^proved for all values.*every N >= 1",
    ("theorems", "theorem", "gd"): r"^proved for all values.*rate = max\(\(1 - mu\*tau\)\^2, \(1 - L\*tau\)\^2\)",
    ("theorems", "certify", "nesterov"): r"^proved by the theorem.*rate = 0\.9 ",
}
OPENINGS = {".png": b"\x89PNG", ".tex": b"\\documentclass", ".html": b"<!doctype html"}


def require_written(path):
    if path.is_dir():
        assert {".csv", ".png"} <= {file.suffix for file in path.iterdir()}
    elif path.suffix == ".json":
        assert ratecert.check(path).verdict == "proved"
    else:
        assert path.read_bytes().lower().startswith(OPENINGS[path.suffix].lower())


@pytest.mark.slow
@pytest.mark.parametrize("page", list(filter(commands, PAGES)), ids=lambda page: page.stem)
def test_the_commands_give_their_answers_and_write_their_files(cli, tmp_path, page):
    for file in {word.partition(":")[0] for words in commands(page) for word in words if ".py:" in word}:
        (tmp_path / file).write_text(re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL)[0])
    for program, *words in commands(page):
        done = cli("", *words)
        assert (program, done.status) == ("ratecert", 0)
        assert re.search(ANSWERS[page.stem, *words[:2]], done.out, re.DOTALL), done.out
        for option, file in pairwise(words):
            if option in ("--out", "--plot", "--html"):
                require_written(tmp_path / file)


@pytest.mark.parametrize(
    ("page", "file"), [("audit.md", "sgd.proof"), ("comments.md", "paper.tex"), ("papers.md", "draft.tex")]
)
def test_the_manuals_proofs_give_the_lines_that_it_shows(cli, tmp_path, page, file):
    proof, shown = re.findall(r"```(?:proof|latex|text)\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)
    (tmp_path / file).write_text(proof)
    assert set(shown.splitlines()) <= set(cli("audit", file).out.splitlines())


def test_links_lead_somewhere():
    prose = {page: re.sub("`[^`]*`", "", page.read_text()) for page in PAGES}
    links = [page.parent / link for page in PAGES for link in re.findall(r"\]\(([^)#]+)", prose[page])]
    assert [link for link in links if not link.exists()] == []
    assert set(PAGES[1:]) <= set(links)


def test_the_files_that_the_manual_names_exist():
    texts = "".join(page.read_text() for page in PAGES)
    named = set(
        re.findall(r"(?<![\w/.])(?:certificates|solvers|verify|ratecert|tests|scripts|benchmarks)/[\w/.]*[\w/]", texts)
    )
    assert "certificates/checker.py" in named
    assert [path for path in named if not (ROOT / path).exists()] == []
