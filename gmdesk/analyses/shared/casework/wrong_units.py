"""The warning that leads a result which rests on values in another unit."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gmdesk.analyses.cases import Cases
from gmdesk.core.missing_codes import spelled, suspected_codes
from gmdesk.core.report import Report, finding
from gmdesk.core.words import count, listing
from gmdesk.numerics.units import out_of_scale

SLIPS = "Values that look like slips or another unit, but were used"
_MOST_NAMED = 40


def with_unit_warning(report: Report, cases: Cases, names: Sequence[str], group: str | None) -> Report:
    """One such value can spoil every number, so it is said before any of them."""
    cells, groups = [], cases.groups(group).codes if group else None
    codes = set[float]()
    for name in names:
        if cases.sheet.landmark_set(name):  # a shape has no unit
            continue
        values = cases.values(name)
        if cases.sheet.size_of(name) and name.endswith(".log_size"):
            values = np.exp(values)
        odd = out_of_scale(values, groups)
        coded = odd & np.isin(values, suspected_codes(cases.sheet.by_name[name]) if name in cases.sheet.by_name else ())
        codes.update(values[coded].tolist())
        for row in np.flatnonzero(odd & ~coded).tolist():
            cells.append(f"{name} of {'row ' * cases.names[row].isdigit()}{cases.names[row]}")
    if codes:  # a note already says where they are
        said = "Check the data before using this result. It takes {codes} for a measurement."
        report = replace(report, findings=[finding(said, codes=spelled(sorted(codes), "or")), *report.findings])
    if not cells:
        return report
    warning = finding(
        "Check the data before using this result. It rests on {slips} far out of scale, as from another unit or a "
        "slip: {slipped}.",
        slips=count(len(cells), "value"), slipped=listing(cells, 3),
    )  # fmt: skip
    note = f"{SLIPS}: {listing(cells, _MOST_NAMED)}. Correct them, or exclude their rows."
    return replace(report, findings=[warning, *report.findings], notes=[note, *report.notes])
