"""Rohlf's TPS files, as tpsDig and its relatives write them."""

import math
import re
from dataclasses import dataclass, field
from pathlib import PureWindowsPath
from typing import BinaryIO

import numpy as np

from gmdesk.core.arrays import Floats
from gmdesk.core.errors import InputError
from gmdesk.core.landmarks import DEFAULT_SET, HAS_SCALE
from gmdesk.core.progress import Progress, tracked
from gmdesk.core.sheet import Sheet
from gmdesk.core.spelling import parse_number
from gmdesk.core.words import listing, quoted
from gmdesk.formats.configurations import Configuration, Digitised, coordinates_from
from gmdesk.formats.landmark_output import left_behind, main_set, one_line, point_lines, write_lines
from gmdesk.formats.source import Source

_KEY = re.compile(r"^[ \t]*([A-Za-z][A-Za-z0-9_]*)[ \t]*=(.*)$", re.MULTILINE)
# Freeman's chain code, anticlockwise from east.
_CHAIN_STEPS = np.array([(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)])


@dataclass
class _Record:
    points: dict[str, Floats] = field(default_factory=dict)
    keys: dict[str, str] = field(default_factory=dict)


def read(source: Source) -> Digitised:
    notices: list[str] = []
    records = _records(source, notices)
    specimens = _named(records)
    if len(specimens) == 1 and specimens[0].name in ("0", "1"):
        specimens[0].name = source.path.stem
    notices += _mark_missing(specimens)
    scales = [_scale(record, each.name) for record, each in zip(records, specimens, strict=True)]
    for each, scale in zip(specimens, scales, strict=True):
        each.has_scale = bool(scale)
        if scale:
            each.points = {name: points * scale for name, points in each.points.items()}
    return Digitised(specimens, notices)


def recognises(source: Source) -> bool:
    return re.search(r"(?im)^[ \t]*lm3?[ \t]*=", source.head) is not None


def write(sheet: Sheet, stream: BinaryIO, progress: Progress) -> list[str]:
    main, coordinates = main_set(sheet)
    traced = [each for each in sheet.landmark_sets if each.role != "landmarks"]
    arrays = [coordinates, *map(sheet.coordinates, traced)]
    missing = " ".join(["NA" if any((each < 0).any() for each in arrays) else "-1"] * main.dimension)
    keys = [sheet.by_name[name] for name in ("image", "variables", "comment") if name in sheet.by_name]
    for row in tracked(range(len(sheet)), progress):
        landmarks = coordinates[row] if main.role == "landmarks" else coordinates[row][:0]
        lines = [f"{'LM3' if main.dimension == 3 else 'LM'}={len(landmarks)}", *point_lines(landmarks, missing)]
        for role in ("curve", "outline"):
            blocks = [
                _unpadded(points[row]) for each, points in zip(traced, arrays[1:], strict=True) if each.role == role
            ]
            lines += [f"{role.upper()}S={len(blocks)}"] * bool(blocks)
            for points in blocks:
                lines += [f"POINTS={len(points)}", *point_lines(points, missing)]
        lines += [f"{column.name.upper()}={one_line(column.text(row))}" for column in keys if column.text(row)]
        lines.append(f"ID={one_line(sheet.row_name(row))}")
        lines += ["SCALE=1"] * bool((main.has_scale or HAS_SCALE in sheet.by_name) and not sheet.unscaled[row])
        write_lines(stream, lines)
    return left_behind(sheet, [main, *traced], [HAS_SCALE, *(column.name for column in keys)])


def _unpadded(points: Floats) -> Floats:
    """Curves differ in length, and the sheet fills up the shorter ones."""
    present = np.flatnonzero(~np.isnan(points).any(axis=1))
    return points[: present[-1] + 1 if len(present) else 0]


