"""gmdesk from Python: `read` and `run`."""

import os
from functools import cached_property
from pathlib import Path
from typing import Any

from gmdesk.analyses.catalogue import analysis_class
from gmdesk.core.lazy import pandas
from gmdesk.core.rounding import sentence
from gmdesk.core.sheet import Sheet
from gmdesk.export.data import as_frame, as_json
from gmdesk.export.figure_files import DPI, WIDTH_MM, write_figures
from gmdesk.export.text import for_terminal
from gmdesk.formats.frame import sheet_from_frame
from gmdesk.formats.reading import read_file
from gmdesk.formats.source import ReadOptions
from gmdesk.project import result


class Result:
    """What an analysis found. Printing it gives what `gmdesk run` prints."""

    def __init__(self, computed: result.Result) -> None:
        self._result = computed
        self.findings = [sentence(finding) for finding in computed.report.findings]
        self.values = {name: value for each in computed.report.findings for name, value in each.values.items()}
        self.notes = list(computed.report.notes)
        self.rows_used = computed.rows_used
        self.left_out = {each.reason: list(each.names) for each in computed.left_out}

    @cached_property
    def tables(self) -> "dict[str, pandas.DataFrame]":
        return {table.key: as_frame(table) for table in self._result.report.tables}

    def to_dict(self) -> dict[str, Any]:
        """What `gmdesk run --json` prints."""
        return as_json(self._result)

    def save_figures(
        self, folder: str | os.PathLike[str], format: str = "svg", width_mm: float = WIDTH_MM, dpi: float = DPI
    ) -> list[Path]:
        return write_figures(self._result, Path(folder), format, width_mm, dpi)

    def __repr__(self) -> str:
        return for_terminal(self._result)


def read(path: str | os.PathLike[str], **options: Any) -> Sheet:
    """A file as a sheet. The options are those of the command line, such as `decimal="comma"`."""
    return read_file(Path(path), ReadOptions.configured(options))


def run(analysis: str, data: "Sheet | pandas.DataFrame | None" = None, /, **options: Any) -> Result:
    """Runs an analysis, by its id, in this process. Bad data or options raise `gmdesk.InputError`."""
    configured = analysis_class(analysis).configured(options)
    sheet = Sheet.of("No data") if data is None else data if isinstance(data, Sheet) else sheet_from_frame(data)
    return Result(result.compute(configured, sheet))
