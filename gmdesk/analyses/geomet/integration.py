from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from gmdesk.analyses.cases import Cases
from gmdesk.analyses.common_options import ColourBy, Confidence, Permutations, Seed
from gmdesk.analyses.shared.landmarks.module_inputs import Modules, OfModules
from gmdesk.analyses.shared.multivariate.multivariate_parts import null_plot
from gmdesk.analyses.shared.multivariate.score_plots import axis_names, score_table
from gmdesk.analyses.shared.samples.comparison_tables import p_fields, verdict
from gmdesk.analyses.superimposing import Shapes
from gmdesk.core.arrays import Bools, Floats, Ints
from gmdesk.core.groups import Specimens
from gmdesk.core.progress import Progress, stage
from gmdesk.core.report import Finding, Plot, Report, Table, finding, matrix, numbers, shares, texts
from gmdesk.core.words import distinct, listing
from gmdesk.figures.ordination import ScorePlot
from gmdesk.figures.shape_changes import ShapeChange, shape_plot
from gmdesk.figures.shapes import ShapeAxes
from gmdesk.numerics.inference import holm
from gmdesk.numerics.permutation import Null
from gmdesk.numerics.pls import TwoBlocks, permute_first_pair, require_first_pairs, two_blocks, validated_correlation
from gmdesk.numerics.procrustes import superimpose
from gmdesk.numerics.standard_deviate import standard_deviate

_AXES_OF_ONE_PAIR, _AXES_OF_EACH_PAIR = 10, 3


@dataclass(frozen=True, eq=False)
class _Pair:
    fit: TwoBlocks
    null: Null  # of r
    validated: tuple[float, float, float]  # r in specimens left out of the fit, and its limits


