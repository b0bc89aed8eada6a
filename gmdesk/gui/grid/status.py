"""The status bar's line about the sheet and the selection."""

import numpy as np

from gmdesk.core.rounding import significant
from gmdesk.core.sheet import Sheet
from gmdesk.core.spelling import DecimalMark
from gmdesk.core.words import count
from gmdesk.gui.grid.view import Selection


def status_line(sheet: Sheet, chosen: Selection, decimal: DecimalMark) -> str:
    parts = [f"{count(len(sheet), 'row')} × {count(len(sheet.columns), 'column')}"]
    if excluded := int(sheet.set_aside.sum()):
        parts.append(f"{excluded} excluded")
    if sheet.filter:
        parts.append(f"filter: {sheet.filter}")
    if not chosen.is_one_cell:
        rows = chosen.rows[~sheet.set_aside[chosen.rows]]
        columns = (sheet.columns[index] for index in chosen.columns)
        values = np.concatenate([[], *(column.values[rows] for column in columns if column.kind == "number")])
        values = values[~np.isnan(values)]
        if len(values) > 1:
            mean, sd = (significant(float(each)).replace(".", decimal) for each in (values.mean(), values.std(ddof=1)))
            parts.append(f"selection: n {len(values)}, mean {mean}, SD {sd}")
    return "   |   ".join(parts)
