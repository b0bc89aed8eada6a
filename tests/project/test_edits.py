"""Edits, undo and redo, against a plain list of rows."""

import numpy as np
import pytest
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

import gmdesk
from gmdesk.core.column import Column
from gmdesk.core.formula import Formula
from gmdesk.core.sheet import Sheet
from gmdesk.formats.clipboard import Clip
from gmdesk.formats.source import ReadOptions
from gmdesk.project import edits
from gmdesk.project.find import Query, find_next, replace_in
from gmdesk.project.history import History
from gmdesk.project.paste import paste_clip
from gmdesk.project.project import Project
from tests.support import cells, close, example

CELL = st.sampled_from(["", "1", "2.5", "-3", "F", "M", "broken", "?", "=1+1"])
PLACE = st.integers(0, 4)


def pasted(sheet, text, row=0, column=0, **rich):
    return paste_clip(sheet, Clip(text, **rich), row, column, ReadOptions(), ",", lambda share: None)


def small():
    return pasted(Sheet.of("s"), "id\tsex\tGOL\ns10\tM\t181,5\ns2\tF\t?\ns1\tF\t170\n")


class Editing(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.history = History(Project((Sheet.of("s", [Column.empty("A", 1)]),)))
        self.states, self.at = [[[""]]], 0

    @property
    def sheet(self):
        return self.history.project.sheets[0]

    @property
    def rows(self):
        return [list(row) for row in self.states[self.at]]

    def record(self, sheet, rows):
        self.history.record("edit", self.history.project.with_sheet(sheet))
        self.states[self.at + 1 :] = [rows]
        self.at += 1

    def filled(self, row, column, block):
        rows = self.rows
        width = max(len(rows[0]), column + len(block[0]))
        rows = [line + [""] * (width - len(line)) for line in rows + [[]] * (row + len(block) - len(rows))]
        for line, new in zip(rows[row:], block, strict=False):
            line[column : column + len(new)] = new
        return rows

    @rule(row=PLACE, column=PLACE, text=CELL)
    def type_in(self, row, column, text):
        self.record(edits.set_cell(self.sheet, row, column, text), self.filled(row, column, [[text]]))

    @rule(
        row=st.integers(1, 4),
        column=PLACE,
        block=st.lists(st.lists(CELL, min_size=2, max_size=2), min_size=1, max_size=3),
    )
    def paste(self, row, column, block):
        text = "".join("\t".join(line) + "\r\n" for line in block)
        self.record(pasted(self.sheet, text, row, column), self.filled(row, column, block))

    @rule(at=PLACE)
    def insert_row(self, at):
        rows, at = self.rows, at % len(self.sheet)
        self.record(edits.insert_rows(self.sheet, at, 1), [*rows[:at], [""] * len(rows[0]), *rows[at:]])

    @precondition(lambda self: len(self.sheet) > 1)
    @rule(at=PLACE)
    def remove_row(self, at):
        at %= len(self.sheet)
        self.record(edits.remove_rows(self.sheet, np.array([at])), self.rows[:at] + self.rows[at + 1 :])

    @rule(at=PLACE, to=PLACE)
    def move_column(self, at, to):
        rows, at = self.rows, at % len(self.sheet.columns)
        for line in rows:
            line.insert(to, line.pop(at))
        self.record(edits.move_columns(self.sheet, [at], to), rows)

    @rule(at=PLACE, to=PLACE)
    def move_row(self, at, to):
        rows, at = self.rows, at % len(self.sheet)
        rows.insert(to, rows.pop(at))
        self.record(edits.move_rows(self.sheet, np.array([at]), to), rows)

    @rule(at=PLACE, kind=st.sampled_from(["number", "group", "text"]))
    def change_type(self, at, kind):
        self.record(edits.set_kind(self.sheet, [at], kind), self.rows)

    @rule()
    def fill_down(self):
        rows = [[self.rows[0][0], *line[1:]] for line in self.rows]
        self.record(edits.fill_down(self.sheet, [(np.arange(len(rows)), [0])]), rows)

    @rule()
    def undo(self):
        self.history.undo()
        self.at = max(self.at - 1, 0)

    @rule()
    def redo(self):
        self.history.redo()
        self.at = min(self.at + 1, len(self.states) - 1)

    @invariant()
    def agrees(self):
        assert list(map(list, zip(*cells(self.sheet).values(), strict=True))) == self.rows
        assert len(set(self.sheet.row_ids.tolist())) == len(self.sheet)


TestEditing = Editing.TestCase


def test_undo_is_capped_by_memory():
    sheet = Sheet.of("s", [Column.empty("A", 1000)])
    history = History(Project((sheet,)), most_bytes=60_000)
    for value in range(20):
        history.record("edit", history.project.with_sheet(edits.set_cell(history.project.sheets[0], 0, 0, str(value))))
    while history.undo_label:
        history.undo()
    assert history.project.sheets[0].columns[0].numbers[0] == 14  # five steps of 12,000 bytes


def test_types_change_and_change_back_without_loss():
    sheet = Sheet.of(
        "s",
        [
            Column.of_texts("a", "text", ["007", "1,50", "1E5", "NA", "x"], ","),
            Column.of_numbers("b", np.arange(5) / 3),
        ],
    )
    as_numbers = edits.set_kind(edits.set_kind(sheet, [0, 1], "group"), [0, 1], "number")
    close(as_numbers.numbers("a"), [7, 1.5, 1e5, np.nan, np.nan])
    assert cells(edits.set_kind(as_numbers, [0], "text")) == cells(sheet)


def test_sorting_puts_gaps_last_and_can_be_taken_back():
    assert edits.sort_rows(small(), [1], descending=True).row_names.cells() == ["s10", "s1", "s2"]
    assert edits.sort_rows(small(), [0, 1]).row_names.cells() == ["s1", "s2", "s10"]
    assert edits.sort_rows(small(), []).row_names.cells() == ["s1", "s2", "s10"]
    assert cells(edits.restore_order(edits.sort_rows(small(), [1]))) == cells(small())


@pytest.mark.parametrize(
    ("text", "row", "column", "expected"),
    [
        (
            "s3\tM\t1,5\n",
            3,
            0,
            {"id": ["s10", "s2", "s1", "s3"], "sex": list("MFFM"), "GOL": ["181.5", "?", "170", "1.5"]},
        ),
        ("id\tsex\tGOL\ns3\tM\t1,5\n", 3, 0, {"id": ["s10", "s2", "s1", "s3"], "GOL": ["181.5", "?", "170", "1.5"]}),
        ("XCB\n1\n\n3\n", 0, 2, {"XCB": ["1", "", "3"]}),
        ("site\nBrno\nBrno\nZlín\n", 0, 2, {"site": ["Brno", "Brno", "Zlín"]}),
        ("Brno\nZlín\nZlín\n", 0, 2, {"C": ["Brno", "Zlín", "Zlín"]}),
        ("lost\n2\n", 0, 1, {"GOL": ["lost", "2", "170"]}),
        ("X\nF\n", 0, 0, {"sex": list("XFF")}),
        ('"two\nlines"\t"5 cm\n', 0, 2, {"C": ["two\nlines", "", ""], "D": ['"5 cm', "", ""]}),
    ],
)
def test_pasting_into_a_sheet(text, row, column, expected):
    assert expected.items() <= cells(pasted(small(), text, row, column)).items()


def test_excel_gives_the_numbers_behind_what_it_shows():
    rows = """<Row><Cell ss:Index="2"><Data ss:Type="String">x</Data></Cell></Row>
    <Row><Cell><Data ss:Type="Number">7</Data></Cell>
    <Cell><Data ss:Type="Number">3.14159265358979</Data></Cell></Row>
    <Row ss:Index="4"><Cell><Data ss:Type="String">b</Data></Cell>
    <Cell><Data ss:Type="Number">1310</Data></Cell></Row>"""
    space = "urn:schemas-microsoft-com:office:spreadsheet"
    book = f'<Workbook xmlns="{space}" xmlns:ss="{space}"><Worksheet><Table>{rows}</Table></Worksheet></Workbook>'
    xml = book.encode() + b"\0"
    text = "\tx\r\n007\t3,14\r\n\t\r\nb\t1,310\r\n"
    assert cells(pasted(Sheet.of("s"), text, excel_xml=xml)) == {"": ["007", "b"], "x": ["3.14159265358979", "1310"]}
    assert cells(pasted(Sheet.of("s"), text, excel_xml=xml[:200]))["x"] == ["3.14", "1.31"]


def test_find_and_replace():
    sheet = small()
    assert find_next(sheet, Query("f"), 1, 0, range(2)) == (2, 0)
    assert find_next(sheet, Query("1,5", decimal=","), 2, 1, range(2)) == (0, 1)
    assert find_next(sheet, Query("17", whole_cell=True), 0, 0, range(2)) is None
    changed, number = replace_in(sheet, Query("1", decimal=","), "2", [(np.arange(3), range(2))])
    assert (number, changed.numbers("GOL")[[0, 2]].tolist()) == (2, [282.5, 270])


def test_the_filter_follows_edits_and_names():
    project = Project(()).with_sheet(edits.set_filter(small(), "sex == 'F'"))
    project = project.with_sheet(edits.rename_column(edits.set_cell(project.sheets[0], 0, 0, "F"), 0, "the sex"))
    sheet = project.with_sheet(edits.set_cell(project.sheets[0], 2, 0, "M")).sheets[0]
    assert (sheet.filter, sheet.set_aside.tolist()) == ("`the sex` == 'F'", [False, False, True])
    assert gmdesk.run("summary", sheet, columns="GOL").values["mean"] == 181.5
    with pytest.raises(gmdesk.InputError, match="clear it first"):
        project.with_sheet(edits.remove_columns(sheet, [0]))


def test_removing_a_coordinate_removes_its_landmark_and_its_links():
    apes = example("ape-skulls")
    (landmarks,) = edits.remove_columns(apes, [2]).landmark_sets
    assert landmarks.labels == tuple("2345678")
    assert {frozenset(landmarks.labels[end] for end in link) for link in landmarks.links} == set(
        map(frozenset, ["67", "78", "82", "23", "34", "45"])
    )
    assert edits.rename_column(apes, 2, "nasion x").landmark_sets == apes.landmark_sets


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("-2^2 + GOL / 2", [86.75, np.nan, 81]),
        ("sex = 'M' or GOL < 175", [1, np.nan, 1]),
        ("not (sex in ('F') and GOL > 0)", [1, np.nan, 0]),
        ("1 if missing(GOL) else round(max(GOL, 175))", [182, 1, 175]),
        ("1 / (GOL - 170)", [1 / 11.5, np.nan, np.nan]),
    ],
)
def test_formulas(formula, expected):
    close(Formula(formula).on(small()), expected)


