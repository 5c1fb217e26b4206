"""The one obligation that derives a bound on ALSET is tested alone, without the quick tests that come before it."""

import ast
from dataclasses import replace
from fractions import Fraction as F

import pytest
from documents import ROOT, STORED
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from nested_members import ALSO, MEMBERS

import ratecert
from ratecert.certificates.axioms.laws import laws
from ratecert.certificates.axioms.nested import constants, facts, problem
from ratecert.certificates.axioms.nested.run import Run, k
from ratecert.certificates.axioms.nested.setting import DERIVED, Nesting
from ratecert.certificates.axioms.writing import for_all
from ratecert.certificates.checker import dumps, load, loads, verify
from ratecert.certificates.claims.argument import Argument, Inference, Link, StoredLeaf
from ratecert.certificates.claims.derivations import leaves, norms
from ratecert.certificates.claims.derivations.nested import descent
from ratecert.certificates.claims.derivations.weights import weights_for
from ratecert.certificates.claims.stationarity import Stationarity
from ratecert.certificates.core.errors import InputError, Rejected
from ratecert.certificates.core.logic import Logic
from ratecert.certificates.core.polynomials import Polynomial, total
from ratecert.certificates.format.rationals import UP, rounded


def nesting(name, **changes):
    class_name, estimator, values = MEMBERS[name]
    values = {**values, **ALSO, "alpha": F(1, 10**5), "K": 1000, **changes}
    return Nesting(class_name, estimator, {n: F(x) for n, x in values.items()})


def at_its_terms(claim):
    return replace(claim, bound=sum(claim.terms().values()))


def by_theorem(p):
    claim = at_its_terms(Stationarity(p, F(0)))
    return replace(claim, bound=rounded(claim.bound, 30, UP))


@pytest.mark.parametrize("name", ["theorem", "sdp"])
def test_stored_files_trust_nothing(name):
    (claim,) = ratecert.check(STORED / f"alset-{name}.json").claims
    assert (claim.verdict, claim.evidence, list(claim.trusted)) == ("proved", "certificate", [])


@pytest.mark.parametrize("name", ["theorem", "sdp"])
def test_the_core_accepts_the_sum_of_the_terms_and_nothing_less(name):
    claim = at_its_terms(load(STORED / f"alset-{name}.json"))
    claim.from_the_axioms().discharge()
    with pytest.raises(Rejected, match="the rule"):
        replace(claim, bound=claim.bound - F(1, 10**40)).from_the_axioms().discharge()


@pytest.mark.parametrize(("alpha", "T"), [(F(4, 405) + F(1, 10**30), 1), (F(1, 20), 50)])
def test_the_core_rejects_the_theorems_weights_past_its_conditions(alpha, T):
    values = {"mu_g": F(1, 10), "l_f1": 1, "l_f2": 0, "beta": F(20, 11), "K": 9, "gap0": 1, "dist0": 1, "T": T}
    p = Nesting("min-max", None, {name: F(x) for name, x in values.items()})
    by_theorem(p.with_(alpha=F(4, 405))).from_the_axioms().discharge()
    with pytest.raises(Rejected, match="the rule"):
        by_theorem(p.with_(alpha=alpha)).from_the_axioms().discharge()


@pytest.mark.parametrize(("fact", "factor"), [("I3-lag", F(1, 2)), ("I2-drift", F(1, 2)), ("I2-jacobian", -1)])
def test_the_core_rejects_wrong_weights(fact, factor):
    claim = load(STORED / "alset-sdp.json")
    claim = replace(claim, multipliers={**claim.multipliers, fact: factor * claim.multipliers[fact]}, bound=F(10**6))
    with pytest.raises(Rejected, match="the rule"):
        claim.from_the_axioms().discharge()


