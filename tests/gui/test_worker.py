"""Long work never holds up the window."""

import os
import signal

import numpy as np
import psutil
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from gmdesk.core.column import Column
from gmdesk.core.sheet import Sheet


@pytest.fixture
def clustering(app):
    values = np.random.default_rng(1).normal(size=(20, 15_000))
    app.document.add_sheet("Open", Sheet.of("Large", map(Column.of_numbers, "abcdefghijklmnopqrst", values)))
    app.accept(app.open_dialog("cluster"))
    (task,) = app.window.workspace.jobs.tasks
    # Held still, so that no machine is too quick for these tests.
    process = psutil.Process(task.job.pid)
    process.suspend()
    return process


def test_the_window_works_meanwhile_and_cancel_ends_the_process(app, clustering):
    app.type_keys("7", Qt.Key.Key_Return)
    assert app.sheet.columns[0].numbers[0] == 7
    app.accept(app.open_dialog("summary"))
    app.qtbot.waitUntil(lambda: len(app.document.project.results) == 1, timeout=60_000)
    assert app.window.job_status.isVisible()
    app.window.job_status.cancel_button.click()
    assert not app.window.job_status.isVisible()
    app.qtbot.waitUntil(lambda: not clustering.is_running(), timeout=20_000)
    assert app.run("pca").result.rows_used == 15_000
    assert [result.analysis.id() for result in app.document.project.results] == ["summary", "pca"]


def test_the_time_so_far_is_shown_while_the_work_says_nothing(app, clustering):
    (task,) = app.window.workspace.jobs.tasks
    task.started -= 180
    app.qtbot.waitUntil(lambda: f"{task.title}, 3:" in app.window.job_status.findChild(QLabel).text(), timeout=20_000)
    app.window.job_status.cancel_button.click()


def test_a_killed_worker_is_reported_and_replaced(app, clustering):
    os.kill(clustering.pid, getattr(signal, "SIGKILL", signal.SIGTERM))
    app.wait()
    assert "stopped from outside" in app.banner.text
    assert app.run("summary").result.rows_used == 15_000


def test_a_worker_killed_while_idle_is_replaced(app, workers):
    app.window.files.open_example("trees")
    app.run("summary")
    for each in workers._idle:
        each.process.kill()
        each.process.join()
    assert app.run("pca").result.rows_used == 31
