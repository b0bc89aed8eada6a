"""What all landmark formats share: specimens' points into a sheet."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from gmdesk.core.arrays import Floats
from gmdesk.core.column import Column
from gmdesk.core.errors import InputError
from gmdesk.core.landmarks import DEFAULT_SET, LandmarkSet, coordinate_names
from gmdesk.core.limits import require_cells
from gmdesk.core.sheet import Sheet
from gmdesk.core.spelling import means_missing, parse_numbers
from gmdesk.core.words import distinct, listing, quoted
from gmdesk.formats.cells import Cells


@dataclass
class Configuration:
    """One specimen. Each array is points x dimensions, with NaN for a missing point."""

    name: str
    points: dict[str, Floats] = field(default_factory=dict)  # by the name of the landmark set
    attributes: dict[str, str] = field(default_factory=dict)


def coordinates_from(words: Sequence[str], where: str) -> Floats:
    """Landmark files have no thousands separators, so a comma is always the decimal mark."""
    values = parse_numbers([word.replace(",", ".") for word in words])
    for index in np.flatnonzero(np.isnan(values)).tolist():
        if not means_missing(words[index]):
            raise InputError(f"{where} has {quoted(words[index])} where a coordinate should be.")
    return values


def sheet_of(
    name: str,
    specimens: Sequence[Configuration],
    notices: Iterable[str] = (),
    settings: Mapping[str, object] | None = None,
) -> Sheet:
    """`settings` are fields of the main landmark set, such as its links."""
    if not specimens:
        raise InputError("It holds no specimens.")
    notices = list(notices)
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
        landmarks = LandmarkSet(set_name, dimension, tuple(column.id for column in own), role)
        sets.append(replace(landmarks, **settings) if settings and set_name == DEFAULT_SET else landmarks)  # type: ignore[arg-type]
        columns += own
    if not columns:
        raise InputError("None of its specimens has any points.")
    keys = list(dict.fromkeys(key for each in specimens for key, text in each.attributes.items() if text))
    labels = [
        Cells(title, np.array([each.attributes.get(key, "") for each in specimens], object)).column(
            "text" if key in ("image", "comment", "variables", "id") else None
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
