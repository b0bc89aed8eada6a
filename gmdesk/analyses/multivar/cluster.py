import math
from typing import Annotated

import numpy as np

from gmdesk.analyses.base import Analysis
from gmdesk.analyses.cases import Cases
from gmdesk.analyses.common_options import ColourBy, Columns, Scale
from gmdesk.analyses.scaling import check_scaling, dominance_notes
from gmdesk.core.errors import InputError
from gmdesk.core.options import Choice
from gmdesk.core.progress import Progress
from gmdesk.core.report import Report, Table, counts, finding, numbers, texts
from gmdesk.figures.dendrogram import Dendrogram
from gmdesk.numerics.distances import METRICS, space_for
from gmdesk.numerics.hierarchy import agglomerate, cophenetic_correlation

LINKAGES = {
    "average": "Average (UPGMA)",
    "ward": "Ward's method",
    "complete": "Complete",
    "single": "Single",
    "centroid": "Centroid",
}


class Cluster(Analysis):
    """Joins the most similar specimens step by step into a tree."""

    title = "Cluster analysis"
    synonyms = ("hierarchical clustering", "dendrogram", "UPGMA", "Ward", "classical clustering", "paired group")
    example = ("macaque-skulls", {"columns": ["landmarks"], "group": "sex"})

    columns: Columns
    group: ColourBy = None
    linkage: Annotated[str, Choice("Linkage", LINKAGES)] = "average"
    metric: Annotated[str, Choice("Distance", METRICS)] = "euclidean"
    scale: Scale = False

    def check(self, cases: Cases) -> None:
        if self.linkage in ("ward", "centroid") and self.metric not in ("euclidean", "mahalanobis"):
            raise InputError(
                f"{self.linkage.capitalize()} linkage holds only for Euclidean or Mahalanobis distances; "
                f"use average linkage with {self.metric}."
            )

    def report(self, cases: Cases, progress: Progress) -> Report:
        data, specimens = cases.matrix(self.columns), cases.specimens(self.group)
        check_scaling(data, self.scale)
        values = data.values
        if self.scale:
            values = (values - values.mean(axis=0)) / values.std(axis=0, ddof=1)
        space = space_for(values, self.metric, cases.names)
        tree = agglomerate(space, self.linkage)
        correlation = cophenetic_correlation(space, tree.merges, progress)

        n = len(cases)
        nodes = [*cases.names, *(f"step {step}" for step in range(1, n))]
        left, right = tree.merges[:, :2].astype(int).T.tolist()
        table = Table(
            "merges",
            "Merges",
            [
                counts("Step", np.arange(1, n)),
                texts("Joins", [nodes[node] for node in left]),
                texts("With", [nodes[node] for node in right]),
                numbers("Height", tree.merges[:, 2]),
                counts("Size", tree.merges[:, 3]),
            ],
            note=f"{LINKAGES[self.linkage]}, on {METRICS[self.metric]} distances.",
        )
        notes = dominance_notes(data, self.scale or self.metric not in ("euclidean", "manhattan"))
        if tree.tied:
            notes.append("Some distances are tied, so the rows in another order could give another tree.")
        if math.isnan(correlation):
            lead = finding("All specimens join at one height, so the tree shows no clusters.")
        else:
            said = "The tree keeps the distances between specimens with a cophenetic correlation of {cophenetic}."
            lead = finding(said, cophenetic=correlation)
        height = "Ward distance" if self.linkage == "ward" else f"{METRICS[self.metric]} distance"
        plot = Dendrogram(
            key="dendrogram", title="Dendrogram", merges=tree.merges, specimens=specimens, distance=height
        )
        return Report([lead], [plot], [table], notes)
