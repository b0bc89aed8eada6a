from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np

from gmdesk.analyses.cases import Cases
from gmdesk.core.arrays import Floats, Ints
from gmdesk.core.column import Column
from gmdesk.core.errors import InputError
from gmdesk.core.landmark_settings import with_curve
from gmdesk.core.landmarks import DEFAULT_SET, LandmarkSet, coordinate_names
from gmdesk.core.limits import require_cells
from gmdesk.core.options import Numbers
from gmdesk.core.progress import Progress, stage
from gmdesk.core.sheet import Sheet
from gmdesk.core.words import count, distinct, listing
from gmdesk.numerics import curve_ends
from gmdesk.numerics.curve_matching import common_tracing
from gmdesk.numerics.polylines import Polylines, is_traced
from gmdesk.project.transforms.base import Made, Transform

_ODD = 6  # times the median distance from the usual shape


class ResampleCurves(Transform):
    """Makes a sheet in which traced curves have become evenly spaced semilandmarks, ready to slide."""

    title = "Resample curves"
    synonyms = ("append tps curves to landmarks", "equidistant semilandmarks")
    makes_sheet = True

    points: Annotated[
        tuple[int, ...],
        Numbers(
            "Semilandmarks", 0, 2000, whole=True,
            help="Between a curve's ends: one number for all curves, or one for each. 0 leaves a curve out.",
        ),
    ] = (10,)  # fmt: skip
    ends: Annotated[
        tuple[int, ...] | None,
        Numbers(
            "Between landmarks", 0, 100_000, whole=True, unset="those that the curves reach",
            help="Two landmark numbers for each curve, as in 2 7; 1 12. With 0, the curve's own end is a fixed point.",
        ),
    ] = None  # fmt: skip

    def check(self, cases: Cases) -> None:
        curves = [each.name for each in cases.sheet.landmark_sets if each.role != "landmarks"]
        if not curves:
            raise InputError("The sheet has no traced curves; open a TPS file that has CURVES or OUTLINES.")
        if len(self.points) not in (1, len(curves)) or not any(self.points):
            raise InputError(f"Give --points one number above 0, or one for each of {listing(curves, 8)}.")
        if self.ends and len(self.ends) != 2 * len(curves):
            raise InputError(f"Give --ends two landmark numbers for each of {listing(curves, 8)}.")
        most = next((each.count for each in cases.sheet.landmark_sets if each.name == DEFAULT_SET), 0)
        if self.ends and max(self.ends) > most:
            raise InputError(f"--ends names landmark {max(self.ends)}, but the sheet has {count(most, 'landmark')}.")

    def outlook(self, cases: Cases) -> str:
        curves = (each for each in cases.sheet.landmark_sets if each.role != "landmarks")
        return f"Traced: {listing((f'{each.name} ({each.count} points)' for each in curves), 8)}."

    def apply(self, cases: Cases, other: Sheet) -> Made:
        sheet = cases.sheet if not (self.where or self.rows) else cases.sheet.take(cases.rows)
        curves = [each for each in sheet.landmark_sets if each.role != "landmarks"]
        main = next((each for each in sheet.landmark_sets if each.name == DEFAULT_SET), None)
        wanted = self.points * len(curves) if len(self.points) == 1 else self.points
        require_cells(len(sheet), len(sheet.columns) + 3 * sum(wanted))
        main = main or LandmarkSet(DEFAULT_SET, curves[0].dimension, (), has_scale=curves[0].has_scale)
        fixed = sheet.coordinates(main) if main.count else np.zeros((len(sheet), 0, main.dimension))
        joined = _Joined(sheet, main.count, fixed, list(main.labels), list(range(main.count)), [], [], [])
        for index, (curve, number) in enumerate(zip(curves, wanted, strict=True)):
            if number:
                part = stage(cases.progress, index / len(curves), (index + 1) / len(curves))
                joined.add(curve, number, self.ends[2 * index : 2 * index + 2] if self.ends else (), part)
        names = coordinate_names(DEFAULT_SET, joined.points.shape[1], main.dimension)
        if (labels := joined.labels) and len(labels) < 3:
            raise InputError("A shape needs at least 3 points; ask for more semilandmarks.")
        old = [replace(sheet.by_id[each], name=name) for each, name in zip(main.column_ids, names, strict=False)]
        new = list(map(Column.of_numbers, names[len(old) :], joined.points.reshape(len(sheet), -1).T[len(old) :]))
        landmarks = replace(
            main,
            column_ids=tuple(column.id for column in (*old, *new)),
            names=tuple(distinct(labels)) if main.names else (),
            modules=main.modules and main.modules + ("",) * (len(labels) - main.count),
        )
        for path in joined.paths:
            landmarks = with_curve(landmarks, path)
        used = main.id_set.union(*(curve.id_set for curve in curves))
        start = next(index for index, column in enumerate(sheet.columns) if column.id in used)
        columns = [*sheet.columns[:start], *old, *new, *(each for each in sheet.columns[start:] if each.id not in used)]
        others = [each for each in sheet.landmark_sets if used.isdisjoint(each.column_ids)]
        made = Sheet.of(f"{sheet.name} resampled", columns, sheet.row_names, [landmarks, *others])
        return Made(
            sheet=replace(made, excluded=sheet.excluded, filter=sheet.filter), notes=joined.notes + joined.descriptions
        )


