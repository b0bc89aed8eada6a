"""Every analysis and transform on every shape of data, worst first: python -m tests.benchmarks.survey [WORD...]

Words are ids, such as pca, and the shapes in survey_cases.py, such as usual or long-3d. Linux only.
"""

import argparse
import json
import math
import multiprocessing
import os
import resource
import signal
import subprocess
import sys
import tempfile
import time
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from functools import partial
from importlib import import_module
from pathlib import Path

import numpy as np
import psutil
from threadpoolctl import threadpool_limits

from gmdesk.core.errors import InputError
from gmdesk.export import rerun
from gmdesk.export.data import as_json
from gmdesk.figures.finish import finished
from gmdesk.project.project import Project
from gmdesk.project.project_file import save_project
from gmdesk.project.result import compute
from gmdesk.project.transforms.base import Transform, outcome
from tests.benchmarks.survey_cases import DIGITISED, EXTREME, MEASURED, cases

LIBRARIES = ("scipy.stats", "sklearn.svm", "sklearn.linear_model", "fastcluster", "contourpy")


def measured(case, settings):
    """CPU seconds on one thread. `silent` is the longest that it went without reporting progress."""

    def out_of_time(*_):
        raise TimeoutError

    def progress(_):
        ticks.append(time.process_time())

    def peak():
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024

    analysis, result, remark, drawing = case.configured(), None, "", 0.0
    memory, ticks = peak(), [time.process_time()]
    # Compiled code never sees the timer, so the system ends the process a little later.
    ceiling = resource.getrlimit(resource.RLIMIT_CPU)
    resource.setrlimit(resource.RLIMIT_CPU, (int(settings.limit) + 2, ceiling[1]))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    signal.signal(signal.SIGPROF, out_of_time)
    signal.setitimer(signal.ITIMER_PROF, settings.limit)
    try:
        if isinstance(analysis, Transform):
            outcome(case.sheet, analysis, analysis.make(case.sheet, case.other, progress))
        else:
            result = compute(analysis, case.sheet, progress)
    except InputError as error:
        remark = f"refused: {error}"
    except Exception:  # a library may turn the TimeoutError into another
        if signal.getitimer(signal.ITIMER_PROF)[0]:
            raise
        remark = "stopped at the limit"
    signal.setitimer(signal.ITIMER_PROF, 0)
    resource.setrlimit(resource.RLIMIT_CPU, ceiling)
    ticks.append(time.process_time())
    if result:
        for plot in result.report.plots:
            finished(plot)
        drawing = time.process_time() - ticks[-1]
    times = {"seconds": ticks[-1] - ticks[0] + drawing, "drawing": drawing, "silent": np.diff(ticks).max()}
    times["MB"] = peak() - memory
    return times, changes(result, settings.keep / f"{case}.json") if result and settings.keep else remark


def changes(result, path):
    now = json.loads(json.dumps({key: part for key, part in as_json(result).items() if key in ("findings", "tables")}))
    if not path.exists():
        path.parent.mkdir(exist_ok=True)
        path.write_text(json.dumps(now))
    return next(differences(json.loads(path.read_text()), now, "CHANGED "), "")


def differences(old, new, place):
    if isinstance(old, dict) and isinstance(new, dict) and old.keys() == new.keys():
        for key in old:
            yield from differences(old[key], new[key], f"{place}/{key}")
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for pair in zip(old, new, strict=True):
            yield from differences(*pair, place)
    elif isinstance(old, float) and isinstance(new, float):
        if not math.isclose(old, new, rel_tol=1e-7, abs_tol=1e-11):
            yield f"{place}: {old} to {new}"
    elif old != new:
        yield f"{place}: {old} to {new}"


def in_python(chosen, settings):
    """Each case has a process to itself, with the libraries loaded and nothing cached."""
    for library in LIBRARIES:
        import_module(library)
    threadpool_limits(1)
    for case in chosen:
        case.configured()  # makes its data once for all the processes
        with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
            try:
                yield case, *pool.submit(measured, case, settings).result()
            except BrokenProcessPool:
                times = {"seconds": settings.limit, "drawing": math.nan, "silent": math.nan, "MB": math.nan}
                yield case, times, "stopped at the limit, inside a library"


