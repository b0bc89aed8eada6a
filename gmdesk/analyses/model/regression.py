from dataclasses import replace
from functools import partial
from typing import Annotated, Any

import numpy as np

from gmdesk.analyses.base import Analysis
from gmdesk.analyses.cases import Cases
from gmdesk.analyses.common_options import Confidence, Seed
from gmdesk.analyses.method_text import refitted_leave_one_out
from gmdesk.analyses.shared.models import line_tables
from gmdesk.analyses.shared.models.model_report import (
    EXACT,
    Diagnostics,
    PredictorX,
    ResponseY,
    across,
    bands,
    beyond,
    curve_plot,
    joined,
    prediction_report,
    require_pair,
)
from gmdesk.core.arrays import Floats, Ints
from gmdesk.core.errors import InputError
from gmdesk.core.options import Choice, Flag, Group, Number
from gmdesk.core.progress import Progress, stage
from gmdesk.core.report import Finding, Report, finding
from gmdesk.core.words import listing, quoted
from gmdesk.figures.fitted_curve import FittedCurve
from gmdesk.figures.resampled import Binned, ResampledPlot
from gmdesk.numerics.bootstrap import bootstrap
from gmdesk.numerics.describe import is_constant
from gmdesk.numerics.lines import Line, fit_line
from gmdesk.numerics.robust_line import fit_robust_line

METHODS = {"ols": "Least squares (OLS)", "rma": "Reduced major axis (RMA)", "ma": "Major axis (MA)", "robust": "Robust"}
_METHOD_HELP = (
    "Least squares predicts Y. The axes describe how two measurements scale together; MA needs them in the same unit. "
    "Robust resists outliers."
)
_MOST_EQUATIONS = 6
_MOST_JACKKNIFED = 2000  # BCa costs the square of the rows, and by then differs little from percentiles


