"""Writing a sheet to a file of any writable format."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import BinaryIO

from gmdesk.core.errors import InputError
from gmdesk.core.files import replacing
from gmdesk.core.progress import Progress, silent
from gmdesk.core.sheet import Sheet
from gmdesk.core.words import count, listing
from gmdesk.formats import delimited, morphologika, nts, past, tps, workbook


@dataclass(frozen=True)
class Writer:
    name: str
    write: Callable[[Sheet, BinaryIO, Progress], list[str]]  # says what the format could not hold


WRITERS = {
    "xlsx": Writer("Excel", workbook.write),
    "csv": Writer("CSV", delimited.write),
    "tsv": Writer("Tab-separated text", partial(delimited.write, separator="\t")),
    "dat": Writer("PAST", past.write),
    "tps": Writer("TPS", tps.write),
    "nts": Writer("NTS", nts.write),
    "txt": Writer("Morphologika", morphologika.write),
}


def write_file(sheet: Sheet, path: Path, progress: Progress = silent) -> list[str]:
    """By the suffix of the path. Returns notices for the user."""
    suffix = path.suffix.lower().lstrip(".")
    if suffix not in WRITERS:
        raise InputError(f"{path.name} must end in {listing(('.' + each for each in WRITERS), 9, 'or')}.")
    if sheet.is_empty:
        raise InputError("The sheet is empty.")
    if suffix == "txt" and not sheet.landmark_sets:
        suffix = "tsv"
    with replacing(path) as stream:
        notices = WRITERS[suffix].write(sheet, stream, progress)
    if aside := int(sheet.set_aside.sum()):
        notices.append(f"The file includes {count(aside, 'excluded row')}.")
    if any(column.estimated is not None and column.estimated.any() for column in sheet.columns):
        notices.append("The file does not mark which values were estimated.")
    if suffix != "tps" and any(each.has_scale is False for each in sheet.landmark_sets):
        notices.append("The file does not say that the coordinates are in pixels; do not mix them with scaled ones.")
    if any(each.sliders or each.surface or each.pairs or each.modules or each.left_out for each in sheet.landmark_sets):
        notices.append(
            "The file does not keep semilandmarks, pairs, modules or left-out landmarks; a .gmdesk file does."
        )
    return notices
