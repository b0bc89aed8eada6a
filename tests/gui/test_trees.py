"""Cutting a tree with the mouse, and saving it."""

from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QFileDialog, QPushButton

from gmdesk.core.marks import Guide


def drag_cut(app, view, height):
    canvas = view.panel.canvas
    canvas.grab()  # lays the axes out
    (line,) = (mark for mark in canvas.figure.marks if isinstance(mark, Guide))
    start, end = (canvas.mapFromScene(canvas.view_box.mapViewToScene(QPointF(x, 5))) for x in (line.x, height))
    qtbot, viewport = app.qtbot, canvas.viewport()
    qtbot.mouseMove(viewport, start)
    qtbot.wait(20)
    qtbot.mousePress(viewport, Qt.MouseButton.LeftButton, pos=start)
    for place in ((start + end) / 2, end):
        qtbot.wait(20)  # pyqtgraph skips moves that come faster
        qtbot.mouseMove(viewport, place)
    qtbot.mouseRelease(viewport, Qt.MouseButton.LeftButton, pos=end)


def clusters_in_table(view):
    return len(next(table for table in view.result.report.tables if table.key == "clusters"))


def test_dragging_the_line_cuts_the_tree_and_the_tables_follow(app):
    app.window.files.open_example("macaque-skulls")
    view = app.run("cluster", columns=("landmarks",), linkage="ward", clusters=2)
    heights = view.result.report.plots[0].merges[:, 2]
    drag_cut(app, view, heights[-4:-2].mean())
    app.qtbot.waitUntil(lambda: clusters_in_table(view) == 4, timeout=60_000)
    assert view.result.analysis.clusters == 4
    assert view.panel.editors["clusters"].value() == 4
    assert not view.panel.canvas.is_zoomed
    app.command("Undo")
    app.wait()
    assert (view.result.analysis.clusters, clusters_in_table(view)) == (2, 2)


def test_the_newick_file_is_saved_from_the_result(app, tmp_path):
    app.window.files.open_example("macaque-skulls")
    view = app.run("neighbour-joining", columns=("landmarks",))
    next(button for button in view.findChildren(QPushButton) if "Newick" in button.text()).click()
    dialog = app.dialog(QFileDialog)
    dialog.fileSelected.emit(str(tmp_path / "tree.nwk"))
    dialog.close()
    app.wait()
    assert (tmp_path / "tree.nwk").read_text(encoding="utf-8") == view.result.report.files[0].text
