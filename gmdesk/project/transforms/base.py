"""What a transform is. It chooses its rows and columns as an analysis does, so it has the same dialog and flags."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from gmdesk.analyses.base import Analysis
from gmdesk.analyses.cases import Cases
from gmdesk.analyses.selection import Gaps
from gmdesk.core.arrays import Floats
from gmdesk.core.column import Column
from gmdesk.core.errors import InputError
from gmdesk.core.progress import Progress, silent
from gmdesk.core.report import NewColumns
from gmdesk.core.sheet import Derivation, Sheet
from gmdesk.core.words import listing, quoted
from gmdesk.project.edits import send_to_sheet


@dataclass(frozen=True, eq=False)
class Made:
    columns: NewColumns | None = None
    sheet: Sheet | None = None
    notes: Sequence[str] = ()


class Transform(Analysis):
    gaps: ClassVar[Gaps] = "available values"
    fewest_rows = 1
    makes_sheet: ClassVar[bool] = False

    def apply(self, cases: Cases, other: Sheet) -> Made:
        """`other` is the sheet that an `OtherSheet` option names."""
        raise TypeError(f"{type(self).__name__} does not apply")

    def make(self, sheet: Sheet, other: Sheet | None = None, progress: Progress = silent) -> Made:
        cases = replace(self.cases(sheet), progress=progress)
        made = self.apply(cases, other or sheet)
        lost = [f"{len(each.ids)} left out ({each.reason})" for each in cases.left_out]
        return replace(made, notes=(*cases.notes, *made.notes, *([f"Rows: {listing(lost)}."] if lost else [])))


class ColumnTransform(Transform):
    """Makes one new column of each chosen one, from the values that it has."""

    def name_for(self, name: str) -> str:
        raise TypeError

    def convert(self, values: Floats) -> Floats:
        """Raises InputError with the end of a sentence about the column."""
        raise TypeError

    def apply(self, cases: Cases, other: Sheet) -> Made:
        options = self.options()
        data = cases.matrix(options["columns"])
        group = options.get("group")
        parts = list(cases.groups(group).split()) if group else [(None, np.arange(len(cases)))]
        converted = np.full(data.values.shape, np.nan)
        for index, name in enumerate(data.names):
            cases.progress(index / len(data.names))
            for level, rows in parts:
                present = rows[~np.isnan(data.values[rows, index])]
                try:
                    if len(present):
                        converted[present, index] = self.convert(data.values[present, index])
                except InputError as fault:
                    raise InputError(
                        f"{quoted(name)}{f' in group {quoted(level.name)}' if level else ''} {fault}."
                    ) from None
        return Made(cases.new_columns(self.title, list(map(self.name_for, data.names)), converted))


def require_positive(cases: Cases, names: Sequence[str], values: Floats, need: str) -> None:
    for name, column in zip(names, values.T, strict=True):
        if len(rows := np.flatnonzero(column <= 0)):
            who = listing(cases.names[row] for row in rows.tolist())
            raise InputError(f"{need} needs values above zero, but {quoted(name)} has others in row {who}.")


def kept_rows(cases: Cases) -> Sheet:
    """The rows that a transform works on, as a sheet of their own with nothing excluded."""
    part = cases.sheet.take(cases.rows)
    return Sheet.of(part.name, part.columns, part.row_names, part.landmark_sets)


def named_column(sheet: Sheet, name: str | None, role: str) -> Column:
    """A column by its name or, without one, the row names."""
    if name:
        return sheet.column(name)
    if sheet.row_names is None:
        raise InputError(f"The sheet {quoted(sheet.name)} has no row names; choose the column that holds {role}.")
    return sheet.row_names


def with_made_columns(sheet: Sheet, maker: Analysis, columns: NewColumns) -> Sheet:
    grown = send_to_sheet(sheet, columns)
    ids = tuple(column.id for column in grown.columns[len(sheet.columns) :])
    output, excluded = (
        "" if isinstance(maker, Transform) else columns.title,
        sheet.names_of(np.flatnonzero(sheet.excluded)),
    )
    derivation = Derivation(maker.id(), maker.options(), sheet.filter, ids, output, excluded)
    return replace(grown, derivations=(*sheet.derivations, derivation))


def outcome(sheet: Sheet, transform: Transform, made: Made) -> Sheet:
    """The new sheet, or this one with the new columns."""
    if made.columns is not None:
        return with_made_columns(sheet, transform, made.columns)
    assert made.sheet is not None
    return replace(made.sheet, notices=tuple(made.notes), made_by=transform.id())