@dataclass
class _Joined:
    """The landmarks, as curves are added to them."""

    sheet: Sheet
    landmarks: int  # how many there were before any curve
    points: Floats
    labels: list[str]
    anchors: list[int]  # the points that do not slide
    paths: list[list[int]]
    notes: list[str]  # of what needs a look
    descriptions: list[str]

    def add(self, curve: LandmarkSet, number: int, given: tuple[int, ...], progress: Progress) -> None:
        """`given` are the numbers of the landmarks at its ends, if the user has said."""
        traced, closed = self.sheet.coordinates(curve), curve.role == "outline"
        whole = is_traced(traced)
        if not whole.any():
            raise InputError(f"No specimen has the whole of {curve.name}; leave it out by giving it 0 semilandmarks.")
        rows = np.flatnonzero(whole)
        self._note(f"{curve.name} is missing, or has a gap, in", np.flatnonzero(~whole))
        line, fixed = Polylines.through(traced[rows], closed), self.points[rows][:, self.anchors]
        tracing = common_tracing(line, fixed, closed, progress)
        self._note(f"{curve.name} was traced the other way round, and has been reversed, in", rows[tracing.backwards])
        if closed and any(given):
            if given[0] != given[1]:
                raise InputError(f"{curve.name} is closed, so give the same landmark twice for it in --ends.")
            nearest = curve_ends.nearest_corner(line, self.points[rows, given[0] - 1])
            tracing = replace(tracing, starts=np.where(np.isnan(nearest), tracing.starts, nearest))
        line = tracing.applied(line)
        ends = self._given_ends(line, rows, given) if given else self._found_ends(line, rows, closed)
        astray = np.zeros(len(traced), bool)
        for landmark in ends:
            if landmark is not None:
                if (gap := curve_ends.usual_gap(line, self.points[rows, landmark])) > 2 * curve_ends.ASTRAY:
                    self.notes.append(
                        f"{curve.name} usually ends {gap:.0%} of its length from landmark {landmark + 1}; "
                        "check that number."
                    )
                astray[rows] |= curve_ends.is_astray(line, self.points[rows, landmark])
                line = curve_ends.starting_at(line, self.points[rows, landmark])
            line = line.reversed()
        even = np.full((len(traced), number + 2, curve.dimension), np.nan)
        even[rows] = line.at(line.total * np.linspace(0, 1, number + 2))
        even[astray] = np.nan
        self._note(f"{curve.name} does not reach its landmarks, and counts as missing, in", np.flatnonzero(astray))
        odd = rows[tracing.distances > max(_ODD * np.median(tracing.distances), 0.05)]
        self._note(f"{curve.name} is unlike the others; check that it is the same curve in", odd[~astray[odd]])
        if closed and ends[0] is None and tracing.starts.any():
            self._add_loop(curve.name, even[:, :-1])
            return
        first = self._new_anchor(even[:, 0], f"{curve.name} start") if ends[0] is None else ends[0]
        inner = [self._append(even[:, step], f"{curve.name}.{step}") for step in range(1, number + 1)]
        last = ends[1]
        if (
            last is None
            and ends[0] is None
            and curve_ends.usual_gap(line, line.corners[:, -1]) <= curve_ends.ON_LANDMARK
        ):
            last = first
        last = self._new_anchor(even[:, -1], f"{curve.name} end") if last is None else last
        if first == last and number < 2:
            raise InputError(f"{curve.name} is closed, and so needs at least 2 semilandmarks.")
        self.paths.append([first, *inner, last])
        self.descriptions.append(
            f"{curve.name}: {count(number, 'semilandmark')} ({inner[0] + 1} to {inner[-1] + 1}) between "
            f"the fixed points {first + 1} and {last + 1}."
        )

    def _add_loop(self, name: str, even: Floats) -> None:
        if even.shape[1] < 3:
            raise InputError(f"{name} is closed, and so needs at least 2 semilandmarks.")
        loop = [self._append(even[:, step], f"{name}.{step}") for step in range(even.shape[1])]
        self.paths.append([loop[-1], *loop, loop[0]])
        self.descriptions.append(
            f"{name} starts in different places, which have been matched; so all its points slide "
            f"({loop[0] + 1} to {loop[-1] + 1})."
        )

    def _found_ends(self, line: Polylines, rows: Ints, closed: bool) -> list[int | None]:
        ends: list[int | None] = []
        fixed = self.points[rows][:, self.anchors]
        for way in (line, line.reversed()):
            # Another curve's end is no landmark: where the two part in some specimens, that is their shape.
            parted = (curve_ends.gaps(way, fixed) > curve_ends.ASTRAY).any(axis=0)
            usable = np.flatnonzero((np.array(self.anchors) < self.landmarks) | ~parted)
            found = curve_ends.landmark_at_start(way, fixed[:, usable], may_stop_short=not closed)
            ends.append(None if found is None else self.anchors[usable[found]])
        return ends

    def _given_ends(self, line: Polylines, rows: Ints, given: tuple[int, ...]) -> list[int | None]:
        """In the order in which the curve was traced, which the user need not know."""

        def gap(ends: list[int | None]) -> float:
            ways = zip((line, line.reversed()), ends, strict=True)
            return sum(curve_ends.usual_gap(way, self.points[rows, end]) for way, end in ways if end is not None)

        ends = [number - 1 if number else None for number in given]
        return min(ends, ends[::-1], key=gap)

    def _new_anchor(self, point: Floats, label: str) -> int:
        self.anchors.append(self._append(point, label))
        return self.anchors[-1]

    def _append(self, point: Floats, label: str) -> int:
        self.points = np.concatenate([self.points, point[:, None]], axis=1)
        self.labels.append(label)
        return len(self.labels) - 1

    def _note(self, start: str, rows: Ints) -> None:
        self.notes += [f"{start} {listing(self.sheet.names_of(rows))}."] * bool(len(rows))
