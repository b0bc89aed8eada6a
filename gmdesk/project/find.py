"""Find and replace in a sheet's cells."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from gmdesk.core.arrays import Bools, Ints
from gmdesk.core.column import Column
from gmdesk.core.sheet import Sheet
from gmdesk.core.spelling import DecimalMark, has_two_readings, parse_number, parse_numbers, spell


@dataclass(frozen=True)
class Query:
    text: str
    whole_cell: bool = False
    match_case: bool = False
    decimal: DecimalMark = "."

    @property
    def pattern(self) -> re.Pattern[str]:
        escaped = re.escape(self.text)
        return re.compile(
            rf"\A{escaped}\Z" if self.whole_cell or not self.text else escaped, 0 if self.match_case else re.IGNORECASE
        )

    def matches(self, column: Column) -> Bools:
        """An empty query finds empty cells."""
        pattern = self.pattern
        spelled = ~np.isnan(column.numbers) & ((column.codes == 0) | (column.kind == "number"))
        found: Bools = np.array([bool(pattern.search(text)) for text in column.texts])[column.codes] & ~spelled
        if self.whole_cell:
            found |= spelled & (column.numbers == parse_number(self.text, self.decimal))
        elif re.fullmatch(r"[-+0-9.,e]+", self.text):
            numbers, position = np.unique(column.numbers[spelled], return_inverse=True)
            found[spelled] = np.array([self.text in spell(each, self.decimal) for each in numbers.tolist()], bool)[
                position
            ]
        return found


def find_next(sheet: Sheet, query: Query, row: int, index: int, indexes: Sequence[int]) -> tuple[int, int] | None:
    """Down each column from the cell after this one, and round to it again. Column -1 is the row names."""
    later = [each for each in indexes if each >= index]
    for turn, each in enumerate([*later, *(each for each in indexes if each <= index)]):
        rows = np.flatnonzero(query.matches(sheet.row_names if each < 0 and sheet.row_names else sheet.columns[each]))
        rows = rows[rows > row] if turn == 0 and each == index else rows
        if len(rows):
            return int(rows[0]), each
    return None


def _retyped(cells: list[str], decimal: DecimalMark) -> Column:
    """Nobody makes thousands by replacing: 18.125 from 18,125 is still eighteen."""
    column = Column.of_texts("", "text", cells, decimal)
    plain = [text.replace(",", ".") if has_two_readings(text) else text for text in column.texts]
    return replace(column, numbers=parse_numbers(plain)[column.codes])


def replace_in(sheet: Sheet, query: Query, new: str, blocks: Iterable[tuple[Ints, Iterable[int]]]) -> tuple[Sheet, int]:
    """Each block is some rows of some columns. Returns the number of cells that changed, too."""
    columns, total, pattern = list(sheet.columns), 0, query.pattern
    for rows, indexes in blocks:
        for index in indexes:
            column = columns[index]
            hits = rows[query.matches(sheet.columns[index])[rows]]
            if len(hits):
                old = sheet.columns[index].take(hits).cells(query.decimal)
                cells = [new.strip() if query.whole_cell else pattern.sub(lambda _: new, text).strip() for text in old]
                columns[index] = column.put(hits, _retyped(cells, query.decimal))
                total += len(hits)
    return (replace(sheet, columns=tuple(columns)) if total else sheet), total
