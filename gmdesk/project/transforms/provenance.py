"""The record of what went into made columns or a made sheet."""

import zlib
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gmdesk.analyses.base import Analysis
from gmdesk.core.column import Column
from gmdesk.core.landmarks import HAS_SCALE
from gmdesk.core.sheet import Follows, Sheet
from gmdesk.core.snapshot import Snapshot


def setting_of(sheet: Sheet, columns: Sequence[Column], follows: Follows) -> int:
    """A digest of what matters besides the cells. A made sheet has landmark settings of its own."""
    if follows == "row":
        return 0
    ids = {column.id for column in columns}
    sets = [each.in_use for each in sheet.landmark_sets if follows == "columns" and not ids.isdisjoint(each.id_set)]
    settings = [(each.count, each.slides and (each.sliders, each.surface, each.sliding)) for each in sets]
    return zlib.crc32(repr(settings).encode(), zlib.crc32(np.sort(sheet.row_ids[sheet.excluded]).astype("<i8").data))


def source_snapshot(sheet: Sheet, columns: Sequence[Column], follows: Follows, sheet_id: str = "") -> Snapshot:
    return replace(Snapshot.of(columns, sheet.row_ids), sheet_id=sheet_id, setting=setting_of(sheet, columns, follows))


def read_snapshots(maker: Analysis, follows: Follows, sheet: Sheet, other: Sheet | None) -> tuple[Snapshot, ...]:
    if follows == "sheets":
        return tuple(source_snapshot(each, each.with_row_names, follows, each.id) for each in (sheet, other) if each)
    if not maker.reads_sheet:
        return ()
    columns = list(dict.fromkeys(column for name in maker.mentions() for column in sheet.columns_behind(name)))
    if HAS_SCALE in sheet.by_name and any(column.id in sheet.in_sets for column in columns):
        columns.append(sheet.by_name[HAS_SCALE])
    return (source_snapshot(sheet, columns or sheet.with_row_names[: sheet.row_names is not None], follows),)
