"""A control for each kind of option."""

from collections.abc import Mapping, Sequence
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QCheckBox, QComboBox, QHBoxLayout, QLineEdit, QSlider, QWidget

from gmdesk.analyses.candidates import candidates, coded_numbers
from gmdesk.core import options as kinds
from gmdesk.core.configurable import Declared
from gmdesk.core.rounding import axis_title
from gmdesk.core.sheet import Sheet
from gmdesk.core.spelling import parse_number, spell
from gmdesk.core.terms import Part
from gmdesk.figures.styles import VIEWS
from gmdesk.gui.dialogs.column_list import ColumnList
from gmdesk.gui.dialogs.recoding import RecodingTable
from gmdesk.gui.dialogs.term_list import TermList
from gmdesk.gui.look import as_html, shown_decimal

_ENTER = (Qt.Key.Key_Return, Qt.Key.Key_Enter)


class Editor(QObject):
    """`subject` is the sheet that the options are about or, for a figure's style, the plot."""

    edited = Signal()
    previewed = Signal()  # a value on the way to the one that `edited` will announce
    widget: QWidget
    has_own_label = False

    def __init__(self, option: Declared, subject: Any) -> None:
        super().__init__()
        self.option = option
        self.widget = self.build(option.kind, subject)
        self.setParent(self.widget)
        self.widget.setAccessibleName(option.kind.label)
        if option.kind.help:
            self.widget.setToolTip(as_html(option.kind.help))

    def build(self, kind: Any, subject: Any) -> QWidget:
        raise TypeError

    def value(self) -> Any:
        """Not yet checked; None where nothing is given."""
        raise TypeError

    def set_value(self, value: Any) -> None:
        raise TypeError

    def follow(self, values: Mapping[str, Any]) -> bool:
        """Adapts to the other options' values, and says whether it has anything to offer."""
        when = self.option.kind.when
        return not when or values[when[0]] in when[1:]


class _CheckBox(QCheckBox):
    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Enter runs the dialog, also on GNOME, where it would take back the tick that was just made."""
        event.ignore() if event.key() in _ENTER else super().keyPressEvent(event)


class _Tick(Editor):
    widget: QCheckBox
    has_own_label = True

    def build(self, kind: kinds.Option, subject: Any) -> QWidget:
        box = _CheckBox(kind.label)
        box.toggled.connect(self.edited)
        return box

    def value(self) -> Any:
        return self.widget.isChecked()

    def set_value(self, value: Any) -> None:
        self.widget.setChecked(bool(value))


class _OfferedTick(_Tick):
    """For a figure, None says that the flag has nothing to show."""

    def follow(self, values: Mapping[str, Any]) -> bool:
        return values[self.option.name] is not None and super().follow(values)


class _RowsTick(_Tick):
    """Offers the rows that were selected when the dialog opened."""

    _rows = ""

    def value(self) -> Any:
        return self._rows if self.widget.isChecked() else ""

    def set_value(self, value: Any) -> None:
        self._rows = value or ""
        number = sum(last - first + 1 for first, last in kinds.Rows.ranges(self._rows))
        self.widget.setText(f"Only the {number} selected rows")
        self.widget.setChecked(bool(value))

    def follow(self, values: Mapping[str, Any]) -> bool:
        return bool(self._rows)


class _Line(Editor):
    widget: QLineEdit

    def build(self, kind: kinds.Text | kinds.Number, subject: Any) -> QWidget:
        line = QLineEdit(placeholderText=kind.example if isinstance(kind, kinds.Text) else "")
        line.textChanged.connect(self.edited)
        return line

    def value(self) -> Any:
        return self.widget.text().strip() or None

    def set_value(self, value: Any) -> None:
        self.widget.setText("; ".join(value) if isinstance(value, tuple | list) else value or "")


class _NumberLine(_Line):
    """A plain line takes either decimal mark and any magnitude, which a spin box does not."""

    def build(self, kind: Any, subject: Any) -> QWidget:
        line = super().build(kind, subject)
        assert isinstance(line, QLineEdit)
        default, decimal = self.option.default, shown_decimal()
        hint = "" if self.option.required else spell(default) if isinstance(default, int | float) else kind.unset
        line.setPlaceholderText(hint.replace(".", decimal))
        if not isinstance(kind, kinds.Numbers):
            line.setMaximumWidth(line.fontMetrics().horizontalAdvance("automatic") + 24)
        return line

    def value(self) -> Any:
        text = super().value()
        if text is None:
            return None
        if isinstance(self.option.kind, kinds.Numbers):
            return [self._number(word.rstrip(",")) for word in text.replace(";", " ").split()]
        return self._number(text)

    def _number(self, text: str) -> float | str:
        number = parse_number(text, shown_decimal() if "," in text else ".")
        return number if number == number else text

    def set_value(self, value: Any) -> None:
        numbers = () if value is None else value if isinstance(value, Sequence) else (value,)
        self.widget.setText(" ".join(spell(number, shown_decimal()) for number in numbers))


class _Combo(QComboBox):
    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Enter runs the dialog, also on GNOME, where it would open the list."""
        event.ignore() if event.key() in _ENTER else super().keyPressEvent(event)


