"""Hulls, ellipses, means and names for any figure that draws specimens as points."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from gmdesk.core.arrays import Floats, Ints
from gmdesk.core.groups import COLOURS, NO_GROUP, Level, Specimens
from gmdesk.core.marks import INK, PAPER, Figure, Key, Lines, Mark, Points, Polygons, Texts
from gmdesk.numerics.geometry import convex_hull, data_ellipse

PALE = 0.3
_MEAN_SIZE = 13


def has_clouds(figure: Figure) -> bool:
    """Whether specimens scatter along both axes, unlike in a box plot or a tree."""
    x, y = figure.x, figure.y
    alike = (bool(x.categories), x.visible) == (bool(y.categories), y.visible)
    return alike and bool(figure.specimen_points())


def with_overlays(figure: Figure, hulls: bool, ellipses: bool, means: bool, labels: bool) -> Figure:
    specimens, points = figure.specimens, figure.specimen_points()
    if specimens is None or not points:
        return figure
    marks, legend = list(figure.marks), figure.legend
    # Hollow points, such as projected specimens, are no part of their group's cloud.
    filled = [mark for mark in points if not mark.hollow] or points
    if (hulls or ellipses or means) and has_clouds(figure):
        first, drawn = marks.index(points[0]), {mark.colour for mark in filled}
        groups, named = list(_clouds(filled, specimens)), list[tuple[float, float, str]]()
        # Once colours repeat, the legend is little help: the means are named, over paler points.
        if many := means and len(groups) > len(COLOURS) and all(len(clouds) == 1 for _, clouds in groups):
            marks = [
                replace(mark, opacity=PALE) if isinstance(mark, Points) and mark in filled and not mark.hollow else mark
                for mark in marks
            ]
        looks = {(level.colour, level.symbol) for level, _ in specimens.split()}
        for level, clouds in groups:
            colour = level.colour if level.colour in drawn else filled[0].colour
            marks[first:first] = _outlines(clouds, colour, hulls, ellipses)
            if means:
                x, y = np.array([cloud.mean(axis=0) for cloud in clouds]).T
                size = _MEAN_SIZE if len(clouds) == 1 and not many else 8
                tips = (f"Mean of {level.name}" if level.name else "Mean",) * len(x)
                by_other = any(mark.colour == colour and (colour, mark.symbol) not in looks for mark in filled)
                symbol = "circle" if by_other else level.symbol
                marks.append(Points(x, y, PAPER, symbol, size=size + (4 if many else 6), opacity=0.9))
                marks.append(Points(x, y, INK, symbol, size=size + 3, opacity=1))
                marks.append(Points(x, y, colour, symbol, size=size - 1, opacity=1, tips=tips))
                named += [(x[0], y[0], level.name)] * many
        if named:
            across, up, names = zip(*named, strict=True)
            marks.append(Texts(np.array(across), np.array(up), names))
        legend += (Key("Mean", INK, "mean"),) * means
    if labels:
        xy, rows = _joined(points)
        rows, at = np.unique(rows, return_index=True)
        marks.append(Texts(xy[at, 0], xy[at, 1], tuple(specimens.names[row] for row in rows.tolist())))
    return replace(figure, marks=tuple(marks), legend=legend)


def _outlines(clouds: list[Floats], colour: str, hulls: bool, ellipses: bool) -> Iterator[Mark]:
    if hulls and (rings := tuple(convex_hull(cloud) for cloud in clouds if len(cloud) > 1)):
        yield Polygons(rings, colour, opacity=0.1)
    if ellipses and (paths := [data_ellipse(cloud) for cloud in clouds if len(cloud) > 2]):
        x, y = np.vstack([part for path in paths for part in (path, [(np.nan, np.nan)])]).T
        yield Lines(x, y, colour, width=1.5 if len(paths) == 1 else 1)


def _joined(points: list[Points]) -> tuple[Floats, Ints]:
    xy = np.vstack([np.column_stack([mark.x, mark.y]) for mark in points])
    return xy, np.concatenate([mark.rows for mark in points if mark.rows is not None])


def _clouds(points: list[Points], specimens: Specimens) -> Iterator[tuple[Level, list[Floats]]]:
    """Each group's points. Where a specimen has several, as landmarks, its k-th point is in the k-th cloud."""
    xy, rows = _joined(points)
    order = np.argsort(rows, kind="stable")
    nth = np.arange(len(rows)) - np.searchsorted(rows[order], rows[order])
    places = np.full((nth.max(initial=0) + 1, len(specimens), 2), np.nan)
    places[nth, rows[order]] = xy[order]
    for level, members in specimens.split():
        clouds = [own[np.isfinite(own).all(axis=1)] for own in places[:, members]]
        if level is not NO_GROUP and (clouds := [cloud for cloud in clouds if len(cloud)]):
            yield level, clouds
