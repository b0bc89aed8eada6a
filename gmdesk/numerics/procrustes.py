"""Generalised Procrustes analysis (Gower 1975; Rohlf and Slice 1990): partial fits, no reflection."""

from dataclasses import dataclass

import numpy as np

from gmdesk.core.arrays import Bools, Floats
from gmdesk.core.errors import InputError
from gmdesk.numerics.pca import largest_signs

_CLEARLY_ALONG = 0.4  # the cosine between an axis and its digitised direction
_MOST_PASSES = 2000


@dataclass(frozen=True, eq=False)
class Superimposition:
    mean: Floats  # landmarks x dimensions, of unit size, along its principal axes
    tangent: Floats  # specimens x landmarks x dimensions, projected to the tangent space at the mean
    sizes: Floats
    distances: Floats  # partial Procrustes distances to the mean
    mirrored: Bools  # specimens that would fit the mean far better if reflected

    @property
    def dimensions(self) -> int:
        """Of the shape space."""
        landmarks, axes = self.mean.shape
        return int(landmarks * axes - (4 if axes == 2 else 7))


def superimpose(coordinates: Floats) -> Superimposition:
    shapes, sizes = _unit_shapes(coordinates)
    n, landmarks, axes = shapes.shape[0], shapes.shape[2], shapes.shape[1]
    stacked = shapes.reshape(n * axes, landmarks)
    mean = shapes[0].T
    for _ in range(_MOST_PASSES):
        # Only the mean is needed between passes, so the specimens themselves are rotated once, at the end.
        rotations = _rotations((stacked @ mean).reshape(n, axes, axes))[0]
        new = stacked.T @ rotations.reshape(n * axes, axes)
        new /= np.linalg.norm(new)
        change, mean = np.linalg.norm(new - mean), new
        if change < 1e-13:
            break
    else:
        raise InputError(
            "The Procrustes fit does not settle, because the specimens share no common shape; "
            "check that their landmarks are in the same order."
        )
    return _fitted(shapes, sizes, along_principal_axes(mean, shapes.mean(axis=0).T))


def fit_to(mean: Floats, coordinates: Floats) -> Superimposition:
    """Further specimens on a mean that they do not change."""
    return _fitted(*_unit_shapes(coordinates), mean)


def off_tangent_space(coordinates: Floats, pole: Floats) -> Floats:
    """The shapes whose projections these are. Taken as they stand, they would be projected twice, and so shrink.

    Specimens that do not lie in the tangent space at the pole are unchanged.
    """
    if pole.size != np.prod(coordinates.shape[1:]):
        return coordinates
    pole = pole.reshape(coordinates.shape[1:])
    offsets = coordinates - pole
    squares = np.einsum("ikd,ikd->i", offsets, offsets)
    projected = (np.abs(np.einsum("ikd,kd->i", offsets, pole)) < 1e-9) & (squares < 1)
    return np.asarray(offsets + np.sqrt(1 - np.where(projected, squares, 0))[:, None, None] * pole)


def mean_on_each(mean: Floats, coordinates: Floats) -> Floats:
    """The mean, moved, turned and scaled to where each specimen is."""
    centres, sizes, rotations = poses(mean, coordinates)
    return np.asarray(sizes * (mean @ rotations.swapaxes(1, 2)) + centres)


def poses(mean: Floats, coordinates: Floats) -> tuple[Floats, Floats, Floats]:
    """The centres, sizes and rotations for which `(coordinates - centres) / sizes @ rotations` fits the mean."""
    shapes, sizes = _unit_shapes(coordinates)
    return coordinates.mean(axis=1, keepdims=True), sizes[:, None, None], _rotations(shapes @ mean)[0]


def _unit_shapes(coordinates: Floats) -> tuple[Floats, Floats]:
    """Specimens x dimensions x landmarks, in which order one matrix product serves all specimens."""
    shapes = np.array(coordinates.transpose(0, 2, 1), order="C")
    shapes -= shapes.mean(axis=2, keepdims=True)
    sizes = np.sqrt(np.einsum("idk,idk->i", shapes, shapes))
    shapes /= sizes[:, None, None]
    return shapes, sizes


def _rotations(cross: Floats) -> tuple[Floats, Floats, Floats]:
    """The best proper rotations, the cosine of each fit, and the cosine if reflection were allowed."""
    left, singular, right = np.linalg.svd(cross)
    handedness = np.sign(np.linalg.det(left @ right))
    left[:, :, -1] *= handedness[:, None]
    reflecting = singular.sum(axis=1)
    return left @ right, reflecting - (1 - handedness) * singular[:, -1], reflecting


def best_traces(cross: Floats, reflect: bool) -> Floats:
    """The largest trace that turning, and perhaps reflecting, can give each matrix. Far quicker than the turns."""
    if cross.shape[-1] == 2:
        a, b, c, d = (cross[..., row, column] for row in (0, 1) for column in (0, 1))
        squares = (a + d) ** 2 + (b - c) ** 2
        return np.asarray(np.sqrt(np.maximum(squares, (a - d) ** 2 + (b + c) ** 2) if reflect else squares))
    singular = np.linalg.svd(cross, compute_uv=False)
    return np.asarray(singular.sum(axis=-1) - (0 if reflect else 2 * (np.linalg.det(cross) < 0) * singular[..., -1]))


def _fitted(shapes: Floats, sizes: Floats, mean: Floats) -> Superimposition:
    rotations, cosines, reflecting = _rotations(shapes @ mean)
    tangent = shapes.transpose(0, 2, 1) @ rotations
    tangent -= mean
    distances = np.sqrt(np.einsum("ikd,ikd->i", tangent, tangent))
    tangent += (2 - cosines)[:, None, None] * mean
    return Superimposition(mean, tangent, sizes, distances, 1 - reflecting < (1 - cosines) / 2 - 1e-12)


def along_principal_axes(mean: Floats, as_digitised: Floats) -> Floats:
    """The mean with its longest extent along x, turned the way that is nearest to how it was digitised.

    Where that is unclear, as for a shape that stood upright, the shape itself decides, so that subsamples agree.
    """
    axes = np.linalg.eigh(mean.T @ mean)[1][:, ::-1]
    axes = axes * largest_signs(mean @ axes)
    turned = mean @ axes
    agreement = np.einsum("kd,kd->d", turned, as_digitised)
    clear = np.abs(agreement) > _CLEARLY_ALONG * (turned**2).sum(axis=0)
    agreement = np.where(clear, agreement, 1e-9 * np.abs(turned.max(axis=0) + turned.min(axis=0)))
    signs = np.where(agreement < 0, -1.0, 1.0)
    if np.linalg.det(axes * signs) < 0:
        signs[np.argmin(np.abs(agreement))] *= -1
    return np.asarray(mean @ (axes * signs))
