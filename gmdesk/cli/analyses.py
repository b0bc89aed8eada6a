"""`gmdesk list`, `run` and `replay`."""

import argparse
from collections.abc import Sequence
from pathlib import Path, PurePath

from gmdesk.analyses.catalogue import analysis_class, entries
from gmdesk.cli.arguments import USAGE, Parser, configured, require_new_name
from gmdesk.cli.terminal import print_json, print_notices, read_shown, shown_progress, write_shown
from gmdesk.core.errors import InputError
from gmdesk.core.sheet import Sheet
from gmdesk.export.case_reports import write_case_reports
from gmdesk.export.data import as_json
from gmdesk.export.figure_files import DPI, FIGURE_FORMATS, WIDTH_MM, write_figures
from gmdesk.export.reports import Section, replayed_sections, write_report
from gmdesk.export.rerun import Origin, command
from gmdesk.export.text import for_terminal
from gmdesk.formats.source import ReadOptions
from gmdesk.project import fixes
from gmdesk.project.edits import without_rows_set_aside
from gmdesk.project.project_file import is_project, open_project
from gmdesk.project.replay import replay
from gmdesk.project.result import Result, compute


def list_analyses(arguments: Sequence[str]) -> int:
    parser = Parser("list", "Lists every analysis.")
    parser.add_argument("--json", action="store_true")
    rows = [{"id": entry.id, "menu": entry.menu, "title": entry.load().title} for entry in entries().values()]
    if parser.parse_args(arguments).json:
        print_json(rows)
    else:
        print("\n".join(f"{row['id']:<24} {row['menu']:<12} {row['title']}" for row in rows))
    return 0


def run(arguments: Sequence[str]) -> int:
    if not arguments or arguments[0].startswith("-"):
        if {"-h", "--help"} & set(arguments):
            print(USAGE)
            return 0
        raise InputError("Name the analysis first, as in `gmdesk run pca FILE`; `gmdesk list` shows them all.")
    analysis_type = analysis_class(arguments[0])
    parser = Parser(f"run {arguments[0]}", analysis_type.purpose())
    parser.add_argument("file", type=Path, nargs="?" if analysis_type.fewest_rows == 0 else None)
    parser.add_options("the analysis", analysis_type)
    output = parser.add_argument_group("output")
    output.add_argument("--json", action="store_true", help="Print everything at full precision.")
    output.add_argument("--figures", type=Path, metavar="DIR", help="Write every figure into this folder.")
    output.add_argument("--format", choices=FIGURE_FORMATS, default="svg")
    output.add_argument("--width-mm", type=float, default=WIDTH_MM, metavar="W")
    output.add_argument("--dpi", type=float, default=DPI, metavar="D")
    output.add_argument("--bare-figures", action="store_true", help="Print the figures' notes here, not under them.")
    parser.add_report()
    if analysis_type.offers_fixes:
        output.add_argument("--fixed", type=Path, metavar="OUT", help="Write the data with the result's fixes made.")
        likely = " ".join(fixes.LIKELY)
        output.add_argument("--fix", nargs="+", choices=fixes.KINDS, default=(), help=f"Which. Default: {likely}.")
    if arguments[0] == "identify":
        output.add_argument("--case-reports", type=Path, metavar="DIR", help="Write a one-page PDF for each specimen.")
        output.add_argument("--case", nargs="+", default=(), metavar="NAME", help="Only for these specimens.")
    parser.add_options("reading the file", ReadOptions)
    parsed = parser.parse_args(arguments[1:])
    if vars(parsed).get("case") and not parsed.case_reports:
        parser.error("--case needs --case-reports")

    analysis = configured(analysis_type, parsed)
    if parsed.report:
        require_new_name(parsed.report, [Path(each) for each in (parsed.file, analysis.other_sheet_name) if each])
    sheet = read_shown([parsed.file], configured(ReadOptions, parsed)) if parsed.file else Sheet.of("No data")
    other = None
    if analysis.other_sheet_name:  # `--sheet` picks a worksheet of FILE only
        options = configured(ReadOptions, parsed).changed(sheet=None)
        if parsed.file and is_project(parsed.file):
            other = open_project(parsed.file).other_sheet(analysis)
        other = other or read_shown([Path(analysis.other_sheet_name)], options)
        print_notices(other.notices)
    with shown_progress(analysis.title) as progress:
        result = compute(analysis, sheet, progress, other)
    about_files: list[str] = []
    if parsed.report:
        origin = parsed.file and Origin(PurePath(parsed.file.name), configured(ReadOptions, parsed))
        section = Section(result, sheet.name, command=command(analysis, origin))
        with shown_progress("Report") as progress:
            about_files += write_report([section], parsed.report, progress)
    if vars(parsed).get("case_reports"):
        with shown_progress("Case reports") as progress:
            section = Section(result, sheet.name)
            write_case_reports(section, parsed.case_reports, parsed.case, progress=progress, tell=about_files.extend)
    if parsed.figures:
        with shown_progress("Figures") as progress:
            size = parsed.width_mm, parsed.dpi
            write_figures(
                result, parsed.figures, parsed.format, *size, about_files.extend, progress, not parsed.bare_figures
            )
    print_notices([*sheet.notices, *dict.fromkeys(about_files)])
    if analysis_type.offers_fixes:
        _write_fixed(parsed, sheet, result)
    if parsed.json:
        print_json(as_json(result))
    else:
        print(for_terminal(result))
    return 0


def _write_fixed(parsed: argparse.Namespace, sheet: Sheet, result: Result) -> None:
    if parsed.fixed:
        require_new_name(parsed.fixed, [parsed.file])
        sheet = fixes.fixed_by_kind(sheet, result, parsed.fix)
        sheet = sheet if is_project(parsed.fixed) else without_rows_set_aside(sheet)
        print_notices([*sheet.notices, *write_shown(sheet, parsed.fixed)])
    elif parsed.fix:
        raise InputError("--fix needs --fixed OUT, the file to write.")


def replay_project(arguments: Sequence[str]) -> int:
    parser = Parser("replay", "Runs a project's analyses again. The project itself is not changed.")
    parser.add_argument("project", type=Path)
    parser.add_argument("--data", type=Path, metavar="FILE", help="New data, in the place of the project's sheet.")
    parser.add_argument("--json", action="store_true", help="Print everything at full precision.")
    parser.add_report()
    parser.add_options("reading the new data", ReadOptions)
    parsed = parser.parse_args(arguments)
    if parsed.report and parsed.data:
        require_new_name(parsed.report, [parsed.data])
    project = open_project(parsed.project)
    data = read_shown([parsed.data], configured(ReadOptions, parsed)) if parsed.data else None
    with shown_progress("Replay") as progress:
        results, notices = replay(project, data, progress)
    if parsed.report:
        sections = replayed_sections(project, results, parsed.project, data)
        with shown_progress("Report") as progress:
            notices = [*notices, *write_report(sections, parsed.report, progress, title=parsed.project.stem)]
    print_notices([*(data.notices if data else ()), *notices])
    if parsed.json:
        print_json(list(map(as_json, results)))
    else:
        print("\n\n\n".join(map(for_terminal, results)))
    return 0
