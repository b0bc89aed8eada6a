"""Objects through a pipe, a piece at a time.

Pickling a large sheet in one call would hold the GIL, and so the window, for seconds. Each piece lets go of it.
"""

import io
import pickle
from collections.abc import Sequence
from dataclasses import fields, is_dataclass
from multiprocessing.connection import Connection
from typing import Any

_PIECE = 1 << 18
_PROTOCOL = 5  # which does not copy arrays
_MOST_ITEMS_WHOLE, _PARTS = 5000, 200


class _Pieces(io.RawIOBase):
    def __init__(self, pipe: Connection) -> None:
        self._pipe = pipe
        self._unread = memoryview(b"")

    def readable(self) -> bool:
        return True

    def write(self, content: Any) -> int:
        flat = content.raw() if isinstance(content, pickle.PickleBuffer) else memoryview(content)
        for start in range(0, len(flat), _PIECE):
            self._pipe.send_bytes(flat[start : start + _PIECE])
        return len(flat)

    def readinto(self, target: Any) -> int:
        unread = self._unread or memoryview(self._pipe.recv_bytes())
        size = min(len(target), len(unread))
        target[:size], self._unread = unread[:size], unread[size:]
        return size


class _Pickler(pickle.Pickler):
    """A pickler notes each object that it meets, and its table of a million takes long to grow and to free.

    So a record's long sequences, of names or columns, go in parts that each have a pickler of their own.
    """

    def __init__(self, file: Any) -> None:
        super().__init__(file, _PROTOCOL)
        self._long: dict[int, _Parts] = {}  # tables and plots share their specimens' names

    def reducer_override(self, value: Any) -> Any:
        if not is_dataclass(type(value)):
            return NotImplemented
        # A copy, since between two pieces another thread may fill a cached property of the record.
        make, arguments, state, *_ = value.__reduce_ex__(_PROTOCOL)
        state = dict(state or {})
        if any(map(_is_long, state.values())):  # cached properties would hold second copies of the items
            state = {each.name: self._in_parts(getattr(value, each.name)) for each in fields(value)}
        return make, arguments, state

    def _in_parts(self, value: Any) -> Any:
        return self._long.setdefault(id(value), _Parts(value)) if _is_long(value) else value


def _is_long(value: object) -> bool:
    return type(value) in (tuple, list) and len(value) > _MOST_ITEMS_WHOLE  # type: ignore[arg-type]


class _Parts:
    def __init__(self, items: Sequence[Any]) -> None:
        self._items = items

    def __reduce__(self) -> tuple[Any, ...]:
        items, step = self._items, len(self._items) // _PARTS
        return _joined, (type(items), [_Part(items[at : at + step]) for at in range(0, len(items), step)])


class _Part(_Parts):
    def __reduce__(self) -> tuple[Any, ...]:
        _Pickler(stream := io.BytesIO()).dump(self._items)
        self._items = ()
        return pickle.loads, (stream.getvalue(),)


def _joined(kind: Any, parts: list[Sequence[Any]]) -> Any:
    items: list[Any] = []
    while parts:
        items += parts.pop(0)
    return kind(items)


def send(pipe: Connection, value: object) -> None:
    _Pickler(_Pieces(pipe)).dump(value)


def receive(pipe: Connection) -> Any:
    """No piece belongs to two objects, so reading ahead takes nothing from the next."""
    return pickle.load(io.BufferedReader(_Pieces(pipe), _PIECE))
