"""Every control has a name for screen readers and a route for the keyboard, and no key has two meanings."""

import re

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QShortcut
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QFileDialog,
    QLineEdit,
    QMessageBox,
    QPushButton,
    QTabBar,
    QTextEdit,
    QVBoxLayout,
)

from gmdesk.analyses.catalogue import MENUS, analysis_class, entries
from gmdesk.core.about import RESOURCES
from gmdesk.gui.dialogs.import_preview import ImportPreview
from gmdesk.gui.help.commands import HelpCommands
from gmdesk.gui.results.view import ResultView
from gmdesk.project.transforms import IDS, transform_class
from tests import manual
from tests.gui.reach import faults, name_of, tab_stops


def on_every_page(dialog):
    found = faults(dialog)
    for tabs in (each for each in dialog.findChildren(QTabBar) if each.isVisible()):
        for index in range(1, tabs.count()):
            tabs.setCurrentIndex(index)
            found += faults(dialog)
    return found


def of_the_open_dialog(app):
    app.wait()
    dialog = app.dialog()
    for form in (each for each in vars(dialog).values() if hasattr(each, "more")):
        form.more.setChecked(True)
    found = on_every_page(dialog)
    dialog.reject()
    return found


def none_in(found):
    assert not found, "\n".join(dict.fromkeys(found))


def test_the_walk_notices_each_kind_of_fault(qtbot):
    dialog = QDialog(windowTitle="Bad")
    qtbot.addWidget(dialog)
    layout, skipped = QVBoxLayout(dialog), QPushButton("&Sort", focusPolicy=Qt.FocusPolicy.NoFocus)
    box, trap = QComboBox(), QTextEdit(accessibleName="Trap")
    box.addItem("An item")
    for widget in (QLineEdit(placeholderText="Hint"), box, skipped, trap, QPushButton("&Save")):
        layout.addWidget(widget)
    for _ in range(2):
        QShortcut("F9", dialog)
    dialog.show()
    assert {
        "Bad: no name: QLineEdit '' in QDialog",
        "Bad: no name: QComboBox '' in QDialog",
        "Bad: not reached by Tab: QPushButton 'Sort' in QDialog",
        "Bad: not reached by Tab: QPushButton 'Save' in QDialog",
        "Bad: two meanings: Alt+S",
        "Bad: two meanings: F9",
    } <= set(faults(dialog))


def test_the_main_window(app):
    app.window.filled_menus()
    found = faults(app.window)
    app.window.files.open_example("egyptian-skulls")
    for _ in range(3):
        app.run("summary")
    app.command("Find and replace")
    app.banner.say("A message", {"An answer": print})
    none_in(found + faults(app.window))


def test_tab_follows_the_page_of_a_result_from_top_to_bottom(app):
    app.window.files.open_example("egyptian-skulls")
    view = app.run("summary")
    view.plot_tabs.setCurrentIndex(1)
    app.grid.setFocus()
    names = list(map(name_of, tab_stops(app.window)))
    expected = ["Sheets", "Results", "Edit", "Figures", name_of(view.panel.canvas), "Summary", "Sheet"]
    assert [name for name in names if name in expected] == expected


@pytest.mark.parametrize("menu", MENUS)
def test_the_dialogs_of_analyses(app, menu):
    found = []
    for name in (entry.id for entry in entries().values() if entry.menu == menu):
        data, options = analysis_class(name).example
        app.window.files.open_example(data or "trees")
        app.open_dialog(name, **analysis_class(name).configured(options).options())
        found += of_the_open_dialog(app)
    none_in(found)


def test_the_dialogs_of_transforms(app):
    app.window.files.open_example("trees")
    app.window.files.open_example("mouse-vertebrae")
    app.window.filled_menus()
    found = []
    for name in IDS:
        app.command(transform_class(name).title)
        found += of_the_open_dialog(app)
    none_in(found)


