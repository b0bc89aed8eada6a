"""The one way from another thread to the window's."""

from collections.abc import Callable
from functools import cache, partial

from PySide6.QtCore import QObject, Qt, Signal
from shiboken6 import isValid

Call = Callable[[], object]


class _Relay(QObject):
    posted = Signal(object, object)

    def __init__(self) -> None:
        super().__init__()
        self.posted.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def _deliver(self, owner: QObject, call: Call) -> None:
        if isValid(owner):
            call()


_relay = cache(_Relay)


def relay_to(owner: QObject) -> Callable[[Call], None]:
    """Ask on the window's thread. Any thread may then post calls, which are made there if the owner still lives.

    A signal of the owner's own would crash if its window closed during `emit`, which lets go of the GIL.
    """
    return partial(_relay().posted.emit, owner)
