"""Numbers such as -99 that look like 'not measured', but have not been declared so."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from gmdesk.core.arrays import Bools, Floats, Ints
from gmdesk.core.column import Column
from gmdesk.core.sheet import Sheet
from gmdesk.core.words import count, listing

_UNTIL = "a code for 'not measured' counts as a value until it is set as a missing code."
_NEGATIVE_NINES = (-9999.0, -999.0, -99.0, -9.0)
_HIGH_NINES = (99.0, 999.0, 9999.0)
_USUAL = (*_NEGATIVE_NINES, -1.0, 0.0, *_HIGH_NINES)
_FEWEST_DIFFERENT = 4
_FAR_SDS = 5
_FAR_TIMES = 5
_HEAP, _HEAP_SDS = 10, 1.5
_SLIP_TIMES = 3
_found = WeakKeyDictionary[Column, tuple[float, ...]]()


def suspected_codes(column: Column) -> tuple[float, ...]:
    if column not in _found:
        _found[column] = _codes_among(column.values) if column.kind == "number" and len(column) else ()
    return _found[column]


def _codes_among(values: Floats) -> tuple[float, ...]:
    """The usual codes, where they stand well apart from the measurements."""
    highest = np.fmax.reduce(values)
    if np.fmin.reduce(values) not in _USUAL and not any((values == c).any() for c in _HIGH_NINES if c <= highest):
        return ()
    usual = np.isin(values, _USUAL)
    codes, cells = np.unique(values[usual], return_counts=True)
    others = _without_slips(values[~usual & ~np.isnan(values)])
    different = np.unique(others[:10_000])
    if len(different) < _FEWEST_DIFFERENT or (low := others.min()) < 0:  # scores, or values of either sign
        large = np.abs(codes) >= min(_HIGH_NINES)
        if len(others) + cells[~large].sum() < _FEWEST_DIFFERENT:
            return ()
        far = large & (np.abs(codes) > _FAR_TIMES * np.abs(others).max(initial=0))
        graded = -1 not in codes and np.isin(others, range(9)).all()  # as traits that are scored 0 and 1, or -9
        return tuple(codes[far | ((codes == -9) & graded)].tolist())
    # A heap of equal values need lie less far out than a single one. A score of 0 is only a step from the others.
    reaches = np.maximum(np.where(cells >= _HEAP, _HEAP_SDS, _FAR_SDS) * others.std(), 3 * np.diff(different).min())
    high = others.max()
    return tuple(
        code
        for code, reach in zip(codes.tolist(), reaches.tolist(), strict=True)
        if code in _NEGATIVE_NINES or code < low - reach or code > max(high + reach, 1.5 * high)
    )


def _without_slips(values: Floats) -> Floats:
    """A lost or a stray decimal mark must not hide the codes beside it."""
    if len(values) < 10:
        return values
    few = 1 + len(values) // 100
    low, high = np.partition(values, [few, -1 - few])[[few, -1 - few]]
    if not 0 < high < _SLIP_TIMES * low:  # where the values are spread this widely, none stands out
        return values
    return np.asarray(values[(values > low / _SLIP_TIMES) & (values < high * _SLIP_TIMES)])


def coded_columns(sheet: Sheet) -> list[Column]:
    """Landmarks are not among them: a coordinate may be anything."""
    in_sets = sheet.in_sets
    return [column for column in sheet.columns if column.id not in in_sets and suspected_codes(column)]


def codes_of(columns: Iterable[Column]) -> list[float]:
    return sorted({code for each in columns for code in suspected_codes(each)})


def spelled(codes: Iterable[float], conjunction: str = "and") -> str:
    return listing((f"{code:g}" for code in codes), len(_USUAL), conjunction)


def with_codes_declared(sheet: Sheet, codes: Collection[float]) -> Sheet:
    """In just the columns where they look like codes: 0 may be one for a length, and a value for a depth."""
    own = {each.id: [code for code in suspected_codes(each) if code in codes] for each in coded_columns(sheet)}
    if not any(own.values()):
        return sheet
    return sheet.with_columns(
        replace(each, missing_codes=(*each.missing_codes, *own[each.id])) if own.get(each.id) else each
        for each in sheet.columns
    )


def coded_cells(columns: Iterable[Column], used: Bools | Ints | slice = slice(None)) -> str:
    """Such as '-99 in GOL and XCB, and 0 in BRR (6 cells)'. Empty if the rows that are used hold none."""
    held = {c: (own := c.values[used])[np.isin(own, suspected_codes(c))] for c in columns if suspected_codes(c)}
    names: dict[str, list[str]] = {}
    for column, cells in held.items():
        if len(cells):
            names.setdefault(spelled(np.unique(cells).tolist()), []).append(column.name)
    where = ", and ".join(f"{codes} in {listing(own, 3)}" for codes, own in list(names.items())[:4])
    return where and f"{where}{' and so on' * (len(names) > 4)} ({count(sum(map(len, held.values())), 'cell')})"


def code_notes(columns: Iterable[Column], used: Bools | Ints, of_sheet: str = "") -> list[str]:
    where = coded_cells(columns, used)
    said = f"Check {where}{f' of {of_sheet}' * bool(of_sheet)}: {_UNTIL}"
    return [said] * bool(where)


def is_code_note(note: str) -> bool:
    return note.endswith(_UNTIL)
