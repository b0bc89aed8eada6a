"""3D Slicer's markups, as .fcsv and as JSON. Coordinates are brought to LPS, so that files can be mixed."""

import csv
import json
import math
import re
from dataclasses import replace

import numpy as np

from gmdesk.core.arrays import Floats
from gmdesk.core.errors import InputError
from gmdesk.core.words import quoted
from gmdesk.formats.configurations import Digitised, coordinates_from
from gmdesk.formats.source import Source

_FCSV_COLUMNS = "id,x,y,z,ow,ox,oy,oz,vis,sel,lock,label,desc,associatedNodeID"
_PLACED = "2"  # the status that newer versions add after the named columns


def recognises_fcsv(source: Source) -> bool:
    return source.head.lstrip().casefold().startswith("# markups fiducial file")


def read_fcsv(source: Source) -> Digitised:
    # One version writes a stray CR inside each row, which is no line end.
    text = source.raw_text.replace("\r", "") if "\n" in source.raw_text else source.text
    settings = {key.lower(): value.strip() for key, value in re.findall(r"(?m)^#\s*(\w+)\s*=(.*)$", text)}
    columns = [name.strip() for name in settings.get("columns", _FCSV_COLUMNS).split(",")]
    try:
        rows = list(csv.reader(line for line in text.split("\n") if line.strip() and not line.startswith("#")))
        places = [row[columns.index(axis)].strip() for row in rows for axis in "xyz"]
        labels = [row[columns.index("label")].strip() for row in rows]
    except (csv.Error, IndexError, ValueError):
        raise InputError("One of its rows lacks x, y, z or a label.") from None
    points = coordinates_from(places, "The list of points").reshape(-1, 3)
    statuses = ["".join(row[len(columns) : len(columns) + 1]).strip() for row in rows]
    points[[status.isdecimal() and status != _PLACED for status in statuses]] = math.nan
    return Digitised.of_one(source.path.stem, _in_lps(points, settings.get("coordinatesystem", "RAS")), labels)


def recognises_json(source: Source) -> bool:
    return source.head.lstrip().startswith("{") and '"markups"' in source.head


def read_json(source: Source) -> Digitised:
    blocks, labels, curves = [np.empty((0, 3))], [], False
    try:
        for markup in json.loads(source.text)["markups"]:
            controls = markup.get("controlPoints", [])
            placed = [each.get("positionStatus", "defined") == "defined" for each in controls]
            places = [each["position"] if ok else [math.nan] * 3 for each, ok in zip(controls, placed, strict=True)]
            points = np.array(places, dtype=float).reshape(len(controls), 3)
            blocks.append(_in_lps(points, str(markup.get("coordinateSystem", "LPS"))))
            labels += [str(each.get("label", "")) for each in controls]
            curves |= markup.get("type") in ("Curve", "ClosedCurve")
    except InputError:
        raise
    except json.JSONDecodeError as error:
        raise InputError(f"Its JSON is broken at line {error.lineno}.") from None
    except (KeyError, TypeError, ValueError, AttributeError, RecursionError, OverflowError):
        raise InputError("Its markups are not lists of control points with positions.") from None
    found = Digitised.of_one(re.sub(r"(?i)\.mrk$", "", source.path.stem), np.vstack(blocks), labels)
    return replace(found, drawn_as_curves=curves)


def _in_lps(points: Floats, system: str) -> Floats:
    if system.upper() not in ("0", "RAS", "1", "LPS"):
        raise InputError(f"Its coordinate system is {quoted(system)}, not RAS or LPS.")
    return points * (-1, -1, 1) + 0.0 if system.upper() in ("0", "RAS") else points
