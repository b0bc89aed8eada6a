"""The page of a result, which scrolls past the controls and long tables on it."""

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QKeyEvent, QWheelEvent
from PySide6.QtWidgets import QAbstractScrollArea, QAbstractSlider, QComboBox, QScrollArea, QTabBar, QWidget

_MS_OF_ONE_ROLL = 600
_PAGE_KEYS = (Qt.Key.Key_PageDown, Qt.Key.Key_PageUp)


class PageArea(QScrollArea):
    """A roll of the wheel that began on the page stays with it, whatever comes under the pointer."""

    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self._rolling = QTimer(self, singleShot=True, interval=_MS_OF_ONE_ROLL)
        self._rolling.timeout.connect(self._release)
        self._guard = _WheelGuard(self)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if not self._rolling.isActive():
            for each in self._wheel_takers():
                each.installEventFilter(self._guard)
        self._rolling.start()
        super().wheelEvent(event)

    def turn_page(self, event: QKeyEvent) -> None:
        """For a key that nothing else wanted."""
        self.keyPressEvent(event) if event.key() in _PAGE_KEYS else event.ignore()

    def _release(self) -> None:
        for each in self._wheel_takers():
            each.removeEventFilter(self._guard)

    def _wheel_takers(self) -> list[QWidget]:
        inside = self.viewport().findChildren(QWidget)
        viewports = [each.viewport() for each in inside if isinstance(each, QAbstractScrollArea)]
        return viewports + [each for each in inside if isinstance(each, QComboBox | QTabBar | QAbstractSlider)]


class _WheelGuard(QObject):
    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() != QEvent.Type.Wheel:
            return False
        event.ignore()  # Qt then offers it to the parent
        return True