@pytest.mark.parametrize(
    ("formula", "said"),
    [
        ("__import__('os')", "unknown function"),
        ("GOL.real", "no column 'GOL.real'"),
        ("GOL[0]", "only do arithmetic"),
        ("[GOL for GOL in sex]", "incomplete"),
        ("sex + 1", "needs a number"),
        ("sex == 'f'", "did you mean 'F'"),
        ("GOL > 1,5", "decimals are written with a point"),
        ("-" * 150 + "1", "nested more than"),
        ("1+" * 2000 + "1", "at most 2,000"),
    ],
    ids=lambda value: value[:20],
)
def test_a_formula_can_do_nothing_else(formula, said):
    with pytest.raises(gmdesk.InputError, match=said):
        Formula(formula).on(small())


@pytest.mark.parametrize(
    ("text", "column", "expected"),
    [
        ("GOL\tsex\n1\tF\n2\tF\n3\tM\n", 0, {"sex": list("FFM"), "GOL": list("123")}),
        ("181*\t139*\n190\t141\n", 1, {"GOL": ["181*", "190", "170"]}),
        ("GOL\n1\n2\n3\n", 0, {"sex": list("123"), "GOL": ["181.5", "?", "170"]}),
        ("3,5 cm\n4,5 cm\n", 1, {"GOL": ["3,5 cm", "4,5 cm", "170"]}),
    ],
)
def test_a_paste_never_slips_a_row(text, column, expected):
    result = cells(pasted(small(), text, 0, column))
    assert {name: result[name] for name in expected} == expected


