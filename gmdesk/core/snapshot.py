"""Enough about some columns to tell later whether their cells have changed. Sorting and renaming change none."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from gmdesk.core.arrays import Ints
from gmdesk.core.column import Column, Kind

# An edit shares the columns that it did not touch, so only the edited one is read again.
_known: WeakKeyDictionary[Column, tuple[Ints, int]] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Snapshot:
    ids: tuple[str, ...]
    names: tuple[str, ...]
    kinds: tuple[Kind, ...]
    digests: Ints
    sheet_id: str = ""  # empty for the sheet that keeps the snapshot
    setting: int = 0  # a digest of what else mattered, such as the excluded rows
    heeded: tuple[str, ...] = ()  # the landmark settings in that digest that matter to few makers, such as `pairs`
    filter: str = ""  # that sheet's at the time
    sheet_name: str = ""  # likewise
    missing_codes: tuple[tuple[float, ...], ...] = ()  # that made columns came with
    layout: int = 0  # of a sheet that was itself made: a digest of which columns it was made with

    @staticmethod
    def of(columns: Sequence[Column], row_ids: Ints) -> "Snapshot":
        ids, names = tuple(each.id for each in columns), tuple(each.name for each in columns)
        return Snapshot(ids, names, tuple(each.kind for each in columns), cell_digests(columns, row_ids))

    def without(self, columns: dict[str, Column], row_ids: Ints) -> "Snapshot":
        """As if these rows, whose cells are given by the ids of their columns, had never been there."""
        there = [at for at, each in enumerate(self.ids) if each in columns]
        digests = self.digests.copy()
        digests[there] -= cell_digests([replace(columns[self.ids[at]], kind=self.kinds[at]) for at in there], row_ids)
        return replace(self, digests=digests)


def cell_digests(columns: Sequence[Column], row_ids: Ints) -> Ints:
    """For each column a sum over its cells, weighted by the identities of their rows. Missing ones add nothing."""

    def each_digest() -> Iterator[int]:
        weights = None
        for column in columns:
            if (known := _known.get(column)) is None or known[0] is not row_ids:
                weights = _scrambled(row_ids.astype(np.uint64)) | np.uint64(1) if weights is None else weights
                known = _known[column] = row_ids, int(_cells(column) @ weights)
            yield known[1]

    return np.fromiter(each_digest(), np.uint64, len(columns)).view(np.int64)


def _cells(column: Column) -> NDArray[np.uint64]:
    missing = np.isnan(column.values)
    cells = ~column.values.view(np.uint64)
    cells[missing] = 0
    if column.has_texts and (column.kind != "number" or column.flagged.any()):
        texts = np.array([zlib.crc32(text.encode(errors="replace")) for text in column.texts], np.uint64)
        worded = (column.codes != 0) & ~np.isin(column.numbers, column.missing_codes)
        worded = column.flagged if column.kind == "number" else worded  # such text still names groups, and is copied
        cells[worded] = texts[column.codes[worded]]
    return cells ^ (cells >> np.uint64(32))  # whole numbers differ only in their highest bits


def _scrambled(values: NDArray[np.uint64]) -> NDArray[np.uint64]:
    for _ in range(3):
        values = values * np.uint64(0x9E3779B97F4A7C15)
        values ^= values >> np.uint64(31)
    return values
