"""The mean or median of each group of rows, for numbers and for landmarks."""

import numpy as np

from gmdesk.core.arrays import Bools, Floats, Ints
from gmdesk.core.landmarks import DEFAULT_SET, LandmarkSet
from gmdesk.core.lazy import pandas
from gmdesk.core.sheet import Sheet
from gmdesk.core.words import count, listing
from gmdesk.numerics.consensus import can_fit, consensus, fit_onto, mean_shape, present
from gmdesk.numerics.curve_matching import common_tracing
from gmdesk.numerics.mirroring import reflected
from gmdesk.numerics.polylines import Polylines, is_traced


def of_groups(values: Floats, codes: Ints, statistic: str) -> Floats:
    """Of the values that each group has."""
    return np.asarray(pandas.DataFrame(values).groupby(codes).agg(statistic))


def averaged_shapes(sheet: Sheet, codes: Ints, statistic: str, notes: list[str]) -> dict[str, Floats]:
    """Landmarks are superimposed first: raw coordinates of specimens that lay differently have no mean.

    Traced curves move with the landmarks that they were digitised with.
    """
    points = {each.name: _comparable(sheet.coordinates(each), each) for each in sheet.landmark_sets}
    curves = [each for each in sheet.landmark_sets if each.role != "landmarks"]
    families = [[each] for each in sheet.landmark_sets if each.role == "landmarks" and each.name != DEFAULT_SET]
    families += filter(None, [[*(each for each in sheet.landmark_sets if each.name == DEFAULT_SET), *curves]])
    found: dict[str, Floats] = {}
    for family in families:
        guide, together = family[0], np.concatenate([points[each.name] for each in family], axis=1)
        in_use = np.setdiff1d(np.arange(guide.count), guide.left_out)
        fitted, mirrored = _fitted_within_groups(together, in_use, codes)
        means = of_groups(fitted.reshape(len(fitted), -1), codes, statistic)
        found.update(zip((column for each in family for column in each.column_ids), means.T, strict=True))
        lost = count(int(np.isnan(fitted[:, in_use]).all(axis=(1, 2)).sum()), "specimen")
        notes.append(
            f"For {listing(each.name for each in family)}, each row is the {statistic} of its superimposed "
            f"specimens, at their mean size{f', without {lost} with too few landmarks' * (lost[0] != '0')}."
        )
        if mirrored.any():
            notes.append(f"Mirror images were reflected first: {listing(sheet.names_of(np.flatnonzero(mirrored)))}.")
    return found


def _comparable(points: Floats, landmarks: LandmarkSet) -> Floats:
    """The points of a traced curve correspond only once they are evenly spaced."""
    if landmarks.role == "landmarks":
        return points
    even, whole, closed = np.full(points.shape, np.nan), is_traced(points), landmarks.role == "outline"
    if whole.any():
        line = Polylines.through(points[whole], closed)
        tracing = common_tracing(line, points[whole, :0], closed)
        even[whole] = tracing.evenly(line, landmarks.count + closed)[:, : landmarks.count]
    return even


def _fitted_within_groups(points: Floats, guiding: Ints, codes: Ints) -> tuple[Floats, Bools]:
    """Each specimen on its group's mean, at the group's mean size, and which ones were reflected for it."""
    whole = consensus(points[:, guiding])
    points, fitted = reflected(points, whole.mirrored), np.full(points.shape, np.nan)
    for code in np.unique(codes[whole.usable]).tolist():
        rows = np.flatnonzero(whole.usable & (codes == code))
        mean = mean_shape(points[rows][:, guiding])
        rows = rows[can_fit(points[rows][:, guiding], present(mean))]
        fits = fit_onto(mean, points[rows][:, guiding])
        own = (points[rows] - fits.origins) @ fits.maps + fits.targets
        sizes = np.sqrt(points.shape[2]) / np.linalg.norm(fits.maps, axis=(1, 2))
        # An average of shapes of one size is a little smaller than they are.
        shrunk = np.sqrt(np.nansum(np.nanmean(own[:, guiding[present(mean)]], axis=0) ** 2))
        fitted[rows] = own * sizes.mean() / shrunk
    return fitted, whole.mirrored
