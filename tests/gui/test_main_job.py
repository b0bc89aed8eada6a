"""Paste from a Czech Excel, pick each menu entry, press Enter, and get R's numbers and a plot."""

import numpy as np
import pyqtgraph as pg
import pytest
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QGraphicsPathItem

from gmdesk.export.data import as_frame
from gmdesk.gui.plots.items import LabelsItem
from tests.support import REFERENCE, cells, close, example, reference, same_signs

R = reference("basics")
BONES = ("femur", "tibia", "humerus", "head")
CZECH = (REFERENCE / "skeletons.csv").read_text().replace(",", "\t").replace(".", ",").replace("\n", "\r\n")


@pytest.fixture
def pasted(app):
    app.paste(CZECH)
    return app


def table(view, key):
    return as_frame(view.tables[key].table)


def items(view, kind, canvas=None):
    return [item for item in (canvas or view.panel.canvas).items_drawn if isinstance(item, kind)]


def points(view):
    return np.vstack([np.column_stack(item.getData()) for item in items(view, pg.ScatterPlotItem)])


def pixel(canvas, x, y):
    return canvas.mapFromScene(canvas.view_box.mapViewToScene(QPointF(x, y)))


def point_at(app, canvas, at, buttons=Qt.MouseButton.NoButton, modifiers=Qt.KeyboardModifier.NoModifier):
    app.qtbot.wait(30)  # pyqtgraph drops moves that follow each other too closely
    place = QPointF(at), QPointF(canvas.viewport().mapToGlobal(at))
    move = QMouseEvent(QEvent.Type.MouseMove, *place, Qt.MouseButton.NoButton, buttons, modifiers)
    QApplication.sendEvent(canvas.viewport(), move)


def drag(app, canvas, path, modifiers=Qt.KeyboardModifier.NoModifier):
    app.qtbot.mousePress(canvas.viewport(), Qt.MouseButton.LeftButton, modifiers, path[0])
    for at in path[1:]:
        point_at(app, canvas, at, Qt.MouseButton.LeftButton, modifiers)
    app.qtbot.mouseRelease(canvas.viewport(), Qt.MouseButton.LeftButton, modifiers, path[-1])


def test_the_paste_is_typed_and_shown_with_commas(pasted):
    assert [(column.name, column.kind) for column in pasted.sheet.columns[:3]] == [
        ("sex", "group"), ("site", "group"), ("femur", "number"),
    ]  # fmt: skip
    first = CZECH.split("\r\n")[1].split("\t")
    assert pasted.grid.cells.headerData(0, Qt.Orientation.Vertical) == first[0]
    assert [pasted.grid.cells.index(0, at).data() for at in range(7)] == first[1:]
    assert not pasted.window.welcome.isVisible()


def test_summary(pasted):
    pasted.select_columns("head")
    view = pasted.run("summary")
    close(table(view, "summary")["Mean"], [R["summary"][sex][2] for sex in "FM"])
    shown = view.tables["summary"].cells
    assert [shown.index(2, at).data() for at in range(2)] == ["Mean", f"{R['summary']['F'][2]:.2f}".replace(".", ",")]
    assert len(items(view, QGraphicsPathItem)) == 2


def test_t_test_of_a_column_and_a_group(pasted):
    pasted.select_columns("tibia")
    view = pasted.run("t-test")
    close(table(view, "welch"), R["t_test"]["two.sided"]["welch"])
    assert [len(item.data) for item in items(view, pg.ScatterPlotItem)] == [*table(view, "samples")["n"], 2]
    assert "2 left out" in view.rows_label.text()


def test_t_test_of_two_columns(pasted):
    pasted.select_columns("tibia", "humerus")
    close(table(pasted.run("t-test", confidence=0.99), "welch"), R["t_columns"])


def test_pca(pasted):
    pasted.select_columns(*BONES)
    view = pasted.run("pca")
    close(table(view, "eigenvalues")["SD"], R["pca"]["covariance"]["sd"])
    close(np.sort(np.abs(points(view)), axis=0), np.sort(np.abs(R["pca"]["covariance"]["scores"])[:, :2], axis=0))
    assert [key.name for key in view.panel.canvas.legend.keys] == ["F", "M"]
    view.plot_tabs.setCurrentIndex([plot.key for plot in view.result.report.plots].index("biplot"))
    pasted.wait()
    view.grab()
    assert {text for text, _ in items(view, LabelsItem)[0].placed} == set(BONES)


