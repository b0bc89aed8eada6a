"""IDAV Landmark's .pts files: one specimen's single points, curves and patches."""

import math
import re

from gmdesk.core.errors import InputError
from gmdesk.core.words import quoted
from gmdesk.formats.configurations import Digitised, coordinates_from, miscount
from gmdesk.formats.source import Source

_START = re.compile(r"\s*Version[ \t]+1\.\d+\s+(\d{1,9})\s", re.IGNORECASE)


def recognises(source: Source) -> bool:
    return _START.match(source.head) is not None


def read(source: Source) -> Digitised:
    start = _START.match(source.text)
    assert start is not None
    rows = [words for line in source.text[start.end() :].split("\n") if (words := line.split())]
    for words in rows:
        if len(words) != 4:
            raise InputError(f"The line {quoted(' '.join(words))} is not a name and x y z.")
    points = coordinates_from([word for words in rows for word in words[1:]], "The list of points").reshape(-1, 3)
    points[(points == 9999).all(axis=1)] = math.nan
    notices = miscount("points", int(start[1]), len(rows))
    return Digitised.of_one(source.path.stem, points, (words[0] for words in rows), notices)
