"""Help > About gmdesk: the version, and the licence of everything that comes with gmdesk."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontDatabase, QIcon
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QGridLayout, QLabel, QListWidget, QPlainTextEdit, QWidget

from gmdesk.core.about import LICENCE, RESOURCES, VERSION
from gmdesk.formats.examples import examples
from gmdesk.gui.faults import log_path, versions
from gmdesk.gui.look import bold, plain_label

_SUMMARY = (
    "Statistics and geometric morphometrics for anthropologists. gmdesk is free software under the MIT licence, "
    "with no warranty. It uses Qt and PySide6, © The Qt Company and others, under the GNU LGPL 3. "
    "The example data are other people's, under their own licences."
)


def licences() -> dict[str, Callable[[], str]]:
    """An installer adds a file to resources/licences for each library that it bundles."""
    files = sorted(
        (RESOURCES / "licences").glob("*.txt"), key=lambda path: (not path.name.startswith("Qt"), path.name.lower())
    )
    return {
        "gmdesk": partial(_read, LICENCE),
        "Example data": _example_licences,
        **{path.stem: partial(_read, path) for path in files},
    }


def _example_licences() -> str:
    credits = [
        f"{each['title']}\n{each['credit']}\nSource: {each['source']}\nLicence: {each['licence']}"
        for each in examples().values()
    ]
    texts = [f"----- {path.name} -----\n\n{_read(path)}" for path in sorted((RESOURCES / "examples").glob("*.txt"))]
    return "\n\n".join([f"The data are plain CSV files in {RESOURCES / 'examples'}.", *credits, *texts])


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8")


class AboutDialog(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("About gmdesk")
        self._licences = licences()
        icon = QLabel(pixmap=QIcon(str(RESOURCES / "icon.svg")).pixmap(96), alignment=Qt.AlignmentFlag.AlignCenter)
        self.text = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.text.setAccessibleName("Licence")
        self.text.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.parts = QListWidget()
        self.parts.setAccessibleName("Parts of gmdesk")
        self.parts.setMaximumWidth(210)
        self.parts.addItems(list(self._licences))
        self.parts.currentTextChanged.connect(self._show)
        self.parts.setCurrentRow(0)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.rejected.connect(self.reject)
        layout = QGridLayout(self)
        layout.addWidget(icon, 0, 0, 3, 1)
        layout.addWidget(bold(plain_label(f"gmdesk {VERSION}"), 1.4), 0, 1)
        layout.addWidget(plain_label(_SUMMARY), 1, 1)
        layout.addWidget(plain_label(f"{versions()}\nLog: {log_path()}", muted=True), 2, 1)
        layout.addWidget(self.parts, 3, 0)
        layout.addWidget(self.text, 3, 1)
        layout.addWidget(buttons, 4, 0, 1, 2)
        layout.setRowStretch(3, 1)
        layout.setColumnStretch(1, 1)
        self.resize(920, 580)

    def _show(self, part: str) -> None:
        self.text.setPlainText(self._licences[part]())
