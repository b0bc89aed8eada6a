"""One sheet from, or to, any file, projects included."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from gmdesk.core.errors import AmbiguousInput, InputError
from gmdesk.core.progress import Progress, silent
from gmdesk.core.sheet import Sheet
from gmdesk.core.words import quoted, suggestion
from gmdesk.formats.appending import append_sheets
from gmdesk.formats.reading import read_files, with_landmark_settings
from gmdesk.formats.source import ReadOptions
from gmdesk.formats.writing import write_file
from gmdesk.project.project import Project
from gmdesk.project.project_file import is_project, open_project, save_project


def read_sheet(paths: Sequence[Path], options: ReadOptions, progress: Progress = silent) -> Sheet:
    """Several files are put one below the other."""
    projects = (_sheet_of_project(path, options.sheet) for path in paths if is_project(path))
    sheets = [with_landmark_settings(sheet, options) for sheet in projects]
    if others := [path for path in paths if not is_project(path)]:
        sheets += read_files(others, options, progress)
    if len({bool(sheet.landmark_sets) for sheet in sheets}) > 1:
        raise InputError(
            "Some of the files hold landmarks and some do not; to match them by ID, use the join transform."
        )
    return append_sheets(paths[0].stem, sheets, options.group_case)


def write_sheet(sheet: Sheet, path: Path, progress: Progress = silent) -> list[str]:
    if not is_project(path):
        return write_file(sheet, path, progress)
    save_project(Project((sheet,)), path)
    return []


def _sheet_of_project(path: Path, wanted: str | None) -> Sheet:
    project = open_project(path)
    sheets = {sheet.name: sheet for sheet in project.sheets}
    if wanted is None and len(sheets) > 1:
        sizes = {name: f"{len(sheet)} rows" for name, sheet in sheets.items()}
        raise AmbiguousInput(f"{path.name} has several sheets.", "sheet", sizes)
    if wanted is not None and wanted not in sheets:
        raise InputError(f"{path.name} has no sheet {quoted(wanted)}; {suggestion(wanted, list(sheets))}")
    sheet = sheets[wanted or next(iter(sheets))]
    warnings = tuple(f"Out of date. {each.sentence}" for each in project.outdated.get(sheet.id, ()))
    return replace(sheet, notices=(*sheet.notices, *warnings)) if warnings else sheet
