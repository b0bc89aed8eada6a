"""One plot with its controls, which are generated from its style options."""

from typing import Any

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtWidgets import QHBoxLayout, QLabel, QMenu, QToolButton, QVBoxLayout, QWidget

from gmdesk.core.configurable import in_dialog_words
from gmdesk.core.errors import InputError
from gmdesk.core.marks import Figure
from gmdesk.core.options import Turn
from gmdesk.core.report import Plot
from gmdesk.figures.finish import finished, finished_inset
from gmdesk.gui.dialogs.editors import Editor, editor_for
from gmdesk.gui.flow_layout import FlowLayout
from gmdesk.gui.look import flat_button, plain_label, shown_decimal
from gmdesk.gui.plots.canvas import Canvas

_USUAL_HEIGHT = 370
_FEW, _MOST_IN_VIEW = 5, 7  # controls above the figure
_HINT = "Click the plot, then scroll to zoom and drag to move."
_LASSO_HINT = " Shift-drag selects specimens."


def folded_options(plot: Plot) -> list[str]:
    """Those that wait behind the Style button."""
    declared = plot.declared()
    usual = [
        name
        for name, option in declared.items()
        if not (option.kind.rare or option.kind.when or isinstance(option.kind, Turn))
    ]
    crowd = len(usual) + any(isinstance(option.kind, Turn) for option in declared.values())
    overlays = [name for name in ("labels", "ellipses", "hulls") if name in usual][
        : crowd - _FEW + 1 if crowd > _FEW else 0
    ]
    beyond = [name for name in usual if name not in overlays][_MOST_IN_VIEW:]
    return [name for name, option in declared.items() if option.kind.rare or name in (*overlays, *beyond)]


def _menu_button(text: str, tip: str) -> QToolButton:
    button = flat_button(text, None, tip)
    button.setMenu(QMenu(button))
    button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    return button


