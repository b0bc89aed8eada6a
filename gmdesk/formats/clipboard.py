"""Tables as they come from, and go to, the clipboard."""

import re
from collections.abc import Iterable

import numpy as np

from gmdesk.core.arrays import Objects
from gmdesk.formats.delimited import split
from gmdesk.formats.source import plain_line_ends

# Excel quotes only a cell that holds a tab or a newline. Any other quotation mark is part of the text.
_QUOTED = re.compile(r'(?:^|(?<=\t))"((?:[^"]|""){0,32767}+)"(?=\t|$)', re.MULTILINE)
_STAND_INS = str.maketrans("\t\n", "\x1d\x1e")
_RESTORED = str.maketrans("\x1d\x1e", "\t\n")


def grid_from_text(text: str) -> Objects:
    def shelter(cell: re.Match[str]) -> str:
        return cell[1].replace('""', '"').translate(_STAND_INS) if _needs_quotes(cell[1]) else cell[0]

    text = plain_line_ends(text).rstrip("\0")
    if not text.strip():  # empty cells, which clear what they are pasted over
        lines = text.removesuffix("\n").split("\n")
        return np.full((len(lines), lines[0].count("\t") + 1), "", object)
    sheltered = _QUOTED.sub(shelter, text) if '"' in text else text
    grid = split(sheltered, "\t", quoting=False)
    if sheltered != text:
        grid = np.frompyfunc(lambda cell: cell.translate(_RESTORED), 1, 1)(grid)
    return grid


def text_from_rows(rows: Iterable[Iterable[str]]) -> str:
    def field(cell: str) -> str:
        return '"' + cell.replace('"', '""') + '"' if _needs_quotes(cell) else cell

    return "".join("\t".join(map(field, row)) + "\n" for row in rows)


def _needs_quotes(cell: str) -> bool:
    return "\t" in cell or "\n" in cell
