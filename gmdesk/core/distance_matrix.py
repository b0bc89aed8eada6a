"""Recognising a pasted distance matrix: square, or either triangle, with or without its diagonal."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from gmdesk.core.arrays import Floats, Ints
from gmdesk.core.errors import InputError
from gmdesk.core.sheet import Sheet, stack
from gmdesk.core.spelling import spell
from gmdesk.core.words import quoted

_MOST_ROWS = 50_000  # far more than a sheet has room for as a matrix


@dataclass(frozen=True, eq=False)
class PastedMatrix:
    rows: Ints  # positions in the sheet
    cells: Floats  # among those rows as they were pasted, gaps included
    strays: tuple[str, ...]  # columns that were chosen with it and have no row

    def among(self, sheet: Sheet, rows: Ints) -> Floats:
        """The full, checked distances among some of its rows."""
        place = np.zeros(len(sheet), int)
        place[self.rows] = np.arange(len(self.rows))
        cells = self.cells[np.ix_(place[rows], place[rows])]

        def refuse(faulty: np.typing.NDArray[np.bool_], fault: str) -> None:
            if faulty.any():
                i, j = np.argwhere(faulty)[0].tolist()
                first, second = quoted(sheet.row_name(rows[i])), quoted(sheet.row_name(rows[j]))
                said = fault.format(a=first, b=second, there=spell(cells[i, j]), back=spell(cells[j, i]))
                raise InputError(f"The columns look like a distance matrix, but {said}.")

        diagonal = np.eye(len(rows), dtype=bool)
        refuse(
            diagonal & (np.nan_to_num(cells) != 0),
            "{a} is {there} from itself; turn similarities into distances, and give each specimen a row and a column",
        )
        refuse(cells < 0, "the distance between {a} and {b} is {there}; set negative estimates to 0")
        refuse(
            np.abs(cells - cells.T) > 1e-9 * np.nan_to_num(cells).max(initial=0),
            "{a} to {b} is {there} and the way back is {back}; correct that, or empty one of the triangles",
        )
        full = np.where(diagonal, 0.0, np.fmax(cells, cells.T))
        refuse(np.isnan(full), "the distance between {a} and {b} is missing; fill it in, or exclude one of those rows")
        return full


def find_matrix(sheet: Sheet, names: Sequence[str]) -> PastedMatrix | None:
    """The columns as a matrix among rows, if they look like one. It may still have faults."""
    columns = [sheet.by_name[name] for name in names if name in sheet.by_name]
    if len(columns) < max(2, len(names)) or any(column.kind != "number" for column in columns):
        return None
    for rows, places in _layouts(sheet, names):
        used = places >= 0
        if len(rows) > 2:
            cells = np.full((len(rows), len(rows)), np.nan)
            cells[:, places[used]] = stack(list(compress(columns, used)), rows)
            if _looks_like_distances(cells, complete=bool(len(rows) == len(columns) and used.all())):
                return PastedMatrix(rows, cells, tuple(compress(names, ~used)))
    return None


def _layouts(sheet: Sheet, names: Sequence[str]) -> Iterator[tuple[Ints, Ints]]:
    """The rows that the columns could stand for, and each column's place among them, or -1 for none."""
    width, in_order = len(names), np.arange(len(names))
    named = _rows_named(sheet, names)
    if (named >= 0).all():
        assert sheet.row_names is not None
        others = np.setdiff1d(np.flatnonzero(~sheet.row_names.blank), named)
        if len(others) == 1:  # a triangle's empty column is easily left out
            yield np.append(named, others), in_order
        yield named, in_order
    filled = ~sheet.column(names[0]).blank | ~sheet.column(names[-1]).blank
    if np.count_nonzero(filled) <= width + 1:
        for order in (np.arange(len(sheet)), np.argsort(sheet.row_ids)):  # as they are, and before any sorting
            if len(order) > width and not filled[order[width + 1 :]].any():
                yield order[: width + 1], in_order
                yield order[: width + 1], in_order + 1
            if len(order) >= width and not filled[order[width:]].any():
                yield order[:width], in_order
            elif np.count_nonzero(filled) == width:
                yield order[filled[order]], in_order
    # A row was deleted and its column was not, or other columns were chosen with the matrix.
    if not (named >= 0).any() and len(sheet) < width and 2 * len(sheet) > width:
        named = np.full(max(width, sheet.last_row_id), -1)
        named[sheet.row_ids - 1] = np.arange(len(sheet))
        named = named[:width]
    if (found := named >= 0).any() and not found.all():
        yield named[found], np.where(found, np.cumsum(found) - 1, -1)


def _rows_named(sheet: Sheet, names: Sequence[str]) -> Ints:
    """The row that has each column's name, or -1."""
    best = np.full(len(names), -1)
    if sheet.row_names is None or len(sheet) > _MOST_ROWS:
        return best
    row_of = {name: row for row, name in enumerate(sheet.row_names.cells())}
    # A second matrix beside the first has its names numbered.
    for wanted in (names, [re.sub(r" \([0-9]+\)$", "", name) for name in names]):
        rows = np.array([row_of.get(name, -1) for name in wanted])
        if len(set(wanted)) == len(wanted) and np.count_nonzero(rows >= 0) > np.count_nonzero(best >= 0):
            best = rows
    return best


def _looks_like_distances(cells: Floats, complete: bool) -> bool:
    """Similarities and matrices with a slip count too, so that they are refused instead of taken for data."""
    lower = np.tri(len(cells), k=-1, dtype=bool)
    below, above = cells[lower], cells.T[lower]
    hollow = not np.nan_to_num(cells.diagonal()).any()
    for full, empty in ((below, above), (above, below)):
        triangle = np.isnan(empty).all() or (hollow and not np.nan_to_num(empty).any() and (full > 0).all())
        if triangle and np.isfinite(full).mean() > 0.7 and (hollow or complete) and np.nan_to_num(full).any():
            empty[:] = np.nan  # zeros that only pad a triangle
            cells[lower], cells.T[lower] = below, above
            return True
    mirrored = np.isclose(below, above, rtol=1e-9, atol=0)
    if np.isin(np.nan_to_num(cells), (0, 1)).all():  # presences, unless they say which pairs are in different groups
        return bool(hollow and len(cells) > 3 and mirrored.all() and below.any())
    if not complete:
        return hollow and bool((mirrored | np.isnan(below) | np.isnan(above)).all() and (below[mirrored] > 0).sum() > 2)
    if hollow:
        return bool((below > 0).mean() > 0.7 or (mirrored.all() and below.any()))
    return bool(mirrored.all() and np.ptp(below) > 0)
