"""Procrustes fits that bear missing landmarks, mirror images and gross errors. A missing landmark is NaN."""

from dataclasses import dataclass

import numpy as np

from gmdesk.core.arrays import Bools, Floats
from gmdesk.numerics.procrustes import along_principal_axes, superimpose

FEWEST_LANDMARKS = 3
ROUNDING = 1e-9  # of a shape of unit size
_MOST_PASSES = 300


@dataclass(frozen=True, eq=False)
class Fits:
    """Specimens moved onto a shape, each by the landmarks that the two share."""

    fitted: Floats
    distances: Floats  # partial Procrustes distances over those landmarks
    reflected: Bools
    origins: Floats  # fitted = (coordinates - origins) @ maps + targets
    maps: Floats
    targets: Floats

    def back(self, points: Floats) -> Floats:
        """Points beside each fitted specimen, in that specimen's own coordinates."""
        return np.asarray((points - self.targets) @ np.linalg.inv(self.maps) + self.origins)


@dataclass(frozen=True, eq=False)
class Consensus:
    mean: Floats  # of unit size; NaN for a landmark that no fitted specimen has
    usable: Bools  # specimens that share enough landmarks with the others to be fitted
    mirrored: Bools


def present(coordinates: Floats) -> Bools:
    return np.asarray(~np.isnan(coordinates @ np.ones(coordinates.shape[-1])))


def lengths(vectors: Floats) -> Floats:
    return np.asarray(np.sqrt(np.einsum("...d,...d->...", vectors, vectors)))


def medians(values: Floats, axis: int) -> Floats:
    """Of the values that are not NaN; NaN where there are none."""
    ordered, known = np.sort(values, axis=axis), (~np.isnan(values)).sum(axis=axis, keepdims=True)
    low, high = (np.take_along_axis(ordered, at, axis) for at in (np.maximum(known - 1, 0) // 2, known // 2))
    return np.asarray((low + high).squeeze(axis) / 2)


def can_fit(coordinates: Floats, among: Bools | bool = True) -> Bools:
    """Specimens with enough of these landmarks, which are not all in one place."""
    has = present(coordinates) & among
    first = coordinates[np.arange(len(has)), has.argmax(axis=1)]
    apart = [((coordinates[:, :, axis] != first[:, [axis]]) & has).any(axis=1) for axis in range(first.shape[1])]
    return np.asarray((has.sum(axis=1) >= FEWEST_LANDMARKS) & np.any(apart, axis=0))


def fit_onto(mean: Floats, coordinates: Floats, weights: Floats | Bools | None = None, reflect: float = 0) -> Fits:
    """A specimen is reflected where that leaves less than the share `reflect` of its squared distance."""
    shared = present(coordinates) & present(mean)
    weight = (shared * (1.0 if weights is None else weights))[:, None]
    # With the landmarks along the last axis, NumPy's inner loops are long and not of two or three.
    given, shares, roots = (
        np.ascontiguousarray(coordinates.mT),
        (weight / weight.sum(axis=2, keepdims=True)).mT,
        np.sqrt(weight),
    )
    own, onto = np.where(shared[:, None], given, 0), np.where(shared[:, None], np.ascontiguousarray(mean.mT), 0)
    origins, targets = own @ shares, onto @ shares
    for points, middle in ((own, origins), (onto, targets)):
        points -= middle
        points *= roots
    size, wanted = (np.maximum(lengths(each.reshape(len(each), -1)), 1e-150) for each in (own, onto))
    left, singular, right = np.linalg.svd(own @ onto.mT / (size * wanted)[:, None, None])
    improper, best = np.linalg.det(left @ right) < 0, 1 - singular.sum(axis=1)
    mirrored = improper & (np.maximum(best, 0) < reflect * (best + 2 * singular[:, -1]) - 1e-12)
    left[improper & ~mirrored, :, -1] *= -1
    maps = left @ right * (wanted / size)[:, None, None]
    distances = lengths((maps.mT @ own - onto).reshape(len(own), -1)) / wanted
    fitted = np.ascontiguousarray((maps.mT @ (given - origins) + targets).mT)
    return Fits(fitted, distances, mirrored, origins.mT, maps, targets.mT)


def resistant_fit(mean: Floats, coordinates: Floats) -> Floats:
    """Fitted by the landmarks that agree, so that one that strays does not drag the others along."""
    fitted = fit_onto(mean, coordinates).fitted
    for _ in range(8):
        misfit = lengths(fitted - mean)
        usual = np.maximum(medians(misfit, 1), ROUNDING)[:, None]
        fitted = fit_onto(mean, coordinates, np.nan_to_num(1 / (1 + (misfit / (2 * usual)) ** 2))).fitted
    return fitted


def consensus(coordinates: Floats, resistant: bool = False) -> Consensus:
    """The mean shape of whatever each specimen has, in the handedness of the majority.

    A `resistant` mean gives less weight to points that lie far from it.
    """
    usable = can_fit(coordinates)
    mirrored = np.zeros(len(coordinates), bool)
    if not usable.any():
        return Consensus(np.full(coordinates.shape[1:], np.nan), usable, mirrored)
    mean = _unit(coordinates[np.argmax(usable * present(coordinates).sum(axis=1))])
    for done in range(20 if resistant else _MOST_PASSES):
        usable = can_fit(coordinates, present(mean))
        # The first specimen may be a poor guide, so that at first any gain is reason to reflect.
        fits = fit_onto(mean, coordinates[usable], reflect=1 if done < 3 else 0.5)
        weights = present(fits.fitted).astype(float)
        if resistant and done:
            misfit = lengths(fits.fitted - mean)
            weights /= np.fmax(np.fmax(misfit, medians(misfit, 0)), ROUNDING)
        with np.errstate(invalid="ignore"):
            new = _unit(
                np.einsum("ik,ikd->kd", weights, np.where(np.isnan(fits.fitted), 0, fits.fitted))
                / weights.sum(axis=0)[:, None]
            )
        mean, settled = new, np.allclose(new, mean, rtol=0, atol=1e-6 if resistant else 1e-12, equal_nan=True)
        if settled and done >= 3:
            break
    turned = fits.reflected
    if 2 * turned.sum() + turned[0] > len(turned):  # in a tie, the first specimen is right
        mean = mean * np.where(np.arange(mean.shape[1]), 1, -1)
    fits, plain = fit_onto(mean, coordinates[usable], reflect=0.5), fit_onto(mean, coordinates[usable])
    # A nearly flat shape fits either way up, which is no sign of a mirror image.
    mirrored[usable] = fits.reflected & (plain.distances > 2 * np.median(fits.distances))
    known = present(mean)
    as_digitised = (mean[known] @ plain.maps.transpose(0, 2, 1) / lengths(plain.maps[:, :1])[:, None]).mean(axis=0)
    mean[known] = along_principal_axes(mean[known], as_digitised)
    return Consensus(mean, usable, mirrored)


def mean_shape(coordinates: Floats) -> Floats:
    """The Procrustes mean of specimens of one handedness, which may have gaps."""
    return consensus(coordinates).mean if np.isnan(coordinates).any() else superimpose(coordinates).mean


def _unit(shape: Floats) -> Floats:
    centred = shape - shape[present(shape)].mean(axis=0)
    centred[~present(shape)] = np.nan
    return np.asarray(centred / np.sqrt(np.nansum(centred**2)))
