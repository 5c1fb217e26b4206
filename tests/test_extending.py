"""Each toy goes from question to check to run with nothing but its own definition and its entries in tables."""

from fractions import Fraction as F

import pytest
import toys

import ratecert
from ratecert.certificates.axioms.kinds import KINDS
from ratecert.certificates.axioms.oracles import ORACLES
from ratecert.certificates.axioms.quantities import QUANTITIES
from ratecert.certificates.checker import CLAIMS
from ratecert.certificates.text import WORDINGS
from ratecert.render.proofs import EXPLANATIONS
from ratecert.verify.audit.readers.latex import standard
from ratecert.verify.engines import ENGINES, NAMED_METHODS


def saved_and_explained(result, tmp_path):
    result.save(path := tmp_path / "toy.json")
    assert (result.verdict, ratecert.check(path).verdict) == ("proved", "proved")
    explained = ratecert.explain(path)
    assert explained.complete
    return explained.text


@pytest.fixture
def hypoconvex(monkeypatch):
    def forget():
        for table in standard.signatures, standard.consequences, standard.interpolations:
            table.cache_clear()

    monkeypatch.setitem(KINDS.places, "hypoconvex", "toys:HYPOCONVEX")
    forget()
    yield
    forget()


@pytest.mark.usefixtures("hypoconvex")
def test_a_class_serves_certificates_runs_and_audits(tmp_path):
    asked = {"L": 1, "tau": 1, "horizon": 2, "metric": "gradient", "initial": "gap", "over": "best"}
    found, smooth = (
        ratecert.certify("gd", class_="hypoconvex", mu=0.5, **asked),
        ratecert.certify("gd", class_="smooth", **asked),
    )
    assert "the toy's curvature" in saved_and_explained(found, tmp_path)
    assert found.limit <= found.bound < smooth.bound
    assert "hypoconvex" in ratecert.list_()["classes"]
    assert ratecert.run("gd", problem="quadratic", class_="hypoconvex", **asked).verdict == "held"
    link = r"$$f(y) + \langle \nabla f(y), x - y\rangle \le f(x) + %s m\|x - y\|^2$$"
    for factor, verdict in ("", "proved"), (r"\frac14", "refuted"):
        (tmp_path / "p.tex").write_text("% ratecert: cite hypoconvex(f, m)\n% ratecert: show s\n" + link % factor)
        assert ratecert.audit(tmp_path / "p.tex").verdict == verdict


def test_a_metric_is_certified_and_run(monkeypatch, tmp_path):
    monkeypatch.setitem(QUANTITIES, "secant", toys.SECANT)
    asked = {"class_": "convex", "L": 1, "tau": 1, "horizon": 2, "metric": "secant"}
    found = ratecert.certify("gd", **asked)
    assert "<grad f(x), x - x*> after 2 steps" in saved_and_explained(found, tmp_path)
    # The gap is at most the secant, and can reach 1/10.
    assert F(1, 10) <= found.bound <= found.limit * F(1001, 1000)
    assert ratecert.run("gd", problem="quadratic", **asked).verdict == "held"


def rough_descent(f, x, *, tau):
    return x - tau * f.rough_grad(x)


def test_an_oracle_is_certified_run_and_obeyed(monkeypatch, tmp_path):
    monkeypatch.setitem(ORACLES, "rough_grad", toys.ROUGH)
    found = ratecert.certify(rough_descent, class_="strongly-convex", mu=0.1, L=1, tau=1)
    assert "the error in a rough gradient" in saved_and_explained(found, tmp_path)
    # A gradient that is a tenth too short is slowest on the flattest quadratic.
    assert F(91, 100) ** 2 <= found.rate <= F(83, 100)
    assert ratecert.run(rough_descent, problem="quadratic", certificate=tmp_path / "toy.json").verdict == "held"
    assert {finding.fault for finding in ratecert.assert_obeys(rough_descent, found).findings} == {None}


def test_a_kind_of_claim_is_found_checked_and_explained(monkeypatch, tmp_path):
    for table, entry in (
        (CLAIMS, "Shrinking"),
        (WORDINGS, "shrinking_wording"),
        (ENGINES, "ShrinkingEngine"),
        (EXPLANATIONS, "shrinking_blocks"),
    ):
        monkeypatch.setitem(table.places, "shrinking", f"toys:{entry}")
    monkeypatch.setitem(NAMED_METHODS, "shrink", "shrinking")
    found = ratecert.certify("shrink", tau=0.5)
    assert (found.bound, "at most 1/4" in str(found), "shrink" in ratecert.list_()["methods"]) == (F(1, 4), True, True)
    assert "at most 1/4" in saved_and_explained(found, tmp_path)
    (path := tmp_path / "toy.json").write_text(path.read_text().replace("1/4", "1/5"))
    assert ratecert.check(path).verdict == "rejected"
    with pytest.raises(ratecert.InputError, match="certified, but not run"):
        ratecert.run("shrink", problem="quadratic")
