"""A report as a workbook: its text and figures on the first sheet, and each table whole on a sheet of its own."""

import math
import re
import textwrap
from functools import cache
from io import BytesIO
from itertools import product
from typing import Any

from gmdesk.core.progress import Progress, stage
from gmdesk.export.document import BOLD, Document, Paragraph, Picture, TableBlock, printable
from gmdesk.formats.excel_output import MOST_LETTERS, new_workbook, write_text

# Excel has 1,048,576 rows and 16,384 columns. A larger table goes on in further sheets.
MOST_ROWS, MOST_COLUMNS = 1_048_000, 16_000
_TEXT_WIDTH = 70  # in letters
_ROW_PIXELS = 20
_A4 = 9
_ZEROS = str.maketrans("123456789", "0" * 9)


def render(document: Document, progress: Progress) -> bytes:
    cells = [b.shown.rows * b.shown.columns if isinstance(b, TableBlock) else 0 for b in document.blocks]
    stream, total = BytesIO(), sum(cells) or 1
    with new_workbook(stream, total) as file:
        book = _Book(file, document)
        for at, block in enumerate(document.blocks):
            if isinstance(block, Paragraph):
                book.add_text(block)
            elif isinstance(block, Picture):
                book.add_picture(block)
            else:
                book.add_table(block, stage(progress, sum(cells[:at]) / total, sum(cells[: at + 1]) / total))
    return stream.getvalue()


class _Book:
    def __init__(self, file: Any, document: Document) -> None:
        self.file, self._layout = file, document.layout
        self._look = cache(lambda **properties: file.add_format(properties))
        self._number_look = cache(lambda text: self._look(num_format=_pattern(text)))
        self._front, self._row = file.add_worksheet("Report"), 0
        self._front.set_column(0, 0, _TEXT_WIDTH)
        self._front.hide_gridlines(2)
        self._front.set_paper(_A4)
        self._front.fit_to_pages(1, 0)

    def add_text(self, block: Paragraph) -> None:
        heads = block.role in ("title", "heading", "subheading")
        size = self._layout.size_of(block.role) - self._layout.points + 11
        look = self._look(text_wrap=True, valign="top", font_size=size, bold=block.role in BOLD)
        self._row += heads and self._row > 0
        # A row cannot grow past 409 points, so a long paragraph takes several.
        for piece in textwrap.wrap(block.text, 20 * _TEXT_WIDTH, expand_tabs=False, replace_whitespace=False):
            _write_text(self._front, self._row, 0, piece, look)
            self._row += 1

    def add_picture(self, block: Picture) -> None:
        _write_text(self._front, self._row + 1, 0, block.caption, self._look(bold=True))
        width, height = block.size_mm(self._layout)
        scale = width / block.drawn_mm
        options = {"image_data": BytesIO(block.png), "x_scale": scale, "y_scale": scale, "description": block.caption}
        self._front.insert_image(self._row + 2, 0, "figure.png", {**options, "object_position": 2})
        self._row += 3 + math.ceil(height / 25.4 * 96 / _ROW_PIXELS)
        self.add_text(Paragraph(block.note, "small"))

    def add_table(self, block: TableBlock, progress: Progress) -> None:
        shown = block.shown
        labels = shown.label_columns
        starts = product(
            range(0, shown.rows or 1, MOST_ROWS), range(labels, max(shown.columns, labels + 1), MOST_COLUMNS)
        )
        for part, (top, left) in enumerate(starts, 1):
            name = re.sub(r"[\[\]:*?/\\'\s]+", " ", block.caption)[: 31 if part == 1 else 24].strip()
            page = self.file.add_worksheet(name if part == 1 else f"{name} ({part})")
            caption = block.caption + " (continued)" * (part > 1)
            self._front.write_url(self._row, 0, f"internal:'{page.name}'!A1", string=caption[:255])
            self._row += 1
            rows = range(top, min(top + MOST_ROWS, shown.rows))
            columns = [*range(labels), *range(left, min(left + MOST_COLUMNS, shown.columns))]
            _write_text(page, 0, 0, caption, self._look(bold=True))
            self._fill(page, block, rows, columns, progress)
            if shown.table.note:
                _write_text(page, len(rows) + 3, 0, shown.table.note, None)

    def _fill(self, page: Any, block: TableBlock, rows: range, columns: list[int], progress: Progress) -> None:
        shown = block.shown
        page.freeze_panes(2, shown.label_columns)
        for at, column in enumerate(columns):
            heading, side = shown.heading(column), "left" if shown.is_text(column) else "right"
            sample = [*heading.split("\n"), *(shown.text(row, column) for row in (*rows[:50], *rows[-5:]))]
            page.set_column(at, at, min(max(9, *map(len, sample)) + 3, 60))
            _write_text(page, 1, at, heading, self._look(bold=True, bottom=1, align=side, text_wrap=True))
        for line, row in enumerate(rows, 2):
            progress(row / shown.rows)
            for at, column in enumerate(columns):
                value = shown.value(row, column)
                if isinstance(value, str):
                    _write_text(page, line, at, value, None)
                elif math.isfinite(value):
                    text = shown.text(row, column)
                    # Cells that differ only in their digits look alike, except for bounds such as < 0.001.
                    page.write_number(
                        line, at, value, self._number_look(text if text[0] in "<>" else text.translate(_ZEROS))
                    )
                elif math.isinf(value):
                    _write_text(page, line, at, shown.text(row, column), self._look(align="right"))


_NUMBER = re.compile(r"([<>] )?-?[0-9]+(?:[.,]([0-9]+))?(e|%)?")


def _pattern(text: str) -> str:
    """The number format that shows a cell, which holds every digit, as the window does."""
    found = _NUMBER.match(text)
    assert found, text
    bound, decimals, ending = found.groups("")
    digits = f"0.{'0' * len(decimals)}".rstrip(".")
    if bound and not ending:
        return f'[<0.{decimals}]"{found[0]}";{digits}'
    return digits + "00" * bool(bound and decimals) + {"e": "E+00"}.get(ending, ending)


def _write_text(page: Any, row: int, column: int, text: str, look: Any) -> None:
    text = printable(text)
    write_text(
        page, row, column, text[: MOST_LETTERS - 15] + "… (cut short)" if len(text) > MOST_LETTERS else text, look
    )
