"""What the command line prints besides results."""

import json
import sys
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from gmdesk.core.progress import Progress, clock
from gmdesk.core.sheet import Sheet
from gmdesk.formats.source import ReadOptions
from gmdesk.project.any_file import read_sheet, write_sheet

_QUIET_SECONDS = 2.0


def print_notices(notices: Sequence[str]) -> None:
    for notice in notices:
        print(f"Note: {notice}", file=sys.stderr)


def print_json(content: Mapping[str, Any] | Sequence[Any]) -> None:
    print(json.dumps(content, allow_nan=False))


@contextmanager
def shown_progress(title: str) -> Iterator[Progress]:
    """On standard error, once the work has proved long: one line that changes on a terminal, and a few in a log."""
    on_terminal, started = bool(sys.stderr and sys.stderr.isatty()), time.monotonic()
    ended, done = threading.Event(), ""

    def note(share: float) -> None:
        nonlocal done
        done = f"{share:4.0%} after "

    def show() -> None:
        wait, line = _QUIET_SECONDS, ""
        while not ended.wait(wait):
            wait, line = 0.2 if on_terminal else 10, f"{title}: {done}{clock(time.monotonic() - started)}"
            print(line, end="\r" if on_terminal else "\n", file=sys.stderr, flush=True)
        if on_terminal and line:
            print(" " * len(line), end="\r", file=sys.stderr, flush=True)

    (thread := threading.Thread(target=show, daemon=True)).start()
    try:
        yield note
    finally:
        ended.set()
        thread.join()


def read_shown(paths: Sequence[Path], options: ReadOptions) -> Sheet:
    with shown_progress("Reading") as progress:
        return read_sheet(paths, options, progress)


def write_shown(sheet: Sheet, path: Path) -> list[str]:
    with shown_progress("Writing") as progress:
        return write_sheet(sheet, path, progress)
