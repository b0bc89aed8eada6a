from typing import Annotated

import numpy as np

from gmdesk.analyses.base import Analysis
from gmdesk.analyses.cases import Cases
from gmdesk.analyses.common_options import Shape
from gmdesk.analyses.shared.landmarks.landmark_estimates import METHODS, Accuracy, Estimating, typical
from gmdesk.analyses.shared.landmarks.raw_landmarks import RawLandmarks
from gmdesk.core.arrays import Bools, Floats
from gmdesk.core.errors import InputError
from gmdesk.core.landmarks import DEFAULT_SET
from gmdesk.core.options import Choice, Flag, Group
from gmdesk.core.progress import Progress, stage
from gmdesk.core.report import Finding, Fix, Plot, Report, Table, finding, matrix, shares, texts
from gmdesk.core.words import count, listing
from gmdesk.figures.specimen_shapes import Marked, SpecimenPlot
from gmdesk.numerics.consensus import can_fit, fit_onto, lengths, present
from gmdesk.numerics.missing_landmarks import FEWEST_FOR_REGRESSION, in_stacks

MOST_LANDMARKS = 1500
_SPLINE_NEEDS = "the spline needs another specimen{} with the landmark, and {} others that are not in one {}"


class EstimateMissing(Analysis):
    """Estimates missing landmarks, shows how far off the method is, and offers to put the estimates in the sheet."""

    title = "Estimate missing landmarks"
    synonyms = ("estimate.missing", "impute landmarks", "reconstruction", "reflected relabelling", "fixLMtps")
    gaps = "kept"
    fewest_rows = 1
    offers_fixes = True
    example = ("macaque-skulls", {})

    columns: Shape = (DEFAULT_SET,)
    method: Annotated[str, Choice("Method", METHODS, help="Mirroring needs left and right landmarks paired.")] = (
        "spline"
    )
    group: Annotated[
        str | None,
        Group(
            "Within groups of",
            unknown="kept",
            offered="never",
            help="Not before a test of those same groups. Rows without a group learn from all.",
        ),
    ] = None
    weight_by_size: Annotated[
        bool, Flag("Weight the reference by size", rare=True, help="Large specimens count more, as in geomorph.")
    ] = False

    def check(self, cases: Cases) -> None:
        landmarks = cases.sheet.landmark_set(self.columns[0])
        assert landmarks is not None
        if landmarks.count > MOST_LANDMARKS:
            raise InputError(
                f"Estimates can be made among at most {MOST_LANDMARKS:,} landmarks, not {landmarks.count:,}; "
                "leave some out."
            )
        if self.method.startswith("mirror") and not landmarks.pairs:
            raise InputError(
                "Mirroring needs left and right landmarks; pair them in the landmark editor or a pairs file."
            )
        if self.weight_by_size and cases.sheet.unscaled[cases.rows].any():
            raise InputError("Some specimens have no scale, so the reference cannot be weighted by size.")

    def report(self, cases: Cases, progress: Progress) -> Report:
        raw = RawLandmarks.of(cases, self.columns[0])
        # Earlier estimates are made again, never learnt from. So the result stays true once it is in the sheet.
        measured = np.where(raw.estimated[:, :, None], np.nan, raw.coordinates)
        codes = cases.groups(self.group).codes if self.group else np.full(len(cases), -1)
        work = Estimating(raw.landmarks, measured, codes, self.weight_by_size)
        gaps, completed = ~present(measured), measured.copy()
        if len(rows := np.flatnonzero(gaps.any(axis=1))):
            lacking = measured[rows]
            completed[rows] = in_stacks(
                lambda stack: work.completed(self.method, rows[stack], lacking[stack]), lacking, stage(progress, 0, 0.4)
            )
        made, failed = gaps & present(completed), ~present(completed)
        if not made.any() and (failed & ~failed.all(axis=1, keepdims=True)).any():
            raise InputError(f"Nothing can be estimated: {self._failures(raw, failed, 1)}.")
        accuracy = work.accuracy(stage(progress, 0.4, 1))
        if not made.any() and not accuracy.tables():
            raise InputError("No landmark can be estimated, and there are too few specimens to try the methods on.")
        extent = np.fmax.reduce(completed, axis=1, keepdims=True) - np.fmin.reduce(completed, axis=1, keepdims=True)
        new = made & ~(lengths(completed - raw.coordinates) <= 1e-8 * lengths(extent))
        return Report(
            self._findings(made, new, accuracy),
            [*self._shapes(raw, work, completed, made), *accuracy.plots()],
            [*accuracy.tables()[:1], *self._estimates(raw, completed, made, gaps, accuracy), *accuracy.tables()[1:]],
            self._notes(raw, work, made, failed),
            fixes=self._fixes(raw, completed, new),
            method=self._method(work, made),
        )

    def _failures(self, raw: RawLandmarks, failed: Bools, most: int) -> str:
        labels, axes = np.array(raw.landmarks.labels), raw.landmarks.dimension
        rows = np.flatnonzero(failed.any(axis=1))
        who = listing((f"{raw.cases.names[row]} lacks {listing(labels[failed[row]], 3)}" for row in rows), most)
        within = " of the group" * bool(self.group)
        needs = {
            "regression": f"regression needs {FEWEST_FOR_REGRESSION} specimens{within} with the landmark, and 3 others",
            "mirror": "mirroring needs the landmark's partner, and the midline or whole pairs to find the mirror by",
        }.get(self.method, _SPLINE_NEEDS.format(within, axes + 1, "line" if axes == 2 else "plane"))
        return f"{who}; {needs}"

    def _findings(self, made: Bools, new: Bools, accuracy: Accuracy) -> list[Finding]:
        number, specimens = int(made.sum()), int(made.any(axis=1).sum())
        said = "No landmark needs an estimate."
        if number:
            said = f"Estimated {count(number, 'landmark')} in {count(specimens, 'specimen')}"
            said += "." if new.any() else ", now in the sheet."
        if np.isnan(error := typical(accuracy.errors(self.method))):
            said += " The error is unknown, as no specimen could be used to try the method."
            return [finding(said, estimated=number, specimens=specimens)]
        said += " Tried on known landmarks, the method is off by {error:share} of centroid size."
        findings = [finding(said, estimated=number, specimens=specimens, error=error)]
        if better := accuracy.better_than(self.method):
            findings.append(finding("{better} does better here: {less:share}.", better=better[0], less=better[1]))
        least = better[1] if better else error
        if least > 1e-9 and (plain := accuracy.of_mean_shape(self.method)) <= least:
            findings.append(finding("The mean shape alone does at least as well: {plain:share}.", plain=plain))
        return findings

    def _notes(self, raw: RawLandmarks, work: Estimating, made: Bools, failed: Bools) -> list[str]:
        notes, labels = [], raw.landmarks.labels
        if failed.any():
            notes.append(f"Not estimated: {self._failures(raw, failed, 3)}.")
        if len(rows := np.flatnonzero(made.mean(axis=1) > 0.5)):
            notes.append(f"More estimated than measured: {listing(raw.cases.names[row] for row in rows)}.")
        if "spline" in self.method and (pairs := work.coinciding()):
            which = listing((f"{labels[a]} and {labels[b]}" for a, b in pairs), 3)
            notes.append(f"Landmarks {which} coincide in the reference, so the spline follows their midpoint.")
        if made.any() and self.method != "mirror":
            notes.append("Estimates vary less than true landmarks do, so tests that include them are overconfident.")
        return notes

    def _shapes(self, raw: RawLandmarks, work: Estimating, completed: Floats, made: Bools) -> list[Plot]:
        mean = work.donors[-1].mean
        rows = np.flatnonzero(made.any(axis=1) & can_fit(completed, present(mean)))
        if not len(rows):
            return []
        # Mirroring can give a landmark that no specimen has.
        fitted = fit_onto(mean, completed[rows], reflect=0.5).fitted
        counted = present(fitted).sum(axis=0)[:, None]
        mean = np.where(np.isnan(mean) & (counted > 0), np.nansum(fitted, axis=0) / np.maximum(counted, 1), mean)
        frame, known = raw.wireframe(mean), present(mean)
        names = tuple(raw.cases.names[row] for row in rows)
        shapes = Marked(frame, names, fitted[:, known], made[rows][:, known], ("",) * len(rows), "Estimated")
        return [SpecimenPlot(key="specimens", title="Estimates", specimens=shapes, view=frame.first_view)]

    def _estimates(
        self, raw: RawLandmarks, completed: Floats, made: Bools, gaps: Bools, accuracy: Accuracy
    ) -> list[Table]:
        rows, points = np.nonzero(made)
        labels = raw.landmarks.labels
        fields = [
            texts("Specimen", [raw.cases.names[row] for row in rows]),
            texts("Landmark", [labels[point] for point in points]),
            *matrix("xyz"[: raw.landmarks.dimension], completed[made]),
            shares("Expected error", accuracy.expected(self.method, gaps)[made]),
        ]
        note = (
            "In each specimen's own coordinates. The error is that of other specimens with the same landmarks hidden."
        )
        return [Table("estimates", "Estimates", fields, note=note, row_ids=raw.cases.ids[rows])] if len(rows) else []

    def _fixes(self, raw: RawLandmarks, completed: Floats, new: Bools) -> list[Fix]:
        rows, points = np.nonzero(new)
        said = "The sheet has other estimates." if raw.estimated[new].any() else "The sheet is unchanged so far."
        done = f"Estimated {count(len(rows), 'landmark')} ({METHODS[self.method].lower()})"
        title, ids = "Put the estimates in the sheet", raw.cases.ids[rows]
        return (
            [Fix("estimates", title, said, done, raw.landmarks.name, ids, points, completed[new])] if len(ids) else []
        )

    def _method(self, work: Estimating, made: Bools) -> str:
        whole = all(work.donors[code].only_complete for code in set(work.codes[made.any(axis=1)].tolist()))
        within = " of the same group" * bool(self.group)
        spline = f"a thin-plate spline from the {'size-weighted ' * self.weight_by_size}mean shape of " + (
            f"the complete specimens{within}" if whole else f"the specimens{within}, incomplete ones included"
        )
        how = {
            "spline": spline,
            "regression": f"ridge regression on the other landmarks in specimens{within} that had them, with the "
            "penalty chosen by cross-validation",
            "mirror": "reflected relabelling",
            "mirror-spline": f"reflected relabelling or, where that was impossible, by {spline}",
        }[self.method]
        said = f"Missing landmarks ({made.sum()} in {count(int(made.any(axis=1).sum()), 'specimen')}) were estimated by"
        if not made.any():
            return f"Known landmarks were hidden and estimated by {how} (Gunz et al. 2009), to assess the error."
        return f"{said} {how} (Gunz et al. 2009)."
