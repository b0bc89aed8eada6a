"""The one dialog that every analysis has: generated from its options, and checked while it is filled in."""

from collections.abc import Callable, Collection, Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QFrame,
    QLayout,
    QScrollArea,
    QStyle,
    QStyleOptionToolButton,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from gmdesk.core.configurable import Configurable, in_dialog_words
from gmdesk.core.errors import InputError
from gmdesk.core.options import Variable
from gmdesk.gui.banner import Banner
from gmdesk.gui.dialogs.editors import Editor, editor_for
from gmdesk.gui.jobs import Jobs, Task
from gmdesk.gui.look import WARNING, plain_label
from gmdesk.gui.tab_order import move_focus

_WIDTH = 440


class _Fold(QToolButton):
    """Its arrow shows that it is open, so it is not drawn pressed. A style sheet would miss a change of theme."""

    def __init__(self, text: str) -> None:
        super().__init__(autoRaise=True, toolButtonStyle=Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.setText(text)
        self.setAccessibleName(text)
        self.setCheckable(True)

    def initStyleOption(self, option: QStyleOptionToolButton) -> None:
        super().initStyleOption(option)
        option.state &= ~QStyle.StateFlag.State_On


class OptionForm(QWidget):
    edited = Signal()

    def __init__(
        self,
        owner: type[Configurable],
        subject: Any,
        values: Mapping[str, Any],
        offered: Mapping[str, Collection[str]] | None = None,
    ) -> None:
        """`offered` lists the choices of options that the subject does not know of, such as other sheets."""
        super().__init__()
        self._hidden: Collection[str] = ()
        self._traded: tuple[Editor, Editor] | None = None
        self.owner = owner
        self.editors = {
            name: editor_for(option, (offered or {}).get(name, subject)) for name, option in owner.declared().items()
        }
        rare = [editor for editor in self.editors.values() if editor.option.kind.rare]
        self.more = _Fold("More options")
        self._form = QFormLayout(self)
        self._form.setContentsMargins(0, 0, 0, 0)
        self._form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        for editor in sorted(self.editors.values(), key=lambda each: each in rare):
            if rare and editor is rare[0]:
                self._form.addRow(self.more)
            self._form.addRow("" if editor.has_own_label else editor.option.kind.label, editor.widget)
            editor.set_value(values.get(editor.option.name))
            editor.edited.connect(partial(self._trade_columns, editor))
            editor.edited.connect(self.follow)
        # An option that is not at its default must never be out of sight.
        self.more.setChecked(any(values.get(each.option.name) not in (None, each.option.default) for each in rare))
        self.more.toggled.connect(self.follow)
        self.follow()

    def values(self) -> dict[str, Any]:
        return {name: editor.value() for name, editor in self.editors.items()}

    def configured(self) -> Any:
        return self.owner.configured(self.values())

    def hide_options(self, names: Collection[str]) -> None:
        self._hidden = names
        self._form.setRowVisible(self.more, any(e.option.kind.rare for n, e in self.editors.items() if n not in names))
        self._show_rows()

    def follow(self) -> None:
        self._show_rows()
        self.edited.emit()

    def _trade_columns(self, edited: Editor) -> None:
        """Choosing Y's column for X gives X's to Y, until X moves on, as under the arrow keys."""
        axes = [
            each for each in self.editors.values() if isinstance(each.option.kind, Variable) and each.option.required
        ]
        if edited not in axes:
            return
        traded, self._traded, left = self._traded, None, self._before[edited.option.name]
        if traded and traded[0] is edited:
            with QSignalBlocker(traded[1]):
                spare = traded[1].value()
                traded[1].set_value(left)
                left = spare
        for other in axes:
            if other is not edited and other.value() == edited.value():
                self._traded = edited, other
                with QSignalBlocker(other):
                    other.set_value(left)

    def _show_rows(self) -> None:
        values, unfolded = self.values(), self.more.isChecked()
        self._before = values
        self.more.setArrowType(Qt.ArrowType.DownArrow if unfolded else Qt.ArrowType.RightArrow)
        for editor in self.editors.values():
            self._form.setRowVisible(
                editor.widget,
                editor.follow(values)
                and (unfolded or not editor.option.kind.rare)
                and editor.option.name not in self._hidden,
            )


class OptionDialog(QDialog):
    """`check` gets the configured object; it raises InputError, or returns a line about what would be used.

    With `jobs` it runs on a thread, as it should for a large sheet.
    """

    chosen = Signal(object)

    def __init__(
        self,
        parent: QWidget,
        title: str,
        purpose: str,
        form: OptionForm,
        check: Callable[[Any], str],
        verb: str = "Run",
        jobs: Jobs | None = None,
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.form, self._check, self._jobs = form, check, jobs
        self._checking: Task | None = None
        self.problem = Banner(closable=False)
        self._outlook = plain_label(muted=True)
        # A default button that is not yet in the dialog gives way to Cancel once the focus moves.
        self._buttons = buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel, self)
        self.ok_button = buttons.addButton(verb, QDialogButtonBox.ButtonRole.AcceptRole)
        self.ok_button.setDefault(True)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        layout = QVBoxLayout(self)
        layout.setSpacing(10)
        layout.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)
        self._page = QScrollArea(widgetResizable=True)
        self._page.setFrameShape(QFrame.Shape.NoFrame)
        self._page.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._page.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._page.setWidget(form)
        form.setAutoFillBackground(False)
        form.installEventFilter(self)
        self._fit_page()
        for widget in (plain_label(purpose), self._page, self.problem, self._outlook, buttons):
            widget.setFixedWidth(
                max(_WIDTH, self.fontMetrics().averageCharWidth() * 64, form.minimumSizeHint().width() + 20)
            )
            layout.addWidget(widget)
        self._pause = QTimer(self, singleShot=True, interval=120)
        self._pause.timeout.connect(lambda: self._checked())
        form.edited.connect(self._stop_checking)  # or an answer for other options could run them
        form.edited.connect(self._pause.start)
        self._checked()
        self.ok_button.setFocus()

    def offer_help(self, explain: Callable[[], object]) -> None:
        self.help_button = self._buttons.addButton(QDialogButtonBox.StandardButton.Help)
        self.help_button.setAutoDefault(False)  # Enter must still run the analysis after a look at its page
        self._buttons.helpRequested.connect(explain)
        QShortcut(QKeySequence("F1"), self).activated.connect(explain)

    def focusNextPrevChild(self, forward: bool) -> bool:
        return move_focus(self, forward)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:
            self._fit_page()
        return False

    def _fit_page(self) -> None:
        """The options scroll only where the screen is too low for them."""
        room = self.screen().availableGeometry().height() - 15 * self.fontMetrics().height()
        self._page.setFixedHeight(min(self.form.sizeHint().height(), room))

    def accept(self) -> None:
        self.ok_button.setFocus()  # closes an editor that is still open in a table
        self._checked(self._close_with)

    def done(self, result: int) -> None:
        self._stop_checking()
        super().done(result)

    def _close_with(self, configured: Any) -> None:
        super().accept()
        self.chosen.emit(configured)

    def _stop_checking(self) -> None:
        self._pause.stop()
        if self._jobs and self._checking:
            self._jobs.cancel(self._checking)

    def _checked(self, then: Callable[[Any], object] = lambda _: None) -> None:
        def passed(outlook: str) -> None:
            self.problem.clear()
            self._say(outlook)
            then(configured)

        self._stop_checking()
        try:
            configured = self.form.configured()
            if self._jobs:
                task = Task("Checking", passed, self._refused, is_shown=False)
                self._checking = self._jobs.start_beside(task, partial(self._check, configured))
                return
            outlook = self._check(configured)
        except InputError as error:
            self._refused(error)
        else:
            passed(outlook)

    def _refused(self, error: InputError) -> None:
        self.problem.say(in_dialog_words(error, self.form.owner), colour=WARNING)
        self._say("")

    def _say(self, outlook: str) -> None:
        self._outlook.setText(outlook)
        self._outlook.setVisible(bool(outlook))