@pytest.mark.parametrize(
    ("name", "constant"),
    [
        *(("series", constant) for constant in ("L_y", "L_yx", "L_f", "L_F", "b", "S0", "Ch")),
        *(("growth", constant) for constant in ("L_f", "m1", "S0", "S1", "S2")),
        *(("exact", constant) for constant in ("L_f", "S0")),
        *((name, each) for name in ("min-max", "compositional") for each in ("L_y", "L_yx", "L_f", "L_F", "S0", "Ch")),
    ],
)
def test_the_core_rejects_a_formula_that_understates_a_constant(monkeypatch, name, constant):
    def understated(p):
        c = constants.constants_of(p)
        return c._replace(**{constant: getattr(c, constant) * F("0.999999")})

    for module in problem, facts:
        monkeypatch.setattr(module, "constants_of", understated)
    claim = by_theorem(nesting(name))
    claim.one_step().discharge()
    with pytest.raises(Rejected, match=r"the class is not shown to give I.*the rule"):
        verify(claim)


@pytest.mark.parametrize("place", [1, 2])
def test_the_core_rejects_a_power_or_a_sum_that_is_rounded_down(monkeypatch, place):
    honest = constants.power_stages

    def understated(base, count):
        *stages, last = honest(base, count)
        return [*stages, (*last[:place], last[place] * (1 - F(1, 10**15)), *last[place + 1 :])]

    for module in constants, descent:
        monkeypatch.setattr(module, "power_stages", understated)
    with pytest.raises(Rejected, match="not shown to give I1-inner-loop"):
        verify(by_theorem(nesting("exact", T=10**6 + 1, beta=F(1, 10**6))))


def test_a_derivation_for_another_class_bound_or_V_is_not_accepted():
    claim = by_theorem(nesting("exact"))
    owed, wider = claim.from_the_axioms(), Run(claim.nesting.with_(l_f1=2))
    lower = [owed.statements[0], wider.stationarity(claim.bound / 2)]
    steeper = [for_all(k, wider.descent(claim.descent()._replace(gap=1))), owed.statements[1]]
    for change in {"axioms": wider.axioms()}, {"statements": lower}, {"statements": steeper}:
        with pytest.raises(Rejected, match="do not reach the claim"):
            owed._replace(**change).discharge()


@pytest.mark.parametrize(("engine", "noise"), [("lemma", 0), ("sdp", 0), ("sdp", 0.01)])
@pytest.mark.parametrize("bend", [0, 1])
def test_a_vector_that_the_constants_make_zero_needs_no_name(engine, noise, bend):
    question = {"l_m0": 2, "l_m1": bend, "l_f0": 1, "l_f1": 1, "sigma2_f": noise, "K": 100, "gap0": 1, "dist0": 1}
    found = ratecert.certify("alset", question, class_="compositional", engine=engine)
    assert (found.verdict, found.evidence, list(found.trusted)) == ("proved", "certificate", [])


@settings(max_examples=20)
@given(
    name=st.sampled_from(list(MEMBERS)),
    changes=st.dictionaries(
        st.sampled_from([*DERIVED, "sigma2_f", "v1", "v2", "w1", "w2"]), st.sampled_from([0, F(1, 3), 2]), max_size=4
    ),
    T=st.sampled_from([1, 3, 10**6 + 3]),
    N=st.sampled_from([1, 2, 13, 1000]),
    K=st.sampled_from([1, 12, 13, 10**100]),
)
def test_the_derivation_is_found_wherever_the_conditions_hold(name, changes, T, N, K):
    counts = {"T": T, "K": K} | ({"N": N} if "N" in MEMBERS[name][2] else {})
    try:
        p = nesting(name, **{"Ch": 9, **changes} if changes else {}, **counts, beta=F(1, 1000), alpha=F(1, 10**12))
        assume(not facts.theorem_of(p).failures(p["alpha"]))
    except InputError:
        assume(False)
    claim = by_theorem(p)
    verify(claim)
    assert claim.bound >= 2 * p["gap0"] / (p["alpha"] * K)


