"""How the window feels: python -m tests.benchmarks.window [start figures usual long huge wide tree every] [--where]

Ids such as pca narrow `every` to those analyses, and `--where` names the functions that each longest pause was spent
in. Python must be able to keep its bytecode, as an installed gmdesk has it: PYTHONDONTWRITEBYTECODE makes every first
use several times slower.
"""

import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ.setdefault("OMP_NUM_THREADS", "1")

import numpy as np
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QDialog

from gmdesk.analyses.catalogue import entries
from gmdesk.core.column import Column
from gmdesk.core.groups import Groups, Level, Specimens
from gmdesk.core.landmarks import coordinate_names
from gmdesk.core.sheet import Sheet
from gmdesk.gui.application import application, warm
from gmdesk.gui.main_window import MainWindow
from gmdesk.project.project import Project
from tests.benchmarks.pauses import watch

SHAPES = {"usual": (200, 20), "long": (100_000, 20), "huge": (1_000_000, 20), "wide": (500, 30_000)}
BARE = (
    "import numpy; from PySide6.QtWidgets import *; a = QApplication([]); w = QTableWidget(60, 26); w.resize(1300, 700)"
)
OURS = "import gmdesk.cli; from gmdesk.gui.application import *; a = application(); w = MainWindow()"


def ms(action, times=5):
    found = []
    for _ in range(times):
        started = time.thread_time()
        action()
        found.append(1000 * (time.thread_time() - started))
    return float(np.median(found))


def start_times():
    def seconds(script):
        ending = "w.show(); w.grab(); import os, time; print(time.process_time(), flush=True); os._exit(0)"
        return float(subprocess.run([sys.executable, "-c", f"{script}; {ending}"], capture_output=True).stdout)

    bare, ours = np.min([(seconds(BARE), seconds(OURS)) for _ in range(5)], axis=0)
    print(f"Start: {ours:.2f} s of CPU, {ours / bare:.1f} times a bare table")


