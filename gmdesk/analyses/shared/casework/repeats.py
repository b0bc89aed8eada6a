"""Repeated measurements, from a row for each time (long) or a column for each time (wide)."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from gmdesk.analyses.cases import Cases
from gmdesk.analyses.shared.casework.repeat_columns import Keys
from gmdesk.analyses.shared.casework.repeat_layout import (
    Places,
    if_rows_are_repeats,
    places_in_one_row,
    places_in_several_rows,
    require_alike,
    side_by_side,
)
from gmdesk.core.arrays import Bools, Floats, Ints
from gmdesk.core.errors import InputError
from gmdesk.core.groups import Specimens
from gmdesk.core.landmarks import LandmarkSet
from gmdesk.core.words import listing, natural_order, quoted

BETWEEN = "Between observers"
_MOST_SESSIONS = 50
_MOST_FULLY_PAIRED = 6
_NUMBERED_SCORE = re.compile(r"(\D*?)(-?\d+(?:\.\d+)?)")


@dataclass(frozen=True, eq=False)
class Repeated:
    name: str
    values: Floats  # specimens x observers x replicates, and for landmarks x points x axes
    scores: tuple[str, ...] = ()  # of a scored trait, in order
    landmarks: LandmarkSet | None = None
    in_order: bool = True  # whether the values say how far apart the scores are


@dataclass(frozen=True, eq=False)
class Sessions:
    """One variable in the sessions that are compared, for the specimens that were in at least two."""

    variable: str
    comparison: str
    labels: tuple[str, ...]
    table: Floats  # specimens x sessions
    specimens: Ints

    def pairs(self) -> Iterator[tuple[str, str, Floats, Ints]]:
        """Two labels, the specimens x 2 values that both have, and who those are. Many sessions meet only the first."""
        for a, b in combinations(range(len(self.labels)), 2):
            both = ~np.isnan(self.table[:, [a, b]]).reshape(len(self.table), -1).any(axis=1)
            if both.sum() > 1 and (a == 0 or len(self.labels) <= _MOST_FULLY_PAIRED):
                yield self.labels[a], self.labels[b], self.table[both][:, [a, b]], self.specimens[both]


@dataclass(frozen=True, eq=False)
class Repeats:
    variables: Sequence[Repeated]
    specimens: Specimens
    observers: tuple[str, ...]
    replicates: tuple[str, ...]
    reading: str  # how the sheet was understood
    owners: Ints  # the specimen of each row
    in_columns: bool = False  # whether any repeats stand side by side

    @property
    def repeated(self) -> Bools:
        """The specimens that have some variable twice."""
        return np.asarray((self.times.sum(axis=2) > 1).any(axis=0))

    @property
    def times(self) -> Ints:
        """Variables x specimens x observers: how often each was recorded."""
        known = (~np.isnan(each.values).reshape(*each.values.shape[:3], -1).all(axis=3) for each in self.variables)
        return np.array([each.sum(axis=2) for each in known])

    def without_singles(self) -> "Repeats":
        if len(kept := np.flatnonzero(repeated := self.repeated)) < 2:
            return self
        variables = [replace(each, values=each.values[kept]) for each in self.variables]
        owners = np.searchsorted(kept, self.owners[repeated[self.owners]])
        return replace(self, variables=variables, specimens=self.specimens.take(kept), owners=owners)

    def sessions(self, name: str, values: Floats) -> list[Sessions]:
        """Within each observer, then between the observers' first measurements."""
        there: Bools = np.asarray(~np.isnan(values.reshape(*values.shape[:3], -1)).any(axis=3))
        several = len(self.observers) > 1
        tables = [
            (f"Within {observer}" if several else "Within observer", self.replicates, values[:, at], there[:, at])
            for at, observer in enumerate(self.observers)
        ]
        if several:
            specimen, observer = np.indices(there.shape[:2])
            tables.append(
                (
                    BETWEEN,
                    self.observers,
                    values[specimen, observer, there.argmax(axis=2)],
                    np.asarray(there.any(axis=2)),
                )
            )
        found = []
        for comparison, labels, table, known in tables:
            if len(rows := np.flatnonzero(known.sum(axis=1) > 1)) > 1:
                used = np.flatnonzero(known[rows].any(axis=0))
                found.append(Sessions(name, comparison, tuple(labels[at] for at in used), table[rows][:, used], rows))
        return found


