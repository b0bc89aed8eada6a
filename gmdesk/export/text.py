"""A result as plain text: rounded for the terminal, or in full for a spreadsheet."""

import math
from collections.abc import Sequence

from gmdesk.core.report import Field, Table
from gmdesk.core.rounding import cell_writer, sentence
from gmdesk.core.spelling import DecimalMark, spell
from gmdesk.core.words import count, listing
from gmdesk.formats.clipboard import Rows, Text
from gmdesk.project.result import Result

_MOST_ROWS, _MOST_FIELDS = 40, 12


def rows_line(result: Result) -> str:
    if not result.rows_used and not result.left_out:
        return ""
    left_out = sum(len(each.ids) for each in result.left_out)
    return count(result.rows_used, "specimen") + (f", {left_out} left out" if left_out else "")


def left_out_lines(result: Result) -> list[str]:
    return [f"Left out ({each.reason}): {listing(each.names, 10)}." for each in result.left_out]


def for_terminal(result: Result) -> str:
    report = result.report
    head = [f"{result.title}: {rows_line(result)}".removesuffix(": "), *map(sentence, report.findings)]
    parts = [head, [*left_out_lines(result), *report.notes], *map(_aligned, report.tables)]
    return "\n\n".join("\n".join(part) for part in parts if part)


def _aligned(table: Table) -> list[str]:
    fields = table.fields if table.sideways or len(table.fields) < 2 * _MOST_FIELDS else table.fields[:_MOST_FIELDS]
    rows = range(min(len(table), _MOST_ROWS))
    columns = [[field.name, *map(cell_writer(field), rows)] for field in fields]
    to_left = [field.form in ("text", "p") for field in fields]
    if table.sideways:
        columns, to_left = [list(row) for row in zip(*columns, strict=True)], [True] + [False] * len(rows)
    padded = [
        [(cell.ljust if left else cell.rjust)(max(map(len, column))) for cell in column]
        for column, left in zip(columns, to_left, strict=True)
    ]
    lines = [table.title, *("  " + "  ".join(row).rstrip() for row in zip(*padded, strict=True))]
    if len(rows) < len(table) or len(fields) < len(table.fields):
        lines.append(f"  (Cut short: --json prints all {len(table)} rows and {len(table.fields)} columns.)")
    return [*lines, f"  {table.note}"] if table.note else lines


def table_rows(table: Table, decimal: DecimalMark) -> Rows:
    """For the clipboard."""
    columns = [[Text(field.name), *_in_full(field, decimal)] for field in table.fields]
    return columns if table.sideways else list(zip(*columns, strict=True))


def result_rows(result: Result, decimal: DecimalMark) -> Rows:
    report = result.report
    findings = [sentence(finding, decimal) for finding in report.findings]
    lines = [result.title, rows_line(result), *findings, *left_out_lines(result), *report.notes]
    rows: list[Sequence[str]] = [[Text(line)] for line in lines]
    for table in report.tables:
        rows += [[""], [Text(table.title)], *table_rows(table, decimal)]
    return rows


def _in_full(field: Field, decimal: DecimalMark) -> list[str]:
    if isinstance(field.values, tuple):
        return list(map(Text, field.values))
    return [spell(value, decimal) if math.isfinite(value) else "" for value in field.values.tolist()]
