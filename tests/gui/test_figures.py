"""Styling, selecting in and exporting a figure, through the window."""

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QApplication, QFileDialog, QWidget

from gmdesk.core.groups import COLOURS
from gmdesk.core.marks import Axis, Figure, Points
from gmdesk.gui.plots.canvas import Canvas
from gmdesk.gui.plots.export_dialog import ExportDialog
from gmdesk.gui.plots.style_dialog import StyleDialog
from tests.support import figure_bytes


@pytest.fixture
def view(app):
    app.window.files.open_example("ape-skulls")
    return app.run("scatter", x="x1", y="y2", group="species")


def choose(button, text):
    next(action for action in button.menu().actions() if action.text().startswith(text)).trigger()


def legend(view):
    return [key.name for key in view.panel.canvas.legend.keys]


def click(app, canvas, x, y):
    canvas.grab()
    at = canvas.mapFromScene(canvas.view_box.mapViewToScene(QPointF(x, y)))
    app.qtbot.mouseClick(canvas.viewport(), Qt.MouseButton.LeftButton, pos=at)


def save(app, dialog, path):
    dialog.save_button.click()
    chooser = app.dialog(QFileDialog)
    chooser.hide()
    chooser.fileSelected.emit(str(path))
    app.wait()


def test_a_style_needs_no_rerun_survives_one_and_can_be_undone(app, view):
    view.panel.style_button.click()
    dialog, tables = app.dialog(StyleDialog), view.result.report.tables
    dialog.editors["colour_by"].widget.setCurrentText("sex")
    app.qtbot.keyClicks(dialog.editors["x.label"].widget, "Length <mm>")
    app.qtbot.keyClicks(dialog.editors["x.high"].widget, "99,5")
    app.qtbot.keyClick(dialog, Qt.Key.Key_Return)
    assert (legend(view), view.result.report.tables) == (["sex", "F", "M"], tables)
    app.grid.select_block(0, 2, 0, 2)
    app.type_keys("7", Qt.Key.Key_Return)
    app.qtbot.waitUntil(lambda: view.result.report.tables is not tables, timeout=60_000)
    canvas = view.panel.canvas
    assert (legend(view), canvas.figure.x.label) == (["sex", "F", "M"], "Length <mm>")
    assert canvas.view_box.viewRange()[0][1] == pytest.approx(99.5)
    app.qtbot.keyClicks(dialog.editors["x.low"].widget, "200")
    dialog.apply()
    assert "lower number to a higher" in dialog.problem.text
    app.command("Undo")
    app.command("Undo")
    app.wait()
    assert (legend(view), dialog.editors["x.label"].value()) == (["Gorilla", "Pan", "Pongo"], None)


def test_a_box_is_selected_everywhere_and_can_be_grouped_or_excluded(app, view):
    boxes, frame = app.run("boxplot", columns=("y1",), group="species"), app.sheet.to_frame()
    pan = np.flatnonzero(frame.species == "Pan")
    click(app, boxes.panel.canvas, 1, frame.y1.iloc[pan].median())
    assert app.grid.selection().rows.tolist() == pan.tolist()
    assert (len(view.panel.canvas.rings.data), boxes.panel.selection_button.text()) == (54, "54 selected")
    choose(boxes.panel.selection_button, "Make a group")
    app.accept(app.fill(name="chimps"))
    assert app.sheet.column("selection").cells() == np.where(frame.species == "Pan", "chimps", "other").tolist()
    assert boxes.panel.canvas.figure.x.categories == ("chimps", "other")
    choose(boxes.panel.selection_button, "Exclude")
    assert np.flatnonzero(app.sheet.excluded).tolist() == pan.tolist()
    app.qtbot.waitUntil(lambda: boxes.panel.canvas.figure.x.categories == ("other",), timeout=60_000)


def test_the_dialog_previews_and_saves_at_the_chosen_size(app, view, tmp_path):
    choose(view.panel.export_button, "Save")
    dialog = app.dialog(ExportDialog)
    dialog.form.editors["file_format"].widget.setCurrentText("TIFF")
    dialog.form.editors["preset"].widget.setCurrentIndex(0)
    dialog.form.editors["dpi"].set_value(300)
    app.qtbot.waitUntil(lambda: "1004 pixels across" in dialog.size_label.text(), timeout=60_000)
    shown = dialog.preview.pixmap().size()
    save(app, dialog, tmp_path / "a.tiff")
    with Image.open(tmp_path / "a.tiff") as image:
        assert (image.width, image.info["dpi"], image.mode) == (1004, (300, 300), "RGB")
        assert image.height / image.width == pytest.approx(shown.height() / shown.width(), rel=0.01)


