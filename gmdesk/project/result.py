"""A result: a recipe, and the report that it gave."""

import time
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from gmdesk.analyses.base import Analysis
from gmdesk.analyses.cases import Cases, LeftOut
from gmdesk.analyses.other_sheet import has_columns
from gmdesk.core.about import VERSION
from gmdesk.core.chance import watching_chance
from gmdesk.core.column import new_id
from gmdesk.core.errors import InputError
from gmdesk.core.landmarks import HAS_SCALE
from gmdesk.core.lazy import seconds_loading
from gmdesk.core.parallel import seconds_waited
from gmdesk.core.progress import Progress, silent
from gmdesk.core.report import Report, Table
from gmdesk.core.rounding import DIGITS
from gmdesk.core.sheet import Sheet
from gmdesk.core.words import quoted

QUICK_SECONDS = 1.0


@dataclass(frozen=True)
class RowCounts:
    """What a paper says of the rows, besides their number."""

    groups: tuple[str, ...] = ()
    sizes: tuple[int, ...] = ()
    missing: int = 0  # cells of the variables, in the rows that were used
    unknown: int = 0  # rows that were only predicted
    codes: tuple[tuple[str, tuple[float, ...]], ...] = ()  # each column that was read, with its codes for missing

    @staticmethod
    def of(analysis: Analysis, cases: Cases) -> "RowCounts":
        sheet = cases.sheet
        read = {column.name: column for name in analysis.mentions() for column in sheet.columns_behind(name)}
        codes = tuple((name, tuple(sorted(set(column.missing_codes)))) for name, column in read.items())
        return replace(RowCounts._of_rows(analysis, cases), codes=codes if any(own for _, own in codes) else ())

    @staticmethod
    def _of_rows(analysis: Analysis, cases: Cases) -> "RowCounts":
        names, group, missing = analysis.mentions(), analysis.options().get("group"), 0
        if analysis.columns_are_samples:
            samples = cases.samples(analysis.options()["columns"], None).of(0)
            return RowCounts(tuple(each.level.name for each in samples), tuple(len(each.values) for each in samples))
        if analysis.gaps == "available values":
            columns = {column.id: column for name in names for column in cases.sheet.columns_behind(name)}
            missing = sum(int(np.isnan(c.values[cases.rows]).sum()) for c in columns.values() if c.kind == "number")
        unknown = len(cases.unknown or ())
        if group not in names or group not in cases.sheet.by_name:
            return RowCounts(missing=missing, unknown=unknown)
        groups = cases.groups(group)
        return RowCounts(groups.names, tuple(groups.sizes.tolist()), missing, unknown)


@dataclass(frozen=True, eq=False)
class Result:
    analysis: Analysis
    report: Report
    title: str
    sheet_id: str
    inputs: int  # `digest` of what it was computed from
    rows_used: int
    left_out: tuple[LeftOut, ...]
    seconds: float
    version: str = VERSION
    id: str = field(default_factory=new_id)
    comment: str = ""  # the user's own notes
    digits: Mapping[str, int] = field(default_factory=dict)  # by the key of a table, where the user chose
    drew_on: tuple[str, ...] = ("permutations", "seed")  # those of these options that random numbers were drawn by
    counts: RowCounts = RowCounts()

    def digits_of(self, table: Table) -> int:
        return self.digits.get(table.key, DIGITS)

    @property
    def is_quick(self) -> bool:
        """Quick results run again by themselves when their data change."""
        return self.seconds < QUICK_SECONDS

    def is_stale(self, sheet: Sheet, other: Sheet | None = None) -> bool:
        return digest(self.analysis, sheet, other) != self.inputs

    def restyled(self, plot_key: str, **style: Any) -> "Result":
        """A style that is also an option of the analysis changes the recipe, so that the tables follow."""
        plots = [plot.changed(**style) if plot.key == plot_key else plot for plot in self.report.plots]
        (plot,) = (plot for plot in plots if plot.key == plot_key)
        shared = {name: value for name, value in style.items() if name in _shared_options(self.analysis, plot)}
        return replace(self, analysis=self.analysis.changed(**shared), report=replace(self.report, plots=plots))

    def renamed(self, names: Mapping[str, str]) -> "Result":
        """With the new names of columns in its recipe and in the styles of its axes."""
        plots = [
            plot.changed(appearance=plot.appearance.renamed(names)) if plot.appearance.axes else plot
            for plot in self.report.plots
        ]
        report = replace(self.report, plots=plots) if any(plot.appearance.axes for plot in plots) else self.report
        return replace(self, analysis=self.analysis.renamed(names), report=report)

    def following(self, sheet: Sheet) -> "Result":
        """With the columns that colour its figures as the sheet has them now."""
        looks = [plot.appearance.following(sheet) for plot in self.report.plots]
        pairs = list(zip(self.report.plots, looks, strict=True))
        if all(plot.appearance is look for plot, look in pairs):
            return self
        return replace(self, report=replace(self.report, plots=[plot.changed(appearance=look) for plot, look in pairs]))

    def succeeding(self, old: "Result") -> "Result":
        """This result in the place of an older one, with that one's name, notes, digits and its figures' styles."""
        styled = {(plot.key, type(plot)): plot for plot in old.report.plots}
        plots = []
        for plot in self.report.plots:
            if before := styled.get((plot.key, type(plot))):
                plot = plot.styled_like(before, _shared_options(self.analysis, plot))
            plots.append(plot)
        return replace(
            self,
            id=old.id,
            title=old.title,
            comment=old.comment,
            digits=old.digits,
            report=replace(self.report, plots=plots),
        )


