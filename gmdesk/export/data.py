"""A result at full precision, for programs."""

import math
from typing import Any

from gmdesk.core.lazy import pandas
from gmdesk.core.report import Field, Table
from gmdesk.core.rounding import sentence
from gmdesk.project.result import Result


def as_json(result: Result) -> dict[str, Any]:
    """JSON has no NaN or infinity: a blank cell and the open end of an interval are null."""
    report = result.report
    return {
        "analysis": result.analysis.id(),
        "title": result.title,
        "version": result.version,
        "options": result.analysis.options(),
        "rows_used": result.rows_used,
        "left_out": [{"reason": each.reason, "rows": list(each.names)} for each in result.left_out],
        "findings": [
            {"text": sentence(finding), "values": {name: _finite(value) for name, value in finding.values.items()}}
            for finding in report.findings
        ],
        "tables": {table.key: _table(table) for table in report.tables},
        "notes": list(report.notes),
    }


def as_frame(table: Table) -> "pandas.DataFrame":
    """Indexed by its first column where that is text."""
    frame = pandas.DataFrame({field.name: field.values for field in table.fields})
    whole = [field.name for field in table.fields if field.form == "count" and (frame[field.name] % 1 == 0).all()]
    frame = frame.astype(dict.fromkeys(whole, int))
    first = table.fields[0]
    return frame.set_index(first.name) if first.form == "text" else frame


def _table(table: Table) -> dict[str, Any]:
    names = [field.name for field in table.fields]
    rows = [dict(zip(names, row, strict=True)) for row in zip(*map(_cells, table.fields), strict=True)]
    return {"title": table.title, "note": table.note, "columns": names, "rows": rows}


def _cells(field: Field) -> list[Any]:
    if isinstance(field.values, tuple):
        return list(field.values)
    whole = field.form == "count"
    return [int(value) if whole and value.is_integer() else _finite(value) for value in field.values.tolist()]


def _finite(value: Any) -> Any:
    return None if isinstance(value, float) and not math.isfinite(value) else value
