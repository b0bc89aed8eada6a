"""`gmdesk convert` and `transform`."""

from collections.abc import Sequence
from pathlib import Path

from gmdesk.cli.arguments import Parser, configured, require_new_name
from gmdesk.cli.terminal import print_notices, read_shown, shown_progress, write_shown
from gmdesk.core.errors import InputError
from gmdesk.formats.source import ReadOptions
from gmdesk.formats.writing import WRITERS
from gmdesk.project import transforms
from gmdesk.project.edits import set_filter, without_rows_set_aside
from gmdesk.project.project import with_filter_applied
from gmdesk.project.project_file import is_project
from gmdesk.project.transforms.base import outcome


def convert(arguments: Sequence[str]) -> int:
    formats = ", ".join(f".{suffix} ({writer.name})" for suffix, writer in WRITERS.items())
    parser = Parser("convert", f"Makes one sheet of files or folders, and writes it as {formats} or .gmdesk.")
    parser.add_argument("inputs", type=Path, nargs="+", metavar="IN")
    parser.add_argument("output", type=Path, metavar="OUT")
    parser.add_argument("--overwrite", action="store_true", help="Replace OUT even if it looks like an input.")
    parser.add_argument("--where", help="Keep only the rows that meet a condition.")
    parser.add_options("reading", ReadOptions)
    parsed = parser.parse_args(arguments)
    require_new_name(parsed.output, parsed.inputs)
    if _may_be_an_input(parsed.output, parsed.inputs) and not parsed.overwrite:
        raise InputError(f"{parsed.output} exists and looks like one more input; name an output, or give --overwrite.")
    sheet = read_shown(parsed.inputs, configured(ReadOptions, parsed))
    if parsed.where:
        sheet = with_filter_applied(
            set_filter(sheet, f"({sheet.filter}) and ({parsed.where})" if sheet.filter else parsed.where)
        )
    if not is_project(parsed.output):
        sheet = without_rows_set_aside(sheet)
    print_notices([*sheet.notices, *write_shown(sheet, parsed.output)])
    return 0


def transform_sheet(arguments: Sequence[str]) -> int:
    if not arguments or arguments[0].startswith("-"):
        print("\n".join(f"{name:<16} {transforms.transform_class(name).purpose()}" for name in transforms.IDS))
        return 0
    transform_type = transforms.transform_class(arguments[0])
    parser = Parser(f"transform {arguments[0]}", transform_type.purpose())
    parser.add_argument("input", type=Path, metavar="IN")
    parser.add_argument("output", type=Path, metavar="OUT")
    parser.add_options("the transform", transform_type)
    parser.add_options("reading", ReadOptions)
    parsed = parser.parse_args(arguments[1:])
    transform, options = configured(transform_type, parsed), configured(ReadOptions, parsed)
    others = [Path(transform.other)] if hasattr(transform, "other") else []
    require_new_name(parsed.output, [parsed.input, *others])
    sheet = read_shown([parsed.input], options)
    other = read_shown(others, options.without_landmark_settings()) if others else None
    with shown_progress(transform.title) as progress:
        made = transform.make(sheet, other, progress)
    print_notices([*sheet.notices, *made.notes, *write_shown(outcome(sheet, transform, made), parsed.output)])
    return 0


def _may_be_an_input(output: Path, inputs: Sequence[Path]) -> bool:
    """As after `gmdesk convert *.tps`, with the output forgotten."""
    alike = all((each.parent, each.suffix) == (output.parent, output.suffix) for each in inputs)
    return output.exists() and alike and (len(inputs) > 1 or output.suffix.lower() != ".csv")
