"""CSV, TSV and columns of text."""

import csv
import io
import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice, repeat
from typing import BinaryIO

import numpy as np

from gmdesk.core.arrays import Objects
from gmdesk.core.column import Column
from gmdesk.core.errors import AmbiguousInput, InputError
from gmdesk.core.lazy import pandas
from gmdesk.core.limits import MAX_CELLS, require_cells
from gmdesk.core.progress import Progress, silent, stage, tracked
from gmdesk.core.sheet import Sheet
from gmdesk.core.spelling import DecimalMark, means_missing, parse_number
from gmdesk.core.words import quoted
from gmdesk.formats import morphoj
from gmdesk.formats.cells import FEW_ROWS
from gmdesk.formats.inert_text import for_text_file, inert
from gmdesk.formats.layout import ROWS_LOOKED_AT, find_layout, names_rows
from gmdesk.formats.source import SEPARATORS, Source
from gmdesk.formats.table import sheet_from_grid

_ROWS_AT_ONCE, _CELLS_AT_ONCE = 50_000, 1_000_000
_LIKELY_DECIMAL: dict[str, DecimalMark] = {",": ".", ";": ",", "\t": ".", " ": ".", "|": ".", "\x1f": "."}


def read(source: Source) -> Sheet:
    text, options = source.text, source.options
    separator = SEPARATORS.get(options.separator or "")
    if text.startswith("```"):  # as a chat or a notebook shows a table
        text = re.sub(r"\A```.*\n|```\s*\Z", "", text)
    if declared := re.match(r'"?sep=(.)"?[,;\t]*\n', text):  # Excel's own hint
        text, separator = text[declared.end() :], separator or declared[1]
    separator = separator or find_separator(text)
    grid = split(text, separator, progress=stage(source.progress, 0, 0.5))
    grid = _with_header_over_its_columns(grid, text, separator, options.header)
    likely = _LIKELY_DECIMAL.get(separator)
    sheet = sheet_from_grid(source.path.stem, grid, options, likely, progress=stage(source.progress, 0.5, 1))
    name = next((key for key, sign in SEPARATORS.items() if sign == separator), separator)
    sheet = replace(sheet, read_as=f"encoding {source.encoding}, separator {name}, {sheet.read_as}")
    return morphoj.with_landmarks(sheet, options.dimensions)


def find_separator(text: str) -> str:
    """The usual separator that most lines have or, failing that, spaces."""
    lines = [line[:100_000] for line in text[:600_000].split("\n", 200)[:200] if line.strip()]
    lines = [line for line in lines if not line.startswith("#")] or lines
    if not lines:
        return SEPARATORS["none"]
    unquoted = [re.sub(r'"[^"]*"', "x", line) for line in lines]
    if all(_is_value(line) for line in lines[1:]) and len(lines) > 1:
        if all(" " in line.strip() for line in lines) and not re.search(r"[,\t;]", lines[0]):
            ways = {"none": "one number with a space in it", "space": "several columns"}
            raise AmbiguousInput(f"A line such as {quoted(lines[1])} could be one number or more.", "separator", ways)
        if "," not in lines[0] or not _is_value(lines[0]):
            if not re.search(r"[,\t;]", lines[0]):
                return SEPARATORS["none"]
        else:
            raise AmbiguousInput(
                f"A line such as {quoted(lines[0])} could be one number or two.",
                "separator",
                {"none": "one number with a decimal comma", "comma": "two columns"},
            )
    # Decimal commas, and semicolons in remarks, are absent from the header at least.
    lines_with_each = {sign: sum(sign in line for line in unquoted) for sign in "\t;|,"}
    if lines_with_each["\t"] > len(lines) / 2:
        return "\t"
    separator = max(lines_with_each, key=lines_with_each.__getitem__)
    if lines_with_each[separator] > len(lines) / 2 or (len(lines) == 2 and separator in unquoted[0]):
        return separator
    fields, lines_with = Counter(len(line.split()) for line in unquoted).most_common(1)[0]
    has_numbers = any(map(_is_value, unquoted[-1].split()))
    return " " if fields > 1 and lines_with > len(lines) / 2 and has_numbers else SEPARATORS["none"]


def _is_value(text: str) -> bool:
    return means_missing(text.strip()) or not math.isnan(parse_number(text))