def test_the_file_and_the_clipboard_show_the_zoom(app, view, tmp_path):
    canvas = view.panel.canvas
    canvas.view_box.setRange(xRange=(1000, 1001), padding=0)
    canvas.view_box.sigRangeChangedManually.emit([True, False])
    view.figures.export(tmp_path / "a.svg")
    app.qtbot.keyClick(canvas, Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    app.wait()
    copied = QApplication.clipboard().mimeData()
    assert ">1000,4<" in (tmp_path / "a.svg").read_text(encoding="utf-8")
    assert b">1000,4<" in copied.data("image/svg+xml").data()
    assert QApplication.clipboard().image().width() == 2008
    QApplication.clipboard().clear()
    view.figures.keep_zoom()
    assert view.result.report.plots[0].appearance.axis("x", "x1").high == 1001


def test_the_file_shows_the_rotation(app, tmp_path):
    app.window.files.open_example("trees")
    view = app.run("scatter-3d")
    view.panel.canvas.turned.emit(50.0, 10.0, True)
    view.figures.export(tmp_path / "a.png")
    app.wait()
    plot = view.result.report.plots[0]
    turned, usual = (figure_bytes(plot.changed(view=each), "png", decimal=",") for each in ((80, 30), (30, 20)))
    assert (tmp_path / "a.png").read_bytes() == turned != usual


def test_the_style_dialog_closes_with_its_tab(app, view):
    view.panel.style_button.click()
    assert app.dialog(StyleDialog)
    app.run("boxplot", columns=("y1",))
    assert not any(each.isVisible() for each in view.findChildren(StyleDialog))


def test_a_plate_joins_figures_of_two_results(app, view, tmp_path):
    choose(app.run("boxplot", columns=("y1",)).panel.export_button, "Make a plate")
    dialog = app.dialog(ExportDialog)
    dialog.figures.item(1).setCheckState(Qt.CheckState.Checked)
    dialog.figures.setCurrentRow(1)
    dialog.move_figure(-1)
    save(app, dialog, tmp_path / "plate.svg")
    text = (tmp_path / "plate.svg").read_text(encoding="utf-8")
    assert text.index(">x1<") < text.index(">A<") < text.index(">y1<") < text.index(">B<")


@pytest.mark.parametrize("span", [(-1, 11), (-0.02, 0.02)])
def test_a_cloud_of_very_many_points_is_drawn_where_they_are(qtbot, span):
    along = np.linspace(0, 10, 100_000)
    marks = tuple(Points(along, np.full(len(along), y), COLOURS[y], size=7) for y in (0, 1))
    canvas = Canvas()
    canvas.setParent(window := QWidget())
    qtbot.addWidget(window)
    canvas.resize(600, 400)
    window.show()
    canvas.show_figure(Figure(Axis(span=span), Axis(span=(-1, 3)), marks))
    image = canvas.grab().toImage()

    def colour_at(x, y):
        return image.pixelColor(canvas.mapFromScene(canvas.view_box.mapViewToScene(QPointF(x, y))))

    for y in (0, 1):
        assert colour_at(span[1] / 2, y).getRgb() == pytest.approx(QColor(COLOURS[y]).getRgb(), abs=12)
    assert colour_at(span[0] / 2, 0) == colour_at(span[1] / 2, 2) == canvas.backgroundBrush().color()


def test_the_window_tells_of_letters_that_a_file_cannot_show(app, tmp_path):
    app.paste("g\ta\n" + "".join(f"{name}\t{at}\n" for at, name in enumerate(["مصر", "\U00016fe1"] * 4)))
    view, banner = app.run("boxplot", columns=("a",), group="g"), app.window.workspace.banner
    choose(view.panel.export_button, "Save")
    save(app, app.dialog(ExportDialog), tmp_path / "a.pdf")
    assert "no font" in banner.text
    app.window.sharing.save_report(tmp_path / "b.pdf")
    app.wait()
    assert "cannot show Arabic" in banner.text
