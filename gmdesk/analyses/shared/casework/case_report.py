"""One specimen's part of a report on identification, short enough for a page."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from gmdesk.analyses.shared.casework.incomplete_cases import Ranges
from gmdesk.analyses.shared.casework.verdicts import SIMILARITY, TOO_SMALL, WORDS
from gmdesk.analyses.shared.casework.wrong_units import SLIPS
from gmdesk.core.arrays import Floats
from gmdesk.core.missing_codes import is_code_note
from gmdesk.core.report import Field, Finding, Report, Table, finding, numbers, texts
from gmdesk.core.spelling import DecimalMark, spell
from gmdesk.core.words import listing
from gmdesk.figures.casework import AmongGroups, Casework
from gmdesk.numerics.identification import INDETERMINATE, UNLIKE

_MOST_GROUPS = 8
_MOST_MEANS = 3
_SHORTLISTED = 0.95
_MOST_IN_FULL = 14  # measurements that each get a line with their reference range
_ACROSS = 5
_MOST_LISTED = 20 * _ACROSS


def case_plot(report: Report) -> AmongGroups | None:
    """Only a report that has it can give case reports."""
    return next((plot for plot in report.plots if isinstance(plot, AmongGroups)), None)


def case_report(report: Report, row: int, decimal: DecimalMark) -> tuple[Report, list[str], dict[str, int]]:
    """For this row of the verdicts: its report, the columns that it used, and the sizes of its groups."""
    plot, tables = case_plot(report), {table.key: table for table in report.tables}
    assert plot is not None
    work = plot.casework
    case: dict[str, Any] = {f.name: f.values[row] for key in ("models", "verdicts") for f in tables[key].fields}
    case["Specimen"] = "Specimen " * case["Specimen"].isdigit() + case["Specimen"]
    has = work.reference.usable(work.unknown[[row]])[0]
    blocks = zip(work.block_names, work.blocks.tolist(), strict=True)
    used = [name for name, (_, first, points, axes) in blocks if has[first : first + points * axes].any()]
    notes = [f"Warning: {case['Warnings']}."] * bool(case["Warnings"])
    notes += [note for note in report.notes if note.startswith(SLIPS) or is_code_note(note)]
    method = re.sub(r" \(n = \d+( to \d+)?\)", "", report.method)  # those are the sizes of all the models
    if row not in plot.answered:
        lead = finding("{name} could not be compared: {why}.", name=case["Specimen"], why=case["Verdict"])
        return Report([lead], tables=_measurements(work, row, decimal), notes=notes, method=method), used, {}
    if any(has[columns].any() for _, columns in work.reference.sets):
        notes.append(f"Used: {case['Variables used']}.")
    groups, verdicts = tables["groups"], tables["verdicts"]
    assert groups.row_ids is not None
    assert verdicts.row_ids is not None
    own = np.flatnonzero(groups.row_ids == verdicts.row_ids[row])
    _, names, n = (_cut(each, own.tolist()).values for each in groups.fields[:3])
    sizes = {str(name): int(size) for name, size in zip(names, n, strict=True)}
    title = "Groups compared" if len(own) <= _MOST_GROUPS else f"The {_MOST_GROUPS} most similar of {len(own)} groups"
    nearest = Table(
        "groups", title, [_cut(each, own[:_MOST_GROUPS].tolist()) for each in groups.fields[1:]], note=groups.note
    )
    among = "the groups" if len(own) <= plot.nearest else f"the {plot.nearest} most similar groups"
    shown = replace(plot, specimen=int(plot.answered.searchsorted(row)), title=f"{case['Specimen']} among {among}")
    page = Report(
        [*_findings(case), *_shortlist(case, list(sizes), _cut(groups.fields[4], own.tolist()))],
        [shown],
        [nearest, *_measurements(work, row, decimal, list(sizes)[:_MOST_MEANS])],
        [*notes, SIMILARITY],
        method=method,
    )
    return page, used, sizes


def _cut(field: Field, rows: Sequence[int]) -> Field:
    values = field.values
    return replace(
        field, values=tuple(values[row] for row in rows) if isinstance(values, tuple) else values[list(rows)]
    )


def _findings(case: dict[str, Any]) -> list[Finding]:
    said = {
        WORDS[INDETERMINATE]: "{name} is indeterminate: it is nearest to {group}, but not clearly "
        "(posterior {posterior:share}, typicality {typicality:share}).",
        WORDS[UNLIKE]: "{name} is unlike any reference group (typicality {typicality:share} for the nearest).",
    }.get(
        case["Verdict"],
        "Among the groups compared, {name} is most similar to {group} "
        "(posterior {posterior:share}, typicality {typicality:share}).",
    )
    if case["Verdict"] == WORDS[INDETERMINATE] and TOO_SMALL in case["Warnings"]:
        said = "{name} is indeterminate: it is nearest to {group}, but the reference is too small to bear a verdict."
    findings = [
        finding(
            said, name=case["Specimen"], group=case["Most similar"], posterior=case["Posterior"],
            typicality=case["Typicality (F)"],
        ),
        finding(
            "Its model is right for {accuracy:share} of {n} reference specimens (leave-one-out; chance "
            "{chance:share})."
            + " The posterior tempers the classical log odds by a factor of {tempering}." * bool(case["Tempering"] < 1),
            accuracy=case["Accuracy"], n=case["Reference specimens"], chance=case["Chance"],
            tempering=case["Tempering"],
        ),
    ]  # fmt: skip
    if np.isfinite(changes := case.get("Changes on remeasuring", np.nan)):
        findings.append(
            finding("On remeasuring, the verdict would change {changes:share} of the time.", changes=changes)
        )
    return findings


def _shortlist(case: dict[str, Any], names: Sequence[str], posteriors: Field) -> list[Finding]:
    """Among many groups few specimens are clearly like one, but most groups can still be set aside."""
    reached = np.cumsum(np.asarray(posteriors.values, dtype=float))
    needed = int(reached.searchsorted(_SHORTLISTED)) + 1
    if case["Verdict"] != WORDS[INDETERMINATE] or TOO_SMALL in case["Warnings"] or not 1 < needed < len(names):
        return []
    said = "Of the {groups} groups, {likely} together have a posterior of {together:share}."
    return [finding(said, groups=len(names), likely=listing(names[:needed], 8), together=reached[needed - 1])]


def _means(work: Casework, row: int, group: str) -> Floats:
    """Of the members that are in this specimen's model."""
    reference, groups = work.reference, work.specimens.groups
    assert groups is not None
    rows = reference.rows_with(reference.usable(work.unknown[[row]])[0])
    members = rows[groups.codes[rows] == groups.names.index(group)]
    return np.asarray(work.raw[np.ix_(members, reference.numbers)].mean(axis=0))