@pytest.mark.parametrize("name", MEMBERS)
def test_the_longest_constants_that_a_file_may_hold_are_derived_with_no_rounding(name):
    p, whole = nesting(name, alpha=F(1, 10**7)), 3**413
    fractional = (key for key in p.parameters if key not in ("T", "N", "K"))
    p = p.with_(**{key: F(p[key] * whole // 1, whole + 2 * place + 2) for place, key in enumerate(fractional)})
    terms = facts.theorem_of(p).descent(p["alpha"]).terms(p["gap0"], p["dist0"], p["K"])
    claim = loads(dumps(Stationarity(p, rounded(sum(terms.values()), 1900, UP))))
    verify(claim)
    assert claim.terms() == terms


def test_the_derivation_replays_from_a_file_as_an_audit_does(monkeypatch):
    """A replay builds every line anew, so no line can have come from anywhere but the core."""
    honest, made = Logic._leaf, {}

    def leaf(logic, steps_for, *arguments):
        def recorded(theory):
            steps = list(steps_for(theory))
            dots = tuple(f"dot {' '.join(atom.parts)}" for atom in theory.atoms.values() if atom.kind == "dot")
            words = ([s.rule, *(f"@{a}" if isinstance(a, int) else str(a) for a in s.arguments)] for s in steps)
            stored.append(StoredLeaf(dots, tuple(map(", ".join, words))))
            return steps

        stored = []
        line = honest(logic, recorded, *arguments)
        made[line] = len(made), "leaf", (*stored, *arguments)
        return line

    def recording(rule):
        def apply(logic, *arguments):
            line = rules[rule](logic, *arguments)
            made[line] = len(made), rule, arguments
            return line

        return apply

    rules = {name[1:]: rule for name, rule in vars(Logic).items() if name[1] != "_" and name[0] == "_"}
    for rule in rules:
        monkeypatch.setattr(Logic, f"_{rule}", leaf if rule == "leaf" else recording(rule))
    for cached in leaves.square, norms._inner_product, norms._triangle, norms._adjoint:
        cached.cache_clear()
    owed = load(STORED / "alset-sdp.json").from_the_axioms()
    end = owed.derivation()[-1]
    monkeypatch.undo()
    lines = [Inference(rule, tuple(made[a][0] if a in made else a for a in args)) for _, rule, args in made.values()]
    link = Link(tuple(owed.axioms.values()), owed.statements[-1], line=made[end][0])
    replayed = loads(dumps(Argument([link], lines)))
    verify(replayed)
    assert replayed.links[0].claim == owed.statements[-1]


def test_no_derivation_makes_a_line_itself_or_combines_in_a_leaf():
    """A leaf records the hypotheses that the rule `fact` cites, and `combine` would cite some without it."""
    paths = list((ROOT / "certificates" / "claims" / "derivations").rglob("*.py"))
    calls = [node for path in paths for node in ast.walk(ast.parse(path.read_text())) if isinstance(node, ast.Call)]
    called = {ast.unparse(call.func) for call in calls}
    assert "derive" in called
    assert called.isdisjoint({"Sequent", "replace", "Combination"})


def test_the_explanation_lists_the_axioms_that_are_used():
    text = " ".join(ratecert.explain(STORED / "alset-theorem.json").text.split())
    owed = load(STORED / "alset-theorem.json").from_the_axioms()
    used = owed.derivation()[-1].assumptions - set(laws())
    assert [name for name, axiom in owed.axioms.items() if (f"- {name}: " in text) != (axiom in used)] == []
    assert "I5-remainder, with weight" in text
    assert "trust" not in text


def test_a_given_constant_is_printed_as_an_assumption():
    found = ratecert.certify("alset", nesting("growth", L_f=2, S1=3).parameters, engine="lemma")
    assert "|E h - grad F(x) - e|^2 <= 4 D; E|h - E h|^2 <= " in str(found)
    assert "misses of -g_xy g_yy^-1 f_y(x, y*(x))" in str(found)


@given(st.lists(st.tuples(st.lists(st.integers(-3, 3), min_size=4, max_size=4), st.integers(0, 3)), min_size=1))
def test_weights_are_found_wherever_there_are_some(drawn):
    parts = [Polynomial(((name,), x) for name, x in zip("abcd", row, strict=True)) for row, _ in drawn]
    target = total(part * weight for part, (_, weight) in zip(parts, drawn, strict=True)) - parts[0] * 5
    weights = weights_for(target, parts, {0})
    assert total(parts[place] * weight for place, weight in weights.items()) == target
    assert all(weight >= 0 for place, weight in weights.items() if place)
