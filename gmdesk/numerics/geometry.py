"""Outlines of point clouds, and the view of a 3D scene."""

import math

import numpy as np

from gmdesk.core.arrays import Bools, Floats
from gmdesk.core.lazy import spatial


def convex_hull(points: Floats) -> Floats:
    """The corners in order. Points on one line give its two ends."""
    spread = np.ptp(points, axis=0)
    try:
        # Scaled, so that axes in very different units do not look like a line.
        hull = spatial.ConvexHull((points - points.mean(axis=0)) / np.where(spread > 0, spread, 1))
    except spatial.QhullError:
        return points[np.lexsort(points.T)[[0, -1]]]
    return points[hull.vertices]


def polygon_area(corners: Floats) -> float:
    x, y = (corners - corners[0]).T
    return abs(float(x @ np.roll(y, 1) - y @ np.roll(x, 1))) / 2


def ellipse_radius(n: int, level: float = 0.95) -> float:
    """The Mahalanobis radius of a data ellipse: the root of 2 F(level; 2, n - 1), in closed form."""
    return math.sqrt((n - 1) * ((1 - level) ** (-2 / (n - 1)) - 1))


def ellipse(centre: Floats, covariance: Floats, radius: float) -> Floats:
    """The outline, from the two SDs and the correlation so that it holds in any units."""
    sd = np.sqrt(np.diag(covariance))
    phase = math.acos(np.clip(covariance[0, 1] / sd.prod(), -1, 1)) if sd.all() else 0.0
    angles = np.linspace(0, 2 * np.pi, 121)
    return np.asarray(centre + radius * sd * np.column_stack([np.cos(angles), np.cos(angles - phase)]))


def data_ellipse(points: Floats) -> Floats:
    """The ellipse expected to hold 95% of a bivariate normal population."""
    return ellipse(points.mean(axis=0), np.cov(points.T), ellipse_radius(len(points)))


def seen_from(points: Floats, turn: tuple[float, float]) -> Floats:
    """3D points on the screen, after turning about its vertical and then its horizontal axis."""
    if points.shape[-1] == 2:
        return points
    yaw, pitch = np.radians(turn)
    right = [np.cos(yaw), 0, np.sin(yaw)]
    up = [np.sin(pitch) * np.sin(yaw), np.cos(pitch), -np.sin(pitch) * np.cos(yaw)]
    return np.asarray(points @ np.array([right, up]).T)


def inside_polygon(x: Floats, y: Floats, corners: Floats) -> Bools:
    """By the even-odd rule."""
    inside = np.zeros(np.shape(x), bool)
    for (x0, y0), (x1, y1) in zip(corners.tolist(), np.roll(corners, 1, axis=0).tolist(), strict=True):
        if y0 != y1:
            inside ^= ((y0 > y) != (y1 > y)) & (x < x0 + (y - y0) * (x1 - x0) / (y1 - y0))
    return inside
