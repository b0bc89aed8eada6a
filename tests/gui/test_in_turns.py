"""A result's page is built between events, and whatever the user does meanwhile is kept."""

from dataclasses import replace

import pytest
from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QApplication

from gmdesk.analyses.catalogue import analysis_class
from gmdesk.gui.jobs import Task
from gmdesk.gui.results.table import ResultTable
from gmdesk.project.result import compute


def result_of(app, rows=None):
    pca = analysis_class("pca").configured({"columns": [c.name for c in app.sheet.columns if c.kind == "number"]})
    return compute(pca.changed(rows=rows) if rows else pca, app.sheet)


def replace_by(app, view, rows):
    app.document.change_result("Rerun", result_of(app, rows).succeeding(view.result))


@pytest.fixture
def view(app):
    app.window.files.open_example("trees")
    app.document.change_result("Run", result_of(app))
    app.wait()
    return app.window.results.current


def test_the_old_page_stays_until_the_new_one_is_whole_and_the_scroll_is_kept(app, view):
    page, bar, finding = view.scroll_area.widget(), view.scroll_area.verticalScrollBar(), view.finding.text()
    bar.setValue(200)
    replace_by(app, view, "1-20")
    assert (view.scroll_area.widget(), view.finding.text(), view.result.rows_used) == (page, finding, 31)
    app.wait()
    assert (view.result.rows_used, bar.value()) == (20, 200)
    assert view.finding.text() != finding
    assert all(each.isVisible() for each in (view.panel, *view.tables.values()))
    assert view.panel.updatesEnabled()


def test_changes_made_on_the_old_page_reach_the_new_result(app, view):
    replace_by(app, view, "1-20")
    view.set_digits(view.tables, 6)
    view.panel.restyle({"appearance": replace(view.panel.plot.appearance, title="Kept")})
    app.wait()
    assert view.result is app.document.project.results[0]
    assert (view.result.rows_used, view.panel.canvas.figure.title) == (20, "Kept")
    assert {table.shown.digits for table in view.tables.values()} == {6}


def test_a_figure_chosen_meanwhile_is_the_one_shown(app, view):
    replace_by(app, view, "1-20")
    view.plot_tabs.setCurrentIndex(1)
    app.wait()
    assert (view.result.rows_used, view.plot_tabs.currentIndex()) == (20, 1)
    assert view.panel.plot is view.result.report.plots[1]


def test_only_the_last_of_several_results_is_built_and_nothing_is_left_over(app, view):
    for rows in ("1-20", "1-15", "1-10"):
        replace_by(app, view, rows)
        QApplication.processEvents()
    app.wait()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert view.result.rows_used == 10
    assert set(view.findChildren(ResultTable)) == set(view.tables.values())


def test_a_result_may_be_deleted_while_its_page_is_built(app, view):
    replace_by(app, view, "1-20")
    QApplication.processEvents()
    app.window.results.delete(0)
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    app.wait()
    assert app.window.results.current is None


def test_a_cancelled_task_takes_no_further_step(app):
    def steps():
        taken.append(1)
        yield jobs.cancel(task)
        taken.append(2)

    jobs, taken, owner = app.window.workspace.jobs, [], QObject()
    task = jobs.start_in_turns(Task("", taken.append, taken.append), steps(), owner)
    app.wait()
    app.qtbot.wait(20)
    assert taken == [1]


def test_no_banner_pushes_the_page_down_while_a_quick_result_runs_again(app, view):
    said, before = [], view.result
    app.window.workspace.runner.staleness_changed.connect(lambda: said.append(view.stale.text))
    app.grid.cells.setData(app.grid.cells.index(0, 1), "7")
    app.qtbot.waitUntil(lambda: view.result is not before, timeout=60_000)
    assert set(said) == {""}
