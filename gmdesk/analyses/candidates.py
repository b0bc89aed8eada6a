"""Which columns a dialog offers for each kind of option."""

import numpy as np

from gmdesk.core.column import Column
from gmdesk.core.options import (
    Categories,
    Factors,
    Group,
    Key,
    Landmarks,
    NumberOrGroup,
    Option,
    Role,
    Terms,
    Variable,
    Variables,
)
from gmdesk.core.sheet import SIZE_MEASURES, Sheet

_MOST_CODES = 30  # a number or text column with no more values than this may stand for groups
_MOST_GROUP_CODES = 10
_MOST_LIKELY_CODES = 6


def candidates(kind: Option, sheet: Sheet) -> list[str]:
    """The columns that fit an option, the likeliest first."""
    sets = [each.name for each in sheet.landmark_sets if sheet.landmark_set(each.name)]
    if isinstance(kind, Landmarks):
        return sets
    if isinstance(kind, Key):
        return [column.name for column in sorted(sheet.with_row_names, key=lambda c: c.kind == "number") if column.name]
    in_sets = sheet.in_sets
    if isinstance(kind, Role):  # individuals have too many names to pass for groups
        return [c.name for c in sheet.with_row_names if c.name and c.id not in in_sets]
    if isinstance(kind, Terms | NumberOrGroup):
        return [c.name for c in sheet.columns if c.kind == "group"] + candidates(Variable(kind.label), sheet)
    if isinstance(kind, Categories):
        numbers = candidates(Variables(kind.label), sheet) if kind.numbers_when else []
        return [name for name in candidates(Group(kind.label), sheet) if name not in numbers] + numbers
    if isinstance(kind, Group | Factors):
        others = (c for c in sheet.with_row_names if c.kind != "group" and c.id not in in_sets and c.name)
        return [c.name for c in sheet.columns if c.kind == "group"] + [c.name for c in others if has_codes(c)]
    numeric = [column for column in sheet.columns if column.kind == "number"]
    measured = [each.name for each in sheet.landmark_sets if each.role == "landmarks" and each.name in sets]
    return [
        *(sets if isinstance(kind, Variables) else ()),
        *(f"{name}.{measure}" for name in measured for measure in SIZE_MEASURES),
        *(column.name for column in numeric if column.id not in in_sets),
        *(column.name for column in numeric if column.id in in_sets),
    ]


def has_codes(column: Column) -> bool:
    values = column.values[:2000]
    if column.kind != "number":  # a cell of text that spells a number has no code
        values = np.where(column.codes[:2000], -column.codes[:2000], np.unique(values, return_inverse=True)[1])
    present = values[values == values]
    different = len(set(present.tolist()))
    if (present % 1 != 0).any():  # doses such as 0.5, 1 and 2
        return 1 < different <= min(_MOST_GROUP_CODES, len(present) // 2)
    return 1 < different <= max(_MOST_CODES, len(present) // 2) and different < len(present)


def looks_like_groups(column: Column) -> bool:
    """A number column with a handful of values that each come back often, as 1 and 2 for the sexes do."""
    values = column.values[:2000]
    present = values[values == values]
    return 1 < len(set(present.tolist())) <= min(_MOST_LIKELY_CODES, len(present) // 3)


def coded_numbers(sheet: Sheet) -> list[str]:
    """Number columns with so few values that they may be codes of groups."""
    coded = (c for c in map(sheet.column, candidates(Group(""), sheet)) if c.kind == "number")
    return [column.name for column in coded if 2 < len(column.groups.levels) <= _MOST_GROUP_CODES]