def _shared_options(analysis: Analysis, plot: Any) -> set[str]:
    own = analysis.declared()
    return {name for name, option in plot.declared().items() if name in own and own[name].kind is option.kind}


def compute(analysis: Analysis, sheet: Sheet, progress: Progress = silent, other: Sheet | None = None) -> Result:
    """Runs an analysis. The window, the command line and Python all come through here.

    `other` is the sheet that an `OtherSheet` option names.
    """
    if analysis.other_sheet_name and other is None:
        raise InputError(f"There is no other sheet named {quoted(analysis.other_sheet_name)}.")
    started = _seconds_worked()
    cases = analysis.cases_with(sheet, other)
    if cases.slides:
        cases = replace(cases, progress=progress)
    with watching_chance() as drew_on:
        report = analysis.report(cases, progress)
    estimates = [] if analysis.offers_fixes else cases.estimate_notes(analysis.mentions())
    notes = (*cases.notes, *cases.gap_notes(), *estimates, *cases.shape_notes(), *report.notes)
    method = (sheet.method * analysis.reads_sheet, *estimates, *cases.shape_methods(), report.method)
    report = replace(report, notes=notes, method=" ".join(method).strip())
    seconds = _seconds_worked() - started
    return Result(
        analysis, report, analysis.title, sheet.id, digest(analysis, sheet, other), len(cases), cases.left_out, seconds,
        drew_on=tuple(sorted(drew_on)), counts=RowCounts.of(analysis, cases),
    )  # fmt: skip


def _seconds_worked() -> float:
    return time.thread_time() + seconds_waited() - seconds_loading()


def needed_part(analysis: Analysis, sheet: Sheet) -> Sheet:
    """The sheet without the columns that the analysis does not read, to send to a worker."""
    return _part(sheet, analysis.mentions())


def _part(sheet: Sheet, names: list[str]) -> Sheet:
    # A set may have its sizes in another, so each comes with the other.
    sets = [name.rpartition(".")[0] if sheet.size_of(name) else name for name in names]
    names = [*names, *sets, *(f"{name}.size" for name in sets if sheet.size_of(f"{name}.size"))]
    ids = {column.id for name in names for column in sheet.columns_behind(name)}
    return replace(
        sheet,
        columns=tuple(column for column in sheet.columns if column.id in ids or column.name == HAS_SCALE),
        landmark_sets=tuple(each.in_use for each in sheet.landmark_sets if ids.issuperset(each.in_use.column_ids)),
        derivations=(),
        origin=None,
    )


def needed_other(analysis: Analysis, other: Sheet | None) -> Sheet | None:
    """Likewise for the other sheet, which may lack some of the columns."""
    return other and _part(other, [name for name in analysis.mentions() if has_columns(other, name)])


def digest(analysis: Analysis, sheet: Sheet, other: Sheet | None = None) -> int:
    """A number that changes whenever the result could."""
    if not analysis.reads_sheet:
        sheet = Sheet.of("")
    try:
        part = needed_part(analysis, sheet)
    except InputError:  # a column is gone
        return -1
    value = _digest_of(analysis, part)
    if other_part := needed_other(analysis, other):
        value = zlib.crc32(repr(_digest_of(analysis, other_part)).encode(), value)
    return value


def _digest_of(analysis: Analysis, part: Sheet) -> int:
    settings = [replace(each, column_ids=()) for each in part.landmark_sets]
    columns = sorted(column.digest for column in part.with_row_names)
    value = zlib.crc32(
        repr((analysis.configured(analysis.options()).options(), settings, columns)).encode(errors="replace")
    )
    return zlib.crc32(
        np.packbits(part.set_aside).data, zlib.crc32(part.row_ids.astype(np.int64, copy=False).data, value)
    )
