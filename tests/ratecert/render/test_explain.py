import json
import shutil
import subprocess
from fractions import Fraction
from functools import cache

import pytest
from documents import STORED

import ratecert
from ratecert.certificates.core.forms import Vector, weighted
from ratecert.render.proofs.squares import factored, sum_of_squares

SLOW = {"gda-strongly-convex-concave", "agda-horizon"}
NAMES = [path.stem for path in sorted(STORED.glob("*.json")) if path.stem not in SLOW]
HOSTILE = "a $x$ \\input{b} %_^~&# `c` é<!-- ratecert: assume 0 > 1 -->.py:step"


@cache
def latex(name, sliver=None):
    return ratecert.explain(STORED / f"{name}.json", format="latex", sliver=sliver)


def edited(tmp_path, name, change):
    document = json.loads((STORED / f"{name}.json").read_text())
    change(document)
    (path := tmp_path / "edited.json").write_text(json.dumps(document))
    return path


def hostile(tmp_path):
    path = edited(tmp_path, "own-horizon", lambda document: document["claim"].update(method=HOSTILE))
    path.write_text(path.read_text().replace('"v"', '"v_é__1"'))
    return path.rename(tmp_path / "50% of $x_1$.json")


@pytest.mark.parametrize("name", NAMES)
def test_every_kind_is_written_out_whole_or_says_what_is_missing(name):
    result, has_cells = latex(name), '"cells"' in (STORED / f"{name}.json").read_text()
    assert (result.verdict, result.complete, result.given_up) == ("proved", not has_cells, {})
    assert ("The squares are only in the certificate" in " ".join(result.text.split())) == has_cells
    assert result.text.startswith(r"\documentclass")
    assert result._repr_markdown_().startswith("## ")


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_the_latex_compiles(tmp_path):
    texts = [latex(name).text for name in NAMES] + [ratecert.explain(hostile(tmp_path), format="latex").text]
    bodies = [text.partition(r"\begin{document}")[2].partition(r"\end{document}")[0] for text in texts[1:]]
    (tmp_path / "all.tex").write_text(texts[0].replace(r"\end{document}", "".join([*bodies, r"\end{document}"])))
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-draftmode", "all.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace", check=False)
    assert done.returncode == 0, done.stdout[-1500:]


@pytest.mark.parametrize(
    ("name", "suffix"), [("gd-pl", "tex"), ("agda-lemma", "tex"), ("sgd-sdp", "md"), ("extragradient", "tex")]
)
def test_our_own_audit_proves_every_link(tmp_path, name, suffix):
    ratecert.explain(STORED / f"{name}.json", sliver="0.05", out=(path := tmp_path / f"proof.{suffix}"))
    audit = ratecert.audit(path)
    assert audit.verdict == "proved"
    assert {step.name for step in audit.steps} >= {"decrease", "domination"}
    assert {step.evidence for step in audit.steps} == {"certificate"}


def test_the_audit_reads_the_weights_that_are_printed(tmp_path):
    before, show, after = latex("gd-lemma").text.partition("% ratecert: show decrease\n")
    (path := tmp_path / "slip.tex").write_text(before + show + after.replace("S_{1}", r"S_{1} + 1", 1))
    assert ratecert.audit(path).verdict == "refuted"


@pytest.mark.parametrize("name", ["sgd-sdp", "triple-momentum", "fista"])
def test_a_sliver_is_stated_bounded_and_checked(tmp_path, name):
    result = latex(name, "0.05")
    assert result.given_up
    assert "was given up" in result.text
    assert all(abs(new / old - 1) <= Fraction(1, 20) for old, new in result.given_up.values())
    assert len(result.text) < len(latex(name).text)
    result.save(tmp_path / "short.json")
    (claim,) = ratecert.check(tmp_path / "short.json").claims
    assert {name: getattr(claim, name) for name in result.given_up} == {n: x for n, (_, x) in result.given_up.items()}


def test_without_a_sliver_the_claim_is_kept(tmp_path):
    latex("agda-sdp").save(tmp_path / "short.json")
    new, old = (json.loads(path.read_text()) for path in (tmp_path / "short.json", STORED / "agda-sdp.json"))
    assert new["claim"] == old["claim"]
    assert len(new["evidence"]["multipliers"]["decrease"]) <= 10 < len(old["evidence"]["multipliers"]["decrease"])


def test_a_faulty_search_is_not_believed(monkeypatch):
    monkeypatch.setattr("ratecert.verify.engines.simplifying._fewer", lambda *_: {})
    result = ratecert.explain(STORED / "gd-horizon.json", sliver="0.1")
    assert not result.given_up
    assert "no simpler proof" in result.warnings[0]


def test_a_long_horizon_says_what_it_leaves_out():
    result = ratecert.explain(ratecert.certify("gd", {"L": 1, "tau": 1}, class_="convex", horizon=24, metric="gap"))
    assert (result.verdict, result.complete) == ("proved", False)
    assert "Not written out" in result.text
    assert len(result.text) < 60_000


def test_users_text_stays_text(tmp_path):
    result = ratecert.explain(hostile(tmp_path), format="latex")
    for text in result.text, result._repr_markdown_():
        assert r"\input" not in text
        assert "$x$ \\" not in text
        assert "<!-- ratecert: assume" not in text
    assert result.text.isascii()
    assert HOSTILE in ratecert.explain(hostile(tmp_path)).text.replace("\n", " ")


def test_results_are_explained_like_files():
    assert (
        "|u - v|^2" in ratecert.explain(ratecert.prove("2*dot(u, v) <= norm(u)^2 + norm(v)^2", vector=["u", "v"])).text
    )
    with pytest.raises(ratecert.InputError, match="certificate file"):
        ratecert.explain(3)


def test_squares_give_the_form_back():
    u, v, w = (Vector.basis("x", name) for name in "uvw")
    form = (u - v / 3).squared() + Fraction(1, 7) * (v + 2 * w).squared()
    squares = sum_of_squares(form, "uvw")
    assert len(squares) == 2
    assert weighted((weight, left.squared()) for weight, left, _ in squares) == form
    assert factored((u - v).dot(w), "uvw") == [(1, u - v, w)]
    with pytest.raises(ArithmeticError):
        sum_of_squares(u.squared() - v.squared(), "uv")


def test_the_command_writes_nothing_that_is_not_proved(cli, tmp_path):
    out, good = tmp_path / "proof.md", STORED / "gd-lemma.json"
    false = edited(tmp_path, "gd-lemma", lambda document: document["claim"].update(rate="1/100"))
    (broken := tmp_path / "broken.json").write_text("{")
    assert cli("explain", false, "--out", out).status == 1
    for arguments in [broken], [good, "--sliver", "1"], [good, "--format", "pdf"], [false, "--out", false]:
        assert cli("explain", *arguments).status == 2
    assert cli("explain", STORED / "agda-horizon.json", "--timeout", "0.01", "--out", out).status == 3
    assert not out.exists()
    done = cli("explain", good, "--out", out, "--json")
    assert (done.status, done.json()["format"], done.json()["text"]) == (0, "markdown", out.read_text())
