"""What the File menu does."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from gmdesk.core.sheet import Sheet
from gmdesk.formats.examples import read_example
from gmdesk.formats.reading import FORMATS, read_file
from gmdesk.formats.source import ReadOptions
from gmdesk.gui.dialogs.questions import ask_files
from gmdesk.gui.jobs import Task
from gmdesk.gui.workspace import Workspace


class FileCommands:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._document = workspace, workspace.document

    def ask_open(self) -> None:
        patterns = {each.name: " ".join(f"*{suffix} *{suffix.upper()}" for suffix in each.suffixes) for each in FORMATS}
        filters = [f"{name} ({pattern})" for name, pattern in patterns.items()]
        ask_files(self._workspace.window, "Open", ["All files (*)", *filters], self.open)

    def open(self, paths: Sequence[Path]) -> None:
        for path in paths:
            self._read(path, ReadOptions())

    def open_example(self, name: str) -> None:
        self._add(read_example(name))

    def _read(self, path: Path, options: ReadOptions) -> None:
        refused = partial(self._workspace.settle, options=options, read_again=partial(self._read, path))
        self._workspace.jobs.start(Task(f"Opening {path.name}", self._add, refused), partial(read_file, path, options))

    def _add(self, sheet: Sheet) -> None:
        self._document.add_sheet(f"Open {sheet.name}", sheet)
        self._workspace.say_notices(sheet)
