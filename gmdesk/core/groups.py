"""Groups of specimens, each with one colour and one symbol everywhere."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from gmdesk.core.arrays import Ints

# Okabe and Ito's colour-blind safe colours, without black and yellow, then three of Paul Tol's.
COLOURS = (
    "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#882255", "#999933", "#7060c8",
)  # fmt: skip
# Eight symbols against nine colours: 72 groups before a pair repeats.
SYMBOLS = ("circle", "triangle", "square", "diamond", "triangle-down", "pentagon", "star", "plus")


@dataclass(frozen=True)
class Level:
    """One group."""

    name: str
    colour: str
    symbol: str

    @staticmethod
    def nth(index: int, name: str) -> "Level":
        return Level(name, COLOURS[index % len(COLOURS)], SYMBOLS[index % len(SYMBOLS)])


NO_GROUP = Level("no group", "#8c8c8c", "cross")


@dataclass(frozen=True, eq=False)
class Groups:
    """Which group each row is in. A code of -1 is an empty or `?` cell."""

    name: str
    codes: Ints
    levels: tuple[Level, ...]

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(level.name for level in self.levels)

    @property
    def sizes(self) -> Ints:
        return np.bincount(self.codes[self.codes >= 0], minlength=len(self.levels))

    def labels(self) -> list[str]:
        names = (*self.names, "")
        return [names[code] for code in self.codes.tolist()]

    def take(self, rows: Ints) -> "Groups":
        """These rows, without the levels that none of them has."""
        taken = replace(self, codes=self.codes[rows])
        present = taken.sizes > 0
        renumbered = np.append(np.cumsum(present) - 1, -1)
        levels = tuple(level for level, kept in zip(self.levels, present, strict=True) if kept)
        return Groups(self.name, renumbered[taken.codes], levels)

    def split(self) -> Iterator[tuple[Level, Ints]]:
        """Each level with its rows, then the rows that have no group, if there are any."""
        order = np.argsort(self.codes, kind="stable")
        unknown, *known = np.split(order, np.searchsorted(self.codes[order], np.arange(len(self.levels))))
        yield from zip(self.levels, known, strict=True)
        if len(unknown):
            yield NO_GROUP, unknown


@dataclass(frozen=True, eq=False)
class Specimens:
    """Who the rows of a result are: enough to name a point, colour it and find it in the sheet."""

    ids: Ints
    names: tuple[str, ...]
    groups: Groups | None = None

    def __len__(self) -> int:
        return len(self.ids)

    def take(self, rows: Ints) -> "Specimens":
        names = tuple(self.names[row] for row in rows.tolist())
        return Specimens(self.ids[rows], names, self.groups and self.groups.take(rows))

    def split(self) -> Iterator[tuple[Level, Ints]]:
        """The rows of each group; without groups, all rows under a nameless level."""
        if self.groups is None:
            return iter([(Level.nth(0, ""), np.arange(len(self)))])
        return self.groups.split()
