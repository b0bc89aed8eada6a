"""The system's clipboard, with the formats that Excel, LibreOffice and Word use."""

from PySide6.QtCore import QMimeData
from PySide6.QtGui import QGuiApplication

from gmdesk.formats.clipboard import Clip

EXCEL = 'application/x-qt-windows-mime;value="XML Spreadsheet"'
CALC = "application/x-openoffice-embed-source-xml"
_CALC_ON_WINDOWS = 'application/x-qt-windows-mime;value="Star Embed Source (XML)"'


def read_clipboard() -> Clip:
    content = QGuiApplication.clipboard().mimeData()
    if content is None:
        return Clip("")

    def offered(*starts: str) -> bytes:
        name = next((each for each in content.formats() if each.startswith(starts)), None)
        return bytes(content.data(name).data()) if name else b""

    return Clip(content.text(), offered(EXCEL), offered(CALC, _CALC_ON_WINDOWS))


def write_clipboard(text_and_html: tuple[str, str]) -> None:
    content = QMimeData()
    content.setText(text_and_html[0])
    if text_and_html[1]:
        content.setHtml(text_and_html[1])
    QGuiApplication.clipboard().setMimeData(content)
