"""The multivariate normal distribution."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gmdesk.core.arrays import Floats


@dataclass(frozen=True, eq=False)
class MultivariateNormal:
    mean: Floats
    covariance: Floats

    @cached_property
    def is_proper(self) -> bool:
        """Whether it spreads in every direction, judged on the correlations so that units do not matter."""
        variances = np.diag(self.covariance)
        if not (variances > 0).all():
            return False
        return bool(np.linalg.eigvalsh(self.covariance / np.outer(variances**0.5, variances**0.5))[0] > 1e-12)

    @cached_property
    def _root(self) -> Floats:
        return np.asarray(np.linalg.cholesky(self.covariance), dtype=float)

    def squared_distances(self, points: Floats) -> Floats:
        """Mahalanobis' distances from the mean."""
        return np.asarray((np.linalg.solve(self._root, (points - self.mean).T) ** 2).sum(axis=0))

    def log_density(self, points: Floats) -> Floats:
        constant = len(self.mean) * math.log(2 * math.pi) / 2 + float(np.log(np.diag(self._root)).sum())
        return -self.squared_distances(points) / 2 - constant

    def draw(self, generator: np.random.Generator, n: int) -> Floats:
        return self.mean + generator.standard_normal((n, len(self.mean))) @ self._root.T
