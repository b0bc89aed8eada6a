"""Landmark sets of Amira and Avizo. Each set in a file is a specimen."""

import re

from gmdesk.core.errors import InputError
from gmdesk.core.landmarks import DEFAULT_SET
from gmdesk.formats.configurations import Configuration, Digitised, miscount, numbers_in
from gmdesk.formats.source import Source


def recognises(source: Source) -> bool:
    return re.match(r"\s*#\s*(AmiraMesh|Avizo|HyperMesh)\b", source.head) is not None


def read(source: Source) -> Digitised:
    head, *blocks = re.split(r"(?m)^[ \t]*@(\d+)[ \t]*$", source.text)
    declared = re.search(r"(?:define\s+|\bn)Markers\s+(\d{1,9})", head)
    wanted = re.findall(r"Markers\s*{\s*float\[3\]\s*Coordinates\d*\s*}\s*=?\s*@(\d+)", head)
    if not declared or not wanted or "ASCII" not in head.upper():
        raise InputError("It is no landmark set in ASCII; save it from Amira or Avizo as LandmarkSet (ascii).")
    data = dict(zip(blocks[::2], blocks[1::2], strict=True))
    found = Digitised([])
    for number, key in enumerate(wanted, 1):
        values = numbers_in(data.get(key, "").split("\n"), f"The block @{key}")
        if len(values) % 3 or not len(values):
            raise InputError(f"The {len(values)} values after @{key} are not points of x y z.")
        name = source.path.stem + (f" set {number}" if len(wanted) > 1 else "")
        found.specimens.append(Configuration(name, {DEFAULT_SET: values.reshape(-1, 3)}))
        found.notices += miscount("markers", int(declared[1]), len(values) // 3)
    return found
