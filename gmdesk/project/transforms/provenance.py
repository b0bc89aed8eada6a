"""The record of what went into made columns or a made sheet."""

import zlib
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gmdesk.analyses.base import Analysis
from gmdesk.core.column import Column
from gmdesk.core.formula import Formula
from gmdesk.core.landmarks import HAS_SCALE
from gmdesk.core.options import Key
from gmdesk.core.sheet import Follows, Sheet
from gmdesk.core.snapshot import Snapshot


def setting_of(sheet: Sheet, columns: Sequence[Column], follows: Follows, heeded: Sequence[str]) -> int:
    """A digest of what matters besides the cells. A made sheet has landmark settings of its own."""
    if follows == "row":
        return 0
    ids = {column.id for column in columns}
    sets = [each for each in sheet.landmark_sets if not ids.isdisjoint(each.id_set)]
    settings: list[object] = []
    for each in sets if follows == "columns" else ():
        own = each.in_use
        settings += [own.count, each.left_out, own.slides and (own.sliders, own.surface, own.sliding)]
        settings += [getattr(own, name) for name in heeded]
    value = zlib.crc32(repr(settings).encode())
    for rows in (sheet.excluded, *([sheet.unscaled] if sets else [])):
        value = zlib.crc32(np.sort(sheet.row_ids[rows]).astype("<i8").data, value)
    return value


def layout_of(sheet: Sheet) -> int:
    """Changes when making a sheet again gives it other columns, but not when the user adds or deletes some."""
    return zlib.crc32("".join(sorted(sheet.origin.column_ids)).encode()) if sheet.origin else 0


def source_snapshot(
    sheet: Sheet, columns: Sequence[Column], follows: Follows, heeded: tuple[str, ...] = ()
) -> Snapshot:
    setting = setting_of(sheet, columns, follows, heeded)
    return replace(Snapshot.of(columns, sheet.row_ids), setting=setting, heeded=heeded, layout=layout_of(sheet))


def read_snapshots(maker: Analysis, follows: Follows, sheet: Sheet, other: Sheet | None) -> tuple[Snapshot, ...]:
    if follows == "sheets":
        return tuple(
            replace(
                source_snapshot(each, each.with_row_names, follows),
                sheet_id=each.id, sheet_name=each.name, filter=each.filter,
            )
            for each in (sheet, other)
            if each
        )  # fmt: skip
    if not maker.reads_sheet:
        return ()
    names = [*maker.mentions(), *(Formula(sheet.filter).names if sheet.filter else ())]
    columns = list(dict.fromkeys(column for name in names for column in sheet.columns_behind(name)))
    if HAS_SCALE in sheet.by_name and any(column.id in sheet.in_sets for column in columns):
        columns.append(sheet.by_name[HAS_SCALE])
    keys = [getattr(maker, name) for name, option in maker.declared().items() if isinstance(option.kind, Key)]
    if sheet.row_names is not None and sheet.row_names not in columns and not (columns and all(keys)):
        columns.append(sheet.row_names)  # which a `Key` that names no column stands for
    return (source_snapshot(sheet, columns, follows, maker.heeded_settings),)
