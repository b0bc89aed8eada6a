from collections import Counter
from typing import Annotated

import numpy as np

from gmdesk.analyses.base import Analysis
from gmdesk.analyses.cases import Cases
from gmdesk.analyses.common_options import Shape
from gmdesk.analyses.shared.landmarks.landmark_problems import KINDS, Examination, Problem, habitual
from gmdesk.analyses.shared.landmarks.raw_landmarks import RawLandmarks
from gmdesk.analyses.shared.multivariate.score_plots import specimen_table
from gmdesk.core.arrays import Floats
from gmdesk.core.errors import InputError
from gmdesk.core.landmarks import DEFAULT_SET
from gmdesk.core.options import Group
from gmdesk.core.progress import Progress
from gmdesk.core.report import Finding, Fix, NextStep, Plot, Report, Table, counts, finding, numbers, texts
from gmdesk.core.words import count, listing
from gmdesk.figures.specimen_shapes import Marked, RankedPlot, SpecimenPlot
from gmdesk.numerics.consensus import can_fit, present
from gmdesk.numerics.landmark_errors import FEWEST_TO_JUDGE, coinciding, inspect, odd_sizes, sizes_on
from gmdesk.numerics.wireframes import is_tangled


class LandmarkCheck(Analysis):
    """Looks for digitising errors: outliers, swapped landmarks, mirror images, gaps and wrong scales."""

    title = "Check landmarks"
    synonyms = ("find outliers", "plotOutliers", "swap landmarks", "mirror image", "digitising errors", "mixed scales")
    gaps = "kept"
    fewest_rows = 1
    offers_fixes = True
    example = ("ape-skulls", {"group": "species"})

    columns: Shape = (DEFAULT_SET,)
    group: Annotated[
        str | None,
        Group("Within groups of", unknown="kept", help="A group of five or more is compared with its own mean."),
    ] = None

    def check(self, cases: Cases) -> None:
        if not can_fit(RawLandmarks.of(cases, self.columns[0]).coordinates).any():
            raise InputError("No specimen has three landmarks that are not all in one place, so none has a shape.")

    def report(self, cases: Cases, progress: Progress) -> Report:
        raw = RawLandmarks.of(cases, self.columns[0])
        coordinates, landmarks = raw.coordinates, raw.landmarks
        codes = cases.groups(self.group).codes if self.group else np.full(len(cases), -1)
        found = inspect(coordinates, codes, progress, landmarks.sliders)
        sizes = np.full(len(cases), np.nan)
        sizes[found.usable] = sizes_on(found.mean, coordinates[found.usable])
        sizes[cases.sheet.unscaled[cases.rows]] = np.nan
        exam = Examination(cases, landmarks, coordinates, found, sizes, odd_sizes(sizes))
        places = list(map(coinciding, coordinates))
        problems, habits = exam.problems(places), habitual(places)
        gaps = not present(coordinates).all()
        method = (
            "Landmarks were screened for swapped points, mirror images, coinciding points and odd sizes, after "
            "Procrustes superimposition without sliding (Rohlf and Slice 1990)."
        )
        if not np.isnan(found.limits).all():
            method += (
                f" A specimen counted as an outlier if its Procrustes distance to the {'group ' * bool(self.group)}"
                "mean was above both Tukey's upper fence on the log scale and twice the median."
            )
        return Report(
            [self._lead(cases, problems)],
            self._plots(raw, exam, problems),
            self._tables(exam, problems, habits),
            self._notes(raw, exam, habits),
            next_steps=[NextStep("Estimate missing landmarks", "estimate-missing", {"columns": self.columns})] * gaps,
            fixes=[*(fix for each in problems for fix in each.fixes), *self._redundant(exam, habits)],
            method=method,
        )

    def _lead(self, cases: Cases, problems: list[Problem]) -> Finding:
        tally = Counter(kind for _, kind in {(each.row, each.kind) for each in problems})
        # Selection has left out those whose landmarks are all in one place.
        empty = sum(len(each.ids) for each in cases.left_out if each.reason.startswith("no size"))
        tally["no shape"] += empty
        values = {kind.replace(" ", "_"): tally[kind] for kind in KINDS}
        values |= {"doubtful": len({each.row for each in problems}) + empty, "checked": len(cases) + empty}
        if not values["doubtful"]:
            return finding(f"No sign of an error in {count(len(cases), 'specimen')}.", **values)
        parts = listing((f"{tally[kind]} {words}" for kind, words in KINDS.items() if tally[kind]), len(KINDS))
        return finding(f"Look at {{doubtful}} of {count(values['checked'], 'specimen')}: {parts}.", **values)

    def _redundant(self, exam: Examination, habits: dict[tuple[int, int], int]) -> list[Fix]:
        """A landmark that is always where another one is adds nothing, and counts that place twice."""
        has, fixes = present(exam.coordinates), dict[int, Fix]()
        for (a, b), times in habits.items():
            if times == has[:, b].sum() and exam.landmarks.count - len(fixes) > 3:
                said, name = f"In every specimen, {exam.named((a, b))} are in the same place.", exam.named([b])
                ids, point = exam.cases.ids[:0], np.array([b])
                fixes[b] = Fix(
                    "leave-out", f"Leave out {name}", said, f"Left out {name}", exam.landmarks.name, ids, point
                )
        return list(fixes.values())

    def _notes(self, raw: RawLandmarks, exam: Examination, habits: dict[tuple[int, int], int]) -> list[str]:
        notes, labels, sizes = [], raw.landmarks.labels, exam.sizes[~exam.odd & ~np.isnan(exam.sizes)]
        if exam.found.usable.sum() < FEWEST_TO_JUDGE:
            notes.append(f"Outliers and straying landmarks can be told only among {FEWEST_TO_JUDGE} or more specimens.")
        if habits:
            pairs = listing((f"{labels[a]} with {labels[b]} ({times} times)" for (a, b), times in habits.items()), 3)
            notes.append(f"Some landmarks coincide in several specimens, which may be meant: {pairs}.")
        if len(sizes) and sizes.max() > 50 * sizes.min():
            times = sizes.max() / sizes.min()
            notes.append(f"Sizes span a factor of {times:.0f}; make sure that all scales are in one unit.")
        if is_tangled((frame := raw.wireframe(exam.found.mean)).mean, frame.links):
            notes.append(
                "The wireframe joins distant landmarks, as if it was made for others. It changes no number. "
                "Replace it under Geomet > Edit landmarks, with Suggest or Clear."
            )
        if raw.landmarks.has_scale is False:
            notes.append("The file gave no scales, so sizes are in pixels, and comparable only at one magnification.")
        if estimated := int(raw.estimated.sum()):
            notes.append(f"Checked with the rest: {count(estimated, 'estimated landmark')}.")
        return notes

    def _plots(self, raw: RawLandmarks, exam: Examination, problems: list[Problem]) -> list[Plot]:
        found, cases = exam.found, exam.cases
        said, marked = dict[int, str](), np.zeros(found.straying.shape, bool)
        for each in problems:
            said[each.row] = f"{said.get(each.row, '')} {each.said[0].upper()}{each.said[1:]}".strip()
            marked[each.row, list(each.landmarks)] = True
        ranked = dict.fromkeys([*said, *np.argsort(-found.distances, kind="stable").tolist()])
        rows, known, frame = (
            [row for row in ranked if found.usable[row]],
            present(found.mean),
            raw.wireframe(found.mean),
        )
        shapes = Marked(
            frame, tuple(cases.names[row] for row in rows), found.fitted[rows][:, known], marked[rows][:, known],
            tuple(said.get(row, "No sign of an error.") for row in rows), "Doubtful",
            found.own_means[rows][:, known] if self.group else None,
        )  # fmt: skip
        usable, sized = np.flatnonzero(found.usable), np.flatnonzero(~np.isnan(exam.sizes))
        specimens, limits = cases.specimens(self.group), np.unique(found.limits[usable])
        plots: list[Plot] = [
            SpecimenPlot(key="specimens", title="Specimens", specimens=shapes, view=frame.first_view),
            RankedPlot(
                key="distances", title="Distances", values=found.distances[usable], specimens=specimens.take(usable),
                quantity=f"Procrustes distance to the {'group ' * bool(self.group)}mean",
                doubtful=(found.distances > found.limits)[usable], meaning="Beyond its limit",
                limit=float(limits[0]) if len(limits) == 1 and limits[0] > 0 else None,
            ),
        ]  # fmt: skip
        if len(sized):
            sizes: Floats = exam.sizes[sized]
            wide = sizes.max() > 20 * sizes.min()
            plot = RankedPlot(
                key="sizes", title="Sizes", values=np.log10(sizes) if wide else sizes, from_zero=not wide,
                quantity="Centroid size" + " (log₁₀)" * bool(wide), specimens=specimens.take(sized),
                doubtful=exam.odd[sized], meaning="Odd size",
            )  # fmt: skip
            plots.append(plot)
        return plots

    def _tables(self, exam: Examination, problems: list[Problem], habits: dict[tuple[int, int], int]) -> list[Table]:
        cases, found, labels, tables = exam.cases, exam.found, exam.landmarks.labels, []
        if problems:
            fields = [
                texts("Specimen", [cases.names[each.row] for each in problems]),
                texts("Problem", [each.kind for each in problems]),
                texts("Landmarks", [", ".join(labels[point] for point in each.landmarks) for each in problems]),
                texts("Details", [each.said[0].upper() + each.said[1:] for each in problems]),
            ]
            tables.append(Table("problems", "Problems", fields, row_ids=cases.ids[[each.row for each in problems]]))
        scores = np.nan_to_num(found.straying)
        judged = np.asarray(scores.any(axis=1))
        fields = [
            numbers("Distance to mean", found.distances),
            numbers("Limit", found.limits),
            texts("Oddest landmark", [labels[at] * bool(ok) for at, ok in zip(scores.argmax(1), judged, strict=True)]),
            numbers("Times usual", np.where(judged, scores.max(axis=1), np.nan)),
            numbers("Centroid size", exam.sizes),
            counts("Missing", (~present(exam.coordinates)).sum(axis=1)),
        ]
        note = (
            "Partial Procrustes distances, over the landmarks that each has, to a mean in which swaps and mirror "
            "images were put right. The oddest landmark's deviation is given in multiples of its usual one. "
            "The size of an incomplete specimen is scaled up to the whole shape."
        )
        tables.append(specimen_table("specimens", "Specimens", cases.specimens(self.group), fields, note))
        if habits:
            fields = [
                texts("Landmark", [labels[a] for a, _ in habits]),
                texts("Same place as", [labels[b] for _, b in habits]),
                counts("Specimens", list(habits.values())),
            ]
            tables.append(Table("coinciding", "Landmarks that often coincide", fields))
        return tables
