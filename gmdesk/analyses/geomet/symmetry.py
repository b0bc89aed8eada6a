from dataclasses import replace
from typing import Annotated

import numpy as np

from gmdesk.analyses.base import Analysis
from gmdesk.analyses.cases import Cases, Matrix
from gmdesk.analyses.common_options import Confidence, Permutations, Seed, Shape
from gmdesk.analyses.shared.landmarks import sided_inputs
from gmdesk.analyses.shared.landmarks.raw_landmarks import RawLandmarks
from gmdesk.analyses.shared.landmarks.sided_inputs import ROUNDING, SidedShapes
from gmdesk.analyses.shared.landmarks.symmetry_tables import (
    EFFECTS,
    FLUCTUATING,
    compare_scores,
    landmark_table,
    shape_tables,
    size_table,
)
from gmdesk.analyses.shared.multivariate.multivariate_parts import null_plot
from gmdesk.analyses.shared.multivariate.ordination import Ordination
from gmdesk.analyses.shared.multivariate.score_plots import specimen_table
from gmdesk.analyses.shared.samples.comparison_tables import box_plot, verdict
from gmdesk.core.arrays import Floats
from gmdesk.core.errors import InputError
from gmdesk.core.groups import Specimens
from gmdesk.core.landmarks import DEFAULT_SET
from gmdesk.core.options import Group, Role
from gmdesk.core.progress import Progress, stage
from gmdesk.core.report import Finding, Fix, NewColumns, Plot, Report, finding, matrix
from gmdesk.core.sheet import Sheet
from gmdesk.core.words import count, listing
from gmdesk.figures.samples import Samples
from gmdesk.figures.shape_changes import ShapeChange, shape_plot
from gmdesk.numerics.asymmetry import Sides, mahalanobis_scores, permute_sides
from gmdesk.numerics.pca import principal_components
from gmdesk.numerics.permutation import Null

_FAR_FROM_MIRRORED = 0.3  # in root mean square radii
_MOST_COMPONENTS = 20