def test_groups_are_renamed_by_tab_and_typing(app):
    app.window.files.open_example("macaque-skulls")
    app.command(transform_class("recode").title)
    dialog = app.fill(column="sex")
    app.qtbot.waitUntil(dialog.isActiveWindow)
    dialog.form.editors["column"].widget.setFocus()
    for key in "\tx\ty\t":
        app.qtbot.keyClick(dialog.focusWidget(), key)
        app.qtbot.wait(1)
    assert dialog.focusWidget() is dialog.form.more
    assert ["F=x", "M=y"] in dialog.form.values().values()


def controls_of(plot):
    """A panel is generated from these, so one figure stands for all that share them."""
    return frozenset(type(option.kind) for option in plot.declared().values()), plot.probe(0, 0) is None


def test_results_with_every_kind_of_figure(app):
    found, seen = [], set()
    for name in entries():
        result = manual.example_result(name)
        report = result.report
        fresh = {controls_of(plot): index for index, plot in enumerate(report.plots) if controls_of(plot) not in seen}
        if not (fresh or report.fixes):
            continue
        seen.update(fresh)
        view = ResultView(app.window.workspace, result)
        view.setWindowTitle(name)
        view.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        view.setUpdatesEnabled(False)
        app.wait()
        view.show()
        for index in fresh.values() or [0]:
            view.plot_tabs.setCurrentIndex(index)
            found += faults(view)
        view.close()
    assert len(seen) > 10
    none_in(found)


def test_the_dialogs_of_figures(app):
    app.window.files.open_example("ape-skulls")
    figures, found = app.run("pca").figures, []
    app.grid.select_block(0, 0, 5, 3)
    app.qtbot.waitUntil(lambda: len(app.document.selected_ids) == 6)
    for opening in (figures.open_style, figures.ask_export, figures.ask_plate, figures.ask_group):
        opening()
        found += of_the_open_dialog(app)
    none_in(found)


def test_the_other_dialogs(app):
    app.window.files.open_example("simulated-crania")
    app.window.filled_menus()
    app.select_columns(next(column.name for column in app.sheet.columns if column.kind == "group"))
    app.run("frequencies")
    found = []
    for command in (
        "Edit landmarks",
        "Group order, colours and symbols",
        "Filter rows",
        "Missing codes",
        "Rename column",
        "Rename result",
        "About gmdesk",
    ):
        app.command(command)
        found += of_the_open_dialog(app)
    app.window.report_fault("Traceback")
    found += of_the_open_dialog(app)
    ImportPreview(app.window.workspace, [RESOURCES / "examples" / "trees.csv"], [app.sheet]).open()
    none_in(found + of_the_open_dialog(app))


@pytest.mark.parametrize(
    "command", ["Open", "Open a folder of specimens", "Save as", "Export the sheet", "Save a report of all results"]
)
def test_the_file_dialogs(app, command):
    """Qt's own, as where the system has none. gmdesk gives them their title and their kinds of file."""
    app.window.files.open_example("trees")
    app.run("summary")
    app.command(command)
    dialog = app.dialog(QFileDialog)
    assert dialog.windowTitle()
    assert all(re.match(r"\w.+ \(\*", kind) or "folder" in command for kind in dialog.nameFilters())
    none_in(of_the_open_dialog(app))


@pytest.mark.parametrize(
    ("command", "name", "kind", "saved"),
    [
        ("Save a report of all results", "stature v1.2", 0, "stature v1.2.docx"),
        ("Save a report of all results", "stature", 2, "stature.html"),
        ("Export the sheet", "J.Novak", 0, "J.Novak.xlsx"),
        ("Save as", "homework no. 1", 0, "homework no. 1.gmdesk"),
        ("Save as", "homework.old", 0, "homework.old.gmdesk"),
    ],
)
def test_a_typed_name_gets_its_suffix_and_replaces_nothing_unasked(app, tmp_path, command, name, kind, saved):
    app.window.files.open_example("trees")
    app.run("frequencies")
    (tmp_path / saved).write_text("earlier work")
    app.command(command)
    dialog = app.dialog(QFileDialog)
    dialog.setDirectory(str(tmp_path))
    dialog.selectNameFilter(dialog.nameFilters()[kind])
    app.qtbot.keyClick(dialog.focusWidget(), Qt.Key.Key_A, Qt.KeyboardModifier.ControlModifier)
    app.qtbot.keyClicks(dialog.focusWidget(), name + "\r")
    app.wait()
    assert (tmp_path / saved).read_text() == "earlier work"
    none_in(faults(app.dialog(QMessageBox)))
    app.answer("Replace it")
    app.window.files.saving.writer.finish()
    assert (tmp_path / saved).stat().st_size > 1000


