"""Link and slider files, from tpsUtil or from geomorph: rows of landmark numbers."""

import re
from dataclasses import replace
from typing import Any, Literal

from gmdesk.core.errors import InputError
from gmdesk.core.sheet import Sheet
from gmdesk.core.words import quoted
from gmdesk.formats.configurations import miscount
from gmdesk.formats.landmark_output import main_set
from gmdesk.formats.source import Source

ListKind = Literal["links", "sliders"]


def with_list(sheet: Sheet, source: Source, kind: ListKind) -> Sheet:
    """The sheet with these links or sliders on its main landmark set."""
    if not sheet.landmark_sets:
        raise InputError(f"There are no landmarks to add its {kind} to.")
    main, width = main_set(sheet)[0], 2 if kind == "links" else 3
    lines = [line for raw in source.text.split("\n") if (line := raw.strip()) and not re.match(r'"[^"]*$|#', line)]
    rows = [re.sub(r'"[^"]*"|[,;]', " ", line).split() for line in lines]
    notices = []
    if lines and (header := re.fullmatch(rf"1\s+(\d{{1,9}})L?\s+{width}L?\s+0", lines[0], re.IGNORECASE)):
        notices = miscount("rows", int(header[1]), len(rows) - 1)
    first = int(bool(lines) and (bool(header) or not any(word.isdecimal() for word in rows[0])))
    found: list[Any] = []
    for line, words in zip(lines[first:], rows[first:], strict=True):
        # One more field is a name for the row, unless the two could be confused.
        named = len(words) == width + 1 and (not words[0].isdecimal() or (words[0] == str(len(found) + 1) and first))
        numbers = words[1:] if named else words
        if len(numbers) != width or not all(re.fullmatch(r"[0-9]{1,9}(\.0*)?", word) for word in numbers):
            raise InputError(f"The line {quoted(line)} is not {width} landmark numbers.")
        found.append(tuple(int(float(word)) - 1 for word in numbers))
        if not 0 <= min(found[-1]) <= max(found[-1]) < main.count:
            raise InputError(f"The line {quoted(line)} names a landmark outside 1 to {main.count}.")
    changed = replace(main, links=tuple(found)) if kind == "links" else replace(main, sliders=tuple(found))
    sets = tuple(changed if each is main else each for each in sheet.landmark_sets)
    notices = [f"{source.path.name}: {notice}" for notice in notices]
    return replace(sheet, landmark_sets=sets, notices=(*sheet.notices, *notices))
