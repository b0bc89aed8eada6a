"""Draws figures with matplotlib, for files."""

import warnings
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, BinaryIO

import matplotlib
from matplotlib import ft2font
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure as Paper
from PIL import Image

from gmdesk.core.marks import Figure, Texts
from gmdesk.export.fonts import embedding, families_for, without_font
from gmdesk.export.lettering import needs_shaping, no_font, unshaped_in_figures
from gmdesk.export.matplotlib_panel import Panel
from gmdesk.export.page import Page
from gmdesk.export.ruler import Ruler, printable

_POINTS_PER_MM = 72 / 25.4
_NOTE_SCALE, _NOTE_PAD = 0.875, 3.0
_STYLE: Any = {
    "text.parse_math": False,  # users' dollar signs are text
    "text.hinting": "no_hinting",  # so that text is equally wide at any resolution
    "svg.fonttype": "none",
    "svg.hashsalt": "gmdesk",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "hatch.linewidth": 0.4,
    "agg.path.chunksize": 10_000,
    **{
        f"{axis}tick.major.{name}": value
        for axis in "xy"
        for name, value in (("width", 0.6), ("size", 3), ("pad", 2.5))
    },
}


def render(figures: Sequence[Figure], stream: BinaryIO, file_format: str, page: Page) -> str:
    """All figures of a page get the font and the text size of the first. Returns their notes."""
    figures = [replace(figure, font_size=figures[0].font_size) for figure in figures]
    families = families_for("".join(text for figure in figures for text in _texts(figure)), figures[0].font)
    font_type = embedding(families, file_format)
    # An SVG holds no font, so it names those of other systems too.
    elsewhere = ["sans-serif"] * (file_format == "svg")
    fonts: Any = {
        "font.family": [families[0], *elsewhere, *families[1:]],
        "font.sans-serif": ["Arial", "Helvetica", "DejaVu Sans"],
    }
    with matplotlib.rc_context(), warnings.catch_warnings():
        matplotlib.rcdefaults()  # a user's own settings, such as a tight frame, would change the size
        matplotlib.rcParams.update({**_STYLE, **fonts, "pdf.fonttype": font_type, "ps.fonttype": font_type})
        warnings.filterwarnings("ignore", "Glyph .* missing")  # `notices` tells the user
        paper, notes = _with_notes(figures, page, file_format)
        if file_format in ("png", "tiff"):
            _write_pixels(paper, stream, file_format, page.dpi)
        else:
            paper.savefig(stream, format=file_format, dpi=min(page.dpi, 600))
    return " ".join(notes)


def notices(figures: Sequence[Figure], file_format: str) -> list[str]:
    """An SVG leaves its letters to the program that shows it."""
    if file_format == "svg" or not figures:
        return []
    text = "".join(text for figure in figures for text in _texts(figure))
    unshaped = () if hasattr(ft2font, "__libraqm_version__") else filter(needs_shaping, set(text))
    return [*no_font(without_font(text, figures[0].font)), *unshaped_in_figures(unshaped)]


def _with_notes(figures: Sequence[Figure], page: Page, file_format: str) -> tuple[Paper, list[str]]:
    """What found no room is known only after the layout, which is then made again with room to say so."""
    size, ruler = _NOTE_SCALE * figures[0].font_size, Ruler(_blank(), _NOTE_SCALE * figures[0].font_size)

    def lines_of(notes: list[str]) -> list[str]:
        room = page.width_mm * _POINTS_PER_MM - 2 * _NOTE_PAD
        return [line for note in notes for line in ruler.wrapped(printable(note), room).splitlines()] * page.notes

    lines = lines_of(_lettered([figure.caption for figure in figures], page))
    while True:
        kept = len(lines)
        paper, panels = _laid_out(figures, page, file_format, kept and 1.2 * size * kept + _NOTE_PAD)
        notes = _lettered([" ".join(panel.notes) for panel in panels], page)
        if len(lines := lines_of(notes)) <= kept:
            break
    width, height = 72 * paper.get_size_inches()
    for number, line in enumerate(lines, 1):
        paper.text(_NOTE_PAD / width, (_NOTE_PAD + size * (1.2 * (kept - number) + 0.2)) / height, line, fontsize=size)
    return paper, notes


