"""Conjugate priors and their posteriors."""

import math
from dataclasses import dataclass

import numpy as np

from gmdesk.core.arrays import Floats, Ints
from gmdesk.numerics.distributions import Distribution, beta, normal


@dataclass(frozen=True)
class Updated:
    """One parameter before and after the data. The likelihood is scaled to an area of 1."""

    prior: Distribution
    likelihood: Distribution
    posterior: Distribution
    mle: float
    map: float


def dirichlet_update(counts: Ints, prior: Floats) -> list[Updated]:
    """Each category's probability; with two categories this is the beta prior.

    The MAP is the mode of the joint posterior. A parameter of 1 or less puts it at zero for that category.
    """
    posterior, n = counts + prior, int(counts.sum())
    excess = np.maximum(posterior - 1, 0)
    return [
        Updated(
            beta(before, prior.sum() - before),
            beta(count + 1, n - count + 1),
            beta(after, posterior.sum() - after),
            count / n,
            float(own / excess.sum()),
        )
        for count, before, after, own in zip(counts.tolist(), prior, posterior, excess, strict=True)
    ]


def normal_update(mean: float, se: float, prior_mean: float, prior_sd: float) -> Updated:
    """The mean of a normal population whose SD is known."""
    weight = prior_sd**2 / (prior_sd**2 + se**2)
    centre = weight * mean + se**2 / (prior_sd**2 + se**2) * prior_mean
    return Updated(normal(prior_mean, prior_sd), normal(mean, se), normal(centre, se * math.sqrt(weight)), mean, centre)
