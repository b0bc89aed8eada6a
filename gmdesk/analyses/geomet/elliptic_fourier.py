from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np

from gmdesk.analyses.base import Analysis
from gmdesk.analyses.cases import Cases, Matrix
from gmdesk.analyses.common_options import ColourBy, Shape
from gmdesk.analyses.shared.landmarks.outline_columns import MOST_HARMONICS, coefficient_names, with_outlines
from gmdesk.analyses.shared.landmarks.raw_landmarks import RawLandmarks, without
from gmdesk.analyses.shared.multivariate.ordination import Ordination
from gmdesk.analyses.shared.multivariate.score_plots import specimen_table
from gmdesk.core.arrays import Bools, Floats
from gmdesk.core.column import Column
from gmdesk.core.errors import InputError
from gmdesk.core.landmarks import DEFAULT_SET
from gmdesk.core.options import Choice, Number
from gmdesk.core.progress import Progress, stage
from gmdesk.core.report import Plot, Report, Table, counts, finding, matrix, numbers, shares
from gmdesk.core.sheet import Sheet
from gmdesk.core.words import count, listing
from gmdesk.figures.outlines import PowerPlot, Reconstructions, StackedOutlines
from gmdesk.numerics.consensus import can_fit, lengths, present
from gmdesk.numerics.fourier import Normalised, anticlockwise, normalise, power, signed_area, transform
from gmdesk.numerics.pca import principal_components

ALIGNMENTS = {
    "best-fit": "Best fit to the mean",
    "first-point": "First point, which is homologous",
    "ellipse": "First ellipse (Kuhl and Giardina)",
}
_SIZE = "size by the root mean square of the first ellipse's semi-axes"
_ALIGNED = {
    "best-fit": f"{_SIZE}, and for rotation and starting point by least-squares fit to their mean",
    "first-point": f"{_SIZE} and rotated to their mean by least squares, keeping the first point",
    "ellipse": "size, rotation and starting point by the first ellipse, whose ends were matched by similarity of shape",
}
_ENOUGH_POWER = 0.99


