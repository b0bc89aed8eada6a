"""Thin-plate splines (Bookstein 1989)."""

import numpy as np

from gmdesk.core.arrays import Floats


def kernel(points: Floats, landmarks: Floats) -> Floats:
    """U between every point and every landmark: r² log r in 2D and -r in 3D."""
    squared = sum((points[:, [axis]] - landmarks[:, axis]) ** 2 for axis in range(points.shape[1]))
    if points.shape[1] == 3:
        return np.asarray(-np.sqrt(squared))
    return np.asarray(0.5 * squared * np.log(np.where(squared, squared, 1)))


def warp_matrix(source: Floats, points: Floats) -> Floats:
    """The matrix that, multiplied by a target shape, carries the points along with source -> target."""
    count, axes = source.shape
    affine = np.column_stack([np.ones(count), source])
    system = np.block([[kernel(source, source), affine], [affine.T, np.zeros((axes + 1, axes + 1))]])
    at_points = np.column_stack([kernel(points, source), np.ones(len(points)), points])
    # The pseudo-inverse averages the targets of landmarks that coincide.
    return np.asarray(at_points @ np.linalg.pinv(system, hermitian=True)[:, :count])
