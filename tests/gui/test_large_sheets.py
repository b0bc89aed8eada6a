"""What a large sheet does on other threads gives what a small one does at once."""

import multiprocessing
import threading

import numpy as np
import pytest
from PySide6.QtCore import Qt

from gmdesk.core.column import Column
from gmdesk.core.piping import receive, send
from gmdesk.core.sheet import Sheet

ROWS = 100_000
X = np.random.default_rng(1).permutation(ROWS).astype(float)


def long_sheet():
    names = Column.of_texts("id", "text", [f"s{row}" for row in range(ROWS)])
    return Sheet.of("Long", [Column.of_numbers("x", X), Column.of_numbers("y", 2 * X + X % 2)], names)


@pytest.fixture
def large(app):
    app.document.add_sheet("Open", long_sheet())
    assert app.sheet.is_large
    return app


def test_sorting_comes_later_and_can_be_undone(large):
    large.window.edits.sort(False)
    assert large.sheet.columns[0].numbers[0] == X[0]
    large.wait()
    assert np.array_equal(large.sheet.columns[0].numbers, np.arange(ROWS))
    assert large.sheet.row_name(0) == f"s{X.argmin()}"
    large.document.undo()
    assert np.array_equal(large.sheet.columns[0].numbers, X)


def test_what_is_typed_during_a_sort_is_kept(large):
    large.window.edits.sort(False)
    large.grid.cells.setData(large.grid.cells.index(0, 1), "-7")
    large.wait()
    assert large.sheet.columns[1].numbers[0] == -7
    assert "changed meanwhile" in large.banner.text


def test_the_dialog_runs_only_what_passes_its_check(large, qtbot):
    dialog = large.open_dialog("regression", x="x", y="y", where="x < 0")
    qtbot.keyClick(dialog, Qt.Key.Key_Return)
    large.wait()
    assert dialog.isVisible()
    assert "none can be used" in dialog.problem.text
    qtbot.keyClick(large.fill(where=""), Qt.Key.Key_Return)
    large.wait()
    view = large.window.results.current
    assert view.result.rows_used == ROWS
    assert view.panel.plot is view.result.report.plots[0]
    large.grid.cells.setData(large.grid.cells.index(0, 1), "?")
    runner, project = large.window.workspace.runner, lambda: large.document.project
    qtbot.waitUntil(lambda: bool(runner.stale) or project().results[0].rows_used == ROWS - 1, timeout=60_000)


def test_a_sheet_may_be_used_while_it_is_sent():
    ours, theirs = multiprocessing.Pipe()
    sheet = long_sheet()
    sending = threading.Thread(target=lambda: [send(ours, sheet), send(ours, "next")], daemon=True)
    sending.start()
    assert theirs.poll(60)  # the pipe is far too small for all of it
    assert sheet.by_name["x"].digest
    received = receive(theirs) if sending.is_alive() else None
    assert np.array_equal(received.columns[0].numbers, X)
    assert received.row_names.texts == sheet.row_names.texts
    assert receive(theirs) == "next"


def test_long_sequences_arrive_whole_and_as_shared_as_they_were():
    ours, theirs = multiprocessing.Pipe()
    names = Column.of_texts("id", "text", [f"ž{row}" for row in range(6001)])
    wide = Sheet.of("Wide", [Column.of_numbers(f"v{at}", [at, -at]) for at in range(6001)])
    assert wide.by_name
    threading.Thread(target=send, args=(ours, (names, names.copy(), wide)), daemon=True).start()
    first, second, sheet = receive(theirs)
    assert first.texts == names.texts
    assert first.texts is second.texts
    assert [(each.id, *each.numbers) for each in sheet.columns] == [(each.id, *each.numbers) for each in wide.columns]
    assert sheet.by_name["v6000"] is sheet.columns[-1]
