"""A landmark set's settings, changed by clicking on its mean shape or by typing numbers."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import (
    QApplication,
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QHBoxLayout,
    QLabel,
    QLineEdit,
    QPushButton,
    QSpinBox,
    QTabBar,
    QTableView,
    QVBoxLayout,
    QWidget,
)

from gmdesk.core import landmark_settings as settings
from gmdesk.core.arrays import Floats, Ints
from gmdesk.core.errors import InputError
from gmdesk.core.files import replacing
from gmdesk.core.landmarks import LandmarkSet
from gmdesk.core.words import count
from gmdesk.figures.landmark_map import landmark_map
from gmdesk.figures.shapes import Wireframe
from gmdesk.figures.styles import VIEWS
from gmdesk.formats.landmark_lists import list_text
from gmdesk.formats.reading import read_list
from gmdesk.gui.dialogs.questions import ask, ask_files, ask_save_path
from gmdesk.gui.landmarks.table import LandmarkTable
from gmdesk.gui.look import plain_label
from gmdesk.gui.plots.canvas import Canvas
from gmdesk.numerics.pairing import suggest_pairs
from gmdesk.numerics.wireframes import suggest_links
from gmdesk.project.landmark_tools import TOOLS

_SLIDING = {"bending": "Slide by bending energy", "distance": "Slide by Procrustes distance", "none": "Do not slide"}


class LandmarkEditor(QDialog):
    chosen = Signal(object)  # the set with its new settings

    def __init__(self, parent: QWidget, landmarks: LandmarkSet, mean: Floats, missing: list[int]) -> None:
        """A landmark that no specimen has is NaN in `mean`."""
        super().__init__(parent)
        self.setWindowTitle(f"Edit {landmarks.name}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._history, self._mean, self._clicked = [landmarks], mean, list[int]()
        self._placed = np.flatnonzero(~np.isnan(mean[:, 0]))
        self._frame = Wireframe(mean[self._placed], (), ())
        self._view = self._frame.first_view
        self._settings = [name for name in TOOLS if name != "surface" or landmarks.dimension == 3]
        self._model = LandmarkTable(landmarks, missing)
        self._make_controls()
        self._lay_out()
        names: dict[QWidget, str] = {
            self.tabs: "Setting", self.canvas: "Mean shape", self.table: "Landmarks", self.module: "Module",
            self.typed: "Landmarks to add or remove", self.sliding: "Sliding", self.passes: "Passes",
            self.views: "View",
        }  # fmt: skip
        for widget, name in names.items():
            widget.setAccessibleName(name)
        self._start_tool()

    @property
    def landmarks(self) -> LandmarkSet:
        return self._history[-1]

    @property
    def _setting(self) -> str:
        return self._settings[self.tabs.currentIndex()]

    def _make_controls(self) -> None:
        self.tabs = QTabBar(expanding=False)
        for name in self._settings:
            self.tabs.addTab(TOOLS[name].title)
        self.tabs.currentChanged.connect(self._start_tool)
        self.canvas = Canvas()
        self.canvas.turnable = self._view is not None
        self.canvas.picked.connect(self._pick)
        self.canvas.turned.connect(self._turn)
        self.table = QTableView(wordWrap=False)
        self.table.setModel(self._model)
        self.table.setTabKeyNavigation(False)
        self.table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        for column, letters in enumerate((15, 9, 10, 10, 9)):
            self.table.setColumnWidth(column, letters * self.fontMetrics().averageCharWidth())
        self.table.setFixedWidth(self.table.horizontalHeader().length() + 8 * self.fontMetrics().averageCharWidth())
        self.table.selectionModel().selectionChanged.connect(self._take_selected_rows)
        self._model.renamed.connect(lambda point, name: self._change(settings.with_names, point, [name]))
        QShortcut(
            QKeySequence.StandardKey.Paste, self.table, self._paste_names, context=Qt.ShortcutContext.WidgetShortcut
        )
        QShortcut(QKeySequence.StandardKey.Undo, self, self.undo)
        self.message = plain_label(muted=True)
        self.message.setMinimumHeight(2 * self.fontMetrics().lineSpacing())
        self.message.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.typed = QLineEdit()
        self.module = QComboBox(editable=True, minimumContentsLength=10)
        self.module.addItems([name for name in dict.fromkeys(self.landmarks.modules) if name] or ["A"])
        self.sliding = QComboBox()
        self.sliding.addItems(list(_SLIDING.values()))
        self.sliding.activated.connect(lambda index: self._change(replace, sliding=list(_SLIDING)[index]))
        self.passes = QSpinBox(minimum=1, maximum=100, prefix="Passes: ")
        self.passes.valueChanged.connect(lambda number: self._change(replace, sliding_passes=number))
        self.labelled = QCheckBox("La&bels")
        self.labelled.setChecked(self.landmarks.count <= 300)
        self.labelled.toggled.connect(lambda: self._draw())
        self.views = QComboBox(placeholderText="Turned")
        self.views.addItems(list(VIEWS))
        self.views.setCurrentIndex(0)
        self.views.activated.connect(lambda index: self._look_from(list(VIEWS.values())[index]))
        actions: dict[str, Callable[[], object]] = {
            "&Add": partial(self._use_typed, True),
            "&Remove": partial(self._use_typed, False),
            "Su&ggest": lambda: self._suggest_links() if self._setting == "links" else self._suggest_pairs(),
            "S&wap sides": lambda: self._change(replace, pairs=tuple(pair[::-1] for pair in self.landmarks.pairs)),
            "&Clear": lambda: self._change(replace, **{self._setting: ()}),
            "&Load…": lambda: ask_files(self, "Load a list", ["All files (*)"], lambda paths: self.load(paths[0])),
            "&Save…": lambda: ask_save_path(self, "Save the list", self._setting, {"csv": "CSV"}, self.save),
            "&Undo": self.undo,
            "Tur&n": lambda: self._change(replace, turns=(self.landmarks.turns + 1 - 2 * self.landmarks.flipped) % 4),
            "&Flip": lambda: self._change(replace, flipped=not self.landmarks.flipped),
        }
        self.buttons: dict[str, QPushButton] = {}
        for text, action in actions.items():
            self.buttons[text.replace("&", "").rstrip("…")] = button = QPushButton(text, self, autoDefault=False)
            button.clicked.connect(lambda _=False, action=action: action())
        self.buttons["Turn"].setToolTip("A quarter turn, in every figure. It changes no number.")
        self.buttons["Flip"].setToolTip("Faces the other way, in every figure. It changes no number.")
        self.buttons["Add"].setDefault(True)  # Enter in the line must not close the dialog

    def _lay_out(self) -> None:
        def row(*widgets: QWidget | None) -> QHBoxLayout:
            line = QHBoxLayout()
            for widget in widgets:
                line.addWidget(widget) if widget else line.addStretch()
            return line

        buttons, label = self.buttons, QLabel("Or &type")
        label.setBuddy(self.typed)
        self.box = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
        self.box.accepted.connect(self.accept)
        self.box.rejected.connect(self.reject)
        self.accepted.connect(lambda: self.chosen.emit(self.landmarks))
        extras = (self.module, self.sliding, self.passes, buttons["Swap sides"], buttons["Suggest"])
        layout = QVBoxLayout(self)
        layout.addLayout(row(self.tabs, None, buttons["Turn"], buttons["Flip"], self.views, self.labelled))
        layout.addWidget(self.message)
        layout.addLayout(row(self.canvas, self.table), 1)
        layout.addLayout(row(label, self.typed, buttons["Add"], buttons["Remove"], *extras))
        layout.addLayout(row(buttons["Load"], buttons["Save"], buttons["Clear"], buttons["Undo"], None, self.box))
        self.views.setVisible(self._view is not None)
        self.resize(self.screen().availableSize().boundedTo(QSize(1100, 640)))

    def _start_tool(self) -> None:
        setting, tool = self._setting, TOOLS[self._setting]
        self._clicked = []
        self.typed.setPlaceholderText(f"numbers or names, such as {tool.example}")
        self.module.setVisible(setting == "modules")
        for widget in (self.sliding, self.passes):
            widget.setVisible(setting in ("sliders", "surface"))
        self.buttons["Suggest"].setVisible(setting in ("links", "pairs"))
        self.buttons["Swap sides"].setVisible(setting == "pairs")
        for name in ("Load", "Save"):
            self.buttons[name].setEnabled(tool.file_kind is not None)
        self._show()

    def _change(self, change: Callable[..., LandmarkSet], *arguments: object, **named: object) -> bool:
        try:
            changed = change(self.landmarks, *arguments, **named)
        except InputError as error:
            self.message.setText(str(error))
            return False
        if changed != self.landmarks:
            self._history.append(changed)
        self._show()
        return True

    def undo(self) -> None:
        self._history[1:] = self._history[1:-1]
        self._clicked = []
        self._show()

    def _show(self) -> None:
        landmarks = self.landmarks
        self._frame = replace(self._frame, turns=landmarks.turns, flipped=landmarks.flipped)
        self._model.show_set(landmarks)
        self.sliding.setCurrentText(_SLIDING[landmarks.sliding])
        self.passes.blockSignals(True)
        self.passes.setValue(landmarks.sliding_passes)
        self.passes.blockSignals(False)
        self.module.addItems(
            [name for name in dict.fromkeys(landmarks.modules) if name and self.module.findText(name) < 0]
        )
        self.buttons["Undo"].setEnabled(len(self._history) > 1)
        self.message.setText(f"{TOOLS[self._setting].hint} Names can be typed, or pasted, into the table.")
        self._draw()

    def _draw(self, hold_still: bool = False) -> None:
        xy = self._frame.seen(self._mean, self._view)
        self.canvas.show_figure(landmark_map(xy, self.landmarks, self._setting, self.labelled.isChecked()), hold_still)
        self.canvas.highlight(np.array(self._clicked, int))

    def _pick(self, points: Ints) -> None:
        tool, module = TOOLS[self._setting], self.module.currentText()
        if len(points) != 1:
            self._clicked = []
            self._offer(points.tolist())
            if len(points) and tool.clicks == 1:
                self._change(tool.add, points.tolist(), module)
            return
        self.table.scrollTo(self._model.index(int(points[0]), 0))
        if self._clicked[-1:] == points.tolist():  # the same landmark twice ends a line too
            self._clicked = []
        elif len(clicked := [*self._clicked, int(points[0])][-tool.clicks :]) == tool.clicks:
            self._clicked = clicked[1:] if tool.chains else []
            self._change(tool.toggle, clicked, module)
        else:
            self._clicked = clicked
        self.canvas.highlight(np.array(self._clicked, int))

    def _offer(self, points: Sequence[int]) -> None:
        """Puts landmarks into the line, ready for Add or Remove."""
        self.typed.setText(settings.spelled(self.landmarks, points))
        self.canvas.highlight(np.array(points, int))

    def _take_selected_rows(self) -> None:
        ranges = self.table.selectionModel().selection()
        rows = (row for each in map(ranges.at, range(ranges.count())) for row in range(each.top(), each.bottom() + 1))
        self._offer(list(dict.fromkeys(rows)))

    def _use_typed(self, adding: bool) -> None:
        def change(landmarks: LandmarkSet) -> LandmarkSet:
            tool, points = TOOLS[self._setting], settings.landmarks_named(landmarks, self.typed.text())
            return tool.add(landmarks, points, self.module.currentText()) if adding else tool.remove(landmarks, points)

        if self.typed.text().strip() and self._change(change):
            self.typed.clear()

    def _paste_names(self) -> None:
        names = [line.split("\t")[-1] for line in QApplication.clipboard().text().splitlines()]
        self._change(settings.with_names, max(self.table.currentIndex().row(), 0), names)

    def _suggest_links(self) -> None:
        used = np.setdiff1d(self._placed, self.landmarks.left_out)
        links = used[np.array(suggest_links(self._mean[used]), int)].tolist()
        if self._change(lambda old: settings.with_links(replace(old, links=()), links)):
            self.message.setText(
                f"The wireframe is now {count(len(links), 'link')} between neighbouring landmarks. They know no "
                "anatomy, so add and remove links as you see fit."
            )

    def _suggest_pairs(self) -> None:
        pairs = self._placed[np.array(suggest_pairs(self._frame.mean), int)].tolist()
        if not pairs:
            self.message.setText("The mean shape has no mirror plane, so no pairs can be suggested.")
        elif self._change(lambda old: settings.with_pairs(replace(old, pairs=(), widowed=()), pairs)):
            self.message.setText(
                f"Found {count(len(pairs), 'pair')}. Check them, and swap the sides if left and right are the wrong "
                "way round: the coordinates do not say which is which."
            )

    def load(self, path: Path) -> None:
        def change(landmarks: LandmarkSet) -> LandmarkSet:
            assert kind
            changed, notices[:] = read_list(landmarks, path, kind)
            return changed

        kind, notices = TOOLS[self._setting].file_kind, list[str]()
        if self._change(change) and notices:
            self.message.setText(" ".join(notices))

    def save(self, path: Path) -> None:
        try:
            if kind := TOOLS[self._setting].file_kind:
                with replacing(path) as stream:
                    stream.write(list_text(self.landmarks, kind).encode())
        except InputError as error:
            self.message.setText(str(error))

    def _turn(self, sideways: float, up: float, finished: bool) -> None:
        assert self._view
        self.views.setCurrentIndex(-1)
        self._look_from(((self._view[0] + sideways) % 360, (self._view[1] + up) % 360), hold_still=not finished)

    def _look_from(self, view: tuple[float, float], hold_still: bool = False) -> None:
        self._view = view
        self._draw(hold_still)

    def reject(self) -> None:
        """Esc is easily pressed, and an hour's clicking should not go with it."""
        if len(self._history) == 1:
            super().reject()
        else:
            ask(self, "Keep the changes to the landmarks?", {"Keep": self.accept, "Discard": super().reject})
