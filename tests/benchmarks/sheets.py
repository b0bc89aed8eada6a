"""The grid, opening and pasting at size, as ratios within one run: python -m tests.benchmarks.sheets"""

import io
import os
import tempfile
import time
from pathlib import Path

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

import numpy as np
import pandas as pd

import gmdesk
from gmdesk.core.column import Column
from gmdesk.core.progress import silent
from gmdesk.core.sheet import Sheet
from gmdesk.formats.clipboard import Clip
from gmdesk.formats.source import ReadOptions
from gmdesk.gui.application import application
from gmdesk.gui.main_window import MainWindow
from gmdesk.project.paste import paste_clip

SHAPES = [(1_000, 20), (1_000_000, 20), (500, 30_000)]


def seconds(work, repeats=1):
    times = []
    for _ in range(repeats):
        started = time.thread_time()
        work()
        times.append(time.thread_time() - started)
    return float(np.median(times))


def grid_times(rows, columns):
    values = np.random.default_rng(1).normal(100, 20, (columns - 1, rows)).round(2)
    groups = Column.of_texts("sex", "group", ["F", "M"] * (rows // 2))
    window = MainWindow()
    window.files.saving.keeps_recovery_copy = False
    window.resize(1366, 740)
    window.show()
    sheet = Sheet.of("Large", [groups, *(Column.of_numbers(f"v{i}", each) for i, each in enumerate(values))])
    window.workspace.document.add_sheet("Open", sheet)
    grid, numbers = window.grid, iter(range(1000))

    def painted(action):
        return seconds(lambda: (action(), grid.grab()), 9)

    times = {
        "scroll": painted(lambda: grid.verticalScrollBar().setValue(rows // 2 + next(numbers))),
        "select all": painted(lambda: (grid.clearSelection(), grid.selectAll())),
        "edit a cell": painted(lambda: grid.cells.setData(grid.cells.index(5, 3), str(next(numbers)))),
    }
    window.close_without_asking()
    return times


def reading_times(rows, columns, decimals):
    values = np.random.default_rng(1).normal(100, 20, (rows, columns)).round(decimals)
    header = "\t".join(f"v{index}" for index in range(columns))
    text = header + "\n" + "".join("\t".join(map(repr, row)) + "\n" for row in values.tolist())
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "large.tsv"
        path.write_text(text)
        peer = seconds(lambda: pd.read_csv(io.StringIO(text), sep="\t", dtype=str))
        opening = seconds(lambda: gmdesk.read(path))
    pasting = seconds(lambda: paste_clip(Sheet.of(""), Clip(text), 0, 0, ReadOptions(), ".", silent))
    return f"pandas {peer:.2f} s; opening {opening / peer:.1f} times that, pasting {pasting / peer:.1f}"


def main():
    application()
    small = grid_times(*SHAPES[0])
    print("1,000 x 20:", {name: f"{1000 * each:.0f} ms" for name, each in small.items()})
    for rows, columns in SHAPES[1:]:
        ratios = {name: round(each / small[name], 2) for name, each in grid_times(rows, columns).items()}
        print(f"{rows:,} x {columns:,}, relative to that:", ratios)
    reading_times(10, 2, 1)  # loads the libraries
    for rows, columns in [(100_000, 20), *SHAPES[1:]]:
        for decimals in (1, 6):
            print(f"{rows:,} x {columns:,}, {decimals} decimals:", reading_times(rows, columns, decimals))


if __name__ == "__main__":
    main()
