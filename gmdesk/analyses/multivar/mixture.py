from collections.abc import Sequence
from itertools import product
from typing import Annotated

import numpy as np

from gmdesk.analyses.base import Analysis
from gmdesk.analyses.cases import Cases, Matrix
from gmdesk.analyses.common_options import Columns, Scale, Seed
from gmdesk.analyses.shared.multivariate.clusters import (
    COMPARED_WITH_GROUPS,
    Clustered,
    CompareWith,
    MostClusters,
    Starts,
    counts_to_try,
)
from gmdesk.analyses.shared.multivariate.scaling import check_scaling
from gmdesk.analyses.shared.multivariate.score_plots import specimen_table
from gmdesk.core.arrays import Floats
from gmdesk.core.errors import InputError
from gmdesk.core.groups import COLOURS
from gmdesk.core.limits import require_memory
from gmdesk.core.marks import Axis
from gmdesk.core.options import Choice, Number
from gmdesk.core.parallel import in_parallel
from gmdesk.core.progress import Progress
from gmdesk.core.report import Finding, Plot, Report, Table, counts, finding, matrix, numbers, shares, texts
from gmdesk.core.words import count
from gmdesk.figures.clusters import MixtureHistogram
from gmdesk.figures.curves import Curve, CurvesPlot
from gmdesk.figures.samples import Samples
from gmdesk.numerics.mixture import COVARIANCES, MixtureFit, Sample, converge, fit_mixture
from gmdesk.numerics.partitions import size_order
from gmdesk.numerics.pca import Components, principal_components

_ROWS_FOR_EACH_VARIABLE = 5
_MOST_COMPONENTS = 10
_DESCRIBED = {
    "equal-round": "round and equally wide",
    "round": "round, each with its own width",
    "diagonal": "each with its own variances and no correlations",
    "shared": "with one covariance matrix for all",
    "full": "each with its own covariance matrix",
}


