"""What a transform is. It chooses its rows and columns as an analysis does, so it has the same dialog and flags."""

import zlib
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
from gmdesk.core.sheet import Derivation, Follows, Sheet
from gmdesk.core.snapshot import Snapshot
from gmdesk.core.words import listing, quoted
from gmdesk.project.edits import send_to_sheet
from gmdesk.project.transforms.provenance import read_snapshots


@dataclass(frozen=True, eq=False)
class Made:
    columns: NewColumns | None = None
    sheet: Sheet | None = None
    notes: Sequence[str] = ()
    read: tuple[Snapshot, ...] = ()  # the sources of the columns, which may be edited before those arrive


class Transform(Analysis):
    gaps: ClassVar[Gaps] = "available values"
    fewest_rows = 1
    makes_sheet: ClassVar[bool] = False

    @property
    def row_by_row(self) -> bool:
        """Whether a row's new values depend on no other row."""
        return False

    def apply(self, cases: Cases, other: Sheet) -> Made:
        """`other` is the sheet that an `OtherSheet` option names."""
        raise TypeError(f"{type(self).__name__} does not apply")

    def make(self, sheet: Sheet, other: Sheet | None = None, progress: Progress = silent) -> Made:
        cases = replace(self.cases(sheet), progress=progress)
        made = self.apply(cases, other or sheet)
        read = read_snapshots(self, _follows(self), sheet, other)
        if (new := made.sheet) is not None:
            cells = _made_snapshot(new.with_row_names, new)
            order = zlib.crc32(np.concatenate([cases.ids, (other or sheet).row_ids]).astype("<i8").data)
            origin = Derivation(
                self.id(), self.options(), sheet.filter, cells.ids,
                follows="sheets", read=read, made=cells, order=order, row_ids=new.row_ids,
                excluded_ids=new.row_ids[new.excluded], landmark_sets=new.landmark_sets,
            )  # fmt: skip
            new = replace(new, origin=origin)
        made = replace(made, sheet=new, read=read)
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


def lasting_names(cases: Cases) -> list[str]:
    """A row without a name goes by its identity. Its place would name another specimen after sorting or deleting."""
    names = cases.sheet.row_names
    cells = [""] * len(cases) if names is None else names.take(cases.rows).cells()
    return [name or str(each) for name, each in zip(cells, cases.ids.tolist(), strict=True)]


def named_column(sheet: Sheet, name: str | None, role: str) -> Column:
    """A column by its name or, without one, the row names."""
    if name:
        return sheet.column(name)
    if sheet.row_names is None:
        raise InputError(f"The sheet {quoted(sheet.name)} has no row names; choose the column that holds {role}.")
    return sheet.row_names


def _follows(maker: Analysis) -> Follows:
    if not isinstance(maker, Transform):
        return "columns"
    return "sheets" if maker.makes_sheet else "row" if maker.row_by_row else "columns"


def _made_snapshot(columns: Sequence[Column], sheet: Sheet) -> Snapshot:
    """Without missing codes, since declaring one edits no cell."""
    plain = [replace(each, missing_codes=()) if each.missing_codes else each for each in columns]
    return replace(Snapshot.of(plain, sheet.row_ids), missing_codes=tuple(each.missing_codes for each in columns))


def with_made_columns(sheet: Sheet, maker: Analysis, columns: NewColumns, read: tuple[Snapshot, ...] = ()) -> Sheet:
    grown = send_to_sheet(sheet, columns)
    ids = tuple(column.id for column in grown.columns[len(sheet.columns) :])
    output, excluded = (
        "" if isinstance(maker, Transform) else columns.title,
        sheet.names_of(np.flatnonzero(sheet.excluded)),
    )
    made = _made_snapshot(grown.columns[len(sheet.columns) :], grown)
    if columns.row_ids is not None and not maker.other_sheet_name:
        read = read or read_snapshots(maker, _follows(maker), sheet, None)
    derivation = Derivation(
        maker.id(), maker.options(), sheet.filter, ids, output, excluded,
        follows=_follows(maker), read=read, made=replace(made, names=tuple(each.name for each in columns.columns)),
        excluded_ids=sheet.row_ids[sheet.excluded],
        landmark_sets=tuple(each for each in grown.landmark_sets if each.id_set <= set(ids)),
    )  # fmt: skip
    return replace(grown, derivations=(*sheet.derivations, derivation))


def outcome(sheet: Sheet, transform: Transform, made: Made) -> Sheet:
    """The new sheet, or this one with the new columns."""
    if made.columns is not None:
        return with_made_columns(sheet, transform, made.columns, made.read)
    assert made.sheet is not None
    return replace(made.sheet, notices=tuple(made.notes), made_by=transform.id())
