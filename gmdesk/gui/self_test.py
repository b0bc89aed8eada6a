"""`gmdesk self-test`: every analysis through its dialog and the worker, and figures and reports in every format."""

import json
import os
import sys
import tempfile
import time
import traceback
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication, QDialog

from gmdesk.analyses.catalogue import entries
from gmdesk.core.about import VERSION
from gmdesk.core.appearance import Appearance
from gmdesk.core.files import replacing
from gmdesk.export.data import as_json
from gmdesk.export.figure_files import FIGURE_FORMATS
from gmdesk.export.page import Page
from gmdesk.export.reports import REPORT_FORMATS
from gmdesk.formats.examples import read_example
from gmdesk.formats.reading import read_file
from gmdesk.formats.source import ReadOptions
from gmdesk.formats.writing import WRITERS, write_file
from gmdesk.gui.application import application
from gmdesk.gui.dialogs.option_dialog import OptionDialog
from gmdesk.gui.main_window import MainWindow
from gmdesk.gui.plots.export_dialog import ExportDialog
from gmdesk.gui.results.view import ResultView
from gmdesk.project.project_file import open_project, save_project

_PATIENCE_SECONDS = 180
_REPORT_STARTS = {"docx": b"PK", "pdf": b"%PDF", "html": b"<!DOCTYPE html>", "xlsx": b"PK"}
_SIGNATURES = {".svg": b"<?xml", ".pdf": b"%PDF", ".png": b"\x89PNG", ".tiff": b"II*", ".eps": b"%!PS"}


class _Failure(Exception):
    pass


def run_self_test(result_path: Path) -> int:
    if sys.platform == "linux" and not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    outcome: dict[str, Any] = {"ok": False, "version": VERSION, "analyses": {}, "errors": ["It did not finish."]}
    _write(result_path, outcome)  # so that a crash cannot leave an older success behind
    errors: list[str] = []
    sys.excepthook = lambda *fault: errors.append("".join(traceback.format_exception(*fault)))
    application()
    window = MainWindow()
    window.files.saving.keeps_recovery_copy = False
    window.workspace.jobs.crashed.disconnect()
    window.workspace.jobs.crashed.connect(errors.append)
    window.show()
    with tempfile.TemporaryDirectory() as folder:
        for number, analysis_id in enumerate(entries()):
            try:
                outcome["analyses"][analysis_id] = _try(window, analysis_id, Path(folder), every_format=number == 0)
            except Exception as error:
                errors.append(f"{analysis_id}: {error if isinstance(error, _Failure) else traceback.format_exc()}")
        try:
            _try_formats(Path(folder))
        except Exception:
            errors.append(traceback.format_exc())
    window.close_without_asking()
    _write(result_path, {**outcome, "ok": not errors, "errors": errors})
    print("\n".join(errors) or f"All {len(entries())} analyses and their exports work.")
    return 1 if errors else 0


def _try(window: MainWindow, analysis_id: str, folder: Path, every_format: bool) -> dict[str, Any]:
    analysis = entries()[analysis_id].load()
    example, options = analysis.example
    document = window.workspace.document
    document.load(type(document.project).new())
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    if example:
        window.files.open_example(example)
    window.analyses.open(analysis_id)
    (dialog,) = (each for each in window.findChildren(OptionDialog) if each.isVisible())
    for name, value in analysis.configured(options).options().items():
        dialog.form.editors[name].set_value(value)
    dialog.form.follow()
    dialog.ok_button.click()
    if dialog.isVisible():
        problem = dialog.problem.text
        dialog.reject()
        raise _Failure(problem)
    _wait(window)
    if (view := window.results.current) is None:
        raise _Failure(window.workspace.banner.text or "It gave no result.")
    json.dumps(as_json(view.result), allow_nan=False)
    plots = view.result.report.plots
    for index, plot in enumerate(plots):
        view.plot_tabs.setCurrentIndex(index)
        _wait(window)
        if view.grab().isNull() or not (view.figures and view.panel and view.panel.canvas.items_drawn):
            raise _Failure(f"The figure {plot.key} is empty.")
        # One renderer serves all formats, so each figure tries one in turn and the first tries all.
        turn = FIGURE_FORMATS[len(list(folder.iterdir())) % len(FIGURE_FORMATS)]
        for suffix in FIGURE_FORMATS if every_format else [turn]:
            path = folder / f"{analysis_id}-{plot.key}.{suffix}"
            view.figures.export(path)
            _wait(window)
            _check_figure(window, path)
        if every_format:
            _try_plate(window, view, folder)
    for suffix in REPORT_FORMATS if every_format or analysis_id == "pca" else ():  # a plot, and a full result
        window.sharing.save_report(path := folder / f"{analysis_id}.report.{suffix}")
        _wait(window)
        if not path.is_file() or not path.read_bytes().startswith(_REPORT_STARTS[suffix]):
            raise _Failure(window.workspace.banner.text or f"{path.name} was not written.")
        path.unlink()
    project_path = folder / f"{analysis_id}.gmdesk"
    save_project(document.project, project_path)
    if as_json(open_project(project_path).results[0]) != as_json(view.result):
        raise _Failure("It came back changed from a project file.")
    return {"finding": view.finding.text(), "figures": len(plots), "tables": len(view.tables)}


def _try_plate(window: MainWindow, view: ResultView, folder: Path) -> None:
    """With the style dialog, the preview and another script, which need parts of Qt and fonts of their own."""
    assert view.figures is not None
    assert view.panel is not None
    view.figures.open_style()
    view.panel.restyle({"appearance": Appearance(title="Mikulčice Σ <b> $5", black_and_white=True)})
    view.figures.ask_plate()
    _wait(window)
    (dialog,) = (each for each in view.findChildren(ExportDialog) if each.isVisible())
    if dialog.preview.pixmap().isNull():
        raise _Failure(dialog.problem.text or "The plate has no preview.")
    for each in view.findChildren(QDialog):
        each.reject()
    for suffix in FIGURE_FORMATS:
        path = folder / f"plate.{suffix}"
        view.figures.save([view.panel.plot] * 2, path, Page(dpi=150, columns=2, letters="A"))
        _wait(window)
        _check_figure(window, path)


def _check_figure(window: MainWindow, path: Path) -> None:
    if not path.is_file() or not path.read_bytes().startswith(_SIGNATURES[path.suffix]):
        raise _Failure(window.workspace.banner.text or f"{path.name} was not written.")


def _try_formats(folder: Path) -> None:
    sheet = read_example("macaque-skulls")
    for suffix in WRITERS:
        write_file(sheet, folder / f"sheet.{suffix}")
        if not np.array_equal(read_file(folder / f"sheet.{suffix}", ReadOptions()).numbers("z7"), sheet.numbers("z7")):
            raise _Failure(f"A sheet came back changed from a .{suffix} file.")


def _wait(window: MainWindow) -> None:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while window.workspace.jobs.tasks:
        if time.monotonic() > deadline:
            raise _Failure("The worker did not answer.")
        QApplication.processEvents()
        time.sleep(0.005)
    QApplication.processEvents()


def _write(path: Path, outcome: dict[str, Any]) -> None:
    with replacing(path) as stream:
        stream.write(json.dumps(outcome, indent=1).encode())
