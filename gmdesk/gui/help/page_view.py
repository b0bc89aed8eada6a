"""One page of the manual, in Qt's Markdown viewer."""

from collections.abc import Iterator

from PySide6.QtCore import QEvent, QMimeData, QRegularExpression, Qt, QTimer, QUrl
from PySide6.QtGui import (
    QColor,
    QImage,
    QPalette,
    QResizeEvent,
    QTextBlock,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
    QTextFormat,
    QTextFrame,
    QTextFrameFormat,
    QTextLength,
    QTextTable,
)
from PySide6.QtWidgets import QFrame, QTextBrowser, QTextEdit

from gmdesk.gui.help.pages import CONTENTS, Place, anchor_of, text_of
from gmdesk.gui.look import WARNING, is_dark, on_paper

_Feature = QTextDocument.MarkdownFeature
_MARGIN = 22
_MOST_MARKS = 300


class PageView(QTextBrowser):
    def __init__(self) -> None:
        super().__init__(openLinks=False)
        self.setAccessibleName("Page of the manual")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.place = Place(CONTENTS)
        self._has_images = False
        self._redraw = QTimer(self, singleShot=True, interval=80)
        self._redraw.timeout.connect(lambda: self.show_place(self.place, self.verticalScrollBar().value()))

    def show_place(self, place: Place, scrolled: int | None = None) -> None:
        self.place = place
        try:
            text = text_of(place.page)
        except OSError:
            text = f"# No such page\n\nThis copy of gmdesk lacks the page `{place.page.name}`."
        old, document = self.document(), QTextDocument(self)
        font = self.font()
        font.setPointSizeF(1.08 * font.pointSizeF())
        document.setDefaultFont(font)
        document.setMarkdown(text, _Feature.MarkdownDialectGitHub | _Feature.MarkdownNoHTML)
        document.setDocumentMargin(_MARGIN)
        self._has_images = False
        for block in _blocks(document):
            self._style_block(block)
        for frame in document.rootFrame().childFrames():
            if isinstance(frame, QTextTable):
                self._style_table(frame)
        was_ours = old.parent() is self
        self.setDocument(document)
        if was_ours:
            old.deleteLater()
        marks = self._mark(place.marked)
        self.verticalScrollBar().setValue(self._start(marks) if scrolled is None else scrolled)

    def createMimeDataFromSelection(self) -> QMimeData:
        """Qt's plain text has a line for each cell of a table, which no sheet can take."""
        cursor = self.textCursor()
        table: QTextFrame | None = cursor.currentTable()
        if not cursor.hasComplexSelection():
            table = next((each for each in self.document().rootFrame().childFrames() if _is_all_of(cursor, each)), None)
        if not isinstance(table, QTextTable):
            return super().createMimeDataFromSelection()
        first, last = (table.cellAt(at) for at in (cursor.selectionStart(), cursor.selectionEnd()))
        top, bottom, left, right = 0, table.rows() - 1, 0, table.columns() - 1
        if first.isValid() and last.isValid():
            top, bottom, (left, right) = first.row(), last.row(), sorted((first.column(), last.column()))
        rows = (
            "\t".join(
                table.cellAt(row, column).firstCursorPosition().block().text() for column in range(left, right + 1)
            )
            for row in range(top, bottom + 1)
        )
        content = super().createMimeDataFromSelection()
        content.text()  # Qt fills it in when it is first read, which would overwrite ours
        content.setText("\n".join(rows))
        return content

    def _start(self, marks: list[QTextCursor]) -> int:
        """Where the page opens: at its anchor, or further down if a marked word would be out of sight."""
        layout = self.document().documentLayout()
        layout.documentSize()  # finishes the layout, and with it the scroll bar's range
        headings = (block for block in _blocks(self.document()) if block.blockFormat().headingLevel())
        heading = next((block for block in headings if anchor_of(block.text()) == self.place.anchor), None)
        top = layout.blockBoundingRect(heading).top() - _MARGIN / 2 if heading else 0
        places = (layout.blockBoundingRect(mark.block()).top() for mark in marks)
        first, height = min((each for each in places if each >= top), default=top), self.viewport().height()
        return round(top if first - top < 0.85 * height else first - height / 2)

    def _mark(self, words: tuple[str, ...]) -> list[QTextCursor]:
        marks: list[QTextCursor] = []
        if words:
            options = QRegularExpression.PatternOption
            pattern = QRegularExpression(
                rf"\b({'|'.join(map(QRegularExpression.escape, words))})", options.UseUnicodePropertiesOption
            )
            found = self.document().find(pattern)
            while not found.isNull() and len(marks) < _MOST_MARKS:
                marks.append(found)
                found = self.document().find(pattern, found)
        selections = [QTextEdit.ExtraSelection() for _ in marks]
        tint = QTextCharFormat()
        tint.setBackground(on_paper(QColor(WARNING), 0.4))
        for selection, mark in zip(selections, marks, strict=True):
            selection.cursor, selection.format = mark, tint
        self.setExtraSelections(selections)
        return marks

    def _style_block(self, block: QTextBlock) -> None:
        cursor, form, line = QTextCursor(block), block.blockFormat(), self.fontMetrics().height()
        is_code = form.hasProperty(QTextFormat.Property.BlockCodeFence)
        if form.headingLevel():
            form.setTopMargin(line * (form.headingLevel() > 1))
            form.setBottomMargin(0.4 * line)
        elif is_code:
            form.setNonBreakableLines(False)
            form.setBackground(on_paper(self.palette().color(QPalette.ColorRole.Text), 0.07))
        elif not cursor.currentTable():
            form.setTopMargin(0.25 * line if block.textList() else 0.5 * line)
            form.setBottomMargin(0.25 * line if block.textList() else 0.5 * line)
        cursor.setBlockFormat(form)
        for run in block.textFormats():
            cursor.setPosition(block.position() + run.start)
            cursor.setPosition(block.position() + run.start + run.length, QTextCursor.MoveMode.KeepAnchor)
            style = run.format
            if style.isImageFormat():
                style = self._fitted_image(block, style)
            elif style.isAnchor():
                style.setForeground(self._link_colour())
            if not form.headingLevel() and (is_code or style.fontFixedPitch()):
                style.setFontPointSize(0.92 * block.document().defaultFont().pointSizeF())
            cursor.setCharFormat(style)

    def _link_colour(self) -> QColor:
        """Some dark palettes keep the light one's deep blue."""
        return QColor("#7db7ff" if is_dark() else "#0b57c2")

    def _fitted_image(self, block: QTextBlock, style: QTextCharFormat) -> QTextCharFormat:
        self._has_images, document = True, block.document()
        indent = round(block.blockFormat().indent() * document.indentWidth())  # as under a step of a list
        name = style.toImageFormat().name()
        image, ratio = QImage(str(self.place.following(name).page)), self.devicePixelRatioF()
        if not image.isNull():
            room = self.width() - 2 * _MARGIN - self.verticalScrollBar().sizeHint().width() - indent - 4
            width = round(ratio * min(image.width(), max(room, 100)))
            image = image.scaledToWidth(width, Qt.TransformationMode.SmoothTransformation)
            image.setDevicePixelRatio(ratio)
            document.addResource(QTextDocument.ResourceType.ImageResource, QUrl(name), image)
        return style

    def _style_table(self, table: QTextTable) -> None:
        ink, form = self.palette().color(QPalette.ColorRole.Text), table.format()
        form.setBorderCollapse(True)
        form.setBorder(1)
        form.setBorderStyle(QTextFrameFormat.BorderStyle.BorderStyle_Solid)
        form.setBorderBrush(on_paper(ink, 0.22))
        form.setCellSpacing(0)
        form.setCellPadding(5)
        form.setTopMargin(6)
        form.setBottomMargin(6)
        form.setWidth(QTextLength(QTextLength.Type.PercentageLength, 100))
        table.setFormat(form)
        for column in range(table.columns()):
            cell = table.cellAt(0, column)
            shaded = cell.format()
            shaded.setBackground(on_paper(ink, 0.07))
            cell.setFormat(shaded)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self._has_images and event.size().width() != event.oldSize().width():
            self._redraw.start()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and hasattr(self, "_redraw"):
            self._redraw.start()


def _is_all_of(cursor: QTextCursor, frame: QTextFrame) -> bool:
    """A drag that starts or ends just outside a table takes the whole of it."""
    beyond = frame.firstPosition() - cursor.selectionStart(), cursor.selectionEnd() - frame.lastPosition()
    return all(0 <= each <= 2 for each in beyond)


def _blocks(document: QTextDocument) -> Iterator[QTextBlock]:
    block = document.begin()
    while block.isValid():
        yield block
        block = block.next()
