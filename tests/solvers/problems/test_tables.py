"""A table as it is really saved gives the numbers of the clean one, or a message that names the cause."""

from fractions import Fraction as F
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ratecert import InputError
from ratecert.solvers.arrays.progress import silent
from ratecert.solvers.problems.data import table as tables
from ratecert.solvers.problems.data.blocks import as_text, converted
from ratecert.solvers.problems.data.cells import NOTATIONS
from ratecert.solvers.problems.data.numbers import COLUMNS as COLUMN

CLEAN = "dose,mass kg,Outcome\n1.5,1234.25,3\n-0.125,20,4.5\n2e-3,7,-1\n"
COLUMNS = [[F("1.5"), F("-0.125"), F("0.002")], [F("1234.25"), 20, 7], [3, F("4.5"), -1]]


@pytest.fixture
def read(tmp_path):
    def reader(text, target="Outcome", decimal=None):
        path = tmp_path / "table.csv"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        with tables.open_table(path, target, decimal) as table:
            numbers = table.read(silent)
        exact = (numbers.exact(COLUMN, column) for column in range(numbers.features.shape[1]))
        features = [[whole * unit for whole in wholes.tolist()] for wholes, unit, _ in exact]
        assert numbers.features.T.tolist() == [list(map(float, column)) for column in features]
        return [*features, list(map(F, numbers.target))]

    return reader


@given(
    delimiter=st.sampled_from(",;\t|"),
    mark=st.sampled_from(".,"),
    newline=st.sampled_from(["\n", "\r\n", "\r"]),
    opening=st.sampled_from(["", "\ufeff"]),
    title=st.sampled_from([[], ["Trial 7"], ["Outcome", ""], ["Dose, Outcome; 2026", "", "2026"], ["sep=;"]]),
    target=st.sampled_from(["Outcome", "outcome", " OUTCOME "]),
    quote=st.booleans(),
    pad=st.sampled_from(["", " "]),
    spare=st.integers(0, 2),
    margin=st.booleans(),
)
def test_a_saved_table_reads_as_the_clean_one(
    read, delimiter, mark, newline, opening, title, target, quote, pad, spare, margin
):
    def cell(text):
        text = text.replace(".", mark)
        return f'{pad}"{text}"' if quote or delimiter in text else f"{pad}{text}{pad}"

    rows = [
        delimiter.join([""] * margin + list(map(cell, row.split(","))) + [""] * spare) for row in CLEAN.splitlines()
    ]
    lines = [*title, *rows[:2], delimiter * 2, "", *rows[2:], "  "]
    assert read(opening + newline.join(lines), target) == COLUMNS


@pytest.mark.parametrize(
    "text",
    [
        "Outcome,dose,mass\n3,1.5,1234.25\n4.5,-.125,+20.\n-1,0.002,7\n",
        'dose,mass,Outcome\n1.5,"1,234.25",3\n\u22120.125,20,4.5\n2E-03,7,-1\n',
        "dose;mass;Outcome\n1,5;1.234,25;3\n-0,125;20;4,5\n2,0E-3;7;-1\n",
        "dose;mass;Outcome\n1,5;1\u00a0234,25;3\n-0,125;20;4,5\n0,002;7;-1\n",
        "# dose mass Outcome\n 1.5 1234.25   3\n-0.125 20 4.5\n2e-3 7 -1\n",
        "# dose,mass,Outcome\n1.5,1234.25,3\n-0.125,20,4.5\n2e-3,7,-1",
    ],
)
def test_other_spellings(read, text):
    assert read(text) == COLUMNS


@pytest.mark.parametrize("size", range(1, 30, 4))
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_block_may_end_anywhere(read, monkeypatch, size, newline):
    monkeypatch.setattr(tables, "BLOCK", size)
    monkeypatch.setattr(tables, "BLOCK_BY_COLUMN", 0)
    text = CLEAN.replace("20", '"20\n\n"').replace(",3\n", ",3\n\n,,\n")
    assert read(text.replace("\n", newline)) == COLUMNS
    with pytest.raises(InputError, match="row 8, column 2"):
        read(text.replace("7", "x").replace("\n", newline))


