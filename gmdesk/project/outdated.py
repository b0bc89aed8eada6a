"""Which made sheets and columns no longer follow from the data that they were made of."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from gmdesk.core.column import Column
from gmdesk.core.errors import InputError
from gmdesk.core.sheet import Derivation, Sheet
from gmdesk.core.snapshot import Snapshot, cell_digests
from gmdesk.core.words import listing, quoted
from gmdesk.project.transforms.provenance import layout_of, setting_of


@dataclass(frozen=True)
class Outdated:
    sentence: str
    column_ids: frozenset[str]


def outdated(sheets: Sequence[Sheet]) -> dict[str, list[Outdated]]:
    """By the id of the sheet. What was made of something outdated is outdated too."""
    by_id, found = {sheet.id: sheet for sheet in sheets}, dict[str, list[Outdated]]()
    for sheet in sheets:  # a source is older than what was made of it
        for derivation in sheet.followed:
            if cause := change_behind(derivation, sheet, by_id, found):
                names = [sheet.by_id[each].name for each in derivation.column_ids if each in sheet.by_id]
                made = f"{listing(map(quoted, names), 2)} {'was' if len(names) == 1 else 'were'}"
                made = f"The sheet {quoted(sheet.name)} was" if derivation is sheet.origin else made
                each = Outdated(f"{made} made before {cause}.", frozenset(derivation.column_ids))
                found.setdefault(sheet.id, []).append(each)
    return found


def change_behind(
    derivation: Derivation, sheet: Sheet, sheets: Mapping[str, Sheet], upstream: Mapping[str, Sequence[Outdated]]
) -> str:
    """The end of a sentence, or nothing. Deleting a source, be it a sheet or a column, is no change to its data."""
    for then in derivation.read:
        if (source := sheets.get(then.sheet_id) if then.sheet_id else sheet) is None:
            continue
        now, where = columns_now(then, source), f" in {quoted(source.name)}" * (source is not sheet)
        digests = cell_digests(list(now.values()), source.row_ids)
        if changed := [now[at].name for at, digest in zip(now, digests, strict=True) if digest != then.digests[at]]:
            return f"a change to {listing(changed, 2) if len(changed) < 3 else 'the data'}{where}"
        if derivation is sheet.origin:
            if then.layout not in (0, layout_of(source)):
                return f"a change to the columns{where}"
            # Numbers are averaged, unlike groups and text.
            if retyped := [c.name for at, c in now.items() if (c.kind == "number") != (then.kinds[at] == "number")]:
                return f"a change to the type of {listing(retyped, 2)}{where}"
        whole = len(now) == len(then.ids) or derivation is sheet.origin
        if whole and then.setting != setting_of(source, list(now.values()), derivation.follows, then.heeded):
            return f"a change to the excluded rows{' or landmark settings' * bool(source.landmark_sets)}{where}"
        if derivation.follows == "row" and np.isin(sheet.row_ids[~sheet.excluded], derivation.excluded_ids).any():
            return "a change to the excluded rows"  # those that are back have no value yet
        if any(column.id in each.column_ids for each in upstream.get(source.id, ()) for column in now.values()):
            return f"a change to the data behind {quoted(source.name) if where else 'the columns that went into it'}"
    return ""


def columns_now(then: Snapshot, sheet: Sheet) -> dict[int, Column]:
    """By their places in the snapshot. One that was deleted and pasted anew is known by its name.

    Not so a made column that took the name of its deleted source, which would then be made of itself.
    """
    found = (sheet.by_id.get(each) or sheet.by_name.get(name) for each, name in zip(then.ids, then.names, strict=True))
    now = {at: column for at, column in enumerate(found) if column is not None}
    if then.sheet_id or all(column.id == then.ids[at] for at, column in now.items()):
        return now
    made = made_since(next(each for each in sheet.derivations if then in each.read), sheet)
    return {at: column for at, column in now.items() if column.id not in made}


def made_since(derivation: Derivation, sheet: Sheet) -> set[str]:
    """The ids of its columns, and of those made later."""
    return {own for each in sheet.derivations[sheet.derivations.index(derivation) :] for own in each.column_ids}


def read_by(names: Sequence[str], sheet: Sheet | None, found: Mapping[str, Sequence[Outdated]]) -> list[str]:
    """The sentences about whatever is outdated among these columns and landmark sets."""
    if sheet is None or sheet.id not in found:
        return []
    ids = set[str]()
    for name in names:
        try:
            ids.update(column.id for column in sheet.columns_behind(name))
        except InputError:  # it is gone, which the result says by itself
            continue
    return [each.sentence for each in found[sheet.id] if not ids.isdisjoint(each.column_ids)]