@pytest.mark.parametrize("group", ["sex", "site"])
def test_lda(pasted, group):
    pasted.select_columns(group, *BONES)
    view, expected = pasted.run("lda"), R["lda"][group]
    assert table(view, "confusion").to_numpy().tolist() == expected["confusion"]
    close(same_signs(table(view, "scores").select_dtypes("number"), expected["scores"]), expected["scores"])
    if group == "sex":
        assert (len(items(view, QGraphicsPathItem)), len(items(view, pg.InfiniteLine))) == (2, 1)
    else:
        assert len(points(view)) == len(expected["scores"])


def test_cluster(pasted):
    pasted.select_columns(*BONES)
    view, heights = pasted.run("cluster", scale=True), R["linkage"]["average"]["heights"]
    close(table(view, "merges")["Height"], heights)
    close(np.nanmax(items(view, pg.PlotCurveItem)[0].xData), heights[-1])
    assert len(points(view)) == len(heights) + 1


def test_regression(app):
    app.window.files.open_example("trees")
    view = app.run("regression", x="Height", y="Girth")
    close(table(view, "coefficients"), R["regression"]["coefficients"])
    assert view.finding.text().startswith("Girth = -6,188 + 0,2557 × Height")
    assert (len(points(view)), len(items(view, pg.PlotCurveItem)), len(items(view, QGraphicsPathItem))) == (31, 3, 1)


def test_histogram_and_its_table_follow_the_bins_control(pasted):
    pasted.select_columns("femur")
    view = pasted.run("histogram", group=None)
    assert table(view, "bins")["Count"].tolist() == R["histogram"]["femur"]["counts"]
    close(items(view, QGraphicsPathItem)[0].path().boundingRect().height(), max(R["histogram"]["femur"]["counts"]))
    pasted.qtbot.keyClicks(view.panel.editors["bins"].widget, "3")
    pasted.qtbot.waitUntil(lambda: len(table(view, "bins")) == 3, timeout=60_000)


def test_boxplot(pasted):
    pasted.select_columns("age")
    view = pasted.run("boxplot", group=None)
    box = items(view, QGraphicsPathItem)[0].path().boundingRect()
    close([box.top(), box.bottom()], [R["box"]["stats"][1], R["box"]["stats"][3]])
    assert len(points(view)) == len(R["box"]["outliers"])


def test_density(pasted):
    pasted.select_columns("femur")
    for sex, curve in zip("FM", items(pasted.run("density"), pg.PlotCurveItem), strict=True):
        close(curve.yData[::50], R["density"][sex]["y"])


def test_scatter_controls_redraw_at_once_and_can_be_undone(pasted):
    pasted.select_columns("femur", "humerus")
    view = pasted.run("scatter")
    close(table(view, "groups"), [R["scatter"][sex]["row"] for sex in "FM"])
    for name in ("hulls", "ellipses", "labels"):
        view.panel.editors[name].widget.click()
    assert [len(items(view, kind)) for kind in (QGraphicsPathItem, pg.PlotCurveItem, LabelsItem)] == [2, 2, 1]
    view.grab()
    boxes = [box for _, box in items(view, LabelsItem)[0].placed]
    assert len(boxes) > 30
    assert not any(a.intersects(b) for index, a in enumerate(boxes) for b in boxes[:index])
    pasted.command("Undo")
    assert len(view.panel.canvas.items_drawn) == 2


def test_procrustes_of_pasted_coordinates_turns_in_3d(app):
    columns = cells(example("macaque-skulls"))
    app.paste("\n".join("\t".join(row).replace(".", ",") for row in [columns, *zip(*columns.values(), strict=True)]))
    view = app.run("procrustes")
    raw = example("macaque-skulls").to_frame().iloc[:, 1:].to_numpy().reshape(18, 7, 3)
    close(table(view, "specimens")["Centroid size"], np.sqrt(raw.var(axis=1).sum(axis=1) * 7))
    before = points(view)
    assert len(before) == 19 * 7
    drag(app, view.panel.canvas, [QPoint(200, 150), QPoint(230, 150), QPoint(260, 150)])
    assert np.abs(points(view) - before).max() > 0.05
    assert app.document.project.results[0].report.plots[0].view == view.panel.plot.view


