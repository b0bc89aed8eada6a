"""Making outdated sheets and columns again in place, so that their results, names and looks stay."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gmdesk.core.arrays import Ints
from gmdesk.core.errors import AmbiguousInput, InputError
from gmdesk.core.progress import Progress, silent
from gmdesk.core.sheet import Derivation, Sheet
from gmdesk.core.snapshot import Snapshot, cell_digests
from gmdesk.core.words import count, distinct, listing, quoted
from gmdesk.project.edits import remove_rows
from gmdesk.project.in_place import in_place
from gmdesk.project.outdated import change_behind, columns_now, made_since
from gmdesk.project.project import with_filter_applied
from gmdesk.project.result import compute
from gmdesk.project.transforms import maker_of
from gmdesk.project.transforms.base import Transform, outcome, with_made_columns
from gmdesk.project.transforms.provenance import source_snapshot

_WAY_OUT = "Settle that in its source, or make a new sheet from the Transform menu."


def with_sources(sheets: Sequence[Sheet], ids: Sequence[str]) -> list[Sheet]:
    """These sheets and all that they were made of, the oldest first."""
    wanted = set(ids)
    for sheet in reversed(sheets):
        if sheet.id in wanted and sheet.origin:
            wanted.update(each.sheet_id for each in sheet.origin.read)
    return [sheet for sheet in sheets if sheet.id in wanted]


def made_again(sheets: Sequence[Sheet], progress: Progress = silent) -> tuple[list[Sheet], list[str], list[str]]:
    """The sheets that changed, what of the user's own work they lack, and what the transforms had to say."""
    now, losses, notes = {sheet.id: sheet for sheet in sheets}, list[str](), list[str]()
    for sheet in sheets:
        done = 0
        while done < len(sheet.followed):  # each round gives a new sheet, with new records
            derivation, done = sheet.followed[done], done + 1
            if not change_behind(derivation, sheet, now, {}):
                continue
            try:
                if derivation is sheet.origin:
                    new = _sheet_again(sheet, derivation, now, losses, progress)
                    notes += [each for each in new.notices if each not in sheet.notices]
                else:
                    new = _columns_again(sheet, derivation, losses, notes, progress)
                sheet = now[sheet.id] = with_filter_applied(new)
            except InputError as error:
                cause = f"{error.question} {_WAY_OUT}" if isinstance(error, AmbiguousInput) else error
                raise InputError(f"{maker_of(derivation).title} cannot be done again. {cause}") from None
    return [now[each.id] for each in sheets if now[each.id] is not each], losses, notes


def kept_as_they_are(sheets: Sequence[Sheet]) -> list[Sheet]:
    """The sheets that were outdated, with their sources taken to have always been as they are now."""
    by_id = {sheet.id: sheet for sheet in sheets}

    def accepted(derivation: Derivation, sheet: Sheet) -> Derivation:
        sources = ((then, by_id.get(then.sheet_id) if then.sheet_id else sheet) for then in derivation.read)
        read = []
        for then, source in sources:
            if source:
                now = columns_now(then, source)
                new = source_snapshot(source, list(now.values()), derivation.follows, then.heeded)
                names = tuple(then.names[at] for at in now)  # as the recipe knows them
                then = replace(new, names=names, sheet_id=then.sheet_id, sheet_name=then.sheet_name, filter=then.filter)
            read.append(then)
        if derivation.follows == "row":
            still = np.intersect1d(derivation.excluded_ids, sheet.row_ids[sheet.excluded])
            derivation = replace(derivation, excluded_ids=still)
        return replace(derivation, read=tuple(read))

    return [
        replace(
            sheet,
            origin=sheet.origin and accepted(sheet.origin, sheet),
            derivations=tuple(accepted(each, sheet) for each in sheet.derivations),
        )
        for sheet in sheets
        if any(change_behind(each, sheet, by_id, {}) for each in sheet.followed)
    ]


def _columns_again(sheet: Sheet, old: Derivation, losses: list[str], notes: list[str], progress: Progress) -> Sheet:
    maker, source = maker_of(old), with_filter_applied(replace(sheet, filter=old.filter))
    later = made_since(old, sheet)
    for name in maker.mentions():
        if name in sheet.by_name and sheet.by_name[name].id in later:
            raise InputError(f"The column {quoted(name)} that it read was deleted, and a made one has its name.")
    if isinstance(maker, Transform):
        # Without its own columns, whose names a maker would otherwise avoid.
        made = maker.make(source.with_columns(c for c in source.columns if c.id not in later), None, progress)
        columns = made.columns
        notes += made.notes
    else:
        offered = compute(maker, source, progress).report.new_columns
        columns = next((each for each in offered if each.title == old.output), None)
    if columns is None:
        raise InputError(f"It no longer gives {quoted(old.output)}.")
    grown = with_made_columns(source, maker, columns)
    new, added = grown.derivations[-1], grown.columns[len(sheet.columns) :]
    # A transform names its columns after sources that may have been renamed since, but keeps their order.
    same = isinstance(maker, Transform) and len(added) == len(old.column_ids)
    ids = old.column_ids if same else _matched_columns(old, new)
    losses += _edits(sheet, old)
    merged, new = in_place(sheet, old, new, dict(zip(ids, added, strict=True)), losses)
    return replace(merged, derivations=tuple(new if each is old else each for each in sheet.derivations))


