"""Guessing which columns name the specimen, the observer and the replicate."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from gmdesk.core.arrays import Floats, Ints
from gmdesk.core.column import Column
from gmdesk.core.sheet import Sheet

SIDES = frozenset({
    "l", "r", "d", "s", "p", "left", "right", "sin", "dex", "dx", "sx", "lt", "rt", "li", "re",
    "sinister", "dexter", "links", "rechts", "levá", "pravá", "levý", "pravý",
})  # fmt: skip
_NAMES = {
    "observer": r"obs(?!\w*tion)|rater|oper|beob|examin|measurer|user|person\b|analyst|digiti[sz]er|pozorovat|hodnotit",
    "replicate": r"rep(?:l|e|s?\b)|session|trial|round|take|time|date|day\b|attempt|measurement\b|observation|"
    r"toma|messung|wiederh|měření|mereni|opakov|pokus|datum",
    "specimen": r"id\b|specim|ind(?:iv|\b)|skelet|subject|grave|burial|jedin|hrob|kostra|číslo",
    "side": r"side\b|strana|seite|lado|côté",
}
_ORDINAL = re.compile(r"(?i).*\d.*|i{1,3}|iv|first|second|third|prv\w+|druh\w+|třetí")
_HIGHEST_SCORE = 9
_FEWEST_SPECIMENS = 5
_MOST_SESSIONS = 12
_MOST_ROWS_OF_ONE = 50
_LEADING = 8  # numbers that are no measurements stand at the left, unless their name tells
_MOST_CANDIDATES = 12
_MOST_ROWS, _MOST_COLUMNS = 8000, 100  # that are looked at: the first rows, and the columns at each end
_MOST_REPEATS = 6
_ALIKE, _UNLIKE = 0.5, 0.9  # the SD within specimens, as a share of the whole SD
_PART_OF_THE_NAME = 0.4  # a column that cuts that SD to this share tells specimens apart


@dataclass(frozen=True)
class Keys:
    specimen: str | None = None
    observer: str | None = None
    replicate: str | None = None
    within: tuple[str, ...] = ()  # such as the side or the site, where the specimen's name alone is not enough

    @property
    def names(self) -> list[str]:
        return [name for name in (self.specimen, *self.within, self.observer, self.replicate) if name]


def guess_keys(sheet: Sheet) -> Keys:
    """The specimen is the column whose rows have nearly the same measurements. Names and the design also tell."""
    sheet = sheet.take(np.arange(_MOST_ROWS)) if len(sheet) > _MOST_ROWS else sheet
    in_sets = sheet.in_sets
    columns = [column for column in sheet.with_row_names if column.name and column.id not in in_sets]
    columns = columns if len(columns) <= 2 * _MOST_COLUMNS else [*columns[:_MOST_COLUMNS], *columns[-_MOST_COLUMNS:]]
    keys = [carried_down(each) for at, each in enumerate(columns) if _may_be_a_key(each, at)][:_MOST_CANDIDATES]
    designs = []
    for at, column in enumerate(keys):
        if _role(column) in (None, "specimen") and (design := _design(sheet, columns, column, keys)):
            unlike, found = design
            designs.append((_role(column) is None, round(unlike, 1), -len(column.groups.levels), at, found))
    return min(designs)[-1] if designs else Keys()


def are_repeats(sheet: Sheet, specimen: Column) -> bool:
    """Whether the rows that share a value of this column look like repeats of one specimen."""
    in_sets = sheet.in_sets
    evidence = _evidence(sheet, [column for column in sheet.columns if column.id not in in_sets], ())
    names, sizes = specimen.groups.names, specimen.groups.sizes
    numbered = all(any(map(str.isdigit, name)) for name in names)  # Pan and Homo are no specimens
    return (
        numbered
        and len(names) >= _FEWEST_SPECIMENS
        and sizes.max() <= _MOST_REPEATS
        and _unlikeness(evidence, [specimen]) < _UNLIKE
    )


def carried_down(column: Column) -> Column:
    """A name that stands only in the first row of each specimen, as merged cells leave it, given to all its rows."""
    named = np.flatnonzero(column.groups.codes >= 0)
    if len(named) < 2 or named[0] or len(named) > len(column.groups.levels):
        return column
    runs = np.diff([*named, len(column)])
    if (runs > 1).mean() < 0.8 or runs.max() > _MOST_SESSIONS or column.blank.sum() + len(named) != len(column):
        return column
    return column.take(np.repeat(named, runs))


def _carried_despite_sorting(column: Column, row_ids: Ints) -> Column:
    """Sorting parts the rows from the name above them, so they are then taken in the order in which they came."""
    named = column.groups.codes >= 0
    in_order = bool((row_ids >= np.maximum.accumulate(row_ids * named)).all())  # true after inserting rows, too
    if in_order and (filled := carried_down(column)) is not column:
        return filled
    if named.all():
        return column
    order = np.argsort(row_ids)
    filled = carried_down(as_read := column.take(order))
    return column if filled is as_read else filled.take(np.argsort(order))


def with_names_carried_down(sheet: Sheet, name: str | None) -> tuple[Sheet, tuple[str, ...]]:
    """The sheet, and a note if it was changed."""
    if not name or (filled := _carried_despite_sorting(column := sheet.column(name), sheet.row_ids)) is column:
        return sheet, ()
    columns = tuple(filled if each is column else each for each in sheet.columns)
    resorted = filled.cells() != carried_down(column).cells()
    note = f"An empty cell of {name} was read as the name above it{', before the rows were sorted' * resorted}."
    return replace(sheet, columns=columns, row_names=filled if sheet.row_names is column else sheet.row_names), (note,)


def _role(column: Column) -> str | None:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|_|\d", " ", column.name)
    return next((role for role, names in _NAMES.items() if re.search(rf"\b(?:{names})", words, re.IGNORECASE)), None)


def _may_be_a_key(column: Column, place: int) -> bool:
    if column.kind == "number" and (
        (place >= _LEADING and not _role(column)) or (np.nan_to_num(column.values) % 1).any()
    ):
        return False
    sizes = carried_down(column).groups.sizes
    recurring = (sizes > 1).sum()
    # Often only some specimens are measured again. But whole millimetres recur too, so numbers need a name for that.
    enough = 2 if column.kind != "number" or _role(column) else 0.8 * len(sizes)
    return bool(len(sizes) > 1 and sizes.sum() >= 0.9 * len(column) and recurring >= enough)


def _design(
    sheet: Sheet, columns: Sequence[Column], specimen: Column, keys: Sequence[Column]
) -> tuple[float, Keys] | None:
    """If this column is the specimen: how unlike its rows are, and what the other columns are."""
    if specimen.groups.sizes.max() > _MOST_ROWS_OF_ONE:
        return None
    few = [each for each in keys if each is not specimen and len(each.groups.levels) <= _MOST_SESSIONS]
    few = [each for each in few if _cells([specimen, each]).max() > _cells([specimen]).max()]
    evidence = _evidence(sheet, [each for each in columns if each.id != specimen.id and not _role(each)], few)
    whole = [specimen, *filter(_is_side, few)]
    for each in few:
        before, after = _unlikeness(evidence, whole), _unlikeness(evidence, [*whole, each])
        is_label = each.kind != "number" or _role(each) == "specimen"
        if is_label and _role(each) in (None, "specimen") and before > _ALIKE and after < _PART_OF_THE_NAME * before:
            whole.append(each)
    sessions = _sessions(whole, [each for each in few if each not in whole])
    unlike, named = _unlikeness(evidence, whole), _role(specimen) == "specimen"
    planned = np.prod([len(each.groups.levels) for each in (specimen, *sessions)])
    crossed = bool(sessions) and len(specimen) >= 0.6 * planned and not unlike > _UNLIKE
    crossed &= all(len(each.groups.levels) <= len(specimen.groups.levels) for each in sessions)
    regular = specimen.kind != "number" or (specimen.id == columns[0].id and not np.ptp(specimen.groups.sizes))
    if not (
        named or crossed or (regular and _unlikeness(evidence, [specimen] if np.isnan(unlike) else whole) < _ALIKE)
    ):
        return None
    found = replace(_roles(sessions), specimen=specimen.name, within=tuple(each.name for each in whole[1:]))
    return float(np.nan_to_num(unlike, nan=_ALIKE)), found


def _is_side(column: Column) -> bool:
    by_values = _role(column) is None and {name.casefold().rstrip(".") for name in column.groups.names} <= SIDES
    return by_values or _role(column) == "side"


def _cells(columns: Sequence[Column]) -> Ints:
    """A number for each combination of their values."""
    cells = np.zeros(len(columns[0]), int)
    for column in columns:
        cells = np.unique(cells * (len(column) + 1) + column.groups.codes + 1, return_inverse=True)[1]
    return cells


def _sessions(whole: Sequence[Column], few: Sequence[Column]) -> list[Column]:
    """Those whose names tell, and as few others as set each row apart. A mistyped row must not hide them."""
    told = {_role(each): each for each in reversed(few) if _role(each) in ("observer", "replicate")}
    others = [
        each for each in few if not _role(each) and (each.kind != "number" or each.values.max() <= _MOST_SESSIONS)
    ]
    for number in range(3 - len(told)):
        for more in combinations(others, number):
            if _cells([*whole, *told.values(), *more]).max() + 1 >= 0.95 * len(whole[0]):
                return [*told.values(), *more]
    return list(told.values())


def _roles(sessions: Sequence[Column]) -> Keys:
    def is_observer(column: Column) -> tuple[bool, bool]:
        words = _role(column) is None and not any(map(_ORDINAL.fullmatch, column.groups.names))
        return _role(column) == "observer", words

    if not sessions:
        return Keys()
    first, *rest = sorted(sessions, key=lambda each: (is_observer(each), _role(each) != "replicate"), reverse=True)
    if rest or any(is_observer(first)):
        return Keys(observer=first.name, replicate=rest[0].name if rest else None)
    return Keys(replicate=first.name)


def _evidence(sheet: Sheet, columns: Sequence[Column], few: Sequence[Column]) -> list[Floats]:
    """Some measurements, and some ratios of distances between landmarks, which do not depend on how a specimen lay."""
    numbers = [each for each in columns if each.kind == "number"][:_MOST_CANDIDATES]
    found = [each.values for each in [each for each in numbers if each not in few] or numbers]
    for landmarks in sheet.landmark_sets[:1]:
        some = np.reshape(landmarks.column_ids, (landmarks.count, -1))[:: 1 + landmarks.count // _MOST_CANDIDATES]
        points = np.array([[sheet.by_id[axis].values for axis in point] for point in some])
        distances = np.linalg.norm(points - np.roll(points, len(points) // 2, axis=0), axis=1)
        with np.errstate(invalid="ignore"):
            found += list(distances / np.nansum(distances, axis=0))
    return found


def _unlikeness(evidence: Sequence[Floats], columns: Sequence[Column]) -> float:
    """The SD within the cells of these columns over the whole SD, for the median variable. NaN if none tells."""
    every, ratios = _cells(columns), []
    for values in evidence:
        known = ~np.isnan(values)
        _, cells, sizes = np.unique(every[known], return_inverse=True, return_counts=True)
        if (df := len(cells) - len(sizes)) > 0 and np.ptp(own := values[known]):
            within = own - (np.bincount(cells, own) / sizes)[cells]
            ratios.append(np.sqrt(within @ within / df) / own.std(ddof=1))
    return float(np.median(ratios)) if ratios else np.nan


def looks_scored(column: Column) -> bool:
    """Words, or small whole numbers."""
    values = column.values[~np.isnan(column.values)]
    return column.kind != "number" or bool(len(values) and np.isin(values, range(_HIGHEST_SCORE + 1)).all())
