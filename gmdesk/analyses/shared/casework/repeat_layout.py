"""Whether repeats are rows, columns or both, and which variable and session each column holds."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from gmdesk.analyses.cases import Cases
from gmdesk.analyses.shared.casework.repeat_columns import SIDES
from gmdesk.analyses.shared.casework.repeat_ids import specimens_and_repeats
from gmdesk.core.arrays import Floats
from gmdesk.core.errors import InputError
from gmdesk.core.sheet import Sheet
from gmdesk.core.words import listing, quoted

Places = dict[str, tuple[str, str, str]]  # a column -> its variable, observer and replicate

_MOST_SIDE_BY_SIDE = 12
_ROWS_LOOKED_AT, _COLUMNS_LOOKED_AT = 500, 1000
_FURTHEST_SDS = 4
_CLOSE_CORRELATION = 0.85
_CLOSE_SHARE = 0.7  # of scores that are the same
_LAST_PART = re.compile(r"(.+)[ _.-]+([^ _.-]+)|(.*[^0-9 _.-])([0-9]+)")
_FIRST_PART = re.compile(r"([^ _.-]+)[ _.-]+(.+)")
_JOINED_SESSION = re.compile(r"(.+)[ _.-]+([^\W\d_]+)([0-9]+)")
_OBSERVER = re.compile(r"[^\W_]|(?:o|obs|observer|rater|op|operator)\d+|(?:obs|rater).*", re.IGNORECASE)
_NUMBERED = re.compile(r"\D*\d+")
_NAMED_OBSERVER = re.compile(r"(?:obs|rater|oper|pozorovat).*", re.IGNORECASE)
_WORD = re.compile(r"[^ _.-]+")
_LEAST_AGREEMENT = 0.5  # of columns whose names do not say that they are repeats
_OPTION = "'Repeats side by side' (--side-by-side)"


def places_in_one_row(cases: Cases, names: Sequence[str], columns_are: str) -> tuple[Places, str]:
    """Where each specimen has one row. The text tells of a choice that the user may have to undo."""
    note, guessed = "", columns_are == "auto"
    if guessed:
        columns_are = "replicates"
        if (places := _best(cases, names, "both")) and _has_observers(places):
            labels = list(dict.fromkeys(place[1] for place in places.values()))
            if _are_observers(cases, places, labels):
                return places, f"{listing(labels)} were taken for observers; if not, set {_OPTION} to replicates."
            if len({place[2] for place in places.values()}) > 1 and _agree(cases, places) and _alike(cases, places):
                note = f"If {listing(labels)} are observers, set {_OPTION} to both, to compare them."
    places = _best(cases, names, columns_are)
    if places and guessed:
        return _as_named(cases, places, note)
    if places:
        return places, note
    if columns_are == "both":
        raise InputError("For observers and replicates side by side, name the columns like GOL_A_1, GOL_A_2, GOL_B_1.")
    sizes = Counter(_split(name, True)[0] for name in names)
    if max(sizes.values()) > 1 and (lone := listing(quoted(n) for n in names if sizes[_split(n, True)[0]] == 1)):
        raise InputError(
            f"No repeat was found of {lone}. Name repeats like GOL_1 and GOL_2. {if_rows_are_repeats(cases)}"
        )
    places = _one_variable(names, columns_are)
    if guessed:
        _require_agreement(cases, places)
    return places, note


def _as_named(cases: Cases, places: Places, note: str) -> tuple[Places, str]:
    """Columns that pair by name are replicates, unless their endings say something else."""
    labels = list(dict.fromkeys(place[2] for place in places.values()))
    if {label.casefold() for label in labels} <= SIDES:
        raise InputError(
            f"{listing(labels)} look like the sides of the body, which differ by asymmetry as well as by error. If "
            "they are repeats, set --side-by-side to replicates or observers."
        )
    if all(map(_NAMED_OBSERVER.fullmatch, labels)):
        note = f"{listing(labels)} were taken for observers; if not, set {_OPTION} to replicates."
        return {name: (variable, label, "") for name, (variable, _, label) in places.items()}, note
    if all(map(str.isdigit, labels)) and sorted(map(int, labels)) != list(range(1, len(labels) + 1)):
        _require_agreement(cases, places)  # M8 and M17 are Martin's numbers
    if all(label.isalpha() and label[0].isupper() for label in labels):
        note = note or f"If {listing(labels)} are observers, set {_OPTION} to observers."
    return places, note


def _require_agreement(cases: Cases, places: Places) -> None:
    for own in _by_variable(places):
        values, are_numbers = _cells(cases, own)
        known = values[~np.isnan(values).any(axis=1)]
        if are_numbers and len(known) > 4 and not cases.sheet.landmark_set(own[0]):
            require_alike(cases, own, values)
            if known.var(axis=1, ddof=1).mean() > (1 - _LEAST_AGREEMENT) * known.var(ddof=1):
                raise InputError(
                    f"{listing(map(quoted, own), 3)} hardly agree. If they are repeats of one measurement all the "
                    f"same, set --side-by-side to replicates. {if_rows_are_repeats(cases)}"
                )


def if_rows_are_repeats(cases: Cases) -> str:
    """The way out, where no repeats were found."""
    if len(set(cases.names)) == len(cases) and (cut := specimens_and_repeats(cases.names)):
        twice = next(stem for stem, size in Counter(cut[0]).items() if size > 1)
        alike = [quoted(name) for name, stem in zip(cases.names, cut[0], strict=True) if stem == twice]
        return f"If the rows {listing(alike[:2])} are one specimen, first use Transform > Groups from IDs."
    return "If each row is one time of measuring, choose --specimen."


def variables_among(cases: Cases, names: Sequence[str]) -> dict[str, list[str]]:
    """Columns that are known to be repeats, by the variable that they are repeats of."""
    try:
        places = places_in_one_row(cases, names, "auto")[0]
    except InputError:
        places = places_in_one_row(cases, names, "replicates")[0]
    for own in _by_variable(places):
        if len(own) < 2:
            raise InputError(f"{quoted(own[0])} needs another column to be averaged with.")
        require_alike(cases, own, _cells(cases, own)[0])
    return {places[own[0]][0]: own for own in _by_variable(places)}


def side_by_side(sheet: Sheet, names: Sequence[str]) -> list[str]:
    """Those of these columns whose names and values make them repeats of another."""
    rows = np.arange(min(len(sheet), _ROWS_LOOKED_AT))
    cases, names = Cases(sheet, rows, rows), names[:_COLUMNS_LOOKED_AT]
    found: list[str] = []
    for places in _readings(names, "replicates"):
        sets = (own for own in _by_variable(places) if 1 < len(own) <= _MOST_SIDE_BY_SIDE)
        sets = (own for own in sets if not {places[name][2].casefold() for name in own} <= SIDES)
        alike = {
            name for own in sets if _alike(cases, one := _one_variable(own, "")) and _agree(cases, one) for name in own
        }
        if len(alike) > len(found):  # a variable whose repeats agree badly belongs with those that agree well
            labels = {places[name][2] for name in alike}
            paired = (own for own in _by_variable(places) if sum(places[name][2] in labels for name in own) > 1)
            kept = {name for own in paired for name in own if places[name][2] in labels}
            found = [name for name in names if name in kept]
    return found


def places_in_several_rows(
    cases: Cases, names: Sequence[str], who: Sequence[str], keys: Sequence[str | None], columns_are: str
) -> tuple[Places | None, str]:
    """Where specimens recur. Without places, each column is a variable of its own."""
    observer, replicate = keys
    if columns_are == "none" or len(names) < 2 or (observer and replicate):
        return None, ""
    asked, role = columns_are != "auto", "observers" if replicate or columns_are == "observers" else "replicates"
    named = _best(cases, names, role)
    places = named or _one_variable(names, role)
    if not _alike(cases, places):
        return None, ""
    close, first = _agree(cases, places), listing(map(quoted, _by_variable(places)[0]), 4)
    rows = Counter(who)
    few_recur = 2 * sum(size > 1 for size in rows.values()) < len(rows)
    if not (observer or replicate):
        if named and columns_are == "observers" and not few_recur:
            return named, ""
        if (few_recur and (named or close)) or (named and (close or asked)):
            twice = listing((quoted(name) for name, size in rows.items() if size > 1), 5)
            raise InputError(
                f"The repeats could be columns ({first}) or rows (the specimens {twice} recur). If they are the "
                "columns, give each row its own specimen, or choose --observer. If they are the rows, set "
                "--side-by-side to none."
            )
    elif named and columns_are in ("auto", role):
        numbered = all(_NUMBERED.fullmatch(place[2]) for place in named.values())
        if asked or (close and numbered):
            return named, f"If they are different variables, set {_OPTION} to none." * (not asked)
    if not named or not (observer or replicate):
        return None, ""
    return None, f"{first} were taken for different variables. If they are repeats, set {_OPTION} to {role}."


def require_alike(cases: Cases, names: Sequence[str], values: Floats) -> None:
    if ends := _far_apart(values):
        raise InputError(
            f"{quoted(names[ends[0]])} and {quoted(names[ends[1]])} differ too much to be repeats of "
            f"one measurement. {if_rows_are_repeats(cases)}"
        )


def _far_apart(values: Floats) -> tuple[int, int] | None:
    """Columns whose values never come near each other are different measurements."""
    if len(known := values[~np.isnan(values).any(axis=1)]) > 2:
        means, sd = known.mean(axis=0), known.std(axis=0, ddof=1).max()
        if np.ptp(means) > max(_FURTHEST_SDS * sd, 0.1 * np.abs(means).max()):
            return int(means.argmin()), int(means.argmax())
    return None


def _one_variable(names: Sequence[str], columns_are: str) -> Places:
    return {name: ("Value", name, "") if columns_are == "observers" else ("Value", "", name) for name in names}


def _by_variable(places: Places) -> list[list[str]]:
    columns: dict[str, list[str]] = {}
    for name, place in places.items():
        columns.setdefault(place[0], []).append(name)
    return list(columns.values())


def _cells(cases: Cases, names: Sequence[str]) -> tuple[Floats, bool]:
    """Rows x columns, and whether these are numbers. Words get codes; a landmark set is its first coordinate."""
    columns = [cases.sheet.columns_behind(name)[0] for name in names]
    if all(column.kind == "number" for column in columns):
        return np.column_stack([column.values[cases.rows] for column in columns]), True
    cells = np.array([column.take(cases.rows).known_cells() for column in columns]).T
    return np.where(cells == "", np.nan, np.unique(cells, return_inverse=True)[1].reshape(cells.shape)), False


def _alike(cases: Cases, places: Places) -> bool:
    tables = (_cells(cases, own) for own in _by_variable(places))
    return not any(are_numbers and _far_apart(values) for values, are_numbers in tables)


def _agree(cases: Cases, places: Places) -> bool:
    """Whether most columns of a variable follow each other as closely as repeats do."""
    close = []
    for own in _by_variable(places):
        values, are_numbers = _cells(cases, own[:12])
        for a, b in combinations(values.T, 2):
            both = ~np.isnan(a + b)
            if both.sum() > 2 and are_numbers and np.ptp(a[both]) and np.ptp(b[both]):
                close.append(np.corrcoef(a[both], b[both])[0, 1] > _CLOSE_CORRELATION)
            elif both.sum() > 2:
                close.append(np.mean(a[both] == b[both]) > _CLOSE_SHARE)
    return 2 * sum(close) > len(close)


def _has_observers(places: Places) -> bool:
    return all(len({places[name][1] for name in own}) > 1 for own in _by_variable(places))


def _are_observers(cases: Cases, places: Places, labels: Sequence[str]) -> bool:
    """The middle of femur_L_1 or femur_max_1 is part of the variable's name."""
    if {label.casefold() for label in labels} <= SIDES or not _alike(cases, places):
        return False
    if all(_OBSERVER.fullmatch(label) and not label.isdigit() for label in labels):
        return True
    return all(label[0].isupper() for label in labels) and _agree(cases, places)


