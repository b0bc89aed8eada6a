"""Figures as files."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from io import BytesIO
from pathlib import Path

from gmdesk.core.errors import InputError
from gmdesk.core.files import replacing
from gmdesk.core.lazy import lazy
from gmdesk.core.marks import Figure, Lines, Polygons
from gmdesk.core.progress import Progress, silent, tracked
from gmdesk.core.report import Plot
from gmdesk.core.words import listing
from gmdesk.export.page import DPI as DPI
from gmdesk.export.page import WIDTH_MM as WIDTH_MM
from gmdesk.export.page import Page
from gmdesk.figures.finish import finished
from gmdesk.project.result import Result

FIGURE_FORMATS = ("svg", "pdf", "png", "tiff", "eps")


@dataclass(frozen=True)
class Noted:
    """With what only the project knows of it, such as that it is out of date."""

    drawn: Plot | Figure  # a figure is one that a panel has finished already, with its zoom
    note: str


Drawable = Plot | Figure | Noted
Tell = Callable[[Sequence[str]], object]  # is given what the user must know about the files

_MOST_COMPARISONS = 200
_renderer = lazy("gmdesk.export.matplotlib_renderer")


def untold(notices: Sequence[str]) -> None:
    """For callers that have nobody to tell."""


def page_bytes(panels: Sequence[Drawable], file_format: str, page: Page, progress: Progress = silent) -> bytes:
    return page_with_notes(panels, file_format, page)[0]


def page_with_notes(
    panels: Sequence[Drawable], file_format: str, page: Page, progress: Progress = silent
) -> tuple[bytes, str]:
    """The file, and what its reader must know, whether or not the page holds that."""
    page.check(len(panels))
    stream = BytesIO()
    notes = _renderer.render(_finished(panels, page), stream, file_format, page)
    return stream.getvalue(), notes


def _for_caption(notes: str, page: Page, name: str) -> list[str]:
    return [f"For the caption of {name}: {notes}"] if notes and not page.notes else []


def _finished(panels: Sequence[Drawable], page: Page) -> list[Figure]:
    def figure(each: Drawable) -> Figure:
        if isinstance(each, Noted):
            return figure(each.drawn).noting(each.note)
        return each if isinstance(each, Figure) else finished(each, page.decimal)

    return list(map(figure, panels))


def letter_notices(figures: Sequence[Figure], file_format: str) -> list[str]:
    return list(_renderer.notices(figures, file_format))


def write_page(panels: Sequence[Drawable], path: Path, page: Page, progress: Progress = silent) -> list[str]:
    """One figure, or several as a plate. Returns what the user must know about the file."""
    suffix = path.suffix.lower().lstrip(".")
    file_format = "tiff" if suffix == "tif" else suffix
    if file_format not in FIGURE_FORMATS:
        raise InputError(f"{path.name} must end in {listing(('.' + each for each in FIGURE_FORMATS), last='or')}.")
    figures = _finished(panels, page)
    content, notes = page_with_notes(figures, file_format, page)
    with replacing(path) as stream:
        stream.write(content)
    return [*letter_notices(figures, file_format), *_for_caption(notes, page, path.name)]


def write_figures(
    result: Result,
    folder: Path,
    file_format: str = "svg",
    width_mm: float = WIDTH_MM,
    dpi: float = DPI,
    tell: Tell = untold,
    progress: Progress = silent,
    notes: bool = True,
) -> list[Path]:
    """Each plot as it stands and, where it has several comparisons, each of these too."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"The folder {folder} could not be made: {error.strerror}.") from None
    plots, notices = dict[str, Plot](), list[str]()
    for plot in result.report.plots:
        plots[plot.key], comparisons = plot, list(plot.each_comparison().items())
        if len(comparisons) > _MOST_COMPARISONS:
            notices.append(
                f"{plot.title}: only the first {_MOST_COMPARISONS} of {len(comparisons)} comparisons were written. "
                "Choose fewer columns to get the others."
            )
        for number, (name, each) in enumerate(comparisons[:_MOST_COMPARISONS] if comparisons[1:] else (), 1):
            safe = re.sub(r"\W+", "-", name)[:50].strip("-")
            plots[f"{plot.key}-{number:0{len(str(len(comparisons)))}}-{safe}"] = each
    paths = [folder / f"{result.analysis.id()}-{key}.{file_format}" for key in plots]
    for plot, path in zip(tracked(plots.values(), progress), paths, strict=True):
        notices += write_page([plot], path, Page(width_mm, dpi, notes=notes))
    tell(list(dict.fromkeys(notices)))
    return paths


def clipboard_images(figure: Figure, page: Page, progress: Progress = silent) -> tuple[bytes, bytes, list[str]]:
    """As PNG and as SVG, for the program that pastes to choose from, and what the user must know about them."""
    png, notes = page_with_notes([figure], "png", page)
    return (
        png,
        page_bytes([figure], "svg", page),
        [*letter_notices([figure], "png"), *_for_caption(notes, page, "the figure")],
    )


def for_worker(figure: Figure) -> Figure:
    """Without what only the mouse needs, which can be far larger than the drawing."""
    marks = tuple(replace(mark, rows=()) if isinstance(mark, Lines | Polygons) else mark for mark in figure.marks)
    return replace(figure, marks=marks, specimens=None)
