"""A pandas DataFrame as a sheet."""

from dataclasses import replace
from typing import Any

import numpy as np

from gmdesk.core.column import Column
from gmdesk.core.errors import InputError
from gmdesk.core.groups import Level
from gmdesk.core.lazy import pandas
from gmdesk.core.sheet import Sheet
from gmdesk.core.words import distinct
from gmdesk.formats.cells import Cells, settle_decimal_mark
from gmdesk.formats.table import header_text


def sheet_from_frame(frame: Any) -> Sheet:
    if not isinstance(frame, pandas.DataFrame):
        raise InputError(f"The data must be a sheet from gmdesk.read or a DataFrame, not {type(frame).__name__}.")
    names = distinct(map(str, frame.columns))
    columns = [_column(name, series) for name, (_, series) in zip(names, frame.items(), strict=True)]
    row_names = None
    if not isinstance(frame.index, pandas.RangeIndex):
        (title,) = distinct([str(frame.index.name or "")], names)
        row_names = Column.of_texts(title, "text", list(map(header_text, frame.index)))
    return Sheet.of("DataFrame", columns, row_names)


def _column(name: str, series: Any) -> Column:
    if series.dtype.kind in "iuf":
        return Column.of_numbers(name, series.to_numpy(dtype=float, na_value=np.nan))
    values = series.astype(object).where(series.notna(), "").tolist()
    cells = Cells(name, np.array([v if type(v) is float else str(v) for v in values], object), stored_numbers=True)
    settle_decimal_mark([cells], None, ".")
    if not isinstance(series.dtype, pandas.CategoricalDtype):
        return cells.column()
    order = map(header_text, series.cat.categories)
    return replace(cells.column("group"), levels=tuple(Level.nth(*each) for each in enumerate(order)))
