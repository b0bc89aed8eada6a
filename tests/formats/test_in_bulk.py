"""The quick ways for many cells agree with the plain ways for one."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from gmdesk.core.column import Column
from gmdesk.core.progress import silent
from gmdesk.core.sheet import Sheet
from gmdesk.core.spelling import parse_numbers, spell, spell_all
from gmdesk.formats import clipboard
from gmdesk.formats.cells import Cells
from gmdesk.formats.delimited import split
from gmdesk.formats.workbook import read_grids
from gmdesk.formats.writing import write_file
from gmdesk.project.storage import json_pieces


@pytest.mark.parametrize("decimal", ".,")
def test_spelling(decimal):
    values = np.array([1, 0, -0.0, np.nan, 100, 10.05, 1e16, 1.5e-9, 1 / 3, 1, np.inf])
    assert spell_all(values, decimal) == [spell(value, decimal) for value in values]
    assert spell_all(values[:0]) == []


def test_copying(monkeypatch):
    cells = ["=1+1", "1.50", "", 'a\t"b"', "-2", "?"]
    columns = [Column.of_texts(name, kind, cells) for name, kind in (("=n", "number"), ("g", "group"), ("t", "text"))]
    arguments = columns, np.array([5, 0, 1, 2, 3, 4]), True, ",", silent
    text, _ = clipboard.copy_columns(*arguments)
    monkeypatch.setattr(clipboard, "_MOST_CELLS_AS_HTML", 1)
    assert clipboard.copy_columns(*arguments) == (text, "")


def test_json():
    value = {"a": [], "b": {}, 'ž"': [{"array": 1}, None, [1.5, "x"]], 3: ["t", {"k": 1}], "c": ["s"] * 45_000}
    assert "".join(json_pieces(value)) == json.dumps(value, separators=(",", ":"))


def test_a_csv_of_several_blocks(tmp_path, monkeypatch):
    monkeypatch.setattr("gmdesk.formats.delimited._ROWS_AT_ONCE", 2)
    names = Column.of_texts("id", "text", ["=a", "b", "?", "d", "e"])
    sheet = Sheet.of("", [Column.of_texts("x", "number", ["1.50", "NA", "2", "odd", ""])], names)
    write_file(sheet, tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_text() == "id,x\n'=a,1.5\nb,\n,2\nd,odd\ne,\n"


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize(
    "text", ["a,b\n1,2\n", "a, b \n  1,\n,", "a\n\n1\n\n", "a,b\n\n1,2\n", "t\na,b\n1\n2\n3,4,5", "ž,\ud800\n\x0c,\x1a"]
)
def test_short_and_long_tables_are_split_alike(monkeypatch, text, separator):
    text = text.replace(",", separator)
    rows = [
        [cell.lstrip(" ").replace("\ud800", "?") for cell in line.split(separator)]
        for line in text.removesuffix("\n").split("\n")
    ]
    expected = [row + [""] * (max(map(len, rows)) - len(row)) for row in rows]
    assert split(text, separator).tolist() == expected
    monkeypatch.setattr("gmdesk.formats.delimited.FEW_ROWS", 0)
    monkeypatch.setattr("gmdesk.formats.delimited._ROWS_AT_ONCE", 2)
    assert split(text, separator).tolist() == expected


def test_repeats_in_short_and_long_columns(monkeypatch):
    cells = np.array(["b", 1.5, "", "b", "a", 1.5], object)
    for few in (100, 0):
        monkeypatch.setattr("gmdesk.formats.cells.FEW_ROWS", few)
        found = Cells("x", cells, stored_numbers=True)
        assert (found.codes.tolist(), found.texts) == ([0, 1, 2, 0, 3, 1], ["b", "", "", "a"])


@pytest.mark.parametrize("others", [[], ["", "NA"], ["", "odd"]])
def test_numbers_among_gaps(others):
    texts = ["1.5", "1.0E+0005", *others, "-2"]
    np.testing.assert_array_equal(parse_numbers(texts), [1.5, 1e5, *[np.nan] * len(others), -2])


def test_a_usual_table_is_read_without_loading_pandas(tmp_path):
    (path := tmp_path / "a.csv").write_text("id,x\na,1.5\nb,2\n")
    script = "import sys, gmdesk; assert len(gmdesk.read(sys.argv[1])) == 2 and 'pandas' not in sys.modules"
    subprocess.run([sys.executable, "-c", script, path], check=True, cwd=Path(__file__).parents[2])


@pytest.mark.parametrize("in_memory", [100, 0])
def test_small_and_large_workbooks(tmp_path, monkeypatch, in_memory):
    monkeypatch.setattr("gmdesk.formats.excel_output._MOST_CELLS_IN_MEMORY", in_memory)
    texts = ["=1+1", "<r>a</r>", "007", "<b> & ž"]
    columns = [Column.of_texts("t", "text", texts), Column.of_texts("x", "number", ["1.50", "NA", "odd", "2"])]
    write_file(Sheet.of("", columns), tmp_path / "a.xlsx")
    (grid,) = read_grids((tmp_path / "a.xlsx").read_bytes()).values()
    assert grid.T.tolist() == [["t", *texts], ["x", 1.5, "", "odd", 2]]
