import re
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


def test_the_manuals_proof_gives_the_lines_that_it_shows(cli, tmp_path):
    proof, shown = re.findall(r"```(?:proof|text)\n(.*?)```", (ROOT / "docs/audit.md").read_text(), re.DOTALL)
    (tmp_path / "sgd.proof").write_text(proof)
    assert set(shown.splitlines()) <= set(cli("audit sgd.proof").out.splitlines())


def test_links_lead_somewhere():
    prose = {page: re.sub("`[^`]*`", "", page.read_text()) for page in PAGES}
    links = [page.parent / link for page in PAGES for link in re.findall(r"\]\(([^)#]+)", prose[page])]
    assert [link for link in links if not link.exists()] == []
    assert set(PAGES[1:]) <= set(links)
