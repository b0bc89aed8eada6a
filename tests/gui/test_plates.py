"""Plates stay in the project, and follow their results."""

from dataclasses import replace

import pytest
from PySide6.QtCore import Qt

from gmdesk.gui.plots.export_dialog import ExportDialog
from gmdesk.gui.plots.plate_dialog import PlateDialog
from gmdesk.project import edits
from gmdesk.project.project_file import open_project, save_project
from gmdesk.project.replay import replayed_project
from tests.gui.test_figures import choose, save


@pytest.fixture
def boxes(app):
    """The second of two results, whose figures are the plate 'Figure 2'."""
    app.window.files.open_example("trees")
    app.run("scatter", x="Girth", y="Volume")
    view = app.run("boxplot", columns=("Height",))
    choose(view.panel.export_button, "Make a plate")
    dialog = app.dialog(PlateDialog)
    dialog.figures.item(1).setCheckState(Qt.CheckState.Checked)
    dialog.name.setText("Figure 2")
    dialog.form.editors["file_format"].widget.setCurrentText("SVG")
    dialog.form.editors["letters"].set_value("brackets")
    dialog.keep_button.click()
    return view


def plates(app):
    app.command("Plates of figures")
    return app.dialog(PlateDialog)


def saved(app, dialog, path):
    save(app, dialog, path)
    return path.read_text(encoding="utf-8")


def test_a_plate_is_saved_with_the_project_and_follows_a_correction(app, boxes, tmp_path):
    document, tables = app.window.workspace.document, boxes.result.report.tables
    document.edit("Type", edits.set_cell(app.sheet, 0, app.sheet.columns.index(app.sheet.column("Height")), "700"))
    app.qtbot.waitUntil(lambda: boxes.result.report.tables is not tables, timeout=60_000)
    save_project(document.project, tmp_path / "a.gmdesk")
    document.load(opened := open_project(tmp_path / "a.gmdesk"))
    assert replayed_project(opened)[0].plates == opened.plates
    dialog = plates(app)
    assert dialog.chooser.currentText() == "Figure 2"
    text = saved(app, dialog, tmp_path / "a.svg")
    assert text.index(">700<") < text.index(">(a)<") < text.index(">Girth<") < text.index(">(b)<")
    assert document.project.plates == opened.plates
    assert document.history.undo_label is None


def test_a_deleted_figure_is_named_and_not_skipped(app, boxes, tmp_path):
    app.window.result_commands.delete()
    dialog = plates(app)
    dialog.save_button.click()
    assert "no longer has" in dialog.problem.text
    assert dialog.figures.item(0).text().startswith("Gone: Box")
    dialog.reject()
    app.command("Undo")
    assert ">(b)<" in saved(app, plates(app), tmp_path / "a.svg")


def test_a_figure_that_is_out_of_date_says_so_in_its_file(app, boxes, tmp_path):
    document = app.window.workspace.document
    document.amend(document.project.with_result(replace(boxes.result, seconds=99)))
    document.edit("Type", edits.set_cell(app.sheet, 0, app.sheet.columns.index(app.sheet.column("Height")), "700"))
    app.qtbot.waitUntil(lambda: list(app.window.workspace.runner.stale) == [boxes.result.id], timeout=60_000)
    assert ">(a): Out of date" in saved(app, plates(app), tmp_path / "a.svg")
    choose(boxes.panel.export_button, "Save")
    dialog = app.dialog(ExportDialog)
    dialog.form.editors["notes"].widget.click()
    app.qtbot.waitUntil(lambda: "Out of date" in dialog.caption.text(), timeout=60_000)
    dialog.reject()


def test_a_second_plate_keeps_its_zoom_and_leaves_the_first_alone(app, boxes):
    document = app.window.workspace.document
    (first,), view = document.project.plates, app.run("scatter", x="Height", y="Volume")
    view.panel.canvas.view_box.setRange(xRange=(70, 75), padding=0)
    view.panel.canvas.view_box.sigRangeChangedManually.emit([True, False])
    choose(view.panel.export_button, "Make a plate")
    app.dialog(PlateDialog).keep_button.click()
    assert [plate.name for plate in document.project.plates] == ["Figure 2", "Plate 1"]
    assert document.project.plates[0] == first
    assert document.project.results[-1].report.plots[0].appearance.axis("x", "Height").high == 75
    dialog = plates(app)
    dialog.choose(0)
    dialog.delete_button.click()
    dialog.keep_button.click()
    assert [plate.name for plate in document.project.plates] == ["Plate 1"]
    app.command("Undo")
    assert document.project.plates[0] == first


def test_a_new_plate_is_kept_after_a_look_at_another(app, boxes):
    dialog = plates(app)
    dialog.choose(1)
    dialog.figures.item(0).setCheckState(Qt.CheckState.Checked)
    dialog.choose(0)
    dialog.keep_button.click()
    assert [plate.name for plate in app.window.workspace.document.project.plates] == ["Figure 2", "Plate 1"]
