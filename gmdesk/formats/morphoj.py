"""MorphoJ's text export: a table whose coordinates are called RawCoord1, RawCoord2 and so on."""

import re
from dataclasses import replace

from gmdesk.core.errors import InputError
from gmdesk.core.landmarks import DEFAULT_SET, coordinate_names
from gmdesk.core.sheet import Sheet
from gmdesk.formats.configurations import dimension_of

_COORDINATE = re.compile(r"(Raw|Proc)Coord[0-9]+")


def with_landmarks(sheet: Sheet, dimensions: str | None) -> Sheet:
    """Raw coordinates become the main landmark set or, without them, the Procrustes coordinates do."""
    columns = list(sheet.columns)
    found = [(index, match[1]) for index, each in enumerate(columns) if (match := _COORDINATE.fullmatch(each.name))]
    if not found or sheet.landmark_sets:
        return sheet
    for set_name, prefix in zip((DEFAULT_SET, "aligned"), sorted({prefix for _, prefix in found})[::-1], strict=False):
        indexes = [index for index, own in found if own == prefix]
        if dimension := dimension_of(len(indexes), dimensions):
            if len(indexes) % dimension:
                raise InputError(f"Its {len(indexes)} coordinates cannot be landmarks in {dimension}D.")
            for index, name in zip(
                indexes, coordinate_names(set_name, len(indexes) // dimension, dimension), strict=True
            ):
                columns[index] = replace(columns[index], name=name)
    return sheet.with_columns(columns)