def test_shape_pca_draws_the_shape_under_the_cursor(app):
    app.window.files.open_example("ape-skulls")
    view = app.run("pca")
    panel = view.panel

    def shape_at(x):
        point_at(app, panel.canvas, pixel(panel.canvas, x, 0))
        return np.column_stack(items(view, pg.ScatterPlotItem, panel.inset)[-1].getData()).ravel()

    close(shape_at(0.05) - shape_at(-0.05), 0.1 * table(view, "loadings")["PC1"], atol=1e-3)  # a pixel's worth


def test_hover_click_lasso_and_zoom(pasted):
    pasted.select_columns("femur", "humerus")
    canvas = pasted.run("scatter").panel.canvas
    femur, humerus = (pasted.sheet.numbers(name) for name in ("femur", "humerus"))
    row = int(femur.argmax())
    at = pixel(canvas, femur[row], humerus[row])
    point_at(pasted, canvas, at)
    assert (canvas.tip.isVisible(), canvas.tip.toPlainText()) == (True, f"s{row + 1}")
    pasted.qtbot.mouseClick(canvas.viewport(), Qt.MouseButton.LeftButton, pos=at)
    assert pasted.grid.selection().rows.tolist() == [row]

    cut, (left, _), (bottom, top) = np.sort(femur)[1:3].mean(), *canvas.view_box.viewRange()
    corners = [pixel(canvas, x, y) for x, y in ((left, bottom), (cut, bottom), (cut, top), (left, top))]
    drag(pasted, canvas, [corners[0] + QPoint(2, -2), *corners[1:]], Qt.KeyboardModifier.ShiftModifier)
    assert pasted.grid.selection().rows.tolist() == np.flatnonzero(femur < cut).tolist()
    assert len(canvas.rings.data) == 2

    width = np.ptp(canvas.view_box.viewRange()[0])
    buttons, control = Qt.MouseButton.NoButton, Qt.KeyboardModifier.ControlModifier
    middle = QPointF(canvas.rect().center())
    wheel = QWheelEvent(
        middle,
        canvas.viewport().mapToGlobal(middle),
        QPoint(),
        QPoint(0, 240),
        buttons,
        control,
        Qt.ScrollPhase.NoScrollPhase,
        False,
    )
    QApplication.sendEvent(canvas.viewport(), wheel)
    assert np.ptp(canvas.view_box.viewRange()[0]) < 0.8 * width
    pasted.window.results.current.panel.reset_button.click()
    close(np.ptp(canvas.view_box.viewRange()[0]), width, rtol=0.02)


def test_the_search_opens_a_dialog(pasted):
    pasted.qtbot.keyClicks(pasted.window.search, "cva")
    pasted.qtbot.keyClick(pasted.window.search, Qt.Key.Key_Return)
    assert pasted.dialog().windowTitle() == "Discriminant analysis (LDA)"


def test_selected_rows_are_offered_and_choices_remembered(pasted):
    pasted.grid.select_block(0, 2, 9, 2)
    assert pasted.run("summary", quantiles=[0.1]).result.rows_used == 10
    pasted.grid.select_block(0, 0, 0, 0)
    analysis = pasted.run("summary").result.analysis
    assert (analysis.columns, analysis.quantiles, analysis.rows) == (("femur",), (0.1,), "")


def test_scores_go_to_their_own_rows(pasted):
    pasted.select_columns(*BONES)
    view = pasted.run("pca")
    pasted.grid.select_block(0, 0, 0, 0)
    pasted.command("Remove rows")
    view.buttons["To sheet"].menu().actions()[0].trigger()
    scores = pasted.sheet.to_frame()["PC1"]
    assert np.isnan(scores["s5"])
    close(scores.dropna().abs(), np.abs(R["pca"]["covariance"]["scores"])[1:, 0])