def _split(name: str, suffix: bool) -> tuple[str, str]:
    """A variable and its session, from GOL_1 and GOL1 or from 1_GOL."""
    if match := (_LAST_PART if suffix else _FIRST_PART).fullmatch(name):
        first, second = filter(None, match.groups())
        return (first, second) if suffix else (second, first)
    return name, "first"


def _readings(names: Sequence[str], columns_are: str) -> Iterator[Places]:
    if columns_are == "both" and all(joined := [_JOINED_SESSION.fullmatch(name) for name in names]):
        yield {each[0]: (each[1], each[2], each[3]) for each in joined if each}
    for suffix in (True, False):
        places: Places = {}
        for name in names:
            variable, session = _split(name, suffix)
            if columns_are == "both":
                variable, inner = _split(variable, suffix)
                places[name] = (variable, inner, session) if suffix else (variable, session, inner)
            else:
                places[name] = (variable, session, "") if columns_are == "observers" else (variable, "", session)
        if all(observer.isdigit() and time.isalpha() for _, observer, time in places.values()):  # GOL_1_A
            places = {name: (variable, time, observer) for name, (variable, observer, time) in places.items()}
        yield places
    for cut in () if columns_are == "both" else (_inner_number, _last_letter):
        parts = {name: cut(name) for name in names}
        yield {n: (v, s, "") if columns_are == "observers" else (v, "", s) for n, (v, s) in parts.items()}


