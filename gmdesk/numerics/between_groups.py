"""Principal components of group means, with scores and classes that are found without the specimen itself."""

from dataclasses import dataclass

import numpy as np

from gmdesk.core.arrays import Floats, Ints
from gmdesk.core.errors import InputError
from gmdesk.core.progress import Progress, silent
from gmdesk.numerics.describe import centre
from gmdesk.numerics.discriminant import group_means
from gmdesk.numerics.pca import largest_signs, principal_axes


@dataclass(frozen=True, eq=False)
class BetweenGroups:
    mean: Floats
    scale: Floats
    eigenvalues: Floats  # between-group sums of squares over n - 1
    vectors: Floats  # variables x axes
    scores: Floats
    validated: Floats  # each specimen on the axes found without it, turned to fit those of all
    nearest: Ints  # the group whose mean is nearest, without the specimen

    def project(self, values: Floats) -> Floats:
        return (values - self.mean) / self.scale @ self.vectors


def between_group_pca(
    values: Floats, codes: Ints, scale: bool = False, progress: Progress = silent, fewest_axes: int = 0
) -> BetweenGroups:
    """Groups weigh by their size. `fewest_axes` keeps axes that hold nothing, to match another labelling."""
    n, sizes = len(values), np.bincount(codes)
    mean, centred = centre(values)
    sd = centred.std(axis=0, ddof=1) if scale else np.ones(values.shape[1])
    centred /= sd
    means = group_means(centred, codes, len(sizes))
    weighted = np.sqrt(sizes)[:, None] * means
    if fewest_axes:
        _, singular, rows = np.linalg.svd(weighted, full_matrices=False)
        singular, vectors = singular[:fewest_axes], rows[:fewest_axes].T
    elif np.linalg.norm(weighted) < 1e-10 * np.linalg.norm(centred):
        raise InputError("The groups have the same means, so there are no axes between them.")
    else:
        singular, vectors = principal_axes(weighted, min(len(sizes) - 1, values.shape[1]))
    vectors = vectors * largest_signs(vectors)
    validated, nearest = np.empty((n, len(singular))), np.empty(n, int)
    block = max(1, int(2e6 // means.nbytes))
    for start in range(0, n, block):
        progress(start / n)
        part = slice(start, start + block)
        validated[part], nearest[part] = _left_out(centred[part], codes[part], means, sizes, vectors, scale)
    return BetweenGroups(mean, sd, singular**2 / (n - 1), vectors, centred @ vectors, validated, nearest)


def _left_out(
    rows: Floats, codes: Ints, means: Floats, sizes: Ints, vectors: Floats, scale: bool
) -> tuple[Floats, Ints]:
    """Removing a row moves its own group's mean, the grand mean and the SDs, so no fold needs the other rows."""
    n, each = int(sizes.sum()), np.arange(len(rows))
    folds = means + rows[:, None] / (n - 1)  # rows x groups x variables, around the mean of the others
    folds[each, codes] -= (rows - means[codes]) / (sizes[codes, None] - 1)
    placed = rows * n / (n - 1)
    if scale:
        variances = (n - 1 - rows * placed) / (n - 2)
        sd = np.sqrt(np.where(variances > 1e-12, variances, np.inf))  # a variable that only this row varied
        folds, placed = folds / sd[:, None], placed / sd
    nearest = ((folds - placed[:, None]) ** 2).sum(axis=2).argmin(axis=1)
    folds *= np.sqrt(sizes - (codes[:, None] == np.arange(len(sizes))))[..., None]
    squares, turns = np.linalg.eigh(folds @ folds.mT)
    squares, turns = squares[:, -vectors.shape[1] :], turns[..., -vectors.shape[1] :]
    lengths = np.sqrt(np.where(squares > 1e-14 * np.abs(squares[:, -1:]), squares, np.inf))
    axes = (turns / lengths[:, None]).mT @ folds
    left, _, right = np.linalg.svd(axes @ vectors)
    return ((axes @ placed[..., None]).mT @ left @ right)[:, 0], nearest
