"""From a landmark set to superimposed shapes, with its semilandmarks slid."""

from dataclasses import dataclass, replace
from hashlib import blake2b

import numpy as np

from gmdesk.core.arrays import Floats
from gmdesk.core.errors import InputError
from gmdesk.core.landmarks import SLIDING_NAMES, LandmarkSet
from gmdesk.core.progress import Progress, silent
from gmdesk.core.words import count
from gmdesk.figures.shapes import Wireframe
from gmdesk.numerics.consensus import can_fit, present
from gmdesk.numerics.procrustes import Superimposition, fit_to, off_tangent_space, superimpose
from gmdesk.numerics.sliding import Slid, slide

# Sliding takes seconds, and a study runs many analyses on the same specimens.
last_slid: dict[bytes, Slid] = {}


@dataclass(frozen=True, eq=False)
class Shapes:
    landmarks: LandmarkSet
    fit: Superimposition  # its sizes are those of the points as digitised
    slid: Slid | None = None

    @property
    def wireframe(self) -> Wireframe:
        return Wireframe.of(self.fit.mean, self.landmarks)

    @property
    def method(self) -> str:
        landmarks = self.landmarks
        if landmarks.made_as and not self.slid:
            return landmarks.made_as
        points, sliding = count(landmarks.count, "landmark"), ""
        if self.slid:
            on_curves, on_surfaces = len(landmarks.sliders), len(landmarks.surface)
            kinds = [f"{n} {kind}" for n, kind in ((on_curves, "curve"), (on_surfaces, "surface")) if n]
            fixed = count(landmarks.count - on_curves - on_surfaces, "landmark")
            points = f"{fixed} with {' and '.join(kinds)} semilandmarks"
            sliding = (
                f" The semilandmarks were slid in {count(self.slid.passes, 'pass', 'passes')} to minimise the "
                f"{SLIDING_NAMES[landmarks.sliding]} to the mean, and the result was superimposed again "
                "(Bookstein 1997; Gunz et al. 2005)."
            )
        return (
            f"Configurations of {points} in {landmarks.dimension}D were superimposed by generalised Procrustes "
            "analysis, without reflection, and projected to the tangent space (Gower 1975; Rohlf and Slice 1990)."
            f"{sliding}"
        )


def shapes_of(
    coordinates: Floats, landmarks: LandmarkSet, reference: Shapes | None = None, progress: Progress = silent
) -> Shapes:
    coordinates = off_tangent_space(coordinates, np.array(landmarks.pole))
    fit = fit_to(reference.fit.mean, coordinates) if reference else superimpose(coordinates)
    if not landmarks.slides:
        return Shapes(landmarks, fit)
    if reference and reference.slid:
        slid = slide(coordinates, landmarks, reference.slid.means, progress)
        return Shapes(landmarks, replace(fit_to(reference.fit.mean, slid.coordinates), sizes=fit.sizes), slid)
    settings = landmarks.count, landmarks.sliders, landmarks.surface, landmarks.sliding, landmarks.sliding_passes
    key = blake2b(repr((coordinates.shape, settings)).encode() + coordinates.tobytes()).digest()
    if key not in last_slid:
        last_slid.clear()
        last_slid[key] = slide(coordinates, landmarks, (), progress)
    slid = last_slid[key]
    return Shapes(landmarks, replace(superimpose(slid.coordinates), sizes=fit.sizes), slid)


def slid_despite_gaps(coordinates: Floats, landmarks: LandmarkSet, fitted: int) -> Floats:
    """The complete ones of the first `fitted` rows give the mean, and the rest slide on the points that they have."""
    if not landmarks.slides:
        return coordinates
    has, usable, slid = present(coordinates), can_fit(coordinates), coordinates.copy()
    complete = has.all(axis=1) & usable & (np.arange(len(has)) < fitted)
    if complete.sum() < 2:
        raise InputError(
            "Sliding needs two reference specimens with all their points; estimate the missing landmarks, or choose "
            "not to slide (Geomet > Edit landmarks, or --slide none)."
        )
    first = shapes_of(coordinates[complete], landmarks).slid
    assert first
    slid[complete] = first.coordinates
    for pattern in np.unique(has[usable & ~complete], axis=0):
        # A point beside a gap stays put, since the curve is unknown there.
        own = replace(landmarks, sliders=tuple(each for each in landmarks.sliders if pattern[list(each)].all()))
        own = replace(own, left_out=tuple(np.flatnonzero(~pattern).tolist())).in_use
        if own.slides:
            cells = np.ix_(usable & ~complete & (has == pattern).all(axis=1), pattern)
            means = [superimpose(mean[None, pattern]).mean for mean in first.means]
            slid[cells] = slide(coordinates[cells], own, means).coordinates
    return slid
