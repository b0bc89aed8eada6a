"""Elliptic Fourier analysis of closed outlines (Kuhl and Giardina 1982).

Coefficients are harmonics x 2 x 2, as [[a, b], [c, d]]: x = a cos + b sin, and y = c cos + d sin.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gmdesk.core.arrays import Floats, Ints
from gmdesk.core.parallel import in_parallel
from gmdesk.core.progress import Progress, silent
from gmdesk.numerics.pca import largest_signs

_MOST_PASSES = 300
_SETTLED = 1e-13
_GRID = 720
_ROWS_AT_ONCE = 100  # which stay in the cache


def signed_area(points: Floats) -> float:
    """Positive for an outline that runs anticlockwise."""
    x, y = (points - points[0]).T
    return float(x[:-1] @ y[1:] - y[:-1] @ x[1:]) / 2


def anticlockwise(points: Floats) -> Floats:
    """From the same first point."""
    return points if signed_area(points) >= 0 else np.roll(points[::-1], 1, axis=0)


def transform(points: Floats, harmonics: int) -> tuple[Floats, Floats]:
    """The centre and coefficients of the polygon, travelled at a constant speed from its first point."""
    steps = np.concatenate([points[1:], points[:1]]) - points
    moving = steps.any(axis=1)
    points, steps = points[moving], steps[moving]
    lengths = np.hypot(*steps.T)
    perimeter, numbers = lengths.sum(), np.arange(1, harmonics + 1)[:, None]
    changes = np.diff(_powers(2 * np.pi * np.append(0, np.cumsum(lengths)) / perimeter, harmonics))
    waves = changes.view(float).reshape(harmonics, -1, 2)  # of the cosines and of the sines
    coefficients = (steps / lengths[:, None]).T @ waves * (perimeter / (2 * (np.pi * numbers[:, :, None]) ** 2))
    return lengths @ (points + steps / 2) / perimeter, coefficients


def _powers(angles: Floats, harmonics: int) -> NDArray[np.complex128]:
    """Harmonics x angles of exp(i n angle). Products are several times quicker than sines and cosines."""
    powers = np.empty((harmonics, len(angles)), complex)
    powers[0], done = np.exp(1j * angles), 1
    while more := min(done, harmonics - done):
        np.multiply(powers[:more], powers[done - 1], out=powers[done : done + more])
        done += more
    return powers


def outline(coefficients: Floats, count: int) -> Floats:
    """So many points of the outline, or of each outline, about its centre."""
    phases = np.outer(np.arange(1, coefficients.shape[-3] + 1), np.arange(count)) * 2 * np.pi / count
    waves = np.stack([np.cos(phases), np.sin(phases)], axis=1)
    return np.asarray(np.einsum("...hdw,hwt->...td", coefficients, waves, optimize=True))


def power(coefficients: Floats) -> Floats:
    return np.asarray((coefficients**2).sum(axis=(-2, -1)) / 2)


@dataclass(frozen=True, eq=False)
class Normalised:
    coefficients: Floats  # specimens x harmonics x 2 x 2
    maps: Floats  # specimens x 2 x 2: a centred point, as a column, is multiplied by its specimen's
    sizes: Floats  # what each was divided by
    roundness: Floats  # the first ellipses' minor over their major axes
    starts: Floats  # how far round each outline now starts from its first point, in radians


def normalise(coefficients: Floats, align: str, progress: Progress = silent) -> Normalised:
    """Takes out size, rotation and starting point.

    With "ellipse", the first ellipse gets a semi-major axis of 1 along x, from the end that is most like the others'.
    With "best-fit", start and rotation are those nearest to the mean; "first-point" keeps the start.
    """
    axes = np.asarray(np.linalg.svd(coefficients[:, 0], compute_uv=False), float)
    # Among round outlines the longer axis is now one and now the other, which would bend a PCA into an arch.
    sizes = axes[:, 0] if align == "ellipse" else np.sqrt(power(coefficients[:, 0]))
    scaled = coefficients / sizes[:, None, None, None]
    if align == "ellipse":
        starts, angles = _by_ellipse(scaled)
    else:
        starts, angles = _fitted_to_mean(scaled, align == "best-fit", progress)
    found = _placed(scaled, starts, angles)
    if align == "ellipse":
        found[:, 0, 0], found[:, 0, 1, 0] = [1, 0], 0  # but for rounding, they are already
    return Normalised(found, _rotations(angles) / sizes[:, None, None], sizes, axes[:, 1] / axes[:, 0], starts)


def _rotations(angles: Floats) -> Floats:
    cos, sin = np.cos(angles), np.sin(angles)
    return np.stack([np.stack([cos, -sin], axis=-1), np.stack([sin, cos], axis=-1)], axis=-2)


def _placed(coefficients: Floats, starts: Floats, angles: Floats) -> Floats:
    shifts = _rotations(np.outer(starts, np.arange(1, coefficients.shape[1] + 1)))
    return _rotations(angles)[:, None] @ coefficients @ shifts


def _by_ellipse(coefficients: Floats) -> tuple[Floats, Floats]:
    left, _, right = np.linalg.svd(coefficients[:, 0])
    starts, angles = np.arctan2(right[:, 0, 1], right[:, 0, 0]), -np.arctan2(left[:, 1, 0], left[:, 0, 0])
    # Starting at the other end changes the sign of the even harmonics. Those signs are chosen that agree best.
    even = _placed(coefficients, starts, angles)[:, 1::2].reshape(len(coefficients), -1)
    direction, signs = np.linalg.svd(even, full_matrices=False)[2][0], np.zeros(len(even))
    for _ in range(_MOST_PASSES):
        signs, before = np.where(even @ direction < 0, -1.0, 1.0), signs
        direction = signs @ even
        if (signs == before).all():
            break
    # Which way the whole sample faces is arbitrary, and must not depend on where the tracing began.
    turned = np.pi * (signs * largest_signs(direction[:, None])[0] < 0)
    return starts + turned, angles + turned


def _fitted_to_mean(coefficients: Floats, sliding: bool, progress: Progress) -> tuple[Floats, Floats]:
    """Least-squares starts and rotations. The mean itself is placed by its first ellipse."""
    # As a complex series, a rotation multiplies every term by one factor, and a new start term n by its nth power.
    cosines, sines = (coefficients[:, :, 0] + 1j * coefficients[:, :, 1]).transpose(2, 0, 1)
    terms, numbers = np.hstack([cosines - 1j * sines, cosines + 1j * sines]), np.arange(1, cosines.shape[1] + 1)
    numbers = np.append(numbers, -numbers)
    mean = terms[np.linalg.norm(np.abs(terms) - np.abs(terms).mean(axis=0), axis=1).argmin()]  # a typical one
    starts, angles, leads = np.zeros((3, len(terms)))
    blocks = [slice(row, row + _ROWS_AT_ONCE) for row in range(0, len(terms), _ROWS_AT_ONCE)]

    def placed(rows: slice) -> NDArray[np.complex128]:
        shifted = terms[rows]
        if sliding:
            shifted = shifted * _slide(shifted * mean.conj(), numbers, starts[rows], leads[rows])
        angles[rows] = -np.angle(shifted @ mean.conj())
        return np.asarray(np.exp(1j * angles[rows]) @ shifted)

    sizes, done = np.abs(terms), 0.0
    for _ in range(_MOST_PASSES):
        mean, before = np.sum(in_parallel(placed, blocks, len(blocks)), axis=0) / len(terms), mean
        moves = np.abs(mean - before)
        if moves.max() < _SETTLED:
            break
        leads -= 2 * sizes @ moves  # no series has moved by more than half of this anywhere
        progress(done := max(done, np.log(moves.max()) / np.log(_SETTLED)))
    start, angle = _by_ellipse(_placed(coefficients, starts, angles).mean(axis=0)[None])
    return starts + start * sliding, angles + angle


def _slide(products: NDArray[np.complex128], numbers: Ints, starts: Floats, leads: Floats) -> NDArray[np.complex128]:
    """Moves `starts` to where the modulus of each row's series is largest, and gives the factors of its terms there.

    Peaks are found on a grid and then by Newton's method. `leads` say how far each stands above all but its own tip,
    so the grid is searched again only where that lead may have been lost.
    """
    step = 2 * np.pi / _GRID
    if len(lost := np.flatnonzero(leads <= 0)):
        spread = np.zeros((len(lost), _GRID), complex)
        spread[:, numbers] = products[lost]
        heights = np.abs(np.fft.ifft(spread, norm="forward"))
        best = heights.argmax(axis=1)
        each, highest = np.arange(len(lost))[:, None], heights.max(axis=1)
        heights[each, (best[:, None] + np.arange(-2, 3)) % _GRID] = 0
        starts[lost], leads[lost] = step * best, highest - heights.max(axis=1)
    derivatives = (1j * numbers[:, None]) ** np.arange(3)
    for left in reversed(range(5)):
        rising = _powers(starts, len(numbers) // 2).T
        factors = np.hstack([rising, rising.conj()])
        value, slope, bend = (products * factors @ derivatives).T
        curvature = np.abs(slope) ** 2 + (value.conj() * bend).real
        change = np.clip((value.conj() * slope).real / np.minimum(curvature, -1e-12), -step, step)
        if not left or np.abs(change).max() < 1e-14:
            break
        starts -= change
    return factors
