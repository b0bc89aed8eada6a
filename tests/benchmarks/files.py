"""Every reader, writer and export: python -m tests.benchmarks.files [SHAPE or FORMAT...] [--through WAY] [--no-peers]

Times are CPU seconds, in the window with its workers and on the command line with the start. `silent` is the longest
time without a report of progress, and `MB` what the work adds to the peak of memory. It needs Linux.
R is the Rscript on the PATH, and is passed over if it has no geomorph.
"""

import argparse
import multiprocessing
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from importlib import import_module
from pathlib import Path

os.environ.setdefault("OMP_NUM_THREADS", "1")

import numpy as np
import pandas as pd
import psutil
import pyreadstat

import gmdesk
from gmdesk.analyses.catalogue import analysis_class
from gmdesk.core.progress import silent
from gmdesk.core.sheet import Sheet
from gmdesk.export.case_reports import write_case_reports
from gmdesk.export.data import as_json
from gmdesk.export.figure_files import FIGURE_FORMATS, write_figures, write_page
from gmdesk.export.page import Page
from gmdesk.export.reports import REPORT_FORMATS, Section, write_report
from gmdesk.export.rerun import Origin, arguments
from gmdesk.export.shown_table import ShownTable
from gmdesk.export.table_clips import for_word
from gmdesk.formats.clipboard import Clip, copy_columns
from gmdesk.formats.frame import sheet_from_frame
from gmdesk.formats.source import ReadOptions
from gmdesk.project.any_file import read_sheet, write_sheet
from gmdesk.project.paste import paste_clip
from gmdesk.project.project import Project
from gmdesk.project.result import compute
from tests.benchmarks.file_samples import LANDMARKS, SPECIMEN_FILES, TABLES, by_libreoffice, table, write_morphoj
from tests.benchmarks.pauses import watch
from tests.benchmarks.simulated import incomplete

PEERS = {  # how pandas writes, and reads
    "csv": (partial(pd.DataFrame.to_csv, index=False), pd.read_csv),
    "tsv": (partial(pd.DataFrame.to_csv, index=False, sep="\t"), partial(pd.read_csv, sep="\t")),
    "xlsx": (partial(pd.DataFrame.to_excel, index=False), partial(pd.read_excel, engine="calamine")),
    "xls": (None, partial(pd.read_excel, engine="calamine")),
    "ods": (None, partial(pd.read_excel, engine="calamine")),
    "sav": (None, pd.read_spss),
}
TABLE_FORMATS = (*PEERS, "dat", "gmdesk")
LANDMARK_FORMATS = ("tps", "nts", "txt", "morphoj")
FORMATS = {*TABLE_FORMATS, *LANDMARK_FORMATS, *SPECIMEN_FILES, *FIGURE_FORMATS, *REPORT_FORMATS, "clipboard", "json"}


@dataclass
class Case:
    name: str
    work: Callable  # is given a Progress
    command: tuple = ()
    in_window: Callable | None = None
    peer: Callable | None = None  # returns its seconds
    project: Project | None = None  # that the window must have open


def clock():
    """With the processes that were waited for."""
    return time.process_time() + sum(os.times()[2:4])


def measured(work):
    """Quick work runs again, so that loading a library does not count."""
    memory, runs = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, []
    while len(runs) < 3 and sum(map(sum, runs)) < 1:
        ticks = [clock()]
        work(lambda _, ticks=ticks: ticks.append(clock()))
        runs.append(np.diff([*ticks, clock()]))
    gaps = min(runs, key=sum)
    return gaps.sum(), gaps.max(), (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - memory) / 1024


def apart(work):
    """In a copy of this process, whose peak of memory is its own."""
    context = multiprocessing.get_context("fork")
    ours, theirs = context.Pipe()
    with theirs:
        (process := context.Process(target=lambda: theirs.send(measured(work)))).start()
    process.join()
    return ours.recv()


def timed(call, *given):
    return call and (lambda: apart(lambda _: call(*given))[0])


def geomorph(call):
    script = f'options(rgl.useNULL=TRUE); library(geomorph); cat("\\n", sum(system.time({call})[1:2]))'
    ran = shutil.which("Rscript") and subprocess.run(["Rscript", "-e", script], capture_output=True)
    return float(ran.stdout.split()[-1]) if ran and not ran.returncode else None