@dataclass(frozen=True)
class Scoring:
    columns: Sequence[str]
    order: Sequence[str]  # of scores that are words, where the user gave it


def repeats_of(cases: Cases, names: Sequence[str], scoring: Scoring, keys: Keys, columns_are: str) -> Repeats:
    observer, replicate = keys.observer, keys.replicate
    who = cases.groups(keys.specimen).labels() if keys.specimen else list(cases.names)
    for name in keys.within:
        who = [
            f"{own} {part}".strip()
            for own, part in zip(who, cases.sheet.column(name).take(cases.rows).known_cells(), strict=True)
        ]
    if len(set(who)) < len(who):
        places, note = places_in_several_rows(cases, names, who, (observer, replicate), columns_are)
        if places:
            repeats = _mixed(_wide(cases, places, scoring, who), cases, who, observer, replicate)
        else:
            rows, repeats = _long(cases, who, observer, replicate)
            variables = [_variable(cases, name, [name], scoring) for name in names]
            repeats = replace(repeats, variables=[replace(e, values=_at(e.values[:, 0], rows)) for e in variables])
    elif (
        observer
        or replicate
        or len(names) < 2
        or columns_are == "none"
        or (keys.within and not side_by_side(cases.sheet, names))
    ):
        apart = f" with the same {listing(keys.within)}" * bool(keys.within)
        raise InputError(
            f"No specimen is there twice{apart}. {if_rows_are_repeats(cases)} If the repeats stand side by side, "
            "choose just their columns."
        )
    else:
        places, note = places_in_one_row(cases, names, columns_are)
        repeats = _wide(cases, places, scoring, who)
    return replace(repeats, reading=f"{repeats.reading} {note}".strip())


def _at(values: Floats, rows: Ints) -> Floats:
    """A row of -1 gives NaN."""
    return np.asarray(np.concatenate([values, np.full_like(values[:1], np.nan)])[rows])


def _mixed(wide: Repeats, cases: Cases, who: list[str], observer: str | None, replicate: str | None) -> Repeats:
    """A row for each observer and a column for each replicate, or the other way round."""
    rows, long = _long(cases, who, observer, replicate)
    if not observer:
        variables = [replace(e, values=_at(e.values[:, :, 0], rows[:, 0]).swapaxes(1, 2)) for e in wide.variables]
        return replace(long, variables=variables, observers=wide.observers, reading=wide.reading, in_columns=True)
    if len(long.replicates) > 1:
        twice = listing((quoted(long.specimens.names[at]) for at in np.flatnonzero((rows[..., 1] >= 0).any(axis=1))), 5)
        raise InputError(
            f"The replicates seem to be columns, but one observer also has several rows of {twice}. Correct that or, "
            "if each column is a variable of its own, set --side-by-side to none."
        )
    variables = [replace(each, values=_at(each.values[:, 0], rows[..., 0])) for each in wide.variables]
    return replace(long, variables=variables, replicates=wide.replicates, reading=wide.reading, in_columns=True)


def _long(cases: Cases, who: list[str], observer: str | None, replicate: str | None) -> tuple[Ints, Repeats]:
    """The row of each specimen, observer and replicate, and the design without its variables."""
    labels, first, specimens = np.unique(who, return_index=True, return_inverse=True)
    observers, by = (cases.groups(observer).names, cases.groups(observer).codes) if observer else (("",), 0 * specimens)
    if replicate:
        replicates, times = cases.groups(replicate).names, cases.groups(replicate).codes
    else:
        seen, times = Counter[tuple[int, int]](), np.zeros(len(cases), int)
        for row, cell in enumerate(zip(specimens.tolist(), by.tolist(), strict=True)):
            times[row], seen[cell] = seen[cell], seen[cell] + 1
        replicates = tuple(str(number + 1) for number in range(times.max() + 1))
    for found, what in ((observers, "observers"), (replicates, "replicates of one specimen")):
        if len(found) > _MOST_SESSIONS:
            raise InputError(
                f"There seem to be {len(found)} {what}, and at most {_MOST_SESSIONS} are compared; check the columns "
                "chosen as --specimen, --observer and --replicate."
            )
    rows = np.full((len(labels), len(observers), len(replicates)), -1)
    rows[specimens, by, times] = np.arange(len(cases))
    if len(twice := np.flatnonzero(rows[specimens, by, times] != np.arange(len(cases)))):
        way = "correct that" if observer else "correct that, or choose the observers' column (--observer)"
        raise InputError(
            f"Specimen {quoted(who[twice[0]])} has replicate {quoted(replicates[times[twice[0]]])} twice; {way}."
        )
    reading = "" if replicate or len(replicates) < 2 else "Replicates were numbered in the order of the rows."
    named = Specimens(cases.ids[first], tuple(labels.tolist()))
    return rows, Repeats((), named, observers, replicates, reading, specimens)