class Symmetry(Analysis):
    """How do left and right differ: in the same way in everyone (directional), or at random (fluctuating)?

    A skull needs paired landmarks. Separate left and right parts, such as hands, need Individual and Side.
    """

    title = "Symmetry and asymmetry"
    synonyms = (
        "bilat.symmetry", "fluctuating asymmetry", "directional asymmetry", "object symmetry", "matching symmetry",
        "symmetric component", "left and right", "Procrustes ANOVA of sides",
    )  # fmt: skip
    fewest_rows = 2
    heeded_settings = ("pairs",)
    example = ("simulated-hands", {"individual": "individual", "side": "side", "replicate": "replicate"})

    columns: Shape = (DEFAULT_SET,)
    individual: Annotated[
        str | None,
        Role("Individual", names=("individual", "ind", "indiv"), help="Without it, each row is an individual."),
    ] = None
    side: Annotated[
        str | None, Role("Side", names=("side",), help="Only where left and right are separate rows, as for hands.")
    ] = None
    replicate: Annotated[
        str | None,
        Role("Replicate", names=("replicate", "rep"), help="Numbers the repeated digitisations, which give the error."),
    ] = None
    group: Annotated[
        str | None, Group("Compare groups", unknown="kept", offered="never", help="Compares the asymmetry scores.")
    ] = None
    confidence: Confidence = 0.95
    permutations: Permutations = 9999
    seed: Seed = 1

    def cases(self, sheet: Sheet) -> Cases:
        if (self.side or self.replicate) and not self.individual:
            raise InputError("Sides and replicates need the Individual column, to tell which rows belong together.")
        if len(set(roles := [name for name in (self.individual, self.side, self.replicate) if name])) < len(roles):
            raise InputError("Individual, Side and Replicate must be different columns.")
        sheet, notes = (sheet, []) if self.side else sided_inputs.without_widowed(sheet, self.columns[0])
        cases = super().cases(sheet)
        if self.individual and self.side:
            cases = sided_inputs.with_both_sides(cases, self.individual, self.side)
        elif landmarks := sheet.landmark_set(self.columns[0]):
            sided_inputs.require_pairs(landmarks)
        if len(set(sided_inputs.individual_codes(cases, self.individual).tolist())) < 2:
            both = " with both sides, whose rows have the same name in the Individual column" * bool(self.side)
            raise InputError(f"The analysis of symmetry needs at least 2 individuals{both}.")
        if self.individual and self.replicate:
            sided_inputs.require_distinct_replicates(cases, self.individual, self.side, self.replicate)
        sided_inputs.individuals(cases, self.individual, self.group)
        return replace(cases, notes=(*cases.notes, *notes))

    def report(self, cases: Cases, progress: Progress) -> Report:
        data = sided_inputs.sided_shapes(cases, self.columns[0], self.individual, self.side, stage(progress, 0, 0.3))
        sides, who = data.sides, sided_inputs.individuals(cases, self.individual, self.group)
        _require_asymmetry(sides)
        nulls = permute_sides(sides, data.mirrored, self.permutations, self.seed, stage(progress, 0.3, 1))
        scores = {
            FLUCTUATING: np.linalg.norm(sides.fluctuating, axis=1),
            "Total asymmetry": data.distances,
        }
        samples = Samples(np.column_stack(list(scores.values())), tuple(scores), who)
        findings, tables, notes = self._findings(data, *nulls[1:]), shape_tables(data, nulls), self._notes(cases, data)
        note = "Total asymmetry is the Procrustes distance between the sides; fluctuating asymmetry is what is left "
        note += "without the sample's directional asymmetry."
        if (standardised := mahalanobis_scores(sides.fluctuating, data.dimensions[1])) is not None:
            scores["Mahalanobis asymmetry"] = standardised
            note += " The Mahalanobis score measures that against the sample's variation in each direction."
        if self.side and (sizes := _sizes(cases, data, notes)):
            tables.append(size_table(sizes))
            scores |= {"Mean size": sizes.symmetric[:, 0], "Size asymmetry": sizes.asymmetry[:, 0]}
            note += f" Size asymmetry is {' minus '.join(data.side_names)}."
        compared = compare_scores(samples, self.confidence) if who.groups else ([], [], [])
        values = np.column_stack(list(scores.values()))
        tables += [
            *compared[1],
            landmark_table(data),
            specimen_table("scores", "Individual scores", who, matrix(list(scores), values), note),
        ]
        plots = [
            _directional_plot(data),
            replace(box_plot(samples, points=True), key="scores", title="Scores"),
            *_component_plots(data, who),
            null_plot("F", {EFFECTS[effect]: null for effect in (1, 2, 0) if (null := nulls[effect])}),
        ]
        to_sheet = self._to_sheet(cases, data, list(scores), values)
        method = self._method(data, nulls[1].exact, bool(compared[0]))
        findings, notes, fixes = findings + compared[0], notes + compared[2], self._exclusion(cases)
        return Report(findings, plots, tables, notes, to_sheet, method=method, fixes=fixes)

    def _exclusion(self, cases: Cases) -> list[Fix]:
        mended = np.flatnonzero(RawLandmarks.of(cases, self.columns[0]).estimated.any(axis=1))
        who = listing((cases.names[row] for row in mended), 4)
        problem = f"{count(len(mended), 'specimen has', 'specimens have')} estimated landmarks."
        fix = Fix("exclude", "Exclude", problem, f"Excluded {who}", self.columns[0], cases.ids[mended], mended[:0])
        return [fix] * bool(len(mended))

    def _findings(self, data: SidedShapes, side: Null, interaction: Null | None) -> list[Finding]:
        sides = data.sides
        ss, total = sides.ss, sides.total_ss
        clear = verdict(side.p(), self.confidence, "is", "is no clear")
        lead = finding(
            f"There {clear} directional asymmetry: the mean sides lie {{directional}} apart (Procrustes distance; "
            "{directional_share:share} of the shape variation, {p:p}).",
            directional=np.linalg.norm(sides.asymmetry.mean(axis=0)), directional_share=ss[1] / total, p=side.p(),
        )  # fmt: skip
        if interaction is None:
            said = "Fluctuating asymmetry holds {fluctuating_share:share}, but without replicates that includes "
            return [lead, finding(said + "measurement error.", fluctuating_share=ss[2] / total)]
        exceeds = verdict(interaction.p(), self.confidence, "exceeds", "does not clearly exceed")
        fluctuating = finding(
            f"Fluctuating asymmetry holds {{fluctuating_share:share}} and {exceeds} measurement error "
            "({fluctuating_p:p}); measured once, {error_share:share} of the variance in asymmetry would be error.",
            fluctuating_share=ss[2] / total, fluctuating_p=interaction.p(),
            error_share=sides.error_share(data.mirrored),
        )  # fmt: skip
        return [lead, fluctuating]

    def _notes(self, cases: Cases, data: SidedShapes) -> list[str]:
        fit, landmarks, sides, notes = data.shapes.fit, data.shapes.landmarks, data.sides, []
        if data.reflected_side:
            notes.append(f"The rows with {self.side} {data.side_names[1]} are mirror images, and were reflected.")
        if len(odd := np.flatnonzero(fit.mirrored[: len(cases)])):
            notes.append(
                f"Probably mirror images of the others, or with left and right confused: "
                f"{listing(cases.names[row] for row in odd)}. Correct or exclude them, or they distort every result."
            )
        gaps = np.linalg.norm(sides.asymmetry.mean(axis=0).reshape(fit.mean.shape), axis=1) * np.sqrt(landmarks.count)
        if data.mirrored and gaps.max() > _FAR_FROM_MIRRORED:
            far = listing(landmarks.labels[point] for point in np.argsort(-gaps) if gaps[point] > _FAR_FROM_MIRRORED)
            notes.append(
                f"These landmarks lie far from their mirror place: {far}. Check the pairs in Geomet > Edit landmarks; "
                "every landmark without a partner counts as lying on the midline."
            )
        if len(mended := np.flatnonzero(RawLandmarks.of(cases, self.columns[0]).estimated.any(axis=1))):
            notes.append(
                "An estimated landmark's error counts as asymmetry, and a mirrored one has none. Before you report "
                f"asymmetry, exclude {listing((cases.names[row] for row in mended), 4)}."
            )
        if sides.df[3] and not self.replicate:
            notes.append("Rows of the same individual and side were taken as repeated measurements.")
        if np.ptp(sides.counts):
            notes.append(
                "Individuals that were measured less often have more error in their scores, which raises them."
            )
        if len(sides.counts) < len(cases):
            notes.append("What is sent to the sheet goes to each individual's first row, so that it counts only once.")
        return notes

    def _to_sheet(self, cases: Cases, data: SidedShapes, names: list[str], scores: Floats) -> list[NewColumns]:
        rows = cases.rows[np.unique(data.sides.individual[: len(cases)], return_index=True)[1]]
        first, one_row = Cases(cases.sheet, rows, rows), len(rows) == len(cases)
        asymmetric = data.shapes.fit.mean.ravel() + data.sides.asymmetry / 2
        return [
            first.new_columns("Asymmetry scores", [name[0].lower() + name[1:] for name in names], scores),
            first.new_shapes("Symmetric component", "symmetric", data.shapes, data.sides.symmetric, sized=one_row),
            first.new_shapes("Asymmetric component", "asymmetric", data.shapes, asymmetric, sized=one_row),
        ]

    def _method(self, data: SidedShapes, exact: bool, compared: bool) -> str:
        landmarks = data.shapes.landmarks
        kind = f"For matching symmetry, the sides were superimposed together{', one reflected' * data.reflected_side}."
        if data.mirrored:
            kind = (
                f"For object symmetry ({count(len(landmarks.pairs), 'pair')} of landmarks), the superimposition "
                "included a reflected, relabelled copy of each (Mardia et al. 2000; Klingenberg et al. 2002)."
            )
        error = ", and fluctuating asymmetry by permutation against repeated measurements" * bool(data.sides.df[3])
        groups = (
            " Individual asymmetry scores (Klingenberg and Monteiro 2005) were compared between groups by Welch's "
            "ANOVA (Welch 1951)."
        )
        return (
            f"{data.shapes.method} {kind} In a Procrustes ANOVA of individuals by sides (Klingenberg and McIntyre "
            f"1998), directional asymmetry was tested by exchanging the sides within individuals"
            f"{' in all possible ways' * exact}{error}.{groups * compared}"
        )


