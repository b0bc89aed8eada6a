"""What sheets and reports in Excel's format share."""

import io
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from gmdesk.core.errors import InputError
from gmdesk.core.lazy import xlsxwriter

MOST_LETTERS = 32_767  # in a cell
_MOST_CELLS_IN_MEMORY = 100_000


@contextmanager
def new_workbook(stream: io.BytesIO, cells: int) -> Iterator[Any]:
    """Each of its sheets must be written from the top down, since a large one goes to the disk row by row."""
    mode = "in_memory" if cells <= _MOST_CELLS_IN_MEMORY else "constant_memory"
    try:
        with tempfile.TemporaryDirectory(prefix="gmdesk-", ignore_cleanup_errors=True) as folder:
            book = xlsxwriter.Workbook(stream, {mode: True, "tmpdir": folder, "use_zip64": True})
            yield book
            book.close()
    except (OSError, xlsxwriter.exceptions.FileCreateError) as error:
        raise InputError(f"The workbook could not be made in the folder for temporary files: {error}.") from None


def write_text(page: Any, row: int, column: int, text: str, look: Any = None) -> None:
    """Never as a formula, a link or a number."""
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take it for its own markup
        page.write_rich_string(row, column, text[0], text[1], text[2:], *[look] * bool(look))
    elif text:
        page.write_string(row, column, text, look)
    else:
        page.write_blank(row, column, None, look)
