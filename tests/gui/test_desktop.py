"""What makes gmdesk a citizen of the desktop: About, the log, unexpected errors, and a Mac's habits."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QApplication, QPushButton

from gmdesk.formats.examples import examples
from gmdesk.gui.dialogs.about import AboutDialog
from gmdesk.gui.faults import FaultDialog, report_fault
from gmdesk.gui.mac_menus import shortcuts

ROOT = Path(__file__).parents[2]
# The real start, with its hooks and its own application object, so in a process of its own.
_PROGRAM = """
import sys, threading
from pathlib import Path
from PySide6.QtCore import QSettings, QTimer
from PySide6.QtGui import QFileOpenEvent
from gmdesk.gui import application, faults, file_commands, saving
from gmdesk.gui.main_window import WINDOWS

folder = Path(sys.argv[1])
faults.log_path = lambda: folder / "gmdesk.log"
saving.recovery_folder = lambda: folder / "recovery"
opened = []
file_commands.FileCommands.open = lambda _, paths: opened.append([path.name for path in paths])
application.warm = lambda _: None
app = application.application()
QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(folder))
for name in (sys.argv[1], "a.tps", "b.tps"):
    app.sendEvent(app, QFileOpenEvent(name))

def look():
    shown = [each.details.toPlainText() for each in app.topLevelWidgets() if isinstance(each, faults.FaultDialog)]
    if opened and shown and "ZeroDivisionError" in shown[0] and "KeyError" in shown[0]:
        print(opened, len(shown), WINDOWS[0].isVisible(), not app.windowIcon().pixmap(32).isNull())
        app.exit()

QTimer.singleShot(0, lambda: 1 / 0)
QTimer.singleShot(0, lambda: threading.Thread(target=lambda: {}["Šárka"]).start())
timer = QTimer(interval=20)
timer.timeout.connect(look)
timer.start()
application.run_window([])
"""


def test_the_started_program_takes_finders_files_together_and_logs_and_shows_faults(tmp_path):
    (tmp_path / "gmdesk.log").write_text("old\n" * 300_000)
    command = [sys.executable, "-c", _PROGRAM, tmp_path]
    done = subprocess.run(command, cwd=ROOT, env={**os.environ, "PYTHONUTF8": "1"}, capture_output=True, timeout=90)
    assert done.stdout.decode().strip() == "[['a.tps', 'b.tps']] 1 True True", done.stderr
    log = (tmp_path / "gmdesk.log").read_text(encoding="utf-8")
    assert all(part in log for part in ("Started gmdesk", "ZeroDivisionError", "KeyError: 'Šárka'"))
    assert not log.startswith("old")
    assert (tmp_path / "gmdesk.old.log").is_file()


def test_a_fault_shows_once_over_an_open_dialog_and_can_be_copied(app):
    app.window.files.open_example("trees")
    options = app.open_dialog("pca")
    for _ in range(3):
        report_fault(app.window, "ValueError: <b>broken</b>")
    (dialog,) = options.findChildren(FaultDialog)
    next(each for each in dialog.findChildren(QPushButton) if each.text() == "Copy the details").click()
    assert QApplication.clipboard().text().count("ValueError: <b>broken</b>") == 1
    dialog.close()
    assert options.isVisible()
    assert len(app.sheet) == 31
    options.reject()


@pytest.mark.parametrize(
    ("part", "phrases"),
    [
        ("gmdesk", ["MIT License"]),
        ("Qt and PySide6", ["GNU LESSER GENERAL PUBLIC LICENSE", "GNU GENERAL PUBLIC LICENSE", "You may replace"]),
        ("Example data", ["Version 2, June 1991", *(each["credit"] for each in examples().values())]),
    ],
)
def test_about_shows_the_licences(app, part, phrases):
    app.command("About gmdesk")
    dialog = app.window.findChild(AboutDialog)
    dialog.parts.setCurrentRow([dialog.parts.item(row).text() for row in range(dialog.parts.count())].index(part))
    assert [phrase for phrase in phrases if phrase not in dialog.text.toPlainText()] == []


def test_only_about_and_quit_move_to_a_macs_application_menu(app):
    roles = {name: action.menuRole() for name, action in app.window.commands.items()}
    assert (roles["About gmdesk"], roles["Quit"]) == (QAction.MenuRole.AboutRole, QAction.MenuRole.QuitRole)
    assert roles["About this sheet"] == QAction.MenuRole.NoRole


def test_a_mac_keeps_its_hide_key_and_clears_cells_with_its_delete_key(qapp):
    assert QKeySequence("Ctrl+H") in shortcuts("Ctrl+F; Ctrl+H", on_mac=False)
    assert shortcuts("Ctrl+F; Ctrl+H", on_mac=True) == [QKeySequence("Ctrl+F"), QKeySequence("Ctrl+Alt+F")]
    assert QKeySequence("Backspace") in shortcuts(QKeySequence.StandardKey.Delete, on_mac=True)


_WHOLE_RUN = """
import gc, sys
from pathlib import Path
from PySide6.QtCore import QSettings, QTimer
from gmdesk.analyses.catalogue import analysis_class
from gmdesk.gui import application, faults, saving
from gmdesk.gui.main_window import WINDOWS

folder = Path(sys.argv[1])
faults.log_path = lambda: folder / "gmdesk.log"
saving.recovery_folder = lambda: folder / "recovery"
app = application.application()
QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(folder))

def step():
    window, pca = WINDOWS[0], analysis_class("pca")
    if window.results.current and not window.workspace.jobs.tasks:
        print(bool(window.results.current.panel))
        timer.stop()
        window.close_without_asking()
    elif gc.get_freeze_count() and window.workspace.document.sheet.is_empty:
        window.files.open_example("trees")
        analysis = pca.configured(window.analyses.starting_values(pca))
        window.workspace.runner.run(analysis, window.workspace.document.sheet)

timer = QTimer(interval=50)
timer.timeout.connect(step)
timer.start()
sys.exit(application.run_window([]))
"""


def test_the_program_loads_its_libraries_shows_a_result_and_ends_cleanly(tmp_path):
    done = subprocess.run([sys.executable, "-c", _WHOLE_RUN, tmp_path], cwd=ROOT, capture_output=True, timeout=120)
    assert (done.returncode, done.stdout.strip()) == (0, b"True"), done.stderr
    assert "Traceback" not in (tmp_path / "gmdesk.log").read_text(encoding="utf-8")
