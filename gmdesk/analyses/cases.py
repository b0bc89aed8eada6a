"""The data that an analysis is given: the usable rows of a sheet, as arrays."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from gmdesk.analyses.superimposing import Shapes as Shapes
from gmdesk.analyses.superimposing import shapes_of
from gmdesk.core.arrays import Floats, Ints
from gmdesk.core.column import Column
from gmdesk.core.errors import InputError
from gmdesk.core.groups import Groups, Specimens
from gmdesk.core.landmarks import coordinate_names
from gmdesk.core.progress import Progress, silent
from gmdesk.core.report import NewColumns
from gmdesk.core.sheet import Sheet
from gmdesk.core.terms import Part, is_factor, parse_terms
from gmdesk.core.words import count, listing, quoted
from gmdesk.figures.samples import Samples
from gmdesk.numerics.describe import is_constant
from gmdesk.numerics.design import Coding, Design, Predictor, build_design

NO_NUMBER = "no number in "  # how the reason for leaving out a row with a gap begins


@dataclass(frozen=True, eq=False)
class LeftOut:
    reason: str
    ids: Ints
    names: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Matrix:
    names: tuple[str, ...]
    values: Floats  # specimens x variables
    shapes: Shapes | None = None  # where the variables are the tangent coordinates of one landmark set
    in_form: Shapes | None = None  # where they are those coordinates and then its log size

    @property
    def dimensions(self) -> int:
        """The most that the variables can span."""
        shapes = self.shapes or self.in_form
        return shapes.fit.dimensions + bool(self.in_form) if shapes else len(self.names)

    def require_variation(self, in_each: bool = True) -> None:
        """Refuses a constant column or, unless `in_each`, only specimens that are all alike."""
        constant = np.ptp(self.values, axis=0) < 1e-12 if self.shapes else is_constant(self.values)
        if constant.all() and len(constant) > 1:
            same = "shape" if self.shapes else "values"
            raise InputError(f"All specimens have the same {same}, so there is no variation to analyse.")
        if constant.all() or (in_each and constant.any() and not self.shapes):
            names = listing(quoted(self.names[index]) for index in np.flatnonzero(constant))
            raise InputError(f"Every row has the same value in {names}; choose columns that vary.")


@dataclass(frozen=True, eq=False)
class Cases:
    sheet: Sheet
    rows: Ints  # positions in the sheet
    candidate_rows: Ints  # those, and the rows that were left out only because they have no values at all
    left_out: tuple[LeftOut, ...] = ()
    notes: tuple[str, ...] = ()
    unknown_rows: Ints | None = None
    other_sheet: Sheet | None = None  # where the unknown rows are, if not in `sheet`
    reference: "Cases | None" = None  # for unknown rows, the cases whose mean shape they are fitted to
    progress: Progress = silent  # of sliding, and of a transform
    prepared: list[str] = field(default_factory=list, init=False)  # what else was done to landmarks, for the method
    superimposed: dict[str, Shapes] = field(default_factory=dict, init=False)
    fitted_in_pairs: set[str] = field(default_factory=set, init=False)  # sets whose generalised fit went unused

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def unknown(self) -> "Cases | None":
        """Rows that lack only what is to be predicted. They have no part in any fit."""
        rows = self.unknown_rows
        return None if rows is None else Cases(self.other_sheet or self.sheet, rows, rows, reference=self)

    @cached_property
    def ids(self) -> Ints:
        return self.sheet.row_ids[self.rows]

    @cached_property
    def names(self) -> tuple[str, ...]:
        return self.sheet.names_of(self.rows)

    def values(self, name: str) -> Floats:
        return self.sheet.numbers(name, self.rows)

    def groups(self, name: str, order: Sequence[str] | None = None) -> Groups:
        """`order` is the value of a `Levels` option."""
        groups = self.sheet.column(name).groups.take(self.rows)
        if not order:
            return groups
        levels = sorted(groups.levels, key=lambda level: order.index(level.name))
        renumbered = np.array([*map(levels.index, groups.levels), -1])
        return replace(groups, codes=renumbered[groups.codes], levels=tuple(levels))

    def specimens(self, group: str | None = None, order: Sequence[str] | None = None) -> Specimens:
        groups = self.groups(group, order) if group else None
        return Specimens(self.ids, self.names, groups if groups and groups.levels else None)

    def shapes(self, name: str) -> Shapes:
        if name not in self.superimposed:
            landmarks = self.sheet.landmark_set(name)
            assert landmarks is not None
            coordinates = self.sheet.coordinates(landmarks, self.rows)
            reference = self.reference.shapes(name) if self.reference else None
            self.superimposed[name] = shapes_of(coordinates, landmarks, reference, self.progress)
        return self.superimposed[name]

    def coordinates(self, name: str) -> Floats:
        """Specimens x landmarks x dimensions, where they were digitised, with any semilandmarks slid."""
        shapes = self.shapes(name)
        return shapes.slid.coordinates if shapes.slid else self.sheet.coordinates(shapes.landmarks, self.rows)

    @property
    def slides(self) -> bool:
        return any(each.slides for each in self.sheet.landmark_sets)

    def unslid(self) -> "Cases":
        sets = tuple(replace(each, sliding="none") for each in self.sheet.landmark_sets)
        return replace(self, sheet=replace(self.sheet, landmark_sets=sets)) if self.slides else self

    def matrix(self, names: Sequence[str]) -> Matrix:
        """Number columns side by side. A landmark set gives its Procrustes tangent coordinates."""
        variables: list[str] = []
        blocks: list[Floats] = []
        for name in names:
            if self.sheet.landmark_set(name):
                shapes = self.shapes(name)
                variables += [column.name for column in self.sheet.columns_behind(name)]
                blocks.append(shapes.fit.tangent.reshape(len(self), -1))
                if len(names) == 1:
                    return Matrix(tuple(variables), blocks[0], shapes)
            else:
                variables.append(name)
                blocks.append(self.values(name))
        is_form = list(names[1:]) == [f"{names[0]}.log_size"] and self.sheet.landmark_set(names[0])
        return Matrix(tuple(variables), np.column_stack(blocks), in_form=self.shapes(names[0]) if is_form else None)

    def samples(self, names: Sequence[str], group: str | None, order: Sequence[str] | None = None) -> Samples:
        matrix = self.matrix(names)
        return Samples(matrix.values, matrix.names, self.specimens(group, order))

    def predictors(self, terms: Sequence[str]) -> dict[Part, Predictor]:
        """The columns that model terms mention. Unknown rows are coded like the fitted ones."""
        predictors = {}
        for part in dict.fromkeys(part for term in parse_terms(terms) for part in term):
            if is_factor(self.sheet, part):
                groups = self.groups(part.column)
                names = self.reference.groups(part.column).names if self.reference else groups.names
                codes = np.array([names.index(name) if name in names else np.nan for name in groups.names])
                predictors[part] = Predictor(part.column, codes[groups.codes].astype(float), names)
            else:
                predictors[part] = Predictor(part.column, self.values(part.column))
        return predictors

    def design(self, terms: Sequence[str], coding: Coding = "treatment") -> Design:
        """The model matrix of a `Terms` option. An unknown row in a group that was not fitted is NaN."""
        predictors = self.predictors(terms)
        for each in () if self.reference else predictors.values():
            if is_constant(each.values):
                raise InputError(f"Every row has the same value in {quoted(each.name)}; leave it out of the model.")
        return build_design([[predictors[part] for part in term] for term in parse_terms(terms)], coding)

    def new_columns(self, title: str, names: Sequence[str], values: Floats) -> NewColumns:
        """Specimens x columns of numbers that the user may send to the sheet."""
        return NewColumns(title, self.ids, tuple(map(Column.of_numbers, names, values.T)))

    def new_shapes(
        self, title: str, name: str, source: Shapes, values: Floats, *, tangent: bool = True, sized: bool = True
    ) -> NewColumns:
        """A landmark set for the sheet, with the source's settings and marks of estimates. It does not slide again.

        Values in the source's `tangent` space have lost their size; `sized` says that their rows' sizes are theirs.
        """
        like = source.landmarks
        names = coordinate_names(name, like.count, like.dimension)
        new = self.new_columns(title, names, values.reshape(len(self), -1))
        marks = (self.sheet.by_id[each].estimated for each in like.column_ids)
        columns = [
            column if marked is None else replace(column, estimated=marked[self.rows])
            for column, marked in zip(new.columns, marks, strict=True)
        ]
        settings = replace(
            like, name=name, column_ids=tuple(names), sliding="none", has_scale=None,
            pole=tuple(source.fit.mean.ravel().tolist()) * tangent,
            sized_by=(like.sized_by or like.name) * sized,
            made_as=f"{source.method} The {title[0].lower()}{title[1:]} then served as the data.",
        )  # fmt: skip
        return replace(new, columns=columns, landmarks=settings)

    def estimate_notes(self, names: Sequence[str]) -> list[str]:
        """Says how much of these columns was not measured."""
        columns = {column.id: column for name in names for column in self.sheet.columns_behind(name)}
        marked, notes = [each.estimated for each in columns.values() if each.estimated is not None], []
        if (marks := np.array([each[self.rows] for each in marked])).any():
            values, rows = count(int(marks.sum()), "value"), count(int(marks.any(axis=0).sum()), "specimen")
            notes.append(f"The data included estimates: {values} in {rows}.")
        unknown = None if self.other_sheet else self.unknown
        if unknown and (marks := np.array([each[unknown.rows] for each in marked])).any():
            who = listing(unknown.names[row] for row in np.flatnonzero(marks.any(axis=0)))
            notes.append(f"The data of {who} included {count(int(marks.sum()), 'estimated value')}.")
        return notes

    def gap_notes(self) -> list[str]:
        """A few gaps in many columns can cost most of the rows."""
        gaps = [each for each in self.left_out if each.reason.startswith(NO_NUMBER)]
        lost = sum(len(each.ids) for each in gaps)
        if len(gaps) < 2 or 4 * lost < lost + len(self):
            return []
        return [
            f"{lost} of {lost + len(self)} rows were left out, since each lacks some value. Fewer columns would keep "
            "more rows."
        ]

    def shape_notes(self) -> list[str]:
        """What a reader must know of the superimpositions that were made."""
        notes = []
        for shapes in self.superimposed.values():
            mirrored = shapes.fit.mirrored
            if mirrored.any():
                names = listing(self.names[row] for row in np.flatnonzero(mirrored))
                notes.append(
                    f"Probably mirror images of the other specimens: {names}. The fit does not reflect, "
                    "so they count as very different shapes."
                )
        return notes

    def shape_methods(self) -> list[str]:
        """How a paper describes the superimpositions that were made."""
        return self.prepared + [
            shapes.method
            for name, shapes in self.superimposed.items()
            if shapes.slid or name not in self.fitted_in_pairs  # sliding does rest on the generalised fit
        ]
