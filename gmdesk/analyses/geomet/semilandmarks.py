from dataclasses import replace
from typing import Annotated, cast

import numpy as np

from gmdesk.analyses.base import Analysis
from gmdesk.analyses.cases import Cases
from gmdesk.analyses.common_options import ColourBy, Shape
from gmdesk.analyses.shared.multivariate.score_plots import specimen_table
from gmdesk.analyses.superimposing import Shapes, shapes_of
from gmdesk.core.arrays import Floats
from gmdesk.core.errors import InputError
from gmdesk.core.landmarks import DEFAULT_SET, SLIDING_NAMES, LandmarkSet, Sliding
from gmdesk.core.options import Choice
from gmdesk.core.progress import Progress, stage
from gmdesk.core.report import Plot, Report, Table, counts, finding, numbers, texts
from gmdesk.figures.shapes import AlignedPlot
from gmdesk.figures.sliding import SlidingPlot
from gmdesk.numerics.procrustes import poses
from gmdesk.numerics.sliding import MOST_LANDMARKS_FOR_BENDING, require_slidable

_MOST_COMPARED = 2000  # specimens whose distances are correlated


class Semilandmarks(Analysis):
    """Shows what sliding does to the semilandmarks of curves and surfaces, and compares the two criteria.

    Other analyses slide them by themselves, by the criterion that is chosen under Geomet > Edit landmarks.
    """

    title = "Slide semilandmarks"
    synonyms = ("sliding", "sliders", "bending energy", "curves", "surfaces", "tpsRelw")
    example = ("mouse-vertebrae", {"group": "group"})

    columns: Shape = (DEFAULT_SET,)
    group: ColourBy = None
    criterion: Annotated[
        str | None,
        Choice(
            "Minimise",
            {"bending": "Bending energy", "distance": "Procrustes distance", "both": "Each, and compare"},
            help="Automatic is what the landmark set uses in all other analyses.",
        ),
    ] = None

    def _ways(self, cases: Cases) -> list[LandmarkSet]:
        landmarks = cases.sheet.landmark_set(self.columns[0])
        assert landmarks
        usual = "distance" if landmarks.count > MOST_LANDMARKS_FOR_BENDING else "bending"
        chosen = self.criterion or (usual if landmarks.sliding == "none" else landmarks.sliding)
        return [
            replace(landmarks, sliding=cast(Sliding, way)) for way in (SLIDING_NAMES if chosen == "both" else [chosen])
        ]

    def check(self, cases: Cases) -> None:
        for way in self._ways(cases):
            if not way.slides:
                raise InputError(
                    f"{way.name} has no semilandmarks. Mark them under Geomet > Edit landmarks or make them with "
                    "Geomet > Resample curves, or give --sliders or --surface."
                )
            require_slidable(way)

    def report(self, cases: Cases, progress: Progress) -> Report:
        ways, specimens = self._ways(cases), cases.specimens(self.group)
        digitised = cases.sheet.coordinates(ways[0], cases.rows)
        before = shapes_of(digitised, replace(ways[0], sliding="none"))
        if not np.ptp(before.fit.tangent, axis=0).max() > 1e-12:
            raise InputError("All specimens have the same shape, so there is nothing for sliding to change.")
        after = {
            SLIDING_NAMES[way.sliding]: shapes_of(
                digitised, way, None, stage(progress, i / len(ways), (i + 1) / len(ways))
            )
            for i, way in enumerate(ways)
        }
        slid = {name: shapes.slid for name, shapes in after.items() if shapes.slid}
        fits = {
            "Not slid": before,
            **{name[0].upper() + name[1:]: each for name, each in after.items()},
        }
        variances = [float(each.fit.tangent.var(axis=0, ddof=1).sum()) for each in fits.values()]
        sliding = sorted({*(slider[1] for slider in ways[0].sliders), *ways[0].surface})
        moves = [
            np.linalg.norm((each.coordinates - digitised)[:, sliding], axis=2).mean(axis=1) / before.fit.sizes
            for each in slid.values()
        ]
        agreement = _agreement(list(fits.values()))
        findings = [
            finding(
                f"Sliding by {name} took the variance of shape from {{unslid_variance}} to {{{way.sliding}_variance}}.",
                unslid_variance=variances[0], **{f"{way.sliding}_variance": variance},
            )
            for name, way, variance in zip(after, ways, variances[1:], strict=True)
        ]  # fmt: skip
        if len(ways) > 1 and np.isfinite(agreement[1, 2]):
            findings.append(
                finding("The two give distances between specimens that correlate at {r}.", r=agreement[1, 2])
            )
        summary = [
            texts("Sliding", list(fits)),
            numbers("Procrustes variance", variances),
            numbers("r with not slid", agreement[0]),
            numbers("Mean move", [np.nan, *(move.mean() for move in moves)]),
            counts("Passes", [np.nan, *(each.passes for each in slid.values())]),
            numbers("Move in the last pass", [np.nan, *(each.last_move for each in slid.values())]),
        ]
        each_specimen = [
            *(numbers(f"Mean move ({name})", move) for name, move in zip(after, moves, strict=True)),
            *(
                numbers(f"Distance to mean ({name})", each.fit.distances)
                for name, each in {"not slid": before, **after}.items()
            ),
        ]
        tables = [
            Table(
                "sliding",
                "Before and after",
                summary,
                sideways=True,
                note="Moves are in centroid sizes; r is that of the distances between specimens.",
            ),
            specimen_table("specimens", "Specimens", specimens, each_specimen),
        ]
        frame = before.wireframe
        plots: list[Plot] = [
            SlidingPlot(
                key="moves", title="Before and after", wireframe=frame, names=specimens.names, ways=tuple(fits)[1:],
                before=_upright(digitised, digitised, frame.mean), view=frame.first_view,
                after=np.array([_upright(each.coordinates, digitised, frame.mean) for each in slid.values()]),
                sliding=np.array(sliding), specimen=int(moves[0].argmax()),
            ),
            *(
                AlignedPlot(
                    key=f"aligned_{each.landmarks.sliding}", title=name, wireframe=each.wireframe,
                    aligned=each.fit.tangent, specimens=specimens, view=frame.first_view, numbers=False,
                )
                for name, each in fits.items()
            ),
        ]  # fmt: skip
        to_sheet = [
            cases.new_shapes(
                f"Landmarks slid by {name}", f"slid_{way.sliding}", after[name], each.coordinates, tangent=False
            )
            for way, (name, each) in zip(ways, slid.items(), strict=True)
        ]  # fmt: skip
        first, *others = after.values()
        method = first.method + " For comparison, they were also slid to minimise the Procrustes distance." * len(
            others
        )
        notes = [_in_use(cases.sheet.landmark_set(self.columns[0]))]
        notes += ["To run a test both ways, send both to the sheet and choose each as its landmarks."] * len(others)
        return Report(findings, plots, tables, notes, new_columns=to_sheet, method=method)


def _in_use(landmarks: LandmarkSet | None) -> str:
    assert landmarks
    how = "do not slide them" if landmarks.sliding == "none" else f"slide by {SLIDING_NAMES[landmarks.sliding]}"
    return f"Other analyses {how}; that is set under Geomet > Edit landmarks."


def _upright(points: Floats, digitised: Floats, mean: Floats) -> Floats:
    """The points in the frame in which their specimen, as digitised, fits the mean."""
    centres, sizes, rotations = poses(mean, digitised)
    return np.asarray((points - centres) / sizes @ rotations)


def _agreement(fits: list[Shapes]) -> Floats:
    """The correlations between the fits' distances among specimens."""
    distances = []
    for each in fits:
        flat = each.fit.tangent.reshape(len(each.fit.tangent), -1)[:_MOST_COMPARED] - each.fit.mean.ravel()
        products = flat @ flat.T
        squares = np.diag(products)[:, None] + np.diag(products) - 2 * products
        distances.append(np.sqrt(np.maximum(squares[np.triu_indices(len(flat), 1)], 0)))
    with np.errstate(invalid="ignore", divide="ignore"):
        return np.asarray(np.corrcoef(distances))
