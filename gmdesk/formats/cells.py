"""Cells of text into typed columns: the decimal mark, numbers against IDs, groups against text."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from gmdesk.core.arrays import Floats, Ints, Objects
from gmdesk.core.column import Column, Kind
from gmdesk.core.errors import AmbiguousInput
from gmdesk.core.lazy import pandas
from gmdesk.core.spelling import (
    DecimalMark,
    count_identifiers,
    decimal_question,
    marks_shown,
    means_missing,
    parse_numbers,
)
from gmdesk.core.words import quoted
from gmdesk.formats.inert_text import as_typed

_ID_HEADER = re.compile(
    r"(grave|burial|tomb|skeleton|individual|ind|context|feature|specimen|sample|inventory|hrob|grab|id)"
    r"([ ._-]?(id|no|nr|number))?\.?",
    re.IGNORECASE,
)
# A unit is dropped only if it is the same in every cell.
_WITH_UNIT = re.compile(r"[-−0-9.,]*[0-9]( ?(?:[mcµ]m|k?g|cc|ml)[²³]?| m|°)")
FEW_ROWS = 5000  # pandas would not make up for the time that it takes to load
_SAMPLE = 20_000
_FRACTION = re.compile(r"[0-9][.,][0-9]")


class Cells:
    """One column's cells, each distinct one looked at once. A float is a number that a workbook stored as one."""

    def __init__(self, name: str, cells: Objects, stored_numbers: bool = False, drop_unit: bool = False) -> None:
        self.name, self.unit = name, ""
        self.codes, distinct = _distinct(cells)
        texts: list[str] = distinct.tolist()
        self._stored: Floats | None = None
        if stored_numbers:
            self._stored = np.array([cell if isinstance(cell, float) else np.nan for cell in distinct.tolist()])
            texts = [cell if isinstance(cell, str) else "" for cell in distinct.tolist()]
        joined = "\n".join(texts)
        if not joined.isascii() or " " in joined or "\t" in joined or "'" in joined or joined.count("\n") >= len(texts):
            texts = [unicodedata.normalize("NFC", text).strip().strip("\u200b\ufeff") for text in texts]
            texts = texts if stored_numbers else list(map(as_typed, texts))  # a workbook needs no apostrophes
            joined = "\n".join(texts)
        self.texts = self._digits = texts
        if (
            drop_unit
            and (unit := _WITH_UNIT.fullmatch(max(texts[:20], key=len, default="")))
            and all(text.endswith(unit[1]) or means_missing(text) for text in texts)
        ):
            self.unit = unit[1].strip()
            self._digits = [text.removesuffix(unit[1]) for text in texts]
            joined = "\n".join(self._digits)
        self._has_identifiers = _mostly_identifiers(joined)
        self.proven, self.doubtful = marks_shown(joined)
        self.settled = len(self.proven) == 1 or self.doubtful is None
        self.decimal: DecimalMark = (
            "," if "," in (self.proven if len(self.proven) == 1 else self.doubtful or "") else "."
        )
        self.numbers = self._parsed()
        self.kind = self._kind()

    def read_with(self, decimal: DecimalMark) -> None:
        if self.doubtful and decimal != self.decimal:
            self.decimal = decimal
            self.numbers = self._parsed()

    def _parsed(self) -> Floats:
        parsed = parse_numbers(self._digits, self.decimal)
        return parsed if self._stored is None else np.where(np.isnan(self._stored), parsed, self._stored)

    def _kind(self) -> Kind:
        is_number = ~np.isnan(self.numbers)
        if _ID_HEADER.fullmatch(self.name):  # graves 1.10 and 12a
            odd = (text for text in self.texts if not means_missing(text))
            self._has_identifiers |= any(not re.fullmatch(r"[0-9]+([.,][0-9]*[1-9]|\.0)?", text) for text in odd)
        if is_number.all() and not self._has_identifiers:
            return "number"
        rows = np.bincount(self.codes, minlength=len(self.texts))
        words = [index for index in np.flatnonzero(~is_number).tolist() if not means_missing(self.texts[index])]
        if rows[is_number].sum() >= rows[words].sum() and not self._has_identifiers:
            return "number"
        filled = int(rows[np.array(list(map(bool, self.texts))) | is_number].sum())
        return "group" if len(words) + is_number.sum() <= max(filled * 0.5, min(filled - 1, 8)) else "text"

    def column(self, kind: Kind | None = None, keep_spellings: bool = True) -> Column:
        """A number's spelling, such as 1.10, shows again if its column becomes text."""
        kind, texts = kind or self.kind, self.texts
        kept = np.isnan(self.numbers) | (keep_spellings or kind != "number")
        if "" in texts:
            kept &= np.array(texts, object) != ""
        code_of = np.where(kept, kept.cumsum(dtype=np.int32), 0)
        own = ("", *compress(texts, kept.tolist()))
        return Column(self.name, kind, self.numbers[self.codes], code_of[self.codes], own)


