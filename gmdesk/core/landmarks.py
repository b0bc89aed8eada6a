"""Landmark sets: groups of coordinate columns with settings of their own."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from gmdesk.core.column import Column

DEFAULT_SET = "landmarks"
# A column that says "no" for specimens still in pixels. As a column it survives every format and transform.
HAS_SCALE = "has_scale"
Sliding = Literal["bending", "distance", "none"]
SLIDING_NAMES = {"bending": "bending energy", "distance": "Procrustes distance"}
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
    surface: tuple[int, ...] = ()  # semilandmarks that slide in a plane
    sliding: Sliding = "bending"  # what sliding minimises
    sliding_passes: int = 5  # at most
    pairs: tuple[tuple[int, int], ...] = ()  # left and right; the other landmarks lie on the midline
    widowed: tuple[int, ...] = ()  # landmarks whose partner is gone, so neither paired nor on the midline
    modules: tuple[str, ...] = ()  # each landmark's module, or "" for none; empty while there are no modules
    left_out: tuple[int, ...] = ()  # landmarks that stay in the sheet, but that no analysis uses
    turns: int = 0  # quarter turns clockwise, in figures only
    flipped: bool = False  # then facing the other way
    # Of shapes that a result sent to the sheet. They stay out of repr, from which results' digests are made.
    pole: tuple[float, ...] = field(default=(), repr=False)  # the mean in whose tangent space they lie
    sized_by: str = field(default="", repr=False)  # the set that has their centroid sizes
    made_as: str = field(default="", repr=False)  # sentences for the methods paragraph

    @property
    def count(self) -> int:
        return len(self.column_ids) // self.dimension

    @cached_property
    def id_set(self) -> frozenset[str]:
        return frozenset(self.column_ids)

    @property
    def labels(self) -> tuple[str, ...]:
        return self.names or tuple(str(number + 1) for number in range(self.count))

    @cached_property
    def numbers(self) -> dict[int, int]:
        """From each landmark's number to its place. Where the labels are numbers, they are those."""
        own = [int(label) if re.fullmatch("[0-9]{1,9}", label) else at + 1 for at, label in enumerate(self.labels)]
        return {number: at for at, number in enumerate(own if len(set(own)) == len(own) else range(1, len(own) + 1))}

    @property
    def slides(self) -> bool:
        return self.sliding != "none" and bool(self.sliders or self.surface)

    @property
    def drawn_links(self) -> tuple[tuple[int, int], ...]:
        """The wireframe, and the curves."""
        along = ((point, neighbour) for before, point, after in self.sliders for neighbour in (before, after))
        traced = [(point - 1, point) for point in range(1, self.count) if self.role != "landmarks"]
        closing = [(self.count - 1, 0)] * (self.role == "outline")
        return tuple({frozenset(link): link for link in (*self.links, *along, *traced, *closing)}.values())

    @cached_property
    def in_use(self) -> "LandmarkSet":
        """The set as analyses see it."""
        if not self.left_out:
            return self
        gone = {self.column_ids[point * self.dimension] for point in self.left_out}
        return self.within(set(self.column_ids) - gone)

    def within(self, column_ids: set[str]) -> "LandmarkSet":
        """The landmarks that still have all their columns. They keep their labels."""
        if column_ids.issuperset(self.column_ids):
            return self
        points = [self.column_ids[i * self.dimension :][: self.dimension] for i in range(self.count)]
        kept = [i for i, point in enumerate(points) if column_ids.issuperset(point)]
        new = {old: position for position, old in enumerate(kept)}
        labels = self.labels
        lone = {*self.widowed, *(point for pair in self.pairs if not new.keys() >= set(pair) for point in pair)}
        return replace(
            self,
            column_ids=tuple(column for i in kept for column in points[i]),
            names=tuple(labels[i] for i in kept),
            links=tuple((new[a], new[b]) for a, b in self.links if a in new and b in new),
            sliders=_bridged(self.sliders, new),
            surface=tuple(new[point] for point in self.surface if point in new),
            pairs=tuple((new[a], new[b]) for a, b in self.pairs if a in new and b in new),
            widowed=tuple(sorted(new[point] for point in lone if point in new)),
            modules=tuple(self.modules[i] for i in kept) if self.modules else (),
            left_out=tuple(new[point] for point in self.left_out if point in new),
        )


@dataclass(frozen=True)
class Curve:
    """A run of semilandmarks, with the points that it lies between."""

    before: int
    points: list[int]
    after: int

    @property
    def closed(self) -> bool:
        """Whether it is a loop of nothing but semilandmarks."""
        return self.after == self.points[0] and self.before == self.points[-1]

    @property
    def path(self) -> list[int]:
        return [self.before, *self.points] + [self.after] * (not self.closed)


def curves_of(sliders: Sequence[tuple[int, int, int]]) -> list[Curve]:
    """The sliders joined into runs, in whatever order and direction they were listed."""
    free = {point: (before, after) for before, point, after in sliders}

    def onwards(came_from: int, point: int) -> list[int]:
        run = [point]
        while came_from in free.get(point, ()):
            came_from, point = point, sum(free.pop(point)) - came_from
            run.append(point)
        return run

    curves = []
    while free:
        before, after = free.pop(start := min(free))
        ahead = onwards(start, after)
        path = [*onwards(start, before)[::-1], start, *ahead]
        curves.append(Curve(path[0], path[1:-1], path[-1]))
    return curves


def _bridged(sliders: Sequence[tuple[int, int, int]], new: Mapping[int, int]) -> tuple[tuple[int, int, int], ...]:
    """The sliders under new numbers. One whose neighbour is gone takes the next point along the curve."""
    neighbours = {point: (before, after) for before, point, after in sliders}

    def next_kept(came_from: int, point: int) -> int | None:
        for _ in range(len(neighbours) + 1):
            if point in new:
                return new[point]
            if came_from not in neighbours.get(point, ()):
                break
            came_from, point = point, sum(neighbours[point]) - came_from
        return None

    kept = []
    for before, point, after in sliders:
        first, last = next_kept(point, before), next_kept(point, after)
        if point in new and first is not None and last is not None and len({first, new[point], last}) == 3:
            kept.append((first, new[point], last))
    return tuple(kept)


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
            names = old.names + found.labels[old.count :] if old.names else found.names
            modules = old.modules and old.modules + ("",) * (found.count - old.count)
            sets[name] = replace(old, column_ids=found.column_ids, names=names, modules=modules) if appended else found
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