class GaussianMixture(Analysis):
    """Asks whether the sample is a mix of normal populations, of how many, and who probably belongs to which."""

    title = "Mixture analysis"
    synonyms = ("Gaussian mixture", "model-based clustering", "mclust", "EM algorithm", "BIC")
    example = ("ape-skulls", {"columns": ["landmarks.size"], "group": "sex", "where": "species == 'Gorilla'"})
    fewest_rows = 5

    columns: Columns
    group: CompareWith = None
    clusters: Annotated[int | None, Number("Clusters", 1, 50, whole=True, unset="by BIC")] = None
    covariance: Annotated[
        str, Choice("Covariances", {"best": "Best by BIC", **COVARIANCES}, help="The shapes that clusters may have.")
    ] = "best"
    scale: Scale = False
    components: Annotated[
        int | None,
        Number("Principal components", 1, whole=True, rare=True, help="Fit this many instead of the variables."),
    ] = None
    most_clusters: MostClusters = 6
    starts: Starts = 20
    seed: Seed = 1

    def check(self, cases: Cases) -> None:
        counts_to_try(cases, self.clusters, self.most_clusters)

    def report(self, cases: Cases, progress: Progress) -> Report:
        data = cases.matrix(self.columns)
        check_scaling(data, self.scale)
        components = principal_components(data.values, self.scale, data.dimensions)
        basis, notes = self._basis(data, components)
        points = (data.values - components.mean) / components.scale @ basis
        ordered = points[np.argsort(cases.ids)]  # so that sorting the sheet changes no start
        fits = self._fits(cases, ordered, self._forms(basis), progress)
        best = fits[0]
        if not best.converged:
            notes.append(
                "The fit was still improving slowly when it stopped: the data barely tell these clusters apart."
            )

        memberships, k = best.mixture.expect(Sample(points))[1], len(best.mixture.weights)
        order = size_order(memberships.argmax(axis=0), cases.ids, k)
        memberships = memberships[order].T
        chosen = Clustered(cases.specimens(self.group), memberships.argmax(axis=1), k)
        back = basis * components.scale[:, None]
        means = components.mean + best.mixture.means[order] @ back.T
        covariances = np.broadcast_to(best.mixture.covariances, (k, *best.mixture.covariances.shape[1:]))[order]
        sds = np.sqrt(((back @ covariances) * back).sum(axis=2))
        agreement, cross_tables = chosen.against_groups() if k > 1 else ([], [])
        variables, weights = texts("Variable", data.names), best.mixture.weights[order]
        tables = [
            Table(
                "clusters",
                "Clusters",
                [texts("Cluster", chosen.names), shares("Proportion", weights), counts("n", chosen.sizes)],
                note="n counts the specimens for which this is the likeliest cluster.",
            ),
            Table("means", "Means", [variables, *matrix(chosen.names, means.T)]),
            Table(
                "sds",
                "Standard deviations",
                [variables, *matrix(chosen.names, sds.T)],
                note="Maximum-likelihood estimates"
                + (", within the components that were fitted." if basis.shape[1] < len(basis) else "."),
            ),
            *cross_tables,
            _model_table(fits),
            specimen_table(
                "membership",
                "Specimens",
                chosen.specimens,
                [counts("Cluster", chosen.labels + 1), *matrix(chosen.names, memberships, "share")],
            ),
        ]
        if len(data.names) == 1:
            samples = Samples(data.values, data.names, chosen.by_cluster)
            lead: Plot = MixtureHistogram(
                key="clusters", title="Clusters", samples=samples, weights=weights, means=means[:, 0], sds=sds[:, 0]
            )
        else:
            lead = chosen.scatter(data, components, means, (back, covariances))
        probabilities = [f"probability of {name.lower()}" for name in chosen.names]
        return Report(
            [*self._findings(fits), *agreement],
            [lead, _bic_plot(fits)],
            tables,
            notes,
            [chosen.new_columns(), cases.new_columns("Probabilities", probabilities, memberships)],
            method=self._method_text(
                fits, None if np.array_equal(basis, np.eye(len(basis))) else basis.shape[1], bool(agreement)
            ),
        )

    def _method_text(self, fits: Sequence[MixtureFit], components: int | None, compared: bool) -> str:
        data = "standardised variables" if self.scale else "variables"
        data = f"first {count(components, 'principal component')} of the {data}" if components else data
        free = ["the number of clusters"] * (not self.clusters) + ["the form of the covariances"] * (
            self.covariance == "best"
        )
        tried = sorted({len(fit.memberships) for fit in fits})
        return (
            f"Gaussian mixtures of up to {count(tried[-1], 'cluster')} were fitted to the {data} by the EM algorithm, "
            f"from {count(self.starts, 'start')} each (Fraley and Raftery 2002). The reported model had "
            f"{count(len(fits[0].memberships), 'cluster')} (covariances: {COVARIANCES[fits[0].form].lower()})"
            + f", with {' and '.join(free)} chosen by BIC" * bool(free)
            + f"; {COMPARED_WITH_GROUPS}" * compared
            + "."
        )

    def _basis(self, data: Matrix, components: Components) -> tuple[Floats, list[str]]:
        """Variables x dimensions: the variables themselves if they can all be fitted, or else leading components."""
        (n, p), rank = data.values.shape, len(components.eigenvalues)
        room = max(min(2, p), n // _ROWS_FOR_EACH_VARIABLE)
        if not self.components and rank == p <= room:
            return np.eye(p), []
        kept = min(rank, self.components or (rank if rank <= room and not data.shapes else min(room, _MOST_COMPONENTS)))
        why = "" if self.components or data.shapes else f"The {p} variables have rank {rank} in {n} specimens. "
        return components.vectors[:, :kept], [
            f"{why}The mixture was fitted to the first {count(kept, 'principal component')}, with "
            f"{components.shares[:kept].sum():.0%} of the variance."
        ]

    def _forms(self, basis: Floats) -> list[str]:
        if basis.shape[1] == 1:
            return ["shared", "full"] if self.covariance == "best" else [self.covariance]
        # Components are made to be uncorrelated, so one such cluster would fit all correlations without paying in BIC.
        rotated = not np.array_equal(basis, np.eye(len(basis)))
        if rotated and self.covariance == "diagonal":
            raise InputError(
                "These data are fitted as principal components, which are made to be uncorrelated, so BIC cannot "
                "judge uncorrelated clusters; choose other covariances."
            )
        usual = [form for form in COVARIANCES if not (rotated and form == "diagonal")]
        return usual if self.covariance == "best" else [self.covariance]

    def _fits(self, cases: Cases, points: Floats, forms: Sequence[str], progress: Progress) -> list[MixtureFit]:
        """The chosen one first, then the others by BIC."""
        tried = sorted({1, *counts_to_try(cases, self.clusters, self.most_clusters)})
        require_memory(
            8.0 * len(points) * (3 * points.shape[1] * max(tried) + sum(tried) * len(forms)),
            f"A mixture of {len(points):,} rows",
            "try fewer clusters or fewer principal components",
        )
        models, sample = list(product(tried, forms)), Sample(points)
        found = in_parallel(
            lambda model: fit_mixture(sample, *model, self.starts, self.seed), models, len(models), progress
        )
        fits = [fit for fit in found if fit]
        while wanted := [fit for fit in fits if self.clusters in (None, len(fit.memberships))]:
            best = min(wanted, key=lambda fit: round(fit.bic, 6))
            fits.remove(best)
            if polished := converge(sample, [best.mixture], 1e-14, rounds=max(100, 1_000_000 // len(points)))[0]:
                return [polished, *sorted(fits, key=lambda fit: round(fit.bic, 6))]
        raise InputError(
            "In every such mixture a cluster shrank to a few specimens or to identical values; "
            "ask for fewer clusters or principal components, or for simpler covariances."
        )

    def _findings(self, fits: Sequence[MixtureFit]) -> list[Finding]:
        best, k = fits[0], len(fits[0].memberships)
        described = _DESCRIBED[best.form]
        if best.mixture.means.shape[1] == 1:
            described = "with equal SDs" if best.form in ("shared", "equal-round") else "each with its own SD"
        if self.clusters:
            said = (
                "One normal distribution was fitted." if k == 1 else f"{{clusters}} clusters were fitted, {described}."
            )
        elif k == 1:
            said = "By BIC, one normal distribution describes the sample best: there is no sign of a mixture."
        else:
            said = f"By BIC, the sample is best described as {{clusters}} clusters, {described}."
        findings = [finding(said, clusters=k, covariance=best.form, bic=best.bic, log_likelihood=best.log_likelihood)]
        if rival := next((fit for fit in fits if len(fit.memberships) != k), None):
            gap, other = rival.bic - best.bic, len(rival.memberships)
            verdict = "better" if gap < 0 else "worse, which is too little to choose by" if gap < 2 else "worse"
            said = f"The best model with {{rival}} cluster{'s' * (other > 1)} has a BIC that is {{bic_gap}} {verdict}."
            findings.append(finding(said, rival=other, bic_gap=abs(gap)))
        return findings


def _model_table(fits: Sequence[MixtureFit]) -> Table:
    bics = np.array([fit.bic for fit in fits])
    return Table(
        "models",
        "Models",
        [
            counts("Clusters", [len(fit.memberships) for fit in fits]),
            texts("Covariances", [COVARIANCES[fit.form] for fit in fits]),
            counts("Parameters", [fit.parameters for fit in fits]),
            numbers("Log-likelihood", [fit.log_likelihood for fit in fits]),
            numbers("BIC", bics),
            numbers("Above the best", (bics - bics.min()).round(8)),
        ],
        note="The model that is shown comes first; a lower BIC is better. One that is missing had a cluster collapse. "
        "A skewed sample can also need several normal clusters, without holding several populations.",
    )


def _bic_plot(fits: Sequence[MixtureFit]) -> Plot:
    curves = []
    for colour, (form, name) in zip(COLOURS, COVARIANCES.items(), strict=False):
        if own := sorted((len(fit.memberships), fit.bic) for fit in fits if fit.form == form):
            x, y = np.array(own).T
            curves.append(Curve(name, x, y, "dotted line", colour))
    return CurvesPlot(
        key="bic", title="BIC", curves=tuple(curves), x=Axis("Number of clusters", whole=True),
        y=Axis("BIC (lower is better)"), x_guides=(len(fits[0].memberships),),
    )  # fmt: skip
