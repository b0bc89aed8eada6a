"""A sheet: typed columns, row names and landmark sets. It never changes; an edit makes a new one."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np

from gmdesk.core.arrays import Bools, Floats, Ints
from gmdesk.core.column import Column, new_id
from gmdesk.core.errors import InputError
from gmdesk.core.landmarks import HAS_SCALE, LandmarkSet, recognise_sets
from gmdesk.core.lazy import pandas
from gmdesk.core.snapshot import Snapshot
from gmdesk.core.words import quoted, suggestion

SIZE_MEASURES = ("size", "log_size")
# What a made cell depends on: its own row, all rows of some columns, or the whole of other sheets.
Follows = Literal["row", "columns", "sheets"]


@dataclass(frozen=True, eq=False)
class Derivation:
    """How some columns or a sheet were made, so that they can be made again of corrected or new data."""

    maker: str  # the id of a transform or, with `output`, of an analysis
    options: Mapping[str, Any]
    filter: str  # the sheet's at the time
    column_ids: tuple[str, ...]
    output: str = ""  # the title of what the analysis sent to the sheet
    excluded: tuple[str, ...] = ()  # the names of the rows that were excluded by hand at the time
    fix: str = ""  # the kind of fix, where `output` tells of cells that were changed instead
    follows: Follows = "columns"
    read: tuple[Snapshot, ...] = ()  # its sources at the time
    made: Snapshot | None = None  # its own cells at the time, under the names that the maker gave
    # Of a sheet: a digest of which rows went in and in what order, and the rows that came out.
    order: int = 0
    row_ids: Ints = field(default_factory=lambda: np.zeros(0, int))
    # As they were when it was made, to tell the user's later changes from the maker's.
    excluded_ids: Ints = field(default_factory=lambda: np.zeros(0, int))
    landmark_sets: tuple[LandmarkSet, ...] = ()


@dataclass(frozen=True, eq=False, repr=False)
class Sheet:
    name: str
    columns: tuple[Column, ...]
    row_ids: Ints  # 1, 2, 3 when read; they stay with their rows through sorting and deleting
    excluded: Bools
    row_names: Column | None = None
    landmark_sets: tuple[LandmarkSet, ...] = ()
    notices: tuple[str, ...] = ()  # what the reader of the file had to say
    read_as: str = ""  # and what it recognised
    last_row_id: int = 0  # ids are never given out twice
    filter: str = ""  # a formula that rows must meet
    filtered: Bools | None = None  # the rows that do not; the project keeps it current
    made_by: str = ""  # the transform that made it of another sheet
    derivations: tuple["Derivation", ...] = ()
    id: str = field(default_factory=new_id)
    method: str = ""  # how its rows came about, for the methods paragraph of every result
    origin: Derivation | None = None  # how it was made of other sheets

    @staticmethod
    def of(
        name: str,
        columns: Iterable[Column] = (),
        row_names: Column | None = None,
        landmark_sets: Iterable[LandmarkSet] = (),
        notices: Iterable[str] = (),
    ) -> "Sheet":
        columns = tuple(columns)
        rows = len(columns[0]) if columns else len(row_names or ())
        sets = recognise_sets(columns, landmark_sets)
        ids = np.arange(1, rows + 1)
        return Sheet(name, columns, ids, np.zeros(rows, bool), row_names, sets, tuple(notices), last_row_id=rows)

    def __len__(self) -> int:
        return len(self.row_ids)

    def __bool__(self) -> bool:
        return True  # even without rows, unlike None

    def __repr__(self) -> str:
        return f"<Sheet {self.name!r}: {len(self)} rows, {len(self.columns)} columns>"

    @property
    def is_empty(self) -> bool:
        return not self.columns and self.row_names is None

    @property
    def is_large(self) -> bool:
        """Whether one pass over it is long enough to be felt. A column costs as much as 500 more rows."""
        return (len(self) + 500) * (len(self.columns) + 10) > 1_000_000

    @cached_property
    def by_name(self) -> dict[str, Column]:
        """Row names can be named like a column, by the header that they were read with."""
        return {column.name: column for column in self.with_row_names}

    @cached_property
    def by_id(self) -> dict[str, Column]:
        return {column.id: column for column in self.with_row_names}

    @cached_property
    def in_sets(self) -> frozenset[str]:
        """The ids of the columns that hold coordinates."""
        return frozenset[str]().union(*(each.id_set for each in self.landmark_sets))

    @property
    def with_row_names(self) -> tuple[Column, ...]:
        return self.columns if self.row_names is None else (self.row_names, *self.columns)

    @property
    def followed(self) -> list[Derivation]:
        """Those whose sources are known, and of whose columns some are left."""
        every = (each for each in (self.origin, *self.derivations) if each and each.read)
        return [each for each in every if not self.by_id.keys().isdisjoint(each.column_ids)]

    def row_name(self, row: int) -> str:
        return (self.row_names is not None and self.row_names.text(row)) or str(row + 1)

    def names_of(self, rows: Ints) -> tuple[str, ...]:
        numbers = (rows + 1).tolist()
        if self.row_names is None:
            return tuple([str(number) for number in numbers])  # unlike `map`, this lets other threads in
        names = self.row_names.take(rows).cells()
        return tuple(name or str(number) for name, number in zip(names, numbers, strict=True))

    @cached_property
    def group_column(self) -> Column | None:
        """The column that colours the rows and fills dialogs: the first one of groups."""
        return next((column for column in self.columns if column.kind == "group"), None)

    @cached_property
    def unscaled(self) -> Bools:
        """Rows whose landmarks are in pixels while those of the others were scaled."""
        if HAS_SCALE not in self.by_name:
            return np.zeros(len(self), bool)
        return np.array([text.casefold() == "no" for text in self.by_name[HAS_SCALE].cells()], bool)

    @cached_property
    def set_aside(self) -> Bools:
        """Rows that no analysis uses: excluded by hand, or failing the filter."""
        return self.excluded if self.filtered is None else self.excluded | self.filtered

    def landmark_set(self, name: str) -> LandmarkSet | None:
        """The set without the landmarks that are left out."""
        found = next((each.in_use for each in self.landmark_sets if each.name == name), None)
        return None if name in self.by_name else found

    def size_of(self, name: str) -> LandmarkSet | None:
        """The set that a name like `landmarks.size` or `landmarks.log_size` measures.

        Shapes that were scaled for the sheet keep the sizes of the set that they came from.
        """
        set_name, _, measure = name.rpartition(".")
        named = self.landmark_set(set_name) if measure in SIZE_MEASURES and name not in self.by_name else None
        return named and (self.landmark_set(named.sized_by) or named)

    def columns_behind(self, name: str) -> list[Column]:
        """The columns that a name stands for: one, or all the coordinates of a landmark set."""
        if landmarks := self.landmark_set(name) or self.size_of(name):
            return [self.by_id[column_id] for column_id in landmarks.column_ids]
        return [self.column(name)]

    def column(self, name: str) -> Column:
        if name not in self.by_name:
            known = [each.name for each in self.landmark_sets] + [each for each in self.by_name if each]
            raise InputError(f"There is no column {quoted(name)}; {suggestion(name, known)}")
        return self.by_name[name]

    def coordinates(self, landmarks: LandmarkSet, rows: Ints | slice = slice(None)) -> Floats:
        """Specimens x landmarks x dimensions."""
        flat = stack([self.by_id[column_id] for column_id in landmarks.column_ids], rows)
        return flat.reshape(len(flat), landmarks.count, landmarks.dimension)

    def numbers(self, name: str, rows: Ints | slice = slice(None)) -> Floats:
        """A number column, or the centroid sizes that `landmarks.size` and `landmarks.log_size` name."""
        landmarks = self.size_of(name)
        if landmarks is None:
            return self.column(name).values[rows]
        sizes = centroid_sizes(self.coordinates(landmarks, rows))
        sizes[(sizes == 0) | self.unscaled[rows]] = np.nan
        return np.log(sizes) if name.endswith(".log_size") else sizes

    def with_columns(self, columns: Iterable[Column]) -> "Sheet":
        """The sheet with these columns in place of its own; landmark sets follow."""
        columns = tuple(columns)
        return replace(self, columns=columns, landmark_sets=recognise_sets(columns, self.landmark_sets))

    def with_set(self, landmarks: LandmarkSet) -> "Sheet":
        """The sheet with these settings for the set of the same name."""
        sets = tuple(landmarks if each.name == landmarks.name else each for each in self.landmark_sets)
        return replace(self, landmark_sets=sets)

    def take(self, rows: Ints) -> "Sheet":
        """These rows in this order. A row of -1 is a new, empty one."""
        new = rows < 0
        added = int(new.sum())
        ids = np.append(self.row_ids, 0)[rows]
        ids[new] = np.arange(1, added + 1) + self.last_row_id
        empty = np.flatnonzero(new)
        return replace(
            self,
            columns=tuple(column.take(rows, empty) for column in self.columns),
            row_names=None if self.row_names is None else self.row_names.take(rows, empty),
            row_ids=ids,
            excluded=np.append(self.excluded, False)[rows],
            filtered=None if self.filtered is None else np.append(self.filtered, False)[rows],
            last_row_id=self.last_row_id + added,
        )

    def to_frame(self) -> "pandas.DataFrame":
        """A pandas DataFrame with floats, categories and strings, indexed by the row names."""
        data: dict[str, Any] = {}
        for column in self.columns:
            if column.kind == "number":
                data[column.name] = column.values
            elif column.kind == "group":
                names = pandas.Index(column.groups.names)
                data[column.name] = pandas.Categorical.from_codes(column.groups.codes.tolist(), names)
            else:
                data[column.name] = column.cells()
        names_column = self.row_names
        index = None if names_column is None else pandas.Index(names_column.cells(), name=names_column.name)
        return pandas.DataFrame(data, index=index)


def stack(columns: Sequence[Column], rows: Ints | slice = slice(None)) -> Floats:
    """Rows x columns of numbers."""
    return np.ascontiguousarray(np.array([column.values for column in columns]).T[rows])


def centroid_sizes(coordinates: Floats) -> Floats:
    centred = coordinates - coordinates.mean(axis=1, keepdims=True)
    sizes: Floats = np.sqrt(np.einsum("ikd,ikd->i", centred, centred))
    return sizes