def _wide(cases: Cases, places: Places, scoring: Scoring, who: Sequence[str]) -> Repeats:
    titles, observers, replicates = (tuple(dict.fromkeys(each)) for each in zip(*places.values(), strict=True))
    if max(len(observers), len(replicates)) > _MOST_SESSIONS:
        raise InputError(
            f"More than {_MOST_SESSIONS} columns seem to be repeats of one measurement. If each row is one time of "
            "measuring, choose the column that names the specimen (--specimen)."
        )
    variables, read = [], []
    for title in titles:
        own = [name for name, place in places.items() if place[0] == title]
        variable = _variable(cases, title, own, scoring)
        values = variable.values
        if not (variable.scores or variable.landmarks):
            require_alike(cases, own, values)
        table = np.full((len(cases), len(observers), len(replicates), *values.shape[2:]), np.nan)
        for at, name in enumerate(own):
            table[:, observers.index(places[name][1]), replicates.index(places[name][2])] = values[:, at]
        variables.append(replace(variable, values=table))
        read.append(listing(own, 4))
    start = (
        "Each row was read as a specimen, with these columns"
        if len(set(who)) == len(who)
        else "These columns were read"
    )
    reading = f"{start} as repeats of one variable: {read[0]}{'; and so on' * (len(read) > 1)}."
    return Repeats(
        variables, Specimens(cases.ids, tuple(who)), observers, replicates, reading, np.arange(len(cases)), True
    )


def _variable(cases: Cases, title: str, names: Sequence[str], scoring: Scoring) -> Repeated:
    """Its values are rows x these columns. Scores that are words are numbered."""
    scored = all(name in scoring.columns for name in names)
    sheet = cases.sheet
    sets = [landmarks for name in names if (landmarks := sheet.landmark_set(name))]
    worded = [name for name in names if name in sheet.by_name and sheet.column(name).kind != "number"]
    if (sets and (len(sets) < len(names) or len({(each.count, each.dimension) for each in sets}) > 1)) or (
        worded and not scored
    ):
        raise InputError(
            f"{listing(map(quoted, names), 3)} are not of one kind, so they cannot be repeats of each other."
        )
    if sets:
        return Repeated(title, np.stack([sheet.coordinates(each, cases.rows) for each in sets], axis=1), (), sets[0])
    if not worded:
        values = np.column_stack([cases.values(name) for name in names])
        scores = tuple(f"{score:g}" for score in np.unique(values[~np.isnan(values)])) if scored else ()
        return Repeated(title, values, scores)
    groups = [cases.groups(name) for name in names]
    every = sorted({score for each in groups for score in each.names}, key=natural_order)
    known = _ranks(every, scoring.order, [[level.name for level in sheet.column(name).levels] for name in names])
    ranks = known or {score: float(at) for at, score in enumerate(every)}
    values = np.column_stack([np.array([*(ranks[name] for name in each.names), np.nan])[each.codes] for each in groups])
    return Repeated(title, values, tuple(sorted(every, key=ranks.__getitem__)), in_order=bool(known) or len(every) < 3)


def _ranks(scores: Sequence[str], given: Sequence[str], arranged: Sequence[Sequence[str]]) -> dict[str, float]:
    """Empty where the order is unknown. Groups that were only given colours are still in alphabetical order."""
    for order in (given, *(each for each in arranged if list(each) != sorted(each, key=natural_order))):
        if set(scores) <= set(order):
            return {score: float(order.index(score)) for score in scores}
    found = [match for score in scores if (match := _NUMBERED_SCORE.fullmatch(score))]
    ranks = {match[0]: float(match[2].lstrip("-") if match[1] else match[2]) for match in found}
    return ranks if len({match[1] for match in found}) == 1 and len(set(ranks.values())) == len(scores) else {}
