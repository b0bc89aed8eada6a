"""The rows of a second sheet as those to be predicted."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from gmdesk.analyses.cases import Cases, LeftOut
from gmdesk.core.column import Column
from gmdesk.core.errors import InputError
from gmdesk.core.landmarks import LandmarkSet
from gmdesk.core.missing_codes import code_notes
from gmdesk.core.options import Option, Variables
from gmdesk.core.sheet import Sheet
from gmdesk.core.words import count, listing, quoted


def has_columns(sheet: Sheet, name: str) -> bool:
    return bool(name in sheet.by_name or sheet.landmark_set(name) or sheet.size_of(name))


def with_unknowns_from(other: Sheet, cases: Cases, chosen: Sequence[tuple[Option, Any]]) -> Cases:
    """Columns are matched by name, and one that the other sheet lacks counts as not measured."""
    names = [name for kind, value in chosen if isinstance(kind, Variables) for name in value or ()]
    lacking = [name for name in names if not has_columns(other, name)]
    if len(lacking) == len(names):
        raise InputError(f"{quoted(other.name)} has none of the columns {listing(names, 3)}; give them the same names.")
    rows = np.flatnonzero(~other.set_aside)
    if not len(rows):
        raise InputError(f"{quoted(other.name)} has no rows that can be used.")
    notes = [f"Not in {other.name}, and so taken as not measured: {listing(lacking, 10)}."] if lacking else []
    sets, slips = {}, []
    for name in names:
        if landmarks := cases.sheet.landmark_set(name) or cases.sheet.size_of(name):
            sets[landmarks.name] = _matching(landmarks, other)
        for column in () if name in lacking else other.columns_behind(name):
            if column.kind != "number":
                raise InputError(
                    f"In {quoted(other.name)}, {quoted(column.name)} does not hold numbers; change its type to Number."
                )
            slips += [f"{column.name} (row {other.row_name(row)})" for row in rows[column.flagged[rows]].tolist()]
    notes += code_notes((other.by_name[name] for name in names if name in other.by_name), rows, other.name)
    if slips:
        notes.append(f"In {other.name}, text in a number column counts as missing: {listing(slips, 3)}.")
    if len(rows) < len(other):
        notes.append(f"Excluded or filtered out in {other.name}: {count(len(other) - len(rows), 'row')}.")
    columns = (*other.columns, *(Column.empty(name, len(other)) for name in lacking))
    left_out = cases.left_out
    if own := cases.unknown:
        left_out += (LeftOut("unknown, like those of the other sheet", own.ids, own.names),)
    return replace(
        cases,
        other_sheet=replace(other, columns=columns, landmark_sets=tuple(sets.values())),
        unknown_rows=rows,
        left_out=left_out,
        notes=(*cases.notes, *notes),
    )


def _matching(ours: LandmarkSet, other: Sheet) -> LandmarkSet:
    """The other sheet's landmarks in our order: by their labels or, where one side has only numbers, as they come."""
    theirs = other.landmark_set(ours.name)
    if theirs and theirs.dimension == ours.dimension:
        if set(ours.labels) <= set(theirs.labels) and len(set(ours.labels)) == ours.count:
            points = np.reshape(theirs.column_ids, (theirs.count, -1))[list(map(theirs.labels.index, ours.labels))]
            return replace(ours, column_ids=tuple(points.ravel().tolist()))
        if theirs.count == ours.count and (ours.labels == theirs.labels or not (ours.names and theirs.names)):
            return replace(ours, column_ids=theirs.column_ids)
    raise InputError(
        f"{quoted(other.name)} must have the same {ours.count} landmarks in {ours.dimension}D as {quoted(ours.name)}, "
        "with empty cells for those that are missing."
    )
