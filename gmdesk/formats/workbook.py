"""Excel and LibreOffice workbooks."""

import datetime
import io
import math
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

import numpy as np

from gmdesk.core.arrays import Objects
from gmdesk.core.column import Column
from gmdesk.core.errors import AmbiguousInput, InputError
from gmdesk.core.lazy import python_calamine
from gmdesk.core.limits import require_cells, require_unpacked_size
from gmdesk.core.progress import Progress, tracked
from gmdesk.core.sheet import Sheet
from gmdesk.core.spelling import parse_number
from gmdesk.core.words import listing, quoted, suggestion
from gmdesk.formats.excel_output import MOST_LETTERS, new_workbook, write_text
from gmdesk.formats.source import Source
from gmdesk.formats.table import sheet_from_grid

_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def read(source: Source) -> Sheet:
    grids = read_grids(source.content, source.options.sheet)
    tables = [name for name, grid in grids.items() if _is_table(grid)] or [n for n, g in grids.items() if g.size]
    if len(tables) > 1:
        sizes = {name: f"{len(grids[name])} rows" for name in tables}
        raise AmbiguousInput(f"The sheets {listing(map(quoted, tables))} all hold data.", "sheet", sizes)
    if not tables:
        raise InputError("It holds no data.")
    name = tables[0] if source.options.sheet else source.path.stem
    return sheet_from_grid(name, grids[tables[0]], source.options, stored_numbers=True, progress=source.progress)


def read_grids(content: bytes, wanted: str | None = None) -> dict[str, Objects]:
    """The cells of the wanted sheet, or of every visible one, as floats and strings."""
    with _as_damage():
        if content.startswith(_ZIP):
            require_unpacked_size(zipfile.ZipFile(io.BytesIO(content)))
        book = python_calamine.load_workbook(io.BytesIO(content))
        sheets = [each for each in book.sheets_metadata if each.typ == python_calamine.SheetTypeEnum.WorkSheet]
        names = [each.name for each in sheets if each.visible == python_calamine.SheetVisibleEnum.Visible]
        if wanted:
            names = [_chosen(wanted, [each.name for each in sheets])]
        return {name: _grid(book.get_sheet_by_name(name, load_merged_cells=False)) for name in names}


@contextmanager
def _as_damage() -> Iterator[None]:
    try:
        yield
    except python_calamine.PasswordError:
        raise InputError("It is protected by a password; save a copy without one.") from None
    except (InputError, KeyboardInterrupt):
        raise
    except BaseException:  # a Rust panic is no Exception
        raise InputError("It is damaged, or is not an Excel or LibreOffice workbook.") from None


def _chosen(wanted: str, names: list[str]) -> str:
    if wanted in names:
        return wanted
    if wanted.isdecimal() and 1 <= int(wanted) <= len(names):
        return names[int(wanted) - 1]
    raise InputError(f"It has no sheet {quoted(wanted)}; {suggestion(wanted, names)}")


def _grid(sheet: Any) -> Objects:
    require_cells(sheet.height, sheet.width)
    rows = sheet.to_python(preserve_errors=True)
    cells = [[cell if type(cell) in (float, str) else _plain(cell) for cell in row] for row in rows]
    return np.array(cells, dtype=object, ndmin=2)


def _plain(cell: Any) -> float | str:
    if isinstance(cell, bool):
        return "TRUE" if cell else "FALSE"
    if isinstance(cell, int):
        return float(cell)
    if isinstance(cell, datetime.datetime) and cell.time() == datetime.time():
        return cell.date().isoformat()
    return str(cell.value if isinstance(cell, python_calamine.CellError) else cell)


def _is_table(grid: Objects) -> bool:
    """As against a sheet of notes."""
    return sum(any(not math.isnan(parse_number(str(cell))) for cell in row) for row in grid[:50, :50].tolist()) > 1


def recognises(source: Source) -> bool:
    return source.content.startswith((_ZIP, _OLE))


def write(sheet: Sheet, stream: BinaryIO, progress: Progress) -> list[str]:
    """Text is written as text, so that =1+1 and 007 stay what they are."""
    columns = sheet.with_row_names
    if len(sheet) >= 2**20 or len(columns) > 2**14:
        raise InputError("Excel holds at most 1,048,575 rows and 16,384 columns; save this sheet as CSV.")
    if any(len(text) > MOST_LETTERS for column in columns for text in column.texts):
        raise InputError("A cell has more than the 32,767 characters that Excel holds; save this sheet as CSV.")
    packed = io.BytesIO()
    with new_workbook(packed, len(sheet) * len(columns)) as book:
        page = book.add_worksheet(re.sub(r"[\[\]:*?/\\']", " ", sheet.name)[:31].strip() or None)
        bold = book.add_format({"bold": True})
        page.freeze_panes(1, int(sheet.row_names is not None))
        for index, column in enumerate(columns):
            write_text(page, 0, index, column.name, bold)
        rows = zip(tracked(range(1, len(sheet) + 1), progress), *map(_stored_cells, columns), strict=True)
        for row, *cells in rows:
            for index, cell in enumerate(cells):
                if isinstance(cell, float):
                    page.write_number(row, index, cell)
                elif cell:
                    write_text(page, row, index, cell)
    stream.write(packed.getbuffer())
    return []


def _stored_cells(column: Column) -> list[float | str]:
    if column.kind != "number":
        return list(column.known_cells())
    known = column.known()
    pairs = zip(known.numbers.tolist(), known.codes.tolist(), strict=True)
    return [number if number == number else known.texts[code] for number, code in pairs]
