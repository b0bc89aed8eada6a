"""Maximum-likelihood fits of distributions to one sample."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from gmdesk.core.arrays import Floats
from gmdesk.core.lazy import optimize, special
from gmdesk.numerics import distributions
from gmdesk.numerics.describe import centre
from gmdesk.numerics.inference import t_margin


@dataclass(frozen=True)
class Parameter:
    name: str
    estimate: float
    se: float
    lower: float
    upper: float


@dataclass(frozen=True)
class DistributionFit:
    distribution: distributions.Distribution
    parameters: tuple[Parameter, Parameter]
    log_likelihood: float

    @property
    def aic(self) -> float:
        return aic(self.log_likelihood, len(self.parameters))


def aic(log_likelihood: float, parameters: int) -> float:
    return 2 * parameters - 2 * log_likelihood


def fit_distribution(values: Floats, family: str, confidence: float) -> DistributionFit:
    """The values must vary and, unless the family is normal, be positive."""
    make: Callable[[float, float], distributions.Distribution]
    if family == "gamma":
        parameters, make = _gamma(values, confidence), distributions.gamma
    elif family == "log-normal":
        parameters, make = _normal(np.log(values), confidence, " of logs"), distributions.log_normal
    else:
        parameters, make = _normal(values, confidence, ""), distributions.normal
    fitted = make(parameters[0].estimate, parameters[1].estimate)
    return DistributionFit(fitted, parameters, float(fitted.log_density(values).sum()))


def _normal(values: Floats, confidence: float, of: str) -> tuple[Parameter, Parameter]:
    """The intervals are the exact ones, from t and chi-squared."""
    n, (middle, deviations) = len(values), centre(values)
    mean, squares = float(middle), float(deviations @ deviations)
    sd, margin = math.sqrt(squares / n), float(t_margin(math.sqrt(squares / (n - 1) / n), n - 1, confidence))
    low, high = np.sqrt(squares / special.chdtri(n - 1, [(1 - confidence) / 2, (1 + confidence) / 2])).tolist()
    return (
        Parameter("Mean" + of, mean, sd / math.sqrt(n), mean - margin, mean + margin),
        Parameter("SD" + of, sd, sd / math.sqrt(2 * n), low, high),
    )


def _gamma(values: Floats, confidence: float) -> tuple[Parameter, Parameter]:
    """The intervals are Wald's on the log scale."""
    mean, deviations = centre(values)
    relative = deviations / mean
    logs = np.where(np.abs(relative) < 0.5, np.log1p(np.maximum(relative, -0.5)), np.log(values / mean))
    gap = float(np.mean(relative - logs))  # the log of the mean minus the mean of the logs

    def excess(shape: float) -> float:
        if shape > 1000:  # here the difference would lose its digits
            return 1 / (2 * shape) + 1 / (12 * shape**2) - 1 / (120 * shape**4) - gap
        return math.log(shape) - float(special.digamma(shape)) - gap

    shape = float(optimize.brentq(excess, 0.4 / gap, 1.1 / gap, xtol=1e-300))
    curve = float(special.polygamma(1, shape))
    information = len(values) * (shape * curve - 1 if shape < 1e5 else 1 / (2 * shape) + 1 / (6 * shape**2))
    z = float(special.ndtri((1 + confidence) / 2))

    def parameter(name: str, estimate: float, log_variance: float) -> Parameter:
        se = math.sqrt(log_variance)
        return Parameter(name, estimate, estimate * se, estimate / math.exp(z * se), estimate * math.exp(z * se))

    return parameter("Shape", shape, 1 / (shape * information)), parameter(
        "Rate", shape / float(mean), curve / information
    )