def _lettered(notes: Sequence[str], page: Page) -> list[str]:
    """Each note once, after the panels that it is about, unless that is all of them."""
    panels: dict[str, list[str]] = {}
    for index, note in enumerate(notes):
        panels.setdefault(note, []).append(page.letter(index) or f"Panel {index + 1}")
    return [note if len(panels) == 1 else f"{', '.join(own)}: {note}" for note, own in panels.items() if note]


def _blank() -> Paper:
    paper = Paper(dpi=288)
    paper.set_size_inches(0.1, 0.1)  # until the text has been measured
    FigureCanvasAgg(paper)
    return paper


def _laid_out(figures: Sequence[Figure], page: Page, file_format: str, foot: float) -> tuple[Paper, list[Panel]]:
    """`foot` is the height that stays free below the panels."""
    paper = _blank()
    columns = min(page.columns, len(figures))
    width = page.width_mm * _POINTS_PER_MM / columns
    panels = [Panel(paper, figure, width, page.letter(index), page.decimal) for index, figure in enumerate(figures)]
    rows = [panels[first : first + columns] for first in range(0, len(panels), columns)]
    heights = [max(panel.natural_height() for panel in row) for row in rows]
    if page.height_mm:
        heights = [height * max(page.height_mm * _POINTS_PER_MM - foot, 1) / sum(heights) for height in heights]
    top = sum(heights) + foot
    inches = (page.width_mm / 25.4, top / 72)
    if file_format in ("png", "tiff"):
        across, up = page.pixels(top / _POINTS_PER_MM)
        inches = ((across + 1e-6) / page.dpi, (up + 1e-6) / page.dpi)
    paper.set_size_inches(inches)
    for row, height in zip(rows, heights, strict=True):
        for panel in row:
            panel.fit(height)
    for row, height in zip(rows, heights, strict=True):
        top -= height
        for column, panel in enumerate(row):
            # Neighbours share their margins, so that their axes line up, unless that wastes much room.
            left, bottom, right, above = panel.margins
            left = max(each.margins[0] for each in panels[column::columns] if each.margins[0] <= left + 0.08 * width)
            bottom = max(each.margins[1] for each in row if each.margins[1] <= bottom + 0.15 * height)
            above = max(each.margins[3] for each in row)
            panel.place(column * width, top, height, (left, bottom, right, above), opaque=file_format == "eps")
    return paper, panels


def _write_pixels(paper: Paper, stream: BinaryIO, file_format: str, dpi: float) -> None:
    """As RGB, since publishers' checks refuse an alpha channel."""
    paper.set_dpi(dpi)
    canvas = FigureCanvasAgg(paper)
    canvas.draw()  # type: ignore[no-untyped-call]
    pixels = canvas.buffer_rgba()  # type: ignore[no-untyped-call]
    image = Image.frombuffer("RGBA", pixels.shape[1::-1], pixels, "raw", "RGBA", 0, 1).convert("RGB")
    # Figures are mostly runs of one colour, which Z_RLE packs as tightly as the default and sooner.
    packing = {"compression": "tiff_lzw"} if file_format == "tiff" else {"compress_type": zlib.Z_RLE}
    image.save(stream, file_format, dpi=(dpi, dpi), **packing)


def _texts(figure: Figure) -> Iterator[str]:
    yield from ("−…", figure.title, figure.caption, *(key.name for key in figure.legend))
    for axis in (figure.x, figure.y):
        yield from (axis.label, *axis.categories, "×⁻⁰¹²³⁴⁵⁶⁷⁸⁹" * axis.is_log)
    for mark in figure.marks:
        yield from mark.texts if isinstance(mark, Texts) else ()
