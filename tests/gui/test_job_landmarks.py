"""Three landmark studies, from their files to their figures. The numbers are geomorph's."""

import re

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication

from gmdesk.core.marks import Texts
from gmdesk.gui.dialogs.import_preview import ImportPreview
from gmdesk.gui.plots.export_dialog import ExportDialog
from tests.gui import landmark_files as files
from tests.gui.test_figures import choose, save
from tests.gui.test_fixes import follows, press
from tests.gui.test_landmark_editor import Editing
from tests.landmark_support import points_of
from tests.support import close, example, reference

R = reference("landmark_jobs")


def open_file(app, path):
    app.window.files.open([path])
    app.wait()


def transform(app, title, **options):
    app.command(title)
    app.accept(app.fill(**options))
    app.wait()


def lead(view, index=0):
    return view.result.report.findings[index].values


def column(view, table, name):
    found = next(each for each in view.result.report.tables if each.key == table)
    return next(field.values for field in found.fields if field.name == name)


def show(view, title):
    view.plot_tabs.setCurrentIndex([plot.title for plot in view.result.report.plots].index(title))
    while not view.updatesEnabled():
        QApplication.processEvents()
    return view.panel


def test_a_tps_file_and_a_table_become_a_two_column_figure(app, tmp_path):
    tps, table = files.apes_as_tps_and_table(tmp_path)
    open_file(app, tps)
    landmark_sheet = app.sheet.id
    open_file(app, table)
    app.dialog(ImportPreview).ok_button.click()
    app.wait()
    transform(app, "Join by ID")  # from the table, where opening it leaves the user
    assert "left out: Fossil. To keep them, join from that sheet." in app.banner.text
    assert app.sheet.row_names.cells()[0] == "pongom29"
    app.document.undo()
    app.document.show_sheet(landmark_sheet)
    app.command("Join by ID")
    box = app.fill().form.editors["other_by"].widget
    assert [box.itemText(index) for index in range(1, box.count())] == ["species", "catalogue", "sex"]
    app.accept(app.fill(other_by="catalogue"))
    app.wait()
    assert app.sheet.column("species").cells() == [*example("ape-skulls").column("species").cells()[:-1], ""]

    editing = Editing(app)
    editing.click(1, 6, 7, 8, 2, 3, 4, 5, 1)
    editing.editor.buttons["Flip"].click()
    app.screenshot("landmarks-editor", editing.editor)
    editing.editor.accept()
    view = app.run("landmark-check")
    assert (lead(view)["swapped"], lead(view)["mirror_image"], lead(view)["doubtful"]) == (1, 1, 2)
    app.screenshot("landmarks-check", view)
    press(view, "Fix all")
    app.wait()

    view = app.run("allometry")
    close(column(view, "anova", "F")[:3], R["apes"]["allometry"], rtol=1e-6)
    close(lead(app.run("mean-shapes"))["f"], R["apes"]["groups"], rtol=1e-6)

    view = app.run("pca", project_ungrouped=True)
    panel = view.panel
    close(column(view, "eigenvalues", "Eigenvalue")[:2], R["apes"]["variances"], rtol=1e-6)
    close(np.abs(panel.plot.values[-1, :2]), R["apes"]["fossil"], rtol=1e-6)
    assert [mark.texts for mark in panel.canvas.figure.marks if isinstance(mark, Texts)] == [("Fossil",)]
    assert [key.name for key in panel.canvas.figure.legend] == ["Gorilla", "Pan", "Pongo", "Projected in"]
    assert panel.canvas.view_box.width() > 0.55 * panel.width()
    choose(panel.export_button, "Save the figure")
    save(app, app.dialog(ExportDialog), figure := tmp_path / "figure.pdf")
    width = re.search(rb"/MediaBox \[ 0 0 ([\d.]+)", figure.read_bytes())[1]
    assert float(width) / 72 * 25.4 == pytest.approx(170)


def test_the_example_skulls_show_their_shapes(app):
    app.window.files.open_example("ape-skulls")
    view = app.run("pca")
    panel, canvas = view.panel, view.panel.canvas
    canvas.grab()
    mean = panel.inset.figure.marks[-1].x
    canvas.scene().sigMouseMoved.emit(canvas.view_box.mapViewToScene(QPointF(*panel.plot.values[-1, :2])))
    assert np.abs(panel.inset.figure.marks[-1].x - mean).max() > 0.005
    app.screenshot("window")

    box, nowhere = panel.editors["x_axis"].widget, QPointF(5, 5)
    buttons, keys, phase = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase
    QApplication.sendEvent(box, QWheelEvent(nowhere, nowhere, QPoint(), QPoint(0, -120), buttons, keys, phase, False))
    assert panel.plot.x_axis == 0  # scrolling the page changes no figure

    panel = show(view, "Shapes")
    panel.restyle({"style": "grid", "both_ends": True})
    app.screenshot("landmarks-shapes", view)


