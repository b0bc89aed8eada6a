"""What the writers of landmark formats share."""

from collections.abc import Iterable, Sequence
from typing import BinaryIO

import numpy as np

from gmdesk.core.arrays import Floats
from gmdesk.core.errors import InputError
from gmdesk.core.landmarks import DEFAULT_SET, LandmarkSet
from gmdesk.core.sheet import Sheet
from gmdesk.core.spelling import spell_all
from gmdesk.core.words import listing


def main_set(sheet: Sheet) -> tuple[LandmarkSet, Floats]:
    if not sheet.landmark_sets:
        raise InputError("This format holds landmarks, and the sheet has none; save it as CSV or xlsx.")
    main = min(sheet.landmark_sets, key=lambda each: (each.name != DEFAULT_SET, each.role != "landmarks"))
    return main, sheet.coordinates(main)


def point_lines(points: Floats, missing: str) -> list[str]:
    spelled, dimension = spell_all(points.ravel()), points.shape[1]
    lines = list(map(" ".join, zip(*(spelled[axis::dimension] for axis in range(dimension)), strict=True)))
    for gap in np.flatnonzero(np.isnan(points.sum(axis=1))).tolist():
        lines[gap] = missing
    return lines


def write_lines(stream: BinaryIO, lines: Iterable[str]) -> None:
    stream.write("\r\n".join([*lines, ""]).encode())


def one_line(text: str) -> str:
    return " ".join(text.split())


def one_word(text: str) -> str:
    return "_".join(text.split()) or "?"


def left_behind(sheet: Sheet, sets: Sequence[LandmarkSet], names: Iterable[str] = ()) -> list[str]:
    """Says which columns the format had no place for."""
    kept = set(names)
    in_a_set = sheet.in_sets
    lost = [column.name for column in sheet.columns if column.name not in kept and column.id not in in_a_set]
    lost += [each.name for each in sheet.landmark_sets if each not in sets]
    return [f"This format has no place for {listing(lost)}."] * bool(lost)
