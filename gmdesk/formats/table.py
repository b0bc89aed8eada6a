"""A grid of cells, from any file or the clipboard, as a sheet."""

import re
import unicodedata
from dataclasses import replace

import numpy as np

from gmdesk.core.arrays import Objects
from gmdesk.core.column import letters
from gmdesk.core.errors import InputError
from gmdesk.core.progress import Progress, silent
from gmdesk.core.sheet import Sheet
from gmdesk.core.spelling import MARKS, DecimalMark, spell
from gmdesk.core.words import distinct, listing, quoted
from gmdesk.formats.cells import Cells, settle_case, settle_decimal_mark
from gmdesk.formats.inert_text import as_typed
from gmdesk.formats.layout import Layout, find_layout, names_rows
from gmdesk.formats.source import ReadOptions

_MOST_SPELLINGS = 500_000  # in a larger table they would take more memory than the numbers
_TOTAL = re.compile(r"(?i)((grand )?totals?|sum|mean|average|celkem|součet|průměr|summe|gesamt|mittelwert|ukupno):?")
_STATISTIC = re.compile(r"(?i)(n|count|s\.?[de]\.?|st\.? ?dev\.?|var(iance)?|cv|min(imum)?|max(imum)?|median|range):?")


def sheet_from_grid(
    name: str,
    grid: Objects,
    options: ReadOptions,
    likely_decimal: DecimalMark | None = None,
    stored_numbers: bool = False,
    progress: Progress = silent,
    layout: Layout | None = None,
) -> Sheet:
    """Cells are strings or, if `stored_numbers`, floats too."""
    padded, grid = grid, without_empty_margins(grid)
    if not grid.size:
        raise InputError("It holds no data.")
    layout = layout or find_layout(grid, options.header)
    header = [""] * grid.shape[1] if layout.header is None else list(map(header_text, grid[layout.header]))
    body = grid[layout.first_data_row :]
    if padded.shape[1] == 1 and layout.header is None:
        body = padded[: np.flatnonzero(padded[:, 0] != "")[-1] + 1]
    if grid.shape[1] > 1:  # in a single column, an empty row is a missing value
        empty = empty_rows(body)
        body = np.delete(body, empty, axis=0) if len(empty) else body
    cells: list[tuple[str, Cells]] = []
    notices = _skipped_lines(grid, layout)
    for index, title in enumerate(header):
        progress(index / len(header))
        column = Cells(title or letters(len(cells)), body[:, index], stored_numbers, drop_unit=True)
        if '"' in column.texts:
            column = Cells(column.name, _dittos_filled(body[:, index]), stored_numbers, drop_unit=True)
            notices.append(f"In {column.name}, a ditto mark was read as the value above it.")
        if title or any(column.texts) or not np.isnan(column.numbers).all():
            cells.append((title, column))
    settle_decimal_mark([column for _, column in cells], MARKS.get(options.decimal or ""), likely_decimal)

    if not cells:
        raise InputError("It holds no data.")
    row_names = None
    named = options.row_names
    if named is None:
        title, first = cells[0]
        header_says = layout.header is not None and names_rows(title)
        named = len(cells) > 1 and _names_the_rows(first.kind, len(first.texts), len(body), header_says)
    if named:
        title, first = cells.pop(0)
        row_names = replace(first.column("text"), name=title)
    wanted = [title or letters(index) for index, (title, _) in enumerate(cells)]
    names = distinct(wanted, [row_names.name] if row_names is not None else [])
    columns = [
        settle_case(replace(column.column(keep_spellings=grid.size <= _MOST_SPELLINGS), name=new), options.group_case)
        for new, (_, column) in zip(names, cells, strict=True)
    ]
    notices += [f"{column.name} is in {column.unit}." for _, column in cells if column.unit]
    if with_na := [column.name for column in columns if column.kind == "group" and "NA" in column.groups.names]:
        way_out = "change it to ? under Edit > Find and replace, with Whole cell ticked"
        notices.append(f"NA is a group in {listing(with_na)}. If it means 'missing', {way_out}.")
    if layout.guessed:
        notices.append("The first row was taken for column names. If it is data, Edit > Columns moves it back.")
    if renamed := [quoted(new) for old, new in zip(wanted, names, strict=True) if old != new]:
        notices.append(f"Repeated column names became {listing(renamed)}.")
    mark = "comma" if any(column.decimal == "," for _, column in cells if column.kind == "number") else "point"
    read_as = f"decimal {mark}, {'no' if layout.header is None else 'a'} header and {'' if named else 'no '}row names"
    return _with_totals_excluded(replace(Sheet.of(name, columns, row_names, notices=notices), read_as=read_as), body)


def _dittos_filled(cells: Objects) -> Objects:
    return cells[np.maximum.accumulate(np.where(cells == '"', 0, np.arange(len(cells))))]


def header_text(cell: object) -> str:
    text = spell(cell) if isinstance(cell, float) else as_typed(str(cell))
    return " ".join(unicodedata.normalize("NFC", text).split())


def empty_rows(grid: Objects) -> np.typing.NDArray[np.intp]:
    rows = np.flatnonzero(grid[:, 0] == "")
    for column in range(1, grid.shape[1]):
        if not len(rows):
            break
        rows = rows[grid[rows, column] == ""]
    return rows


def without_empty_margins(grid: Objects) -> Objects:
    if not grid.size:
        return grid
    rows, columns = (np.delete(np.arange(len(each)), empty_rows(each)) for each in (grid, grid.T))
    return grid[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1] if len(rows) else grid[:0]


def with_first_as_row_names(sheet: Sheet, wanted: bool | None) -> Sheet:
    """For formats whose columns come typed."""
    if wanted is None and len(sheet.columns) > 1:
        first = sheet.columns[0]
        wanted = _names_the_rows(first.kind, len(first.groups.levels), len(sheet), names_rows(first.name))
    if not (wanted and sheet.columns):
        return sheet
    return replace(sheet.with_columns(sheet.columns[1:]), row_names=replace(sheet.columns[0], kind="text"))


def _names_the_rows(kind: str, different: int, rows: int, header_says: bool) -> bool:
    return (header_says or kind == "text") and (different > rows / 2 or not rows)


def _skipped_lines(grid: Objects, layout: Layout) -> list[str]:
    rows = (grid[row] for row in range(layout.first_data_row) if row != layout.header)
    lines = (" ".join(filter(None, map(header_text, row))) for row in rows)
    return [f"Not read as data: {line}" for line in lines if line]


def _with_totals_excluded(sheet: Sheet, body: Objects) -> Sheet:
    """A last row called Total or Mean is no specimen. It stays in the sheet, where it can be included again."""
    labels = [header_text(cell) for cell in body[-12:, 0]]
    totals = 0
    while totals < len(labels) - 2 and any(each.fullmatch(labels[-1 - totals]) for each in (_TOTAL, _STATISTIC)):
        totals += 1
    if (
        not totals
        or not any(map(_TOTAL.fullmatch, labels[-totals:]))
        or np.isin(labels[-totals:], body[:-totals, 0].astype(str)).any()
    ):
        return sheet
    excluded = np.arange(len(sheet)) >= len(sheet) - totals
    notice = f"Excluded as no specimen: {listing(map(quoted, labels[-totals:]))}."
    return replace(sheet, excluded=excluded, notices=(*sheet.notices, notice))
