"""Columns that were made again, in the places of the old. What the user changed stays, and the rest follows."""

from collections.abc import Iterator, Sequence
from dataclasses import fields, replace

from gmdesk.core.column import Column
from gmdesk.core.groups import Level
from gmdesk.core.landmarks import LandmarkSet, coordinate_names
from gmdesk.core.sheet import Derivation, Sheet
from gmdesk.core.snapshot import cell_digests
from gmdesk.core.words import distinct, listing, quoted

_OF_ANY_POINTS = ("turns", "flipped", "sliding", "sliding_passes", "has_scale")  # these name no landmark


def in_place(
    sheet: Sheet,
    old: Derivation,
    new: Derivation,
    columns: dict[str, Column],
    losses: list[str],
    row_names: str | None = None,
) -> tuple[Sheet, Derivation]:
    """The new columns are given by the ids that they are to have. Deleted ones stay deleted."""
    assert old.made
    assert new.made
    kinds = dict(zip(old.made.ids, old.made.kinds, strict=True))
    codes = dict(zip(old.made.ids, old.made.missing_codes, strict=False))

    def renewed(own: Sequence[Column]) -> Iterator[Column]:
        for was in own:
            if (column := columns.get(was.id)) is not None:
                by_hand = set(was.missing_codes).symmetric_difference(codes.get(was.id, ()))
                declared = [code for code in was.missing_codes if code in by_hand]
                yield replace(
                    column, id=was.id, name=was.name, levels=_levels(was, column),
                    kind=column.kind if was.kind == kinds.get(was.id) else was.kind,
                    missing_codes=(*declared, *(code for code in column.missing_codes if code not in by_hand)),
                )  # fmt: skip
            elif was.id not in kinds:
                yield was

    gone = [each.name for each in sheet.with_row_names if each.id in kinds and each.id not in columns]
    if gone and not old.output:  # a result just has fewer axes or landmarks now
        losses.append(f"the column{'s' * (len(gone) > 1)} {listing(gone, 4)} of {quoted(sheet.name)}")
    ids = {column.id: each for each, column in columns.items()}
    fresh = [replace(each, column_ids=tuple(ids[at] for at in each.column_ids)) for each in new.landmark_sets]
    fresh = [replace(each, name=was.name) if (was := _sharing(each, sheet.landmark_sets)) else each for each in fresh]
    added = [column for each, column in columns.items() if each not in kinds and each not in sheet.by_id]
    wanted = {column.id: column.name for column in added}
    for each in fresh if old.output else ():  # a result's shapes took another prefix, as theirs was in the sheet
        wanted.update(zip(each.column_ids, coordinate_names(each.name, each.count, each.dimension), strict=True))
    names = distinct((wanted[column.id] for column in added), sheet.by_name)
    added = [replace(column, name=name) for column, name in zip(added, names, strict=True)]
    labels = next(renewed(sheet.with_row_names[: sheet.row_names is not None]), None)
    labels = next((each for each in added if each.id == row_names), None) if labels is None else labels
    merged = replace(sheet, row_names=labels, landmark_sets=tuple(_sets(sheet, old, fresh, losses)))
    merged = merged.with_columns([*renewed(sheet.columns), *(each for each in added if each is not labels)])
    digests = cell_digests([replace(each, missing_codes=()) for each in columns.values()], sheet.row_ids)
    made = replace(new.made, ids=tuple(columns), digests=digests)
    return merged, replace(new, column_ids=made.ids, made=made, landmark_sets=tuple(fresh))


def _levels(was: Column, now: Column) -> tuple[Level, ...]:
    """The user's order holds until groups are replaced, as when the limits of classes move."""
    before, after = ({level.name: level for level in each.levels} for each in (was, now))
    if before.keys() - after.keys() and after.keys() - before.keys():
        return tuple(before.get(name, level) for name, level in after.items())
    return was.levels or now.levels


def _sharing(landmarks: LandmarkSet, sets: Sequence[LandmarkSet]) -> LandmarkSet | None:
    return next((each for each in sets if not each.id_set.isdisjoint(landmarks.id_set)), None)


def _sets(sheet: Sheet, old: Derivation, fresh: Sequence[LandmarkSet], losses: list[str]) -> Iterator[LandmarkSet]:
    for own in sheet.landmark_sets:
        now, then = _sharing(own, fresh), _sharing(own, old.landmark_sets)
        if now is None:
            yield own
            continue
        then = then or now
        same_points = (then.column_ids, then.names, then.sliders) == (now.column_ids, now.names, now.sliders)
        if same_points and own.column_ids != then.column_ids:  # the user deleted or added some
            yield replace(own, pole=now.pole, made_as=now.made_as, has_scale=now.has_scale)
            continue
        by_hand = {f.name: getattr(own, f.name) for f in fields(own) if getattr(own, f.name) != getattr(then, f.name)}
        kept = {name: value for name, value in by_hand.items() if same_points or name in _OF_ANY_POINTS}
        if len(kept) < len(by_hand):
            losses.append(f"your settings for {quoted(own.name)} of {quoted(sheet.name)}, whose points have changed")
        yield replace(now, **kept)
    yield from (each for each in fresh if each.name not in {own.name for own in sheet.landmark_sets})
