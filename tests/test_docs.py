import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLES = [code for page in PAGES for code in re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL)]


@pytest.mark.parametrize("code", EXAMPLES, ids=range(len(EXAMPLES)))
def test_the_python_examples_run(tmp_path, code):
    done = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr) == (0, "")


def commands(page):
    """A synopsis has its options in square brackets."""
    blocks = [block for block in re.findall(r"```sh\n(.*?)```", page.read_text(), re.DOTALL) if "[--" not in block]
    return [shlex.split(line, comments=True) for block in blocks for line in block.splitlines()]


@pytest.mark.parametrize("page", list(filter(commands, PAGES)), ids=lambda page: page.stem)
def test_the_commands_run(cli, tmp_path, page):
    for file in {word.partition(":")[0] for words in commands(page) for word in words if ".py:" in word}:
        (tmp_path / file).write_text(re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL)[0])
    for program, *words in commands(page):
        assert (program, cli("", *words).status) == ("ratecert", 0)


@pytest.mark.parametrize(("page", "file"), [("audit.md", "sgd.proof"), ("papers.md", "paper.tex")])
def test_the_manuals_proofs_give_the_lines_that_it_shows(cli, tmp_path, page, file):
    proof, shown = re.findall(r"```(?:proof|latex|text)\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)
    (tmp_path / file).write_text(proof)
    assert set(shown.splitlines()) <= set(cli("audit", file).out.splitlines())


def test_links_lead_somewhere():
    prose = {page: re.sub("`[^`]*`", "", page.read_text()) for page in PAGES}
    links = [page.parent / link for page in PAGES for link in re.findall(r"\]\(([^)#]+)", prose[page])]
    assert [link for link in links if not link.exists()] == []
    assert set(PAGES[1:]) <= set(links)
