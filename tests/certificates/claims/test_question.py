"""The checker rebuilds a question's inequalities, which are held here to members, and rejects what is tampered with."""

import json
from fractions import Fraction as F

import pytest
from documents import accepted, factors, json_values, places, read
from hypothesis import given
from hypothesis import strategies as st
from terms import MEMBERS, Turn, bowl, dot, vector

from ratecert.certificates.axioms.inequalities import Sample
from ratecert.certificates.checker import dumps, loads
from ratecert.certificates.core.errors import InputError
from ratecert.certificates.core.forms import ONE, ZERO, Form, Vector, weighted
from ratecert.certificates.core.matrices import is_semidefinite
from ratecert.certificates.format.fields import Field
from ratecert.certificates.format.forms import form_text, read_form
from ratecert.certificates.settings.sampled import ADJOINT, LEAST, Sampled, part_of

NAMES = ["question", "question-pepit"]
numbers = st.fractions(-3, 3, max_denominator=4)
points = st.lists(st.builds(vector, numbers, numbers), min_size=1, max_size=3)
names = st.sampled_from(["x", "e1", "g_2", "E5"]).map(lambda name: Vector.basis("x", name))
parts = st.just(ONE) | names.map(lambda v: Form(v.coefficients, {})) | st.builds(Vector.dot, names, names)
weights = numbers | st.sampled_from([F(1, 10**9), F(-(10**30)), F(1, 3**40)])


@given(st.lists(st.tuples(weights, parts), max_size=4).map(weighted))
def test_a_form_is_read_as_it_was_written(form):
    assert read_form(Field(form_text(form), "")) == form


@pytest.mark.parametrize(
    "text", ["", "x +", "x y", "2x", "1/0 x", "<x>", "|x|^3", "x - - y", "1 2", "x*", "1e9999999 x"]
)
def test_a_broken_form_is_refused(text):
    with pytest.raises(InputError):
        read_form(Field(text, "it"))


def obeyed(sampled):
    """Say whether concrete samples obey the facts. Where those name roots, the rest must make a semidefinite matrix."""
    grams = {}
    for _, fact in sampled.facts():
        form = fact.build()
        value = form.values.get("1", 0) + sum(
            x for (space, a, b), x in form.products.items() if space == "x" and a == b
        )
        roots = [key for key in form.products if key[0] != "x"]
        if roots and grams.setdefault(roots[0], value) != value:
            return False
        if not roots and (value < 0 or (value and fact.equality)):
            return False
    return all(
        is_semidefinite(Form({}, {k: x * (1 + (k[1] != k[2])) for k, x in grams.items()}).matrix(key[0]))
        for key in grams
    )


@pytest.mark.parametrize("name", list(MEMBERS))
@given(places=points, data=st.data())
def test_the_samples_of_a_member_obey_its_facts(name, places, data):
    constants, members = MEMBERS[name]
    member, constants = data.draw(st.sampled_from(members)), {key: F(x) for key, x in constants.items()}
    part, origin = part_of(name, constants), vector(0, 0)
    found = [(origin, origin)]
    found += [
        ((p := member.prox(x, 1)), x - p) if part.set_valued and part.monotone else (x, member.gradient(x))
        for x in places
    ]
    samples = [Sample(str(i), x, g, member.value(x) * ONE) for i, (x, g) in enumerate(found)]
    role = "" if part.operator or part.indicator else LEAST
    assert obeyed(Sampled("f", name, constants, samples, [role] + [""] * len(places)))


def map_samples(name, constants, forward, backward, places):
    samples = [Sample(str(i), x, forward.gradient(x), ZERO) for i, x in enumerate(places)]
    samples += [Sample(str(i + 9), x, backward.gradient(x), ZERO) for i, x in enumerate(places) if backward]
    return Sampled("K", name, constants, samples, [""] * len(places) + [ADJOINT] * (len(samples) - len(places)))


@given(points)
def test_maps_obey_their_facts(places):
    assert obeyed(map_samples("linear", {"L": F(5)}, Turn(3, 4), Turn(3, -4), places))
    assert obeyed(map_samples("skew", {"L": F(2)}, Turn(0, 2), None, places))
    assert obeyed(map_samples("symmetric", {"mu": F(-1), "L": F(3)}, bowl(-1, 2), None, places))


@pytest.mark.parametrize(
    ("name", "constants", "forward", "backward"),
    [
        ("linear", {"L": F(49, 10)}, Turn(3, 4), Turn(3, -4)),
        ("linear", {"L": F(5)}, Turn(3, 4), Turn(3, 4)),
        ("skew", {"L": F(5)}, Turn(1, 2), None),
        ("symmetric", {"mu": F(-5), "L": F(5)}, Turn(1, 2), None),
        ("symmetric", {"mu": F(0), "L": F(5)}, bowl(-1, 2), None),
    ],
)
def test_other_maps_do_not(name, constants, forward, backward):
    places = [vector(1, 1), vector(1, 2)]
    assert dot(*places)
    assert not obeyed(map_samples(name, constants, forward, backward, places))


@pytest.mark.parametrize("name", NAMES)
def test_a_stored_question_opens_whole_in_any_order_of_its_fields(stored, name):
    document = read(stored, name)
    assert accepted(json.loads(json.dumps(document, sort_keys=True)))
    assert json.loads(dumps(loads(json.dumps(document)))) == document


@pytest.mark.parametrize(
    "change",
    [
        lambda claim: claim.update(bound=str(F(claim["bound"]) - F(1, 10**30))),
        lambda claim: claim.update(limit=str(F(claim["bound"]) + F(1, 10**30))),
        lambda claim: claim["functions"]["f"]["constants"].update(mu="0.249"),
        lambda claim: claim["functions"]["f"].update({"class": "smooth", "constants": {"L": "1"}}),
        lambda claim: claim["functions"]["f"]["samples"][1].update(role="least"),
        lambda claim: claim["functions"]["f"]["samples"][1].update(number=1),
        lambda claim: claim["conditions"].update(
            {name: text.replace(">= 0", "+ 1/100 >= 0") for name, text in claim["conditions"].items()}
        ),
        lambda claim: claim["definitions"].reverse(),
        lambda claim: claim["matrices"].clear(),
        lambda claim: claim["quantities"].append("0"),
    ],
)
def test_a_changed_claim_is_rejected(stored, change):
    document = read(stored, "question")
    change(document["claim"])
    assert not accepted(document)


@pytest.mark.parametrize("name", NAMES)
@given(data=st.data())
def test_no_evidence_proves_less_than_the_optimum(stored, name, data):
    document = read(stored, name)
    claim, weights = document["claim"], document["evidence"]["multipliers"]
    claim["bound"] = str(F(claim.pop("limit")) * F(999, 1000))
    del document["evidence"]["witness"]
    for key in data.draw(st.lists(st.sampled_from(sorted(weights)), max_size=3)):
        weights[key] = str(F(weights[key]) * data.draw(factors))
    assert not accepted(document)


@pytest.mark.parametrize("name", NAMES)
@given(data=st.data())
def test_any_damage_is_rejected_or_keeps_the_claim_true(stored, name, data):
    document = read(stored, name)
    container, key = data.draw(st.sampled_from(list(places(document))))
    container[key] = data.draw(json_values)
    assert not accepted(document) or F(document["claim"]["limit"]) <= F(document["claim"]["bound"])
