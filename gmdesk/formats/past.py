"""PAST's .dat files: those of version 3 and later, and those of version 2."""

import re
from dataclasses import replace
from typing import BinaryIO

import numpy as np

from gmdesk.core.arrays import Objects
from gmdesk.core.column import Column
from gmdesk.core.errors import InputError
from gmdesk.core.progress import Progress, stage
from gmdesk.core.sheet import Sheet
from gmdesk.core.spelling import MARKS
from gmdesk.core.words import distinct
from gmdesk.formats.delimited import rows_of, split
from gmdesk.formats.inert_text import for_text_file
from gmdesk.formats.landmark_output import one_line
from gmdesk.formats.layout import Layout
from gmdesk.formats.source import Source
from gmdesk.formats.table import sheet_from_grid

_TYPES_LINE = re.compile(r"(?im)^: *\t[^\t\n]*\t[^\t\n]*\t *(-|group|ordinal|nominal|binary|string)? *(\t|$)")
_COLOURS = ("Black", "Red", "Blue", "Green", "Purple", "Orange", "Brown", "Teal", "Gray")


def recognises(source: Source) -> bool:
    return bool(_TYPES_LINE.search(source.head) or re.match(r"\.[ \t]+\S", source.head))


def read(source: Source) -> Sheet:
    text, splitting = source.text, stage(source.progress, 0, 0.5)
    if types_line := _TYPES_LINE.search(source.head):
        grid = split(text[types_line.start() :], "\t", quoting=False, progress=splitting)
        if len(grid) < 2 or grid.shape[1] < 4:
            raise InputError("It lacks PAST's line of column names.")
        groups = {name.strip() for kind, name in grid[:2, 3:].T if kind.strip().lower() in ("group", "nominal")}
        colours, table = grid[2:, 0], grid[1:, 2:]
    else:
        table, groups = split(text, "\t" if "\t" in source.head else " ", quoting=False, progress=splitting), set()
        table[table == "."] = ""
        prefixed = [re.fullmatch(r"(?:_(\d+)_)?(.*)", name, re.DOTALL) for name in table[1:, 0]]
        colours = np.array([f"colour {match[1] or 0}" for match in prefixed if match], object)
        table[1:, 0] = [match[2] for match in prefixed if match]
    table[0, 0] = "id" if "id" not in table[0, 1:] else "name"
    table, colours = _without_padding(table, colours)
    options = source.options.changed(row_names=True)
    has_commas = "," in "".join(table[1:200, 1:].ravel())  # PAST writes the system's mark and no thousands
    likely, progress = MARKS["comma" if has_commas else "point"], stage(source.progress, 0.5, 1)
    sheet = sheet_from_grid(source.path.stem, table, options, likely, progress=progress, layout=Layout(0, 1))
    columns = [replace(column, kind="group") if column.name in groups else column for column in sheet.columns]
    if not groups and len(set(colours)) > 1 and len(colours) == len(sheet):
        columns.insert(0, Column.of_texts(distinct(["colour"], sheet.by_name)[0], "group", colours.tolist()))
    return sheet.with_columns(columns)


def _without_padding(table: Objects, colours: Objects) -> tuple[Objects, Objects]:
    """PAST saves the empty rest of its grid too, with numbers and letters for names."""
    filled = table[1:, 1:] != ""
    if not filled.any():
        raise InputError("It holds no data.")
    rows, columns = np.any(filled, axis=1), np.flatnonzero(np.any(filled, axis=0))[-1] + 2
    return table[np.append(True, rows), :columns], colours[rows]


def write(sheet: Sheet, stream: BinaryIO, progress: Progress) -> list[str]:
    def write_line(*cells: str) -> None:
        stream.write(("\t".join(cells) + "\r\n").encode())

    write_line(":", "", "", *("Group" if column.kind == "group" else "-" for column in sheet.columns))
    write_line("", "", "", *(one_line(column.name) for column in sheet.columns))
    first = sheet.group_column
    codes = first.groups.codes.tolist() if first is not None else [0] * len(sheet)
    columns = [replace(each, texts=tuple(map(one_line, each.texts))) for each in map(for_text_file, sheet.columns)]
    names = sheet.names_of(np.arange(len(sheet)))
    for code, name, cells in zip(codes, names, rows_of(columns, len(sheet), progress), strict=False):
        write_line(_COLOURS[code % len(_COLOURS)], "Dot", one_line(name), *[cell or "?" for cell in cells])
    return []
