"""NTSYS matrices, and IDAV Landmark's .dta files, which are one kind of them."""

import math
import re
from dataclasses import dataclass
from typing import BinaryIO

import numpy as np

from gmdesk.core.arrays import Floats
from gmdesk.core.column import Column, letters
from gmdesk.core.errors import InputError
from gmdesk.core.landmarks import DEFAULT_SET
from gmdesk.core.progress import Progress, silent, tracked
from gmdesk.core.sheet import Sheet
from gmdesk.core.spelling import parse_number
from gmdesk.core.words import distinct
from gmdesk.formats.configurations import Configuration, Digitised, dimension_of, miscount, numbers_in
from gmdesk.formats.landmark_output import left_behind, main_set, one_word, point_lines, write_lines
from gmdesk.formats.source import Source

_HEADER = re.compile(
    r"1\s+(?P<rows>\d{1,9})(?P<row_labels>[LB]?)\s+(?P<columns>[1-9]\d{0,8})(?P<column_labels>L?)\s+"
    r"(?:0(?:\s+-?[\d.]+)??|1\s+(?P<code>\S+?))(?:\s+dim\s*=\s*(?P<dim>[23]))?",
    re.IGNORECASE,
)


@dataclass(frozen=True, eq=False)
class Matrix:
    values: Floats
    row_names: list[str]
    column_names: list[str]
    dimension: int | None
    notices: list[str]


def recognises(source: Source) -> bool:
    lines = _lines(source.head)
    if not lines or not (header := _HEADER.fullmatch(lines[0])):
        return False
    # Otherwise the first line of a plain table, 1 2 3 0, would do.
    marked = header["row_labels"] or header["dim"] or source.head.lstrip().startswith(('"', "'"))
    return bool(marked) or source.path.suffix.lower() in (".nts", ".dta")


def read(source: Source) -> Sheet | Digitised:
    matrix = read_matrix(source.text, source.progress)
    values, (rows, columns) = matrix.values, matrix.values.shape
    chosen = source.options.dimensions or ("table" if matrix.column_names else None)
    dimension = matrix.dimension or dimension_of(columns, chosen, may_be_table=True)
    if dimension is None:
        names = distinct(matrix.column_names or map(letters, range(columns)), ["id"])
        row_names = Column.of_texts("id", "text", matrix.row_names) if matrix.row_names else None
        return Sheet.of(source.path.stem, map(Column.of_numbers, names, values.T), row_names, notices=matrix.notices)
    if columns == dimension:
        return Digitised.of_one(source.path.stem, values, matrix.row_names, matrix.notices)
    if columns % dimension:
        raise InputError(f"Its {columns} columns cannot be landmarks in {dimension}D.")
    names = matrix.row_names or ([source.path.stem] if rows == 1 else [str(row + 1) for row in range(rows)])
    points = values.reshape(rows, -1, dimension)
    specimens = [Configuration(name, {DEFAULT_SET: each}) for name, each in zip(names, points, strict=True)]
    return Digitised(specimens, matrix.notices)


def read_matrix(text: str, progress: Progress = silent) -> Matrix:
    first, *lines = _lines(text)
    header = _HEADER.fullmatch(first)
    assert header is not None
    rows, columns, style = int(header["rows"]), int(header["columns"]), header["row_labels"].upper()
    row_names: list[str] = []
    if style == "L":
        row_names, lines = _leading_labels(lines, rows, columns * bool(header["column_labels"]), columns)
    words = " ".join(lines).split()
    column_names = words[:columns] if header["column_labels"] else []
    del words[: len(column_names)]
    width = columns + (style == "B")
    if len(words) % width or not words:
        raise InputError(f"Its {len(words)} values do not make rows of {width}, as its header says they should.")
    if style == "B":
        row_names = words[::width]
        del words[::width]
    code = header["code"] or ""
    values = numbers_in(words, "The matrix", progress, code).reshape(-1, columns)
    values[values == parse_number(code)] = math.nan
    if row_names and len(row_names) != len(values):
        raise InputError(f"It has {len(row_names)} names for {len(values)} rows of values.")
    dimension = int(header["dim"]) if header["dim"] else None
    return Matrix(values, row_names, column_names, dimension, miscount("rows", rows, len(values)))


def _leading_labels(lines: list[str], declared: int, column_labels: int, columns: int) -> tuple[list[str], list[str]]:
    """Labels are words, or whole lines in .dta files. They may be numbers, and fewer or more than declared."""
    counts = np.cumsum([len(line.split()) for line in lines])
    total = int(counts[-1]) - column_labels if lines else 0
    if declared < len(lines) and total - counts[declared - 1] == declared * columns:
        return lines[:declared], lines[declared:]
    found = total // (columns + 1) if total % (columns + 1) == 0 else declared
    words = " ".join(lines).split()
    return words[:found], words[found:]


def _lines(text: str) -> list[str]:
    stripped = (line.strip() for line in text.replace("\x1a", "").split("\n"))
    return [line for line in stripped if line and not line.startswith(('"', "'"))]


def write(sheet: Sheet, stream: BinaryIO, progress: Progress) -> list[str]:
    """Landmarks if the sheet has them, and otherwise its number columns."""
    if sheet.landmark_sets:
        main, points = main_set(sheet)
        labels, ending, notices = [], f" dim={main.dimension}", left_behind(sheet, [main])
    else:
        numeric = [column for column in sheet.columns if column.kind == "number"]
        if not numeric:
            raise InputError("NTS holds numbers, and the sheet has none; save it as CSV or xlsx.")
        points = np.column_stack([column.values for column in numeric])[:, :, None]
        labels, ending = [one_word(column.name) for column in numeric], ""
        notices = left_behind(sheet, [], (column.name for column in numeric))
    code = next(text for nines in range(4, 400) if float(text := "9" * nines) not in points)
    flag = f"1 {code}" if np.isnan(points).any() else "0"
    lines = [
        f"1 {len(sheet)}L {points[0].size if len(sheet) else 1}{'L' * bool(labels)} {flag}{ending}",
        *(one_word(sheet.row_name(row)).lstrip("\"'") or "?" for row in range(len(sheet))),
        *([" ".join(labels).lstrip("\"'")] if labels else []),
    ]
    write_lines(stream, lines)
    for each in tracked(points, progress):
        write_lines(stream, point_lines(each, " ".join([code] * points.shape[2])))
    return notices
