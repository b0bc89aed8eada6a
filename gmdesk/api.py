"""gmdesk from Python: `read`, `transform`, `run`, `replay`, `write` and `write_report`."""

import os
import warnings
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from gmdesk.analyses.catalogue import analysis_class
from gmdesk.core.errors import InputError
from gmdesk.core.lazy import pandas
from gmdesk.core.rounding import sentence
from gmdesk.core.sheet import Sheet
from gmdesk.export import reports
from gmdesk.export.case_reports import write_case_reports
from gmdesk.export.data import as_frame, as_json
from gmdesk.export.figure_files import DPI, WIDTH_MM, write_figures
from gmdesk.export.methods import methods_paragraph, references
from gmdesk.export.text import for_terminal
from gmdesk.formats.frame import sheet_from_frame
from gmdesk.formats.source import ReadOptions
from gmdesk.project import fixes, result
from gmdesk.project.any_file import read_sheet, write_sheet
from gmdesk.project.project_file import open_project
from gmdesk.project.replay import replayed_project
from gmdesk.project.transforms import transform_class
from gmdesk.project.transforms.base import outcome

FilePath = str | os.PathLike[str]


class Result:
    """What an analysis found. Printing it gives what `gmdesk run` prints."""

    def __init__(self, computed: result.Result, sheet: Sheet | None = None) -> None:
        self._result, self._sheet = computed, sheet
        self.findings = [sentence(finding) for finding in computed.report.findings]
        self.values = {name: value for each in computed.report.findings for name, value in each.values.items()}
        self.notes = list(computed.report.notes)
        self.files = {file.key: file.text for file in computed.report.files}
        self.rows_used = computed.rows_used
        self.left_out = {each.reason: list(each.names) for each in computed.left_out}
        self.method = methods_paragraph(computed)
        self.references = references(computed)

    @cached_property
    def tables(self) -> "dict[str, pandas.DataFrame]":
        return {table.key: as_frame(table) for table in self._result.report.tables}

    def fixed(self, *kinds: str) -> Sheet:
        """The data with the fixes of these kinds made; by default estimates, swaps and mirror images."""
        if self._sheet is None:
            raise InputError("Only a result of `run` has its data at hand to fix; run the analysis on the sheet.")
        return fixes.fixed_by_kind(self._sheet, self._result, kinds)

    def to_dict(self) -> dict[str, Any]:
        """What `gmdesk run --json` prints."""
        return as_json(self._result)

    def save_figures(
        self, folder: FilePath, format: str = "svg", width_mm: float = WIDTH_MM, dpi: float = DPI, *, notes: bool = True
    ) -> list[Path]:
        return write_figures(self._result, Path(folder), format, width_mm, dpi, _warn, notes=notes)

    def save_report(self, path: FilePath, *, compact: bool = False) -> None:
        """As Word, PDF, HTML or Excel, by the suffix."""
        write_report([self], path, compact=compact)

    def save_case_reports(self, folder: FilePath, *specimens: str) -> list[Path]:
        """For `identify`: a one-page PDF for each of these specimens, or for all."""
        return write_case_reports(reports.Section(self._result), Path(folder), specimens, tell=_warn)

    def __repr__(self) -> str:
        return for_terminal(self._result)


def read(path: FilePath, /, *more: FilePath, **options: Any) -> Sheet:
    """Files or a folder as one sheet. The options are those of the command line, such as `decimal="comma"`."""
    return read_sheet([Path(each) for each in (path, *more)], ReadOptions.configured(options))


def write(data: "Sheet | pandas.DataFrame", path: FilePath, /) -> list[str]:
    """Writes the format that the suffix stands for. Returns what that format could not hold."""
    return write_sheet(_sheet(data), Path(path))


def transform(name: str, data: "Sheet | pandas.DataFrame", /, **options: Any) -> Sheet:
    """The sheet with new columns, or a new sheet. What the transform has to say is in its `notices`."""
    other = None if options.get("other") is None else _sheet(options["other"])
    configured = transform_class(name).configured({**options, "other": other.name} if other else options)
    sheet = _sheet(data)
    made = configured.make(sheet, other)
    return replace(outcome(sheet, configured, made), notices=tuple(made.notes))


def run(analysis: str, data: "Sheet | pandas.DataFrame | None" = None, /, **options: Any) -> Result:
    """Runs an analysis, by its id, in this process. Bad data or options raise `gmdesk.InputError`."""
    owner, other = analysis_class(analysis), None
    if (given := options.get(owner.sheet_option())) is not None:
        other = read(given) if isinstance(given, str | os.PathLike) else _sheet(given)
        options[owner.sheet_option()] = other.name
    sheet = Sheet.of("No data") if data is None else _sheet(data)
    return Result(result.compute(owner.configured(options), sheet, other=other), sheet)


def replay(project: FilePath, data: "Sheet | pandas.DataFrame | None" = None, /) -> list[Result]:
    """Runs a project's analyses again, on its own sheets or on new data. How these were prepared comes as warnings."""
    again, notices = replayed_project(open_project(Path(project)), None if data is None else _sheet(data))
    for notice in notices:
        warnings.warn(notice, stacklevel=2)
    sheets = {sheet.id: sheet for sheet in again.sheets}
    return [Result(each, sheets[each.sheet_id]) for each in again.results]


def write_report(results: Iterable[Result], path: FilePath, /, *, title: str = "", compact: bool = False) -> None:
    """One report of several results, as Word, PDF, HTML or Excel, by the suffix."""
    _warn(reports.write_report([each._result for each in results], Path(path), title=title, compact=compact))


def _warn(notices: Iterable[str]) -> None:
    for notice in notices:
        warnings.warn(notice, stacklevel=3)


def _sheet(data: "Sheet | pandas.DataFrame") -> Sheet:
    return data if isinstance(data, Sheet) else sheet_from_frame(data)
