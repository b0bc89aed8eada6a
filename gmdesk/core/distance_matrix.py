"""Recognising a pasted distance matrix: square, or either triangle, with or without its diagonal."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from gmdesk.core.arrays import Floats, Ints
from gmdesk.core.errors import InputError
from gmdesk.core.sheet import Sheet, stack
from gmdesk.core.spelling import spell
from gmdesk.core.words import quoted


@dataclass(frozen=True, eq=False)
class PastedMatrix:
    rows: Ints  # positions in the sheet
    cells: Floats  # among those rows as they were pasted, gaps included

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
        cells = np.full((len(rows), len(rows)), np.nan)
        cells[:, places] = stack(columns, rows)
        if len(rows) > 2 and _looks_like_distances(cells, complete=len(rows) == len(columns)):
            return PastedMatrix(rows, cells)
    return None


def _layouts(sheet: Sheet, names: Sequence[str]) -> Iterator[tuple[Ints, Ints]]:
    """The rows that the columns could stand for, and each column's place among them."""
    width = len(names)
    # A second matrix beside the first has its names numbered.
    bare = [re.sub(r" \([0-9]+\)$", "", name) for name in names]
    for wanted in (names, bare) if bare != list(names) else (names,):
        if sheet.row_names is not None and wanted[1] in sheet.row_names.texts:
            row_of = {name: row for row, name in enumerate(sheet.row_names.cells())}
            if len(set(wanted)) == width and all(name in row_of for name in wanted):
                named = np.array([row_of[name] for name in wanted])
                others = np.setdiff1d(np.flatnonzero(~sheet.row_names.blank), named)
                if len(others) == 1:  # a triangle's empty column is easily left out
                    yield np.append(named, others), np.arange(width)
                yield named, np.arange(width)
    filled = ~sheet.column(names[0]).blank | ~sheet.column(names[-1]).blank
    if np.count_nonzero(filled) > width + 1:
        return
    for order in (np.arange(len(sheet)), np.argsort(sheet.row_ids)):  # as they are, and as they were before sorting
        if len(order) > width and not filled[order[width + 1 :]].any():
            yield order[: width + 1], np.arange(width)
            yield order[: width + 1], np.arange(width) + 1
        if len(order) >= width and not filled[order[width:]].any():
            yield order[:width], np.arange(width)


def _looks_like_distances(cells: Floats, complete: bool) -> bool:
    """Similarities and matrices with a slip count too, so that they are refused instead of taken for data."""
    lower = np.tri(len(cells), k=-1, dtype=bool)
    below, above = cells[lower], cells.T[lower]
    hollow = not np.nan_to_num(cells.diagonal()).any()
    for full, empty in ((below, above), (above, below)):
        triangle = np.isnan(empty).all() or (hollow and not np.nan_to_num(empty).any() and (full > 0).all())
        if triangle and np.isfinite(full).mean() > 0.7 and (hollow or complete):
            empty[:] = np.nan  # zeros that only pad a triangle
            cells[lower], cells.T[lower] = below, above
            return True
    if np.isin(np.nan_to_num(cells), (0, 1)).all():  # a square table of presences
        return False
    mirrored = np.isclose(below, above, rtol=1e-9, atol=0)
    if not complete:
        return hollow and bool((mirrored | np.isnan(below) | np.isnan(above)).all() and mirrored.sum() > 2)
    if hollow:
        return bool((below > 0).mean() > 0.7 or (mirrored.all() and below.any()))
    return bool(mirrored.all() and np.ptp(below) > 0)
