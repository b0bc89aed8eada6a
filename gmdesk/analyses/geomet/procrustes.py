import numpy as np

from gmdesk.analyses.base import Analysis
from gmdesk.analyses.cases import Cases
from gmdesk.analyses.common_options import ColourBy, Shape
from gmdesk.analyses.score_plots import specimen_table
from gmdesk.core.landmarks import DEFAULT_SET, coordinate_names
from gmdesk.core.progress import Progress
from gmdesk.core.report import Report, Table, finding, matrix, numbers, texts
from gmdesk.core.words import listing
from gmdesk.figures.shapes import AlignedPlot


class Procrustes(Analysis):
    """Removes position, size and orientation from landmarks, leaving shape.

    Other analyses superimpose a landmark set by themselves; this one shows the fit.
    """

    title = "Procrustes fit"
    synonyms = ("GPA", "generalised Procrustes analysis", "superimposition", "centroid size", "mean shape")
    fewest_rows = 2
    example = ("macaque-skulls", {"group": "sex"})

    columns: Shape = (DEFAULT_SET,)
    group: ColourBy = None

    def report(self, cases: Cases, progress: Progress) -> Report:
        shapes, specimens = cases.shapes(self.columns[0]), cases.specimens(self.group)
        fit, landmarks, data = shapes.fit, shapes.landmarks, cases.matrix(self.columns)
        unscaled = cases.sheet.unscaled[cases.rows]
        sizes = np.where(unscaled, np.nan, fit.sizes)
        notes = []
        if unscaled.any():
            names = listing(cases.names[row] for row in np.flatnonzero(unscaled))
            notes.append(f"No centroid size is given for specimens that have no scale: {names}.")
        tables = [
            specimen_table(
                "specimens",
                "Specimens",
                specimens,
                [numbers("Centroid size", sizes), numbers("Distance to mean", fit.distances)],
                "Partial Procrustes distances.",
            ),
            Table(
                "mean_shape",
                "Mean shape",
                [texts("Landmark", landmarks.labels), *matrix("xyz"[: landmarks.dimension], fit.mean)],
            ),
            specimen_table(
                "aligned",
                "Aligned landmarks",
                specimens,
                matrix(data.names, data.values),
                "Scaled to unit size, rotated without reflection, and projected to the tangent space.",
            ),
        ]
        wireframe = shapes.wireframe
        plot = AlignedPlot(
            key="aligned", title="Aligned landmarks", wireframe=wireframe, aligned=fit.tangent,
            specimens=specimens, view=wireframe.first_view, numbers=landmarks.count <= 100,
        )  # fmt: skip
        furthest = int(fit.distances.argmax())
        lead = finding(
            "Specimens lie {distance} from the mean shape (root mean square Procrustes distance); "
            "{furthest} is furthest, at {largest}.",
            distance=np.sqrt(np.mean(fit.distances**2)),
            furthest=cases.names[furthest],
            largest=fit.distances[furthest],
        )  # fmt: skip
        aligned_names = coordinate_names("aligned", landmarks.count, landmarks.dimension)
        to_sheet = [
            cases.new_columns("Centroid sizes", ["centroid size"], sizes[:, None]),
            cases.new_columns("Aligned landmarks", aligned_names, data.values),
        ]
        return Report([lead], [plot], tables, notes, to_sheet)