def in_python(case, settings):
    own, quiet, megabytes = apart(case.work)
    peer = case.peer and not settings.no_peers and case.peer()
    beside = f"   peer {peer:7.3f} s, {own / peer:5.2f} times" if peer else ""
    return f"{own:8.3f} s   silent {quiet:5.2f} s {megabytes:5.0f} MB{beside}"


def by_command(case, settings):
    started = clock()
    if case.command:
        subprocess.run([sys.executable, "-m", "gmdesk", *map(str, case.command)], check=True, capture_output=True)
    return case.command and f"{clock() - started:8.2f} s"


@cache
def trial():
    feel = import_module("tests.benchmarks.window")
    feel.application()
    made = feel.Trial()
    made.watch(partial(feel.warm, made.window), 6)
    return made


def workers_clock():
    return sum(sum(each.cpu_times()[:4]) for each in psutil.Process().children(recursive=True))


def in_window(case, settings):
    if not case.in_window:
        return ""
    own = trial()
    own.document.load(case.project or Project((Sheet.of("Empty"),)))
    settled = None
    while settled != (settled := workers_clock()):  # new workers load their libraries while they are idle
        own.watch(lambda: None, 0.5)
    started = time.process_time() + settled
    took = watch(partial(case.in_window, own.window), own.is_busy, lambda: None, linger=0).took
    own.window.grab()
    spent = time.process_time() + workers_clock() - started
    for dialog in own.dialogs():
        dialog.reject()
    return f"{spent:8.2f} s   by the clock {took:5.2f} s"


def reading(path, peer=None, name="", dimensions=None):
    flags = ["--overwrite", *[f"--dimensions={dimensions}"] * bool(dimensions)]
    return Case(
        f"read {name or path.suffix[1:]}",
        partial(read_sheet, [path], ReadOptions(dimensions=dimensions)),
        ("convert", path, path.with_name("out.gmdesk"), *flags),
        # Projects and questions are left to tests.benchmarks.window.
        None if path.suffix == ".gmdesk" or dimensions else lambda window: window.files.open([path]),
        peer,
    )


def writing(sheet, path, peer=None):
    gmdesk.write(sheet, source := path.with_name("in.gmdesk"))
    yield Case(
        f"write {path.suffix[1:]}",
        partial(write_sheet, sheet, path),
        ("convert", source, path, "--overwrite"),
        None if path.suffix == ".gmdesk" else lambda window: window.files._export(sheet, path),
        peer,
    )
    if not path.exists():
        gmdesk.write(sheet, path)


def tables(make, folder, formats):
    sheet = sheet_from_frame(frame := make())
    for suffix in filter(formats.__contains__, TABLE_FORMATS):
        path, (peer_writes, peer_reads) = folder / f"table.{suffix}", PEERS.get(suffix, (None, None))
        if suffix == "sav":
            pyreadstat.write_sav(frame, path)
        elif suffix not in ("xls", "ods"):
            yield from writing(sheet, path, timed(peer_writes, frame, path.with_stem("peer")))
        elif reason := by_libreoffice(frame, path):
            print(f"  read {suffix}: skipped, as {reason}")
            continue
        yield reading(path, timed(peer_reads, path))
    if "clipboard" in formats:
        copy = partial(copy_columns, sheet.columns, np.arange(len(sheet)), True, ".")
        yield Case("copy", copy, peer=timed(partial(frame.to_csv, sep="\t")))
        yield Case("paste", partial(paste_clip, Sheet.of(""), Clip(copy(silent)[0]), 0, 0, ReadOptions(), "."))


def landmarks(make, folder, formats):
    sheet = sheet_from_frame(frame := make())
    for suffix in filter(formats.__contains__, LANDMARK_FORMATS):
        path = folder / f"vaults.{suffix}"
        if suffix == "morphoj":
            write_morphoj(frame, path)
            yield reading(path, timed(PEERS["tsv"][1], path), dimensions="3")
        else:
            yield from writing(sheet, path)
            call = {"tps": f'readland.tps("{path}", specID="ID")', "nts": f'readland.nts("{path}")'}.get(suffix)
            yield reading(path, call and partial(geomorph, call))


