"""Edits of a sheet. Each returns a new sheet that shares what it did not change."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from gmdesk.core.arrays import Ints
from gmdesk.core.column import Column, Kind, letters
from gmdesk.core.errors import InputError
from gmdesk.core.formula import Formula
from gmdesk.core.groups import Level
from gmdesk.core.landmarks import LandmarkSet, coordinate_names
from gmdesk.core.limits import require_cells
from gmdesk.core.report import NewColumns
from gmdesk.core.sheet import Sheet
from gmdesk.core.spelling import DecimalMark, decimal_question, has_two_readings, is_identifier
from gmdesk.core.words import distinct, listing, quoted


def grown(sheet: Sheet, rows: int, columns: int) -> Sheet:
    """With at least so many rows and columns."""
    require_cells(max(rows, len(sheet)), max(columns, len(sheet.columns)))
    if rows > len(sheet):
        sheet = insert_rows(sheet, len(sheet), rows - len(sheet))
    if columns > len(sheet.columns):
        sheet = insert_columns(sheet, len(sheet.columns), columns - len(sheet.columns))
    return sheet


def with_column(sheet: Sheet, index: int, column: Column) -> Sheet:
    old = sheet.columns[index]
    columns = (*sheet.columns[:index], column, *sheet.columns[index + 1 :])
    # Looking for landmark sets reads every name, which an edit of a cell must not wait for.
    same = (old.id, old.name, old.kind) == (column.id, column.name, column.kind)
    return replace(sheet, columns=columns) if same else sheet.with_columns(columns)


def set_cell(sheet: Sheet, row: int, index: int, text: str, decimal: DecimalMark = ".", sure: bool = False) -> Sheet:
    """As typed. The first thing in an empty column decides its kind.

    1.310 with the other mark than `decimal` is ambiguous, unless the user is `sure` of the mark.
    """
    sheet, text = grown(sheet, row + 1, index + 1), text.strip()
    column = sheet.columns[index]
    if column.kind == "number" and has_two_readings(text) and decimal not in text and not sure:
        raise decimal_question(text)
    cell = Column.of_texts("", "number", [text], decimal)
    if (cell.flagged[0] or is_identifier(text)) and column.kind == "number" and column.blank.all():
        column = replace(column, kind="text" if is_identifier(text) else "group")
    return with_column(sheet, index, column.put(slice(row, row + 1), cell))


def clear_cells(sheet: Sheet, blocks: Iterable[tuple[Ints, Iterable[int]]]) -> Sheet:
    return fill_cells(sheet, blocks, Column.empty("", 1))


def fill_cells(sheet: Sheet, blocks: Iterable[tuple[Ints, Iterable[int]]], cell: Column) -> Sheet:
    """Each block is some rows of some columns."""
    columns = list(sheet.columns)
    for rows, indexes in blocks:
        for index in indexes:
            columns[index] = columns[index].put(rows, cell)
    return replace(sheet, columns=tuple(columns))


def set_row_names(sheet: Sheet, start: int, names: Column) -> Sheet:
    sheet = grown(sheet, start + len(names), 0)
    column = sheet.row_names
    if column is None:
        column = replace(Column.empty(distinct(["id"], sheet.by_name)[0], len(sheet)), kind="text")
    return replace(sheet, row_names=column.put(slice(start, start + len(names)), names))


def rename_column(sheet: Sheet, index: int, name: str) -> Sheet:
    sheet, name = grown(sheet, 0, index + 1), " ".join(name.split())
    if not name:
        raise InputError("A column needs a name.")
    if name in sheet.by_name and sheet.by_name[name] is not sheet.columns[index]:
        raise InputError(f"There is already a column {quoted(name)}.")
    return with_column(sheet, index, replace(sheet.columns[index], name=name))


def set_kind(sheet: Sheet, indexes: Iterable[int], kind: Kind) -> Sheet:
    chosen = set(indexes)
    return sheet.with_columns(replace(c, kind=kind) if i in chosen else c for i, c in enumerate(sheet.columns))


def insert_rows(sheet: Sheet, at: int, number: int) -> Sheet:
    require_cells(len(sheet) + number, len(sheet.columns))
    return sheet.take(np.insert(np.arange(len(sheet)), at, np.full(number, -1)))


def remove_rows(sheet: Sheet, rows: Ints) -> Sheet:
    kept = sheet.take(np.delete(np.arange(len(sheet)), rows))
    if not (sheet.origin or any(each.read for each in sheet.derivations)):
        return kept
    # Made columns lose these rows together with their sources, which edits neither.
    gone = sheet.take(np.unique(rows))
    plain = {column.id: replace(column, missing_codes=()) for column in gone.with_row_names}
    derivations = (
        replace(
            each,
            made=each.made and each.made.without(plain, gone.row_ids),
            read=tuple(one.without(gone.by_id, gone.row_ids) if each.follows == "row" else one for one in each.read),
        )
        for each in sheet.derivations
    )
    if (origin := sheet.origin) and origin.made:
        origin = replace(origin, made=origin.made.without(plain, gone.row_ids))
    return replace(kept, derivations=tuple(derivations), origin=origin)


def insert_columns(sheet: Sheet, at: int, number: int) -> Sheet:
    require_cells(len(sheet), len(sheet.columns) + number)
    unused = (name for i in range(at, at + number + len(sheet.by_name)) if (name := letters(i)) not in sheet.by_name)
    new = [Column.empty(next(unused), len(sheet)) for _ in range(number)]
    return sheet.with_columns([*sheet.columns[:at], *new, *sheet.columns[at:]])


def remove_columns(sheet: Sheet, indexes: Iterable[int]) -> Sheet:
    chosen = set(indexes)
    return sheet.with_columns(column for index, column in enumerate(sheet.columns) if index not in chosen)


def append_columns(sheet: Sheet, columns: Sequence[Column]) -> Sheet:
    require_cells(len(sheet), len(sheet.columns) + len(columns))
    names = distinct((column.name for column in columns), sheet.by_name)
    return sheet.with_columns([*sheet.columns, *(replace(c, name=n) for c, n in zip(columns, names, strict=True))])


def send_to_sheet(sheet: Sheet, new: NewColumns) -> Sheet:
    """Each value goes to its specimen's row, wherever that is now."""
    if new.row_ids is None:
        length = len(new.columns[0])
        sheet = grown(sheet, length, 0)
        rows = np.where(np.arange(len(sheet)) < length, np.arange(len(sheet)), -1)
        return append_columns(sheet, [column.take(rows).copy() for column in new.columns])
    source = np.full(max(sheet.last_row_id, int(new.row_ids.max())) + 1, -1)
    source[new.row_ids] = np.arange(len(new.row_ids))
    columns = [column.take(source[sheet.row_ids]).copy() for column in new.columns]
    return _append_set(sheet, columns, new.landmarks) if new.landmarks else append_columns(sheet, columns)