class EllipticFourier(Analysis):
    """Describes closed 2D outlines by harmonics, whose coefficients can be analysed like measurements."""

    title = "Elliptic Fourier analysis"
    synonyms = ("EFA", "outlines", "efourier", "elliptical Fourier descriptors", "harmonic power", "contours")
    gaps = "kept"  # outlines differ in their number of points
    fewest_rows = 1
    example = ("mouse-vertebrae", {"group": "group"})

    columns: Shape = (DEFAULT_SET,)
    group: ColourBy = None
    harmonics: Annotated[
        int | None,
        Number("Harmonics", 1, MOST_HARMONICS, whole=True, help="Automatic keeps 99% of the power beyond the first."),
    ] = None
    align: Annotated[str, Choice("Align by", ALIGNMENTS)] = "best-fit"

    @classmethod
    def prefilled(cls, sheet: Sheet, values: dict[str, Any], selected: Sequence[Column]) -> dict[str, Any]:
        outlines = [each.name for each in sheet.landmark_sets if each.role == "outline"]
        return {**values, "columns": outlines[:1]} if outlines and not selected else values

    def cases(self, sheet: Sheet) -> Cases:
        cases = super().cases(sheet)
        raw = RawLandmarks.of(cases, self.columns[0])
        if raw.landmarks.dimension != 2:
            raise InputError(f"Elliptic Fourier analysis takes 2D outlines, but {raw.landmarks.name} is in 3D.")
        traced = [
            each.name for each in sheet.landmark_sets if each.role == "outline" and each.count > raw.landmarks.count
        ]
        if traced and raw.landmarks.role == "landmarks":
            raise InputError(f"{raw.landmarks.name} holds single points; set --columns to the outline, {traced[0]}.")
        has = present(raw.coordinates)
        # A traced outline may end early, but a gap within it, or a missing landmark, would cut a corner.
        broken = ~has.all(axis=1) if raw.landmarks.role == "landmarks" else (has[:, 1:] > has[:, :-1]).any(axis=1)
        cases = without(cases, broken | ~can_fit(raw.coordinates), "no whole outline")
        if not len(cases):
            raise InputError(
                f"No specimen has an outline of three or more points without gaps in {raw.landmarks.name}."
            )
        return cases

    def report(self, cases: Cases, progress: Progress) -> Report:
        traced = RawLandmarks.of(cases, self.columns[0]).coordinates
        outlines = [each[present(each)] for each in traced]
        resolved = int(np.clip(min(map(len, outlines)) // 2, 2, MOST_HARMONICS))
        transformed = []
        for row, each in enumerate(outlines):
            progress(0.2 * row / len(outlines))
            transformed.append(transform(anticlockwise(each), max(resolved, self.harmonics or 0)))
        centres, raw = map(np.array, zip(*transformed, strict=True))
        fit = normalise(raw, self.align, stage(progress, 0.2, 1))
        powers = power(fit.coefficients).mean(axis=0)
        beyond = np.append(0, np.cumsum(powers[1:])) / (powers[1:].sum() or 1)
        used = self.harmonics or 1 + int(np.argmax(beyond >= _ENOUGH_POWER))
        kept, specimens = fit.coefficients[:, :used], cases.specimens(self.group)
        names, flat = coefficient_names(used), kept.reshape(len(kept), -1)
        first = 3 if self.align == "ellipse" else 0  # then a1, b1 and c1 are always 1, 0 and 0
        data = Matrix(tuple(names[first:]), flat[:, first:])
        sizes = np.where(cases.sheet.unscaled[cases.rows], np.nan, fit.sizes)
        said = f"{{harmonics}} harmonic{'s hold' if used > 1 else ' holds'} {{power:share}} of the outlines' power"
        findings = [finding(said + " beyond the first ellipse.", harmonics=used, power=beyond[used - 1])]
        plots: list[Plot] = [
            StackedOutlines(key="outlines", title="Outlines", coefficients=kept, specimens=specimens),
            Reconstructions(
                key="reconstructions", title="Reconstructions", coefficients=kept, names=cases.names,
                traced=(traced - centres[:, None]) @ fit.maps.transpose(0, 2, 1),
            ),
            PowerPlot(key="power", title="Harmonic power", cumulative=beyond[1 : max(20, 2 * used)], used=used),
        ]  # fmt: skip
        size = "semi-major axis" if self.align == "ellipse" else "root mean square semi-axis"
        note = f"Size is the first ellipse's {size}. a and b are the cosine and sine of x; c and d of y."
        fields = [numbers("Size", sizes), *matrix([name.removeprefix("fourier_") for name in names], flat)]
        tables = [
            self._power(powers, beyond),
            specimen_table("coefficients", "Normalised coefficients", specimens, fields, note),
        ]
        to_sheet = [
            cases.new_columns("Coefficients", data.names, data.values),
            cases.new_columns("Outline sizes", ["outline size"], sizes[:, None]),
        ]
        if len(cases) > 2 and np.ptp(data.values, axis=0).max() > 1e-9:
            components = principal_components(data.values)
            result = Ordination("PC", components.scores, specimens, components.shares, data, components.vectors)
            findings.append(result.share_finding("variation in outline", ("pc1", "pc2")))
            plots.insert(0, with_outlines(result.plot(), data, components))
            note = "Of the covariance matrix of the coefficients."
            tables += [result.eigenvalue_table(components.eigenvalues, note), result.score_table()]
            to_sheet.append(result.new_columns("PC scores"))
        method = (
            f"Outlines were described by {count(used, 'elliptic Fourier harmonic')} (Kuhl and Giardina 1982)"
            f"{'' if self.harmonics else ', the fewest that held 99% of the mean power beyond the first'}. They were "
            f"traced anticlockwise and normalised for {_ALIGNED[self.align]}."
        )
        return Report(findings, plots, tables, self._notes(cases, outlines, fit, used), to_sheet, method=method)

    def _power(self, powers: Floats, beyond: Floats) -> Table:
        fields = [
            counts("Harmonic", np.arange(1, len(powers) + 1)),
            numbers("Amplitude", np.sqrt(powers)),
            shares("Cumulative", np.cumsum(powers) / powers.sum()),
            shares("Cumulative beyond the first", beyond),
        ]
        note = "Power is half the sum of a harmonic's squared coefficients, and the amplitude the root of its mean."
        return Table("power", "Harmonic power", fields, note=note)

    def _notes(self, cases: Cases, outlines: list[Floats], fit: Normalised, used: int) -> list[str]:
        def named(rows: Bools) -> str:
            return listing((cases.names[row] for row in np.flatnonzero(rows)), 3)

        notes, clockwise = [], np.array([signed_area(each) < 0 for each in outlines])
        if 0 < clockwise.sum() < len(outlines):
            which = named(clockwise if 2 * clockwise.sum() <= len(outlines) else ~clockwise)
            notes.append(f"Traced the other way round, which does no harm unless they are mirror images: {which}.")
        if self.align == "ellipse" and (round_ := fit.roundness > 0.9).any():
            notes.append(
                f"The first ellipse is nearly a circle, and so a poor guide to direction, in {named(round_)}. "
                "Look at the Outlines figure, and consider the best fit instead."
            )
        starts = np.exp(1j * fit.starts)
        apart = np.abs(np.angle(starts * starts.sum().conj())) > np.pi / 4
        if self.align == "best-fit" and 0 < apart.mean() < 0.25:
            notes.append(
                f"Most outlines start at one place, but these fit best from another: {named(apart)}. "
                "If they too start at that landmark, align by the first point."
            )
        steps = [lengths(each - np.roll(each, 1, axis=0)) for each in outlines]
        if (open_ := np.array([each[0] > 4 * each[1:].max() for each in steps])).any():
            notes.append(f"These end far from where they start, and were closed by a straight line: {named(open_)}.")
        if used > (fewest := min(map(len, outlines))) // 2:
            notes.append(f"With {fewest} points, harmonics beyond {fewest // 2} only draw the corners between them.")
        return notes