class Integration(OfModules):
    """How strongly, and in what way, do parts of one structure vary together, such as the face and the vault?"""

    title = "Integration (PLS of modules)"
    synonyms = ("integration.test", "PLS within a configuration", "morphological integration")
    heeded_settings = ("modules",)
    example = ("simulated-crania", {"group": "sex"})

    group: ColourBy = None
    confidence: Confidence = 0.95
    permutations: Permutations = 9999
    seed: Seed = 1

    def report(self, cases: Cases, progress: Progress) -> Report:
        shapes, specimens = cases.shapes(self.columns[0]), cases.specimens(self.group)
        modules = Modules.of(shapes.landmarks)
        deviations = self.varying_deviations(cases, modules)
        # Ranking the specimens by the data keeps the tests the same whatever their order.
        order = np.argsort(np.linalg.norm(deviations, axis=(1, 2)), kind="stable")
        blocks = [deviations[:, modules.codes == code] for code in range(len(modules.names))]
        own_shapes = [self._own_shape(cases, modules.codes == code) for code in range(len(blocks))]
        pairs = [(each[first], each[second]) for each in (blocks, own_shapes) for first, second in modules.pairs]
        both = self._pairs(cases, pairs, order, progress)
        joint, apart = both[: len(modules.pairs)], both[len(modules.pairs) :]
        notes = modules.notes(shapes.landmarks)
        if shapeless := [name for name, own in zip(modules.names, own_shapes, strict=True) if own is None]:
            notes.append(
                "A module needs three landmarks that vary among themselves to have a shape of its own, so these have "
                f"no strict test: {listing(shapeless)}."
            )
        joint_note = (
            "Includes how the modules lie against each other. The shared fit makes even independent modules covary, "
            "so these p-values are too small."
        )
        apart_note = "Only the modules' own shapes count, not their size or position. This is the strict test."
        tables = [self._table("joint", "Modules in one superimposition", modules, joint, joint_note)]
        if any(apart):
            tables.insert(0, self._table("separate", "Modules superimposed separately", modules, apart, apart_note))
        fits = [pair.fit for pair in joint if pair]
        plots, more, names, scores = _axes(shapes, modules, fits, np.argsort(order), specimens)
        nulls = {
            f"{name}, {fitted}": pair.null
            for fitted, pairs in (("separate fits", apart), ("one fit", joint))
            for name, pair in zip(distinct(modules.pair_names), pairs, strict=True)
            if pair
        }
        plots += [modules.plot(shapes), null_plot("r", nulls)]
        method = (
            f"Integration of the landmarks in {modules.described()} was measured{' for each pair' * (len(joint) > 1)} "
            f"by two-block partial least squares (Rohlf and Corti 2000; Bookstein et al. 2003){self.removed}, within "
            f"the joint superimposition{' and with each module superimposed separately' * any(apart)} (Klingenberg "
            "2009). The correlation of the first pair of axes was tested by permuting the specimens of one module"
            f"{' within groups' * bool(self.within)}, with the effect size Z (Adams and Collyer 2016)."
        )
        to_sheet = [cases.new_columns("Scores", names, scores)]
        return Report(self._findings(modules, joint, apart), plots, tables + more, notes, to_sheet, method=method)

    def _own_shape(self, cases: Cases, points: Bools) -> Floats | None:
        coordinates = cases.coordinates(self.columns[0])[:, points]
        if points.sum() < 3 or not np.ptp(coordinates, axis=1).any(axis=1).all():
            return None
        deviations = self.deviations(cases, superimpose(coordinates).tangent)
        return deviations if np.abs(deviations).max() > 1e-10 else None

    def _pairs(
        self, cases: Cases, pairs: Sequence[tuple[Floats | None, Floats | None]], order: Ints, progress: Progress
    ) -> list[_Pair | None]:
        strata = cases.groups(self.within).codes[order] if self.within else None

        def flat(block: Floats) -> Floats:
            return block[order].reshape(len(order), -1)

        whole = {at: (x, y) for at, (x, y) in enumerate(pairs) if x is not None and y is not None}
        fits = {at: two_blocks(flat(x), flat(y)) for at, (x, y) in whole.items()}
        require_first_pairs(list(fits.values()), self.permutations)
        found: list[_Pair | None] = [None] * len(pairs)
        for done, (at, (x, y)) in enumerate(whole.items()):
            part = stage(progress, done / len(whole), (done + 1) / len(whole))
            null = permute_first_pair(fits[at], self.permutations, self.seed, part, strata)
            validated = validated_correlation(flat(x), flat(y), (False, False), self.seed, self.confidence)
            found[at] = _Pair(fits[at], null, validated or (np.nan, np.nan, np.nan))
        return found

    def _table(self, key: str, title: str, modules: Modules, pairs: list[_Pair | None], note: str) -> Table:
        values = np.full((len(pairs), 8), np.nan)
        for row, pair in zip(values, pairs, strict=True):
            if pair:
                null = pair.null
                row[:4] = pair.fit.correlations[0], null.values.mean(), standard_deviate(null), null.p()
                row[4:] = *pair.validated, pair.fit.rv
        fields = [
            *modules.pair_fields(),
            *matrix(("r", "r by chance", "Z"), values[:, :3]),
            *p_fields(values[:, 3]),
            *matrix(("Validated r", "CI lower", "CI upper", "RV"), values[:, 4:]),
        ]
        note += " The validated r is of specimens left out of the search for the axes, with its approximate "
        return Table(key, title, fields, note=f"{note}{100 * self.confidence:g}% interval.")

    def _findings(self, modules: Modules, joint: list[_Pair | None], apart: list[_Pair | None]) -> list[Finding]:
        nulls = [pair.null for pair in joint if pair]
        strict = [pair.null for pair in apart if pair]
        if len(nulls) == 1:
            names = dict(zip(("first", "second"), modules.names, strict=True))
            said = "In one superimposition, where their relative position counts too, {first} and {second} correlate "
            said += "at r = {r} on the first pair of axes, against {r_by_chance} by chance."
            together = finding(said, **names, r=nulls[0].observed, r_by_chance=nulls[0].values.mean(), p=nulls[0].p())
            if not strict:
                return [together]
            (null,) = strict
            covary = verdict(null.p(), self.confidence, "covary", "do not clearly covary")
            lead = finding(
                f"The shapes of {{first}} and {{second}} {covary}: superimposed separately, r = {{separate_r}}, "
                "against {separate_r_by_chance} by chance ({separate_p:p}).",
                **names, separate_r=null.observed, separate_r_by_chance=null.values.mean(), separate_p=null.p(),
            )  # fmt: skip
            return [lead, together]
        r = np.array([null.observed for null in nulls])
        together = finding(
            "In one superimposition, where their relative positions count too, the pairs have a mean r of {r}, "
            "against {r_by_chance} by chance; {strongest} have the highest, {highest_r}.",
            r=r.mean(), r_by_chance=np.mean([null.values.mean() for null in nulls]),
            strongest=modules.pair_names[r.argmax()], highest_r=r.max(),
        )  # fmt: skip
        alpha = round(1 - self.confidence, 12)
        lead = finding(
            "Shapes covary in {covarying} of {pairs} pairs of modules (superimposed separately, Holm-adjusted p below "
            "{alpha:level}).",
            covarying=int(np.sum(holm([null.p() for null in strict]) < alpha)), pairs=len(strict), alpha=alpha,
        )  # fmt: skip
        return [lead, together] if strict else [together]