def by_command(chosen, settings):
    """CPU seconds of the whole command: starting, reading a project, computing and printing."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "data.gmdesk")
        for case in chosen:
            if isinstance(analysis := case.configured(), Transform):
                _, name, *flags = rerun.arguments(analysis, None)
                words = ["transform", name, path, path.with_name("made.csv"), *flags]
                words = [path if word == "Other" else word for word in words]
            else:
                words = rerun.arguments(analysis, rerun.Origin(path))
            save_project(Project((case.sheet,)), path)
            before = sum(os.times()[2:4])
            done = subprocess.run([sys.executable, "-m", "gmdesk", *words], capture_output=True, text=True, check=False)
            yield (
                case,
                {"seconds": sum(os.times()[2:4]) - before},
                f"refused: {done.stderr.strip()}" if done.returncode else "",
            )


def in_window(chosen, settings):
    """From OK to the painted result: CPU seconds of the window and its workers, the window's share, and wall time."""

    def clocks():
        workers = sum(sum(each.cpu_times()[:2]) for each in psutil.Process().children(recursive=True))
        return np.array([time.process_time() + workers, time.thread_time(), time.perf_counter()])

    feel = import_module("tests.benchmarks.window")
    feel.application()
    trial = feel.Trial()
    window, document = trial.window, trial.document
    trial.watch(partial(feel.warm, window), 8)
    for case in chosen:
        document.load(Project(tuple(filter(None, (case.sheet, case.other)))))
        analysis, before = case.configured(), document.project
        if isinstance(analysis, Transform):
            run = partial(window.transforms.run, analysis, case.sheet, case.other)
        else:
            run = partial(trial.workspace.runner.run, analysis, case.sheet)
        trial.watch(lambda: None, 0.02)
        started = clocks()
        feel.watch(run, trial.is_busy, lambda: None, linger=0)
        window.grab()
        times = dict(zip(("seconds", "window", "wall"), clocks() - started, strict=True))
        yield case, times, "refused" * (document.project is before)
    trial.close()


WAYS = {"python": in_python, "command": by_command, "window": in_window}


def line(case, times, remark):
    figures = "".join(f"{value:9.{0 if name == 'MB' else 2}f}" for name, value in times.items())
    return f"{case!s:36}{figures}  {remark[:150]}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--through", choices=WAYS, default="python", help="the others start with the usual size")
    parser.add_argument("--limit", type=float, default=10, help="CPU seconds for a case in Python")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep results here, and say where later ones differ")
    settings = parser.parse_args()
    every, words = list(cases()), set(settings.words)
    shapes, ids = words & {*MEASURED, *DIGITISED}, words & {case.id for case in every}
    if unknown := words - shapes - ids:
        parser.error(f"neither an id nor a shape: {', '.join(unknown)}")
    shapes = shapes or ({*MEASURED, *DIGITISED} - {*EXTREME} if settings.through == "python" else {"usual", "usual-3d"})
    chosen = [case for case in every if (not ids or case.id in ids) and case.shape in shapes]
    found = []
    for each in WAYS[settings.through](chosen, settings):
        print(line(*each), file=sys.stderr, flush=True)
        found.append(each)
    found.sort(key=lambda each: -each[1]["seconds"])
    print(" " * 36 + "".join(f"{name:>9}" for name in found[0][1]), *(line(*each) for each in found), sep="\n")
    for shape in dict.fromkeys(case.shape for case in chosen):
        ran = [times["seconds"] for case, times, remark in found if case.shape == shape and "refused" not in remark]
        over = ", ".join(f"{sum(each > limit for each in ran)} over {limit} s" for limit in (0.5, 2))
        print(f"{shape}: {len(ran)} ran, median {np.median(ran or [0]):.3f} s, {over}")


if __name__ == "__main__":
    main()