def test_a_folder_of_slicer_files_leads_to_symmetry_and_a_comparison(app, tmp_path):
    open_file(app, files.crania_as_slicer_files(tmp_path))
    transform(app, "Groups from IDs", names=("site", "sex"))
    whole, ids, truth = files.shapes("simulated-crania")
    order = [ids.index(name[-3:]) for name in app.sheet.row_names.cells()]
    assert app.sheet.column("sex").cells() == whole.column("sex").take(np.array(order)).cells()
    assert np.isnan(points_of(app.sheet)[:, :, 0]).sum() == 4

    app.command("Symmetry and asymmetry")
    dialog = app.fill()
    dialog.ok_button.click()
    assert "set them in Geomet > Edit landmarks. If" in dialog.problem.text  # and no flag is named
    dialog.reject()
    editing = Editing(app)
    editing.editor.buttons["Suggest"].click()
    editing.tab("Pairs")
    editing.editor.buttons["Suggest"].click()
    editing.editor.accept()
    assert {frozenset(pair) for pair in app.sheet.landmark_sets[0].pairs} == set(
        map(frozenset, whole.landmark_sets[0].pairs)
    )
    press(app.run("estimate-missing", method="regression"), "Put the estimates")
    app.wait()
    assert np.linalg.norm(points_of(app.sheet) - truth[order], axis=2).max() < 5  # mm, on crania 190 mm long

    view = app.run("symmetry", permutations=999)
    assert "exclude Coast_F_c05, Coast_F_c17 and Upland_M_c40" in view.notes.text()
    press(view, "Exclude")
    follows(app, view)
    app.wait()
    close(column(view, "anova", "SS")[:3], R["crania"]["ss"], rtol=1e-4)
    view.buttons["To sheet"].menu().aboutToShow.emit()
    choose(view.buttons["To sheet"], "Symmetric component")
    view = app.run("mean-shapes", columns=("symmetric",), group="sex", permutations=999)
    close(lead(view)["r_squared"], R["crania"]["sexes"], rtol=1e-5)
    assert view.rows_label.text().startswith("symmetric: ")
    view = app.run("allometry", columns=("symmetric",), group=None, permutations=99)
    close(lead(view)["f"], R["crania"]["allometry"], rtol=1e-5)


def test_traced_curves_are_slid_both_ways_and_compared(app, tmp_path):
    open_file(app, files.vertebrae_as_traced_tps(tmp_path))
    transform(app, "Resample curves", points=(4,))
    assert (app.sheet.landmark_sets[0].count, len(app.sheet.landmark_sets[0].sliders)) == (30, 24)
    view = app.run("semilandmarks", criterion="both")
    unslid, bending, distance = column(view, "sliding", "Procrustes variance")
    close(unslid, R["vertebrae"]["unslid"], rtol=1e-6)
    # geomorph's points leave their curves, so slid shapes agree only roughly.
    close([bending, distance], [R["vertebrae"]["bending"], R["vertebrae"]["distance"]], rtol=0.1)
    assert distance < bending != pytest.approx(unslid, rel=1e-3)
    assert "Other analyses slide by bending energy" in view.notes.text()
    app.screenshot("landmarks-sliding", view)

    editing = Editing(app)
    editing.tab("Curves")
    app.qtbot.keyClick(editing.editor.sliding, Qt.Key.Key_Down)
    editing.editor.accept()
    app.wait()
    close(sum(column(app.run("pca", columns=("landmarks",)), "eigenvalues", "Eigenvalue")), distance)


def test_groups_are_tested_on_the_landmarks_of_each_way_of_sliding(app):
    app.window.files.open_example("mouse-vertebrae")
    view = app.run("semilandmarks", criterion="both")
    _, *variances = column(view, "sliding", "Procrustes variance")
    ways = {"slid_bending": "bending energy", "slid_distance": "Procrustes distance"}
    for way in ways.values():
        view.buttons["To sheet"].menu().aboutToShow.emit()
        choose(view.buttons["To sheet"], f"Landmarks slid by {way}")
        app.wait()
    for (name, way), variance in zip(ways.items(), variances, strict=True):
        view = app.run("mean-shapes", columns=(name,), permutations=99)
        close(column(view, "anova", "SS")[-1] / 75, variance)
        assert view.rows_label.text() == f"{name}: 76 specimens"
        assert f"passes to minimise the {way}" in view.result.report.method
