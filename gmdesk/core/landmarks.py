"""Landmark sets: groups of coordinate columns with settings of their own."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from gmdesk.core.column import Column

DEFAULT_SET = "landmarks"
# A column that says "no" for specimens still in pixels. As a column it survives every format and transform.
HAS_SCALE = "has_scale"
_COORDINATE = re.compile(r"(?:(?P<set>.+)_)?(?P<axis>[xyz])[ ._]?(?P<number>[0-9]{1,6})", re.IGNORECASE)


@dataclass(frozen=True)
class LandmarkSet:
    name: str
    dimension: int
    column_ids: tuple[str, ...]  # x1 y1 (z1) x2 ...
    role: Literal["landmarks", "curve", "outline"] = "landmarks"
    names: tuple[str, ...] = ()  # empty while the landmarks are only numbered
    links: tuple[tuple[int, int], ...] = ()  # the wireframe, 0-based
    has_scale: bool | None = None  # where it is known, and the same for all rows
    sliders: tuple[tuple[int, int, int], ...] = ()  # a semilandmark between its two neighbours, 0-based

    @property
    def count(self) -> int:
        return len(self.column_ids) // self.dimension

    @cached_property
    def id_set(self) -> frozenset[str]:
        return frozenset(self.column_ids)

    @property
    def labels(self) -> tuple[str, ...]:
        return self.names or tuple(str(number + 1) for number in range(self.count))

    def within(self, column_ids: set[str]) -> "LandmarkSet":
        """The landmarks that still have all their columns. They keep their labels."""
        if column_ids.issuperset(self.column_ids):
            return self
        points = [self.column_ids[i * self.dimension :][: self.dimension] for i in range(self.count)]
        kept = [i for i, point in enumerate(points) if column_ids.issuperset(point)]
        new = {old: position for position, old in enumerate(kept)}
        labels = self.labels
        return replace(
            self,
            column_ids=tuple(column for i in kept for column in points[i]),
            names=tuple(labels[i] for i in kept),
            links=tuple((new[a], new[b]) for a, b in self.links if a in new and b in new),
            sliders=tuple((new[a], new[b], new[c]) for a, b, c in self.sliders if new.keys() >= {a, b, c}),
        )


def coordinate_names(set_name: str, count: int, dimension: int) -> list[str]:
    prefix = "" if set_name == DEFAULT_SET else set_name + "_"
    return [f"{prefix}{axis}{number + 1}" for number in range(count) for axis in "xyz"[:dimension]]


def recognise_sets(columns: Sequence[Column], known: Iterable[LandmarkSet] = ()) -> tuple[LandmarkSet, ...]:
    """The known sets that still exist, and those that the columns' names spell, in whatever order."""
    ids = {column.id for column in columns}
    sets = {old.name: kept for old in known if (kept := old.within(ids)).count}
    spelled: dict[str, dict[int, dict[str, str]]] = {}
    for column in columns:
        if column.kind == "number" and (match := _COORDINATE.fullmatch(column.name)):
            points = spelled.setdefault(match["set"] or DEFAULT_SET, {})
            points.setdefault(int(match["number"]), {})[match["axis"].lower()] = column.id
    for name, points in spelled.items():
        found = _set_of(name, points)
        old = sets.get(name)
        if found and old is None:
            sets[name] = found
        elif found and old and set(found.column_ids) > set(old.column_ids):  # coordinates were added
            appended = found.column_ids[: len(old.column_ids)] == old.column_ids
            links, sliders = (old.links, old.sliders) if appended else ((), ())
            names = old.names + found.labels[old.count :] if appended and old.names else found.names
            sets[name] = replace(found, links=links, names=names, sliders=sliders)
    return tuple(sets.values())


def _set_of(name: str, points: dict[int, dict[str, str]]) -> LandmarkSet | None:
    axes = "xyz" if any("z" in point for point in points.values()) else "xy"
    numbers = sorted(number for number, point in points.items() if len(point) == len(axes))
    if len(numbers) < 3 or len(numbers) < len(points):  # a set with a coordinate missing would mislead
        return None
    role: Literal["landmarks", "curve", "outline"] = "landmarks"
    if traced := re.fullmatch(r"(curve|outline)[0-9]+", name):
        role = "curve" if traced[1] == "curve" else "outline"
    counted_from_one = numbers == list(range(1, len(numbers) + 1))
    return LandmarkSet(
        name,
        len(axes),
        tuple(points[number][axis] for number in numbers for axis in axes),
        role,
        names=() if counted_from_one else tuple(map(str, numbers)),
    )
