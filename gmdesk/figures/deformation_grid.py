"""The thin-plate spline grid of a change in shape, with colours for expansion."""

from itertools import pairwise

import numpy as np

from gmdesk.core.arrays import Floats
from gmdesk.core.marks import Key, Polygons
from gmdesk.numerics.spline import warp_matrix

MOST_LANDMARKS = 400  # more would not change the picture, and take seconds
_FINE = 3  # nodes for each drawn cell, so that lines curve
_SHADES = (
    "#4393c3", "#6bacd1", "#92c5de", "#b7d8e8", "#dbeaf2", "#f7f7f7", "#fae4d7", "#f9c6ac", "#f4a582", "#e58368",
    "#d6604d",
)  # fmt: skip
# Without colour, only lightness can tell shrinking from expanding.
_GREYS = tuple("#" + 3 * f"{level:02x}" for level in range(240, 89, -15))


class DeformationGrid:
    """A square grid over a reference shape. In 3D it is the plane of two axes, through the centroid."""

    def __init__(self, reference: Floats, plane: tuple[int, int] = (0, 1), cells: int = 14) -> None:
        flat = reference[:, plane]
        low, high = flat.min(axis=0), flat.max(axis=0)
        step = (high - low).max() / cells
        counts = np.ceil((high - low) / step + 1 - 1e-9).astype(int)
        steps = np.moveaxis(np.indices(tuple(_FINE * counts + 1)), 0, -1)
        nodes = np.tile(reference.mean(axis=0), (*steps.shape[:2], 1))
        nodes[:, :, plane] = (low + high - counts * step) / 2 + steps * step / _FINE
        self._layout, self._cell_area, self._plane = nodes.shape, (step / _FINE) ** 2, plane
        self._used = np.unique(np.linspace(0, len(reference) - 1, MOST_LANDMARKS).round().astype(int))
        self._warp = warp_matrix(reference[self._used], nodes.reshape(-1, nodes.shape[2]))

    def nodes(self, shape: Floats) -> Floats:
        """Rows x columns x dimensions."""
        return np.asarray(self._warp @ shape[self._used]).reshape(self._layout)

    def expansion(self, nodes: Floats) -> Floats:
        """Each fine cell's area over what it was; below 0 where the grid folds over."""
        flat = nodes[:, :, self._plane]
        rising, falling = flat[1:, 1:] - flat[:-1, :-1], flat[:-1, 1:] - flat[1:, :-1]
        return np.asarray((rising[..., 0] * falling[..., 1] - rising[..., 1] * falling[..., 0]) / 2 / self._cell_area)


def grid_lines(xy: Floats) -> tuple[Floats, Floats]:
    lifted = (
        np.pad(each[::_FINE], ((0, 0), (0, 1), (0, 0)), constant_values=np.nan) for each in (xy, xy.swapaxes(0, 1))
    )
    path = np.concatenate([each.reshape(-1, 2) for each in lifted])
    return path[:, 0], path[:, 1]


def shaded_cells(xy: Floats, expansion: Floats, most: float, grey: bool = False) -> list[Polygons]:
    """For each shade, its runs of cells. The ends of the scale are a factor of `most` and its inverse."""
    half = len(_SHADES) // 2
    shades = np.clip(np.log(np.maximum(expansion, 1e-9)) / np.log(most) * half, -half, half).round().astype(int) + half
    rings: list[list[Floats]] = [[] for _ in _SHADES]
    for row, own in enumerate(shades):
        ends = [0, *(np.flatnonzero(np.diff(own)) + 1).tolist(), len(own)]
        for start, stop in pairwise(ends):
            rings[own[start]].append(np.concatenate([xy[row, start : stop + 1], xy[row + 1, start : stop + 1][::-1]]))
    if grey:  # the outlines hide the seams between rows
        runs = zip(_GREYS, rings, strict=True)
        return [Polygons(tuple(own), shade, opacity=1, outline=0.5) for shade, own in runs if own]
    runs = zip(_SHADES, rings, strict=True)
    return [
        Polygons(tuple(own), shade, opacity=0.8, outline=0) for shade, own in runs if own and shade != _SHADES[half]
    ]


def darkest_factor(expansions: Floats) -> float:
    """A round factor that few cells exceed."""
    reached = np.exp(np.quantile(np.abs(np.log(np.maximum(expansions, 1e-9))), 0.98))
    return next((factor for factor in (1.02, 1.05, 1.1, 1.25, 1.5, 2.0, 3.0) if factor >= reached), 4.0)


def shade_keys(most: float, grey: bool = False) -> tuple[Key, ...]:
    larger, smaller = f"Area +{100 * (most - 1):.0f}%", f"Area −{100 * (1 - 1 / most):.0f}%"
    if grey:
        return tuple(map(Key, (larger, "Unchanged", smaller), _GREYS[::-5], ("square",) * 3))
    return Key(larger, _SHADES[-1], "patch"), Key(smaller, _SHADES[0], "patch")