def _records(source: Source, notices: list[str]) -> list[_Record]:
    text = source.text.replace("\x1a", "")  # the end-of-file mark of DOS
    keys = list(_KEY.finditer(text))
    records: list[_Record] = []
    miscounted = []
    traced, line, position = "curve", 1, 0
    for match, end in zip(keys, [*(match.start() for match in keys[1:]), len(text)], strict=True):
        line, position = line + text.count("\n", position, match.start()), match.start()
        key, value, block = match[1].lower(), match[2].strip(), text[match.end() : end]
        if key in ("lm", "lm3"):
            source.progress(position / len(text))
            records.append(_Record())
        if not records:
            continue
        record = records[-1]
        if key in ("lm", "lm3", "points", "chain"):
            declared, *label = value.split(maxsplit=1) or [""]
            if not declared.isdecimal():
                raise InputError(f"Line {line} has {quoted(match[0])} where a number of points should be.")
            points = _chain(block, line) if key == "chain" else _points(block, line)
            if key.startswith("lm"):
                record.points[DEFAULT_SET] = points
                record.keys["label"] = "".join(label)
            else:
                kind = "outline" if key == "chain" else traced
                record.points[f"{kind}{1 + sum(name.startswith(kind) for name in record.points)}"] = points
            if key != "chain" and declared.lstrip("0") != str(len(points)).lstrip("0"):
                miscounted.append(f"line {line} ({len(points)} for {declared})")
        elif block.strip() and key not in ("comment", "variables", "radii", "radiixy"):
            raise InputError(f"After line {line} comes {quoted(block)}, which belongs to no LM= or POINTS= line.")
        elif key in ("curves", "outlines"):
            traced = key[:-1]
        else:
            record.keys[key] = " ".join([value, *block.split()])
    if miscounted:
        notices.append(f"The points differ in number from their heading at {listing(miscounted)}. All were read.")
    return records


def _points(block: str, line: int) -> Floats:
    rows = [words for row in block.split("\n") if (words := row.replace(", ", " ").split())]
    if not rows:
        return np.empty((0, 2))
    dimension = len(rows[0])
    if dimension not in (2, 3) or any(len(words) != dimension for words in rows):
        odd = next(words for words in rows if len(words) != dimension or dimension not in (2, 3))
        raise InputError(
            f"The points after line {line} include {quoted(' '.join(odd))}, not x y or x y z like the rest."
        )
    words = [word for row in rows for word in row]
    return coordinates_from(words, f"The block after line {line}").reshape(-1, dimension)


def _chain(block: str, line: int) -> Floats:
    words = block.split()
    digits = "".join(words[2:])
    if len(words) < 2 or digits.strip("01234567") or not digits.isdecimal():
        raise InputError(f"The chain code after line {line} is not a start point and digits from 0 to 7.")
    steps = np.vstack([np.zeros(2), _CHAIN_STEPS[[int(digit) % 8 for digit in digits]]])
    return np.asarray(coordinates_from(words[:2], f"The chain after line {line}") + np.cumsum(steps, axis=0))


def _named(records: list[_Record]) -> list[Configuration]:
    """By ID, unless the IDs are absent, repeated or a mere counter while the images have names."""
    ids = [record.keys.get("id") or record.keys["label"] for record in records]
    images = [PureWindowsPath(record.keys.get("image", "")).stem for record in records]
    counter = ids in ([str(first + row) for row in range(len(ids))] for first in (0, 1))
    by_image = all(images) and len(set(images)) >= len(set(ids)) and (counter or len(set(ids) - {""}) < len(ids))
    specimens = []
    for row, record in enumerate(records):
        attributes = {key: text for key, text in record.keys.items() if key not in ("label", "scale")}
        if not by_image:
            attributes.pop("id", None)
        name = images[row] if by_image else ids[row] or images[row] or str(row + 1)
        specimens.append(Configuration(name, record.points, attributes))
    return specimens


def _mark_missing(specimens: list[Configuration]) -> list[str]:
    """tpsDig writes -1 -1 for a missing landmark, but in a file with other negatives that is a place."""
    arrays = [(each.name, points) for each in specimens for points in each.points.values()]
    marked = [(points == -1).all(axis=1) for _, points in arrays]
    if any((points[~rows] < 0).any() for (_, points), rows in zip(arrays, marked, strict=True)):
        names = dict.fromkeys(name for (name, _), rows in zip(arrays, marked, strict=True) if rows.any())
        kept = f"-1 -1 in {listing(names)} was read as a place, not as missing, because the file has other negatives."
        return [kept] if names else []
    for (_, points), rows in zip(arrays, marked, strict=True):
        points[rows] = math.nan
    return []


def _scale(record: _Record, name: str) -> float | None:
    text = record.keys.get("scale", "")
    if not text or text.upper() in ("NA", "NAN"):
        return None
    if not (scale := parse_number(text.replace(",", "."))) >= 0:
        raise InputError(f"Specimen {quoted(name)} has {quoted(text)} as its SCALE, which must be a positive number.")
    return scale or None
