"""The few pop-ups: a choice among answers, a name, a file. None of them blocks the event loop."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QInputDialog, QMessageBox, QWidget

from gmdesk.gui.look import settings, without_mnemonic

_SUFFIX = re.compile(r"\.[A-Za-z][A-Za-z0-9]{1,3}")  # unlike the ends of "v1.2", "no. 1" and "J.Novák"


def ask(parent: QWidget, question: str, answers: Mapping[str, Callable[[], object]], details: str = "") -> None:
    if len(answers) > 4:
        chooser = QInputDialog(parent)
        chooser.setComboBoxItems(list(answers))
        _open_input(chooser, "gmdesk", question, lambda answer: answers[answer]())
        return
    box = QMessageBox(parent)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.setWindowTitle("gmdesk")
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(question)
    box.setDetailedText(details)
    buttons = {
        box.addButton(without_mnemonic(text), QMessageBox.ButtonRole.AcceptRole): action
        for text, action in answers.items()
    }
    box.addButton(QMessageBox.StandardButton.Cancel if answers else QMessageBox.StandardButton.Close)
    box.finished.connect(lambda _: buttons.get(box.clickedButton(), lambda: None)())  # type: ignore[call-overload]
    box.open()


def ask_text(parent: QWidget, title: str, label: str, text: str, answered: Callable[[str], object]) -> None:
    dialog = QInputDialog(parent)
    dialog.setTextValue(text)
    _open_input(dialog, title, label, answered)


def _open_input(dialog: QInputDialog, title: str, label: str, answered: Callable[[str], object]) -> None:
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setWindowTitle(title)
    dialog.setLabelText(f"<span>{label.replace('&', '&amp;').replace('<', '&lt;')}</span>")
    dialog.textValueSelected.connect(answered)
    dialog.open()


def ask_files(
    parent: QWidget, title: str, filters: list[str], chosen: Callable[[list[Path]], object], folder: bool = False
) -> None:
    dialog = _file_dialog(parent, title, filters)
    dialog.setFileMode(QFileDialog.FileMode.Directory if folder else QFileDialog.FileMode.ExistingFiles)
    dialog.filesSelected.connect(lambda names: chosen([_remembered(name) for name in names]))
    dialog.open()


def ask_save_path(
    parent: QWidget, title: str, name: str, kinds: Mapping[str, str], chosen: Callable[[Path], object]
) -> None:
    """`kinds` maps a suffix such as 'csv' to its description."""
    suffixes = {f"{description} (*.{suffix})": suffix for suffix, description in kinds.items()}
    dialog = _file_dialog(parent, title, list(suffixes))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)

    def named(typed: str) -> None:
        path = _remembered(typed)
        if path.suffix[1:].lower() in kinds or _SUFFIX.fullmatch(path.suffix):
            chosen(path)
        else:
            add_suffix(parent, path, suffixes.get(dialog.selectedNameFilter()) or next(iter(kinds)), chosen)

    name = re.sub(r'[\\/:*?"<>|]', "-", name)
    dialog.selectFile(name.replace(".", "-") if _SUFFIX.fullmatch(Path(name).suffix) else name)
    dialog.fileSelected.connect(named)
    dialog.open()


def add_suffix(parent: QWidget, path: Path, suffix: str, chosen: Callable[[Path], object]) -> None:
    """Qt's default suffix skips a name with a dot, and comes after GTK has asked about replacing a file."""
    path = path.with_name(f"{path.name.removesuffix('.')}.{suffix}")
    if path.exists():
        ask(parent, f"{path.name} already exists.", {"Replace it": lambda: chosen(path)})
    else:
        chosen(path)


def _file_dialog(parent: QWidget, title: str, filters: list[str]) -> QFileDialog:
    dialog = QFileDialog(parent, title, str(settings().value("folder", str(Path.home()))))
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setNameFilters(filters)
    return dialog


def _remembered(name: str) -> Path:
    settings().setValue("folder", str(Path(name).parent))
    return Path(name)