def _combo(items: Mapping[Any, str]) -> QComboBox:
    box = _Combo(maxVisibleItems=20)
    for value, text in items.items():
        box.addItem(text, value)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    box.setMinimumContentsLength(min(max(map(len, items.values()), default=4), 22))
    return box


class _OneOf(Editor):
    widget: QComboBox

    def build(self, kind: kinds.Option, subject: Any) -> QWidget:
        box = _combo(self.items(kind, subject))
        box.currentIndexChanged.connect(self.edited)
        return box

    def items(self, kind: Any, subject: Any) -> dict[Any, str]:
        choices = {True: "Yes", False: "No"} if isinstance(kind, kinds.Flag) else kind.choices
        return {**({None: "Automatic"} if self.option.default is None else {}), **choices}

    def value(self) -> Any:
        return self.widget.currentData()

    def set_value(self, value: Any) -> None:
        values = [self.widget.itemData(index) for index in range(self.widget.count())]
        if value not in values and value is not None:
            self.widget.addItem(str(value), value)
            values.append(value)
        self.widget.setCurrentIndex(values.index(value) if value in values else -1)


class _ColumnBox(_OneOf):
    def items(self, kind: Any, subject: Sheet) -> dict[Any, str]:
        none = {} if self.option.required else {None: "(row names)" if isinstance(kind, kinds.Key) else "(none)"}
        return {**none, **{name: name for name in candidates(kind, subject)}}


class _SetBox(_OneOf):
    def items(self, kind: Any, subject: Sheet) -> dict[Any, str]:
        return {name: name for name in candidates(kind, subject)}

    def value(self) -> Any:
        return (super().value() or self.option.default[0],) if not self.option.required else super().value()

    def set_value(self, value: Any) -> None:
        super().set_value(value[0] if value and self.widget.count() else None)


class _SheetBox(_OneOf):
    def items(self, kind: Any, subject: Sequence[str]) -> dict[Any, str]:
        return {**({} if self.option.required else {None: "(this sheet)"}), **{name: name for name in subject}}


class _OtherKeyBox(_OneOf):
    """Its subject is the other sheets by their names."""

    def build(self, kind: Any, subject: Mapping[str, Sheet]) -> QWidget:
        self._sheets, self._of = subject, kind.of
        self._shown: str | None = None
        return super().build(kind, subject)

    def items(self, kind: Any, subject: Any) -> dict[Any, str]:
        return {"": "(the one that matches)"}

    def follow(self, values: Mapping[str, Any]) -> bool:
        if (name := values[self._of]) != self._shown and name in self._sheets:
            self._shown, chosen = name, self.value()
            self.widget.blockSignals(True)
            while self.widget.count() > 1:
                self.widget.removeItem(1)
            for column in candidates(kinds.Key(""), self._sheets[name]):
                self.widget.addItem(column, column)
            self.widget.setCurrentIndex(max(self.widget.findData(chosen), 0))
            self.widget.blockSignals(False)
        return True


class _NewNames(Editor):
    widget: RecodingTable

    def build(self, kind: kinds.Recoding, subject: Sheet) -> QWidget:
        self._sheet, self._of = subject, kind.of
        self._column: str | None = None
        self._given: Sequence[str] = ()
        table = RecodingTable()
        table.itemChanged.connect(self.edited)
        return table

    def value(self) -> Any:
        return self.widget.pairs()

    def set_value(self, value: Any) -> None:
        self._given, self._column = value or (), None

    def follow(self, values: Mapping[str, Any]) -> bool:
        if (column := values[self._of]) != self._column:
            self._column = column
            names = self._sheet.by_name[column].groups.names if column in self._sheet.by_name else ()
            self.widget.list_groups(names, {old: new for old, _, new in (pair.rpartition("=") for pair in self._given)})
        return True


class _PickBox(_OneOf):
    def items(self, kind: Any, subject: Any) -> dict[Any, str]:
        decimal = shown_decimal()
        return {index: axis_title(name, decimal) for index, name in enumerate(getattr(subject, kind.among))}

    def follow(self, values: Mapping[str, Any]) -> bool:
        return self.widget.count() > 1 and super().follow(values)


class _ViewBox(Editor):
    """The preset views. It is blank once the scene has been turned by hand."""

    widget: QComboBox

    def build(self, kind: kinds.Turn, subject: Any) -> QWidget:
        box = _combo({name: name for name in VIEWS})
        box.setPlaceholderText("Turned")
        box.activated.connect(self.edited)
        return box

    def value(self) -> Any:
        return VIEWS.get(self.widget.currentText())

    def set_value(self, value: Any) -> None:
        self.widget.setCurrentIndex(next((index for index, view in enumerate(VIEWS.values()) if view == value), -1))

    def follow(self, values: Mapping[str, Any]) -> bool:
        return values[self.option.name] is not None


