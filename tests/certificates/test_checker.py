import json
from fractions import Fraction as F

import pytest
from documents import json_values, places
from hypothesis import given
from hypothesis import strategies as st

import ratecert
from ratecert.certificates.checker import MAX_BYTES, dumps, load, loads, verify
from ratecert.certificates.core.errors import InputError, Rejected
from ratecert.certificates.format.files import write_atomically


@pytest.mark.parametrize(
    ("name", "verdict", "gap"),
    [
        ("agda-sdp", "proved", F("5.879e-5")),
        ("agda-lemma", "proved", F(1, 68000)),
        ("agda-blocks", "proved", F("2.714e-3")),
        ("gda-strongly-convex-concave", "proved", F("3.995e-3")),
        ("agda-diverges", "refuted", None),
        ("agda-slower", "refuted", None),
    ],
)
def test_files_of_format_1_open_whole(stored, name, verdict, gap):
    """These files are never regenerated: they stand for those that users have kept."""
    path = stored / f"{name}.json"
    checked = ratecert.check(path)
    assert (checked.verdict, checked.claims[0].verdict, checked.claims[0].gap) == ("proved", verdict, gap)
    assert json.loads(dumps(load(path))) == json.loads(path.read_text())


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: json.dumps(json.loads(text), sort_keys=True),
        lambda text: json.dumps(json.loads(text), indent="\t"),
    ],
)
def test_a_resaved_file_is_the_same_certificate(stored, tmp_path, resave):
    original = stored / "agda-sdp.json"
    (tmp_path / "copy.json").write_bytes(resave(original.read_text()).encode())
    assert load(tmp_path / "copy.json") == load(original)
    assert ratecert.check(tmp_path / "copy.json").verdict == "proved"


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text[: len(text) // 2], "truncated"),
        (lambda text: "", "truncated"),
        (lambda text: text + " " * MAX_BYTES, "larger than the limit"),
        (lambda text: "[" + '"1",' * 100_000 + '"1"]', "limit of 50,000 entries"),
        (lambda text: "[" * 100_000, "nested past the limit"),
        (lambda text: text.replace('"floor": "0"', '"floor": "1e999999999"'), "exponent of claim.floor"),
        (lambda text: text.replace('"floor": "0"', '"floor": "NaN"'), "finite number"),
        (lambda text: text.replace('"floor": "0"', '"floor": 0.5'), "in quotes"),
        (lambda text: text.replace('"floor": "0"', '"floor": "0", "rate": "0.5"'), "twice"),
        (lambda text: text.replace('"floor": "0"', '"floor": "0", "note": "rate 0.5"'), "unknown field"),
        (lambda text: text.replace('"floor": "0",', ""), "lacks the field 'floor'"),
        (lambda text: text.replace('"format": 1', '"format": 999'), "format is 999"),
        (lambda text: text.replace('"format": 1', '"format": true'), "format is True"),
    ],
)
def test_a_damaged_file_is_refused_with_the_cause(cli, stored, tmp_path, damage, cause):
    (tmp_path / "c.json").write_text(damage((stored / "agda-sdp.json").read_text()))
    done = cli("check c.json")
    assert (done.status, done.out, done.err.count("\n")) == (2, "", 1)
    assert cause in done.err


@given(data=st.data(), value=json_values)
def test_any_json_in_any_place_gives_a_named_error_or_the_same_rate(stored, data, value):
    document = json.loads((stored / "agda-lemma.json").read_text())
    container, key = data.draw(st.sampled_from(list(places(document))))
    container[key] = value
    try:
        certificate = loads(json.dumps(document))
        verify(certificate)
    except (InputError, Rejected):
        return
    assert certificate.contraction.rate == F(67999, 68000)


def test_a_failed_write_keeps_the_old_file(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    (tmp_path / "c.json").write_text("old")
    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(InputError, match="No space"):
        write_atomically(tmp_path / "c.json", b"new")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("c.json", "old")]
