"""What all landmark formats share: specimens' points into a sheet."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from gmdesk.core.arrays import Floats
from gmdesk.core.column import Column
from gmdesk.core.errors import AmbiguousInput, InputError
from gmdesk.core.landmarks import DEFAULT_SET, HAS_SCALE, LandmarkSet, coordinate_names
from gmdesk.core.limits import require_cells
from gmdesk.core.progress import Progress, silent, tracked
from gmdesk.core.sheet import Sheet
from gmdesk.core.spelling import means_missing, parse_numbers
from gmdesk.core.words import distinct, listing, quoted
from gmdesk.formats.cells import Cells

_LINES_AT_ONCE = 20_000


@dataclass
class Configuration:
    """One specimen. Each array is points x dimensions, with NaN for a missing point."""

    name: str
    points: dict[str, Floats] = field(default_factory=dict)  # by the name of the landmark set
    attributes: dict[str, str] = field(default_factory=dict)
    has_scale: bool | None = None  # None in formats that know nothing of scales


@dataclass
class Digitised:
    """What a landmark file holds. Names and links are those of the main set."""

    specimens: list[Configuration]
    notices: list[str] = field(default_factory=list)
    names: tuple[str, ...] = ()
    links: tuple[tuple[int, int], ...] = ()
    drawn_as_curves: bool = False  # some of the main set

    @staticmethod
    def of_one(name: str, points: Floats, names: Iterable[str] = (), notices: Iterable[str] = ()) -> "Digitised":
        return Digitised([Configuration(name, {DEFAULT_SET: points})], list(notices), tuple(names))


def miscount(what: str, declared: int, found: int) -> list[str]:
    """Counts in headers are sometimes wrong. That is said, and the data are never cut."""
    return [f"The header says {declared} {what}, but there are {found}. All were read."] * (declared != found)


def coordinates_from(words: Sequence[str], where: str) -> Floats:
    """Landmark files have no thousands separators, so a comma is always the decimal mark."""
    values = parse_numbers([word.replace(",", ".") for word in words] if "," in "".join(words) else words)
    for index in np.flatnonzero(np.isnan(values)).tolist():
        if not means_missing(words[index]):
            raise InputError(f"{where} has {quoted(words[index])} where a coordinate should be.")
    return values


def numbers_in(lines: Sequence[str], where: str, progress: Progress = silent, missing: str = "") -> Floats:
    """`missing` is the file's own word for a gap."""
    blocks = [np.empty(0)]
    for start in tracked(range(0, len(lines), _LINES_AT_ONCE), progress):
        words = " ".join(lines[start : start + _LINES_AT_ONCE]).split()
        blocks.append(
            coordinates_from(["NA" if each == missing else each for each in words] if missing else words, where)
        )
    return np.concatenate(blocks)


def merged(parts: Sequence[Digitised]) -> Digitised:
    """Where files name the same landmarks, they are matched by name and not by position."""
    names = max((part.names for part in parts), key=len)
    by_name = bool(names) and all(0 < len(set(part.names) & set(names)) == len(part.names) for part in parts)
    notices = [notice for part in parts for notice in part.notices]
    notices += _matching_notices(parts, names) if by_name else []
    for part in parts if by_name else ():
        position = {name: index for index, name in enumerate(part.names)}
        for each in part.specimens:
            points = each.points[DEFAULT_SET]
            padded = np.vstack([points, np.full(points.shape[1], math.nan)])
            each.points[DEFAULT_SET] = padded[[position.get(name, -1) for name in names]]
    if not by_name and any(part.names != names for part in parts):
        names = ()
        notices.append("The files name their landmarks differently, so the landmarks were matched by position.")
    specimens = [each for part in parts for each in part.specimens]
    links = next((part.links for part in parts if part.links), ())
    return Digitised(specimens, notices, names, links, any(part.drawn_as_curves for part in parts))


def _matching_notices(parts: Sequence[Digitised], names: tuple[str, ...]) -> list[str]:
    """Names such as F-1, F-2 may be a program's count of the clicks, which says nothing of what was clicked."""
    if len({re.sub("[0-9]+$", "", name) for name in names}) > 1:
        return []
    place = {name: index for index, name in enumerate(names)}
    orders = [(each.name, [place[name] for name in part.names]) for part in parts for each in part.specimens]
    moved = [name for name, order in orders if order != sorted(order)]
    short = [f"{name} ({len(order)})" for name, order in orders if len(order) < len(names)]
    return [
        f"The points of {listing(moved)} stand in another order, and were matched by their numbered names; "
        "Geomet > Check landmarks shows whether that was right."
    ] * bool(moved) + [
        f"There are {len(names)} landmarks, but fewer in {listing(short)}. They were matched by their numbered "
        "names; if one was skipped, check that the later ones kept their numbers."
    ] * bool(short)