def _append_set(sheet: Sheet, columns: list[Column], landmarks: LandmarkSet) -> Sheet:
    """Coordinates whose names are taken get another prefix, since `x1 (2)` would not be one."""
    name, number = landmarks.name, 1
    while any(column.name in sheet.by_name for column in columns):
        number += 1
        name = f"{landmarks.name}{number}"
        names = coordinate_names(name, landmarks.count, landmarks.dimension)
        columns = [replace(column, name=each) for column, each in zip(columns, names, strict=False)]
    sheet, ids = append_columns(sheet, columns), tuple(column.id for column in columns)
    sets = (
        replace(landmarks, name=each.name, column_ids=ids)
        if each.column_ids == ids and each.count == landmarks.count
        else each
        for each in sheet.landmark_sets
    )
    return replace(sheet, landmark_sets=tuple(sets))


def exclude_rows(sheet: Sheet, rows: Ints, excluded: bool = True) -> Sheet:
    mask = sheet.excluded.copy()
    mask[rows] = excluded
    return replace(sheet, excluded=mask)


def column_as_row_names(sheet: Sheet, index: int) -> Sheet:
    """The names that the rows had become a column in its place."""
    old = (
        []
        if sheet.row_names is None
        else [replace(sheet.row_names, name=sheet.row_names.name or distinct(["id"], sheet.by_name)[0])]
    )
    columns = [*sheet.columns[:index], *old, *sheet.columns[index + 1 :]]
    return replace(sheet.with_columns(columns), row_names=replace(sheet.columns[index], kind="text"))


def row_names_as_column(sheet: Sheet) -> Sheet:
    if (names := sheet.row_names) is None:
        return sheet
    column = replace(names, name=names.name or distinct(["id"], sheet.by_name)[0])
    return replace(sheet, row_names=None).with_columns([column, *sheet.columns])


