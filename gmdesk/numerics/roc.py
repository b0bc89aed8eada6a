"""How well a score tells two groups apart, at every threshold."""

import math
from dataclasses import dataclass

import numpy as np

from gmdesk.core.arrays import Bools, Floats
from gmdesk.core.lazy import special


@dataclass(frozen=True, eq=False)
class Roc:
    false_positives: Floats  # as shares, from 0 to 1
    true_positives: Floats
    area: float
    lower: float  # DeLong's 95% interval; NaN where it has no width
    upper: float


def roc(scores: Floats, positive: Bools) -> Roc:
    """Higher scores speak for the positive group."""
    places = np.unique(-scores, return_inverse=True)[1]
    hits, misses = (np.bincount(places, side) / side.sum() for side in (positive, ~positive))
    true, false = np.cumsum(hits), np.cumsum(misses)
    # For each specimen, the share of the other group that it is rightly ranked against; a tie counts half.
    placements = (1 - false + misses / 2)[places[positive]], (true - hits / 2)[places[~positive]]
    area = float(np.clip(placements[0].mean(), 0, 1))
    variance = sum(each.var(ddof=1) / len(each) if len(each) > 1 else math.nan for each in placements)
    margin = float(special.ndtri(0.975)) * math.sqrt(variance) if variance > 1e-20 else math.nan
    lower, upper = np.clip([area - margin, area + margin], 0, 1).tolist()
    return Roc(np.append(0, false), np.append(0, true), area, lower, upper)
