"""Thin-plate splines (Bookstein 1989)."""

from contextlib import suppress

import numpy as np

from gmdesk.core.arrays import Floats


def kernel(points: Floats, landmarks: Floats) -> Floats:
    """U between every point and every landmark: r² log r in 2D and -r in 3D."""
    squared = sum((points[:, axis, None] - landmarks[:, axis]) ** 2 for axis in range(points.shape[1]))
    if points.shape[1] == 3:
        return np.asarray(-np.sqrt(squared))
    return np.asarray(0.5 * squared * np.log(np.where(squared, squared, 1)))


def warp_matrix(source: Floats, points: Floats) -> Floats:
    """The matrix that, multiplied by a target shape, carries the points along with source -> target."""
    count, axes = source.shape
    affine = np.column_stack([np.ones(count), source])
    system = np.zeros((count + axes + 1,) * 2)
    system[:count, :count], system[:count, count:], system[count:, :count] = kernel(source, source), affine, affine.T
    at_points = np.column_stack([kernel(points, source), np.ones(len(points)), points])
    return _solved(system, at_points)[:, :count]


def _solved(system: Floats, rows: Floats) -> Floats:
    """The far slower pseudo-inverse is for a flat source, and averages the targets of landmarks that coincide."""
    with suppress(np.linalg.LinAlgError):
        # What becomes of an irregular row tells the size of the inverse, which takes three times as long to find.
        found = np.linalg.solve(system, np.vstack([rows, np.sin(np.arange(1.0, len(system) + 1) ** 2)]).T).T
        if np.abs(found[-1]).max() < 1e10 / np.linalg.norm(system, 1):
            return np.asarray(found[:-1], float)
    return np.asarray(rows @ np.linalg.pinv(system, hermitian=True), float)


def bending_energy(reference: Floats) -> Floats:
    """The matrix B for which the energy of bending the reference into a shape Y is the trace of Y'BY."""
    vectors, singular, _ = np.linalg.svd(np.column_stack([np.ones(len(reference)), reference - reference.mean(axis=0)]))
    non_affine = vectors[:, np.count_nonzero(singular > 1e-10 * singular[0]) :]
    if not non_affine.size:
        return np.zeros((len(reference),) * 2)
    stiffness = non_affine.T @ kernel(reference, reference) @ non_affine
    return np.asarray(non_affine @ np.linalg.pinv(stiffness, hermitian=True) @ non_affine.T)