def many_files(folder, formats):
    specimens = np.random.default_rng(1).normal(100, 20, (1000, 30, 3)).round(4).tolist()
    for suffix in filter(formats.__contains__, SPECIMEN_FILES):
        (own := folder / suffix.replace(".", "-")).mkdir()
        for number, points in enumerate(specimens):
            (own / f"s{number}.{suffix}").write_text(SPECIMEN_FILES[suffix](points))
        peer = partial(geomorph, f'readmulti.tps(list.files("{own}", full.names=TRUE))')
        yield reading(own, peer if suffix == "tps" else None, suffix)


def exports(analysis_id, make, folder, formats):
    sheet = sheet_from_frame(make())
    gmdesk.write(sheet, source := folder / "in.gmdesk")
    columns = ["landmarks"] if sheet.landmark_sets else [column.name for column in sheet.columns[:-1]]
    analysis = analysis_class(analysis_id).configured({"columns": columns, "group": "group"})
    result, run = compute(analysis, sheet), arguments(analysis, Origin(source))
    case = partial(Case, project=Project((sheet,), (result,)))
    for suffix in filter(formats.__contains__, FIGURE_FORMATS):
        yield case(
            f"{len(result.report.plots)} figures as {suffix}",
            lambda progress, suffix=suffix: write_figures(result, folder, suffix, progress=progress),
            (*run, "--figures", folder, "--format", suffix),
        )
        path = folder / f"figure.{suffix}"
        save = partial(write_page, result.report.plots[:1], path, Page())
        yield case(
            f"one figure as {suffix}", save, (), lambda window, to=path: window.results.current.figures.export(to)
        )
    for suffix in filter(formats.__contains__, REPORT_FORMATS):
        path = folder / f"report.{suffix}"
        yield case(
            f"report as {suffix}",
            partial(write_report, [result], path),
            (*run, "--report", path),
            lambda window, path=path: window.sharing.save_report(path),
        )
    if "json" in formats:
        yield case("json", lambda _: as_json(result), (*run, "--json"))
    if "clipboard" in formats:
        yield case("copy the tables", partial(for_word, list(map(ShownTable, result.report.tables))))
    if analysis_id == "identify" and "pdf" in formats:
        write = partial(write_case_reports, Section(result), folder, (), ".")
        yield case("case reports", write, (*run, "--case-reports", folder))


PARTS = {
    **{name: partial(tables, make) for name, make in TABLES.items()},
    **{name: partial(landmarks, make) for name, make in LANDMARKS.items()},
    "many-files": many_files,
    **{
        f"{name}-result": partial(exports, "pca", TABLES[name])
        for name in ("usual", "tenfold", "long", "wide", "groups")
    },
    "3d-result": partial(exports, "pca", LANDMARKS["usual-3d"]),
    "lda-result": partial(exports, "lda", partial(table, 600, 20, groups=30)),
    "identify-result": partial(exports, "identify", partial(incomplete, 200, 19, 4, 20)),
}
WAYS = {"python": in_python, "command": by_command, "window": in_window}


def load_libraries(folder):
    """So that the memory that they take is not laid to each case."""
    small = partial(table, 20, 4)
    for case in (*tables(small, folder, {"csv", "xlsx"}), *exports("pca", small, folder, {"docx", "pdf"})):
        case.work(silent)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--through", choices=WAYS, default="python")
    parser.add_argument("--no-peers", action="store_true")
    words = set((settings := parser.parse_args()).words)
    if unknown := words - FORMATS - set(PARTS):
        parser.error(f"neither a shape nor a format: {', '.join(unknown)}")
    with tempfile.TemporaryDirectory() as folder:
        load_libraries(Path(folder))
    for name in [name for name in PARTS if name in words] or PARTS:
        print(name)
        with tempfile.TemporaryDirectory() as folder:
            for case in PARTS[name](Path(folder), words & FORMATS or FORMATS):
                if figures := WAYS[settings.through](case, settings):
                    print(f"  {case.name:<22}{figures}", flush=True)
    if trial.cache_info().currsize:
        trial().close()


if __name__ == "__main__":
    main()
