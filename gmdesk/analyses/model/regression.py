from typing import Annotated

import numpy as np

from gmdesk.analyses.base import Analysis
from gmdesk.analyses.cases import Cases
from gmdesk.analyses.common_options import Confidence
from gmdesk.core.errors import InputError
from gmdesk.core.options import Variable
from gmdesk.core.progress import Progress
from gmdesk.core.report import Report, Table, counts, finding, matrix, numbers, p_values, texts
from gmdesk.core.words import quoted
from gmdesk.figures.fitted_curve import FittedCurvePlot
from gmdesk.figures.scatter import ResidualPlot
from gmdesk.numerics.inference import t_margin, t_test
from gmdesk.numerics.linear_model import LinearFit, fit_linear


class Regression(Analysis):
    """Fits a straight line that predicts Y from X, by least squares."""

    title = "Linear regression"
    synonyms = ("bivariate regression", "OLS", "least squares", "straight line", "slope")
    example = ("trees", {"x": "Height", "y": "Girth"})

    x: Annotated[str, Variable("X (predictor)")]
    y: Annotated[str, Variable("Y (response)")]
    confidence: Confidence = 0.95

    def check(self, cases: Cases) -> None:
        if self.x == self.y:
            raise InputError(f"X and Y are both {quoted(self.x)}; choose two different columns.")

    def report(self, cases: Cases, progress: Progress) -> Report:
        data, specimens = cases.matrix([self.x, self.y]), cases.specimens()
        data.require_variation()
        x, y = data.values[:, :1], data.values[:, 1]
        fit = fit_linear(x, y)
        fitted = y - fit.residuals
        grid = np.linspace(x.min(), x.max(), 100)[:, None]
        plots = [
            FittedCurvePlot(
                key="fit", title="Fit", observed=data.values, axes=(self.x, self.y), specimens=specimens,
                x=grid[:, 0], fitted=fit.predict(grid), confidence=self.confidence,
                confidence_margin=t_margin(fit.mean_se(grid), fit.df, self.confidence),
                prediction_margin=t_margin(fit.prediction_se(grid), fit.df, self.confidence),
            ),
            ResidualPlot(
                key="residuals", title="Residuals", x=fitted, residuals=fit.residuals,
                x_label=f"Fitted {self.y}", y_label="Residual", specimens=specimens,
            ),
        ]  # fmt: skip
        intercept, slope = fit.coefficients
        equation = "{y} = {intercept} " + ("−" if slope < 0 else "+") + " {slope_size} × {x}"
        values = {"x": self.x, "y": self.y, "intercept": intercept, "slope": slope, "slope_size": abs(slope)}
        terms = [texts("Term", ["Intercept", self.x]), numbers("Estimate", fit.coefficients)]
        if fit.is_exact:
            lead = finding(equation + " exactly, so there is no error to test against.", **values)
            return Report([lead], plots[:1], [Table("coefficients", "Coefficients", terms)])
        lead = finding(equation + " (R² = {r_squared}, {p:p}).", r_squared=fit.r_squared, p=fit.p, **values)
        tests = [
            t_test(b, se, fit.df, self.confidence) for b, se in zip(fit.coefficients, fit.standard_errors, strict=True)
        ]
        coefficients = Table(
            "coefficients",
            "Coefficients",
            [
                *terms,
                *matrix(("SE", "CI lower", "CI upper", "t"), np.array([(t.se, t.lower, t.upper, t.t) for t in tests])),
                p_values("p", [test.p for test in tests]),
            ],
            note=f"With {100 * self.confidence:g}% confidence intervals.",
        )
        names = (f"fitted {self.y}", f"residual {self.y}")
        to_sheet = cases.new_columns("Fitted values and residuals", names, np.column_stack([fitted, fit.residuals]))
        return Report([lead], plots, [coefficients, *_fit_tables(fit)], new_columns=[to_sheet])


def _fit_tables(fit: LinearFit) -> list[Table]:
    quartiles = np.quantile(fit.residuals, [0, 0.25, 0.5, 0.75, 1])
    overall = [
        numbers("R²", fit.r_squared),
        numbers("Adjusted R²", fit.adjusted_r_squared),
        numbers("Residual SE", fit.sigma),
        numbers("F", fit.f),
        counts("Model df", fit.model_df),
        counts("Residual df", fit.df),
        p_values("p", fit.p),
    ]
    return [
        Table("fit", "Fit", overall),
        Table("residuals", "Residuals", matrix(("Min", "Q1", "Median", "Q3", "Max"), quartiles[None])),
    ]
