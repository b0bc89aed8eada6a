from dataclasses import replace
from typing import Annotated, Any

import numpy as np

from gmdesk.analyses.base import Analysis
from gmdesk.analyses.cases import Cases, Shapes
from gmdesk.analyses.common_options import ColourBy, Shape
from gmdesk.analyses.shared.multivariate.score_plots import specimen_table
from gmdesk.analyses.shared.multivariate.supplementary import (
    ProjectUngrouped,
    Supplementary,
    set_apart,
    with_supplementary,
)
from gmdesk.core.arrays import Floats
from gmdesk.core.landmarks import DEFAULT_SET
from gmdesk.core.options import Choice, Option, Variable
from gmdesk.core.progress import Progress
from gmdesk.core.report import NextStep, Report, Table, finding, matrix, numbers, shares, texts
from gmdesk.core.sheet import Sheet
from gmdesk.core.words import count, listing
from gmdesk.figures.shapes import AlignedPlot, VariationPlot


class Procrustes(Analysis):
    """Removes position, size and orientation from landmarks, leaving shape.

    Other analyses superimpose a landmark set by themselves; this one shows the fit.
    """

    title = "Procrustes fit"
    synonyms = (
        "GPA", "generalised Procrustes analysis", "superimposition", "centroid size", "gpagen", "form space",
        "new Procrustes fit", "consensus", "Procrustes fitting", "plotAllSpecimens",
    )  # fmt: skip
    fewest_rows = 2
    example = ("macaque-skulls", {"group": "sex"})

    columns: Shape = (DEFAULT_SET,)
    group: ColourBy = None
    space: Annotated[
        str, Choice("Space", {"shape": "Shape", "form": "Form (shape and size)"}, help="Form adds log centroid size.")
    ] = "shape"
    project_ungrouped: ProjectUngrouped = False
    supplementary: Supplementary = ""

    def _chosen(self) -> list[tuple[Option, Any]]:
        size = [(Variable("Size"), f"{self.columns[0]}.size")] * (self.space == "form")
        return [*super()._chosen(), *size]

    def cases(self, sheet: Sheet) -> Cases:
        return set_apart(super().cases(sheet), self.supplementary, self.project_ungrouped, self.group, self.fewest_rows)

    def report(self, cases: Cases, progress: Progress) -> Report:
        name, n, everyone = self.columns[0], len(cases), with_supplementary(cases)
        shapes, specimens, in_form = cases.shapes(name), everyone.specimens(self.group), self.space == "form"
        landmarks, fit = shapes.landmarks, shapes.fit
        aligned, sizes, distances, notes = fit.tangent, fit.sizes, fit.distances, list[str]()
        if extra := cases.unknown:
            added = extra.shapes(name).fit
            aligned = np.concatenate([aligned, added.tangent])
            sizes, distances = np.append(sizes, added.sizes), np.append(distances, added.distances)
            notes += [f"The last {count(len(extra), 'row')} had no part in the mean, and were fitted to it."]
            notes += extra.shape_notes()
        if (unscaled := cases.sheet.unscaled[everyone.rows]).any():
            sizes = np.where(unscaled, np.nan, sizes)
            names = listing(everyone.names[row] for row in np.flatnonzero(unscaled))
            notes.append(f"No centroid size is given for specimens that have no scale: {names}.")
        flat, log_sizes = aligned.reshape(len(aligned), -1), np.log(sizes)
        wireframe, drawn, how = shapes.wireframe, aligned, "Partial Procrustes distances."
        if in_form:
            distances = np.hypot(distances, log_sizes - log_sizes[:n].mean())
            how = "Form distances: the root of the squared Procrustes distance plus the squared difference in log size."
            wireframe = replace(wireframe, mean=fit.mean * np.exp(log_sizes[:n].mean()))
            drawn = aligned * sizes[:, None, None]
        coordinates = matrix([column.name for column in cases.sheet.columns_behind(name)], flat)
        mean = matrix("xyz"[: landmarks.dimension], fit.mean)
        tables = [
            specimen_table(
                "specimens", "Specimens", specimens,
                [numbers("Centroid size", sizes), numbers("Distance to mean", distances)], how,
            ),
            Table("mean_shape", "Mean shape", [texts("Landmark", landmarks.labels), *mean]),
            _variation_table(shapes, covariances := _covariances(fit.tangent)),
            specimen_table(
                "aligned", "Aligned landmarks", specimens, coordinates + [numbers("Log size", log_sizes)] * in_form,
                "Scaled to unit size, rotated without reflection, and projected to the tangent space.",
            ),
        ]  # fmt: skip
        view, labelled = wireframe.first_view, landmarks.count <= 40
        plots = [
            AlignedPlot(
                key="aligned", title="Aligned landmarks", wireframe=wireframe, aligned=drawn, specimens=specimens,
                view=view, numbers=labelled,
            ),
            VariationPlot(
                key="variation", title="Variation", wireframe=shapes.wireframe, covariances=covariances, view=view,
                numbers=labelled,
            ),
        ]  # fmt: skip
        furthest = int(distances[:n].argmax())
        lead = finding(
            f"Specimens lie {{distance}} from the mean {self.space} (root mean square Procrustes distance); "
            "{furthest} is furthest, at {largest}.",
            distance=np.sqrt(np.mean(distances[:n] ** 2)), furthest=cases.names[furthest], largest=distances[furthest],
        )  # fmt: skip
        to_sheet = [
            everyone.new_columns("Centroid sizes", ["centroid size", "log centroid size"], np.c_[sizes, log_sizes]),
            everyone.new_shapes("Aligned landmarks", "aligned", shapes, flat),
        ]
        onwards = {key: value for key, value in self.options().items() if key != "space"}
        pca = NextStep(f"PCA of {self.space}", "pca", {**onwards, "columns": [name] + [f"{name}.log_size"] * in_form})
        method = (
            "Log centroid size was added to the shape variables, to give form (Mitteroecker et al. 2004)." * in_form
        )
        return Report([lead], plots, tables, notes, to_sheet, [pca], method=method)


def _covariances(aligned: Floats) -> Floats:
    """Landmarks x dimensions x dimensions."""
    centred = (aligned - aligned.mean(axis=0)).swapaxes(0, 1)
    return np.asarray(centred.swapaxes(1, 2) @ centred / (len(aligned) - 1))


def _variation_table(shapes: Shapes, covariances: Floats) -> Table:
    variances = np.einsum("kdd->kd", covariances)
    total = variances.sum(axis=1)
    fields = [
        texts("Landmark", shapes.landmarks.labels),
        *matrix([f"SD of {axis}" for axis in "xyz"[: variances.shape[1]]], np.sqrt(variances)),
        numbers("SD", np.sqrt(total)),
        shares("Share", total / (total.sum() or np.nan)),
    ]
    note = "Of the variance in shape. The fit spreads one landmark's variation over the others, so read it with care."
    return Table("variation", "Variation of each landmark", fields, note=note)
