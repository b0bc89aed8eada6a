"""A page for each specimen that was identified."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path

from gmdesk.analyses.shared.casework.case_report import case_plot, case_report
from gmdesk.core.errors import InputError
from gmdesk.core.files import replacing
from gmdesk.core.options import NamedNumbers
from gmdesk.core.progress import Progress, silent
from gmdesk.core.spelling import DecimalMark
from gmdesk.core.words import quoted, suggestion
from gmdesk.export import report_writers
from gmdesk.export.document import COMPACT, Document, Paragraph
from gmdesk.export.figure_files import Tell, untold
from gmdesk.export.reports import Section, compose, report_format
from gmdesk.project.result import RowCounts

# Tried in turn until the page holds everything.
_LAYOUTS = (
    COMPACT,
    replace(COMPACT, tallest_figure_mm=70, points=8, table_points=7, gap=2),
    replace(COMPACT, margin_mm=12, tallest_figure_mm=55, points=7.5, table_points=6.5, gap=1.5),
    replace(COMPACT, margin_mm=10, tallest_figure_mm=45, points=6.5, table_points=5.5, gap=1),
)


def case_names(section: Section) -> tuple[str, ...]:
    if (plot := case_plot(section.result.report)) is None:
        raise InputError("No specimen could be compared with the reference, so there are no case reports.")
    return plot.casework.unknown_names


def case_document(section: Section, row: int, decimal: DecimalMark = ".", progress: Progress = silent) -> Document:
    result = section.result
    report, used, sizes = case_report(result.report, row, decimal)
    analysis = result.analysis.changed(columns=used) if used else result.analysis
    given, stems = NamedNumbers.mapping(analysis.options()["tem"]), {name.rpartition(".")[0] for name in used}
    tems = {name: tem for name, tem in given.items() if name in used or name in stems}
    unused = set(result.analysis.mentions()) - set(analysis.mentions())
    codes = tuple(pair for pair in result.counts.codes if pair[0] not in unused)
    title = f"Case report: {case_names(section)[row]}"
    own = replace(
        result, analysis=analysis.changed(tem=tems), report=report, title=title, rows_used=sum(sizes.values()),
        left_out=(), comment="", counts=RowCounts(tuple(sizes), tuple(sizes.values()), codes=codes),
    )  # fmt: skip
    document = compose([replace(section, result=own, command="")], title, COMPACT, decimal, progress)
    made = Paragraph(f"Report made on {date.today().isoformat()}.", "small")
    return replace(document, blocks=[*document.blocks, made])


def write_case_report(
    section: Section, row: int, path: Path, decimal: DecimalMark = ".", progress: Progress = silent
) -> list[str]:
    """The suffix chooses the format. Returns what the user must know about the file."""
    form, document = report_format(path), case_document(section, row, decimal)
    for layout in _LAYOUTS:
        document = replace(document, layout=layout)
        content = report_writers.writer("pdf")(document, silent)
        if len(re.findall(rb"/Type /Page\b", content)) == 1:
            break
    if form != "pdf":
        content = report_writers.writer(form)(document, progress)
    with replacing(path) as stream:
        stream.write(content)
    return report_writers.notices(document, form)


def write_case_reports(
    section: Section,
    folder: Path,
    wanted: Sequence[str] = (),
    decimal: DecimalMark = ".",
    progress: Progress = silent,
    tell: Tell = untold,
) -> list[Path]:
    """A PDF for each of the specimens named, or for all."""
    names = case_names(section)
    for name in wanted:
        if name not in names:
            raise InputError(f"There is no unknown specimen {quoted(name)}; {suggestion(name, names)}")
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"The folder {folder} cannot be made: {error.strerror}.") from None
    rows, paths = [row for row, name in enumerate(names) if not wanted or name in wanted], []
    notices: list[str] = []
    for done, row in enumerate(rows):
        progress(done / len(rows))
        # The number keeps apart specimens whose names are alike, or differ only in what no file name can hold.
        safe = re.sub(r"[^\w -]", "-", names[row])[:60].strip()
        paths.append(folder / f"case {row + 1:0{len(str(len(names)))}} {safe}.pdf")
        notices += write_case_report(section, row, paths[-1], decimal)
    tell(list(dict.fromkeys(notices)))
    return paths


def write_all_case_reports(
    section: Section, folder: Path, decimal: DecimalMark, progress: Progress = silent
) -> list[str]:
    """For a worker, which can only tell by returning."""
    notices: list[str] = []
    write_case_reports(section, folder, (), decimal, progress, notices.extend)
    return notices
