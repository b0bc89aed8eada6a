"""The spreadsheet, by keyboard and menu."""

from dataclasses import replace

import pytest
from PySide6.QtCore import QMimeData, Qt
from PySide6.QtWidgets import QApplication

from gmdesk.gui.dialogs.group_styles import GroupStyles
from gmdesk.project.transforms import IDS, transform_class
from tests.support import cells, example

Key, CONTROL = Qt.Key, Qt.KeyboardModifier.ControlModifier
TABLE = "id\tsex\tGOL\tXCB\nA1\tM\t181,5\t139\nA2\tF\t0\t141,25\nA3\tF\t\t135,5\nA4\tM\t190\t140\n"


@pytest.fixture
def pasted(app):
    app.paste(TABLE)
    return app


def place(app):
    return app.grid.currentIndex().row(), app.grid.currentIndex().column()


def test_typing_grows_the_sheet_and_enter_returns_after_tabs(app):
    app.type_keys("F", Key.Key_Tab, "181,5", Key.Key_Return, "M", Key.Key_Tab, "1.5", Key.Key_Return)
    assert cells(app.sheet) == {"A": ["F", "M"], "B": ["181.5", "1.5"]}
    assert ([column.kind for column in app.sheet.columns], place(app)) == (["group", "number"], (2, 0))
    app.type_keys("typo", Key.Key_Escape)
    assert len(app.sheet) == 2


def test_a_command_sees_what_is_still_being_typed(pasted):
    pasted.grid.select_block(2, 1, 2, 1)
    pasted.type_keys("175")
    assert pasted.run("summary", columns=["GOL"], group=None).result.rows_used == 4


def test_control_and_arrows_jump_over_runs(pasted):
    pasted.grid.select_block(0, 1, 0, 1)
    visited = []
    for key in (Key.Key_Down, Key.Key_Down, Key.Key_Right, Key.Key_Up, Key.Key_End, Key.Key_Home):
        pasted.qtbot.keyClick(pasted.grid, key, CONTROL)
        visited.append(place(pasted))
    assert visited == [(1, 1), (3, 1), (3, 2), (0, 2), (3, 2), (0, 0)]
    pasted.qtbot.keyClick(pasted.grid, Key.Key_Down, CONTROL | Qt.KeyboardModifier.ShiftModifier)
    assert pasted.grid.selection().rows.tolist() == [0, 1, 2, 3]


@pytest.mark.parametrize(
    ("command", "column", "expected"),
    [
        ("Delete", "GOL", ["", "", "", "190"]),
        ("Cut", "GOL", ["", "", "", "190"]),
        ("Fill down", "GOL", ["181.5", "181.5", "", "190"]),
        ("Insert rows", "id", ["", "", "A1", "A2", "A3", "A4"]),
        ("Remove rows", "id", ["A3", "A4"]),
        ("Move down", "id", ["A3", "A1", "A2", "A4"]),
        ("Sort descending", "id", ["A4", "A1", "A2", "A3"]),
        ("Insert columns", "B", ["", "", "", ""]),
        ("Use the first row as column names", "181.5", ["0", "", "190"]),
        ("Move column names into a row", "B", ["GOL", "181.5", "0", "", "190"]),
    ],
)
def test_commands_and_their_undo(pasted, command, column, expected):
    before = pasted.document.project
    pasted.grid.select_block(0, 1, 1, 1)
    pasted.command(command)
    assert cells(pasted.sheet)[column] == expected
    pasted.command("Undo")
    assert pasted.document.project is before
    pasted.command("Redo")
    assert cells(pasted.sheet)[column] == expected


def test_copy_speaks_the_locale_and_keeps_text_text(pasted):
    pasted.paste("=1+1\n<b>\n007\n", 0, 0)
    pasted.grid.selectAll()
    pasted.command("Copy")
    copied = QApplication.clipboard().mimeData()
    assert copied.text().splitlines()[:3] == ["id\tsex\tGOL\tXCB", "A1\t'=1+1\t181,5\t139", "A2\t<b>\t0\t141,25"]
    assert '"\\@"\'>&lt;b&gt;</td>' in copied.html()
    assert '"\\@"\'>007</td>' in copied.html()
    original = cells(pasted.sheet)
    pasted.command("Paste as a new sheet")
    assert (len(pasted.document.project.sheets), cells(pasted.sheet)) == (2, original)


def test_one_copied_cell_fills_the_selection(pasted):
    QApplication.clipboard().setText("1,250\n")
    pasted.grid.select_block(1, 1, 2, 2)
    pasted.command("Paste")
    assert cells(pasted.sheet)["XCB"] == ["139", "1.25", "1.25", "140"]


def test_an_ambiguous_paste_asks(app):
    app.paste("capacity\n1.310\n1.475\n")
    assert app.sheet.is_empty
    app.answer("1310")
    assert cells(app.sheet) == {"capacity": ["1310", "1475"]}


def test_a_large_paste_goes_through_the_worker(app):
    app.paste("x\ty\n" + "".join(f"{row},5\t{row}\n" for row in range(30_000)))
    assert app.sheet.numbers("x")[[0, -1]].tolist() == [0.5, 29_999.5]


def test_nothing_to_paste_is_said(app):
    QApplication.clipboard().setMimeData(QMimeData())
    app.command("Paste")
    assert "no table on the clipboard" in app.banner.text


