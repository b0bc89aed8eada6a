"""Starting the window."""

import ctypes
import gc
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from importlib import import_module
from pathlib import Path

from PySide6.QtCore import QEvent, QSettings, QTimer
from PySide6.QtGui import QFileOpenEvent, QIcon
from PySide6.QtWidgets import QApplication

from gmdesk.core.about import RESOURCES, VERSION
from gmdesk.core.references import bibliography
from gmdesk.gui import faults
from gmdesk.gui.background import Background
from gmdesk.gui.idle import collect_garbage_here, in_turns
from gmdesk.gui.main_window import WINDOWS, MainWindow
from gmdesk.gui.theme import LegibleFusion

_MS_FOR_MORE_FILES = 100
_SECONDS_FOR_A_THREAD = 0.0005  # how long each call from Qt into Python may wait for the GIL; 0.005 unless set


class _Application(QApplication):
    """Finder hands over files as events, one by one, where other systems give arguments."""

    def __init__(self) -> None:
        super().__init__(["gmdesk"])
        if sys.platform == "darwin":  # Qt would choose ~/.config
            preferences = Path.home() / "Library" / "Preferences"
            QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(preferences))
        self._files: list[Path] = []
        # When a terminal starts the program, macOS also repeats each argument as an event.
        self._arguments = {Path(each).resolve() for each in sys.argv}

    def event(self, event: QEvent) -> bool:
        if not isinstance(event, QFileOpenEvent):
            return super().event(event)
        path = Path(event.file()).resolve()
        if path in self._arguments:
            self._arguments.remove(path)
        elif event.file():
            self._files.append(path)
            QTimer.singleShot(_MS_FOR_MORE_FILES, self, self._open_files)
        return True

    def _open_files(self) -> None:
        """Together, so that a file for each specimen makes one sheet."""
        paths, self._files = self._files, []
        if paths and (window := _front_window()):
            window.files.open(paths)


def application() -> QApplication:
    if sys.platform == "win32" and hasattr(ctypes.windll.ntdll, "wine_get_version"):
        QApplication.setDesktopSettingsAware(False)  # Wine lacks the part of Windows that Qt asks for the theme
    app = QApplication.instance() or _Application()
    assert isinstance(app, QApplication)
    app.setApplicationName("gmdesk")
    app.setApplicationVersion(VERSION)
    app.setDesktopFileName("gmdesk")
    if not (sys.platform == "darwin" and getattr(sys, "frozen", False)):  # gmdesk.app has its own
        app.setWindowIcon(QIcon(str(RESOURCES / "icon.svg")))
    if sys.platform != "darwin":
        app.setStyle(LegibleFusion())  # it follows the light and dark themes on every Windows version
    return app


def run_window(paths: Sequence[Path]) -> int:
    faults.start_log()
    app = application()
    faults.catch_all(app, _front_window)
    window = MainWindow()
    window.show()
    window.files.recover()
    if paths:
        window.files.open(paths)
    QTimer.singleShot(50, window, lambda: warm(window))
    return app.exec()


def _front_window() -> MainWindow | None:
    return next((each for each in WINDOWS if each.isActiveWindow()), WINDOWS[-1] if WINDOWS else None)


def warm(window: MainWindow) -> None:
    """Once the grid is painted, loads what the first paste and the first result will need."""
    sys.setswitchinterval(_SECONDS_FOR_A_THREAD)
    collect_garbage_here(QApplication.instance() or window, _is_busy)
    window.workspace.jobs.warm()
    in_turns(window, _loading(window))


def _is_busy() -> bool:
    return any(each.workspace.jobs.tasks or each.files.saving.writer.pending for each in WINDOWS)


def _loading(window: MainWindow) -> Iterator[object]:
    """PySide makes each class at its first use, and pyqtgraph uses them all. That much stays on Qt's thread."""
    for name in ("QtCore", "QtGui", "QtWidgets", "QtOpenGL", "QtOpenGLWidgets", "QtSvg", "QtTest"):
        with suppress(ImportError):
            module = import_module(f"PySide6.{name}")
            yield from (getattr(module, each) for each in dir(module))
    Background(window).run(partial(import_module, "pyqtgraph"), lambda _: in_turns(window, _loading_plots()))


def _loading_plots() -> Iterator[object]:
    yield import_module("gmdesk.gui.plots.commands")
    yield import_module("gmdesk.gui.plots.canvas").Canvas().deleteLater()
    threading.Thread(target=_load_libraries, daemon=True).start()


def _load_libraries() -> None:
    bibliography()
    for name in ("pandas", "scipy.special", "scipy.spatial"):
        import_module(name)
    gc.freeze()  # looking through the libraries for garbage would take 60 ms each time
