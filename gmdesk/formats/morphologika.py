"""Morphologika's text files."""

import re
from typing import BinaryIO

import numpy as np

from gmdesk.core.errors import InputError
from gmdesk.core.landmarks import DEFAULT_SET
from gmdesk.core.progress import Progress, tracked
from gmdesk.core.sheet import Sheet
from gmdesk.core.words import distinct, quoted
from gmdesk.formats.configurations import Configuration, Digitised, miscount, numbers_in
from gmdesk.formats.landmark_output import left_behind, main_set, one_line, one_word, point_lines, write_lines
from gmdesk.formats.source import Source

_SECTION = re.compile(
    r"^[ \t]*\[(individuals|landmarks|dimensions|names?|groups|labels|labelvalues"
    r"|rawpoints|wireframe|polygons)\][ \t]*$",
    re.IGNORECASE | re.MULTILINE,
)


def recognises(source: Source) -> bool:
    return _SECTION.search(source.head) is not None


def read(source: Source) -> Digitised:
    _, *parts = _SECTION.split(source.text)
    sections = {
        name.lower().removesuffix("s"): [line for raw in body.split("\n") if (line := raw.strip()) and line[0] != "'"]
        for name, body in zip(parts[::2], parts[1::2], strict=True)
    }
    declared, landmarks, dimension = (_count(sections, name) for name in ("individual", "landmark", "dimension"))
    if dimension not in (2, 3):
        raise InputError(f"Its landmarks have {dimension} dimensions, not 2 or 3.")
    values = numbers_in(sections.get("rawpoint", ()), "[rawpoints]", source.progress)
    if not len(values) or len(values) % (landmarks * dimension):
        raise InputError(
            f"Its {len(values)} coordinates do not make specimens of {landmarks} landmarks in {dimension}D."
        )
    points = values.reshape(-1, landmarks, dimension)
    names = sections.get("name") or [str(row + 1) for row in range(len(points))]
    if len(names) != len(points):
        raise InputError(f"It has {len(names)} names for {len(points)} specimens.")
    specimens = [Configuration(name, {DEFAULT_SET: each}) for name, each in zip(names, points, strict=True)]
    notices = miscount("individuals", declared, len(points))
    _label(specimens, sections)
    notices += _group(specimens, " ".join(sections.get("group", ())).split())
    ends = numbers_in(sections.get("wireframe", ()), "[wireframe]")
    if len(ends) % 2 or not (ends % 1 == 0).all():
        raise InputError("Its [wireframe] is not pairs of landmark numbers.")
    return Digitised(specimens, notices, links=tuple((int(a) - 1, int(b) - 1) for a, b in ends.reshape(-1, 2)))


def _count(sections: dict[str, list[str]], name: str) -> int:
    text = "".join(sections.get(name, ())[:1])
    if not re.fullmatch(r"[1-9][0-9]{0,8}", text):
        raise InputError(f"Its [{name}s] section should hold a number, not {quoted(text)}.")
    return int(text)


def _label(specimens: list[Configuration], sections: dict[str, list[str]]) -> None:
    def fields(line: str) -> list[str]:
        return [field.strip() for field in line.split("\t")] if "\t" in line else line.split()

    labels = distinct(name for line in sections.get("label", ()) for name in fields(line))
    rows = sections.get("labelvalue", [])
    values = rows if len(labels) == 1 and len(rows) == len(specimens) else [f for line in rows for f in fields(line)]
    if len(values) != len(labels) * len(specimens):
        raise InputError(f"It has {len(values)} label values for {len(labels)} labels of {len(specimens)} specimens.")
    for row, each in enumerate(specimens):
        each.attributes.update(zip(labels, values[row * len(labels) : (row + 1) * len(labels)], strict=True))


def _group(specimens: list[Configuration], words: list[str]) -> list[str]:
    """[groups] has each group's name and its number of specimens. A single group says nothing."""
    sizes = [int(word) for word in words[1::2] if re.fullmatch(r"[0-9]{1,9}", word)]
    if len(words) != 2 * len(sizes) or (sizes and sum(sizes) != len(specimens)):
        return [f"Its [groups] do not add up to the {len(specimens)} specimens, and were not used."]
    if len(sizes) > 1:
        (title,) = distinct(["group"], specimens[0].attributes)
        for each, name in zip(specimens, np.repeat(words[::2], sizes).tolist(), strict=True):
            each.attributes[title] = name
    return []


def write(sheet: Sheet, stream: BinaryIO, progress: Progress) -> list[str]:
    main, points = main_set(sheet)
    in_sets = sheet.in_sets
    labels = [column for column in sheet.columns if column.id not in in_sets]
    names = [one_line(sheet.row_name(row)).lstrip("'[") or "?" for row in range(len(sheet))]
    lines = ["[individuals]", str(len(sheet)), "[landmarks]", str(main.count), "[dimensions]", str(main.dimension)]
    lines += ["[names]", *names]
    if labels:
        rows = [[column.name for column in labels], *zip(*(column.known_cells() for column in labels), strict=True)]
        header, *values = ("\t".join(map(one_word, row)).lstrip("'") for row in rows)
        lines += ["[labels]", header, "[labelvalues]", *values]
    write_lines(stream, [*lines, "[rawpoints]"])
    for name, each in zip(tracked(names, progress), points, strict=True):
        write_lines(stream, [f"'{name}", *point_lines(each, " ".join(["NA"] * main.dimension))])
    if main.links:
        write_lines(stream, ["[wireframe]", *(f"{a + 1} {b + 1}" for a, b in main.links)])
    return left_behind(sheet, [main], (column.name for column in labels))
