"""Opening, saving, closing and recovering."""

import subprocess
import sys
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QFileDialog

import gmdesk
from gmdesk.analyses.catalogue import analysis_class
from gmdesk.gui.dialogs.import_preview import ImportPreview
from gmdesk.gui.file_commands import recent_files
from gmdesk.gui.main_window import WINDOWS
from gmdesk.project.project_file import open_project
from gmdesk.project.result import compute
from tests.support import CASES, cells, example


def preview_of(app, path):
    app.window.files.open([path])
    app.wait()
    return app.dialog(ImportPreview)


def choose_file(app, path):
    dialog = app.dialog(QFileDialog)
    dialog.fileSelected.emit(str(path))
    dialog.reject()
    app.window.files.saving.writer.finish()


def test_the_preview_shows_the_reading_and_can_override_it(app):
    preview = preview_of(app, CASES / "semicolon_comma.csv")
    assert (preview.cells.index(0, 0).data(), preview.cells.columnCount()) == ("432,5", 2)
    preview.form.editors["row_names"].set_value(False)
    app.qtbot.waitUntil(preview.ok_button.isEnabled, timeout=60_000)
    preview.ok_button.click()
    assert [column.name for column in app.sheet.columns] == ["id", "femur", "ratio"]
    assert recent_files() == [CASES / "semicolon_comma.csv"]


def test_the_preview_asks_what_is_ambiguous(app):
    preview = preview_of(app, CASES / "quoted_thousands.csv")
    assert (preview.ok_button.isEnabled(), preview.cells.rowCount()) == (False, 2)
    app.qtbot.keyClick(preview.focusWidget(), Qt.Key.Key_Return)
    assert preview.isVisible()
    app.qtbot.keyClick(preview.focusWidget(), Qt.Key.Key_Tab)
    assert preview.focusWidget() in preview.question.buttons.values()
    preview.question.buttons["It is 1310"].click()
    app.qtbot.waitUntil(preview.ok_button.isEnabled, timeout=60_000)
    preview.ok_button.click()
    assert app.sheet.numbers("Cranial capacity").tolist() == [1310, 1475]


def test_dropped_landmark_files_make_one_sheet(app):
    dropped = QMimeData()
    dropped.setUrls([QUrl.fromLocalFile(CASES / name) for name in ("order_landmarks.tps", "tps_true_negatives.tps")])
    drop = QDropEvent(
        QPointF(), Qt.DropAction.CopyAction, dropped, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    )
    app.window.dropEvent(drop)
    app.wait()
    assert app.sheet.row_names.cells() == ["s10", "s2", "s1", "c1", "c2"]
    assert "-1 -1 in c2" in app.banner.text


def test_a_damaged_file_is_said_and_changes_nothing(app, tmp_path):
    (tmp_path / "bad.gmdesk").write_bytes(b"PK\x03\x04 no")
    before = app.document.project
    app.window.files.open([tmp_path / "bad.gmdesk"])
    app.wait()
    assert "bad.gmdesk cannot be read: it is damaged" in app.banner.text
    assert app.document.project is before


def test_save_export_and_open_again(app, tmp_path):
    app.window.files.open_example("trees")
    finding = app.run("pca").finding.text()
    assert app.window.isWindowModified()
    app.command("Save")
    choose_file(app, tmp_path / "Žďár.gmdesk")
    assert (app.window.isWindowModified(), app.window.windowTitle()) == (False, "Žďár[*] – gmdesk")
    app.command("Export the sheet")
    choose_file(app, tmp_path / "trees.xlsx")
    app.wait()
    assert cells(gmdesk.read(tmp_path / "trees.xlsx")) == cells(app.sheet)
    app.window.files.open([tmp_path / "Žďár.gmdesk"])
    other = WINDOWS[-1]
    app.qtbot.waitUntil(lambda: bool(other.results.current) and not other.workspace.jobs.tasks, timeout=60_000)
    assert (other is not app.window, other.results.current.finding.text()) == (True, finding)


def test_a_project_opens_on_the_sheet_of_its_latest_result(app):
    for name in ("trees", "egyptian-skulls", "ape-skulls"):
        app.document.add_sheet("Open", example(name))
    first, second, _ = app.document.project.sheets
    results = tuple(
        compute(analysis_class("summary").configured({"columns": [s.columns[-1].name]}), s) for s in (first, second)
    )
    app.document.load(replace(app.document.project, results=results))
    assert app.sheet is second


def test_closing_asks_and_a_failed_save_keeps_the_window(app, tmp_path):
    app.paste("x\n1\n2\n")
    assert not app.window.close()
    app.answer("Cancel")
    app.window.close()
    app.answer("Save")
    choose_file(app, tmp_path / "no such folder" / "a.gmdesk")
    assert (app.window.isVisible(), "could not be written" in app.banner.text) == (True, True)
    app.window.close()
    app.answer("Save")
    choose_file(app, tmp_path / "a.gmdesk")
    assert app.window not in WINDOWS
    assert cells(open_project(tmp_path / "a.gmdesk").sheets[0]) == {"x": ["1", "2"]}
    assert not list((tmp_path / "recovery").glob("*"))


CRASH = """
import os, sys
from dataclasses import replace
from pathlib import Path
from PySide6.QtTest import QTest
from gmdesk.gui import application, main_window, saving
saving.recovery_folder = lambda: Path(sys.argv[1])
app = application.application()
for name in ("trees", "ape-skulls"):
    main_window.MainWindow().files.open_example(name)
while len(list(Path(sys.argv[1]).glob("*.gmdesk"))) < 2:
    QTest.qWait(50)
os.kill(os.getpid(), 9)
"""


def test_each_window_is_recovered_after_a_crash(app, tmp_path):
    subprocess.run([sys.executable, "-c", CRASH, tmp_path / "recovery"], cwd=Path(__file__).parents[2], timeout=120)
    app.window.files.recover()
    app.qtbot.waitUntil(lambda: not any(window.workspace.jobs.tasks for window in WINDOWS), timeout=60_000)
    assert sorted(len(window.workspace.document.sheet) for window in WINDOWS) == [31, 167]
    assert all(window.isWindowModified() for window in WINDOWS)
    app.window.files.recover()  # the copies now belong to living windows
    assert len(WINDOWS) == 2
