"""Complete blocks: each block, or individual, has one value under each treatment."""

import math
from dataclasses import dataclass

import numpy as np

from gmdesk.core.arrays import Floats
from gmdesk.core.lazy import special
from gmdesk.numerics.anova import Anova, Effect
from gmdesk.numerics.describe import centre


@dataclass(frozen=True)
class Sphericity:
    mauchly: float  # NaN with two treatments, or with fewer blocks than treatments
    p: float
    greenhouse_geisser: float
    huynh_feldt: float


def block_anova(values: Floats, treatment: str, block: str) -> Anova:
    """`values` is blocks x treatments, and so are the residuals before they are flattened."""
    blocks, k = values.shape
    mean, deviations = centre(values.ravel())
    of_treatments, rest = centre(deviations.reshape(blocks, k))
    of_blocks, residuals = centre(rest.T)
    error = float(np.sum(residuals**2)), (blocks - 1) * (k - 1)
    effects = (
        Effect(treatment, blocks * float(of_treatments @ of_treatments), k - 1, *error, values.size),
        Effect(block, k * float(of_blocks @ of_blocks), blocks - 1, *error, values.size),
    )
    return Anova(effects, residuals.T.ravel(), error[1], float(deviations @ deviations), float(mean))


def sphericity(residuals: Floats) -> Sphericity:
    """Whether all differences between treatments vary alike, and the factors that correct the df where they do not."""
    df, d = len(residuals) - 1, residuals.shape[1] - 1
    variances = np.linalg.svd(residuals, compute_uv=False)[:d] ** 2
    epsilon = float(variances.sum() ** 2 / (d * np.sum(variances**2)))
    spare = d * (df - d * epsilon)
    huynh_feldt = float(np.clip(((df + 1) * d * epsilon - 2) / spare, epsilon, 1)) if spare > 1e-9 else 1.0
    if d == 1 or df < d or variances[-1] <= 1e-24 * variances[0]:
        return Sphericity(math.nan, math.nan, epsilon, huynh_feldt if df > 1 else epsilon)
    log_w = min(0.0, float(np.log(variances / variances.mean()).sum()))
    # Box's series, to its second term.
    scale = df - (2 * d * d + d + 2) / (6 * d)
    weight = (d + 2) * (d - 1) * (d - 2) * (2 * d**3 + 6 * d * d + 3 * d + 2) / (288 * (d * scale) ** 2)
    first, second = special.chdtrc(d * (d + 1) / 2 - 1 + np.array([0, 4]), -scale * log_w).tolist()
    return Sphericity(math.exp(log_w), min(1.0, first + weight * (second - first)), epsilon, huynh_feldt)