def first_row_as_header(sheet: Sheet) -> Sheet:
    if not len(sheet):
        return sheet
    names = distinct(" ".join(column.text(0).split()) or column.name for column in sheet.with_row_names)
    columns = [replace(column, name=name) for column, name in zip(sheet.with_row_names, names, strict=True)]
    row_names = None if sheet.row_names is None else columns.pop(0)
    sheet = remove_rows(replace(sheet, row_names=row_names).with_columns(columns), np.array([0]))
    return sheet.with_columns(replace(each, kind="number") if _holds_numbers(each) else each for each in sheet.columns)


def _holds_numbers(column: Column) -> bool:
    as_numbers = replace(column, kind="number")
    identifiers = any(map(is_identifier, column.texts))
    return bool((~np.isnan(column.numbers)).sum() > as_numbers.flagged.sum()) and not identifiers


def header_as_first_row(sheet: Sheet, decimal: DecimalMark = ".") -> Sheet:
    sheet = insert_rows(sheet, 0, 1)
    columns = [c.put(slice(0, 1), Column.of_texts("", "text", [c.name], decimal)) for c in sheet.with_row_names]
    row_names = None if sheet.row_names is None else replace(columns.pop(0), name="id")
    return replace(sheet, row_names=row_names).with_columns(replace(c, name=letters(i)) for i, c in enumerate(columns))


def fill_down(sheet: Sheet, blocks: Iterable[tuple[Ints, Iterable[int]]]) -> Sheet:
    """The first row of each block into the rest. A block of one row takes the row above it, as in Excel."""
    columns = list(sheet.columns)
    for rows, indexes in blocks:
        for index in indexes if len(rows) else ():
            source = rows[:1] if len(rows) > 1 else np.maximum(rows - 1, 0)
            columns[index] = columns[index].put(rows, columns[index].take(source))
    return replace(sheet, columns=tuple(columns))


def sort_rows(sheet: Sheet, indexes: Sequence[int], descending: bool = False) -> Sheet:
    """By these columns, or by the row names if there are none. Missing values come last, and ties keep their order."""
    keys = []
    for column in [sheet.columns[index] for index in indexes] or sheet.with_row_names[: sheet.row_names is not None]:
        key = (
            column.values if column.kind == "number" else np.where(column.groups.codes < 0, np.nan, column.groups.codes)
        )
        keys.append(-key if descending else key)
    return sheet.take(np.lexsort(keys[::-1] or [sheet.row_ids]))


def restore_order(sheet: Sheet) -> Sheet:
    return sheet.take(np.argsort(sheet.row_ids))


def move_rows(sheet: Sheet, rows: Ints, to: int) -> Sheet:
    """So that the first of them is at `to`."""
    return sheet.take(_moved(len(sheet), rows, to))


def move_columns(sheet: Sheet, indexes: Sequence[int], to: int) -> Sheet:
    return sheet.with_columns(sheet.columns[index] for index in _moved(len(sheet.columns), np.array(indexes), to))


def _moved(length: int, chosen: Ints, to: int) -> Ints:
    rest = np.delete(np.arange(length), chosen)
    return np.insert(rest, min(max(to, 0), len(rest)), chosen)


def set_missing_codes(sheet: Sheet, indexes: Iterable[int], codes: Sequence[float]) -> Sheet:
    chosen = set(indexes)
    columns = (replace(c, missing_codes=tuple(codes)) if i in chosen else c for i, c in enumerate(sheet.columns))
    return replace(sheet, columns=tuple(columns))


def set_levels(sheet: Sheet, index: int, levels: Sequence[Level]) -> Sheet:
    return with_column(sheet, index, replace(sheet.columns[index], levels=tuple(levels)))


def set_filter(sheet: Sheet, formula: str) -> Sheet:
    if formula:
        Formula(formula).on(sheet)  # refuses a misspelt group, which later edits need not
    return replace(sheet, filter=formula)


def without_rows_set_aside(sheet: Sheet) -> Sheet:
    """For files that have no way to mark a row as excluded."""
    if not len(rows := np.flatnonzero(sheet.set_aside)):
        return sheet
    notice = f"Left out, as excluded: {listing(sheet.names_of(rows))}."
    return replace(remove_rows(sheet, rows), notices=(*sheet.notices, notice))
