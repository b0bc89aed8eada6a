"""The buttons that mend landmarks."""

import numpy as np

from tests.landmark_support import points_of, sheet_of
from tests.support import example


def press(view, text):
    next(button for button in view.fixes.buttons if button.text().startswith(text)).click()


def follows(app, view):
    app.qtbot.waitUntil(lambda: not app.document.project.is_stale(view.result), timeout=30_000)


def test_fixes_are_made_followed_and_undone(app):
    clean = points_of(example("ape-skulls"))[:30]
    points = clean.copy()
    points[:5, [0, 3]] = points[:5, [3, 0]]
    app.document.add_sheet("Open", sheet_of(points))
    view = app.run("landmark-check")
    assert view.fixes.more.text() == "Show more (2)"
    view.fixes.more.click()
    assert [button.text() for button in view.fixes.buttons].count("Swap them back") == 5
    press(view, "Swap them back")
    once = points_of(app.sheet)
    assert (once != points).any(axis=(1, 2)).sum() == 1
    press(view, "Fix all")  # before the check has caught up
    assert "have changed since" in app.banner.text
    assert np.array_equal(points_of(app.sheet), once)
    follows(app, view)
    app.qtbot.waitUntil(view.fixes.isEnabled)
    press(view, "Fix all swaps and mirror images (4)")
    assert np.array_equal(points_of(app.sheet), clean)
    follows(app, view)
    assert view.result.report.findings[0].values["swapped"] == 0
    app.document.undo()
    app.document.undo()
    app.wait()
    assert np.array_equal(points_of(app.sheet), points)
    assert view.result.report.findings[0].values["swapped"] == 5


def test_estimates_go_into_the_grid_in_one_step(app):
    points = points_of(example("macaque-skulls"))
    points[[2, 9], [1, 4]] = np.nan
    app.document.add_sheet("Open", sheet_of(points))
    before = app.sheet
    view = app.run("estimate-missing")
    press(view, "Put the estimates")
    assert np.flatnonzero(app.sheet.column("y2").estimated).tolist() == [2]
    assert not np.isnan(points_of(app.sheet)).any()
    follows(app, view)
    assert "now in the sheet" in view.finding.text()
    app.document.undo()
    assert app.sheet is before
