"""SPSS .sav files."""

import io
from dataclasses import replace
from typing import Any

import numpy as np

from gmdesk.core.column import Column
from gmdesk.core.errors import InputError
from gmdesk.core.groups import Level
from gmdesk.core.lazy import pyreadstat
from gmdesk.core.limits import require_cells
from gmdesk.core.progress import tracked
from gmdesk.core.sheet import Sheet
from gmdesk.formats.cells import Cells, settle_case
from gmdesk.formats.source import Source
from gmdesk.formats.spss_trial import survives
from gmdesk.formats.table import header_text, with_first_as_row_names

_DAMAGED = "It is damaged, or is not an SPSS file."


def recognises(source: Source) -> bool:
    return source.content.startswith((b"$FL2", b"$FL3"))


def read(source: Source) -> Sheet:
    def load(**options: Any) -> Any:
        try:
            return pyreadstat.read_sav(io.BytesIO(source.content), user_missing=True, output_format="dict", **options)
        except Exception:  # ReadStat has no one error for a damaged file
            raise InputError(_DAMAGED) from None

    if not survives(source.content):
        raise InputError(_DAMAGED)
    about = load(metadataonly=True)[1]
    require_cells(about.number_rows or 0, about.number_columns)
    data, about = load(encoding=source.options.encoding)
    columns = [
        _column(name, values, about.missing_ranges.get(name, ()), about.variable_value_labels.get(name, {}))
        for name, values in tracked(data.items(), source.progress)
    ]
    sheet = Sheet.of(source.path.stem, (settle_case(column, source.options.group_case) for column in columns))
    return with_first_as_row_names(sheet, source.options.row_names)


def _column(name: str, raw: Any, missing: Any, labels: dict[Any, str]) -> Column:
    """User-missing numbers stay in their cells as missing codes, and labelled values become groups."""
    values = [None if value != value else value for value in list(raw)]
    present = {value for value in values if value is not None}
    coded = {v for v in present for rule in missing if type(rule["lo"]) is type(v) and rule["lo"] <= v <= rule["hi"]}
    if not all(isinstance(value, float) for value in present):
        texts = ["" if value is None else "?" if value in coded else str(labels.get(value, value)) for value in values]
        cells = Cells(name, np.array(texts, object))
        return cells.column("text" if cells.kind == "number" else None)
    column = replace(
        Column.of_numbers(name, [np.nan if v is None else v for v in values]), missing_codes=tuple(sorted(coded))
    )
    if not (present - coded) or not labels.keys() >= present - coded:
        return column
    names = {value: header_text(labels.get(value, value)) for value in sorted(present)}
    named = Column.of_texts(name, "group", [names.get(value, "") for value in values])
    order = dict.fromkeys(text for value, text in names.items() if value not in coded)
    levels = tuple(Level.nth(*each) for each in enumerate(order))
    return replace(column, kind="group", codes=named.codes, texts=named.texts, levels=levels)
