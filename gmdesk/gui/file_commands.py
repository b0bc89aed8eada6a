"""What the File menu does."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from gmdesk.core.errors import AmbiguousInput, InputError
from gmdesk.core.sheet import Sheet
from gmdesk.core.words import count
from gmdesk.formats.examples import read_example
from gmdesk.formats.reading import READERS, read_files
from gmdesk.formats.source import ReadOptions
from gmdesk.formats.writing import WRITERS, write_file
from gmdesk.gui.dialogs.import_preview import ImportPreview
from gmdesk.gui.dialogs.questions import add_suffix, ask, ask_files, ask_save_path
from gmdesk.gui.jobs import Task
from gmdesk.gui.look import WARNING, settings
from gmdesk.gui.saving import RecoveryCopy, Saving
from gmdesk.gui.workspace import Workspace
from gmdesk.project.edits import without_rows_set_aside
from gmdesk.project.project import Project
from gmdesk.project.project_file import SUFFIX, is_project, open_project

_MOST_RECENT = 10
_TEXT_TABLES = (".csv", ".tsv", ".txt", ".tab", ".xlsx", ".xlsm", ".xls", ".ods")


class FileCommands:
    def __init__(self, workspace: Workspace, another: Callable[[], "FileCommands"]) -> None:
        """`another` opens a new window."""
        self._workspace, self._document, self._another = workspace, workspace.document, another
        self.saving = Saving(workspace)
        self._awaits_project = False

    def ask_open(self, folder: bool = False) -> None:
        def pattern(suffixes: str) -> str:
            return " ".join(f"*.{suffix}" for suffix in suffixes.split())

        filters = [f"{reader.name} ({pattern(reader.suffixes)})" for reader in READERS[::-1]]
        ask_files(
            self._workspace.window, "Open", ["All files (*)", f"Projects (*{SUFFIX})", *filters], self.open, folder
        )

    def open(self, paths: Sequence[Path]) -> None:
        for path in filter(is_project, paths):
            self._vacant()._open_project(path)
        if data := [path for path in paths if not is_project(path)]:
            (self._another() if self._awaits_project else self)._read(data)

    def open_example(self, name: str) -> None:
        self._add([read_example(name)], [])

    def recover(self) -> None:
        """Opens the work that a crash left unsaved, each in its own window."""
        for copy in RecoveryCopy.left_behind():
            self._vacant()._open_project(copy.path, copy)

    def save(self, then: Callable[[], object] = lambda: None) -> None:
        self._save_to(self.saving.path, then) if self.saving.path else self.save_as(then)

    def save_as(self, then: Callable[[], object] = lambda: None) -> None:
        def chosen(path: Path) -> None:
            save = partial(self._save_to, then=then)
            save(path) if is_project(path) else add_suffix(self._workspace.window, path, SUFFIX[1:], save)

        name = self.saving.path.stem if self.saving.path else self._document.project.sheets[0].name
        ask_save_path(self._workspace.window, "Save the project", name, {SUFFIX[1:]: "gmdesk project"}, chosen)

    def ask_before_closing(self, close: Callable[[], object]) -> None:
        answers = {"Save": lambda: self.save(close), "Discard the changes": close}
        ask(self._workspace.window, "Save this project's changes before closing?", answers)

    def ask_export(self) -> None:
        kinds = {suffix: writer.name for suffix, writer in WRITERS.items()}
        sheet, window = self._document.sheet, self._workspace.window

        def choose_file(rows: Sheet) -> None:
            ask_save_path(window, "Export the sheet", sheet.name, kinds, partial(self._export, rows))

        if aside := int(sheet.set_aside.sum()):
            answers = {
                "Leave them out": lambda: choose_file(without_rows_set_aside(sheet)),
                "Include them": lambda: choose_file(sheet),
            }
            ask(window, f"The file cannot mark the sheet's {count(aside, 'excluded row')}.", answers)
        else:
            choose_file(sheet)

    def _export(self, sheet: Sheet, path: Path) -> None:
        workspace = self._workspace

        def done(notices: list[str]) -> None:
            workspace.say_briefly(f"Saved {path}.")
            if notices:
                workspace.banner.say(" ".join([f"Saved {path.name}.", *notices]))

        task = Task(f"Saving {path.name}", done, workspace.banner.complain, cancellable=False)
        workspace.jobs.start(task, partial(write_file, sheet, path))

    def _vacant(self) -> "FileCommands":
        """A project needs a window with nothing in it."""
        used = self._awaits_project or self.saving.path or self.saving.is_modified or self._workspace.jobs.tasks
        return self._another() if used else self

    def _open_project(self, path: Path, recovered: RecoveryCopy | None = None) -> None:
        def done(project: Project) -> None:
            self._awaits_project = False
            target = self._another() if self.saving.is_modified else self  # one may have typed meanwhile
            target.saving.adopt(project, recovered.origin if recovered else path, recovered)
            if recovered:
                target._workspace.banner.say(
                    "This work was recovered after gmdesk stopped. Save it to keep it.", colour=WARNING
                )
            else:
                remember([path])

        def refused(error: InputError) -> None:
            self._awaits_project = False
            if recovered and "damaged" in str(error):
                error = InputError(f"Unsaved work was found, but it is damaged. It is kept as {recovered.set_aside()}.")
            self._workspace.banner.complain(error)

        self._awaits_project = True
        title = "Recovering unsaved work" if recovered else f"Opening {path.name}"
        self._workspace.jobs.start(Task(title, done, refused), partial(open_project, path))

    def _read(self, paths: Sequence[Path]) -> None:
        """Tables are previewed, since reading them takes judgement; other files only if there is a question."""

        def preview(outcome: list[Sheet] | InputError) -> None:
            dialog = ImportPreview(self._workspace, paths, outcome)
            dialog.chosen.connect(lambda sheets: self._add(sheets, paths))
            dialog.open()

        def done(sheets: list[Sheet]) -> None:
            only_landmarks = all(sheet.landmark_sets for sheet in sheets) and paths[0].suffix.lower() in (".txt", "")
            preview(sheets) if is_table and not only_landmarks else self._add(sheets, paths)

        def refused(error: InputError) -> None:
            settles = isinstance(error, AmbiguousInput) or (is_table and paths[0].is_file())
            preview(error) if settles else self._workspace.banner.complain(error)

        is_table = any(path.suffix.lower() in _TEXT_TABLES for path in paths)
        task = Task(f"Opening {paths[0].name}", done, refused)
        self._workspace.jobs.start(task, partial(read_files, paths, ReadOptions()))

    def _add(self, sheets: Sequence[Sheet], paths: Sequence[Path]) -> None:
        for sheet in sheets:
            self._document.add_sheet(f"Open {sheet.name}", sheet)
        self._workspace.banner.clear()
        self._workspace.greet_data(sheets, [notice for sheet in sheets for notice in sheet.notices])
        remember(paths[:1] if len(paths) == 1 else [])

    def _save_to(self, path: Path, then: Callable[[], object]) -> None:
        def saved() -> None:
            remember([path])
            then()

        self.saving.save(path, saved)


def recent_files() -> list[Path]:
    return [Path(line) for line in str(settings().value("recent", "")).splitlines()]


def remember(paths: Sequence[Path]) -> None:
    ordered = dict.fromkeys([*(path.resolve() for path in paths), *recent_files()])
    settings().setValue("recent", "\n".join(map(str, list(ordered)[:_MOST_RECENT])))