def test_digits_that_doubles_lose_are_kept(read):
    cells = ["1.00000000000000000001", "9007199254740993", "1e-400", "4.9e-324", "0.1", "-0", "0.0e+00", "9.99e49"]
    assert read("a,Outcome\n" + "".join(f"{cell},0\n" for cell in cells))[0] == list(map(F, cells))


@pytest.mark.parametrize("mark", list(NOTATIONS))
def test_a_block_takes_just_the_cells_that_are_numbers(mark):
    def outcome(reader, cell):
        try:
            return float(reader(cell))
        except ValueError:
            return None

    notation = NOTATIONS[mark]
    pieces = ["", "0", "123", ".", ",", "-", "+", "e", "E60", "e-999", "x", "inf", "nan", "_", "\u2212", "'", "d"]
    for cell in set(map("".join, product(pieces, repeat=3))):
        at_once = outcome(lambda text: converted([as_text([text])], notation, 1).doubles[0, 0], cell)
        assert at_once == outcome(notation.number, cell), cell


def test_the_widest_table_may_have_long_cells(read):
    header, row = ";".join(f"f{column}" for column in range(5000)), f'"{"1" * 30}";' * 5000
    assert read(f"{header};Outcome\n{row}2\n") == [*[[int("1" * 30)]] * 5000, [2]]


@pytest.mark.parametrize("cell", ["1,234", "1.234"])
def test_an_ambiguous_mark_is_never_guessed(read, cell):
    text = f"a;Outcome\n{cell};1\n"
    with pytest.raises(InputError, match=f"'{cell}' in row 2 .* --decimal"):
        read(text)
    assert {read(text, decimal=mark)[0][0] for mark in ("point", "comma")} == {1234, F("1.234")}
    assert read(f"{text}0{cell[1]}5;2\n")[0] == [F("1.234"), F(1, 2)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CLEAN.replace("20", "n/a"), r"row 3, column 2 \('mass kg'\): 'n/a' is not a number"),
        (CLEAN.replace("20", ""), r"row 3, column 2 \('mass kg'\): the cell is blank"),
        (CLEAN.replace(",4.5", ""), r"row 3, column 3 \('Outcome'\): the cell is blank"),
        ("Title\n\n" + CLEAN.replace("20", "NaN"), "row 5, column 2 .* 'NaN' is not a number"),
        (CLEAN.replace("20", "inf"), "'inf' is not a number"),
        (CLEAN.replace("20", "1_0"), "'1_0' is not a number"),
        (CLEAN.replace("20", "1e999999999"), "row 3, column 2 .* outside the limits"),
        (CLEAN.replace("20", "1e-999999999"), "outside the limits"),
        (CLEAN.replace("20", "9" * 500), "over 100 characters"),
        (CLEAN.replace("20", '"2,5"'), "'2,5' is not a number with '.' as the decimal mark"),
        (CLEAN.replace("20", "2,5"), "row 3 has 4 cells"),
        (CLEAN.replace("Outcome", "Outcomes"), "no column 'Outcome'; did you mean 'Outcomes'"),
        (CLEAN.replace("dose", "Outcome"), "columns 1 and 3 are both named"),
        (CLEAN.replace("dose", ""), "row 2, column 1 has a value but no name"),
        (CLEAN.split("\n", 1)[1], "no header"),
        ("Outcome\n1\n2\n", "no header"),
        ("", "no header"),
        ("a,Outcome\n\n", "no rows"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
        (",".join(map(str, range(5001))) + ",Outcome\n", "past the limit of 5000"),
        ("x" * 2_000_000, "line is longer"),
    ],
    ids=lambda value: value[:30],
)
def test_a_fault_is_named(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)
