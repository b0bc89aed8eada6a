"""Where in a grid of cells the table is: titles above it, its header, and a row of units."""

import math
import re
from dataclasses import dataclass

import numpy as np

from gmdesk.core.arrays import Objects
from gmdesk.core.spelling import means_missing, parse_number

ROWS_LOOKED_AT = 80
_COLUMNS_LOOKED_AT = 120
_NAMES_HEADER = re.compile(
    r"|#|id|ids|no\.?|nr\.?|name|names|label|row\.?names|(?:specimen|sample)(?:[ ._-]?(?:id|no\.?|name|number))?",
    re.IGNORECASE,
)
_ANNOTATED = re.compile(r"[(\[<>~≈ ]*[0-9][0-9.,]*(?:[-–][0-9.,]+)?[*?!+)\] ]*")
_UNIT = re.compile(
    r"[(\[].*[)\]]|(?:[mckµ]?[mgl]|cc|in|ft|lbs?|px|deg|degrees|years?|yrs?|days?|s|°|%)[23²³]?|-", re.IGNORECASE
)


@dataclass(frozen=True)
class Layout:
    header: int | None
    first_data_row: int
    guessed: bool = False  # nothing but its place spoke for the header


def names_rows(header: str) -> bool:
    """Whether a first column under this header is meant to name the rows."""
    return _NAMES_HEADER.fullmatch(header) is not None


def is_annotated_number(text: str) -> bool:
    """Such as 181*, (139) or 375-400: no number, but no header either."""
    return _ANNOTATED.fullmatch(text) is not None


def find_layout(grid: Objects, header: bool | None = None) -> Layout:
    cells = [[str(cell).strip() for cell in row] for row in grid[:ROWS_LOOKED_AT, :_COLUMNS_LOOKED_AT].tolist()]
    filled = np.array([[bool(cell) for cell in row] for row in cells])
    numbers = np.array(
        [[is_annotated_number(cell) or not math.isnan(parse_number(cell)) for cell in row] for row in cells]
    )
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

        def likeness_to_header(row: int) -> tuple[bool, bool, int, int]:
            # The corner may be empty, and a word that recurs in its column is a value.
            texts = np.flatnonzero(words[row] & ~numeric)
            recurs = any(cells[row][at] == cells[other][at] for at in texts for other in rows[rows >= start])
            return not _is_units(cells[row], numeric), not recurs, int(words[row, 1:].sum()), -numbers[row].sum()

        named = max(above, key=likeness_to_header)
        units = named + 1 < len(cells) and _is_units(cells[named + 1], numeric)
        # Dashes alone say that no column has a unit, unless the file also has them for a missing specimen.
        units |= grid.shape[1] > 1 and [at for at, row in enumerate(cells) if _is_dashes(row)] == [named + 1]
        return Layout(named, named + 1 + units)
    if header or _is_header_by_itself(cells, first, rows[rows > first], numeric, numbers):
        return Layout(first, first + 1, guessed=not header and not names_rows(cells[first][0]))
    return Layout(None, int(rows[0]))


def _is_remark(row: list[str]) -> bool:
    # '#' alone heads a column of numbers, and '#12' is a specimen.
    return re.match(r"#(?:\s*[^\W\d]|#|\s+\S)", row[0]) is not None and not means_missing(row[0])


def _is_units(row: list[str], numeric: np.typing.NDArray[np.bool_]) -> bool:
    under_numbers = [cell for cell, is_numeric in zip(row, numeric, strict=True) if is_numeric and cell]
    return bool(set(under_numbers) - {"-"}) and all(_UNIT.fullmatch(cell) for cell in row if cell)


def _is_dashes(row: list[str]) -> bool:
    return any(row) and not any(cell.strip("-–—") for cell in row)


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
        if len(row) > 1 and names_rows(row[0]) and bool(row[0] or names_below):
            return True
        return _is_numbered_header(row, [cells[other] for other in below], numeric)
    if len(below) and all(
        re.search(r"[0-9]", cell) and _pattern(cell) == _pattern(under)
        for cell, under in zip(row, cells[below[0]], strict=True)
    ):
        return False  # A1 above A2
    recurs = any(cell and cell == cells[other][column] for other in below for column, cell in enumerate(row))
    return not recurs and not numbers[first].any()


def _is_numbered_header(row: list[str], below: list[list[str]], numeric: np.typing.NDArray[np.bool_]) -> bool:
    """Martin's numbers: whole, unlike the values under them, and beside words that are unlike those under them."""
    far, odd_words = [], []
    for cell, under, is_numeric in zip(row, zip(*below, strict=True), numeric, strict=False):
        if is_numeric:
            values, top = [value for value in map(parse_number, under) if value == value], parse_number(cell)
            far.append(
                bool(values) and top % 1 == 0 and not min(values) - abs(min(values)) / 2 <= top <= 2 * max(values)
            )
        elif any(under):
            odd_words.append(cell.isalpha() and cell not in under and _pattern(cell) not in map(_pattern, under))
    return any(odd_words) and sum(far) > len(far) / 2 and len(below) > 1


def _pattern(text: str) -> str:
    """Capitals, small letters and digits, each run as one sign."""
    return re.sub(
        r"(.)\1+",
        r"\1",
        "".join("9" if c.isdigit() else "A" if c.isupper() else "a" if c.isalpha() else c for c in text),
    )
