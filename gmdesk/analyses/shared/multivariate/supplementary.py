"""Rows, such as fossils, that are placed in a result which they do not affect."""

from dataclasses import replace
from typing import Annotated

import numpy as np

from gmdesk.analyses.cases import NO_NUMBER, Cases
from gmdesk.core.arrays import Bools
from gmdesk.core.errors import InputError
from gmdesk.core.formula import Formula
from gmdesk.core.options import Expression, Flag
from gmdesk.core.words import listing

ProjectUngrouped = Annotated[
    bool,
    Flag(
        "Project in the rows without a group",
        help="Rows with an empty or ? group, such as fossils, are placed in a result that they do not affect.",
    ),
]
Supplementary = Annotated[
    str,
    Expression(
        "Project in rows where",
        "site == 'Krapina'",
        rare=True,
        help="They are placed in a result that they do not affect.",
    ),
]

_WAYS_OUT = {
    "missing landmarks": "Choose Geomet > Estimate missing landmarks, or leave them out in Edit landmarks.",
    NO_NUMBER: "Leave that column out, or estimate the value.",
}


def set_apart(cases: Cases, condition: str, ungrouped: bool, group: str | None, fewest_rows: int) -> Cases:
    """Supplementary rows become the unknown ones, and so stay out of the superimposition too."""
    wanted = np.zeros(len(cases.sheet), bool)
    if condition:
        wanted = np.nan_to_num(Formula(condition).on(cases.sheet)) != 0
        if not wanted[cases.rows].any():
            none = f"No usable row has {condition}, so there is nothing to project in."
            raise InputError(" ".join([none, *_incomplete_notes(cases, wanted)]))
    if ungrouped:
        if not group:
            raise InputError("Projecting in the rows without a group needs a group column; choose one.")
        wanted |= cases.sheet.column(group).groups.codes < 0
    apart = wanted[cases.rows]
    if notes := _incomplete_notes(cases, wanted):
        cases = replace(cases, notes=(*cases.notes, *notes))
    if not apart.any():
        return cases
    if np.count_nonzero(~apart) < fewest_rows:
        raise InputError(f"At least {fewest_rows} rows are needed besides those that are projected in.")
    return replace(cases, rows=cases.rows[~apart], candidate_rows=cases.rows[~apart], unknown_rows=cases.rows[apart])


def _incomplete_notes(cases: Cases, wanted: Bools) -> list[str]:
    """A fossil is seldom whole."""
    notes, ids = [], cases.sheet.row_ids[wanted]
    for each in cases.left_out:
        way = next((way for reason, way in _WAYS_OUT.items() if each.reason.startswith(reason)), None)
        if way and len(lost := np.flatnonzero(np.isin(each.ids, ids))):
            notes.append(f"{listing(each.names[at] for at in lost)} cannot be projected in ({each.reason}). {way}")
    return notes


def with_supplementary(cases: Cases) -> Cases:
    """The fitted rows and then the others, for their names and groups."""
    rows = np.append(cases.rows, cases.unknown.rows) if cases.unknown else cases.rows
    return Cases(cases.sheet, rows, rows)