def _distinct(cells: Objects) -> tuple[Ints, Objects]:
    """Looking for repeats among a million numbers that have hardly any would cost more than it saves."""
    if len(cells) > 10 * _SAMPLE and len(set(cells[:: len(cells) // _SAMPLE][:_SAMPLE].tolist())) > 0.98 * _SAMPLE:
        return np.arange(len(cells)), cells
    if len(cells) > FEW_ROWS:
        codes, distinct = pandas.factorize(cells)
        return codes, np.asarray(distinct)
    rows = np.arange(len(cells))
    first = np.fromiter(map(dict[object, int]().setdefault, cells.tolist(), range(len(cells))), np.intp, len(cells))
    return (first == rows).cumsum()[first] - 1, cells[first == rows]


def _mostly_identifiers(lines: str) -> bool:
    """One 05 among decimals is a slip of the finger."""
    found = count_identifiers(
        lines[:5000].rpartition("\n")[0] if len(lines) > 5000 and _FRACTION.search(lines) else lines
    )
    return found > 0 and found >= len(_FRACTION.findall(lines[:5000]))


def settle_decimal_mark(columns: Sequence[Cells], chosen: DecimalMark | None, likely: DecimalMark | None) -> None:
    """A number like 1,310 goes by its own column, then by the other columns, then by the `likely` mark."""
    numeric = [column for column in columns if column.kind == "number"]
    proven = set[DecimalMark]().union(*(column.proven for column in numeric))
    for column in columns:
        if chosen:
            column.read_with(chosen)
        elif column.settled or column.kind != "number":
            continue
        elif len(proven) == 1:
            column.read_with(*proven)
        elif column.decimal != likely or column.proven:
            raise decimal_question(column.doubtful or "", f"In column {quoted(column.name)}, " * bool(column.name))


def settle_case(column: Column, choice: str | None) -> Column:
    """F and f are usually one sex, but M1 and m1 are two teeth, so the user decides."""
    if column.kind != "group" or choice == "keep":
        return column
    rows = Counter[str]()
    for text, number in zip(column.texts, np.bincount(column.codes, minlength=len(column.texts)).tolist(), strict=True):
        rows[text] += number
    commonest: dict[str, str] = {}
    for text, _ in rows.most_common():
        usual = commonest.setdefault(_folded(text), text)
        if usual != text and choice is None:
            raise AmbiguousInput(
                f"In column {quoted(column.name)}, the groups {quoted(usual)} and {quoted(text)} "
                "differ only in case, spaces or a full stop.",
                "group_case",
                {"merge": "they are one group", "keep": "they are two"},
            )
    return replace(column, texts=tuple(commonest[_folded(text)] for text in column.texts))


def _folded(text: str) -> str:
    return "".join(unicodedata.normalize("NFKC", text).casefold().split()).rstrip(".")