def test_numbers_do_not_replace_numbered_row_names():
    sheet = pasted(pasted(Sheet.of("s"), "id\tGOL\n1\t5\n2\t6\n"), "181\t139\n190\t141\n")
    assert cells(sheet) == {"id": ["1", "2"], "GOL": ["181", "190"], "B": ["139", "141"]}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a b\n1.5 2\n3 4\n", {"a": ["1.5", "3"], "b": ["2", "4"]}),
        ("a,b\n1.5,2\n3,4\n", {"a": ["1.5", "3"], "b": ["2", "4"]}),
        ('site\tx\nBrno\t1\n"\t2\n"\t3\n', {"site": ["Brno"] * 3, "x": list("123")}),
        ("181,5\n176,2\n", {"A": ["181.5", "176.2"]}),
        ("the site\nSite 1\nSite 2\n", {"the site": ["Site 1", "Site 2"]}),
    ],
)
def test_pasting_text_that_no_spreadsheet_quoted(text, expected):
    assert cells(pasted(Sheet.of("s"), text)) == expected


def test_the_other_decimal_mark_never_makes_thousands_unasked():
    with pytest.raises(gmdesk.InputError, match=r"181\.125 or 181125"):
        edits.set_cell(small(), 0, 1, "181.125", ",")
    sheet = edits.set_cell(small(), 0, 1, "18,125", ",")
    assert replace_in(sheet, Query(",", decimal=","), ".", [(np.arange(3), [1])])[0].numbers("GOL")[0] == 18.125


