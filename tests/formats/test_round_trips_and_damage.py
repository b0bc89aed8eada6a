from functools import cache

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import gmdesk
from gmdesk.core.column import Column
from gmdesk.core.landmarks import coordinate_names
from gmdesk.core.sheet import Sheet
from gmdesk.core.spelling import means_missing, parse_number
from gmdesk.formats.clipboard import copy_columns, grid_from_text
from gmdesk.formats.source import ReadOptions
from gmdesk.formats.table import sheet_from_grid
from tests.formats.samples import LANDMARK_FILES, PAST_2, PAST_3
from tests.support import CASES, cells, example

NUMBERS = st.floats(-1e12, 1e12).map(lambda value: float(f"{value:.15g}") + 0.0) | st.just(np.nan)
WORDS = (
    st.text("abčŽ012 ,;.=\"<>&'+-@", min_size=1, max_size=8)
    .map(lambda text: " ".join(text.split()))
    .filter(lambda text: text != '"' and not means_missing(text) and np.isnan(parse_number(text)))
)


@st.composite
def tables(draw):
    rows = draw(st.integers(2, 6))
    column = {"min_size": rows, "max_size": rows}
    numbers = [[1.5, *draw(st.lists(NUMBERS, **column))[1:]] for _ in range(2)]
    names = Column.of_texts("id", "text", [f"s{row}" for row in range(rows)])
    words = Column.of_texts("note", "text", draw(st.lists(WORDS, **column)))
    return Sheet.of("table", [*map(Column.of_numbers, "ab", numbers), words], names)


@pytest.mark.parametrize("suffix", ["csv", "tsv", "xlsx", "dat", "gmdesk"])
@given(tables())
def test_a_table_comes_back(tmp_path, suffix, sheet):
    gmdesk.write(sheet, tmp_path / f"out.{suffix}")
    again = gmdesk.read(tmp_path / f"out.{suffix}", group_case="keep")
    assert [column.known_cells() for column in again.with_row_names] == list(cells(sheet).values())


@given(tables(), st.sampled_from(".,"))
def test_a_table_comes_back_from_the_clipboard(sheet, decimal):
    text, _ = copy_columns(sheet.with_row_names, np.arange(len(sheet)), True, decimal, lambda share: None)
    assert cells(sheet_from_grid("", grid_from_text(text), ReadOptions(group_case="keep"), decimal)) == cells(sheet)


@pytest.mark.parametrize("suffix", ["tps", "nts", "txt", "csv", "xlsx", "dat"])
@given(arrays(float, st.tuples(st.integers(1, 3), st.integers(3, 5), st.sampled_from([2, 3])), elements=NUMBERS))
def test_landmarks_come_back(tmp_path, suffix, points):
    points = np.where(np.isnan(points).any(axis=2, keepdims=True), np.nan, points)
    assume(not (points == -1).all(axis=2).any())  # which TPS itself cannot tell from missing
    names = Column.of_texts("id", "text", [f"s{row}" for row in range(len(points))])
    columns = map(
        Column.of_numbers, coordinate_names("landmarks", *points.shape[1:]), points.reshape(len(points), -1).T
    )
    gmdesk.write(Sheet.of("", columns, names), tmp_path / f"out.{suffix}")
    again = gmdesk.read(tmp_path / f"out.{suffix}")
    np.testing.assert_array_equal(again.coordinates(again.landmark_sets[0]), points)
    assert again.row_names.cells() == names.cells()


TEXTS = {**LANDMARK_FILES, "3.dat": PAST_3, "2.dat": PAST_2, "a.csv": (CASES / "semicolon_comma.csv").read_text()}


@cache
def whole_file(name, folder):
    if name in TEXTS:
        return TEXTS[name].encode()
    if name == "a.sav":
        frame = pd.DataFrame({"x": [1.0, 2, 9], "g": [1.0, 2, 1], "t": list("abc")})
        pyreadstat.write_sav(
            frame, folder / name, variable_value_labels={"g": {1: "F", 2: "M"}}, missing_ranges={"x": [9]}
        )
    else:
        gmdesk.write(example("trees"), folder / name)
    return (folder / name).read_bytes()


def test_spss_labels_and_missing_values(tmp_path):
    whole_file("a.sav", tmp_path)
    frame = gmdesk.read(tmp_path / "a.sav").to_frame()
    assert (frame["g"].tolist(), frame["x"].dropna().tolist()) == (list("FMF"), [1, 2])


def test_an_spss_file_that_crashes_its_library_is_refused(tmp_path):
    content = bytearray(whole_file("a.sav", tmp_path))
    content[180] = 255  # the type of the first variable
    (tmp_path / "a.sav").write_bytes(content)
    with pytest.raises(gmdesk.InputError, match="damaged"):
        gmdesk.read(tmp_path / "a.sav")


@pytest.mark.parametrize("name", [*TEXTS, "a.xlsx", "a.sav", "a.gmdesk"])
@given(st.data())
def test_a_damaged_file_is_read_or_refused_by_name(tmp_path, name, data):
    content = bytearray(whole_file(name, tmp_path))
    for _ in range(data.draw(st.integers(1, 3))):
        start = data.draw(st.integers(0, len(content)))
        end = data.draw(st.sampled_from([start, start + 1, start + 9, len(content)]))
        content[start:end] = data.draw(
            st.binary(max_size=4) | st.sampled_from([b"\n", b'"', b"-1", b"0", b"\t", b"9" * 30])
        )
    (tmp_path / name).write_bytes(content)
    try:
        sheet = gmdesk.read(tmp_path / name)
    except gmdesk.InputError as error:
        assert name in str(error)  # noqa: PT017
    else:
        assert all(len(column.cells()) == len(sheet) for column in sheet.with_row_names)
