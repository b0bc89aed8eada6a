"""Points with fitted curves and their bands, and the points' influence on the fit."""

from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np

from gmdesk.core.arrays import Floats
from gmdesk.core.groups import Level, Specimens
from gmdesk.core.marks import INK, MUTED, Axis, Figure, Guide, Key, Lines, Mark, Polygons
from gmdesk.core.options import Flag, Pick
from gmdesk.core.report import Plot
from gmdesk.figures.quantiles import Band, QuantilePlot
from gmdesk.figures.samples import Samples
from gmdesk.figures.scatter import ResidualPlot, group_keys, specimen_marks
from gmdesk.figures.styles import Labels


@dataclass(frozen=True, eq=False)
class FittedCurve:
    x: Floats
    bands: Floats  # for each x: the fit, its two confidence limits and two prediction limits; NaN where there are none
    level: Level | None = None  # for the curve of one group


@dataclass(frozen=True, eq=False)
class Panel:
    name: str
    axes: tuple[str, str]
    observed: Floats  # specimens x 2
    curves: tuple[FittedCurve, ...]
    caption: str = ""


class FittedCurvePlot(Plot):
    panels: tuple[Panel, ...]
    specimens: Specimens
    confidence: float

    shown: Annotated[int, Pick("Show", "names")] = 0
    confidence_band: Annotated[bool, Flag("Confidence band", help="Where the true line lies.")] = True
    prediction_band: Annotated[bool, Flag("Prediction band", help="Where a new specimen will lie.")] = True
    labels: Labels = False

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(panel.name for panel in self.panels)

    def draw(self) -> Figure:
        panel, level = self.panels[self.shown], f"{100 * self.confidence:g}%"
        marks: list[Mark] = []
        keys: list[Key] = []
        for curve in panel.curves:
            x, bands, own = curve.x, curve.bands, curve.level and curve.level.colour
            keys += [Key("Fit", INK, "line")] * (not own)
            if self.confidence_band and (known := np.isfinite(bands[:, 1:3]).all(axis=1)).any():
                lower, upper = (np.column_stack([x, bands[:, side]])[known] for side in (1, 2))
                ring = np.vstack([lower, upper[::-1]])
                marks.append(Polygons((ring,), own or MUTED, opacity=0.15 if own else 0.25, outline=0))
                keys.append(Key(f"{level} confidence", MUTED, "patch"))
            if self.prediction_band and np.isfinite(bands[:, 3:]).any():
                marks += [Lines(x, limit, own or MUTED, dashed=True) for limit in bands[:, 3:].T]
                keys.append(Key(f"{level} prediction", MUTED, "dashed"))
        marks += [Lines(c.x, c.bands[:, 0], c.level.colour if c.level else INK, width=2) for c in panel.curves]
        return Figure(
            Axis(panel.axes[0]),
            Axis(panel.axes[1]),
            (*marks, *specimen_marks(panel.observed, self.specimens, labels=self.labels)),
            legend=(*group_keys(self.specimens), *dict.fromkeys(keys)),
            specimens=self.specimens,
            caption=panel.caption,
        )


class ChancePlot(FittedCurvePlot):
    """Of two outcomes, which have no prediction band."""

    prediction_band: bool = False


class UnfittedPlot(ChancePlot):
    """Only the points, where no curve could be fitted."""

    confidence_band: bool = False


class LeveragePlot(Plot):
    """Standardised residuals against leverage, with the contour where Cook's distance is 0.5."""

    leverage: Floats
    standardised: Floats
    coefficients: float
    specimens: Specimens

    labels: Labels = False

    def draw(self) -> Figure:
        reach = 1.08 * max(2.0, float(np.abs(self.standardised).max()))
        widest = 1.08 * float(self.leverage.max())
        heights = np.geomspace(0.01, reach, 150)
        contour = self.coefficients / (self.coefficients + 2 * heights**2)
        contour[contour > widest] = np.nan
        lines = [
            Lines(contour, side * heights, MUTED, dashed=True) for side in (-1, 1) if np.isfinite(contour).sum() > 1
        ]
        points = specimen_marks(np.column_stack([self.leverage, self.standardised]), self.specimens, labels=self.labels)
        return Figure(
            Axis("Leverage", span=(0, widest)),
            Axis("Standardised residual", span=(-reach, reach)),
            (Guide(y=0), *lines, *points),
            legend=(*group_keys(self.specimens), *[Key("Cook's distance = 0.5", MUTED, "dashed")] * bool(lines)),
            specimens=self.specimens,
        )


class ResponsesPlot(Plot):
    """A diagnostic figure for one at a time of several responses that share a model."""

    responses: tuple[str, ...]
    specimens: Specimens

    response: Annotated[int, Pick("Response", "responses")] = 0

    def draw(self) -> Figure:
        figure = self.of_response().draw()
        return replace(figure, y=replace(figure.y, label=f"{figure.y.label} of {self.responses[self.response]}"))

    def of_response(self) -> Plot:
        raise TypeError(f"{type(self).__name__} does not draw")


class ResponsesResidualPlot(ResponsesPlot):
    fitted: Floats  # specimens x responses
    residuals: Floats

    labels: Labels = False

    def of_response(self) -> Plot:
        return ResidualPlot(
            key=self.key, title=self.title, x=self.fitted[:, self.response], residuals=self.residuals[:, self.response],
            x_label=f"Fitted {self.responses[self.response]}", y_label="Residual", specimens=self.specimens,
            labels=self.labels,
        )  # fmt: skip


class ResponsesQuantilePlot(ResponsesPlot):
    standardised: Floats  # specimens x responses

    band: Band = False

    def of_response(self) -> Plot:
        samples = residual_samples(self.standardised[:, self.response], self.specimens)
        return QuantilePlot(key=self.key, title=self.title, samples=samples, band=self.band)


class ResponsesLeveragePlot(ResponsesPlot):
    leverage: Floats
    standardised: Floats  # specimens x responses
    coefficients: float

    labels: Labels = False

    def of_response(self) -> Plot:
        return LeveragePlot(
            key=self.key, title=self.title, leverage=self.leverage, standardised=self.standardised[:, self.response],
            coefficients=self.coefficients, specimens=self.specimens, labels=self.labels,
        )  # fmt: skip


def residual_samples(standardised: Floats, specimens: Specimens) -> Samples:
    """All groups together, because the model gives them one distribution."""
    return Samples(standardised[:, None], ("Standardised residual",), replace(specimens, groups=None))
