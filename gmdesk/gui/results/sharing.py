"""Results on their way out of the window: as a report, or as what runs them again."""

import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path, PurePath

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices

from gmdesk.core.errors import InputError
from gmdesk.core.groups import COLOURS
from gmdesk.core.lazy import lazy
from gmdesk.export.reports import REPORT_FORMATS, Section, printable_report, write_report
from gmdesk.export.rerun import Origin, command, own_program, python_lines
from gmdesk.formats.source import ReadOptions
from gmdesk.gui.dialogs.questions import ask, ask_save_path
from gmdesk.gui.file_commands import FileCommands
from gmdesk.gui.jobs import Task
from gmdesk.gui.look import WARNING, shown_decimal
from gmdesk.gui.system_clipboard import write_clipboard
from gmdesk.gui.workspace import Workspace
from gmdesk.project.project import Project
from gmdesk.project.result import Result

_COMMANDS = {"posix": "As a command"}
if sys.platform == "win32":
    _COMMANDS = {"powershell": "As a command for PowerShell", "cmd": "As a command for Command Prompt"}
LANGUAGES = {**_COMMANDS, "python": "As Python"}
printing = lazy("gmdesk.gui.results.printing")


def offer_to_open(workspace: Workspace, path: Path, notices: Sequence[str] = ()) -> None:
    def show() -> None:
        if not QDesktopServices.openUrl(QUrl.fromLocalFile(str(path))):
            workspace.banner.complain(InputError(f"This computer has no program that opens {path}."))

    said = " ".join([f"Saved {'in ' * path.is_dir()}{path}.", *notices[:3]])
    workspace.banner.say(said, {"Open": show}, WARNING if notices else COLOURS[0])


class Sharing:
    def __init__(self, workspace: Workspace, files: FileCommands) -> None:
        self._workspace, self._document, self._files = workspace, workspace.document, files

    def ask_report(self, result_id: str = "") -> None:
        """Of one result or, without an id, of all."""
        if not (results := self._results(result_id)):
            self._workspace.banner.complain(InputError("There are no results to report; run an analysis first."))
            return
        name = results[0].title if result_id else self._title()
        chosen = partial(self.save_report, result_id=result_id)
        ask_save_path(self._workspace.window, "Save a report", name, REPORT_FORMATS, chosen)

    def save_report(self, path: Path, result_id: str = "") -> None:
        def write(sections: list[Section]) -> None:
            task = Task(doing, partial(offer_to_open, workspace, path), workspace.banner.complain)
            workspace.jobs.start(task, partial(write_report, sections, path, title=title, decimal=shown_decimal()))

        workspace, title, doing = self._workspace, "" if result_id else self._title(), f"Writing {path.name}"
        sections = map(partial(self._section, self._document.project), self._results(result_id))
        # Telling which results are stale goes over their sheets.
        workspace.jobs.start_beside(Task(doing, write, workspace.banner.complain), partial(list, sections))

    def ask_print(self, result_id: str) -> None:
        if not (result_id and (results := self._results(result_id))):
            self._workspace.banner.complain(InputError("There is no result to print; run an analysis first."))
            return
        printing.ask_to_print(
            self._workspace,
            partial(printable_report, self._section(self._document.project, results[0]), shown_decimal()),
        )

    def copy_rerun(self, result_id: str, language: str) -> None:
        """It reads the project file, the only one that has the sheet's edits, exclusions and settings."""
        project, workspace = self._document.project, self._workspace
        if (result := project.result(result_id)) is None:
            return
        origin = self._origin(result)
        if project.is_stale(result):
            problem = "This result is out of date, so a command would give other numbers; run it again first."
            workspace.banner.complain(InputError(problem))
        elif origin is None and result.analysis.reads_sheet:
            question = "The command reads its data from the project file, which does not hold these data yet."
            save = partial(self._files.save, partial(self.copy_rerun, result_id, language))
            ask(workspace.window, question, {"Save the project and copy": save})
        else:
            program = own_program()
            try:
                spell = python_lines if language == "python" else partial(command, shell=language, program=program)  # type: ignore[arg-type]
                write_clipboard((spell(result.analysis, origin), ""))
                workspace.say_briefly(f"Copied. It reads {origin.path.name} as last saved." if origin else "Copied.")
            except InputError as error:
                workspace.banner.complain(error)

    def _results(self, result_id: str) -> Sequence[Result]:
        return [result for result in self._document.project.results if result_id in ("", result.id)]

    def _title(self) -> str:
        return self._files.saving.path.stem if self._files.saving.path else "Results"

    def _origin(self, result: Result) -> Origin | None:
        """None unless the project file holds the very data that the result was computed from."""
        path, saved = self._files.saving.path, self._files.saving.saved
        sheet = saved and saved.sheet(result.sheet_id)
        if not (path and saved and sheet and result.analysis.reads_sheet) or saved.is_stale(result):
            return None
        return Origin(path.resolve(), ReadOptions(sheet=sheet.name)) if path.is_file() else None

    def _section(self, project: Project, result: Result) -> Section:
        sheet, stale, origin = project.sheet(result.sheet_id), project.is_stale(result), self._origin(result)
        rerun = ""
        if not stale and (origin or not result.analysis.reads_sheet):
            # A report is read by others, so it names the file without the user's folders.
            rerun = command(result.analysis, origin and Origin(PurePath(origin.path.name), origin.reading))
        return Section(result, sheet.name if sheet else "", stale, rerun, project.outdated_behind(result))