def test_a_table_typed_with_its_header():
    sheet = Sheet.of("s")
    for row, line in enumerate([("GOL", "grave"), ("181", "007"), ("190", "012")]):
        for column, text in enumerate(line):
            sheet = edits.set_cell(sheet, row, column, text)
    assert [column.kind for column in edits.first_row_as_header(sheet).columns] == ["number", "group"]
    assert cells(edits.set_cell(Sheet.of("s"), 0, 0, "007")) == {"A": ["007"]}


def test_a_sheet_with_estimates_can_lose_all_its_rows_and_grow_again():
    sheet = edits.remove_rows(gmdesk.transform("impute", small(), columns="GOL", method="mean"), np.arange(3))
    assert cells(edits.sort_rows(edits.set_cell(sheet, 1, 2, "5"), [2]))["GOL imputed"] == ["5", ""]


def test_a_word_over_a_new_column_as_long_as_the_sheet_is_asked_about():
    with pytest.raises(gmdesk.InputError, match="starts with 'XCB'"):
        pasted(small(), "XCB\n130\n131\n", 0, 2)
    named = paste_clip(
        small(), Clip("XCB\n130\n131\n"), 0, 2, ReadOptions().changed(header="yes"), ",", lambda share: None
    )
    assert cells(named)["XCB"] == ["130", "131", ""]


def test_accents_do_not_send_a_name_to_the_end():
    sites = Column.of_texts("site", "group", ["Znojmo", "Čáslav", "Łódź", "Brno", "Dubí", "Ústí", "Most"])
    assert sites.groups.names == ("Brno", "Čáslav", "Dubí", "Łódź", "Most", "Ústí", "Znojmo")
    assert edits.sort_rows(Sheet.of("Sites", [sites]), [0]).columns[0].cells()[1] == "Čáslav"