def test_keys_select_whole_columns_and_scroll_the_result(app):
    app.window.files.open_example("trees")
    app.grid.select_block(4, 0, 4, 1)
    app.qtbot.keyClick(app.grid, Qt.Key.Key_Space, Qt.KeyboardModifier.ControlModifier)
    assert (len(app.grid.selection().rows), app.grid.selection().columns) == (31, [0, 1])
    bar = app.run("regression").scroll_area.verticalScrollBar()
    app.grid.setFocus()
    app.command("Leave or enter the grid")
    app.qtbot.keyClick(app.window.focusWidget(), Qt.Key.Key_PageDown)
    assert bar.value() == bar.pageStep()
    app.grid.select_block(4, 1, 5, 1)
    app.qtbot.keyClick(app.grid, Qt.Key.Key_Space, Qt.KeyboardModifier.ShiftModifier)
    assert (app.grid.selection().rows.tolist(), app.grid.selection().columns) == ([4, 5], [0, 1, 2])


def test_the_wheel_rolls_the_page_past_a_long_table(app):
    app.window.files.open_example("trees")
    view = app.run("regression")
    table, page = max(view.tables.values(), key=lambda each: each.shown.rows), view.scroll_area
    at = page.mapTo(app.window, QPoint(60, 200)).toPointF()
    for _ in range(60):
        QTest.wheelEvent(app.window.windowHandle(), at, QPoint(0, -120))
    assert page.verticalScrollBar().value() == page.verticalScrollBar().maximum()
    assert table.verticalScrollBar().value() == 0
    page.ensureWidgetVisible(table)
    app.qtbot.wait(800)
    QTest.wheelEvent(
        app.window.windowHandle(), table.mapTo(app.window, table.rect().center()).toPointF(), QPoint(0, -120)
    )
    assert table.verticalScrollBar().value() > 0


def test_a_figure_answers_the_keys(app):
    app.window.files.open_example("trees")
    canvas = app.run("scatter").panel.canvas
    whole = canvas.view_box.viewRect()
    app.qtbot.keyClick(canvas, Qt.Key.Key_Plus)
    zoomed = canvas.view_box.viewRect()
    app.qtbot.keyClick(canvas, Qt.Key.Key_Right)
    assert zoomed.width() < whole.width()
    assert canvas.view_box.viewRect().left() > zoomed.left()
    app.qtbot.keyClick(canvas, Qt.Key.Key_Home)
    assert canvas.view_box.viewRect() == whole
    panel = app.run("scatter-3d").panel
    before = panel.plot.options()
    app.qtbot.keyClick(panel.canvas, Qt.Key.Key_Right)
    assert app.window.results.current.result.report.plots[0].options() != before


def test_the_manual(app):
    app.window.help.explain(analysis_class("pca"))
    try:
        none_in(faults(HelpCommands.window))
    finally:
        HelpCommands.window.close()


def test_the_grid_gets_the_keys_when_their_result_goes(app):
    app.window.files.open_example("trees")
    app.run("histogram")
    canvas = app.run("scatter").panel.canvas
    app.window.activateWindow()
    canvas.setFocus()
    app.qtbot.waitUntil(canvas.hasFocus)
    app.command("Undo")
    assert app.window.focusWidget() is app.grid