class PlotPanel(QWidget):
    drawn = Signal()
    restyled = Signal(object)  # the style options that changed

    def __init__(self, plot: Plot, figure: Figure | None = None) -> None:
        """`figure` is the plot finished already."""
        super().__init__()
        self.plot = plot
        self._probed = (0.0, 0.0)
        self._turn = next((name for name, option in plot.declared().items() if isinstance(option.kind, Turn)), None)
        self.canvas = Canvas()
        self.canvas.setAccessibleName(plot.title)
        self._caption = plain_label(muted=True)
        self.reset_button = flat_button("Reset zoom", self.canvas.reset_view)
        self.style_button = flat_button("Style…", None, "Colours, symbols, axes, title, fonts and legend")
        self.export_button = _menu_button("Export", "Save or copy the figure, or make a plate")
        self.selection_button = _menu_button("Selected", "Exclude the selected rows, or make a group of them")
        self.canvas.zoomed.connect(self._show_zoom)
        # Queued, because drawing again removes the guide, which is still handling the mouse.
        self.canvas.dragged.connect(self._drag_to, Qt.ConnectionType.QueuedConnection)
        self.inset = Canvas() if plot.probe(0, 0) else None
        self.editors: dict[str, Editor] = {}
        self._controls: dict[str, QWidget] = {}

        below = QHBoxLayout()
        below.addWidget(self._caption, 1)
        for button in (self.selection_button, self.reset_button):
            below.addWidget(button)
        self.selection_button.hide()
        above = QHBoxLayout()
        above.addWidget(self._make_controls(), 1)
        for button in (self.style_button, self.export_button):
            above.addWidget(button, 0, Qt.AlignmentFlag.AlignTop)
        if self.inset:
            self.inset.setAccessibleName("Shape under the cursor")
            self.inset.setParent(self.canvas)
            self.canvas.corner = self.inset
            self.canvas.pointed.connect(self._probe)
        scene = self.inset or self.canvas
        scene.turnable = bool(self._turn and getattr(plot, self._turn))
        scene.turned.connect(self._turn_by)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(4)
        layout.addLayout(above)
        layout.addWidget(self.canvas)
        layout.addLayout(below)
        self._draw(figure)

    def show_plot(self, plot: Plot) -> None:
        """The same plot in another style, as after an undo."""
        if plot.options() != self.plot.options() or plot.appearance is not self.plot.appearance:
            self.plot = plot
            for name, editor in self.editors.items():
                editor.blockSignals(True)
                editor.set_value(getattr(plot, name))
                editor.blockSignals(False)
            self._draw()

    def restyle(self, style: dict[str, Any]) -> None:
        self.show_plot(self.plot.changed(**style))
        self.restyled.emit({name: getattr(self.plot, name) for name in style})

    def _make_controls(self) -> QWidget:
        bar = QWidget()
        flow = FlowLayout(bar)
        for name, option in self.plot.declared().items():
            self.editors[name] = editor = editor_for(option, self.plot)
            editor.set_value(getattr(self.plot, name))
            editor.edited.connect(lambda name=name: self._edited(name))
            editor.previewed.connect(lambda name=name: self._edited(name, over=False))
            self._controls[name] = control = QWidget()
            row = QHBoxLayout(control)
            row.setContentsMargins(0, 0, 0, 0)
            row.setSpacing(4)
            if not editor.has_own_label:
                row.addWidget(QLabel(option.kind.label))
            row.addWidget(editor.widget)
            flow.addWidget(control)
            editor.widget.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
            editor.widget.installEventFilter(self)
        return bar

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """A control that passes under the cursor while the page scrolls must not change the figure."""
        if event.type() == QEvent.Type.Wheel and isinstance(watched, QWidget) and not watched.hasFocus():
            event.ignore()
            return True
        return False

    def _edited(self, name: str, over: bool = True) -> None:
        try:
            self.plot = self.plot.changed(**{name: self.editors[name].value()})
        except InputError as error:
            self._caption.setText(in_dialog_words(error, type(self.plot)))
            return
        self._draw()
        if over:
            self.restyled.emit({name: getattr(self.plot, name)})

    def _drag_to(self, name: str, position: float) -> None:
        moved = self.plot.changed(**{name: self.plot.dragged(name, position)})
        if moved.options() == self.plot.options():
            self._draw()  # the guide goes back
        else:
            self.restyle({name: getattr(moved, name)})

    def _draw(self, figure: Figure | None = None) -> None:
        figure, folded = figure or finished(self.plot, shown_decimal()), folded_options(self.plot)
        for name, editor in self.editors.items():
            self._controls[name].setVisible(editor.follow(self.plot.options()) and name not in folded)
        self.canvas.setFixedHeight(round(_USUAL_HEIGHT * figure.height))
        self.canvas.show_figure(figure)
        hint = f"{figure.hint} {inset.hint if self.inset and (inset := self.plot.probe(0, 0)) else ''}".strip()
        lasso = _LASSO_HINT * (figure.specimens is not None)
        self._caption.setText(f"{figure.caption} {hint}".strip() + lasso if figure.caption or hint else _HINT + lasso)
        self._probe(*self._probed)
        self.drawn.emit()

    def _probe(self, x: float, y: float) -> None:
        self._probed = x, y
        if self.inset and (figure := self.plot.probe(x, y)):
            figure = finished_inset(figure, self.plot.appearance, shown_decimal())
            self.inset.show_figure(figure)

    def _turn_by(self, sideways: float, up: float, over: bool) -> None:
        assert self._turn is not None
        yaw, pitch = getattr(self.plot, self._turn)
        style: dict[str, Any] = {self._turn: ((yaw + sideways) % 360, (pitch + up) % 360)}
        self.plot = self.plot.changed(**style)
        self.editors[self._turn].set_value(style[self._turn])
        self.canvas.show_figure(finished(self.plot, shown_decimal()), hold_still=not over)
        self._probe(*self._probed)
        if over:
            self.restyled.emit(style)

    def _show_zoom(self) -> None:
        self.reset_button.setEnabled(self.canvas.is_zoomed)