def _require_asymmetry(sides: Sides) -> None:
    if np.abs(sides.asymmetry).max() < ROUNDING:
        raise InputError("Every individual is perfectly symmetric, so there is no asymmetry to analyse.")
    if np.abs(sides.fluctuating).max() < ROUNDING:
        raise InputError("Every individual has exactly the same asymmetry; check that the rows are not copies.")
    if sides.df[3] and np.abs(sides.errors).max() < ROUNDING:
        raise InputError("The replicates are exact copies, so they say nothing about error; use one row of each.")


def _sizes(cases: Cases, data: SidedShapes, notes: list[str]) -> Sides | None:
    sizes = data.shapes.fit.sizes
    if len(unscaled := np.flatnonzero(cases.sheet.unscaled[cases.rows])):
        notes.append(f"Size is not analysed, as some rows have no scale: {listing(cases.names[r] for r in unscaled)}.")
        return None
    if np.ptp(sizes) < 1e-3 * sizes.mean():
        notes.append("All rows have practically the same size. If they were scaled, size asymmetry means nothing.")
    varies = np.ptp(sizes) > ROUNDING * sizes.mean()
    return Sides.of(sizes[:, None], data.sides.individual, data.sides.side) if varies else None


def _directional_plot(data: SidedShapes) -> Plot:
    first, second = data.sides.means.mean(axis=0)
    if data.mirrored:
        change = ShapeChange.between("Symmetric mean", (first + second) / 2, "Observed mean", first)
    else:
        change = ShapeChange.between(data.side_names[0], first, data.side_names[1], second)
    return shape_plot("directional", "Directional", data.shapes.wireframe, [change])


def _component_plots(data: SidedShapes, who: Specimens) -> list[Plot]:
    """A PCA of each component. One side lies half of the asymmetry from the symmetric shape."""
    plots, changes, frame = [], [], data.shapes.wireframe
    parts = (("Symmetric", data.sides.symmetric), ("Asymmetric", data.sides.asymmetry / 2))
    for (name, values), dimensions in zip(parts, data.dimensions, strict=True):
        if np.ptp(values, axis=0).max() < ROUNDING:
            continue
        fit = principal_components(values, dimensions=dimensions)
        scores, vectors = fit.scores[:, :_MOST_COMPONENTS], fit.vectors[:, :_MOST_COMPONENTS]
        result = Ordination("PC", scores, who, fit.shares, Matrix((), values, data.shapes), vectors)
        plots.append(replace(result.plot(), key=name.lower(), title=f"{name} PCA"))
        changes += [
            ShapeChange.along(f"{name} {axis}", vector, own.min(), own.max())
            for axis, vector, own in zip(result.names[:5], vectors.T, scores.T, strict=False)
        ]
    return [*plots, shape_plot("shapes", "PC shapes", frame, changes)]
