"""Where in a grid of cells the table is: titles above it, its header, and a row of units."""

import math
import re
from dataclasses import dataclass

import numpy as np

from gmdesk.core.arrays import Objects
from gmdesk.core.spelling import means_missing, parse_number

_ROWS_LOOKED_AT = 80
_COLUMNS_LOOKED_AT = 120
_NAMES_HEADER = re.compile(
    r"|#|id|ids|no\.?|nr\.?|name|names|label|row\.?names|(?:specimen|sample)(?:[ ._-]?(?:id|no\.?|name|number))?",
    re.IGNORECASE,
)
_UNIT = re.compile(
    r"[(\[].*[)\]]|(?:[mckµ]?[mgl]|cc|in|ft|lbs?|px|deg|degrees|years?|yrs?|days?|s|°|%)[23²³]?|-", re.IGNORECASE
)


@dataclass(frozen=True)
class Layout:
    header: int | None
    first_data_row: int


def names_rows(header: str) -> bool:
    """Whether a first column under this header is meant to name the rows."""
    return _NAMES_HEADER.fullmatch(header) is not None


def find_layout(grid: Objects, header: bool | None = None) -> Layout:
    cells = [[str(cell).strip() for cell in row] for row in grid[:_ROWS_LOOKED_AT, :_COLUMNS_LOOKED_AT].tolist()]
    filled = np.array([[bool(cell) for cell in row] for row in cells])
    numbers = np.array([[not math.isnan(parse_number(cell)) for cell in row] for row in cells])
    words = np.array([[not means_missing(cell) for cell in row] for row in cells]) & ~numbers
    widths = filled.sum(axis=1)
    remarks = np.array([_is_remark(row) for row in cells])
    rows = np.flatnonzero((widths > 0) & ~remarks)
    if not len(rows):
        rows = np.flatnonzero(widths > 0)
    if not len(rows) or header is False:
        return Layout(None, int(rows[0]) if len(rows) else 0)

    body = rows[len(rows) // 2 :] if len(rows) > 2 else rows[1:]
    numeric = numbers[body].sum(axis=0) > words[body].sum(axis=0)
    if not numeric.any():
        numeric = numbers[rows[1:]].sum(axis=0) > words[rows[1:]].sum(axis=0)
    # A title is much narrower than the table below it.
    wide = rows[widths[rows] > np.median(widths[body]) / 2] if len(body) else rows
    first = int(wide[0])
    worded, numbered = (kind[:, numeric].sum(axis=1) for kind in (words, numbers))
    start = next((int(row) for row in wide if numbered[row] > worded[row]), len(cells))
    above = [int(row) for row in rows if row < start and worded[row] > numbered[row]]
    if numeric.any() and above:
        named = max(
            above,
            key=lambda row: (not _is_units(cells[row], numeric), len(set(cells[row]) - {""}), -numbers[row].sum()),
        )
        units = named + 1 < len(cells) and _is_units(cells[named + 1], numeric)
        return Layout(named, named + 1 + units)
    if header or _is_header_by_itself(cells, first, rows[rows > first], numeric, numbers):
        return Layout(first, first + 1)
    return Layout(None, int(rows[0]))


def _is_remark(row: list[str]) -> bool:
    # '#' alone heads a column of numbers, and '#12' is a specimen.
    return re.match(r"#(?:\s*[^\W\d]|#|\s+\S)", row[0]) is not None and not means_missing(row[0])


def _is_units(row: list[str], numeric: np.typing.NDArray[np.bool_]) -> bool:
    under_numbers = [cell for cell, is_numeric in zip(row, numeric, strict=True) if is_numeric and cell]
    return bool(set(under_numbers) - {"-"}) and all(_UNIT.fullmatch(cell) for cell in row if cell)


def _is_header_by_itself(
    cells: list[list[str]],
    first: int,
    below: np.typing.NDArray[np.intp],
    numeric: np.typing.NDArray[np.bool_],
    numbers: np.typing.NDArray[np.bool_],
) -> bool:
    """For a first row that does not stand out as words above numbers."""
    row = cells[first]
    if numeric.any():  # years or landmark numbers as column names
        names_below = len(below) and not numeric[0] and all(cells[other][0] for other in below)
        return len(row) > 1 and names_rows(row[0]) and bool(row[0] or names_below)
    recurs = any(cell and cell == cells[other][column] for other in below for column, cell in enumerate(row))
    return not recurs and not numbers[first].any()
