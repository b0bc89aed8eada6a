from typing import Annotated

import numpy as np

from gmdesk.analyses.base import Analysis
from gmdesk.analyses.cases import Cases
from gmdesk.analyses.common_options import ColourBy, SeveralColumns
from gmdesk.analyses.scaling import check_scaling, dominance_notes
from gmdesk.analyses.score_plots import axis_names, axis_titles, score_plot, score_table, shape_axes
from gmdesk.core.options import Flag
from gmdesk.core.progress import Progress
from gmdesk.core.report import Report, Table, finding, matrix, numbers, shares, texts
from gmdesk.figures.bars import LoadingsPlot, ScreePlot
from gmdesk.figures.ordination import Biplot
from gmdesk.numerics.pca import principal_components


class Pca(Analysis):
    """Finds the few directions in which the specimens differ most, in measurements or in shape."""

    title = "Principal components (PCA)"
    synonyms = ("ordination", "biplot", "scree plot", "shape PCA", "eigenvalues")
    example = ("ape-skulls", {"columns": ["landmarks"], "group": "species"})

    columns: SeveralColumns
    group: ColourBy = None
    scale: Annotated[
        bool,
        Flag("Use the correlation matrix", help="Standardises the variables. Needed when they are in different units."),
    ] = False

    def report(self, cases: Cases, progress: Progress) -> Report:
        data, specimens = cases.matrix(self.columns), cases.specimens(self.group)
        check_scaling(data, self.scale)
        fit = principal_components(data.values, self.scale, data.dimensions)
        names = axis_names("PC", len(fit.eigenvalues))
        axes = axis_titles(names, fit.shares)

        plots = [score_plot(fit.scores, axes, specimens, shape_axes(data, fit.vectors))]
        if not data.shapes and len(names) > 1:
            plots.append(
                Biplot(
                    key="biplot", title="Biplot", values=fit.scores, axes=axes, specimens=specimens,
                    vectors=fit.vectors, variables=data.names,
                )
            )  # fmt: skip
        plots += [
            LoadingsPlot(key="loadings", title="Loadings", loadings=fit.vectors, variables=data.names, axes=names),
            ScreePlot(key="scree", title="Scree", shares=fit.shares),
        ]
        tables = [
            Table(
                "eigenvalues",
                "Eigenvalues",
                [
                    texts("Component", names),
                    numbers("Eigenvalue", fit.eigenvalues),
                    numbers("SD", np.sqrt(fit.eigenvalues)),
                    shares("Share", fit.shares),
                    shares("Cumulative", np.cumsum(fit.shares)),
                ],
                note=f"Of the {'correlation' if self.scale else 'covariance'} matrix"
                + (" of Procrustes tangent coordinates." if data.shapes else "."),
            ),
            Table(
                "loadings",
                "Loadings",
                [texts("Variable", data.names), *matrix(names, fit.vectors)],
                note="Eigenvectors of unit length. The sign of a component is arbitrary.",
            ),
            score_table(fit.scores, names, specimens),
        ]
        what = "shape variation" if data.shapes else "variance"
        if len(names) == 1:
            lead = finding(f"All of the {what} lies along one component.", pc1=1.0)
        else:
            said = f"PC1 holds {{pc1:share}} of the {what} and PC2 {{pc2:share}}, together {{both:share}}."
            lead = finding(said, pc1=fit.shares[0], pc2=fit.shares[1], both=fit.shares[:2].sum())
        scores = cases.new_columns("Scores", names, fit.scores)
        return Report([lead], plots, tables, dominance_notes(data, self.scale), [scores])
