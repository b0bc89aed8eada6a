"""Correspondence analysis: the singular value decomposition of a table's standardised residuals."""

from dataclasses import dataclass

import numpy as np

from gmdesk.core.arrays import Floats
from gmdesk.core.errors import InputError
from gmdesk.core.limits import require_memory
from gmdesk.numerics.pca import largest_signs


@dataclass(frozen=True, eq=False)
class Side:
    """The rows, or the columns."""

    masses: Floats
    standard: Floats  # coordinates with a weighted variance of 1 on each axis
    principal: Floats  # coordinates whose distances are the chi-squared distances

    @property
    def inertias(self) -> Floats:
        return np.asarray(self.masses * (self.principal**2).sum(axis=1))

    @property
    def contributions(self) -> Floats:
        """Each one's share of each axis."""
        return np.asarray(self.masses[:, None] * self.standard**2)

    def quality(self, axes: int) -> Floats:
        """The share of each one's inertia that the first axes show. NaN for one at the centre."""
        squares = self.principal**2
        whole = squares.sum(axis=1)
        return np.asarray(squares[:, :axes].sum(axis=1) / np.where(whole > 1e-20, whole, np.nan))


@dataclass(frozen=True, eq=False)
class Correspondence:
    inertias: Floats  # of the axes
    rows: Side
    columns: Side


def correspondence(table: Floats) -> Correspondence:
    """No row or column may be all zero."""
    require_memory(8.0 * table.nbytes, f"Correspondence analysis of {table.size:,} cells", "use fewer rows or columns")
    shares = table / table.sum()
    row_masses, column_masses = shares.sum(axis=1), shares.sum(axis=0)
    expected = np.outer(row_masses, column_masses)
    left, singular, right = np.linalg.svd((shares - expected) / np.sqrt(expected), full_matrices=False)
    kept = singular > 1e-10  # they are correlations, so no unit matters
    if not kept.any():
        raise InputError("All rows have the same proportions, so there is no association to map.")
    rows, columns = left[:, kept] / np.sqrt(row_masses)[:, None], right[kept].T / np.sqrt(column_masses)[:, None]
    signs, singular = largest_signs(columns), singular[kept]
    return Correspondence(
        singular**2,
        Side(row_masses, rows * signs, rows * signs * singular),
        Side(column_masses, columns * signs, columns * signs * singular),
    )