def sheet_of(name: str, digitised: Digitised) -> Sheet:
    specimens, notices = digitised.specimens, list(digitised.notices)
    if not specimens:
        raise InputError("It holds no specimens.")
    if digitised.drawn_as_curves:
        notices.append("The points of curves were read as fixed landmarks. Geomet > Edit landmarks lets them slide.")
    unscaled = [each.name for each in specimens if each.has_scale is False]
    if 0 < len(unscaled) < len(specimens):
        notices.append(f"No scale is given for {listing(unscaled)}. Their shapes can be used, but not their sizes.")
        for each in specimens:
            each.attributes[HAS_SCALE] = "no" if each.has_scale is False else "yes"
    scales = {each.has_scale for each in specimens}
    has_scale = scales.pop() if len(scales) == 1 else None
    columns: list[Column] = []
    sets = []
    for set_name in dict.fromkeys(key for each in specimens for key, points in each.points.items() if len(points)):
        role: Literal["landmarks", "curve", "outline"] = "landmarks"
        if set_name.startswith(("curve", "outline")):
            role = "curve" if set_name.startswith("curve") else "outline"
        stacked = _stacked(set_name, specimens, notices if role == "landmarks" else [])
        _, count, dimension = stacked.shape
        names = coordinate_names(set_name, count, dimension)
        own = list(map(Column.of_numbers, names, stacked.reshape(len(specimens), -1).T))
        landmarks = LandmarkSet(set_name, dimension, tuple(column.id for column in own), role, has_scale=has_scale)
        if set_name == DEFAULT_SET:
            links = tuple(link for link in digitised.links if 0 <= min(link) <= max(link) < count)
            if len(links) < len(digitised.links):
                notices.append(f"Links to landmarks outside 1 to {count} were left out.")
            landmarks = replace(landmarks, links=links, names=digitised.names if len(digitised.names) == count else ())
        sets.append(landmarks)
        columns += own
    if not columns:
        raise InputError("None of its specimens has any points.")
    keys = list(dict.fromkeys(key for each in specimens for key, text in each.attributes.items() if text))
    labels = [
        Cells(title, np.array([each.attributes.get(key, "") for each in specimens], object)).column(
            "text" if key in ("image", "comment", "variables", "id", HAS_SCALE) else None
        )
        for key, title in zip(keys, distinct(keys, ["name", *(column.name for column in columns)]), strict=True)
    ]
    row_names = Column.of_texts("name" if "id" in keys else "id", "text", [each.name for each in specimens])
    leading = [column for column in labels if column.kind == "group"]
    trailing = [column for column in labels if column.kind != "group"]
    return Sheet.of(name, [*leading, *columns, *trailing], row_names, sets, notices)


def _stacked(set_name: str, specimens: Sequence[Configuration], notices: list[str]) -> Floats:
    arrays = [each.points.get(set_name, np.empty((0, 0))) for each in specimens]
    dimensions = {array.shape[1]: each.name for array, each in zip(arrays, specimens, strict=True) if len(array)}
    if len(dimensions) > 1:
        raise InputError(f"Specimen {quoted(dimensions[2])} is in 2D and {quoted(dimensions[3])} is in 3D.")
    counts = Counter(len(array) for array in arrays if len(array))
    usual, most = max(counts, key=lambda number: (counts[number], number)), max(counts)
    require_cells(len(specimens), most * max(dimensions))
    stacked = np.full((len(specimens), most, max(dimensions)), math.nan)
    for target, array in zip(stacked, arrays, strict=True):
        if len(array):
            target[: len(array)] = array
    stacked[np.isnan(stacked).any(axis=2)] = math.nan
    if odd := [f"{each.name} ({len(a)})" for a, each in zip(arrays, specimens, strict=True) if len(a) != usual]:
        notices.append(
            f"Most specimens have {usual} landmarks, but not {listing(odd)}. Nothing was cut, and the shorter "
            "ones end in missing landmarks; check which ones they really lack."
        )
    return stacked


def dimension_of(coordinates: int, chosen: str | None, may_be_table: bool = False) -> int | None:
    """For files that give a row of coordinates without saying whether they are 2D or 3D. None is a table."""
    if chosen:
        return None if chosen == "table" else int(chosen)
    fitting = [dimension for dimension in (2, 3) if coordinates % dimension == 0 and coordinates >= 3 * dimension]
    if len(fitting) + may_be_table < 2:
        return fitting[0] if fitting else None
    answers = {str(each): f"{coordinates // each} landmarks in {each}D" for each in fitting}
    raise AmbiguousInput(
        f"It does not say what its {coordinates} columns are.",
        "dimensions",
        {**answers, **({"table": "a plain table"} if may_be_table else {})},
    )
