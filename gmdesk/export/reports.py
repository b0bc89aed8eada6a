"""Reports of results, as Word, HTML, PDF or Excel files."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath

from gmdesk.core.errors import InputError
from gmdesk.core.files import replacing
from gmdesk.core.progress import Progress, silent, stage
from gmdesk.core.report import Plot
from gmdesk.core.rounding import sentence, unbroken
from gmdesk.core.sheet import Sheet
from gmdesk.core.spelling import DecimalMark
from gmdesk.core.words import listing
from gmdesk.export import report_writers
from gmdesk.export.document import COMPACT, ROOMY, Block, Document, Layout, Paragraph, Picture, TableBlock, printable
from gmdesk.export.figure_files import letter_notices, page_with_notes
from gmdesk.export.methods import methods_paragraph, references
from gmdesk.export.page import Page
from gmdesk.export.rerun import Origin, command
from gmdesk.export.shown_table import ShownTable
from gmdesk.export.text import left_out_lines, rows_line
from gmdesk.figures.finish import finished
from gmdesk.formats.source import ReadOptions
from gmdesk.project.project import Project
from gmdesk.project.result import Result

REPORT_FORMATS = {"docx": "Word", "pdf": "PDF", "html": "Web page", "xlsx": "Excel"}
STALE = "Out of date: its data or options have changed since it ran."
_DPI = 300
_MOST_COMPARISONS = 12
_MOST_SPECIMENS_IN_PLACE = 60  # pages of scores would part a result from its methods


@dataclass(frozen=True)
class Section:
    """A result, with what only its project knows."""

    result: Result
    sheet_name: str = ""
    is_stale: bool = False
    command: str = ""  # that runs it again
    outdated: str = ""  # of made data that it read, whose source has changed

    @property
    def warnings(self) -> list[str]:
        return [STALE] * self.is_stale + [f"Out of date. {self.outdated}"] * bool(self.outdated)


def replayed_sections(project: Project, results: Sequence[Result], path: Path, data: Sheet | None) -> list[Section]:
    """No single `gmdesk run` prepares new data as a replay does, so only the project's own get a command."""
    if data is not None:
        return [Section(result, data.name) for result in results]
    names = {sheet.id: sheet.name for sheet in project.sheets}
    origins = {key: Origin(PurePath(path.name), ReadOptions(sheet=name)) for key, name in names.items()}
    return [
        Section(r, names[r.sheet_id], False, command(r.analysis, origins[r.sheet_id]), project.outdated_behind(r))
        for r in results
    ]


def report_format(path: Path) -> str:
    suffix = path.suffix.lower().lstrip(".").replace("html", "htm").replace("htm", "html")
    if suffix not in REPORT_FORMATS:
        endings = listing((f".{each}" for each in REPORT_FORMATS), last="or")
        raise InputError(f"The report {path.name} must end in {endings}.")
    return suffix


def write_report(
    results: Sequence[Result | Section],
    path: Path,
    progress: Progress = silent,
    *,
    title: str = "",
    compact: bool = False,
    decimal: DecimalMark = ".",
) -> list[str]:
    """The suffix chooses the format. `compact` has smaller type and figures, so that a small result takes one page.

    Returns what the user must know about the file.
    """
    render = report_writers.writer(report_format(path))
    sections = [each if isinstance(each, Section) else Section(each) for each in results]
    document = compose(sections, title, COMPACT if compact else ROOMY, decimal, stage(progress, 0, 0.6))
    # All of it is made before the file is touched, since Cancel ends this process at any moment.
    content = render(document, stage(progress, 0.6, 1))
    with replacing(path) as stream:
        stream.write(content)
    return report_writers.notices(document, report_format(path))


def printable_report(section: Section, decimal: DecimalMark, progress: Progress = silent) -> Document:
    return compose([section], "", ROOMY, decimal, progress)