def simulated(rows, columns):
    """With row names and groups. A wide sheet holds 3D landmarks."""
    random = np.random.default_rng(1)
    names = coordinate_names("landmarks", columns // 3, 3) if columns > 100 else [f"v{i}" for i in range(columns - 1)]
    values = (random.normal(100, 20, (len(names), 1)) + random.normal(0, 3, (len(names), rows))).round(2)
    codes = np.arange(1, rows + 1, dtype=np.int32)
    ids = Column("id", "text", np.full(rows, np.nan), codes, ("", *(f"S{row}" for row in range(rows))))
    sex = Column.of_texts("sex", "group", ["F", "M"] * (rows // 2))
    return Sheet.of("Simulated", [sex, *map(Column.of_numbers, names, values)], ids)


class Trial:
    """A window, and the pauses of what is done in it."""

    def __init__(self):
        self.window = window = MainWindow()
        self.workspace, self.grid, self.document = window.workspace, window.grid, window.workspace.document
        self.saving = window.files.saving
        self.saving.keeps_recovery_copy = False
        self.repaint = 0.0
        window.resize(1366, 740)
        window.show()

    def show(self, sheet):
        self.document.add_sheet("Open", sheet)
        self.watch(lambda: None)
        self.repaint = ms(self.grid.grab, 9)

    def is_busy(self):
        return bool(self.workspace.jobs.tasks or self.saving.writer.pending or self.workspace.runner._reader.pending)

    def watch(self, action, linger=0.35):
        return watch(action, self.is_busy, self.grid.viewport().repaint, linger, "--where" in sys.argv)

    def time(self, name, action, linger=0.35):
        found = self.watch(action, linger)
        ratio = f"{1000 * found.held / self.repaint:5.1f} repaints" if self.repaint else ""
        print(
            f"  {name:<28}{1000 * found.held:6.0f} ms {ratio}  (own CPU {1000 * found.own:.0f} ms, "
            f"longest gap {1000 * found.gap:.0f} ms, done in {found.took:.2f} s)"
        )
        if 1000 * found.held > 4 * (self.repaint or 15):
            print("".join(f"        {place}\n" for place in found.where), end="", flush=True)
        return found.held

    def dialogs(self):
        return [each for each in self.window.findChildren(QDialog) if each.isVisible()]

    def close(self):
        self.window.close_without_asking()
        application().clipboard().clear()  # the offscreen one would outlive Python, and crash
        application().sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def analyse(self, analysis_id):
        before = len(self.document.project.results)
        self.grid.select_block(0, 0, 0, 0)
        self.time(f"{analysis_id}: dialog", partial(self.window.analyses.open, analysis_id))
        self.time(f"{analysis_id}: run and show", self.dialogs()[0].accept)
        assert len(self.document.project.results) > before, self.workspace.banner.text

    def edit(self):
        grid, edits = self.grid, self.window.edits
        self.time("scroll", lambda: grid.verticalScrollBar().setValue(len(self.document.sheet) // 2))
        self.time("select all", grid.selectAll)
        self.time("type in a cell", lambda: grid.cells.setData(grid.cells.index(5, 3), "7"))
        grid.select_block(3, 2, 3, 2)
        self.time("sort", lambda: edits.sort(False))
        self.time("insert a row", edits.insert_rows)
        self.time("remove a row", edits.remove_rows)
        self.time("insert a column", edits.insert_columns)
        self.time("undo", self.document.undo)

    def exchange(self, folder):
        window, path = self.window, folder / "sheet.csv"
        self.grid.selectAll()
        self.time("copy all", window.clipboard.copy)
        self.time("paste as a sheet", partial(window.clipboard.paste, True))
        self.document.undo()
        self.time("export CSV", partial(window.files._export, self.document.sheet, path))
        self.time("open CSV: preview", partial(window.files.open, [path]))
        self.time("open CSV: accept", self.dialogs()[0].accept)
        self.document.undo()

    def keep(self, folder):
        window, path = self.window, folder / "project.gmdesk"
        self.time("export a figure", partial(window.results.current.figures.export, folder / "figure.png"))
        self.time("report as Word", partial(window.sharing.save_report, folder / "report.docx"))
        self.saving.keeps_recovery_copy = True
        self.time("recovery copy", self.saving._keep_recovery_copy)
        self.saving.keeps_recovery_copy = False
        self.time("save the project", partial(self.saving.save, path))
        self.close()
        other = Trial()
        other.repaint = self.repaint
        other.watch(other.workspace.jobs.warm, 1)
        other.time("open the project", partial(other.window.files.open, [path]))
        other.close()


def sheet_pauses(rows, columns):
    print(f"{rows:,} x {columns:,}")
    trial = Trial()
    trial.window.grab()
    trial.time("loading after start", partial(warm, trial.window), 4)
    trial.show(simulated(rows, columns))
    print(f"  an idle repaint of the grid takes {trial.repaint:.0f} ms")
    with tempfile.TemporaryDirectory() as folder:
        trial.edit()
        if "--no-files" not in sys.argv:
            trial.exchange(Path(folder))
        for analysis_id in ("procrustes", "pca") if columns > 100 else ("histogram", "regression", "t-test", "pca"):
            trial.analyse(analysis_id)
        cells = trial.grid.cells
        trial.time("type, with results", lambda: cells.setData(cells.index(5, 3), "8"), 0.6)
        trial.keep(Path(folder))


def tree_pauses():
    import psutil

    print("15,000 x 20")
    trial = Trial()
    trial.watch(partial(warm, trial.window), 3)
    trial.show(simulated(15_000, 20))
    trial.analyse("cluster")
    trial.workspace.runner.run_again(trial.document.project.results[0])
    time.sleep(1)
    process, started = psutil.Process(trial.workspace.jobs.tasks[0].job.pid), time.perf_counter()
    trial.time("cancel", trial.window.job_status.cancel_button.click, 0)
    while process.is_running():
        time.sleep(0.002)
    print(f"  its process is gone in {1000 * (time.perf_counter() - started):.0f} ms")
    trial.close()


def every_pauses():
    """Each analysis at the usual size: its result, each further figure, and the result's replacement by a rerun."""
    from tests.benchmarks.survey_cases import cases

    print("Every analysis, 200 x 20")
    trial = Trial()
    trial.watch(partial(warm, trial.window), 4)
    trial.show(simulated(*SHAPES["usual"]))
    print(f"  an idle repaint of the grid takes {trial.repaint:.0f} ms")
    runner, longest, only = trial.workspace.runner, {}, entries().keys() & sys.argv
    for case in cases():
        if case.id not in (only or entries()) or not case.shape.startswith("usual"):
            continue
        trial.document.load(Project((case.sheet,)))
        trial.watch(lambda: None, 0.1)
        pauses = [trial.time(str(case), partial(runner.run, case.configured(), case.sheet), 0.1)]
        if view := trial.window.results.current:
            for index, plot in list(enumerate(view.result.report.plots))[1:]:
                pauses.append(trial.time(f"  {plot.key}", partial(view.plot_tabs.setCurrentIndex, index), 0.1))
            pauses.append(trial.time("  again", partial(runner.run_again, view.result), 0.1))
            longest[str(case)] = 1000 * max(pauses) / trial.repaint
    over = sorted((each for each in longest if longest[each] > 4), key=longest.get, reverse=True)
    median, most = np.percentile(list(longest.values()), [50, 100])
    print(f"{len(longest)} analyses: median {median:.1f} repaints, at most {most:.1f}; {len(over)} over 4")
    print(", ".join(f"{each} {longest[each]:.1f}" for each in over))
    trial.close()


def shown(widget):
    widget.resize(760, 430)
    widget.show()
    widget.grab()
    return widget


def bare(plot):
    """One scatter item for each group, which is pyqtgraph's quick way."""
    import pyqtgraph as pg

    widget = pg.PlotWidget()
    for level, rows in plot.specimens.split():
        widget.addItem(pg.ScatterPlotItem(*plot.values[rows].T, size=3, pen=None, brush=level.colour))
    return shown(widget)


def figure_times(n, groups):
    from gmdesk.figures.scatter import ScatterPlot
    from gmdesk.gui.plots.panel import PlotPanel

    random = np.random.default_rng(1)
    codes = random.integers(groups, size=n)
    levels = tuple(Level.nth(index, str(index)) for index in range(groups))
    specimens = Specimens(np.arange(1, n + 1), tuple(map(str, range(n))), Groups("group", codes, levels))
    values = random.normal(size=(n, 2)) + random.normal(size=(groups, 2))[codes]
    plot = ScatterPlot(key="scatter", title="Scatter", values=values, axes=("x", "y"), specimens=specimens)
    ours, theirs = shown(PlotPanel(plot)), bare(plot)
    canvas = ours.canvas
    draw = ms(lambda: shown(PlotPanel(plot)), 3), ms(lambda: bare(plot), 3)
    pan = [
        ms(lambda box=box, view=view: (box.translateBy(x=0.01), view.grab()))
        for box, view in ((canvas.view_box, canvas), (theirs.getViewBox(), theirs))
    ]
    print(f"{n:,} points in {groups} groups")
    for name, (own, peer) in (("draw", draw), ("pan", pan)):
        print(f"  {name}: {own:.0f} ms against {peer:.0f} ms, {own / peer:.2f} times")
    turn = np.linspace(0, 2 * np.pi, 300)
    canvas.picked.connect(lambda ids, _: canvas.highlight(ids))
    lasso = ms(lambda: (canvas.pick_inside(np.column_stack([np.cos(turn), np.sin(turn)]), False), canvas.grab()), 3)
    print(f"  lasso and highlight: {lasso:.0f} ms")


def main():
    """The plotting libraries are imported where they are used, so that the first result pays what a user's does."""
    application()
    sizes = ((20_000, 3), (100_000, 3), (100_000, 30), (1_000_000, 3))
    parts = {"start": start_times} | {name: partial(sheet_pauses, *shape) for name, shape in SHAPES.items()}
    parts |= {"tree": tree_pauses, "every": every_pauses, "figures": lambda: [figure_times(*size) for size in sizes]}
    for name in [each for each in sys.argv[1:] if not each.startswith("--") and each not in entries()] or parts:
        parts[name]()


if __name__ == "__main__":
    main()