def _inner_number(name: str) -> tuple[str, str]:
    """From 'GOL 1 (mm)' and 'GOL 1. measurement'."""
    words = _WORD.findall(name)
    at = next((at for at in range(len(words) - 2, 0, -1) if words[at][0].isdigit()), None)
    return (name, "first") if at is None else (" ".join(words[:at] + words[at + 1 :]), words[at])


def _last_letter(name: str) -> tuple[str, str]:
    """From GOLa and M1b."""
    marked = len(name) > 2 and name[-1] in "abcde" and not name[-2].islower()
    return (name[:-1], name[-1]) if marked else (name, "first")


def _best(cases: Cases, names: Sequence[str], columns_are: str) -> Places | None:
    """Of the ways in which the names sort the columns into variables that each have several."""
    readings = [
        places
        for places in _readings(names, columns_are)
        if len(set(places.values())) == len(names) and min(map(len, _by_variable(places))) > 1
    ]
    if columns_are == "both":
        readings = list(filter(_has_observers, readings)) or readings
    return min(readings, key=lambda each: _spread(cases, each), default=None)


def _spread(cases: Cases, places: Places) -> float:
    """A_GOL A_XCB B_GOL B_XCB can be read both ways, but only true repeats are alike."""
    total = 0.0
    for own in _by_variable(places):
        values, are_numbers = _cells(cases, own)
        ranges = np.fmax.reduce(values, axis=1) - np.fmin.reduce(values, axis=1)
        total += len(own) * float(np.nansum(ranges if are_numbers else ranges > 0))
    return total