class Regression(Analysis):
    """Fits a straight line of Y on X, or one for each group: to predict, or to describe how they scale together."""

    title = "Linear regression"
    synonyms = (
        "bivariate regression", "OLS", "least squares", "straight line", "slope", "RMA", "SMA", "reduced major axis",
        "model II", "robust regression", "log-log", "isometry", "bivariate allometry", "trend line", "line of best fit",
        "R squared", "simple regression",
    )  # fmt: skip
    example = ("trees", {"x": "Height", "y": "Girth"})

    x: PredictorX
    y: ResponseY
    group: Annotated[str | None, Group("A line for each", offered="never", help="The lines are compared.")] = None
    method: Annotated[str, Choice("Method", METHODS, help=_METHOD_HELP)] = "ols"
    log: Annotated[bool, Flag("Log-log (allometry)", help="Fits log10 Y on log10 X, and tests isometry.")] = False
    isometric_slope: Annotated[
        float, Number("Isometric slope", when=("log", True), help="1 for two lengths; 3 for a mass on a length.")
    ] = 1
    through_origin: Annotated[bool, Flag("Through the origin", rare=True)] = False
    bootstrap: Annotated[
        int | None, Number("Bootstrap resamples", 99, 1_000_000, whole=True, rare=True, unset="none", help="Try 9999.")
    ] = None
    seed: Seed = 1
    confidence: Confidence = 0.95

    @property
    def _axes(self) -> tuple[str, str]:
        return (f"log10 {self.x}", f"log10 {self.y}") if self.log else (self.x, self.y)

    def check(self, cases: Cases) -> None:
        require_pair(cases, self.x, self.y)
        if self.log and self.method == "rma" and self.isometric_slope == 0:
            raise InputError("A reduced major axis cannot have a slope of 0; choose another isometric slope.")
        for name in (self.x, self.y) if self.log else ():
            if rows := listing((cases.names[row] for row in np.flatnonzero(cases.values(name) <= 0)), 3):
                raise InputError(
                    f"{quoted(name)} is zero or negative in row {rows}, which has no logarithm; "
                    "correct or exclude those rows, or turn off log-log."
                )
        values = cases.matrix([self.x, self.y]).values
        for level, own in cases.specimens(self.group).split():
            if len(own) < 3 or is_constant(values[own]).any():
                raise InputError(
                    f"A line needs at least 3 rows that vary in {quoted(self.x)} and {quoted(self.y)}, which the group "
                    f"{quoted(level.name)} lacks; exclude it, or fit one line to all rows."
                )

    def report(self, cases: Cases, progress: Progress) -> Report:
        specimens, (x, y) = cases.specimens(self.group), (self._values(cases, name) for name in (self.x, self.y))
        parts = list(specimens.split())
        lines = {level.name: self._line(x[rows], y[rows], level.name) for level, rows in parts}
        curves = [
            FittedCurve(across(line.x), self._bands(line, across(line.x)), level if self.group else None)
            for (level, _), line in zip(parts, lines.values(), strict=True)
        ]
        said = [self._equation(line, name, index) for index, (name, line) in enumerate(lines.items(), 1)]
        main = Report(
            said * (len(lines) <= _MOST_EQUATIONS),
            [curve_plot(self._axes, x, y, curves, specimens, self.confidence)],
            [line_tables.line_coefficients(lines, self._axes[0], self.confidence)],
        )
        if any(line.least_squares.is_exact for line in lines.values()):
            return joined(main, self._predictions(cases, lines), method=self._method_text(lines, exact=True))

        by_row = np.empty((4, len(cases)))
        for index, ((_, rows), line) in enumerate(zip(parts, lines.values(), strict=True)):
            errors = line.left_out_errors(stage(progress, index / len(lines) / 4, (index + 1) / len(lines) / 4))
            by_row[:, rows] = line.residuals, line.leverage, np.full(len(rows), line.sigma), errors
        residuals, leverage, sigma, errors = by_row
        diagnostics = Diagnostics(
            self._axes[1], specimens, y - residuals, residuals, leverage, sigma, errors, 2 - self.through_origin
        )
        ignored = listing(
            cases.names[row]
            for (_, rows), line in zip(parts, lines.values(), strict=True)
            if line.weights is not None
            for row in rows[line.weights == 0]
        )
        compared = Report([])
        if len(lines) > 1:
            compared = line_tables.comparison_report(lines, self.group or "", self.confidence)
        return joined(
            compared,
            main,
            line_tables.isometry_report(lines, self.isometric_slope, self.confidence) if self.log else Report([]),
            self._bootstrap(lines, stage(progress, 0.25, 1)),
            Report(
                [],
                tables=[line_tables.line_fit(lines)],
                notes=[f"Outliers given no weight: {ignored}."] * bool(ignored),
            ),
            self._predictions(cases, lines),
            diagnostics.report(cases),
            method=self._method_text(lines, compared=bool(compared.tables)),
        )

    def _method_text(self, lines: line_tables.Lines, exact: bool = False, compared: bool = False) -> str:
        how = {
            "ols": "ordinary least squares",
            "rma": "the reduced (standardised) major axis (Warton et al. 2006)",
            "ma": "the major axis (Warton et al. 2006)",
            "robust": "robust MM-estimation with bisquare weights (Yohai 1987)",
        }["ols" if exact else self.method]
        said = f"A line of {self._axes[1]} on {self._axes[0]} was fitted by {how}"
        said += (
            ", through the origin" * self.through_origin + f", in each group of {self.group}" * bool(self.group) + "."
        )
        if exact:
            return said
        test = {"ols": "an F test", "robust": "a Wald test"}.get(self.method, "a likelihood-ratio test")
        tested = [f"compared between groups by {test}"] * compared
        tested += [f"tested against the isometric value of {self.isometric_slope:g}"] * self.log
        said += f" {'Slopes were' if len(lines) > 1 else 'The slope was'} {' and '.join(tested)}." * bool(tested)
        most = max(len(line.x) for line in lines.values())
        if self.bootstrap:
            kind = "BCa (Efron 1987) and percentile" if most <= _MOST_JACKKNIFED else "Percentile"
            said += f" {kind} intervals came from {self.bootstrap:,} bootstrap resamples of the rows."
        how = refitted_leave_one_out(most) if self.method == "robust" else "leave-one-out cross-validation"
        return f"{said} Prediction error was estimated by {how}."

    def _values(self, cases: Cases, name: str) -> Floats:
        values = cases.values(name)
        return np.log10(np.where(values > 0, values, np.nan)) if self.log else values

    def _line(self, x: Floats, y: Floats, group: str) -> Line:
        plain, inside = fit_line("ols", x, y, not self.through_origin), f" in the group {quoted(group)}" * bool(group)
        if group and plain.least_squares.is_exact:
            raise InputError(
                f"The group {quoted(group)} lies exactly on a line, which leaves no error to test against; "
                "exclude it, or fit one line to all rows."
            )
        if self.method == "ols" or plain.least_squares.is_exact:
            return plain
        if self.method == "robust":
            if line := fit_robust_line(x, y, not self.through_origin):
                return line
            raise InputError(
                f"About half the rows{inside} lie exactly on one line, which leaves a robust fit no scatter to judge "
                "the others by; use least squares or add rows."
            )
        if plain.least_squares.r_squared < 1e-14:
            raise InputError(f"X and Y are uncorrelated{inside}, so their axis has no direction; use least squares.")
        return fit_line(self.method, x, y, not self.through_origin)

    def _bands(self, line: Line, x: Floats) -> Floats:
        return bands(line.predict(x), line.mean_se(x), line.sigma, line.df, self.confidence)

    def _equation(self, line: Line, group: str, index: int) -> Finding:
        """The values of a group's line are numbered."""
        fit, (lower, upper) = line.least_squares, line.slope_interval(self.confidence)
        values: dict[str, Any] = {"intercept": line.intercept, "slope": line.slope, "slope_size": abs(line.slope)}
        sum_of = "{intercept#} " + ("−" if line.slope < 0 else "+") + " {slope_size#}"
        said = "{group#}: " * bool(group) + "{y} = " + (sum_of if line.has_intercept else "{slope#}") + " × {x}"
        if fit.is_exact:
            said += EXACT
        else:
            values |= {"slope_lower": lower, "slope_upper": upper}
            interval = "{confidence:level} CI of the slope {slope_lower#} to {slope_upper#}"
            interval = interval if np.isfinite(lower) else "the slope is undetermined"
            if self.method == "robust":
                said, values["p"] = said + f" (robust fit; {{p#:p}}; {interval}).", line.slope_test(0)[1]
            else:
                method, kind = f"{self.method.upper()}; " * line.is_axis, "uncentred " * self.through_origin
                said += f" ({method}{kind}R² = {{r_squared#}}, {{p#:p}}; {interval})."
                values |= {"r_squared": fit.r_squared, "p": fit.p}
        suffix = f"_{index}" * bool(group)
        numbered = {key + suffix: value for key, value in ({**values, "group": group} if group else values).items()}
        return finding(
            said.replace("#", suffix), x=self._axes[0], y=self._axes[1], confidence=self.confidence, **numbered
        )

    def _bootstrap(self, lines: line_tables.Lines, progress: Progress) -> Report:
        if not self.bootstrap:
            return Report([])

        def coefficients(line: Line, rows: Ints) -> Floats:
            return line.refitted(line.x[rows], line.y[rows])[:, int(self.through_origin) :]

        resampled, slopes, bca = [], [], max(len(line.x) for line in lines.values()) <= _MOST_JACKKNIFED
        for index, (name, line) in enumerate(lines.items()):
            own = stage(progress, index / len(lines), (index + 1) / len(lines))
            resampled += bootstrap(
                partial(coefficients, line), [len(line.x)], self.bootstrap, self.seed, own, jackknife=bca
            )
            interval = resampled[-1].bca if bca else resampled[-1].percentile
            limits = [each for each in interval(self.confidence) if np.isfinite(each)]
            slopes.append(Binned.of(name, resampled[-1].values, line.slope, limits))
        plot = ResampledPlot(
            key="bootstrap", title="Bootstrap", distributions=tuple(slopes), statistic="Slope", source="Resamples"
        )
        return Report([], [plot], [line_tables.bootstrap_table(lines, self._axes[0], resampled, self.confidence)])

    def _predictions(self, cases: Cases, lines: line_tables.Lines) -> Report:
        if not (unknown := cases.unknown):
            return Report([])
        x = self._values(unknown, self.x)
        predicted, outside = np.full((len(x), 5), np.nan), np.zeros(len(x), bool)
        for level, rows in unknown.specimens(self.group).split():
            if line := lines.get(level.name):
                predicted[rows], outside[rows] = self._bands(line, x[rows]), beyond(x[rows], line.x)
        predicted = 10 ** np.minimum(predicted, 300) if self.log else predicted
        report = prediction_report(unknown, self.y, predicted, outside, self.confidence, self.group)
        notes = ["Predictions are turned back from logarithms, so they are medians rather than means."] * self.log
        notes += ["An axis predicts less well than least squares, and its intervals are approximate."] * (
            self.method in ("rma", "ma")
        )
        return replace(report, notes=[*report.notes, *notes])