def compose(
    sections: Sequence[Section], title: str, layout: Layout, decimal: DecimalMark, progress: Progress = silent
) -> Document:
    if not sections:
        raise InputError("There are no results to report; run an analysis first.")
    several = len(sections) > 1
    all_figures = sum(len(_shown(plot, layout)) for section in sections for plot in section.result.report.plots)
    notices: list[str] = []
    figures, tables, appendix = itertools.count(1), itertools.count(1), list[Block]()

    def blocks_of(section: Section) -> Iterator[Block]:
        result, report = section.result, section.result.report
        yield from _opening(section, decimal)
        for plot, caption, more in (each for own in report.plots for each in _shown(own, layout)):
            progress(((number := next(figures)) - 1) / all_figures)
            figure = finished(plot, decimal)
            png, notes = page_with_notes([figure], "png", Page(layout.figure_mm, _DPI, decimal, notes=False))
            notices.extend(letter_notices([figure], "png"))
            note = printable(f"{notes} {more}".strip())
            yield Picture(printable(f"Figure {number}. {caption}"), png, layout.figure_mm, note)
        for table in report.tables:
            shown = ShownTable(table, decimal, result.digits_of(table))
            if table.row_ids is None or len(table) <= _MOST_SPECIMENS_IN_PLACE or table is report.tables[0]:
                yield TableBlock(printable(f"Table {next(tables)}. {table.title}"), shown)
            else:
                caption = f"Table A{len(appendix) + 1}. {f'{result.title}: ' * several}{table.title}"
                appendix.append(TableBlock(printable(caption), shown))
                yield Paragraph(f"{table.title}: see Table A{len(appendix)} in the appendix.", "small")
        yield from _closing(section, decimal)

    title = title or ("Results" if several else sections[0].result.title)
    blocks: list[Block] = [Paragraph(title, "title")]
    for number, section in enumerate(sections, 1):
        if several or title != section.result.title:
            blocks.append(Paragraph(f"{number}. " * several + section.result.title, "heading"))
        blocks += blocks_of(section)
    if cited := sorted({each for section in sections for each in references(section.result)}, key=str.casefold):
        blocks.append(Paragraph("References", "heading" if several else "subheading"))
        blocks += [Paragraph(each, "reference") for each in cited]
    if appendix:
        blocks += [Paragraph("Appendix", "heading" if several else "subheading"), *appendix]
    return Document(printable(title), blocks, layout, tuple(dict.fromkeys(notices)))


def _shown(plot: Plot, layout: Layout) -> list[tuple[Plot, str, str]]:
    """With captions and notes: the plot as it stands and then, if they are few, its other comparisons."""
    if len(comparisons := plot.each_comparison()) < 2:
        return [(plot, plot.title, "")]
    ordered = sorted(comparisons.items(), key=lambda pair: pair[1].options() != plot.options())
    if len(ordered) <= _MOST_COMPARISONS and layout is not COMPACT:
        return [(each, f"{plot.title}: {name}", "") for name, each in ordered]
    return [(plot, plot.title, f"One of {len(ordered)} comparisons.")]


def _opening(section: Section, decimal: DecimalMark) -> Iterator[Paragraph]:
    result = section.result
    if rows := rows_line(result):
        yield Paragraph(f"{section.sheet_name}: {rows}" if section.sheet_name else rows, "small")
    yield from (Paragraph(each, "warning") for each in section.warnings)
    lead, *more = (unbroken(sentence(finding, decimal)) for finding in result.report.findings)
    yield Paragraph(lead, "lead")
    yield from map(Paragraph, [*more, *result.report.notes, *left_out_lines(result)])


def _closing(section: Section, decimal: DecimalMark) -> Iterator[Paragraph]:
    if comment := section.result.comment.strip():
        yield Paragraph("Notes", "subheading")
        yield from (Paragraph(line) for line in comment.splitlines() if line.strip())
    yield Paragraph("Methods", "subheading")
    yield Paragraph(methods_paragraph(section.result, decimal))
    if section.command:
        yield Paragraph(f"To run it again: {section.command}", "code")