class _Slide(Editor):
    widget: QSlider
    _STEPS = 100

    def build(self, kind: kinds.Slider, subject: Any) -> QWidget:
        self._low, self._step = kind.minimum, (kind.maximum - kind.minimum) / self._STEPS
        slider = QSlider(Qt.Orientation.Horizontal)
        slider.setMaximum(self._STEPS)
        slider.setSingleStep(5)
        slider.setTracking(False)
        slider.setFixedWidth(130)
        slider.sliderMoved.connect(self.previewed)
        slider.valueChanged.connect(self.edited)
        return slider

    def value(self) -> Any:
        return self._low + self.widget.sliderPosition() * self._step

    def set_value(self, value: Any) -> None:
        self.widget.setValue(round((value - self._low) / self._step))


class _ColumnTicks(Editor):
    widget: ColumnList

    def build(self, kind: kinds.Option, subject: Sheet) -> QWidget:
        columns = ColumnList(candidates(kind, subject))
        columns.view.setAccessibleName(kind.label)
        columns.changed.connect(self.edited)
        return columns

    def value(self) -> Any:
        return self.widget.ticked() or None

    def set_value(self, value: Any) -> None:
        self.widget.tick(value or ())


class _TermTicks(Editor):
    widget: TermList

    def build(self, kind: kinds.Terms, subject: Sheet) -> QWidget:
        parts = [*map(Part, candidates(kind, subject)), *(Part(name, True) for name in coded_numbers(subject))]
        terms = TermList(parts)
        terms.main.view.setAccessibleName(kind.label)
        terms.changed.connect(self.edited)
        return terms

    def value(self) -> Any:
        return self.widget.terms() or None

    def set_value(self, value: Any) -> None:
        self.widget.set_terms(value or ())

    def follow(self, values: Mapping[str, Any]) -> bool:
        self.widget.withhold({values.get("y"), *(values.get("columns") or ())})  # a response cannot explain itself
        return super().follow(values)


class _LevelBoxes(Editor):
    """Appears only where the group column has more groups than the analysis compares."""

    def build(self, kind: kinds.Levels, subject: Sheet) -> QWidget:
        self._sheet, self._kind = subject, kind
        self._column: str | None = None
        self._wanted: Sequence[str] = ()
        self._boxes = [_combo({}) for _ in range(kind.count)]
        row = QWidget()
        layout = QHBoxLayout(row)
        layout.setContentsMargins(0, 0, 0, 0)
        for number, box in enumerate(self._boxes, 1):
            box.setAccessibleName(f"{kind.label}: group {number}")
            box.activated.connect(self.edited)
            layout.addWidget(box)
        return row

    def value(self) -> Any:
        offered = self._boxes[0].count() > self._kind.count or (self._wanted and self._boxes[0].count())
        return tuple(box.currentText() for box in self._boxes) if offered else None

    def set_value(self, value: Any) -> None:
        self._wanted, self._column = value or (), None

    def follow(self, values: Mapping[str, Any]) -> bool:
        column = values[self._kind.of]
        if column != self._column:
            self._column = column
            names = self._sheet.by_name[column].groups.names if column in self._sheet.by_name else ()
            wanted = self._wanted if self._wanted and set(self._wanted) <= set(names) else names
            for index, box in enumerate(self._boxes):
                box.clear()
                box.addItems(names)
                box.setCurrentText(wanted[index] if index < len(wanted) else "")
        return self.value() is not None and super().follow(values)


EDITORS: dict[type[kinds.Option], type[Editor]] = {
    kinds.Flag: _Tick,
    kinds.Number: _NumberLine,
    kinds.Choice: _OneOf,
    kinds.Text: _Line,
    kinds.Recoding: _NewNames,
    kinds.OtherSheet: _SheetBox,
    kinds.OtherKey: _OtherKeyBox,
    kinds.Rows: _RowsTick,
    kinds.OneColumn: _ColumnBox,
    kinds.Variables: _ColumnTicks,
    kinds.Landmarks: _SetBox,
    kinds.Terms: _TermTicks,
    kinds.Levels: _LevelBoxes,
    kinds.Pick: _PickBox,
    kinds.Turn: _ViewBox,
    kinds.Slider: _Slide,
}


def editor_for(option: Declared, subject: Any) -> Editor:
    if isinstance(option.kind, kinds.Flag) and option.default is None:
        return (_OneOf if isinstance(subject, Sheet) else _OfferedTick)(option, subject)  # _OneOf adds "automatic"
    return next(EDITORS[kind] for kind in type(option.kind).__mro__ if kind in EDITORS)(option, subject)
