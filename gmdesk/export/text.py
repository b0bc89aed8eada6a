"""A result as plain text, for the terminal."""

from itertools import chain

import numpy as np

from gmdesk.analyses.cases import NO_NUMBER, LeftOut
from gmdesk.core.report import Table
from gmdesk.core.rounding import cell_writer, sentence
from gmdesk.core.spelling import DecimalMark
from gmdesk.core.words import count, listing
from gmdesk.project.result import Result

_MOST_ROWS, _MOST_FIELDS = 40, 12


def row_noun(result: Result) -> str:
    """A row of counts stands for many specimens, and one of a side, a replicate or a pair for part of one."""
    analysis, options = result.analysis, result.analysis.options()
    signs = ["counts", "weights", "table", "side", "replicate", "block"]
    signs += ["individual"] * (options.get("samples") == "paired")
    differs = any(options.get(name) and analysis.applies(name) for name in signs)
    return "row" if differs else analysis.row_noun


def rows_line(result: Result) -> str:
    if not result.rows_used and not result.left_out:
        return ""
    left_out = sum(len(each.ids) for each in result.left_out)
    if result.analysis.columns_are_samples and (sizes := result.counts.sizes):
        rows = f", {count(left_out, 'row')} left out" * bool(left_out)
        return f"{sum(sizes):,} values in {len(sizes)} samples{rows}"
    unknown = f" and {count(result.counts.unknown, 'unknown')}" * bool(result.counts.unknown)
    return count(result.rows_used, row_noun(result)) + unknown + f", {left_out} left out" * bool(left_out)


def left_out_briefly(result: Result) -> list[LeftOut]:
    """Scattered gaps would give a reason for each variable."""
    gaps = [each for each in result.left_out if each.reason.startswith(NO_NUMBER)]
    if len(gaps) <= 2:
        return list(result.left_out)
    worst = sorted(gaps, key=lambda each: -len(each.ids))
    where = listing((each.reason.removeprefix(NO_NUMBER) for each in worst), 3, "or")
    ids, names = np.concatenate([each.ids for each in gaps]), tuple(chain.from_iterable(each.names for each in gaps))
    return [*(each for each in result.left_out if each not in gaps), LeftOut(NO_NUMBER + where, ids, names)]


def left_out_lines(result: Result) -> list[str]:
    return [f"Left out ({each.reason}): {listing(each.names, 10)}." for each in left_out_briefly(result)]


def for_terminal(result: Result) -> str:
    report = result.report
    head = [f"{result.title}: {rows_line(result)}".removesuffix(": "), *map(sentence, report.findings)]
    tables = (_aligned(table, result.digits_of(table)) for table in report.tables)
    parts = [head, [*left_out_lines(result), *report.notes], *tables]
    return "\n\n".join("\n".join(part) for part in parts if part)


def _aligned(table: Table, digits: int) -> list[str]:
    fields = table.fields if table.sideways or len(table.fields) < 2 * _MOST_FIELDS else table.fields[:_MOST_FIELDS]
    rows = range(min(len(table), _MOST_ROWS))
    columns = [[field.name, *map(cell_writer(field, digits=digits), rows)] for field in fields]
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


def result_lines(result: Result, decimal: DecimalMark) -> list[str]:
    """What a result says besides its tables."""
    findings = [sentence(finding, decimal) for finding in result.report.findings]
    return list(
        filter(None, [result.title, rows_line(result), *findings, *left_out_lines(result), *result.report.notes])
    )
