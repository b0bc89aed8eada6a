from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Any

import numpy as np

from gmdesk.analyses.cases import Cases
from gmdesk.core.column import Column
from gmdesk.core.errors import InputError
from gmdesk.core.landmarks import HAS_SCALE
from gmdesk.core.limits import require_cells
from gmdesk.core.options import Key, OtherKey, OtherSheet
from gmdesk.core.sheet import Sheet
from gmdesk.core.words import distinct, listing, quoted
from gmdesk.project.transforms.base import Made, Transform, kept_rows, named_column


class Join(Transform):
    """Makes a sheet with another one's columns beside this one's, matching rows by their IDs."""

    title = "Join by ID"
    makes_sheet = True

    other: Annotated[str, OtherSheet("Sheet to join")]
    by: Annotated[
        str | None,
        Key("ID in this sheet", help="By default the row names."),
    ] = None
    other_by: Annotated[
        str, OtherKey("ID in the other", help="By default the same column, its row names, or the text that matches.")
    ] = ""

    @classmethod
    def prefilled(cls, sheet: Sheet, values: dict[str, Any], selected: Sequence[Column]) -> dict[str, Any]:
        texts = (column for column in sheet.columns if column.kind == "text")
        likely = None if sheet.row_names else next(iter((*selected, *texts)), None)
        return {**values, "by": values["by"] or (likely.name if likely else None)}

    def check(self, cases: Cases) -> None:
        named_column(cases.sheet, self.by, "the IDs")

    def apply(self, cases: Cases, other: Sheet) -> Made:
        sheet = kept_rows(cases)
        ours = named_column(sheet, self.by, "the IDs")
        wanted = ours.known_cells()
        theirs = other.column(self.other_by) if self.other_by else _matching(other, ours.name, set(wanted) - {""})
        row_of: dict[str, int] = {}
        for row, name in enumerate(theirs.known_cells()):
            if name and not other.set_aside[row] and row_of.setdefault(name, row) != row:
                raise InputError(
                    f"{quoted(name)} is in {quoted(other.name)} twice, so it is unclear which row to join."
                )
        rows = np.array([row_of.get(name, -1) for name in wanted])
        if (rows < 0).all():
            examples = f"{quoted(wanted[0])} here and {quoted(next(iter(row_of), ''))} there"
            raise InputError(f"No ID is in both sheets; they look like {examples}.")
        added = [column for column in other.with_row_names if column is not theirs]
        require_cells(len(sheet), len(sheet.columns) + len(added))
        names = distinct((column.name or "id" for column in added), sheet.by_name)
        copies = {c.id: replace(c.take(rows).copy(), name=name) for c, name in zip(added, names, strict=True)}
        own = [each.name for each in other.landmark_sets]
        set_names = dict(zip(own, distinct(own, (each.name for each in sheet.landmark_sets)), strict=True))
        sets = [
            replace(
                each, name=set_names[each.name], sized_by=set_names.get(each.sized_by, ""),
                column_ids=tuple(copies[column_id].id for column_id in each.column_ids),
            )
            for each in other.landmark_sets
        ]  # fmt: skip
        if HAS_SCALE in sheet.by_name and HAS_SCALE in other.by_name:  # one column speaks for both sets of landmarks
            either = np.where(sheet.unscaled | other.unscaled[rows], "no", "yes").tolist()
            sheet = sheet.with_columns(
                Column.of_texts(HAS_SCALE, "text", either) if c.name == HAS_SCALE else c for c in sheet.columns
            )
        # A specimen table reads best in front of the coordinates.
        columns = [*copies.values(), *sheet.columns] if sheet.landmark_sets else [*sheet.columns, *copies.values()]
        row_names = sheet.row_names
        if row_names is None and theirs is other.row_names and ours.kind == "text":  # figures keep naming specimens
            row_names, columns = ours, [column for column in columns if column is not ours]
        joined = Sheet.of(f"{sheet.name} + {other.name}", columns, row_names, [*sheet.landmark_sets, *sets])
        alone = [name or f"row {row + 1}" for row, name in enumerate(wanted) if rows[row] < 0]
        unused = sorted(row_of.keys() - set(wanted), key=row_of.__getitem__)
        where = f" in {quoted(theirs.name)}" * bool(theirs.name)
        notes = [f"{int((rows >= 0).sum())} of {len(rows)} rows found their match{where}."]
        notes += [f"Only in {sheet.name}, with empty cells: {listing(alone, 1000)}."] * bool(alone)
        notes += [f"Only in {other.name}, and left out: {listing(unused, 1000)}."] * bool(unused)
        notes += ["To keep them, join from that sheet."] * bool(unused and other.landmark_sets)
        return Made(sheet=joined, notes=notes)


def _matching(other: Sheet, name: str, wanted: set[str]) -> Column:
    """Numbers are never tried unless they have the same name, since measurements would match by chance."""
    likely = [other.by_name.get(name), other.row_names, *(c for c in other.columns if c.kind != "number")]
    found = (column for column in likely if column and not wanted.isdisjoint(column.known_cells()))
    return next(found, None) or named_column(other, name if name in other.by_name else None, "the IDs")