def test_a_result_follows_its_data_and_their_names(pasted):
    pasted.select_columns("femur")
    view = pasted.run("summary", group=None)
    pasted.grid.select_block(0, 2, 0, 2)
    pasted.type_keys("999,5", Qt.Key.Key_Return)
    pasted.qtbot.waitUntil(lambda: table(view, "summary")["Max"].iloc[0] == 999.5, timeout=60_000)
    pasted.command("Rename column")
    pasted.dialog().setTextValue("<b> & $x$")
    pasted.dialog().accept()
    pasted.qtbot.waitUntil(lambda: view.finding.text().startswith("<b> & $x$ has"), timeout=60_000)
    assert view.panel.canvas.axes["left"].label.toPlainText().strip() == "<b> & $x$"
    pasted.command("Remove columns")
    pasted.qtbot.waitUntil(lambda: "no column '<b> & $x$'" in view.stale.text, timeout=60_000)
    pasted.command("Undo")
    pasted.qtbot.waitUntil(lambda: not view.stale.isVisible())


@pytest.mark.parametrize(
    ("text", "analysis", "said"),
    [
        ("sex\ta\tb\nF\t1\t2\nF\t2\t1\nF\t4\t3\nF\t3\t7\n", "lda", "at least 2 groups, but 'sex' has only 'F'"),
        ("a\tb\n1\t2\n2\t1\n", "pca", "at least 3 rows, but the sheet has 2"),
        ("a\tb\n1\t2\n2\tbroken\n3\t5\n", "regression", "(text instead of a number in b): 2"),
    ],
)
def test_too_little_data_is_said_in_the_dialog_and_changes_nothing(app, text, analysis, said):
    app.paste(text)
    before = app.document.project
    dialog = app.open_dialog(analysis)
    dialog.ok_button.click()
    assert dialog.isVisible()
    assert said in dialog.problem.text
    assert app.document.project is before


def test_text_in_a_number_column_is_named_and_kept(app):
    app.paste("id\tGOL\nA1\t181,5\nA2\t17O\nA3\t176\nA4\t190\n")
    view = app.run("summary")
    assert "'17O' in GOL (row A2)" in view.notes.text()
    assert table(view, "summary")["Mean"].tolist() == [182.5]
    assert cells(app.sheet)["GOL"] == ["181.5", "17O", "176", "190"]


@pytest.mark.parametrize(
    "text",
    [
        "\ta\tb\tc\td\na\t0\t1,5\t4\t9\nb\t1,5\t0\t3\t8\nc\t4\t3\t0\t7\nd\t9\t8\t7\t0\n",
        "\ta\tb\tc\td\na\t0\t\t\t\nb\t1,5\t0\t\t\nc\t4\t3\t0\t\nd\t9\t8\t7\t0\n",
        "0\t\t\t\n1,5\t0\t\t\n4\t3\t0\t\n9\t8\t7\t0\n",
        "a\t0\t\t\t\nb\t1,5\t0\t\t\nc\t4\t3\t0\t\nd\t9\t8\t7\t0\n",
    ],
    ids=["square", "triangle", "bare triangle", "row names only"],
)
def test_a_pasted_distance_matrix_is_clustered_as_one(app, text):
    app.paste(text)
    close(table(app.run("cluster"), "merges")["Height"], [1.5, 3.5, 8])


def test_a_matrix_that_lacks_its_first_row_is_refused_and_not_taken_for_data(app):
    app.paste("\ta\tb\tc\nb\t1,5\t\t\nc\t4\t3\t\nd\t9\t8\t7\n")
    app.accept(app.open_dialog("cluster"))
    app.wait()
    assert "give each specimen a row and a column" in app.banner.text


def test_a_random_sample_goes_into_an_empty_sheet_and_outliers_are_selected(app):
    app.run("random-sample").buttons["To sheet"].menu().actions()[0].trigger()
    assert len(app.sheet) > 9
    app.paste("1000\n", 4, 0)
    app.grid.select_block(0, 0, 0, 0)
    app.run("outliers")
    assert app.grid.selection().rows.tolist() == [4]
