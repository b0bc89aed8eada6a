"""Records to JSON and arrays, and back. Only the types that a project is declared to hold can be made."""

import json
import math
from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass
from functools import cache
from typing import Any, get_args, get_type_hints

import numpy as np

from gmdesk.analyses.base import Analysis
from gmdesk.analyses.catalogue import analysis_class
from gmdesk.figures import plot_kinds
from gmdesk.project.project import Project

_DTYPES = {"f": "<f8", "i": "<i8", "u": "|u1", "b": "|b1"}
_TEXTS_AT_ONCE = 20_000
_TEXTS_IN_A_PIECE = 2000  # a repaint of the window may have to wait for a piece at each cell
_encode = json.JSONEncoder(allow_nan=False, separators=(",", ":")).encode


@cache
def stored_types() -> dict[str, Any]:
    """Every dataclass that the annotations lead to from a project and from the kinds of plot."""
    found: dict[str, Any] = {}
    waiting: list[Any] = [Project, *plot_kinds().values()]
    while waiting:
        kind = waiting.pop()
        if isinstance(kind, type) and is_dataclass(kind) and kind is not Analysis:
            if found.setdefault(kind.__name__, kind) is not kind:
                raise TypeError(f"Two stored types are called {kind.__name__}")
            hints = get_type_hints(kind)
            waiting += [hints[each.name] for each in fields(kind) if hints[each.name] not in found.values()]
        else:
            waiting += get_args(kind)
    return found


class Packer:
    def __init__(self) -> None:
        self.arrays: list[memoryview] = []
        self._size = 0
        self._seen: dict[int, tuple[Any, Any]] = {}
        self._zeros: dict[tuple[int, ...], Any] = {}

    def pack(self, value: Any) -> Any:
        if value is None or isinstance(value, str | int):
            return value
        if isinstance(value, float):
            return float(value) if math.isfinite(value) else {"float": str(float(value))}
        if isinstance(value, np.generic):
            return self.pack(value.item())
        if isinstance(value, np.ndarray):
            return self._array(value)
        if isinstance(value, tuple | list):
            # Only names come by the thousand with a string first.
            return value if set(map(type, value[:_TEXTS_AT_ONCE])) <= {str} else list(map(self.pack, value))
        if isinstance(value, Mapping):
            return {"map": {key: self.pack(item) for key, item in value.items()}}
        if isinstance(value, Analysis):
            return {"analysis": value.id(), "options": {key: self.pack(v) for key, v in value.options().items()}}
        if stored_types().get(name := type(value).__name__) is not type(value):
            raise TypeError(f"A project cannot store a {name}")
        return {"type": name, "fields": {each.name: self.pack(getattr(value, each.name)) for each in fields(value)}}

    def _array(self, array: Any) -> Any:
        if array.dtype == np.int32 and not array.any():  # the codes of every column that has only numbers
            array = self._zeros.setdefault(array.shape, array)
        if id(array) not in self._seen:  # plots and tables share arrays
            plain = np.ascontiguousarray(array, "<i4" if array.dtype == np.int32 else _DTYPES[array.dtype.kind])
            self._seen[id(array)] = array, {"array": plain.dtype.str, "shape": array.shape, "offset": self._size}
            padding = -plain.nbytes % 8
            self.arrays += [plain.reshape(-1).view(np.uint8).data, memoryview(bytes(padding))]
            self._size += plain.nbytes + padding
        return self._seen[id(array)][1]


def json_pieces(packed: Any) -> Iterator[str]:
    """As JSON. One call for all of it would hold the GIL, and so the window, for as long as it took."""
    if isinstance(packed, dict) and "array" not in packed and not _is_short_column(packed):
        for at, (key, item) in enumerate(packed.items()):
            yield ("," if at else "{") + _encode({key: 0})[1:-2]
            yield from json_pieces(item)
        yield "}" if packed else "{}"
    elif isinstance(packed, list | tuple) and packed:
        step = _TEXTS_IN_A_PIECE if isinstance(packed[0], str) else 1
        for at in range(0, len(packed), step):
            yield "," if at else "["
            yield from json_pieces(packed[at]) if step == 1 else [_encode(packed[at : at + step])[1:-1]]
        yield "]"
    else:
        yield _encode(packed)


def _is_short_column(packed: dict[str, Any]) -> bool:
    """Such columns may come by the ten thousand, and each is quicker in one piece."""
    return packed.get("type") == "Column" and "fields" in packed and len(packed["fields"]["texts"]) < _TEXTS_AT_ONCE


def unpack(value: Any, arrays: bytes, seen: dict[tuple[str, ...], tuple[str, ...]]) -> Any:
    """`seen` lets tables and plots share one copy of the specimens' names, as they did before the save."""
    if isinstance(value, list):
        if set(map(type, value)) <= {str}:
            return seen.setdefault(texts := tuple(value), texts)
        return tuple(unpack(item, arrays, seen) for item in value)
    if not isinstance(value, dict):
        return value
    if "array" in value:
        if value["array"] not in (*_DTYPES.values(), "<i4") or min(value["shape"], default=0) < 0:
            raise ValueError("not a plain array")
        return np.frombuffer(arrays, value["array"], math.prod(value["shape"]), value["offset"]).reshape(value["shape"])
    if "float" in value:
        return float(value["float"])
    (key,) = {"map", "options", "fields"} & value.keys()
    content = {name: unpack(item, arrays, seen) for name, item in value[key].items()}
    if key == "options":
        return analysis_class(value["analysis"]).configured(content)
    return content if key == "map" else stored_types()[value["type"]](**content)
