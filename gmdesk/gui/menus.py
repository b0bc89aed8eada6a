"""The menus, as a table of commands."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QApplication, QMenu

from gmdesk.analyses.catalogue import entries, names_of
from gmdesk.core.searching import Names
from gmdesk.formats.examples import examples
from gmdesk.gui.file_commands import recent_files
from gmdesk.gui.landmarks.commands import edit_landmarks
from gmdesk.gui.look import without_mnemonic
from gmdesk.gui.mac_menus import menu_role, shortcuts
from gmdesk.project.transforms import IN_GEOMET, SECTIONS, transform_class

if TYPE_CHECKING:
    from gmdesk.gui.main_window import MainWindow

Key = QKeySequence.StandardKey
DECIMAL_MARKS = {"system": "As the system has it", "point": "Point", "comma": "Comma"}


@dataclass(frozen=True)
class Command:
    text: str
    run: Callable[[], object]
    keys: str | Key = ""
    synonyms: tuple[str, ...] = ()  # for the search
    names: Names | None = None  # an analysis has its own


@dataclass(frozen=True)
class Submenu:
    text: str
    items: "Sequence[Item]"


Item = Command | Submenu | None  # None is a separator


def file_menu(window: "MainWindow") -> list[Item]:
    files = window.files
    shipped = [Command(about["title"], partial(files.open_example, name)) for name, about in examples().items()]
    return [
        Command("&New window", window.open_another, Key.New),
        Command("&Open…", files.ask_open, Key.Open, ("import", "load", "read Excel, CSV or TPS")),
        Command("Open a &folder of specimens…", partial(files.ask_open, folder=True)),
        Submenu("Open &recent", []),
        Submenu("&Examples", shipped),
        None,
        Command("&Save", files.save, Key.Save, ("save the project", "hand in")),
        Command("Save &as…", files.save_as, "Ctrl+Shift+S"),
        Command("E&xport the sheet…", files.ask_export, synonyms=("convert", "save as Excel, CSV or TPS")),
        Command("Export the fi&gure…", window.result_commands.export_figure, synonyms=("save as PNG, SVG or TIFF",)),
        Command("Plates of f&igures…", window.result_commands.open_plates, synonyms=("panels", "multi-panel figure")),
        Command(
            "Save a repor&t of all results…",
            window.sharing.ask_report,
            "Ctrl+Shift+R",
            ("export to Word (docx) or PDF", "methods paragraph", "notes"),
        ),
        Command("&Print the result…", window.results.print_current, Key.Print),
        Command(
            "Run a&ll results again",
            window.result_commands.check_all,
            synonyms=("replay", "rerun", "reproduce", "check the numbers"),
        ),
        None,
        Command("&Close", window.close, Key.Close),
        Command("&Quit", QApplication.closeAllWindows, "Ctrl+Q"),
    ]


def edit_menu(window: "MainWindow") -> list[Item]:
    document, grid, clipboard = window.workspace.document, window.edits, window.clipboard
    results = window.result_commands
    return [
        Command("&Undo", document.undo, Key.Undo),
        Command("&Redo", document.redo, Key.Redo),
        None,
        Command("Cu&t", partial(clipboard.copy, cut=True), Key.Cut),
        Command("&Copy", window.copy, Key.Copy),
        Command("&Paste", clipboard.paste, Key.Paste),
        Command("Paste as a new s&heet", partial(clipboard.paste, as_new_sheet=True), "Ctrl+Shift+V"),
        Command("&Delete", grid.clear, Key.Delete),
        Command("F&ill down", grid.fill_down, "Ctrl+D"),
        Command("Select &all", window.grid.selectAll, Key.SelectAll),
        Command("&Find and replace", window.sheets.find_bar.start, "Ctrl+F; Ctrl+H"),
        None,
        Submenu(
            "Ro&ws",
            [
                Command("&Insert rows", grid.insert_rows, synonyms=("add rows",)),
                Command("&Remove rows", grid.remove_rows, synonyms=("delete rows",)),
                Command("Re&name row…", grid.rename_row),
                Command("Move &up", partial(grid.move_rows, -1), "Alt+Shift+Up"),
                Command("Move &down", partial(grid.move_rows, 1), "Alt+Shift+Down"),
                None,
                Command("&Exclude from analyses", partial(grid.exclude_rows, True), "Ctrl+E"),
                Command("In&clude again", partial(grid.exclude_rows, False), "Ctrl+Shift+E"),
                Command("Fil&ter rows…", grid.set_filter, "Ctrl+Shift+L", ("subset", "select cases")),
                Command("Cle&ar the filter", grid.clear_filter),
                None,
                Command("Use the &first row as column names", grid.first_row_as_header),
                Command("Move row names into a co&lumn", grid.row_names_as_column),
            ],
        ),
        Submenu(
            "C&olumns",
            [
                Command("&Insert columns", grid.insert_columns, synonyms=("add columns",)),
                Command("&Remove columns", grid.remove_columns, synonyms=("delete columns",)),
                Command("Re&name column…", grid.rename_column),
                Command("Move &left", partial(grid.move_columns, -1), "Alt+Shift+Left"),
                Command("Move ri&ght", partial(grid.move_columns, 1), "Alt+Shift+Right"),
                None,
                Command("Sort &ascending", partial(grid.sort, False)),
                Command("Sort &descending", partial(grid.sort, True)),
                Command("Restore the &original order", grid.restore_order),
                None,
                Command("&Missing codes…", grid.set_missing_codes),
                Command("Group order, &colours and symbols…", grid.style_groups),
                Submenu(
                    "&Type",
                    [
                        Command(f"&{kind.capitalize()}", partial(grid.set_kind, kind))
                        for kind in ("number", "group", "text")
                    ],
                ),
                None,
                Command("&Use as row names", grid.column_as_row_names),
                Command("Move column names into a ro&w", grid.header_as_first_row),
            ],
        ),
        Submenu(
            "&Sheet",
            [
                Command("&New sheet", grid.new_sheet),
                Command("&Rename sheet…", grid.rename_sheet),
                Command("&Delete sheet", grid.delete_sheet),
                None,
                Command("Ne&xt sheet", partial(window.sheets.step, 1), "Ctrl+PgDown"),
                Command("&Previous sheet", partial(window.sheets.step, -1), "Ctrl+PgUp"),
            ],
        ),
        Submenu(
            "R&esult",
            [
                Command("&Change its options…", results.edit, synonyms=("edit the result",)),
                Command("Run &again", results.run_again, "F5"),
                Command("&Rename result…", results.rename),
                Command("Open in its own &window", results.detach),
                Command("&Delete result", results.delete),
                None,
                Command("Ne&xt result", partial(results.step, 1), "Ctrl+Shift+PgDown"),
                Command("&Previous result", partial(results.step, -1), "Ctrl+Shift+PgUp"),
            ],
        ),
        Command("&Leave or enter the grid", window.grid.leave_or_enter, "F6", ("focus", "keyboard")),
        None,
        Submenu(
            "Deci&mal mark", [Command(text, partial(grid.show_decimal, key)) for key, text in DECIMAL_MARKS.items()]
        ),
    ]


def help_menu(window: "MainWindow") -> list[Item]:
    return [
        Command("&Manual", window.help.explain, synonyms=("help", "tutorials", "documentation")),
        Command("Help on this &result", lambda: window.results.explain(window.results.current), "F1"),
        None,
        Command("&Find an analysis or command", window.search.start, "Ctrl+K"),
        Command("About this &sheet", window.describe_sheet),
        Command("&About gmdesk", window.describe_program, synonyms=("version", "cite", "licence")),
    ]


def transform_menu(window: "MainWindow") -> list[Item]:
    items: list[Item] = []
    for section in SECTIONS:
        items += [None, *(_transform(window, name) for name in section)]
    return items


def _transform(window: "MainWindow", name: str) -> Command:
    owner = transform_class(name)
    return Command(owner.title + "…", partial(window.transforms.open, name), names=names_of(owner, "Transform"))


def recent_menu(window: "MainWindow") -> list[Item]:
    return [Command(without_mnemonic(str(path)), partial(window.files.open, [path])) for path in recent_files()]


def analysis_menu(window: "MainWindow", menu: str) -> list[Item]:
    sections: dict[str, list[Item]] = {}
    for entry in entries().values():
        if entry.menu == menu:
            title = without_mnemonic(entry.load().title) + "…"
            command = Command(title, partial(window.analyses.open, entry.id), names=names_of(entry.load(), menu))
            sections.setdefault(entry.section, []).append(command)
    items: list[Item] = []
    if menu == "Geomet":
        items.append(
            Command(
                "Edit landmarks…",
                partial(edit_landmarks, window.workspace),
                synonyms=("wireframe", "links", "pairs", "sliders", "curves", "modules"),
            )
        )
        items += [_transform(window, name) for name in IN_GEOMET]
    for section, commands in sections.items():
        items += [None, *commands, None] if section.startswith("-") else [Submenu(section, commands)]
    return items


def plain_text(text: str) -> str:
    return re.sub("&(.)", r"\1", text).removesuffix("…")


def fill(menu: QMenu, items: Sequence[Item], before: Callable[[], object], found: dict[str, QAction]) -> None:
    """`before` runs ahead of every command. `found` gets each action under its plain text."""
    for item in items:
        if item is None:
            menu.addSeparator()
            continue
        if isinstance(item, Submenu):
            submenu = QMenu(item.text, menu)
            action = menu.addMenu(submenu)
            fill(submenu, item.items, before, found)
        else:
            action = menu.addAction(item.text)
            action.setData(item)
            action.setShortcuts(shortcuts(item.keys))
            action.triggered.connect(lambda _=False, run=item.run: (before(), run()))
        name = plain_text(item.text)
        action.setMenuRole(menu_role(name))
        found[name] = action