def _axes(
    shapes: Shapes, modules: Modules, fits: list[TwoBlocks], rows: Ints, specimens: Specimens
) -> tuple[list[Plot], list[Table], list[str], Floats]:
    """The figures and tables of the joint fit's axes, and the scores with their names."""
    frame, most = shapes.wireframe, _AXES_OF_ONE_PAIR if len(fits) == 1 else _AXES_OF_EACH_PAIR
    names, scores, directions, changes = [], [], [], []
    for fit, pair, title in zip(fits, modules.pairs, modules.pair_names, strict=True):
        for axis, name in enumerate(axis_names("PLS", min(most, len(fit.singular)))):
            both, spreads = np.zeros(frame.mean.shape), []
            for block, (own, other) in enumerate((pair, pair[::-1])):
                direction = np.zeros(frame.mean.shape)
                direction[modules.codes == own] = fit.vectors[block][:, axis].reshape(-1, shapes.landmarks.dimension)
                names.append(f"{name} {modules.names[own]}" + f" (with {modules.names[other]})" * (len(fits) > 1))
                scores.append(fit.scores[block][rows, axis])
                directions.append(direction.ravel())
                spreads.append(scores[-1].std(ddof=1))
                both += direction * spreads[-1]  # each module moves as far as its own scores spread
            changes.append(ShapeChange.along(f"{name} of {title} (SD)", both, -2, 2))
    names, values = distinct(names), np.column_stack(scores)
    plot = ScorePlot(
        key="scores", title="Scores", values=values, axes=tuple(names), specimens=specimens, equal_scales=False,
        shapes=ShapeAxes(frame, np.array(directions)), view=frame.first_view,
    )  # fmt: skip
    sizes = [len(fit.singular) for fit in fits]
    fields = [
        *(replace(field, values=tuple(np.repeat(field.values, sizes).tolist())) for field in modules.pair_fields()),
        texts("Axes", [name for size in sizes for name in axis_names("PLS", size)]),
        numbers("Singular value", np.concatenate([fit.singular for fit in fits])),
        shares("Share", np.concatenate([fit.shares for fit in fits])),
        numbers("r", np.concatenate([fit.correlations for fit in fits])),
    ]
    note = "In one superimposition. Shares are of the squared covariance between the two modules."
    tables = [Table("axes", "Pairs of axes", fields, note=note), score_table(values, names, specimens)]
    return [plot, shape_plot("shapes", "Shapes", frame, changes)], tables, names, values
