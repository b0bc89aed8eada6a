"""What a dialog offers for each option, and what it starts with."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

from gmdesk.core.column import Column
from gmdesk.core.configurable import Configurable, Declared
from gmdesk.core.errors import InputError
from gmdesk.core.options import (
    Categories,
    Factors,
    Group,
    Key,
    Landmarks,
    Levels,
    NumberOrGroup,
    Option,
    Outcome,
    Rows,
    Terms,
    Variable,
    Variables,
)
from gmdesk.core.sheet import SIZE_MEASURES, Sheet
from gmdesk.core.terms import Part, spell_term

_MOST_CODES = 30  # a number or text column with no more values than this may stand for groups
_MOST_GROUP_CODES = 10


def candidates(kind: Option, sheet: Sheet) -> list[str]:
    """The columns that fit an option, the likeliest first."""
    sets = [each.name for each in sheet.landmark_sets if sheet.landmark_set(each.name)]
    if isinstance(kind, Landmarks):
        return sets
    if isinstance(kind, Key):
        return [column.name for column in sorted(sheet.with_row_names, key=lambda c: c.kind == "number") if column.name]
    in_sets = {column_id for each in sheet.landmark_sets for column_id in each.column_ids}
    if isinstance(kind, Terms | NumberOrGroup):
        return [c.name for c in sheet.columns if c.kind == "group"] + candidates(Variable(kind.label), sheet)
    if isinstance(kind, Categories):
        numbers = candidates(Variables(kind.label), sheet) if kind.numbers_when else []
        return [name for name in candidates(Group(kind.label), sheet) if name not in numbers] + numbers
    if isinstance(kind, Group | Factors):
        others = (c for c in sheet.with_row_names if c.kind != "group" and c.id not in in_sets and c.name)
        return [c.name for c in sheet.columns if c.kind == "group"] + [c.name for c in others if _has_codes(c)]
    numeric = [column for column in sheet.columns if column.kind == "number"]
    measured = [each.name for each in sheet.landmark_sets if each.role == "landmarks" and each.name in sets]
    return [
        *(sets if isinstance(kind, Variables) else ()),
        *(f"{name}.{measure}" for name in measured for measure in SIZE_MEASURES),
        *(column.name for column in numeric if column.id not in in_sets),
        *(column.name for column in numeric if column.id in in_sets),
    ]


def _has_codes(column: Column) -> bool:
    values = column.values[:2000] if column.kind == "number" else column.codes[:2000]
    present = values[values == values]
    different = len(set(present.tolist()))
    whole = bool((present % 1 == 0).all())
    return whole and 1 < different <= max(_MOST_CODES, len(present) // 2) and different < len(present)


def starting_values(
    owner: type[Configurable], sheet: Sheet, selected: Sequence[Column], remembered: Mapping[str, Any]
) -> dict[str, Any]:
    """From the selected columns; without a selection, from the last choices or else from the whole sheet."""
    declared = owner.declared()
    values = {name: None if option.required else option.default for name, option in declared.items()}
    numbers = _as_sets(sheet, [column for column in selected if column.kind == "number"])
    groups = [column.name for column in selected if column.kind == "group"]
    for name, value in remembered.items():
        kind = declared[name].kind
        if not isinstance(kind, Rows | Levels) and _exists(sheet, kind.mentions(value)):
            values[name] = value

    def is_open(option: Declared) -> bool:
        return option.name not in remembered or values[option.name] != remembered[option.name]

    singles = [option for option in declared.values() if isinstance(option.kind, Variable) and not option.kind.rare]
    singles = [option for option in singles if option.required]
    lists = [option for option in declared.values() if isinstance(option.kind, Variables) and not option.kind.rare]
    factor_lists = [option for option in lists if isinstance(option.kind, Factors)]
    counted = [o for o in lists if isinstance(o.kind, Categories) and not o.kind.are_numbers(values)]
    lists = [option for option in lists if option not in factor_lists + counted]
    models = [option for option in declared.values() if isinstance(option.kind, Terms)]
    pool = numbers or _measurements(sheet)
    response = None
    for option in (option for option in declared.values() if isinstance(option.kind, Outcome)):
        if selected or is_open(option):
            values[option.name] = _outcome(sheet, selected)
        response = values[option.name]
        pool, groups = ([name for name in names if name != response] for names in (pool, groups))
    regressors: list[str] = []
    if models and lists and isinstance(kind := lists[0].kind, Variables) and kind.predicted:
        # Several responses are regressed on a shape's own size, or on the last of the columns.
        if shape := next((name for name in pool if sheet.landmark_set(name)), None):
            pool, regressors = [shape], [name for name in numbers if name != shape] or [f"{shape}.size"]
        elif len(pool) > kind.at_least:
            pool, regressors = pool[:-1], pool[-1:]
    for option in singles:
        if numbers or is_open(option):
            spare = [f"{name}.size" if sheet.landmark_set(name) else name for name in pool]
            take = -1 if lists or models else 0  # beside a list of columns, the single one is the last selected
            values[option.name] = spare[take] if spare else None
            pool = pool[1:] if take == 0 else pool[:-1]
    for option in lists[:1]:
        if numbers or is_open(option):
            values[option.name] = _columns(option, sheet, pool, bool(numbers), bool(groups) or bool(sheet.group_column))
        if (
            (numbers or is_open(option))
            and len(lists) > 1
            and lists[1].required
            and not isinstance(option.kind, Landmarks)
        ):
            values[option.name], values[lists[1].name] = _two_blocks(sheet, pool)

    spare_groups = groups or [column.name for column in sheet.columns if column.kind == "group"]
    spare_groups = [name for name in spare_groups if name != response]
    for option in counted:
        assert isinstance(option.kind, Categories)
        if selected or is_open(option):
            usual = candidates(Group(option.kind.label), sheet)[: option.kind.usually]
            values[option.name] = tuple([column.name for column in selected] or usual)[: option.kind.at_most] or None
        spare_groups = [name for name in spare_groups if name not in (values[option.name] or ())]
    for option in factor_lists:
        if groups or is_open(option):
            assert isinstance(option.kind, Factors)
            values[option.name] = tuple(spare_groups[: option.kind.at_most]) or None
    for option in models:
        if numbers or groups or is_open(option):
            covariates = (
                regressors if lists else [f"{name}.size" if sheet.landmark_set(name) else name for name in pool]
            )
            names = [*covariates[: None if numbers else 1], *(groups or spare_groups[: not (numbers and covariates)])]
            values[option.name] = tuple(spell_term([Part(name)]) for name in names) or None
    two_columns = any(len(values[option.name] or ()) == 2 for option in lists[:1])
    for name, option in declared.items():
        kind = option.kind
        if (
            isinstance(kind, Group)
            and not kind.rare
            and (groups or is_open(option) or kind.offered == "unless two columns")
        ):
            offered = kind.offered == "always" or (kind.offered == "unless two columns" and not two_columns)
            if spare_groups and (groups or offered or option.required):
                values[name], *spare_groups = spare_groups
            elif numbers or is_open(option):
                values[name] = None
    return values


def _columns(option: Declared, sheet: Sheet, pool: list[str], selected: bool, grouped: bool) -> tuple[str, ...] | None:
    kind = option.kind
    assert isinstance(kind, Variables)
    if isinstance(kind, Landmarks):
        return tuple(([name for name in pool if sheet.landmark_set(name)] or candidates(kind, sheet))[:1]) or None
    if not selected:
        sets = [name for name in pool if sheet.landmark_set(name)]
        if kind.usually:
            pool = [f"{name}.size" if name in sets else name for name in pool]
            pool = pool[: max(kind.at_least, 1) if grouped else kind.usually]
        elif sets:
            pool = sets[:1]
    return tuple(pool[: kind.at_most]) or None


def _outcome(sheet: Sheet, selected: Sequence[Column]) -> str | None:
    """A column with two values: a selected one, or else any. Failing that, groups to choose two from, or counts."""
    in_sets = {column_id for each in sheet.landmark_sets for column_id in each.column_ids}
    usable = [c for c in (*reversed(selected), *sheet.columns) if c.kind != "text" and c.id not in in_sets]
    two = (c for c in usable if (c.kind == "group" or _has_codes(c)) and len(c.groups.levels) == 2)
    return next((c.name for c in chain(two, (c for c in usable if c.kind == "group"), usable)), None)


def coded_numbers(sheet: Sheet) -> list[str]:
    """Number columns with so few whole values that they may be codes of groups."""
    coded = (c for c in map(sheet.column, candidates(Group(""), sheet)) if c.kind == "number")
    return [column.name for column in coded if 2 < len(column.groups.levels) <= _MOST_GROUP_CODES]


def _two_blocks(sheet: Sheet, pool: list[str]) -> tuple[tuple[str, ...] | None, tuple[str, ...] | None]:
    """A landmark set against the rest, or against its own size; otherwise the two halves."""
    if shape := next((name for name in pool if sheet.landmark_set(name)), None):
        return (shape,), tuple(name for name in pool if name != shape) or (f"{shape}.size",)
    half = (len(pool) + 1) // 2
    return tuple(pool[:half]) or None, tuple(pool[half:]) or None


def _measurements(sheet: Sheet) -> list[str]:
    return _as_sets(
        sheet, [column for column in sheet.columns if column.kind == "number" and not column.blank[:2000].all()]
    )


def _as_sets(sheet: Sheet, columns: Sequence[Column]) -> list[str]:
    """Their names, with a landmark set in the place of its columns where all of those are there."""
    ids = {column.id for column in columns}
    whole = [each for each in sheet.landmark_sets if ids.issuperset(each.column_ids) and sheet.landmark_set(each.name)]
    set_of = {column_id: each.name for each in whole for column_id in each.column_ids}
    return list(dict.fromkeys(set_of.get(column.id, column.name) for column in columns))


def _exists(sheet: Sheet, names: Sequence[str]) -> bool:
    try:
        return all(sheet.columns_behind(name) for name in names)
    except InputError:
        return False
