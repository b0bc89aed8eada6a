"""The command line."""

import argparse
import io
import json
import multiprocessing
import os
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NoReturn

from gmdesk.analyses.catalogue import analysis_class, entries
from gmdesk.core import options as kinds
from gmdesk.core.about import VERSION
from gmdesk.core.configurable import Configurable, Declared
from gmdesk.core.errors import InputError, flag
from gmdesk.core.lazy import lazy
from gmdesk.core.sheet import Sheet
from gmdesk.export.data import as_json
from gmdesk.export.figure_files import DPI, FIGURE_FORMATS, WIDTH_MM, write_figures
from gmdesk.export.text import for_terminal
from gmdesk.formats.reading import read_file
from gmdesk.formats.source import ReadOptions
from gmdesk.project.result import compute

USAGE = """\
gmdesk [FILE]                    open the window
gmdesk list [--json]             every analysis
gmdesk run ID FILE [OPTIONS]     run one; `gmdesk run ID --help` lists its options
gmdesk self-test RESULT.json     run every analysis and export in the window
gmdesk --version"""

_window = lazy("gmdesk.gui.application")
_self_test = lazy("gmdesk.gui.self_test")


class _Parser(argparse.ArgumentParser):
    def __init__(self, command: str, description: str) -> None:
        super().__init__(prog=f"gmdesk {command}", description=description.replace("%", "%%"), allow_abbrev=False)

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message[:1].upper()}{message[1:]}; see `{self.prog} --help`.")

    def add_options(self, title: str, owner: type[Configurable]) -> None:
        group = self.add_argument_group(title)
        for option in owner.declared().values():
            group.add_argument(flag(option.name), dest=f"{owner.__name__}.{option.name}", **_flag_settings(option))


def _flag_settings(option: Declared) -> dict[str, Any]:
    kind = option.kind
    default = (
        " Required." if option.required else "" if option.default in (None, "", ()) else f" Default: {option.default}."
    )
    settings: dict[str, Any] = {"help": f"{kind.label}. {kind.help}{default}".replace("%", "%%")}
    if isinstance(kind, kinds.Flag):
        return {**settings, "action": argparse.BooleanOptionalAction}
    if isinstance(kind, kinds.Variables | kinds.Terms | kinds.Levels | kinds.Numbers | kinds.Rows):
        settings["nargs"] = "+"
    name = "|".join(kind.choices) if isinstance(kind, kinds.Choice) else option.name.upper()
    return {**settings, "metavar": name}


def _configured(owner: type[Configurable], parsed: argparse.Namespace) -> Any:
    return owner.configured({name: vars(parsed)[f"{owner.__name__}.{name}"] for name in owner.declared()})


def _list(arguments: Sequence[str]) -> int:
    parser = _Parser("list", "Lists every analysis.")
    parser.add_argument("--json", action="store_true")
    rows = [{"id": entry.id, "menu": entry.menu, "title": entry.load().title} for entry in entries().values()]
    if parser.parse_args(arguments).json:
        _print_json(rows)
    else:
        print("\n".join(f"{row['id']:<24} {row['menu']:<12} {row['title']}" for row in rows))
    return 0


def _run(arguments: Sequence[str]) -> int:
    if not arguments or arguments[0].startswith("-"):
        if {"-h", "--help"} & set(arguments):
            print(USAGE)
            return 0
        raise InputError("Name the analysis first, as in `gmdesk run pca FILE`; `gmdesk list` shows them all.")
    analysis_type = analysis_class(arguments[0])
    parser = _Parser(f"run {arguments[0]}", analysis_type.purpose())
    parser.add_argument("file", type=Path, nargs="?" if analysis_type.fewest_rows == 0 else None)
    parser.add_options("the analysis", analysis_type)
    output = parser.add_argument_group("output")
    output.add_argument("--json", action="store_true", help="Print everything at full precision.")
    output.add_argument("--figures", type=Path, metavar="DIR", help="Write every figure into this folder.")
    output.add_argument("--format", choices=FIGURE_FORMATS, default="svg")
    output.add_argument("--width-mm", type=float, default=WIDTH_MM, metavar="W")
    output.add_argument("--dpi", type=float, default=DPI, metavar="D")
    parser.add_options("reading the file", ReadOptions)
    parsed = parser.parse_args(arguments[1:])

    analysis = _configured(analysis_type, parsed)
    sheet = read_file(parsed.file, _configured(ReadOptions, parsed)) if parsed.file else Sheet.of("No data")
    result = compute(analysis, sheet)
    if parsed.figures:
        write_figures(result, parsed.figures, parsed.format, parsed.width_mm, parsed.dpi)
    _print_notices(sheet)
    if parsed.json:
        _print_json(as_json(result))
    else:
        print(for_terminal(result))
    return 0


def _test_self(arguments: Sequence[str]) -> int:
    parser = _Parser("self-test", "Opens the window, and runs every analysis and export on the examples.")
    parser.add_argument("result", type=Path, metavar="RESULT.json")
    return int(_self_test.run_self_test(parser.parse_args(arguments).result))


def _open_window(arguments: Sequence[str]) -> int:
    for argument in arguments:
        if not Path(argument).exists():
            raise InputError(f"{argument} is neither a file nor a command; see `gmdesk --help`.")
    return int(_window.run_window([Path(argument) for argument in arguments]))


def _print_notices(sheet: Sheet) -> None:
    for notice in sheet.notices:
        print(f"Note: {notice}", file=sys.stderr)


def _print_json(content: Mapping[str, Any] | Sequence[Any]) -> None:
    print(json.dumps(content, allow_nan=False))


def main(arguments: Sequence[str] | None = None) -> int:
    multiprocessing.freeze_support()
    arguments = sys.argv[1:] if arguments is None else arguments
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a Windows pipe cannot spell every name
    commands = {"list": _list, "run": _run, "self-test": _test_self}
    first = arguments[0] if arguments else ""
    try:
        if first in ("-h", "--help", "--version"):
            print(f"gmdesk {VERSION}" if first == "--version" else USAGE)
            return 0
        return commands[first](arguments[1:]) if first in commands else _open_window(arguments)
    except InputError as error:
        print(f"gmdesk: {error}", file=sys.stderr)
        return 2
    except BrokenPipeError:  # as with `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
