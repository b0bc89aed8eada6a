"""The part of a report on observer error that is about a landmark set."""

from collections.abc import Sequence

import numpy as np

from gmdesk.analyses.shared.casework.error_reports import Parts, by_comparison, place_of
from gmdesk.analyses.shared.casework.repeats import Repeated, Repeats, Sessions
from gmdesk.analyses.shared.casework.shape_bias import Testing, add_shape_bias
from gmdesk.core.arrays import Floats
from gmdesk.core.errors import InputError
from gmdesk.core.report import Table, counts, finding, numbers, shares, texts
from gmdesk.core.sheet import centroid_sizes
from gmdesk.core.words import count, listing, quoted
from gmdesk.figures.agreement import ByComparison
from gmdesk.figures.shapes import AlignedPlot, Wireframe
from gmdesk.numerics import agreement
from gmdesk.numerics.inference import sd_interval
from gmdesk.numerics.procrustes import superimpose

_SLIP_TIMES = 3


def add_landmarks(
    parts: Parts, repeats: Repeats, shape: Repeated, scaled: bool, confidence: float, testing: Testing
) -> list[Sessions]:
    """Returns the centroid sizes, which are one more measurement. Without `scaled`, some rows are in pixels."""
    landmarks, flat = shape.landmarks, shape.values.reshape(-1, *shape.values.shape[3:])
    assert landmarks is not None
    sizes = centroid_sizes(flat)
    whole = sizes > 0
    sizes[~whole] = np.nan
    if partly := int((~whole & ~np.isnan(flat).all(axis=(1, 2))).sum()):
        parts.notes.append(f"Left out of {shape.name} for missing landmarks: {count(partly, 'configuration')}.")
    of_size = repeats.sessions(f"{shape.name}.size", sizes.reshape(shape.values.shape[:3]))
    if not of_size:
        raise InputError(
            f"Fewer than two specimens have all of {quoted(shape.name)} twice; estimate or leave out the rest."
        )
    fit, aligned = superimpose(flat[whole]), np.full(flat.shape, np.nan)
    if np.ptp(fit.tangent, axis=0).max() < 1e-12:
        raise InputError("All specimens have the same shape, so there is no variation to analyse.")
    aligned[whole] = fit.tangent
    owners = np.flatnonzero(whole) // (len(flat) // len(shape.values))
    if fit.mirrored.any():
        names = listing(dict.fromkeys(repeats.specimens.names[row] for row in owners[fit.mirrored].tolist()))
        parts.notes.append(f"Probably mirror images, which count as very large errors: some repeats of {names}.")
    rows = repeats.sessions(shape.name, aligned.reshape(shape.values.shape))
    scatters = [agreement.scatter(each.table) for each in rows]
    in_units = []
    for each, size in zip(rows, of_size, strict=True):
        factor = np.nanmean(size.table, axis=1)[:, None, None, None] if scaled else 1.0
        own = agreement.scatter(each.table * factor)
        # A landmark's distance from its mean has a degree of freedom for each axis.
        axes = landmarks.dimension
        in_units.append(sd_interval(axes * own.within.sum(axis=1), axes * own.df, confidence))
        if scaled:
            parts.add_error(each, float(own.within.sum()), own.df * fit.dimensions)
    errors, unit = np.vstack(in_units), "the unit of the coordinates" if scaled else "Procrustes units"
    comparisons = [each.comparison for each in rows for _ in landmarks.labels]
    labels, repeatability = landmarks.labels * len(rows), np.array([each.repeatability for each in scatters])
    key = "" if not any(table.key == "repeatability" for table in parts.tables) else f"_{len(parts.tables)}"
    fields = [
        texts("Comparison", [each.comparison for each in rows]),
        counts("n", [each.specimens for each in scatters]),
        numbers("Repeatability", repeatability),
        numbers("MS specimens", [e.among.sum() / (e.specimens - 1) / fit.dimensions for e in scatters]),
        numbers("MS error", [each.within.sum() / each.df / fit.dimensions for each in scatters]),
    ]
    note = "The share of shape variance that is between specimens, from Procrustes mean squares (MS)."
    parts.tables.append(Table("repeatability" + key, f"Repeatability of {shape.name}", fields, note=note))
    squares = np.array([each.within.sum(axis=1) for each in scatters])
    fields = [
        texts("Landmark", labels),
        texts("Comparison", comparisons),
        numbers("Error", errors[:, 0]),
        shares("Share of all error", (squares / np.maximum(squares.sum(axis=1, keepdims=True), 1e-300)).ravel()),
    ]
    note = (
        f"The root mean square distance of a landmark from its true place, in {unit}. Superimposing spreads one "
        "landmark's error a little over the others."
    )
    parts.tables.append(Table("landmarks" + key, "The error of each landmark", fields, note=note))
    if np.isfinite(repeatability).any():
        said = "The repeatability of shape is " + "at least " * (len(rows) > 1) + "{repeatability:share}; "
        worst = labels[int(errors[:, 0].argmax())]
        parts.findings.append(
            finding(
                said + "landmark {landmark} has the largest error.",
                repeatability=np.nanmin(repeatability),
                landmark=worst,
            )
        )
    cells = aligned.reshape(len(shape.values), -1, *fit.mean.shape)
    repeated = whole.reshape(cells.shape[:2]).sum(axis=1)[owners] > 1
    means = np.nansum(cells, axis=1)[owners] / np.bincount(owners)[owners, None, None]
    wireframe = Wireframe.of(fit.mean, landmarks)
    specimens = repeats.specimens.take(owners[repeated])
    off = ((fit.tangent - means)[repeated] ** 2).sum(axis=2)
    parts.notes += _slip_notes(off, specimens.names, landmarks.labels)
    sets = by_comparison(comparisons, labels, errors)
    parts.plots += [
        AlignedPlot(
            key="scatter" + key, title="Scatter of repeats", wireframe=wireframe, specimens=specimens,
            aligned=(fit.mean + fit.tangent - means)[repeated], view=wireframe.first_view,
            numbers=landmarks.count <= 100,
        ),
        ByComparison(
            key="landmarks" + key, title="Error by landmark", sets=sets,
            quantity="Error", confidence=confidence, variable=place_of(comparisons[int(errors[:, 0].argmax())], sets),
        ),
    ]  # fmt: skip
    parts.methods.append(
        "All repeats were superimposed together by generalised Procrustes analysis (Gower 1975; Rohlf and Slice 1990), "
        "and repeatability was the share of variance among specimens in a one-way Procrustes ANOVA (Fruciano 2016)."
    )
    add_shape_bias(parts, rows, landmarks.labels, key, testing)
    return of_size if scaled else []


def _slip_notes(squares: Floats, owners: Sequence[str], labels: Sequence[str]) -> list[str]:
    """`squares` are repeats x landmarks, about each specimen's mean. A swap would be averaged into its shape."""
    totals = squares.sum(axis=1)
    usual, slips = np.median(totals), dict[str, str]()
    for row in np.argsort(-totals).tolist():
        if totals[row] > _SLIP_TIMES**2 * usual > 1e-20:
            slips.setdefault(owners[row], labels[int(squares[row].argmax())])
    named = listing((f"{name} (most at landmark {label})" for name, label in slips.items()), 5)
    return [f"Look for slips where the repeats differ over {_SLIP_TIMES} times as much as usual: {named}."] * bool(
        slips
    )
