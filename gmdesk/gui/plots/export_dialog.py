"""The size and format of a figure or a plate, beside a preview of the file itself."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated, Self

from PySide6.QtCore import QSize, Qt, QTimer, Signal
from PySide6.QtGui import QImage, QPalette, QPixmap
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QHBoxLayout,
    QLabel,
    QVBoxLayout,
    QWidget,
)

from gmdesk.core.configurable import Configurable, in_dialog_words
from gmdesk.core.errors import InputError
from gmdesk.core.options import Choice, Flag, Number
from gmdesk.export.figure_files import FIGURE_FORMATS, Drawable, page_with_notes, write_page
from gmdesk.export.page import DPI, WIDTH_MM, Page
from gmdesk.gui.banner import Banner
from gmdesk.gui.dialogs.option_dialog import OptionForm
from gmdesk.gui.dialogs.questions import ask_save_path
from gmdesk.gui.jobs import Jobs, Task
from gmdesk.gui.look import WARNING, plain_label, settings, shown_decimal
from gmdesk.gui.workspace import Workspace

_PRESETS = {"85": "One column, 85 mm", "120": "1½ columns, 120 mm", "170": "Two columns, 170 mm", "": "Other"}
_REMEMBERED = {"file_format", "width", "dpi", "columns", "letters", "notes"}


class FileOptions(Configurable):
    file_format: Annotated[str, Choice("Format", {each: each.upper() for each in FIGURE_FORMATS})] = "pdf"
    preset: Annotated[str, Choice("Size", _PRESETS)] = "170"
    width: Annotated[float, Number("Width (mm)", 40, 1000)] = WIDTH_MM
    height: Annotated[float | None, Number("Height (mm)", 30, 2000)] = None
    dpi: Annotated[float, Number("Resolution (dpi)", 36, 4800, when=("file_format", "png", "tiff"))] = DPI
    notes: Annotated[
        bool,
        Flag("Notes under the figure", help="What a reader must know. Without them, you get them for your caption."),
    ] = True

    @classmethod
    def remembered(cls) -> Self:
        try:
            return cls.configured(
                {name: settings().value(f"figure/{name}") for name in _REMEMBERED & cls.declared().keys()}
            )
        except InputError:
            return cls()

    def page(self) -> Page:
        return Page(
            self.width, self.dpi if self.applies("dpi") else DPI, shown_decimal(), self.height, notes=self.notes
        )


def save_page(workspace: Workspace, panels: Sequence[Drawable], path: Path, page: Page) -> None:
    done = partial(say_done, workspace, f"Saved {path}.")
    task = Task(f"Saving {path.name}", done, workspace.banner.complain, cancellable=False)
    workspace.jobs.start(task, partial(write_page, panels, path, page))


def say_done(workspace: Workspace, done: str, notices: Sequence[str]) -> None:
    workspace.say_briefly(done)
    if notices:
        workspace.banner.say(" ".join([done, *notices]), colour=WARNING)


class ExportDialog(QDialog):
    chosen = Signal(object, object, object)  # the drawables, the path and the page

    def __init__(
        self,
        parent: QWidget,
        jobs: Jobs,
        name: str,
        panels: Sequence[Drawable],
        kind: type[FileOptions] = FileOptions,
        room: tuple[int, int] = (620, 500),
    ) -> None:
        """`room` is the size of the preview."""
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._jobs, self._name, self._panels, self._room = jobs, name, panels, room
        self.setWindowTitle("Export the figure")
        self._task: Task | None = None
        self._outdated = False
        self.form = OptionForm(kind, None, kind.remembered().options())
        self.form.editors["preset"].edited.connect(self._take_preset)
        self.form.editors["width"].edited.connect(self.show_preset)
        self.preview = QLabel("Drawing…", alignment=Qt.AlignmentFlag.AlignCenter)
        self.preview.setAutoFillBackground(True)
        self.preview.setBackgroundRole(QPalette.ColorRole.Mid)
        self.preview.setAccessibleName("Preview")
        self.preview.setFixedSize(room[0] + 16, room[1] + 16)
        self.size_label, self.problem = plain_label(muted=True), Banner(closable=False)
        self.caption = plain_label()
        self.caption.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.caption.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.caption.setMaximumHeight(9 * self.fontMetrics().lineSpacing())
        self.buttons = buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel, self)
        self.save_button = buttons.addButton("Save…", QDialogButtonBox.ButtonRole.AcceptRole)
        self.save_button.setDefault(True)
        buttons.accepted.connect(self._ask_path)
        buttons.rejected.connect(self.reject)
        side = QWidget()
        side.setFixedWidth(max(330, 50 * self.fontMetrics().averageCharWidth()))
        column = QVBoxLayout(side)
        column.setContentsMargins(0, 0, 0, 0)
        for widget in (self.form, self.size_label, self.caption, self.problem):
            column.addWidget(widget)
        column.addStretch()
        column.addWidget(buttons)
        self.columns = layout = QHBoxLayout(self)
        layout.addWidget(self.preview)
        layout.addWidget(side)
        self._quiet = QTimer(self, singleShot=True, interval=250)
        self._quiet.timeout.connect(self.refresh)
        self.form.edited.connect(self._quiet.start)
        self.show_preset()
        if panels:
            self.refresh()

    def drawables(self) -> Sequence[Drawable]:
        return self._panels

    def file_name(self) -> str:
        return self._name

    def _take_preset(self) -> None:
        editors = self.form.editors
        if (preset := editors["preset"].value()) and editors["width"].value() != float(preset):
            editors["width"].set_value(float(preset))

    def show_preset(self) -> None:
        width = self.form.editors["width"].value()
        self.form.editors["preset"].set_value(next((each for each in _PRESETS if each and float(each) == width), ""))

    def _checked(self) -> FileOptions | None:
        try:
            options: FileOptions = self.form.configured()
            options.page().check(len(self.drawables()))
        except InputError as error:
            self.complain(error)
            return None
        self.problem.clear()
        return options

    def complain(self, error: InputError) -> None:
        self.problem.say(in_dialog_words(error, FileOptions), colour=WARNING)
        for stale in (self.size_label, self.caption, self.preview):
            stale.clear()

    def refresh(self) -> None:
        """One preview is drawn at a time: cancelling it would end a worker that took a second to start."""
        self._quiet.stop()
        self._outdated = self._task in self._jobs.tasks
        if not self._outdated and (options := self._checked()):
            page = options.page()
            small = replace(page, dpi=max(36, 1.5 * self._room[0] * self.devicePixelRatioF() * 25.4 / page.width_mm))
            self._task = Task("Drawing the preview", partial(self._show_preview, options), self.complain)
            self._jobs.start(self._task, partial(page_with_notes, self.drawables(), "png", small))

    def _show_preview(self, options: FileOptions, drawn: tuple[bytes, str]) -> None:
        png, notes = drawn
        image, ratio = QImage.fromData(png), self.devicePixelRatioF()
        height = options.height or options.width * image.height() / image.width()
        room = QSize(*self._room) * ratio
        image = image.scaled(room, Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation)
        image.setDevicePixelRatio(ratio)
        self.preview.setPixmap(QPixmap.fromImage(image))
        said = f"{options.width:g} × {height:.0f} mm".replace(".", shown_decimal())
        pixels = f", {round(options.width / 25.4 * options.dpi)} pixels across" * options.applies("dpi")
        self.size_label.setText(said + pixels + ". EPS has no transparency." * (options.file_format == "eps"))
        self.caption.setText(f"For your caption: {notes}" if notes and not options.notes else "")
        if self._outdated:
            self.refresh()

    def _ask_path(self) -> None:
        if options := self._checked():
            kind = {options.file_format: options.file_format.upper()}
            ask_save_path(self, self.windowTitle(), self.file_name(), kind, partial(self.save, options))

    def save(self, options: FileOptions, path: Path) -> None:
        for name in _REMEMBERED & options.declared().keys():
            value = getattr(options, name)
            settings().setValue(f"figure/{name}", ("no", "yes")[value] if isinstance(value, bool) else value)
        self.chosen.emit(self.drawables(), path, options.page())
        self.accept()

    def done(self, result: int) -> None:
        self._quiet.stop()
        if self._task:
            self._task.done = self._task.refused = lambda _: None
        super().done(result)