def _sheet_again(sheet: Sheet, old: Derivation, now: dict[str, Sheet], losses: list[str], progress: Progress) -> Sheet:
    if any(each.sheet_id not in now for each in old.read):
        raise InputError("One of its sheets was deleted.")
    source, *others = (_as_it_was_named(now[each.sheet_id], each) for each in old.read)
    maker = maker_of(old)
    assert isinstance(maker, Transform)
    fresh = outcome(source, maker, maker.make(source, next(iter(others), None), progress))
    new = fresh.origin
    assert new
    was = _matched_rows(sheet, fresh, old.order == new.order)
    losses += [*_edits(sheet, old), *_lost_rows(sheet, old, was)]
    order = np.argsort(np.where(was < 0, len(sheet), was), kind="stable")  # as the user sorted them, then the new
    rows, fresh = sheet.take(was[order]), fresh.take(order)
    columns = dict(zip(_matched_columns(old, new), fresh.with_row_names, strict=True))
    names = next((key for key, column in columns.items() if column is fresh.row_names), None)
    merged, new = in_place(rows, old, new, columns, losses, names)
    new = replace(new, row_ids=rows.row_ids[np.argsort(order)], excluded_ids=rows.row_ids[fresh.excluded])
    by_hand = rows.excluded != np.isin(rows.row_ids, old.excluded_ids)
    derivations = remove_rows(sheet, np.setdiff1d(np.arange(len(sheet)), was)).derivations
    return replace(
        merged, origin=new, method=fresh.method, notices=fresh.notices,
        excluded=np.where(by_hand, rows.excluded, fresh.excluded),
        derivations=tuple(each for each in derivations if not each.fix),
    )  # fmt: skip


def _as_it_was_named(sheet: Sheet, then: Snapshot) -> Sheet:
    """With its old filter and names, since makers match and name columns and groups by them."""
    old = {column.id: then.names[at] for at, column in columns_now(then, sheet).items()}
    old |= dict(zip(then.ids, then.names, strict=True))
    later = [column for column in sheet.with_row_names if column.id not in old]
    taken = (old[each] for each in sheet.by_id if each in old)
    old |= {column.id: name for column, name in zip(later, distinct((c.name for c in later), taken), strict=True)}
    columns = [each if each.name == old[each.id] else replace(each, name=old[each.id]) for each in sheet.with_row_names]
    row_names = None if sheet.row_names is None else columns.pop(0)
    sheet = replace(sheet, name=then.sheet_name or sheet.name, filter=then.filter)
    return with_filter_applied(replace(sheet, columns=tuple(columns), row_names=row_names))


def _matched_columns(old: Derivation, new: Derivation) -> list[str]:
    """For each new column the id that it had before, or else its own."""
    assert old.made
    assert new.made
    same = set(old.made.ids).intersection(new.made.ids)
    by_name = {name: each for name, each in zip(old.made.names, old.made.ids, strict=True) if each not in same}
    pairs = zip(new.made.ids, new.made.names, strict=True)
    return [each if each in same else by_name.pop(name, each) for each, name in pairs]


def _matched_rows(sheet: Sheet, fresh: Sheet, same_order: bool) -> Ints:
    """For each fresh row its place in the sheet, or -1. Rows without names of their own are known only by order."""
    assert sheet.origin
    before, after = ([] if each.row_names is None else each.row_names.cells() for each in (sheet, fresh))
    if before and after and len(set(before)) == len(before) and len(set(after)) == len(after):
        places = {name: at for at, name in enumerate(before)}
        return np.array([places.get(name, -1) for name in after])
    if not same_order or len(ids := sheet.origin.row_ids) != len(fresh):
        return np.full(len(fresh), -1)
    by_id = np.full(sheet.last_row_id + 1, -1)
    by_id[sheet.row_ids] = np.arange(len(sheet))
    return by_id[ids]


def _edits(sheet: Sheet, old: Derivation) -> list[str]:
    made = old.made
    assert made
    there = [at for at, each in enumerate(made.ids) if each in sheet.by_id]
    columns = [replace(sheet.by_id[made.ids[at]], kind=made.kinds[at], missing_codes=()) for at in there]
    edited = [columns[at].name for at in np.flatnonzero(cell_digests(columns, sheet.row_ids) != made.digests[there])]
    return [f"what you changed in {listing(edited, 4)} of {quoted(sheet.name)}"] * bool(edited)


def _lost_rows(sheet: Sheet, old: Derivation, was: Ints) -> list[str]:
    made = set(old.column_ids).union(*(each.column_ids for each in sheet.derivations))
    marked = sheet.excluded & ~np.isin(sheet.row_ids, old.excluded_ids)
    for column in sheet.with_row_names:
        marked = marked if column.id in made else marked | ~column.blank
    lost = np.setdiff1d(np.flatnonzero(marked), was)
    said = f"what you excluded or added in {count(len(lost), 'row')} of {quoted(sheet.name)} that cannot be found again"
    back = min(len(np.setdiff1d(old.row_ids, sheet.row_ids)), int((was < 0).sum()))
    return [said] * bool(len(lost)) + [f"your deletion of {count(back, 'row')} of {quoted(sheet.name)}"] * bool(back)