def _measurements(work: Casework, row: int, decimal: DecimalMark, nearest: Sequence[str] = ()) -> list[Table]:
    ranges, columns = Ranges.of(work), work.reference.numbers
    values = work.unknown[row, columns]
    used, flags = np.flatnonzero(work.reference.usable(work.unknown[[row]])[0, columns]), ranges.flags(values)
    if not len(used):
        return []
    if len(used) <= _MOST_IN_FULL:
        fields = [
            texts("Variable", [ranges.names[at] for at in used.tolist()]),
            numbers("Value", values[used]),
            *(numbers(f"Mean of {name}", _means(work, row, name)[used]) for name in nearest),
            numbers("Reference from", ranges.low[used]),
            numbers("To", ranges.high[used]),
        ]
        fields += [texts("Flag", [flags.get(at, "") for at in used.tolist()])] * bool(flags)
        return [Table("measurements", "Measurements used", fields)]
    listed = [
        f"{ranges.names[at]}: {spell(float(f'{values[at]:.6g}'), decimal)}" + " (!)" * (at in flags)
        for at in used[:_MOST_LISTED].tolist()
    ]
    depth = -(-len(listed) // _ACROSS)
    parts = {start: listed[start : start + depth] for start in range(0, len(listed), depth)}
    fields = [texts(f"{at + 1}–{at + len(part)}", part + [""] * (depth - len(part))) for at, part in parts.items()]
    note = f"(!) Far outside the reference range: {listing((ranges.names[at] for at in flags), 10)}." * bool(flags)
    title = "Measurements used" + f" (the first {len(listed)} of {len(used)})" * (len(listed) < len(used))
    return [Table("measurements", title, fields, note=note)]