def split(text: str, separator: str, quoting: bool = True, progress: Progress = silent) -> Objects:
    """Rows x columns of strings, with short rows filled up."""
    if "\0" in text:
        raise InputError(
            f"Line {text.count(chr(10), 0, text.index(chr(0))) + 1} has a NUL character, which no table has."
        )
    if not text or text.isspace():
        return np.empty((0, 0), object)
    if not (quoting and '"' in text) and (plain := _split_plain(text, separator)) is not None:
        require_cells(len(plain) - 1, plain.shape[1])
        return plain
    if quoting and f'{separator}"' in text and separator != " ":
        text = _with_ditto_marks_quoted(text, separator)
    content = text.encode(errors="replace")
    if separator == " ":  # pandas would take a page break for a cell, and lose the row's last one
        content = content.replace(b"\f", b" ").replace(b"\v", b" ")
    lines = content.split(b"\n")
    if separator == " ":
        width = max(len(line.split()) for line in lines)
    else:
        width = 1 + max(map(bytes.count, lines, repeat(separator.encode())))
    if quoting and b'"' in content and any(line.count(b'"') % 2 for line in lines):
        width = max(width, _widest_row(text, separator))
    require_cells(len(lines) - 1, width)
    rows, blocks = len(lines), []
    del lines
    try:
        for frame in pandas.read_csv(
            io.BytesIO(content),
            sep=r"\s+" if separator == " " else separator,
            header=None,
            names=range(width),
            index_col=False,
            dtype=object,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
            quoting=csv.QUOTE_MINIMAL if quoting else csv.QUOTE_NONE,
            low_memory=False,
            chunksize=_ROWS_AT_ONCE,
        ):
            blocks.append(frame.to_numpy(dtype=object))
            progress(sum(map(len, blocks)) / rows)
    except pandas.errors.ParserError as error:
        row = re.search(r"string starting at row (\d+)", str(error))
        where = f"in row {int(row[1]) + 1} " if row else ""
        raise InputError(f"A quotation mark {where}is never closed, or the quotes do not pair up.") from None
    return np.concatenate(blocks)


def _split_plain(text: str, separator: str) -> Objects | None:
    """Most tables need no parser, and pandas takes longer to load than they do to read.

    It does better with long ones, since it keeps one string for all the cells of a column that are alike.
    """
    if len(text) > MAX_CELLS or text.count("\n") > FEW_ROWS:
        return None
    if separator == " " or "\r" in text or text.startswith("\ufeff"):
        return None
    lines = text.encode(errors="replace").decode().removesuffix("\n").split("\n")
    if len(set(map(str.count, lines, repeat(separator)))) > 1:
        return None
    joined = separator.join(lines)
    cells = joined.split(separator)
    if joined.startswith(" ") or f"{separator} " in joined:
        cells = [cell.lstrip(" ") for cell in cells]
    return np.fromiter(cells, object, len(cells)).reshape(len(lines), -1)


def _widest_row(text: str, separator: str) -> int:
    """A row with a line break in a cell has more fields than any of its lines."""
    try:
        return max(map(len, csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)))
    except csv.Error:  # an endless cell, which the parser reports
        return 0


def _with_ditto_marks_quoted(text: str, separator: str) -> str:
    """A quotation mark alone in a cell would swallow the rows up to the next one."""
    other = rf"[^{re.escape(separator)}\n]"
    alone = re.compile(f'"(?<!{other}")(?!{other})')  # starting with the mark makes the search many times quicker
    if not alone.search(text):
        return text
    lines = text.split("\n")
    usual = Counter(line.count(separator) for line in lines if line and not alone.search(line)).most_common(1)
    for index, line in enumerate(lines):
        if '"' in line and '"' not in alone.sub("", line) and usual and line.count(separator) == usual[0][0]:
            lines[index] = line.replace('"', '""""')
    return "\n".join(lines)


def _with_header_over_its_columns(grid: Objects, text: str, separator: str, header: bool | None) -> Objects:
    """R writes no header field above its row names. With commas, a longer row may as well hide a decimal comma."""
    widths: list[int] = []
    with suppress(csv.Error):
        rows = csv.reader(io.StringIO(text[:3_000_000]), delimiter=separator, skipinitialspace=True)
        widths.extend(map(len, islice(rows, ROWS_LOOKED_AT)))
    if not grid.size or set(widths) <= {0, grid.shape[1]}:
        return grid
    if (named := find_layout(grid, header).header) is None or named >= len(widths):
        return grid
    fields = widths[named]
    longer = np.flatnonzero((grid[named + 1 :, fields:] != "").any(axis=1))
    if len(longer) and separator == ",":
        raise InputError(
            f"Row {named + longer[0] + 2} has more fields than the {fields} of the header; "
            "put values that contain a comma in quotes, or save the file with semicolons."
        )
    if (
        len(longer) > (len(grid) - named) / 3
        and not (grid[:, fields + 1 :] != "").any()
        and not names_rows(grid[named, 0])
    ):
        grid[named] = np.roll(grid[named], 1)
    return grid


def write(sheet: Sheet, stream: BinaryIO, progress: Progress, separator: str = ",") -> list[str]:
    text = io.TextIOWrapper(stream, "utf-8", newline="")
    writer = csv.writer(text, delimiter=separator, lineterminator="\n")
    writer.writerow(inert(column.name) for column in sheet.with_row_names)
    writer.writerows(rows_of(list(map(for_text_file, sheet.with_row_names)), len(sheet), progress))
    text.detach()
    return []


def rows_of(columns: Sequence[Column], length: int, progress: Progress) -> Iterator[tuple[str, ...]]:
    """Spelled block by block, since texts take ten times the memory of their numbers."""
    step = min(_ROWS_AT_ONCE, 500 + _CELLS_AT_ONCE // (len(columns) or 1))
    for start in range(0, length, step):
        rows = np.arange(start, min(start + step, length))
        part = stage(progress, start / length, (start + len(rows)) / length)
        yield from zip(*(column.take(rows).cells() for column in tracked(columns, part)), strict=True)