def test_find_and_replace(pasted):
    pasted.command("Find and replace")
    bar = pasted.window.sheets.find_bar
    bar.wanted.setText("141,25")
    bar.buttons["Next"].click()
    bar.searcher.finish()
    assert place(pasted) == (1, 2)
    bar.wanted.setText("f")
    bar.replacement.setText("female")
    bar.buttons["Replace all"].click()
    bar.searcher.finish()
    assert cells(pasted.sheet)["sex"] == ["M", "female", "female", "M"]


def test_missing_codes_filter_and_exclusion_are_visible_and_count(pasted):
    pasted.select_columns("GOL")
    pasted.command("Missing codes")
    pasted.accept(pasted.fill(codes=[0]))
    assert "missing" in pasted.grid.cells.index(1, 1).data(Qt.ItemDataRole.ToolTipRole)
    assert pasted.run("summary", group=None).result.rows_used == 2
    pasted.command("Filter rows")
    pasted.accept(pasted.fill(formula="XCB < 141"))
    pasted.grid.select_block(0, 0, 0, 0)
    pasted.command("Exclude from analyses")
    fonts = [pasted.grid.cells.index(row, 0).data(Qt.ItemDataRole.FontRole) for row in range(4)]
    assert [bool(font and font.strikeOut()) for font in fonts] == [True, True, False, False]
    pasted.qtbot.waitUntil(lambda: "2 excluded" in pasted.window.status.text())
    pasted.command("Clear the filter")
    pasted.command("Include again")
    assert not pasted.sheet.set_aside.any()


def test_group_styles_reach_the_figures(pasted):
    view = pasted.run("boxplot", columns=["XCB"], points=True)
    pasted.command("Group order, colours and symbols")
    dialog = pasted.dialog(GroupStyles)
    dialog.buttons["Move down"].click()
    dialog.symbols.activated.emit(dialog.symbols.findData("star"))
    dialog.accept()
    pasted.qtbot.waitUntil(lambda: view.panel.canvas.figure.x.categories == ("M", "F"), timeout=60_000)
    assert view.panel.canvas.figure.marks[-1].symbol == "star"


def test_the_decimal_mark_can_be_overridden(pasted):
    pasted.command("Point")
    assert pasted.grid.cells.index(0, 1).data() == "181.5"
    pasted.command("As the system has it")
    assert pasted.grid.cells.index(0, 1).data() == "181,5"


NEEDS = {
    "formula": {"formula": "x1 + 1"},
    "recode": {"to": ["F=female"], "column": "sex"},
    "bin": {"breaks": [1]},
    "impute": {"columns": ["x1", "x2"]},
    "to-wide": {"columns": ["x1"]},
    **{name: {"columns": ["x2", "y1"]} for name in ("log", "box-cox", "row-percentage", "remove-size")},
}


@pytest.mark.parametrize("name", IDS)
def test_every_transform_adds_and_changes_nothing(app, name):
    apes = example("ape-skulls")
    for _ in range(2):
        app.window.files.open_example("ape-skulls")
    if name == "resample-curves":  # the same points, as a traced outline
        outline = replace(app.sheet.landmark_sets[0], name="outline1", role="outline")
        app.document.edit("Trace", replace(app.sheet, landmark_sets=(outline,)))
    before = app.document.project
    for menu in ("Transform", "Geomet"):
        app.window.menus[menu].aboutToShow.emit()
    app.command(transform_class(name).title)
    app.accept(app.fill(**NEEDS.get(name, {})))
    app.wait()
    sheets = app.document.project.sheets
    assert (len(sheets) == 3) if transform_class(name).makes_sheet else len(app.sheet.columns) > len(apes.columns)
    assert cells(apes).items() <= cells(sheets[1]).items()
    app.command("Undo")
    assert app.document.project is before


def test_a_typed_number_with_two_readings_asks(pasted):
    pasted.grid.select_block(0, 1, 0, 1)
    pasted.type_keys("181.125", Key.Key_Return)
    pasted.answer("181.125")
    assert pasted.sheet.numbers("GOL")[0] == 181.125


def test_the_delete_key_erases_only_in_the_grid(pasted):
    canvas = pasted.run("boxplot", columns=["XCB"]).panel.canvas
    for widget, expected in ((canvas, "M"), (pasted.grid, "")):
        pasted.window.activateWindow()
        widget.setFocus()
        pasted.qtbot.waitUntil(widget.hasFocus)
        pasted.qtbot.keyClick(widget, Key.Key_Delete)
        assert pasted.sheet.columns[0].text(0) == expected


def test_find_looks_at_row_names(pasted):
    bar = pasted.window.sheets.find_bar
    bar.wanted.setText("A3")
    bar.find_next()
    bar.searcher.finish()
    assert pasted.grid.selection().rows.tolist() == [2]


def test_a_condition_is_not_carried_to_another_sheet(pasted):
    assert pasted.run("summary", where="sex == 'F'").result.rows_used == 2
    pasted.command("Paste as a new sheet")
    assert pasted.run("summary").result.rows_used == 4


def test_another_sheet_is_shown_from_its_first_cell(app):
    app.window.files.open_example("mouse-vertebrae")
    bars = app.grid.horizontalScrollBar(), app.grid.verticalScrollBar()
    QApplication.processEvents()
    for bar in bars:
        bar.setValue(bar.maximum())
    assert all(bar.value() for bar in bars)
    app.window.files.open_example("ape-skulls")
    assert [bar.value() for bar in bars] == [0, 0]
